/* A run is a slice of an array of tokens. These functions search and split runs without parsing. */
#ifndef TV_READER_TOKEN_RUN_H
#define TV_READER_TOKEN_RUN_H

#include "algebra/notation/lexer.h"
#include "base/text.h"

typedef struct {
    const tv_token *at;
    size_t count;
} tv_run;

typedef TV_LIST(tv_run) tv_runs;

static inline tv_run tv_run_of(const tv_tokens *tokens)
{
    return (tv_run){tokens->at, tokens->count};
}

/* Tokens `from` up to `to`, or as many of them as there are. */
static inline tv_run tv_run_part(tv_run run, size_t from, size_t to)
{
    to = to < run.count ? to : run.count;
    return from < to ? (tv_run){run.at + from, to - from} : (tv_run){0};
}

static inline tv_run tv_run_from(tv_run run, size_t from)
{
    return tv_run_part(run, from, run.count);
}

/* Whether there is a token `i`, and it reads `text`. */
static inline bool tv_run_is(tv_run run, size_t i, const char *text)
{
    return i < run.count && tv_token_is(&run.at[i], text);
}

static inline bool tv_run_is_name(tv_run run, size_t i)
{
    return i < run.count && run.at[i].kind == TV_TOKEN_NAME;
}

/* The character of a one-character punctuator, or 0. */
static inline char tv_punctuator(const tv_token *token)
{
    return (char)(token->kind == TV_TOKEN_PUNCTUATION && token->length == 1 ? token->text[0] : 0);
}

static inline const char *tv_token_text(tv_ctx *cx, const tv_token *token)
{
    return tv_substring(cx, token->text, token->length);
}

/* The last character is tried first, since registers are named dst000, dst001 and so on. */
static inline bool tv_same_token(const tv_token *a, const tv_token *b)
{
    size_t n = a->length;
    return n == b->length &&
           (!n || (a->text[n - 1] == b->text[n - 1] && memcmp(a->text, b->text, n) == 0));
}

static inline bool tv_is_from_macro(const tv_token *token)
{
    return !token->at.source || token->text != token->at.source->text + token->at.offset;
}

/* Whether the token is one of `words`, which are separated by spaces. */
bool tv_token_among(const tv_token *token, const char *words);
bool tv_run_has(tv_run run, const char *words);

static inline bool tv_run_among(tv_run run, size_t i, const char *words)
{
    return i < run.count && tv_token_among(&run.at[i], words);
}

/* Whether a name is written as macros are: LIKE_THIS. */
bool tv_token_is_all_caps(const tv_token *token);

/* Whether the tokens start as the use of a macro does: LIKE_THIS, _Like_this or like_this(. */
bool tv_may_call_macro(tv_run run);

/* The index after the bracket that closes the one at `open`, or the count if none does. Inside
 * other brackets, `<` and `>` are not counted. */
size_t tv_run_skip(tv_run run, size_t open);

/* The index of the first `text` outside all brackets, or the count. */
size_t tv_run_find(tv_run run, const char *text);

/* What stands between the bracket at `open` and the one that closes it. */
tv_run tv_run_inside(tv_run run, size_t open);

/* The pieces between the separators that are outside all brackets. An empty run has none. */
tv_runs tv_run_split(tv_ctx *cx, tv_run run, const char *separator);

bool tv_run_equal(tv_run a, tv_run b);
tv_run tv_run_keep(tv_ctx *cx, tv_run run);
tv_span tv_run_span(tv_run run);

/* The text as it was written, on one line; or with no spaces but those between two words. */
const char *tv_run_text(tv_ctx *cx, tv_run run);
const char *tv_run_compact_text(tv_ctx *cx, tv_run run);

/* The tokens of a text that the reader made or was given. Errors call it `name`. */
tv_run tv_run_lex(tv_ctx *cx, const char *name, const char *text);

/* The tokens of a span, those of its directives included. They overwrite `buffer`. */
tv_run tv_run_lex_span(tv_ctx *cx, tv_span span, tv_tokens *buffer);

static inline bool tv_starts_directive(const tv_token *token)
{
    return token->starts_line && tv_punctuator(token) == '#';
}

#endif
