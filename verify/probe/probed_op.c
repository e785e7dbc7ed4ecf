/* Prepares ops for probing: their operands, their threads and their fingerprints. */
#include "verify/probe/probed_op.h"

#include "base/arithmetic.h"
#include "verify/probe/mma/kernel.h"
#include "verify/probe/tma_probe.h"

#include <fnmatch.h>

#define MAX_OPERAND_BYTES 1024

const char *tv_why_registers_unprobed(tv_ctx *cx, const tv_registers *registers, const char *name)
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
 * first alone. An op with shared memory of its own is exempt, since that memory fixes the size of
 * its block. */
static bool needs_a_second_warp(const tv_probed_op *s)
{
    return s->probe.threads == TV_WARP && s->source.reads_thread_index &&
           !s->source.has_shared_memory;
}

static void size_probe(tv_ctx *cx, tv_probed_op *s)
{
    const tv_op *op = &s->trait->op;
    s->probe.threads = tv_threads_to_launch(cx, s->trait);
    s->fingerprint = s->source.hash + (uint64_t)s->probe.threads + op->reordered;
    const char *reasons[] = {
        tv_why_registers_unprobed(cx, &op->src, "SRegisters"),
        tv_why_registers_unprobed(cx, &op->dst, "DRegisters"),
        op->reordered ? op->why : NULL,
        s->probe.threads ? NULL : "its ThrID names threads that no block has",
    };
    for (size_t i = 0; i < TV_COUNT(reasons) && !s->unsupported; i++)
        s->unsupported = reasons[i];
    if (s->unsupported)
        return;
    s->probe.threads *= needs_a_second_warp(s) ? 2 : 1;
    s->probe.src_bits = (int32_t)(op->src.count * op->src.bits);
    s->probe.dst_bits = (int32_t)(op->dst.count * op->dst.bits);
}

/* ThrID says how many threads to launch only where no instruction does. */
static void size_mma_probe(tv_ctx *cx, tv_probed_op *s)
{
    const tv_op *op = &s->trait->op;
    int lanes = op->basis ? tv_signature_of(op->instruction).lanes : 0;
    s->probe.threads =
        lanes ? (int32_t)tv_round_up(lanes, TV_WARP) : tv_threads_to_launch(cx, s->trait);
    s->probe.threads *= !lanes && needs_a_second_warp(s) ? 2 : 1;
    if (!s->unsupported)
        s->unsupported = op->reordered      ? op->why
                         : s->probe.threads ? tv_size_mma_probe(cx, op, &s->probe)
                                            : "its ThrID names threads that no block has";
    s->fingerprint = s->source.hash + op->reordered;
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

static void choose_spaces(tv_ctx *cx, tv_probed_op *s, tv_strings options)
{
    s->probe.from = s->source.from;
    s->probe.to = s->source.to;
    s->probe.reduces = s->source.reduces;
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

/* The trait with the class that defines copy() as its op, as if it stood in that class's header.
 * CuTe's tags for TMA ops add nothing to that class, and their headers do not compile alone. */
static const tv_trait *with_defining_class(tv_ctx *cx, const tv_trait *trait)
{
    const tv_overloads *overloads = trait->op.overloads;
    tv_trait *own =
        overloads && overloads->cxx_name ? tv_duplicate(cx, trait, sizeof *trait) : NULL;
    if (!own)
        return trait;
    own->at = own->op.at = overloads->at;
    own->op.cxx_name = overloads->cxx_name;
    own->op.cxx_namespace = overloads->cxx_namespace;
    own->op.cxx_alias = tv_format(cx, "using tvcheck_type = ::%s; ", overloads->cxx_name);
    return own;
}

/* A header that cannot be indexed makes only its own ops unsupported. */
static void read_source(tv_ctx *cx, const tv_probe_options *options, tv_probed_op *s)
{
    s->name = s->trait->op.cxx_name;
    s->source = tv_op_source_of(options->reader, s->trait);
    if (tv_failed(cx)) {
        s->unsupported = tv_take_error(cx).message;
        return;
    }
    if (s->trait->op.overloads) {
        s->unsupported = tv_why_overloads_unprobed(&s->trait->op);
        s->fingerprint = s->source.hash;
        return;
    }
    s->unsupported = s->source.unsupported;
    if (s->trait->kind == TV_MMA_TRAIT) {
        size_mma_probe(cx, s);
        return;
    }
    choose_spaces(cx, s, options->spaces);
    size_probe(cx, s);
}

tv_probed_ops tv_prepare_ops(tv_ctx *cx, const tv_probe_options *options,
                             const tv_trait *const *traits, size_t count)
{
    tv_probed_ops ops = {TV_ARRAY(cx, tv_probed_op, count), count, options->reader};
    for (size_t i = 0; i < options->spaces.count; i++)
        parse_space_option(cx, options->spaces.at[i]);
    for (size_t i = 0; ops.at && i < count && !tv_failed(cx); i++) {
        tv_probed_op *s = &ops.at[i];
        const tv_op *op = &traits[i]->op;
        s->trait = with_defining_class(cx, traits[i]);
        s->name = op->instruction.family ? tv_instruction_text(cx, op->instruction) : op->cxx_name;
        if (traits[i]->kind == TV_COPY_TRAIT && op->cxx_name && !op->src.at.source &&
            !op->dst.at.source && !op->overloads)
            s->unsupported = tv_format(cx,
                                       "an op with no SRegisters and DRegisters is probed only as "
                                       "a TMA or bulk copy, and %s",
                                       op->why ? op->why : "this is none");
        else if (op->cxx_name && s->trait->at.source)
            read_source(cx, options, s);
    }
    return tv_failed(cx) ? (tv_probed_ops){0} : ops;
}
