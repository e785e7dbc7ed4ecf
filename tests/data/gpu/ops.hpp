// Ops that no single instruction describes, with traits worked out from the PTX ISA.
#pragma once

#include <cute/arch/copy_sm75.hpp>
#include <cute/atom/copy_traits.hpp>

#ifndef PARTNER
#define PARTNER 1
#endif

namespace cute {

CUTE_DEVICE uint32_t swap_halves(uint32_t word) { return __byte_perm(word, 0, 0x1032); }

// ldmatrix, then the two elements of each register change places.
struct LoadSwapped {
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[1];
  CUTE_DEVICE static void copy(uint128_t const& row, uint32_t& dst) {
    uint32_t loaded;
    SM75_U32x1_LDSM_N::copy(row, loaded);
    dst = swap_halves(loaded);
  }
};

template <>
struct Copy_Traits<LoadSwapped> {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<Shape<_8, _4>, Shape<_16, _2, _4>>,
                           Stride<Stride<_128, _0>, Stride<_2, _1, _32>>>;
  using DstLayout = Layout<Shape<_32, Shape<_16, _2>>, Stride<_32, Stride<_2, _1>>>; // wrong
  using RefLayout = DstLayout;
};

// Two lanes transpose their 2 x 2 registers.
struct Exchange {
  using SRegisters = uint32_t[2];
  using DRegisters = uint32_t[2];
  CUTE_DEVICE static void copy(uint32_t const& a, uint32_t const& b, uint32_t& c, uint32_t& d) {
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
  CUTE_DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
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

} // namespace cute
