/* The Xe plans and layout helpers, and Xe ops in the other commands. */
#include "tests/support/support.h"

static json_t *simulated(const char *plan, const char *from)
{
    tv_test_run run = from ? TVCHECK("sim", "--format=json", "--from", from, plan)
                           : TVCHECK("sim", "--format=json", "--accesses", plan);
    ASSERT_TEXT(run.err, "");
    return json_array_get(json_object_get(tv_test_json(run.out), "results"), 0);
}

static json_t *field(json_t *result, const char *side, const char *name)
{
    return json_object_get(json_object_get(json_object_get(result, "sides"), side), name);
}

static const char *accesses(const char *plan, const char *side, size_t thread)
{
    json_t *row = json_array_get(field(simulated(plan, NULL), side, "accesses"), thread);
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < json_array_size(row); i++) {
        json_t *offset = json_array_get(row, i);
        tv_put(&out, i ? " " : "");
        tv_put(&out,
               json_is_null(offset) ? "-" : tv_format(out.cx, "%lld", json_integer_value(offset)));
    }
    return tv_string(&out);
}

static const char *coverage_of(json_t *result)
{
    json_int_t missed = json_integer_value(field(result, "src", "missed"));
    json_int_t repeated = json_integer_value(field(result, "src", "duplicated"));
    json_int_t outside = json_integer_value(field(result, "src", "out_of_bounds"));
    cr_assert_not_null(field(result, "src", "missed"));
    return missed || repeated || outside
               ? tv_format(tv_test_ctx(), "missed:%lld,repeated:%lld,outside:%lld", missed,
                           repeated, outside)
               : "exact";
}

Test(xe_copy, each_work_item_accesses_what_it_holds)
{
    ASSERT_TEXT(accesses("xe_copy(XE_2D_U16x2x32_LD_N, width=128, pitch=256, x=4, y=1)", "src", 3),
                "135 263 151 279");
    ASSERT_TEXT(accesses("xe_copy(XE_2D_U16x2x32_LD_N, width=64, x=8, y=-1)", "src", 9),
                "- 17 - -");
    ASSERT_TEXT(accesses("xe_copy(XE_2D_U16x4x16_ST_N, height=3, x=-2)", "dst", 2), "0 32 64 -");
    ASSERT_TEXT(accesses("xe_copy(XE_2D_U32x16x2_LD_T)", "src", 1), "16 17");
    ASSERT_TEXT(accesses("xe_copy('xe.load.b32.1r8x1c')", "src", 8), "-");
    ASSERT_EXIT(TVCHECK("sim",
                        "xe_copy([XE_2D_U8x32x64_LD_V, XE_2D_TF32x1x16_LD_N, "
                        "XE_2D_U8x8x32x1_ST_N, XE_2D_U16x8x32_PREFETCH], width=64, height=5, "
                        "x=[-64, -4, 0, 60], y=-2..6)"),
                0);
}

Test(xe_copy, each_limit_of_the_surface_is_reported)
{
    static const char *const cases[][2] = {
        {"width=48", "width is 48"},
        {"width=16777232", "width is 16777232"},
        {"width=66, pitch=80", "multiple of 4"},
        {"height=0", "height is 0"},
        {"height=16777217", "height is"},
        {"width=80, pitch=64", "at least the width"},
        {"pitch=72", "SPIR-V allows 8"},
        {"pitch=65", "multiple of 16"},
        {"x=3", "multiple of 2 elements"},
        {"align=32", "align is 32, but must be a multiple of 64 bytes; the next legal value is 64"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK(
            "sim", tv_format(tv_test_ctx(), "xe_copy(XE_2D_U16x8x16_LD_N, %s)", cases[i][0]));
        ASSERT_EXIT(run, 1);
        ASSERT_HAS(run.out, cases[i][1]);
        ASSERT_HAS(run.out, "[descriptor-limit]");
    }
    ASSERT_EXIT(TVCHECK("sim", "xe_copy(XE_2D_U16x8x16_LD_N, width=16777216, height=16777216)"), 0);
}

Test(xe_copy, compares_a_trait_with_the_model_and_rejects_other_ops)
{
    const char *header = tv_test_source_path("tests/data/xe/traits.hpp");
    ASSERT_HAS(TVCHECK("sim", "--from", header, "xe_copy(TwoBlocks)").out, "[wrong-element]");
    ASSERT_HAS(TVCHECK("sim", "xe_copy(SM75_U32x4_LDSM_N)").err, "expected an Xe 2D block op");
    ASSERT_HAS(TVCHECK("sim", "xe_copy(XE_2D_U16x8x16_LD_Q)").err, "did you mean");
    ASSERT_HAS(TVCHECK("sim", "xe_copy(XE_2D_U4x16x64_LD_N)").err, "shuffle");
    ASSERT_HAS(TVCHECK("sim", "copy(make_tiled_copy(Copy_Atom<XE_2D_U16x8x16_LD_N, half_t>, "
                              "(1,16):(0,1), (8,1):(1,0)), src=gmem((8,16):(16,1)))")
                   .out,
               "width is 32, but must be from 64");
}

Test(prefetch_selector, finds_gaps_and_overruns)
{
    const char *header = tv_test_source_path("tests/data/xe/traits.hpp");
    const char *even = "prefetch_selector(tile=(128,64), subgroups=16, major=col)";
    ASSERT_TEXT(coverage_of(simulated(even, NULL)), "exact");
    ASSERT_TEXT(coverage_of(simulated(even, header)), "missed:4096,repeated:0,outside:0");
    ASSERT_TEXT(coverage_of(simulated("prefetch_selector(tile=(8,24), subgroups=2)", NULL)),
                "missed:0,repeated:0,outside:64");
    ASSERT_HAS(TVCHECK("sim", "prefetch_selector(tile=(24,32), subgroups=2)").out, "leave 12 each");
    ASSERT_HAS(TVCHECK("sim", "prefetch_selector(tile=(8,96), subgroups=1)").out, "gets 3 atoms");
    ASSERT_EXIT(TVCHECK("sim", "prefetch_selector(tile=(0,32), subgroups=1)"), 2);
}

Test(make_fragment_layout, warns_when_it_loses_values)
{
    tv_test_run run = TVCHECK("eval", "make_fragment_layout(XE_2D_U16x16x16_LD_N, (8,3,1))");
    ASSERT_TEXT(run.out, "((1,8),(2,1),(1,1)):((0,1),(8,0),(0,0))\n");
    ASSERT_HAS(run.err, "the fragment has 24, and its layout only 16");
    ASSERT_TEXT(TVCHECK("eval", "make_fragment_layout(XE_2D_U16x16x16_LD_N, (8,4,1))").err, "");
}

/* The recorded arguments as a call. */
static const char *call_of(const char *function, const char *arguments)
{
    tv_strings parts = tv_test_split(arguments, ' ');
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < parts.count; i++)
        if (!tv_starts_with(parts.at[i], "convention=")) /* it follows from the others */
            tv_printf(&out, "%s%s", i ? ", " : "", parts.at[i]);
    return tv_format(out.cx, "%s(%s)", function, tv_string(&out));
}

