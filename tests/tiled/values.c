#include "tests/tiled/values.h"

#include "verify/library.h"
#include "verify/plans/judge_plan.h"

const tv_value *value_of(const char *expression)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    if (!library)
        library = tv_library_open(cx, &(tv_library_options){0});
    ASSERT_OK(cx);
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, library->scope, "<test>", expression);
}

const char *text_of(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    const char *text = tv_value_text(cx, value_of(expression));
    if (!tv_failed(cx))
        return text;
    text = tv_take_error(cx).message;
    return tv_format(cx, "error: %s", text);
}

const tv_plan_spec *spec_of(const char *expression)
{
    const tv_plan_spec *spec =
        tv_as_object(tv_test_ctx(), value_of(expression), &tv_plan_spec_class);
    ASSERT_OK(tv_test_ctx());
    return spec;
}

const tv_result *judged(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    tv_result *result = tv_result_of_spec(cx, spec_of(expression));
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
