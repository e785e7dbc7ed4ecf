/* Evidence from a GPU: the exact transfer of an op, found by running it now or recorded earlier. */
#ifndef TV_VERIFY_PROBE_HARDWARE_H
#define TV_VERIFY_PROBE_HARDWARE_H

#include "verify/probe/probed_op.h"

typedef struct {
    const char *unavailable; /* why no GPU could be used; NULL if one was */
    const char *card;        /* "NVIDIA H100 80GB HBM3 (sm_90)" */
    const char *driver;
} tv_gpu_report;

/* Runs the ops on the GPU, and fills `seen[i]` for each as tv_observe_ops does. */
tv_gpu_report tv_run_on_gpu(tv_ctx *cx, tv_probed_ops ops, tv_observation *seen);

/* The same, as evidence on their traits. If `record` is not NULL, what was seen goes into that
 * recording, and its entries of other ops are kept. */
tv_gpu_report tv_observe_on_gpu(tv_ctx *cx, tv_probed_ops ops, const char *record,
                                tv_observation *seen);

/* Fills `seen[i]` from a recording. A stale entry gives a reason, and so does a missing one where
 * the op could have been recorded and has no model to fall back on. */
void tv_replay(tv_ctx *cx, tv_probed_ops ops, const char *path, tv_observation *seen);

#endif
