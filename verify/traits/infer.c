#include "verify/traits/infer.h"

#include "sim/models/model.h"
#include "verify/probe/emulation.h"
#include "verify/probe/lowered.h"
#include "verify/traits/fit.h"
#include "verify/traits/judge.h"
#include "verify/traits/mma.h"

/* The op, in a trait that may have no layouts. `*name` is set to what a trait has to call it. */
static const tv_trait *find_op(tv_ctx *cx, const char *text, tv_library_options options,
                               const char **name)
{
    tv_instruction instruction = tv_instruction_parse(text);
    tv_trait_kind kind = tv_is_mma(instruction) ? TV_MMA_TRAIT : TV_COPY_TRAIT;
    *name = "YourOp";
    if (instruction.family)
        return TV_MAKE(cx, tv_trait, kind, .name = *name, .op.kind = kind,
                       .op.instruction = instruction, .op.basis = TV_BASIS_DECLARED);
    options.reader.bare_ops = true;
    const tv_library *library = tv_library_open(cx, &options);
    const tv_value *value = library ? tv_evaluate_text(cx, library->scope, "<op>", text) : NULL;
    const tv_trait *trait = tv_object_if(value, &tv_trait_class);
    *name = trait ? tv_qualify_names(cx, library->scope, text) : text;
    return value && !trait ? tv_type_error(cx, value, "a copy op or an MMA op") : trait;
}

static bool can_be_run(const tv_op *op)
{
    return !op->instruction.family || op->instruction.family->target->runs_ptx;
}

static tv_observation observe_model(tv_ctx *cx, const tv_op *op, tv_inference *found)
{
    if (!op->basis)
        return (tv_observation){
            .reason = tv_format(
                cx, "no model applies (%s)%s", op->why ? op->why : "its instruction has none",
                !can_be_run(op)            ? ""
                : op->kind == TV_MMA_TRAIT ? "; --emulate or --gpu would run its fma()"
                                           : "; --emulate or --gpu would run its copy()")};
    if (tv_is_prefetch(op->instruction))
        return (tv_observation){.reason = "a prefetch has a footprint, but fills no registers"};
    tv_signature signature = tv_signature_of(op->instruction);
    if (signature.most_bits > signature.src.bits)
        return (tv_observation){.reason =
                                    "its descriptor or its call says how much it moves; a trait "
                                    "has one thread, with those bits in order on both sides"};
    const char *error = op->invalid ? op->invalid : tv_instruction_error(cx, op->instruction);
    if (error)
        return (tv_observation){.reason = error};
    found->witness =
        tv_format(cx, "the %smodel of %s%s", signature.extrapolated ? "extrapolated " : "",
                  tv_instruction_text(cx, op->instruction),
                  op->basis == TV_BASIS_NAME ? ", chosen by the op's name" : "");
    return op->kind == TV_MMA_TRAIT ? tv_observe_mma_model(cx, op)
                                    : (tv_observation){tv_model_placement(cx, op->instruction)};
}

static tv_observation observe_on_gpu(tv_ctx *cx, tv_probed_ops op, tv_inference *found)
{
    tv_observation seen = {0};
    tv_gpu_report gpu = tv_run_on_gpu(cx, op, &seen);
    if (gpu.unavailable)
        return (tv_observation){.reason = tv_format(cx, "no usable GPU: %s", gpu.unavailable)};
    found->witness = seen.placement ? tv_format(cx, "a run on %s", gpu.card) : NULL;
    return seen;
}

static tv_observation observe_in_emulator(tv_ctx *cx, tv_probed_ops op, const char *arch,
                                          tv_inference *found)
{
    tv_observation seen = {0};
    tv_emulation done = tv_emulate(cx, op, arch, &seen);
    found->witness = seen.placement ? tv_format(cx, "an emulated run for %s", done.arch) : NULL;
    found->fault = seen.fault;
    return done.unavailable ? (tv_observation){.reason = done.unavailable} : seen;
}

/* Lanes that exchange bits run as a whole warp, whatever the size of their groups. The spaces in
 * which the op was run decide which side is Ref. */
static tv_observation over_a_warp(tv_ctx *cx, const tv_placement *group, tv_space from, tv_space to,
                                  tv_inference *found)
{
    const tv_placement *warp =
        tv_repeat_transfer(cx, group, group->threads > 1 ? tv_nvidia.lanes : 1);
    tv_placement *placement = warp ? tv_duplicate(cx, warp, sizeof *warp) : NULL;
    if (placement) {
        placement->src.space = from;
        placement->dst.space = to;
    }
    found->transfer = group;
    return (tv_observation){placement};
}

