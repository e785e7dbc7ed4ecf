#include "sim/costs/cost.h"

#include "sim/models/model.h"

tv_cost tv_cost_of(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    tv_cost cost = {.known = tv_is_costed(plan, side), .worst = TV_NONE};
    if (!cost.known)
        return cost;
    const tv_model *model = tv_model_of(side->instruction);
    cost.at_least = side->space == TV_SHARED && model->has_exact_wavefronts &&
                    !model->has_exact_wavefronts(plan);
    int max_waste = 0;
    for (tv_requests all = tv_requests_of(cx, plan, side); tv_next_request(&all);) {
        int actual, ideal;
        if (side->space == TV_SHARED) {
            tv_phases phases = tv_phases_of(&all.request);
            actual = phases.wavefronts;
            ideal = phases.ideal;
        } else {
            tv_traffic traffic = tv_count_sectors(&all.request);
            actual = traffic.sectors;
            ideal = traffic.ideal;
        }
        cost.actual += actual;
        cost.ideal += ideal;
        cost.requests++;
        cost.wasteful += actual > ideal;
        if (actual - ideal > max_waste) {
            max_waste = actual - ideal;
            cost.worst = all.next - 1;
        }
    }
    return cost;
}

tv_warp_request tv_worst_request(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                 const tv_cost *cost)
{
    tv_requests all = tv_requests_of(cx, plan, side);
    all.next = cost->worst;
    tv_next_request(&all);
    return all.request;
}
