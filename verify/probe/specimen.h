/* An op as probing and recordings know it. Of its trait's layouts only ThrID is looked at, to learn
 * which threads to launch. */
#ifndef TV_VERIFY_PROBE_SPECIMEN_H
#define TV_VERIFY_PROBE_SPECIMEN_H

#include "verify/probe/planes.h"
#include "verify/probe/uses.h"

typedef struct {
    tv_strings include_dirs; /* -I */
    tv_strings defines;      /* -D */
    tv_strings spaces;       /* --space: "GLOB=SRC,DST" */
} tv_probe_options;

typedef struct {
    const tv_trait *trait;
    const char *name;     /* of the op; of its instruction if no header defines it; else NULL */
    uint64_t fingerprint; /* changes with whatever may change its transfer */
    const char *obstacle; /* why its own copy() cannot be probed anywhere, or NULL */

    /* For an op that a header defines. */
    const tv_root *header;
    tv_uses uses;
    tv_space from, to;
    bool predicated; /* copy() takes a bool after its operands */

    tv_probe probe;      /* it has an image once it is compiled */
    const char *failure; /* why it has none */
    bool at_fault;       /* the failure is the op's own, and not one of what surrounds it */
} tv_specimen;

typedef struct {
    tv_specimen *at; /* one for each trait */
    size_t count;
    tv_sources *sources;
    const tv_probe_options *options;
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

/* For the files of this folder. */

/* Fails the context if a --space is malformed. */
void tv_check_overrides(tv_ctx *cx, tv_strings overrides);

/* Sets `from`, `to` and `predicated`, or `obstacle`. */
void tv_work_out_operands(tv_ctx *cx, tv_specimen *specimen, tv_strings overrides);

/* Gives each specimen that has a header, and no obstacle or failure yet, an image or a failure. */
void tv_build_probes(tv_ctx *cx, const tv_executor *executor, tv_specimens specimens);

#endif
