/* One TMA copy for tma_jobs.cu, as the host and the device both see it. The source's region is
 * filled with words that are hashes of their positions, and the destination's with poison. */
#ifndef TV_KERNELS_DEVICE_TMA_JOBS_H
#define TV_KERNELS_DEVICE_TMA_JOBS_H

#include "jobs.h"

#define TV_TMA_JOB_THREADS 128
#define TV_TMA_POISON 0xA5A5A5A5U
#define TV_TMA_REGION_ALIGN \
    1024U /* of the shared region; also the padding that aligning it takes */
#define TV_TENSOR_MAP_BYTES 128U

typedef struct {
    uint64_t global;                     /* where its global region starts, in the scratch buffer */
    uint32_t global_bytes, shared_bytes; /* of the two regions: multiples of 16 */
    uint32_t buffer;                     /* where the box starts, in the shared region */
    uint32_t expected_bytes;             /* the transaction count of a load's barrier */
    uint32_t store, rank;
    int32_t at[5];
} tv_tma_job;

typedef struct {
    uint64_t digest;    /* the sum of tv_digest_weight(i) * word i of the destination */
    uint64_t completed; /* 0 if the barrier timed out */
} tv_tma_outcome;

/* Word `index` of the source. Read as a float it is finite, even after rounding to tf32. */
TV_HOST_DEVICE uint32_t tv_tma_source_word(uint32_t index)
{
    return (uint32_t)(tv_digest_weight(~index) >> 16) & ~(1U << 24);
}

#endif
