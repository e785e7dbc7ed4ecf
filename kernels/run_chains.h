/* Runs the chain jobs of device/chains.h on a GPU. */
#ifndef TV_KERNELS_RUN_CHAINS_H
#define TV_KERNELS_RUN_CHAINS_H

#include "kernels/device/chains.h"
#include "kernels/run_jobs.h"

enum { TV_FIRST_CHAIN_ARCH = 80 };

/* The form under which device/chains.cu issues an MMA, or TV_NO_KERNEL. */
uint32_t tv_job_mma_form(tv_ctx *cx, tv_instruction instruction);

/* Runs `count` jobs that follow each other, in one launch. A job's `maps` are tv_tensor_maps whose
 * bases count from its scratch. If `tags` is not NULL, it gets the tags of all jobs. Returns NULL
 * on success, or else an error message. */
const char *tv_run_chain_jobs(tv_ctx *cx, tv_gpu *gpu, void *jobs, size_t count,
                              tv_chain_outcome *outcomes, uint32_t *tags);

#endif
