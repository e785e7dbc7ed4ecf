/* Tensors in expressions and in headers: what each operation keeps, and what it refuses. */
#include "tests/tiled/values.h"

#define MATRIX "gmem((8,6):(1,8), type=float)"
#define TILE "smem(tile_to_shape(Sw<3,3,3> o (8,64):(64,1), (64,128)), type=half_t)"
#define ATOM "Layout_K_SW128_Atom<half_t>"
#define WARPS "make_tiled_mma(" MMA ", (4,1,1):(1,0,0), (64,16,16))"
#define UMMA(form, m) \
    "SM100_MMA_F16BF16_" form "<half_t,half_t,float," m ",64,UMMA::Major::K,UMMA::Major::K>"

typedef const char *const example[2];

static void expect_values(example *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *got = text_of(cases[i][0]);
        cr_expect(tv_equal(got, cases[i][1]), "%s is\n%s, not\n%s", cases[i][0], got, cases[i][1]);
    }
}

Test(tensor_values, layout_operations_keep_the_pointer)
{
    static example cases[] = {
        {"coalesce(" MATRIX "(_,_))", "gmem(48:1, type=float)"},
        {"composition(" MATRIX "(_,1), 4:2)", "gmem(4:2, type=float, offset=8)"},
        {MATRIX "(_,1) o 4:2", "gmem(4:2, type=float, offset=8)"},
        {"logical_product(" MATRIX "(_,1), 2:1)", "gmem(((8),2):((1),8), type=float, offset=8)"},
        {"slice((_,2), " MATRIX ")", "gmem((8):(1), type=float, offset=16)"},
        {"tensor<1>(" MATRIX ")", "gmem(6:8, type=float)"},
        {"layout<1>(" MATRIX ")", "6:8"},
        {"offset(upcast<4>(" MATRIX "(_,1)))", "2"},
        {"recast_layout<float,half_t>(" MATRIX "(_,1))", "gmem((16):(1), type=half_t, offset=16)"},
        {"right_inverse(" MATRIX "(_,1))", "8:1"},
        {"max_common_vector(" MATRIX ", " MATRIX ")", "48"},
        {"max_common_vector(" MATRIX ", smem((8,6):(1,8), type=int))", "0"},
        {"right_inverse(smem(" ATOM ")) == right_inverse(" ATOM ")", "true"},
        {"max_common_vector(smem(" ATOM "), (8,64):(64,1))", "8"},
        {"partition_fragment_C(" MMA ", (16,8)) == ((2,2),1,1):((1,2),0,0)", "true"},
        {"partition_S(" ROWS(VECTOR) ", gmem((16,64):(64,1)), 9)",
         "Sw<0,0,0> o 72 o ((8,1),1,1):((1,0),0,0)"},
        {"max_alignment(smem(" ATOM "))", "128"},
        {"zipped_divide(make_identity_tensor((8,4)), (4,2))(_,3)",
         "ArithTuple(4,2) o ((4,2)):((1@0,1@1))"},
        {"values(make_identity_tensor((2,2))(_,1))", "((0,1),(1,1))"},
        {"make_identity_tensor(8)", "counting_iter(0) o 8:1"},
    };
    expect_values(cases, TV_COUNT(cases));
}

Test(tensor_values, a_pointers_swizzle_is_not_the_layouts)
{
    static example cases[] = {
        {"layout(smem(tile_to_shape(" ATOM ", (16,64))))", "((8,2),(64,1)):((64,512),(1,0))"},
        {"layout(smem(upcast<2>(" ATOM "), type=float))", "(8,32):(32,1)"},
        {"layout(smem(tile_to_shape(" ATOM ", (8,64,2))(_,_,0)))", "((8,1),(64,1)):((64,0),(1,0))"},
        {"smem(" ATOM ", type=half_t)(1,_)",
         "smem((64):(1), type=half_t, swizzle=Sw<3,4,3>, offset=64)"},
        {"smem(Sw<3,3,3> o (8,64):(64,1), type=half_t)(1,_)",
         "smem(((8,2,4)):((1,-8,16)), type=half_t, offset=72)"},
        {"make_tensor(smem(" ATOM ").data().get(), 128:1)(64)", "64"},
        {"make_tensor(smem(" ATOM ").data(), 128:1)(64)", "72"},
        {"UMMA::Layout_MN_SW128_32B_Atom<tfloat32_t>", "Sw<2,3,2> o 0 o (32,4):(1,32)"},
    };
    expect_values(cases, TV_COUNT(cases));
}

