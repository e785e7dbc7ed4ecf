/* The meaning of numbers, strings and C's names for integer types. */
#include "algebra/notation/syntax.h"

tv_int tv_number_value(tv_ctx *cx, const tv_token *token, tv_dialect dialect)
{
    const char *p = token->text, *end = p + token->length;
    while (strchr("uUlLzZ", end[-1]))
        end--;
    int base = 10;
    if (end - p > 2 && *p == '0' && strchr("xXbB", p[1])) {
        base = (p[1] | 0x20) == 'x' ? 16 : 2;
        p += 2;
    } else if (*p == '0' && dialect == TV_CXX) {
        base = 8;
    }
    char *digits = tv_alloc_raw(cx, token->length);
    size_t length = 0;
    for (; digits && p < end; p++)
        if (*p != '\'' && *p != '_')
            digits[length++] = *p;
    tv_int value = tv_int_of(1);
    if (digits && !tv_int_parse(cx, digits, length, base, &value))
        tv_fail(cx, "'%.*s' is not an integer", (int)token->length, token->text);
    tv_locate(cx, token->at, cx->warning_count);
    return value;
}

const char *tv_string_value(tv_ctx *cx, const tv_token *token)
{
    size_t quote = *token->text & 0x80 ? 3 : 1; /* a curly one takes three bytes */
    tv_text out = {.cx = cx};
    for (size_t i = quote; i + quote < token->length; i++) {
        bool escaped = token->text[i] == '\\';
        i += escaped;
        tv_put_bytes(&out, escaped && token->text[i] == 'n' ? "\n" : &token->text[i], 1);
    }
    return tv_string(&out);
}

const char *tv_integer_type_name(const tv_token *tokens, size_t count, size_t *next)
{
    enum { CHAR, SHORT, LONG, INT, SIGNED, UNSIGNED, WORDS };
    static const char *const words[] = {"char", "short", "long", "int", "signed", "unsigned"};
    static const char *const names[][2] = {[CHAR] = {"int8_t", "uint8_t"},
                                           [SHORT] = {"int16_t", "uint16_t"},
                                           [LONG] = {"int64_t", "uint64_t"},
                                           [INT] = {"int", "uint32_t"}};
    size_t first = *next, width = INT;
    bool is_unsigned = false;
    for (; *next < count; ++*next) {
        size_t word = 0;
        while (word < WORDS &&
               !(*tokens[*next].text == *words[word] && tv_token_is(&tokens[*next], words[word])))
            word++;
        if (word == WORDS)
            break;
        width = word < width ? word : width;
        is_unsigned |= word == UNSIGNED;
    }
    if (*next == first + 1 && width == CHAR)
        return "char";
    return *next > first ? names[width][is_unsigned] : NULL;
}
