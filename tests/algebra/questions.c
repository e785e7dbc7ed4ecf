/* The questions, tables and fitting, against brute force. Witnesses must be the smallest. */
#include "algebra/fit.h"
#include "tests/algebra/calls.h"

static const tv_layout *any_layout(tv_ctx *cx, tv_random *r)
{
    if (tv_random_one_in(r, 3))
        return random_swizzled(cx, r, 64, tv_random_one_in(r, 2));
    if (tv_random_one_in(r, 2))
        return random_layout(cx, r, 96);
    tv_mode modes[4];
    for (size_t i = 0; i < TV_COUNT(modes); i++) {
        modes[i].shape = tv_int_of(tv_random_in(r, 1, 4));
        modes[i].stride = tv_int_of(tv_random_in(r, -12, 30));
    }
    return tv_layout_of(cx, modes, TV_COUNT(modes));
}

/* The verdict and the witness: "holds", or such as "0 4 _". */
static const char *summary(tv_ctx *cx, tv_answer answer)
{
    if (answer.verdict != TV_REFUTED)
        return answer.verdict == TV_HOLDS ? "holds" : answer.why;
    return tv_format(cx, "%s %s %s", answer.index ? tv_tuple_text(cx, answer.index) : "_",
                     answer.other_index ? tv_tuple_text(cx, answer.other_index) : "_",
                     answer.value ? tv_tuple_text(cx, answer.value) : "_");
}

static const char *first_collision(tv_ctx *cx, tv_table t)
{
    for (size_t j = 0; j < t.count; j++)
        for (size_t i = 0; i < j; i++)
            if (t.at[i] == t.at[j])
                return tv_format(cx, "%zu %zu %" PRId64, i, j, t.at[i]);
    return "holds";
}

static const char *first_gap(tv_ctx *cx, tv_table t, int64_t count)
{
    for (int64_t v = 0; v < count; v++) {
        size_t i = 0;
        while (i < t.count && t.at[i] != v)
            i++;
        if (i == t.count)
            return tv_format(cx, "_ _ %" PRId64, v);
    }
    return "holds";
}

static const char *first_difference(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    int64_t i = 0;
    while (i < size_of(a) && i < size_of(b) && value_at(a, i) == value_at(b, i))
        i++;
    return i == size_of(a) && i == size_of(b) ? "holds" : tv_format(cx, "%" PRId64 " _ _", i);
}

static void expect(tv_ctx *cx, const tv_layout *a, tv_answer answer, const char *wanted)
{
    if (!tv_equal(summary(cx, answer), wanted))
        cr_assert_fail("%s: %s, not %s", tv_layout_text(cx, a), summary(cx, answer), wanted);
}

Test(questions, agree_with_brute_force)
{
    tv_ctx *cx = tv_ctx_new();
    for (uint64_t seed = 0; seed < tv_test_rounds(3000); seed++, tv_ctx_reset(cx)) {
        tv_random r = {seed};
        const tv_layout *a = any_layout(cx, &r), *b = any_layout(cx, &r);
        tv_table t = tv_tabulate(cx, a);
        for (int64_t i = 0; i < size_of(a); i++)
            if (t.at[i] != value_at(a, i) || t.at[i] != tv_at(cx, a, tv_int_of(i)).word)
                cr_assert_fail("%s at %" PRId64, tv_layout_text(cx, a), i);

        int64_t count = tv_random_in(&r, 0, size_of(a) + 1);
        const char *collision = first_collision(cx, t);
        expect(cx, a, tv_is_injective(cx, a), collision);
        expect(cx, a, tv_covers(cx, a, tv_tuple_int64(cx, count)), first_gap(cx, t, count));
        expect(cx, a, tv_is_bijective(cx, a),
               tv_equal(collision, "holds") ? first_gap(cx, t, size_of(a)) : collision);
        const tv_layout *others[] = {b, tv_coalesce(cx, a), tv_with_outer(cx, a, b->outer)};
        for (size_t i = 0; i < TV_COUNT(others); i++)
            expect(cx, a, tv_same_function(cx, a, others[i]), first_difference(cx, a, others[i]));
    }
    tv_ctx_free(cx);
}

