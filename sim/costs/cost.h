/* What a side of a plan costs: wavefronts in shared memory, and sectors in global memory. */
#ifndef TV_SIM_COSTS_COST_H
#define TV_SIM_COSTS_COST_H

#include "sim/costs/banks.h"
#include "sim/costs/sectors.h"

typedef struct {
    bool known;    /* see tv_is_costed */
    bool at_least; /* `actual` is only a lower bound: see tv_model */
    int64_t actual, ideal;
    int64_t requests, wasteful; /* all requests, and those that cost more than their ideal */
    int64_t worst;              /* the first request that wastes the most, or TV_NONE */
} tv_cost;

tv_cost tv_cost_of(tv_ctx *cx, const tv_plan *plan, const tv_side *side);

/* The request whose number is `cost->worst`. On failure it has no ranges. */
tv_warp_request tv_worst_request(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                 const tv_cost *cost);

#endif
