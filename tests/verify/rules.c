/* The rules, on traits written as .tv text. */
#include "sim/models/model.h"
#include "tests/support/support.h"
#include "verify/traits/judge.h"
#include "verify/verify.h"

static const tv_report *verify(const char *script, const char *require)
{
    tv_ctx *cx = tv_test_ctx();
    const char *path =
        tv_test_file(tv_starts_with(script, "template") ? "case.hpp" : "case.tv", script);
    const tv_report *report =
        tv_verify_all(cx, (tv_strings){&path, 1, 1}, &(tv_verify_options){.require = require});
    ASSERT_OK(cx);
    ASSERT_TEXT(report->errors.count ? report->errors.at[0].message : "", "");
    return report;
}

static const tv_result *judged(const char *expression)
{
    return verify(tv_format(tv_test_ctx(), "T = %s\n", expression), NULL)->results.at[0];
}

/* "fail overlap hole": the outcome, then each rule that fired. */
static const char *verdict_of(const tv_result *result)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_put(&out, tv_outcome_name(result->outcome));
    for (size_t i = 0; i < result->findings.count; i++)
        if (!i || result->findings.at[i]->rule != result->findings.at[i - 1]->rule)
            tv_printf(&out, " %s", result->findings.at[i]->rule->name);
    return tv_string(&out);
}

Test(rules, each_fires_on_its_wrong_example_and_none_on_its_right_one)
{
    const tv_rule *rule;
    for (size_t i = 0; (rule = tv_rule_at(i)); i++) {
        const char *require = rule->id == TV_RULE_UNPROVEN ? "model" : NULL;
        cr_assert(tv_has_fired(verify(rule->wrong, require)->results.at[0], rule->id), "%s",
                  rule->name);
        ASSERT_TEXT(verdict_of(verify(rule->right, require)->results.at[0]), "pass");
        cr_assert_eq(rule->id, i, "%s", rule->name);
        const char *hint;
        cr_assert_eq(tv_find_rule(tv_test_ctx(), rule->name, &hint), rule, "%s twice", rule->name);
    }
}

#define REGISTERS(src, dst) ", src_registers = " #src ", dst_registers = " #dst ")"
#define LOAD_WITH(more) \
    "copy_trait((32,128):(128,1), (32,(32,4)):(32,(1,1024)), instruction = 'ldmatrix.x4', " more ")"
#define SWIZZLED "composition(Swizzle<2,3,3>, (32,32):(32,1))"

