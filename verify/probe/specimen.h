/* An op as probing and recordings know it. Of its trait's layouts only ThrID is looked at, to learn
 * which threads to launch. */
#ifndef TV_VERIFY_PROBE_SPECIMEN_H
#define TV_VERIFY_PROBE_SPECIMEN_H

#include "reader/op_source.h"
#include "verify/probe/planes.h"

typedef struct {
    tv_reader *reader; /* needed for ops that a header defines; it has the -I and -D options */
    tv_strings spaces; /* --space: "GLOB=SRC,DST" */
} tv_probe_options;

typedef struct {
    const tv_trait *trait;
    const char *name;     /* of the op; of its instruction if no header defines it; else NULL */
    uint64_t fingerprint; /* changes with whatever may change its transfer */
    const char *obstacle; /* why its own copy() cannot be probed anywhere, or NULL */

    tv_op_source source; /* its `header` is NULL unless a header defines the op */

    tv_probe probe;      /* it has an image once it is compiled */
    const char *failure; /* why it has none */
    bool at_fault;       /* the failure is the op's own, and not one of what surrounds it */
} tv_specimen;

typedef struct {
    tv_specimen *at; /* one for each trait */
    size_t count;
    tv_reader *reader;
} tv_specimens;

/* Fails the context only for bad options. */
tv_specimens tv_study_ops(tv_ctx *cx, const tv_probe_options *options,
                          const tv_trait *const *traits, size_t count);

/* Runs every op's own copy(), compiled now or found in the cache. Where that cannot be had and the
 * op is one known instruction, the instruction is run in its place, with a warning. Of a trait
 * with nothing to run, nothing is seen: no transfer and no reason. */
void tv_observe_ops(tv_ctx *cx, const tv_executor *executor, tv_specimens specimens,
                    tv_observation *seen);

/* Words on the bits that are computed and not moved, or NULL if there are none. */
const char *tv_computation_in(tv_ctx *cx, const tv_placement *transfer);

/* What tv_observe saw, as evidence on the specimen's trait: over the threads of its ThrID, and no
 * transfer at all if the op computes or does nothing. */
tv_observation tv_evidence_on(tv_ctx *cx, const tv_specimen *specimen, tv_observation seen);

/* Gives each specimen that has a header, and no obstacle or failure yet, an image or a failure. */
void tv_build_probes(tv_ctx *cx, const tv_executor *executor, tv_specimens specimens);

#endif
