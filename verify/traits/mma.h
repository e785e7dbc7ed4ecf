/* Judging an MMA trait by its op. Each witness is an observation with a signature, a placement and
 * lanes, all in the op's own terms. */
#ifndef TV_VERIFY_TRAITS_MMA_H
#define TV_VERIFY_TRAITS_MMA_H

#include "traits/catalog/mma_names.h"
#include "traits/renumbering.h"
#include "verify/traits/sides.h"

/* --- mma_witnesses.c --- */

/* What the model of the op's instruction says. It is empty if the op has no valid instruction. */
tv_observation tv_observe_mma_model(tv_ctx *cx, const tv_op *op);

/* Why a trait that may be right cannot be compared with its instruction's model, or NULL. */
const char *tv_why_model_incomparable(tv_ctx *cx, const tv_trait *trait);

/* What a witness saw, or NULL. */
static inline const tv_observation *tv_mma_seen_by(const tv_check *check, tv_evidence evidence)
{
    const tv_observation *seen = check->seen ? &check->seen[evidence] : NULL;
    bool is_mma = seen && check->trait->kind == TV_MMA_TRAIT;
    return is_mma && seen->placement && seen->signature ? seen : NULL;
}

/* The strongest witness, or NULL. */
const tv_observation *tv_best_mma_witness(const tv_check *check);

/* The lanes that a witness saw, as a ThrID; NULL if no layout fits them. */
const tv_layout *tv_lanes_seen(tv_ctx *cx, const tv_observation *seen);

/* What the evidence of an MMA trait's result does not show, or NULL. */
const char *tv_mma_unchecked(tv_ctx *cx, const tv_result *result);

/* Names the members that are not compared, though the instruction says what they must be. */
const char *tv_why_mma_unproven(tv_ctx *cx, const tv_trait *trait);

/* --- mma_types.c --- */

/* Whether the trait's Shape_MNK is this signature's. */
bool tv_has_shape_of(tv_ctx *cx, const tv_trait *trait, const tv_signature *s);

/* Whether a ValType can stand for an operand's elements. One that is not known can. */
bool tv_suits_operand(tv_val_type type, const tv_signature *s, tv_mma_operand i);

void tv_check_mma_types(tv_check *check);
void tv_check_mma_registers(tv_check *check);

/* --- mma_fragments.c --- */

/* The witness's placement, renumbered as the trait numbers it where that can be told. */
const tv_placement *tv_placement_for(tv_ctx *cx, const tv_trait *trait, const tv_observation *seen);

void tv_check_fragments(tv_check *check);

/* --- mma_memory.c --- */

/* Whether the model says where this operand lies in tensor memory. */
bool tv_is_placed_in_tensor_memory(const tv_op *op, tv_mma_operand i);

/* Checks how a trait hands the op an operand that is in memory, or should not be. */
void tv_check_operand_in_memory(tv_check *check, const tv_signature *s, tv_mma_operand i);

#endif
