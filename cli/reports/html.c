/* The report as one page, with a picture under each finding. It has no script, since the servers
 * that show CI artifacts often forbid them. */
#include "cli/reports/report.h"

#include "cli/markup.h"
#include "cli/terminal.h"
#include "cli/views/figure.h"
#include "cli/views/formats.h"
#include "cli/views/picture.h"

enum { MOST_CELLS = 3 << 10, MOST_SIDE = 32, MOST_BYTES = 16 << 20 };

static void put_element(tv_text *out, const char *tag, const char *class, const char *text)
{
    tv_put_element(out, tag, tv_attribute(out->cx, "class", class), text);
}

static const char *location_text(tv_ctx *cx, tv_span at)
{
    return tv_file_of(at) ? tv_format(cx, "%s:%zu", tv_file_of(at), tv_span_line(at)) : "";
}

/* An access outside the matrix has no cell in it, so such a finding is drawn by thread. */
static tv_view view_of(const tv_picture *picture, const tv_finding *finding)
{
    const tv_grid *grid = picture->grids.at[0];
    return (tv_view){
        .banks = finding->rule->id == TV_RULE_BANK_CONFLICT,
        .by_thread =
            finding->rule->id == TV_RULE_OUT_OF_BOUNDS &&
            !memchr(grid->element_mark, TV_OUT_OF_BOUNDS, (size_t)(grid->rows * grid->columns)),
    };
}

/* Draws in a context of its own, so that a picture that fails does not fail the report. */
static void put_picture(tv_text *out, const tv_result *result, const tv_finding *finding)
{
    tv_ctx *cx = tv_ctx_new();
    if (!cx)
        return;
    tv_picture *picture = tv_result_trait(result) ? tv_picture_of_trait(cx, result, 0)
                                                  : tv_picture_of_spec(cx, result);
    if (picture) {
        const char *title = picture->title;
        picture->title = "";
        picture->findings = (tv_strings){0};
        if (finding->has_side)
            tv_keep_operand(picture, finding->side == TV_SOURCE ? "src" : "dst");
        tv_view view = view_of(picture, finding);
        tv_figure figure = tv_figure_of(cx, picture, &view, MOST_CELLS, MOST_SIDE);
        if (!tv_failed(cx)) {
            tv_put(out, "<figure>\n");
            tv_put_svg(out, &figure, title);
            tv_put(out, "</figure>\n");
        }
    }
    if (tv_failed(cx))
        put_element(out, "p", "muted", tv_format(out->cx, "No picture: %s", tv_error(cx)));
    tv_ctx_free(cx);
}

static void put_finding(tv_text *out, const tv_finding *finding)
{
    tv_ctx *cx = out->cx;
    const char *severity =
        finding->rule->id == TV_RULE_UNPROVEN ? "undecided" : tv_severity_name(finding->severity);
    put_element(out, "p", severity,
                tv_format(cx, "%s: %s [%s]", severity, finding->message, finding->rule->name));
    if (tv_file_of(finding->at)) {
        tv_text excerpt = {.cx = cx};
        tv_printf(&excerpt, "%s\n", location_text(cx, finding->at));
        tv_put_excerpt(&excerpt, false, finding->at, TV_RED);
        put_element(out, "pre", NULL, tv_string(&excerpt));
    }
    for (size_t i = 0; i < finding->notes.count; i++)
        put_element(out, "p", NULL, finding->notes.at[i]);
    if (finding->fix.code) {
        put_element(out, "p", "pass", "Fix:");
        put_element(out, "pre", NULL, finding->fix.code);
    }
}

/* One picture shows all the findings on a trait. */
static void put_article(tv_text *out, const tv_result *result, size_t index)
{
    tv_printf(out, "<article id=\"r%zu\">\n", index);
    put_element(out, "h2", NULL, tv_result_title(out->cx, result));
    const tv_finding *finding, *unproven = tv_unproven_finding(result);
    for (size_t i = 0; (finding = tv_result_finding(result, i)); i++) {
        put_finding(out, finding);
        const tv_finding *next = tv_result_finding(result, i + 1);
        if (finding == unproven || (tv_result_trait(result) && next && next != unproven))
            continue;
        if (out->length < MOST_BYTES)
            put_picture(out, result, finding);
        else
            put_element(out, "p", "muted",
                        "This page has no room for more pictures; tvcheck show draws them.");
    }
    tv_put(out, "</article>\n");
}

static void put_row(tv_text *out, const tv_result *result, size_t index)
{
    tv_ctx *cx = out->cx;
    bool weak = result->outcome == TV_RESULT_PASS && tv_best_evidence(result) == TV_BY_ALGEBRA;
    tv_put(out, "<tr>");
    put_element(out, "td", result->accepted ? "muted" : tv_outcome_name(result->outcome),
                tv_verdict_text(result));
    tv_put(out, "<td>");
    if (tv_active_findings(result))
        tv_printf(out, "<a href=\"#r%zu\">", index);
    put_element(out, "code", NULL, tv_result_title(cx, result));
    tv_put(out, tv_active_findings(result) ? "</a></td>" : "</td>");
    if (weak && result->evidence[TV_BY_ALGEBRA])
        put_element(out, "td", "warning", "algebra alone");
    else
        put_element(out, "td", NULL, tv_evidence_text(cx, result));
    put_element(out, "td", "muted", location_text(cx, result->at));
    tv_put(out, "<td>");
    if (result->reason || result->unchecked)
        put_element(out, "p", "muted", result->reason ? result->reason : result->unchecked);
    if (tv_sampled(result))
        put_element(out, "p", "muted", tv_sampled(result));
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        if (finding->suppressed)
            put_element(
                out, "p", "muted",
                tv_format(cx, "%s is suppressed: %s", finding->rule->name, finding->suppressed));
    }
    tv_put(out, "</td></tr>\n");
}

static void put_problems(tv_text *out, const char *label, tv_diagnostics problems)
{
    for (size_t i = 0; i < problems.count; i++) {
        const char *location = location_text(out->cx, problems.at[i].at);
        put_element(out, "p", label,
                    tv_format(out->cx, "%s%s%s: %s", location, *location ? ": " : "", label,
                              problems.at[i].message));
    }
}

void tv_put_html_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    (void)style;
    tv_text summary = {.cx = out->cx};
    tv_put_summary(&summary, false, report);
    tv_put_html_head(out, "tvcheck report");
    put_element(out, "h1", NULL, "tvcheck report");
    put_element(out, "p", NULL, tv_string(&summary));
    if (report->gpu)
        put_element(out, "p", "muted", tv_format(out->cx, "GPU: %s", report->gpu));
    if (report->emulated)
        put_element(out, "p", "muted", tv_format(out->cx, "Emulated: %s", report->emulated));
    if (report->unavailable)
        put_element(out, "p", "undecided", report->unavailable);
    put_problems(out, "error", report->errors);
    put_problems(out, "warning", report->warnings);

    /* Failures come first, so that pictures of warnings cannot use up the size limit. */
    for (int failures = 1; failures >= 0; failures--) {
        for (size_t i = 0; i < report->results.count; i++) {
            const tv_result *result = report->results.at[i];
            if (tv_active_findings(result) && (result->outcome == TV_RESULT_FAIL) == failures)
                put_article(out, result, i);
        }
    }
    tv_put(out, "<table>\n<tr><th>Verdict</th><th>Name</th><th>Evidence</th><th>Place</th>"
                "<th>Remarks</th></tr>\n");
    for (size_t i = 0; i < report->results.count; i++)
        put_row(out, report->results.at[i], i);
    tv_put(out, "</table>\n</body>\n</html>\n");
}
