/* Runs whole copies, which device/jobs.h and device/tma_jobs.h describe, on a GPU. Each function
 * that runs them places their regions, and returns NULL on success, or else an error message. */
#ifndef TV_KERNELS_RUN_JOBS_H
#define TV_KERNELS_RUN_JOBS_H

#include "kernels/device/tma_jobs.h"
#include "kernels/gpu.h"
#include "traits/tma/boxes.h"

#define TV_NO_KERNEL UINT32_MAX

/* The TV_JOB_ code under which device/jobs.cu issues the instruction. If it is TV_NO_KERNEL,
 * device/instructions.cu has no probe for it either. */
uint32_t tv_job_operation(tv_instruction instruction);

/* Runs jobs that have layouts, in one launch. Adds the digest of each destination to `digests`. */
const char *tv_run_jobs(tv_ctx *cx, tv_gpu *gpu, tv_job *jobs, size_t count, uint64_t *digests);

/* Runs one job, and gives the tag that each byte of its destination region holds afterwards. */
const char *tv_run_job(tv_ctx *cx, tv_gpu *gpu, tv_job *job, const tv_job_access *table,
                       const uint32_t **tags);

/* The plan's instructions as device/tma_issue.h takes them. They must be within their limits. */
uint32_t tv_tma_issue_code(const tv_tma_boxes *boxes);
const tv_issued_box *tv_issued_boxes(tv_ctx *cx, const tv_tma_boxes *boxes);

/* Only the part of the tensor that the boxes touch is allocated. */
typedef struct {
    tv_tensor_map map; /* its `base` counts from the start of the job's global region */
    tv_tma_job job;
    const tv_issued_box *boxes;
} tv_tma_launch;

/* Runs the copies, in one launch for each size of cluster. If `image` is not NULL, `count` must be
 * 1, and `image` gets the bytes of that copy's destination. */
const char *tv_run_tma_jobs(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *launches, size_t count,
                            tv_tma_outcome *outcomes, void *image);

#endif
