/* Verifying Intel Xe's 2D block traits.
 *
 * All the work-items pass one block origin, so the memory side of such a trait defines no transfer:
 * it has only threads, a stride of 0 and a size. The register side numbers its bits in memory
 * order, and is compared with the model directly. A prefetch has only a footprint. */
#ifndef TV_VERIFY_XE_XE_H
#define TV_VERIFY_XE_XE_H

#include "sim/models/xe.h"
#include "traits/xe/op.h"
#include "verify/traits/sides.h"

/* --- rules.c --- */

/* Whether the trait is a load's or a store's, with layouts that can be judged. */
bool tv_xe_moves_bits(const tv_trait *trait);

/* The general rules as they apply to an Xe trait: each is some row's `check_xe`. */
void tv_check_xe_register_side(tv_check *check);
void tv_check_xe_hole(tv_check *check);
void tv_check_xe_sizes(tv_check *check);
void tv_check_xe_ref(tv_check *check);
void tv_check_xe_register_size(tv_check *check);

/* What a reader of the verdict should know about its evidence, or NULL. */
const char *tv_xe_caveat(tv_ctx *cx, const tv_result *result);

/* --- registers.c --- */

/* The model of the op; NULL unless it is one load or store of a known shape. */
const tv_transfer *tv_xe_model_of(tv_ctx *cx, const tv_op *op);

/* Whether some register is undefined or padding. The trait may say anything of it. */
bool tv_xe_has_spare_slots(const tv_transfer *model);

/* "bit 256 (row 1, column 0)" */
const char *tv_xe_bit_text(tv_ctx *cx, tv_instruction block, int64_t bit);

void tv_check_xe_transfer(tv_check *check);
void tv_check_xe_order(tv_check *check);

/* Sets the trait's ThrID, Src, Dst and Ref from the model alone. False if no layout fits. */
bool tv_xe_fit_trait(tv_ctx *cx, const tv_transfer *model, tv_trait *trait);

/* The checked trait with what the findings blame replaced from the model. False if that is nothing.
 */
bool tv_xe_mend(const tv_check *check, tv_trait *mended);

#endif
