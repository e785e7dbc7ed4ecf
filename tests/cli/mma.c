/* MMA ops and traits in headers, through verify, infer, show, diff and baselines. */
#include "tests/support/support.h"

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

#define K8 "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
#define IN_ORDER "{%0,%1,%2,%3},{%4,%5},{%6},{%7,%8,%9,%10}"
#define ROWS "Layout<Shape<Shape<_4,_8>,Shape<_2,_2>>,Stride<Stride<_32,_1>,Stride<_16,_8>>>"
#define PAIRS "Layout<Shape<Shape<_4,_8>,Shape<_2,_2>>,Stride<Stride<_32,_2>,Stride<_16,_1>>>"

/* A right trait, but for `members`, on an op that issues `text`. */
static const char *warp_op(const char *text, const char *members)
{
    return FORMAT(
        "struct Op {\n"
        "  using DRegisters = float[4]; using ARegisters = uint32_t[2];\n"
        "  using BRegisters = uint32_t[1]; using CRegisters = float[4];\n"
        "  static void fma(float &d0, float &d1, float &d2, float &d3, uint32_t const &a0,\n"
        "      uint32_t const &a1, uint32_t const &b, float const &c0, float const &c1,\n"
        "      float const &c2, float const &c3) {\n"
        "    asm(\"%s;\" : \"+f\"(d0), \"+f\"(d1), \"+f\"(d2), \"+f\"(d3) : \"r\"(a0), \"r\"(a1),\n"
        "        \"r\"(b), \"f\"(c0), \"f\"(c1), \"f\"(c2), \"f\"(c3));\n"
        "  }\n};\n"
        "struct Right {\n"
        "  using ValTypeD = float; using ValTypeA = half_t;\n"
        "  using ValTypeB = half_t; using ValTypeC = float;\n"
        "  using Shape_MNK = Shape<_16,_8,_8>; using ThrID = Layout<_32>;\n"
        "  using ALayout = " ROWS ";\n  using CLayout = " ROWS ";\n"
        "  using BLayout = Layout<Shape<Shape<_4,_8>,_2>,Stride<Stride<_16,_1>,_8>>;\n};\n"
        "template <> struct MMA_Traits<Op> : Right { %s };\n",
        text, members);
}

static const char *verified(const char *header, int code)
{
    return OUTPUT_OF(TVCHECK("verify", "-v", tv_test_file("op.hpp", header)), code);
}

/* The same, where it passes on the evidence of a model. */
static const char *proved(const char *header)
{
    const char *out = verified(header, 0);
    ASSERT_HAS(out, "(1 on model evidence");
    return out;
}