static void check_selector(const char *call, const char *expected)
{
    tv_test_run run = TVCHECK("sim", call);
    if (tv_starts_with(expected, "error:")) {
        ASSERT_HAS(run.out, expected + strlen("error:"));
        return;
    }
    const char *cover = strstr(expected, " cover=");
    ASSERT_HAS(run.out, tv_substring(tv_test_ctx(), expected, (size_t)(cover - expected)));
    json_t *result = simulated(call, tv_test_oracle_path("../sources/copy_traits_xe.txt"));
    ASSERT_HAS(cover, tv_format(tv_test_ctx(), " cover=%s ", coverage_of(result)));
    json_t *first = json_array_get(json_object_get(result, "findings"), 0);
    const char *rule = first ? json_string_value(json_object_get(first, "rule")) : "";
    cr_assert_eq(tv_equal(rule, "atom-fit"), strstr(cover, "source_size") != NULL, "%s", call);
}

Test(xe_helpers, match_the_recorded_table)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("xe-helpers.tsv"));
    for (size_t i = 0; i < rows.count; i++) {
        const char **row = rows.at[i].at, *call = call_of(row[0], row[1]);
        if (tv_equal(row[0], "prefetch_selector"))
            check_selector(call, row[2]);
        else if (tv_starts_with(row[2], "error:"))
            ASSERT_EXIT(TVCHECK("eval", call), 2);
        else
            ASSERT_TEXT(TVCHECK("eval", call).out, tv_format(tv_test_ctx(), "%s\n", row[2]));
    }
}

Test(xe_ops, are_inferred_drawn_and_compared)
{
    const char *header = tv_test_source_path("tests/data/xe/traits.hpp");
    ASSERT_HAS(TVCHECK("infer", "--from", header, "TwoBlocks").out,
               "DstLayout = Layout<Shape<_16,Shape<_16,_4,_2>>,Stride<_16,Stride<_1,_512,_256>>>");
    ASSERT_HAS(TVCHECK("infer", "xe.store.b8.2r32x1c").out, "RefLayout = SrcLayout");
    ASSERT_HAS(TVCHECK("infer", "xe.load.b32.1r8x1c").out, "Stride<Stride<_32,_0>,_1>");
    ASSERT_EXIT(TVCHECK("infer", "xe.load.b32.2r12x1c"), 3);
    ASSERT_EXIT(TVCHECK("infer", "XE_2D_U16x8x16_PREFETCH"), 3);
    ASSERT_HAS(TVCHECK("show", "XE_2D_U16x2x32_LD_N").out, "2 x 32 elements of 16 bits");
    ASSERT_HAS(TVCHECK("show", "--from", header, "TwoBlocks").out, "claim and instruction differ");

    static const char trait[] =
        "T = copy_trait((16,32):(0,1), %s, instruction='xe.load.b16.2r16x1c')";
    const char *old = tv_test_file("old.tv", tv_format(tv_test_ctx(), trait, "(16,32):(32,1)"));
    const char *new =
        tv_test_file("new.tv", tv_format(tv_test_ctx(), trait, "(16,(16,2)):(16,(1,256))"));
    ASSERT_EXIT(TVCHECK("diff", old, new), 1);
}
