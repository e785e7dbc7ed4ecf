/* Runs the jobs of jobs.h, one in each block. */
#include "copies.h"

/* `digests` starts as zeros. If `images` is not NULL, there is one job, and its destination
 * region is copied there after each round. */
extern "C" __global__ void __launch_bounds__(TV_JOB_THREADS)
    run_jobs(const tv_job *jobs, const tv_job_access *table, unsigned char *scratch,
             unsigned long long *digests, uint32_t *images)
{
    extern __shared__ __align__(128) unsigned char shared[];
    const tv_job *job = jobs + blockIdx.x;
    unsigned char *src = (job->src.space == TV_JOB_SHARED ? shared : scratch) + job->src.region;
    unsigned char *dst = (job->dst.space == TV_JOB_SHARED ? shared : scratch) + job->dst.region;
    uint32_t src_words = job->src.region_bytes / 4, dst_words = job->dst.region_bytes / 4;
    uint64_t digest = 0;
    for (uint32_t round = 0; round < TV_JOB_ROUNDS; round++) {
        for (uint32_t i = threadIdx.x; i < src_words; i += TV_JOB_THREADS)
            ((uint32_t *)src)[i] = tv_source_word(4 * i, round);
        for (uint32_t i = threadIdx.x; i < dst_words; i += TV_JOB_THREADS)
            ((uint32_t *)dst)[i] = ~TV_TAG_POISON;
        __syncthreads();
        copy(job, table, src, dst);
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < dst_words; i += TV_JOB_THREADS) {
            uint32_t word = ((const uint32_t *)dst)[i];
            digest += tv_word_digest(word, 4 * i, round);
            if (images)
                images[round * dst_words + i] = word;
        }
    }
    atomicAdd(digests + blockIdx.x, digest);
}
