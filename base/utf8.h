/* UTF-8 in strings that need not be valid: source text, file names and arguments are any bytes.
 * Each byte that is not part of a well-formed character counts as one character, U+FFFD. */
#ifndef TV_BASE_UTF8_H
#define TV_BASE_UTF8_H

#include "base/text.h"

#define TV_REPLACEMENT_CHARACTER "\uFFFD"

static inline bool tv_utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The first character of a terminated string. Returns its length in bytes, which is at least 1. */
size_t tv_utf8_decode(const char *string, uint32_t *code_point);

/* How many characters start in the first `length` bytes of a terminated string. */
size_t tv_utf8_count(const char *string, size_t length);

/* The longest prefix of at most `length` bytes that cuts no character. The string has at least that
 * many. */
size_t tv_utf8_prefix(const char *string, size_t length);

/* The C0 and C1 control characters, and DEL. */
static inline bool tv_is_control(uint32_t c)
{
    return c < ' ' || (c >= 0x7F && c < 0xA0);
}

/* Appends `string` as valid UTF-8. All users' text reaches the output through here. If `escape` is
 * not NULL, it gives the text to put for a character, or NULL to keep it. It is not asked about
 * ASCII letters, digits, `_` and `$`. */
void tv_put_valid_utf8(tv_text *out, const char *string, const char *(*escape)(uint32_t c));

#endif
