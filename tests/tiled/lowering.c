/* From copy(...) to a plan, and its verdict. */
#include "tests/tiled/values.h"

/* Thread (i,j) of a grid holds the block (i,j) of values, in each tile: plain index arithmetic. */
Test(lowering, agrees_with_index_arithmetic)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(200); seed++) {
        tv_random r = {seed};
        int tm = (int)tv_random_in(&r, 1, 5), tn = (int)tv_random_in(&r, 1, 5);
        int vm = (int)tv_random_in(&r, 1, 3), vn = 2 * (int)tv_random_in(&r, 1, 2);
        int m = (int)tv_random_in(&r, 2, 30), n = (int)tv_random_in(&r, 2, 30);
        int pitch = n + (int)tv_random_in(&r, 0, 3);
        int extent_m = (int)tv_random_in(&r, 0, m + 5), extent_n = (int)tv_random_in(&r, 0, n + 5);
        const char *text =
            tv_format(cx,
                      "copy(" TILED("UniversalCopy<uint32_t>", "half_t", "(%d,%d):(%d,1)",
                                    "(%d,%d):(%d,1)") ", gmem((%d,%d):(%d,1), extent=(%d,%d)))",
                      tm, tn, tn, vm, vn, vn, m, n, pitch, extent_m, extent_n);
        const tv_plan *plan = tv_lower(cx, tv_test_spec(text));
        ASSERT_OK(cx);
        int tiles_m = (m - 1) / (tm * vm) + 1, tiles_n = (n - 1) / (tn * vn) + 1;
        int each = vm * vn * tiles_m * tiles_n;
        bool same = plan->threads == (int64_t)tm * tn && plan->src.width == 2 &&
                    plan->src.steps == each / 2;
        for (int slot = 0; same && slot < tm * tn * each; slot++) {
            int thread = slot / each, value = slot % (vm * vn), tile = slot % each / (vm * vn);
            int row = (tile % tiles_m * tm + thread / tn) * vm + value / vn;
            int column = (tile / tiles_m * tn + thread % tn) * vn + value % vn;
            bool on = row < extent_m && column - value % 2 < extent_n;
            same = plan->src.offsets[slot] == (on ? row * pitch + column : TV_GUARDED_OFF) &&
                   plan->src.coordinates[slot] == (row < m && column < n ? row + m * column : -1);
        }
        for (int i = 0; same && i < m * n; i++)
            same = plan->src.wanted[i] ==
                   (i % m < extent_m && i / m < extent_n ? i % m * pitch + i / m : TV_GUARDED_OFF);
        cr_assert(same, "seed %" PRIu64 ": %s", seed, text);
    }
}

#define SHARED "dst=smem((64,64):(64,1))"
#define ZFILL "SM80_CP_ASYNC_CACHEGLOBAL_ZFILL<uint128_t>"
#define NIBBLES(values) TILED("DefaultCopy", "int4b_t", "(4,8):(8,1)", values)
#define LDSM OPERAND("A", "SM75_U32x4_LDSM_N")

