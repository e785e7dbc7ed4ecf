#include "verify/probe/specimen.h"

#include "algebra/evaluate.h"
#include "sim/models/model.h"

#include <fnmatch.h>
#include <inttypes.h>

#define MAX_OPERAND_BYTES 1024

/* --- Before running --- */

/* The thread that each of the trait's threads is; empty if there is no ThrID or it is too large. */
static tv_table lanes_of(tv_ctx *cx, const tv_trait *trait)
{
    const tv_layout *thr_id = trait->thr_id.layout;
    if (!thr_id || tv_int_cmp(tv_size(cx, thr_id), tv_int_of(TV_MAX_BLOCK)) > 0 ||
        tv_int_cmp(tv_cosize(cx, thr_id), tv_int_of(TV_MAX_BLOCK)) > 0)
        return (tv_table){0};
    return tv_tabulate(cx, thr_id);
}

/* Whole warps, so that an op is seen to use more lanes than its trait admits. 0 if too many. */
static int32_t threads_to_launch(tv_ctx *cx, const tv_trait *trait)
{
    tv_table lanes = lanes_of(cx, trait);
    int64_t last = 0;
    for (size_t i = 0; i < lanes.count; i++) {
        if (lanes.at[i] < 0 || lanes.at[i] >= TV_MAX_BLOCK)
            return 0;
        last = lanes.at[i] > last ? lanes.at[i] : last;
    }
    return lanes.count || !trait->thr_id.layout ? (int32_t)(last / TV_WARP + 1) * TV_WARP : 0;
}

static const char *operand_obstacle(tv_ctx *cx, const tv_registers *registers, const char *name)
{
    if (!registers->known || registers->count < 1)
        return tv_format(cx, "the op has no %s to be called with", name);
    if (registers->bits < 8 || registers->bits % 8)
        return tv_format(cx, "its %s are not whole bytes", name);
    if (registers->bits / 8 > MAX_OPERAND_BYTES / registers->count)
        return tv_format(cx, "its %s are more than the limit of %d bytes", name, MAX_OPERAND_BYTES);
    return NULL;
}

/* A tiled copy runs an op in every warp, so one that takes threadIdx.x for its lane is right in the
 * first alone. Not so an op with shared memory of its own, whose size sets that of its block. */
static bool needs_a_second_warp(const tv_specimen *s)
{
    return s->probe.threads == TV_WARP && s->source.reads_thread_index &&
           !s->source.has_shared_memory;
}

static void measure(tv_ctx *cx, tv_specimen *s)
{
    const tv_op *op = &s->trait->op;
    s->probe.threads = threads_to_launch(cx, s->trait);
    s->fingerprint = s->source.hash + (uint64_t)s->probe.threads + op->reordered;
    const char *obstacles[] = {
        operand_obstacle(cx, &op->src, "SRegisters"),
        operand_obstacle(cx, &op->dst, "DRegisters"),
        op->reordered ? op->why : NULL,
        s->probe.threads ? NULL : "its ThrID names threads that no block has",
    };
    for (size_t i = 0; i < TV_COUNT(obstacles) && !s->obstacle; i++)
        s->obstacle = obstacles[i];
    if (s->obstacle)
        return;
    s->probe.threads *= needs_a_second_warp(s) ? 2 : 1;
    s->probe.src_bits = (int32_t)(op->src.count * op->src.bits);
    s->probe.dst_bits = (int32_t)(op->dst.count * op->dst.bits);
}

static tv_space space_called(const char *word, size_t length)
{
    return tv_is_among(word, length, "registers rmem") ? TV_REGISTERS
           : tv_is_among(word, length, "shared smem")  ? TV_SHARED
           : tv_is_among(word, length, "global gmem")  ? TV_GLOBAL
                                                       : TV_ANY_SPACE;
}

/* A --space option. */
typedef struct {
    const char *glob;
    tv_space from, to;
} space_option;

