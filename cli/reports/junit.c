/* JUnit XML, as Jenkins and GitLab read it: a suite for each file, a case for each result. What is
 * undecided or unreadable is an error, so that it never shows as a pass. */
#include "cli/reports/report.h"

#include "cli/markup.h"

static const char *suite_of(const tv_result *result)
{
    return result->at.source ? result->at.source->name : "tvcheck";
}

static void put_counts(tv_text *out, const size_t outcomes[TV_OUTCOMES], bool with_skipped)
{
    size_t tests = 0;
    for (tv_outcome outcome = 0; outcome < TV_OUTCOMES; outcome++)
        tests += outcomes[outcome];
    tv_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests,
              outcomes[TV_RESULT_FAIL], outcomes[TV_RESULT_UNDECIDED]);
    if (with_skipped)
        tv_printf(out, " skipped=\"%zu\"", outcomes[TV_RESULT_SKIPPED]);
    tv_put(out, ">\n");
}

static void open_suite(tv_text *out, const char *name, const size_t outcomes[TV_OUTCOMES])
{
    tv_printf(out, "  <testsuite%s time=\"0\"", tv_attribute(out->cx, "name", name));
    put_counts(out, outcomes, true);
}

static void open_case(tv_text *out, const char *suite, const char *name)
{
    tv_printf(out, "    <testcase%s%s time=\"0\">\n", tv_attribute(out->cx, "classname", suite),
              tv_attribute(out->cx, "name", name));
}

/* `type` and `message` may be NULL. */
static void put_element(tv_text *out, const char *tag, const char *type, const char *message,
                        const char *content)
{
    const char *attributes = tv_format(out->cx, "%s%s", tv_attribute(out->cx, "type", type),
                                       tv_attribute(out->cx, "message", message));
    tv_put(out, "      ");
    tv_put_element(out, tag, attributes, content);
}

static void put_case(tv_text *out, const tv_result *result)
{
    tv_ctx *cx = out->cx;
    tv_text findings = {.cx = cx}, log = {.cx = cx};
    const tv_finding *worst = NULL;
    if (result->evidence[TV_BY_ALGEBRA])
        tv_printf(&log, "evidence: %s%s\n", tv_evidence_name(tv_best_evidence(result)),
                  tv_best_evidence(result) == TV_BY_ALGEBRA ? " alone" : "");
    tv_put_sides(&log, result);
    if (result->unchecked)
        tv_printf(&log, "%s\n", result->unchecked);
    if (tv_sampled(result))
        tv_printf(&log, "%s\n", tv_sampled(result));
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        bool fails = !finding->suppressed && result->outcome == TV_RESULT_FAIL;
        if (finding->suppressed)
            tv_printf(&log, "suppressed (%s): ", finding->suppressed);
        tv_put_finding(fails ? &findings : &log, false, result, finding);
        if (fails && (!worst || finding->severity < worst->severity))
            worst = finding;
    }
    open_case(out, suite_of(result), tv_result_title(cx, result));
    if (worst)
        put_element(out, "failure", worst->rule->name, worst->message, tv_string(&findings));
    else if (result->outcome == TV_RESULT_UNDECIDED)
        put_element(out, "error", tv_verdict_text(result), result->reason, result->reason);
    else if (result->outcome == TV_RESULT_SKIPPED)
        put_element(out, "skipped", NULL, result->reason, "");
    if (log.length)
        put_element(out, "system-out", NULL, NULL, tv_string(&log));
    tv_put(out, "    </testcase>\n");
}

static void put_problem(tv_text *out, const char *type, size_t number, tv_diagnostic problem)
{
    const char *location =
        problem.at.source
            ? tv_format(out->cx, "%s:%zu: ", problem.at.source->name, tv_span_line(problem.at))
            : "";
    open_case(out, "tvcheck", tv_format(out->cx, "%s %zu", type, number));
    put_element(out, "error", type, problem.message,
                tv_format(out->cx, "%s%s", location, problem.message));
    tv_put(out, "    </testcase>\n");
}

void tv_put_junit_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    (void)style;
    size_t problems = report->errors.count + !!report->unavailable;
    tv_summary summary = tv_summarise(report);
    summary.outcomes[TV_RESULT_UNDECIDED] += problems;
    tv_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tvcheck\"");
    put_counts(out, summary.outcomes, false);

    tv_result *const *results = report->results.at;
    for (size_t first = 0, end = 0; first < report->results.count; first = end) {
        size_t outcomes[TV_OUTCOMES] = {0};
        while (end < report->results.count &&
               tv_equal(suite_of(results[end]), suite_of(results[first])))
            outcomes[results[end++]->outcome]++;
        open_suite(out, suite_of(results[first]), outcomes);
        for (size_t i = first; i < end; i++)
            put_case(out, results[i]);
        tv_put(out, "  </testsuite>\n");
    }
    if (problems) {
        open_suite(out, "tvcheck", (size_t[TV_OUTCOMES]){[TV_RESULT_UNDECIDED] = problems});
        for (size_t i = 0; i < report->errors.count; i++)
            put_problem(out, "input", i + 1, report->errors.at[i]);
        if (report->unavailable)
            put_problem(out, "unavailable", 1, (tv_diagnostic){.message = report->unavailable});
        tv_put(out, "  </testsuite>\n");
    }
    tv_put(out, "</testsuites>\n");
}
