/* GitHub Actions' workflow commands, which show as annotations on a pull request's lines. */
#include "cli/reports/report.h"

#include "cli/terminal.h"

/* A newline would end the command, and `,` or `:` would end a property, so they are escaped. */
static void put_escaped(tv_text *out, const char *string, bool property)
{
    tv_text printable = {.cx = out->cx};
    tv_put_printable(&printable, string);
    for (const char *c = tv_string(&printable); *c; c++) {
        if (strchr(property ? "%\n:," : "%\n", *c))
            tv_printf(out, "%%%02X", (unsigned)*c);
        else
            tv_put_bytes(out, c, 1);
    }
}

static void annotate(tv_text *out, const char *level, tv_span at, const char *title,
                     const char *message)
{
    tv_printf(out, "::%s ", level);
    const char *file = tv_file_of(at);
    if (file) {
        tv_put(out, "file=");
        put_escaped(out, tv_starts_with(file, "./") ? file + 2 : file, true);
        tv_printf(out, ",line=%zu,col=%zu,", tv_span_line(at), tv_span_column(at));
    }
    tv_put(out, "title=");
    put_escaped(out, title, true);
    tv_put(out, "::");
    put_escaped(out, message, false);
    tv_put(out, "\n");
}

static void annotate_result(tv_text *out, const tv_result *result)
{
    tv_ctx *cx = out->cx;
    const tv_finding *finding;
    for (size_t i = 0; (finding = tv_result_finding(result, i)); i++)
        annotate(out, tv_severity_name(finding->severity), tv_annotation_span(result, finding),
                 finding->rule->name, tv_finding_text(cx, result, finding));
    if (tv_is_undecided_with_no_finding(result))
        annotate(out, "warning", result->at, "undecided", tv_reason_text(cx, result));
    if (result->outcome == TV_RESULT_SKIPPED && !tv_unproven_finding(result))
        annotate(out, "notice", result->at, "skipped", tv_reason_text(cx, result));
}

void tv_put_github_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    (void)style;
    tv_remarks_on_passes remarks = tv_remark_on_passes(out->cx, report);
    for (size_t i = 0; i < remarks.count; i++)
        annotate(out, "notice", remarks.at[i].at, remarks.at[i].kind->name, remarks.at[i].message);
    for (size_t i = 0; i < report->results.count; i++)
        annotate_result(out, report->results.at[i]);
    for (size_t i = 0; i < report->errors.count; i++)
        annotate(out, "error", report->errors.at[i].at, "tvcheck", report->errors.at[i].message);
    for (size_t i = 0; i < report->warnings.count; i++)
        annotate(out, "warning", report->warnings.at[i].at, "tvcheck",
                 report->warnings.at[i].message);
    if (report->unavailable)
        annotate(out, "error", TV_NOWHERE, "tvcheck", report->unavailable);
    tv_put_summary(out, false, report);
}
