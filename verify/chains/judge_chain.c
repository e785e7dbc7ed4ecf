/* A chain is one result. Each copy is first judged alone, and its findings become the chain's. Then
 * the trace says whether the steps agree. */
#include "algebra/swizzle.h"
#include "sim/plans/tma_tile.h"
#include "verify/campaign/chain.h"
#include "verify/campaign/witness.h"
#include "verify/chains/chains.h"
#include "verify/fixes/copy_fixes.h"

#include <inttypes.h>

typedef struct {
    tv_ctx *cx, *scratch;
    tv_result *result;
    tv_plan_options options;
    const tv_chain_trace *trace;
} judgement;

/* Some findings on a copy alone are the chain's to decide. A TMA copy ignores the layout of its
 * buffer, which matters only if another step uses it; and several writers each leave out a part. */
static bool is_left_to_chain(const judgement *j, size_t step, const tv_finding *finding)
{
    const tv_traced_step *s = &j->trace->steps[step];
    if (finding->rule->id == TV_RULE_WRONG_ELEMENT)
        return s->plan->boxes && !j->trace->undecided;
    return finding->rule->id == TV_RULE_MISSED && !j->trace->undecided &&
           j->trace->storages.at[s->storages[TV_DESTINATION]].writers.count > 1;
}

static void adopt_finding(judgement *j, size_t step, tv_finding *finding)
{
    tv_ctx *cx = j->cx;
    const tv_chain *chain = j->trace->chain;
    finding->message = tv_format(cx, "step %zu: %s", step + 1, finding->message);
    finding->at = chain->steps[step].at.source ? chain->steps[step].at : j->result->at;
    tv_add_number(cx, &finding->witness, "chain_step", (int64_t)step + 1);
    if (finding->fix.code)
        tv_note(cx, finding, "the fix is for this step alone");
    TV_PUSH(cx, &j->result->findings, finding);
}

static void add_caveat(judgement *j, const char *caveat)
{
    const char *known = j->result->unchecked;
    if (caveat && (!known || !strstr(known, caveat)))
        j->result->unchecked =
            tv_format(j->cx, "%s%s%s", known ? known : "", known ? "; " : "", caveat);
}

static tv_plan_result judge_copy(judgement *j, size_t step)
{
    tv_ctx *cx = j->cx;
    const tv_traced_step *s = &j->trace->steps[step];
    tv_result *own = tv_result_of_spec(cx, s->step->copy);
    if (!own)
        return (tv_plan_result){0};
    tv_judge_simulation(cx, j->scratch, own, s->simulation, (tv_plan_options){j->options.accesses});
    size_t kept = 0;
    for (size_t i = 0; i < own->findings.count; i++)
        if (!is_left_to_chain(j, step, own->findings.at[i]))
            own->findings.at[kept++] = own->findings.at[i];
    own->findings.count = kept;
    tv_set_outcome(own, false);
    if (j->options.fixes && kept) {
        tv_fix_copy(cx, own);
        tv_fix_tma_copy(cx, own);
    }
    for (size_t i = 0; i < kept; i++)
        adopt_finding(j, step, own->findings.at[i]);
    if (own->reason && !j->result->reason)
        j->result->reason = tv_format(cx, "step %zu: %s", step + 1, own->reason);
    add_caveat(j, own->unchecked);
    if (s->moves && !s->plan->src.instruction.family &&
        (tv_in_memory(&s->plan->src) || tv_in_memory(&s->plan->dst)))
        add_caveat(j, tv_format(cx,
                                "the alignment and the cost of step %zu are unchecked, since its "
                                "op is no one instruction",
                                step + 1));
    return own->of_plan;
}

static tv_plan_result judge_operand(judgement *j, size_t step)
{
    tv_ctx *cx = j->cx;
    const tv_traced_step *s = &j->trace->steps[step];
    tv_plan_result own = {0};
    tv_check check = {.cx = cx, .result = j->result, .rule = tv_rule_at(TV_RULE_ATOM_FIT)};
    if (s->error) {
        tv_finding *finding = tv_refute(&check, s->step->at, "step %zu: %s", step + 1, s->error);
        tv_add_number(cx, &finding->witness, "chain_step", (int64_t)step + 1);
    }
    if (s->remark)
        TV_PUSH(cx, &own.remarks, tv_copy_string(cx, s->remark));
    if (tv_uses_space(s->step->mma->atom->op.instruction, TV_TENSOR_MEMORY))
        add_caveat(j, "no hardware has confirmed the models of tensor memory");
    return own;
}

