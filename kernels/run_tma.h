/* Runs TMA copies on a GPU. Each function returns NULL on success, or else an error message. */
#ifndef TV_KERNELS_RUN_TMA_H
#define TV_KERNELS_RUN_TMA_H

#include "kernels/device/tma_jobs.h"
#include "kernels/gpu.h"
#include "traits/tma/tma.h"

/* Only the part of the tensor that the box touches is allocated, so `base` may be negative. */
typedef struct {
    tv_tma copy;
    int64_t base;   /* of the tensor, in bytes from the start of the global region */
    tv_tma_job job; /* tv_run_tma_jobs sets its `global` */
} tv_tma_launch;

/* Runs all the copies in one launch. If `image` is not NULL, `count` must be 1, and `image` gets
 * the bytes of that copy's destination region. */
const char *tv_run_tma_jobs(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *launches, size_t count,
                            const tv_tma_outcome **outcomes, const unsigned char **image);

/* Finds whether cuTensorMapEncodeTiled accepts each descriptor. Nothing is launched. */
const char *tv_encode_tensor_maps(tv_ctx *cx, tv_gpu *gpu, const tv_tma *copies, size_t count,
                                  const bool **accepted);

#endif
