// Ops that go wrong in each way that probing must survive, and one that does not.
#pragma once

#include <cassert>
#include <string>
#include <type_traits>

#include "prelude.hpp"

namespace cute {

inline std::string host_only() { return "no op uses this"; }

struct OneWord {
  using SRegisters = uint32_t[1];
  using DRegisters = uint32_t[1];
};

struct Misspelt : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) { dst = no_such_function(src); }
};

struct BadAssembly : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    asm volatile("no_such_opcode.b32 %0, %1;" : "=r"(dst) : "r"(src));
  }
};

struct Misaligned : OneWord {
  DEVICE static void copy(uint32_t const& gmem_src, uint32_t& dst) {
    asm volatile("ld.global.b32 %0, [%1 + 1];" : "=r"(dst) : "l"(&gmem_src));
  }
};

struct Asserts : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    assert(threadIdx.x > 40 && "not for this card");
    dst = src >> 0;
  }
};

struct Hangs : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    while (clock64() >= 0)
      dst = src;
  }
};

struct Adds : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    asm volatile("red.global.add.u32 [%0], %1;" ::"l"(&dst), "r"(src) : "memory");
  }
};

struct WritesBeyond : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    asm volatile("st.global.v2.b32 [%0], {%1, %1};" ::"l"(&dst), "r"(src) : "memory");
  }
};

struct Unclear : OneWord {
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {
    if (__isShared(&src))
      asm volatile("ld.shared.b32 %0, [%1];" : "=r"(dst) : "r"(uint32_t(in_window(&src))));
    else
      asm volatile("ld.global.b32 %0, [%1];" : "=r"(dst) : "l"(&src));
  }
  DEVICE static size_t in_window(void const* p) { return __cvta_generic_to_shared(p); }
};

struct Sound : OneWord {
  static_assert(std::is_same<uint32_t, std::uint32_t>::value);
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) { dst = __brev(__brev(src)); }
};

struct InOrder {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, _32>>;
  using DstLayout = SrcLayout;
  using RefLayout = SrcLayout;
};

template <> struct Copy_Traits<Misspelt> : InOrder {};
template <> struct Copy_Traits<BadAssembly> : InOrder {};
template <> struct Copy_Traits<Misaligned> : InOrder {};
template <> struct Copy_Traits<Asserts> : InOrder {};
template <> struct Copy_Traits<Hangs> : InOrder {};
template <> struct Copy_Traits<Adds> : InOrder {};
template <> struct Copy_Traits<WritesBeyond> : InOrder {};
template <> struct Copy_Traits<Unclear> : InOrder {};
template <> struct Copy_Traits<Sound> : InOrder {};

} // namespace cute
