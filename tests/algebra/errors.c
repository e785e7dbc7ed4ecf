/* Error codes, and recovery from errors. */
#include "algebra/notation/scope.h"
#include "tests/support/support.h"

static tv_diagnostic error_of(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    cr_assert_null(tv_evaluate_text(cx, &tv_algebra_scope, "<test>", expression), "%s", expression);
    return tv_take_error(cx);
}

Test(errors, an_error_carries_its_code)
{
    cr_assert_eq(error_of("(2,3):(1,2,3)").code, TV_E_INCONGRUENT);
    cr_assert_eq(error_of("enable_if_t<false>").code, TV_E_DISABLED);
    cr_assert_eq(error_of("size(nothing)").code, TV_E_UNKNOWN_NAME);
    cr_assert_eq(error_of("values(?:1)").code, TV_E_OTHER); /* its text has the word "unknown" */
}

Test(errors, raising_a_taken_error_again_keeps_all_of_it)
{
    tv_ctx *cx = tv_test_ctx();
    tv_diagnostic error = error_of("size(nothing)");
    cr_assert_eq(tv_error_code(cx), TV_E_OTHER);
    tv_reraise(cx, error);
    cr_assert_eq(tv_error_code(cx), TV_E_UNKNOWN_NAME);
    cr_assert_eq(tv_ctx_status(cx), TV_INVALID);
    cr_assert_eq(cx->error_at.offset, strlen("size("));
    ASSERT_TEXT(tv_error(cx), error.message);
}

Test(errors, recovery_forgets_every_error_but_a_limit)
{
    tv_ctx *cx = tv_test_ctx();
    cr_assert(tv_recover(cx));
    for (tv_status status = TV_INVALID; status <= TV_UNSOUND; status++) {
        tv_raise_code(cx, status, TV_E_DISABLED, TV_NOWHERE, "wrong");
        cr_assert(tv_recover(cx) && !tv_error(cx) && tv_error_code(cx) == TV_E_OTHER);
    }
    tv_exceed(cx, "too much");
    cr_assert_not(tv_recover(cx));
    cr_assert_eq(tv_ctx_status(cx), TV_LIMIT);
    ASSERT_TEXT(tv_error(cx), "too much");
    tv_clear_error(cx);
    ASSERT_OK(cx);
}
