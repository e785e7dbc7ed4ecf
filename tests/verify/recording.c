#include "verify/probe/recording.h"

#include "tests/support/support.h"

static tv_placement *random_transfer(tv_ctx *cx, tv_random *r)
{
    tv_placement *t =
        tv_transfer_new(cx, tv_random_in(r, 1, 5), tv_random_in(r, 1, 40), tv_random_in(r, 1, 40));
    for (int32_t slot = 0, from = 0; slot < tv_dst_slots(t); slot++) {
        if (tv_random_one_in(r, 6))
            from = (int32_t)tv_random_in(r, TV_COMPUTED,
                                         tv_random_one_in(r, 3) ? -1 : tv_src_slots(t) - 1);
        else if (from >= 0)
            from = (from + 1) % tv_src_slots(t);
        t->dst.locations[slot] = from;
    }
    return t;
}

Test(recording, reads_back_what_was_written_in_order)
{
    tv_ctx *cx = tv_test_ctx();
    const char *path = tv_test_scratch("ops.rec");
    for (uint64_t seed = 0; seed < tv_test_rounds(50); seed++) {
        tv_random r = {seed};
        tv_recorded_op b = {
            "ns::B<int, 4>", tv_random_word(&r), "card (sm_90)", "1.2", {random_transfer(cx, &r)}};
        tv_recorded_op a = {"A", seed, "other", "3.4", {random_transfer(cx, &r)}};
        tv_write_recording(cx, path, (tv_recording){(tv_recorded_op[]){b, a, b}, 3, 3});
        tv_recording read = tv_read_recording(cx, path);
        ASSERT_OK(cx);
        cr_assert(read.count == 2 &&
                      tv_placement_equal(read.at[0].seen.placement, a.seen.placement) &&
                      tv_placement_equal(read.at[1].seen.placement, b.seen.placement) &&
                      read.at[1].source == b.source,
                  "seed %" PRIu64, seed);
        ASSERT_HAS(tv_test_read(path), "tvcheck recording 1\n");
        ASSERT_TEXT(read.at[1].op, b.op);
        ASSERT_TEXT(read.at[1].card, b.card);
        ASSERT_TEXT(read.at[1].driver, b.driver);
    }
}

#define ENTRY "tvcheck recording 1\n# a note\nop A\nsource 0123456789abcdef\ncard C\ndriver D\n"
#define SHAPE "shape 2 threads, 8 bits to 8\n"

static const char *error_in(const char *text)
{
    tv_ctx *cx = tv_test_ctx();
    tv_recording read = tv_read_recording(cx, tv_test_file("bad.rec", text));
    cr_assert(tv_failed(cx) && !read.count, "%s", text);
    return tv_take_error(cx).message;
}

Test(recording, anything_malformed_is_an_error)
{
    static const char *const cases[][2] = {
        {"{}", "this is not a recording"},
        {"tvcheck recording 3\nend\n", "has version 3"},
        {"tvcheck recording 1\nop A\nsource 12\n", "16 hexadecimal digits"},
        {ENTRY "shape 99999999 threads, 99999999 bits to 8\n", "limit"},
        {ENTRY SHAPE "T1 = zero*8\n", "expected 0"},
        {ENTRY SHAPE "T0 = T2[0..7]\n", "from 0 to 1"},
        {ENTRY SHAPE "T0 = T0[1..8]\n", "from 1 to 7"},
        {ENTRY SHAPE "T0 = one*4 T0[0..4]\n", "from 0 to 3"},
        {ENTRY SHAPE "T0 = one*4\nT1 = one*8\nend\n", "the sources of 4 more bits"},
        {ENTRY SHAPE "T0 = one*8 one*1\n", "the end of the line"},
        {"tvcheck recording 1\nend\nop A\n", "nothing after 'end'"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(error_in(cases[i][0]), cases[i][1]);
}

Test(recording, one_that_is_cut_anywhere_is_an_error)
{
    static const char whole[] = ENTRY SHAPE "T0 = T1[0..7]\nT1 = unwritten*8\n\nend";
    tv_ctx *cx = tv_test_ctx();
    cr_assert_eq(tv_read_recording(cx, tv_test_file("whole.rec", whole)).count, 1);
    for (size_t length = 0; length < strlen(whole); length++)
        error_in(tv_substring(cx, whole, length));
}

#define MMA_ENTRY "tvcheck recording 2\nop A\nsource 0123456789abcdef\ncard C\ndriver D\n"
#define LANES "lanes 2 = 2:4\n"
#define FACTORS "A 2x2 s8/8 in 2 = 2:2 2:1\nB 1x4 s8/8 k-major\n"
#define ACCUMULATORS "C 2x1 s32/32 in 1 = [1 0]\nD = C\n"

Test(recording, an_mma_reads_whole_and_anything_malformed_is_an_error)
{
    static const char whole[] =
        MMA_ENTRY LANES FACTORS ACCUMULATORS "E 2x1 untyped/4 in 8 used 2:8 = 2:1\n\nend";
    static const char *const cases[][2] = {
        {ENTRY LANES, "expected 'shape'"},
        {MMA_ENTRY "lanes 2 = 2:0\n", "different numbers below 1024"},
        {MMA_ENTRY "lanes 6 = 4:1 2:4\n", "sizes whose product is 6"},
        {MMA_ENTRY LANES "A 2x2 f17/8", "a type such as f16"},
        {MMA_ENTRY LANES "A 2x2 s8/4", "from 8 to 256"},
        {MMA_ENTRY LANES "A 8192x8192 s8/8", "a smaller matrix"},
        {MMA_ENTRY LANES "A 64x64 f64/64 in 2048", "more registers than"},
        {MMA_ENTRY LANES "A 2x2 s8/8 in 1", "from 2 to 1024"},
        {MMA_ENTRY LANES "A 2x2 s8/8 in 3 = 4:1", "expected 'used'"},
        {MMA_ENTRY LANES "A 2x2 s8/8 in 2 = 4:2", "different numbers below 4"},
        {MMA_ENTRY LANES "A 2x2 s8/8 k-major\nB 1x3", "columns that go with those of A"},
        {MMA_ENTRY LANES FACTORS "C 4x1", "expected 2"},
        {MMA_ENTRY LANES FACTORS ACCUMULATORS "end\n", "expected 'E'"},
    };
    tv_ctx *cx = tv_test_ctx();
    tv_recording read = tv_read_recording(cx, tv_test_file("whole.rec", whole));
    ASSERT_OK(cx);
    const tv_observation *seen = &read.at[0].seen;
    cr_assert(seen->signature->shape.k == 4 && seen->lanes[1] == 4 &&
              seen->placement->operands[TV_OPERAND_D].locations[0] == 32 &&
              seen->placement->operands[TV_OPERAND_E].locations[1] == TV_UNDEFINED);
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(error_in(cases[i][0]), cases[i][1]);
    for (size_t length = strlen(MMA_ENTRY); length < strlen(whole); length++)
        error_in(tv_substring(cx, whole, length));
}
