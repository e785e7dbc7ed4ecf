/* Strings in a context's arena. On failure a string is "", never NULL. */
#ifndef TV_BASE_TEXT_H
#define TV_BASE_TEXT_H

#include "base/context.h"

#include <stdarg.h>

/* A string under construction: tv_text out = {.cx = cx}; */
typedef struct tv_text {
    tv_ctx *cx;
    char *data;
    size_t length, capacity;
} tv_text;

void tv_put_bytes(tv_text *out, const char *bytes, size_t length);
void tv_put_repeat(tv_text *out, char c, size_t times);
TV_PRINTF(2, 3) void tv_printf(tv_text *out, const char *format, ...);
TV_PRINTF(2, 0) void tv_vprintf(tv_text *out, const char *format, va_list args);

static inline void tv_put(tv_text *out, const char *string)
{
    tv_put_bytes(out, string, strlen(string));
}

/* What has been put so far, terminated. */
const char *tv_string(const tv_text *text);

TV_PRINTF(2, 3) const char *tv_format(tv_ctx *cx, const char *format, ...);
TV_PRINTF(2, 0) const char *tv_vformat(tv_ctx *cx, const char *format, va_list args);
const char *tv_substring(tv_ctx *cx, const char *bytes, size_t length);

/* A copy of a string that may be absent: NULL gives NULL. */
static inline const char *tv_copy_string(tv_ctx *cx, const char *string)
{
    return string ? tv_substring(cx, string, strlen(string)) : NULL;
}

static inline bool tv_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* Whether the `length` bytes at `word` are one of `words`, which spaces separate. */
static inline bool tv_is_among(const char *word, size_t length, const char *words)
{
    for (const char *p = words; length && (p = strchr(p, *word)); p++)
        if ((p == words || p[-1] == ' ') && strncmp(p, word, length) == 0 &&
            (p[length] == ' ' || !p[length]))
            return true;
    return false;
}

/* Unlike <ctype.h>, these take any `char`, and do not depend on the locale. */
static inline bool tv_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A character of an identifier, in C++ and in PTX. */
static inline bool tv_is_name_char(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || tv_is_digit(c) || c == '_' || c == '$';
}

bool tv_starts_with(const char *string, const char *prefix);
bool tv_ends_with(const char *string, const char *suffix);

/* "" for 1, else "s". */
static inline const char *tv_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* The search for "did you mean": offer each candidate, then read `best`, which may be NULL. */
typedef struct {
    const char *typed, *best;
    size_t distance;
} tv_nearest;

void tv_nearest_offer(tv_nearest *nearest, const char *candidate);

/* "; did you mean 'x'?", or "". */
const char *tv_nearest_hint(tv_ctx *cx, const tv_nearest *nearest);

#endif
