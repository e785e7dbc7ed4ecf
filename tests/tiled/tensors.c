/* Tensors as C++ builds them, and as CuTe and its DSL print them. */
#include "tests/tiled/values.h"

/* The tensor as the copy's own text has it. */
static const char *as_source(const char *tensor)
{
    const char *text = text_of(tv_format(tv_test_ctx(), "copy(" ROWS(VECTOR) ", %s)", tensor));
    return strstr(text, "src=") ? strstr(text, "src=") + strlen("src=") : text;
}

#define SWIZZLED "smem(Sw<3,3,3> o 0 o (16,64):(64,1))"

Test(tensors, keep_what_their_pointers_say)
{
    static const char *const cases[][2] = {
        {"gmem_ptr[16b](0x7f00) o (_16,_64):(_64,_1)", "gmem((16,64):(64,1))"},
        {"gmem_ptr[16b](0x7f08) o (_16,_64):(_64,_1)", "gmem((16,64):(64,1), align=8)"},
        {"gmem(gmem_ptr[16b](0x7f08) o (16,64):(64,1), extent=(9,_))",
         "gmem((16,64):(64,1), align=8, extent=(9,_))"},
        {"smem_ptr[16b](0x7f00) o Sw<3,3,3> o _0 o (_16,_64):(_64,_1)", SWIZZLED},
        {"Sw<3,4,3>_smem_ptr[16b](0x7c00) o (_16,_64):(_64,_1)", SWIZZLED},
        {"tensor<ptr<f16, gmem, align<16>> o (16,64):(?{div=8},1)>",
         "gmem((16,64):(?{div=8},1), align=16)"},
        {"tensor<ptr<f16, gmem> o (16,64):(64,1)>", "gmem((16,64):(64,1), align=2)"},
        {"tensor<ptr<f16, smem, align<1024>, S<3,4,3>> o (16,64):(64,1)>", SWIZZLED},
        {"make_tensor(make_smem_ptr(shared.a.begin(), Swizzle<3,4,3>{}), (16,64):(64,1))",
         SWIZZLED},
        {"make_tensor(make_gmem_ptr(reinterpret_cast<E *>(p.q) + row), (16,64):(64,1))",
         "gmem((16,64):(64,1))"},
        {"gmem((16,64,2):(64,1,1028))(_,_,1)", "gmem(Sw<0,0,0> o 1028 o (16,64):(64,1))"},
        {"gmem_ptr[32b](0x7f00) o (16,64):(64,1)", "error: this tensor has 32-bit elements"},
        {"make_tensor(make_smem_ptr<float>(p), (16,64):(64,1))", "error: this tensor has 32-bit"},
        {"ptr[16b](0x7f00) o (16,64):(64,1)", "error: expected a tensor"},
        {"gmem((16,64,2):(?,1,64))(_,_,1)", "gmem(Sw<0,0,0> o 64 o (16,64):(?,1))"},
        {"gmem((16,64):(64,1)), threads=?", "error: the number of threads cannot be unknown"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *got = as_source(cases[i][0]);
        cr_expect(tv_starts_with(got, cases[i][1]), "%s is %s", cases[i][0], got);
    }
}

Test(tensors, a_slices_offset_can_misalign_it)
{
    ASSERT_TEXT(rules_of(judged("copy(" ROWS(VECTOR) ", gmem((16,64,2):(64,1,1028))(_,_,1))")),
                "misaligned");
}

/* This is the fix for the bank conflicts of this layout. */
Test(tensors, a_swizzle_on_the_pointer_needs_no_warning)
{
    const tv_result *result =
        judged("copy(" OPERAND("A", "SM75_U32x4_LDSM_N") ", make_tensor(make_smem_ptr(src, "
                                                         "Swizzle<2,4,3>{}), (16,96):(96,1)))");
    ASSERT_TEXT(rules_of(result), "");
    cr_assert(tv_test_ctx()->warning_count == 0);
}

Test(tensors, a_kernels_declarations_and_assertions_are_statements)
{
    const char *lines = tv_test_file(
        "kernel.tv", "static_assert(64 % 8 == 0, \"whole vectors\");\n"
                     "Copy_Atom<UniversalCopy<AlignedArray<half_t,8>>, half_t> atom;\n"
                     "using Tiled = decltype(make_tiled_copy(atom, (16,8):(8,1), (8,1)));\n"
                     "typename Traits::Tiled tiled;\n"
                     "copy(tiled, gmem((128,64):(64,1)));\n");
    tv_test_run run = TVCHECK("verify", lines);
    ASSERT_EXIT(run, 1);
    ASSERT_TEXT(run.err, "");
    ASSERT_HAS(run.out,
               "make_tiled_copy(Copy_Atom<UniversalCopy<AlignedArray<half_t,8>>,half_t>{}");
    ASSERT_TEXT(text_of("static_assert(60 % 8 == 0, \"whole vectors\")"),
                "error: static assertion failed: whole vectors");
}
