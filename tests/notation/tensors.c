/* Tensors, as CuTe 4.3.5, its DSL, g++, clang, nvcc and the demanglers were seen to print them. */
#include "tests/notation/pasted.h"

#define ROWS "(8,64):(64,1)"
#define PRINTED_ROWS "(_8,_64):(_64,_1)"
#define ROWS_TYPE \
    "cute::Layout<cute::tuple<cute::C<8>, cute::C<64> >, cute::tuple<cute::C<64>, cute::C<1> > >"
#define VIEW(iterator, layout) "cute::Tensor<cute::ViewEngine<" iterator " >, " layout " >"

typedef const char *const row[2];

static void check(const row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cr_expect(tv_equal(pasted(rows[i][0]), rows[i][1]), "%s\n  %s\n  %s", rows[i][0],
                  pasted(rows[i][0]), rows[i][1]);
}

Test(pasted_tensors, from_cute_print)
{
    static const row rows[] = {
        {"gmem_ptr[16b](0x1010) o (100,_64):(64,_1)",
         "global memory, 16 bits, align 16, at 0: (100,64):(64,1)"},
        {"Sw<3,4,3>_smem_ptr[16b](0x400) o " PRINTED_ROWS,
         "shared memory, 16 bits, align 256, Sw<3,4,3>, at 0: " ROWS},
        {"smem_ptr[16b](0x0) o Sw<3,3,3> o _0 o " PRINTED_ROWS,
         "shared memory, 16 bits, align 256, at 0: Sw<3,3,3> o 0 o " ROWS},
        {"smem_ptr[16b](0x400) o Sw<3,3,3> o M_0|(200&504)=200 o _8:_1",
         "shared memory, 16 bits, align 256, at 0: Sw<3,3,3> o 200 o 8:1"},
        {"smem_ptr[16b](0x4370) o ((_8,_2,_2,_2)):((_1,-8,-16,32))",
         "shared memory, 16 bits, align 16, at 0: ((8,2,2,2)):((1,-8,-16,32))"},
        {"Sw<3,4,3> o smem_ptr[16b](unset) o " PRINTED_ROWS, "Sw<3,3,3> o 0 o " ROWS},
        {"ptr[32b](0x7fff98e987a0) o _4:_1", "any space, 32 bits, align 32, at 0: 4:1"},
        {"rmem_ptr[32b]((nil)) o _4:_1", "registers, 32 bits, align 256, at 0: 4:1"},
        {"subptr[4b](0x7fff98e9883c.0) o _4:_1", "any space, 4 bits, align 4, at 0: 4:1"},
        {"gmem_subptr[4b](0x100.0) o _4:_1", "global memory, 4 bits, align 256, at 0: 4:1"},
        {"gmem_subptr[4b](0x100.4) o _4:_1", "global memory, 4 bits, align 256, at 1: 4:1"},
        {"tmem_[32b](0x0020.0010) o (_32,_8):(_65536,_1)",
         "tensor memory, 32 bits, align 256, at 0: (32,8):(65536,1)"},
        {"ArithTuple(_0,(_0,_0)) o (_4,(_2,_3)):(_1@0,(_1@0@1,_1@1@1))",
         "coordinates, at (0,(0,0)): (4,(2,3)):(1@0,(1@0@1,1@1@1))"},
        {"ArithTuple(8,16) o (_8,_8):(_1@0,_1@1)", "coordinates, at (8,16): (8,8):(1@0,1@1)"},
        {"ArithTuple_0 o _8:_1", "coordinates, at 0: 8:1"},
        {"ArithTuple16 o _8:_1", "coordinates, at 16: 8:1"},
        {"counting_iter(5) o _8:_1", "coordinates, at 5: 8:1"},
        {"(_4,_2):(_1/_4@0,_2@0@1)", "(4,2):(1/4@0,2@0@1)"},
        {"g = ArithTuple(_0,_0) o (_64,_32,_4):(_1@1,_1@0,_32@0)\ng(3,5,2)", "(69,3)"},
        {"tAcA : ArithTuple(1,2) o (_8):(_1@1)\ntAcA(3)", "(1,5)"},
    };
    check(rows, TV_COUNT(rows));
}

