/* The TMA builders: their law, their fixes, and their other spellings. */
#include "algebra/operations/tuples.h"
#include "tests/support/plans.h"
#include "traits/tma/atom.h"

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)
#define MATRIX "gmem((1024,4096):(4096,1), type=half_t)"
#define K_MAJOR(shape) "tile_to_shape(Layout_K_SW128_Atom<half_t>{}, " shape ")"
#define TILE K_MAJOR("(128,64)")
#define LOAD(arguments) "make_tma_copy(SM90_TMA_LOAD{}, " arguments ")"
#define MULTICAST(arguments) "make_tma_copy(SM90_TMA_LOAD_MULTICAST{}, " arguments ")"
#define PAIR_MMA \
    "SM100_MMA_F16BF16_2x1SM_SS<half_t,half_t,float,256,256,UMMA::Major::K,UMMA::Major::K>"
#define MMA_TILE "tile_to_mma_shape(Layout_K_SW128_Atom<half_t>{}, ((128,16),1,4))"

typedef const char *const row[2];

static const char *text_of(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *value = tv_test_value(expression);
    const char *text = value ? tv_value_text(cx, value) : NULL;
    return tv_failed(cx) ? TEXT("error: %s", tv_take_error(cx).message) : text;
}

static const tv_copy_atom *atom_of(const char *expression)
{
    const tv_value *value = tv_test_value(expression);
    ASSERT_OK(tv_test_ctx());
    const tv_tiled_copy *copy = tv_object_if(value, &tv_tiled_copy_class);
    return copy ? copy->atom : tv_as_object(tv_test_ctx(), value, &tv_copy_atom_class);
}

static int64_t word(const tv_tuple *t)
{
    return tv_int_word(tv_test_ctx(), t->value, "a number");
}

/* A compact tensor with its modes in any order, and a compact tile of the first two. */
static const char *random_call(tv_random *r)
{
    int64_t rank = tv_random_in(r, 2, 7), major = tv_random_in(r, 0, 1);
    const char *sizes =
        TEXT("%" PRId64 ",%" PRId64, 16 * tv_random_in(r, 1, 3), 16 * tv_random_in(r, 1, 3));
    const char *order = major ? "1,0" : "0,1";
    for (int64_t i = 2; i < rank; i++) {
        sizes = TEXT("%s,%" PRId64, sizes, tv_random_in(r, 1, 4));
        order = TEXT("%s,%" PRId64, order, 10 * tv_random_in(r, 1, 9) + i);
    }
    return TEXT(LOAD("gmem(make_ordered_layout((%s), (%s)), type=half_t), "
                     "make_ordered_layout((16,16), (%s))"),
                sizes, order, major ? "1,0" : "0,1");
}

Test(builders, the_coordinates_of_an_element_give_its_address)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(60); seed++) {
        tv_random r = {seed};
        const char *call = random_call(&r);
        const tv_copy_atom *atom = atom_of(call);
        cr_assert_null(atom->compile_error, "%s: %s", call, atom->compile_error);
        const tv_layout *global = atom->tma->global->layout;
        const tv_tma *t = atom->tma->descriptor;
        const tv_tensor *coordinates = tv_tma_tensor(cx, atom->tma, tv_shape(cx, global));
        for (int probe = 0; probe < 8; probe++) {
            const tv_tuple *i =
                tv_tuple_int64(cx, tv_random_in(&r, 0, tv_size(cx, global).word - 1));
            const tv_tuple *at = tv_tensor_at(cx, coordinates, i);
            int64_t bytes = 0;
            for (int d = 0; d < t->rank; d++) {
                int64_t c = word(tv_tuple_at(cx, at, (size_t)d));
                cr_assert_lt(c, t->dimensions[d].size, "%s", call);
                bytes += c * (d ? t->dimensions[d].stride : 2);
            }
            cr_assert_eq(bytes, 2 * word(tv_crd2idx(cx, i, global)), "%s", call);
        }
    }
}

