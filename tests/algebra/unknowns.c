/* What is said of unknowns must be true of every value that they may have. */
#include "tests/algebra/calls.h"

/* Whether `value` is one of those that `a` may be. */
static bool admits(tv_int a, int64_t value)
{
    return tv_int_has(a, TV_UNKNOWN_INT) ? value % a.word == 0 : tv_int_is(a, value);
}

static tv_int random_number(tv_ctx *cx, tv_random *r, int64_t least, int64_t *value)
{
    static const int64_t divisors[] = {1, 2, 3, 4, 6, 8, 16};
    int64_t divisor = TV_RANDOM_OF(r, divisors);
    *value = divisor * tv_random_in(r, least, 3);
    return tv_random_one_in(r, 2)   ? tv_int_unknown(cx, tv_int_of(divisor))
           : tv_random_one_in(r, 2) ? tv_int_runtime(*value)
                                    : tv_int_of(*value);
}

Test(unknowns, arithmetic_keeps_only_true_divisors)
{
    tv_ctx *cx = tv_ctx_new();
    size_t with_divisor = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(20000); seed++) {
        tv_ctx_reset(cx);
        tv_random r = {seed};
        tv_int_op op = (tv_int_op)(seed % (TV_INT_CEIL_DIV + 1));
        int64_t x, y;
        tv_int a = random_number(cx, &r, -3, &x), b = random_number(cx, &r, -3, &y);
        cr_assert(admits(tv_int_min(a, b), x < y ? x : y) &&
                  admits(tv_int_max(a, b), x < y ? y : x));
        cr_assert((!tv_int_lt(a, b) || x < y) && (!tv_int_eq(a, b) || x == y));
        tv_int exact = tv_int_apply(cx, op, tv_int_of(x), tv_int_of(y));
        tv_int result = tv_int_apply(cx, op, a, b);
        if (tv_failed(cx) || !tv_int_fits(exact))
            continue;
        cr_assert(admits(result, exact.word), "%s (%d) op %d %s (%d) is not %s", tv_int_text(cx, a),
                  (int)x, op, tv_int_text(cx, b), (int)y, tv_int_text(cx, result));
        cr_assert(!tv_int_divides(cx, a, b) || (x ? y % x == 0 : !y));
        with_divisor += !tv_int_is_known(result) && result.word > 1;
    }
    cr_assert_gt(with_divisor, 1000);
    tv_ctx_free(cx);
}

/* A quarter of the positive numbers become unknown, with themselves or 1 as the divisor. */
static tv_int forgotten(tv_ctx *cx, tv_int number, bool is_size, void *r)
{
    (void)is_size;
    if (number.word < 1 || !tv_random_one_in(r, 4))
        return number;
    return tv_int_unknown(cx, tv_random_one_in(r, 4) ? tv_int_of(1) : number);
}

static tv_int substituted(tv_ctx *cx, tv_int number, bool is_size, void *r)
{
    (void)cx, (void)is_size;
    return tv_int_is_known(number) ? number : tv_int_runtime(number.word * tv_random_in(r, 1, 4));
}

static bool admits_leaves(tv_modes general, tv_modes instance)
{
    for (size_t i = 0; i < general.count; i++)
        if (!admits(general.at[i].shape, instance.at[i].shape.word) ||
            (!admits(general.at[i].stride, instance.at[i].stride.word) &&
             instance.at[i].shape.word > 1))
            return false;
    return true;
}

static bool admits_values(tv_ctx *cx, const tv_layout *general, const tv_layout *instance)
{
    for (int64_t i = 0; i < size_of(instance) && i < 64; i++)
        if (!admits(tv_at(cx, general, tv_int_of(i)), value_at(instance, i)))
            return false;
    return admits(tv_size(cx, general), size_of(instance));
}

/* A substitution is given as run-time values, so that CuTe takes the same steps on it. Only where
 * the DSL merges a mode that C++ does not, or the reverse, do the two results nest differently. */
static size_t check_substitutions(tv_ctx *cx, const call *c, tv_random *r)
{
    const char *text = call_text(cx, c);
    const tv_layout *general = run_call(cx, c);
    bool proved = general && !cx->warning_count;
    size_t compared = 0;
    for (int round = 0; general && round < 4; round++) {
        tv_keep_warnings(cx, 0);
        call instance = changed_call(cx, *c, substituted, r);
        const tv_layout *result = run_call(cx, &instance);
        tv_diagnostic error = tv_take_error(cx);
        if (error.status == TV_INVALID ||
            (result && result->leaves != general->leaves && cx->warning_count))
            continue;
        const char *failure = error.status        ? error.message
                              : cx->warning_count ? tv_warning(cx, 0)
                                                  : NULL;
        if (proved && failure)
            cr_assert_fail("%s has no warning, but for %s: %s", text, call_text(cx, &instance),
                           failure);
        if (failure)
            continue;
        bool true_of_it = result->leaves == general->leaves
                              ? admits_leaves(tv_leaves(cx, general), tv_leaves(cx, result))
                              : admits_values(cx, general, result);
        cr_assert(true_of_it, "%s is %s, but %s is %s", text, tv_layout_text(cx, general),
                  call_text(cx, &instance), tv_layout_text(cx, result));
        compared++;
    }
    return compared;
}

Test(unknowns, results_and_laws_hold_for_each_substitution)
{
    tv_ctx *cx = tv_ctx_new();
    tv_ctx_set_as_cute(cx, true);
    for (size_t i = 0; i < operation_count; i++) {
        size_t compared = 0;
        for (uint64_t seed = 0; seed < tv_test_rounds(200); seed++) {
            tv_ctx_reset(cx);
            tv_random r = {~seed};
            call c = changed_call(cx, random_call(cx, &operations[i], seed), forgotten, &r);
            compared += check_substitutions(cx, &c, &r);
        }
        cr_assert_gt(compared, 40, "%s", operations[i].name);
    }
    tv_ctx_free(cx);
}
