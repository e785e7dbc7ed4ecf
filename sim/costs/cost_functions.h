/* wavefronts and best_swizzle, for expressions. */
#ifndef TV_SIM_COSTS_COST_FUNCTIONS_H
#define TV_SIM_COSTS_COST_FUNCTIONS_H

#include "algebra/notation/function.h"

extern const tv_function tv_cost_functions[];

/* A call of best_swizzle that has no chain. Its row is in verify/chains. */
const tv_value *tv_best_swizzle_of_plans(tv_ctx *cx, const tv_call *call);

#endif
