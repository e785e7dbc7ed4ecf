/* Runs the TMA copies of tma_jobs.h, one in each cluster. The GPU computes every address from the
 * tensor map that the driver encoded. */
#include "tma_jobs.h"

#if __CUDA_ARCH__ >= 900

/* The words of a region that one thread takes: every `step`-th, from `first`. */
struct word_range {
    uint32_t first, step;
};

static __device__ void fill(const tv_tma_job &job, uint32_t *region, uint32_t bytes, bool source,
                            word_range range)
{
    for (uint32_t i = range.first; i < bytes / 4; i += range.step)
        region[i] = source ? tv_tma_source_word(&job, i) : TV_TMA_POISON;
}

/* Afterwards each thread and each TMA instruction of the cluster sees all earlier writes. */
static __device__ void synchronize()
{
    __threadfence();
    TV_PTX("fence.proxy.async;" : :);
    __syncthreads();
    TV_PTX("barrier.cluster.arrive; barrier.cluster.wait; fence.proxy.async;" : :);
}

/* False if the barrier timed out. */
static __device__ bool issue(const tv_tma_job &job, const void *map, const tv_issued_box *boxes,
                             unsigned buffer, unsigned barrier)
{
    tv_acquire_map(map);
    for (uint32_t i = 0; i < job.boxes; i++)
        tv_issue_box(job.operation, job.rank, map, boxes[i], buffer, barrier, (1U << job.ctas) - 1);
    if (!tv_tma_job_stores(&job))
        return tv_wait_for_loads(barrier);
    tv_wait_for_stores();
    return true;
}

#endif

/* All jobs have as many CTAs as the launch's clusters. With `image`, there is one job, and its
 * destination is copied there. */
extern "C" __global__ void run_tma_jobs(const tv_tma_job *jobs, const char *maps, char *scratch,
                                        tv_tma_outcome *outcomes, uint32_t *image,
                                        const tv_issued_box *boxes)
{
#if __CUDA_ARCH__ >= 900
    extern __shared__ __align__(16) char dynamic_shared[];
    uint32_t index = blockIdx.x / jobs->ctas, cta = blockIdx.x % jobs->ctas;
    const tv_tma_job job = jobs[index];
    bool stores = tv_tma_job_stores(&job);
    unsigned barrier = (unsigned)__cvta_generic_to_shared(dynamic_shared);
    unsigned region = (barrier + TV_TMA_REGION_ALIGN) & ~(TV_TMA_REGION_ALIGN - 1);
    uint32_t *shared = (uint32_t *)(dynamic_shared + (region - barrier));
    uint32_t *global = (uint32_t *)(scratch + job.global);
    word_range in_cta = {threadIdx.x, blockDim.x};
    word_range in_cluster = {cta * blockDim.x + threadIdx.x, job.ctas * blockDim.x};

    fill(job, shared, job.shared_bytes, stores, in_cta);
    fill(job, global, job.global_bytes, !stores, in_cluster);
    if (threadIdx.x == 0 && !stores)
        tv_expect_bytes(barrier, job.expected_bytes);
    synchronize();
    if (threadIdx.x == 0 &&
        !issue(job, maps + (size_t)index * TV_TENSOR_MAP_BYTES,
               boxes + job.first_box + cta * job.boxes, region + job.buffer, barrier))
        atomicAdd((unsigned long long *)&outcomes[index].timed_out, 1);
    synchronize();

    const volatile uint32_t *written = stores ? global : shared;
    uint32_t words = (stores ? job.global_bytes : job.shared_bytes) / 4;
    uint32_t before = stores ? 0 : cta * words;
    word_range range = stores ? in_cluster : in_cta;
    unsigned long long digest = 0;
    for (uint32_t i = range.first; i < words; i += range.step) {
        uint32_t word = written[i];
        digest += tv_digest_weight(before + i) * word;
        if (image)
            image[before + i] = word;
    }
    atomicAdd((unsigned long long *)&outcomes[index].digest, digest);
#endif
}
