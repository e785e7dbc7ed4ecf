/* Tokens, for expressions and for C++ alike. Lexing never fails: a character that starts no token
 * is a TV_TOKEN_OTHER, and the parser reports it, if that text is ever needed. */
#ifndef TV_ALGEBRA_NOTATION_LEXER_H
#define TV_ALGEBRA_NOTATION_LEXER_H

#include "base/list.h"
#include "base/source.h"

typedef enum {
    TV_TOKEN_END,
    TV_TOKEN_NAME,
    TV_TOKEN_NUMBER,
    TV_TOKEN_STRING, /* with its quotes */
    TV_TOKEN_CHARACTER,
    TV_TOKEN_PUNCTUATION, /* `>` always stands alone; the parser joins >>, >= and so on */
    TV_TOKEN_OTHER
} tv_token_kind;

typedef struct {
    const char *text; /* not terminated; not the text of `at` if a macro made the token */
    tv_span at;
    uint32_t length;
    uint8_t kind; /* a tv_token_kind */
    bool starts_line, follows_space;
} tv_token;

typedef TV_LIST(tv_token) tv_tokens;

/* Expressions also have `#` comments, `..`, `**`, and strings in single or curly quotes. */
typedef enum { TV_EXPRESSIONS, TV_CXX } tv_dialect;

typedef struct {
    const tv_source *source;
    tv_dialect dialect;
    uint32_t offset; /* may be set, to continue from another place */
    uint32_t target; /* which name of `a, b = pair` the next statement defines */
} tv_lexer;

/* The next token. Comments and backslash-newlines count as space. */
tv_token tv_lex(tv_lexer *lexer);

static inline bool tv_token_is(const tv_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

#endif
