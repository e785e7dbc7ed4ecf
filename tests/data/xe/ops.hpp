// Xe 2D block ops, in the style of sycl-tla.
#pragma once

struct TwoBlocks {
  using BlockShape = Shape<_4, _32>;

  template <class T>
  static void copy(const void *base, int width, int height, int pitch, coord_t at, T *to) {
#if defined(__SYCL_DEVICE_ONLY__)
    detail::XeSubgroup2DBlockLoad<2, 16, 4, 2>{}(base, width, height, pitch, at, to);
#else
    CUTE_INVALID_CONTROL_PATH("needs Xe");
#endif
  }
};

// Its prefetch covers half of the rows.
struct XE_2D_U16x16x32_LD_N {
  using BlockShape = Shape<_16, _32>;

  template <class T>
  static void copy(const void *base, int width, int height, int pitch, coord_t at, T *to) {
    *reinterpret_cast<ushort32 *>(to) = __builtin_IB_subgroup_block_read_flat_u16_m16k16v2(
        (intptr_t)(base), width - 1, height - 1, pitch - 1, at);
  }

  struct PREFETCH {
    static void copy(const void *base, int width, int height, int pitch, coord_t at) {
      intel_sub_group_2d_block_prefetch_16b_8r16x2c((void *)base, width, height, pitch, at);
    }
  };
};

// By its name this would be one block, 32 bytes wide.
struct XE_2D_U8x8x32_LD_N {
  using BlockShape = Shape<_8, _32>;

  static void copy(const void *base, int width, int height, int pitch, coord_t at, uint8_t *to) {
    __spirv_Subgroup2DBlockLoadINTEL(1, 16, 8, 2, base, width, height, pitch, at, to);
  }
};
