/* PTX's tokens and constant expressions. Its names take `%`, `$`, `.` and `::`, so C's lexer cannot
 * be used. */
#ifndef TV_SIM_PTX_TOKENS_H
#define TV_SIM_PTX_TOKENS_H

#include "base/context.h"

/* A name, an opcode, a directive, a number, a string, or one other byte. Empty at the end. */
typedef struct {
    const char *at;
    size_t length;
} tv_ptx_token;

typedef struct {
    tv_ptx_token token; /* the one to be taken next */
    size_t line;        /* of that token */
    const char *end;
} tv_ptx_lexer;

tv_ptx_lexer tv_ptx_lexer_of(const char *text, size_t length);
tv_ptx_token tv_ptx_take(tv_ptx_lexer *lexer);

/* The position of `token`, from 1, among `choices`, which are separated by spaces; or 0. */
int tv_ptx_among(tv_ptx_token token, const char *choices);

static inline bool tv_ptx_next_is(const tv_ptx_lexer *lexer, char punctuation)
{
    return lexer->token.length == 1 && lexer->token.at[0] == punctuation;
}

static inline bool tv_ptx_accept(tv_ptx_lexer *lexer, char punctuation)
{
    return tv_ptx_next_is(lexer, punctuation) && tv_ptx_take(lexer).length;
}

static inline bool tv_ptx_is_directive(tv_ptx_token token)
{
    return token.length > 1 && token.at[0] == '.';
}

bool tv_ptx_is_name(tv_ptx_token token);

/* Reads an expression of integers, or the bits of a float as in 0f3F800000. False if it is anything
 * else. */
bool tv_ptx_constant(tv_ptx_lexer *lexer, uint64_t *value);

#endif
