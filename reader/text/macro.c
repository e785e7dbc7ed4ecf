/* Macro expansion by rescanning. A replacement is pushed back onto the input above a marker, and
 * its macro is busy until that marker is read. Arguments and replacements are built on a second
 * stack, so memory follows the largest expansion and not their sum. */
#include "reader/text/macro.h"

/* Kinds of token that never leave this file. A painted name is never expanded again. */
enum { PAINTED = 100, MACRO_END, ARGUMENT_END, SEPARATOR };

tv_macro *tv_macro_parse(tv_ctx *cx, tv_run definition)
{
    tv_macro *macro = tv_run_is_name(definition, 0) ? TV_NEW(cx, tv_macro) : NULL;
    if (!macro)
        return NULL;
    macro->name = definition.at[0];
    macro->function_like = tv_run_is(definition, 1, "(") && !definition.at[1].follows_space;
    tv_tokens parameters = {0};
    size_t i = 1;
    for (; macro->function_like && i < definition.count && !tv_run_is(definition, i - 1, ")");
         i++) {
        bool dots = tv_run_is(definition, i, "...");
        macro->variadic |= dots;
        if (tv_run_is_name(definition, i))
            TV_PUSH(cx, &parameters, definition.at[i]);
        else if (dots && !tv_run_is_name(definition, i - 1))
            TV_PUSH(cx, &parameters, (tv_token){.text = "__VA_ARGS__", .length = 11});
    }
    if (parameters.count > TV_MAX_MACRO_PARAMETERS)
        return tv_raise(cx, TV_LIMIT, macro->name.at,
                        "this macro has more than the limit of %d parameters",
                        TV_MAX_MACRO_PARAMETERS);
    macro->parameters = tv_run_of(&parameters);
    macro->body = tv_run_from(definition, i);
    return macro;
}

tv_token tv_pushed_macro_name(tv_run pragma)
{
    if (pragma.count != 4 || !tv_token_among(pragma.at, "push_macro pop_macro") ||
        pragma.at[2].kind != TV_TOKEN_STRING)
        return (tv_token){0};
    return (tv_token){pragma.at[2].text + 1, pragma.at[2].at, pragma.at[2].length - 2,
                      TV_TOKEN_NAME};
}

void tv_macro_add(tv_ctx *cx, tv_map *table, tv_macro *macro, uint32_t order)
{
    if (!macro)
        return;
    macro->order = order;
    macro->earlier = tv_map_get(table, macro->name.text, macro->name.length);
    tv_map_put(cx, table, macro->name.text, macro->name.length, macro);
}

tv_macro *tv_macro_get(const tv_map *table, const tv_token *name, uint32_t before)
{
    tv_macro *macro = tv_map_get(table, name->text, name->length);
    while (macro && macro->order >= before)
        macro = macro->earlier;
    return macro;
}

static tv_token take(tv_expander *e)
{
    while (e->pending.count) {
        tv_token token = e->pending.at[--e->pending.count];
        if (token.kind != MACRO_END)
            return token;
        ((tv_macro *)token.text)->busy = false;
    }
    return e->pull && !tv_failed(e->cx) ? e->pull(e->data) : (tv_token){.text = ""};
}

static bool ends(const tv_expander *e, const tv_token *token)
{
    return token->kind == TV_TOKEN_END || token->kind == ARGUMENT_END || tv_failed(e->cx);
}

static void emit(tv_expander *e, tv_token token)
{
    if (++e->made > TV_MAX_EXPANSION)
        tv_raise(e->cx, TV_LIMIT, token.at, "macros expand to more than the limit of %d tokens",
                 TV_MAX_EXPANSION);
    TV_PUSH(e->cx, &e->work, token);
}

/* One use of a macro. Its arguments are on the work stack, each followed by a separator. */
typedef struct {
    tv_macro *macro;
    tv_span at;
    size_t start, end;
} invocation;