Test(fit, finds_the_coalesced_layout_and_no_other)
{
    tv_ctx *cx = tv_ctx_new();
    for (uint64_t seed = 0; seed < tv_test_rounds(2000); seed++, tv_ctx_reset(cx)) {
        tv_random r = {seed};
        const tv_layout *a = random_layout(cx, &r, 48), *b = random_layout(cx, &r, 12);
        const tv_layout *both = TV_LAYOUT(cx, a, b);
        tv_table t = tv_tabulate(cx, both);
        size_t rows = (size_t)size_of(a), columns = (size_t)size_of(b);
        ASSERT_TEXT(tv_layout_text(cx, tv_fit(cx, t.at, t.count)),
                    tv_layout_text(cx, tv_coalesce(cx, both)));
        ASSERT_TEXT(tv_layout_text(cx, tv_fit_2d(cx, t.at, rows, columns)),
                    tv_layout_text(cx, TV_LAYOUT(cx, tv_coalesce(cx, a), tv_coalesce(cx, b))));

        t.at[tv_random_in(&r, 0, (int64_t)t.count - 1)] += 1;
        const tv_layout *fits[] = {tv_fit(cx, t.at, t.count), tv_fit_2d(cx, t.at, rows, columns)};
        for (size_t i = 0; i < 2 * t.count; i++)
            if (fits[i % 2] && value_at(fits[i % 2], (int64_t)i / 2) != t.at[i / 2])
                cr_assert_fail("seed %" PRIu64 ": a changed table still fits", seed);
        ASSERT_OK(cx);
    }
    cr_assert_null(tv_fit(cx, (int64_t[]){0, INT64_MAX, -2}, 3));
    tv_ctx_free(cx);
}

Test(questions, are_decided_on_modes)
{
    tv_ctx *cx = tv_test_ctx();
    tv_mode modes[8];
    tv_int stride = tv_int_of(1);
    for (size_t i = 0; i < 8; i++) { /* 2^100 elements, in another order */
        modes[i * 3 % 8] = (tv_mode){tv_int_of(i % 2 ? 1 << 12 : 1 << 13), stride};
        stride = tv_int_mul(cx, stride, modes[i * 3 % 8].shape);
    }
    const tv_layout *a = tv_layout_of(cx, modes, 8);
    expect(cx, a, tv_is_bijective(cx, a), "holds");
    expect(cx, a, tv_covers(cx, a, tv_tuple_of(cx, tv_int_add(cx, stride, tv_int_of(1)))),
           "_ _ 1267650600228229401496703205376");
    const tv_layout *identity = tv_leaf(cx, stride, tv_int_of(1));
    expect(cx, a, tv_same_function(cx, tv_composition(cx, a, tv_right_inverse(cx, a)), identity),
           "holds");

    modes[5].stride = tv_int_sub(cx, modes[5].stride, tv_int_of(1));
    tv_answer no = tv_is_injective(cx, a = tv_layout_of(cx, modes, 8));
    cr_assert(no.verdict == TV_REFUTED && tv_int_lt(no.index->value, no.other_index->value));
    cr_assert(tv_int_eq(tv_at(cx, a, no.index->value), tv_at(cx, a, no.other_index->value)));
}

/* Leaves of size 2 with random strides are the subset-sum problem. */
Test(questions, are_undecided_past_the_budget)
{
    tv_ctx *cx = tv_test_ctx();
    tv_random r = {1};
    tv_mode modes[40];
    for (size_t i = 0; i < TV_COUNT(modes); i++)
        modes[i] = (tv_mode){tv_int_of(2), tv_int_of((int64_t)(tv_random_word(&r) >> 8))};
    tv_answer answer = tv_is_injective(cx, tv_layout_of(cx, modes, 40));
    cr_assert(answer.verdict == TV_UNDECIDED);
    ASSERT_HAS(answer.why, "budget");
    ASSERT_OK(cx);
}

/* Twenty leaves of size 2 with unrelated strides are a subset-sum problem, which exceeds the
 * solver's budget. The last stride is the sum of the first two, so the last leaf's first step is
 * the first repeat. */
Test(questions, what_the_solver_cannot_decide_is_enumerated)
{
    tv_ctx *cx = tv_test_ctx();
    tv_random r = {1};
    tv_mode modes[20];
    for (size_t i = 0; i < TV_COUNT(modes); i++)
        modes[i] = (tv_mode){tv_int_of(2), tv_int_of(tv_random_in(&r, 1LL << 50, 1LL << 51))};
    modes[19].stride = tv_int_add(cx, modes[0].stride, modes[1].stride);
    ASSERT_TEXT(summary(cx, tv_is_injective(cx, tv_layout_of(cx, modes, TV_COUNT(modes)))),
                tv_format(cx, "3 524288 %s", tv_int_text(cx, modes[19].stride)));
}
