/* Copies to and from tensor memory as plans. */
#ifndef TV_SIM_PLANS_TMEM_COPY_H
#define TV_SIM_PLANS_TMEM_COPY_H

#include "traits/tiled/copy.h"

/* Whether one of its tensors, or an operand of its instruction, is there. */
bool tv_uses_tensor_memory(const tv_copy *copy);

/* The offsets of a side in tensor memory, or behind a descriptor, are those that the instruction's
 * model gives. Slot i of dst receives slot i of src. NULL if the context has failed. */
tv_plan *tv_lower_tmem_copy(tv_ctx *cx, const tv_copy *copy);

/* --- For tmem_copy.c and utccp_copy.c --- */

tv_plan *tv_lower_utccp_copy(tv_ctx *cx, const tv_copy *copy);

/* A plan with no accesses, and this error. */
tv_plan *tv_refused_tmem_plan(tv_ctx *cx, tv_plan_error_code code, const char *message);

/* Adds an error if the side's tensor or its accesses leave tensor memory, and otherwise says how
 * many columns it needs. */
void tv_check_columns(tv_ctx *cx, tv_plan *plan, const tv_side *side);

/* Why no instruction can start at this offset, or NULL. */
const char *tv_tmem_address_error(tv_ctx *cx, int64_t offset, int bits);

#endif
