/* A breadth-first search over chunks. The fingerprint is a sum, so that it does not depend on the
 * order in which other headers of the same run were indexed. */
#include "verify/probe/uses.h"

/* Operators and the like are taken from the files of chunks that are at most this far away. Beyond,
 * they count only with the types that they name, or every op would reach all of CuTe. */
#define AMBIENT_DISTANCE 1

typedef struct {
    tv_sources *sources;
    const tv_root *header;
    tv_file *home; /* of the op */
    tv_uses uses;
    tv_use user; /* whose text is being read */
} search;

/* A name where it stands. */
typedef struct {
    tv_token earlier, before, name, after;
} mention;

static void add(search *s, tv_chunk *chunk, bool runs)
{
    if (!chunk || !tv_root_sees(s->header, chunk->file) || tv_failed(s->sources->cx))
        return;
    if (chunk->visit == s->sources->visit) {
        s->uses.chunks.at[chunk->found_as].runs |= runs;
        return;
    }
    chunk->visit = s->sources->visit;
    chunk->found_as = s->uses.chunks.count;
    TV_PUSH(s->sources->cx, &s->uses.chunks, (tv_use){chunk, s->user.distance + 1, runs});
}

static void add_all(search *s, tv_chunks chunks)
{
    for (size_t i = 0; i < chunks.count; i++)
        if (!chunks.at[i]->is_trait)
            add(s, chunks.at[i], false);
}

/* With a file come the conditions under which it is included. */
static void add_file(search *s, tv_file *file)
{
    if (file->visit == s->sources->visit || !tv_root_sees(s->header, file) ||
        !tv_enter(s->sources->cx))
        return;
    file->visit = s->sources->visit;
    for (size_t i = 0; i < file->included_by.count; i++) {
        add(s, file->included_by.at[i]->condition, false);
        add_file(s, file->included_by.at[i]->from);
    }
    tv_leave(s->sources->cx);
}

static void mix(search *s, uint64_t hash, uint64_t more)
{
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(more >> 8 * i);
    hash = tv_hash(hash, bytes, sizeof bytes);
    s->uses.fingerprint += hash ^ hash >> 29;
}

static void read_text(search *s, const char *text);

static void note_name(search *s, tv_name *name)
{
    tv_ctx *cx = s->sources->cx;
    if (name->visit == s->sources->visit)
        return;
    name->visit = s->sources->visit;
    name->local_in = NULL;
    TV_PUSH(cx, &s->uses.names, name);
    if (name->values.count)
        read_text(s, tv_format(cx, "%s%s", name->text, name->values.at[name->values.count - 1]));
}

static bool ends_a_type(const tv_token *token)
{
    return token->kind == TV_TOKEN_NAME && !tv_token_among(token, "return else do case");
}

/* Whether a free function of that name may be meant. It is not after `.`, where a function of its
 * own is declared, or where a variable hides it; and `X::copy` is an op's, unless X is a namespace.
 */
static bool may_be_free_function(search *s, tv_name *name, const mention *m)
{
    bool called = tv_token_among(&m->after, "( <");
    if (tv_token_is(&m->before, "::") && tv_token_is(&m->name, "copy")) {
        const tv_name *scope = tv_map_get(&s->sources->names, m->earlier.text, m->earlier.length);
        return scope ? scope->is_namespace : !tv_token_is(&m->earlier, ">");
    }
    if (tv_token_among(&m->before, ". ->") ||
        (called && tv_token_is(&m->name, "copy") && ends_a_type(&m->before)))
        return false;
    if (!called && !s->user.chunk->is_macro &&
        ends_a_type(tv_token_among(&m->before, "& *") ? &m->earlier : &m->before))
        name->local_in = s->user.chunk;
    return called || name->local_in != s->user.chunk;
}

