/* Reports, in each format. A format is one function and its row in report.c. */
#ifndef TV_CLI_REPORTS_REPORT_H
#define TV_CLI_REPORTS_REPORT_H

#include "algebra/base/source.h"
#include "cli/command.h"
#include "verify/rules.h"

typedef struct {
    bool colour;
    bool verbose; /* list every result, however many pass */
} tv_report_style;

typedef void tv_report_writer(tv_text *out, const tv_report *report, tv_report_style style);

/* "text|json|...", as an option's argument. */
extern const char tv_report_formats[];

/* Writes the report as the options --format, --output and --verbose say, where the command has
 * them; prints its errors and warnings on standard error; and returns its exit code. */
tv_exit tv_deliver_report(tv_ctx *cx, const tv_arguments *arguments, const tv_report *report);

/* Just the errors and warnings. True if there was an error. */
bool tv_print_report_problems(tv_ctx *cx, const tv_report *report);

/* --- For the formats --- */

tv_report_writer tv_put_text_report;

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