Test(pasted_tensors, from_the_dsl)
{
    static const row rows[] = {
        {"tensor<ptr<f16, gmem, align<16>> o (?,64):(?{i64 div=8},1)>",
         "global memory, 16 bits, align 16, at 0: (?,64):(?{div=8},1)"},
        {"tensor<ptr<f16, smem, align<1024>, S<3,4,3>> o " ROWS ">",
         "shared memory, 16 bits, align 256, Sw<3,4,3>, at 0: " ROWS},
        {"!cute.memref<f16, smem, align<1024>, S<3,4,3>, \"" ROWS "\">",
         "shared memory, 16 bits, align 256, Sw<3,4,3>, at 0: " ROWS},
        {"!cute.memref<f16, smem, \"S<3,3,3> o ?{div=8} o " ROWS "\">",
         "shared memory, 16 bits, align 2, at 0: Sw<3,3,3> o ?{div=8} o " ROWS},
        {"!cute.ptr<f4E2M1FN, gmem, align<1>> o 4:1", "global memory, 4 bits, align 1, at 0: 4:1"},
        {"raw_ptr(0x00007f992f071930: f32, tmem, align<1>) o 4:1",
         "tensor memory, 32 bits, align 1, at 0: 4:1"},
        {"Tensor<0x000000000875f580@gmem o (30, 20):(20, 1)>",
         "global memory, 0 bits, align 128, at 0: (30,20):(20,1)"},
        {"Ptr<0x0000000000001008@smem> o 4:1", "shared memory, 0 bits, align 8, at 0: 4:1"},
        {"FakeTensor<Float16, (8, ?{div=8}), (?{i64 div=8}, 1)>",
         "global memory, 16 bits, align 2, at 0: (8,?{div=8}):(?{div=8},1)"},
        {"tScS: (0,0) o (128,128):(1@0,1@1)", "coordinates, at (0,0): (128,128):(1@0,1@1)"},
        {"tensor<5 o 4:1>", "coordinates, at 5: 4:1"},
        {"!cute.tile<\"[4:2;_;[2:1;(2,2):(1,2)]]\">", "<4:2,_,<2:1,(2,2):(1,2)>>"},
        {"TileType(!cute.tile<\"4:1\">)", "4:1"},
        {"!cute.coord<\"(4,_,?{div=8})\">", "(4,_,?{div=8})"},
        {"!cute.stride<\"(4,?@1)\">", "(4,?@1)"},
        {"!cute.layout<\"(64,32):(32,1)\"> o !cute.layout<\"(8,4):(1,64)\">", "(8,4):(32,1)"},
        {"!m = !cute.memref<f32, gmem, \"8:1\">\nsize(!m)", "8"},
        {"(Int32(?), 4)", "(?,4)"},
        {"f16 = 1; gmem = 2; n = 3\nsize(!cute_nvgpu.atom.ldsm<val_type = i16, mode = "
         "<\"(8,8)\">, sz_pattern = u16, num_matrices = 4, n>.layout_dst_tv)",
         "256"},
    };
    check(rows, TV_COUNT(rows));
}

Test(pasted_tensors, are_read_without_the_values_that_follow_them)
{
    static const char *const texts[] = {
        "x = ptr[32b](0x60) o (_2,_2,_2):(_1,_2,_4):\n  1.50e+00  0.00e+00\n       nan -2.00e-01\n"
        "----------\n  0.00e+00  0.00e+00\n  0.00e+00  0.00e+00\n",
        "x = ArithTuple(_0,_0) o (_2,_4):(_1@0,_1@1):\n  (0,0)  (0,1)\n  (1,0)  (1,1)\n",
        "x: counting_iter(5) o (_8):(_1):\n    5\n    6\n",
        "x = raw_ptr(0x00007f99: f32, generic, align<4>) o (2,4):(4,1) = \n"
        "  ( 0.000000, -1.000000, [...] )\n",
        "x: raw_ptr(0x00007f99: i16, generic, align<2>) o (8):(1) = (1, 2, 3)\n",
        "x = tensor(raw_ptr(0x00007f99: f32, rmem, align<4>) o (2,4):(4,1), data=\n"
        "       [[ 0.000000,  0.000000, ],\n\n        [ 0.000000,  0.000000, ]])\n",
        "x = tensor(raw_ptr(0x00007f99: f32, gmem, align<4>) o (2,4):(4,1), data= (\n"
        "\t(0,0)= 0.000000\n\t(1,0)= 0.000000\n)\n",
    };
    for (size_t i = 0; i < TV_COUNT(texts); i++) {
        ASSERT_HAS(pasted(texts[i]), ", at ");
        ASSERT_TEXT(pasted(tv_format(tv_test_ctx(), "%ssize(x)", texts[i])), "8");
    }
}

