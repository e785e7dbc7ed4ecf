/* The conditions of #if and #elif, evaluated by the algebra's own evaluator. */
#include "reader/text/preprocess.h"

bool tv_may_be_macro(const tv_token *token)
{
    return token->kind == TV_TOKEN_NAME && !tv_token_among(token, "defined true false not and or");
}

typedef struct {
    tv_unit *unit;
    const tv_map *assumed;
    uint32_t before;
} macro_scope;

static tv_macro *find(void *data, const tv_token *name)
{
    const macro_scope *v = data;
    tv_macro *macro = v->assumed ? tv_macro_get(v->assumed, name, TV_LATEST) : NULL;
    if (macro)
        return macro->undefined ? NULL : macro;
    macro = tv_unit_macro(v->unit, name, v->before);
    if (macro || !tv_may_be_macro(name))
        return macro;
    const tv_unit *import = tv_unit_defining(v->unit, name, false);
    return import ? tv_unit_macro(import, name, TV_LATEST) : NULL;
}

/* The unexpanded operand of `defined` or of a call; empty if what follows is neither. */
static tv_run operand(tv_expander *e, bool bare)
{
    tv_tokens tokens = {0};
    tv_token token = tv_expand_raw(e);
    if (tv_punctuator(&token) != '(') {
        if (bare)
            TV_PUSH(e->cx, &tokens, token);
        else
            tv_expand_unread(e, (tv_run){&token, 1});
        return tv_run_of(&tokens);
    }
    for (size_t depth = 1; (token = tv_expand_raw(e)).kind != TV_TOKEN_END;) {
        depth = depth + (tv_punctuator(&token) == '(') - (tv_punctuator(&token) == ')');
        if (!depth)
            break;
        TV_PUSH(e->cx, &tokens, token);
    }
    return tv_run_of(&tokens);
}

static bool is_defined(macro_scope *v, tv_run name, tv_span at)
{
    if (!tv_run_is_name(name, 0))
        return tv_fail_at(v->unit->reader->cx, at, "expected the name of a macro");
    return tv_token_is(name.at, "__has_include") || find(v, name.at);
}

/* The value of a name that is left once macros are expanded. */
static bool truth_of(tv_expander *e, macro_scope *v, const tv_token *name)
{
    if (tv_token_is(name, "defined"))
        return is_defined(v, operand(e, true), name->at);
    tv_run arguments = operand(e, false);
    if (tv_token_is(name, "__has_include"))
        return tv_find_include(v->unit->reader, v->unit->header, arguments).header;
    if (arguments.count && !tv_starts_with(name->text, "__"))
        tv_fail_with(e->cx, TV_E_UNKNOWN_NAME, name->at, "the macro %.*s is not defined",
                     (int)name->length, name->text);
    return tv_token_is(name, "true");
}

static tv_token respelled(tv_token token, const char *text, tv_token_kind kind)
{
    return (tv_token){text, token.at, (uint32_t)strlen(text), (uint8_t)kind, false, true};
}

static bool evaluate(macro_scope *v, tv_run condition)
{
    tv_ctx *cx = v->unit->reader->cx;
    tv_expander e = {cx, v, find, .made = v->unit->made_in_conditions};
    tv_tokens plain = {0};
    tv_expand_unread(&e, condition);
    for (tv_token t; (t = tv_expand_next(&e)).kind != TV_TOKEN_END;) {
        if (tv_token_among(&t, "not and or"))
            t = respelled(t,
                          *t.text == 'n'   ? "!"
                          : *t.text == 'a' ? "&&"
                                           : "||",
                          TV_TOKEN_PUNCTUATION);
        else if (t.kind == TV_TOKEN_NAME)
            t = respelled(t, truth_of(&e, v, &t) ? "1" : "0", TV_TOKEN_NUMBER);
        TV_PUSH(cx, &plain, t);
        if (plain.count > TV_MAX_NODES)
            tv_raise(cx, TV_LIMIT, t.at, "this condition is longer than the limit of %d tokens",
                     TV_MAX_NODES);
    }
    tv_expand_end(&e);
    v->unit->made_in_conditions = e.made;
    if (!plain.count)
        return tv_fail_at(cx, tv_run_span(condition), "the condition is empty");

    tv_mark mark = tv_ctx_mark(cx);
    const tv_scope scope = {.parent = &tv_algebra_scope, .dialect = TV_CXX};
    const tv_node *node = tv_parse(cx, plain.at, plain.count, TV_CXX);
    const tv_value *value = node ? tv_evaluate(cx, &scope, node) : NULL;
    bool holds = value && !tv_int_is(tv_as_int(cx, value), 0) && !tv_failed(cx);
    tv_ctx_rewind(cx, mark);
    return holds;
}

bool tv_condition_holds(tv_unit *unit, tv_directive *branch, const tv_map *assumed, uint32_t before)
{
    macro_scope v = {unit, assumed, before};
    tv_run directive = tv_directive_tokens(unit->reader->cx, branch);
    tv_run rest = tv_run_from(directive, 1);
    if (!directive.count || branch->never || tv_run_is(directive, 0, "else"))
        return branch->always;
    if (tv_token_among(directive.at, "ifdef elifdef"))
        return is_defined(&v, rest, directive.at->at);
    if (tv_token_among(directive.at, "ifndef elifndef"))
        return !is_defined(&v, rest, directive.at->at) && !tv_failed(unit->reader->cx);
    return evaluate(&v, rest);
}
