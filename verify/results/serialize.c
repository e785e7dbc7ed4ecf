/* Reports and diffs as JSON, in the schema that docs/formats.md describes. */
#include "base/source.h"
#include "verify/json.h"
#include "verify/results/diff.h"
#include "verify/rules.h"

static void set_location(tv_ctx *cx, json_t *object, tv_span at, bool with_column)
{
    if (!at.source)
        return;
    tv_json_set_text(cx, object, "file", at.source->name);
    tv_json_set_count(cx, object, "line", tv_span_line(at));
    if (with_column)
        tv_json_set_count(cx, object, "column", tv_span_column(at));
}

static void set_facts(tv_ctx *cx, json_t *parent, const char *key, tv_facts facts)
{
    json_t *object = tv_json_set(cx, parent, key, json_object());
    for (size_t i = 0; i < facts.count; i++) {
        tv_fact fact = facts.at[i];
        tv_json_set(cx, object, fact.name,
                    fact.text ? tv_json_text(cx, fact.text) : tv_json_int(cx, fact.number));
    }
}

static void fill_finding(tv_ctx *cx, json_t *object, const tv_finding *finding)
{
    tv_json_set_text(cx, object, "rule", finding->rule->name);
    tv_json_set_text(cx, object, "severity", tv_severity_name(finding->severity));
    tv_json_set_text(cx, object, "message", finding->message);
    set_location(cx, object, finding->at, true);
    tv_json_set_strings(cx, object, "notes", finding->notes);
    set_facts(cx, object, "witness", finding->witness);
    if (finding->fix.changes.count)
        set_facts(cx, object, "fix", finding->fix.changes);
    tv_json_set_text(cx, object, "fix_code", finding->fix.code);
    tv_json_set_text(cx, object, "suppressed", finding->suppressed);
}

static void set_trait(tv_ctx *cx, json_t *object, const tv_trait *trait)
{
    static const char *const bases[] = {
        [TV_BASIS_BODY] = "body", [TV_BASIS_DECLARED] = "declared", [TV_BASIS_NAME] = "name"};
    if (trait->op.instruction.family) {
        tv_json_set_text(cx, object, "instruction", tv_instruction_text(cx, trait->op.instruction));
        tv_json_set_text(cx, object, "basis", bases[trait->op.basis]);
    }
    if (tv_shape_mnk(trait))
        tv_json_set_text(cx, object, "shape_mnk", tv_tuple_text(cx, tv_shape_mnk(trait)));
    json_t *types =
        trait->kind == TV_MMA_TRAIT ? tv_json_set(cx, object, "types", json_object()) : NULL;
    for (tv_mma_operand i = 0; types && i <= TV_OPERAND_SFA; i++)
        if (trait->mma.types[i].sparsity)
            tv_json_set_text(cx, types, tv_val_type_key(i),
                             tv_val_type_text(cx, trait->mma.types[i]));
    json_t *layouts = tv_json_set(cx, object, "layouts", json_object());
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_layout(trait, id);
        if (layout)
            tv_json_set_text(cx, layouts, tv_member_key(id), tv_layout_text(cx, layout));
    }
}

static void fill_accesses(tv_ctx *cx, json_t *threads, const tv_side_result *side)
{
    for (size_t thread = 0; thread < side->threads && !tv_failed(cx); thread++) {
        json_t *offsets = tv_json_append(cx, threads, json_array());
        for (size_t i = 0; i < side->accesses[thread].count; i++) {
            int64_t offset = side->accesses[thread].at[i];
            tv_json_append(cx, offsets,
                           offset == TV_GUARDED_OFF ? json_null()
                                                    : tv_json_int(cx, tv_int_of(offset)));
        }
    }
}

