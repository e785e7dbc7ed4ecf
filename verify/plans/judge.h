/* One plan under all the rules. */
#ifndef TV_VERIFY_PLANS_JUDGE_H
#define TV_VERIFY_PLANS_JUDGE_H

#include "kernels/gpu.h"
#include "sim/plans/simulate.h"
#include "verify/rules.h"

/* A result for the plan, with nothing checked yet. */
tv_result *tv_result_of_recipe(tv_ctx *cx, const tv_recipe *recipe);

typedef struct {
    bool accesses; /* keep each thread's offsets in the result */
    bool remedies; /* seek fixes */
    tv_gpu *gpu;   /* to run it on too, or NULL */
} tv_plan_options;

/* Lowers, simulates and checks the result's plan, and keeps nothing of it but the result.
 * If it cannot be lowered or simulated, the context fails. */
void tv_judge_plan(tv_ctx *cx, tv_result *result, tv_plan_options options);

/* The result for a candidate remedy. NULL, with no error, if it cannot be lowered. */
const tv_result *tv_try_plan(tv_ctx *cx, const tv_recipe *recipe);

#endif
