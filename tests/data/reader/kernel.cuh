#pragma once
#include <cute/layout.hpp>

template <int Rows>
struct Kernel {
  using Tile = cute::Layout<cute::Shape<cute::Int<Rows>, cute::_32>>;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  static constexpr int stages = 3;
#else
  static constexpr int stages = 2;
#endif
};
