/* The kernel that calls an MMA op's own fma(). Its frame is described in kernels/mma_probe.h. */
#ifndef TV_VERIFY_PROBE_MMA_KERNEL_H
#define TV_VERIFY_PROBE_MMA_KERNEL_H

#include "verify/probe/probed_op.h"

/* Gives the probe its frame, for the threads that it has, or for a warpgroup if the op takes a
 * descriptor. Returns why the op cannot be probed, or NULL. */
const char *tv_size_mma_probe(tv_ctx *cx, const tv_op *op, tv_probe *probe);

/* For a place where `tvcheck_op` is the op. */
void tv_put_mma_kernel(tv_text *out, const char *name, const tv_probed_op *s);

#endif
