/* verify as a gate: --require, --exclude, and what the formats say of a weak pass. */
#include "tests/support/support.h"

#define MEMBERS(bits)                                                                   \
    " { using ThrID = Layout<_1>; using SrcLayout = Layout<Shape<_1,Int<" bits ">>>;\n" \
    "  using DstLayout = SrcLayout; using RefLayout = SrcLayout; };\n"
#define TRAIT(op) "template <> struct Copy_Traits<" op ">" MEMBERS("32")
#define OP(name, body)                                                                    \
    "struct " name " { using SRegisters = uint32_t[1]; using DRegisters = uint32_t[1];\n" \
    "  static void copy(uint32_t const &s, uint32_t &d) {\n" body "\n} };\n"
#define PROVEN OP("Move", "d = s;") TRAIT("Move")
#define OPAQUE(helper)                             \
    "inline int helper() { return " helper "; }\n" \
    "struct Opaque { static void copy(void *p) { run(p, helper()); } };\n" TRAIT("Opaque")
#define SKIPPED(bits) "#ifdef WIDE\ntemplate <> struct Copy_Traits<Off>" MEMBERS(bits) "#endif\n"

static const char *header(const char *text)
{
    return tv_test_file("a.hpp", text);
}

static const struct {
    const char *text, *why;
} unproven[] = {
    {TRAIT("Lost"), "the op Lost was not found"},
    {TRAIT("UniversalCopy<uint32_t>"), "by its op's name"},
    {SKIPPED("32"), "-DWIDE"},
    {"template <> struct Copy_Traits<Odd>" MEMBERS("unknown"), "unknown name"},
    {OP("Typo", "#if defined(CUTE_ARCH_MOVE_ENABLDE)\nd = s;\n#endif") TRAIT("Typo"),
     "CUTE_ARCH_MOVE_ENABLDE"},
    {OPAQUE("1"), "the order of its bits is unchecked"},
    {OP("Tiny", "d = s;") "template <> struct Copy_Traits<Tiny>" MEMBERS("1"), "a placeholder"},
    {"#if __CUDA_ARCH__\nenum { n = 64 };\n#else\nenum { n = 32 };\n#endif\n" OP(
         "Host", "d = s;") "template <> struct Copy_Traits<Host>" MEMBERS("n"),
     "depends on __CUDA_ARCH__"},
};

Test(gate, each_kind_of_weak_result_is_unproven_until_it_is_accepted)
{
    ASSERT_EXIT(TVCHECK("verify", "--require", "model", header(PROVEN)), 0);
    const char *baseline = tv_test_scratch("base.json");
    for (size_t i = 0; i < TV_COUNT(unproven); i++) {
        const char *path = header(tv_format(tv_test_ctx(), PROVEN "%s", unproven[i].text));
        const char *out = OUTPUT_OF(TVCHECK("verify", "--require=model", "--strict", path), 3);
        ASSERT_HAS(out, unproven[i].why);
        ASSERT_HAS(out, "1 passed (1 on model evidence), 1 unproven");
        ASSERT_EXIT(TVCHECK("verify", "--require=model", "--write-baseline", baseline, path), 0);
        tv_test_run run = TVCHECK("verify", "--require=model", "--baseline", baseline, path);
        ASSERT_HAS(OUTPUT_OF(run, 0), "1 passed (1 on model evidence), 1 ");
        ASSERT_TEXT(run.err, "");
        ASSERT_LACKS(TVCHECK("verify", "--baseline", baseline, path).err, "stale");
    }
}

Test(gate, hardware_asks_for_more_than_a_model)
{
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--require", "hardware", header(PROVEN)), 3),
               "it has model evidence, but none from a GPU or a recording [unproven]");
    const char *fixture = tv_test_source_path("tests/data/releases/0.1.0/ops.rec");
    ASSERT_EXIT(
        TVCHECK("verify", "--require", "hardware", "--replay", fixture, "SM75_U32x1_MOVM_T"), 0);
    ASSERT_EXIT(TVCHECK("verify", "--require", "algebra", header(PROVEN)), 2);
}

