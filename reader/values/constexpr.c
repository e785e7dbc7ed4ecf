/* A header's own constexpr functions, as far as they consist of constants, aliases, `using`,
 * static_asserts, `if` and `return`. A loop, an assignment or an overload is left to --cxx. */
#include "reader/text/preprocess.h"
#include "reader/values/entities.h"

typedef struct {
    tv_entity entity;
    tv_values given; /* template arguments */
} function;

static void *needs_compiler(const tv_decl *decl, const char *what)
{
    return tv_fail_with(decl->unit->reader->cx, TV_E_NEEDS_COMPILER, decl->at,
                        "the function %s %s, which needs --cxx", decl->name, what);
}

static void bind_local(tv_cxx_scope *scope, const char *name, const tv_value *value)
{
    scope->locals = TV_MAKE(tv_scope_ctx(scope), tv_local, name, value, scope->locals);
}

/* --- Statements --- */

static size_t after_condition(tv_run code)
{
    return tv_run_skip(code, 1U + tv_run_is(code, 1, "constexpr"));
}

size_t tv_statement_length(tv_ctx *cx, tv_run code)
{
    size_t end = 0;
    if (tv_run_is(code, 0, "if") && tv_enter(cx)) {
        end = after_condition(code);
        end += tv_statement_length(cx, tv_run_from(code, end));
        if (tv_run_is(code, end, "else"))
            end += 1 + tv_statement_length(cx, tv_run_from(code, end + 1));
        tv_leave(cx);
        return end;
    }
    if (tv_run_among(code, 0, "for while do") && tv_enter(cx)) {
        bool tests_last = tv_run_is(code, 0, "do");
        end = tests_last ? 1 : tv_run_skip(code, 1);
        end += tv_statement_length(cx, tv_run_from(code, end));
        end += tests_last ? tv_statement_length(cx, tv_run_from(code, end)) : 0;
        tv_leave(cx);
        return end;
    }
    if (tv_run_is(code, 0, "{"))
        return tv_run_skip(code, 0);
    for (char c; end < code.count && (c = tv_punctuator(&code.at[end])) != ';';)
        end = c == '(' || c == '{' ? tv_run_skip(code, end) : end + 1;
    return end + (end < code.count);
}

tv_run tv_chosen_branch(const tv_cxx_scope *scope, tv_run statement)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_run test = tv_run_inside(statement, 1U + tv_run_is(statement, 1, "constexpr"));
    tv_run rest = tv_run_from(statement, after_condition(statement));
    size_t length = tv_statement_length(cx, rest);
    bool holds = !tv_int_is(tv_as_int(cx, tv_evaluate_run(scope, test)), 0);
    return holds ? tv_run_part(rest, 0, length) : tv_run_from(rest, length + 1);
}

/* `using namespace a;` or `using a::name;`. False if it is neither. */
static bool bring_in(tv_cxx_scope *scope, tv_run s)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (!tv_run_is(s, 0, "using") || tv_run_has(s, "= ,") || s.count < 4)
        return false;
    bool whole = tv_run_is(s, 1, "namespace");
    tv_run path = tv_run_part(s, 1U + whole, s.count - 1);
    const tv_node *name = tv_parse(cx, path.at, path.count, TV_CXX);
    if (!name || name->kind != TV_NODE_NAME)
        return false;
    const char *last = name->text;
    tv_entity entity = tv_look_up(scope, name);
    if (!entity.decl) /* CuTe's own names are built in, under any namespace */
        return whole ? tv_is_library_namespace(last) : tv_is_builtin(scope->unit->reader, last);
    if (whole)
        scope->locals = TV_MAKE(cx, tv_local, "", NULL, scope->locals, .brings_in = entity.decl);
    else if (!entity.decl->templated)
        bind_local(scope, last, tv_entity_value(scope, entity, name));
    return whole ? entity.decl->kind == TV_DECL_NAMESPACE : !entity.decl->templated;
}

/* An assertion that cannot be evaluated counts as true. False if the statement is no assertion. */
static bool check_assertion(const tv_cxx_scope *scope, tv_run s)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (!tv_token_among(s.at, TV_STATIC_ASSERTS))
        return false;
    tv_run condition = tv_asserted_condition(s);
    const tv_value *value = tv_evaluate_run(scope, condition);
    bool fails = tv_is_number(value) && tv_int_is(tv_as_int(cx, value), 0) && !tv_failed(cx);
    if (tv_recover(cx) && fails)
        tv_fail_with(cx, TV_E_DISABLED, tv_run_span(s), "static_assert(%s) fails",
                     tv_run_text(cx, condition));
    return true;
}

