/* TMA on a real card where there is one, and on the mock driver everywhere. */
#include "kernels/gpu.h"
#include "sim/plans/tma_tile.h"
#include "tests/kernels/mock.h"
#include "tests/tma/copies.h"
#include "verify/campaign/kind.h"

#include <stdlib.h>

static tv_gpu hopper(void)
{
    tv_test_needs_gpu();
    tv_gpu gpu = tv_gpu_open(tv_test_ctx(), 0);
    if (gpu.arch < 90)
        cr_skip_test("TMA needs an sm_90");
    return gpu;
}

Test(tma_card, the_driver_accepts_exactly_the_descriptors_that_we_do)
{
    enum { BATCH = 10000 };
    tv_gpu gpu = hopper();
    size_t refused = 0, differing = 0, total = tv_test_rounds(20) * BATCH;
    for (uint64_t first = 0; first < total; first += BATCH) {
        tv_ctx *cx = tv_ctx_new();
        tv_tma *copies = TV_ARRAY(cx, tv_tma, BATCH);
        for (size_t i = 0; i < BATCH; i++)
            copies[i] = tv_test_borderline_tma(first + i, false);
        const bool *accepted;
        const char *failure = tv_encode_tensor_maps(cx, &gpu, copies, BATCH, &accepted);
        cr_assert_null(failure, "%s", failure);
        for (size_t i = 0; i < BATCH; i++) {
            tv_plan plan = {0};
            tv_tma_check_descriptor(cx, &copies[i], &plan);
            refused += !accepted[i];
            if (accepted[i] != !plan.errors.count && differing++ < 20)
                cr_log_error("the driver %s %s", accepted[i] ? "accepts" : "refuses",
                             tv_tma_spec(cx, &copies[i])->text);
        }
        ASSERT_OK(cx);
        tv_ctx_free(cx);
    }
    tv_gpu_close(&gpu);
    cr_log_info("the driver refused %zu of %zu descriptors; we differ on %zu", refused, total,
                differing);
    cr_assert(!differing && refused > total / 10 && refused < total - total / 10);
}

/* A campaign generates only copies that pass. These copies also store past the ends of rows. */
static void compare_ragged_copies(tv_gpu *gpu, uint64_t count)
{
    size_t overruns = 0, differing = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        tv_ctx *cx = tv_ctx_new();
        tv_tma t = tv_test_valid_tma(seed);
        t.dimensions[0].size -= (int64_t)(seed % 4) % t.dimensions[0].size;
        const tv_plan_spec *spec = tv_tma_spec(cx, &t);
        const tv_simulation *sim = tv_simulate(cx, tv_lower(cx, spec));
        ASSERT_OK(cx);
        tv_gpu_comparison c = tv_tma_kind.compare(cx, gpu, sim);
        overruns += sim->dst.coverage.out_of_bounds > 0;
        if ((c.failure || c.wrong) && differing++ < 20)
            cr_log_error("%s: %s", spec->text, c.failure ? c.failure : c.first_wrong);
        tv_ctx_free(cx);
    }
    tv_gpu_close(gpu);
    cr_log_info("%" PRIu64 " copies, %zu with overruns; %zu differ", count, overruns, differing);
    cr_assert(!differing && overruns);
}

Test(tma_card, every_byte_is_as_simulated)
{
    tv_gpu gpu = hopper();
    compare_ragged_copies(&gpu, tv_test_rounds(2000));
}

/* Some stores end inside 16 bytes, and some buffers are indexed by another layout than the
 * descriptor's: the card must agree with the simulator on copies that fail too. */
static void compare_built_copies(tv_gpu *gpu, uint64_t count)
{
    size_t clusters = 0, reductions = 0, faulty = 0, differing = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        tv_ctx *cx = tv_ctx_new();
        tv_tma_copy copy = tv_test_faulty_tma_copy(cx, seed);
        const tv_plan_spec *spec = tv_tma_copy_spec(cx, &copy);
        const tv_simulation *sim = tv_simulate(cx, tv_lower(cx, spec));
        ASSERT_OK(cx);
        tv_gpu_comparison c = tv_tma_kind.compare(cx, gpu, sim);
        clusters += sim->plan->threads > 1;
        reductions += copy.atom->tma->op->reduction != NULL;
        faulty += sim->arrivals.wrong || sim->dst.coverage.out_of_bounds;
        if ((c.failure || c.wrong) && differing++ < 20)
            cr_log_error("%s: %s", spec->text, c.failure ? c.failure : c.first_wrong);
        tv_ctx_free(cx);
    }
    tv_gpu_close(gpu);
    cr_log_info("%" PRIu64 " copies: %zu in clusters, %zu reductions, %zu faulty; %zu differ",
                count, clusters, reductions, faulty, differing);
    cr_assert(!differing && clusters && reductions && faulty);
}

