/* Which source element each slot receives, and which vectors are legal. */
#include "tests/support/plans.h"

#define MMA "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN)"
#define LDMATRIX(op, tensor) \
    "copy(make_tiled_copy_A(Copy_Atom<" op ",half_t>," MMA "),src=" tensor ")"
#define ROWS(op, type, tensors) \
    "copy(make_tiled_copy(Copy_Atom<" op "," type ">,(16,8):(8,1),(1,8):(0,1))," tensors ")"

static int64_t count_sources(const tv_plan *plan, const int32_t *source_slots, int32_t what)
{
    int64_t count = 0;
    for (int64_t slot = 0; slot < plan->threads * tv_values_per_thread(&plan->dst); slot++)
        count += source_slots[slot] == what;
    return count;
}

/* The PTX ISA's table for the A fragment of mma.m16n8k16. */
Test(run, ldmatrix_gives_each_lane_its_fragment_from_either_major)
{
    const tv_simulation *sims[] = {
        tv_test_simulate(LDMATRIX("SM75_U32x4_LDSM_N", "smem((16,16):(24,1))")),
        tv_test_simulate(LDMATRIX("SM75_U32x1_LDSM_N", "smem((16,16):(24,1))")),
        tv_test_simulate(LDMATRIX("SM75_U16x8_LDSM_T", "smem((16,16):(1,24))"))};
    for (size_t k = 0; k < TV_COUNT(sims); k++) {
        for (int slot = 0; slot < 256; slot++) {
            int lane = slot / 8, i = slot % 8;
            int row = lane / 4 + (i & 2) * 4, column = lane % 4 * 2 + (i & 1) + (i & 4) * 2;
            cr_assert_eq(sims[k]->plan->src.offsets[sims[k]->source_slots[slot]],
                         k == 2 ? row + 24 * column : 24 * row + column, "%zu: %d", k, slot);
        }
        cr_assert(sims[k]->arrivals.count == 256 && !sims[k]->arrivals.wrong);
    }
}

Test(run, elements_follow_the_instruction_and_not_the_trait)
{
    tv_plan plan = *tv_test_simulate(LDMATRIX("SM75_U32x4_LDSM_N", "smem((16,16):(24,1))"))->plan;
    plan.src.instruction = plan.dst.instruction = tv_instruction_parse("ldmatrix.x4.trans");
    /* All but the diagonals of the four matrices. */
    cr_assert_eq(tv_simulate(tv_test_ctx(), &plan)->arrivals.wrong, 256 - 32);
}

Test(run, transposing_wide_elements_splits_them)
{
    tv_plan plan = *tv_test_simulate("copy(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,float>,"
                                     "make_tiled_mma(SM80_16x8x8_F32TF32TF32F32_TN)),"
                                     "src=smem((16,8):(12,1)))")
                        ->plan;
    cr_assert_eq(tv_simulate(tv_test_ctx(), &plan)->arrivals.wrong, 0);
    plan.src.instruction = plan.dst.instruction = tv_instruction_parse("ldmatrix.x4.trans");
    const tv_simulation *sim = tv_simulate(tv_test_ctx(), &plan);
    cr_assert(count_sources(&plan, sim->source_slots, TV_COMPUTED) == 128 &&
              sim->arrivals.wrong == 128);
}

Test(run, a_warp_that_lacks_a_lane_gets_nothing_defined)
{
    tv_plan plan = *tv_test_simulate(LDMATRIX("SM75_U32x1_LDSM_N", "smem((16,16):(24,1))"))->plan;
    plan.threads = 31;
    cr_assert_eq(tv_simulate(tv_test_ctx(), &plan)->arrivals.undefined, 31L * 8);
}

Test(run, a_warp_that_is_wholly_guarded_off_keeps_its_registers)
{
    const tv_simulation *sim =
        tv_test_simulate(LDMATRIX("SM75_U32x4_LDSM_N", "smem((32,16):(24,1),extent=(16,16))"));
    cr_assert_eq(count_sources(sim->plan, sim->source_slots, TV_UNWRITTEN), 256);
    cr_assert(sim->arrivals.count == 256 && !sim->arrivals.undefined);
}

