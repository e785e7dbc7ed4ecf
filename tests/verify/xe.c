/* Xe traits under the rules: written as .tv text, read from headers, and in the catalog. */
#include "sim/models/model.h"
#include "tests/support/support.h"
#include "traits/xe/op.h"
#include "verify/traits/judge.h"
#include "verify/traits/sides.h"
#include "verify/verify.h"

static const tv_report *verify(const char *path, const char *only)
{
    tv_ctx *cx = tv_test_ctx();
    tv_verify_options options = {.selection.only = {&only, only != NULL}};
    const tv_report *report = tv_verify_all(cx, (tv_strings){&path, path != NULL}, &options);
    ASSERT_OK(cx);
    ASSERT_TEXT(report->errors.count ? report->errors.at[0].message : "", "");
    return report;
}

/* "fail overlap+ hole?": the outcome, then each rule; + marks a fix, and ? a warning. */
static const char *summary_of(const tv_result *result)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_put(&out, tv_outcome_name(result->outcome));
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *f = result->findings.at[i];
        tv_printf(&out, " %s%s%s", f->rule->name, f->severity == TV_WARNING ? "?" : "",
                  f->fix.changes.count ? "+" : "");
    }
    return tv_string(&out);
}

Test(xe, the_catalog_has_each_listed_shape_and_agrees_with_the_model)
{
    const tv_report *report = verify(NULL, "XE_2D_*");
    static const size_t listed[TV_XE_KINDS] = {45, 7, 2, 16, 47};
    size_t total = 0;
    for (tv_xe_kind kind = 0; kind < TV_XE_KINDS; kind++) {
        tv_xe_blocks blocks = tv_xe_listed(tv_test_ctx(), kind);
        cr_assert_eq(blocks.count, listed[kind]);
        for (size_t i = 0; i < blocks.count; i++, total++) {
            size_t k = 0;
            while (k < report->results.count &&
                   !tv_instruction_equal(tv_result_trait(report->results.at[k])->op.instruction,
                                         blocks.at[i]))
                k++;
            cr_assert_lt(k, report->results.count, "%s",
                         tv_instruction_text(tv_test_ctx(), blocks.at[i]));
        }
    }
    cr_assert_eq(report->results.count, total);
    for (size_t i = 0; i < total; i++) {
        const tv_result *r = report->results.at[i];
        ASSERT_TEXT(summary_of(r), "pass");
        cr_assert(r->evidence[TV_BY_MODEL] && !r->unchecked, "%s", r->name);
        tv_op named = tv_xe_op_named(tv_test_ctx(), r->name, false);
        cr_assert(!named.basis ||
                      tv_instruction_equal(named.instruction, r->of_trait.trait->op.instruction),
                  "%s", r->name);
    }
}

#define LOAD "'xe.load.b16.2r16x2c'"
#define GOOD "(16,(16,2,2)):(16,(1,512,256))"
#define ANY "(16,64):(0,1)"

