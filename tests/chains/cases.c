/* Each kind of step, of disagreement and of error. The tables are model-labelled. */
#include "tests/chains/chains.h"

#include <stdlib.h>

static tv_test_rows table(const char *name)
{
    tv_test_rows rows =
        tv_test_table(tv_test_source_path(tv_format(tv_test_ctx(), "tests/data/chains/%s", name)));
    cr_assert(rows.count);
    return rows;
}

Test(cases, each_has_its_count_its_name_and_a_fix_that_passes)
{
    tv_test_rows rows = table("cases.tsv");
    for (size_t i = 0; i < rows.count; i++) {
        const char *const *row = rows.at[i].at;
        const tv_result *result = tv_test_expect_chain(row[4], strtoll(row[1], NULL, 10));
        if (result->outcome == TV_RESULT_PASS)
            continue;
        const tv_finding *finding = result->findings.at[0];
        const char *kind = tv_test_fact(finding->witness, "disagreement");
        cr_expect(finding->rule->id == TV_RULE_WRONG_ELEMENT && tv_equal(kind, row[2]), "%s: %s",
                  row[0], kind);
        cr_expect(tv_equal(finding->fix.code ? "yes" : "no", row[3]), "%s: its fix", row[0]);
    }
}

Test(cases, steps_that_cannot_be_joined_are_an_error)
{
    tv_test_rows rows = table("errors.tsv");
    for (size_t i = 0; i < rows.count; i++) {
        cr_assert_null(tv_test_judge_chain(rows.at[i].at[0]), "%s", rows.at[i].at[0]);
        ASSERT_HAS(tv_take_error(tv_test_ctx()).message, rows.at[i].at[1]);
    }
}

Test(cases, the_first_of_two_slips_is_named_with_one_element)
{
    const char *chain =
        "chain(fill<s>, copy(make_tiled_copy_B(ldsm, m22), src=plain), operand_A(m22))";
    tv_facts witness = tv_test_expect_chain(chain, 4096)->findings.at[0]->witness;
    static const char *const facts[][2] = {{"writer", "1"},         {"reader", "2"},
                                           {"coordinate", "(1,0)"}, {"put", "offset 72"},
                                           {"sought", "offset 64"}, {"arrives", "(1,8)"}};
    for (size_t i = 0; i < TV_COUNT(facts); i++)
        ASSERT_TEXT(tv_test_fact(witness, facts[i][0]), facts[i][1]);
}

Test(cases, a_fix_for_a_descriptor_has_its_swizzle_on_the_pointer)
{
    const tv_result *result =
        tv_test_expect_chain("chain(copy(make_tma_copy(SM90_TMA_LOAD, big, (64,64):(64,1)), "
                             "dst=plain), read<s>, operand_A(m22))",
                             3584);
    ASSERT_HAS(result->findings.at[0]->fix.code,
               "ComposedLayout<Swizzle<3,4,3>,smem_ptr_flag_bits<16>,");
}

