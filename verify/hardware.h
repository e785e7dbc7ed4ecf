/* Evidence from a GPU: the exact transfer of an op, found by running it. */
#ifndef TV_VERIFY_HARDWARE_H
#define TV_VERIFY_HARDWARE_H

#include "traits/trait.h"
#include "verify/probe/planes.h"

typedef struct {
    const char *unavailable; /* why no GPU could be used; NULL if one was */
    const char *card;        /* "NVIDIA H100 80GB HBM3 (sm_90)" */
    const char *driver;
} tv_gpu_report;

/* Runs each trait's instruction on the GPU, all in one batch, and fills `seen[i]` for traits[i].
 * It looks at the op, never at the layouts. */
tv_gpu_report tv_observe_on_gpu(tv_ctx *cx, const tv_trait *const *traits, size_t count,
                                tv_observation *seen);

#endif
