/* A plan can take gigabytes, so it lives in a context of its own, and its result is copied out. */
#include "verify/plans/judge_plan.h"

#include "verify/campaign/witness.h"
#include "verify/chains/chains.h"
#include "verify/fixes/copy_fixes.h"

tv_result *tv_result_of_spec(tv_ctx *cx, const tv_plan_spec *spec)
{
    const char *scheme = tv_substring(cx, spec->text, strcspn(spec->text, "("));
    return TV_MAKE(cx, tv_result, .kind = TV_KIND_PLAN, .name = spec->name ? spec->name : scheme,
                   .at = spec->at, .outcome = TV_RESULT_UNDECIDED, .of_plan.spec = spec);
}

static const tv_offsets *accesses_of(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    tv_offsets *threads = TV_ARRAY(cx, tv_offsets, (size_t)plan->threads);
    for (int64_t thread = 0; thread < plan->threads && !tv_failed(cx); thread++) {
        const int64_t *offsets = side->offsets + tv_slot(side, thread, 0);
        int64_t *made = TV_ARRAY(cx, int64_t, (size_t)tv_values_per_thread(side));
        size_t count = 0;
        for (int64_t i = 0; made && i < tv_values_per_thread(side); i++)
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
    bool listed = accesses && side->present && side->offsets;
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
        .cost = s->cost.actual,
        .ideal_cost = s->cost.ideal,
        .accesses = listed ? accesses_of(cx, plan, side) : NULL,
        .threads = (size_t)plan->threads,
    };
}

/* The result that the rules drafted, completed from the simulation and copied into `cx`. */
static tv_result keep_result(tv_ctx *cx, tv_result draft, const tv_simulation *sim, bool accesses)
{
    draft.unchecked = sim->plan->unchecked;
    draft.of_plan.cost_model =
        sim->src.cost.known || sim->dst.cost.known ? sim->plan->target->name : NULL;
    draft.of_plan.compile_error = sim->plan->compile_error;
    draft.of_plan.barrier_bytes = sim->plan->barrier_bytes;
    draft.of_plan.remarks = sim->plan->remarks;
    draft.of_plan.src = side_result(cx, sim->plan, &sim->src, accesses);
    draft.of_plan.dst = side_result(cx, sim->plan, &sim->dst, accesses);
    return tv_copy_result(cx, &draft);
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

/* Each error that lowering found becomes a finding of the rule that its code names. */
static void report_errors(tv_check *check, const tv_plan *plan)
{
    static const tv_rule_id rules[] = {[TV_PLAN_ATOM_FIT] = TV_RULE_ATOM_FIT,
                                       [TV_PLAN_DESCRIPTOR_LIMIT] = TV_RULE_DESCRIPTOR_LIMIT,
                                       [TV_PLAN_OUT_OF_BOUNDS] = TV_RULE_OUT_OF_BOUNDS};
    for (size_t i = 0; i < plan->errors.count; i++) {
        const tv_plan_error *error = &plan->errors.at[i];
        if (error->code == TV_PLAN_UNDECIDED) {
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

static tv_result run_rules(tv_ctx *cx, const tv_result *result, const tv_simulation *sim)
{
    tv_result draft = *result;
    tv_check check = {.cx = cx, .result = &draft, .simulation = sim};
    report_errors(&check, sim->plan);
    tv_run_rules(&check);
    return draft;
}

/* A plan with unknowns or stages has several cases. The first of the worst is reported. */
static const tv_simulation *worst_case(tv_ctx *cx, const tv_result *result,
                                       const tv_simulation *worst, tv_result *draft)
{
    const tv_plan_spec *next = worst->plan->other_case;
    while (next && draft->outcome != TV_RESULT_FAIL) {
        size_t warnings = cx->warning_count;
        const tv_simulation *other = tv_simulate(cx, tv_lower(cx, next));
        tv_keep_warnings(cx, warnings);
        if (!other)
            return NULL;
        next = other->plan->other_case;
        tv_result second = run_rules(cx, result, other);
        if (second.outcome == TV_RESULT_FAIL ||
            (draft->outcome == TV_RESULT_PASS && second.findings.count > draft->findings.count)) {
            *draft = second;
            worst = other;
        }
    }
    return worst;
}

void tv_judge_simulation(tv_ctx *cx, tv_ctx *scratch, tv_result *result, const tv_simulation *sim,
                         tv_plan_options options)
{
    tv_result draft = sim ? run_rules(scratch, result, sim) : *result;
    sim = sim ? worst_case(scratch, result, sim, &draft) : NULL;
    if (!sim)
        return;
    tv_check check = {.cx = scratch, .result = &draft, .simulation = sim};
    const char *ran = options.gpu ? tv_witness_plan(&check, options.gpu) : NULL;
    *result = keep_result(cx, draft, sim, options.accesses);
    if (ran)
        TV_PUSH(cx, &result->of_plan.remarks, tv_format(cx, "%s", ran));
}

void tv_judge_plan(tv_ctx *cx, tv_result *result, tv_plan_options options)
{
    tv_ctx *scratch = tv_failed(cx) ? NULL : tv_ctx_new();
    if (!scratch) {
        tv_exceed(cx, "out of memory");
        return;
    }
    scratch->byte_limit = TV_PLAN_BYTE_LIMIT;
    const tv_plan_spec *spec = result->of_plan.spec;
    if (tv_chain_of(spec))
        tv_judge_chain(cx, scratch, result, options);
    else
        tv_judge_simulation(cx, scratch, result, tv_simulate(scratch, tv_lower(scratch, spec)),
                            options);
    tv_locate(scratch, result->at, scratch->warning_count);
    keep_problems(cx, scratch);
    tv_ctx_free(scratch);
    if (options.fixes) {
        tv_note_byte_swizzles(cx, result);
        tv_fix_copy(cx, result);
        tv_fix_tma_copy(cx, result);
        tv_fix_bank_conflicts(cx, result);
    }
}

const tv_result *tv_try_plan(tv_ctx *cx, const tv_plan_spec *spec)
{
    tv_result *result = spec && !tv_failed(cx) ? tv_result_of_spec(cx, spec) : NULL;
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