static space_option parse_space_option(tv_ctx *cx, const char *text)
{
    const char *equals = strrchr(text, '='), *comma = equals ? strchr(equals, ',') : NULL;
    space_option option = {""};
    if (comma)
        option = (space_option){tv_substring(cx, text, (size_t)(equals - text)),
                                space_called(equals + 1, (size_t)(comma - equals - 1)),
                                space_called(comma + 1, strlen(comma + 1))};
    if (!option.from || !option.to)
        tv_fail(cx, "--space takes OP=SRC,DST, each side registers, shared or global, not '%s'",
                text);
    return option;
}

static void choose_spaces(tv_ctx *cx, tv_specimen *s, tv_strings options)
{
    s->probe.from = s->source.from;
    s->probe.to = s->source.to;
    for (size_t i = 0; i < options.count; i++) {
        space_option option = parse_space_option(cx, options.at[i]);
        if (fnmatch(option.glob, s->trait->name ? s->trait->name : "", 0) == 0 ||
            fnmatch(option.glob, s->name, 0) == 0) {
            s->probe.from = option.from;
            s->probe.to = option.to;
        }
    }
    if (!s->probe.from || !s->probe.to)
        s->failure = tv_format(cx,
                               "it is unclear whether its %s is in shared or in global memory; "
                               "say which with --space '%s=SRC,DST'",
                               s->probe.from ? "destination" : "source", s->trait->name);
}

/* A header that cannot be indexed costs only its own ops. */
static void study_source(tv_ctx *cx, const tv_probe_options *options, tv_specimen *s)
{
    s->name = s->trait->op.cxx_name;
    s->source = tv_op_source_of(options->reader, s->trait);
    if (tv_failed(cx)) {
        s->obstacle = tv_take_error(cx).message;
        return;
    }
    s->obstacle = s->source.unsupported;
    choose_spaces(cx, s, options->spaces);
    measure(cx, s);
}

tv_specimens tv_study_ops(tv_ctx *cx, const tv_probe_options *options,
                          const tv_trait *const *traits, size_t count)
{
    tv_specimens specimens = {TV_ARRAY(cx, tv_specimen, count), count, options->reader};
    for (size_t i = 0; i < options->spaces.count; i++)
        parse_space_option(cx, options->spaces.at[i]);
    for (size_t i = 0; specimens.at && i < count && !tv_failed(cx); i++) {
        tv_specimen *s = &specimens.at[i];
        const tv_op *op = &traits[i]->op;
        s->trait = traits[i];
        s->name = op->instruction.family ? tv_instruction_text(cx, op->instruction) : op->cxx_name;
        if (op->cxx_name && !op->src.at.source && !op->dst.at.source)
            s->obstacle =
                "an op with no SRegisters and DRegisters, such as a TMA copy, is not probed";
        else if (op->cxx_name && s->trait->at.source)
            study_source(cx, options, s);
    }
    return tv_failed(cx) ? (tv_specimens){0} : specimens;
}

/* --- Running --- */

static tv_observation observe_op(tv_ctx *cx, const tv_executor *executor, const tv_specimen *s)
{
    const char *why = s->obstacle ? s->obstacle : s->failure;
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
    if (executor->ptx_for || !op.instruction.family || s->at_fault)
        return (tv_observation){.reason = why};

    tv_probe probe;
    const char *missing = tv_instruction_probe(cx, op.instruction, executor->arch, &probe);
    if (missing)
        return (tv_observation){.reason = why ? why : missing};
    return tv_observe(cx, executor, &probe);
}

/* One warning for each run of specimens with the same cause. */
static void warn_of_stand_ins(tv_ctx *cx, tv_specimens specimens, const tv_observation *seen)
{
    const char *told = "";
    for (size_t i = 0; i < specimens.count; i++) {
        const tv_specimen *s = &specimens.at[i];
        const char *why = s->obstacle ? s->obstacle : s->failure;
        if (!why || !seen[i].placement || tv_equal(why, told))
            continue;
        tv_warn(cx, s->trait->at, "the op's instruction was run in place of its own copy(): %s",
                why);
        told = why;
    }
}

/* Why the executor's architecture cannot run the op's instruction, or NULL. */
static const char *lack_of(tv_ctx *cx, const tv_executor *executor, const tv_specimen *s)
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