static tv_step_result judge_step(judgement *j, size_t step, tv_evidence evidence)
{
    tv_ctx *cx = j->cx;
    const tv_traced_step *s = &j->trace->steps[step];
    tv_step_result own = {tv_chain_step_text(cx, s->step), tv_step_title(cx, s->step),
                          j->trace->undecided ? TV_BY_ALGEBRA : evidence};
    if (s->step->kind == TV_STEP_COPY)
        own.plan = judge_copy(j, step);
    else if (s->step->kind == TV_STEP_OPERAND)
        own.plan = judge_operand(j, step);
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++)
        own.spaces[end] = s->ports[end].space;
    if (own.plan.cost_model)
        j->result->of_plan.cost_model = own.plan.cost_model;
    return own;
}

static bool has_unknown_offset(const tv_layout *a)
{
    return a->outer && !tv_int_is_known(a->outer->offset);
}

/* A number that is known only at run time is simulated at one value. If one step of a buffer has
 * such a number and the other has not, they may agree at that value alone. A step that has every
 * stage agrees with any. */
static const char *why_unsure(tv_ctx *cx, const tv_chain_trace *trace, const tv_storage *s)
{
    size_t steps[] = {[TV_SOURCE] = s->readers.first, [TV_DESTINATION] = s->writers.first};
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_traced_step *own = &trace->steps[steps[end]], *other = &trace->steps[steps[!end]];
        const tv_layout *a = tv_step_layout(own->step, end, s->space);
        const tv_layout *b = tv_step_layout(other->step, !end, s->space);
        bool has_every_stage = a && b && tv_rank(b) > tv_rank(a) &&
                               (!tv_tma_copy_of(other->step->copy) ||
                                tv_tma_copy_of(other->step->copy)->stage == TV_EVERY_STAGE);
        if (a && b &&
            ((a->kinds & ~b->kinds & TV_UNKNOWN_INT) ||
             (has_unknown_offset(a) && !has_unknown_offset(b) && !has_every_stage)))
            return tv_format(cx,
                             "%s has a stride or an offset that is known only at run time, and %s "
                             "has not, so they agree only for some values",
                             tv_step_name(cx, trace->chain, steps[end]),
                             tv_step_name(cx, trace->chain, steps[!end]));
    }
    return NULL;
}

/* TMA and descriptors swizzle addresses, as a pointer does, but a layout swizzles offsets from the
 * start of its buffer. The two agree only if the buffer starts at a multiple of the period. */
static void note_alignment(judgement *j, const tv_storage *s)
{
    size_t steps[] = {[TV_SOURCE] = s->readers.first, [TV_DESTINATION] = s->writers.first};
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_copy *copy = tv_copy_of(j->trace->chain->steps[steps[end]].copy);
        const tv_copy *other = tv_copy_of(j->trace->chain->steps[steps[!end]].copy);
        const tv_outer *outer = copy ? copy->tensors[end].layout->outer : NULL;
        const tv_outer *others = other ? other->tensors[!end].layout->outer : NULL;
        if (!outer || !outer->swizzle.bits || outer->pointer_bits ||
            (other && !(others && others->pointer_bits)))
            continue;
        int64_t period = tv_swizzle_period(outer->swizzle) * copy->tiled->atom->bits / 8;
        if (period > copy->tensors[end].align)
            add_caveat(j, tv_format(j->cx,
                                    "step %zu swizzles offsets and step %zu addresses, so their "
                                    "buffer is taken to be aligned to %" PRId64 " bytes",
                                    steps[end] + 1, steps[!end] + 1, period));
    }
}

/* What the agreement of the steps at each buffer rests on. */
static void check_assumptions(judgement *j)
{
    for (size_t i = 0; i < j->trace->storages.count; i++) {
        const tv_storage *s = &j->trace->storages.at[i];
        if (!s->readers.count || !s->writers.count)
            continue;
        if (!j->result->reason)
            j->result->reason = why_unsure(j->cx, j->trace, s);
        if (s->space == TV_SHARED)
            note_alignment(j, s);
    }
}

/* A chain has the evidence of its weakest step. That some op was emulated is worth saying too, and
 * satisfies no more requirements than a model does. */
static void set_evidence(tv_result *result, const tv_chain *chain, const tv_evidence *evidence)
{
    tv_evidence weakest = TV_BY_HARDWARE;
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->steps[i].kind != TV_STEP_RELAYOUT && evidence[i] < weakest)
            weakest = evidence[i];
        result->evidence[TV_BY_EMULATOR] |= evidence[i] == TV_BY_EMULATOR;
    }
    result->evidence[weakest] = true;
}