/* `using name = value;`, `type name = value;` or `type name{value};`. False if it is none. */
static bool define_local(tv_cxx_scope *scope, tv_run s)
{
    size_t start = tv_run_find(s, "=");
    bool braced = start == s.count && tv_run_is(s, s.count - 2, "}");
    for (size_t i = 0; braced && i < s.count && start == s.count; i = tv_run_skip(s, i))
        start = tv_run_is(s, i, "{") ? i : start;
    tv_run type = tv_run_part(s, 0, start - 1);
    tv_run text = tv_run_part(s, start + 1, s.count - 1 - braced);
    if (start < 2 || !(text.count || braced) || !tv_run_is_name(s, 0) ||
        !tv_run_is_name(s, start - 1) ||
        tv_run_has(type, ". -> * & { else for while do switch struct class enum") ||
        tv_run_find(text, ",") < text.count)
        return false;
    const tv_value *value = tv_evaluate_run(scope, text.count ? text : tv_bare_type(type));
    if (!text.count && value && value->kind == TV_VALUE_TYPE && value->type.bits)
        return false; /* `int n{}` is no type, and is left to the compiler */
    bind_local(scope, tv_token_text(tv_scope_ctx(scope), &s.at[start - 1]),
               tv_run_is(s, 0, "using") || !text.count ? value : tv_converted(scope, type, value));
    return true;
}

/* What `code` returns, or NULL if it runs to its end. Its locals end with it. */
static const tv_value *run(const tv_decl *decl, tv_cxx_scope scope, tv_run code)
{
    tv_ctx *cx = tv_scope_ctx(&scope);
    const tv_value *result = NULL;
    if (!tv_enter(cx))
        return NULL;
    while (code.count && !result && tv_spend(cx, code.count)) {
        tv_run s = tv_run_part(code, 0, tv_statement_length(cx, code));
        code = tv_run_from(code, s.count);
        if (tv_run_is(s, 0, "{"))
            result = run(decl, scope, tv_run_inside(s, 0));
        else if (tv_run_is(s, 0, "if"))
            result = run(decl, scope, tv_chosen_branch(&scope, s));
        else if (tv_run_is(s, 0, "return"))
            result = tv_evaluate_run(&scope, tv_run_part(s, 1, s.count - 1));
        else if (!tv_run_is(s, 0, ";") && !check_assertion(&scope, s) && !bring_in(&scope, s) &&
                 !define_local(&scope, s))
            needs_compiler(decl, tv_format(cx, "has a statement that starts with `%s`",
                                           tv_token_text(cx, s.at)));
    }
    tv_leave(cx);
    return result;
}

