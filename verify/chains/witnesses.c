#include "verify/chains/witnesses.h"

#include "verify/probe/lowered.h"
#include "verify/traits/judge.h"
#include "verify/traits/mma.h"

const tv_trait *tv_step_trait(const tv_chain_step *step)
{
    const tv_copy_atom *atom = tv_step_atom(step);
    return step->mma ? step->mma->atom : atom ? atom->trait : NULL;
}

static tv_observation observe_model(tv_ctx *cx, const tv_trait *trait)
{
    const tv_op *op = &trait->op;
    if (trait->kind == TV_COPY_TRAIT)
        return op->lowered ? tv_lowered_evidence(cx, trait) : (tv_observation){.reason = op->why};
    const char *why = tv_why_model_incomparable(cx, trait);
    tv_observation seen = why ? (tv_observation){0} : tv_observe_mma_model(cx, op);
    seen.reason = why ? why : op->invalid ? op->invalid : op->why;
    return seen;
}

static bool can_be_run(tv_ctx *cx, const tv_trait *trait)
{
    return trait && !trait->op.basis && trait->op.body.source && tv_is_worth_running(cx, trait);
}

static bool is_listed(const tv_traits *traits, const tv_trait *trait)
{
    for (size_t i = 0; i < traits->count; i++)
        if (traits->at[i] == trait)
            return true;
    return false;
}

void tv_add_unmodelled_steps(tv_ctx *cx, const tv_report *report, bool only_unknown,
                             tv_traits *traits)
{
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_plan_result *plan = tv_result_plan(report->results.at[i]);
        const tv_chain *chain = plan ? tv_chain_of(plan->spec) : NULL;
        for (size_t step = 0; chain && step < chain->count; step++) {
            const tv_trait *trait = tv_step_trait(&chain->steps[step]);
            if (can_be_run(cx, trait) && !is_listed(traits, trait) &&
                !(only_unknown && observe_model(cx, trait).placement))
                TV_PUSH(cx, traits, trait);
        }
    }
}

/* The strongest witness that ran the op, or TV_BY_MODEL. */
static tv_evidence best_run(const tv_observations *runs, const tv_trait *trait,
                            tv_observation *seen)
{
    for (size_t i = 0; runs && i < runs->traits.count; i++) {
        for (tv_evidence e = TV_EVIDENCES - 1; runs->traits.at[i] == trait && e > TV_BY_MODEL;
             e--) {
            const tv_observation *run = runs->seen[e] ? &runs->seen[e][i] : NULL;
            if (run && (run->placement || run->reason))
                *seen = *run;
            if (run && run->placement)
                return e;
        }
    }
    return TV_BY_MODEL;
}

/* A trait that renumbers M, N or K alike in all its operands is right, so the instruction's rows
 * and columns are taken under the trait's numbers. */
static tv_op_behaviour behaviour_of_mma(tv_ctx *cx, const tv_chain_step *step, tv_observation seen)
{
    const tv_trait *trait = step->mma->atom;
    if (!seen.placement || !seen.signature)
        return (tv_op_behaviour){.why_unknown = seen.reason};
    if (!tv_has_shape_of(cx, trait, seen.signature))
        return (tv_op_behaviour){.why_unknown = "its trait's Shape_MNK is not its instruction's"};
    bool in_memory = tv_is_in_memory(&seen.signature->operands[step->operand]);
    return (tv_op_behaviour){in_memory ? seen.placement : tv_placement_for(cx, trait, &seen),
                             seen.signature, seen.lanes};
}

static bool is_scalar_mma(tv_ctx *cx, const tv_trait *trait)
{
    return tv_int_is(tv_product(cx, trait->mma.shape_mnk), 1) &&
           tv_int_is(tv_size(cx, trait->thr_id.layout), 1);
}

/* One thread's product of two scalars has only one placement, whatever its op is. */
static tv_op_behaviour behaviour_of_scalar_mma(tv_ctx *cx)
{
    tv_op op = {.kind = TV_MMA_TRAIT,
                .instruction = tv_instruction_parse("fma.rn.f32"),
                .basis = TV_BASIS_DECLARED};
    tv_observation seen = tv_observe_mma_model(cx, &op);
    return (tv_op_behaviour){seen.placement, seen.signature, seen.lanes,
                             "its op has no model, but each of its operands is one element"};
}

static tv_op_behaviour behaviour_of(tv_ctx *cx, const tv_chain_step *step,
                                    const tv_observations *runs, tv_evidence *evidence)
{
    const tv_trait *trait = tv_step_trait(step);
    tv_observation seen = {0};
    *evidence = trait ? best_run(runs, trait, &seen) : TV_BY_MODEL;
    if (seen.reason) /* a witness that was asked, and could not answer, leaves the chain undecided
                      */
        return (tv_op_behaviour){.why_unknown = seen.reason};
    if (trait && !seen.placement) {
        seen = observe_model(cx, trait);
        if (!seen.placement && seen.reason && can_be_run(cx, trait))
            seen.reason = tv_format(cx, "%s; --emulate would run the op", seen.reason);
    }
    if (step->mma && trait && !seen.placement && is_scalar_mma(cx, trait)) {
        *evidence = TV_BY_ALGEBRA;
        return behaviour_of_scalar_mma(cx);
    }
    if (step->mma)
        return behaviour_of_mma(cx, step, seen);
    return (tv_op_behaviour){seen.placement, .why_unknown = seen.reason};
}

const tv_chain_trace *tv_trace_chain(tv_ctx *cx, const tv_chain *chain, const tv_observations *runs,
                                     tv_evidence *evidence)
{
    tv_op_behaviour *ops = TV_ARRAY(cx, tv_op_behaviour, chain->count);
    for (size_t i = 0; ops && i < chain->count; i++) {
        tv_evidence unwanted;
        ops[i] = behaviour_of(cx, &chain->steps[i], runs, evidence ? &evidence[i] : &unwanted);
    }
    return tv_failed(cx) ? NULL : tv_simulate_chain(cx, chain, ops);
}
