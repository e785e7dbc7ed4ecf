/* A header that was copied from a web page brings some of the page's own text with it. */
#include "reader/text/headers.h"

void tv_blank(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = text[i] == '\n' ? '\n' : ' ';
}

/* A page's table of lines puts two lines of just `|` after each line. That is never C++. */
static bool blank_table_rules(char *text)
{
    bool any = false;
    for (char *p = text; (p = strstr(p, "\n|\n|"));) {
        bool alone = !p[4] || p[4] == '\n';
        any |= alone;
        for (p++; alone && p[0] == '|' && (!p[1] || p[1] == '\n'); p += p[1] ? 2 : 1)
            *p = ' ';
    }
    return any;
}

/* Whether a header's code may start at `tokens`, which are two. */
static bool starts_code(const tv_token tokens[2])
{
    return tokens->starts_line &&
           (tv_starts_directive(tokens)
                ? tv_token_among(&tokens[1], "pragma include if ifdef ifndef define")
                : tv_token_among(tokens, "template namespace struct using"));
}

/* Lines such as "144 lines" and "5.0 KiB" above the code. They cannot be the start of a declaration
 * or a macro, or part of a list that another file includes. */
static bool blank_heading(tv_source *source)
{
    tv_lexer lexer = {source, TV_CXX, 0};
    tv_token tokens[2] = {tv_lex(&lexer)};
    tokens[1] = tv_lex(&lexer);
    if (starts_code(tokens) || tv_starts_directive(tokens) ||
        tv_may_call_macro((tv_run){tokens, 2}) ||
        tv_token_among(tokens, "inline extern export typedef static const constexpr"))
        return false;
    size_t length = 0;
    for (; !starts_code(tokens); tokens[0] = tokens[1], tokens[1] = tv_lex(&lexer)) {
        if (tokens->kind == TV_TOKEN_END || tv_token_among(tokens, "; { } ="))
            return false;
        length = tokens->at.offset + tokens->at.length;
    }
    if (!strchr(source->text + length, ';'))
        return false;
    tv_blank((char *)source->text, length);
    return true;
}

bool tv_blank_page_text(tv_source *source)
{
    bool rules = blank_table_rules((char *)source->text);
    return blank_heading(source) || rules;
}
