/* Verifies a header through libtvcheck, and walks the findings.
 *
 *     cc findings.c $(pkg-config --cflags --libs tvcheck) -o findings
 *     ./findings my_traits.hpp -Iinclude
 */
#include <stdio.h>
#include <tvcheck/verify.h>

int main(int argc, char **argv)
{
    tv_ctx *cx = argc > 1 ? tv_ctx_new() : NULL;
    if (!cx)
        return 2;
    const tv_report *report = tv_verify(cx, argv[1], (const char *const *)argv + 2);
    if (!report)
        fprintf(stderr, "%s\n", tv_error(cx));

    const tv_result *result;
    for (size_t i = 0; (result = tv_report_result(report, i)); i++) {
        if (tv_result_verdict(result) == TV_UNDECIDED)
            printf("%s: undecided: %s\n", tv_result_name(result), tv_result_reason(result));
        const tv_finding *finding;
        for (size_t k = 0; (finding = tv_result_finding(result, k)); k++) {
            printf("%s, line %zu: %s [%s]\n", tv_result_name(result), tv_finding_line(finding),
                   tv_finding_message(finding), tv_finding_rule(finding));
            if (tv_finding_fix(finding))
                printf("%s\n", tv_finding_fix(finding));
        }
    }
    bool holds = tv_report_verdict(report) == TV_HOLDS;
    tv_ctx_free(cx);
    return holds ? 0 : 1;
}
