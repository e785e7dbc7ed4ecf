#include "verify/result.h"

#include "base/map.h"
#include "base/source.h"

#include <ctype.h>
#include <inttypes.h>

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

static const char *copy_of(tv_ctx *cx, const char *text)
{
    return text ? tv_substring(cx, text, strlen(text)) : NULL;
}

static tv_facts copy_facts(tv_ctx *cx, tv_facts facts)
{
    tv_facts copy = {0};
    for (size_t i = 0; i < facts.count; i++) {
        tv_fact fact = {copy_of(cx, facts.at[i].name), copy_of(cx, facts.at[i].text),
                        tv_int_copy(cx, facts.at[i].number)};
        TV_PUSH(cx, &copy, fact);
    }
    return copy;
}

static tv_finding *copy_finding(tv_ctx *cx, const tv_finding *finding)
{
    tv_finding copy = *finding;
    copy.message = copy_of(cx, finding->message);
    copy.notes = (tv_strings){0};
    for (size_t i = 0; i < finding->notes.count; i++)
        TV_PUSH(cx, &copy.notes, copy_of(cx, finding->notes.at[i]));
    copy.witness = copy_facts(cx, finding->witness);
    copy.fix = (tv_fix){copy_facts(cx, finding->fix.changes), copy_of(cx, finding->fix.code)};
    return tv_duplicate(cx, &copy, sizeof copy);
}

static tv_result copy_result(tv_ctx *cx, const tv_result *result)
{
    tv_result copy = *result;
    copy.reason = copy_of(cx, result->reason);
    copy.caveat = copy_of(cx, result->caveat);
    copy.of_trait.actual = tv_placement_copy(cx, result->of_trait.actual);
    copy.findings.count = copy.findings.capacity = 0;
    copy.findings.at = NULL;
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = copy_finding(cx, result->findings.at[i]);
        if (finding)
            TV_PUSH(cx, &copy.findings, finding);
    }
    return copy;
}

void tv_keep_only_result(tv_ctx *cx, tv_mark mark, tv_result *result)
{
    tv_ctx *aside = tv_ctx_new();
    if (!aside)
        return;
    tv_result saved = copy_result(aside, result);
    if (!tv_failed(aside) && !tv_failed(cx)) {
        tv_ctx_rewind(cx, mark);
        *result = copy_result(cx, &saved);
    }
    tv_ctx_free(aside);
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

const char *tv_without_spaces(tv_ctx *cx, const char *text)
{
    tv_text out = {.cx = cx};
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            tv_put_bytes(&out, text, 1);
    return tv_string(&out);
}

const char *tv_lasting_name(tv_ctx *cx, const tv_result *result)
{
    return tv_starts_with(result->name, TV_UNNAMED) && result->at.source
               ? tv_without_spaces(cx, tv_span_text(cx, result->at))
               : result->name;
}

static void put_trait(tv_text *out, const tv_trait *trait)
{
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_member(trait, id).layout;
        if (layout)
            tv_printf(out, "%s=%s;", tv_member_key(id), tv_layout_text(out->cx, layout));
    }
    if (tv_shape_mnk(trait))
        tv_put_tuple(out, tv_shape_mnk(trait));
    const tv_op *op = &trait->op;
    if (op->instruction.family)
        tv_put(out, tv_instruction_text(out->cx, op->instruction));
    tv_printf(out, ";%" PRId64 "x%" PRId64 ";%" PRId64 "x%" PRId64, op->src.count, op->src.bits,
              op->dst.count, op->dst.bits);
}

const char *tv_fingerprint(tv_ctx *cx, const tv_result *result, const tv_finding *finding)
{
    tv_text text = {.cx = cx};
    if (tv_result_trait(result))
        put_trait(&text, tv_result_trait(result));
    else
        tv_put(&text, finding->message);
    return tv_format(cx, "%016" PRIx64, tv_hash(TV_HASH_START, tv_string(&text), text.length));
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
