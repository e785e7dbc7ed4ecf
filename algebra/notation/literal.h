/* The meaning of numbers, strings and C's names for integer types. */
#ifndef TV_ALGEBRA_NOTATION_LITERAL_H
#define TV_ALGEBRA_NOTATION_LITERAL_H

#include "algebra/integer.h"
#include "algebra/notation/lexer.h"

/* 42, 0x2A, 0b101010, 4'096u. A leading 0 means octal in C++ only. */
tv_int tv_number_value(tv_ctx *cx, const tv_token *token, tv_dialect dialect);

/* The text between the quotes. A backslash quotes the next character; \n is a line break. */
const char *tv_string_value(tv_ctx *cx, const tv_token *token);

/* If words such as `long unsigned int` start at `*next`, skips them and gives the type's one name,
 * "uint64_t". Otherwise NULL. */
const char *tv_integer_type_name(const tv_token *tokens, size_t count, size_t *next);

#endif
