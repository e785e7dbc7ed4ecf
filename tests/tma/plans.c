/* Where a box's elements go. The tables were read from shared and global memory on an sm_90. */
#include "tests/support/plans.h"
#include "tests/tma/copies.h"
#include "verify/plans/judge_plan.h"

/* "64<8 72<0": each 16 bytes that are written, in order of offset, and where they come from. */
static const char *chunks_of(const char *text)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_simulation *sim = tv_test_simulate(text);
    const tv_side *src = sim->src.side, *dst = sim->dst.side;
    tv_text out = {.cx = cx};
    for (int64_t offset = 0; offset < 2048; offset += dst->width) {
        for (int64_t slot = 0; slot < tv_values_per_thread(dst); slot += dst->width) {
            if (dst->offsets[slot] != offset)
                continue;
            int32_t from = sim->source_slots[slot];
            tv_printf(&out, "%s%" PRId64 "<%s", out.length ? " " : "", offset,
                      from == TV_ZERO ? "fill" : tv_format(cx, "%" PRId64, src->offsets[from]));
        }
    }
    return tv_string(&out);
}

Test(tma_plans, place_chunks_as_the_card_does)
{
    static const char *const cases[][2] = {
        {"tma_load(half_t, (256,4), (16,3), swizzle=128, smem_offset=128)",
         "0<8 8<0 80<256 88<264 144<520 152<512"},
        {"tma_load(half_t, (256,9), (24,5), swizzle=64)",
         "0<0 8<8 16<16 32<256 40<264 48<272 64<520 72<512 88<528 96<776 104<768 120<784 128<1040 "
         "144<1024 152<1032"},
        {"tma_load(half_t, (256,9), (8,6), swizzle=32)",
         "0<0 16<256 32<512 48<768 72<1024 88<1280"},
        {"tma_load(half_t, 256, 32, swizzle=128, smem_offset=640)", "32<8 40<0 48<24 56<16"},
        {"tma_load(half_t, (256,6), (8,11), at=(0,-2), element_strides=(1,3))",
         "0<fill 8<256 16<1024 24<fill"},
        {"tma_load(half_t, (256,4), (16,2), element_strides=(2,1))", "0<0 8<8 16<256 24<264"},
        {"tma_load(half_t, (256,4), (8,3), strides=0)", "0<0 8<0 16<0"},
        {"tma_load(half_t, (8,1<<31), (8,3), strides=0, at=(0,2147483647))", "0<0 8<fill 16<fill"},
        {"tma_store(half_t, (256,16), (8,7), at=(0,1), element_strides=(1,3))",
         "256<0 1024<8 1792<16"},
        {"tma_store(half_t, (11,2), (32,3), strides=512)", "0<0 8<8 256<32 264<40"},
        {"tma_store(half_t, (5,2), (8,1), strides=512, at=(8,0))", ""},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_TEXT(chunks_of(cases[i][0]), cases[i][1]);
}

/* The printed layout goes through the algebra, and the accesses through index arithmetic. */
Test(tma_plans, a_random_copy_passes_with_its_own_layout_and_reads_back_from_its_text)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(300); seed++) {
        tv_ctx *cx = tv_ctx_new();
        tv_tma t = tv_test_valid_tma(seed);
        const tv_plan *plan = tv_lower(cx, tv_tma_spec(cx, &t));
        t.smem = t.store ? plan->src.layout : plan->dst.layout;
        const char *text = tv_tma_spec(cx, &t)->text;
        const tv_plan_spec *read = tv_test_spec(text);
        ASSERT_TEXT(tv_tma_spec(cx, tv_tma_of(read))->text, text);
        const tv_result *result = tv_try_plan(cx, read);
        cr_assert(result && result->outcome == TV_RESULT_PASS && !result->findings.count &&
                      result->evidence[TV_BY_MODEL],
                  "%s", text);
        tv_ctx_free(cx);
    }
}