Test(pasted_tensors, from_compilers_and_demanglers)
{
    static const row rows[] = {
        {VIEW("cute::gmem_ptr<cutlass::half_t const*>",
              "cute::Layout<cute::tuple<int, cute::C<64> >, cute::tuple<long, cute::C<1> > >"),
         "global memory, 16 bits, align 256, at 0: (?,64):(?,1)"},
        {"Tensor<ViewEngine<gmem_ptr<const int *>>, Layout<long int, C<1>>> const&",
         "global memory, 32 bits, align 256, at 0: ?:1"},
        {VIEW("cute::swizzle_ptr<cute::Swizzle<3, 4>, cute::smem_ptr<cutlass::half_t *>>",
              ROWS_TYPE),
         "shared memory, 16 bits, align 256, Sw<3,4,3>, at 0: " ROWS},
        {VIEW("smem_ptr<float*>", "ComposedLayout<Swizzle<3, 3, 3>, C<0>, " ROWS_TYPE " >"),
         "shared memory, 32 bits, align 256, at 0: Sw<3,3,3> o 0 o " ROWS},
        {VIEW("smem_ptr<float*>",
              "ComposedLayout<Swizzle<3, 3, 3>, MixedBits<0u, 56u>, " ROWS_TYPE ">"),
         "shared memory, 32 bits, align 256, at 0: Sw<3,3,3> o ? o " ROWS},
        {"ComposedLayout<Swizzle<3, 4, 3>, smem_ptr_flag_bits<16>, " ROWS_TYPE " >",
         "Sw<3,3,3> o 0 o " ROWS},
        {"Tensor<ArrayEngine<cutlass::integer_subbyte<4, false>, 512ul>, " ROWS_TYPE " >",
         "registers, 4 bits, align 256, at 0: " ROWS},
        {VIEW("gmem_ptr<subbyte_iterator<cutlass::integer_subbyte<(int)4, (bool)1> > >", ROWS_TYPE),
         "global memory, 4 bits, align 256, at 0: " ROWS},
        {VIEW("float*", ROWS_TYPE), "any space, 32 bits, align 256, at 0: " ROWS},
        {VIEW("tmem_ptr<float>", ROWS_TYPE), "tensor memory, 32 bits, align 256, at 0: " ROWS},
        {VIEW("counting_iterator<>", ROWS_TYPE), "coordinates, at ?: " ROWS},
        {VIEW("ArithmeticTupleIterator<ArithmeticTuple<int, C<0> > >",
              "Layout<tuple<C<8>, C<8> >, tuple<ScaledBasis<C<1>, 0>, ScaledBasis<int, 1> > >"),
         "coordinates, at (?,0): (8,8):(1@0,?@1)"},
        {VIEW("ArithmeticTupleIterator<C<0> >", "Layout<C<8>, ScaledBasis<C<1>> >"),
         "coordinates, at 0: 8:1"},
        {"Layout<tuple<C<4>, C<2> >, tuple<ScaledBasis<R<1, 4>, 0>, ScaledBasis<C<2>, 1, 0> > >",
         "(4,2):(1/4@0,2@0@1)"},
        {"Layout<tuple<C<(int)4>, C<(unsigned long)8>>, tuple<C<(int)-8>, C<(long)1>>>",
         "(4,8):(-8,1)"},
        {"\"Layout<Shape<_4>, detail::unknown>\" (aka \"Layout<tuple<C<4>>, tuple<C<2>>>\")",
         "(4):(2)"},
        {"Layout<std::conditional_t<true, tuple_element_t<0UL, tuple<Shape<_4,_2>, _1>>, const "
         "tuple_element_t<0UL, tuple<_1, _1>> &>>",
         "(4,2):(1,4)"},
    };
    check(rows, TV_COUNT(rows));
}