static const struct {
    const char *trait, *verdict;
} cases[] = {
    /* Each convention, and then its nearest abuse. */
    {"copy_trait((32,1024):(0,1), (32,32):(32,1), (32,1024):(0,1), val_id = "
     "(32,32):(1,2097152)" REGISTERS(32, 32),
     "pass"},
    {"copy_trait((32,1024):(0,1), (32,32):(32,1), (32,1024):(0,1)" REGISTERS(32, 32),
     "fail register-size"},
    {"copy_trait((32,1024):(0,1), (32,32):(32,1), val_id = (32,32):(1,2097152)" REGISTERS(32, 64),
     "fail register-size"},
    {"copy_trait((32,1024):(0,1), (32,32):(32,1), val_id = (32,32):(1,16))", "fail overlap"},
    {"copy_trait((32,1024):(0,1), (32,32):(32,1), val_id = (32,16):(1,32))", "fail ref-layout"},
    {"copy_trait((1,(32,128,4)):(0,(1,32,0)), (1,16384):(0,1))", "pass"},
    {"copy_trait((1,(32,128,2)):(0,(1,32,0)), (1,16384):(0,1))", "fail side-mismatch"},
    {"copy_trait((1,16384):(0,1), (1,(4096,4)):(0,(1,0)))", "fail overlap side-mismatch"},
    {"copy_trait((1,1):(0,0), (1,1):(0,0), instruction = 'copy.b128'" REGISTERS(128, 128), "pass"},
    {"copy_trait((1,1):(0,0), (1,1):(0,0), instruction = 'ldmatrix.x4')", "fail wrong-transfer"},
    {"UniversalCopy<half_t, float>", "pass"},
    {"UniversalCopy<float, half_t>", "pass"},
    {"copy_trait((1,16):(0,1), (1,32):(0,1)" REGISTERS(32, 32), "fail side-mismatch register-size"},
    {"copy_trait((1,(4,256)):(0,(32,128)), (1,(4,256)):(0,(32,128)), val_id = 32768:1)",
     "pass hole"},
    {"copy_trait((1,(4,256)):(0,(32,128)), (1,(4,256)):(0,(32,128)))", "fail hole"},
    {"copy_trait((64,32):(32,1), (64,32):(32,1), instruction = 'copy.b32')", "pass"},
    {"copy_trait((64,32):(32,1), ((2,32),32):((1024,32),1), instruction = 'copy.b32')",
     "fail wrong-transfer"},

    {"copy_trait((1,1):(0,0), (1,1):(0,0), instruction = 'cp.async.ca.shared.global.b128')",
     "fail wrong-transfer"},

    /* Two warps may each issue an instruction, but its lanes are a warp's, in order. */
    {"copy_trait((64,128):(128,1), ((32,2),(32,4)):((32,4096),(1,1024)), instruction = "
     "'ldmatrix.x4')",
     "pass"},
    {"copy_trait((64,128):(128,1), (64,(32,4)):(32,(1,2048)), instruction = 'ldmatrix.x4')",
     "fail wrong-transfer"},
    {LOAD_WITH("thr_id = (4,8):(1,4)"), "pass"},
    {LOAD_WITH("thr_id = (4,8):(8,1)"), "fail wrong-transfer"},
    {LOAD_WITH("thr_id = 32:2"), "fail wrong-transfer"},
    {LOAD_WITH("thr_id = 64:1"), "fail thread-count"},
    {"copy_trait((8,32):(32,1), (8,32):(32,1), thr_id = (4,2):(1,16))", "pass"},

    /* A swizzle is one more way to number bits. */
    {"copy_trait(" SWIZZLED ", " SWIZZLED ", instruction = 'copy.b32')", "pass"},
    {"copy_trait(" SWIZZLED ", (32,32):(32,1), instruction = 'copy.b32')", "fail wrong-transfer"},

    /* Shapes that are no trait, and a Ref of its own. */
    {"copy_trait((32,32,2):(32,1,1024), (32,64):(64,1))", "fail thread-count"},
    {"copy_trait((32,32):(32,1), (32,32):(32,1), thr_id = 32:0)", "fail overlap"},
    {"copy_trait((32,32):(32,1), (32,32):(32,1), (32,32):(1,32))", "pass ref-layout"},
    {"copy_trait((32,32):(32,1), (32,32):(32,1), (32,64):(64,1))", "fail ref-layout"},
    {"copy_trait((2,3):(1,2), (2,3):(3,1))", "fail ref-layout"},

    /* Size costs nothing, and what does not exist is not passed. */
    {"copy_trait((1024,1<<70):(1<<70,1), (1024,1<<70):(1,1024))", "pass"},
    {"copy_trait((1,1<<70):(0,1), (1,1<<71):(0,1))", "fail side-mismatch"},
    {"UniversalCopy<uint4_t>", "undecided"},
    {"SM80_CP_ASYNC_CACHEGLOBAL<uint32_t>", "fail invalid-op"},

    {"mma_trait((8,8,4), (32,32):(0,1), ((4,8),1):((8,1),0), ((4,8),2):((16,1),8))", "pass"},
    {"mma_trait((8,8,4), (16,32):(0,1), ((4,8),1):((8,1),0), ((4,8),2):((16,1),8))",
     "fail thread-count"},
    {"mma_trait((8,8,4), (32,16):(0,1), ((4,8),1):((8,1),0), ((4,8),2):((16,1),8))", "fail hole"},
    {"mma_trait((8,8,4), (32,32):(0,-1), ((4,8),1):((8,1),0), ((4,8),2):((16,1),8))", "fail hole"},
};