static void set_side(tv_ctx *cx, json_t *sides, const char *key, const tv_side_result *side)
{
    if (!side->present)
        return;
    json_t *object = tv_json_set(cx, sides, key, json_object());
    tv_json_set_text(cx, object, "space", tv_space_name(side->space));
    if (side->instruction.family)
        tv_json_set_text(cx, object, "instruction", tv_instruction_text(cx, side->instruction));
    tv_json_set_int(cx, object, "missed", side->missed);
    tv_json_set_int(cx, object, "duplicated", side->duplicated);
    tv_json_set_int(cx, object, "out_of_bounds", side->out_of_bounds);
    if (side->costed) {
        bool shared = side->space == TV_SHARED;
        tv_json_set_int(cx, object, shared ? "wavefronts" : "sectors", side->cost);
        tv_json_set_int(cx, object, shared ? "ideal_wavefronts" : "ideal_sectors",
                        side->ideal_cost);
    }
    if (side->at_least)
        tv_json_set(cx, object, "wavefronts_at_least", json_true());
    if (side->accesses)
        fill_accesses(cx, tv_json_set(cx, object, "accesses", json_array()), side);
}

static void set_sides(tv_ctx *cx, json_t *object, const tv_plan_result *plan)
{
    tv_json_set_text(cx, object, "refusal", plan->compile_error);
    tv_json_set_text(cx, object, "cost_model", plan->cost_model);
    if (plan->barrier_bytes)
        tv_json_set_int(cx, object, "barrier_bytes", plan->barrier_bytes);
    json_t *sides = tv_json_set(cx, object, "sides", json_object());
    set_side(cx, sides, "src", &plan->src);
    set_side(cx, sides, "dst", &plan->dst);
    if (plan->remarks.count)
        tv_json_set_strings(cx, object, "remarks", plan->remarks);
}

static void set_chain(tv_ctx *cx, json_t *object, const tv_chain_result *chain)
{
    if (chain->counted)
        tv_json_set_int(cx, object, "misplaced", chain->misplaced);
    json_t *steps = tv_json_set(cx, object, "steps", json_array());
    for (const tv_step_result *step = chain->steps; step < chain->steps + chain->count; step++) {
        json_t *item = tv_json_append(cx, steps, json_object());
        tv_json_set_text(cx, item, "name", step->title);
        tv_json_set_text(cx, item, "expression", step->text);
        tv_json_set_text(cx, item, "evidence", tv_evidence_name(step->evidence));
        for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++)
            if (step->spaces[end])
                tv_json_set_text(cx, item, end == TV_SOURCE ? "reads" : "writes",
                                 tv_space_name(step->spaces[end]));
        set_sides(cx, item, &step->plan);
    }
}

static void set_plan(tv_ctx *cx, json_t *object, const tv_plan_result *plan)
{
    tv_json_set_text(cx, object, "plan", plan->spec->text);
    set_sides(cx, object, plan);
    if (plan->chain)
        set_chain(cx, object, plan->chain);
}

static void fill_result(tv_ctx *cx, json_t *object, const tv_result *result)
{
    tv_json_set_text(cx, object, "name", result->name);
    tv_json_set_text(cx, object, "instance", result->instance);
    tv_json_set_text(cx, object, "kind", tv_kind_name(result->kind));
    set_location(cx, object, result->at, false);
    tv_json_set_text(cx, object, "verdict", tv_outcome_name(result->outcome));
    if (result->accepted)
        tv_json_set(cx, object, "accepted", json_true());
    tv_json_set_text(cx, object, "reason", result->reason);
    json_t *evidence = tv_json_set(cx, object, "evidence", json_array());
    for (tv_evidence e = 0; e < TV_EVIDENCES; e++)
        if (result->evidence[e])
            tv_json_append(cx, evidence, json_string(tv_evidence_name(e)));
    tv_json_set_text(cx, object, "caveat", result->unchecked);
    if (result->evidence[TV_BY_EMULATOR] && tv_result_trait(result) &&
        result->of_trait.modelled.family)
        tv_json_set_text(cx, object, "emulator_relied_on",
                         tv_instruction_text(cx, result->of_trait.modelled));
    tv_json_set_text(cx, object, "sampled", tv_sampled(result));
    if (result->evidence[TV_BY_MODEL] && tv_result_trait(result) &&
        result->of_trait.trait->op.lowered)
        tv_json_set_text(cx, object, "basis", "body");
    if (tv_result_trait(result))
        set_trait(cx, object, tv_result_trait(result));
    else
        set_plan(cx, object, &result->of_plan);
    json_t *findings = tv_json_set(cx, object, "findings", json_array());
    for (size_t i = 0; i < result->findings.count; i++)
        fill_finding(cx, tv_json_append(cx, findings, json_object()), result->findings.at[i]);
}

