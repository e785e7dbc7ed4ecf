/* Users' own ops, end to end. What a GPU must say of them, the emulator and a replay of
 * hopper.rec must say too. */
#include "tests/verify/expectations.h"

#include <stdlib.h>

#define REPLAY "--replay " DATA "hopper.rec"

static const expectation composites[] = {
    {"LoadZipped", "pass"},
    {"LoadZippedMisdescribed", "fail", "\"dst\": \"(32,(16,2,2)):(32,(1,1024,16))\""},
    {"Exchange", "pass"},
    {"SwapInnerBits", "pass"},
    {"TransposeWarps", "pass"},
    {"StoreCrossed", "pass"},
    {"Converts", "undecided", " evidence: "},
    {0},
};

static const expectation cutlass[] = {
    {"SM50_Shuffle_U32_2x2Trans_XOR1", "pass", "\"unwritten\""},
    {"SM50_Shuffle_U32_2x2Trans_XOR4", "pass", "\"unwritten\""},
    {"SM75_U32x1_LDSM_N", "pass"},
    {"SM75_U32x2_LDSM_N", "pass"},
    {"SM75_U32x4_LDSM_N", "pass"},
    {"SM75_U16x2_LDSM_T", "pass"},
    {"SM75_U16x4_LDSM_T", "pass"},
    {"SM75_U16x8_LDSM_T", "pass"},
    {"SM75_U32x1_MOVM_T", "fail", "\"dst\": \"((4,8),(16,2)):((256,16),(1,128))\""},
    {0},
};

static const char *cutlass_headers(void)
{
    const char *version = tv_test_read(tv_test_cutlass_path("cutlass/version.h"));
    if (!strstr(version, "MAJOR 4\n#define CUTLASS_MINOR 3\n#define CUTLASS_PATCH 5\n"))
        cr_skip_test("CUTLASS_DIR is not version 4.3.5");
    return tv_format(tv_test_ctx(), "'%s' '%s'",
                     tv_test_cutlass_path("cute/atom/copy_traits_sm50.hpp"),
                     tv_test_cutlass_path("cute/atom/copy_traits_sm75.hpp"));
}

/* Each is an identity in the first warp. */
static const expectation reading_thread_index[] = {
    {"TakesThreadForLane", "undecided", "in a second warp"},
    {"TakesThreadInAssembly", "undecided", "in a second warp"},
    {"TakesLane", "pass"},
    {"HasScratch", "pass"},
    {0},
};

/* --- On a GPU --- */

Test(gpu, an_op_must_act_alike_in_every_warp)
{
    tv_test_needs_gpu();
    expect("--gpu --only 'Takes*' --only 'Has*'", DATA "near_identity.hpp", 3,
           reading_thread_index);
}

Test(gpu, composite_ops_are_judged_and_recorded)
{
    tv_test_needs_gpu();
    const char *path = tv_test_scratch("ops.rec");
    expect(tv_format(tv_test_ctx(), "--record '%s'", path), DATA "ops.hpp", 1, composites);
    expect(tv_format(tv_test_ctx(), "--replay '%s'", path), DATA "ops.hpp", 1, composites);
}

Test(gpu, cutlass_has_one_wrong_trait_and_two_that_leave_gaps)
{
    tv_test_needs_gpu();
    expect("--gpu", cutlass_headers(), 1, cutlass);
}

Test(gpu, an_op_that_goes_wrong_affects_only_its_own_result)
{
    static const expectation faulty[] = {
        {"Misspelt", "undecided", "no_such_function"},
        {"BadAssembly", "undecided", "no_such_opcode"},
        {"Asserts", "undecided", "not for this card"},
        {"Hangs", "undecided", "did not finish within 2 s"},
        {"Adds", "pass"},
        {"Unclear", "undecided", "--space 'Unclear=SRC,DST'"},
        {"Sound", "pass"},
        {0},
    };
    tv_test_needs_gpu();
    setenv("TVCHECK_GPU_TIMEOUT", "2", 1);
    expect("--gpu --exclude Misaligned --exclude WritesBeyond", DATA "faulty.hpp", 3, faulty);
    const char *out = OUTPUT_OF(tvcheck("verify --only Misaligned --only WritesBeyond --only Sound",
                                        "--gpu", DATA "faulty.hpp"),
                                1);
    ASSERT_HAS(out, "[misaligned]");
    ASSERT_HAS(out, "writes outside its 4-byte destination");
    ASSERT_HAS(out, "1 passed (1 on hardware evidence), 2 failed");
    expect("--gpu --only Unclear --space Unclear=shared,registers", DATA "faulty.hpp", 0,
           (expectation[]){{"Unclear", "pass"}, {0}});
}