Test(tma_card, every_byte_of_a_built_copy_is_as_simulated)
{
    tv_gpu gpu = hopper();
    compare_built_copies(&gpu, tv_test_rounds(2000));
}

#define BUILT(op, type, ctas)                                             \
    "copy(make_tma_copy(" op ", gmem((100,256):(256,1), type=" type "), " \
    "tile_to_shape(GMMA::Layout_K_SW128_Atom<" type ">, (64,128)), " ctas "), at=(1,1))"

/* The descriptor's elements are wider and narrower than the tensor's, or less than a byte. */
static const char *const recast_copies[] = {
    "copy(make_tma_copy<uint64_t>(SM90_TMA_LOAD, gmem((9,64):(64,1), type=half_t), (8,32):(32,1)), "
    "at=(1,1))",
    "copy(make_tma_copy<uint8_t>(SM90_TMA_STORE, gmem((9,64):(64,1), type=float), (8,32):(32,1)), "
    "at=(1,1))",
    "copy(make_tma_copy<uint8_t>(SM90_TMA_LOAD, gmem((9,256):(256,1), type=int4b_t), "
    "(8,64):(64,1)), "
    "at=(1,1))",
};

Test(tma_card, runs_the_largest_boxes_and_the_farthest)
{
    static const char *const plans[] = {
        "tma_load(half_t, (8192,8192), (64,256), at=(8128,8000), swizzle=128)",
        "tma_store(float, (256,1000), (256,220), at=(0,7))",
        "tma_load(uint8_t, (2147483648,3), (256,2), at=(2147483520,2))",
        "tma_load(half_t, (8,2147483648), (8,3), strides=0, at=(0,2147483647))",
        "tma_load(double, (64,4), (16,2), at=(-2147483648,0), fill=nan)",
        BUILT("SM90_TMA_LOAD_MULTICAST", "half_t", "16"),
        BUILT("SM90_TMA_REDUCE_ADD", "double", "1"),
    };
    tv_gpu gpu = hopper();
    tv_gpu_close(&gpu);
    for (size_t i = 0; i < TV_COUNT(plans) + TV_COUNT(recast_copies); i++) {
        const char *plan = i < TV_COUNT(plans) ? plans[i] : recast_copies[i - TV_COUNT(plans)];
        tv_test_run run = TVCHECK("sim", "--gpu", plan);
        ASSERT_HAS(run.out, "bytes are as simulated");
        ASSERT_EXIT(run, 0);
    }
}

/* tests/kernels/mock/kernels.h lists the bugs. */
static tv_test_run on_hopper(const char *bug, const char *arguments)
{
    setenv("MOCK_TMA", bug, 1);
    return on_mock("hopper", arguments);
}

#define SHIFTED "sim --gpu 'tma_load(half_t, (64,8), (64,8), swizzle=128, smem_offset=128)'"

Test(tma_mock, a_card_that_agrees_is_hardware_evidence)
{
    tv_test_run run = on_hopper("", SHIFTED);
    ASSERT_HAS(run.out, "algebra, model, hardware");
    ASSERT_HAS(run.out, "all 2432 bytes are as simulated");
    run = on_hopper("", "sim --gpu 'tma_store(half_t, (11,2), (32,3), strides=64)'");
    ASSERT_HAS(run.out, "bytes are as simulated");
    ASSERT_EXIT(run, 1);
}

Test(tma_mock, a_card_that_differs_is_never_a_pass)
{
    tv_test_run run = on_hopper("phase", SHIFTED);
    ASSERT_HAS(run.out, "offset 0 of dst gets element (8,0) at offset 8 of src");
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(on_hopper("stray", SHIFTED).out, "offset -576 of dst gets nothing in the simulator");
    run = on_hopper("barrier", SHIFTED);
    ASSERT_HAS(run.out, "expected 1024 bytes, never completed");
    ASSERT_EXIT(run, 3);
}

