/* Builds and runs the probes of a list of ops. */
#include "sim/models/model.h"
#include "verify/probe/mma/mma.h"
#include "verify/probe/tma_probe.h"

typedef struct {
    tv_ctx *cx;
    const tv_executor *executor;
    tv_map tables; /* that the placements of MMAs share */
} observer;

static bool is_mma(const tv_probed_op *s)
{
    return s->trait->kind == TV_MMA_TRAIT;
}

static tv_observation run_probe(observer *o, const tv_probe *probe, tv_instruction instruction)
{
    tv_signature hint = tv_signature_of(instruction);
    return probe->mma ? tv_observe_mma(o->cx, o->executor, probe, &hint, &o->tables)
                      : tv_observe(o->cx, o->executor, probe);
}

static tv_observation run_own_code(observer *o, const tv_probed_op *s)
{
    tv_ctx *cx = o->cx;
    tv_instruction instruction = s->trait->op.instruction;
    tv_observation seen = run_probe(o, &s->probe, instruction);
    if (seen.reason && is_mma(s))
        seen.reason = tv_format(cx, "fma() was run, and %s", seen.reason);
    else if (seen.reason)
        seen.reason =
            tv_format(cx, "copy() was run from %s to %s, and %s", tv_space_name(s->probe.from),
                      tv_space_name(s->probe.to), seen.reason);
    const tv_model *model = tv_model_of(instruction);
    if (seen.placement && model->from_hardware && !o->executor->ptx_for)
        seen.placement = model->from_hardware(cx, instruction, seen.placement);
    return seen;
}

/* Whether running its instruction says all that running the op would. */
static bool is_its_instruction(const tv_probed_op *s)
{
    const tv_op *op = &s->trait->op;
    return op->instruction.family && !s->own_failure &&
           (!is_mma(s) || (op->basis && !op->passing && !op->invalid));
}

static tv_observation observe_op(observer *o, const tv_probed_op *s)
{
    const char *why = s->unsupported ? s->unsupported : s->failure;
    tv_instruction instruction = s->trait->op.instruction;
    if (s->probe.image.length)
        return s->trait->op.overloads ? tv_observe_overloads(o->cx, o->executor->self, s)
                                      : run_own_code(o, s);
    if (s->is_invalid && is_mma(s))
        return (tv_observation){.reason = why, .fault = TV_FAULT_ASSEMBLER};
    if (o->executor->ptx_for || !is_its_instruction(s))
        return (tv_observation){.reason = why};

    tv_probe probe;
    const char *missing = tv_instruction_probe(o->cx, instruction, o->executor->arch, &probe);
    if (missing)
        return (tv_observation){.reason = why ? why : missing};
    return run_probe(o, &probe, instruction);
}

/* One warning for each sequence of ops with the same cause. */
static void warn_of_substitutes(tv_ctx *cx, tv_probed_ops ops, const tv_observation *seen)
{
    const char *last_reason = "";
    for (size_t i = 0; i < ops.count; i++) {
        const tv_probed_op *s = &ops.at[i];
        const char *why = s->unsupported ? s->unsupported : s->failure;
        if (!why || !seen[i].placement || tv_equal(why, last_reason))
            continue;
        tv_warn(cx, s->trait->at, "the op's instruction was run in place of its own %s: %s",
                is_mma(s) ? "fma()" : "copy()", why);
        last_reason = why;
    }
}

/* Why the executor's architecture cannot run the op's instruction, or NULL. */
static const char *why_arch_lacks_it(tv_ctx *cx, const tv_executor *executor, const tv_probed_op *s)
{
    tv_instruction instruction = s->trait->op.instruction;
    int needed = tv_signature_of(instruction).arch;
    if (!executor->ptx_for)
        return tv_instruction_unsupported(cx, instruction, executor->arch);
    if ((is_mma(s) || s->trait->op.overloads) && instruction.family &&
        instruction.family->not_emulated)
        return tv_format(cx, "%s is not emulated", instruction.family->not_emulated);
    if (!s->source.header || executor->arch >= needed)
        return NULL;
    return tv_format(cx, "%s is not in %s; try --arch sm_%d%s",
                     tv_instruction_text(cx, instruction), executor->ptx_for, needed,
                     needed >= 90 ? "a" : "");
}

void tv_observe_ops(tv_ctx *cx, const tv_executor *executor, tv_probed_ops ops,
                    tv_observation *seen)
{
    for (size_t i = 0; i < ops.count; i++) {
        tv_probed_op *s = &ops.at[i];
        const char *reason = why_arch_lacks_it(cx, executor, s);
        s->failure = reason ? reason : s->failure;
    }
    tv_build_probes(cx, executor, ops);
    observer o = {cx, executor};
    for (size_t i = 0; i < ops.count && !tv_failed(cx); i++)
        seen[i] = observe_op(&o, &ops.at[i]);
    if (!tv_failed(cx))
        warn_of_substitutes(cx, ops, seen);
}