Test(rules, conventions_are_told_by_structure)
{
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        cr_expect_str_eq(verdict_of(judged(cases[i].trait)), cases[i].verdict, "%s: %s",
                         cases[i].trait, verdict_of(judged(cases[i].trait)));
}

Test(rules, a_missing_transpose_has_a_witness_and_a_fix)
{
    const tv_result *result =
        judged("copy_trait((32,32):(32,1), (32,32):(32,1), instruction = 'movmatrix.trans')");
    ASSERT_TEXT(verdict_of(result), "fail wrong-transfer");
    const tv_finding *finding = result->findings.at[0];
    ASSERT_HAS(finding->message, "896 of 1024 bits");
    ASSERT_HAS(finding->notes.at[0], "thread 0 element 1 receives thread 4 element 0");
    ASSERT_TEXT(finding->fix.code, "dst = ((4,8),(16,2)):((256,16),(1,128))");
}

Test(rules, one_wrong_stride_is_counted_and_fixed)
{
    const tv_result *result = judged("mma_trait((16,8,32), ((4,8),(8,2)):((128,1),(16,8)),"
                                     "((4,8),8):((32,1),8), ((4,8),(2,2)):((32,1),(16,8)))");
    ASSERT_TEXT(verdict_of(result), "fail overlap hole");
    ASSERT_HAS(result->findings.at[0]->notes.at[0], "thread 1 value 0 and thread 0 value 4");
    ASSERT_HAS(result->findings.at[1]->message, "160 of the 256");
    ASSERT_TEXT(result->findings.at[1]->fix.code, "b = ((4,8),8):((64,1),8)");
}

Test(rules, the_fix_replaces_the_wrong_member)
{
    static const char *const fixes[][2] = {
        {LOAD_WITH("thr_id = 64:1"), "thr_id = 32:1"},
        {LOAD_WITH("thr_id = 32:2"), "thr_id = 32:1"},
        {LOAD_WITH("ref = (32,32):(32,1)"), "ref = (32,(32,4)):(32,(1,1024))"},
        {"copy_trait((32,(32,4)):(32,(1,1024)), (32,128):(128,1), instruction = 'ldmatrix.x4')",
         "src = (32,128):(128,1),\ndst = (32,(32,4)):(32,(1,1024))"},
        {"copy_trait((64,8):(8,1), (64,8):(8,1), thr_id = 32:1)", "thr_id = 64:1"},
    };
    for (size_t i = 0; i < TV_COUNT(fixes); i++) {
        const tv_result *result = judged(fixes[i][0]);
        cr_assert_eq(result->findings.count, 1);
        ASSERT_TEXT(result->findings.at[0]->fix.code, fixes[i][1]);
    }
}

Test(rules, a_lost_bit_is_traced_to_its_thread)
{
    ASSERT_TEXT(judged("copy_trait((32,32):(32,1), (32,32):(0,1))")->findings.at[0]->notes.at[0],
                "thread 1 bit 0 names bit 32, which no thread writes");
}

Test(rules, no_fix_is_offered_that_would_not_pass)
{
    const tv_result *result = judged("copy_trait((32,32):(32,1), (32,32):(32,1),"
                                     "instruction = 'movmatrix.trans'" REGISTERS(32, 64));
    ASSERT_TEXT(verdict_of(result), "fail register-size wrong-transfer");
    cr_assert(!result->findings.at[0]->fix.code && !result->findings.at[1]->fix.code);
}

Test(rules, a_refuted_trait_keeps_little_memory)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_trait *trait = judged(LOAD_WITH("thr_id = 32:1"))->of_trait.trait;
    tv_trait wrong = *trait;
    wrong.copy.dst = wrong.copy.ref = trait->copy.src;
    size_t before = cx->bytes;
    for (int i = 0; i < 40; i++)
        tv_judge_trait(cx, tv_result_of_trait(cx, &wrong), NULL);
    cr_assert_lt(cx->bytes - before, (size_t)4 << 20);
}

static const tv_result *with_hardware(const char *expression, tv_observation observation)
{
    tv_result *result = tv_result_of_trait(tv_test_ctx(), judged(expression)->of_trait.trait);
    tv_observation seen[TV_EVIDENCES] = {[TV_BY_HARDWARE] = observation};
    tv_judge_trait(tv_test_ctx(), result, seen);
    return result;
}

