// Templates with each kind of value argument. An op rotates by two bytes if it is given `swap`.
#include "prelude.hpp"

#define ROTATE_BY(bytes)                                          \
  using SRegisters = uint32_t[1];                                 \
  using DRegisters = uint32_t[1];                                 \
  DEVICE static void copy(uint32_t const& src, uint32_t& dst) {   \
    dst = __funnelshift_r(src, src, 8 * (bytes));                 \
  }

namespace acme::modes { enum class Mode : char { keep, swap = 2 }; }

namespace acme {
using modes::Mode;
struct Holder { enum Plain { keep, swap = 2 }; };

template <Mode M> struct Scoped { ROTATE_BY(int(M)) };
template <Holder::Plain P, bool B> struct Nested { ROTATE_BY(B * P) };
template <class T, T... V> struct Dependent { ROTATE_BY((int(V) + ...)) };
template <Mode M> struct Outer { struct Inner { ROTATE_BY(int(M)) }; };
template <class Base> struct Derived : Base {};
template <auto A> struct Deduced { ROTATE_BY(A == Mode::swap ? 2 : 0) };
} // namespace acme
