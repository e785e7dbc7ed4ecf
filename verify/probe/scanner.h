/* The place in a file that is being indexed, which declarations.c and directives.c share. */
#ifndef TV_VERIFY_PROBE_SCANNER_H
#define TV_VERIFY_PROBE_SCANNER_H

#include "verify/probe/sources.h"

typedef struct {
    tv_chunk *outer; /* the condition around the #if */
    int depth;       /* of brackets there: each branch starts from it */
} tv_open_if;

typedef struct {
    tv_sources *sources;
    tv_ctx *cx;
    tv_file *file;
    tv_lexer lexer;
    tv_token token, ahead;
    uint32_t end; /* of the token before `token` */
    TV_LIST(tv_open_if) ifs;
    TV_LIST(uint64_t) namespaces; /* each a hash of the path to it */
    tv_chunk *condition, *current;
    int depth;
} tv_scanner;

static inline void tv_scan_step(tv_scanner *s)
{
    s->end = s->token.at.offset + s->token.at.length;
    s->token = s->ahead;
    s->ahead = tv_lex(&s->lexer);
}

/* The token after `ahead`. */
static inline tv_token tv_scan_peek(const tv_scanner *s)
{
    tv_lexer rest = s->lexer;
    return tv_lex(&rest);
}

static inline bool tv_scan_ended(const tv_scanner *s)
{
    return s->token.kind == TV_TOKEN_END || tv_failed(s->cx);
}

static inline tv_span tv_scanned_from(const tv_scanner *s, uint32_t start)
{
    return (tv_span){s->file->source, start, s->end > start ? s->end - start : 0};
}

static inline tv_chunk *tv_new_chunk(tv_scanner *s, tv_span at)
{
    return TV_MAKE(s->cx, tv_chunk, .file = s->file, .at = at, .condition = s->condition);
}

static inline void tv_file_chunk(tv_scanner *s, const tv_token *token, tv_chunk *chunk)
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

/* The latest chunk that declares a name, or NULL. */
static inline const tv_chunk *tv_latest_chunk(const tv_scanner *s, const tv_token *token)
{
    const tv_name *name = tv_map_get(&s->sources->names, token->text, token->length);
    return name && name->chunks.count ? name->chunks.at[name->chunks.count - 1] : NULL;
}

/* Takes the directives that come next, if any do. */
void tv_scan_directives(tv_scanner *s);

#endif
