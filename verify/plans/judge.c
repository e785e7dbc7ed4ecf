/* A plan can take gigabytes, so it lives in a context of its own, and its result is copied out. */
#include "verify/plans/judge.h"

#include "verify/campaign/witness.h"
#include "verify/fixes/remedies.h"

tv_result *tv_result_of_recipe(tv_ctx *cx, const tv_recipe *recipe)
{
    const char *scheme = tv_substring(cx, recipe->text, strcspn(recipe->text, "("));
    return TV_MAKE(cx, tv_result, .kind = TV_KIND_PLAN,
                   .name = recipe->name ? recipe->name : scheme, .at = recipe->at,
                   .outcome = TV_RESULT_UNDECIDED, .of_plan.recipe = recipe);
}

static const char *kept_text(tv_ctx *cx, const char *text)
{
    return text ? tv_substring(cx, text, strlen(text)) : NULL;
}

static tv_strings kept_strings(tv_ctx *cx, tv_strings strings)
{
    tv_strings kept = {0};
    for (size_t i = 0; i < strings.count; i++)
        TV_PUSH(cx, &kept, kept_text(cx, strings.at[i]));
    return kept;
}

static tv_facts kept_facts(tv_ctx *cx, tv_facts facts)
{
    tv_facts kept = {0};
    for (const tv_fact *f = facts.at; kept.count < facts.count && !tv_failed(cx); f++)
        TV_PUSH(
            cx, &kept,
            (tv_fact){kept_text(cx, f->name), kept_text(cx, f->text), tv_int_copy(cx, f->number)});
    return kept;
}

static void keep_finding(tv_ctx *cx, tv_result *result, tv_finding finding)
{
    finding.message = kept_text(cx, finding.message);
    finding.notes = kept_strings(cx, finding.notes);
    finding.witness = kept_facts(cx, finding.witness);
    finding.fix = (tv_fix){kept_facts(cx, finding.fix.changes), kept_text(cx, finding.fix.code)};
    tv_finding *kept = tv_duplicate(cx, &finding, sizeof finding);
    if (kept)
        TV_PUSH(cx, &result->findings, kept);
}

static const tv_offsets *accesses_of(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    tv_offsets *threads = TV_ARRAY(cx, tv_offsets, (size_t)plan->threads);
    for (int64_t thread = 0; thread < plan->threads && !tv_failed(cx); thread++) {
        const int64_t *offsets = side->offsets + tv_slot(side, thread, 0);
        int64_t *made = TV_ARRAY(cx, int64_t, (size_t)tv_values_each(side));
        size_t count = 0;
        for (int64_t i = 0; made && i < tv_values_each(side); i++)
            if (offsets[i] != TV_NO_ACCESS)
                made[count++] = offsets[i];
        threads[thread] = (tv_offsets){made, count};
    }
    return threads;
}

static tv_side_result side_result(tv_ctx *cx, const tv_plan *plan, const tv_simulated_side *s,
                                  bool accesses)
{
    const tv_side *side = s->side;
    bool shared = side->space == TV_SHARED, listed = accesses && side->present && side->offsets;
    return (tv_side_result){
        .present = side->present,
        .space = side->space,
        .instruction = side->instruction,
        .counted = side->rows > 0,
        .missed = s->coverage.missed,
        .duplicated = s->coverage.duplicated,
        .out_of_bounds = s->coverage.out_of_bounds,
        .costed = s->cost.known,
        .at_least = s->cost.at_least,
        .wavefronts = shared ? s->cost.actual : 0,
        .ideal_wavefronts = shared ? s->cost.ideal : 0,
        .sectors = shared ? 0 : s->cost.actual,
        .ideal_sectors = shared ? 0 : s->cost.ideal,
        .accesses = listed ? accesses_of(cx, plan, side) : NULL,
        .threads = (size_t)plan->threads,
    };
}

