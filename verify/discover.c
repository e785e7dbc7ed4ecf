#include "verify/discover.h"

#include "algebra/notation/conflict.h"
#include "traits/waiver.h"
#include "verify/files.h"
#include "verify/plans/judge_plan.h"
#include "verify/traits/judge.h"

typedef struct {
    tv_ctx *cx;
    const tv_library *library;
    tv_selection *selection;
    tv_report *report;
} discovery;

static void add(discovery *d, tv_result *result)
{
    if (!result)
        return;
    tv_selected selected = tv_select_name(d->cx, d->selection, result->name);
    d->report->excluded_results += selected == TV_EXCLUDED;
    if (selected == TV_SELECTED)
        TV_PUSH(d->cx, &d->report->results, result);
}

/* An expression that depends on the architecture is no bad input. It is an undecided plan. */
static tv_result *undecided_if_arch_is_needed(tv_ctx *cx, const char *text)
{
    if (!tv_failed(cx) || tv_error_code(cx) != TV_E_NEEDS_ARCH)
        return NULL;
    tv_diagnostic error = tv_take_error(cx);
    const tv_plan_spec *spec =
        TV_MAKE(cx, tv_plan_spec, .text = tv_copy_string(cx, text), .at = error.at);
    tv_result *result = spec ? tv_result_of_spec(cx, spec) : NULL;
    if (result)
        result->reason = error.message;
    return result;
}

/* The result for a value, or NULL if it is nothing that can be checked. */
static tv_result *result_of(tv_ctx *cx, const tv_value *value)
{
    const tv_trait *trait = tv_object_if(value, &tv_trait_class);
    const tv_plan_spec *spec = tv_object_if(value, &tv_plan_spec_class);
    return trait ? tv_result_of_trait(cx, trait) : spec ? tv_result_of_spec(cx, spec) : NULL;
}

static bool is_sweep(const tv_value *value)
{
    if (!value || value->kind != TV_VALUE_LIST)
        return false;
    for (size_t i = 0; i < value->list.count; i++)
        if (!tv_object_if(value->list.at[i], &tv_plan_spec_class) && !is_sweep(value->list.at[i]))
            return false;
    return value->list.count > 0;
}

/* Each plan is named by its call. In a named statement, the call is that name's instance. */
static void add_sweep(discovery *d, tv_values plans, const tv_statement *statement,
                      tv_waivers waivers)
{
    for (size_t i = 0; i < plans.count && tv_spend(d->cx, 1); i++) {
        tv_result *result = result_of(d->cx, plans.at[i]);
        if (!result) {
            add_sweep(d, plans.at[i]->list, statement, waivers);
            continue;
        }
        const char *call =
            result->of_plan.spec->name ? result->of_plan.spec->name : result->of_plan.spec->text;
        bool named = statement && statement->name;
        result->name = named ? statement->name : call;
        result->instance = named ? call : NULL;
        result->at = statement ? statement->at : result->at;
        result->waivers = waivers;
        result->of_plan.swept = true;
        add(d, result);
    }
}

static void name_result(tv_ctx *cx, tv_result *result, const tv_statement *statement)
{
    result->at = statement->at;
    result->named_by_line = !statement->name && statement->expression->kind != TV_NODE_NAME;
    if (result->named_by_line)
        result->name = tv_format(cx, "line-%zu", tv_span_line(statement->at));
    else if (statement->name)
        result->name = statement->name;
    else
        result->name = tv_without_spaces(cx, tv_span_text(cx, statement->at));
}

/* A definition with parameters, whose waivers cover its instances. */
typedef struct {
    const tv_statement *statement;
    tv_span comments;
    bool instantiated;
} script_template;

typedef struct {
    TV_LIST(script_template *) all;
    tv_map by_span;
} templates;

static void add_template(tv_ctx *cx, templates *known, const tv_statement *statement,
                         tv_span comments)
{
    script_template *t = TV_MAKE(cx, script_template, statement, comments);
    TV_PUSH(cx, &known->all, t);
    tv_map_put(cx, &known->by_span, (const char *)&statement->at, sizeof statement->at, t);
}

/* A trait template with no instance cannot be checked, so it is reported as undecided. */
static void add_if_uninstantiated(discovery *d, const script_template *t)
{
    const tv_node *body = t->statement->expression;
    const char *callee =
        body->kind == TV_NODE_CALL && body->left->kind == TV_NODE_NAME ? body->left->text : "";
    if (t->instantiated || !(tv_equal(callee, "copy_trait") || tv_equal(callee, "mma_trait")))
        return;
    const char *name = t->statement->name;
    const tv_trait *trait = TV_MAKE(
        d->cx, tv_trait, .kind = tv_equal(callee, "mma_trait") ? TV_MMA_TRAIT : TV_COPY_TRAIT,
        .name = name, .at = t->statement->at, .state = TV_TRAIT_UNREADABLE,
        .reason = tv_format(d->cx, "this template has no instance; add a line %s<...> to check one",
                            name));
    add(d, trait ? tv_result_of_trait(d->cx, trait) : NULL);
}

static bool is_assertion(const tv_node *node)
{
    return node->kind == TV_NODE_CALL && node->left->kind == TV_NODE_NAME &&
           tv_find_function(&tv_algebra_scope, node->left->text) ==
               tv_find_function(&tv_algebra_scope, "static_assert");
}

