/* Implements include/tvcheck/verify.h. */
#include "base/source.h"
#include "verify/rules.h"
#include "verify/verify.h"

static void read_option(tv_ctx *cx, tv_verify_options *o, const char *option)
{
    const struct {
        const char *prefix;
        tv_strings *list;
        const char **value;
    } rows[] = {
        {"-I", &o->library.reader.include_dirs},
        {"-D", &o->library.reader.defines},
        {"--instance=", &o->library.reader.instances},
        {"--from=", &o->library.from},
        {"--only=", &o->selection.only},
        {"--exclude=", &o->selection.exclude},
        {"--require=", .value = &o->require},
        {"--baseline=", .value = &o->baseline},
        {"--replay=", .value = &o->replay},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        if (!tv_starts_with(option, rows[i].prefix) || tv_equal(option, rows[i].prefix))
            continue;
        const char *value = tv_format(cx, "%s", option + strlen(rows[i].prefix));
        if (rows[i].list)
            TV_PUSH(cx, rows[i].list, value);
        else
            *rows[i].value = value;
        return;
    }
    if (tv_equal(option, "--strict"))
        o->strict = true;
    else
        tv_fail(cx, "'%s' is not an option of tv_verify, or lacks its value", option);
}

/* The public API has no spans, so the source location goes into the message. */
static const char *with_location(tv_ctx *cx, tv_diagnostic d)
{
    const char *file = tv_file_of(d.at);
    return file ? tv_format(cx, "%s:%zu: %s", file, tv_span_line(d.at), d.message) : d.message;
}

const tv_report *tv_verify(tv_ctx *cx, const char *subject, const char *const *options)
{
    if (!tv_check_argument(cx, subject))
        return NULL;
    tv_verify_options o = {0};
    for (; options && *options; options++)
        read_option(cx, &o, *options);
    tv_strings operands = {0};
    TV_PUSH(cx, &operands, tv_format(cx, "%s", subject));
    const tv_report *report = tv_failed(cx) ? NULL : tv_verify_all(cx, operands, &o);
    for (size_t i = 0; report && i < report->warnings.count; i++)
        tv_warn(cx, TV_NOWHERE, "%s", with_location(cx, report->warnings.at[i]));
    if (report && !report->errors.count)
        return report;
    tv_diagnostic error = report ? report->errors.at[0] : tv_take_error(cx);
    return tv_raise_code(cx, error.status, error.code, TV_NOWHERE, "%s", with_location(cx, error));
}

tv_verdict tv_report_verdict(const tv_report *report)
{
    if (!report)
        return TV_UNDECIDED;
    tv_summary summary = tv_summarise(report);
    if (summary.outcomes[TV_RESULT_FAIL])
        return TV_REFUTED;
    return summary.outcomes[TV_RESULT_UNDECIDED] || report->unavailable ? TV_UNDECIDED : TV_HOLDS;
}

const tv_result *tv_report_result(const tv_report *report, size_t i)
{
    return report && i < report->results.count ? report->results.at[i] : NULL;
}

const char *tv_result_name(const tv_result *result)
{
    return result ? result->name : NULL;
}

const char *tv_result_instance(const tv_result *result)
{
    return result ? result->instance : NULL;
}

tv_verdict tv_result_verdict(const tv_result *result)
{
    if (result && result->outcome == TV_RESULT_FAIL)
        return TV_REFUTED;
    return result && result->outcome == TV_RESULT_PASS ? TV_HOLDS : TV_UNDECIDED;
}

const char *tv_result_reason(const tv_result *result)
{
    return result && tv_result_verdict(result) == TV_UNDECIDED ? result->reason : NULL;
}

const char *tv_result_evidence(const tv_result *result)
{
    return result ? tv_evidence_name(tv_best_evidence(result)) : NULL;
}

const tv_finding *tv_result_finding(const tv_result *result, size_t i)
{
    for (size_t k = 0; result && k < result->findings.count; k++)
        if (!result->findings.at[k]->suppressed && !i--)
            return result->findings.at[k];
    return NULL;
}

const char *tv_finding_rule(const tv_finding *finding)
{
    return finding ? finding->rule->name : NULL;
}

bool tv_finding_is_error(const tv_finding *finding)
{
    return finding && finding->severity == TV_ERROR;
}

const char *tv_finding_message(const tv_finding *finding)
{
    return finding ? finding->message : NULL;
}

const char *tv_finding_fix(const tv_finding *finding)
{
    return finding ? finding->fix.code : NULL;
}

const char *tv_finding_file(const tv_finding *finding)
{
    return finding ? tv_file_of(finding->at) : NULL;
}

size_t tv_finding_line(const tv_finding *finding)
{
    return tv_finding_file(finding) ? tv_span_line(finding->at) : 0;
}
