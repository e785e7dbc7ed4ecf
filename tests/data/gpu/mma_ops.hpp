// MMA ops for the tests of --gpu, --emulate and --replay. mma_ops.rec is their recording.
#pragma once

#include "prelude.hpp"

namespace cute {

#ifdef __CUDACC_RTC__
struct half_t;
struct bfloat16_t;
struct _512;
template <int, class> struct sparse_elem;
template <class...> struct MMA_Traits;
#endif

DEVICE void mma_k8(float (&d)[4], uint32_t a0, uint32_t a1, uint32_t b) {
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a0), "r"(a1), "r"(b));
}

// A K of 16, from two instructions. Unlike m16n8k16, it has both halves of a row before the next row.
struct TwoSteps {
  using DRegisters = float[4];
  using ARegisters = uint32_t[4];
  using BRegisters = uint32_t[2];
  using CRegisters = float[4];
  DEVICE static void fma(float& d0, float& d1, float& d2, float& d3,
                         uint32_t const& a0, uint32_t const& a1, uint32_t const& a2, uint32_t const& a3,
                         uint32_t const& b0, uint32_t const& b1,
                         float const& c0, float const& c1, float const& c2, float const& c3) {
    float sums[4] = {c0, c1, c2, c3};
    mma_k8(sums, a0, a2, b0);
    mma_k8(sums, a1, a3, b1);
    d0 = sums[0]; d1 = sums[1]; d2 = sums[2]; d3 = sums[3];
  }
};

struct HalfTraits {
  using ValTypeD = float;
  using ValTypeA = half_t;
  using ValTypeB = half_t;
  using ValTypeC = float;
  using Shape_MNK = Shape<_16,_8,_16>;
  using ThrID = Layout<_32>;
  using ALayout = Layout<Shape<Shape<_4,_8>,Shape<_2,_2,_2>>, Stride<Stride<_32,_1>,Stride<_16,_128,_8>>>;
  using BLayout = Layout<Shape<Shape<_4,_8>,Shape<_2,_2>>, Stride<Stride<_16,_1>,Stride<_8,_64>>>;
  using CLayout = Layout<Shape<Shape<_4,_8>,Shape<_2,_2>>, Stride<Stride<_32,_1>,Stride<_16,_8>>>;
};

template <> struct MMA_Traits<TwoSteps> : HalfTraits {};

// Wrong: it has the A of m16n8k16.
struct TwoStepsMisdescribed : TwoSteps {};
template <> struct MMA_Traits<TwoStepsMisdescribed> : HalfTraits {
  using ALayout = Layout<Shape<Shape<_4,_8>,Shape<_2,_2,_2>>, Stride<Stride<_32,_1>,Stride<_16,_8,_128>>>;
};

// Wrong: the op multiplies f16.
struct TwoStepsMistyped : TwoSteps {};
template <> struct MMA_Traits<TwoStepsMistyped> : HalfTraits {
  using ValTypeA = bfloat16_t;
  using ValTypeB = bfloat16_t;
};

// One thread's dot product of eight bytes.
struct Dot8 {
  using DRegisters = int32_t[1];
  using ARegisters = uint32_t[2];
  using BRegisters = uint32_t[2];
  using CRegisters = int32_t[1];
  DEVICE static void fma(int32_t& d, uint32_t const& a0, uint32_t const& a1,
                         uint32_t const& b0, uint32_t const& b1, int32_t const& c) {
    asm("{ .reg .s32 t; dp4a.s32.u32 t, %1, %3, %5; dp4a.s32.u32 %0, %2, %4, t; }"
        : "=r"(d) : "r"(a0), "r"(a1), "r"(b0), "r"(b1), "r"(c));
  }
};

struct DotTraits {
  using ValTypeD = int32_t;
  using ValTypeA = int8_t;
  using ValTypeB = uint8_t;
  using ValTypeC = int32_t;
  using Shape_MNK = Shape<_1,_1,_8>;
  using ThrID = Layout<_1>;
  using ALayout = Layout<Shape<_1,_8>>;
  using BLayout = Layout<Shape<_1,_8>>;
  using CLayout = Layout<Shape<_1,_1>>;
};

