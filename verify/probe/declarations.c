/* Cuts a file into declarations, and files each under the names that it declares.
 *
 * There is no grammar here. A declaration runs to a `;` outside brackets, or to the `}` of a
 * function's body. Its head is what comes before its parameters, initialiser, bases or members, and
 * it declares the last name of its head. One whose name is not found counts as ambient. */
#include "verify/probe/sources.h"

typedef struct {
    tv_chunk *outer; /* the condition around the #if */
    int depth;       /* of brackets there: each branch starts from it */
} open_if;

typedef struct {
    tv_sources *sources;
    tv_ctx *cx;
    tv_file *file;
    tv_lexer lexer;
    tv_token token, ahead;
    uint32_t end; /* of the token before `token` */
    TV_LIST(open_if) ifs;
    TV_LIST(uint64_t) namespaces; /* each a hash of the path to it */
    tv_chunk *condition, *current;
    int depth;
} scanner;

/* What is known of the declaration under way. */
typedef struct {
    tv_token name, qualifier;
    int angles;
    bool in_head, named, is_function, is_enum, is_operator, is_macro_call;
} head;

static void step(scanner *s)
{
    s->end = s->token.at.offset + s->token.at.length;
    s->token = s->ahead;
    s->ahead = tv_lex(&s->lexer);
}

/* The token after `ahead`. */
static tv_token peek(const scanner *s)
{
    tv_lexer rest = s->lexer;
    return tv_lex(&rest);
}

static bool at_end(const scanner *s)
{
    return s->token.kind == TV_TOKEN_END || tv_failed(s->cx);
}

static tv_span span_from(const scanner *s, uint32_t start)
{
    return (tv_span){s->file->source, start, s->end > start ? s->end - start : 0};
}

static tv_chunk *new_chunk(scanner *s, tv_span at)
{
    return TV_MAKE(s->cx, tv_chunk, .file = s->file, .at = at, .condition = s->condition);
}

static void declare(scanner *s, const tv_token *token, tv_chunk *chunk)
{
    tv_name *name = token->kind == TV_TOKEN_NAME ? tv_sources_name(s->sources, token) : NULL;
    tv_chunk *last = name && name->chunks.count ? name->chunks.at[name->chunks.count - 1] : NULL;
    if (!name || !chunk || last == chunk)
        return;
    for (size_t i = name->chunks.count; chunk->is_macro && !chunk->place && i-- > 0;)
        if (name->chunks.at[i]->file == s->file)
            chunk->place = name->chunks.at[i]->place + 1;
    TV_PUSH(s->cx, &name->chunks, chunk);
}

/* For a name that may be only a qualifier. */
static void declare_unless_namespace(scanner *s, const tv_token *token)
{
    const tv_name *name = tv_map_get(&s->sources->names, token->text, token->length);
    if (!name || !name->is_namespace)
        declare(s, token, s->current);
}

/* The latest chunk that declares a name, or NULL. */
static const tv_chunk *meaning(const scanner *s, const tv_token *token)
{
    const tv_name *name = tv_map_get(&s->sources->names, token->text, token->length);
    return name && name->chunks.count ? name->chunks.at[name->chunks.count - 1] : NULL;
}

/* --- Directives --- */

