/* Users' own MMA ops, end to end. What a GPU must say of them, the emulator and a replay of
 * mma_ops.rec must say too. That file is also the fixture of version 2 of recordings, and of the
 * hashes of MMAs, so it is not to be recorded again unless mma_ops.hpp changes. */
#include "tests/verify/expectations.h"

#define OPS DATA "mma_ops.hpp"
#define REPLAY "--replay " DATA "mma_ops.rec"
#define THAT_ASSEMBLE "--exclude Dot8Invented " OPS

static const expectation judged[] = {
    {"TwoSteps", "pass"},
    {"TwoStepsMisdescribed", "fail", "((4,8),(2,2,2)):((32,1),(16,128,8))"},
    {"TwoStepsMistyped", "fail", "takes f16 as A, but ValTypeA is bfloat16_t"},
    {"Dot8", "pass"},
    {"Sparse", "pass"},
    {"Warpgroup", "pass"},
    {0},
};

static void expect_an_invalid_op(const char *how)
{
    const char *out = OUTPUT_OF(tvcheck("verify --only Dot8Invented", how, OPS), 1);
    ASSERT_HAS(out, "'dp8a' [invalid-op]");
}

Test(gpu, mma_ops_are_judged_and_recorded)
{
    tv_test_needs_gpu();
    const char *path = tv_test_scratch("mma.rec");
    tv_test_run probe = tvcheck("verify --only Sparse", "--gpu", OPS);
    if (!strstr(probe.out, "(sm_90)"))
        cr_skip_test("wgmma needs a Hopper GPU");
    expect(tv_format(tv_test_ctx(), "--record '%s'", path), THAT_ASSEMBLE, 1, judged);
    expect(tv_format(tv_test_ctx(), "--replay '%s'", path), THAT_ASSEMBLE, 1, judged);
    expect_an_invalid_op("--gpu");
}

Test(gpu, infer_prints_the_trait_of_a_composite_mma)
{
    tv_test_needs_gpu();
    const char *out = OUTPUT_OF(tvcheck("infer", "--gpu --from " OPS, "TwoStepsMistyped"), 0);
    ASSERT_HAS(out, "= half_t;");
    ASSERT_HAS(out, "Stride<Stride<_32,_1>,Stride<_16,_128,_8>>");
}

Test(emulate, judges_composite_mmas)
{
    tv_test_needs_nvrtc();
    const expectation emulated[] = {judged[0], judged[1], judged[2], judged[3], judged[4], {0}};
    expect("--emulate --exclude Warpgroup", THAT_ASSEMBLE, 1, emulated);
    expect_an_invalid_op("--emulate");
}

/* All but the last are right, and none may be refuted. */
Test(emulate, an_unusual_mma_is_no_false_alarm)
{
    static const char text[] =
        "#include \"mma_ops.hpp\"\n"
        "namespace cute {\n"
        "struct TwoRows { using DRegisters = float[2]; using ARegisters = float[2];\n"
        "  using BRegisters = float[1]; using CRegisters = float[2];\n"
        "  DEVICE static void fma(float& d0, float& d1, float const& a0, float const& a1,\n"
        "                         float const& b, float const& c0, float const& c1) {\n"
        "    d0 = a0 * b + c0; d1 = a1 * b + c1; } };\n"
        "struct Floats : HalfTraits { using ValTypeA = float; using ValTypeB = float; };\n"
        "template <> struct MMA_Traits<TwoRows> : Floats {\n"
        "  using Shape_MNK = Shape<_2,_1,_1>; using ThrID = Layout<_1>;\n"
        "  using ALayout = Layout<Shape<_1,_2>>; using BLayout = Layout<Shape<_1,_1>>;\n"
        "  using CLayout = ALayout; };\n"
        "struct Joined : TwoRows {};\n"
        "template <> struct MMA_Traits<Joined> : Floats { using Shape_MNK = Shape<_16,_4,_1>;\n"
        "  using ALayout = Layout<Shape<Shape<_8,_4>,_2>, Stride<Stride<_1,_0>,_8>>;\n"
        "  using BLayout = Layout<Shape<Shape<_8,_4>,_1>, Stride<Stride<_0,_1>,_0>>;\n"
        "  using CLayout = Layout<Shape<Shape<_8,_4>,_2>, Stride<Stride<_1,_16>,_8>>; };\n"
        "struct FirstWarpOnly { using DRegisters = void; using ARegisters = uint32_t[4];\n"
        "  using BRegisters = uint32_t[2]; using CRegisters = float[4];\n"
        "  DEVICE static void fma(uint32_t a0, uint32_t a1, uint32_t a2, uint32_t a3, uint32_t "
        "b0,\n"
        "                         uint32_t b1, float& c0, float& c1, float& c2, float& c3) {\n"
        "    TwoSteps::fma(c0, c1, c2, c3, a0, a1, a2, a3, threadIdx.x < 32 ? b0 : b1, b1,\n"
        "                  c0, c1, c2, c3); } };\n"
        "template <> struct MMA_Traits<FirstWarpOnly> : HalfTraits {};\n"
        "}\n";
    tv_test_needs_nvrtc();
    expect("--emulate -I " DATA, tv_test_file("unusual.hpp", text), 3,
           (expectation[]){{"TwoRows", "pass"},
                           {"Joined", "undecided", "separate products of 2x1x1"},
                           {"FirstWarpOnly", "undecided", "in all its lanes"},
                           {0}});
}

