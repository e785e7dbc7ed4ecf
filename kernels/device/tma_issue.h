/* One TMA instruction of any rank, for device code. The host needs only the types. */
#ifndef TV_KERNELS_DEVICE_TMA_ISSUE_H
#define TV_KERNELS_DEVICE_TMA_ISSUE_H

#include "jobs.h"

#define TV_TENSOR_MAP_BYTES 128U

/* The reductions are in the order of tv_tma_reductions. */
enum {
    TV_ISSUE_LOAD,
    TV_ISSUE_MULTICAST,
    TV_ISSUE_STORE,
    TV_ISSUE_ADD,
    TV_ISSUE_MIN,
    TV_ISSUE_MAX,
    TV_ISSUE_INC,
    TV_ISSUE_DEC,
    TV_ISSUE_AND,
    TV_ISSUE_OR,
    TV_ISSUE_XOR
};

typedef struct {
    int32_t at[5];
    uint32_t start; /* in bytes from the base of the buffer */
} tv_issued_box;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900

#define TV_PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define TV_BARRIER_TIMEOUT 200000000 /* in clock cycles */

/* The operands are the map, the address, the barrier, the mask, and then the coordinates. */
#define TV_BULK_LOAD(rank) \
    "cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes"
#define TV_LOAD(op, rank, at) TV_BULK_LOAD(rank) " [%1], [%0, {" at "}], [%2];"
#define TV_MULTICAST(op, rank, at) \
    TV_BULK_LOAD(rank) ".multicast::cluster [%1], [%0, {" at "}], [%2], %3;"
#define TV_STORE(op, rank, at) \
    "cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%0, {" at "}], [%1];"
#define TV_REDUCE(op, rank, at)                                                           \
    "cp.reduce.async.bulk.tensor." rank ".global.shared::cta." op ".bulk_group [%0, {" at \
    "}], [%1];"
#define TV_OPERANDS                                                                             \
    "l"(map), "r"(buffer + box.start), "r"(barrier), "h"(mask), "r"(box.at[0]), "r"(box.at[1]), \
        "r"(box.at[2]), "r"(box.at[3]), "r"(box.at[4])
#define TV_ISSUE_CASE(operation, FORM, op)                                \
    case operation:                                                       \
        if (rank == 1)                                                    \
            TV_PTX(FORM(op, "1d", "%4") : : TV_OPERANDS);                 \
        else if (rank == 2)                                               \
            TV_PTX(FORM(op, "2d", "%4, %5") : : TV_OPERANDS);             \
        else if (rank == 3)                                               \
            TV_PTX(FORM(op, "3d", "%4, %5, %6") : : TV_OPERANDS);         \
        else if (rank == 4)                                               \
            TV_PTX(FORM(op, "4d", "%4, %5, %6, %7") : : TV_OPERANDS);     \
        else                                                              \
            TV_PTX(FORM(op, "5d", "%4, %5, %6, %7, %8") : : TV_OPERANDS); \
        break;

/* `buffer` and `barrier` are shared-memory addresses, and `mask` has the CTAs of a multicast. */
static __device__ void tv_issue_box(uint32_t operation, uint32_t rank, const void *map,
                                    tv_issued_box box, unsigned buffer, unsigned barrier,
                                    unsigned short mask)
{
    switch (operation) {
        TV_ISSUE_CASE(TV_ISSUE_LOAD, TV_LOAD, "")
        TV_ISSUE_CASE(TV_ISSUE_MULTICAST, TV_MULTICAST, "")
        TV_ISSUE_CASE(TV_ISSUE_STORE, TV_STORE, "")
        TV_ISSUE_CASE(TV_ISSUE_ADD, TV_REDUCE, "add")
        TV_ISSUE_CASE(TV_ISSUE_MIN, TV_REDUCE, "min")
        TV_ISSUE_CASE(TV_ISSUE_MAX, TV_REDUCE, "max")
        TV_ISSUE_CASE(TV_ISSUE_INC, TV_REDUCE, "inc")
        TV_ISSUE_CASE(TV_ISSUE_DEC, TV_REDUCE, "dec")
        TV_ISSUE_CASE(TV_ISSUE_AND, TV_REDUCE, "and")
        TV_ISSUE_CASE(TV_ISSUE_OR, TV_REDUCE, "or")
        TV_ISSUE_CASE(TV_ISSUE_XOR, TV_REDUCE, "xor")
    }
}

/* Call this before the first use of a map: an earlier one at its address may still be cached. */
static __device__ void tv_acquire_map(const void *map)
{
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
    TV_PTX("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" : : "l"(map));
#endif
}

/* Makes a barrier that completes once this many bytes have been loaded. */
static __device__ void tv_expect_bytes(unsigned barrier, uint32_t bytes)
{
    TV_PTX("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" : : "r"(barrier));
    TV_PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(barrier), "r"(bytes));
}

/* False if the barrier timed out. */
static __device__ bool tv_wait_for_loads(unsigned barrier)
{
    unsigned done = 0;
    for (long long start = clock64(); !done && clock64() - start < TV_BARRIER_TIMEOUT;)
        TV_PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; "
               "selp.u32 %0, 1, 0, p; }"
               : "=r"(done)
               : "r"(barrier));
    return done;
}

static __device__ void tv_wait_for_stores()
{
    TV_PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; fence.proxy.async;" : :);
}

#endif

#endif
