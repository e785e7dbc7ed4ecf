/* What the plans of TMA copies share: their limits, and their two sides, which the model places.
 * A CTA is a thread of the plan, and moves 16 bytes in each step, box after box. */
#ifndef TV_SIM_PLANS_TMA_BOXES_H
#define TV_SIM_PLANS_TMA_BOXES_H

#include "traits/tma/boxes.h"

/* Adds an error for each limit that the first faulty instruction breaks, or an undecided one if the
 * model does not cover the copy. Returns whether the plan has no error. Check the descriptor first.
 */
bool tv_check_boxes(tv_ctx *cx, const tv_tma_boxes *boxes, tv_plan *plan);

typedef struct {
    tv_side global, shared;     /* with no tensors yet */
    const int64_t *inside;      /* by slot, as in tv_tma_global_offsets */
    int64_t untouched, overrun; /* likewise */
} tv_tma_sides;

/* The offsets count elements of `bits`, which may differ from the descriptor's. */
tv_tma_sides tv_place_boxes(tv_ctx *cx, const tv_tma_boxes *boxes, int bits);

/* Gives each slot of the shared side the coordinate that `wanted` puts at the slot's offset, so a
 * layout that differs from the hardware's shows as a wrong element. */
void tv_expect_in_shared(tv_ctx *cx, tv_side *side, int64_t threads);

/* Gives the plan its sides, its boxes, and the bytes that its barrier must expect. */
void tv_set_tma_sides(tv_ctx *cx, tv_plan *plan, const tv_tma_boxes *boxes, const tv_tma_sides *s);

/* Remarks on rows that the swizzle pads; and on edges, overlaps and rounding in global memory. */
void tv_remark_on_rows(tv_ctx *cx, tv_plan *plan, const tv_tma *t);
void tv_remark_on_tensor(tv_ctx *cx, tv_plan *plan, const tv_tma *t, const tv_tma_sides *s);

#endif
