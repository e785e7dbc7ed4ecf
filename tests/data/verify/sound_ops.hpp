// Right ops with their traits. tests/verify/slips.c spoils one of them at a time.
namespace cute {
namespace GMMA {
enum class Major { K = 0, MN = 1 };
enum class ScaleIn { Neg = -1, One = 1 };
template <Major> struct smem_desc {};
}

template <GMMA::Major major_a, GMMA::Major major_b, GMMA::ScaleIn sign>
struct Warpgroup {
  using DRegisters = void;
  using ARegisters = uint64_t[1];
  using BRegisters = uint64_t[1];
  using CRegisters = float[4];
  static void fma(uint64_t a, uint64_t b, float& d0, float& d1, float& d2, float& d3, int adds) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %6, 0;"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, p, %7, 1, %8, %9; }"
                 : "+f"(d0), "+f"(d1), "+f"(d2), "+f"(d3)
                 : "l"(a), "l"(b), "r"(adds), "n"(int(sign)), "n"(int(major_a)), "n"(int(major_b)));
  }
};

template <GMMA::Major major_a, GMMA::Major major_b, GMMA::ScaleIn sign>
struct MMA_Traits<Warpgroup<major_a, major_b, sign>> {
  using ValTypeD = float;
  using ValTypeA = half_t;
  using ValTypeB = half_t;
  using ValTypeC = float;
  using FrgTypeA = GMMA::smem_desc<major_a>;
  using FrgTypeB = GMMA::smem_desc<major_b>;
  using Shape_MNK = Shape<_64,_8,_16>;
  using ThrID = Layout<_128>;
  using ALayout = Layout<Shape<_128,_1024>, Stride<_0,_1>>;
  using BLayout = Layout<Shape<_128,_128>, Stride<_0,_1>>;
  using CLayout = Layout<Shape<Shape<_4,_8,_4>,Shape<_2,_2>>, Stride<Stride<_128,_1,_16>,Stride<_64,_8>>>;
};

struct Dot {
  using DRegisters = int[1];
  using ARegisters = uint32_t[1];
  using BRegisters = uint32_t[1];
  using CRegisters = int[1];
  static void fma(int& d, uint32_t const& a, uint32_t const& b, int const& c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    asm("dp4a.s32.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c));
#endif
  }
};

template <> struct MMA_Traits<Dot> {
  using ValTypeD = int;
  using ValTypeA = int8_t;
  using ValTypeB = int8_t;
  using ValTypeC = int;
  using Shape_MNK = Shape<_1,_1,_4>;
  using ThrID = Layout<_1>;
  using ALayout = Layout<Shape<_1,_4>>;
  using BLayout = Layout<Shape<_1,_4>>;
  using CLayout = Layout<Shape<_1,_1>>;
};

namespace UMMA {
using Major = GMMA::Major;
template <Major> struct smem_desc {};
enum class TmemAllocMode { Interleaved, NonInterleaved };
template <class Value, class Storage, int CTAs, TmemAllocMode> struct tmem_frg {};
}

struct Blackwell {
  using DRegisters = void;
  using ARegisters = uint64_t[1];
  using BRegisters = uint64_t[1];
  using CRegisters = uint32_t[1];
  static void fma(uint64_t a, uint64_t b, uint32_t c, uint32_t keeps, uint64_t idesc) {
    if (elect_one_sync())
      asm volatile("{ .reg .pred q; setp.ne.b32 q, %4, 0;"
                   "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, {%5,%5,%5,%5}, q; }"
                   :: "r"(c), "l"(a), "l"(b), "r"(uint32_t(idesc >> 32)), "r"(keeps), "r"(0));
  }
};

template <> struct MMA_Traits<Blackwell> {
  using ValTypeD = float;
  using ValTypeA = half_t;
  using ValTypeB = half_t;
  using ValTypeC = float;
  using FrgTypeA = UMMA::smem_desc<UMMA::Major::K>;
  using FrgTypeB = UMMA::smem_desc<UMMA::Major::K>;
  using FrgTypeC = UMMA::tmem_frg<float, uint32_t, 1, UMMA::TmemAllocMode::Interleaved>;
  using Shape_MNK = Shape<_128,_8,_16>;
  using ThrID = Layout<_1>;
  using ALayout = Layout<Shape<_1,_2048>>;
  using BLayout = Layout<Shape<_1,_128>>;
  using CLayout = Layout<Shape<_1,_1024>>;
  uint64_t idesc = make_instr_desc<half_t, half_t, float, 128, 8, UMMA::Major::K, UMMA::Major::K>();

  template <class Acc, class Desc>
  friend void mma_unpack(MMA_Traits const& traits, Acc& D, Desc const& A, Desc const& B, Acc const& C) {
    uint64_t first = A[0], second = B[0];
    Blackwell::fma(first, second, raw_pointer_cast(D.data()), 1, traits.idesc);
  }
};

struct Moves128 {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1,_128>>;
  using DstLayout = SrcLayout;
  using RefLayout = SrcLayout;
};

struct Async {
  using SRegisters = uint128_t[1];
  using DRegisters = uint128_t[1];
  static void copy(uint128_t const& from, uint128_t& to) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], %2;"
                 :: "r"(cast_smem_ptr_to_uint(&to)), "l"(&from), "n"(16));
  }
};
template <> struct Copy_Traits<Async> : Moves128 {};

struct Store {
  using SRegisters = uint64_t[2];
  using DRegisters = uint128_t[1];
  static void copy(uint64_t const& x, uint64_t const& y, uint128_t& to) {
    asm volatile("st.global.v2.b64 [%0], {%1,%2};" :: "l"(&to), "l"(x), "l"(y));
  }
};
template <> struct Copy_Traits<Store> : Moves128 {};

struct TmaStore {
  static void copy(void const* map, void const* from, int const& x, int const& y) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2,%3}], [%1];"
                 :: "l"(map), "r"(cast_smem_ptr_to_uint(from)), "r"(x), "r"(y));
  }
};

template <> struct Copy_Traits<TmaStore> : Moves128 {
  void const* map;

  template <class Src, class Dst>
  friend void copy_unpack(Copy_Traits const& traits, Src const& src, Dst& dst) {
    TmaStore::copy(traits.map, raw_pointer_cast(src.data()), get<0>(dst(0)), get<1>(dst(0)));
  }
};
}
