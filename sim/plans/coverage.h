/* Compares the addresses that a side touches with those of its wanted elements. */
#ifndef TV_SIM_PLANS_COVERAGE_H
#define TV_SIM_PLANS_COVERAGE_H

#include "sim/plans/slots.h"

/* Each count is of distinct addresses. In registers, an element's index stands for its address. */
typedef struct {
    int64_t wanted;
    int64_t missed;        /* wanted, and never touched */
    int64_t duplicated;    /* wanted, and touched more than once */
    int64_t out_of_bounds; /* touched, and neither wanted nor padding */

    /* The first of each, or TV_NONE. */
    int64_t missed_index;            /* in `wanted` */
    int64_t first_slot, repeat_slot; /* two that touch one address */
    int64_t out_of_bounds_slot;
} tv_coverage;

/* Time and memory are linear in the slots, however far apart their addresses are. */
tv_coverage tv_check_coverage(tv_ctx *cx, const tv_plan *plan, const tv_side *side);

#endif
