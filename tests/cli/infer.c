/* `tvcheck infer` from the models. With --gpu, it is in tests/verify/ops.c. */
#include "tests/support/support.h"

Test(infer, what_it_prints_passes_when_pasted)
{
    tv_strings names = tv_test_split("SM75_U32x1_LDSM_N SM75_U16x4_LDSM_T SM75_U32x1_MOVM_T "
                                     "SM90_U32x2_STSM_N SM90_U16x8_STSM_T",
                                     ' ');
    for (size_t i = 0; i < names.count; i++) {
        const char *path = tv_test_scratch("pasted.hpp");
        ASSERT_EXIT(TVCHECK("infer", "-o", path, names.at[i]), 0);
        tv_test_run run = TVCHECK("verify", "--strict", path);
        ASSERT_EXIT(run, 0);
        ASSERT_HAS(run.out, "1 on model evidence");
    }
}

#define OP_NAMED_LIKE_THE_CATALOGS                                                         \
    "struct SM75_U32x1_LDSM_N { using SRegisters = uint32_t[1];\n"                         \
    "  using DRegisters = uint32_t[1];\n"                                                  \
    "  static void copy(uint32_t const& a, uint32_t& b) {\n"                               \
    "    asm(\"movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;\" : \"=r\"(b) : \"r\"(a));\n" \
    "} };\n"

Test(infer, goes_by_the_body_and_not_by_a_name_or_a_trait)
{
    static const char *const headers[] = {
        OP_NAMED_LIKE_THE_CATALOGS,
        OP_NAMED_LIKE_THE_CATALOGS "template <> struct Copy_Traits<SM75_U32x1_LDSM_N> {\n"
                                   "  using ThrID = Layout<_32>; using SrcLayout = Unfinished; };",
    };
    for (size_t i = 0; i < TV_COUNT(headers); i++) {
        const char *path = tv_test_file("op.hpp", headers[i]);
        tv_test_run run = TVCHECK("infer", "--from", path, "SM75_U32x1_LDSM_N");
        ASSERT_EXIT(run, 0);
        ASSERT_HAS(run.out, "Stride<Stride<_256,_16>,Stride<_1,_128>>>;");
    }
}

Test(infer, says_why_it_cannot_infer_a_trait)
{
    const char *path = tv_test_source_path("examples/my_ops.hpp");
    tv_test_run run =
        TVCHECK("infer", "--from", tv_test_source_path("tests/data/gpu/ops.hpp"), "Converts");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.err, "--gpu would run its copy()");
    ASSERT_TEXT(run.out, "");
    run = TVCHECK("infer", "--from", path, "LoadAndZap");
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "did you mean 'LoadAndZip'?");
    ASSERT_EXIT(TVCHECK("infer", "4:1"), 2);
    ASSERT_EXIT(TVCHECK("infer"), 2);
}
