/* cp.async passes through the L1 cache, so its cost depends on both of its addresses. */
#ifndef TV_SIM_COSTS_ASYNC_H
#define TV_SIM_COSTS_ASYNC_H

#include "sim/costs/request.h"

/* Whether each phase of a cp.async reads one 128-byte line in order; and for .cg, reads all of it,
 * and writes it to one row of the banks, in order or swizzled. Then an H100 takes the wavefronts
 * that the banks demand. Otherwise it takes at least as many. */
bool tv_copies_whole_lines(const tv_plan *plan);

#endif
