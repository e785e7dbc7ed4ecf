/* A source ends with its only NUL, so looking ahead needs no bounds. */
#include "algebra/notation/lexer.h"

#include "base/utf8.h"

/* The spaces that web pages and word processors put into pasted text. */
static size_t wide_space(const char *p)
{
    uint32_t c;
    size_t length = tv_utf8_decode(p, &c);
    bool space = c == 0xA0 || (c >= 0x2000 && c <= 0x200D) || c == 0x202F || c == 0x2060 ||
                 c == 0x3000 || c == 0xFEFF;
    return space ? length : 0;
}

/* The length of a backslash-newline; compilers allow blanks between the two. */
static size_t splice(const char *p)
{
    size_t blanks = *p == '\\' ? strspn(p + 1, " \t") : 0;
    return *p == '\\' && p[1 + blanks] == '\n' ? blanks + 2 : 0;
}

static const char *line_end(const char *p, tv_dialect dialect)
{
    if (dialect == TV_EXPRESSIONS)
        return p + strcspn(p, "\n");
    while (*(p += strcspn(p, "\n\\")) == '\\')
        p += splice(p) ? splice(p) : 1;
    return p;
}

static const char *skip_space(const char *p, tv_dialect dialect, bool *new_line)
{
    for (const char *close;;) {
        if (*p == ' ' || (*p >= '\t' && *p <= '\r'))
            *new_line |= *p++ == '\n';
        else if ((*p == '/' && p[1] == '/') || (*p == '#' && dialect == TV_EXPRESSIONS))
            p = line_end(p, dialect);
        else if (*p == '/' && p[1] == '*' && (close = strstr(p + 2, "*/")))
            p = close + 2;
        else if (splice(p))
            p += splice(p);
        else if ((*p & 0x80) && wide_space(p))
            p += wide_space(p);
        else
            return p;
    }
}

/* C's preprocessing number; but in expressions, `1..4` is three tokens. */
static const char *number_end(const char *p, tv_dialect dialect)
{
    for (p++;; p++) {
        bool exponent = (*p == '+' || *p == '-') && strchr("eEpP", p[-1]) && dialect == TV_CXX;
        bool point = *p == '.' && (tv_is_digit(p[1]) || (dialect == TV_CXX && p[1] != '.'));
        if (!tv_is_name_char(*p) && !exponent && !point && !(*p == '\'' && tv_is_name_char(p[1])))
            return p;
    }
}

/* Past the closing quote, or NULL if the line ends first. */
static const char *quoted_end(const char *p, const char *closer)
{
    for (; *p && *p != '\n'; p++) {
        if (*p == *closer && tv_starts_with(p, closer))
            return p + strlen(closer);
        if (*p == '\\' && p[1])
            p++;
    }
    return NULL;
}

/* `p` is at the quote of R"tag( ... )tag". One that never closes takes the rest of the file. */
static const char *raw_string_end(const char *p)
{
    char closer[20] = ")";
    size_t tag = 0;
    while (tag < 16 && !strchr("() \\\n", p[1 + tag]))
        tag++;
    if (p[1 + tag] != '(')
        return NULL;
    memcpy(closer + 1, p + 1, tag);
    closer[1 + tag] = '"';
    const char *close = strstr(p + tag + 2, closer);
    return close ? close + tag + 2 : p + strlen(p);
}

static const char *string_end(const char *p, tv_dialect dialect)
{
    static const char *const pairs[][2] = {{"\"", "\""},         {"'", "'"},
                                           {"`", "`"},           {"\u201C", "\u201D"},
                                           {"\u201D", "\u201D"}, {"\u2018", "\u2019"}};
    for (size_t i = 0; i < (dialect == TV_CXX ? 2 : TV_COUNT(pairs)); i++)
        if (*p == *pairs[i][0] && tv_starts_with(p, pairs[i][0]))
            return quoted_end(p + strlen(pairs[i][0]), pairs[i][1]);
    return NULL;
}

static size_t punctuation_length(const char *p, tv_dialect dialect)
{
    switch (*p) {
    case '.':
        return p[1] != '.' ? 1 : p[2] == '.' ? 3 : dialect == TV_CXX ? 1 : 2;
    case ':':
    case '#':
        return 1U + (p[1] == *p);
    case '<':
        return p[1] == '<' ? 2U + (p[2] == '=') : 1U + (p[1] == '=');
    case '&':
    case '|':
        return 1U + (p[1] == *p || p[1] == '=');
    case '+':
    case '-':
        return 1U +
               (dialect == TV_CXX && (p[1] == *p || p[1] == '=' || (*p == '-' && p[1] == '>')));
    case '*':
        return 1U + (p[1] == (dialect == TV_CXX ? '=' : '*'));
    case '=':
    case '!':
    case '/':
    case '%':
    case '^':
        return 1U + (p[1] == '=');
    case '(':
    case ')':
    case ',':
    case '>':
        return 1; /* the commonest, without a search */
    default:
        return strchr("[]{};?~@", *p) != NULL;
    }
}

/* What a typeset sign stands for, or NULL. */
static const char *plain_sign(uint32_t c)
{
    return c == 0x2212 || (c >= 0x2010 && c <= 0x2014) ? "-"
           : c == 0xD7                                 ? "*"
           : c == 0x2218 || c == 0x25E6                ? "o"
                                                       : NULL;
}

static const char *token_end(const char *p, tv_dialect dialect, tv_token *token)
{
    const char *end = p;
    if (tv_is_digit(*p)) {
        token->kind = TV_TOKEN_NUMBER;
        return number_end(p, dialect);
    }
    if (tv_is_name_char(*p)) {
        while (tv_is_name_char(*end))
            end++;
        bool raw = *end == '"' && end[-1] == 'R' && end - p <= 3 && strchr("RuUL", *p);
        const char *raw_end = raw ? raw_string_end(end) : NULL;
        token->kind = raw_end ? TV_TOKEN_STRING : TV_TOKEN_NAME;
        return raw_end ? raw_end : end;
    }
    if (*p == '/' && p[1] == '*') { /* a comment that never closes */
        token->kind = TV_TOKEN_OTHER;
        return p + strlen(p);
    }
    size_t length = punctuation_length(p, dialect);
    if (length) {
        token->kind = TV_TOKEN_PUNCTUATION;
        return p + length;
    }
    end = string_end(p, dialect);
    if (end) {
        token->kind = *p == '\'' && dialect == TV_CXX ? TV_TOKEN_CHARACTER : TV_TOKEN_STRING;
        return end;
    }
    uint32_t c;
    length = tv_utf8_decode(p, &c);
    token->text = plain_sign(c);
    token->kind = !token->text          ? TV_TOKEN_OTHER
                  : *token->text == 'o' ? TV_TOKEN_NAME
                                        : TV_TOKEN_PUNCTUATION;
    return p + length;
}

tv_token tv_lex(tv_lexer *lexer)
{
    const char *text = lexer->source->text, *from = text + lexer->offset;
    tv_token token = {.starts_line = from == text || from[-1] == '\n'};
    const char *start = skip_space(from, lexer->dialect, &token.starts_line);
    const char *end = *start ? token_end(start, lexer->dialect, &token) : start;

    token.at = (tv_span){lexer->source, (uint32_t)(start - text), (uint32_t)(end - start)};
    token.length = token.text ? 1 : token.at.length;
    token.text = token.text ? token.text : start;
    token.starts_line |= !*start;
    token.follows_space = start != from;
    lexer->offset = (uint32_t)(end - text);
    return token;
}
