/* Runs whole copies, which are described in kernels/device/jobs.h, on a GPU. Both functions
 * set the start of each job's regions, and return NULL on success, or else an error message. */
#ifndef TV_KERNELS_RUN_JOBS_H
#define TV_KERNELS_RUN_JOBS_H

#include "kernels/device/jobs.h"
#include "kernels/gpu.h"

/* Runs jobs that have layouts, in one launch, and gives the digest of each job's destination. */
const char *tv_run_jobs(tv_ctx *cx, tv_gpu *gpu, tv_job *jobs, size_t count,
                        const uint64_t **digests);

/* Runs one job, and gives the tag that each byte of its destination region holds afterwards. */
const char *tv_run_job(tv_ctx *cx, tv_gpu *gpu, tv_job *job, const tv_job_access *table,
                       const uint32_t **tags);

#endif
