/* The kernel around a TMA or bulk op's own copy(), and what its host tells it. This file is C for
 * the host, and also goes into the generated probes.
 *
 * It runs as a cluster of two blocks of one thread. The first calls copy(). A multicast is sent to
 * the second block alone, so that only the right mask makes it arrive. */
#ifndef TV_KERNELS_DEVICE_TMA_PROBE_CUH
#define TV_KERNELS_DEVICE_TMA_PROBE_CUH

enum {
    TV_TMA_PROBE_BLOCKS = 2,
    TV_TMA_PROBE_GUARD = 32,       /* words before the buffer, and at least so many after it */
    TV_TMA_PROBE_MOST_WORDS = 256, /* of the buffer */
    TV_TMA_PROBE_WORDS = TV_TMA_PROBE_MOST_WORDS + 2 * TV_TMA_PROBE_GUARD
};

typedef struct {
    int overload;
    int coordinates[5];
    unsigned short offsets[3], mask;
    int bytes, first_word; /* of the copy; and of the tensor, for a copy that has no descriptor */
    int loads;
    unsigned receiver;                   /* the block whose shared memory is returned */
    unsigned shared[TV_TMA_PROBE_WORDS]; /* before the copy, and then after it */
    int completed;
} tv_tma_probe_call;

#ifdef __CUDACC__

/* These stand for a pointer, or a reference, to any type. */
struct tvcheck_pointer {
    void *at;
    template <class T> __device__ operator T *() const
    {
        return (T *)at;
    }
};

struct tvcheck_reference {
    void *at;
    template <class T> __device__ operator T &() const
    {
        return *(T *)at;
    }
};

static __device__ inline void tvcheck_cluster_sync()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

static __device__ inline void tvcheck_begin_tma(const tv_tma_probe_call *call, unsigned *shared,
                                                unsigned barrier, const void *map)
{
#pragma unroll 1
    for (int i = 0; i < TV_TMA_PROBE_WORDS; i++)
        shared[i] = call->shared[i];
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;"
                 "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 "fence.proxy.async;" ::"r"(barrier),
                 "r"(call->bytes)
                 : "memory");
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
    /* The last launch's descriptor at this address may still be cached. */
    asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(map) : "memory");
#endif
    tvcheck_cluster_sync();
}

static __device__ inline void tvcheck_end_tma(tv_tma_probe_call *call, const unsigned *shared,
                                              unsigned barrier)
{
    const long long patience = 1 << 26; /* clocks */
    bool receives = blockIdx.x == call->receiver;
    unsigned done = !call->loads || !receives;
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    for (long long start = clock64(); !done && clock64() - start < patience;)
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0;"
                     "selp.b32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(barrier)
                     : "memory");
    tvcheck_cluster_sync();
#pragma unroll 1
    for (int i = 0; receives && i < TV_TMA_PROBE_WORDS; i++)
        call->shared[i] = shared[i];
    if (receives)
        call->completed = done;
}

/* The variadic arguments are a case for each overload. They may use `map`, `global`, `buffer`,
 * `barrier` and `call`. */
#define TV_TMA_PROBE(name, ...)                                                  \
    extern "C" __global__ void __cluster_dims__(TV_TMA_PROBE_BLOCKS, 1, 1)       \
        name(void *map, unsigned *tensor, tv_tma_probe_call *call)               \
    {                                                                            \
        __shared__ __align__(128) unsigned shared[TV_TMA_PROBE_WORDS];           \
        __shared__ unsigned long long barrier[1];                                \
        void *global = tensor + call->first_word;                                \
        void *buffer = shared + TV_TMA_PROBE_GUARD;                              \
        tvcheck_begin_tma(call, shared, __cvta_generic_to_shared(barrier), map); \
        switch (blockIdx.x ? -1 : call->overload) {                              \
            __VA_ARGS__                                                          \
        }                                                                        \
        tvcheck_end_tma(call, shared, __cvta_generic_to_shared(barrier));        \
    }

#endif
#endif