static void set_diagnostics(tv_ctx *cx, json_t *root, const char *key, tv_diagnostics diagnostics)
{
    json_t *array = diagnostics.count ? tv_json_set(cx, root, key, json_array()) : NULL;
    for (size_t i = 0; i < diagnostics.count; i++) {
        json_t *object = tv_json_append(cx, array, json_object());
        tv_json_set_text(cx, object, "message", diagnostics.at[i].message);
        set_location(cx, object, diagnostics.at[i].at, true);
    }
}

static void fill_summary(tv_ctx *cx, json_t *counts, const tv_report *report)
{
    tv_summary summary = tv_summarise(report);
    for (tv_outcome outcome = 0; outcome < TV_OUTCOMES; outcome++)
        if (outcome != TV_RESULT_SKIPPED || summary.outcomes[outcome])
            tv_json_set_count(cx, counts, tv_outcome_name(outcome), summary.outcomes[outcome]);
    const struct {
        const char *name;
        size_t count;
    } parts[] = {{"accepted", summary.accepted},
                 {"algebra_only", summary.passed_on[TV_BY_ALGEBRA]},
                 {"unproven", summary.unproven}};
    for (size_t i = 0; i < TV_COUNT(parts); i++)
        if (parts[i].count)
            tv_json_set_count(cx, counts, parts[i].name, parts[i].count);
}

void tv_serialize_report(tv_text *out, const tv_report *report)
{
    tv_ctx *cx = out->cx;
    json_t *root = tv_json_document(cx);
    fill_summary(cx, tv_json_set(cx, root, "summary", json_object()), report);
    tv_json_set_text(cx, root, "required", tv_requirement_name(report->required));
    tv_json_set_text(cx, root, "gpu", report->gpu);
    tv_json_set_text(cx, root, "emulated", report->emulated);
    tv_json_set_text(cx, root, "unavailable", report->unavailable);
    set_diagnostics(cx, root, "errors", report->errors);
    set_diagnostics(cx, root, "warnings", report->warnings);
    json_t *results = tv_json_set(cx, root, "results", json_array());
    for (size_t i = 0; i < report->results.count; i++)
        fill_result(cx, tv_json_append(cx, results, json_object()), report->results.at[i]);
    tv_put_json(out, root);
}

void tv_serialize_diff(tv_text *out, const tv_diff *diff)
{
    tv_ctx *cx = out->cx;
    json_t *root = tv_json_document(cx);
    json_t *summary = tv_json_set(cx, root, "summary", json_object());
    for (tv_change_kind kind = 0; kind < TV_CHANGE_KINDS; kind++)
        tv_json_set_count(cx, summary, tv_change_name(kind), diff->counts[kind]);
    json_t *items = tv_json_set(cx, root, "changes", json_array());
    for (size_t i = 0; i < diff->changes.count; i++) {
        const tv_change *change = &diff->changes.at[i];
        json_t *item = tv_json_append(cx, items, json_object());
        tv_json_set_text(cx, item, "name", tv_latest_version(change)->name);
        tv_json_set_text(cx, item, "instance", tv_latest_version(change)->instance);
        tv_json_set_text(cx, item, "change", tv_change_name(change->kind));
        tv_json_set_strings(cx, item, "notes", change->notes);
    }
    tv_put_json(out, root);
}