#define COPY_TYPE                                                                          \
    "cute::TiledCopy<cute::Copy_Atom<cute::SM80_CP_ASYNC_CACHEGLOBAL<cutlass::uint128_t, " \
    "cutlass::uint128_t>, cutlass::half_t>, Layout<tuple<tuple<C<8>, C<4> >, C<8> >, "     \
    "tuple<tuple<C<32>, C<1> >, C<4> > >, tuple<C<4>, C<64> > >"
#define MMA_TYPE(op)                                                  \
    "TiledMMA<MMA_Atom<" op " >, Layout<tuple<C<2>, C<1>, C<1> > >, " \
    "tuple<Underscore, Underscore, Underscore> >"

Test(pasted_tensors, have_their_tiled_copies_and_mmas)
{
    static const row rows[] = {
        {COPY_TYPE,
         "make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>,half_t>, (4,8):(8,1), "
         "(1,8):(0,1))"},
        {"cute::ThrCopy<" COPY_TYPE ", int>", COPY_TYPE},
        {"ThrMMA<" MMA_TYPE("SM80_16x8x16_F32F16F16F32_TN") ", tuple<int, int, C<0>, C<0> > >",
         "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,1,1))"},
        {MMA_TYPE("cute::SM90::GMMA::MMA_64x64x16_F32F16F16_SS<(cute::SM90::GMMA::Major)0, "
                  "(cute::SM90::GMMA::Major)1, (cute::SM90::GMMA::ScaleIn)1, "
                  "(cute::SM90::GMMA::ScaleIn)-1>") ".tv_layout_B",
         "(128,(64,16)):(0,(1,64))"},
        {"(cute::SM90::GMMA::Major)1", "GMMA::Major::MN"},
        {"(cute::UMMA::ScaleIn)1", "UMMA::ScaleIn::Neg"},
        {"(cute::SM90::GMMA::ScaleIn)1", "GMMA::ScaleIn::One"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        ASSERT_TEXT(pasted(rows[i][0]), pasted(rows[i][1]));
        ASSERT_LACKS(pasted(rows[i][0]), "error");
    }
}

Test(pasted_tensors, that_are_unsupported_or_malformed_are_refused_by_name)
{
    static const row rows[] = {
        {"GMMA::DescriptorIterator o (_1,_4):(_0,_2)", "MMA descriptors are not supported"},
        {"Sw<3,4,3> o smem_sparse<2>_ptr[8b](unset) o _8:_1", "[smem_sparse<2>] sparse tensors"},
        {"sparse<2>_gmem_ptr[8b](0x100) o _8:_1", "sparse tensors"},
        {"trans_gmem_ptr[8b](0x100) o _8:_1", "transforming"},
        {"!cute_nvgpu.atom.tma_load<f16, copy_bits = 8192, mode = tiled, num_cta = 1>",
         "[!cute_nvgpu.atom.tma_load] bulk-copy atoms, and TMA"},
        {"!cute_nvgpu.sm120.mma_bs<16x8x64>", "the MLIR type !cute_nvgpu.sm120.mma_bs is not"},
        {"!cute_nvgpu.sm80.mma<16x8x3, elem_type = (f16, f16, f32) >",
         "SM80_16x8x3_F32F16F16F32_TN"},
        {"warp.LdMatrix16x8x8bOp(True, 1)", "no supported op is a transposing load of 1 16x8"},
        {"cute.make_copy_atom(cpasync.CopyG2SOp(), Float16)", "needs num_bits_per_copy"},
        {"!cute.memref<f16, dsmem, \"4:1\">", "[dsmem] 'space' must be generic, gmem"},
        {"!cute.memref<f16, gmem>", "needs an element type, a space and a layout"},
        {"!cute.layout<\"(4,8):(8,1,2)\">", "[(4,8):(8,1,2)] "},
        {"!cute.layout<\"4:1\"", "but the text ends"},
        {"Tensor<float, " ROWS_TYPE ">", "expected Tensor<ENGINE, LAYOUT>"},
        {"cute.make_layout((4,8), strides=(1,4))", "did you mean 'stride'"},
        {"cute.slice_(4:1, nowhere)", "[nowhere] unknown name"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        cr_expect(tv_starts_with(pasted(rows[i][0]), "error: ") &&
                      strstr(pasted(rows[i][0]), rows[i][1]),
                  "%s\n  %s", rows[i][0], pasted(rows[i][0]));
}
