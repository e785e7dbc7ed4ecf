/* Traits of instructions whose size each call or descriptor chooses: see `most_bits`. A witness
 * sees one size, and the trait may have any that the instruction takes. */
#ifndef TV_VERIFY_TRAITS_SIZED_H
#define TV_VERIFY_TRAITS_SIZED_H

#include "verify/traits/sides.h"

static inline bool tv_is_sized(const tv_trait *trait)
{
    return tv_signature_of(trait->op.instruction).most_bits > 0;
}

/* What was seen, repeated up to the legal size and threads that are nearest to the trait's. */
const tv_placement *tv_sized_for(tv_ctx *cx, const tv_trait *trait, const tv_placement *seen);

/* Whether the trait is seen to agree with that, without a table of all its bits. */
bool tv_agrees_at_any_size(tv_ctx *cx, const tv_trait *trait, const tv_placement *seen);

/* Notes which sizes and threads the instruction takes. */
void tv_note_sizes(const tv_check *check, tv_finding *finding);

/* Refutes an op that gives its instruction a wrong operand. */
void tv_check_overloads(tv_check *check);

#endif