template <> struct MMA_Traits<Dot8> : DotTraits {};

// Wrong: there is no dp8a.
struct Dot8Invented {
  using DRegisters = int32_t[1];
  using ARegisters = uint32_t[2];
  using BRegisters = uint32_t[2];
  using CRegisters = int32_t[1];
  DEVICE static void fma(int32_t& d, uint32_t const& a0, uint32_t const& a1,
                         uint32_t const& b0, uint32_t const& b1, int32_t const& c) {
    asm("dp8a.s32.u32 %0, {%1,%2}, {%3,%4}, %5;" : "=r"(d) : "r"(a0), "r"(a1), "r"(b0), "r"(b1), "r"(c));
  }
};

template <> struct MMA_Traits<Dot8Invented> : DotTraits {};

struct Sparse {
  using DRegisters = float[4];
  using ARegisters = uint32_t[2];
  using BRegisters = uint32_t[2];
  using CRegisters = float[4];
  using ERegisters = uint32_t[1];
  DEVICE static void fma(float& d0, float& d1, float& d2, float& d3, uint32_t const& a0, uint32_t const& a1,
                         uint32_t const& b0, uint32_t const& b1,
                         float const& c0, float const& c1, float const& c2, float const& c3, uint32_t const& e) {
    asm volatile("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0,%1,%2,%3}, {%4,%5}, {%6,%7}, {%8,%9,%10,%11}, %12, 2;"
                 : "=f"(d0), "=f"(d1), "=f"(d2), "=f"(d3)
                 : "r"(a0), "r"(a1), "r"(b0), "r"(b1), "f"(c0), "f"(c1), "f"(c2), "f"(c3), "r"(e));
  }
};

template <> struct MMA_Traits<Sparse> : HalfTraits {
  using ValTypeA = sparse_elem<2, half_t>;
  using ValTypeE = sparse_elem<8, uint8_t>;
  using ALayout = Layout<Shape<Shape<_4,_8>,Shape<_4,_2>>, Stride<Stride<_64,_1>,Stride<_16,_8>>>;
  using ELayout = Layout<Shape<Shape<_4,_8>,Shape<_16,_2>>, Stride<Stride<_0,_1>,Stride<_16,_8>>>;
};

// A warpgroup's, with A in registers and a transposed B.
struct Warpgroup {
  using DRegisters = void;
  using ARegisters = uint32_t[4];
  using BRegisters = uint64_t[1];
  using CRegisters = float[4];
  DEVICE static void fma(uint32_t const& a0, uint32_t const& a1, uint32_t const& a2, uint32_t const& a3,
                         uint64_t const& b, float& d0, float& d1, float& d2, float& d3, int scale_d) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %9, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, {%4,%5,%6,%7}, %8, p, 1, 1, 1; }"
                 : "+f"(d0), "+f"(d1), "+f"(d2), "+f"(d3)
                 : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "l"(b), "r"(scale_d));
  }
};

namespace SM90::GMMA {
enum class Major { K, MN };
template <Major> struct smem_desc;
}

template <> struct MMA_Traits<Warpgroup> : HalfTraits {
  using FrgTypeB = SM90::GMMA::smem_desc<SM90::GMMA::Major::MN>;
  using Shape_MNK = Shape<_64,_8,_16>;
  using ThrID = Layout<_128>;
  using ALayout = Layout<Shape<Shape<_4,_8,_4>,Shape<_2,_2,_2>>, Stride<Stride<_128,_1,_16>,Stride<_64,_8,_512>>>;
  using BLayout = Layout<Shape<_128,Shape<_8,_16>>, Stride<_0,Stride<_1,_8>>>;
  using CLayout = Layout<Shape<Shape<_4,_8,_4>,Shape<_2,_2>>, Stride<Stride<_128,_1,_16>,Stride<_64,_8>>>;
};

} // namespace cute
