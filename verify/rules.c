#include "verify/rules.h"

#include "verify/traits/blocks.h"

static const tv_rule *const groups[] = {tv_coverage_rules, tv_agreement_rules, tv_transfer_rules,
                                        tv_op_rules,       tv_block_rules,     tv_operand_rules,
                                        tv_element_rules,  tv_cost_rules,      tv_evidence_rules};

const tv_rule *tv_rule_at(size_t i)
{
    for (size_t f = 0; f < TV_COUNT(groups); f++)
        for (const tv_rule *rule = groups[f]; rule->name; rule++)
            if (i-- == 0)
                return rule;
    return NULL;
}

const tv_rule *tv_find_rule(tv_ctx *cx, const char *name, const char **hint)
{
    tv_nearest nearest = {.typed = name};
    const tv_rule *rule;
    for (size_t i = 0; (rule = tv_rule_at(i)) && !tv_equal(rule->name, name); i++)
        tv_nearest_offer(&nearest, rule->name);
    *hint = rule ? "" : tv_nearest_hint(cx, &nearest);
    return rule;
}

void tv_run_rules(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_result *result = check->result;
    if (tv_failed(cx)) {
        result->outcome = TV_RESULT_UNDECIDED;
        result->reason = "it was not checked";
        return;
    }
    result->evidence[TV_BY_ALGEBRA] = true;
    bool block = check->trait && tv_is_block_trait(check->trait);
    for (size_t i = 0; (check->rule = tv_rule_at(i)); i++) {
        const tv_rule *rule = check->rule;
        void (*run)(tv_check *) =
            block && rule->check_block ? rule->check_block : rule->check[result->kind];
        if (!run || (run == rule->check_block && !tv_block_rule_applies(rule, check->trait)))
            continue;
        tv_reset_steps(cx);
        run(check);
        if (tv_failed(cx))
            tv_leave_undecided(check, "%s", tv_take_error(cx).message);
        if (check->is_candidate && tv_has_error(result))
            break;
    }
    tv_set_outcome(result, false);
}

const tv_finding *tv_unproven_finding(const tv_result *result)
{
    size_t count = result->findings.count;
    const tv_finding *last = count ? result->findings.at[count - 1] : NULL;
    return last && last->rule->id == TV_RULE_UNPROVEN ? last : NULL;
}

void tv_set_outcome(tv_result *result, bool strict)
{
    const tv_finding *unproven = tv_unproven_finding(result);
    bool undecided = unproven ? !unproven->suppressed : result->reason != NULL;
    if (result->outcome == TV_RESULT_SKIPPED && !(unproven && undecided))
        return;
    bool fails = false, accepted = unproven != NULL;
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        bool counts = finding != unproven && (strict || finding->severity == TV_ERROR);
        fails |= counts && !finding->suppressed;
        accepted |= counts && finding->in_baseline;
    }
    result->outcome = fails ? TV_RESULT_FAIL : undecided ? TV_RESULT_UNDECIDED : TV_RESULT_PASS;
    result->accepted = accepted && result->outcome == TV_RESULT_PASS;
    if (unproven && result->outcome == TV_RESULT_UNDECIDED)
        result->reason = unproven->message;
}

tv_finding *tv_refute(tv_check *check, tv_span at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = tv_vformat(check->cx, format, args);
    va_end(args);
    tv_finding *finding =
        TV_MAKE(check->cx, tv_finding, .rule = check->rule, .severity = check->rule->severity,
                .at = at.source ? at : check->result->at, .message = message);
    if (!finding)
        return &check->discarded;
    TV_PUSH(check->cx, &check->result->findings, finding);
    return finding;
}

void tv_note(tv_ctx *cx, tv_finding *finding, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *note = tv_vformat(cx, format, args);
    va_end(args);
    TV_PUSH(cx, &finding->notes, note);
}

void tv_leave_undecided(tv_check *check, const char *format, ...)
{
    if (check->result->reason)
        return;
    va_list args;
    va_start(args, format);
    const char *why = tv_vformat(check->cx, format, args);
    va_end(args);
    check->result->reason = tv_format(check->cx, "%s: %s", check->rule->name, why);
}

void tv_check_fault(tv_check *check)
{
    for (tv_evidence e = TV_EVIDENCES - 1; check->seen && e > TV_BY_ALGEBRA; e--) {
        if (check->seen[e].fault != check->rule->fault)
            continue;
        check->result->evidence[e] = true;
        tv_refute(check, check->trait->op.at, "%s", check->seen[e].reason);
        return;
    }
}

bool tv_has_fired(const tv_result *result, tv_rule_id rule)
{
    for (size_t i = 0; i < result->findings.count; i++)
        if (result->findings.at[i]->rule->id == rule)
            return true;
    return false;
}

bool tv_has_error(const tv_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++)
        if (result->findings.at[i]->severity == TV_ERROR)
            return true;
    return false;
}
