/* Cuts a file into declarations, and files each under the names that it declares.
 *
 * There is no grammar here. A declaration runs to a `;` outside brackets, or to the `}` of a
 * function's body. Its head is what comes before its parameters, initialiser, bases or members, and
 * it declares the last name of its head. One whose name is not found counts as ambient. */
#include "verify/probe/scanner.h"

/* What is known of the declaration under way. */
typedef struct {
    tv_token name, qualifier;
    int angles;
    bool in_head, named, is_function, is_enum, is_operator, is_macro_call;
} head;

/* For a name that may be only a qualifier. */
static void declare_unless_namespace(tv_scanner *s, const tv_token *token)
{
    const tv_name *name = tv_map_get(&s->sources->names, token->text, token->length);
    if (!name || !name->is_namespace)
        tv_file_chunk(s, token, s->current);
}

static void end_head(tv_scanner *s, head *h)
{
    if (h->in_head && h->name.kind == TV_TOKEN_NAME && !h->is_operator) {
        s->current->is_trait |= tv_token_among(&h->name, "Copy_Traits MMA_Traits");
        tv_file_chunk(s, &h->name, s->current);
        if (!tv_token_is(&s->token, ";")) /* a member defined outside its class */
            declare_unless_namespace(s, &h->qualifier);
        h->named = true;
    }
    h->in_head = false;
}

/* Whether a name before `(` is an attribute or a macro, and so not yet the declarator. */
static bool is_decoration(const tv_scanner *s, const tv_token *name)
{
    const tv_chunk *known = tv_latest_chunk(s, name);
    return (known && known->is_macro) ||
           tv_token_among(name, "alignas decltype noexcept requires explicit __attribute__ "
                                "__align__ __launch_bounds__ __declspec __cluster_dims__ _Pragma");
}

static void read_head_name(tv_scanner *s, head *h, const tv_token *before)
{
    const tv_token *t = &s->token;
    s->current->is_type |= tv_token_among(t, "struct class union enum");
    h->is_enum |= tv_token_is(t, "enum");
    if (tv_token_is(t, "operator")) {
        h->is_operator = h->is_function = true;
        h->in_head = false;
    } else if (!tv_token_among(t, "final const struct class union enum")) {
        h->qualifier = tv_token_is(before, "::") ? h->name : (tv_token){0};
        h->name = *t;
    }
}

/* A token of the head, outside round, square and curly brackets. */
static void read_head(tv_scanner *s, head *h, const tv_token *before)
{
    const tv_token *t = &s->token;
    if (tv_token_among(t, "< >")) {
        h->angles += t->text[0] == '<' ? 1 : -(h->angles > 0);
    } else if (h->angles && !tv_token_is(t, ";")) {
        return;
    } else if (t->kind == TV_TOKEN_NAME) {
        read_head_name(s, h, before);
    } else if (tv_token_is(t, "(") && h->name.kind == TV_TOKEN_NAME &&
               !is_decoration(s, &h->name)) {
        tv_token inner = tv_token_among(&s->ahead, "* &") ? tv_scan_peek(s) : (tv_token){0};
        tv_file_chunk(s, &inner, s->current); /* T (*name)(...) */
        h->is_function = true;
        end_head(s, h);
    } else if (tv_token_among(t, "{ = ; : ,") ||
               (tv_token_is(t, "[") && !tv_token_is(&s->ahead, "["))) {
        end_head(s, h);
    }
}

/* Outside the head: enumerators, further declarators, and the types that an operator takes. */
static void read_other_name(tv_scanner *s, const head *h, const tv_token *before)
{
    const tv_chunk *type = h->is_operator && s->depth == 1 ? tv_latest_chunk(s, &s->token) : NULL;
    bool listed = tv_token_among(before, "{ ,");
    if ((type && type->is_type) || (h->is_enum && listed) || h->is_macro_call ||
        (!s->depth && listed && tv_token_among(&s->ahead, "= [ {")))
        declare_unless_namespace(s, &s->token);
}