Test(cases, a_fix_is_cxx)
{
    static const char *const cases[][2] = {
        {"chain(fill<s>, operand_A(ss, src=smem(k128)), expect=transpose)",
         "SM90_64x64x16_F32F16F16_SS<GMMA::Major::MN,GMMA::Major::K>"},
        {"chain(copy(vectors, src=g), "
         "copy(make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>,half_t>, (32,4):(4,1), "
         "(1,8):(0,1)), dst=s))",
         "half_t>{}, Layout<Shape<_16,_8>,Stride<_8,_1>>{}, Layout<Shape<_1,_8>,Stride<_0,_1>>{})"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(tv_test_expect_chain(cases[i][0], 4032)->findings.at[0]->fix.code, cases[i][1]);
}

Test(cases, steps_that_agree_for_only_some_run_time_values_do_not_pass)
{
    static const char *const chains[] = {
        "chain(fill<smem((64,64):(?{div=8},1))>, read<smem((64,64):(72,1))>, operand_A(m22))",
        "chain(fill<staged(_,_,?)>, read<staged(_,_,1)>, operand_A(m22))"};
    for (size_t i = 0; i < TV_COUNT(chains); i++) {
        const tv_result *result = tv_test_judge_chain(chains[i]);
        cr_assert(result && result->outcome == TV_RESULT_UNDECIDED, "%s", chains[i]);
        ASSERT_HAS(result->reason, "agree only for some values");
    }
}

Test(cases, a_swizzle_of_offsets_beside_one_of_addresses_says_what_alignment_it_needs)
{
    const tv_result *result =
        tv_test_expect_chain("chain(copy(tma, dst=smem(k128)), read<s>, operand_A(m22))", 0);
    ASSERT_HAS(result->unchecked, "taken to be aligned to 1024 bytes");
    cr_expect_null(tv_test_expect_chain("chain(fill<s>, read<s>, operand_A(m22))", 0)->unchecked);
}

Test(cases, an_op_of_which_nothing_is_known_leaves_the_chain_undecided)
{
    static const char *const chains[] = {"chain(singly<unknown>, operand_A(unknown))",
                                         "chain(load8, copy(pairs<Opaque>), store8)"};
    for (size_t i = 0; i < TV_COUNT(chains); i++) {
        const tv_result *result = tv_test_judge_chain(chains[i]);
        cr_assert(result && result->outcome == TV_RESULT_UNDECIDED, "%s", chains[i]);
        cr_expect(!result->of_plan.chain->counted && tv_best_evidence(result) == TV_BY_ALGEBRA);
        ASSERT_HAS(result->reason, "not followed through step 2");
    }
}

Test(cases, a_step_keeps_its_own_findings)
{
    static const struct {
        const char *chain, *step;
        tv_rule_id rule;
        tv_outcome outcome;
    } cases[] = {
        {"chain(fill<plain>, operand_A(ss, src=plain))", "2", TV_RULE_ATOM_FIT, TV_RESULT_FAIL},
        {"chain(fill<smem((64,64):(68,1))>, read<s>, operand_A(m22))", "1", TV_RULE_MISALIGNED,
         TV_RESULT_FAIL},
        {"chain(fill<s>, operand_A(umma_ts, src=tmem((128,64):(131072,1), type=bfloat16_t)))", "2",
         TV_RULE_ATOM_FIT, TV_RESULT_FAIL},
        {"chain(fill<plain>, read<plain>, operand_A(m22))", "2", TV_RULE_BANK_CONFLICT,
         TV_RESULT_PASS},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *result = tv_test_judge_chain(cases[i].chain);
        cr_assert(result && result->outcome == cases[i].outcome, "%s", cases[i].chain);
        const tv_finding *finding = result->findings.at[0];
        cr_expect(finding->rule->id == cases[i].rule, "%s", finding->message);
        ASSERT_TEXT(tv_test_fact(finding->witness, "chain_step"), cases[i].step);
        if (result->outcome == TV_RESULT_PASS)
            cr_expect(!tv_test_expect_chain(tv_test_fact(finding->fix.changes, "plan"), 0)
                           ->findings.count);
    }
}

static const char *best_for(const char *chain)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *best = tv_test_chain_value(tv_format(cx, "best_swizzle(%s)", chain));
    return best ? tv_value_text(cx, best) : tv_take_error(cx).message;
}

static const char *after_tma(const char *layout, const char *readers)
{
    return tv_format(tv_test_ctx(),
                     "chain(copy(make_tma_copy(SM90_TMA_LOAD, big, %s), dst=smem(%s)), %s)", layout,
                     layout, readers);
}

Test(cases, best_swizzle_offers_only_what_descriptors_can_describe)
{
    ASSERT_TEXT(best_for("chain(fill<plain>, read<plain>, operand_A(m22))"), "Sw<3,3,3>");
    ASSERT_TEXT(best_for("chain(fill<plain>, operand_A(ss, src=plain))"), "Sw<3,3,3>");
    ASSERT_TEXT(best_for(after_tma("(64,32):(32,1)", "read<smem((64,32):(32,1))>, operand_A(m22)")),
                "Sw<2,3,3>");

    /* Threads may swizzle rows of 256 bytes, but TMA may not. */
    const char *wide = "read<smem((64,128):(128,1))>, operand_A(m22)";
    ASSERT_TEXT(
        best_for(tv_format(
            tv_test_ctx(),
            "chain(copy(async, src=gmem((64,128):(128,1)), dst=smem((64,128):(128,1))), %s)",
            wide)),
        "Sw<3,3,4>");
    ASSERT_TEXT(best_for(after_tma("(64,128):(128,1)", wide)),
                "Sw<3,3,3> o 0 o (64,(64,2)):(64,(1,4096))");

    /* A reader may have a stage of the buffer, or a block of it. */
    ASSERT_TEXT(best_for("chain(copy(make_tma_copy(SM90_TMA_LOAD, big, (64,128):(128,1)), "
                         "dst=smem((64,128,3):(128,1,8192))), "
                         "read<smem((64,128,3):(128,1,8192))(_,_,1)>, operand_A(m22))"),
                "Sw<3,3,3> o 0 o (64,(64,2),3):(64,(1,4096),8192)");
    ASSERT_TEXT(
        best_for(after_tma(
            "(64,128):(128,1)",
            "read<smem((64,64):(128,1))>, read<smem((64,64):(128,1), offset=64)>, operand_A(m22)")),
        "Sw<3,3,3> o 0 o (64,(64,2)):(64,(1,4096))");

    ASSERT_HAS(
        best_for(
            "chain(fill<plain>, copy(make_tiled_copy_B(ldsm, m22), src=plain), operand_A(m22))"),
        "no swizzle of the buffer makes this chain pass");
    ASSERT_HAS(best_for("chain(fill<s>, copy(vectors, src=s, dst=plain), read<plain>)"),
               "two buffers");
}