Test(mma, a_warp_op_is_judged_by_what_its_asm_does)
{
    static const struct {
        const char *text, *members;
        int code;
        const char *says;
    } rows[] = {
        {K8 IN_ORDER, "", 0, "algebra, model"},
        {K8 IN_ORDER, "using ValTypeB = bfloat16_t;", 1,
         "takes f16 as B, but ValTypeB is bfloat16_t"},
        {K8 IN_ORDER, "using ValTypeA = uint16_t;", 1, "using ValTypeA = half_t;"},
        {K8 IN_ORDER, "using ValTypeA = __half;", 0, "algebra, model"},
        {K8 IN_ORDER, "using ValTypeA = int8_t;", 1, "32 bits of A, but ARegisters holds 64"},
        {K8 IN_ORDER, "using ThrID = Layout<_32,_2>;", 1, "thread 16 in lane 32"},
        {K8 IN_ORDER, "using ALayout = " PAIRS ";", 1, "using ALayout = " ROWS ";"},
        /* CUTLASS had this pair until 3.2.1. It renumbers M in both. */
        {K8 IN_ORDER, "using ALayout = " PAIRS "; using CLayout = " PAIRS ";", 0,
         "keeps the product"},
        {K8 "{%0,%1,%2,%3},{%5,%4},{%6},{%7,%8,%9,%10}", "", 1, "registers of A in the order 1, 0"},
        {K8 "{%2,%3,%0,%1},{%5,%4},{%6},{%9,%10,%7,%8}", "", 0, "keeps the product"},
        {K8 "{%1,%0,%2,%3},{%4,%5},{%6},{%7,%8,%9,%10}", "", 1, "values of D somewhere else"},
        {K8 "{%0,%1,%2,%3},{%4,%4},{%6},{%7,%8,%9,%10}", "", 1, "fma() never uses value 2 of A"},
        {K8 "{%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3}", "", 0, "adds to D, and never reads C"},
        {K8 "{%0,%1,%2,%3},{%4,%6},{%5},{%7,%8,%9,%10}", "", 0,
         "fragments and types are unchecked"},
        {K8 "{%0,%1,%2,%3},{%4},{%6},{%7,%8,%9,%10}", "", 1,
         "is given 1 register of 32 [invalid-op]"},
        {"mma.sync.m16n8k8.row.col.f32.f16.f16.f32 " IN_ORDER, "", 1, ".aligned [invalid-op]"},
        {"mma.sync.aligned.future.m16n8k8.row.col.f32.f16.f16.f32 " IN_ORDER, "", 0, "no model of"},
        {K8 IN_ORDER, "friend void mma_unpack() {}", 0, "has its own mma_unpack()"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_HAS(verified(warp_op(rows[i].text, rows[i].members), rows[i].code), rows[i].says);
}

Test(mma, an_op_that_swaps_a_and_b_computes_the_transpose)
{
    const char *op =
        "struct Op {\n"
        "  using DRegisters = double[2]; using ARegisters = double[1];\n"
        "  using BRegisters = double[1]; using CRegisters = double[2];\n"
        "  static void fma(double &d0, double &d1, double const &a, double const &b,\n"
        "                  double const &c0, double const &c1) {\n"
        "    asm(\"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 \"\n"
        "        \"{%0,%1},{%3},{%2},{%4,%5};\"\n"
        "        : \"=d\"(d0), \"=d\"(d1) : \"d\"(a), \"d\"(b), \"d\"(c0), \"d\"(c1));\n"
        "  }\n};\n";
    const char *trait =
        OUTPUT_OF(TVCHECK("infer", "--from", tv_test_file("bare.hpp", op), "Op"), 0);
    ASSERT_HAS(trait, "CLayout   = Layout<Shape<_32,_2>,Stride<_2,_1>>;");
    proved(FORMAT("%s%s", op, trait));
}

#define GMMA                                                                            \
    "namespace GMMA { enum class Major { K, MN }; enum class ScaleOut { Zero, One };\n" \
    "template <Major> struct smem_desc {}; }\n"

static const char *warpgroup_op(const char *immediates)
{
    return FORMAT(GMMA "struct Op {\n"
                       "  using DRegisters = void; using ARegisters = uint64_t[1];\n"
                       "  using BRegisters = uint64_t[1]; using CRegisters = uint32_t[2];\n"
                       "  static void fma(uint64_t const &a, uint64_t const &b, uint32_t &d0,\n"
                       "                  uint32_t &d1, int scale) {\n"
                       "    asm(\"{ .reg .pred p; setp.ne.b32 p, %%4, 0;\"\n"
                       "        \"wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 \"\n"
                       "        \"{%%0,%%1}, %%2, %%3, p, %s; }\"\n"
                       "        : \"+r\"(d0), \"+r\"(d1) : \"l\"(a), \"l\"(b), \"r\"(scale));\n"
                       "  }\n};\n",
                  immediates);
}

Test(mma, a_wgmma_has_the_majors_of_its_immediates)
{
    const char *op = warpgroup_op("1, 1, 0, 1");
    const char *trait =
        OUTPUT_OF(TVCHECK("infer", "--from", tv_test_file("bare.hpp", op), "Op"), 0);
    ASSERT_HAS(trait, "FrgTypeB  = GMMA::smem_desc<GMMA::Major::MN>;");
    proved(FORMAT("%s%s", op, trait));
    ASSERT_HAS(verified(FORMAT("%s%s", warpgroup_op("1, 1, 1, 1"), trait), 1),
               "has A MN-major, but FrgTypeA has it K-major");
    ASSERT_HAS(verified(FORMAT("%s%s", warpgroup_op("1, 1, 0"), trait), 1),
               "takes 4 immediates after scale-d, not 3 [invalid-op]");
    ASSERT_HAS(verified(FORMAT("%s%s", warpgroup_op("2, 1, 0, 1"), trait), 1), "is 1 or -1");
}

static const char *blackwell(const char *descriptor, const char *accumulator)
{
    return FORMAT(
        "namespace UMMA { enum class Major { K, MN }; template <Major> struct smem_desc {};\n"
        "template <class, class, int, int> struct tmem_frg {}; }\n"
        "struct Op {\n"
        "  using DRegisters = void; using ARegisters = uint64_t[1];\n"
        "  using BRegisters = uint64_t[1]; using CRegisters = uint32_t[1];\n"
        "  static void fma(uint64_t const &a, uint64_t const &b, uint32_t const &c, uint32_t i) {\n"
        "    asm(\"tcgen05.mma.cta_group::1.kind::f16 [%%0], %%1, %%2, %%3, 1;\"\n"
        "        :: \"r\"(c), \"l\"(a), \"l\"(b), \"r\"(i));\n  }\n};\n"
        "template <int M, int N> using Whole = Layout<Shape<_1,Shape<Int<M>,Int<N>>>>;\n"
        "template <> struct MMA_Traits<Op> {\n"
        "  using ValTypeD = half_t; using ValTypeA = half_t;\n"
        "  using ValTypeB = half_t; using ValTypeC = half_t;\n"
        "  using FrgTypeA = UMMA::smem_desc<UMMA::Major::K>; using FrgTypeB = FrgTypeA;\n"
        "  using FrgTypeC = UMMA::tmem_frg<half_t, %s, 0>;\n"
        "  using Shape_MNK = Shape<_64,_32,_16>; using ThrID = Layout<_1>;\n"
        "  using ALayout = Whole<64,16>; using BLayout = Whole<32,16>;\n"
        "  using CLayout = Whole<64,32>;\n"
        "  uint32_t idesc_ = UMMA::make_instr_desc<%s, UMMA::Major::K, UMMA::Major::K>();\n};\n",
        accumulator, descriptor);
}

Test(mma, tcgen05_has_the_shape_and_the_types_of_its_descriptor)
{
    const char *right = "half_t, half_t, half_t, 64, 32", *cells = "uint32_t, 1";
    ASSERT_LACKS(proved(blackwell(right, cells)), "not compared");
    ASSERT_HAS(verified(blackwell("half_t, half_t, half_t, 64, 64", cells), 1), "shape (64,64,16)");
    ASSERT_HAS(verified(blackwell("half_t, half_t, float, 64, 32", cells), 1), "takes f32 as C");
    ASSERT_HAS(verified(blackwell("half_t, half_t, half_t, 32, 64", cells), 1), "[invalid-op]");
    ASSERT_HAS(verified(blackwell("Mine, half_t, half_t, 64, 32", cells), 0), "are not known");
    ASSERT_HAS(verified(blackwell(right, "half_t, 1"), 1),
               "has C at lane 0 column 1, but FrgTypeC has it at lane 0 column 0 bit 16");
    ASSERT_HAS(verified(blackwell(right, "uint32_t, 2"), 1), "element (m=16, n=0)");
}

Test(mma, an_op_in_plain_cxx_or_of_intels_has_a_model)
{
    static const char *const rows[][4] = {
        {"float", "float", "d = a * b + c", "fma.f32"},
        {"int", "int8_t", "cute::fma(d, a, b, c)", "fma.s32.s8.s8.s32"},
        {"intel::float4", "intel::short4", "d = intel_sub_group_bf16_bf16_matrix_mad_k16(a, b, c)",
         "dpas.m4n16k16.f32.bf16.bf16.f32"},
        {"intel::int8", "intel::short8",
         "d = detail::XeSubgroupMatrixMultiplyAccumulate<int, int8_t, int8_t, int>{}(a, b, c)",
         "dpas.m8n16k32.s32.s8.s8.s32"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        const char *d = rows[i][0], *a = rows[i][1];
        const char *op = FORMAT("struct Op { using DRegisters = %s[1]; using ARegisters = %s[1];\n"
                                "using BRegisters = %s[1]; using CRegisters = %s[1];\n"
                                "static void fma(%s &d, %s const &a, %s const &b, %s const &c)\n"
                                "{ %s; } };\n",
                                d, a, a, d, d, a, a, d, rows[i][2]);
        const char *trait =
            OUTPUT_OF(TVCHECK("infer", "--from", tv_test_file("bare.hpp", op), "Op"), 0);
        ASSERT_HAS(trait, FORMAT("the model of %s.\n", rows[i][3]));
        proved(FORMAT("%s%s", op, trait));
    }
}

Test(mma, an_op_of_cutes_is_known_by_name_without_its_header)
{
    const char *trait = OUTPUT_OF(TVCHECK("infer", "SM80_16x8x16_F32F16F16F32_TN"), 0);
    ASSERT_HAS(proved(trait), "judged by name");
    const char *renamed = FORMAT("template <> struct MMA_Traits<SM80_16x8x16_F32BF16BF16F32_TN>%s",
                                 strchr(trait, '{'));
    ASSERT_HAS(verified(renamed, 1), "takes bf16 as A");
}

Test(mma, metadata_and_scale_factors_are_judged)
{
    const char *sparse = "mma_trait((16,8,32), ((4,8),(4,2,2)):((64,1),(16,8,256)),"
                         " ((4,8),(2,4)):((16,1),(8,64)), ((4,8),(2,2)):((32,1),(16,8)),"
                         " instruction = 'mma.sp.m16n8k32.f32.f16.f16.f32', c_type = float, %s)";
    static const struct {
        const char *rest;
        int code;
        const char *says;
    } rows[] = {
        {"a_type = sparse_elem<2,half_t>, e = ((2,2,8),(16,2)):((256,0,1),(16,8))", 0, "model"},
        {"a_type = sparse_elem<2,half_t>, e = ((2,2,8),32):((8,0,1),16)", 1,
         "is (m=8, k=0..3), but the trait says (m=0, k=16..19)"},
        {"a_type = sparse_elem<2,half_t>", 0, "not compared with the instruction: ELayout"},
        {"a_type = half_t", 1, "ValTypeA = sparse_elem<2, half_t>"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        const char *text =
            FORMAT("%.*s%s)", (int)(strchr(sparse, '%') - sparse), sparse, rows[i].rest);
        ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "-v", text), rows[i].code), rows[i].says);
    }
}

Test(mma, show_draws_a_wrong_operand_beside_the_right_one)
{
    const char *path = tv_test_file("op.hpp", warp_op(K8 IN_ORDER, "using ALayout = " PAIRS ";"));
    const char *out = TVCHECK("show", "--from", path, "Op").out;
    ASSERT_HAS(out, "Claimed A (M x K)");
    ASSERT_HAS(out, "Actual A (M x K)");
    ASSERT_LACKS(out, "Actual C");
}

static const char *diff_to(const char *text, const char *members, int code)
{
    return OUTPUT_OF(TVCHECK("diff", tv_test_file("old.hpp", warp_op(K8 IN_ORDER, "")),
                             tv_test_file("new.hpp", warp_op(text, members))),
                     code);
}

Test(mma, diff_tells_a_renumbering_from_another_product)
{
    ASSERT_HAS(diff_to(K8 IN_ORDER, "using ALayout = " PAIRS "; using CLayout = " PAIRS ";", 0),
               "1 renumbered");
    ASSERT_HAS(diff_to(K8 IN_ORDER, "using ALayout = " PAIRS ";", 1), "1 changed");
    ASSERT_HAS(diff_to(K8 IN_ORDER, "using ValTypeA = bfloat16_t;", 1), "half_t -> bfloat16_t");
    ASSERT_HAS(diff_to(K8 "{%0,%1,%2,%3},{%5,%4},{%6},{%7,%8,%9,%10}", "", 1), "A as 1, 0");
}

Test(mma, a_baseline_accepts_one_wrong_type_and_not_another)
{
    const char *baseline = tv_test_scratch("baseline.json");
    const char *path = tv_test_file("op.hpp", warp_op(K8 IN_ORDER, "using ValTypeA = bfloat16_t;"));
    TVCHECK("verify", "--write-baseline", baseline, path);
    const char *json =
        OUTPUT_OF(TVCHECK("verify", "--format", "json", "--baseline", baseline, path), 0);
    ASSERT_HAS(json, "\"a_type\": \"bfloat16_t\"");
    tv_test_file("op.hpp", warp_op(K8 IN_ORDER, "using ValTypeA = int16_t;"));
    ASSERT_EXIT(TVCHECK("verify", "--baseline", baseline, path), 1);
}

Test(mma, a_copy_whose_instruction_does_not_exist_is_invalid)
{
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "SM80_CP_ASYNC_CACHEGLOBAL<uint32_t>"), 1),
               "16 bytes only [invalid-op]");
}

Test(mma, the_dp2a_of_cutlass_is_invalid)
{
    const char *path = tv_test_cutlass_path("cute/atom/mma_traits_sm61.hpp");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", path), 1), "SM61_DP2A: dp2a.s32.s32 does not exist");
}