static tv_observation run_op(tv_ctx *cx, const tv_trait *given, const tv_infer_options *options,
                             tv_inference *found)
{
    if (!can_be_run(&given->op))
        return (tv_observation){
            .reason = options->gpu
                          ? "--gpu runs on NVIDIA cards, and this op is another vendor's"
                          : "--emulate runs NVIDIA's PTX, and this op is another vendor's"};
    tv_probe_options probing = {tv_reader_new(cx, &options->library.reader), options->spaces};
    tv_probed_ops ops = tv_prepare_ops(cx, &probing, &given, 1);
    if (!ops.count)
        return (tv_observation){0};
    tv_observation seen = options->gpu ? observe_on_gpu(cx, ops, found)
                                       : observe_in_emulator(cx, ops, options->arch, found);
    if (!seen.placement)
        return (tv_observation){.reason = seen.reason ? seen.reason : "no header defines the op"};
    if (seen.signature)
        return seen;
    tv_signature signature = tv_signature_of(given->op.instruction);
    return signature.operand_count
               ? over_a_warp(cx, seen.placement, signature.src.space, signature.dst.space, found)
               : over_a_warp(cx, seen.placement, ops.at->probe.from, ops.at->probe.to, found);
}

static tv_observation follow_op(tv_ctx *cx, const tv_trait *given, tv_inference *found)
{
    tv_observation seen = tv_observe_lowered(cx, given);
    if (!seen.placement) {
        found->fault = seen.fault;
        return (tv_observation){.reason =
                                    tv_format(cx, "copy() was followed, and %s", seen.reason)};
    }
    found->witness = "the models of the instructions in its copy()";
    return tv_is_transfer(seen.placement)
               ? over_a_warp(cx, seen.placement, seen.placement->src.space,
                             seen.placement->dst.space, found)
               : seen;
}

static tv_observation observe(tv_ctx *cx, tv_trait given, const tv_infer_options *options,
                              tv_inference *found)
{
    if (options->threads)
        given.thr_id.layout = tv_leaf64(cx, options->threads, 1);
    if (options->gpu || options->emulate)
        return run_op(cx, &given, options, found);
    return given.op.lowered && !given.op.invalid ? follow_op(cx, &given, found)
                                                 : observe_model(cx, &given.op, found);
}

/* Why no trait can say what the op does, as far as the placement itself shows. */
static const char *why_nothing_fits(tv_ctx *cx, const tv_placement *p)
{
    const char *computed = tv_is_transfer(p) ? tv_describe_computed_bits(cx, p) : NULL;
    if (computed)
        return computed;
    if (tv_placement_has(p, TV_ZERO) || tv_placement_has(p, TV_ONE) ||
        tv_placement_has(p, TV_PADDING))
        return "it writes constants, and a trait can only move bits";
    if (tv_placement_has(p, TV_UNWRITTEN))
        return "it leaves part of its destination unwritten";
    return "its bits do not move by fixed strides, once each";
}

static bool passes(tv_ctx *cx, const tv_trait *trait, tv_observation observation)
{
    tv_observation seen[TV_EVIDENCES] = {[TV_BY_MODEL] = observation};
    tv_result result = {.kind = trait->kind == TV_MMA_TRAIT ? TV_KIND_MMA : TV_KIND_COPY,
                        .of_trait.trait = trait};
    tv_run_rules(&(tv_check){cx, &result, .trait = trait, .seen = seen});
    return result.outcome == TV_RESULT_PASS &&
           (trait->kind == TV_MMA_TRAIT || !result.findings.count);
}

static void infer_mma(tv_ctx *cx, tv_trait *inferred, tv_observation seen, tv_inference *found)
{
    if (tv_fit_mma(cx, seen.signature, seen.placement, tv_lanes_seen(cx, &seen), inferred) &&
        passes(cx, inferred, seen))
        found->trait = inferred;
    else
        found->reason = tv_placement_has(seen.placement, TV_UNWRITTEN)
                            ? "no layout fits: it does not use all of its registers"
                            : "no layout fits: its elements do not lie at fixed strides, with C "
                              "and D alike";
}

tv_inference tv_infer(tv_ctx *cx, const char *op, const tv_infer_options *options)
{
    const char *name;
    const tv_trait *given = find_op(cx, op, options->library, &name);
    tv_trait *inferred = given ? TV_MAKE(cx, tv_trait, .kind = given->kind, .op = given->op) : NULL;
    if (!inferred)
        return (tv_inference){0};
    inferred->op.block = NULL; /* an error in the op's other members is no error in the trait */
    tv_inference found = {.name = name};
    tv_observation seen = observe(cx, *given, options, &found);
    if (!seen.placement) {
        found.reason = seen.reason;
    } else if (seen.signature) {
        infer_mma(cx, inferred, seen, &found);
    } else if (tv_fit_trait(cx, seen.placement, inferred) && passes(cx, inferred, seen)) {
        found.trait = inferred;
    } else if (tv_is_transfer(seen.placement)) {
        found.transfer = found.transfer ? found.transfer : seen.placement;
        found.reason = why_nothing_fits(cx, found.transfer);
    } else {
        found.reason = tv_format(cx, "no layout fits: %s", why_nothing_fits(cx, seen.placement));
    }
    return found;
}
