/* Descriptors, selectors, and the builders and plans of tensor memory. */
#include "sim/models/descriptor.h"
#include "tests/tiled/values.h"
#include "traits/catalog/tensor_memory_ops.h"

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)
#define WGMMA "SM90_64x64x16_F32F16F16_SS"
#define CELLS "tmem((128,64):(65536,1))"
#define HALVES "tmem((128,64):(131072,1), type=half_t)"
#define HALF_LANES "tmem(((16,4),64):((65536,2097152),1))"
#define SCALES "tmem(((32,4),32):((262144,8388608),1), type=uint8_t)"
#define LOAD(shape, t) "make_tmem_copy(SM100_TMEM_LOAD_" shape ", " t ")"
#define UTCCP(shape, t) "make_utccp_copy(SM100_UTCCP_" shape ", " t ")"
#define K_MAJOR(atom) "smem(tile_to_shape(Layout_K_" atom "_Atom<half_t>, (128,64)))"

Test(blackwell, builders_give_cute_s_results)
{
    static const char *const cases[][2] = {
        {"ss_smem_selector<Major::MN, half_t, _96, _64>()", "Sw<2,3,3> o 0 o (32,8):(1,32)"},
        {"rs_smem_selector<Major::MN, float, _8, _8>()", "Sw<1,2,3> o 0 o (8,8):(1,8)"},
        {"Layout_SW64_Atom<half_t, Major::K>", "Sw<2,3,3> o 0 o (8,32):(32,1)"},
        {"rs_op_selector<half_t, half_t, float, (64,384,16), Major::K, Major::MN>()",
         "SM90_64x192x16_F32F16F16_RS<GMMA::Major::K,GMMA::Major::MN>"},
        {"ss_op_selector_sparse<int8_t, int8_t, int, (64,64,64)>()", "GMMA_64x64x64_S32S8S8_SS_TN"},
        {"gmma_descriptor(Major::K, local_tile(" K_MAJOR("SW128") ", (64,16), (1,1))).start",
         "8224"},
        {"partition_fragment_A(" WGMMA ", " K_MAJOR("SW128") ")", "(1,2,4):(0,512,2)"},
        {"partition_fragment_A(" WGMMA ", smem(Sw<3,3,3> o (128,64):(64,1)))", "(1,2,4):(0,512,2)"},
        {"offset(partition_fragment_A(make_tiled_mma(" WGMMA
         ", (2,1,1)), " K_MAJOR("SW128") ", 128))",
         "512"},
        {"tiler(" LOAD("16dp256b2x", HALF_LANES) ")", "((4,16):(16,1),16:1)"},
        {"tmem_allocation(tmem((128,64):(131072,2), type=half_t, offset=2))", "128"},
        {"tcgen05.make_tmem_copy(cute.make_copy_atom(tcgen05.Ld32x32bOp(tcgen05.Repetition.x64), "
         "cutlass.Float32), " CELLS ").tiler_mn",
         "((4,32):(32,1),64:1)"},
        {"tcgen05.St16x256bOp(tcgen05.Repetition(4), tcgen05.Unpack.UNPACK_32b_IN_16b)::ValID == "
         "SM100_TMEM_STORE_16dp256b4x_16b::ValID",
         "true"},
        {"!cute_nvgpu.atom.tmem_load<f16, 16 DP, 256 bit, x2, pack16b>.layout_dst_tv",
         "((4,8),(4,2,2)):((4,32),(1,256,16))"},
        {"!cute_nvgpu.atom.s2t_copy<f16, 64 DP, 128 bit, 1 cta, lw_0123>.layout_src_tv",
         "(1,(2,128,2,2)):(0,(1,2,256,0))"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_TEXT(text_of(cases[i][0]), cases[i][1]);
}

Test(blackwell, a_refusal_gives_its_reason)
{
    static const char *const cases[][2] = {
        {"ss_smem_selector<Major::K, half_t, _60, _64>()", "the next that fits is 64"},
        {"ss_op_selector<half_t, bfloat16_t, float, (64,64,64)>()", "no wgmma multiplies"},
        {"rs_op_selector<half_t, half_t, float, (64,64,64), Major::MN>()", "A in registers"},
        {"gmma_descriptor(Major::MN, local_tile(" K_MAJOR("SW64") ", (64,16), (0,0)))",
         "it suits Major::K"},
        {"gmma_descriptor(Major::K, gmem((8,4):(4,1)))", "describes shared memory"},
        {"gmma_descriptor(Major::K, smem((8,(4,2)):(4,(1,32)), offset=2))", "multiple of 16 bytes"},
        {"gmma_descriptor(Major::K, smem((8,(4,2)):(4,(1,65536))))", "leading offset must be"},
        {"partition_fragment_A(" WGMMA ", smem(Sw<3,4,3> o (64,64):(64,1)))", "acts on bytes"},
        {"partition_fragment_A(" WGMMA ", smem((64,64):(64,1), type=float))", "is of half_t"},
        {"SM100_TMEM_LOAD_16dp256b64x", "a power of two up to 32"},
        {"make_tmem_copy(SM75_U32x4_LDSM_N, " CELLS ")", "has no ValID"},
        {"make_tmem_copy(SM100_UTCCP_128dp128bit_1cta, " CELLS ")", "make_utccp_copy"},
        {LOAD("32dp32b1x", "smem((128,64):(64,1))"), "must be in tensor memory"},
        {LOAD("32dp32b32x", HALF_LANES),
         "an op that fits this tensor is SM100_TMEM_LOAD_16dp256b8x"},
        {"tmem_columns(tmem((128,600):(65536,1)))", "takes 600 columns"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *got = text_of(cases[i][0]);
        cr_expect(tv_starts_with(got, "error: ") && strstr(got, cases[i][1]), "%s is %s",
                  cases[i][0], got);
    }
}

static const char *text_after(const char *text, const char *start)
{
    ASSERT_HAS(text, start);
    text = strstr(text, start) + strlen(start);
    return tv_substring(tv_test_ctx(), text, strcspn(text, ";"));
}

Test(blackwell, what_a_refusal_offers_is_accepted)
{
    const char *refusal = text_of("partition_fragment_B(" WGMMA ", Sw<2,3,3> o (64,64):(64,1))");
    const char *fix = text_after(refusal, "a layout that fits is ");
    ASSERT_HAS(fix, "SW64");
    ASSERT_TEXT(text_of(TEXT("partition_fragment_B(" WGMMA ", %s)", fix)),
                "(1,1,(2,2)):(0,0,(2,256))");

    refusal = text_of(LOAD("32dp32b32x", HALF_LANES));
    const char *op = text_after(refusal, "an op that fits this tensor is ");
    const char *layout = text_after(refusal, "a layout that fits the op is ");
    ASSERT_TEXT(
        rules_of(judged(TEXT("copy(make_tmem_copy(%s, " HALF_LANES "), " HALF_LANES ")", op))), "");
    ASSERT_TEXT(
        rules_of(judged(TEXT("copy(" LOAD("32dp32b32x", "%s") ", tmem(%s))", layout, layout))), "");
}

/* The builder and the model share no code, so each checks the other. */
Test(blackwell, the_model_reads_the_tensor_that_a_descriptor_was_built_for)
{
    static const char *const atoms[] = {"INTER", "SW32", "SW64", "SW128"};
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < 4 * TV_COUNT(atoms); i++) {
        const char *major = i % 2 ? "MN" : "K";
        const tv_tiled_mma *mma =
            tv_test_value(TEXT("make_tiled_mma(" WGMMA "<Major::%s,Major::K>)", major))->object;
        const tv_tensor *t =
            tv_test_value(TEXT("smem(tile_to_shape(Layout_%s_%s_Atom<half_t>, (128,64), %s))",
                               major, atoms[i / 4], i / 2 % 2 ? "(2,1)" : "(1,2)"))
                ->tensor;
        tv_descriptors all = tv_operand_descriptors(cx, mma, TV_OPERAND_A, t, 0);
        tv_operand a = tv_signature_of(mma->atom->op.instruction).operands[TV_OPERAND_A];
        for (int index = 0; index < 128 * 64; index += 7) {
            int m = index % 128, k = index / 128;
            tv_matrix_descriptor d = tv_descriptor_at(cx, &all, m / 64 + 2 * (k / 16));
            int64_t offset = tv_tensor_at(cx, t, tv_tuple_int64(cx, index))->value.word;
            cr_assert_eq(tv_descriptor_address(d, &a, m % 64, k % 16), 16 * offset);
        }
    }
}

Test(blackwell, each_shape_of_load_and_store_moves_its_tensor)
{
    for (size_t i = 0; i < 4 * (size_t)TV_TMEM_SHAPES; i++) {
        tv_tmem_op op = tv_tmem_shapes[i / 4];
        op.store = i % 2;
        op.packed = i / 2 % 2;
        op.repeats = 1 << i % 3;
        const char *t = op.packed ? "tmem((128,64):(131072,2), type=half_t)" : CELLS;
        const tv_result *result =
            judged(TEXT("copy(make_tmem_copy(%s, %s), %s=%s)", tv_tmem_op_name(tv_test_ctx(), op),
                        t, op.store ? "dst" : "src", t));
        ASSERT_TEXT(rules_of(result), "");
        cr_expect(result->outcome == TV_RESULT_PASS && result->evidence[TV_BY_MODEL]);
        ASSERT_TEXT(rules_of(judged(result->of_plan.spec->text)), "");
    }
}

/* A trait of 16x128b.x1 under the instruction 16x64b.x2, which has the same block. */
#define WRONG_TRAIT                                                            \
    "copy_trait(src=(32,2048):(0,1), dst=((4,8),(32,2)):((32,128),(1,1024)), " \
    "ref=(32,2048):(0,1), val_id=(128,16):(1,2097152), instruction=\"tcgen05.ld.16x64b.x2\")"
/* The trait of the multicast 02_13 under the instruction of 01_23. */
#define WRONG_MULTICAST                                                                      \
    "copy_trait(src=(1,(64,128,2)):(0,(1,64,0)), dst=(1,16384):(0,1), ref=(1,16384):(0,1), " \
    "val_id=(64,128,2):(2097152,1,134217728), "                                              \
    "instruction=\"tcgen05.cp.cta_group::1.64x128b.warpx2::01_23\")"
/* The scale factors of A in CUTLASS's block-scaled GEMM, after filter_zeros. */
#define FACTORS "tmem(((((32,4),4),(1,4)),1,4):((((262144,4),8388608),(0,1)),0,16), type=uint8_t)"
#define PAIRS "tmem(((64,2),16):((262144,16777216),1), type=uint8_t)"

Test(blackwell, plans_have_their_findings)
{
    static const char *const cases[][3] = {
        {LOAD("32dp32b32x", CELLS) ", tmem((128,64):(65536,1), offset=448)", ""},
        {LOAD("32dp32b32x", CELLS) ", tmem((128,64):(65536,1), offset=449)", "out-of-bounds",
         "513 columns"},
        {LOAD("32dp32b32x", CELLS) ", tmem((128,48):(65536,1))", "out-of-bounds", "outside src"},
        {LOAD("32dp32b32x", CELLS) ", tmem((128,64):(1,65536))", "atom-fit", "from its address"},
        {LOAD("32dp32b32x", CELLS) ", smem((128,64):(64,1))", "atom-fit", "reads tensor memory"},
        {LOAD("32dp32b32x", CELLS) ", tmem(((32,2,2),64):((65536,4194304,2097152),1))",
         "out-of-bounds", "warp 1 reaches only lanes 32 to 63"},
        {LOAD("16dp256b1x", HALF_LANES) ", tmem(((16,4),64):((65536,2097152),1), offset=1048576)",
         ""},
        {LOAD("32dp32b32x", HALF_LANES) ", " HALF_LANES, "atom-fit", "an op that fits"},
        {LOAD("32dp32b1x", HALVES) ", tmem((128,64):(131072,1), offset=1)", "atom-fit",
         "whole cell"},
        {"make_tmem_copy(" WRONG_TRAIT ", " CELLS "), " CELLS, "wrong-element",
         "another coordinate"},
        {LOAD("32dp32b32x", CELLS) ", tmem((_128,_64):(65536,_1))", "atom-fit", "must be static"},
        {UTCCP("128dp128bit_1cta", CELLS) ", local_tile(smem((128,(4,3)):(4,(1,512))), (128,8), "
                                          "(0,1)), tmem((128,8):(65536,1))",
         "out-of-bounds", "passes the edge"},
        {UTCCP("128dp128bit_1cta", CELLS) ", local_tile(smem((128,(4,4)):(4,(1,512))), (128,8), "
                                          "(0,1)), tmem((128,8):(65536,1))",
         ""},
        {UTCCP("4x32dp128bit_1cta",
               FACTORS) ", smem(((((32,4),1),(1,4)),1,4):((((16,4),0),(0,1)),0,512)), " FACTORS,
         ""},
        {UTCCP("4x32dp128bit_1cta",
               FACTORS) ", smem(((((32,4),1),(1,4)),1,4):((((16,1),0),(0,4)),0,512)), " FACTORS,
         "wrong-element", "another coordinate"},
        {ROWS(VECTOR) ", " HALVES, "atom-fit", "only tcgen05"},
        {UTCCP("128dp256bit_1cta", HALVES) ", " K_MAJOR("SW128") ", " HALVES, ""},
        {UTCCP("128dp128bit_2cta", HALVES) ", " K_MAJOR("INTER") ", " HALVES, ""},
        {UTCCP("128dp256bit_1cta", HALVES) ", smem((128,64):(64,1)), " HALVES, "atom-fit",
         "a layout that fits"},
        {UTCCP("128dp256bit_1cta", HALVES) ", " K_MAJOR("SW32") ", tmem((128,32):(131072,1))",
         "atom-fit", "numbers of tiles"},
        {UTCCP("4x32dp128bit_1cta", SCALES) ", smem((32,(16,2)):(16,(1,512))), " SCALES, ""},
        {UTCCP("4x32dp128bit_1cta", SCALES) ", smem((128,(16,2)):(16,(1,2048))), " SCALES,
         "missed wrong-element", "3072 of"},
        {UTCCP("2x64dp128bitlw0213_1cta", PAIRS) ", smem((64,16):(16,1)), " PAIRS, ""},
        {"make_utccp_copy(" WRONG_MULTICAST ", " PAIRS "), smem((64,16):(16,1)), " PAIRS,
         "wrong-element", "1024 of 2048"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *result = judged(TEXT("copy(%s)", cases[i][0]));
        cr_assert_str_eq(rules_of(result), cases[i][1], "%s: %s", cases[i][0], rules_of(result));
        cr_expect_eq(result->outcome, cases[i][2] ? TV_RESULT_FAIL : TV_RESULT_PASS);
        if (cases[i][2])
            ASSERT_HAS(result->findings.at[0]->message, cases[i][2]);
    }
}

Test(blackwell, what_has_no_model_is_undecided)
{
    const tv_result *result =
        judged("copy(" UTCCP("4dp256bit_1cta", HALVES) ", " K_MAJOR("SW128") ", " HALVES ")");
    cr_expect_eq(result->outcome, TV_RESULT_UNDECIDED);
    tv_test_run run = TVCHECK(
        "sim", "copy(" LOAD("32dp32b1x", CELLS) ", tmem((128,64):(65536,1), extent=(100,64)))");
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "not supported");
}

Test(blackwell, pictures_have_a_row_for_each_lane)
{
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", HALF_LANES, "--element", "33,2"), 0),
               "(33,2) is the place of element (17,2)");
    const char *plan = "copy(" LOAD("16dp256b1x", HALF_LANES) ", " HALF_LANES ")";
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", plan, "--element", "33,2"), 0), "T37V0");
}

Test(blackwell, a_header_s_aliases_use_the_builders_and_its_macros)
{
    const char *header = tv_test_file(
        "kernel.hpp",
        "using namespace cute;\n"
        "using Op = decltype(GMMA::ss_op_selector<int8_t,int8_t,int,Shape<_64,Int<80>,_64>>());\n"
        "using Mma = "
        "decltype(make_tiled_mma(SM100_MMA_F16BF16_SS<half_t,half_t,float,128,64>{}));\n"
        "using Acc = decltype(Mma::make_fragment_C(partition_shape_C(Mma{}, Shape<_128,_64>{})));\n"
        "using Load = decltype(make_tmem_copy(SM100_TMEM_LOAD_32dp32b32x{}, Acc{}));\n");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("eval", "--from", header, "Op"), 0), "_64x16x32_");
    ASSERT_HAS(
        OUTPUT_OF(
            TVCHECK("eval", "-DCUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED", "--from", header, "Op"), 0),
        "_64x80x32_");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", "--from", header, "copy(Load, src=Acc)"), 0),
               "64 columns must be allocated");
}
