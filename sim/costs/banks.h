/* Shared memory has 32 banks of 4-byte words. A request is served in phases, and a phase takes as
 * many wavefronts as it needs distinct words from one bank. */
#ifndef TV_SIM_COSTS_BANKS_H
#define TV_SIM_COSTS_BANKS_H

#include "sim/costs/request.h"

enum { TV_BANKS = 32, TV_BANK_BYTES = 4, TV_MAX_PHASES = 4 };

static inline int tv_bank_of(int64_t address)
{
    return (int)(address >> 2 & (TV_BANKS - 1));
}

typedef struct {
    uint32_t lanes; /* a bit for each that is on */
    int wavefronts;
    int bank;           /* the lowest that takes that many */
    uint32_t colliding; /* the lanes that use it */
} tv_phase;

typedef struct {
    tv_phase at[TV_MAX_PHASES]; /* those in which a lane is on */
    int count;
    int wavefronts, ideal; /* of the whole request */
} tv_phases;

tv_phases tv_serve(const tv_warp_request *request);

#endif
