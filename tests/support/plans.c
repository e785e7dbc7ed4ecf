#include "tests/support/plans.h"

#include "verify/library.h"

const tv_value *tv_test_value(const char *expression)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    if (!library)
        library = tv_library_open(cx, &(tv_library_options){0});
    ASSERT_OK(cx);
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, library->scope, "<test>", expression);
}

const tv_plan_spec *tv_test_spec(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_plan_spec *spec = tv_as_object(cx, tv_test_value(expression), &tv_plan_spec_class);
    ASSERT_OK(cx);
    return spec;
}

const tv_simulation *tv_test_simulate(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_simulation *simulation = tv_simulate(cx, tv_lower(cx, tv_test_spec(expression)));
    ASSERT_OK(cx);
    return simulation;
}