static tv_observation model_of(const char *opcode)
{
    return (tv_observation){tv_model_placement(tv_test_ctx(), tv_instruction_parse(opcode))};
}

Test(evidence, any_witness_refutes)
{
    const tv_result *agreed = with_hardware("SM75_U32x4_LDSM_N", model_of("ldmatrix.x4"));
    ASSERT_TEXT(verdict_of(agreed), "pass");
    cr_assert(agreed->evidence[TV_BY_MODEL] && agreed->evidence[TV_BY_HARDWARE]);
    ASSERT_TEXT(verdict_of(with_hardware("SM75_U32x4_LDSM_N", model_of("ldmatrix.x4.trans"))),
                "fail wrong-transfer");
    ASSERT_TEXT(verdict_of(with_hardware("copy_trait((32,32):(32,1), (32,32):(32,1))",
                                         model_of("movmatrix.trans"))),
                "fail wrong-transfer");
    ASSERT_TEXT(
        verdict_of(with_hardware("copy_trait(SM75_U16x8_LDSM_T.SrcLayout,"
                                 "SM75_U16x8_LDSM_T.DstLayout, instruction = 'ldmatrix.x4')",
                                 model_of("ldmatrix.x4.trans"))),
        "fail wrong-transfer");
}

Test(evidence, an_instruction_that_the_card_lacks_is_undecided)
{
    const tv_result *result =
        with_hardware("SM90_U32x4_STSM_N", (tv_observation){.reason = "it needs sm_90"});
    ASSERT_TEXT(verdict_of(result), "undecided");
    ASSERT_HAS(result->reason, "it needs sm_90");
    cr_assert(!result->evidence[TV_BY_HARDWARE]);
}

Test(evidence, unwritten_bits_warn_and_constants_fail)
{
    tv_placement *seen = tv_transfer_new(tv_test_ctx(), 1, 64, 64);
    for (int32_t slot = 0; slot < 32; slot++)
        seen->dst.locations[slot] = slot;
    const char *trait = "copy_trait((1,64):(0,1), (1,64):(0,1))";
    const tv_result *result = with_hardware(trait, (tv_observation){seen});
    ASSERT_TEXT(verdict_of(result), "pass unwritten");
    ASSERT_HAS(result->findings.at[0]->message, "32 of 64");
    seen->dst.locations[40] = TV_ZERO;
    ASSERT_TEXT(verdict_of(with_hardware(trait, (tv_observation){seen})), "fail wrong-transfer");
}

/* The layouts as g++ printed them, so that this tests the rules apart from the reader. */
Test(oracle, no_rule_fires_on_cutlass_layouts)
{
    enum { OP = 2, THR_ID = 5, SRC, DST, REF, SRC_BITS, DST_BITS, ANOMALY };
    tv_ctx *cx = tv_test_ctx();
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("cutlass-4.3.5-traits.tsv"));
    tv_text script = {.cx = cx};
    for (size_t i = 0; i < rows.count; i++) {
        const char *const *row = rows.at[i].at;
        tv_printf(&script, "T%zu = copy_trait(%s, %s, %s, %s", i, row[SRC], row[DST], row[REF],
                  row[THR_ID]);
        if (*row[SRC_BITS])
            tv_printf(&script, ", src_registers = %s, dst_registers = %s", row[SRC_BITS],
                      row[DST_BITS]);
        tv_put(&script,
               strstr(row[ANOMALY], "address-operand") ? ", val_id = 1048576:1)\n" : ")\n");
    }
    const tv_report *report = verify(tv_string(&script), NULL);
    cr_assert(rows.count == 250 && report->results.count == rows.count);
    for (size_t i = 0; i < rows.count; i++)
        cr_expect_str_eq(verdict_of(report->results.at[i]),
                         strstr(rows.at[i].at[ANOMALY], "unsure") ? "pass hole" : "pass", "%s",
                         rows.at[i].at[OP]);
}