/* Returns how many definitions of the name, as a macro, stand before its user in the same file. */
static uint64_t follow(search *s, const tv_chunk *user, const mention *m)
{
    tv_name *name = tv_sources_name(s->sources, &m->name);
    uint64_t earlier_definitions = 0;
    if (!name)
        return 0;
    note_name(s, name);
    bool functions = name->chunks.count && may_be_free_function(s, name, m);
    bool invoked = name->chunks.count && tv_token_among(&m->after, "( < ::");
    for (size_t i = 0; i < name->chunks.count; i++) {
        tv_chunk *chunk = name->chunks.at[i];
        bool beside = chunk->file == user->file;
        if ((chunk->is_function && !functions && !(beside && !tv_token_is(&m->name, "copy"))) ||
            (chunk->is_trait && (user->file != s->home || user->is_macro)))
            continue;
        bool runs = chunk->is_macro || chunk->has_copy || invoked;
        add(s, chunk, s->user.runs && runs);
        earlier_definitions += chunk->is_macro && beside && chunk->at.offset < user->at.offset;

        /* A macro that makes names may make any of those around its user. CUTLASS has two that
         * only redefine a word, which everything uses. */
        if (chunk->pastes && user->file && !user->is_macro &&
            tv_root_sees(s->header, chunk->file) &&
            !tv_token_among(&m->name, "static_assert cutlass"))
            add_all(s, user->file->declarations);
    }
    return earlier_definitions;
}

static void read_chunk(search *s, const tv_chunk *chunk)
{
    uint64_t hash = TV_HASH_START, order = chunk->place;
    tv_span_lexer lexer = tv_lexer_of_span(chunk->at);
    mention m = {{.text = ""}, {.text = ""}, tv_lex_span(&lexer), tv_lex_span(&lexer)};
    for (bool in_directive = false; m.name.kind != TV_TOKEN_END;
         m = (mention){m.before, m.name, m.after, tv_lex_span(&lexer)}) {
        /* Spacing matters at the end of a directive, and between a macro's name and its `(`. */
        const tv_token *t = &m.name;
        bool apart = in_directive &&
                     (t->starts_line || (t->follows_space && tv_token_is(&m.earlier, "define")));
        hash = tv_hash(tv_hash(hash, apart ? "\n" : " ", 1), t->text, t->length);
        if (t->starts_line || !m.before.length)
            in_directive = tv_token_is(t, "#");
        if (t->kind == TV_TOKEN_NAME)
            order += follow(s, chunk, &m);
    }
    mix(s, hash, order);
}

/* Text that is in no file: the op's name, or a -D. */
static void read_text(search *s, const char *text)
{
    tv_ctx *cx = s->sources->cx;
    const tv_source *source = tv_source_of(cx, "", text, strlen(text));
    tv_chunk *chunk =
        source ? TV_MAKE(cx, tv_chunk, .at = {source, 0, (uint32_t)source->length}) : NULL;
    if (!chunk || !tv_enter(cx))
        return;
    tv_chunk *user = s->user.chunk;
    s->user.chunk = chunk;
    read_chunk(s, chunk);
    s->user.chunk = user;
    tv_leave(cx);
}

/* A chunk's text counts together with its conditions, or swapping two branches would not show. */
static uint64_t hash_in_place(const tv_chunk *chunk)
{
    uint64_t hash = TV_HASH_START;
    for (; chunk; chunk = chunk->condition) {
        tv_span_lexer lexer = tv_lexer_of_span(chunk->at);
        for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;)
            hash = tv_hash(hash, t.text, t.length);
    }
    return hash;
}

static void visit(search *s, const tv_chunk *chunk)
{
    read_chunk(s, chunk);
    if (chunk->condition)
        mix(s, hash_in_place(chunk), 0);
    add(s, chunk->condition, false);
    add_file(s, chunk->file);
    if (s->user.distance <= AMBIENT_DISTANCE)
        add_all(s, chunk->file->ambient);
    if (chunk->inserted) {
        mix(s, chunk->inserted->hash, 0);
        add_all(s, chunk->inserted->declarations);
    }
}

static tv_file *file_of(const tv_sources *sources, tv_span at)
{
    return at.source ? tv_sources_file(sources, at.source->name) : NULL;
}

tv_uses tv_uses_of(tv_sources *sources, const tv_root *header, const tv_op *op)
{
    search s = {sources, header, file_of(sources, op->at), .user = {NULL, -1, true}};
    sources->visit++;
    add(&s, tv_declaration_at(file_of(sources, op->body), op->body.offset), true);
    add(&s, tv_declaration_at(s.home, op->at.offset), true);
    s.user.distance = 0;
    read_text(&s, op->cxx_name);
    for (size_t i = 0; i < s.uses.chunks.count; i++) {
        s.user = s.uses.chunks.at[i];
        visit(&s, s.user.chunk);
    }
    return s.uses;
}
