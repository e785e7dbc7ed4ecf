#include "verify/traits/judge.h"

#include "base/source.h"
#include "sim/models/model.h"
#include "verify/probe/lowered.h"
#include "verify/traits/fix.h"
#include "verify/traits/mma.h"
#include "verify/traits/sized.h"

tv_result *tv_result_of_trait(tv_ctx *cx, const tv_trait *trait)
{
    return TV_MAKE(cx, tv_result, .kind = trait->kind == TV_MMA_TRAIT ? TV_KIND_MMA : TV_KIND_COPY,
                   .name = trait->name ? trait->name : "(unnamed)", .instance = trait->instance,
                   .at = trait->at, .of_trait.trait = trait, .reason = trait->reason,
                   .waivers = trait->waivers,
                   .outcome =
                       trait->state == TV_TRAIT_SKIPPED ? TV_RESULT_SKIPPED : TV_RESULT_UNDECIDED);
}

static bool claims_placement(tv_ctx *cx, const tv_trait *trait)
{
    return trait->state == TV_TRAIT_READ && trait->thr_id.layout &&
           (tv_moves_data(trait) || (tv_is_sized(trait) && tv_is_well_formed(trait))) &&
           !tv_is_placeholder(cx, trait);
}

bool tv_is_worth_running(tv_ctx *cx, const tv_trait *trait)
{
    const tv_family *family = trait->op.instruction.family;
    bool claims =
        trait->kind == TV_MMA_TRAIT ? trait->state == TV_TRAIT_READ : claims_placement(cx, trait);
    return (!family || family->target->runs_ptx) && claims &&
           !tv_is_prefetch(trait->op.instruction);
}

/* A probe needs the op's code, and operands that are data and not addresses or descriptors. */
bool tv_needs_a_run(tv_ctx *cx, const tv_result *result)
{
    if (result->outcome != TV_RESULT_PASS || result->kind == TV_KIND_PLAN ||
        tv_best_evidence(result) != TV_BY_ALGEBRA)
        return false;
    const tv_op *op = &result->of_trait.trait->op;
    if (result->kind == TV_KIND_MMA)
        return op->body.source && !op->basis && op->registers[TV_OPERAND_A].known &&
               !op->reordered && !result->of_trait.trait->mma.fragments[TV_OPERAND_C] &&
               tv_is_worth_running(cx, result->of_trait.trait);
    return op->body.source && op->src.known && op->dst.known && !op->reordered &&
           !result->of_trait.trait->copy.val_id.layout &&
           tv_is_worth_running(cx, result->of_trait.trait);
}

/* What limits the evidence of a model, or NULL. */
static const char *unchecked_by_model(tv_ctx *cx, const tv_op *op)
{
    const char *instruction = tv_instruction_text(cx, op->instruction);
    tv_instruction prefetch = tv_block_members_of(op).prefetch;
    tv_text out = {.cx = cx};
    if (op->basis == TV_BASIS_NAME)
        tv_printf(&out, "; judged as %s by its name, since the op's body is not available",
                  instruction);
    if (tv_signature_of(op->instruction).extrapolated)
        tv_printf(&out, "; the model is extrapolated, since the specification does not list %s",
                  out.length ? "the shape" : instruction);
    if (prefetch.family && tv_instruction_error(cx, prefetch))
        tv_put(&out, "; its PREFETCH is not one known builtin, so that is unchecked");
    return out.length ? tv_string(&out) + strlen("; ") : NULL;
}

static const char *both(tv_ctx *cx, const char *first, const char *second)
{
    return first && second ? tv_format(cx, "%s; %s", first, second) : first ? first : second;
}

/* What a copy does that its trait says nothing of, or NULL. */
static const char *beyond_its_trait(tv_ctx *cx, const tv_op *op)
{
    tv_signature signature = tv_signature_of(op->instruction);
    bool reduces = signature.reduces || (op->lowered && op->lowered->reduces);
    const char *descriptor = signature.src.addressing == TV_DESCRIPTOR
                                 ? "its descriptor, which places the elements, is unchecked"
                                 : NULL;
    return both(cx, both(cx, descriptor, reduces ? "its arithmetic is unchecked" : NULL),
                op->overloads ? "copy_unpack() is taken to pass its arguments in CuTe's order"
                              : NULL);
}

