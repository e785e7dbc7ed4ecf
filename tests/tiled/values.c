#include "tests/tiled/values.h"

#include "verify/plans/judge_plan.h"

const char *text_of(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    const char *text = tv_value_text(cx, tv_test_value(expression));
    if (!tv_failed(cx))
        return text;
    text = tv_take_error(cx).message;
    return tv_format(cx, "error: %s", text);
}

const tv_result *judged(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    tv_result *result = tv_result_of_spec(cx, tv_test_spec(expression));
    tv_judge_plan(cx, result, (tv_plan_options){.fixes = true});
    ASSERT_OK(cx);
    return result;
}

const char *rules_of(const tv_result *result)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < result->findings.count; i++)
        tv_printf(&out, "%s%s", i ? " " : "", result->findings.at[i]->rule->name);
    return tv_string(&out);
}
