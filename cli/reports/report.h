/* Reports, in each format. A format is one function and its row below. */
#ifndef TV_CLI_REPORTS_REPORT_H
#define TV_CLI_REPORTS_REPORT_H

#include "base/source.h"
#include "cli/output.h"
#include "verify/campaign/campaign.h"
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

/* Prints only the report's errors and warnings. True if there was an error. */
bool tv_print_report_problems(tv_ctx *cx, const tv_report *report);

void tv_put_campaign_text(tv_text *out, const tv_campaign *campaign,
                          const tv_campaign_options *options, bool colour);

/* --- Shared by the formats --- */

/* A finding as a compiler would print it. */
void tv_put_finding(tv_text *out, bool colour, const tv_result *result, const tv_finding *finding);

/* Every unsuppressed finding and undecided result of a report, as a compiler would print them. */
void tv_put_findings(tv_text *out, const tv_report *report, tv_report_style style);

/* A note under a finding or a result. */
void tv_put_note(tv_text *out, bool colour, const char *note);

/* A finding without its location: the message, its notes and its fix, one per line. */
const char *tv_finding_text(tv_ctx *cx, const tv_result *result, const tv_finding *finding);

/* "NAME: REASON", for a result that is undecided or skipped. */
const char *tv_reason_text(tv_ctx *cx, const tv_result *result);

/* Whether the op's instruction was taken from its name, because its body was not found. */
bool tv_is_by_name(const tv_result *result);

/* Whether a report has to give its reason, which the finding `unproven` would otherwise do. */
static inline bool tv_is_undecided_with_no_finding(const tv_result *result)
{
    return result->outcome == TV_RESULT_UNDECIDED && !tv_unproven_finding(result);
}

/* Where to annotate a finding: its own location if that is in a file, else its result's. */
static inline tv_span tv_annotation_span(const tv_result *result, const tv_finding *finding)
{
    return tv_file_of(finding->at) ? finding->at : result->at;
}

/* A way in which a pass shows less than it seems to. */
typedef struct {
    const char *name;    /* "algebra-only" */
    const char *summary; /* "passed on algebra alone" */
    const char *why;
    const char *(*detail)(const tv_result *result); /* NULL for a result that it is not about */
} tv_remark_kind;

extern const tv_remark_kind tv_remark_kinds[]; /* ends with a NULL name */

typedef struct {
    const tv_remark_kind *kind;
    tv_span at;
    const char *message;
} tv_remark_on_pass;

typedef TV_LIST(tv_remark_on_pass) tv_remarks_on_passes;

/* At most ten of each kind, which between them cover every such pass. */
tv_remarks_on_passes tv_remark_on_passes(tv_ctx *cx, const tv_report *report);

/* The verdict for people, who are told "accepted" and "unproven" too. */
const char *tv_verdict_text(const tv_result *result);

/* "6 passed (6 on model evidence), 1 failed" */
void tv_put_summary(tv_text *out, bool colour, const tv_report *report);

/* "algebra, model" */
const char *tv_evidence_text(tv_ctx *cx, const tv_result *result);

/* A plan's sides, with their counts and costs, and its remarks, one per indented line. Puts nothing
 * for a trait. */
void tv_put_sides(tv_text *out, const tv_result *result);

/* A line for each swept plan that does not hold, and a count. */
void tv_put_sweeps(tv_text *out, bool colour, const tv_report *report);

/* Says which vendor the cost model describes, if any plan accesses memory. */
void tv_put_cost_model_note(tv_text *out, const tv_report *report);

#endif
