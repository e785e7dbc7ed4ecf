/* Everything that the CPU can compute about a plan. The rules in verify/ turn it into findings. */
#ifndef TV_SIM_PLANS_SIMULATE_H
#define TV_SIM_PLANS_SIMULATE_H

#include "sim/costs/cost.h"
#include "sim/plans/coverage.h"
#include "sim/plans/races.h"
#include "sim/plans/run.h"
#include "sim/plans/vectors.h"

/* A context in which the largest plan can be lowered and simulated needs this byte limit. */
#define TV_PLAN_BYTE_LIMIT ((size_t)3 << 30)

typedef struct tv_simulated_side {
    const tv_side *side;
    tv_end end;
    const char *name; /* "src" or "dst" */
    tv_coverage coverage;
    tv_vectors vectors;
    tv_cost cost;
} tv_simulated_side;

typedef struct tv_simulation {
    const tv_plan *plan;
    tv_simulated_side src, dst;
    const int32_t *source_slots; /* from tv_run_plan; also NULL if a vector is not legal */
    tv_arrivals arrivals;
    tv_race race;
} tv_simulation;

/* NULL if the context has failed. */
const tv_simulation *tv_simulate(tv_ctx *cx, const tv_plan *plan);

#endif
