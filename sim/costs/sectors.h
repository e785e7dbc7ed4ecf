/* Global memory moves whole sectors. A side's base is taken to start one. */
#ifndef TV_SIM_COSTS_SECTORS_H
#define TV_SIM_COSTS_SECTORS_H

#include "sim/costs/request.h"

typedef struct {
    int sectors, bytes; /* distinct ones */
    int ideal;          /* the sectors that those bytes would fill */
} tv_traffic;

/* It sorts the request's stretches by address. */
tv_traffic tv_count_sectors(tv_warp_request *request);

#endif
