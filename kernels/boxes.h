/* Runs TMA copies on a GPU. Each function returns NULL, or why it did not end well. */
#ifndef TV_KERNELS_BOXES_H
#define TV_KERNELS_BOXES_H

#include "kernels/device/boxes.h"
#include "kernels/gpu.h"
#include "traits/tma/tma.h"

/* Only the part of the tensor that the box touches is given memory, so the base may lie before it.
 */
typedef struct {
    tv_tma copy;
    int64_t base;   /* of the tensor, in bytes from the start of the global region */
    tv_box_job job; /* `global` is set here */
} tv_box;

/* All of them in one launch. `image`, if given, gets the destination's region of the only one. */
const char *tv_run_boxes(tv_ctx *cx, tv_gpu *gpu, const tv_box *boxes, size_t count,
                         const tv_box_outcome **outcomes, const unsigned char **image);

/* Whether cuTensorMapEncodeTiled takes each descriptor. Nothing is launched. */
const char *tv_ask_driver(tv_ctx *cx, tv_gpu *gpu, const tv_tma *copies, size_t count,
                          const bool **accepted);

#endif
