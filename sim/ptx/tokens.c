#include "sim/ptx/tokens.h"

#include "base/text.h"

#define MAX_NESTING 32

static bool starts(const char *at, const char *end, const char pair[2])
{
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *after_blanks(tv_ptx_lexer *lexer, const char *at)
{
    const char *end = lexer->end;
    while (at < end) {
        if (starts(at, end, "//")) {
            while (at < end && *at != '\n')
                at++;
        } else if (starts(at, end, "/*")) {
            for (at += 2; at < end && !starts(at, end, "*/"); at++)
                lexer->line += *at == '\n';
            at = at < end ? at + 2 : end;
        } else if ((unsigned char)*at <= ' ') {
            lexer->line += *at++ == '\n';
        } else {
            break;
        }
    }
    return at;
}

/* A directive ends at the next dot, as in `.reg.b32`; an opcode runs on. */
static const char *after_token(const char *start, const char *end)
{
    const char *at = start + 1;
    if (*start == '"') {
        while (at < end && *at != '"' && *at != '\n')
            at++;
        return at + (at < end && *at == '"');
    }
    if (!tv_is_name_char(*start) && *start != '%' && *start != '.')
        return at + (starts(start, end, "<<") || starts(start, end, ">>"));
    while (at < end &&
           (tv_is_name_char(*at) || (*at == '.' && *start != '.') || starts(at, end, "::")))
        at += *at == ':' ? 2 : 1;
    return at;
}

tv_ptx_token tv_ptx_take(tv_ptx_lexer *lexer)
{
    tv_ptx_token taken = lexer->token;
    const char *at = after_blanks(lexer, taken.at + taken.length);
    lexer->token =
        (tv_ptx_token){at, at < lexer->end ? (size_t)(after_token(at, lexer->end) - at) : 0};
    return taken;
}

tv_ptx_lexer tv_ptx_lexer_of(const char *text, size_t length)
{
    tv_ptx_lexer lexer = {{text, 0}, 1, text + length};
    tv_ptx_take(&lexer);
    return lexer;
}

int tv_ptx_among(tv_ptx_token token, const char *choices)
{
    for (int place = 1; *choices; place++) {
        size_t length = 0;
        while (choices[length] > ' ')
            length++;
        if (length == token.length && memcmp(choices, token.at, length) == 0)
            return place;
        choices += length + (choices[length] == ' ');
    }
    return 0;
}

bool tv_ptx_is_name(tv_ptx_token token)
{
    return token.length && !tv_is_digit(token.at[0]) &&
           (tv_is_name_char(token.at[0]) || token.at[0] == '%');
}

static bool read_number(tv_ptx_token token, uint64_t *value)
{
    if (!token.length || !tv_is_digit(token.at[0]))
        return false;
    const char *at = token.at, *end = at + token.length - (at[token.length - 1] == 'U');
    uint64_t base = *at == '0' ? 8 : 10;
    if (*at == '0' && end - at > 2 && !tv_is_digit(at[1])) {
        int letter = at[1] | 0x20;
        bool hex =
            letter == 'x' || (letter == 'f' && end - at == 10) || (letter == 'd' && end - at == 18);
        base = hex ? 16 : letter == 'b' ? 2 : 0;
        at += 2;
    }
    for (*value = 0; at < end; at++) {
        uint64_t digit = (uint64_t)(tv_is_digit(*at) ? *at - '0' : (*at | 0x20) - 'a' + 10);
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return true;
}

static bool read_expression(tv_ptx_lexer *lexer, int loosest, int depth, uint64_t *value);

static bool read_factor(tv_ptx_lexer *lexer, int depth, uint64_t *value)
{
    if (depth > MAX_NESTING)
        return false;
    if (tv_ptx_accept(lexer, '('))
        return read_expression(lexer, 1, depth + 1, value) && tv_ptx_accept(lexer, ')');
    int sign = tv_ptx_among(lexer->token, "+ - ~");
    if (!sign)
        return read_number(lexer->token, value) && tv_ptx_take(lexer).length;
    tv_ptx_take(lexer);
    bool is_float =
        lexer->token.length > 2 && tv_ptx_among((tv_ptx_token){lexer->token.at, 2}, "0f 0F 0d 0D");
    if (is_float || !read_factor(lexer, depth + 1, value))
        return false;
    *value = sign == 1 ? *value : sign == 2 ? -*value : ~*value;
    return true;
}

static bool read_expression(tv_ptx_lexer *lexer, int loosest, int depth, uint64_t *value)
{
    static const int binding[] = {0, 1, 2, 3, 4, 4, 5, 5, 6};
    if (!read_factor(lexer, depth, value))
        return false;
    for (int op; binding[op = tv_ptx_among(lexer->token, "| ^ & << >> + - *")] >= loosest;) {
        uint64_t a = *value, b = 0;
        char punctuation = tv_ptx_take(lexer).at[0];
        if (!read_expression(lexer, binding[op] + 1, depth + 1, &b))
            return false;
        if ((punctuation == '<' || punctuation == '>') &&
            (b > 63 || (punctuation == '>' && a >> 63)))
            return false; /* the result would depend on the operands' types */
        const uint64_t results[] = {0,     a | b, a ^ b, a & b, a << (b & 63), a >> (b & 63),
                                    a + b, a - b, a * b};
        *value = results[op];
    }
    return true;
}

bool tv_ptx_constant(tv_ptx_lexer *lexer, uint64_t *value)
{
    return read_expression(lexer, 1, 0, value);
}
