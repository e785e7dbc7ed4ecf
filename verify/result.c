#include "verify/result.h"

const char *tv_kind_name(tv_kind kind)
{
    static const char *const names[TV_KINDS] = {"copy-trait", "mma-trait", "plan"};
    return names[kind];
}

const char *tv_outcome_name(tv_outcome outcome)
{
    static const char *const names[TV_OUTCOMES] = {"pass", "fail", "undecided", "skipped"};
    return names[outcome];
}

const char *tv_evidence_name(tv_evidence evidence)
{
    static const char *const names[TV_EVIDENCES] = {"algebra", "model", "emulated", "recorded",
                                                    "hardware"};
    return names[evidence];
}

const char *tv_severity_name(tv_severity severity)
{
    return severity == TV_ERROR ? "error" : "warning";
}

void tv_add_int(tv_ctx *cx, tv_facts *facts, const char *name, tv_int number)
{
    TV_PUSH(cx, facts, (tv_fact){.name = name, .number = number});
}

void tv_add_number(tv_ctx *cx, tv_facts *facts, const char *name, int64_t number)
{
    tv_add_int(cx, facts, name, tv_int_of(number));
}

void tv_add_text(tv_ctx *cx, tv_facts *facts, const char *name, const char *text)
{
    TV_PUSH(cx, facts, (tv_fact){.name = name, .text = text});
}

tv_evidence tv_best_evidence(const tv_result *result)
{
    tv_evidence best = TV_BY_ALGEBRA;
    for (tv_evidence e = 0; e < TV_EVIDENCES; e++)
        if (result->evidence[e])
            best = e;
    return best;
}

const char *tv_result_title(tv_ctx *cx, const tv_result *result)
{
    return result->instance ? tv_format(cx, "%s [%s]", result->name, result->instance)
                            : result->name;
}

tv_summary tv_summarise(const tv_report *report)
{
    tv_summary summary = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        summary.outcomes[result->outcome]++;
        summary.passed_on[tv_best_evidence(result)] += result->outcome == TV_RESULT_PASS;
        for (size_t j = 0; j < result->findings.count; j++) {
            const tv_finding *finding = result->findings.at[j];
            summary.suppressed += finding->suppressed != NULL;
            summary.warnings += !finding->suppressed && finding->severity == TV_WARNING;
        }
    }
    return summary;
}
