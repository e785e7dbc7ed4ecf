/* One TMA copy for tma_jobs.cu, as the host and the device both see it. The source's region is
 * filled with words that are hashes of their positions, and the destination's with poison. Each CTA
 * has a shared region of its own. */
#ifndef TV_KERNELS_DEVICE_TMA_JOBS_H
#define TV_KERNELS_DEVICE_TMA_JOBS_H

#include "tma_issue.h"

#define TV_TMA_JOB_THREADS 128
#define TV_TMA_POISON 0xA5A5A5A5U
#define TV_TMA_REGION_ALIGN \
    1024U /* of the shared region; also the padding that aligning it takes */

/* With this `hashed_bits` a source word is a finite float, even after rounding to tf32. */
#define TV_TMA_ANY_FINITE (~(1U << 24))

typedef struct {
    uint64_t global;                     /* where its global region starts, in the scratch buffer */
    uint32_t global_bytes, shared_bytes; /* of the two regions: multiples of 16 */
    int32_t buffer;                      /* where the buffer's base is, from the shared region */
    uint32_t expected_bytes;             /* the transaction count of a load's barrier */
    uint32_t operation, rank;            /* TV_ISSUE_LOAD and so on */
    uint32_t ctas, boxes;                /* each CTA of the cluster issues this many boxes */
    uint32_t first_box;                  /* in the launch's array of them */
    uint32_t hashed_bits, fixed_bits;    /* of a source word */
} tv_tma_job;

typedef struct {
    uint64_t digest;    /* the sum of tv_digest_weight(i) * word i of the destination */
    uint64_t timed_out; /* the CTAs whose barrier did */
} tv_tma_outcome;

TV_HOST_DEVICE uint32_t tv_tma_source_word(const tv_tma_job *job, uint32_t index)
{
    return ((uint32_t)(tv_digest_weight(~index) >> 16) & job->hashed_bits) | job->fixed_bits;
}

TV_HOST_DEVICE int tv_tma_job_stores(const tv_tma_job *job)
{
    return job->operation >= TV_ISSUE_STORE;
}

/* The destination of a load is the shared regions of all its CTAs, one after another. */
TV_HOST_DEVICE uint32_t tv_tma_destination_bytes(const tv_tma_job *job)
{
    return tv_tma_job_stores(job) ? job->global_bytes : job->ctas * job->shared_bytes;
}

#endif
