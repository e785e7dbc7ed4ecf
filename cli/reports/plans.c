/* Plans in the text formats: each side's counts and costs, and sweeps in brief. */
#include "cli/reports/report.h"

#include "cli/terminal.h"

#include <inttypes.h>

static void put_accesses(tv_text *out, const tv_side_result *side)
{
    for (size_t thread = 0; side->accesses && thread < side->threads; thread++) {
        tv_printf(out, "      T%zu:", thread);
        for (size_t i = 0; i < side->accesses[thread].count; i++) {
            int64_t offset = side->accesses[thread].at[i];
            if (offset == TV_GUARDED_OFF)
                tv_put(out, " -");
            else
                tv_printf(out, " %" PRId64, offset);
        }
        tv_put(out, "\n");
    }
}

static bool is_in_memory(const tv_side_result *side)
{
    return side->present && (side->space == TV_SHARED || side->space == TV_GLOBAL);
}

/* Only a second write to memory is a fault, so only that is called a duplicate. */
static const char *repeat_name(tv_end end, const tv_side_result *side)
{
    if (!side->duplicated || (end == TV_DESTINATION && is_in_memory(side)))
        return "duplicated";
    return is_in_memory(side) ? "read more than once" : "held more than once";
}

static void put_side(tv_text *out, int indent, tv_end end, const tv_side_result *side)
{
    if (!side->present)
        return;
    tv_printf(out, "%*s%s, %s", indent, "", tv_end_name(end), tv_space_name(side->space));
    if (side->instruction.family && is_in_memory(side))
        tv_printf(out, ", %s", tv_instruction_text(out->cx, side->instruction));
    if (side->counted)
        tv_printf(out, ": %" PRId64 " missed, %" PRId64 " %s, %" PRId64 " out of bounds",
                  side->missed, side->duplicated, repeat_name(end, side), side->out_of_bounds);
    if (side->costed)
        tv_printf(out, "%c %s%" PRId64 " %s%s (ideal %" PRId64 ")", side->counted ? ';' : ':',
                  side->at_least ? "at least " : "", side->cost,
                  side->space == TV_SHARED ? "wavefront" : "sector", tv_plural(side->cost),
                  side->ideal_cost);
    tv_put(out, "\n");
    put_accesses(out, side);
}

static void put_plan(tv_text *out, int indent, const tv_plan_result *plan)
{
    put_side(out, indent, TV_SOURCE, &plan->src);
    put_side(out, indent, TV_DESTINATION, &plan->dst);
    for (size_t i = 0; i < plan->remarks.count; i++)
        tv_put_printable(out, tv_format(out->cx, "%*s%s\n", indent, "", plan->remarks.at[i]));
}

static void put_steps(tv_text *out, const tv_chain_result *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        const tv_step_result *step = &chain->steps[i];
        tv_put_printable(out, tv_format(out->cx, "    step %zu, %s", i + 1, step->title));
        tv_space space =
            step->spaces[TV_SOURCE] ? step->spaces[TV_SOURCE] : step->spaces[TV_DESTINATION];
        if (space && !step->plan.spec)
            tv_printf(out, ", in %s", tv_space_name(space));
        if (step->evidence > TV_BY_MODEL)
            tv_printf(out, " (%s)", tv_evidence_name(step->evidence));
        tv_put(out, "\n");
        put_plan(out, 6, &step->plan);
    }
    if (chain->counted)
        tv_printf(out, "    %" PRId64 " misplaced\n", chain->misplaced);
}

void tv_put_sides(tv_text *out, const tv_result *result)
{
    const tv_plan_result *plan = tv_result_plan(result);
    if (plan && plan->chain)
        put_steps(out, plan->chain);
    if (plan)
        put_plan(out, 4, plan);
}

void tv_put_cost_model_note(tv_text *out, const tv_report *report)
{
    bool costed = false, uncosted = false;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_plan_result *plan = tv_result_plan(report->results.at[i]);
        if (!plan || tv_addressing_in(plan->src.instruction) == TV_DESCRIPTOR)
            continue;
        const tv_side_result *src = &plan->src, *dst = &plan->dst;
        costed = costed || plan->cost_model;
        uncosted =
            uncosted || (!src->costed && !dst->costed && (is_in_memory(src) || is_in_memory(dst)));
    }
    if (uncosted)
        tv_put(out,
               "Costs are given only for NVIDIA's instructions: the cost model is NVIDIA's.\n");
    else if (costed)
        tv_put(out, "The cost model is NVIDIA's.\n");
}

/* "missed, out-of-bounds": each rule that has an unsuppressed finding, once. */
static const char *rules_text(tv_ctx *cx, const tv_result *result)
{
    tv_text out = {.cx = cx};
    const tv_finding *finding, *last = NULL;
    for (size_t i = 0; (finding = tv_result_finding(result, i)); i++, last = finding)
        if (!last || finding->rule != last->rule)
            tv_printf(&out, "%s%s", last ? ", " : "", finding->rule->name);
    return tv_string(&out);
}

void tv_put_sweeps(tv_text *out, bool colour, const tv_report *report)
{
    size_t swept = 0, listed = 0, warned = 0, compile_errors = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        if (!tv_is_swept(result))
            continue;
        swept++;
        const char *rules = rules_text(out->cx, result);
        if (result->outcome == TV_RESULT_PASS) {
            warned += *rules != '\0';
            continue;
        }
        bool failed = result->outcome == TV_RESULT_FAIL;
        listed++;
        compile_errors += result->of_plan.compile_error != NULL;
        if (result->of_plan.compile_error)
            rules = tv_format(out->cx, "refused (%s)", result->of_plan.compile_error);
        tv_put_styled(out, colour, failed ? TV_RED : TV_YELLOW, tv_outcome_name(result->outcome));
        tv_put_printable(out, tv_format(out->cx, "  %s  ", tv_result_title(out->cx, result)));
        tv_put_styled(out, colour, TV_DIM, failed ? rules : result->reason);
        tv_put(out, "\n");
    }
    if (!swept)
        return;
    tv_printf(out, "%s%zu of %zu configurations hold", listed ? "\n" : "", swept - listed, swept);
    if (warned)
        tv_printf(out, ", %zu with warnings", warned);
    if (compile_errors)
        tv_printf(out, ", and %zu would not compile", compile_errors);
    tv_put(out, "; --verbose reports each in full.\n");
}