static bool read_arguments(tv_expander *e, invocation *u)
{
    size_t depth = 0, given = 1;
    for (;;) {
        tv_token token = take(e);
        char c = tv_punctuator(&token);
        if (ends(e, &token)) {
            TV_PUSH(e->cx, &e->pending, token);
            return false;
        }
        bool last = u->macro->variadic && given >= u->macro->parameters.count;
        if (!depth && (c == ')' || (c == ',' && !last))) {
            token.kind = SEPARATOR;
            given++;
        }
        emit(e, token);
        if (!depth && c == ')') {
            u->at = tv_span_join(u->at, token.at);
            return true;
        }
        depth = depth + (c == '(') - (c == ')');
    }
}

/* Where on the work stack the argument for `name` lies. False if that is no parameter. */
static bool find_argument(const tv_expander *e, const invocation *u, const tv_token *name,
                          size_t *from, size_t *to)
{
    tv_run parameters = u->macro->parameters;
    size_t index = 0;
    while (index < parameters.count && !tv_same_token(&parameters.at[index], name))
        index++;
    if (index == parameters.count)
        return false;
    for (*from = u->start; index && *from < u->end; ++*from)
        index -= e->work.at[*from].kind == SEPARATOR;
    for (*to = *from; *to < u->end && e->work.at[*to].kind != SEPARATOR;)
        ++*to;
    return true;
}

static tv_token next(tv_expander *e);

static void emit_expanded(tv_expander *e, size_t from, size_t to)
{
    if (from == to || !tv_enter(e->cx))
        return;
    TV_PUSH(e->cx, &e->pending, (tv_token){.text = "", .kind = ARGUMENT_END});
    tv_expand_unread(e, (tv_run){e->work.at + from, to - from});
    for (tv_token token = next(e); !ends(e, &token); token = next(e))
        emit(e, token);
    tv_leave(e->cx);
}

static void emit_quoted(tv_expander *e, const invocation *u, size_t from, size_t to)
{
    tv_text out = {.cx = e->cx};
    tv_put(&out, "\"");
    for (const char *p = tv_run_text(e->cx, tv_run_part(tv_run_of(&e->work), from, to)); *p; p++) {
        tv_put(&out, *p == '"' || *p == '\\' ? "\\" : "");
        tv_put_bytes(&out, p, 1);
    }
    tv_put(&out, "\"");
    e->made += out.length;
    emit(e, (tv_token){tv_string(&out), u->at, (uint32_t)out.length, TV_TOKEN_STRING});
}

/* Joins the token at `second` on the work stack to the one before it. */
static void paste(tv_expander *e, size_t second)
{
    tv_token *a = &e->work.at[second - 1], *b = a + 1;
    const char *text =
        tv_format(e->cx, "%.*s%.*s", (int)a->length, a->text, (int)b->length, b->text);
    tv_source source = {.text = text, .length = strlen(text)};
    tv_token joined = tv_lex(&(tv_lexer){&source, TV_CXX, 0});
    e->made += source.length;
    if (joined.length != source.length)
        return; /* as with `, ## __VA_ARGS__`: they stay two */
    *a = (tv_token){text, a->at, joined.length, joined.kind, false, a->follows_space};
    memmove(b, b + 1, (--e->work.count - second) * sizeof *b);
}

static bool has_variadic_arguments(const tv_expander *e, const invocation *u)
{
    size_t from, to;
    tv_run parameters = u->macro->parameters;
    return u->macro->variadic && parameters.count &&
           find_argument(e, u, &parameters.at[parameters.count - 1], &from, &to) && from < to;
}

