/* The fix for a bank conflict: the same copy, on a buffer that is swizzled or padded. */
#include "sim/costs/swizzle_search.h"
#include "verify/fixes/copy_fixes.h"
#include "verify/plans/judge_plan.h"

#include <inttypes.h>

static tv_swizzle_or_padding search_buffer(tv_ctx *cx, const tv_plan_spec *spec, tv_end end)
{
    tv_mark mark = tv_ctx_mark(cx);
    const tv_plan *plan = tv_lower(cx, spec);
    tv_swizzle_or_padding choice = {0};
    if (plan)
        choice = tv_best_swizzle_or_padding(cx, &(tv_buffer_use){plan, &plan->sides[end]}, 1);
    tv_ctx_rewind(cx, mark);
    return choice;
}

static const char *advice_for(tv_ctx *cx, tv_swizzle_or_padding choice, const char *swizzle)
{
    if (choice.padding)
        return tv_format(cx, "pad the pitch from %" PRId64 " to %" PRId64, choice.pitch,
                         choice.pitch + choice.padding);
    return choice.swizzle.bits ? tv_format(cx, "swizzle by %s", swizzle) : "drop the swizzle";
}

static const tv_side_result *side_at(const tv_result *result, tv_end end)
{
    return end == TV_SOURCE ? &result->of_plan.src : &result->of_plan.dst;
}

static void fix_conflict(tv_ctx *cx, const tv_result *result, tv_finding *finding)
{
    const tv_copy *copy = tv_copy_of(result->of_plan.spec);
    tv_end end = finding->side;
    tv_copy_fix candidate = {*copy};
    tv_tensor *tensor = &candidate.copy.tensors[end];
    if (tv_int_lt(tv_int_of(TV_MAX_SEARCH_SLOTS), tv_size(cx, tensor->layout)))
        return;
    tv_swizzle_or_padding choice = search_buffer(cx, result->of_plan.spec, end);
    tensor->layout = tv_swizzled_or_padded(cx, tensor->layout, choice);
    const tv_result *tried = tv_try_plan(cx, tv_copy_spec(cx, &candidate.copy));
    if (!tried || tried->outcome != TV_RESULT_PASS)
        return;
    int64_t cost = side_at(tried, end)->cost;
    if (cost >= side_at(result, end)->cost) {
        tv_note(cx, finding, "no swizzle or padding of this layout does better");
        return;
    }
    const char *swizzle = tv_value_text(cx, tv_value_swizzle(cx, choice.swizzle));
    candidate.advice = tv_format(cx, "%s, for %" PRId64 " wavefront%s",
                                 advice_for(cx, choice, swizzle), cost, tv_plural(cost));
    tv_fix fix = tv_describe_fixes(cx, copy, &(tv_copy_fixes){.found = {&candidate, 1, 1}});
    if (choice.swizzle.bits)
        tv_add_text(cx, &fix.changes, "swizzle", swizzle);
    tv_add_number(cx, &fix.changes, "wavefronts", cost);
    tv_note(cx, finding,
            "the fix is for this copy alone; best_swizzle(...) takes all copies of a buffer");
    if (!tv_failed(cx))
        finding->fix = fix;
}

void tv_fix_bank_conflicts(tv_ctx *cx, tv_result *result)
{
    if (!tv_copy_of(result->of_plan.spec) || result->outcome != TV_RESULT_PASS || tv_failed(cx))
        return;
    for (size_t i = 0; i < result->findings.count; i++) {
        if (result->findings.at[i]->rule->id == TV_RULE_BANK_CONFLICT)
            fix_conflict(cx, result, result->findings.at[i]);
        if (tv_failed(cx)) /* if the search reaches a limit, no fix is offered */
            tv_take_error(cx);
    }
}
