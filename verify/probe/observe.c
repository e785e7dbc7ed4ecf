/* Builds and runs the probes of a list of ops. */
#include "sim/models/model.h"
#include "verify/probe/probed_op.h"

static tv_observation observe_op(tv_ctx *cx, const tv_executor *executor, const tv_probed_op *s)
{
    const char *why = s->unsupported ? s->unsupported : s->failure;
    tv_op op = s->trait->op;
    if (s->probe.image.length) {
        tv_observation seen = tv_observe(cx, executor, &s->probe);
        if (seen.reason)
            seen.reason =
                tv_format(cx, "copy() was run from %s to %s, and %s", tv_space_name(s->probe.from),
                          tv_space_name(s->probe.to), seen.reason);

        const tv_model *model = tv_model_of(op.instruction);
        if (seen.placement && model->from_hardware && !executor->ptx_for)
            seen.placement = model->from_hardware(cx, op.instruction, seen.placement);
        return seen;
    }
    if (executor->ptx_for || !op.instruction.family || s->own_failure)
        return (tv_observation){.reason = why};

    tv_probe probe;
    const char *missing = tv_instruction_probe(cx, op.instruction, executor->arch, &probe);
    if (missing)
        return (tv_observation){.reason = why ? why : missing};
    return tv_observe(cx, executor, &probe);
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
        tv_warn(cx, s->trait->at, "the op's instruction was run in place of its own copy(): %s",
                why);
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
    for (size_t i = 0; i < ops.count && !tv_failed(cx); i++)
        seen[i] = observe_op(cx, executor, &ops.at[i]);
    if (!tv_failed(cx))
        warn_of_substitutes(cx, ops, seen);
}
