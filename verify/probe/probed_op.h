/* An op that is to be probed, or looked up in a recording. Of its trait's layouts only ThrID is
 * looked at, to learn which threads to launch. */
#ifndef TV_VERIFY_PROBE_PROBED_OP_H
#define TV_VERIFY_PROBE_PROBED_OP_H

#include "reader/op_source.h"
#include "verify/probe/planes.h"

typedef struct {
    tv_reader *reader; /* needed for ops that a header defines; it has the -I and -D options */
    tv_strings spaces; /* --space: "GLOB=SRC,DST" */
} tv_probe_options;

typedef struct {
    const tv_trait *trait;
    const char *name;        /* of the op; of its instruction if no header defines it; else NULL */
    uint64_t fingerprint;    /* changes with whatever may change its transfer */
    const char *unsupported; /* why its own code cannot be probed anywhere, or NULL */

    tv_op_source source; /* its `header` is NULL unless a header defines the op */

    tv_probe probe;      /* it has an image once it is compiled */
    const char *failure; /* why it has none */
    bool own_failure;    /* the op itself does not compile, as opposed to code that it uses */
    bool is_invalid;     /* the assembler rejects it, and not for want of another target */
} tv_probed_op;

typedef struct {
    tv_probed_op *at; /* one for each trait */
    size_t count;
    tv_reader *reader;
} tv_probed_ops;

/* Fails the context only for bad options. */
tv_probed_ops tv_prepare_ops(tv_ctx *cx, const tv_probe_options *options,
                             const tv_trait *const *traits, size_t count);

/* Runs every op's own copy() or fma(), compiled now or found in the cache. Where that fails and the
 * op is one known instruction, the instruction is run in its place, with a warning. A trait with
 * nothing to run gets an empty observation: no transfer and no reason. */
void tv_observe_ops(tv_ctx *cx, const tv_executor *executor, tv_probed_ops ops,
                    tv_observation *seen);

/* Why an op cannot be called with these registers, or NULL. */
const char *tv_why_registers_unprobed(tv_ctx *cx, const tv_registers *registers, const char *name);

/* Whole warps, so that an op is seen to use more lanes than its trait admits. 0 if too many. */
int32_t tv_threads_to_launch(tv_ctx *cx, const tv_trait *trait);

/* Describes the bits that are computed and not moved, or NULL if there are none. */
const char *tv_describe_computed_bits(tv_ctx *cx, const tv_placement *transfer);

/* Why a trait that may be right cannot be compared with one product of its op, or NULL. */
const char *tv_why_mma_incomparable(tv_ctx *cx, const tv_trait *trait, const tv_signature *seen);

/* What tv_observe saw, as evidence on the op's trait: over the threads of its ThrID, and no
 * transfer at all if the op computes or does nothing. */
tv_observation tv_evidence_for_trait(tv_ctx *cx, const tv_probed_op *op, tv_observation seen);

/* Gives an image or a failure to each op that a header defines, unless it is unsupported or has
 * failed. */
void tv_build_probes(tv_ctx *cx, const tv_executor *executor, tv_probed_ops ops);

#endif
