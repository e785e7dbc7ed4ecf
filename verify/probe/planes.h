/* Finds the exact transfer of a probe kernel, whatever runs it. */
#ifndef TV_VERIFY_PROBE_PLANES_H
#define TV_VERIFY_PROBE_PLANES_H

#include "kernels/compiler.h"
#include "kernels/probe.h"
#include "traits/placement.h"

/* What one witness saw of one op: a placement, or the reason why there is none. */
typedef struct {
    const tv_placement *placement;
    const char *reason;
    tv_instruction modelled; /* one that the emulator ran through its model, and so did not check */
    tv_fault fault;          /* if the reason is a bad access */

    /* Of an MMA that was run: its shape and its types, as its results show them, and the thread of
     * the block that each of the placement's threads is, in ascending order. */
    const tv_signature *signature;
    const int64_t *lanes;
} tv_observation;

/* A GPU, or anything else that can run a probe kernel. */
typedef struct {
    /* The result has no placement. It has a reason if the kernel did not run to its end. */
    tv_observation (*run)(tv_ctx *cx, void *self, const tv_probe *probe, const tv_cells *cells);
    void *self;          /* the tv_gpu, unless it runs PTX */
    int arch;            /* 90 */
    const char *ptx_for; /* "sm_90a", if it runs PTX; it then has no use for the built-in kernels */
    tv_compiler *compiler; /* one that is open already, or NULL */
} tv_executor;

/* The transfer is that of the smallest group of threads which the whole block repeats. */
tv_observation tv_observe(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe);

/* For tv_observe: the same, of an op that reduces. */
tv_observation tv_observe_reduction(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe);

/* The fault of an op that touches the guard at `offset` in one round's cells of an operand. */
tv_observation tv_touched_guard(tv_ctx *cx, tv_end end, size_t operand_bytes, size_t offset);

#endif