/* The tokens of a body, in the branches that its conditions select. */
static tv_run active_tokens(const tv_decl *decl)
{
    tv_unit *unit = decl->unit;
    tv_ctx *cx = unit->reader->cx;
    tv_tokens tokens = {0};
    tv_cursor cursor = tv_cursor_in(decl->body, decl->directives);
    for (tv_token t; (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END && tv_spend(cx, 1);) {
        tv_directive *d = t.kind == TV_TOKEN_DIRECTIVE ? tv_cursor_directive(&cursor) : NULL;
        if (!d) {
            tv_assume_host(unit->reader, tv_map_get(&unit->device_macros, t.text, t.length));
            TV_PUSH(cx, &tokens, t);
        } else if (d->kind == TV_DIRECTIVE_ELSE) {
            tv_cursor_jump(&cursor, tv_end_of_group(d));
        } else if (d->kind == TV_DIRECTIVE_IF) {
            for (; tv_opens_branch(d); d = d->next) {
                tv_assume_host(unit->reader, tv_device_choice_in(unit, d));
                if (tv_condition_holds(unit, d, NULL, decl->order))
                    break;
            }
            tv_cursor_jump(&cursor, d);
        } else if (d->kind != TV_DIRECTIVE_ENDIF && d->kind != TV_DIRECTIVE_PRAGMA) {
            needs_compiler(decl, "has a directive in its body");
        }
    }
    return tv_run_of(&tokens);
}

static tv_run code_of(const tv_decl *decl)
{
    return decl->value.count ? decl->value
                             : tv_unit_expand(decl->unit, active_tokens(decl), decl->order, false);
}

/* --- Calls --- */

/* The argument for the parameter that is written `T name`. A plain integer is not its own type. */
static const tv_value *deduced(const char *type, tv_runs parameters, tv_values arguments)
{
    for (size_t i = 0; i < parameters.count && i < arguments.count; i++) {
        tv_run p = parameters.at[i];
        const tv_value *value = arguments.at[i];
        bool plain = tv_is_number(value) &&
                     (value->kind == TV_VALUE_ANSWER || value->tuple->spelling != TV_STATIC);
        if (tv_run_has(p, type) && !tv_run_has(p, "< :: * [ ...") && !plain)
            return value;
    }
    return NULL;
}

static void bind_template(tv_cxx_scope *scope, const function *f, tv_runs parameters,
                          tv_values values)
{
    tv_parameters head = tv_parameters_of(f->entity.decl);
    for (size_t i = 0; i < head.count; i++) {
        tv_parameter p = head.at[i];
        const tv_value *value =
            i < f->given.count ? f->given.at[i] : deduced(p.name, parameters, values);
        if (p.pack)
            needs_compiler(f->entity.decl, "has a parameter pack");
        if (!value && p.default_value.count)
            value = tv_evaluate_run(scope, p.default_value);
        bind_local(scope, p.name, value);
    }
}

static void bind_arguments(tv_cxx_scope *scope, const tv_decl *decl, tv_runs parameters,
                           tv_values values)
{
    if (values.count > parameters.count)
        needs_compiler(decl, "is given more arguments than it names");
    for (size_t i = 0; i < parameters.count; i++) {
        size_t equals = tv_run_find(parameters.at[i], "=");
        tv_run p = tv_run_part(parameters.at[i], 0, equals);
        if (p.count < 2 || !tv_run_is_name(p, p.count - 1))
            continue;
        const tv_value *value =
            i < values.count ? values.at[i]
                             : tv_evaluate_run(scope, tv_run_from(parameters.at[i], equals + 1));
        bind_local(scope, tv_token_text(tv_scope_ctx(scope), &p.at[p.count - 1]),
                   tv_converted(scope, tv_run_part(p, 0, p.count - 1), value));
    }
}

static const tv_value *call(tv_ctx *cx, const void *object, tv_values values)
{
    const function *f = object;
    tv_decl *decl = f->entity.decl;
    tv_cxx_scope scope = tv_cxx_scope_of(decl, f->entity.in);
    scope.order = f->entity.in ? TV_LATEST : decl->order + 1; /* it sees itself, and its class */
    tv_runs parameters = tv_run_split(cx, decl->type, ",");
    bind_template(&scope, f, parameters, values);
    bind_arguments(&scope, decl, parameters, values);
    const tv_value *result = run(decl, scope, code_of(decl));
    return result ? tv_converted(&scope, decl->result, result)
                  : needs_compiler(decl, "returns nothing");
}

static void put_function(tv_text *out, const void *object)
{
    tv_put(out, ((const function *)object)->entity.decl->name);
}

static const tv_class function_class = {"a function", put_function, .apply = call};

/* An unqualified call also finds overloads by its arguments, and through `using namespace`. */
static bool may_be_overloaded(const tv_decl *decl, bool qualified)
{
    const tv_decls *overloads = tv_map_get(&decl->unit->functions, decl->name, strlen(decl->name));
    bool open = !qualified && decl->type.count && decl->owner->kind == TV_DECL_NAMESPACE;
    return tv_declared(decl->unit, decl->owner, decl->name)->earlier ||
           (open &&
            ((overloads && overloads->count > 1) || tv_is_builtin(decl->unit->reader, decl->name)));
}

const tv_value *tv_function_value(const tv_cxx_scope *scope, tv_entity entity, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    const tv_decl *decl = entity.decl;
    if (!tv_evaluates_functions_in(decl->unit, decl->owner))
        return needs_compiler(decl, "is not one of those that are built in");
    if (may_be_overloaded(decl, name && name->left))
        return needs_compiler(decl, "is declared more than once");
    if (!decl->defined || !decl->result.count)
        return needs_compiler(decl, "has no constexpr body");
    tv_values given = name ? tv_template_arguments(scope, name->items, false) : (tv_values){0};
    return tv_value_object(cx, &function_class, TV_MAKE(cx, function, entity, given));
}
