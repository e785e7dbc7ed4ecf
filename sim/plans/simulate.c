#include "sim/plans/simulate.h"

static tv_simulated_side simulate_side(tv_ctx *cx, const tv_plan *plan, tv_end end)
{
    const tv_side *side = &plan->sides[end];
    tv_simulated_side s = {side, end, tv_end_name(end)};
    s.coverage = tv_check_coverage(cx, plan, side->distinct ? side->distinct : side);
    s.vectors = tv_check_vectors(cx, plan, side);
    s.cost = tv_cost_of(cx, plan, side);
    return s;
}

const tv_simulation *tv_simulate(tv_ctx *cx, const tv_plan *plan)
{
    if (!tv_check_argument(cx, plan))
        return NULL;
    tv_simulation s = {plan};
    s.src = simulate_side(cx, plan, TV_SOURCE);
    s.dst = simulate_side(cx, plan, TV_DESTINATION);
    s.race = tv_find_race(cx, plan);
    if (tv_are_legal(&s.src.vectors) && tv_are_legal(&s.dst.vectors))
        s.source_slots = tv_run_plan(cx, plan);
    if (s.source_slots)
        s.arrivals = tv_check_arrivals(plan, s.source_slots);
    return tv_duplicate(cx, &s, sizeof s);
}
