/* Reading a side's slots. */
#ifndef TV_SIM_PLANS_SLOTS_H
#define TV_SIM_PLANS_SLOTS_H

#include "traits/plan.h"

/* Where a witness is a slot or an index, this says that there is none. */
#define TV_NONE (-1)

/* A thread's values are its elements in order, through all of its steps. */
static inline int64_t tv_values_each(const tv_side *side)
{
    return side->steps * side->width;
}

static inline bool tv_in_memory(const tv_side *side)
{
    return side->present && side->offsets && side->space != TV_REGISTERS;
}

static inline bool tv_moves_matrices(tv_instruction instruction)
{
    return instruction.kind == TV_LDMATRIX || instruction.kind == TV_STMATRIX;
}

/* Whether each thread's operand is one run of memory, at an address that the thread gives. */
static inline bool tv_has_vectors(const tv_side *side)
{
    tv_instruction i = side->instruction;
    return tv_in_memory(side) &&
           (i.kind == TV_PLAIN_COPY || i.kind == TV_CP_ASYNC || tv_moves_matrices(i));
}

/* Whether it moves single elements that are not whole bytes. No instruction does: CuTe shifts and
 * masks, and to store one it loads the byte around it and writes all of that back. */
static inline bool tv_assigns_bits(const tv_side *side)
{
    return side->instruction.kind == TV_PLAIN_COPY && side->width == 1 && side->element_bits % 8;
}

/* The x1 and x2 forms of ldmatrix and stmatrix ignore the addresses of all but 8 or 16 lanes. */
static inline bool tv_is_heeded(const tv_side *side, int64_t thread)
{
    const tv_instruction *i = &side->instruction;
    if (side->echoes >> (thread & 31) & 1)
        return false;
    return !tv_moves_matrices(*i) || !tv_in_memory(side) ||
           thread % i->lanes < (int64_t)i->rows * i->count;
}

/* The alignment of an operand, in bytes: that of the widest access that it is made of. */
static inline int64_t tv_operand_align(const tv_side *side)
{
    int64_t bytes = (side->width * side->element_bits + 7) / 8, natural = bytes & -bytes;
    return natural > 32 ? 16 : natural;
}

#endif