/* `comments` is the text that may hold the statement's waivers. */
static void add_statement(discovery *d, templates *known, const tv_script_entry *entry,
                          tv_span comments)
{
    tv_ctx *cx = d->cx;
    const tv_statement *statement = &entry->statement;
    tv_reset_steps(cx);
    const char *text = tv_span_text(cx, statement->expression->at);
    const tv_value *value = tv_script_value(cx, entry);
    tv_result *result = value ? result_of(cx, value) : undecided_if_arch_is_needed(cx, text);
    if (result) {
        script_template *origin =
            tv_map_get(&known->by_span, (const char *)&result->at, sizeof result->at);
        if (origin) {
            origin->instantiated = true;
            result->waivers =
                tv_read_waivers(cx, result->waivers, origin->comments, TV_EXPRESSIONS);
        }
        name_result(cx, result, statement);
        result->waivers = tv_read_waivers(cx, result->waivers, comments, TV_EXPRESSIONS);
        add(d, result);
    } else if (is_sweep(value)) {
        add_sweep(d, value->list, statement,
                  tv_read_waivers(cx, (tv_waivers){0}, comments, TV_EXPRESSIONS));
    } else if (statement->parameters.count) {
        add_template(cx, known, statement, comments);
    } else if (value && !statement->name && !is_assertion(statement->expression)) {
        tv_warn(cx, statement->at, "this is not a trait or a plan, so it is not checked");
    }
    tv_collect_error(cx, &d->report->errors);
}

static void add_script(discovery *d, const tv_script *script)
{
    templates known = {0};
    uint32_t done = 0;
    for (size_t i = 0; script && i < script->count && !tv_failed(d->cx); i++) {
        const tv_script_entry *entry = &script->entries[i];
        tv_span at = entry->statement.at;
        if (entry->error.message) {
            TV_PUSH(d->cx, &d->report->errors, entry->error);
            continue;
        }
        tv_span last = tv_span_whole_line((tv_span){at.source, at.offset + at.length - 1});
        uint32_t end = last.offset + last.length;
        add_statement(d, &known, entry, (tv_span){at.source, done, end - done});
        done = end;
    }
    for (size_t i = 0; i < known.all.count && !tv_failed(d->cx); i++)
        add_if_uninstantiated(d, known.all.at[i]);
}

static void add_file(discovery *d, const char *path)
{
    tv_ctx *cx = d->cx;
    tv_reset_steps(cx);
    if (tv_is_script(path)) {
        const tv_source *source = tv_source_read(cx, path);
        if (source && tv_check_no_conflict(cx, source, TV_EXPRESSIONS))
            add_script(d, tv_script_parse(cx, d->library->scope, source));
    } else {
        tv_traits traits = tv_read_traits(d->library->reader, path);
        for (size_t i = 0; i < traits.count; i++)
            add(d, tv_result_of_trait(cx, traits.at[i]));
    }
    TV_PUSH(cx, &d->report->files, path);
    tv_collect_error(cx, &d->report->errors);
}

static void add_catalog(discovery *d)
{
    for (size_t i = 0; i < d->library->catalog.scripts.count; i++)
        add_script(d, d->library->catalog.scripts.at[i]);
}

/* The bare name of a catalog's template stands for its sample instances. */
static bool add_sample_instances(discovery *d, const char *name)
{
    tv_report samples = {0};
    add_catalog(&(discovery){d->cx, d->library, &(tv_selection){.only = {0}}, &samples});
    bool found = false;
    for (size_t i = 0; i < samples.results.count; i++) {
        if (tv_starts_with(samples.results.at[i]->name, tv_format(d->cx, "%s<", name))) {
            add(d, samples.results.at[i]);
            found = true;
        }
    }
    return found;
}

static void add_expression(discovery *d, const char *text)
{
    tv_ctx *cx = d->cx;
    tv_reset_steps(cx);
    const tv_value *value = tv_evaluate_text(cx, d->library->scope, "<operand>", text);
    tv_result *result = value ? result_of(cx, value) : undecided_if_arch_is_needed(cx, text);
    if (is_sweep(value))
        add_sweep(d, value->list, NULL, (tv_waivers){0});
    else if (value && !result)
        tv_type_error(cx, value, "a file, a folder, a trait or a plan");
    if (result && tv_result_trait(result) && (!tv_result_trait(result)->name || strchr(text, '<')))
        result->name = tv_without_spaces(cx, text);
    add(d, result);
    if (tv_failed(cx)) {
        tv_diagnostic error = tv_take_error(cx);
        if (!add_sample_instances(d, text))
            TV_PUSH(cx, &d->report->errors, error);
    }
}

static void finish_reading(discovery *d)
{
    tv_reader_compile(d->library->reader);
    for (size_t i = 0; i < d->report->results.count; i++) {
        tv_result *result = d->report->results.at[i];
        if (tv_result_trait(result))
            result->reason = tv_result_trait(result)->reason;
    }
    tv_check_instances_matched(d->library->reader);
    tv_collect_error(d->cx, &d->report->errors);
}

tv_report *tv_discover(tv_ctx *cx, const tv_library *library, tv_strings operands,
                       tv_selection *selection)
{
    tv_selection everything = {0};
    discovery d = {cx, library, selection ? selection : &everything, TV_NEW(cx, tv_report)};
    if (!library || !d.report)
        return NULL;
    tv_walk walk = {cx, &d.report->errors, d.selection};
    if (!operands.count)
        add_catalog(&d);
    for (size_t i = 0; i < operands.count && !tv_failed(cx); i++) {
        if (!tv_is_path(operands.at[i])) {
            add_expression(&d, operands.at[i]);
            continue;
        }
        tv_strings files = tv_find_files(&walk, operands.at[i]);
        for (size_t j = 0; j < files.count && !tv_failed(cx); j++)
            add_file(&d, files.at[j]);
    }
    d.report->excluded_paths = walk.excluded;
    if (!tv_failed(cx))
        finish_reading(&d);
    return tv_failed(cx) ? NULL : d.report;
}
