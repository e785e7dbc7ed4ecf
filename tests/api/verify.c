#include "tvcheck/verify.h"

#include "tests/support/support.h"

#define OPTIONS(...) ((const char *[]){__VA_ARGS__, NULL})

Test(verify, gives_results_and_their_findings)
{
    const tv_report *report = tv_verify(tv_test_ctx(), "tests/data/verify/ops.hpp", NULL);
    const tv_result *right = tv_report_result(report, 0), *wrong = tv_report_result(report, 1);
    cr_assert(tv_report_verdict(report) == TV_REFUTED && !tv_report_result(report, 2));
    cr_assert(tv_result_verdict(right) == TV_HOLDS && !tv_result_finding(right, 0));
    ASSERT_TEXT(tv_result_evidence(right), "model");

    const tv_finding *finding = tv_result_finding(wrong, 0);
    cr_assert(tv_result_verdict(wrong) == TV_REFUTED && tv_finding_is_error(finding));
    ASSERT_TEXT(tv_finding_rule(finding), "wrong-transfer");
    ASSERT_TEXT(tv_finding_file(finding), "tests/data/verify/ops.hpp");
}

Test(verify, takes_options_and_expressions)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_report *report =
        tv_verify(cx, "Load_x1", OPTIONS("--from=tests/data/verify/ops.hpp", "--strict"));
    cr_assert_eq(tv_report_verdict(report), TV_HOLDS);
    report = tv_verify(cx, "tests/data/verify/ops.hpp", OPTIONS("--only=Load*"));
    cr_assert_eq(tv_report_verdict(report), TV_HOLDS);
    cr_assert_null(tv_verify(cx, "SM75_U32x1_LDSM_N", OPTIONS("--gpu")));
    ASSERT_HAS(tv_error(cx), "'--gpu' is not an option");
}

Test(verify, bad_input_is_an_error_and_never_holds)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_report *report = tv_verify(cx, tv_test_file("bad.tv", "SM75_U32x1_LDSM_N\n(1,"), NULL);
    cr_assert_eq(tv_report_verdict(report), TV_UNDECIDED);
    cr_assert_null(tv_finding_rule(tv_result_finding(tv_report_result(report, 0), 0)));
    ASSERT_HAS(tv_error(cx), "bad.tv:2: expected");
}

/* However early memory runs out, the wrong trait is not passed. */
Test(verify, running_out_of_memory_is_never_a_pass)
{
    size_t bytes = 1;
    for (tv_verdict verdict = TV_UNDECIDED; verdict == TV_UNDECIDED; bytes += bytes / 200 + 512) {
        tv_ctx *cx = tv_ctx_new();
        tv_ctx_set_byte_limit(cx, bytes);
        verdict = tv_report_verdict(tv_verify(cx, "tests/data/verify/ops.hpp", NULL));
        tv_ctx_free(cx);
        cr_assert(verdict != TV_HOLDS && bytes < (size_t)1 << 28, "with %zu bytes", bytes);
    }
}

Test(verify, takes_a_requirement_and_exclusions)
{
    tv_ctx *cx = tv_test_ctx();
    const char *path = tv_test_file("a.tv", "SM75_U32x1_LDSM_N\n"
                                            "Weak = copy_trait((1,8):(0,1), (1,8):(0,1))");
    const tv_report *report = tv_verify(cx, path, OPTIONS("--require=model"));
    const tv_result *weak = tv_report_result(report, 1);
    cr_assert(tv_report_verdict(report) == TV_UNDECIDED && tv_result_reason(weak));
    ASSERT_TEXT(tv_finding_rule(tv_result_finding(weak, 0)), "unproven");
    report = tv_verify(cx, path, OPTIONS("--require=model", "--exclude=Weak"));
    cr_assert_eq(tv_report_verdict(report), TV_HOLDS);
    cr_assert_null(tv_verify(cx, path, OPTIONS("--require=all")));
    ASSERT_HAS(tv_error(cx), "--require takes model|hardware");
}
