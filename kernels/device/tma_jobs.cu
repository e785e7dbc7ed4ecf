/* Runs the TMA copies of tma_jobs.h, one in each block. The GPU computes every address from the
 * tensor map that the driver encoded. */
#include "tma_jobs.h"

#if __CUDA_ARCH__ >= 900

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define BARRIER_TIMEOUT 200000000 /* in clock cycles */

/* The operands are the map, the buffer, the barrier, and then the coordinates. */
#define LOAD(rank, at)                                                                  \
    "cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes" \
    " [%1], [%0, {" at "}], [%2];"
#define STORE(rank, at) \
    "cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%0, {" at "}], [%1];"
#define OPERANDS                                                                         \
    "l"(map), "r"(buffer), "r"(barrier), "r"(job.at[0]), "r"(job.at[1]), "r"(job.at[2]), \
        "r"(job.at[3]), "r"(job.at[4])
#define ISSUE(FORM)                                         \
    switch (job.rank) {                                     \
    case 1:                                                 \
        PTX(FORM("1d", "%3") : : OPERANDS);                 \
        break;                                              \
    case 2:                                                 \
        PTX(FORM("2d", "%3, %4") : : OPERANDS);             \
        break;                                              \
    case 3:                                                 \
        PTX(FORM("3d", "%3, %4, %5") : : OPERANDS);         \
        break;                                              \
    case 4:                                                 \
        PTX(FORM("4d", "%3, %4, %5, %6") : : OPERANDS);     \
        break;                                              \
    default:                                                \
        PTX(FORM("5d", "%3, %4, %5, %6, %7") : : OPERANDS); \
    }

static __device__ bool load(const tv_tma_job &job, const void *map, unsigned buffer,
                            unsigned barrier)
{
    PTX("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" : : "r"(barrier));
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
        :
        : "r"(barrier), "r"(job.expected_bytes));
    ISSUE(LOAD)
    unsigned done = 0;
    for (long long start = clock64(); !done && clock64() - start < BARRIER_TIMEOUT;)
        PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; "
            "}"
            : "=r"(done)
            : "r"(barrier));
    return done;
}

static __device__ bool store(const tv_tma_job &job, const void *map, unsigned buffer,
                             unsigned barrier)
{
    ISSUE(STORE)
    PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; fence.proxy.async;" : :);
    return true;
}

static __device__ void fill(uint32_t *region, uint32_t bytes, bool source)
{
    for (uint32_t i = threadIdx.x; i < bytes / 4; i += blockDim.x)
        region[i] = source ? tv_tma_source_word(i) : TV_TMA_POISON;
}

#endif

/* With `image`, there is one job, and its destination's region is copied there. */
extern "C" __global__ void run_tma_jobs(const tv_tma_job *jobs, const char *maps, char *scratch,
                                        tv_tma_outcome *outcomes, uint32_t *image)
{
#if __CUDA_ARCH__ >= 900
    extern __shared__ __align__(16) char dynamic_shared[];
    const tv_tma_job job = jobs[blockIdx.x];
    const void *map = maps + (size_t)blockIdx.x * TV_TENSOR_MAP_BYTES;
    unsigned barrier = (unsigned)__cvta_generic_to_shared(dynamic_shared);
    unsigned region = (barrier + TV_TMA_REGION_ALIGN) & ~(TV_TMA_REGION_ALIGN - 1);
    uint32_t *shared = (uint32_t *)(dynamic_shared + (region - barrier));
    uint32_t *global = (uint32_t *)(scratch + job.global);

    fill(shared, job.shared_bytes, job.store);
    fill(global, job.global_bytes, !job.store);
    __threadfence();
    PTX("fence.proxy.async;" : :);
    __syncthreads();
    if (threadIdx.x == 0) {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
        /* The last batch's descriptor at this address may still be cached. */
        PTX("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" : : "l"(map));
#endif
        outcomes[blockIdx.x].completed =
            (job.store ? store : load)(job, map, region + job.buffer, barrier);
    }
    __syncthreads();

    const volatile uint32_t *written = job.store ? global : shared;
    uint32_t words = (job.store ? job.global_bytes : job.shared_bytes) / 4;
    unsigned long long digest = 0;
    for (uint32_t i = threadIdx.x; i < words; i += blockDim.x) {
        uint32_t word = written[i];
        digest += tv_digest_weight(i) * word;
        if (image)
            image[i] = word;
    }
    atomicAdd((unsigned long long *)&outcomes[blockIdx.x].digest, digest);
#endif
}
