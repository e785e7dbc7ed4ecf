// Two ops that have no traits yet, for new-trait.md.
#pragma once

#include <cute/atom/copy_traits.hpp>

namespace cute {

// One instruction.
struct LoadTransposed {
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[2];
  CUTE_DEVICE static void copy(uint128_t const& smem_row, uint32_t& a, uint32_t& b) {
    uint32_t address = cast_smem_ptr_to_uint(&smem_row);
    asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b) : "r"(address));
  }
};

// The same load, and then each register takes one element of each matrix.
struct LoadAndZip {
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[2];
  CUTE_DEVICE static void copy(uint128_t const& smem_row, uint32_t& first, uint32_t& second) {
    uint32_t a, b;
    LoadTransposed::copy(smem_row, a, b);
    first = __byte_perm(a, b, 0x5410);
    second = __byte_perm(a, b, 0x7632);
  }
};

} // namespace cute
