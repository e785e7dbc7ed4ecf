/* Evidence from the emulator: the GPU's probes, compiled to PTX and run by sim/ptx/. */
#ifndef TV_VERIFY_PROBE_EMULATION_H
#define TV_VERIFY_PROBE_EMULATION_H

#include "verify/probe/probed_op.h"

#define TV_DEFAULT_ARCH "sm_90a"

typedef struct {
    const char *unavailable; /* why there is no compiler; NULL if there is */
    const char *arch;        /* "sm_90a" */
} tv_emulation;

/* Runs the ops, compiled for `arch` or else for the default, and fills `seen[i]` for each as
 * tv_observe_ops does. An architecture that NVRTC does not know fails the context. */
tv_emulation tv_emulate(tv_ctx *cx, tv_probed_ops ops, const char *arch, tv_observation *seen);

/* Runs a probe whose image is PTX that was written around a lowered op. */
tv_observation tv_emulate_lowered(tv_ctx *cx, const tv_probe *probe);

#endif