Test(xe, each_mistake_gets_its_rule_and_a_fix)
{
    static const char *const cases[][2] = {
        {ANY ", " GOOD ", instruction=" LOAD, "pass"},
        {"(16,(8,8)):(0,(0,7)), " GOOD ", instruction=" LOAD, "pass"},
        {"(16,8):(0,1), " GOOD ", instruction=" LOAD, "fail side-mismatch+"},
        {"((4,4),64):((0,64),1), " GOOD ", instruction=" LOAD, "fail uniform-address+"},
        {ANY ", " GOOD ", ref=" ANY ", instruction=" LOAD, "fail ref-layout+"},
        {ANY ", " GOOD ", thr_id=32:1, instruction=" LOAD, "fail thread-count+"},
        {ANY ", " GOOD ", thr_id=16:2, instruction=" LOAD, "fail wrong-transfer+"},
        {ANY ", (16,64):(64,1), instruction=" LOAD, "fail wrong-transfer+"},
        {ANY ", (16,64):(0,1), instruction=" LOAD, "fail hole+ wrong-transfer+"},
        {"(16,32):(0,1), (16,(16,2)):(16,(1,256)), instruction=" LOAD, "fail wrong-transfer+"},
        {ANY ", (16,(16,4)):(16,(1,256)), instruction=" LOAD, "pass register-order?+"},
        {ANY ", (16,(16,2,2)):(16,(1,128,256)), instruction=" LOAD,
         "fail overlap+ hole+ wrong-transfer+"},
        {ANY ", 1024:1, instruction=" LOAD, "fail thread-count thread-count"},

        /* A store's register side is its source. */
        {"(16,16):(16,1), (16,16):(0,1), instruction='xe.store.b16.1r16x1c'", "pass"},
        {"(16,16):(0,1), (16,16):(16,1), instruction='xe.store.b16.1r16x1c'",
         "fail hole+ wrong-transfer+ uniform-address+"},

        /* Work-items that hold undefined data match anything; the others do not. */
        {"(16,32):(0,1), (16,32):(32,1), instruction='xe.load.b32.1r8x1c'", "pass"},
        {"(16,32):(0,1), ((8,2),32):((32,5),1), instruction='xe.load.b32.1r8x1c'", "pass"},
        {"(16,32):(0,1), ((2,8),32):((0,32),1), instruction='xe.load.b32.1r8x1c'",
         "fail wrong-transfer+"},

        {ANY ", (16,(32,2)):(32,(1,512)), instruction='xe.load_transpose.b32.16r2x1c'",
         "pass wrong-transfer?+"},
        {ANY ", " GOOD ", instruction='xe.load.b12.2r16x2c'", "undecided"},
        {"(16,16):(9,1), (16,16):(3,1), instruction='xe.prefetch.b16.1r16x1c'", "pass"},
        {"(16,8):(8,1), (16,8):(8,1), instruction='xe.prefetch.b16.1r16x1c'",
         "fail prefetch-footprint"},
        {ANY ", " GOOD ", prefetch='xe.prefetch.b16.4r16x1c', instruction=" LOAD,
         "fail prefetch-footprint+"},
        {ANY ", " GOOD ", block_shape=(2,128), instruction=" LOAD, "pass"},
        {ANY ", " GOOD ", block_shape=(2,24), instruction=" LOAD, "pass block-shape?"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *text = tv_format(tv_test_ctx(), "T = copy_trait(%s)\n", cases[i][0]);
        const char *got = summary_of(verify(tv_test_file("case.tv", text), NULL)->results.at[0]);
        cr_expect_str_eq(got, cases[i][1], "%s gives %s", text, got);
    }
}

static const char *change_of(const tv_result *result, const char *key)
{
    tv_facts changes = result->findings.at[0]->fix.changes;
    for (size_t i = 0; i < changes.count; i++)
        if (tv_equal(changes.at[i].name, key))
            return changes.at[i].text;
    return "";
}

/* Two strides of the register side are exchanged, or one is doubled. */
static const tv_layout *mutant_of(tv_ctx *cx, const tv_layout *side, tv_random *random)
{
    const tv_layout *threads = tv_mode_at(cx, side, 0);
    tv_modes leaves = tv_leaves(cx, side);
    tv_mode *a = &leaves.at[tv_random_in(random, 0, (int64_t)leaves.count - 1)];
    tv_mode *b = &leaves.at[tv_random_in(random, 0, (int64_t)leaves.count - 1)];
    tv_int stride = a->stride;
    a->stride = b->stride;
    b->stride = a == b ? tv_int_add(cx, stride, stride) : stride;
    return TV_LAYOUT(cx, tv_layout_of(cx, leaves.at, threads->leaves),
                     tv_layout_of(cx, leaves.at + threads->leaves, leaves.count - threads->leaves));
}

Test(xe, a_mutant_of_any_catalog_trait_is_caught_and_its_fix_restores_it)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_report *report = verify(NULL, "XE_2D_*_[LS][DT]_?");
    for (uint64_t seed = 0; seed < tv_test_rounds(280); seed++) {
        const tv_trait *good = report->results.at[seed % report->results.count]->of_trait.trait;
        tv_member_id id = tv_register_side(good);
        tv_trait bad = *good;
        bad.copy.ref.layout = mutant_of(cx, good->copy.ref.layout, &(tv_random){seed});
        tv_set_layout(&bad, id, bad.copy.ref.layout);
        if (tv_placement_has(tv_model_placement(cx, good->op.instruction), TV_UNDEFINED) ||
            tv_same_function(cx, bad.copy.ref.layout, good->copy.ref.layout).verdict == TV_HOLDS)
            continue;
        tv_result *r = tv_result_of_trait(cx, &bad);
        tv_judge_trait(cx, r, NULL);
        cr_assert(r->findings.count, "seed %" PRIu64, seed);
        ASSERT_TEXT(change_of(r, tv_member_key(id)), tv_layout_text(cx, good->copy.ref.layout));
    }
}

