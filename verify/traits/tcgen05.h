/* Traits of tcgen05.ld and tcgen05.st. Every thread names the whole block in tensor memory, and
 * CuTe requires value v of that side to lie at ValID(v). So the trait gives each bit of a register
 * a place, the one of the value with the same name, and the model gives it a place too. */
#ifndef TV_VERIFY_TRAITS_TCGEN05_H
#define TV_VERIFY_TRAITS_TCGEN05_H

#include "traits/tcgen05.h"
#include "verify/rules.h"

/* The trait's side in registers, and its side in tensor memory. */
static inline tv_member_id tv_held_side(const tv_trait *trait)
{
    return tv_is_store(trait->op.instruction) ? TV_SRC : TV_DST;
}

static inline tv_member_id tv_stored_side(const tv_trait *trait)
{
    return tv_is_store(trait->op.instruction) ? TV_DST : TV_SRC;
}

/* Compares the places. The trait has a ValID, and its sides have the instruction's sizes. */
void tv_check_places(tv_check *check);

/* Sets all five layouts from the model, as CuTe would write them: bits are numbered in the order of
 * their places, and Ref is the side in tensor memory. False if no layouts fit. */
bool tv_fit_tcgen05_trait(tv_ctx *cx, tv_trait *trait);

#endif
