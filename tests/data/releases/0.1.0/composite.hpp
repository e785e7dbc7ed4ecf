// Ops that no single instruction describes, with traits worked out from the PTX ISA.
#pragma once

#include "prelude.hpp"

#ifndef PARTNER
#define PARTNER 1
#endif

namespace cute {

DEVICE void load_two(uint128_t const& row, uint32_t& a, uint32_t& b) {
  asm volatile("ldmatrix.sync.aligned.x2.m8n8.shared.b16 {%0, %1}, [%2];"
               : "=r"(a), "=r"(b) : "r"(uint32_t(__cvta_generic_to_shared(&row))));
}

// ldmatrix, then each register takes one element of each matrix.
struct LoadZipped {
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[2];
  DEVICE static void copy(uint128_t const& row, uint32_t& first, uint32_t& second) {
    uint32_t a, b;
    load_two(row, a, b);
    first = __byte_perm(a, b, 0x5410);
    second = __byte_perm(a, b, 0x7632);
  }
};

template <>
struct Copy_Traits<LoadZipped> {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<Shape<_16, _2>, _128>, Stride<Stride<_128, _0>, _1>>;
  using DstLayout = Layout<Shape<_32, Shape<_16, _2, _2>>, Stride<_32, Stride<_1, _1024, _16>>>;
  using RefLayout = DstLayout;
};

// The same op under a wrong trait: that of its ldmatrix alone.
struct LoadZippedMisdescribed : LoadZipped {};

template <>
struct Copy_Traits<LoadZippedMisdescribed> {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<Shape<_16, _2>, _128>, Stride<Stride<_128, _0>, _1>>;
  using DstLayout = Layout<Shape<_32, Shape<_32, _2>>, Stride<_32, Stride<_1, _1024>>>;
  using RefLayout = DstLayout;
};

// Two lanes transpose their 2 x 2 registers.
struct Exchange {
  using SRegisters = uint32_t[2];
  using DRegisters = uint32_t[2];
  DEVICE static void copy(uint32_t const& a, uint32_t const& b, uint32_t& c, uint32_t& d) {
    bool upper = threadIdx.x & PARTNER;
    uint32_t got = __shfl_xor_sync(0xffffffff, upper ? a : b, PARTNER);
    c = upper ? got : a;
    d = upper ? b : got;
  }
};

template <>
struct Copy_Traits<Exchange> {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<_32, _64>, Stride<_64, _1>>;
  using DstLayout = Layout<Shape<Shape<_2, _16>, Shape<_32, _2>>,
                           Stride<Stride<_32, _128>, Stride<_1, _64>>>;
  using RefLayout = SrcLayout;
};

// Bits 1 and 2 of each nibble change places.
struct SwapInnerBits {
  using SRegisters = uint32_t[1];
  using DRegisters = uint32_t[1];
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    uint32_t differ = (src ^ (src >> 1)) & 0x22222222;
    dst = src ^ differ ^ (differ << 1);
  }
};

template <>
struct Copy_Traits<SwapInnerBits> {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, _32>>;
  using DstLayout = Layout<Shape<_1, Shape<_2, _2, _8>>, Stride<_0, Stride<_2, _1, _4>>>;
  using RefLayout = SrcLayout;
};

// Two warps transpose 8 x 8 words through shared memory.
struct TransposeWarps {
  using SRegisters = uint32_t[1];
  using DRegisters = uint32_t[1];
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    __shared__ uint32_t words[64];
    words[threadIdx.x] = src;
    __syncthreads();
    dst = words[threadIdx.x % 8 * 8 + threadIdx.x / 8];
  }
};

template <>
struct Copy_Traits<TransposeWarps> {
  using ThrID = Layout<_64>;
  using SrcLayout = Layout<Shape<_64, _32>, Stride<_32, _1>>;
  using DstLayout = Layout<Shape<Shape<_8, _8>, _32>, Stride<Stride<_256, _32>, _1>>;
  using RefLayout = SrcLayout;
};

// Four registers go to global memory, with the middle two exchanged.
struct StoreCrossed {
  using SRegisters = uint32_t[4];
  using DRegisters = uint128_t[1];
  DEVICE static void copy(uint32_t const& a, uint32_t const& b, uint32_t const& c,
                          uint32_t const& d, uint128_t& row) {
    asm volatile("st.global.v4.b32 [%0], {%1, %3, %2, %4};"
                 :: "l"(&row), "r"(a), "r"(b), "r"(c), "r"(d) : "memory");
  }
};

template <>
struct Copy_Traits<StoreCrossed> {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, Shape<_32, _2, _2>>, Stride<_0, Stride<_1, _64, _32>>>;
  using DstLayout = Layout<Shape<_1, _128>>;
  using RefLayout = SrcLayout;
};

// Not a move at all.
struct Converts {
  using SRegisters = float[1];
  using DRegisters = int32_t[1];
  DEVICE static void copy(float const& src, int32_t& dst) { dst = __float2int_rn(src); }
};

template <>
struct Copy_Traits<Converts> {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, _32>>;
  using DstLayout = SrcLayout;
  using RefLayout = SrcLayout;
};

} // namespace cute
