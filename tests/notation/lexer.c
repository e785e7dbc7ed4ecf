#include "algebra/notation/lexer.h"

#include "tests/support/support.h"

/* The tokens, with `|` between them, or a line break before one that starts a line. */
static const char *lexed(tv_dialect dialect, const char *text)
{
    tv_ctx *cx = tv_test_ctx();
    tv_lexer lexer = {tv_source_of(cx, "test", text, strlen(text)), dialect};
    tv_text out = {.cx = cx};
    for (tv_token t = tv_lex(&lexer); t.kind != TV_TOKEN_END; t = tv_lex(&lexer)) {
        tv_put(&out, !out.length ? "" : t.starts_line ? "\n" : "|");
        tv_put_bytes(&out, t.text, t.length);
    }
    return tv_string(&out);
}

Test(lexer, reads_cxx)
{
    ASSERT_TEXT(lexed(TV_CXX, "a::b<c<1'000u>>=x->y..."), "a|::|b|<|c|<|1'000u|>|>|=|x|->|y|...");
    ASSERT_TEXT(lexed(TV_CXX, "#define A \\\n 1 // x \\\n y\nb /*\n*/ c"), "#|define|A|1\nb|c");
    ASSERT_TEXT(lexed(TV_CXX, "\"a\\\"}\" '}' R\"x(\")x\" 1e+3"),
                "\"a\\\"}\"|'}'|R\"x(\")x\"|1e+3");
    ASSERT_TEXT(lexed(TV_CXX, "it's\nb /* open"), "it|'|s\nb|/* open");
}

Test(lexer, reads_pasted_expressions)
{
    ASSERT_TEXT(lexed(TV_EXPRESSIONS, "1..4 2**3 # note\nx"), "1|..|4|2|**|3\nx");
    ASSERT_TEXT(lexed(TV_EXPRESSIONS, "4\u00A0:\u22122 \u2218 \u201Ca b\u201D"),
                "4|:|-|2|o|\u201Ca b\u201D");
}
