/* The text report: the findings, then a row for each result, then a summary. Passing results are
 * listed one by one only if there are few of them. */
#include "cli/reports/report.h"

#include "cli/terminal.h"

enum { FEW_RESULTS = 32, WIDEST_NAME_COLUMN = 48 };

const char *tv_evidence_text(tv_ctx *cx, const tv_result *result)
{
    tv_text out = {.cx = cx};
    for (tv_evidence e = 0; e < TV_EVIDENCES; e++)
        if (result->evidence[e])
            tv_printf(&out, "%s%s", out.length ? ", " : "", tv_evidence_name(e));
    return tv_string(&out);
}

const char *tv_verdict_text(const tv_result *result)
{
    if (result->outcome == TV_RESULT_UNDECIDED && tv_unproven_finding(result))
        return "unproven";
    return result->accepted ? "accepted" : tv_outcome_name(result->outcome);
}

static void put_padding(tv_text *out, size_t used, size_t width)
{
    tv_put_repeat(out, ' ', (used < width ? width - used : 0) + 2);
}

static void put_row(tv_text *out, bool colour, const tv_result *result, size_t outcome_width,
                    size_t name_width)
{
    static const tv_text_style styles[TV_OUTCOMES] = {TV_GREEN, TV_RED, TV_YELLOW, TV_DIM};
    tv_ctx *cx = out->cx;
    const char *outcome = tv_verdict_text(result), *title = tv_result_title(cx, result);
    tv_put_styled(out, colour, result->accepted ? TV_DIM : styles[result->outcome], outcome);
    put_padding(out, strlen(outcome), outcome_width);
    tv_put_printable(out, title);

    tv_text remark = {.cx = cx};
    tv_put(&remark,
           result->outcome == TV_RESULT_SKIPPED ? result->reason : tv_evidence_text(cx, result));
    if (tv_is_by_name(result))
        tv_put(&remark, ", by name");
    size_t suppressed = result->findings.count - tv_active_findings(result);
    if (suppressed)
        tv_printf(&remark, "%s%zu suppressed", remark.length ? "; " : "", suppressed);
    if (remark.length) {
        put_padding(out, strlen(title), name_width);
        tv_put_styled(out, colour, TV_DIM, tv_string(&remark));
    }
    tv_put(out, "\n");
    tv_put_sides(out, result);
    const tv_finding *unproven = tv_unproven_finding(result);
    bool said = unproven && !unproven->suppressed;
    if (result->unchecked && !tv_is_by_name(result) && !said)
        tv_put_note(out, colour, result->unchecked);
}

/* Among many results, only skipped ones are listed, and only the first few of those. */
static void put_rows(tv_text *out, const tv_report *report, tv_report_style style, bool all)
{
    TV_LIST(const tv_result *) rows = {0};
    size_t outcome_width = 0, name_width = 0, left_out = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        bool unaccepted_skip = result->outcome == TV_RESULT_SKIPPED && !tv_unproven_finding(result);
        if ((!all && !unaccepted_skip) || (tv_is_swept(result) && !style.verbose))
            continue;
        if (!all && rows.count == FEW_RESULTS) {
            left_out++;
            continue;
        }
        TV_PUSH(out->cx, &rows, result);
        size_t outcome = strlen(tv_verdict_text(result));
        size_t name = strlen(tv_result_title(out->cx, result));
        outcome_width = outcome > outcome_width ? outcome : outcome_width;
        name_width = name > name_width && name <= WIDEST_NAME_COLUMN ? name : name_width;
    }
    for (size_t i = 0; i < rows.count; i++) {
        put_row(out, style.colour, rows.at[i], outcome_width, name_width);
        if (tv_sampled(rows.at[i]) &&
            !(i + 1 < rows.count && tv_same_template(rows.at[i], rows.at[i + 1])))
            tv_put_note(out, style.colour, tv_sampled(rows.at[i]));
    }
    if (left_out)
        tv_printf(out, "and %zu more skipped; --verbose lists them\n", left_out);
    if (rows.count)
        tv_put(out, "\n");
}