Test(gpu, infer_prints_a_trait_or_else_the_table)
{
    tv_test_needs_gpu();
    tv_test_run run = tvcheck("infer", "--gpu --from " DATA "ops.hpp", "LoadZippedMisdescribed");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "Layout<Shape<_32,Shape<_16,_2,_2>>,Stride<_32,Stride<_1,_1024,_16>>>;");
    run = tvcheck("infer", "--gpu --from " DATA "no_traits.hpp --threads 64", "TransposeAgain");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "Layout<Shape<Shape<_8,_8>,_32>,Stride<Stride<_256,_32>,_1>>;");
    run = tvcheck("infer", "--gpu --from " DATA "no_traits.hpp", "Rotates");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.out, "T0 = T0[8..31] T0[0..7]\n");
}

/* --- On the emulator --- */

Test(emulate, judges_composite_ops)
{
    tv_test_needs_nvrtc();
    expect("--emulate", DATA "ops.hpp", 1, composites);
    expect("--arch compute_80", DATA "ops.hpp", 1, composites);
}

Test(emulate, an_op_must_act_alike_in_every_warp)
{
    tv_test_needs_nvrtc();
    expect("--emulate --only 'Takes*' --only 'Has*'", DATA "near_identity.hpp", 3,
           reading_thread_index);
}

Test(emulate, an_op_that_compares_its_data_is_no_pure_move)
{
    static const expectation looking[] = {
        {"LooksForOneValue", "undecided", "compares the data"},
        {"LooksAtDestination", "undecided", "compares the data"},
        {"LooksAtEachBit", "pass"},
        {0},
    };
    tv_test_needs_nvrtc();
    expect("--emulate --only 'Looks*'", DATA "near_identity.hpp", 3, looking);
}

Test(emulate, judges_cutlass)
{
    tv_test_needs_nvrtc();
    expect("--emulate", cutlass_headers(), 1, cutlass);
}

Test(emulate, a_bad_access_is_a_finding_and_any_other_failure_is_undecided)
{
    static const expectation faulty[] = {
        {"Misspelt", "undecided", "no_such_function"},
        {"BadAssembly", "undecided", "does not compile: PTX line "},
        {"Misaligned", "fail", "\"rule\": \"misaligned\""},
        {"Asserts", "undecided", "an assertion fails"},
        {"Hangs", "undecided", "names %clock64"},
        {"Adds", "pass"},
        {"WritesBeyond", "fail", "\"rule\": \"out-of-bounds\""},
        {"Unclear", "undecided", "--space 'Unclear=SRC,DST'"},
        {"Sound", "pass"},
        {0},
    };
    tv_test_needs_nvrtc();
    expect("--emulate", DATA "faulty.hpp", 1, faulty);
}

/* Each side and space has its own guard: cell bounds in the emulator, or the pattern of the planes.
 */
Test(emulate, an_op_must_keep_to_its_operands_in_every_space)
{
    static const char *const spaces[] = {"registers", "shared", "global"};
    tv_test_needs_nvrtc();
    tv_ctx *cx = tv_test_ctx();
    const char *path = tv_test_file(
        "offsets.hpp",
        "#include <cstdint>\ntemplate <int From, int To, int Space> struct Op {\n"
        "  using SRegisters = uint32_t[1]; using DRegisters = uint32_t[1];\n"
        "  static void copy(uint32_t const& a, uint32_t& b) { (&b)[To] = (&a)[From]; }\n};\n");
    for (size_t i = 0; i < TV_COUNT(spaces); i++) {
        const char *how =
            tv_format(cx, "--emulate --from '%s' --space '*=%s,%s'", path, spaces[i], spaces[i]);
        tv_test_run reads = tvcheck("infer", how, "'Op<1,0,0>'"),
                    writes = tvcheck("infer", how, "'Op<0,1,0>'");
        ASSERT_EXIT(reads, 1);
        ASSERT_HAS(reads.err, " source, ");
        ASSERT_EXIT(writes, 1);
        ASSERT_HAS(writes.err, " destination, ");
    }
}

Test(emulate, a_load_that_the_compiler_widens_is_not_out_of_bounds)
{
    tv_test_needs_nvrtc();
    const char *path = tv_test_file(
        "three.hpp",
        "struct Op { using SRegisters = int[3]; using DRegisters = int[3];\n"
        "  static void copy(int const& smem, int const& b, int const& c, int& d, int& e,\n"
        "                   int& f) { d = smem, e = b, f = c; } };\n");
    ASSERT_EXIT(tvcheck("infer --emulate --from", tv_format(tv_test_ctx(), "'%s'", path), "Op"), 0);
}

Test(emulate, an_architecture_must_be_one_that_nvrtc_knows)
{
    tv_test_needs_nvrtc();
    tv_test_run unknown = tvcheck("verify", "--arch sm_999", DATA "ops.hpp");
    tv_test_run malformed = tvcheck("verify", "--arch hopper", DATA "ops.hpp");
    ASSERT_EXIT(unknown, 2);
    ASSERT_HAS(unknown.err, "does not know sm_999");
    ASSERT_EXIT(malformed, 2);
    ASSERT_HAS(malformed.err, "not 'hopper'");
}

