/* Slips that leave a trait's layouts right, and that the gate must stop all the same. */
#include "tests/verify/expectations.h"

enum { PASSES = 0, FAILS = 1, UNPROVEN = 3 };

typedef struct {
    const char *right, *written; /* the first text of the header that is `right` is replaced */
    int code;
    const char *words;
} edit;

static void expect_edits(const char *options, const edit *edits)
{
    tv_ctx *cx = tv_test_ctx();
    const char *text = tv_test_read(tv_test_source_path("tests/data/verify/sound_ops.hpp"));
    for (const edit *e = edits; e->right; e++) {
        const char *at = strstr(text, e->right);
        cr_assert(at, "%s", e->right);
        const char *path =
            tv_test_file("edited.hpp", tv_format(cx, "%.*s%s%s", (int)(at - text), text, e->written,
                                                 at + strlen(e->right)));
        tv_test_run run = tvcheck("verify", options, path);
        ASSERT_HAS(run.out, e->words);
        ASSERT_EXIT(run, e->code);
    }
}

Test(slips, of_wgmma)
{
    expect_edits(
        "--require model --only 'Warpgroup*'",
        (edit[]){{"", "", PASSES, "3 passed"},
                 {"%7, 1,", "-1, -1,", PASSES, "3 passed"},
                 {"%7, 1,", "%7, -1,", UNPROVEN, "negates its product"},
                 {"%8, %9;", "%9, %8;", FAILS, "FrgTypeA"},
                 {"%8, %9;", "%8, 0;", FAILS, "FrgTypeB"},
                 {"smem_desc<major_b>", "smem_desc<major_a>", FAILS, "FrgTypeB"},
                 {"\"n\"(int(sign))", "\"r\"(int(sign))", FAILS, "a register for an immediate"},
                 {"\"r\"(adds)", "\"r\"(1)", UNPROVEN, "always accumulates"},
                 {"\"r\"(adds)", "\"r\"(1 - adds)", UNPROVEN, "not simply its argument"},
                 {"asm volatile", "if (elect_one_sync()) asm", UNPROVEN, "elects one thread"},
                 {"using FrgTypeB", "using FragTypeB", UNPROVEN, "instruction: FrgTypeB"},
                 {"ValTypeA = half_t", "ValTypeA = my_half", UNPROVEN, "instruction: ValTypeA"},
                 {0}});
}

Test(slips, a_negation_that_an_argument_asks_for)
{
    expect_edits("--require model --only 'Warpgroup*' --instance "
                 "'Warpgroup<GMMA::Major::K,GMMA::Major::K,GMMA::ScaleIn::Neg>'",
                 (edit[]){{"", "", PASSES, "passed"},
                          {"%7, 1,", "1, 1,", UNPROVEN, "does not negate its product"},
                          {0}});
}

Test(slips, an_asm_that_does_not_compile_has_no_model)
{
    expect_edits("--verbose --only 'Warpgroup*'",
                 (edit[]){{".reg .pred p;", "", PASSES, "not one plain instruction"},
                          {"%9; }", "%9;", PASSES, "not one plain instruction"},
                          {"+f", "+r", PASSES, "gives the constraint"},
                          {0}});
}

Test(slips, of_guards)
{
    expect_edits("--require model --only Dot",
                 (edit[]){{"", "", PASSES, "1 passed"},
                          {">= 610", "== 900", PASSES, "1 passed"},
                          {">= 610", "< 700", PASSES, "1 passed"},
                          {">= 610", "< 610", UNPROVEN, "needs sm_61"},
                          {">= 610", ">= 6100", UNPROVEN, "no architecture takes"},
                          {"#if defined", "#if !defined", UNPROVEN, "no architecture takes"},
                          {"(__CUDA_ARCH__)", "(__CUDA_ARCH_)", UNPROVEN,
                           "__CUDA_ARCH_, which nothing defines"},
                          {"using ValTypeC = int;", "using ValTypeC = int; using FrgTypeC = float;",
                           FAILS, "but FrgTypeC is float"},
                          {0}});
}

Test(slips, of_tcgen05_mma)
{
    expect_edits("--require model --only Blackwell",
                 (edit[]){{"", "", PASSES, "1 passed"},
                          {" {%5,%5,%5,%5},", "", PASSES, "1 passed"},
                          {"idesc >> 32", "idesc", UNPROVEN, "its instruction descriptor"},
                          {"\"r\"(0)", "\"r\"(1)", UNPROVEN, "disables no lane"},
                          {"{%5,%5,%5,%5}", "{%5,%5,%5}", UNPROVEN, "disables no lane"},
                          {"}, q; }", "}; }", UNPROVEN, "its flag that accumulates"},
                          {"q, %4, 0", "q, %3, 0", UNPROVEN, "not simply its argument"},
                          {"Major::K>();", "Major::K, UMMA::ScaleIn::Neg>();", UNPROVEN,
                           "negates an operand"},
                          {"fma(first, second", "fma(second, first", UNPROVEN, "its mma_unpack()"},
                          {"second = B[0]", "second = A[0]", UNPROVEN, "its mma_unpack()"},
                          {0}});
}

Test(slips, of_copies_that_do_not_assemble)
{
    expect_edits(
        "--require model --only Async --only Store",
        (edit[]){{"", "", PASSES, "2 passed"},
                 {"\"n\"(16)", "\"r\"(16)", FAILS, "lacks an immediate size"},
                 {"cg.shared.global", "cg", FAILS, "lacks .shared.global"},
                 {"cg.shared.global", "cg.shared.global.L2::cache_hint", FAILS,
                  "lacks its cache policy"},
                 {"st.global", "st.global.L2::cache_hint", FAILS, "lacks its cache policy"},
                 {".v2.b64", ".b128", FAILS, "lacks .v2"},
                 {0}});
}

Test(slips, of_a_tma_unpack)
{
    expect_edits(
        "--require model --only TmaStore",
        (edit[]){{"", "", PASSES, "1 passed"},
                 {"get<0>(dst(0)), get<1>", "get<1>(dst(0)), get<0>", UNPROVEN, "out of order"},
                 {"get<1>", "get<0>", UNPROVEN, "out of order"},
                 {0}});
}
