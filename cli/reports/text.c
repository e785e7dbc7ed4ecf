/* The report for people: findings as a compiler prints them, then the results, then a summary.
 * Results are listed one by one only while they are few. */
#include "cli/reports/report.h"

#include "base/map.h"
#include "cli/terminal.h"

#include <inttypes.h>

enum { FEW_RESULTS = 32, FEW_OTHERS = 8, WIDEST_NAME_COLUMN = 48, LABEL_WIDTH = 14 };

static bool is_swept(const tv_result *result)
{
    return result->kind == TV_KIND_PLAN && result->of_plan.swept;
}

static void put_label(tv_text *out, bool colour, tv_text_style ink, const char *label)
{
    tv_put(out, "      = ");
    tv_put_styled(out, colour, ink, label);
    tv_put(out, " ");
}

static void put_note(tv_text *out, bool colour, const char *note)
{
    put_label(out, colour, TV_CYAN, "note:");
    tv_put_printable(out, note);
    tv_put(out, "\n");
}

const char *tv_evidence_text(tv_ctx *cx, const tv_result *result)
{
    tv_text out = {.cx = cx};
    for (tv_evidence e = 0; e < TV_EVIDENCES; e++)
        if (result->evidence[e])
            tv_printf(&out, "%s%s", out.length ? ", " : "", tv_evidence_name(e));
    return tv_string(&out);
}

void tv_put_finding(tv_text *out, bool colour, const tv_result *result, const tv_finding *finding)
{
    tv_ctx *cx = out->cx;
    const char *message = tv_format(cx, "%s: %s [%s]", tv_result_title(cx, result),
                                    finding->message, finding->rule->name);
    tv_put_diagnostic(out, colour, finding->at, finding->severity == TV_ERROR ? TV_RED : TV_YELLOW,
                      tv_severity_name(finding->severity), message);
    for (size_t i = 0; i < finding->notes.count; i++)
        put_note(out, colour, finding->notes.at[i]);
    for (const char *line = finding->fix.code; line && *line;) {
        size_t length = strcspn(line, "\n");
        if (line == finding->fix.code)
            put_label(out, colour, TV_GREEN, "fix: ");
        else
            tv_put_repeat(out, ' ', LABEL_WIDTH);
        tv_put_printable(out, tv_format(cx, "%.*s\n", (int)length, line));
        line += length + (line[length] != '\0');
    }
}

const char *tv_finding_text(tv_ctx *cx, const tv_result *result, const tv_finding *finding)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "%s: %s", tv_result_title(cx, result), finding->message);
    for (size_t i = 0; i < finding->notes.count; i++)
        tv_printf(&out, "\n%s", finding->notes.at[i]);
    if (tv_result_trait(result) && tv_result_trait(result)->op.basis == TV_BASIS_NAME &&
        result->unchecked)
        tv_printf(&out, "\n%s", result->unchecked);
    if (finding->fix.code)
        tv_printf(&out, "\nfix: %s", finding->fix.code);
    return tv_string(&out);
}

static size_t suppressed_in(const tv_result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->findings.count; i++)
        count += result->findings.at[i]->suppressed != NULL;
    return count;
}

static bool is_by_name(const tv_result *result)
{
    return tv_result_trait(result) && tv_result_trait(result)->op.basis == TV_BASIS_NAME &&
           result->unchecked;
}

/* Results that inherit one definition, or are instances of it, share its faults; and one missing
 * include can leave a whole file undecided. Each such trouble is told once. */
typedef struct {
    const tv_result *first;
    tv_strings others; /* titles */
} trouble;

static void put_key(tv_text *key, tv_span at, const char *message)
{
    tv_printf(key, "%p %" PRIu32 " %s\n", (const void *)at.source, at.offset, message);
}

/* All that put_trouble says of a result, but its name; "" if it says nothing. */
static const char *trouble_key(tv_ctx *cx, const tv_result *result)
{
    tv_text key = {.cx = cx};
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        if (finding->suppressed)
            continue;
        put_key(&key, finding->at, finding->message);
        for (size_t j = 0; j < finding->notes.count; j++)
            tv_put(&key, finding->notes.at[j]);
        tv_put(&key, finding->fix.code ? finding->fix.code : "");
    }
    if (result->outcome == TV_RESULT_UNDECIDED)
        put_key(&key, (tv_span){result->at.source}, result->reason);
    return tv_string(&key);
}