Test(emulate, is_suggested_only_where_it_would_add_evidence)
{
    tv_test_needs_nvrtc();
    ASSERT_HAS(tvcheck("verify", "--only Unclear", DATA "faulty.hpp").out,
               "--emulate would check 1 more");
    ASSERT_LACKS(OUTPUT_OF(tvcheck("verify", "--only Exchange", DATA "ops.hpp"), 0), "--emulate");
    ASSERT_LACKS(OUTPUT_OF(tvcheck("verify", "", ""), 0), "--emulate");
}

/* A library that has none of NVRTC's functions stands for a machine without it. */
Test(emulate, without_nvrtc_is_undecided_with_the_reason)
{
    const char *library = tv_test_file("toolkit/lib64/libnvrtc.so", "");
    ASSERT_EXIT(tv_test_shell("echo 'int nothing;' | cc -shared -x c -o '%s' -", library), 0);
    setenv("CUDA_HOME", tv_test_scratch("toolkit"), 1);
    tv_test_run run = tvcheck("verify", "--emulate --only Exchange", DATA "ops.hpp");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.err, "cannot emulate: ");
    ASSERT_LACKS(run.out, "emulated");
    ASSERT_EXIT(tvcheck("infer", "--emulate --from " DATA "ops.hpp", "Exchange"), 3);
}

/* An op that rotates by `bytes`, which is an expression. */
#define ROTATION(name, bytes)                                             \
    "struct " name " {\n"                                                 \
    "  using SRegisters = uint32_t[1]; using DRegisters = uint32_t[1];\n" \
    "  static void copy(uint32_t const& s, uint32_t& d) {\n"              \
    "    d = __funnelshift_r(s, s, 8 * (" bytes "));\n"                   \
    "  }\n};\n"
#define IDENTITY_TRAIT(head, op)                                             \
    "namespace cute {\ntemplate <" head "> struct Copy_Traits<" op "> {\n"   \
    "  using ThrID = Layout<_1>; using SrcLayout = Layout<Shape<_1,_32>>;\n" \
    "  using DstLayout = SrcLayout; using RefLayout = SrcLayout;\n};\n}\n"

/* Writes the prelude, and gives the arguments with which to check `name` beside it. */
static const char *beside_prelude(const char *name, const char *text)
{
    tv_test_needs_nvrtc();
    tv_test_file("prelude.hpp", tv_test_read(tv_test_source_path(DATA "prelude.hpp")));
    return tv_format(tv_test_ctx(), "'%s'", tv_test_file(name, text));
}

static const expectation wrong_op[] = {{"Op", "fail", "wrong-transfer"}, {0}};

Test(emulate, a_stray_file_above_the_header_is_no_standard_header)
{
    const char *text = "#include <prelude.hpp>\n#include <version>\n#include \"utility\"\n"
                       "#include <limits.h>\n" ROTATION("Op", "2") IDENTITY_TRAIT("", "Op");
    tv_test_file("version", "1.2.3\n");
    tv_test_file("lib/utility", "#!/bin/sh\nexit 1\n");
    tv_test_file("lib/limits.h", "#error the project's own\n");
    expect("--emulate", beside_prelude("lib/ops/op.hpp", text), 1, wrong_op);
}

Test(emulate, value_arguments_of_any_type_compile)
{
    static const char *const ops[] = {"Scoped<Mode::swap>",
                                      "Nested<Holder::swap,true>",
                                      "Dependent<Mode,Mode::keep,Mode::swap>",
                                      "Outer<Mode::swap>::Inner",
                                      "Derived<Scoped<Mode::swap>>",
                                      "Deduced<Mode::swap>"};
    tv_ctx *cx = tv_test_ctx();
    tv_text text = {.cx = cx};
    expectation expected[TV_COUNT(ops) + 3] = {{"acme::Scoped<M>", "pass"},
                                               {"acme::Scoped<M>", "fail", "wrong-transfer"}};
    tv_put(&text, "#include \"value_arguments.hpp\"\nusing namespace acme;\n");
    tv_put(&text, IDENTITY_TRAIT("Mode M", "acme::Scoped<M>"));
    for (size_t i = 1; i < TV_COUNT(ops); i++) {
        tv_printf(&text, IDENTITY_TRAIT("", "%s"), ops[i]);
        expected[i + 1] = (expectation){ops[i], "fail", "wrong-transfer"};
    }
    expect("--emulate -I " DATA " --instance 'Scoped<Mode::keep>' --instance 'Scoped<Mode::swap>'",
           beside_prelude("traits.hpp", tv_string(&text)), 1, expected);

    /* With no trait, only the values say which instance is meant. Those lack the type of `auto`. */
    const char *how = "--emulate --from " DATA "value_arguments.hpp";
    for (size_t i = 0; i + 1 < TV_COUNT(ops); i++)
        ASSERT_HAS(tvcheck("infer", how, tv_format(cx, "'%s'", ops[i])).out,
                   "T0 = T0[16..31] T0[0..15]");
}

