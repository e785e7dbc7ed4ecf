/* Reports, in each format. A format is one function and its row below. */
#ifndef TV_CLI_REPORTS_REPORT_H
#define TV_CLI_REPORTS_REPORT_H

#include "base/source.h"
#include "cli/output.h"
#include "verify/rules.h"

typedef struct {
    bool colour;
    bool verbose; /* list every result, however many pass */
} tv_report_style;

typedef void tv_report_writer(tv_text *out, const tv_report *report, tv_report_style style);

/* clang-format off */
#define TV_REPORT_FORMATS(X) \
    X(text, "")              \
    X(json, ".json")         \
    X(junit, ".xml")         \
    X(sarif, ".sarif")       \
    X(github, "")            \
    X(html, ".html .htm")

/* Rows for a command's table of options. */
#define TV_REPORT_OPTIONS                                             \
    {"format", 0, TV_FORMAT_CHOICES(TV_REPORT_FORMATS),               \
     "the report's format (default: by the file's ending, or text)"}, \
    {"output", 'o', "FILE", "write the report to this file"}
/* clang-format on */

#define TV_DECLARE_REPORT(name, endings) tv_report_writer tv_put_##name##_report;
TV_REPORT_FORMATS(TV_DECLARE_REPORT)

/* Writes the report as the options --format, --output and --verbose say, where the command has
 * them; prints its errors and warnings on standard error; and returns its exit code. */
tv_exit tv_deliver_report(tv_ctx *cx, const tv_arguments *arguments, const tv_report *report);

/* Just the errors and warnings. True if there was an error. */
bool tv_print_report_problems(tv_ctx *cx, const tv_report *report);

/* --- For the formats --- */

/* A finding as a compiler would print it. */
void tv_put_finding(tv_text *out, bool colour, const tv_result *result, const tv_finding *finding);

/* A finding without its place: the message, its notes and its fix, a line each. */
const char *tv_finding_text(tv_ctx *cx, const tv_result *result, const tv_finding *finding);

/* "6 passed (6 on model evidence), 1 failed" */
void tv_put_summary(tv_text *out, bool colour, const tv_report *report);

/* "algebra, model" */
const char *tv_evidence_text(tv_ctx *cx, const tv_result *result);

/* A plan's sides, with their counts and costs, and its remarks: indented, a line each. */
void tv_put_sides(tv_text *out, const tv_result *result);

/* A line for each swept plan that does not hold, and a count. */
void tv_put_sweeps(tv_text *out, bool colour, const tv_report *report);

/* Whose cost model it is, if any plan touches memory. */
void tv_put_cost_caveat(tv_text *out, const tv_report *report);

#endif