void tv_observe_ops(tv_ctx *cx, const tv_executor *executor, tv_specimens specimens,
                    tv_observation *seen)
{
    for (size_t i = 0; i < specimens.count; i++) {
        tv_specimen *s = &specimens.at[i];
        const char *lacking = lack_of(cx, executor, s);
        s->failure = lacking ? lacking : s->failure;
    }
    tv_build_probes(cx, executor, specimens);
    for (size_t i = 0; i < specimens.count && !tv_failed(cx); i++)
        seen[i] = observe_op(cx, executor, &specimens.at[i]);
    if (!tv_failed(cx))
        warn_of_stand_ins(cx, specimens, seen);
}

/* --- After running --- */

const char *tv_computation_in(tv_ctx *cx, const tv_placement *t)
{
    int32_t count = 0, first = 0;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++)
        if (t->dst.locations[slot] == TV_COMPUTED && count++ == 0)
            first = slot;
    if (!count)
        return NULL;
    return tv_format(cx,
                     "the op is not a pure move: %" PRId32 " of %" PRId32
                     " destination bits are no copy of a source bit (the first is bit %" PRId32
                     " of thread %" PRId32 ")",
                     count, tv_dst_slots(t), first % t->dst.bits, first / t->dst.bits);
}

/* The block's transfer among `lanes` alone, numbered as they are; NULL if it involves others. */
static const tv_placement *among_lanes(tv_ctx *cx, const tv_placement *block, tv_table lanes)
{
    int32_t *thread_of = TV_ARRAY(cx, int32_t, (size_t)block->threads); /* plus 1 */
    tv_placement *t = tv_transfer_new(cx, (int64_t)lanes.count, block->src.bits, block->dst.bits);
    for (int32_t thread = 0; t && thread < t->threads; thread++) {
        int64_t lane = lanes.at[thread];
        if (lane < 0 || lane >= block->threads || thread_of[lane])
            return NULL;
        thread_of[lane] = thread + 1;
    }
    for (int32_t slot = 0; t && slot < tv_dst_slots(t); slot++) {
        int64_t from =
            block->dst.locations[lanes.at[slot / t->dst.bits] * t->dst.bits + slot % t->dst.bits];
        if (from >= 0 && !thread_of[from / t->src.bits])
            return NULL;
        t->dst.locations[slot] =
            from < 0
                ? from
                : (int64_t)(thread_of[from / t->src.bits] - 1) * t->src.bits + from % t->src.bits;
    }
    return t;
}

static bool writes_nothing(const tv_placement *t)
{
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++)
        if (t->dst.locations[slot] != TV_UNWRITTEN)
            return false;
    return true;
}

tv_observation tv_evidence_on(tv_ctx *cx, const tv_specimen *specimen, tv_observation seen)
{
    const tv_placement *group = seen.placement;
    const char *computed = group ? tv_computation_in(cx, group) : NULL;
    if (!group || computed)
        return computed ? (tv_observation){.reason = computed} : seen;
    if (writes_nothing(group))
        return (tv_observation){.reason = "the op wrote nothing; is its body behind a macro that "
                                          "is off for this architecture, or that needs a -D?"};
    if (group->threads > TV_WARP && threads_to_launch(cx, specimen->trait) == TV_WARP)
        return (tv_observation){.reason = "the op does not do in a second warp what it does in the "
                                          "first; does it take threadIdx.x for its lane?"};

    /* A ThrID that takes in less than a group would hide what the other lanes do. The transfer then
     * stays as it is, and the rules find that the shapes differ. */
    tv_table lanes = lanes_of(cx, specimen->trait);
    if (!lanes.count || lanes.count % (size_t)group->threads)
        return seen;
    const tv_placement *block =
        tv_repeat_transfer(cx, group, threads_to_launch(cx, specimen->trait));
    const tv_placement *own = block ? among_lanes(cx, block, lanes) : NULL;
    if (!own)
        return (tv_observation){.reason =
                                    "the op moves bits between threads that ThrID does not name"};
    return (tv_observation){.placement = own};
}
