/* Runs whole copies, which are described in kernels/device/jobs.h, on a GPU. It is here that their
 * regions get their places. Both functions return NULL, or why the launch did not end well. */
#ifndef TV_KERNELS_RUN_JOBS_H
#define TV_KERNELS_RUN_JOBS_H

#include "kernels/device/jobs.h"
#include "kernels/gpu.h"

/* Jobs that have layouts, in one launch. Gives the digest of each one's destination. */
const char *tv_run_jobs(tv_ctx *cx, tv_gpu *gpu, tv_job *jobs, size_t count,
                        const uint64_t **digests);

/* Gives the mark that each byte of the destination's region has afterwards. */
const char *tv_run_job(tv_ctx *cx, tv_gpu *gpu, tv_job *job, const tv_job_access *table,
                       const uint32_t **marks);

#endif
