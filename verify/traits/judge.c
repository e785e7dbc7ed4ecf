#include "verify/traits/judge.h"

#include "base/source.h"
#include "sim/models/model.h"
#include "verify/traits/fix.h"
#include "verify/xe/xe.h"

tv_result *tv_result_of_trait(tv_ctx *cx, const tv_trait *trait)
{
    return TV_MAKE(
        cx, tv_result, .kind = trait->kind == TV_MMA_TRAIT ? TV_KIND_MMA : TV_KIND_COPY,
        .name = trait->name ? trait->name : "(unnamed)", .instance = trait->instance,
        .at = trait->at, .trait = trait, .reason = trait->reason, .waivers = trait->waivers,
        .outcome = trait->state == TV_TRAIT_SKIPPED ? TV_RESULT_SKIPPED : TV_RESULT_UNDECIDED);
}

bool tv_claims_transfer(tv_ctx *cx, const tv_trait *trait)
{
    return trait->kind == TV_COPY_TRAIT && trait->state == TV_TRAIT_READ && trait->thr_id.layout &&
           tv_is_well_formed(trait) && !tv_is_placeholder(cx, trait) && !tv_is_xe_trait(trait);
}

/* A probe needs the op's code, and operands that are data and not addresses or descriptors. */
bool tv_needs_a_run(tv_ctx *cx, const tv_result *result)
{
    if (result->outcome != TV_RESULT_PASS || result->kind != TV_KIND_COPY ||
        tv_best_evidence(result) != TV_BY_ALGEBRA)
        return false;
    const tv_op *op = &result->trait->op;
    return op->body.source && op->src.known && op->dst.known && !op->reordered &&
           !result->trait->val_id.layout && tv_claims_transfer(cx, result->trait);
}

/* What a reader of the verdict should know about its evidence. */
static const char *caveat_of(tv_ctx *cx, const tv_result *result)
{
    const tv_op *op = &result->trait->op;
    if (tv_is_xe_trait(result->trait))
        return tv_xe_caveat(cx, result);
    if (tv_best_evidence(result) != TV_BY_ALGEBRA)
        return op->basis != TV_BASIS_NAME
                   ? NULL
                   : tv_format(cx, "judged as %s by its name, since the op's body is not available",
                               tv_instruction_text(cx, op->instruction));
    if (result->kind != TV_KIND_COPY || result->outcome != TV_RESULT_PASS)
        return NULL;
    if (tv_is_placeholder(cx, result->trait))
        return "a placeholder of one bit, which claims no transfer";
    return tv_format(cx, "the order of its bits is unchecked: %s%s",
                     op->why ? op->why : "it has no model",
                     tv_needs_a_run(cx, result) ? "; --emulate or --gpu would decide it" : "");
}

/* A witness that was asked, and could not answer, leaves it open. */
static void note_silent_witnesses(tv_ctx *cx, tv_result *result, const tv_observation *seen)
{
    for (tv_evidence e = TV_BY_MODEL; e < TV_EVIDENCES; e++)
        if (seen[e].reason && !result->reason)
            result->reason =
                tv_format(cx, "no %s evidence: %s", tv_evidence_name(e), seen[e].reason);
}

/* Whether a rule holds a trait's layouts to its op, and not just to each other. */
static bool concerns_op(const tv_rule *rule)
{
    return tv_equal(rule->name, "wrong-transfer") || tv_equal(rule->name, "unwritten") ||
           tv_equal(rule->name, "register-size");
}

/* An inherited layout that is sound in itself may suit its own op. The fault is then the heir's. */
static void blame_the_heir(tv_ctx *cx, const tv_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = result->findings.at[i];
        if (!concerns_op(finding->rule) || !tv_is_inherited(result->trait, finding->at))
            continue;
        tv_note(cx, finding, "the layout comes from %s:%zu", finding->at.source->name,
                tv_span_line(finding->at));
        finding->at = result->at;
    }
}

void tv_judge_trait(tv_ctx *cx, tv_result *result, const tv_observation *seen)
{
    const tv_trait *trait = result->trait;
    if (trait->malformed.message)
        tv_refute_malformed(&(tv_check){.cx = cx, .result = result, .trait = trait});
    if (trait->state != TV_TRAIT_READ || tv_failed(cx))
        return;
    tv_mark mark = tv_ctx_mark(cx);
    tv_observation all[TV_EVIDENCES] = {0};
    if (seen)
        memcpy(all, seen, sizeof all);
    if (trait->op.instruction.kind && tv_claims_transfer(cx, trait)) {
        all[TV_BY_MODEL].reason = tv_instruction_flaw(cx, trait->op.instruction);
        all[TV_BY_MODEL].transfer = tv_model_transfer(cx, trait->op.instruction);
    }
    note_silent_witnesses(cx, result, all);
    tv_check check = {.cx = cx, .result = result, .trait = trait, .seen = all};
    tv_run_rules(&check);
    tv_offer_fix(&check);
    blame_the_heir(cx, result);
    if (result->findings.count || result->reason)
        tv_keep_only_result(cx, mark, result);
    else
        tv_ctx_rewind(cx, mark);
    result->caveat = caveat_of(cx, result);
}