/* These are real CuTe's answers. */
Test(tensor_values, fragments_follow_a_run_time_thread)
{
    static example cases[] = {
        {"partition_fragment_A(" WARPS ", " TILE ")",
         "((2,2,2),1,((2,2),2)):((1,2,4),0,((16,32),8))"},
        {WARPS ".get_slice(?).partition_fragment_A(layout(" TILE "))",
         "((2,2,2),1,((2,2),2)):((1,2,4),0,((16,32),8))"},
        {"partition_fragment_A(" WARPS ", smem(tile_to_shape(" ATOM ", (64,128))))",
         "((2,2,2),1,(4,2)):((1,2,4),0,(8,32))"},
        {"partition_fragment_C(" UMMA("SS", "128") ", (256,64))",
         "((128,64),2,1):((65536,1),64,0)"},
        {"partition_fragment_C(" UMMA("SS", "64") ", (128,64))",
         "(((16,4),64),2,1):(((65536,2097152),1),1048576,0)"},
        {"partition_fragment_C(" UMMA("TS", "64") ", (128,64))",
         "(((16,4),64),2,1):(((65536,2097152),1),64,0)"},
    };
    expect_values(cases, TV_COUNT(cases));
}

Test(tensor_values, unknowns_reach_the_offset_with_their_divisors)
{
    static example cases[] = {
        {"local_tile(gmem((?,?):(?{div=8},1), type=half_t), (128,64), (?,_))",
         "gmem((128,64,?):(?{div=8},1,64), type=half_t, offset=?{div=1024})"},
        {"offset(partition_S(" ROWS(VECTOR) ", gmem((16,64):(64,1)), ?))", "?{div=8}"},
        {"offset(smem(Sw<3,3,3> o (8,64,3):(64,1,512))(_,_,?))", "?{div=512}"},
    };
    expect_values(cases, TV_COUNT(cases));
}

Test(tensor_values, bad_input_names_its_cause)
{
    static example cases[] = {
        {"local_tile(" MATRIX ", (4,2), (0,0,0))", "more modes than the grid of tiles"},
        {"local_tile(" MATRIX ", (4,2,2), (0,0,0), (1,_))", "rank"},
        {"local_partition(" MATRIX ", (4,2):(1,0), 1)", "stride 0"},
        {"recast<double>(" MATRIX "(_,0).data() + 1 o 4:1)", "misaligned"},
        {"recast<double>(gmem(4:-1, offset=3))", "reversed mode"},
        {"recast<double>(make_tensor(make_gmem_ptr(p), 8:1))", "needs the tensor's element type"},
        {"recast<uint256_t>(smem(" ATOM "))", "splits a new element"},
        {"recast<double>(make_identity_tensor((4,4)))", "no memory"},
        {"smem(" ATOM ", type=float)", "16-bit elements"},
        {"gmem(" ATOM ")", "Expected smem"},
        {"gmem((4,8):(1@0,1@1))", "basis strides"},
        {"gmem(" MATRIX "(_,1), offset=4)", "before it is cut"},
        {"make_tensor<float>((4,_8))", "Dynamic owning"},
        {"make_fragment_like(make_identity_tensor((4,8)))", "coordinate tensor"},
        {"as_position_independent_swizzle_tensor(smem(" ATOM ")(1,_))", "sets bits"},
        {"as_position_independent_swizzle_layout(Sw<1,0,1> o 4:1)", "the layout's already"},
        {"partition_S(" ROWS(VECTOR) ", " TILE ", ?)", "an unknown may reach"},
        {"make_fragment_A(" WARPS ", " TILE ")", "the result of partition_A"},
        {"make_im2col_tma_copy(SM90_TMA_LOAD{}, " MATRIX ")", "make_im2col_tma_copy"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *got = text_of(cases[i][0]);
        cr_expect(tv_starts_with(got, "error: ") && strstr(got, cases[i][1]), "%s is %s",
                  cases[i][0], got);
    }
}

Test(tensor_values, a_headers_aliases_may_be_tensors)
{
    const char *header = tv_test_file(
        "traits.hpp",
        "using Mma = TiledMMA<MMA_Atom<" MMA ">, Layout<Shape<_4,_1,_1>>, Tile<_64,_16,_16>>;\n"
        "using Atom = decltype(composition(Swizzle<3,3,3>{}, "
        "Layout<Shape<_8,_64>,Stride<_64,_1>>{}));\n"
        "using Staged = decltype(make_tensor(make_smem_ptr((half_t *)nullptr),\n"
        "                                  tile_to_shape(Atom{}, Shape<_64,_64>{})));\n"
        "using Wide = typename decltype(recast<uint128_t>(Staged{}))::value_type;\n"
        "using Fragment = decltype(Mma{}.get_slice(0).partition_fragment_A(Staged{}));\n"
        "using Plain = decltype(make_tensor(static_cast<float const *>(0), Shape<_8,_6>{}));\n"
        "using Column = typename decltype(local_tile(Plain{}, Shape<_4,_2>{}, "
        "make_coord(0,_)))::layout_type;\n"
        "using Share = decltype(Mma{}.get_slice(0).partition_A(Staged{}));\n");
    tv_test_run run = TVCHECK("eval", "--from", header, "Wide", "Fragment", "Column");
    ASSERT_TEXT(OUTPUT_OF(run, 0),
                "uint128_t\n((2,2,2),1,(2,2)):((1,2,4),0,(8,16))\n(4,2,3):(1,8,16)\n");
    ASSERT_HAS(TVCHECK("eval", "--from", header, "Share").err, "loses the value of a run-time");
}
