/* How the findings on plans name threads, elements and addresses. Baselines store a hash of such a
 * finding's message, so its wording must not change. Notes may change. */
#ifndef TV_VERIFY_PLANS_MESSAGES_H
#define TV_VERIFY_PLANS_MESSAGES_H

#include "sim/plans/simulate.h"
#include "verify/rules.h"

#include <inttypes.h>

/* Runs the rule's `check_side` on each side that the plan has. */
void tv_check_each_side(tv_check *check);

/* A finding about one side. Its witness starts with "side". */
TV_PRINTF(3, 4)
tv_finding *tv_refute_side(tv_check *check, const tv_simulated_side *s, const char *format, ...);

/* "(3,16)": a number for each mode of the tensor. */
const char *tv_coordinate_text(tv_ctx *cx, const tv_side *side, int64_t index);

/* "thread 3, value 8", or "CTA 1, box 2, value 8" */
const char *tv_slot_text(tv_ctx *cx, const tv_side *side, int64_t slot);

/* "element (3,16) at offset 208", or as much of that as the slot has. */
const char *tv_element_text(tv_ctx *cx, const tv_side *side, int64_t slot);

/* "64", or "?{div=8}" */
const char *tv_stride_text(tv_ctx *cx, const tv_axis *axis);

/* "0-3, 8, 16" */
const char *tv_lanes_text(tv_ctx *cx, tv_lane_mask lanes);

/* Adds "thread", "value", "offset" and "coordinate" to the finding's witness. */
void tv_witness_value(tv_ctx *cx, tv_finding *finding, const tv_side *side, int64_t slot);

/* Adds "mode" and "stride". */
void tv_witness_axis(tv_ctx *cx, tv_finding *finding, const tv_axis *axis);

static inline const char *tv_unit_of(const tv_side *side)
{
    return side->in_bytes ? "byte" : "element";
}

static inline const char *tv_verb_of(const tv_simulated_side *s)
{
    return s->end == TV_SOURCE ? "reads" : "writes";
}

#endif