static void put_others(tv_text *out, bool colour, tv_strings others, bool all)
{
    size_t shown = all || others.count <= FEW_OTHERS + 1 ? others.count : FEW_OTHERS;
    put_note(out, colour, "the same goes for");
    for (size_t i = 0; i < shown; i++)
        tv_put_printable(out, tv_format(out->cx, "%*s%s\n", LABEL_WIDTH, "", others.at[i]));
    if (shown < others.count)
        tv_printf(out, "%*sand %zu more; --verbose lists them\n", LABEL_WIDTH, "",
                  others.count - shown);
}

/* The findings that count, or the reason why there is no verdict. */
static void put_trouble(tv_text *out, tv_report_style style, const trouble *t)
{
    const tv_result *result = t->first;
    for (size_t i = 0; i < result->findings.count; i++)
        if (!result->findings.at[i]->suppressed)
            tv_put_finding(out, style.colour, result, result->findings.at[i]);
    if (result->outcome == TV_RESULT_UNDECIDED)
        tv_put_diagnostic(
            out, style.colour, result->at, TV_YELLOW, "undecided",
            tv_format(out->cx, "%s: %s", tv_result_title(out->cx, result), result->reason));
    if (is_by_name(result))
        put_note(out, style.colour, result->unchecked);
    if (t->others.count)
        put_others(out, style.colour, t->others, style.verbose);
    tv_put(out, "\n");
}

static const char *other_title(tv_ctx *cx, const tv_result *result, const tv_result *first)
{
    const char *title = tv_result_title(cx, result);
    if (!tv_file_of(result->at))
        return title;
    return result->at.source == first->at.source
               ? tv_format(cx, "%s (line %zu)", title, tv_span_line(result->at))
               : tv_format(cx, "%s (%s:%zu)", title, tv_file_of(result->at),
                           tv_span_line(result->at));
}

static void put_troubles(tv_text *out, const tv_report *report, tv_report_style style)
{
    tv_ctx *cx = out->cx;
    tv_map by_key = {0};
    TV_LIST(trouble *) troubles = {0};
    bool sampled =
        false; /* of the swept plans, only the first to compile and fail is told in full */
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        if (is_swept(result) && !style.verbose &&
            (sampled || result->of_plan.compile_error || result->outcome != TV_RESULT_FAIL))
            continue;
        sampled = sampled || is_swept(result);
        const char *key = trouble_key(cx, result);
        trouble *known = tv_map_get(&by_key, key, strlen(key));
        if (known) {
            const char *title = other_title(cx, result, known->first);
            TV_PUSH(cx, &known->others, title);
        } else if (*key) {
            trouble *fresh = TV_MAKE(cx, trouble, result);
            tv_map_put(cx, &by_key, key, strlen(key), fresh);
            TV_PUSH(cx, &troubles, fresh);
        }
    }
    for (size_t i = 0; i < troubles.count && !tv_failed(cx); i++)
        put_trouble(out, style, troubles.at[i]);
}

static tv_text_style ink_of(tv_outcome outcome)
{
    static const tv_text_style inks[TV_OUTCOMES] = {TV_GREEN, TV_RED, TV_YELLOW, TV_DIM};
    return inks[outcome];
}

static void put_padded(tv_text *out, size_t used, size_t width)
{
    tv_put_repeat(out, ' ', (used < width ? width - used : 0) + 2);
}

