/* A breadth-first search over chunks. The fingerprint is a sum, so that it does not depend on the
 * order in which other headers of the same run were indexed. */
#include "verify/probe/uses.h"

#include "verify/probe/wording.h"

/* Operators and the like are taken from the files of chunks that are at most this far away. Beyond,
 * they count only with the types that they name, or every op would reach all of CuTe. */
#define AMBIENT_DISTANCE 1
#define MAX_RANKED 64 /* definitions of one macro; ranking them is quadratic */

typedef struct {
    tv_sources *sources;
    const tv_root *header;
    tv_file *home; /* of the op */
    tv_uses uses;
    tv_use user; /* whose text is being read */
} search;

static void add(search *s, tv_chunk *chunk, bool runs)
{
    if (!chunk || !tv_root_sees(s->header, chunk->file) || tv_failed(s->sources->cx))
        return;
    if (chunk->visit == s->sources->visit && chunk->found_as < s->uses.chunks.count) {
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

/* Whether a free function of that name may be meant. It is not where a variable hides it; and
 * `X::copy` is an op's, unless X is a namespace. */
static bool may_be_free_function(search *s, const tv_mention *m)
{
    if (m->role == TV_MENTION_COPY_OF_SCOPE)
        return !m->scope || m->scope->is_namespace;
    if (m->role == TV_MENTION_VARIABLE && !s->user.chunk->is_macro)
        m->name->local_in = s->user.chunk;
    return m->role == TV_MENTION_CALL ||
           (m->role != TV_MENTION_MEMBER && m->name->local_in != s->user.chunk);
}

/* Returns how many definitions of the name, as a macro, stand before its user in the same file. */
static uint64_t follow(search *s, const tv_chunk *user, const tv_mention *m)
{
    tv_name *name = m->name;
    uint64_t earlier_definitions = 0;
    note_name(s, name);
    if (!name->chunks.count)
        return 0;
    bool functions = may_be_free_function(s, m), is_copy = tv_equal(name->text, "copy");
    for (size_t i = 0; i < name->chunks.count; i++) {
        tv_chunk *chunk = name->chunks.at[i];
        bool beside = chunk->file == user->file;
        if ((chunk->is_function && !functions && (!beside || is_copy)) ||
            (chunk->is_trait && (user->file != s->home || user->is_macro)))
            continue;
        bool runs = chunk->is_macro || chunk->has_copy || m->invoked;
        add(s, chunk, s->user.runs && runs);
        earlier_definitions += chunk->is_macro && beside && chunk->at.offset < user->at.offset;

        /* A macro that makes names may make any of those around its user. CUTLASS has two that
         * only redefine a word, which everything uses. */
        if (chunk->pastes && user->file && !user->is_macro &&
            tv_root_sees(s->header, chunk->file) && !tv_equal(name->text, "static_assert") &&
            !tv_equal(name->text, "cutlass"))
            add_all(s, user->file->declarations);
    }
    return earlier_definitions;
}

/* What moving an #include changes: which of a macro's definitions in other files come after its
 * user, and which of those before it come before which. */
static void mix_order(search *s, const tv_chunk *user, tv_chunks definitions)
{
    for (size_t i = 0; user->file && i < definitions.count; i++) {
        const tv_chunk *a = definitions.at[i];
        if (!a->is_macro || !tv_root_sees(s->header, a->file))
            continue;
        uint64_t rank = a->file != user->file && tv_comes_before(s->header, user, a);
        for (size_t k = 0; k < definitions.count && definitions.count <= MAX_RANKED; k++) {
            const tv_chunk *b = definitions.at[k];
            if (b->is_macro && b->file != a->file && tv_root_sees(s->header, b->file))
                rank += 2 * (uint64_t)tv_comes_before(s->header, b, a);
        }
        const tv_wording *wording = rank ? tv_wording_of(s->sources, definitions.at[i]) : NULL;
        if (wording)
            mix(s, wording->hash, ~rank);
    }
}

static void read_chunk(search *s, tv_chunk *chunk)
{
    const tv_wording *wording = tv_wording_of(s->sources, chunk);
    if (!wording)
        return;
    uint64_t order = chunk->place;
    for (size_t i = 0; i < wording->mentions.count; i++) {
        order += follow(s, chunk, &wording->mentions.at[i]);
        mix_order(s, chunk, wording->mentions.at[i].name->chunks);
    }
    mix(s, wording->hash, order);
    if (chunk->condition)
        mix(s, wording->hash_in_place, 0);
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

static void visit(search *s, tv_chunk *chunk)
{
    read_chunk(s, chunk);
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
