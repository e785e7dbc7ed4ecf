/* The catalog's MMAs, against the models and against the installed CUTLASS. */
#include "tests/support/support.h"
#include "verify/traits/infer.h"
#include "verify/traits/judge.h"

static const tv_trait *named(const char *text)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    library = library ? library : tv_library_open(cx, &(tv_library_options){0});
    tv_reset_steps(cx);
    return tv_object_if(tv_evaluate_text(cx, library->scope, "op", text), &tv_trait_class);
}

static const tv_result *judged(const tv_trait *trait)
{
    tv_result *result = tv_result_of_trait(tv_test_ctx(), trait);
    tv_judge_trait(tv_test_ctx(), result, NULL);
    return result;
}

/* CuTe sometimes wraps a mode in a tuple of one. */
static void assert_same_layouts(const tv_trait *ours, const tv_trait *theirs)
{
    tv_ctx *cx = tv_test_ctx();
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *a = tv_get_layout(ours, id), *b = tv_get_layout(theirs, id);
        cr_assert(a && b ? tv_layout_equal(tv_flatten(cx, TV_LAYOUT(cx, a)),
                                           tv_flatten(cx, TV_LAYOUT(cx, b))) ||
                               tv_same_function(cx, a, b).verdict == TV_HOLDS
                         : a == b,
                  "%s of %s", tv_member_name(id), ours->name);
    }
    ASSERT_TEXT(tv_tuple_text(cx, ours->mma.shape_mnk), tv_tuple_text(cx, theirs->mma.shape_mnk));
}

static void assert_same_fragments(const tv_trait *ours, const tv_trait *theirs)
{
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++) {
        const tv_frg_type *a = ours->mma.fragments[i], *b = theirs->mma.fragments[i];
        cr_assert(!a || (b && a->kind == b->kind && a->mn_major == b->mn_major &&
                         a->ctas == b->ctas && a->duplicated == b->duplicated &&
                         a->non_interleaved == b->non_interleaved),
                  "%s of %s", tv_frg_type_name(i), ours->name);
    }
}

/* The headers of the further values of N repeat these, and take four times as long. */
Test(mma_catalog, has_each_op_of_cutlass_that_a_model_passes)
{
    static const char *const headers[] = {"61",
                                          "70",
                                          "75",
                                          "80",
                                          "89",
                                          "90",
                                          "90_gmma",
                                          "100",
                                          "120",
                                          "120_sparse",
                                          "90_gmma_sparse"};
    tv_ctx *cx = tv_test_ctx();
    tv_reader *reader = tv_reader_new(cx, &(tv_reader_options){0});
    size_t all = 0, on_model = 0, compared = 0;
    for (size_t h = 0; h < TV_COUNT(headers); h++) {
        tv_traits traits = tv_read_traits(
            reader,
            tv_test_cutlass_path(tv_format(cx, "cute/atom/mma_traits_sm%s.hpp", headers[h])));
        for (size_t i = 0; i < traits.count; i++, all++) {
            const tv_trait *theirs = traits.at[i];
            const tv_result *result = judged(theirs);
            on_model += result->evidence[TV_BY_MODEL];
            if (result->outcome != TV_RESULT_PASS || !result->evidence[TV_BY_MODEL] ||
                (theirs->instance && !strchr(theirs->op.cxx_name, '<'))) /* it takes no arguments */
                continue;
            const tv_trait *ours = named(theirs->op.cxx_name);
            ASSERT_OK(cx);
            assert_same_layouts(ours, theirs);
            assert_same_fragments(ours, theirs);
            compared++;
        }
    }
    cr_assert(compared > 800 && 100 * on_model >= 95 * all, "%zu, %zu of %zu", compared, on_model,
              all);
}

Test(mma_catalog, every_width_of_wgmma_passes_and_is_what_infer_writes)
{
    static const char *const forms[] = {
        "SM90_64x%dx16_F16F16F16_RS", "SM90_64x%dx8_F32TF32TF32_RS_TN",
        "GMMA_64x%dx16_F32TF32TF32_RS_TN<1, 1, SparseSel::One>", "GMMA_64x%dx64_F32E5M2E4M3_SS_TN"};
    tv_ctx *cx = tv_test_ctx();
    for (int n = 8; n <= 256; n += 8) {
        const char *form = forms[n / 8 % 4], *digits = strchr(form, '%');
        const char *name = tv_format(cx, "%.*s%d%s", (int)(digits - form), form, n, digits + 2);
        const tv_result *result = judged(named(name));
        cr_assert(result->outcome == TV_RESULT_PASS && result->evidence[TV_BY_MODEL], "%s", name);
        assert_same_layouts(named(name), tv_infer(cx, name, &(tv_infer_options){0}).trait);
    }
}

Test(mma_catalog, a_name_that_cute_lacks_says_why)
{
    static const char *const rows[][2] = {
        {"SM90_64x12x16_F32F16F16_SS", "N is a multiple of 8"},
        {"SM80_16x8x32_F32F16F16F32_TN", "has no shape m16n8k32"},
        {"SM90_16x8x16_F32F16F16F32_TN", "did you mean 'SM80_16x8x16_F32F16F16F32_TN'"},
        {"SM90_64x8x16_F32F16F16_RS<GMMA::Major::MN, GMMA::Major::K>", "cannot be transposed"},
        {"SM100_MMA_F16BF16_SS<half_t>", "needs the template arguments <a_type, b_type, c_type, M"},
        {"SM100_MMA_F16BF16_SS<half_t, half_t, float, 96, 8>", "M is 96"},
        {"XE_DPAS_TT<9, float, half_t>", "M is 1 to 8"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        cr_assert_null(named(rows[i][0]), "%s", rows[i][0]);
        ASSERT_HAS(tv_take_error(tv_test_ctx()).message, rows[i][1]);
    }
}
