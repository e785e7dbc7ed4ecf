/* Running a plan: elements move as the instruction's model says, whatever the trait claimed. */
#ifndef TV_SIM_PLANS_RUN_H
#define TV_SIM_PLANS_RUN_H

#include "sim/plans/slots.h"
#include "traits/placement.h"

/* For each slot of dst, the slot of src whose element it receives; or
 *   TV_UNWRITTEN  the slot is guarded off, or its lane's address is ignored;
 *   TV_ZERO       its source is guarded off, under zero fill (or a TMA load's NaN fill);
 *   TV_UNDEFINED  a lane of its warp did not take part, or it stores what was never loaded;
 *   TV_COMPUTED   it gets pieces of several elements.
 * So memory ends up with dst[dst.offsets[slot]] = src[src.offsets[source_slots[slot]]]. That is
 * what hardware does only if the vectors are legal, which is not checked here. NULL, with no error,
 * unless the plan is paired and its instructions have models that fit it. */
const int32_t *tv_run_plan(tv_ctx *cx, const tv_plan *plan);

/* The same with what an op was seen to do, if that is not NULL, in place of the model. */
const int32_t *tv_run_plan_by(tv_ctx *cx, const tv_plan *plan, const tv_placement *transfer);

/* Counts of the elements that arrive at a wanted coordinate of dst. */
typedef struct {
    int64_t count;
    int64_t wrong; /* they belong at another coordinate, or are pieces of several elements */
    int64_t undefined;
    int64_t wrong_slot, undefined_slot; /* the first of each in dst, or TV_NONE */
} tv_arrivals;

/* Compares each element that arrives with the one that belongs there. An element is identified by
 * its address in memory, and by its coordinate in registers. */
tv_arrivals tv_check_arrivals(const tv_plan *plan, const int32_t *source_slots);

#endif