static void define(scanner *s, tv_span line, tv_span operand)
{
    tv_chunk *macro = new_chunk(s, line);
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    tv_token name = tv_lex_span(&lexer);
    for (tv_token t; macro && (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        const tv_chunk *used = t.kind == TV_TOKEN_NAME ? meaning(s, &t) : NULL;
        macro->pastes |= tv_token_is(&t, "##") || (used && used->pastes);
        macro->declares |= tv_token_among(&t, "; {") || (used && used->declares);
    }
    if (macro)
        macro->is_macro = true;
    declare(s, &name, macro);
}

/* An #ifndef before all else, whose next line defines that name, guards the file. */
static bool is_guard(const scanner *s, tv_span operand)
{
    tv_token defined = peek(s);
    return !s->ifs.count && !s->file->declarations.count && tv_token_is(&s->ahead, "define") &&
           tv_token_is(&defined, tv_span_text(s->cx, operand));
}

static void branch(scanner *s, const tv_token *word, tv_span line, tv_span operand)
{
    if (tv_token_among(word, "if ifdef ifndef")) {
        bool guard = tv_token_is(word, "ifndef") && is_guard(s, operand);
        TV_PUSH(s->cx, &s->ifs, (open_if){s->condition, s->depth});
        s->condition = guard ? s->condition : new_chunk(s, line);
    } else if (s->ifs.count && tv_token_is(word, "endif")) {
        s->condition = s->ifs.at[--s->ifs.count].outer;
    } else if (s->ifs.count && tv_token_among(word, "else elif elifdef elifndef")) {
        s->condition = new_chunk(s, line); /* under the branches before it */
        s->depth = s->ifs.at[s->ifs.count - 1].depth;
    }
}

/* A condition that stands for all of a file. */
static tv_chunk *insertion(scanner *s, tv_span at, tv_file *file, tv_chunk *outer)
{
    return TV_MAKE(s->cx, tv_chunk, .file = s->file, .at = at, .condition = outer,
                   .inserted = file);
}

/* Whether a file exists counts as much as what it says. */
static void note_sought_files(scanner *s, tv_span operand)
{
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        tv_token open = tv_token_is(&t, "__has_include") ? tv_lex_span(&lexer) : t;
        if (!tv_token_is(&t, "__has_include") || !tv_token_is(&open, "("))
            continue;
        tv_span rest = {operand.source, open.at.offset + 1, lexer.end - open.at.offset - 1};
        tv_file *found = tv_sources_include(s->sources, s->file, rest, NULL);
        s->condition = found ? insertion(s, operand, found, s->condition) : s->condition;
    }
}

static void pragma(scanner *s, tv_span line, tv_span operand)
{
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    tv_token word = tv_lex_span(&lexer);
    tv_lex_span(&lexer);
    tv_token quoted = tv_lex_span(&lexer);
    tv_chunk *chunk =
        tv_token_among(&word, "pack push_macro pop_macro") ? new_chunk(s, line) : NULL;
    if (chunk && tv_token_is(&word, "pack")) {
        TV_PUSH(s->cx, &s->file->ambient, chunk);
    } else if (chunk && quoted.length > 2) {
        chunk->is_macro = true;
        declare(s, &(tv_token){quoted.text + 1, .length = quoted.length - 2, .kind = TV_TOKEN_NAME},
                chunk);
    }
}

static void directive(scanner *s)
{
    uint32_t start = s->token.at.offset;
    step(s);
    if (s->token.starts_line)
        return;
    tv_token word = s->token;
    step(s);
    uint32_t operand_start = s->token.at.offset;
    while (!at_end(s) && !s->token.starts_line)
        step(s);
    tv_span line = span_from(s, start), operand = span_from(s, operand_start);
    if (tv_token_among(&word, "define undef")) {
        define(s, line, operand);
    } else if (tv_token_among(&word, "include include_next")) {
        tv_file *included = tv_sources_include(s->sources, s->file, operand, s->condition);
        s->file->opaque |= tv_token_is(&word, "include_next");
        if (s->current && included) /* one chunk for each, hung on the declaration */
            s->current->condition = insertion(s, line, included, s->current->condition);
    } else if (tv_token_is(&word, "pragma")) {
        pragma(s, line, operand);
    } else {
        branch(s, &word, line, operand);
        if (tv_token_among(&word, "if elif"))
            note_sought_files(s, operand);
    }
}

static void skip_directives(scanner *s)
{
    while (!at_end(s) && tv_starts_directive(&s->token))
        directive(s);
}

/* --- Declarations --- */

static void end_head(scanner *s, head *h)
{
    if (h->in_head && h->name.kind == TV_TOKEN_NAME && !h->is_operator) {
        s->current->is_trait |= tv_token_among(&h->name, "Copy_Traits MMA_Traits");
        declare(s, &h->name, s->current);
        if (!tv_token_is(&s->token, ";")) /* a member defined outside its class */
            declare_unless_namespace(s, &h->qualifier);
        h->named = true;
    }
    h->in_head = false;
}

/* Whether a name before `(` is an attribute or a macro, and so not yet the declarator. */
static bool is_decoration(const scanner *s, const tv_token *name)
{
    const tv_chunk *known = meaning(s, name);
    return (known && known->is_macro) ||
           tv_token_among(name, "alignas decltype noexcept requires explicit __attribute__ "
                                "__align__ __launch_bounds__ __declspec __cluster_dims__ _Pragma");
}

