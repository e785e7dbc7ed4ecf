// Ops that are all an identity in one warp, for nearly all data. Their traits say that they are.
#pragma once

#include "prelude.hpp"

namespace cute {

struct Word {
  using SRegisters = uint32_t[1];
  using DRegisters = uint32_t[1];
};

struct TakesThreadForLane : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) {
    d = __shfl_xor_sync(~0u, s, threadIdx.x / 32);
  }
};

struct TakesThreadInAssembly : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) {
    uint32_t thread;
    asm("mov.u32 %0, %%tid.x;" : "=r"(thread));
    d = thread < 32 ? s : __brev(s);
  }
};

struct TakesLane : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) {
    d = __shfl_sync(~0u, s, threadIdx.x % 32);
  }
};

// Its array says that its block is one warp.
struct HasScratch : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) {
    volatile __shared__ uint32_t words[32];
    words[threadIdx.x] = s;
    d = words[threadIdx.x];
  }
};

struct LooksForOneValue : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) { d = s == 0x7f800000 ? 0x7f7fffff : s; }
};

struct LooksAtDestination : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) { d = d == 0x12345678 ? d : s; }
};

// It tests one bit at a time, which only moves that bit.
struct LooksAtEachBit : Word {
  DEVICE static void copy(uint32_t const& s, uint32_t& d) {
    asm("{ .reg .pred p, q; .reg .b32 high, low;"
        "  setp.lt.s32 p, %1, 0; selp.b32 high, 0x80000000, 0, p;"
        "  and.b32 low, %1, 1; setp.ne.u32 q, low, 0; selp.b32 low, 1, 0, q;"
        "  and.b32 %0, %1, 0x7ffffffe; or.b32 %0, %0, high; or.b32 %0, %0, low; }"
        : "=r"(d) : "r"(s));
  }
};

struct Identity {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<_32, _32>, Stride<_32, _1>>;
  using DstLayout = SrcLayout;
  using RefLayout = SrcLayout;
};

template <> struct Copy_Traits<TakesThreadForLane> : Identity {};
template <> struct Copy_Traits<TakesThreadInAssembly> : Identity {};
template <> struct Copy_Traits<TakesLane> : Identity {};
template <> struct Copy_Traits<HasScratch> : Identity {};
template <> struct Copy_Traits<LooksForOneValue> : Identity {};
template <> struct Copy_Traits<LooksAtDestination> : Identity {};
template <> struct Copy_Traits<LooksAtEachBit> : Identity {};

} // namespace cute
