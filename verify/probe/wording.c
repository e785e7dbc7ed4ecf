#include "verify/probe/wording.h"

typedef struct {
    tv_token earlier, before, token, after;
} window;

static bool ends_a_type(const tv_token *token)
{
    return token->kind == TV_TOKEN_NAME && !tv_token_among(token, "return else do case");
}

static tv_mention mention_in(tv_sources *sources, const window *w)
{
    tv_mention m = {tv_sources_name(sources, &w->token),
                    .invoked = tv_token_among(&w->after, "( < ::")};
    bool called = tv_token_among(&w->after, "( <"), is_copy = tv_token_is(&w->token, "copy");
    if (is_copy && tv_token_is(&w->before, "::")) {
        m.scope = tv_map_get(&sources->names, w->earlier.text, w->earlier.length);
        m.role = tv_token_is(&w->earlier, ">") ? TV_MENTION_MEMBER : TV_MENTION_COPY_OF_SCOPE;
    } else if (tv_token_among(&w->before, ". ->") ||
               (called && is_copy && ends_a_type(&w->before))) {
        m.role = TV_MENTION_MEMBER;
    } else if (called) {
        m.role = TV_MENTION_CALL;
    } else if (ends_a_type(tv_token_among(&w->before, "& *") ? &w->earlier : &w->before)) {
        m.role = TV_MENTION_VARIABLE;
    }
    return m;
}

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

static bool names_the_thread(tv_ctx *cx, const tv_token *t)
{
    const char *text = t->kind == TV_TOKEN_STRING ? tv_token_text(cx, t) : "";
    return tv_token_is(t, "threadIdx") || strstr(text, "%tid") || strstr(text, "%warpid");
}

const tv_wording *tv_wording_of(tv_sources *sources, tv_chunk *chunk)
{
    tv_ctx *cx = sources->cx;
    if (chunk->wording)
        return chunk->wording;
    tv_wording wording = {TV_HASH_START, chunk->condition ? hash_in_place(chunk) : 0};
    tv_span_lexer lexer = tv_lexer_of_span(chunk->at);
    window w = {{.text = ""}, {.text = ""}, tv_lex_span(&lexer)};
    for (bool in_directive = false; w.token.kind != TV_TOKEN_END;
         w = (window){w.before, w.token, w.after}) {
        const tv_token *t = &w.token;
        w.after = tv_lex_span(&lexer);

        /* Spacing matters at the end of a directive, and between a macro's name and its `(`. */
        bool apart = in_directive &&
                     (t->starts_line || (t->follows_space && tv_token_is(&w.earlier, "define")));
        wording.hash = tv_hash(tv_hash(wording.hash, apart ? "\n" : " ", 1), t->text, t->length);
        if (t->starts_line || !w.before.length)
            in_directive = tv_token_is(t, "#");
        if (t->kind == TV_TOKEN_NAME)
            TV_PUSH(cx, &wording.mentions, mention_in(sources, &w));
        wording.reads_thread |= names_the_thread(cx, t);
        wording.has_shared_memory |= tv_token_is(t, "__shared__");
    }
    return chunk->wording = tv_duplicate(cx, &wording, sizeof wording);
}