Test(xe, a_1d_block_op_may_share_its_address)
{
    const tv_report *report =
        verify(tv_test_file("1d.tv", "XE_1D_LOAD = copy_trait((16,32):(0,1), (16,32):(32,1))\n"
                                     "XE_1D_HALF = copy_trait((16,16):(16,1), (16,32):(32,1))\n"),
               NULL);
    ASSERT_TEXT(summary_of(report->results.at[0]), "pass");
    ASSERT_HAS(summary_of(report->results.at[1]), "fail side-mismatch");
}

Test(xe, a_1d_block_op_is_known_by_its_structure_and_not_by_its_name)
{
    static const struct {
        const char *trait;
        bool passes;
    } cases[] = {
        {"Load = copy_trait((16,16):(0,1), (16,(2,16)):(16,(256,1)))", true},
        {"Store = copy_trait((16,32):(32,1), (16,32):(0,1), ref=(16,32):(32,1))", true},
        {"XE_1D_PART = copy_trait((16,32):(0,1), (16,48):(48,1))", false},
        {"XE_1D_WIDE = copy_trait((16,256):(0,1), (16,256):(256,1))", false},
        {"XE_1D_PAIRS = copy_trait((16,32):(0,1), ((2,8),32):((0,32),1))", false},
        {"Warp = copy_trait((32,32):(0,1), (32,32):(32,1))", false},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *r = verify(tv_test_file("1d.tv", cases[i].trait), NULL)->results.at[0];
        cr_assert_eq(r->outcome == TV_RESULT_PASS, cases[i].passes, "%s", cases[i].trait);
        cr_assert_neq(tv_has_fired(r, TV_RULE_SIDE_MISMATCH), cases[i].passes, "%s",
                      cases[i].trait);
    }
}

Test(xe, a_header_gives_its_inner_traits_judged_by_their_bodies)
{
    const tv_report *report = verify(tv_test_source_path("tests/data/xe/traits.hpp"), NULL);
    cr_assert_eq(report->results.count, 4);
    tv_result *const *r = report->results.at;
    ASSERT_TEXT(summary_of(r[0]), "pass register-order?+");
    ASSERT_HAS(r[0]->findings.at[0]->fix.code, "Stride<_16,Stride<_1,_512,_256>>");
    ASSERT_TEXT(summary_of(r[1]), "fail prefetch-footprint+");
    ASSERT_TEXT(r[2]->name, "XE_2D_U16x16x32_LD_N::PREFETCH");
    ASSERT_TEXT(summary_of(r[2]), "fail prefetch-footprint+");
    ASSERT_TEXT(summary_of(r[3]), "pass");
    ASSERT_HAS(r[3]->unchecked, "extrapolated");
    cr_assert(!r[0]->instance && !r[0]->unchecked);
}

static const tv_result *read_trait(const char *before, const char *name)
{
    const char *text = tv_format(
        tv_test_ctx(),
        "%s\ntemplate <class... A> struct Copy_Traits_<%s, A...> {\n using ThrID = Layout<_16>;\n"
        " using SrcLayout = Layout<Shape<_16,_16>,Stride<_0,_1>>;\n"
        " using DstLayout = Layout<Shape<_16,_16>,Stride<_16,_1>>;\n"
        " using RefLayout = DstLayout;\n};\n",
        before, name);
    return verify(tv_test_file("case.hpp", text), NULL)->results.at[0];
}

