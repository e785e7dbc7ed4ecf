/* wavefronts and best_swizzle, for expressions. */
#ifndef TV_SIM_COSTS_COST_FUNCTIONS_H
#define TV_SIM_COSTS_COST_FUNCTIONS_H

#include "algebra/notation/function.h"

extern const tv_function tv_cost_functions[];

#endif
