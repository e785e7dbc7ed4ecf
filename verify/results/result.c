#include "verify/results/result.h"

#include "verify/rules.h"

#include <ctype.h>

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

const char *tv_requirement_name(tv_evidence least)
{
    return least == TV_BY_ALGEBRA ? NULL : least == TV_BY_MODEL ? "model" : "hardware";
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

static tv_facts copy_facts(tv_ctx *cx, tv_facts facts)
{
    tv_facts copy = {0};
    for (size_t i = 0; i < facts.count; i++) {
        tv_fact fact = {tv_copy_string(cx, facts.at[i].name), tv_copy_string(cx, facts.at[i].text),
                        tv_int_copy(cx, facts.at[i].number)};
        TV_PUSH(cx, &copy, fact);
    }
    return copy;
}

static tv_strings copy_strings(tv_ctx *cx, tv_strings strings)
{
    tv_strings copy = {0};
    for (size_t i = 0; i < strings.count; i++)
        TV_PUSH(cx, &copy, tv_copy_string(cx, strings.at[i]));
    return copy;
}

static tv_finding *copy_finding(tv_ctx *cx, tv_finding finding)
{
    finding.message = tv_copy_string(cx, finding.message);
    finding.notes = copy_strings(cx, finding.notes);
    finding.witness = copy_facts(cx, finding.witness);
    finding.fix =
        (tv_fix){copy_facts(cx, finding.fix.changes), tv_copy_string(cx, finding.fix.code)};
    return tv_duplicate(cx, &finding, sizeof finding);
}

tv_result tv_copy_result(tv_ctx *cx, const tv_result *result)
{
    tv_result copy = *result;
    copy.reason = tv_copy_string(cx, result->reason);
    copy.unchecked = tv_copy_string(cx, result->unchecked);
    memset(&copy.findings, 0, sizeof copy.findings);
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = copy_finding(cx, *result->findings.at[i]);
        if (finding)
            TV_PUSH(cx, &copy.findings, finding);
    }
    if (tv_result_plan(result)) {
        copy.of_plan.compile_error = tv_copy_string(cx, result->of_plan.compile_error);
        copy.of_plan.remarks = copy_strings(cx, result->of_plan.remarks);
    } else {
        copy.of_trait.actual = tv_placement_copy(cx, result->of_trait.actual);
    }
    return copy;
}

void tv_keep_only_result(tv_ctx *cx, tv_mark mark, tv_result *result)
{
    tv_ctx *scratch = tv_ctx_new();
    if (!scratch)
        return;
    tv_result saved = tv_copy_result(scratch, result);
    if (!tv_failed(scratch) && !tv_failed(cx)) {
        tv_ctx_rewind(cx, mark);
        *result = tv_copy_result(cx, &saved);
    }
    tv_ctx_free(scratch);
}

void tv_forget_checks(tv_result *result)
{
    *result = (tv_result){result->kind,
                          result->name,
                          result->instance,
                          result->named_by_line,
                          result->at,
                          TV_RESULT_UNDECIDED,
                          .waivers = result->waivers,
                          .of_trait.trait = result->of_trait.trait};
}

tv_evidence tv_best_evidence(const tv_result *result)
{
    tv_evidence best = TV_BY_ALGEBRA;
    for (tv_evidence e = 0; e < TV_EVIDENCES; e++)
        if (result->evidence[e])
            best = e;
    return best;
}

size_t tv_active_findings(const tv_result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->findings.count; i++)
        count += !result->findings.at[i]->suppressed;
    return count;
}

const char *tv_result_title(tv_ctx *cx, const tv_result *result)
{
    return result->instance ? tv_format(cx, "%s [%s]", result->name, result->instance)
                            : result->name;
}

const char *tv_without_spaces(tv_ctx *cx, const char *text)
{
    tv_text out = {.cx = cx};
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            tv_put_bytes(&out, text, 1);
    return tv_string(&out);
}

tv_summary tv_summarise(const tv_report *report)
{
    tv_summary summary = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        summary.outcomes[result->outcome]++;
        summary.accepted += result->accepted;
        summary.passed_on[tv_best_evidence(result)] +=
            result->outcome == TV_RESULT_PASS && !result->accepted;
        summary.unproven += result->outcome == TV_RESULT_UNDECIDED && tv_unproven_finding(result);
        summary.sampled +=
            tv_sampled(result) && !(i && tv_same_template(report->results.at[i - 1], result));
        for (size_t j = 0; j < result->findings.count; j++) {
            const tv_finding *finding = result->findings.at[j];
            summary.suppressed += finding->suppressed != NULL;
            summary.warnings += !finding->suppressed && finding->severity == TV_WARNING;
        }
    }
    return summary;
}