Test(tma_plans, report_what_a_kernel_would_get_wrong)
{
    static const char *const cases[][2] = {
        {"tma_load(half_t, (64,8), (64,8), swizzle=128, smem=Sw<2,3,3> o (64,8):(1,64))",
         "256 of 512 elements arrive at another coordinate [wrong-element]"},
        {"tma_store(half_t, (64,8), (64,8), swizzle=128, smem=(64,8):(1,64))",
         "448 of 512 elements arrive at another coordinate [wrong-element]"},
        {"tma_load(half_t, (64,8), (64,8), swizzle=128, smem_offset=128, smem=Sw<3,3,3> o "
         "(64,8):(1,64))",
         "512 of 512 elements arrive"},
        {"tma_load(half_t, (64,8), (32,8), swizzle=128, smem=Sw<3,3,3> o (32,8):(1,32))",
         "it writes 128 elements outside dst [out-of-bounds]"},
        {"tma_store(half_t, (60,8), (64,8), strides=128)", "it writes 32 elements outside dst"},
        {"tma_store(half_t, (64,2), (64,2), strides=64)", "[duplicate-write]"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK("sim", cases[i][0]);
        ASSERT_HAS(run.out, cases[i][1]);
        ASSERT_EXIT(run, 1);
    }
}

Test(tma_plans, a_mode_with_no_model_is_undecided)
{
    ASSERT_EXIT(TVCHECK("sim", "tma_load(half_t, (8,8,8), (8,2,2), interleave=16)"), 3);
    ASSERT_EXIT(TVCHECK("sim", "tma_load(4, (128,8), (128,2))"), 3);
    ASSERT_EXIT(TVCHECK("sim", "tma_load(float, (32,8), (32,8), swizzle=atom_32b)"), 3);
}

Test(tma_plans, take_the_drivers_enumerators_and_sweep)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_plan_spec *spec =
        tv_test_spec("tma_load(CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 64, 32, "
                     "swizzle=CU_TENSOR_MAP_SWIZZLE_64B, interleave=CU_TENSOR_MAP_INTERLEAVE_NONE, "
                     "fill=CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)");
    ASSERT_TEXT(tv_tma_spec(cx, tv_tma_of(spec))->text,
                "tma_load(bfloat16_t, sizes=(64), box=(32), swizzle=64, fill=nan)");
    ASSERT_HAS(
        TVCHECK("sim", "tma_load([half_t,float], (256,64), [(16,8),(32,8)], swizzle=[32,64])").out,
        "4 of 8 configurations hold");
}

Test(tma_plans, are_drawn_as_one_instruction)
{
    const char *plan = "tma_load(double, (6,7), (8,8), strides=48, swizzle=64)";
    ASSERT_HAS(TVCHECK("show", plan).out, "T0V53  T0V61-\n6 T0V6- ");
    tv_test_run run = TVCHECK("show", "--element=2,2", plan);
    ASSERT_HAS(run.out, "T0V18, at offset 16 (byte 128)");
    ASSERT_LACKS(run.out, "in instruction");
}

Test(tma_plans, bad_input_names_its_cause)
{
    static const char *const cases[][2] = {
        {"tma_load(uint128_t, 64, 8)", "not 128"},
        {"tma_load(half_t, (64,8), 8)", "expected 2 numbers"},
        {"tma_load(half_t, (64,8), (8,8), strides=(2,128))", "after the first"},
        {"tma_load(half_t, ((8,8),8), (8,8))", "but found (8,8)"},
        {"tma_load(half_t, 1<<70, 8)", "at most 60 bits"},
        {"tma_load(half_t, (1,1,1,1,1,1,1,1,1), 8)", "at most 5 dimensions"},
        {"tma_load(half_t, 64, 8, swizzle=48)", "'swizzle' must be 0, 32, 64"},
        {"tma_load(half_t, 64, 8, smem=16:1)", "smem is shaped 16, but the box 8"},
        {"tma_load(half_t, (64,8), (64,8), smem=(8,64):(64,1))", "in the box's order"},
        {"tma_load(half_t, (8,1<<31), (8,1), strides=1<<39, at=(0,1<<30))", "no address reaches"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK("sim", cases[i][0]);
        ASSERT_HAS(run.err, cases[i][1]);
        ASSERT_EXIT(run, 2);
    }
}