static void substitute(tv_expander *e, const invocation *u, tv_run body)
{
    size_t operand = e->work.count; /* where the left side of a ## starts */
    for (size_t i = 0, from, to; i < body.count && !tv_failed(e->cx); i++) {
        if (tv_run_is(body, i, "##"))
            continue;
        bool pasted = tv_run_is(body, i - 1, "##");
        size_t start = e->work.count;
        tv_token token = body.at[i];
        operand = pasted ? operand : start;
        if (tv_token_is(&token, "#") && i + 1 < body.count &&
            find_argument(e, u, &body.at[i + 1], &from, &to)) {
            emit_quoted(e, u, from, to);
            i++;
        } else if (tv_token_is(&token, "__VA_OPT__") && tv_run_is(body, i + 1, "(")) {
            if (has_variadic_arguments(e, u) && tv_enter(e->cx)) {
                substitute(e, u, tv_run_inside(body, i + 1));
                tv_leave(e->cx);
            }
            i = tv_run_skip(body, i + 1) - 1;
        } else if (!find_argument(e, u, &token, &from, &to)) {
            token.at = u->at;
            emit(e, token);
        } else if (!pasted && !tv_run_is(body, i + 1, "##")) {
            emit_expanded(e, from, to);
        } else if (from == to && pasted && u->macro->variadic && tv_run_is(body, i - 2, ",")) {
            e->work.count -= e->work.count > operand;
        } else {
            while (from < to)
                emit(e, e->work.at[from++]);
        }
        if (pasted && operand < start && start < e->work.count)
            paste(e, start);
    }
}

/* False if this is the name of a function-like macro that is not called. */
static bool replace(tv_expander *e, tv_macro *macro, const tv_token *name)
{
    invocation u = {macro, name->at, e->work.count, e->work.count};
    if (macro->function_like) {
        tv_token open = take(e);
        if (tv_punctuator(&open) != '(') {
            TV_PUSH(e->cx, &e->pending, open);
            return false;
        }
        if (!read_arguments(e, &u))
            tv_fail_at(e->cx, name->at, "the arguments of the macro %.*s never end",
                       (int)name->length, name->text);
        u.end = e->work.count;
    }
    substitute(e, &u, macro->body);
    TV_PUSH(e->cx, &e->pending, (tv_token){.text = (const char *)macro, .kind = MACRO_END});
    macro->busy = !tv_failed(e->cx);
    if (e->work.count > u.end)
        e->work.at[u.end].follows_space = name->follows_space;
    tv_expand_unread(e, tv_run_from(tv_run_of(&e->work), u.end));
    e->work.count = u.start;
    return true;
}

static tv_token next(tv_expander *e)
{
    for (;;) {
        tv_token token = take(e);
        bool named = token.kind == TV_TOKEN_NAME && !tv_failed(e->cx);
        tv_macro *macro = named ? e->find(e->data, &token) : NULL;
        if (!macro || macro->undefined)
            return token;
        if (macro->busy)
            token.kind = PAINTED;
        if (macro->busy || !replace(e, macro, &token))
            return token;
    }
}

static tv_token public_token(const tv_expander *e, tv_token token)
{
    if (token.kind == PAINTED)
        token.kind = TV_TOKEN_NAME;
    return ends(e, &token) ? (tv_token){.text = "", .at = token.at} : token;
}

tv_token tv_expand_next(tv_expander *e)
{
    return public_token(e, next(e));
}

tv_token tv_expand_raw(tv_expander *e)
{
    return public_token(e, take(e));
}

void tv_expand_unread(tv_expander *e, tv_run tokens)
{
    while (tokens.count--)
        TV_PUSH(e->cx, &e->pending, tokens.at[tokens.count]);
}

void tv_expand_end(tv_expander *e)
{
    e->pull = NULL;
    while (e->pending.count)
        take(e);
}

tv_run tv_expand(tv_expander e, tv_run tokens)
{
    tv_tokens out = {0};
    tv_expand_unread(&e, tokens);
    for (tv_token token; (token = tv_expand_next(&e)).kind != TV_TOKEN_END;)
        TV_PUSH(e.cx, &out, token);
    tv_expand_end(&e);
    return tv_run_of(&out);
}
