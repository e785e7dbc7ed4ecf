/* Every public call, on numbers of every kind in every place: a result, or an error with a cause.
 */
#include "tests/algebra/calls.h"

static tv_int any_kind(tv_ctx *cx, tv_int number, bool is_size, void *r)
{
    switch (tv_random_in(r, 0, is_size ? 11 : 7)) {
    case 0:
        return tv_int_at_runtime(cx, number);
    case 1:
        return tv_int_unknown(cx, number.word ? number : tv_int_of(1));
    case 2:
    case 3:
    case 4:
        if (is_size)
            return number;
        number = tv_random_one_in(r, 4) ? tv_int_fraction(cx, number, tv_int_of(2))
                                        : any_kind(cx, number, false, r);
        return tv_int_basis(cx, number, (size_t)tv_random_in(r, 0, 1));
    default:
        return number;
    }
}

static void expect_answer(tv_ctx *cx, tv_answer answer, const tv_layout *a)
{
    tv_diagnostic error = tv_take_error(cx);
    cr_assert_eq(answer.verdict == TV_UNDECIDED, error.status == TV_INVALID, "%s",
                 tv_layout_text(cx, a));
    cr_assert(answer.verdict == TV_UNDECIDED || !tv_layout_holds(a, TV_UNKNOWN_INT));
}

Test(kinds, each_call_gives_a_layout_that_parses_back_or_an_error)
{
    tv_ctx *cx = tv_ctx_new();
    size_t results = 0, errors = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(4000); seed++) {
        tv_ctx_reset(cx);
        const operation *op = &operations[seed % operation_count];
        call c = random_call(cx, op, seed);
        if (c.a->outer || c.b->outer) /* no layout with basis strides can be given a swizzle */
            continue;
        c = changed_call(cx, c, any_kind, &(tv_random){seed});
        const char *text = call_text(cx, &c);
        expect_answer(cx, tv_is_injective(cx, c.a), c.a);
        expect_answer(cx, tv_is_bijective(cx, c.a), c.a);
        expect_answer(cx, tv_same_function(cx, c.a, c.a), c.a);
        const tv_layout *r = run_call(cx, &c);
        cr_assert_neq(tv_ctx_status(cx), TV_LIMIT, "%s: %s", text, tv_error(cx));
        cr_assert_eq(!r, tv_failed(cx), "%s", text);
        if (r)
            cr_assert(tv_layout_equal(r, tv_parse_layout(cx, tv_layout_text(cx, r))), "%s", text);
        else
            ASSERT_LACKS(tv_error(cx), "NULL");
        ++*(r ? &results : &errors);
    }
    cr_assert(results > 500 && errors > 500);
    tv_ctx_free(cx);
}