/* Two of the files have one name, and one is included through a macro. */
Test(emulate, the_compiler_sees_the_text_that_the_reader_saw)
{
    static const char *const rewrites[] = {
        "iconv -t UTF-16",
        "tr '\\n' '\\r'",
        "sed -e 's/$/\\n|\\n|/' -e '1i 144 lines\\n5.0 KiB\\nC++' -e '$a |'",
        "sed -e '1i forked from acme/ops\\nCopy path' -e '$a Terms of Service (c) 2025'",
        "sed -e '1i ```cpp' -e '$a ```'",
        "sed 's/  /\u00A0\u00A0/g'",
    };
    static const char *const files[][2] = {
        {"a/bytes.h", "#pragma once\nconstexpr int one = 1;\n"},
        {"b/bytes.h", "#pragma once\nconstexpr int two = 2;\n"},
        {"b/picked.h", "#pragma once\n#include \"bytes.h\"\nconstexpr int  zero = 0;\n"},
        {"a/op.h", "#include \"../prelude.hpp\"\n#include \"bytes.h\"\n"
                   "#define PICKED \"../b/picked.h\"\n#include PICKED\n"
                   "namespace cute {\n" ROTATION("Op", "one * two + zero") "}\n"},
        {"trait.hpp", "#include \"a/op.h\"\n" IDENTITY_TRAIT("", "Op")},
    };
    const char *path = beside_prelude("trait.hpp", "");
    for (size_t r = 0; r < TV_COUNT(rewrites); r++) {
        for (size_t i = 0; i < TV_COUNT(files); i++)
            ASSERT_EXIT(tv_test_shell("%s <'%s' >'%s'", rewrites[r],
                                      tv_test_file("text", files[i][1]),
                                      tv_test_file(files[i][0], "")),
                        0);
        expect("--emulate", path, 1, wrong_op);
    }
}

/* --- From the recording --- */

Test(replay, confirms_the_catalog)
{
    tv_test_run run = tvcheck("verify", REPLAY, "");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "(26 on recorded evidence");
}

Test(replay, judges_composite_ops)
{
    expect(REPLAY, DATA "ops.hpp", 1, composites);
    expect(REPLAY " --only Converts", DATA "ops.hpp", 3,
           (expectation[]){{"Converts", "undecided", "not a pure move"}, {0}});
}

Test(replay, judges_cutlass)
{
    expect(REPLAY, cutlass_headers(), 1, cutlass);
}

/* Replays one op of a copy of ops.hpp that `sed` has edited. */
static void expect_after(const char *edit, const char *options, int code, expectation e)
{
    tv_ctx *cx = tv_test_ctx();
    const char *path = tv_test_file("ops.hpp", "");
    tv_test_file("prelude.hpp", tv_test_read(tv_test_source_path(DATA "prelude.hpp")));
    ASSERT_EXIT(
        tv_test_shell("sed '%s' '%s' >'%s'", edit, tv_test_source_path(DATA "ops.hpp"), path), 0);
    expect(REPLAY, tv_format(cx, "%s --only %s '%s'", options, e.name, path), code,
           (expectation[]){e, {0}});
}

Test(replay, a_changed_op_is_stale_and_never_a_pass)
{
    expect_after("s/0x5410/21520/", "", 3, (expectation){"LoadZipped", "undecided", "is stale"});
    expect_after("s/x2.m8n8/m8n8.x2/", "", 3, (expectation){"LoadZipped", "undecided", "is stale"});
    expect_after("", "-D PARTNER=1u", 3, (expectation){"Exchange", "undecided", "is stale"});
    expect_after("s/Exchange/Barter/", "", 3, (expectation){"Barter", "undecided", "no entry"});
    expect_after("s/^struct Copy_Traits<Exchange> {/& friend void copy_unpack(int) {}/", "", 3,
                 (expectation){"Exchange", "undecided", "is stale"});
    expect_after("s/^. .. namespace cute/void copy_unpack(Copy_Traits<Exchange> const\\&) {} &/",
                 "", 3, (expectation){"Exchange", "undecided", "is stale"});
}

Test(replay, other_changes_are_judged)
{
    expect_after("s/0x5410/0x1054/; s|^// .*||", "", 0, (expectation){"Exchange", "pass"});
    expect_after("s/_2, _1, _4>/_1, _2, _4>/", "", 1,
                 (expectation){"SwapInnerBits", "fail", "wrong-transfer"});
}
