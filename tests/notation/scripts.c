#include "algebra/notation/script.h"
#include "base/source.h"
#include "tests/support/support.h"

/* What each statement gives, between bars; an error is "!LINE". */
static const char *outcomes(const char *text)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_script *script =
        tv_script_parse(cx, &tv_algebra_scope, tv_source_of(cx, "test.tv", text, strlen(text)));
    if (!script)
        return tv_take_error(cx).message;
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < script->count; i++) {
        const tv_value *value = tv_script_value(cx, &script->entries[i]);
        tv_diagnostic error = tv_take_error(cx);
        tv_put(&out, i ? "|" : "");
        if (error.message)
            tv_printf(&out, "!%zu", tv_span_line(error.at));
        else if (value)
            tv_put_value(&out, value);
    }
    return tv_string(&out);
}

Test(scripts, a_statement_ends_with_its_line_or_a_semicolon)
{
    ASSERT_TEXT(outcomes("1; 2\n\n# three\n4;;\n"), "1|2|4");
    ASSERT_TEXT(outcomes("coalesce(\n(2,4):(1,2)\n)\n-1"), "8:1|-1");
    ASSERT_TEXT(outcomes("a =\n  8:1\na\n  .compose(2:4)"), "8:1|2:4");
    ASSERT_TEXT(outcomes("using namespace cute;\nimport cutlass\nfrom pycute import *\n5"), "5");
}

Test(scripts, an_open_bracket_does_not_swallow_the_next_statements)
{
    ASSERT_TEXT(outcomes("size((4,8):(8,1)\nsize(8:1)\n(2,3)"), "!1|8|(2,3)");
    ASSERT_TEXT(outcomes("make_shape(4,\nsize(8:1)\n3"), "!1|8|3");
}

Test(scripts, a_name_means_its_latest_earlier_definition)
{
    ASSERT_TEXT(outcomes("n = 2\nm = n + 1\nn = n * 10\n(m, n)"), "2|3|20|(3,20)");
    ASSERT_TEXT(outcomes("a = a"), "!1");
    ASSERT_TEXT(outcomes("shape = (4,8)\nshape(make_layout(shape))"), "(4,8)|(4,8)");
}

Test(scripts, definitions_take_parameters_with_defaults)
{
    ASSERT_TEXT(outcomes("Row<M, N = M> = (M,N):(N,1)\nRow<2,3>\nRow<4>\nRow<>\nRow<1,2,3>"),
                "|(2,3):(3,1)|(4,4):(4,1)|!4|!5");
}

Test(scripts, a_later_format_is_an_error)
{
    ASSERT_TEXT(outcomes("# a comment\nformat 1\n7"), "7");
    ASSERT_HAS(outcomes("format 2\n7"), "this file has format 2, but this release reads format 1");
}

/* Definitions are evaluated at each use, so this asks for 2^60 steps. */
Test(scripts, a_chain_of_doublings_reaches_the_step_limit)
{
    tv_ctx *cx = tv_test_ctx();
    tv_text text = {.cx = cx};
    tv_put(&text, "a = 1\n");
    for (int i = 0; i < 60; i++)
        tv_put(&text, "a = a + a\n");
    const tv_source *source = tv_source_of(cx, "test.tv", text.data, text.length);
    const tv_script_entry *last = &tv_script_parse(cx, &tv_algebra_scope, source)->entries[60];
    tv_spend(cx, TV_MAX_STEPS - 100000); /* to keep the test short */
    tv_evaluate(cx, last->scope, last->statement.expression);
    cr_assert_eq(cx->status, TV_LIMIT);
}
