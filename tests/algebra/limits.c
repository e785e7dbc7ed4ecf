/* Operations at the edges: integers wider than a word, and memory that runs out. */
#include "tests/algebra/calls.h"

static const tv_layout *stretched(tv_ctx *cx, const tv_layout *a, tv_int factor)
{
    if (!a || !a->depth)
        return a ? tv_leaf(cx, a->leaf.shape, tv_int_mul(cx, a->leaf.stride, factor)) : NULL;
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, a->count);
    for (size_t i = 0; modes && i < a->count; i++)
        modes[i] = stretched(cx, a->modes[i], factor);
    return tv_layout_list(cx, modes, a->count);
}

/* Multiplying A's strides multiplies those of the result, and changes no verdict or witness. */
Test(limits, nothing_changes_across_the_width_of_a_word)
{
    const operation *ops[] = {operation_named("composition", "aB"),
                              operation_named("logical_divide", "aL")};
    tv_ctx *cx = tv_ctx_new(), *narrow = tv_ctx_new(), *wide = tv_ctx_new();
    for (uint64_t seed = 0; seed < tv_test_rounds(1500); seed++) {
        call c = random_call(cx, ops[seed % 2], seed), scaled = c;
        c.b = scaled.b = tv_with_outer(cx, c.b, NULL);
        tv_int factor =
            tv_int_sub(cx, tv_int_of(INT64_MAX >> seed % 7), tv_int_of(-(seed % 3 > 0)));
        scaled.a = stretched(cx, c.a, factor);
        ASSERT_TEXT(tv_is_injective(cx, scaled.a).verdict == TV_HOLDS
                        ? ""
                        : tv_tuple_text(cx, tv_is_injective(cx, scaled.a).other_index),
                    tv_tuple_text(cx, tv_is_injective(cx, c.a).other_index));
        const tv_layout *r = run_call(narrow, &c), *scaled_r = run_call(wide, &scaled);
        if (narrow->status != wide->status ||
            (r && !tv_layout_equal(stretched(cx, r, factor), scaled_r)))
            cr_assert_fail("%s", call_text(cx, &scaled));
        tv_ctx_reset(cx);
        tv_ctx_reset(narrow);
        tv_ctx_reset(wide);
    }
    tv_ctx_free(cx);
    tv_ctx_free(narrow);
    tv_ctx_free(wide);
}

/* The call's result or error, or NULL if it ran out of memory. */
static const char *outcome(tv_ctx *cx, const call *c, size_t limit, bool explained)
{
    tv_ctx *own = tv_ctx_new();
    tv_text steps = {.cx = own};
    own->explanation = explained ? &steps : NULL;
    tv_ctx_set_byte_limit(own, limit);
    tv_verdict verdict = tv_is_bijective(own, c->a).verdict;
    const tv_layout *r = run_call(own, c);
    cr_assert(!r == tv_failed(own));
    const char *text = own->status == TV_LIMIT ? NULL
                                               : tv_format(cx, "%d %s", verdict,
                                                           r ? tv_layout_text(cx, r) : own->error);
    tv_ctx_free(own);
    return text;
}

Test(limits, running_out_of_memory_is_only_ever_an_error)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(6) * operation_count; seed++) {
        call c = random_call(cx, &operations[seed % operation_count], seed);
        const char *got = NULL;
        for (size_t limit = 0; !got; limit += 24 + limit / 32)
            got = outcome(cx, &c, limit, seed % 2);
        ASSERT_TEXT(got, outcome(cx, &c, SIZE_MAX, false));
    }
}

Test(limits, null_arguments_are_errors)
{
    for (size_t i = 0; i < operation_count; i++) {
        tv_ctx *cx = tv_test_ctx();
        cr_assert_null(run_call(cx, &(call){&operations[i]}), "%s", operations[i].name);
        ASSERT_HAS(tv_error(cx), "NULL");
        cr_assert(tv_is_bijective(cx, NULL).verdict == TV_UNDECIDED);
        tv_clear_error(cx);
    }
}
