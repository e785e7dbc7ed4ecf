/* Shared memory is made of banks, each one word wide. A request is served in phases, and a phase
 * takes as many wavefronts as it needs distinct words from one bank. */
#ifndef TV_SIM_COSTS_BANKS_H
#define TV_SIM_COSTS_BANKS_H

#include "sim/costs/request.h"

enum { TV_MAX_PHASES = 8 };

/* The bytes after which the banks repeat. */
static inline int tv_bank_row_bytes(const tv_target *target)
{
    return target->banks * target->bank_bytes;
}

static inline int tv_bank_of(const tv_target *target, int64_t address)
{
    return (int)(address & (tv_bank_row_bytes(target) - 1)) / target->bank_bytes;
}

typedef struct {
    tv_lane_mask lanes; /* the active ones */
    int wavefronts;
    int bank; /* the lowest bank that needs that many */
} tv_phase;

typedef struct {
    tv_phase at[TV_MAX_PHASES]; /* those that have an active lane */
    int count;
    int wavefronts, ideal; /* of the whole request */
} tv_phases;

tv_phases tv_phases_of(const tv_warp_request *request);

/* The lanes of a phase that use its `bank`. */
tv_lane_mask tv_colliding_lanes(const tv_warp_request *request, tv_phase phase);

#endif
