#include "verify/judge.h"

#include "sim/models/model.h"
#include "verify/fix.h"
#include "verify/rules/sides.h"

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
           tv_is_well_formed(trait) && !tv_is_placeholder(cx, trait);
}

/* What a reader of the verdict should know about its evidence. */
static const char *caveat_of(tv_ctx *cx, const tv_result *result)
{
    const tv_op *op = &result->trait->op;
    if (tv_best_evidence(result) != TV_BY_ALGEBRA)
        return op->basis != TV_BASIS_NAME
                   ? NULL
                   : tv_format(cx, "judged as %s by its name, since the op's body is not available",
                               tv_instruction_text(cx, op->instruction));
    if (result->kind != TV_KIND_COPY || result->outcome != TV_RESULT_PASS)
        return NULL;
    if (tv_is_placeholder(cx, result->trait))
        return "a placeholder of one bit, which claims no transfer";
    const char *remedy =
        op->body.source ? "--gpu would decide the order of its bits, by running it"
                        : "the order of its bits is unchecked without its code or its instruction";
    return tv_format(cx, "no model applies (%s); %s", op->why ? op->why : "there is none", remedy);
}

/* A witness that was asked, and could not answer, leaves it open. */
static void note_silent_witnesses(tv_ctx *cx, tv_result *result, const tv_observation *seen)
{
    for (tv_evidence e = TV_BY_MODEL; e < TV_EVIDENCES; e++)
        if (seen[e].reason && !result->reason)
            result->reason =
                tv_format(cx, "no %s evidence: %s", tv_evidence_name(e), seen[e].reason);
}

void tv_judge_trait(tv_ctx *cx, tv_result *result, const tv_observation *seen)
{
    const tv_trait *trait = result->trait;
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
    if (!result->findings.count && !result->reason)
        tv_ctx_rewind(cx, mark);
    result->caveat = caveat_of(cx, result);
}
