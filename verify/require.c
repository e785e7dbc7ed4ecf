#include "verify/require.h"
#include "verify/traits/mma.h"

#include "base/source.h"
#include "reader/op_source.h"
#include "verify/chains/witnesses.h"
#include "verify/files.h"
#include "verify/rules.h"

tv_evidence tv_parse_requirement(tv_ctx *cx, const char *word)
{
    static const tv_evidence levels[] = {TV_BY_MODEL, TV_BY_RECORDING};
    for (size_t i = 0; word && i < TV_COUNT(levels); i++)
        if (tv_equal(word, tv_requirement_name(levels[i])))
            return levels[i];
    if (word)
        tv_fail(cx, "--require takes model|hardware, not '%s'", word);
    return TV_BY_ALGEBRA;
}

/* Why no evidence that the trait has is known to be about its op, or NULL. */
static const char *why_op_may_differ(const tv_trait *trait)
{
    const tv_op *op = &trait->op;
    if (op->basis == TV_BASIS_NAME)
        return "it was judged by its op's name, since the op's body was not found; -I may supply "
               "it";
    if (trait->missing_op)
        return trait->missing_op;
    if (op->unproven)
        return op->unproven;
    return trait->needs_arch;
}

static const char *why_step_may_differ(tv_ctx *cx, const tv_chain *chain)
{
    for (size_t i = 0; chain && i < chain->count; i++) {
        const tv_trait *trait = tv_step_trait(&chain->steps[i]);
        const char *why = trait ? why_op_may_differ(trait) : NULL;
        if (why)
            return tv_format(cx, "step %zu: %s", i + 1, why);
    }
    return NULL;
}

/* A model that is extrapolated or unconfirmed only warns of a trait that it contradicts. */
static bool is_contradicted(const tv_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        if (finding->rule->compares_with_op && finding->rule->severity == TV_ERROR &&
            finding->severity == TV_WARNING)
            return true;
    }
    return false;
}

/* An op may leave bits where they are in order to save a shuffle. One thread saves nothing so. */
static bool is_only_right_in_place(const tv_result *result)
{
    return tv_has_fired(result, TV_RULE_UNWRITTEN) && result->of_trait.actual &&
           tv_is_transfer(result->of_trait.actual) &&
           tv_transfer_period(result->of_trait.actual) == 1;
}

/* Why a result that was checked in full falls short, or NULL if it does not. */
static const char *shortfall(tv_ctx *cx, const tv_result *result, tv_evidence required)
{
    const tv_trait *trait = tv_result_trait(result);
    const char *may_differ = trait ? why_op_may_differ(trait)
                                   : why_step_may_differ(cx, tv_chain_of(result->of_plan.spec));
    tv_evidence best = tv_best_evidence(result);
    if (may_differ)
        return may_differ;
    if (is_contradicted(result))
        return "its model contradicts it, though that model is not certain";
    if (is_only_right_in_place(result))
        return "its op leaves part of its destination unwritten";
    if (best >= required)
        return result->kind == TV_KIND_MMA ? tv_why_mma_unproven(cx, trait) : NULL;
    if (best != TV_BY_ALGEBRA)
        return tv_format(cx, "it has %s evidence, but none from a GPU or a recording",
                         tv_evidence_name(best));
    return result->unchecked ? result->unchecked
           : trait           ? "it was checked only against itself"
                             : "no model of an instruction followed its elements from src to dst";
}

/* A header that cannot be indexed in all its branches is hashed whole. */
static uint64_t source_hash(tv_ctx *cx, tv_reader *reader, const tv_trait *trait)
{
    if (!tv_file_of(trait->at) || tv_is_script(trait->at.source->name) || tv_failed(cx))
        return 0;
    tv_reset_steps(cx);
    uint64_t hash = tv_trait_source_hash(reader, trait);
    if (!tv_failed(cx))
        return hash;
    tv_take_error(cx);
    return tv_hash(TV_HASH_START, trait->at.source->text, trait->at.source->length);
}

static void add_finding(tv_ctx *cx, tv_reader *reader, const tv_report *report, tv_result *result,
                        const char *why)
{
    tv_check check = {.cx = cx, .result = result, .rule = tv_rule_at(TV_RULE_UNPROVEN)};
    tv_finding *finding = tv_refute(&check, result->at, "%s", why);
    tv_add_text(cx, &finding->witness, "required", tv_requirement_name(report->required));
    if (!tv_result_trait(result))
        return;
    result->of_trait.source_hash = source_hash(cx, reader, result->of_trait.trait);
    if (result->of_trait.not_emulated)
        tv_note(cx, finding, "%s", result->of_trait.not_emulated);
}

void tv_find_unproven(tv_ctx *cx, tv_reader *reader, const tv_report *report)
{
    for (size_t i = 0; i < report->results.count && !tv_failed(cx); i++) {
        tv_result *result = report->results.at[i];
        const char *why = result->reason ? result->reason : shortfall(cx, result, report->required);
        if (why)
            add_finding(cx, reader, report, result, why);
    }
}

void tv_drop_needless_unproven(const tv_report *report)
{
    for (size_t i = 0; i < report->results.count; i++) {
        tv_result *result = report->results.at[i];
        const tv_finding *unproven = tv_unproven_finding(result);
        if (unproven && !unproven->suppressed && result->outcome == TV_RESULT_FAIL)
            result->findings.count--;
    }
}

const tv_rule tv_evidence_rules[] = {
    {
        .id = TV_RULE_UNPROVEN,
        .name = "unproven",
        .summary = "a result has less evidence than --require asks",
        .why = "A trait that agrees with itself may still be the wrong permutation. --require "
               "model accepts a model chosen from the op's body or declared in a .tv file, and "
               "emulated, recorded or hardware evidence; --require hardware accepts the last two. "
               "An op that is not found, a model chosen by name, an instruction behind a macro "
               "that nothing defines, and a trait that is skipped or unreadable satisfy neither. "
               "The result is undecided, unless a waiver or a baseline accepts this finding.",
        .wrong = "Move = copy_trait(\n    src = (1,32):(0,1), dst = (1,32):(0,1))",
        .right = "Move = copy_trait(instruction = \"copy.b32\",\n"
                 "    src = (1,32):(0,1), dst = (1,32):(0,1))",
    },
    {0},
};
