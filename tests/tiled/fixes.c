/* Fixes for tiled copies: the right one is offered, and each one passes. */
#include "tests/tiled/values.h"
#include "verify/fixes/copy_fixes.h"

static const char *change_of(const tv_result *result, const char *name)
{
    tv_facts changes = result->findings.count ? result->findings.at[0]->fix.changes : (tv_facts){0};
    TV_EACH (const tv_fact, fact, changes)
        if (tv_equal(fact->name, name))
            return fact->text ? fact->text : tv_int_text(tv_test_ctx(), fact->number);
    return "";
}

Test(fixes, name_what_to_change)
{
    static const char *const cases[][3] = {
        {TILED(VECTOR, "half_t", "(16,8):(8,1)", "(8,1)") ", gmem((128,64):(64,1))", "val_layout",
         "(1,8):(0,1)"},
        {TILED(VECTOR, "half_t", "(16,8):(8,1)", "(8,1)") ", gmem((128,32):(32,1))", "thr_layout",
         "(32,4):(4,1)"},
        {TILED(VECTOR, "half_t", "(16,8):(8,1)", "(8,1)") ", gmem((512,256):(256,1))", "val_layout",
         "(1,8):(0,1)"},
        {TILED(VECTOR, "half_t", "(16,8):(8,1)", "(1,4)") ", gmem((16,64):(64,1))", "val_layout",
         "(1,8):(0,1)"},
        {TILED("UniversalCopy<float>", "float", "(32,1)", "(1,1)") ", gmem((32,32):(32,1))",
         "thr_layout", "(1,32):(0,1)"},
        {ROWS(VECTOR) ", gmem((16,64,2):(68,1,1088))", "src", "(16,64,2):(72,1,1152)"},
        {ROWS(VECTOR) ", gmem((16,64):(?{div=6},1))", "src", "(16,64):(?{div=24},1)"},
        {ROWS(VECTOR) ", gmem((16,64):(68,1))", "ops",
         "UniversalCopy<uint64_t>, UniversalCopy<uint32_t>, UniversalCopy<half_t>"},
        {ROWS(VECTOR) ", gmem((16,64):(64,1), align=4)", "src_align", "16"},
        {ROWS(VECTOR) ", dst=smem(Sw<3,2,3> o 0 o (16,64):(64,1))", "dst",
         "Sw<3,3,3> o 0 o (16,64):(64,1)"},
        {ROWS(VECTOR) ", dst=smem((16,64):(64,1)), threads=256", "threads", "128"},
        {ROWS(VECTOR) ", dst=smem((10,64):(64,1))", "dst_extent", "(10,64)"},
        {ROWS(ASYNC) ", gmem((16,64):(64,1), extent=(16,60)), smem((16,64):(64,1))", "atom",
         "Copy_Atom<SM80_CP_ASYNC_CACHEALWAYS<uint64_t>,half_t>"},
        {OPERAND("A", "SM75_U32x4_LDSM_N") ", smem((16,16):(1,24))", "ops",
         "SM75_U16x8_LDSM_T, SM75_U16x4_LDSM_T, SM75_U16x2_LDSM_T, UniversalCopy<half_t>"},
        {OPERAND("B", "SM75_U32x4_LDSM_N") ", smem((16,16):(24,1))", "permutation", "(16,16,16)"},
        {OPERAND("C", "SM90_U16x4_STSM_T") ", dst=smem((16,8):(8,1))", "atom",
         "Copy_Atom<SM90_U32x2_STSM_N,half_t>"},
        /* Two faults at once. */
        {ROWS(VECTOR) ", dst=smem((16,64):(68,1)), threads=256", "dst", "(16,64):(72,1)"},
        {ROWS(VECTOR) ", dst=smem((16,64,2):(60,1,960))", "dst", "(16,64,2):(64,1,1024)"},
        /* A tiling that CuTe cannot vectorize would pass too. */
        {ROWS("AutoVectorizingCopy") ", gmem((16,64):(65,1))", "src", "(16,64):(72,1)"},
        {ROWS("AutoVectorizingCopy") ", gmem((17,64):(64,1))", "atom",
         "Copy_Atom<UniversalCopy<uint128_t>,half_t>"},
        {ROWS("AutoVectorizingCopyWithAssumedAlignment<256>") ", gmem((16,64):(64,1))", "atom",
         "Copy_Atom<AutoVectorizingCopyWithAssumedAlignment<128>,half_t>"},
        /* No tiling can write two elements to one address. */
        {ROWS(VECTOR) ", dst=smem((16,64):(0,1))", "plan", ""},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *got =
            change_of(judged(tv_format(tv_test_ctx(), "copy(%s)", cases[i][0])), cases[i][1]);
        cr_expect(tv_equal(got, cases[i][2]), "%s: %s is '%s'", cases[i][0], cases[i][1], got);
    }
}

