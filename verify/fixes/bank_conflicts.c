/* The remedy for a bank conflict: the same copy, on a buffer that is swizzled or padded. */
#include "sim/costs/swizzle_search.h"
#include "verify/fixes/copy_fixes.h"
#include "verify/plans/judge_plan.h"

#include <inttypes.h>

static tv_end end_of(const tv_finding *finding)
{
    return tv_equal(finding->witness.at[0].text, "src") ? TV_SOURCE : TV_DESTINATION;
}

static tv_spread spread_for(tv_ctx *cx, const tv_plan_spec *spec, tv_end end)
{
    tv_mark mark = tv_ctx_mark(cx);
    const tv_plan *plan = tv_lower(cx, spec);
    tv_spread spread = {0};
    if (plan)
        spread = tv_best_spread(
            cx, &(tv_buffer_use){plan, end == TV_SOURCE ? &plan->src : &plan->dst}, 1);
    tv_ctx_rewind(cx, mark);
    return spread;
}

static const char *advice_for(tv_ctx *cx, tv_spread spread, const char *swizzle)
{
    if (spread.padding)
        return tv_format(cx, "pad the pitch from %" PRId64 " to %" PRId64, spread.pitch,
                         spread.pitch + spread.padding);
    return spread.swizzle.bits ? tv_format(cx, "swizzle by %s", swizzle) : "drop the swizzle";
}

static const tv_side_result *side_at(const tv_result *result, tv_end end)
{
    return end == TV_SOURCE ? &result->of_plan.src : &result->of_plan.dst;
}

static void remedy_conflict(tv_ctx *cx, const tv_result *result, tv_finding *finding)
{
    const tv_copy *copy = tv_copy_of(result->of_plan.spec);
    tv_end end = end_of(finding);
    tv_remedy remedy = {*copy};
    tv_tensor *tensor = end == TV_SOURCE ? &remedy.copy.src : &remedy.copy.dst;
    if (tv_int_lt(tv_int_of(TV_MAX_SEARCH_SLOTS), tv_size(cx, tensor->layout)))
        return;
    tv_spread spread = spread_for(cx, result->of_plan.spec, end);
    tensor->layout = tv_spread_layout(cx, tensor->layout, spread);
    const tv_result *tried = tv_try_plan(cx, tv_copy_spec(cx, &remedy.copy));
    if (!tried || tried->outcome != TV_RESULT_PASS)
        return;
    int64_t cost = side_at(tried, end)->cost;
    if (cost >= side_at(result, end)->cost) {
        tv_note(cx, finding, "no swizzle or padding of this layout does better");
        return;
    }
    const char *swizzle = tv_value_text(cx, tv_value_swizzle(cx, spread.swizzle));
    remedy.advice = tv_format(cx, "%s, for %" PRId64 " wavefront%s",
                              advice_for(cx, spread, swizzle), cost, tv_plural(cost));
    tv_fix fix = tv_fix_of_remedies(cx, copy, &(tv_remedies){.found = {&remedy, 1, 1}});
    if (spread.swizzle.bits)
        tv_add_text(cx, &fix.changes, "swizzle", swizzle);
    tv_add_number(cx, &fix.changes, "wavefronts", cost);
    tv_note(cx, finding,
            "the fix is for this copy alone; best_swizzle(...) takes all of a buffer's");
    if (!tv_failed(cx))
        finding->fix = fix;
}

void tv_remedy_conflicts(tv_ctx *cx, tv_result *result)
{
    if (!tv_copy_of(result->of_plan.spec) || result->outcome != TV_RESULT_PASS || tv_failed(cx))
        return;
    for (size_t i = 0; i < result->findings.count; i++) {
        if (result->findings.at[i]->rule->id == TV_RULE_BANK_CONFLICT)
            remedy_conflict(cx, result, result->findings.at[i]);
        if (tv_failed(cx)) /* a search that meets a limit only finds nothing */
            tv_take_error(cx);
    }
}