Test(tma_mock, runs_a_multicast_in_a_cluster_and_checks_every_cta)
{
    const char *plan = "sim --gpu '" BUILT("SM90_TMA_LOAD_MULTICAST", "half_t", "4") "'";
    ASSERT_HAS(OUTPUT_OF(on_hopper("", plan), 0), "multicast in a cluster of 4: all 70656 bytes");
    ASSERT_HAS(OUTPUT_OF(on_hopper("unicast", plan), 1), "in CTA 0, offset 1024 of dst gets");
}

Test(tma_mock, a_reduction_is_told_from_a_store)
{
    static const char *const plans[] = {
        "sim --gpu '" BUILT("SM90_TMA_REDUCE_ADD", "bfloat16_t", "1") "'",
        "sim --gpu '" BUILT("CopyReduceBulkTensorTileS2GOp(ReductionKind.MAX)", "int", "1") "'"};
    for (size_t i = 0; i < TV_COUNT(plans); i++) {
        ASSERT_HAS(OUTPUT_OF(on_hopper("", plans[i]), 0), "the GPU ran cp.reduce.async.bulk");
        ASSERT_HAS(OUTPUT_OF(on_hopper("overwrite", plans[i]), 1), "the GPU and the simulator");
    }
}

Test(tma_mock, runs_random_and_recast_copies_of_the_builders)
{
    tv_text script = {.cx = tv_test_ctx()};
    for (uint64_t seed = 0; seed < tv_test_rounds(60); seed++) {
        tv_tma_copy copy = tv_generate_tma_copy(script.cx, &(tv_choices){.random = {seed}});
        tv_printf(&script, "%s\n", tv_tma_copy_text(script.cx, &copy));
    }
    for (size_t i = 0; i < TV_COUNT(recast_copies); i++)
        tv_printf(&script, "%s\n", recast_copies[i]);
    const char *path = tv_test_file("copies.tv", tv_string(&script));
    const char *out = OUTPUT_OF(on_hopper("", tv_format(script.cx, "sim --gpu '%s'", path)), 0);
    ASSERT_HAS(out, tv_format(script.cx, "%" PRIu64 " on hardware", tv_test_rounds(60) + 3));
}

Test(tma_mock, a_campaign_shrinks_a_multicast_to_two_ctas)
{
    const char *out = OUTPUT_OF(on_hopper("unicast", "fuzz --seed 1 --count 600"), 1);
    ASSERT_HAS(out, "sim --gpu 'copy(make_tma_copy(SM90_TMA_LOAD_MULTICAST");
    ASSERT_HAS(out, "in a cluster of 2");
}

Test(tma_mock, says_why_a_plan_is_not_launched)
{
    static const char *const cases[][2] = {
        {"tma_load(half_t, (100,8), (64,8))", "cuTensorMapEncodeTiled refuses"},
        {"tma_load(half_t, (64,8), (64,8), at=(4,0))", "cuTensorMapEncodeTiled accepts"},
        {"tma_store(half_t, (64,8), (64,8), strides=16)", "its writes race"},
        {"tma_load(half_t, (64,8), (64,8), strides=1<<30)", "256 MiB apart"},
        {"tma_load(float, (256,256), (256,227))", "no shared memory for guard bands"},
        {BUILT("SM90_TMA_REDUCE_ADD", "tfloat32_t", "1"), "how a reduction of this type rounds"},
        {BUILT("SM100_TMA_2SM_LOAD_MULTICAST", "half_t", "2"), "no kernel for the 2SM form"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = on_hopper("", tv_format(tv_test_ctx(), "sim --gpu '%s'", cases[i][0]));
        ASSERT_HAS(run.out, cases[i][1]);
        cr_assert_neq(run.code, 0, "%s", cases[i][0]);
    }
    ASSERT_HAS(on_mock("", SHIFTED).out, "TMA needs an sm_90");
}

Test(tma_mock, a_campaign_generates_tma_copies_and_shrinks_one_that_differs)
{
    tv_test_run run = on_hopper("", "fuzz --seed 1 --count 300");
    ASSERT_HAS(run.out, "cp.async.bulk.tensor.");
    ASSERT_EXIT(run, 0);
    run = on_hopper("phase", "fuzz --seed 1 --count 300");
    ASSERT_HAS(run.out, "sim --gpu 'tma_");
    ASSERT_HAS(run.out, "), swizzle=32, smem_offset=");
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(OUTPUT_OF(on_hopper("barrier", "fuzz --seed 1 --count 300"), 3), "never completed");
}