static const char *instruction_of(const tv_result *result)
{
    const tv_op *op = &tv_result_trait(result)->op;
    return op->basis ? tv_instruction_text(tv_test_ctx(), op->instruction) : op->why;
}

#define IB "__builtin_IB_subgroup_block_"
#define LESS_ONE "((long)p, w - 1, h - 1, s - 1, c"
#define ROW "XeSubgroup2DBlockLoad<2,16,1,1>{}"

Test(xe, a_body_counts_only_if_it_is_one_builtin_on_its_own_parameters)
{
    static const char *const cases[][2] = {
        {"*(V *)r = " IB "read_flat_transform_u8_k32v4" LESS_ONE ");",
         "xe.load_transform.b8.32r16x4c"},
        {"*(V *)r = " IB "read_flat_transpose_u32_k8" LESS_ONE ");",
         "xe.load_transpose.b32.16r8x1c"},
        {"*(V *)r = " IB "read_flat_transpose_u64_k2" LESS_ONE ");",
         "xe.load_transpose.b64.8r2x1c"},
        {IB "write_flat_u16_m2k16v1" LESS_ONE ", *(V *)(r));", "xe.store.b16.2r16x1c"},
        {"intel_sub_group_2d_block_read_8b_4r32x2c((__attribute__((opencl_global)) void *)p, w, h, "
         "s, c, r);",
         "xe.load.b8.4r32x2c"},
        {"__spirv_Subgroup2DBlockStoreINTEL(4, 16, N, 1, r, p, w, h, s, c);",
         "xe.store.b32.8r16x1c"},
        {"a::XeSubgroup2DBlockLoadTranspose<4, N, 16, 1>{}(p, w, h, s, c, r);",
         "xe.load_transpose.b32.16r8x1c"},
        {"using namespace a; auto &v = *reinterpret_cast<V *>(r);\n"
         "asm(\"lsc_load_block2d.ugm (M1, 1) %0:d16.2x16x%2nt flat[%1+(0,0)]\""
         " : \"=rw\"(v) : \"rw.u\"(p), \"P\"(2 * N));",
         "xe.load_transform.b16.16r16x2c"},
        {ROW "(p, h, w, s, c, r);", "does not pass its parameters"},
        {ROW "(p, w, h, s, c, r + 1);", "does not pass its parameters"},
        {ROW "(p, w, h, s, moved(c), r);", "does not pass its parameters"},
        {"*(V *)r = " IB "read_flat_u16_m1k16v1(p, w, h, s, c);", "does not pass its parameters"},
        {"*(V *)r = " IB "read_flat_u16_m1k16v1" LESS_ONE ") + 1;", "does not pass its parameters"},
        {ROW "(p, w, h, s, c, r); shuffle(r);", "calls `shuffle`"},
        {"XeSubgroup2DBlockLoad<2,16,Unknown,1>{}(p, w, h, s, c, r);", "is not known"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *r = read_trait(tv_format(tv_test_ctx(),
                                                  "struct Op { static constexpr int N = 8;\n"
                                                  "template <class T> static void copy(void *p, "
                                                  "int w, int h, int s, C c, T *r) { %s } };",
                                                  cases[i][0]),
                                        "Op");
        ASSERT_HAS(instruction_of(r), cases[i][1]);
        if (!r->of_trait.trait->op.basis)
            cr_assert(r->outcome == TV_RESULT_PASS && !r->evidence[TV_BY_MODEL] && r->unchecked);
    }
}

Test(xe, a_prefetch_that_cannot_be_read_is_said_to_be_unchecked)
{
    const tv_result *r =
        read_trait("struct Op { static void copy(P p, int w, int h, int s, C c, T *r) { " ROW
                   "(p, w, h, s, c, r); }\n"
                   "struct PREFETCH { static void copy(P p) { warm(p); } }; };",
                   "Op");
    ASSERT_TEXT(summary_of(r), "pass");
    ASSERT_HAS(r->unchecked, "PREFETCH");
}

Test(xe, a_name_stands_in_for_a_body_and_says_so)
{
    static const char *const cases[][2] = {
        {"XE_2D_U8x1x32_LD_N", "xe.load.b8.1r32x1c"},
        {"XE_2D_Packed_U16x16x32_LD_N", "xe.load.b32.16r16x1c"},
        {"XE_2D_U4x32x16_LD_T", "xe.load_transpose.b32.16r4x1c"},
        {"XE_2D_U16x16x8_LD_T", "xe.load_transpose.b32.16r4x1c"},
        {"XE_2D_U8x32x4_LD_T", "xe.load_transpose.b8.32r4x1c"},
        {"XE_2D_U8x2x32_ST_N", "xe.store.b16.2r16x1c"},
        {"XE_2D_U16x1x16_LD_N::PREFETCH", "xe.prefetch.b16.1r16x1c"},
        {"XE_2D_U4x16x64_LD_N", "shuffle"},
        {"XE_2D_U16x1x7_LD_N", "gives no shape"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(instruction_of(read_trait("", cases[i][0])), cases[i][1]);
    const tv_result *later = read_trait("struct XE_2D_Packed_U8x1x32_LD_N;", "XE_2D_U8x1x32_LD_N");
    ASSERT_TEXT(instruction_of(later), "xe.load.b8.1r16x2c");
    ASSERT_HAS(later->unchecked, "by its name");
}

Test(xe, a_wrapper_with_a_layout_of_its_own_is_checked)
{
    const tv_report *report = verify(
        tv_test_file("own.hpp",
                     tv_format(tv_test_ctx(),
                               "#include \"%s\"\ntemplate <> struct Copy_Traits<TwoBlocks> : "
                               "Copy_Traits_<TwoBlocks> {\n"
                               " using DstLayout = Layout<Shape<_16,_128>,Stride<_128,_1>>;\n};\n",
                               tv_test_source_path("tests/data/xe/traits.hpp"))),
        NULL);
    /* It inherits the RefLayout that was the same as the DstLayout which it replaces. */
    ASSERT_TEXT(summary_of(report->results.at[0]), "fail ref-layout?+ wrong-transfer+");
}

Test(xe, the_pasted_header_agrees_with_the_recorded_table)
{
    enum { NAME, DST = 3, OPCODE = 6, INJECTIVE = 9, SIZES = 11, MODEL, MATCHES, WITNESS };
    tv_ctx *cx = tv_test_ctx();
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("xe-traits.tsv"));
    const tv_report *report = verify(tv_test_oracle_path("../sources/copy_traits_xe.txt"), NULL);
    cr_assert_eq(report->results.count, rows.count);
    ASSERT_HAS(report->warnings.at[0].message, "ends early");
    for (size_t i = 0; i < rows.count; i++) {
        const char **row = rows.at[i].at;
        const tv_result *r = report->results.at[i];
        ASSERT_TEXT(r->name, row[NAME]);
        ASSERT_TEXT(tv_layout_text(cx, r->of_trait.trait->copy.dst.layout), row[DST]);
        bool collides = tv_equal(row[INJECTIVE], "no"), unequal = tv_equal(row[SIZES], "no");
        cr_assert_eq(tv_has_fired(r, TV_RULE_OVERLAP), collides, "%s", r->name);
        cr_assert_eq(tv_has_fired(r, TV_RULE_SIDE_MISMATCH), unequal, "%s", r->name);
        cr_assert_eq(tv_has_fired(r, TV_RULE_REGISTER_ORDER),
                     strstr(row[WITNESS], "other order") != NULL);
        cr_assert_eq(r->outcome, collides || unequal ? TV_RESULT_FAIL : TV_RESULT_PASS);
        if (tv_equal(row[MATCHES], "no"))
            ASSERT_TEXT(change_of(r, "dst"), strstr(row[WITNESS], "shuffle") ? "" : row[MODEL]);
        else
            cr_assert_eq(r->findings.count, unequal, "%s", r->name);
    }
}