static void read_head_name(scanner *s, head *h, const tv_token *before)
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
static void read_head(scanner *s, head *h, const tv_token *before)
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
        tv_token inner = tv_token_among(&s->ahead, "* &") ? peek(s) : (tv_token){0};
        declare(s, &inner, s->current); /* T (*name)(...) */
        h->is_function = true;
        end_head(s, h);
    } else if (tv_token_among(t, "{ = ; : ,") ||
               (tv_token_is(t, "[") && !tv_token_is(&s->ahead, "["))) {
        end_head(s, h);
    }
}

/* Outside the head: enumerators, further declarators, and the types that an operator takes. */
static void read_other_name(scanner *s, const head *h, const tv_token *before)
{
    const tv_chunk *type = h->is_operator && s->depth == 1 ? meaning(s, &s->token) : NULL;
    bool listed = tv_token_among(before, "{ ,");
    if ((type && type->is_type) || (h->is_enum && listed) || h->is_macro_call ||
        (!s->depth && listed && tv_token_among(&s->ahead, "= [ {")))
        declare_unless_namespace(s, &s->token);
}

/* Takes one token. True if it is the declaration's last. */
static bool read_token(scanner *s, head *h, const tv_token *before)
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
static void declare_every_name(scanner *s)
{
    tv_span_lexer lexer = tv_lexer_of_span(s->current->at);
    int depth = 0;
    for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        depth += tv_token_among(&t, "( {") - tv_token_among(&t, ") }");
        if (!depth)
            declare_unless_namespace(s, &t);
    }
}

static void declaration(scanner *s)
{
    const tv_chunk *macro = meaning(s, &s->token);
    bool expands = macro && macro->declares, inert = tv_token_among(&s->token, "static_assert ;");
    bool opens = tv_token_is(&s->token, "using") && tv_token_is(&s->ahead, "namespace");
    head h = {.in_head = !inert && !opens && !expands,
              .is_macro_call = expands && tv_token_is(&s->ahead, "(")};
    uint32_t start = s->token.at.offset;
    tv_chunk *chunk = s->current = new_chunk(s, TV_NOWHERE);
    if (!chunk)
        return;
    chunk->place = s->namespaces.count ? s->namespaces.at[s->namespaces.count - 1] : 0;
    tv_token before = {.text = ""};
    for (bool last = false; !last && !at_end(s);) {
        last = read_token(s, &h, &before) || (expands && !h.is_macro_call);
        before = s->token;
        step(s);
        if (!last)
            skip_directives(s);
    }
    chunk->at = span_from(s, start);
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
static bool open_scope(scanner *s)
{
    if (!tv_token_is(&s->token, "namespace") && !tv_token_is(&s->ahead, "namespace") &&
        s->ahead.kind != TV_TOKEN_STRING)
        return false;
    scanner trial = *s;
    uint64_t path = s->namespaces.count ? s->namespaces.at[s->namespaces.count - 1] : TV_HASH_START;
    for (; trial.token.kind == TV_TOKEN_NAME || trial.token.kind == TV_TOKEN_STRING ||
           tv_token_is(&trial.token, "::");
         step(&trial))
        path = tv_hash(path, trial.token.text, trial.token.length);
    if (!tv_token_is(&trial.token, "{") || !tv_token_among(&s->token, "namespace inline extern"))
        return false;
    for (; !tv_token_is(&s->token, "{"); step(s)) {
        tv_name *name = tv_sources_name(s->sources, &s->token);
        if (name)
            name->is_namespace = true;
    }
    step(s);
    TV_PUSH(s->cx, &s->namespaces, path);
    return true;
}

void tv_index_declarations(tv_sources *sources, tv_file *file)
{
    scanner s = {sources, sources->cx, file, {file->source, TV_CXX, 0}};
    step(&s);
    step(&s);
    s.token.starts_line = true;
    for (skip_directives(&s); !at_end(&s); skip_directives(&s)) {
        if (tv_token_is(&s.token, "}")) {
            s.namespaces.count -= s.namespaces.count > 0;
            step(&s);
        } else if (!open_scope(&s)) {
            declaration(&s);
        }
    }
}