/* `why` says why the op has no model. */
static const char *unchecked_of_copy(tv_ctx *cx, const tv_result *result, const char *why)
{
    const tv_trait *trait = result->of_trait.trait;
    const tv_op *op = &trait->op;
    if (op->instruction.family && !op->basis)
        return tv_format(cx, "no model applies (%s), so the order of its bits is unchecked", why);
    const char *of_model = unchecked_by_model(cx, op);
    if (tv_best_evidence(result) != TV_BY_ALGEBRA && result->outcome == TV_RESULT_PASS)
        return both(cx, of_model, beyond_its_trait(cx, op));
    if (tv_best_evidence(result) != TV_BY_ALGEBRA || (of_model && !tv_is_placeholder(cx, trait)))
        return of_model;
    if (result->outcome != TV_RESULT_PASS)
        return NULL;
    if (tv_is_placeholder(cx, trait))
        return "a placeholder of one bit, which claims no transfer";
    return tv_format(cx, "the order of its bits is unchecked: %s%s", why ? why : "it has no model",
                     tv_needs_a_run(cx, result) ? "; --emulate or --gpu would decide it" : "");
}

/* What a reader of the verdict should know about its evidence. */
static const char *what_is_unchecked(tv_ctx *cx, const tv_result *result, const char *why)
{
    const tv_op *op = &result->of_trait.trait->op;
    tv_instruction modelled = result->of_trait.modelled;
    const char *own =
        result->kind == TV_KIND_MMA
            ? both(cx, op->basis ? unchecked_by_model(cx, op) : NULL, tv_mma_unchecked(cx, result))
            : unchecked_of_copy(cx, result, why);
    own = both(cx, own, op->unproven);
    if (!modelled.family || tv_best_evidence(result) != TV_BY_EMULATOR)
        return own;
    return both(
        cx, own,
        tv_format(cx, "the emulator relied on the model of %s", tv_instruction_text(cx, modelled)));
}

/* A witness that was asked, and could not answer, leaves the result undecided. */
static void note_failed_witnesses(tv_ctx *cx, tv_result *result, const tv_observation *seen)
{
    for (tv_evidence e = TV_BY_MODEL; e < TV_EVIDENCES; e++)
        if (seen[e].reason && !result->reason)
            result->reason =
                tv_format(cx, "no %s evidence: %s", tv_evidence_name(e), seen[e].reason);
}

/* Reports a mismatch with the op at the derived trait, because the base's layout may be right for
 * the base's op. */
static void report_at_derived_trait(tv_ctx *cx, const tv_result *result)
{
    const tv_wrong_operand *wrong = tv_wrong_operand_of(&result->of_trait.trait->op);
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = result->findings.at[i];
        if (!finding->rule->compares_with_op ||
            (wrong && finding->at.source == wrong->at.source &&
             finding->at.offset == wrong->at.offset) ||
            !tv_is_inherited(result->of_trait.trait, finding->at))
            continue;
        tv_note(cx, finding, "the %s comes from %s:%zu",
                finding->rule->id == TV_RULE_WRONG_TYPE ? "member" : "layout",
                finding->at.source->name, tv_span_line(finding->at));
        finding->at = result->at;
    }
}

static tv_observation observe_model(tv_ctx *cx, const tv_trait *trait)
{
    const tv_op *op = &trait->op;
    if (trait->kind == TV_MMA_TRAIT)
        return tv_why_model_incomparable(cx, trait) ? (tv_observation){0}
                                                    : tv_observe_mma_model(cx, op);
    if ((!op->basis && !op->lowered) || !claims_placement(cx, trait) || tv_why_nonexistent(cx, op))
        return (tv_observation){0};
    if (op->lowered)
        return tv_lowered_evidence(cx, trait);
    return (tv_observation){tv_model_placement(cx, op->instruction),
                            tv_instruction_error(cx, op->instruction)};
}

void tv_judge_trait(tv_ctx *cx, tv_result *result, const tv_observation *seen)
{
    const tv_trait *trait = result->of_trait.trait;
    if (trait->malformed.message)
        tv_refute_malformed(&(tv_check){.cx = cx, .result = result, .trait = trait});
    if (trait->state != TV_TRAIT_READ || tv_failed(cx))
        return;
    tv_mark mark = tv_ctx_mark(cx);
    tv_observation all[TV_EVIDENCES] = {0};
    if (seen)
        memcpy(all, seen, sizeof all);
    all[TV_BY_MODEL] = observe_model(cx, trait);
    const char *why = trait->op.why;
    if (trait->op.lowered && all[TV_BY_MODEL].reason && !all[TV_BY_MODEL].fault) {
        why = all[TV_BY_MODEL].reason; /* nobody asked for this witness, so it may have no answer */
        all[TV_BY_MODEL].reason = NULL;
        mark = tv_ctx_mark(cx);
    }
    result->of_trait.modelled = all[TV_BY_EMULATOR].modelled;
    note_failed_witnesses(cx, result, all);
    tv_check check = {.cx = cx, .result = result, .trait = trait, .seen = all};
    tv_run_rules(&check);
    tv_offer_trait_fix(&check);
    report_at_derived_trait(cx, result);
    if (result->findings.count || result->reason)
        tv_keep_only_result(cx, mark, result);
    else
        tv_ctx_rewind(cx, mark);
    result->unchecked = what_is_unchecked(cx, result, why);
}
