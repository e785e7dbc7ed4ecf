#include "reader/token_run.h"

#include <ctype.h>

bool tv_token_among(const tv_token *token, const char *words)
{
    return tv_is_among(token->text, token->length, words);
}

bool tv_run_has(tv_run run, const char *words)
{
    for (size_t i = 0; i < run.count; i++)
        if (tv_token_among(&run.at[i], words))
            return true;
    return false;
}

bool tv_token_is_all_caps(const tv_token *token)
{
    if (token->kind != TV_TOKEN_NAME || token->length < 3 || token->text[0] == '_')
        return false;
    for (size_t i = 0; i < token->length; i++)
        if (islower((unsigned char)token->text[i]))
            return false;
    return true;
}

bool tv_may_call_macro(tv_run run)
{
    return tv_run_is_name(run, 0) &&
           (tv_token_is_all_caps(run.at) || run.at->text[0] == '_' || tv_run_is(run, 1, "("));
}

size_t tv_run_skip(tv_run run, size_t open)
{
    size_t round = 0, angle = 0;
    for (size_t i = open; i < run.count; i++) {
        char c = tv_punctuator(&run.at[i]);
        if (c == '(' || c == '[' || c == '{')
            round++;
        else if (c == ')' || c == ']' || c == '}')
            round -= round > 0;
        else if (c == '<' && !round && (i == open || run.at[i - 1].kind == TV_TOKEN_NAME))
            angle++;
        else if (c == '>' && !round)
            angle -= angle > 0;
        if (!round && !angle)
            return i + 1;
    }
    return run.count;
}

size_t tv_run_find(tv_run run, const char *text)
{
    size_t i = 0;
    while (i < run.count && !tv_token_is(&run.at[i], text)) {
        bool compares = tv_punctuator(&run.at[i]) == '<' && !tv_run_is_name(run, i - 1);
        i = compares ? i + 1 : tv_run_skip(run, i);
    }
    return i;
}

tv_run tv_run_inside(tv_run run, size_t open)
{
    return open < run.count ? tv_run_part(run, open + 1, tv_run_skip(run, open) - 1) : (tv_run){0};
}

tv_runs tv_run_split(tv_ctx *cx, tv_run run, const char *separator)
{
    tv_runs pieces = {0};
    for (bool more = run.count > 0; more;) {
        size_t end = tv_run_find(run, separator);
        TV_PUSH(cx, &pieces, tv_run_part(run, 0, end));
        more = end < run.count;
        run = tv_run_from(run, end + 1);
    }
    return pieces;
}

bool tv_run_equal(tv_run a, tv_run b)
{
    size_t same = 0;
    while (same < a.count && same < b.count && tv_same_token(&a.at[same], &b.at[same]))
        same++;
    return same == a.count && same == b.count;
}

tv_run tv_run_keep(tv_ctx *cx, tv_run run)
{
    run.at = run.count ? tv_duplicate(cx, run.at, run.count * sizeof *run.at) : NULL;
    return run.at ? run : (tv_run){0};
}

tv_span tv_run_span(tv_run run)
{
    return run.count ? tv_span_join(run.at[0].at, run.at[run.count - 1].at) : TV_NOWHERE;
}

static bool is_word(const tv_token *token)
{
    return token->kind == TV_TOKEN_NAME || token->kind == TV_TOKEN_NUMBER;
}

static const char *spelled(tv_ctx *cx, tv_run run, bool compact)
{
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < run.count; i++) {
        const tv_token *token = &run.at[i];
        if (i && ((is_word(token) && is_word(token - 1)) ||
                  (!compact && (token->follows_space || token->starts_line))))
            tv_put(&out, " ");
        tv_put_bytes(&out, token->text, token->length);
    }
    return tv_string(&out);
}

const char *tv_run_text(tv_ctx *cx, tv_run run)
{
    return spelled(cx, run, false);
}

const char *tv_run_compact_text(tv_ctx *cx, tv_run run)
{
    return spelled(cx, run, true);
}

tv_run tv_run_lex_span(tv_ctx *cx, tv_span span, tv_tokens *buffer)
{
    tv_lexer lexer = {span.source, TV_CXX, span.offset};
    buffer->count = 0;
    for (tv_token t; span.source && (t = tv_lex(&lexer)).at.offset < span.offset + span.length;)
        TV_PUSH(cx, buffer, t);
    return tv_run_of(buffer);
}

tv_run tv_run_lex(tv_ctx *cx, const char *name, const char *text)
{
    const tv_source *source = tv_source_of(cx, name, text, strlen(text));
    tv_span all = {source, 0, source ? (uint32_t)source->length : 0};
    return tv_run_lex_span(cx, all, &(tv_tokens){0});
}
