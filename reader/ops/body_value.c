/* What an expression in copy() stands for. Only forms that keep every bit are followed. */
#include "reader/ops/body.h"

#define MAX_OPERAND 256 /* tokens; it also bounds the recursion */

static const tv_body_value other = {TV_BODY_OTHER, 0};

const tv_variable *tv_variable_named(const tv_body *body, const tv_token *name)
{
    for (size_t i = body->variables.count; i--;) {
        const tv_variable *v = &body->variables.at[i];
        if (tv_same_token(&v->name, name))
            return v;
    }
    return NULL;
}

static bool ends_with_bracket(tv_run e, size_t open)
{
    return tv_run_is(e, open, "(") && tv_run_skip(e, open) == e.count;
}

/* What is left of `value` once it is stored in, or cast to, `type`. */
static tv_body_value as_type(tv_body_value value, tv_run type)
{
    bool pointer = tv_run_has(type, "*"), automatic = tv_run_has(type, "auto");
    bool wide = tv_run_has(type, "uint64_t int64_t size_t uintptr_t long");
    bool word =
        tv_run_has(type, "uint32_t int32_t int unsigned") && !tv_run_has(type, "char short");
    if (tv_run_has(type, "&"))
        return value.kind == TV_BODY_PARAMETER && !pointer && (automatic || word || wide) ? value
                                                                                          : other;
    if (value.kind == TV_BODY_PARAMETER)
        return other;
    bool fits = value.kind == TV_BODY_ADDRESS ? pointer || wide : !pointer && (wide || word);
    return automatic || fits ? value : other;
}

static tv_body_value constant(tv_body *body, tv_run e)
{
    for (size_t i = 0; i < e.count; i++)
        if (tv_run_is(e, i, ".") || (tv_run_is_name(e, i) && tv_variable_named(body, &e.at[i])))
            return other;
    const tv_value *value = tv_evaluate_run(&body->scope, e);
    int64_t number = value ? tv_int_word(body->cx, tv_as_int(body->cx, value), "a size") : 0;
    bool known = !tv_failed(body->cx);
    tv_recover(body->cx);
    return known ? (tv_body_value){TV_BODY_CONSTANT, number} : other;
}

/* `pred ? size : 0`, where pred is the parameter after the registers. */
static tv_body_value guarded(tv_body *body, tv_run e, size_t question)
{
    tv_run rest = tv_run_from(e, question + 1);
    size_t colon = tv_run_find(rest, ":");
    tv_body_value test = tv_body_value_of(body, tv_run_part(e, 0, question));
    tv_body_value on = tv_body_value_of(body, tv_run_part(rest, 0, colon));
    tv_body_value off = tv_body_value_of(body, tv_run_from(rest, colon + 1));
    bool fits = test.kind == TV_BODY_PARAMETER &&
                test.number == body->op->src.count + body->op->dst.count &&
                on.kind == TV_BODY_CONSTANT && off.kind == TV_BODY_CONSTANT && !off.number;
    return fits ? (tv_body_value){TV_BODY_GUARDED, on.number} : other;
}

/* Whether the user's own text has a conversion to a shared address that also does arithmetic. */
static bool is_redefined(const tv_body *body)
{
    const tv_decl *own = body->scope.unit->shared_cast;
    return own && own->body.source &&
           tv_run_has(tv_run_lex_span(body->cx, own->body, &(tv_tokens){0}),
                      "+ - ^ | % << += -= ^= |=");
}

static tv_body_value call(tv_body *body, tv_run callee, tv_run argument)
{
    tv_body_value value = tv_body_value_of(body, argument);
    if (tv_token_among(callee.at, "static_cast reinterpret_cast const_cast"))
        return as_type(value, tv_run_inside(callee, 1));
    while (tv_run_is(callee, 1, "::") || tv_run_is(callee, 0, "::"))
        callee = tv_run_from(callee, 1 + tv_run_is(callee, 1, "::"));
    if (callee.count != 1)
        return other;
    if (tv_token_among(callee.at, TV_SHARED_CASTS))
        return value.kind == TV_BODY_ADDRESS && !is_redefined(body)
                   ? (tv_body_value){TV_BODY_SHARED_ADDRESS, value.number}
                   : other;
    return as_type(value, callee);
}

static tv_body_value compound_value(tv_body *body, tv_run e)
{
    size_t question = tv_run_find(e, "?"), open = tv_run_find(e, "(");
    if (question < e.count)
        return guarded(body, e, question);
    if (tv_run_is(e, 0, "&")) {
        tv_body_value inner = tv_body_value_of(body, tv_run_from(e, 1));
        bool is_reference =
            inner.kind == TV_BODY_PARAMETER && body->variables.at[inner.number].by_reference;
        return is_reference ? (tv_body_value){TV_BODY_ADDRESS, inner.number} : other;
    }
    if (ends_with_bracket(e, open))
        return open ? call(body, tv_run_part(e, 0, open), tv_run_inside(e, open))
                    : tv_body_value_of(body, tv_run_inside(e, 0));
    if (open == 0 && tv_run_is_name(e, 1) && !tv_variable_named(body, &e.at[1]))
        return as_type(tv_body_value_of(body, tv_run_from(e, tv_run_skip(e, 0))),
                       tv_run_inside(e, 0));
    return other;
}

tv_body_value tv_body_value_of(tv_body *body, tv_run e)
{
    if (!e.count || e.count > MAX_OPERAND || !tv_spend(body->cx, e.count))
        return other;
    const tv_variable *variable = e.count == 1 ? tv_variable_named(body, e.at) : NULL;
    if (variable)
        return variable->value;
    if (tv_run_is(e, 0, "sizeof"))
        return constant(body, e);
    tv_body_value value = compound_value(body, e);
    return value.kind ? value : constant(body, e);
}

bool tv_follow_local(tv_body *body, tv_run statement)
{
    size_t equals = tv_run_find(statement, "=");
    if (equals < 2 || equals == statement.count || !tv_run_is_name(statement, equals - 1) ||
        !tv_run_is_name(statement, 0) ||
        tv_run_has(tv_run_part(statement, 0, equals), ". -> , ( static"))
        return false;
    tv_body_value value = tv_body_value_of(body, tv_run_from(statement, equals + 1));
    value = as_type(value, tv_run_part(statement, 0, equals - 1));
    TV_PUSH(body->cx, &body->variables, (tv_variable){statement.at[equals - 1], value});
    return value.kind != TV_BODY_OTHER;
}
