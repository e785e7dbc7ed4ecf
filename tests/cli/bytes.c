/* Source text that is not valid UTF-8: it is taken as bytes, and all output is valid. */
#include "base/source.h"
#include "base/utf8.h"
#include "cli/terminal.h"
#include "tests/support/support.h"

/* Jansson's validator shares no code with ours. */
static void assert_valid(const char *text)
{
    json_t *string = json_string(text);
    cr_assert_not_null(string, "not UTF-8: %s", text);
    json_decref(string);
}

Test(bytes, latin_1_in_a_comment_or_a_waiver_is_harmless)
{
    const char *script = tv_test_file("a.tv", "# caf\xE9\n# tvcheck: allow(hole) \x93na\xEFve\x94\n"
                                              "Gaps = copy_trait((2,32):(64,1), (2,32):(64,1))\n");
    static const char *const formats[] = {"text", "json", "junit", "sarif", "github", "html"};
    for (size_t i = 0; i < TV_COUNT(formats); i++)
        assert_valid(
            OUTPUT_OF(TVCHECK("verify", "--strict", "-v", "--format", formats[i], script), 0));
    ASSERT_HAS(TVCHECK("verify", "--format", "json", script).out, "\uFFFDna\uFFFDve\uFFFD");
}

Test(bytes, latin_1_in_an_expression_is_an_error_that_names_the_byte)
{
    tv_test_run run = TVCHECK("eval", "/* \xA9\xA9 \xC3\xA9 */ (4,\xA0"
                                      "8)");
    ASSERT_EXIT(run, 2);
    ASSERT_TEXT(run.err,
                "<argument>:1:15: error: the byte 0xA0 is not UTF-8; save the text as UTF-8\n"
                "    1 | /* \uFFFD\uFFFD \u00E9 */ (4,\uFFFD8)\n"
                "      |               ^\n");
}

/* Long lines are cropped, so the pieces include runs that have no start of a character. */
Test(bytes, the_caret_stands_under_its_character_among_any_bytes)
{
    static const char *const pieces[] = {"a",
                                         "\t",
                                         "\x80",
                                         "\x80\x80\x80\x80\x80",
                                         "\xC3",
                                         "\xC3\xA9",
                                         "\xE2\x80",
                                         "\xF0\x9F\x98\x80",
                                         "\xED\xA0\x80",
                                         "\xFF"};
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(500); seed++) {
        tv_random r = {seed};
        tv_text text = {.cx = cx}, out = {.cx = cx};
        tv_put(&text, "first\n");
        for (int64_t i = 0, count = tv_random_in(&r, 1, 200), at = tv_random_in(&r, 0, count - 1);
             i < count; i++)
            tv_put(&text, i == at ? "@" : seed % 8 ? TV_RANDOM_OF(&r, pieces) : "\x80");
        tv_span at = {tv_source_of(cx, "f", text.data, text.length),
                      (uint32_t)strcspn(text.data, "@"), 1};
        tv_put_excerpt(&out, false, at, TV_RED);
        assert_valid(tv_string(&out));
        tv_strings lines = tv_test_split(tv_string(&out), '\n');
        size_t column = 0;
        for (const char *p = lines.at[0]; *p && *p != '@'; p++)
            column += !tv_utf8_continues(*p);
        ASSERT_TEXT(lines.at[1], tv_format(cx, "      |%*s^", (int)column - 7, ""));
        tv_ctx_reset(cx);
    }
}
