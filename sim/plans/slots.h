/* Reading a side's slots. */
#ifndef TV_SIM_PLANS_SLOTS_H
#define TV_SIM_PLANS_SLOTS_H

#include "traits/plan.h"

/* Where a witness is a slot or an index, this says that there is none. */
#define TV_NONE (-1)

/* A thread's values are its elements in order, through all of its steps. */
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

/* Whether it moves single elements that are not whole bytes. No instruction does: CuTe shifts and
 * masks, and to store one it loads the byte around it and writes all of that back. */
static inline bool tv_assigns_bits(const tv_side *side)
{
    return tv_is_assignment(side->instruction) && side->width == 1 && side->element_bits % 8;
}

static inline bool tv_is_ignored(const tv_side *side, int64_t thread)
{
    return side->ignored && side->ignored[thread];
}

/* The alignment of an operand, in bytes: that of the widest access that it is made of. */
static inline int64_t tv_operand_align(const tv_side *side)
{
    int64_t bytes = (side->width * side->element_bits + 7) / 8, natural = bytes & -bytes;
    return natural > 32 ? 16 : natural;
}

#endif