static void put_row(tv_text *out, bool colour, const tv_result *result, size_t outcome_width,
                    size_t name_width)
{
    tv_ctx *cx = out->cx;
    const char *outcome = tv_outcome_name(result->outcome), *title = tv_result_title(cx, result);
    tv_put_styled(out, colour, ink_of(result->outcome), outcome);
    put_padded(out, strlen(outcome), outcome_width);
    tv_put_printable(out, title);

    tv_text remark = {.cx = cx};
    tv_put(&remark,
           result->outcome == TV_RESULT_SKIPPED ? result->reason : tv_evidence_text(cx, result));
    if (is_by_name(result))
        tv_put(&remark, ", by name");
    if (suppressed_in(result))
        tv_printf(&remark, "; %zu suppressed", suppressed_in(result));
    if (remark.length) {
        put_padded(out, strlen(title), name_width);
        tv_put_styled(out, colour, TV_DIM, tv_string(&remark));
    }
    tv_put(out, "\n");
    tv_put_sides(out, result);
    if (result->unchecked && !is_by_name(result))
        put_note(out, colour, result->unchecked);
}

/* Among many results, only skipped ones are listed, and only the first few of those. */
static void put_rows(tv_text *out, const tv_report *report, tv_report_style style)
{
    bool all = style.verbose || report->results.count <= FEW_RESULTS;
    TV_LIST(const tv_result *) rows = {0};
    size_t outcome_width = 0, name_width = 0, left_out = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        if ((!all && result->outcome != TV_RESULT_SKIPPED) || (is_swept(result) && !style.verbose))
            continue;
        if (!all && rows.count == FEW_RESULTS) {
            left_out++;
            continue;
        }
        TV_PUSH(out->cx, &rows, result);
        size_t outcome = strlen(tv_outcome_name(result->outcome));
        size_t name = strlen(tv_result_title(out->cx, result));
        outcome_width = outcome > outcome_width ? outcome : outcome_width;
        name_width = name > name_width && name <= WIDEST_NAME_COLUMN ? name : name_width;
    }
    for (size_t i = 0; i < rows.count; i++)
        put_row(out, style.colour, rows.at[i], outcome_width, name_width);
    if (left_out)
        tv_printf(out, "and %zu more skipped; --verbose lists them\n", left_out);
    if (rows.count)
        tv_put(out, "\n");
}

static void put_count(tv_text *out, bool colour, tv_text_style ink, size_t count, const char *what)
{
    if (!count)
        return;
    tv_put(out, ", ");
    tv_put_styled(out, colour, ink, tv_format(out->cx, "%zu %s", count, what));
}

void tv_put_summary(tv_text *out, bool colour, const tv_report *report)
{
    tv_summary summary = tv_summarise(report);
    size_t passed = summary.outcomes[TV_RESULT_PASS];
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
    put_count(out, colour, TV_RED, summary.outcomes[TV_RESULT_FAIL], "failed");
    put_count(out, colour, TV_YELLOW, summary.outcomes[TV_RESULT_UNDECIDED], "undecided");
    put_count(out, colour, TV_DIM, summary.outcomes[TV_RESULT_SKIPPED], "skipped");
    put_count(out, colour, TV_YELLOW, summary.warnings,
              summary.warnings == 1 ? "warning" : "warnings");
    put_count(out, colour, TV_DIM, summary.suppressed,
              summary.suppressed == 1 ? "finding suppressed" : "findings suppressed");
    put_count(out, colour, TV_RED, report->errors.count,
              report->errors.count == 1 ? "error in the input" : "errors in the input");
    tv_put(out, "\n");
}

static void put_caveats(tv_text *out, const tv_report *report, bool listed)
{
    size_t by_name = 0, unmodelled = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        by_name += is_by_name(result);
        unmodelled += tv_result_trait(result) && result->unchecked && !is_by_name(result);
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
    if (unmodelled && !listed)
        tv_printf(
            out,
            "No model applies to %zu copy trait%s; --verbose says why, and what would decide.\n",
            unmodelled, tv_plural((int64_t)unmodelled));
}

void tv_put_text_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    if (!report->results.count)
        return;
    put_troubles(out, report, style);
    put_rows(out, report, style);
    if (!style.verbose)
        tv_put_sweeps(out, style.colour, report);
    tv_put_cost_caveat(out, report);
    put_caveats(out, report, style.verbose || report->results.count <= FEW_RESULTS);
    tv_put_summary(out, style.colour, report);
}
