/* The emulator, and the bodies that the reader lowers for it, against a GPU, on random composite
 * ops: live, and from a recording. */
#include "reader/reader.h"
#include "tests/support/support.h"
#include "tests/verify/composites.h"
#include "verify/probe/emulation.h"
#include "verify/probe/hardware.h"
#include "verify/probe/lowered.h"
#include "verify/probe/recording.h"

#include <stdlib.h>

typedef TV_LIST(uint64_t) seeds;

static const char *setting(const char *name, const char *usual)
{
    return getenv(name) ? getenv(name) : usual;
}

static tv_probed_ops prepare(seeds all)
{
    tv_ctx *cx = tv_test_ctx();
    tv_text header = {.cx = cx};
    tv_put(&header, tv_test_read(tv_test_source_path("tests/data/gpu/prelude.hpp")));
    for (size_t i = 0; i < all.count; i++)
        tv_put_composite(&header, all.at[i]);
    tv_reader *reader = tv_reader_new(cx, &(tv_reader_options){0});
    tv_traits traits = tv_read_traits(reader, tv_test_file("composites.hpp", tv_string(&header)));
    tv_probed_ops ops = tv_prepare_ops(cx, &(tv_probe_options){reader}, traits.at, traits.count);
    ASSERT_OK(cx);
    cr_assert_eq(ops.count, all.count);
    return ops;
}

static const char *rows_of(const tv_placement *t)
{
    tv_text rows = {.cx = tv_test_ctx()};
    tv_put_transfer_rows(&rows, t);
    return tv_string(&rows);
}

/* A computed bit would equal any other, so the ops must have none. */
static void expect_the_emulator_to_agree(seeds all, tv_recording gpu)
{
    tv_ctx *cx = tv_test_ctx();
    tv_probed_ops ops = prepare(all);
    tv_observation *seen = TV_ARRAY(cx, tv_observation, ops.count);
    tv_emulate(cx, ops, NULL, seen);
    ASSERT_OK(cx);
    size_t same = 0;
    for (size_t i = 0; i < ops.count; i++) {
        const tv_placement *t = seen[i].placement, *real = gpu.at[i].seen.placement;
        const char *why = ops.at[i].fingerprint != gpu.at[i].source ? "its recording is stale"
                          : !t                                      ? seen[i].reason
                          : !tv_placement_equal(t, real)
                              ? tv_format(cx, "the emulator gives\n%.400s\nand the GPU\n%.400s",
                                          rows_of(t), rows_of(real))
                              : tv_describe_computed_bits(cx, t);
        tv_text op = {.cx = cx};
        tv_put_composite(&op, all.at[i]);
        cr_expect_null(why, "%s\n%s", why, tv_string(&op));
        same += !why;
    }
    cr_log_info("%zu of %zu ops give the same transfer", same, ops.count);
}

/* TVCHECK_SEED is the first seed. TVCHECK_RECORD names a file to keep the GPU's transfers in. */
Test(differential, the_gpu_and_the_emulator_agree)
{
    tv_test_needs_nvrtc();
    tv_test_needs_gpu();
    tv_ctx *cx = tv_test_ctx();
    seeds all = {0};
    for (uint64_t i = 0; i < tv_test_rounds(25); i++)
        TV_PUSH(cx, &all, strtoull(setting("TVCHECK_SEED", "0"), NULL, 10) + i);
    tv_probed_ops ops = prepare(all);
    tv_observation *seen = TV_ARRAY(cx, tv_observation, ops.count);
    tv_gpu_report gpu = tv_run_on_gpu(cx, ops, seen);
    tv_recording recording = {0};
    for (size_t i = 0; i < ops.count; i++) {
        cr_assert_not_null(seen[i].placement, "%s: %s", ops.at[i].name, seen[i].reason);
        TV_PUSH(
            cx, &recording,
            (tv_recorded_op){ops.at[i].name, ops.at[i].fingerprint, gpu.card, gpu.driver, seen[i]});
    }
    if (getenv("TVCHECK_RECORD")) { /* writing sorts, so it gets a copy */
        tv_recording copy = recording;
        copy.at = tv_duplicate(cx, recording.at, recording.count * sizeof *recording.at);
        tv_write_recording(cx, getenv("TVCHECK_RECORD"), copy);
    }
    expect_the_emulator_to_agree(all, recording);
}

/* TVCHECK_REPLAY names another recording than the sample. */
static tv_recording recorded_sample(seeds *all)
{
    tv_ctx *cx = tv_test_ctx();
    tv_recording recording = tv_read_recording(
        cx, setting("TVCHECK_REPLAY", tv_test_source_path("tests/data/gpu/composites.rec")));
    ASSERT_OK(cx);
    cr_assert_gt(recording.count, 0);
    for (size_t i = 0; i < recording.count; i++) {
        ASSERT_HAS(recording.at[i].op, TV_COMPOSITE);
        TV_PUSH(cx, all, strtoull(recording.at[i].op + strlen(TV_COMPOSITE), NULL, 10));
    }
    return recording;
}

Test(differential, the_emulator_agrees_with_a_recorded_sample)
{
    tv_test_needs_nvrtc();
    seeds all = {0};
    tv_recording recording = recorded_sample(&all);
    expect_the_emulator_to_agree(all, recording);
}

Test(differential, lowered_bodies_agree_with_a_recorded_sample)
{
    tv_ctx *cx = tv_test_ctx();
    seeds all = {0};
    tv_recording gpu = recorded_sample(&all);
    tv_probed_ops ops = prepare(all);
    size_t followed = 0;
    for (size_t i = 0; i < ops.count; i++) {
        const tv_trait *trait = ops.at[i].trait;
        tv_observation seen = trait->op.lowered ? tv_observe_lowered(cx, trait)
                                                : (tv_observation){.reason = trait->op.why};
        cr_expect(!seen.fault && (!seen.placement ||
                                  tv_placement_equal(seen.placement, gpu.at[i].seen.placement)),
                  "%s", trait->name);
        followed += seen.placement != NULL;
    }
    cr_expect_geq(followed, 12);
}