Test(emulate, judges_complex_mmas_of_cutlass)
{
    tv_test_needs_nvrtc();
    expect("--emulate --only '*C64*' --only '*8x8x128*AND*'",
           tv_test_cutlass_path("cute/atom/mma_traits_sm80.hpp"), 0,
           (expectation[]){{"SM80_8x8x4_C64C64C64C64_TN", "pass"},
                           {"SM80_8x8x4_GC64C64C64GC64_TN", "pass"},
                           {"SM80_8x8x128_S32U1U1S32_TN_ANDPOPC", "pass"},
                           {0}});
}

Test(emulate, an_mma_of_another_architecture_is_left_to_its_model)
{
    tv_test_needs_nvrtc();
    tv_test_run run = tvcheck("verify --only Sparse", "--arch sm_75", OPS);
    ASSERT_HAS(OUTPUT_OF(run, 0), "1 on model evidence");
    ASSERT_HAS(run.err, "models alone judge 1 MMA trait that could not be emulated");
}

/* The first error takes the namespace's `{` with it, so the compiler then misses the op too. */
Test(emulate, an_error_before_an_op_is_not_taken_for_its_own)
{
    tv_test_needs_nvrtc();
    tv_test_file("broken.hpp", "namespace cute { template <class... T>\n"
                               "void f(Unknown<T...> const& x) { if (x) {} } }\n");
    const char *path = tv_test_file(
        "user.hpp", "#include \"broken.hpp\"\n#include \"mma_ops.hpp\"\nnamespace cute {\n"
                    "struct Op : Dot8 {}; template <> struct MMA_Traits<Op> : DotTraits {}; }\n");
    expect("--emulate -I " DATA, path, 0, (expectation[]){{"Op", "pass"}, {0}});
}

Test(replay, judges_mma_ops)
{
    expect(REPLAY, THAT_ASSEMBLE, 1, judged);
}

/* Replays one op of a copy of the header that `sed` has edited. */
static void expect_after(const char *edit, int code, expectation e)
{
    const char *path = tv_test_file("mma_ops.hpp", "");
    tv_test_file("prelude.hpp", tv_test_read(tv_test_source_path(DATA "prelude.hpp")));
    ASSERT_EXIT(tv_test_shell("sed '%s' '%s' >'%s'", edit, tv_test_source_path(OPS), path), 0);
    expect(REPLAY, tv_format(tv_test_ctx(), "--only %s '%s'", e.name, path), code,
           (expectation[]){e, {0}});
}

Test(replay, a_changed_mma_op_is_stale_and_a_changed_trait_is_judged)
{
    expect_after("s/a0, a2, b0/a0, a1, b0/", 3, (expectation){"TwoSteps", "undecided", "is stale"});
    expect_after("s/{%4,%5}, {%6}/{%5,%4}, {%6}/", 3,
                 (expectation){"TwoSteps", "undecided", "is stale"});
    expect_after("s/Dot8/Dot/", 3, (expectation){"Dot", "undecided", "no entry"});
    expect_after("s/ValTypeB = uint8_t/ValTypeB = int8_t/", 1,
                 (expectation){"Dot8", "fail", "wrong-type"});
    expect_after("/ELayout/s/_16,_8>>>/_1,_8>>>/", 1, (expectation){"Sparse", "fail", "ELayout"});
    expect_after("s/Major::MN/Major::K/", 1, (expectation){"Warpgroup", "fail", "FrgTypeB"});
}

Test(replay, a_recording_of_copies_alone_says_nothing_of_mmas)
{
    ASSERT_EXIT(tvcheck("verify --only TwoSteps", "--replay " DATA "hopper.rec", OPS), 0);
}