Test(fixes, put_a_swizzle_on_the_pointer_if_cute_cannot_slice_it)
{
    const tv_result *result =
        judged("copy(" OPERAND("A", "SM75_U32x4_LDSM_N") ", smem((16,96):(96,1)))");
    ASSERT_TEXT(change_of(result, "src"), "Sw<2,3,3> o 0 o (16,96):(96,1)");
    ASSERT_HAS(result->findings.at[0]->fix.code, "make_smem_ptr(src, Swizzle<2,4,3>{})");
}

Test(fixes, best_swizzle_says_when_its_answer_belongs_on_the_pointer)
{
    tv_ctx *cx = tv_test_ctx();
    ASSERT_TEXT(
        text_of("best_swizzle(copy(" OPERAND("A", "SM75_U32x4_LDSM_N") ", smem((16,64):(64,1))))"),
        "Sw<3,3,3>");
    cr_assert(cx->warning_count == 0);
    ASSERT_TEXT(
        text_of("best_swizzle(copy(" OPERAND("A", "SM75_U32x4_LDSM_N") ", smem((16,96):(96,1))))"),
        "Sw<2,3,3>");
    cr_assert(cx->warning_count == 1);
    ASSERT_HAS(tv_warning_at(cx, 0).message, "make_smem_ptr(p, Swizzle<2,4,3>{})");
}

static const char *random_matrix(tv_random *r, int64_t rows, int64_t columns, int64_t padding)
{
    bool row_major = tv_random_one_in(r, 2);
    return tv_format(tv_test_ctx(), "(%" PRId64 ",%" PRId64 "):(%" PRId64 ",%" PRId64 ")", rows,
                     columns, row_major ? columns + padding : 1, row_major ? 1 : rows + padding);
}

static const char *random_copy(tv_random *r)
{
    int64_t rows = 8 * tv_random_in(r, 1, 4), columns = 8 * tv_random_in(r, 1, 4);
    const char *threads = random_matrix(r, 4, 8, 0);
    const char *values = random_matrix(r, 1 << tv_random_in(r, 0, 2), 4, 0);
    const char *src = random_matrix(r, rows, columns, tv_random_in(r, 0, 4));
    const char *dst = random_matrix(r, rows, columns, 0);
    return tv_format(tv_test_ctx(),
                     "copy(" TILED(ASYNC, "float", "%s", "%s") ", gmem(%s), smem(%s), threads=%d)",
                     threads, values, src, dst, tv_random_one_in(r, 4) ? 64 : 32);
}

/* Each fix is evaluated from its text, as if a user had pasted it. */
Test(fixes, each_one_passes)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(25); seed++) {
        const tv_result *result = judged(random_copy(&(tv_random){seed}));
        if (result->outcome == TV_RESULT_PASS)
            continue;
        tv_copy_fixes fixes = tv_find_copy_fixes(cx, tv_copy_of(result->of_plan.spec));
        cr_assert(fixes.found.count, "seed %" PRIu64 ": %s", seed, result->of_plan.spec->text);
        for (size_t i = 0; i < fixes.found.count; i++) {
            const char *text = tv_copy_spec(cx, &fixes.found.at[i].copy)->text;
            cr_assert(judged(text)->outcome == TV_RESULT_PASS, "seed %" PRIu64 ": %s", seed, text);
        }
    }
}
