/* A request is one instruction of one warp, as the memory system of the plan's target sees it. */
#ifndef TV_SIM_COSTS_REQUEST_H
#define TV_SIM_COSTS_REQUEST_H

#include "sim/plans/slots.h"

/* Contiguous bytes that one lane accesses. A scattered vector is several ranges. */
typedef struct {
    int64_t address; /* in bytes, from the side's base */
    int32_t bytes, lane;
} tv_byte_range;

typedef struct {
    const tv_target *target;
    bool may_merge;        /* it is a load, and its model has `merges_phases` */
    int bytes;             /* of each lane */
    tv_byte_range *ranges; /* in order of lane; an inactive lane has none */
    int count;
    int64_t warp, step;
} tv_warp_request;

/* Whether the cost model applies. */
bool tv_is_costed(const tv_plan *plan, const tv_side *side);

/* An iterator over a costed side's requests: by warp, then by step. An operand that is too wide for
 * one access makes several requests in its step. Requests with no active lane are skipped.
 *
 *     for (tv_requests all = tv_requests_of(cx, plan, side); tv_next_request(&all);)
 *         use(&all.request); */
typedef struct {
    tv_warp_request request;
    tv_ctx *cx;
    const tv_side *side;
    int64_t threads, parts;
    int64_t next, end; /* numbered (warp * steps + step) * parts + part */
} tv_requests;

tv_requests tv_requests_of(tv_ctx *cx, const tv_plan *plan, const tv_side *side);
bool tv_next_request(tv_requests *all);

#endif
