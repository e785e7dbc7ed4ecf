/* Runs TMA copies on a GPU. Each function returns NULL, or why it did not end well. */
#ifndef TV_KERNELS_RUN_TMA_H
#define TV_KERNELS_RUN_TMA_H

#include "kernels/device/tma_jobs.h"
#include "kernels/gpu.h"
#include "traits/tma/tma.h"

/* Only the part of the tensor that the box touches is given memory, so the base may lie before it.
 */
typedef struct {
    tv_tma copy;
    int64_t base;   /* of the tensor, in bytes from the start of the global region */
    tv_tma_job job; /* `global` is set here */
} tv_tma_launch;

/* All of them in one launch. `image`, if given, gets the destination's region of the only one. */
const char *tv_run_tma_jobs(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *boxes, size_t count,
                            const tv_tma_outcome **outcomes, const unsigned char **image);

/* Whether cuTensorMapEncodeTiled takes each descriptor. Nothing is launched. */
const char *tv_encode_tensor_maps(tv_ctx *cx, tv_gpu *gpu, const tv_tma *copies, size_t count,
                                  const bool **accepted);

#endif
