/* Checks one plan against all the rules. */
#ifndef TV_VERIFY_PLANS_JUDGE_PLAN_H
#define TV_VERIFY_PLANS_JUDGE_PLAN_H

#include "kernels/gpu.h"
#include "sim/plans/simulate.h"
#include "verify/chains/witnesses.h"

/* A result for the plan, with nothing checked yet. */
tv_result *tv_result_of_spec(tv_ctx *cx, const tv_plan_spec *spec);

typedef struct {
    bool accesses;               /* keep each thread's offsets in the result */
    bool fixes;                  /* search for fixes */
    tv_gpu *gpu;                 /* to run it on too, or NULL */
    const tv_observations *runs; /* of the ops in a chain that have no model, or NULL */
} tv_plan_options;

/* Lowers, simulates and checks the result's plan, and keeps nothing of it but the result.
 * If it cannot be lowered or simulated, the context fails. */
void tv_judge_plan(tv_ctx *cx, tv_result *result, tv_plan_options options);

/* The rules, and the GPU if there is one, on a plan that was simulated in `scratch`. */
void tv_judge_simulation(tv_ctx *cx, tv_ctx *scratch, tv_result *result, const tv_simulation *sim,
                         tv_plan_options options);

/* The result for a candidate fix. NULL, with no error, if it cannot be lowered. */
const tv_result *tv_try_plan(tv_ctx *cx, const tv_plan_spec *spec);

#endif
