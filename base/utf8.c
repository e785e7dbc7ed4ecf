#include "base/utf8.h"

enum { REPLACEMENT = 0xFFFD };

size_t tv_utf8_decode(const char *string, uint32_t *code_point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t c = (unsigned char)*string;
    *code_point = c < 0x80 ? c : REPLACEMENT;
    if (c < 0xC0 || c >= 0xF8)
        return 1;
    size_t length = c < 0xE0 ? 2 : c < 0xF0 ? 3 : 4;
    c &= 0xFFU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if (!tv_utf8_continues(string[i]))
            return 1;
        c = c << 6 | ((unsigned char)string[i] & 0x3FU);
    }
    if (c < least[length] || c > 0x10FFFF || (c >= 0xD800 && c < 0xE000))
        return 1;
    *code_point = c;
    return length;
}

size_t tv_utf8_count(const char *string, size_t length)
{
    size_t count = 0;
    uint32_t c;
    for (size_t i = 0; i < length; count++)
        i += string[i] & 0x80 ? tv_utf8_decode(string + i, &c) : 1;
    return count;
}

size_t tv_utf8_prefix(const char *string, size_t length)
{
    uint32_t c;
    for (size_t back = 1; back <= 3 && back <= length; back++)
        if (tv_utf8_decode(string + length - back, &c) > back)
            return length - back;
    return length;
}

void tv_put_valid_utf8(tv_text *out, const char *string, const char *(*escape)(uint32_t c))
{
    const char *unwritten = string;
    while (*string) {
        if (tv_is_name_char(*string)) {
            string++;
            continue;
        }
        uint32_t c;
        size_t length = tv_utf8_decode(string, &c);
        const char *replacement = c == REPLACEMENT ? TV_REPLACEMENT_CHARACTER
                                  : escape         ? escape(c)
                                                   : NULL;
        if (replacement) {
            tv_put_bytes(out, unwritten, (size_t)(string - unwritten));
            tv_put(out, replacement);
            unwritten = string + length;
        }
        string += length;
    }
    tv_put_bytes(out, unwritten, (size_t)(string - unwritten));
}
