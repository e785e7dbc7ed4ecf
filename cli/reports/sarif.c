/* SARIF 2.1.0, for code scanning. Findings and undecided traits are results; an error in the input
 * is a notification of the invocation. */
#include "cli/reports/report.h"

#include "verify/json.h"
#include "verify/results/baseline.h"

#include <ctype.h>

static json_t *child(tv_ctx *cx, json_t *parent, const char *key)
{
    return tv_json_set(cx, parent, key, json_object());
}

/* The object that is the only item of a new array. */
static json_t *only_item(tv_ctx *cx, json_t *parent, const char *key)
{
    return tv_json_append(cx, tv_json_set(cx, parent, key, json_array()), json_object());
}

/* A single brace would start a placeholder (3.11.5), and [a](b) a link (3.11.6). */
static void set_message(tv_ctx *cx, json_t *parent, const char *key, const char *text)
{
    tv_text escaped = {.cx = cx};
    bool like_a_link = strstr(text, "](") != NULL;
    for (const char *c = text; *c; c++) {
        if (*c == '{' || *c == '}')
            tv_put_bytes(&escaped, c, 1);
        else if (like_a_link && strchr("[]\\", *c))
            tv_put(&escaped, "\\");
        tv_put_bytes(&escaped, c, 1);
    }
    tv_json_set_text(cx, child(cx, parent, key), "text", tv_string(&escaped));
}

static const char *uri_of(tv_ctx *cx, const char *path)
{
    tv_text uri = {.cx = cx};
    if (*path == '/')
        tv_put(&uri, "file://");
    while (tv_starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    for (; *path; path++) {
        unsigned char c = (unsigned char)*path;
        if ((c < 0x80 && isalnum(c)) || strchr("/-._~", c))
            tv_put_bytes(&uri, path, 1);
        else
            tv_printf(&uri, "%%%02X", c);
    }
    return tv_string(&uri);
}

static void set_location(tv_ctx *cx, json_t *parent, tv_span at)
{
    if (!tv_file_of(at))
        return;
    json_t *physical = child(cx, only_item(cx, parent, "locations"), "physicalLocation");
    tv_json_set_text(cx, child(cx, physical, "artifactLocation"), "uri",
                     uri_of(cx, tv_file_of(at)));
    json_t *region = child(cx, physical, "region");
    tv_span end = {at.source, at.offset + at.length};
    tv_json_set_count(cx, region, "startLine", tv_span_line(at));
    tv_json_set_count(cx, region, "startColumn", tv_span_column(at));
    tv_json_set_count(cx, region, "endLine", tv_span_line(end));
    tv_json_set_count(cx, region, "endColumn", tv_span_column(end));
}

static json_t *add_entry(tv_ctx *cx, json_t *array, const char *rule, const char *level,
                         const char *message, tv_span at)
{
    json_t *entry = tv_json_append(cx, array, json_object());
    tv_json_set_text(cx, entry, "ruleId", rule);
    tv_json_set_text(cx, entry, "level", level);
    set_message(cx, entry, "message", message);
    set_location(cx, entry, at);
    return entry;
}

static void add_finding(tv_ctx *cx, json_t *entries, const tv_result *result,
                        const tv_finding *finding)
{
    if (finding->suppressed && finding == tv_unproven_finding(result))
        return; /* a tree may accept hundreds, and GitHub would open an alert for each */
    json_t *entry =
        add_entry(cx, entries, finding->rule->name, tv_severity_name(finding->severity),
                  tv_finding_text(cx, result, finding), tv_annotation_span(result, finding));
    tv_json_set_text(cx, child(cx, entry, "partialFingerprints"), "tvcheck/v1",
                     tv_format(cx, "%s:%s:%s", tv_stable_name(cx, result),
                               result->instance ? result->instance : "",
                               tv_fingerprint(cx, result, finding)));
    if (finding->suppressed) {
        json_t *suppression = only_item(cx, entry, "suppressions");
        tv_json_set_text(cx, suppression, "kind", finding->in_baseline ? "external" : "inSource");
        tv_json_set_text(cx, suppression, "justification", finding->suppressed);
    }
}

static const tv_rule undecided = {
    .name = "undecided",
    .summary = "a trait or a plan could be neither proved nor refuted",
    .why = "What was not checked is never passed. The message says why it could not be checked.",
};

static void add_rule(tv_ctx *cx, json_t *rules, const tv_rule *rule, const char *level)
{
    json_t *entry = tv_json_append(cx, rules, json_object());
    tv_json_set_text(cx, entry, "id", rule->name);
    set_message(cx, entry, "shortDescription", rule->summary);
    set_message(cx, entry, "fullDescription", rule->why);
    set_message(cx, entry, "help", rule->why);
    tv_json_set_text(cx, child(cx, entry, "defaultConfiguration"), "level", level);
}

static void fill_driver(tv_ctx *cx, json_t *driver)
{
    tv_json_set_text(cx, driver, "name", "tvcheck");
    tv_json_set_text(cx, driver, "version", tv_version());
    json_t *rules = tv_json_set(cx, driver, "rules", json_array());
    for (size_t i = 0; tv_rule_at(i); i++)
        add_rule(cx, rules, tv_rule_at(i), tv_severity_name(tv_rule_at(i)->severity));
    add_rule(cx, rules, &undecided, "warning");
    for (const tv_remark_kind *kind = tv_remark_kinds; kind->name; kind++)
        add_rule(cx, rules,
                 &(tv_rule){.name = kind->name,
                            .summary = tv_format(cx, "a trait %s", kind->summary),
                            .why = kind->why},
                 "note");
}

static void fill_invocation(tv_ctx *cx, json_t *invocation, const tv_report *report)
{
    tv_json_set(cx, invocation, "executionSuccessful",
                json_boolean(!report->errors.count && !report->unavailable));
    json_t *notes = tv_json_set(cx, invocation, "toolExecutionNotifications", json_array());
    for (size_t i = 0; i < report->errors.count; i++)
        add_entry(cx, notes, NULL, "error", report->errors.at[i].message, report->errors.at[i].at);
    if (report->unavailable)
        add_entry(cx, notes, NULL, "error", report->unavailable, TV_NOWHERE);
    for (size_t i = 0; i < report->warnings.count; i++)
        add_entry(cx, notes, NULL, "warning", report->warnings.at[i].message,
                  report->warnings.at[i].at);
}

void tv_put_sarif_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    (void)style;
    tv_ctx *cx = out->cx;
    json_t *root = json_object();
    tv_json_set_text(cx, root, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    tv_json_set_text(cx, root, "version", "2.1.0");
    json_t *run = only_item(cx, root, "runs");
    fill_driver(cx, child(cx, child(cx, run, "tool"), "driver"));
    fill_invocation(cx, only_item(cx, run, "invocations"), report);
    tv_json_set_text(cx, run, "columnKind", "unicodeCodePoints");
    json_t *entries = tv_json_set(cx, run, "results", json_array());
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        for (size_t j = 0; j < result->findings.count; j++)
            add_finding(cx, entries, result, result->findings.at[j]);
        if (tv_is_undecided_with_no_finding(result))
            add_entry(cx, entries, undecided.name, "warning", tv_reason_text(cx, result),
                      result->at);
    }
    tv_remarks_on_passes remarks = tv_remark_on_passes(cx, report);
    for (size_t i = 0; i < remarks.count; i++)
        if (tv_file_of(remarks.at[i].at))
            add_entry(cx, entries, remarks.at[i].kind->name, "note", remarks.at[i].message,
                      remarks.at[i].at);
    tv_put_json(out, root);
}
