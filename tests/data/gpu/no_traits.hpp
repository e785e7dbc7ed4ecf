// Ops that have no trait.
#pragma once

#include "ops.hpp"

namespace cute {

struct TransposeAgain : TransposeWarps {};

// No layout can say this.
struct Rotates {
  using SRegisters = uint32_t[1];
  using DRegisters = uint32_t[1];
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) { dst = src >> 8 | src << 24; }
};

} // namespace cute