Test(builders, a_refusal_has_its_reason_and_a_fix)
{
    static const char *const rows[][3] = {
        {LOAD("gmem((1024,4096):(1,1024), type=half_t), " TILE), "cannot transpose",
         "with the shared layout tile_to_shape(Layout_MN_SW128_Atom<half_t>{}, (128,64), Step"},
        {LOAD(MATRIX ", (64,64):(1,64)"), "stride there is 4096", "shared layout (64,64):(64,1)"},
        {LOAD(MATRIX ", (64,64):(128,2)"), "do not hold neighbours", "layout (64,64):(64,1)"},
        {LOAD("gmem((64,100,3):(100,1,6400), type=half_t), (64,64):(64,1)"), "stride of 200 bytes",
         "padded tensor gmem((64,100,3):(104,1,6656), type=half_t)"},
        {LOAD(MATRIX ", " K_MAJOR("(128,64,3)") ", (128,64), 1"), "has 24576 elements",
         "take<0,2>(LAYOUT)"},
        {LOAD(MATRIX ", " K_MAJOR("(384,64)")), "384 elements along mode 0", "tile (192,64)"},
        {MULTICAST(MATRIX ", " TILE ", 3"), "do not divide into 3 parts", "cluster size of 2"},
        {"make_tma_copy(SM100_TMA_2SM_LOAD{}, " MATRIX ", " TILE ")", "a pair of CTAs",
         "cluster size of 2"},
        {LOAD(MATRIX ", Sw<2,2,3> o (128,64):(64,1)"), "no mode for the swizzle", "K_SW64_Atom"},
        {LOAD("gmem((64,64):(64,1), type=int16_t), (64,64):(64,1)"), "no TMA format for int16_t",
         "make_tma_copy<uint16_t>"},
        {LOAD("gmem((64,64):(64,1), offset=2), (64,64):(64,1)"), "only 8 bytes", "starts at a"},
        {"make_tma_atom_A_sm100(SM100_TMA_2SM_LOAD{}, gmem((1024,4096):(1,1024), "
         "type=half_t), " MMA_TILE ", (256,256,64), " PAIR_MMA ", (2,1,1,1))",
         "cannot transpose", "tile_to_mma_shape(Layout_MN_SW128_Atom<half_t>{}, ((128,16),1,4))"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        const char *error = atom_of(rows[i][0])->compile_error;
        cr_assert_not_null(error, "%s", rows[i][0]);
        ASSERT_HAS(error, rows[i][1]);
        ASSERT_HAS(error, rows[i][2]);
    }
}

/* No shared layout makes up for a global tensor that has no stride of 1. */
Test(builders, a_fix_that_does_not_build_is_not_offered)
{
    const char *error = text_of(LOAD("gmem((64,64):(256,2), type=half_t), (64,64):(64,1)"));
    ASSERT_HAS(error, "cannot transpose or gather");
    ASSERT_LACKS(error, "It builds with");
}

Test(builders, bad_arguments_are_named)
{
    static row rows[] = {
        {"make_tma_copy(SM90_TMA_LOAD_IM2COL{}, " MATRIX ", " TILE ")", "im2col ops are not"},
        {"make_tma_copy(SM75_U32x4_LDSM_N{}, " MATRIX ", " TILE ")", "expected a TMA op"},
        {LOAD(TILE ", " MATRIX), "expected a tensor in global memory"},
        {LOAD(MATRIX ", (?,64):(64,1)"), "of known integers"},
        {"make_tma_copy<half_t>(SM90_TMA_LOAD{}, " MATRIX ")", "too few arguments"},
        {"make_tma_copy_A_sm90(SM90_TMA_LOAD{}, " MATRIX ", " TILE ", 128, (1,1,1))", "(M,N,K)"},
        {"make_tma_copy_C_sm100(SM90_TMA_LOAD_MULTICAST{}, " MATRIX ", " MMA_TILE
         ", (256,256,64), " PAIR_MMA ")",
         "does not take SM90_TMA_LOAD_MULTICAST"},
        {MULTICAST(MATRIX ", " TILE ", (128,64), 0"), "at least 1"},
        {"get_tma_tensor(" LOAD(MATRIX ", " TILE) ", (4,4,4))", "must nest as"},
        {"get_tma_descriptor(Copy_Atom<UniversalCopy<float>,float>)", "has no descriptor"},
        {"tma_partition(" LOAD(MATRIX ", " TILE) ", smem(" TILE "), (64,64):(1@1,1@0))",
         "group_modes<0,2>"},
        {"create_tma_multicast_mask<0>((4,8):(1,4), (0,4))", "needs CTA 16"},
        {"Copy_Traits<SM90_TMA_LOAD,8,AuxTmaParams<(),():(),Sw<3,4,3>>>", "no TMA builder gives"},
        {"Copy_Atom<SM90_TMA_LOAD,half_t>", "make_tma_atom"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        ASSERT_HAS(text_of(rows[i][0]), "error: ");
        ASSERT_HAS(text_of(rows[i][0]), rows[i][1]);
    }
}

Test(builders, what_only_the_driver_or_a_kernel_would_show_is_a_warning)
{
    static row rows[] = {
        {LOAD(MATRIX ", Sw<3,3,3> o (128,64):(64,1)"), "taken here as Sw<3,4,3> of bytes"},
        {LOAD(MATRIX ", Sw<3,4,3> o (128,64):(64,1)"), "applies it to 16-bit elements"},
        {LOAD("gmem((256,256):(256,1)), " TILE), "it has no 'type'"},
        {LOAD(MATRIX ", " TILE ", (128,64)"), "needs a fifth"},
        {"get_tma_descriptor(" LOAD(MATRIX ", (64,4):(4,1)") ")", "rejects this descriptor"},
        {"tma_partition(" MULTICAST(MATRIX ", " TILE ", 2") ", group_modes<0,2>(" TILE
                                                            "), ((128,64)):((1@1,1@0)))",
         "divided among 2 CTAs"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        tv_test_run run = TVCHECK("eval", rows[i][0]);
        ASSERT_EXIT(run, 0);
        ASSERT_HAS(run.err, rows[i][1]);
    }
    tv_test_run run =
        TVCHECK("eval", "offset(partition_D(" MULTICAST(MATRIX ", " TILE ", 2") ", " TILE ", 1))");
    ASSERT_TEXT(run.out, "4096\n");
    ASSERT_TEXT(run.err, "");
}

Test(builders, a_variable_keeps_the_swizzle_of_a_layout_atom_on_the_pointer)
{
    tv_test_run run =
        TVCHECK("eval", "s = " TILE, "get_tma_descriptor(" LOAD(MATRIX ", s") ").swizzle");
    ASSERT_TEXT(run.out, "128\n");
    ASSERT_TEXT(run.err, "");
}

#define DSL_TILE "S<3,4,3> o 0 o ((8,16),(64,1),(1,3)):((64,512),(1,0),(0,8192))"
#define DSL(op, rest) \
    "cpasync.make_tiled_tma_atom(cpasync." op ", " MATRIX ", " DSL_TILE ", (128,64)" rest ")"
#define DSL_PAIR DSL("CopyBulkTensorTileG2SMulticastOp(tcgen05.CtaGroup.TWO)", ", num_multicast=2")
#define DSL_PARTS                                                                             \
    "cpasync.tma_partition(" DSL_PAIR ".atom, 1, cute.make_layout(2), cute.group_modes(" TILE \
    ", 0, 2), cute.group_modes(cute.local_tile(" DSL_PAIR "[1], (128,64), (3,None)), 0, 2))"
#define TYPE(op)                                                                               \
    "cute::Copy_Atom<cute::Copy_Traits<cute::" op ", cute::C<131072>, cute::AuxTmaParams<"     \
    "cute::tuple<cute::ScaledBasis<cute::C<1>, 1>, cute::ScaledBasis<int, 0> >, cute::Layout<" \
    "cute::tuple<cute::C<64>, cute::C<128> >, cute::tuple<cute::ScaledBasis<cute::C<1>, 1>, "  \
    "cute::ScaledBasis<cute::C<1>, 0> > > const&, cute::Swizzle<3, 4, 3> const&> >, half_t>"

/* The DSL's answers are those that it printed. */
Test(builders, the_dsl_and_printed_types_are_read)
{
    static row rows[] = {
        {DSL_PAIR ".atom.layout_src_tv", "(2,8192):(8192,1)"},
        {"get_tma_descriptor(" DSL_PAIR ".atom).box", "(64,64)"},
        {DSL("CopyBulkTensorTileG2SOp()", ", internal_type=cutlass.Int64") ".tma_tensor",
         "ArithTuple(0,0) o (1024,4096):(1@1,1/4@0)"},
        {DSL("CopyBulkTensorTileG2SOp()", ", 2"),
         "error: num_multicast must be 1, because this op does not multicast"},
        {"layout(" DSL_PARTS "[0])", "((8192,1)):((1,0))"},
        {DSL_PARTS "[1]", "ArithTuple(0,448) o (((64,128),1),64):(((1@0,1@1),0),64@0)"},
        {"cpasync.create_tma_multicast_mask(cute.make_layout((2,2,4,1)), (1,1,2,0), mcast_mode=2)",
         "34952"},
        {"!cute_nvgpu.atom.non_exec_tiled_tma_load<sm_100_2sm, f16, copy_bits = 131072, tma_gbasis"
         " = <\"(16,128):(1@1,1@0)\">, tma_format = U64>.layout_src_tv",
         "(2,8192):(8192,1)"},
        {TYPE("SM90_TMA_STORE") "::NumValSrc", "8192"},
        {"layout(get_tma_tensor(" TYPE("SM90_TMA_LOAD") ", (8,8)))", "(8,8):(1@1,?@0)"},
        {"get_tma_descriptor(" TYPE("SM90_TMA_LOAD") ")",
         "bits=16,sizes=(?,?),strides=(?),box=(64,128),swizzle=128"},
        {"get_tma_descriptor(" TYPE("SM90_TMA_LOAD_MULTICAST") ")",
         "error: this type does not hold one CTA's box; give the call that builds it"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_TEXT(text_of(rows[i][0]), rows[i][1]);
}

Test(builders, the_text_of_an_atom_builds_it_again)
{
    static const char *const calls[] = {
        MULTICAST("gmem((1024,16,1):(16,_1,0), type=half_t, align=32), (16,16):(16,1), 2"),
        "make_tma_copy_B_sm90<uint64_t>(SM90_TMA_LOAD_MULTICAST{}, " MATRIX ", " TILE
        ", (8,128,64), (4,2,1))",
        "make_tma_atom_A_sm100(SM100_TMA_2SM_LOAD_MULTICAST{}, " MATRIX ", " MMA_TILE
        ", (256,256,64), " PAIR_MMA ", ((2),1,2,1):((1),0,2,0))",
        "make_tiled_tma_atom_A(CopyBulkTensorTileG2SOp(CtaGroup.TWO), " MATRIX ", " MMA_TILE
        ", (256,256,64), " PAIR_MMA ").atom",
        DSL("CopyReduceBulkTensorTileS2GOp(cute.ReductionKind.MAX)", "") ".atom",
        TYPE("SM90_TMA_LOAD"),
    };
    for (size_t i = 0; i < TV_COUNT(calls); i++) {
        const tv_tma_atom *first = atom_of(calls[i])->tma;
        const char *descriptor = text_of(TEXT("get_tma_descriptor(%s)", calls[i]));
        ASSERT_HAS(descriptor, "box=(");
        ASSERT_TEXT(text_of(TEXT("get_tma_descriptor(%s)", first->text)), descriptor);
        cr_assert_eq(atom_of(first->text)->tma->op, first->op);
    }
}

Test(builders, a_header_builds_copies_over_tensors_of_run_time_size)
{
    const char *header = tv_test_file(
        "mainloop.hpp",
        "template <int Heads> struct Mainloop {\n"
        "  using Strides = conditional_t<(Heads > 0), Stride<int64_t, _1, int64_t>, nullptr_t>;\n"
        "  using Atoms = conditional_t<(Heads < 8), Layout<_1>, Layout<Int<Heads / 8>>>;\n"
        "  using Smem = decltype(tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{},\n"
        "      Shape<_128, tuple_element_t<1, Shape<_8, _64>>, _2>{}));\n"
        "  using Q = decltype(make_tma_copy(SM90_TMA_LOAD{}, make_tensor(make_gmem_ptr(\n"
        "      static_cast<half_t const *>(nullptr)), Shape<int, int, int>{}, Strides{}),\n"
        "      take<0, 2>(Smem{})));\n"
        "  using K = decltype(make_tma_copy_B_sm90(SM90_TMA_LOAD_MULTICAST{},\n"
        "      make_tensor((half_t *)nullptr, repeat_like(Strides{}, int32_t(0)), Strides{}),\n"
        "      Smem{}(_, _, _0{}), Shape<_64, _128, _64>{}, Shape<_2, _1, _1>{}));\n"
        "  using O = decltype(make_tma_copy(SM90_TMA_STORE{},\n"
        "      make_tensor((half_t *)nullptr, make_shape(1, 1, _1{}), Strides{}),\n"
        "      Smem{}(_, _, _0{})));\n"
        "  static constexpr bool MajorM = size<0>(Strides{}) == 1;\n"
        "  static constexpr bool SameWidth = is_same_v<Shape<int>, Shape<int64_t>>;\n"
        "};\n"
        "using M = Mainloop<4>;\n");
    tv_test_run run = TVCHECK("eval", "--from", header, "get_tma_descriptor(M::Q)",
                              "get_tma_descriptor(M::K).box", "get_tma_descriptor(M::O).box",
                              "M::Atoms", "M::MajorM");
    ASSERT_TEXT(OUTPUT_OF(run, 0),
                "bits=16,sizes=(?,?,?),strides=(?{div=2},?{div=2}),box=(64,128,1),swizzle=128\n"
                "(64,64,1)\n(64,128)\n1:0\n0\n");
    ASSERT_EXIT(TVCHECK("eval", "--from", header, "M::SameWidth"), 2);
}

Test(builders, a_trait_with_a_run_time_integer_stays_undecided)
{
    const char *header = tv_test_file(
        "trait.hpp",
        "struct Op {};\ntemplate <> struct Copy_Traits<Op> { using ThrID = Layout<_1>;\n"
        "  using SrcLayout = Layout<Shape<_1, int>>; using DstLayout = SrcLayout;\n"
        "  using RefLayout = SrcLayout; };\n");
    tv_test_run run = TVCHECK("verify", header);
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(TEXT("%s%s", run.out, run.err), "the type of a run-time integer");
}
