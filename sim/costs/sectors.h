/* Global memory moves whole sectors. A side's base is assumed to be at the start of a sector. */
#ifndef TV_SIM_COSTS_SECTORS_H
#define TV_SIM_COSTS_SECTORS_H

#include "sim/costs/request.h"

typedef struct {
    int sectors, bytes; /* distinct ones */
    int ideal;          /* the sectors that those bytes would fill */
} tv_traffic;

/* Sorts the request's ranges by address, in place. */
tv_traffic tv_count_sectors(tv_warp_request *request);

#endif
