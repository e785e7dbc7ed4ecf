// TMA, bulk and reducing ops, each beside one that has a slip.
#pragma once

#include "prelude.hpp"

namespace cute {

DEVICE uint32_t shared(void const* pointer) { return __cvta_generic_to_shared(pointer); }

struct Load2D {
  DEVICE static void copy(void const* map, uint64_t* barrier, void* buffer, int x, int y) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%3, %4}], [%2];"
                 :: "r"(shared(buffer)), "l"(map), "r"(shared(barrier)), "r"(x), "r"(y) : "memory");
  }
};

struct Load3D {
  DEVICE static void copy(void const* map, uint64_t* barrier, void* buffer, int x, int y, int z) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%3, %4, %5}], [%2];"
                 :: "r"(shared(buffer)), "l"(map), "r"(shared(barrier)), "r"(x), "r"(y), "r"(z)
                 : "memory");
  }
};

struct TmaLoad {
  DEVICE static void copy(void const* map, uint64_t* barrier, void* buffer, int x, int y) {
    Load2D::copy(map, barrier, buffer, x, y);
  }
  DEVICE static void copy(void const* map, uint64_t* barrier, void* buffer, int x, int y, int z) {
    Load3D::copy(map, barrier, buffer, x, y, z);
  }
};

struct TmaLoadCrossed {
  DEVICE static void copy(void const* map, uint64_t* barrier, void* buffer, int x, int y) {
    Load2D::copy(map, barrier, buffer, x, y);
  }
  DEVICE static void copy(void const* map, uint64_t* barrier, void* buffer, int x, int y, int z) {
    Load3D::copy(map, barrier, buffer, x, z, y);
  }
};

struct BulkLoad {
  DEVICE static void copy(void const* source, uint64_t& barrier, void* buffer, int bytes) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :: "r"(shared(buffer)), "l"(source), "r"(bytes), "r"(shared(&barrier)) : "memory");
  }
};

struct BulkMin {
  DEVICE static void copy(void const* buffer, void* destination, int bytes) {
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.min.bf16 [%0], [%1], %2;"
                 :: "l"(destination), "r"(shared(buffer)), "r"(bytes) : "memory");
  }
};

struct BulkStoreShifted {
  DEVICE static void copy(void const* buffer, void* destination, int bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1 + 16], %2;"
                 :: "l"(destination), "r"(shared(buffer)), "r"(bytes) : "memory");
  }
};

struct TwoWords {
  using SRegisters = uint32_t[2];
  using DRegisters = uint64_t[1];
};

struct RedHalves : TwoWords {
  DEVICE static void copy(uint32_t const& a, uint32_t const& b, uint64_t& dst) {
    asm volatile("red.global.add.noftz.v2.f16x2 [%0], {%1, %2};" :: "l"(&dst), "r"(a), "r"(b) : "memory");
  }
};

struct RedCrossed : TwoWords {
  DEVICE static void copy(uint32_t const& a, uint32_t const& b, uint64_t& dst) {
    asm volatile("red.global.min.noftz.v2.bf16x2 [%0], {%2, %1};" :: "l"(&dst), "r"(a), "r"(b) : "memory");
  }
};

struct AtomicFloats : TwoWords {
  DEVICE static void copy(uint32_t const& a, uint32_t const& b, uint64_t& dst) {
    float* both = reinterpret_cast<float*>(&dst);
    atomicAdd(both + 1, __uint_as_float(b));
    atomicAdd(both, __uint_as_float(a));
  }
};

template <int Bits> struct OneThread {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, Int<Bits>>>;
  using DstLayout = SrcLayout;
  using RefLayout = SrcLayout;
};

template <> struct Copy_Traits<TmaLoad> : OneThread<4096> {};
template <> struct Copy_Traits<TmaLoadCrossed> : OneThread<4096> {};
template <> struct Copy_Traits<BulkLoad> : OneThread<384> {};
template <> struct Copy_Traits<BulkMin> : OneThread<2048> {};
template <> struct Copy_Traits<BulkStoreShifted> : OneThread<2048> {};
template <> struct Copy_Traits<RedHalves> : OneThread<64> {};
template <> struct Copy_Traits<RedCrossed> : OneThread<64> {};
template <> struct Copy_Traits<AtomicFloats> : OneThread<64> {};

} // namespace cute
