/* What an item's tokens say. Ops share most of what they use, so each item is lexed once. */
#include "reader/branches/items.h"

static bool ends_a_type(tv_run run, size_t i)
{
    return tv_run_is_name(run, i) && !tv_token_among(&run.at[i], "return else do case");
}

static tv_reference reference_at(tv_reader *reader, tv_run run, size_t i)
{
    tv_reference r = {tv_symbol_of(reader, &run.at[i]),
                      .invoked = tv_run_among(run, i + 1, "( < ::")};
    bool called = tv_run_among(run, i + 1, "( <"), is_copy = tv_run_is(run, i, "copy");
    r.declares_fma = called && tv_run_is(run, i, "fma") && tv_run_is(run, i - 1, "void");
    if (is_copy && tv_run_is(run, i - 1, "::")) {
        r.qualifier = tv_run_is_name(run, i - 2) ? tv_symbol_of(reader, &run.at[i - 2]) : NULL;
        r.role = tv_run_is(run, i - 2, ">") ? TV_REFERENCE_MEMBER : TV_REFERENCE_QUALIFIED_COPY;
    } else if (tv_run_among(run, i - 1, ". ->") || (called && is_copy && ends_a_type(run, i - 1))) {
        r.role = TV_REFERENCE_MEMBER;
    } else if (called) {
        r.role = TV_REFERENCE_CALL;
    } else if (ends_a_type(run, i - 1 - tv_run_among(run, i - 1, "& *"))) {
        r.role = TV_REFERENCE_VARIABLE;
    }
    return r;
}

static uint64_t conditional_hash(tv_reader *reader, const tv_item *item)
{
    uint64_t hash = TV_HASH_START;
    for (; item; item = item->condition) {
        tv_run run = tv_run_lex_span(reader->cx, item->at, &reader->scratch);
        for (size_t i = 0; i < run.count; i++)
            hash = tv_hash(hash, run.at[i].text, run.at[i].length);
    }
    return hash;
}

static bool is_thread_index(tv_ctx *cx, const tv_token *t)
{
    const char *text = t->kind == TV_TOKEN_STRING ? tv_token_text(cx, t) : "";
    return tv_token_is(t, "threadIdx") || strstr(text, "%tid") || strstr(text, "%warpid");
}

const tv_item_summary *tv_summary_of_item(tv_reader *reader, tv_item *item)
{
    tv_ctx *cx = reader->cx;
    if (item->summary)
        return item->summary;
    tv_item_summary s = {TV_HASH_START, item->condition ? conditional_hash(reader, item) : 0};
    tv_run run = tv_run_lex_span(cx, item->at, &reader->scratch);
    size_t names = 0;
    for (size_t i = 0; i < run.count; i++)
        names += tv_run_is_name(run, i);
    tv_reference *references = TV_ARRAY(cx, tv_reference, names);
    bool in_directive = false;
    for (size_t i = 0; references && i < run.count; i++) {
        const tv_token *t = &run.at[i];

        /* Spacing matters at the end of a directive, and between a macro's name and its `(`. */
        bool apart = in_directive &&
                     (t->starts_line || (t->follows_space && tv_run_is(run, i - 2, "define")));
        s.hash = tv_hash(tv_hash(s.hash, apart ? "\n" : " ", 1), t->text, t->length);
        in_directive = t->starts_line || !i ? tv_token_is(t, "#") : in_directive;
        if (t->kind == TV_TOKEN_NAME)
            references[s.reference_count++] = reference_at(reader, run, i);
        s.names_copy |= tv_token_is(t, "copy");
        s.reads_thread_index |= is_thread_index(cx, t);
        s.has_shared_memory |= tv_token_is(t, "__shared__");
    }
    s.references = references;
    return item->summary = tv_duplicate(cx, &s, sizeof s);
}