static void keep_result(tv_ctx *cx, tv_result *result, const tv_result *draft,
                        const tv_simulation *sim, bool accesses)
{
    result->outcome = draft->outcome;
    result->reason = kept_text(cx, draft->reason);
    memcpy(result->evidence, draft->evidence, sizeof result->evidence);
    for (size_t i = 0; i < draft->findings.count; i++)
        keep_finding(cx, result, *draft->findings.at[i]);
    result->caveat = kept_text(cx, sim->plan->unchecked);
    result->of_plan.cost_model =
        sim->src.cost.known || sim->dst.cost.known ? sim->plan->target->name : NULL;
    result->of_plan.refusal = kept_text(cx, sim->plan->refusal);
    result->of_plan.remarks = kept_strings(cx, sim->plan->remarks);
    result->of_plan.src = side_result(cx, sim->plan, &sim->src, accesses);
    result->of_plan.dst = side_result(cx, sim->plan, &sim->dst, accesses);
}

static void keep_problems(tv_ctx *cx, const tv_ctx *scratch)
{
    for (size_t i = 0; i < scratch->warning_count; i++) {
        tv_diagnostic warning = tv_warning_at(scratch, i);
        tv_warn(cx, warning.at, "%s", warning.message);
    }
    if (tv_failed(scratch))
        tv_raise_code(cx, scratch->status, tv_error_code(scratch), scratch->error_at, "%s",
                      tv_error(scratch));
}

/* Errors that lowering met are findings of the rules that they stand for. */
static void report_errors(tv_check *check, const tv_plan *plan)
{
    static const tv_rule_id rules[] = {[TV_PLAN_ATOM_FIT] = TV_RULE_ATOM_FIT,
                                       [TV_PLAN_DESCRIPTOR_LIMIT] = TV_RULE_DESCRIPTOR_LIMIT,
                                       [TV_PLAN_OUT_OF_BOUNDS] = TV_RULE_OUT_OF_BOUNDS};
    for (size_t i = 0; i < plan->errors.count; i++) {
        const tv_plan_error *error = &plan->errors.at[i];
        if (error->code == TV_PLAN_NO_MODEL) {
            check->result->reason = error->message;
            continue;
        }
        check->rule = tv_rule_at(rules[error->code]);
        tv_facts *witness = &tv_refute(check, TV_NOWHERE, "%s", error->message)->witness;
        if (error->field) {
            tv_add_text(check->cx, witness, "field", error->field);
            TV_PUSH(check->cx, witness,
                    (tv_fact){"next_legal", error->legal_word, tv_int_of(error->legal)});
        }
    }
}

void tv_judge_plan(tv_ctx *cx, tv_result *result, tv_plan_options options)
{
    tv_ctx *scratch = tv_failed(cx) ? NULL : tv_ctx_new();
    if (!scratch) {
        tv_exceed(cx, "out of memory");
        return;
    }
    scratch->byte_limit = TV_PLAN_BYTE_LIMIT;
    const tv_simulation *sim = tv_simulate(scratch, tv_lower(scratch, result->of_plan.recipe));
    tv_locate(scratch, result->at, scratch->warning_count);
    keep_problems(cx, scratch);
    if (sim) {
        tv_result draft = *result;
        tv_check check = {.cx = scratch, .result = &draft, .simulation = sim};
        report_errors(&check, sim->plan);
        tv_run_rules(&check);
        const char *ran = options.gpu ? tv_witness_plan(&check, options.gpu) : NULL;
        keep_result(cx, result, &draft, sim, options.accesses);
        if (ran)
            TV_PUSH(cx, &result->of_plan.remarks, kept_text(cx, ran));
    }
    tv_ctx_free(scratch);
    if (options.remedies) {
        tv_remedy_copy(cx, result);
        tv_remedy_conflicts(cx, result);
    }
}

const tv_result *tv_try_plan(tv_ctx *cx, const tv_recipe *recipe)
{
    tv_result *result = recipe && !tv_failed(cx) ? tv_result_of_recipe(cx, recipe) : NULL;
    if (!result)
        return NULL;
    size_t warnings = cx->warning_count;
    tv_judge_plan(cx, result, (tv_plan_options){0});
    tv_keep_warnings(cx, warnings);
    if (!tv_failed(cx))
        return result;
    tv_take_error(cx);
    return NULL;
}