Test(gate, a_baseline_accepts_an_unproven_trait_only_as_it_is)
{
    const char *baseline = tv_test_scratch("base.json");
    ASSERT_EXIT(TVCHECK("verify", "--require=model", "--write-baseline", baseline,
                        header(OPAQUE("1") SKIPPED("32"))),
                0);
    static const struct {
        const char *text;
        int code;
    } edits[] = {
        {"// moved\n" PROVEN SKIPPED("32") OPAQUE(" 1 /* one */"), 0},
        {OPAQUE("2") SKIPPED("32"), 3},
        {OPAQUE("1") SKIPPED("64"), 3},
        {OPAQUE("1") SKIPPED("32") TRAIT("New"), 3},
        {OPAQUE("1") SKIPPED("32")
             OP("Bad", "d = s;") "template <> struct Copy_Traits<Bad>" MEMBERS("16"),
         1},
    };
    for (size_t i = 0; i < TV_COUNT(edits); i++)
        ASSERT_EXIT(
            TVCHECK("verify", "--require=model", "--baseline", baseline, header(edits[i].text)),
            edits[i].code);
}

Test(gate, a_waiver_accepts_the_lack_of_evidence_and_no_fault)
{
#define WAIVER "// tvcheck: allow(unproven) reviewed\n"
    const char *path =
        header(WAIVER TRAIT("UniversalCopy<float>") "#ifdef X\n" WAIVER TRAIT("A") "#endif\n");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--require=model", path), 0), "1 accepted, 1 skipped");
    ASSERT_TEXT(TVCHECK("verify", path).err, "");
    ASSERT_EXIT(TVCHECK("verify", "--require=model", header(WAIVER TRAIT("UniversalCopy<double>"))),
                1);
}

Test(gate, an_accepted_fault_does_not_stand_for_evidence)
{
    const char *path = tv_test_file("a.tv", "Bad = copy_trait((32,32):(64,1), (32,32):(64,1))");
    const char *baseline = tv_test_scratch("base.json");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("verify", "--require=model", path), 1), "unproven");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--write-baseline", baseline, path), 0),
               "0 passed, 1 accepted");
    ASSERT_EXIT(TVCHECK("verify", "--require=model", "--baseline", baseline, path), 3);
}

/* The release read nothing of an MMA's op, and hashed this entry without it. */
Test(gate, a_released_baseline_accepts_an_mma_whose_op_is_now_read)
{
    const char *path =
        header("struct Op { using DRegisters = float[1]; using ARegisters = float[1];\n"
               "  using BRegisters = float[1]; using CRegisters = float[1]; };\n"
               "template <> struct MMA_Traits<Op> { using Shape_MNK = Shape<_2,_1,_1>;\n"
               "  using ThrID = Layout<_1>; using BLayout = Layout<Shape<_1,_1>>;\n"
               "  using ALayout = BLayout; using CLayout = BLayout; };");
    const char *baseline =
        tv_test_file("base.json", "{\"tvcheck_baseline\": 1, \"entries\": [\n"
                                  "{\"file\": \"\", \"name\": \"Op\", \"rule\": \"hole\", "
                                  "\"fingerprint\": \"ae93d6832123cc89\"},\n"
                                  "{\"file\": \"\", \"name\": \"Op\", \"rule\": \"hole\", "
                                  "\"fingerprint\": \"ae93d6832123cc89\"}]}");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--baseline", baseline, path), 0), "1 accepted");
}

Test(gate, a_plan_needs_a_model_of_its_atom)
{
    static const char plan[] = "copy(make_tiled_copy(Copy_Atom<%s,float>, 32:1, 1:1), "
                               "src=gmem(32:1), dst=smem(32:1))";
    tv_ctx *cx = tv_test_ctx();
    ASSERT_EXIT(TVCHECK("sim", "--require=model", tv_format(cx, plan, "UniversalCopy<float>")), 0);
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", "--require=model", "--format=html",
                                 tv_format(cx, plan, "copy_trait((1,32):(0,1), (1,32):(0,1))")),
                         3),
               "[unproven]");
}

