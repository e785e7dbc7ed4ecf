/* Questions about the slots of a plan's side. */
#ifndef TV_SIM_PLANS_SLOTS_H
#define TV_SIM_PLANS_SLOTS_H

#include "base/arithmetic.h"
#include "traits/plan.h"

/* No slot, or no index. */
#define TV_NONE (-1)

/* A thread's values are its elements in all of its steps, in order. */
static inline int64_t tv_values_per_thread(const tv_side *side)
{
    return side->steps * side->width;
}

static inline bool tv_in_memory(const tv_side *side)
{
    return side->present && side->offsets && side->space != TV_REGISTERS;
}

/* Whether each thread's operand is one run of memory, at an address that the thread gives. */
static inline bool tv_has_vectors(const tv_side *side)
{
    return tv_in_memory(side) && tv_addressing_in(side->instruction) == TV_PER_THREAD &&
           side->instruction.family;
}

/* Whether the side moves single elements that are not whole bytes. No instruction does that: CuTe
 * shifts and masks, and to store such an element it rewrites the whole byte that holds it. */
static inline bool tv_is_subbyte_assignment(const tv_side *side)
{
    return tv_is_assignment(side->instruction) && side->width == 1 && side->element_bits % 8;
}

static inline bool tv_is_ignored(const tv_side *side, int64_t thread)
{
    return side->ignored && side->ignored[thread];
}

/* The index in the tensor of the slot's element; TV_NONE if it has none, or the slot is none. */
static inline int64_t tv_element_index(const tv_side *side, int64_t slot)
{
    return side->coordinates && slot >= 0 ? side->coordinates[slot] : TV_NONE;
}

static inline int64_t tv_operand_bytes(const tv_side *side)
{
    return tv_ceil_div(side->width * side->element_bits, 8);
}

/* The alignment of an operand, in bytes: that of the widest access that it is made of. */
static inline int64_t tv_operand_align(const tv_side *side)
{
    int64_t bytes = tv_operand_bytes(side), natural = bytes & -bytes;
    return natural > 32 ? 16 : natural;
}

/* Gives each slot of `side` the coordinate of the element that it touches. That is the coordinate
 * which the slot has on the other side if the offset there agrees, which is the only way to tell
 * apart the elements past an edge, or along a broadcast mode. Any other is found by its offset. */
void tv_match_coordinates(tv_ctx *cx, tv_side *side, const tv_side *other, int64_t threads);

/* Adds a clause to what a pass does not show. */
static inline void tv_add_unchecked(tv_ctx *cx, tv_plan *plan, const char *clause)
{
    plan->unchecked = plan->unchecked ? tv_format(cx, "%s; %s", plan->unchecked, clause) : clause;
}

#endif