/* Takes one token. True if it is the declaration's last. */
static bool read_token(tv_scanner *s, head *h, const tv_token *before)
{
    const tv_token *t = &s->token;
    if (h->in_head && !s->depth)
        read_head(s, h, before);
    else if (t->kind == TV_TOKEN_NAME &&
             (!s->depth || h->is_enum || h->is_operator || h->is_macro_call))
        read_other_name(s, h, before);
    s->current->has_copy |= tv_token_is(t, "copy");
    if (t->kind != TV_TOKEN_PUNCTUATION || t->length != 1)
        return false;

    char c = t->text[0];
    s->depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (s->depth > 0)
        return false;
    if (c == '}' && s->current->is_type && !h->is_function) { /* typedef struct {...} name; */
        h->in_head = true;
        h->name = h->qualifier = (tv_token){0};
    }
    return c == ';' || s->depth < 0 || (c == '}' && h->is_function) ||
           (c == ')' && h->is_macro_call);
}

/* A `<` that compares leaves the head open, perhaps over several declarations. */
static void declare_every_name(tv_scanner *s)
{
    tv_span_lexer lexer = tv_lexer_of_span(s->current->at);
    int depth = 0;
    for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        depth += tv_token_among(&t, "( {") - tv_token_among(&t, ") }");
        if (!depth)
            declare_unless_namespace(s, &t);
    }
}

static void declaration(tv_scanner *s)
{
    const tv_chunk *macro = tv_latest_chunk(s, &s->token);
    bool expands = macro && macro->declares, inert = tv_token_among(&s->token, "static_assert ;");
    bool opens = tv_token_is(&s->token, "using") && tv_token_is(&s->ahead, "namespace");
    head h = {.in_head = !inert && !opens && !expands,
              .is_macro_call = expands && tv_token_is(&s->ahead, "(")};
    uint32_t start = s->token.at.offset;
    tv_chunk *chunk = s->current = tv_new_chunk(s, TV_NOWHERE);
    if (!chunk)
        return;
    chunk->place = s->namespaces.count ? s->namespaces.at[s->namespaces.count - 1] : 0;
    tv_token before = {.text = ""};
    for (bool last = false; !last && !tv_scan_ended(s);) {
        last = read_token(s, &h, &before) || (expands && !h.is_macro_call);
        before = s->token;
        tv_scan_step(s);
        if (!last)
            tv_scan_directives(s);
    }
    chunk->at = tv_scanned_from(s, start);
    chunk->is_function = h.is_function && !h.is_operator;
    if (h.angles)
        declare_every_name(s);
    s->current = NULL;
    s->depth = 0;
    TV_PUSH(s->cx, &s->file->declarations, chunk);
    if (!h.named && !inert)
        TV_PUSH(s->cx, &s->file->ambient, chunk);
}

/* Takes `namespace a::b {` or `extern "C" {`, if that is what comes. */
static bool open_scope(tv_scanner *s)
{
    if (!tv_token_is(&s->token, "namespace") && !tv_token_is(&s->ahead, "namespace") &&
        s->ahead.kind != TV_TOKEN_STRING)
        return false;
    tv_scanner trial = *s;
    uint64_t path = s->namespaces.count ? s->namespaces.at[s->namespaces.count - 1] : TV_HASH_START;
    for (; trial.token.kind == TV_TOKEN_NAME || trial.token.kind == TV_TOKEN_STRING ||
           tv_token_is(&trial.token, "::");
         tv_scan_step(&trial))
        path = tv_hash(path, trial.token.text, trial.token.length);
    if (!tv_token_is(&trial.token, "{") || !tv_token_among(&s->token, "namespace inline extern"))
        return false;
    for (; !tv_token_is(&s->token, "{"); tv_scan_step(s)) {
        tv_name *name = tv_sources_name(s->sources, &s->token);
        if (name)
            name->is_namespace = true;
    }
    tv_scan_step(s);
    TV_PUSH(s->cx, &s->namespaces, path);
    return true;
}

void tv_index_declarations(tv_sources *sources, tv_file *file)
{
    tv_scanner s = {sources, sources->cx, file, {file->source, TV_CXX, 0}};
    tv_scan_step(&s);
    tv_scan_step(&s);
    s.token.starts_line = true;
    for (tv_scan_directives(&s); !tv_scan_ended(&s); tv_scan_directives(&s)) {
        if (tv_token_is(&s.token, "}")) {
            s.namespaces.count -= s.namespaces.count > 0;
            tv_scan_step(&s);
        } else if (!open_scope(&s)) {
            declaration(&s);
        }
    }
}