#define JUMPING(shift)                                                                \
    "template <class...> struct Copy_Traits; typedef unsigned uint32_t;\n"            \
    "struct Jump { using SRegisters = uint32_t[1]; using DRegisters = uint32_t[1];\n" \
    "  __device__ static void copy(uint32_t const &s, uint32_t &d) {\n"               \
    "    goto end; end: d = __funnelshift_l(s, s, " shift "); } };\n" TRAIT("Jump")

/* A library that lacks NVRTC's functions is found first, and stands for a machine without it. */
Test(gate, without_a_compiler_an_op_stays_unproven_and_can_be_accepted)
{
    header(JUMPING("8"));
    static const char run[] =
        "cd '%s' && mkdir -p lib && cc -shared -x c /dev/null -o lib/libnvrtc.so && "
        "CUDA_HOME=. tvcheck verify --require model a.hpp %s";
    ASSERT_HAS(OUTPUT_OF(tv_test_shell(run, tv_test_scratch(""), ""), 3), "note: cannot emulate");
    ASSERT_EXIT(tv_test_shell(run, tv_test_scratch(""), "--write-baseline base.json"), 0);
}

Test(gate, an_op_that_no_model_decides_is_emulated)
{
    tv_test_needs_nvrtc();
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--require=model", header(PROVEN JUMPING("0"))), 0),
               "1 on emulated evidence, 1 on model evidence");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--require=model", header(JUMPING("8"))), 1),
               "wrong-transfer");
}

Test(gate, a_weak_pass_shows_in_every_format)
{
    static const char *const formats[][2] = {{"text", "1 on algebra alone"},
                                             {"json", "\"algebra_only\": 1"},
                                             {"junit", "evidence: algebra alone"},
                                             {"sarif", "Op<N> passed on algebra alone"},
                                             {"github", "title=algebra-only::Op<N> passed"},
                                             {"html", ">algebra alone<"}};
    const char *path = header("template <int N> struct Op {};\n"
                              "template <int N> struct Copy_Traits<Op<N>>" MEMBERS("8") PROVEN);
    for (size_t i = 0; i < TV_COUNT(formats); i++) {
        const char *out = OUTPUT_OF(TVCHECK("verify", "--format", formats[i][0], path), 0);
        ASSERT_HAS(out, formats[i][1]);
        ASSERT_HAS(out, "only some values of N were tried");
    }
}

Test(gate, many_weak_passes_share_their_annotations)
{
    for (int file = 0; file < 30; file++)
        tv_test_file(tv_format(tv_test_ctx(), "%d.hpp", file),
                     "struct A; struct B;\n" TRAIT("A") TRAIT("B"));
    const char *out = OUTPUT_OF(TVCHECK("verify", "--format=github", tv_test_scratch("")), 0);
    cr_assert_eq(tv_test_split(out, '\n').count, 12, "%s", out);
    ASSERT_HAS(out, "and 37 more passed on algebra alone");
}

Test(gate, a_missing_op_is_named)
{
    tv_test_run run = TVCHECK("verify", header("namespace acme { " OP("Move", "d = s;") "}\n" TRAIT(
                                            "Move") TRAIT("Other")));
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.err, "warning: the op Move was not found");
    ASSERT_HAS(run.err, "(did you mean acme::Move?); the same goes for Other");
}

Test(gate, exclude_takes_names_and_paths)
{
    header(PROVEN OPAQUE("1"));
    tv_test_file("third_party/Opaque_x/b.tv", "(1,");
    const char *folder = tv_test_scratch(""), *baseline = tv_test_scratch("base.json");
    static const char *const paths[] = {"third_party", "third_party/", "*/Opaque_x/*", "*.tv"};
    for (size_t i = 0; i < TV_COUNT(paths); i++)
        ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--require=model", "--exclude=Opaque*", "--exclude",
                                     paths[i], folder),
                             0),
                   "left out 1 result\n--exclude left out 1 path\n");
    ASSERT_EXIT(TVCHECK("verify", "--exclude=Opaque*", folder), 2);
    const char *path = tv_test_scratch("a.hpp");
    ASSERT_HAS(TVCHECK("verify", "--exclude=Nothing*", path).err, "'Nothing*' matches nothing");
    ASSERT_EXIT(TVCHECK("verify", "--exclude=*", path), 2);

    ASSERT_EXIT(TVCHECK("verify", "--require=model", "--write-baseline", baseline, path), 0);
    ASSERT_EXIT(TVCHECK("verify", "--require=model", "--exclude=Opaque", "--write-baseline",
                        baseline, path),
                0);
    ASSERT_EXIT(TVCHECK("verify", "--require=model", "--baseline", baseline, path), 0);
}