static void refute(judgement *j)
{
    tv_ctx *scratch = j->scratch;
    tv_result draft = {.kind = TV_KIND_PLAN, .at = j->result->at};
    tv_check check = {.cx = scratch, .result = &draft, .rule = tv_rule_at(TV_RULE_WRONG_ELEMENT)};
    size_t warnings = scratch->warning_count;
    tv_handover handover = tv_wrong_handover(scratch, j->trace);
    tv_finding *finding = tv_refute_handover(&check, &handover);
    if (j->options.fixes && !tv_failed(scratch))
        tv_fix_handover(scratch, finding, &handover, j->options.runs);
    tv_keep_warnings(scratch, warnings);
    draft = tv_copy_result(j->cx, &draft);
    if (draft.findings.count)
        TV_PUSH(j->cx, &j->result->findings, draft.findings.at[0]);
}

static void fix_conflicts(judgement *j)
{
    for (size_t i = 0; i < j->result->findings.count; i++) {
        if (j->result->findings.at[i]->rule->id != TV_RULE_BANK_CONFLICT)
            continue;
        tv_fix_chain_conflict(j->cx, j->result->findings.at[i], j->trace->chain, j->options.runs);
        return;
    }
}

static const tv_chain_trace *judge(tv_ctx *cx, tv_ctx *scratch, tv_result *result,
                                   const tv_chain *chain, tv_plan_options options)
{
    tv_evidence *evidence = TV_ARRAY(scratch, tv_evidence, chain->count);
    judgement j = {cx, scratch, result, options,
                   evidence ? tv_trace_chain(scratch, chain, options.runs, evidence) : NULL};
    tv_step_result *steps = TV_ARRAY(cx, tv_step_result, chain->count);
    if (!j.trace || !steps)
        return NULL;
    result->reason = tv_copy_string(cx, j.trace->undecided);
    result->evidence[TV_BY_ALGEBRA] = true;
    if (!j.trace->undecided)
        set_evidence(result, chain, evidence);
    if (j.trace->misplaced)
        refute(&j);
    else
        check_assumptions(&j);
    for (size_t i = 0; i < chain->count && !tv_failed(scratch); i++)
        steps[i] = judge_step(&j, i, evidence[i]);
    result->of_plan.chain =
        TV_MAKE(cx, tv_chain_result, steps, chain->count, !j.trace->undecided, j.trace->misplaced);
    tv_set_outcome(result, false);
    if (options.fixes && result->outcome == TV_RESULT_PASS && !tv_failed(cx))
        fix_conflicts(&j);
    return tv_failed(scratch) ? NULL : j.trace;
}

static void run_on_gpu(tv_ctx *cx, tv_ctx *scratch, tv_result *result, const tv_chain_trace *trace,
                       tv_gpu *gpu)
{
    tv_result draft = *result;
    tv_check check = {.cx = scratch, .result = &draft};
    const char *ran = tv_report_comparison(&check, tv_compare_chain(scratch, gpu, trace));
    *result = tv_copy_result(cx, &draft);
    if (ran)
        TV_PUSH(cx, &result->of_plan.remarks, tv_copy_string(cx, ran));
}

void tv_judge_chain(tv_ctx *cx, tv_ctx *scratch, tv_result *result, tv_plan_options options)
{
    const tv_chain_trace *trace =
        judge(cx, scratch, result, tv_chain_of(result->of_plan.spec), options);
    if (trace && options.gpu)
        run_on_gpu(cx, scratch, result, trace, options.gpu);
}

static tv_chain_trial trial_of(const tv_result *result, const tv_chain_trace *trace)
{
    tv_chain_trial trial = {result->outcome == TV_RESULT_PASS, !result->reason, trace->culprit};
    for (size_t i = trace->misplaced != 0; i < result->findings.count; i++) {
        trial.is_legal &= result->findings.at[i]->severity != TV_ERROR;
        trial.warnings++;
    }
    for (size_t i = 0; i < trace->chain->count; i++) {
        const tv_plan_result *plan = &result->of_plan.chain->steps[i].plan;
        for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
            const tv_side_result *side = end == TV_SOURCE ? &plan->src : &plan->dst;
            bool counts = side->costed && side->space == TV_SHARED;
            trial.wavefronts += counts ? side->cost : 0;
            trial.ideal_wavefronts += counts ? side->ideal_cost : 0;
        }
    }
    return trial;
}

tv_chain_trial tv_try_chain(tv_ctx *cx, const tv_chain *chain, const tv_observations *runs)
{
    if (tv_failed(cx)) { /* the candidate could not be built */
        tv_take_error(cx);
        return (tv_chain_trial){0};
    }
    tv_mark mark = tv_ctx_mark(cx);
    tv_result result = {.kind = TV_KIND_PLAN};
    const tv_chain_trace *trace = judge(cx, cx, &result, chain, (tv_plan_options){.runs = runs});
    tv_chain_trial trial = trace && !tv_failed(cx) ? trial_of(&result, trace) : (tv_chain_trial){0};
    if (tv_failed(cx))
        tv_take_error(cx);
    tv_ctx_rewind(cx, mark);
    tv_reset_steps(cx);
    return trial;
}
