#include "base/text.h"

#include "base/arithmetic.h"

#include <ctype.h>
#include <stdio.h>

/* Takes more of the arena's free range, if the text ends where that starts. */
static void grow_in_place(tv_text *out, size_t length)
{
    tv_ctx *cx = out->cx;
    size_t more = (length + 8) & ~(size_t)7;
    if (out->data && out->data + out->capacity == cx->next && !tv_failed(cx) && length < more &&
        more < (size_t)(cx->end - cx->next)) {
        cx->next += more;
        out->capacity += more;
    }
}

/* Where `length` more bytes go, already counted and terminated; NULL if memory has run out. */
static char *extend(tv_text *out, size_t length)
{
    if (length >= out->capacity - out->length)
        grow_in_place(out, length);
    if (length >= out->capacity - out->length) {
        size_t capacity = (2 * out->capacity + length + 16) & ~(size_t)7;
        char *data = tv_alloc_raw(out->cx, length < SIZE_MAX / 2 ? capacity : SIZE_MAX);
        if (!data)
            return NULL;
        if (out->length)
            memcpy(data, out->data, out->length);
        out->data = data;
        out->capacity = capacity;
    }
    out->length += length;
    out->data[out->length] = '\0';
    return out->data + out->length - length;
}

void tv_put_bytes(tv_text *out, const char *bytes, size_t length)
{
    char *to = length ? extend(out, length) : NULL;
    if (to)
        memcpy(to, bytes, length);
}

void tv_put_repeat(tv_text *out, char c, size_t times)
{
    char *to = extend(out, times);
    if (to)
        memset(to, c, times);
}

void tv_vprintf(tv_text *out, const char *format, va_list args)
{
    char small[256];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(small, sizeof small, format, args);
    char *to = length > 0 ? extend(out, (size_t)length) : NULL;
    if (to && (size_t)length < sizeof small)
        memcpy(to, small, (size_t)length);
    else if (to)
        vsnprintf(to, (size_t)length + 1, format, again);
    va_end(again);
}

void tv_printf(tv_text *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    tv_vprintf(out, format, args);
    va_end(args);
}

const char *tv_string(const tv_text *text)
{
    return text->data ? text->data : "";
}

const char *tv_vformat(tv_ctx *cx, const char *format, va_list args)
{
    tv_text out = {.cx = cx};
    tv_vprintf(&out, format, args);
    return tv_string(&out);
}

const char *tv_format(tv_ctx *cx, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *string = tv_vformat(cx, format, args);
    va_end(args);
    return string;
}

const char *tv_substring(tv_ctx *cx, const char *bytes, size_t length)
{
    char *copy = length ? tv_alloc_raw(cx, length + 1) : NULL;
    if (!copy)
        return "";
    memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

bool tv_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool tv_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && tv_equal(string + length - tail, suffix);
}

enum { MAX_NAME_LENGTH = 96 };

/* Insertions, deletions, replacements and swaps of neighbours; case is ignored. */
static size_t edit_distance(const char *a, size_t m, const char *b, size_t n)
{
    int64_t rows[3][MAX_NAME_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= m; i++) {
        int64_t *row = rows[i % 3], *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];
        for (size_t j = 0; j <= n; j++) {
            if (!i || !j) {
                row[j] = (int64_t)(i + j);
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            row[j] = tv_min(tv_min(up[j], row[j - 1]) + 1, up[j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = tv_min(row[j], up2[j - 2] + 1);
        }
    }
    return (size_t)rows[m % 3][n];
}

void tv_nearest_offer(tv_nearest *nearest, const char *candidate)
{
    size_t m = strlen(nearest->typed), n = strlen(candidate);
    if (m > MAX_NAME_LENGTH || n > MAX_NAME_LENGTH)
        return;
    size_t distance = edit_distance(nearest->typed, m, candidate, n);
    if (distance <= (m + 1) / 3 && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

const char *tv_nearest_hint(tv_ctx *cx, const tv_nearest *nearest)
{
    return nearest->best ? tv_format(cx, "; did you mean '%s'?", nearest->best) : "";
}