Test(gate, a_merge_conflict_is_an_error)
{
#define CONFLICT(ours, theirs) "<<<<<<< HEAD\n" ours "=======\n" theirs ">>>>>>> topic\n"
    tv_test_file("op.h", CONFLICT("int a;\n", "int b;\n"));
    const char *const paths[] = {
        header(CONFLICT(TRAIT("A"), TRAIT("B"))),
        tv_test_file("b.hpp", OP("Move", CONFLICT("d = s;\n", "d = ~s;\n")) TRAIT("Move")),
        tv_test_file("c.hpp", "#include \"op.h\"\n" PROVEN),
        tv_test_file("d.tv", CONFLICT("SM75_U32x1_LDSM_N\n", "SM75_U32x2_LDSM_N\n"))};
    for (size_t i = 0; i < TV_COUNT(paths); i++) {
        tv_test_run run = TVCHECK("verify", paths[i]);
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, "the markers of a merge conflict (<<<<<<<");
    }
    ASSERT_EXIT(TVCHECK("verify", header("/*\n" CONFLICT("", "") "*/\n" PROVEN)), 0);
}

Test(gate, a_header_with_only_tiled_copies_points_to_sim)
{
    const char *copy = "using Copy = decltype(make_tiled_copy(Atom{}, T{}, V{}));";
    ASSERT_HAS(TVCHECK("verify", header(copy)).err, "tvcheck sim --from");
    ASSERT_TEXT(strrchr(TVCHECK("verify", header("int x;")).err, '/'), "/a.hpp\n");
}

Test(gate, an_unconventional_ref_is_a_warning)
{
    static const char load[] = "copy_trait(((16,2),128):((128,0),1), (32,(32,2)):(32,(1,1024)), "
                               "%s, instruction='ldmatrix.x2')";
    static const char *const refs[][2] = {
        {"((16,2),128):((128,0),1)", "RefLayout is SrcLayout, the side of the addresses"},
        {"(32,64):(64,1)", "RefLayout is neither SrcLayout nor DstLayout"},
        {"((4,8),(32,2)):((32,128),(1,1024))", "1 passed (1 on model evidence)\n"}};
    for (size_t i = 0; i < TV_COUNT(refs); i++)
        ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", tv_format(tv_test_ctx(), load, refs[i][0])), 0),
                   refs[i][1]);
}

Test(gate, the_lanes_that_a_4x256b_copy_leaves_out_are_no_hole)
{
    static const char copy[] = "copy_trait((1,(4,256)):(0,(%d,128)), (1,(4,256)):(0,(%d,128)), "
                               "val_id=(128,256):(2097152,1))";
    tv_ctx *cx = tv_test_ctx();
    ASSERT_EXIT(TVCHECK("verify", "--strict", tv_format(cx, copy, 32, 32)), 0);
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--strict", tv_format(cx, copy, 16, 16)), 1), "[hole]");
}

Test(gate, the_action_passes_its_inputs_as_text)
{
    tv_test_file("dev", "#!/bin/sh\nprintf '[%s]' \"$@\"");
    tv_test_run run = tv_test_shell(
        "export GITHUB_ACTION_PATH='%s' TVCHECK_PATHS=include TVCHECK_OPTIONS=--strict "
        "TVCHECK_REQUIRE=model TVCHECK_EXCLUDE='*\nOp<a, b>\n' && chmod +x "
        "\"$GITHUB_ACTION_PATH/dev\" "
        "&& sed '1,/run: |/d' '%s' | bash -e",
        tv_test_scratch(""), tv_test_source_path("action.yml"));
    ASSERT_TEXT(OUTPUT_OF(run, 0), "[run][verify][--format][github][--strict][--require=model]"
                                   "[--exclude=*][--exclude=Op<a, b>][--][include]");
}
