/* Runs the copies in the file COPIES, which campaign.c prints, as CuTe kernels. Regions, tags and
 * digests are those of a job, so an equal digest means that every byte is where tvcheck puts it. */
#include "../../kernels/device/jobs.h"

#include <cstdio>
#include <cute/tensor.hpp>
#include <vector>

using namespace cute;

template <int Space, class TensorLayout, bool Guarded> struct Side {
    static constexpr int space = Space;
    static constexpr bool guarded = Guarded;
    using layout = TensorLayout;
    int64_t origin;
    uint32_t bytes, extent[2];
};

static __device__ void move_bytes(void *to, const void *from, uint32_t bytes)
{
    for (uint32_t i = threadIdx.x; to != from && i < bytes; i += blockDim.x)
        static_cast<char *>(to)[i] = static_cast<const char *>(from)[i];
    __syncthreads();
}

/* One thread's partition of a side. In registers it is a fragment, filled from the region. */
template <class T, class E, class Partition>
__device__ auto partition_of(E side, char *region, Partition partition)
{
    void *base = region + side.origin;
    if constexpr (E::space == TV_JOB_SHARED) {
        return partition(make_tensor(make_smem_ptr<T>(base), typename E::layout{}));
    } else if constexpr (E::space == TV_JOB_GLOBAL) {
        return partition(make_tensor(make_gmem_ptr<T>(base), typename E::layout{}));
    } else {
        auto fragment = make_tensor<T>(shape(partition(make_tensor<T>(typename E::layout{}))));
        size_t bytes = size(fragment) * sizeof_bits_v<T> / 8;
        memcpy(raw_pointer_cast(fragment.data()), region + side.origin + threadIdx.x * bytes,
               bytes);
        return fragment;
    }
}

template <class E, class Partition> __device__ auto predicates_of(E side, Partition partition)
{
    auto coordinates = partition(make_identity_tensor(product_each(shape(typename E::layout{}))));
    auto in_bounds = make_tensor<bool>(shape(coordinates));
    for (int i = 0; i < size(in_bounds); i++)
        in_bounds(i) =
            get<0>(coordinates(i)) < side.extent[0] && get<1>(coordinates(i)) < side.extent[1];
    return in_bounds;
}

template <class Tiled, class Src, class Dst>
__global__ void __launch_bounds__(decltype(size(Tiled{}))::value)
    run(Src src, Dst dst, char *in, char *out)
{
    using T = typename Tiled::ValType;
    extern __shared__ __align__(128) char shared[];
    char *from = Src::space == TV_JOB_SHARED ? shared : in;
    char *to = Dst::space == TV_JOB_SHARED ? shared + round_up(src.bytes, 128) : out;
    move_bytes(from, in, src.bytes);
    move_bytes(to, out, dst.bytes);

    auto thread = Tiled{}.get_slice(threadIdx.x);
    auto partition_S = [&](auto &&tensor) { return thread.partition_S(tensor); };
    auto partition_D = [&](auto &&tensor) { return thread.partition_D(tensor); };
    auto S = partition_of<T>(src, from, partition_S);
    auto D = partition_of<T>(dst, to, partition_D);
    if constexpr (Src::guarded)
        copy_if(Tiled{}, predicates_of(src, partition_S), S, D);
    else if constexpr (Dst::guarded)
        copy_if(Tiled{}, predicates_of(dst, partition_D), S, D);
    else
        copy(Tiled{}, S, D);
    cp_async_fence();
    cp_async_wait<0>();

    if constexpr (Dst::space == TV_JOB_REGISTERS) {
        size_t bytes = size(D) * sizeof_bits_v<T> / 8;
        memcpy(to + dst.origin + threadIdx.x * bytes, raw_pointer_cast(D.data()), bytes);
    }
    __syncthreads();
    move_bytes(out, to, dst.bytes);
}

template <class Tiled, class Src, class Dst>
void compare(long number, uint64_t expected, Tiled tiled, Src src, Dst dst)
{
    std::vector<uint32_t> source(src.bytes / 4), result(dst.bytes / 4);
    char *in, *out;
    cudaMalloc(&in, src.bytes);
    cudaMalloc(&out, dst.bytes);
    uint64_t digest = 0;
    for (uint32_t round = 0; round < TV_JOB_ROUNDS; round++) {
        for (uint32_t i = 0; i < source.size(); i++)
            source[i] = tv_source_word(4 * i, round);
        cudaMemcpy(in, source.data(), src.bytes, cudaMemcpyHostToDevice);
        cudaMemset(out, 0xFF, dst.bytes);
        run<Tiled><<<1, int(size(tiled)), src.bytes + dst.bytes + 128>>>(src, dst, in, out);
        cudaMemcpy(result.data(), out, dst.bytes, cudaMemcpyDeviceToHost);
        for (uint32_t i = 0; i < result.size(); i++)
            digest += tv_word_digest(result[i], 4 * i, round);
    }
    cudaError_t error = cudaGetLastError();
    printf("%ld %s\n", number,
           error                ? cudaGetErrorName(error)
           : digest == expected ? "same"
                                : "differs");
    cudaFree(in);
    cudaFree(out);
}

int main()
{
#include COPIES
}
