/* How a probe kernel and its host share memory. This file is C for the host, and also goes into
 * the built-in kernels and into those generated for users' ops.
 *
 * A probe is `extern "C" __global__ void probe(unsigned char *in, unsigned char *out)`. Each block
 * runs the op once. Each thread of each block has a cell in `in`, which starts with its source
 * operand, and one in `out`, which starts with its destination operand. The
 * rest of a cell is a guard, so an op that accesses a wrong address cannot hit a neighbour's
 * operand and appear correct. */
#ifndef TV_KERNELS_DEVICE_CELLS_H
#define TV_KERNELS_DEVICE_CELLS_H

#define TV_CELL_BYTES(operand_bytes) (((operand_bytes) + 15) / 16 * 32)

#ifdef __CUDACC__

#define TV_CELL(buffer, bytes) \
    ((buffer) + (blockIdx.x * blockDim.x + threadIdx.x) * TV_CELL_BYTES(bytes))

#define TV_MOVE(to, from, bytes) \
    memcpy(__builtin_assume_aligned(to, 16), __builtin_assume_aligned(from, 16), bytes)

/* TV_OPEN_space declares `name`, which points to this thread's operand in that space.
 * TV_CLOSE_space puts it back in its cell. */

#define TV_OPEN_GLOBAL(name, buffer, bytes, threads) void *name = TV_CELL(buffer, bytes)
#define TV_CLOSE_GLOBAL(name, buffer, bytes)

#define TV_OPEN_REGISTERS(name, buffer, bytes, threads)                \
    __align__(32) unsigned char name##_held[TV_CELL_BYTES(bytes) / 2]; \
    void *name = name##_held;                                          \
    TV_MOVE(name, TV_CELL(buffer, bytes), sizeof name##_held)
#define TV_CLOSE_REGISTERS(name, buffer, bytes) \
    TV_MOVE(TV_CELL(buffer, bytes), name, sizeof name##_held)

#define TV_OPEN_SHARED(name, buffer, bytes, threads)                                     \
    __shared__ __align__(128) unsigned char name##_cells[threads][TV_CELL_BYTES(bytes)]; \
    void *name = name##_cells[threadIdx.x];                                              \
    TV_MOVE(name, TV_CELL(buffer, bytes), TV_CELL_BYTES(bytes));                         \
    __syncthreads()
#define TV_CLOSE_SHARED(name, buffer, bytes) \
    TV_WAIT_FOR_CP_ASYNC();                  \
    __syncthreads();                         \
    TV_MOVE(TV_CELL(buffer, bytes), name, TV_CELL_BYTES(bytes))

#if __CUDA_ARCH__ >= 800
#define TV_WAIT_FOR_CP_ASYNC() asm volatile("cp.async.wait_all;" ::: "memory")
#else
#define TV_WAIT_FOR_CP_ASYNC()
#endif

/* The kernel `name`, whose body is the variadic arguments. It may use the pointers `src` and `dst`.
 */
#define TV_PROBE(name, threads, from, src_bytes, to, dst_bytes, ...)       \
    extern "C" __global__ void name(unsigned char *in, unsigned char *out) \
    {                                                                      \
        TV_OPEN_##from(src, in, src_bytes, threads);                       \
        TV_OPEN_##to(dst, out, dst_bytes, threads);                        \
        __VA_ARGS__;                                                       \
        TV_CLOSE_##to(dst, out, dst_bytes);                                \
    }

/* --- An MMA's probe, whose frame is described in kernels/mma_probe.h --- */

template <class Registers> struct tvcheck_registers {
    Registers at;
};

/* It stands for a last argument of any type, such as wgmma's ScaleOut::One. */
struct tvcheck_one {
    template <class T> __device__ operator T() const
    {
        return T(1);
    }
};

#define TV_LOAD(name, Registers, cells, bytes)                                     \
    static_assert(sizeof(Registers) == bytes,                                      \
                  "the compiler and tvcheck differ on the size of the registers"); \
    auto name = ((const tvcheck_registers<Registers> *)(cells))[threadIdx.x]
#define TV_STORE(name, cells) ((decltype(name) *)(cells))[threadIdx.x] = name;

/* It declares `tile_address`, which is in the unit of a descriptor. */
#define TV_OPEN_TILE(from, bytes, align)                                                          \
    __shared__ __align__(align)                                                                   \
    uint4 tile[bytes / 16];                                                                       \
    _Pragma("unroll 1") for (unsigned i = threadIdx.x; i < bytes / 16; i += blockDim.x) tile[i] = \
        ((const uint4 *)(from))[i];                                                               \
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");                                  \
    __syncthreads();                                                                              \
    unsigned tile_address = ((unsigned)__cvta_generic_to_shared(tile) & 0x3FFFF) >> 4

#define TV_BEGIN_WGMMA() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
#define TV_END_WGMMA() \
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory")

#define TV_MMA_PROBE(name, threads, in_bytes, out_bytes, ...) \
    extern "C" __global__ void __launch_bounds__(threads)     \
        name(unsigned char *in, unsigned char *out)           \
    {                                                         \
        in += blockIdx.x * in_bytes;                          \
        out += blockIdx.x * out_bytes;                        \
        __VA_ARGS__                                           \
    }

#endif
#endif