#define RAGGED "src=gmem((16,64):(64,1),extent=(10,56)),dst=smem((16,64):(64,1))"

Test(run, a_guard_fills_with_zeros_only_where_the_instruction_does)
{
    const tv_simulation *fill =
        tv_test_simulate(ROWS("SM80_CP_ASYNC_CACHEGLOBAL_ZFILL<uint128_t>", "half_t", RAGGED));
    const tv_simulation *skip =
        tv_test_simulate(ROWS("SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>", "half_t", RAGGED));
    cr_assert_eq(count_sources(fill->plan, fill->source_slots, TV_ZERO), 1024 - 560);
    cr_assert_eq(count_sources(skip->plan, skip->source_slots, TV_UNWRITTEN), 1024 - 560);
    cr_assert(fill->arrivals.count == 560 && skip->arrivals.count == 560);
}

Test(run, nothing_is_run_with_no_model_or_on_illegal_vectors)
{
    const tv_simulation *sim =
        tv_test_simulate(ROWS("UniversalCopy<uint128_t>", "half_t", "src=gmem((16,64):(65,1))"));
    cr_assert_null(sim->source_slots);
    tv_plan plan = *sim->plan;
    plan.src.instruction = plan.dst.instruction = (tv_instruction){0};
    cr_assert_null(tv_run_plan(tv_test_ctx(), &plan));
    ASSERT_OK(tv_test_ctx());
}

Test(vectors, nibbles_are_aligned_in_bits)
{
    const char *format = ROWS("UniversalCopy<uint32_t>", "uint4b_t", "dst=smem((16,64):(%d,1))");
    for (int pitch = 64; pitch <= 72; pitch++) {
        int misaligned_rows = 0;
        for (int row = 0; row < 16; row++)
            misaligned_rows += row * pitch * 4 % 32 != 0;
        const tv_simulation *sim = tv_test_simulate(tv_format(tv_test_ctx(), format, pitch));
        cr_assert_eq(sim->dst.vectors.misaligned, 8L * misaligned_rows, "pitch %d", pitch);
    }
}

static bool is_aligned_with(const char *inner, const char *outer)
{
    const char *plan =
        tv_format(tv_test_ctx(),
                  ROWS("UniversalCopy<uint128_t>", "half_t", "src=gmem(((8,2),64):((%s,%s),1))"),
                  inner, outer);
    return tv_are_legal(&tv_test_simulate(plan)->src.vectors);
}

Test(vectors, unknown_strides_are_legal_only_if_every_multiple_is)
{
    static const int divisors[] = {1, 4, 8, 12, 24};
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < TV_COUNT(divisors); i++) {
        for (size_t j = 0; j < TV_COUNT(divisors); j++) {
            int a = divisors[i], b = divisors[j];
            bool always = true;
            for (int k = 0; k < 4; k++)
                always = always && is_aligned_with(tv_format(cx, "%d", a * (64 + k % 2)),
                                                   tv_format(cx, "%d", b * (16384 + k / 2)));
            cr_assert_eq(
                is_aligned_with(tv_format(cx, "?{div=%d}", a), tv_format(cx, "?{div=%d}", b)),
                always, "%d, %d", a, b);
        }
    }
}

/* The proof must not rest on which multiple the offsets happen to hold. */
Test(vectors, one_aligned_value_of_an_unknown_stride_proves_nothing)
{
    tv_plan plan =
        *tv_test_simulate(ROWS("UniversalCopy<uint128_t>", "half_t", "src=gmem((16,64):(64,1))"))
             ->plan;
    plan.src.layout = tv_test_value("gmem((16,64):(?{div=4},1)).layout")->layout;
    tv_vectors vectors = tv_check_vectors(tv_test_ctx(), &plan, &plan.src);
    cr_assert(vectors.misaligned == 64 && vectors.unknown_leaf == 0);
}