Test(lowering, copies_break_the_rules_that_they_should)
{
    static const char *const cases[][2] = {
        /* Edges. */
        {ROWS(ASYNC) ", gmem((64,64):(64,1), extent=(50,48)), " SHARED, ""},
        {ROWS(ASYNC) ", gmem((64,64):(64,1), extent=(50,60)), " SHARED, "out-of-bounds"},
        {ROWS(ASYNC) ", gmem((50,64):(64,1), extent=(50,64)), " SHARED, ""},
        {ROWS(ASYNC) ", gmem((50,64):(64,1)), " SHARED, "out-of-bounds"},
        {ROWS(ASYNC) ", gmem((64,64):(64,1), extent=(50,_)), smem((50,64):(64,1))", ""},
        {ROWS(ZFILL) ", gmem((64,64):(64,1), extent=(50,_)), smem((50,64):(64,1))",
         "out-of-bounds"},
        {ROWS(VECTOR) ", dst=gmem((64,64,3):(64,1,4096), extent=(_,_,2))", ""},
        {LDSM ", smem((64,16):(24,1), extent=(32,16))", ""},
        {LDSM ", smem((64,16):(24,1), extent=(10,16))", "atom-fit"},
        /* Threads. */
        {ROWS(VECTOR) ", " SHARED ", threads=100", "missed"},
        {ROWS(VECTOR) ", dst=smem((16,64):(64,1)), threads=130", "out-of-bounds"},
        {ROWS(VECTOR) ", dst=smem((16,64):(64,1), extent=(16,64)), threads=256", ""},
        {ROWS(VECTOR) ", dst=smem((64,64):(64,1), extent=(64,64)), threads=256", "duplicate-write"},
        {ROWS(VECTOR) ", smem(Sw<0,3,3> o 0 o (64,64):(64,1))", ""},
        /* Unknown strides. */
        {ROWS(VECTOR) ", gmem((64,64):(?{div=8},1))", ""},
        {ROWS(VECTOR) ", gmem((64,64):(?{div=4},1))", "misaligned"},
        {ROWS(VECTOR) ", gmem((64,64):(64,?))", "not-contiguous"},
        {ROWS(VECTOR) ", dst=gmem((16,64,2):(?{div=8},1,?{div=8}))", ""},
        /* Elements of less than a byte. */
        {TILED("UniversalCopy<uint32_t>", "int4b_t", "(4,8):(8,1)",
               "(1,8)") ", gmem((4,64):(64,1))",
         ""},
        {TILED("UniversalCopy<uint32_t>", "int4b_t", "(4,8):(8,1)",
               "(1,8)") ", gmem((4,64):(65,1))",
         "misaligned"},
        {NIBBLES("(1,1)") ", smem((4,8):(8,1))", ""},
        {NIBBLES("(1,1)") ", dst=smem((4,8):(8,1))", "duplicate-write"},
        {NIBBLES("(1,1)") ", dst=smem((4,8):(16,2))", ""},
        {NIBBLES("(1,2)") ", dst=smem((4,16):(1,4))", "duplicate-write"},
        {TILED("DefaultCopy", "uint6b_t", "(4,1)", "(1,4)") ", dst=smem((4,4):(4,1))", ""},
        {TILED("DefaultCopy", "uint6b_t", "(4,1)", "(1,3)") ", dst=smem((4,3):(3,1))",
         "duplicate-write"},
        /* CuTe assumes that a run-time stride is aligned. */
        {ROWS("AutoVectorizingCopy") ", gmem((_64,_64):(68,_1))", "misaligned"},
        /* The same number of tiles, in tensors of different shapes. */
        {ROWS(VECTOR) ", gmem((32,64):(64,1)), smem((16,128):(128,1))", "wrong-element"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *result = judged(tv_format(tv_test_ctx(), "copy(%s)", cases[i][0]));
        cr_expect(tv_equal(rules_of(result), cases[i][1]), "%s gives '%s'", cases[i][0],
                  rules_of(result));
        cr_expect(result->outcome == (*cases[i][1] ? TV_RESULT_FAIL : TV_RESULT_PASS), "%s",
                  cases[i][0]);
    }
}

Test(lowering, what_would_not_compile_is_a_finding_that_says_why)
{
    static const char *const cases[][2] = {
        {TILED(VECTOR, "half_t", "(16,8):(8,1)", "(1,4)") ", " SHARED, "too few vals"},
        {TILED("SM75_U32x1_LDSM_N", "half_t", "(4,4):(4,1)", "(1,2)") ", smem((4,8):(8,1))",
         "too few thrs"},
        {TILED("SM75_U16x2_LDSM_T", "float", "(8,4):(4,1)", "(1,1)") ", smem((8,4):(4,1))",
         "between threads"},
        {TILED("UniversalCopy<uint32_t>", "double", "(8,4):(4,1)", "(1,1)") ", " SHARED,
         "whole 64-bit elements"},
        {TILED(VECTOR, "half_t", "(16,8):(1,8)", "(1,8)") ", " SHARED, "do not form a tile"},
        {ROWS("SM80_CP_ASYNC_CACHEALWAYS<uint16_t>") ", gmem((64,64):(64,1)), " SHARED,
         "4, 8 or 16 bytes"},
        {ROWS(ASYNC) ", " SHARED, "src is left out"},
        {LDSM ", gmem((16,16):(16,1))", "reads shared memory"},
        {LDSM ", smem((16,16):(16,1)), threads=48", "48 are launched"},
        {ROWS(VECTOR) ", gmem(((6,8),64):((64,512),1))", "divisibility"},
        {TILED("UniversalCopy<float>", "float", "(5,1)", "(1,1)") ", smem(((8,4),4):((1,32),8))",
         "nested modes"},
        {ROWS(VECTOR) ", gmem((64,64,2):(64,1,4096)), " SHARED, "rank-mismatch"},
        {ROWS(VECTOR) ", gmem((32,64):(64,1)), " SHARED, "numbers of tiles"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *result = judged(tv_format(tv_test_ctx(), "copy(%s)", cases[i][0]));
        ASSERT_TEXT(rules_of(result), "atom-fit");
        ASSERT_HAS(result->findings.at[0]->message, cases[i][1]);
    }
}

Test(lowering, vectorizes_by_static_strides)
{
    static const struct {
        const char *copy;
        int64_t width;
    } cases[] = {
        {ROWS("AutoVectorizingCopy") ", gmem((64,64):(64,1)), " SHARED, 8},
        {ROWS("AutoVectorizingCopyWithAssumedAlignment<32>") ", " SHARED, 2},
        {ROWS("DefaultCopy") ", " SHARED, 1},
        {ROWS("AutoVectorizingCopy") ", gmem((_64,_64):(_64,1)), " SHARED, 1},
        {ROWS("AutoVectorizingCopy") ", gmem((64,64):(1,64)), " SHARED, 1},
        {ROWS("AutoVectorizingCopy") ", dst=smem(Sw<3,2,3> o 0 o (64,64):(64,1))", 4},
        {TILED("AutoVectorizingCopy", "half_t", "(16,8):(8,1)",
               "(2,8):(1,2)") ", gmem((64,64):(68,1)), " SHARED,
         4},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *text = tv_format(tv_test_ctx(), "copy(%s)", cases[i].copy);
        const tv_plan *plan = tv_lower(tv_test_ctx(), tv_test_spec(text));
        cr_expect(plan && plan->dst.width == cases[i].width, "%s", text);
        cr_expect(judged(text)->outcome == TV_RESULT_PASS, "%s", text);
    }
}

Test(lowering, warns_of_a_run_time_stride_that_costs_a_copy_its_vectors)
{
    const tv_result *result =
        judged("copy(" ROWS("AutoVectorizingCopy") ", smem((_64,_64):(64,1)))");
    ASSERT_HAS(rules_of(result), "runtime-stride");
    ASSERT_HAS(result->findings.at[0]->notes.at[1], "8 elements at a time, not 1");
    result = judged("copy(" ROWS("DefaultCopy") ", smem((_64,_64):(64,1)))");
    cr_assert_null(strstr(rules_of(result), "runtime-stride"));
}

Test(lowering, an_op_with_no_model_writes_once_for_lanes_of_stride_0)
{
    const tv_result *result = judged(
        "copy(make_tiled_copy_C(Copy_Atom<copy_trait((32,32):(32,1), ((8,4),128):((128,0),1), "
        "(32,32):(32,1)), half_t>, " MMA "), dst=smem((16,8):(8,1)))");
    ASSERT_TEXT(rules_of(result), "");
    cr_assert(result->outcome == TV_RESULT_UNDECIDED && !result->of_plan.dst.duplicated &&
              !result->of_plan.dst.missed);
}

Test(lowering, an_overrun_names_its_cause)
{
    const tv_result *result = judged("copy(" ROWS(VECTOR) ", gmem((60,64):(64,1)))");
    ASSERT_TEXT(result->findings.at[0]->notes.at[1],
                "mode 0 has size 60, but tiles of 16 extend to 64");
    result = judged("copy(" ROWS(VECTOR) ", gmem((16,64):(64,1)), threads=256)");
    ASSERT_HAS(result->findings.at[0]->notes.at[1], "has 128 threads, but 256 are launched");
}

Test(lowering, warns_of_a_swizzle_that_exceeds_the_cosize)
{
    tv_ctx *cx = tv_test_ctx();
    tv_lower(cx, tv_test_spec("copy(" NIBBLES("(1,1)") ", smem(Sw<1,3,1> o 0 o (4,8):(8,1)))"));
    cr_assert(cx->warning_count == 0);
    tv_lower(cx, tv_test_spec("copy(" NIBBLES("(1,1)") ", smem(Sw<1,3,1> o 0 o (3,8):(8,1)))"));
    cr_assert(cx->warning_count > 0);
    ASSERT_HAS(tv_warning_at(cx, cx->warning_count - 1).message, "needs 32 elements, not 24");
}

Test(lowering, warns_of_a_swizzle_that_cute_cannot_slice)
{
    tv_ctx *cx = tv_test_ctx();
    tv_lower(cx,
             tv_test_spec("copy(" ROWS(VECTOR) ", smem(Sw<3,3,3> o 0 o (48,64,3):(64,1,3072)))"));
    cr_assert(cx->warning_count == 0);
    tv_lower(cx, tv_test_spec("copy(" ROWS(VECTOR) ", smem(Sw<3,3,3> o 0 o (64,64):(72,1)))"));
    cr_assert(cx->warning_count > 0);
    ASSERT_HAS(tv_warning_at(cx, 0).message, "partition_S would not compile");
    tv_keep_warnings(cx, 0);
    /* Over a run-time size, CuTe takes any swizzle for a linear one. */
    tv_lower(cx, tv_test_spec(
                     "copy(" ROWS(VECTOR) ", smem(Sw<1,6,4> o 0 o (16,_64,_2):(_128,_1,_64)))"));
    tv_lower(cx, tv_test_spec(
                     "copy(" ROWS(VECTOR) ", smem(Sw<1,6,5> o 0 o (_32,_64,_2):(_128,_1,_64)))"));
    cr_assert(cx->warning_count == 0);
    tv_lower(cx, tv_test_spec(
                     "copy(" ROWS(VECTOR) ", smem(Sw<1,6,5> o 0 o (32,_64,_2):(_128,_1,_64)))"));
    cr_assert(cx->warning_count == 1);
    ASSERT_HAS(tv_warning_at(cx, 0).message, "may give thread 0 other addresses");
}

Test(lowering, a_plan_past_a_limit_fails_before_it_takes_memory)
{
    static const char *const cases[] = {
        "copy(" ROWS(VECTOR) ", gmem((8192,8192):(8192,1)))",
        "copy(" ROWS(VECTOR) ", gmem((1<<70,64):(64,1)))",
        "copy(" ROWS(VECTOR) ", gmem((16,64):(1<<50,1)))",
        "copy(" ROWS(VECTOR) ", " SHARED ", threads=1<<25)",
    };
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        cr_assert_null(tv_lower(cx, tv_test_spec(cases[i])));
        cr_assert(cx->status == TV_LIMIT && cx->bytes < (size_t)16 << 20, "%s: %s", cases[i],
                  tv_error(cx));
        tv_clear_error(cx);
    }
}
