// Stands for CuTe's headers, so that the ops beside it compile, and keep their entries in the
// recording, with any CUTLASS or none. Only a compiler needs to be told of these names.
#pragma once

#include <cstdint>

#define DEVICE __device__ inline

#ifdef __CUDACC_RTC__
namespace cute {
struct alignas(16) uint128_t { uint64_t low, high; };
struct _0; struct _1; struct _2; struct _4; struct _8; struct _16; struct _32; struct _64;
struct _128; struct _256; struct _1024;
template <int> struct Int;
template <class...> struct Shape;
template <class...> struct Stride;
template <class...> struct Layout;
template <class...> struct Copy_Traits;
} // namespace cute
#endif
