/* Building tiled copies from expressions and from pasted blocks. */
#include "tests/tiled/values.h"

Test(building, each_function_gives_its_example)
{
    const tv_function *const tables[] = {tv_tiled_functions, tv_share_functions};
    for (size_t i = 0; i < TV_COUNT(tables); i++)
        for (const tv_function *f = tables[i]; f->name; f++)
            if (f->example)
                ASSERT_TEXT(text_of(f->example), f->result);
}

static const char *const values[] = {
    "Copy_Atom<SM90_U16x4_STSM_T,half_t>",
    "Copy_Atom<SM100_U8x8_LDSM_T,int8_t>",
    ROWS(ASYNC),
    ROWS("DefaultCopy") ".get_slice(5)",
    OPERAND("A", "SM75_U32x4_LDSM_N"),
    "make_tiled_copy_C_atom(Copy_Atom<SM90_U32x1_STSM_N,half_t>, " MMA ")",
    "make_tiled_mma(" MMA ", (2,4):(4,1), <64,(2,4,4):(1,8,2)>)",
    "make_tiled_mma(UniversalFMA<float>, (16,8):(8,1)).get_slice(3)",
    /* The threads of one atom are two quads, 16 apart. */
    ("make_tiled_mma(mma_trait((8,8,4), (8,4):(1,8), (8,4):(1,8), (8,8):(1,8), (4,2):(1,16)), "
     "(2,4):(4,1))"),
};

Test(building, what_is_printed_can_be_pasted)
{
    for (size_t i = 0; i < TV_COUNT(values); i++) {
        const char *printed = text_of(values[i]);
        ASSERT_LACKS(printed, "error");
        ASSERT_TEXT(text_of(printed), printed);
    }
}

#define DSL_BLOCK                                              \
    "Tiled Copy\n"                                             \
    "  Tiler MN:        (16:1,16:1)\n"                         \
    "  TV Layout tiled: ((4,8),(2,2,2)):((32,1),(16,8,128))\n" \
    "Copy Atom\n"                                              \
    "  ThrID:           32:1\n"                                \
    "  TV Layout Src:   (32,8):(8,1)\n"                        \
    "  TV Layout Dst:   (32,(2,4)):(2,(1,64))\n"               \
    "  Value type:      f16"

Test(building, a_pasted_block_is_matched_with_its_instruction)
{
    const tv_result *result = judged("copy(" DSL_BLOCK ", src=smem((16,16):(24,1)))");
    cr_assert(result->outcome == TV_RESULT_PASS && result->evidence[TV_BY_MODEL]);
    ASSERT_HAS(result->of_plan.remarks.at[0], "SM75_U32x4_LDSM_N");
    ASSERT_TEXT(rules_of(judged("copy(" DSL_BLOCK "\n, src=smem((16,16):(1,24)))")),
                "not-contiguous");
}

Test(building, a_pasted_block_of_no_known_op_is_undecided)
{
    const char *atom = text_of("Copy_Atom<SM100_U8x8_LDSM_T,int8_t>");
    const char *copy = tv_format(
        tv_test_ctx(),
        "copy(make_tiled_copy_B(%s, SM80_16x8x32_S32S8S8S32_TN), smem((8,32):(1,8)))", atom);
    cr_assert(judged(copy)->outcome == TV_RESULT_UNDECIDED);
}

Test(building, cxx_and_python_spellings_agree)
{
    const char *plain = text_of(ROWS(ASYNC));
    ASSERT_TEXT(text_of("decltype(cute::make_tiled_copy(\n"
                        "    Copy_Atom<Copy_Traits<SM80_CP_ASYNC_CACHEGLOBAL<cute::uint128_t>>, "
                        "cutlass::half_t>{},\n"
                        "    Layout<Shape<_16,_8>, Stride<_8,_1>>{}, Layout<Shape<_1,_8>>{}))"),
                plain);
    ASSERT_TEXT(text_of("tiler(make_tiled_copy(Copy_Atom<DefaultCopy,float>, (2,1):(1,2), (1,4)))"),
                "(2,4)");
    ASSERT_TEXT(text_of("cute.make_tiled_copy(Copy_Atom<" ASYNC
                        ",Float16>, ((8,16),8):((128,1),16), (16,64))"),
                plain);
    ASSERT_TEXT(text_of("TiledMMA<MMA_Atom<" MMA ">, Layout<Shape<_2,_2,_1>>, Tile<_32,_32,_16>>"),
                text_of("make_tiled_mma(" MMA ", (2,2):(1,2), (32,32,16))"));
}

Test(building, a_kernels_lines_are_statements)
{
    const char *lines = tv_test_file(
        "kernel.tv",
        "using Tiled = decltype(" ROWS(ASYNC) ");\n"
                                              "Tiled tiled;\n"
                                              "Tensor g = make_tensor(make_gmem_ptr(q), "
                                              "Shape<_16,_64>{}, make_stride(68, _1{}));\n"
                                              "Tensor s = make_tensor(make_smem_ptr(buffer), "
                                              "Shape<_16,_64>{}, LayoutRight{});\n"
                                              "copy(tiled, g, s);\n");
    tv_test_run run = TVCHECK("sim", lines);
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.out, "mode 0 has the stride 68");
}

Test(building, a_headers_template_keeps_its_arguments)
{
    const char *header =
        tv_test_file("ops.hpp", "template <class S, int N> struct Op {};\n"
                                "template <class S, int N> struct Copy_Traits<Op<S,N>> {\n"
                                "  using ThrID = Layout<_1>;\n"
                                "  using SrcLayout = Layout<Shape<_1,Int<N>>>;\n"
                                "  using DstLayout = SrcLayout;\n"
                                "  using RefLayout = SrcLayout;\n"
                                "};\n");
    tv_test_run run = TVCHECK("eval", "--from", header, "copy(" ROWS("Op<float,64>") ")");
    ASSERT_HAS(run.out, "Copy_Atom<Op<float,64>,half_t>");
}

Test(building, bad_input_names_its_cause)
{
    static const char *const cases[][2] = {
        {"make_tiled_copy(SM75_U32x4_LDSM_N, 32:1)", "needs its element type"},
        {"Copy_Atom<" MMA ",half_t>", "is an MMA"},
        {"make_tiled_mma(SM75_U32x4_LDSM_N)", "is a copy"},
        {"make_tiled_mma(" MMA ", (1,1,1,2))", "at most three modes"},
        {"Copy_Atom<SM75_U16x8_LDSM_T,float>", "not valid for Dst"},
        {"tidfrg_S(" ROWS(VECTOR) ", 64:1)", "more modes than the tensor"},
        {"gmem(8:1, align=24)", "power of two"},
        {"gmem(8:1, extent=(4,4))", "'extent'"},
        {"gmem((8,8):(1,8), extent=(4,-1))", "'extent'"},
        {"copy(" ROWS(VECTOR) ", src=(16,64):(64,1))", "gmem(...) or smem(...)"},
        {"copy(" ROWS(VECTOR) ", threads=0)", "'threads'"},
        {"printed_copy(32:1, (16,8):(8,1), (32,8):(8,1), 16)", "32 threads of ThrID"},
        {"printed_copy(2:1, (2,2):(2,1), (2,2):(1,2), 16)", "no ValLayoutRef"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *text = text_of(cases[i][0]);
        ASSERT_HAS(text, "error: ");
        ASSERT_HAS(text, cases[i][1]);
    }
}
