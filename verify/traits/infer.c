#include "verify/traits/infer.h"

#include "sim/models/model.h"
#include "verify/probe/emulation.h"
#include "verify/traits/fit.h"
#include "verify/traits/judge.h"
#include "verify/traits/tcgen05.h"
#include "verify/xe/xe.h"

/* The op, in a trait that may have no layouts. */
static const tv_trait *find_op(tv_ctx *cx, const char *text, tv_library_options options)
{
    tv_instruction instruction = tv_instruction_parse(text);
    if (instruction.kind)
        return TV_MAKE(cx, tv_trait, .name = "YourOp", .op.instruction = instruction,
                       .op.basis = TV_BASIS_DECLARED);
    options.reader.bare_ops = true;
    const tv_library *library = tv_library_open(cx, &options);
    const tv_value *value = library ? tv_evaluate_text(cx, library->scope, "<op>", text) : NULL;
    const tv_trait *trait = tv_object_if(value, &tv_trait_class);
    if (value && (!trait || trait->kind != TV_COPY_TRAIT))
        return tv_type_error(cx, value, "a copy op");
    return trait;
}

static tv_observation ask_model(tv_ctx *cx, const tv_op *op, tv_inference *found)
{
    if (tv_is_xe(op->instruction) && !op->basis)
        return (tv_observation){.reason = tv_format(cx, "no model applies (%s)", op->why)};
    if (tv_is_xe(op->instruction) && tv_xe_kind_of(op->instruction) == TV_XE_PREFETCH)
        return (tv_observation){.reason = "a prefetch has a footprint, but fills no registers"};
    const char *flaw = tv_instruction_flaw(cx, op->instruction);
    if (flaw)
        return (tv_observation){.reason = flaw};
    if (!op->instruction.kind)
        return (tv_observation){
            .reason =
                tv_format(cx, "no model applies (%s); --emulate or --gpu would run its copy()",
                          op->why ? op->why : "its instruction has none")};
    bool xe = tv_is_xe(op->instruction);
    found->witness = tv_format(cx, "the %smodel of %s%s",
                               xe && !tv_xe_is_listed(op->instruction) ? "extrapolated " : "",
                               tv_instruction_text(cx, op->instruction),
                               op->basis == TV_BASIS_NAME ? ", chosen by the op's name" : "");
    return (tv_observation){.transfer = xe ? tv_xe_model_of(cx, op)
                                           : tv_model_transfer(cx, op->instruction)};
}

static tv_observation ask_gpu(tv_ctx *cx, tv_specimens op, tv_inference *found)
{
    tv_observation seen = {0};
    tv_gpu_report gpu = tv_run_on_gpu(cx, op, &seen);
    if (gpu.unavailable)
        return (tv_observation){.reason = tv_format(cx, "no usable GPU: %s", gpu.unavailable)};
    found->witness = seen.transfer ? tv_format(cx, "a run on %s", gpu.card) : NULL;
    return seen;
}

static tv_observation ask_emulator(tv_ctx *cx, tv_specimens op, const char *arch,
                                   tv_inference *found)
{
    tv_observation seen = {0};
    tv_emulation done = tv_emulate(cx, op, arch, &seen);
    found->witness = seen.transfer ? tv_format(cx, "an emulated run for %s", done.arch) : NULL;
    found->fault = seen.fault;
    return done.unavailable ? (tv_observation){.reason = done.unavailable} : seen;
}

/* Also tells `bare` which side is in memory, since that decides which one is Ref. */
static tv_observation run_op(tv_ctx *cx, const tv_trait *given, const tv_infer_options *options,
                             tv_trait *bare, tv_inference *found)
{
    if (tv_is_xe_trait(given))
        return (tv_observation){
            .reason = options->gpu ? "--gpu runs on NVIDIA cards, and this is Intel's"
                                   : "--emulate runs NVIDIA's PTX, and this op is Intel's"};
    const tv_reader_options *reader = &options->library.reader;
    tv_probe_options probing = {reader->include_dirs, reader->defines, options->spaces};
    tv_trait launched = *given;
    if (options->threads)
        launched.thr_id.layout = tv_leaf64(cx, options->threads, 1);
    given = &launched;
    tv_specimens ops = tv_study_ops(cx, &probing, &given, 1);
    if (!ops.count)
        return (tv_observation){0};
    tv_observation seen =
        options->gpu ? ask_gpu(cx, ops, found) : ask_emulator(cx, ops, options->arch, found);
    if (!seen.transfer)
        return (tv_observation){.reason = seen.reason ? seen.reason : "no header defines the op"};
    if (!bare->op.instruction.kind) {
        bare->op.instruction.from = ops.at->from;
        bare->op.instruction.to = ops.at->to;
    }
    return seen;
}

/* Why no trait can say what the op does, as far as the transfer itself shows. */
static const char *misfit(tv_ctx *cx, const tv_transfer *t)
{
    bool constants = false, gaps = false;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++) {
        constants |= t->source[slot] == TV_ZERO || t->source[slot] == TV_ONE;
        gaps |= t->source[slot] == TV_UNWRITTEN;
    }
    const char *computed = tv_computation_in(cx, t);
    return computed    ? computed
           : constants ? "it writes constants, and a trait can only move bits"
           : gaps      ? "it leaves part of its destination unwritten"
                       : "its bits do not move by fixed strides, once each";
}

static bool passes(tv_ctx *cx, const tv_trait *trait, const tv_transfer *transfer)
{
    tv_observation seen[TV_EVIDENCES] = {[TV_BY_MODEL] = {transfer}};
    tv_result result = {.kind = TV_KIND_COPY, .trait = trait};
    tv_run_rules(&(tv_check){cx, &result, .trait = trait, .seen = seen});
    return result.outcome == TV_RESULT_PASS && !result.findings.count;
}

static bool fit(tv_ctx *cx, const tv_transfer *seen, tv_trait *bare)
{
    if (tv_is_xe_trait(bare)) {
        bare->op.xe = (tv_xe_op){0}; /* the faults of its other members are not the trait's */
        return tv_xe_fit_trait(cx, seen, bare) && passes(cx, bare, NULL);
    }
    /* Lanes that exchange bits run as a whole warp, whatever the size of their groups. */
    const tv_transfer *whole = seen->threads > 1 ? tv_repeat_transfer(cx, seen, TV_WARP) : seen;
    return whole && tv_fit_trait(cx, whole, bare) && passes(cx, bare, whole);
}

tv_inference tv_infer(tv_ctx *cx, const char *op, const tv_infer_options *options)
{
    const tv_trait *given = find_op(cx, op, options->library);
    tv_trait *bare = given ? TV_MAKE(cx, tv_trait, .kind = TV_COPY_TRAIT, .op = given->op) : NULL;
    if (!bare)
        return (tv_inference){0};
    tv_inference found = {.name = tv_instruction_parse(op).kind ? given->name : op};
    tv_observation seen = options->gpu || options->emulate
                              ? run_op(cx, given, options, bare, &found)
                              : ask_model(cx, &given->op, &found);
    found.transfer = seen.transfer;
    found.reason = seen.reason;
    if (found.witness && tv_is_tcgen05(bare->op.instruction)) {
        found.trait = tv_fit_tcgen05_trait(cx, bare) && passes(cx, bare, NULL) ? bare : NULL;
        found.reason = found.trait ? NULL : "no layout fits where its two halves lie";
    }
    if (!seen.transfer)
        return found;

    if (fit(cx, seen.transfer, bare))
        found.trait = bare;
    else
        found.reason = misfit(cx, seen.transfer);
    return found;
}