static void put_count(tv_text *out, bool colour, tv_text_style style, size_t count,
                      const char *what)
{
    if (!count)
        return;
    tv_put(out, ", ");
    tv_put_styled(out, colour, style, tv_format(out->cx, "%zu %s", count, what));
}

void tv_put_summary(tv_text *out, bool colour, const tv_report *report)
{
    tv_summary summary = tv_summarise(report);
    size_t passed = summary.outcomes[TV_RESULT_PASS] - summary.accepted;
    tv_put_styled(out, colour && passed, TV_GREEN, tv_format(out->cx, "%zu passed", passed));
    const char *separator = " (";
    for (tv_evidence e = TV_EVIDENCES; e-- > 0;) {
        if (summary.passed_on[e]) {
            tv_printf(out, "%s%zu on %s%s", separator, summary.passed_on[e], tv_evidence_name(e),
                      e == TV_BY_ALGEBRA ? " alone" : " evidence");
            separator = ", ";
        }
    }
    tv_put(out, passed ? ")" : "");
    put_count(out, colour, TV_DIM, summary.accepted, "accepted");
    put_count(out, colour, TV_RED, summary.outcomes[TV_RESULT_FAIL], "failed");
    put_count(out, colour, TV_YELLOW, summary.unproven, "unproven");
    put_count(out, colour, TV_YELLOW, summary.outcomes[TV_RESULT_UNDECIDED] - summary.unproven,
              "undecided");
    put_count(out, colour, TV_DIM, summary.outcomes[TV_RESULT_SKIPPED], "skipped");
    put_count(out, colour, TV_YELLOW, summary.warnings,
              summary.warnings == 1 ? "warning" : "warnings");
    put_count(out, colour, TV_DIM, summary.suppressed,
              summary.suppressed == 1 ? "finding suppressed" : "findings suppressed");
    put_count(out, colour, TV_RED, report->errors.count,
              report->errors.count == 1 ? "error in the input" : "errors in the input");
    tv_put(out, "\n");
}

static void put_evidence_notes(tv_text *out, const tv_report *report, bool listed)
{
    size_t by_name = 0, unmodelled = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        by_name += tv_is_by_name(result);
        unmodelled += tv_result_trait(result) && result->unchecked &&
                      tv_best_evidence(result) == TV_BY_ALGEBRA;
    }
    if (report->gpu)
        tv_put_printable(out, tv_format(out->cx, "GPU: %s\n", report->gpu));
    if (report->emulated)
        tv_printf(out, "Emulated: %s\n", report->emulated);
    if (report->worth_emulating)
        tv_printf(out, "--emulate would check %zu more by running %s, with no GPU\n",
                  report->worth_emulating, report->worth_emulating == 1 ? "its op" : "their ops");
    if (by_name)
        tv_printf(out, "%zu judged by name, since the op's body was not found; -I may supply it\n",
                  by_name);
    if (unmodelled && !listed && !report->required)
        tv_printf(out,
                  "No model applies to %zu trait%s; --verbose says why, and what would decide.\n",
                  unmodelled, tv_plural((int64_t)unmodelled));
}

static void put_coverage_notes(tv_text *out, const tv_report *report, bool listed)
{
    size_t sampled = tv_summarise(report).sampled;
    size_t results = report->excluded_results, paths = report->excluded_paths;
    if (sampled && !listed)
        tv_printf(out, "%zu template%s only sampled; --verbose says with which arguments.\n",
                  sampled, sampled == 1 ? " was" : "s were");
    if (results)
        tv_printf(out, "--exclude left out %zu result%s\n", results, tv_plural((int64_t)results));
    if (paths)
        tv_printf(out, "--exclude left out %zu path%s\n", paths, tv_plural((int64_t)paths));
}

void tv_put_text_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    if (!report->results.count)
        return;
    tv_put_findings(out, report, style);
    bool list_all = style.verbose || report->results.count <= FEW_RESULTS;
    put_rows(out, report, style, list_all);
    if (!style.verbose)
        tv_put_sweeps(out, style.colour, report);
    tv_put_cost_model_note(out, report);
    put_evidence_notes(out, report, list_all);
    put_coverage_notes(out, report, list_all);
    tv_put_summary(out, style.colour, report);
}
