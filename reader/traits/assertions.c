/* Whether a template takes some arguments: its static_asserts, and those of its op. */
#include "reader/traits/instances.h"
#include "reader/traits/trait_names.h"
#include "traits/waiver.h"

/* The one branch of a group that has inline assembly; or else the group's #endif. */
static tv_directive *branch_with_asm(tv_directive *first)
{
    tv_directive *found = NULL;
    for (tv_directive *d = first; tv_opens_branch(d); d = d->next) {
        if (d->never || !tv_span_has(tv_span_join(d->at, d->next->at), "asm"))
            continue;
        if (found)
            return tv_end_of_group(d);
        found = d;
    }
    return found ? found : tv_end_of_group(first);
}

/* The code that is compiled wherever the function's instruction is. */
static tv_run code_beside_asm(tv_ctx *cx, const tv_decl *function)
{
    tv_tokens tokens = {0};
    tv_cursor cursor = tv_cursor_in(function->body, function->directives);
    for (tv_token t; (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END && tv_spend(cx, 1);) {
        tv_directive *d = t.kind == TV_TOKEN_DIRECTIVE ? tv_cursor_directive(&cursor) : NULL;
        if (!d)
            TV_PUSH(cx, &tokens, t);
        else if (tv_opens_branch(d))
            tv_cursor_jump(&cursor,
                           d->kind == TV_DIRECTIVE_IF ? branch_with_asm(d) : tv_end_of_group(d));
    }
    return tv_run_inside(tv_run_of(&tokens), 0);
}

/* The assertions of an op's only copy() or fma() count as its class's, unless an `if` guards them.
 */
static void adopt_assertions(tv_decl *class, const char *function_name)
{
    tv_ctx *cx = class->unit->reader->cx;
    const tv_decl *function = tv_declared(class->unit, class, function_name);
    if (!function || function->earlier || !function->body.source || function->value.count ||
        !(tv_span_has(function->body, "_assert") || tv_span_has(function->body, "_ASSERT")))
        return;
    tv_run code = code_beside_asm(cx, function);
    while (code.count && tv_spend(cx, 1)) {
        tv_run statement = tv_run_part(code, 0, tv_statement_length(cx, code));
        if (!statement.count)
            return;
        code = tv_run_from(code, statement.count);
        if (!tv_token_among(statement.at, TV_STATIC_ASSERTS))
            continue;
        tv_declarator d = tv_declarator_of(
            class->unit, class, tv_unit_expand(class->unit, statement, function->order, false));
        tv_declare_simple(&d);
    }
}

tv_decls tv_assertions_of(tv_decl *class)
{
    if (!class->adopted_assertions && class->templated) {
        class->adopted_assertions = true;
        adopt_assertions(class, "copy");
        adopt_assertions(class, "fma");
    }
    return class->items;
}

static const char *failed_base_assertion(tv_instance *class)
{
    tv_ctx *cx = class->unit->reader->cx;
    const char *error = NULL;
    if (!class->decl->type.count || !tv_spend(cx, 1) || !tv_enter(cx))
        return NULL;
    tv_evaluate_bases(class);
    for (size_t i = 0; i < class->bases.count && !error; i++)
        if (class->bases.at[i].instance && class->bases.at[i].instance->decl->templated)
            error = tv_failed_assertion(class->bases.at[i].instance);
    tv_leave(cx);
    tv_recover(cx);
    if (error)
        class->used = UINT64_MAX;
    return error;
}

const char *tv_failed_assertion(tv_instance *class)
{
    tv_ctx *cx = class->unit->reader->cx;
    tv_decls assertions = tv_assertions_of(class->decl);
    for (size_t i = 0; i < assertions.count; i++) {
        class->used = 0;
        class->members = (tv_map){0};
        const tv_value *value = tv_definition_value(assertions.at[i], class);
        bool failed = value && tv_int_is(tv_as_int(cx, value), 0) && !tv_failed(cx);
        tv_recover(cx);
        if (failed)
            return tv_format(cx, "static_assert(%s) fails",
                             tv_run_text(cx, assertions.at[i]->value));
    }
    return NULL;
}

/* Passing a number on makes a new value around the same tuple. */
bool tv_is_passed_on(const tv_value *from, const tv_value *to)
{
    return from == to || (from && to && from->kind == TV_VALUE_TUPLE &&
                          to->kind == TV_VALUE_TUPLE && from->tuple == to->tuple);
}

/* The trait's parameters behind those that its op has used; all that its pattern used, if one of
 * the op's was computed from them. */
static uint64_t used_through(const tv_instance *trait, const tv_instance *op)
{
    uint64_t involved = 0;
    for (size_t k = 0; k < tv_parameters_of(op->decl).count && k < TV_MAX_PARAMETERS; k++) {
        uint64_t sources = 0;
        for (size_t i = 0; op->used >> k & 1 && i < tv_parameters_of(trait->decl).count; i++)
            sources |= (uint64_t)tv_is_passed_on(trait->bound[i], op->bound[k])
                       << i % TV_MAX_PARAMETERS;
        involved |= op->used >> k & 1 && !sources ? trait->used : sources;
    }
    return involved ? involved : trait->used;
}

static const char *failed_op_assertion(tv_instance *trait, tv_instance *op)
{
    if (!op || !op->primary || op->primary->kind != TV_DECL_CLASS || !tv_choose_definition(op))
        return NULL;
    const char *error = tv_failed_assertion(op);
    error = error || !op->decl->templated ? error : failed_base_assertion(op);
    if (error)
        trait->used = used_through(trait, op);
    return error;
}

const char *tv_sample_error(tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    const char *error = tv_failed_assertion(instance);
    if (error)
        return error;
    instance->used = 0;
    bool met = tv_meets_constraint(instance);
    tv_recover(cx);
    tv_values arguments = met ? tv_pattern_values(instance) : (tv_values){0};
    for (size_t i = 0; i < arguments.count; i++)
        met &= !tv_is_disabled(arguments.at[i]);
    if (!met)
        return "the template does not apply to these arguments";
    error = arguments.count ? failed_op_assertion(instance, tv_instance_in(arguments.at[0])) : NULL;
    tv_recover(cx);
    return error;
}
