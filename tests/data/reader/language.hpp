// The C++ that the reader evaluates. Each case says, after `// is`, what its L must come to.
// Where CUTLASS is at hand, g++ is asked too.
#pragma once
#include <cute/atom/copy_traits.hpp>
#include <cute/layout.hpp>
#include <cute/numeric/numeric_types.hpp>
#include <cute/swizzle_layout.hpp>

using namespace cute;

#define CASE(name) \
  namespace name { struct Op; } \
  template <> struct cute::Copy_Traits<name::Op> { \
    using ThrID = Layout<_1>; \
    using SrcLayout = name::L; \
    using DstLayout = SrcLayout; \
    using RefLayout = SrcLayout; \
  };

namespace plain { using L = Layout<Shape<_4, Shape<_1, _8>>>; }
CASE(plain) // is (4,(1,8)):(1,(0,4))

namespace old_style { typedef cute::Layout<cute::Int<3>, ::cute::C<-2>> A, L; }
CASE(old_style) // is 3:-2

namespace constants {
constexpr int a = 6, b = a / 4;
static const unsigned c{0x10u >> 1};
inline constexpr auto d = (a > b ? 1'000 : 7) % 7;
using L = Layout<Shape<Int<a * b>, Int<c>, Int<d>>, Stride<_1, Int<(c >> 1)>, Int<-a / 4>>>;
}
CASE(constants) // is (6,8,6):(1,4,-1)

namespace enums {
enum { first = 3, second };
enum class Width : int { narrow = 2, wide = narrow * 8 };
using L = Layout<Int<second>, Int<static_cast<int>(Width::wide) + int(Width::narrow)>>;
}
CASE(enums) // is 4:18

namespace macros {
#define LANES 16
#define STATIC(n) _##n
#define EXPANDED(n) STATIC(n)
#define SHAPE(...) Shape<__VA_ARGS__>
using L = Layout<SHAPE(EXPANDED(LANES), Int<LANES + 1>)>;
#undef LANES
#define LANES 64
}
CASE(macros) // is (16,17):(1,16)

namespace conditions {
#if defined(LANES) && LANES > 32 && !defined(NEVER_DEFINED) && NEVER_DEFINED == 0
#  if 0
using L = Layout<_1>; it's not C++
#  elif (LANES >> 5) == 2
using L = Layout<_2>;
#  else
using L = Layout<_3>;
#  endif
#else
using L = Layout<_4>;
#endif
// using L = Layout<_5>;
/* using L = Layout<_6>; */
}
CASE(conditions) // is 2:1

namespace shadows {
constexpr int n = 2;
namespace inner {
constexpr int early = n;
constexpr int n = 3;
struct S { static constexpr int n = 5; using type = Shape<Int<early>, Int<inner::n>, Int<n>, Int<shadows::n>>; };
}
using L = Layout<inner::S::type>;
}
CASE(shadows) // is (2,3,5,2):(1,2,6,30)

namespace own_meaning { using _8 = Int<9>; template <class T> using Stride = cute::Stride<T, T>; using L = Layout<Shape<_8, _2>, Stride<_3>>; }
CASE(own_meaning) // is (9,2):(3,3)

namespace usings {
namespace a::b { using X = _2; using Y = _3; inline namespace v1 { using Z = _5; } }
namespace c = a::b;
using c::X;
namespace d { using namespace a::b; }
namespace { using W = _7; }
using L = Layout<Shape<X, d::Y, c::Z, a::b::v1::Z, W>>;
}
CASE(usings) // is (2,3,5,5,7):(1,2,6,30,150)

namespace bases {
template <int N, class T = half_t> struct Base { using S = Shape<Int<N>, Int<sizeof_bits_v<T>>>; using Hidden = _1; };
template <int N> struct Middle : public Base<2 * N> { using Hidden = Int<N>; using Own = typename Base<2 * N>::S; };
struct Last final : Middle<3> { using type = Layout<Shape<Own, Hidden>>; };
using L = Last::type;
}
CASE(bases) // is ((6,16),3):((1,6),96)

namespace dependent_base {
constexpr int n = 2;
template <int N> struct Base { static constexpr int n = N; };
template <int N> struct Derived : Base<N> { using type = Layout<Int<n>, Int<Derived::n>>; };
using L = Derived<7>::type;
}
CASE(dependent_base) // is 2:7

namespace specializations {
template <class T, int N> struct Pick { static constexpr int value = 1; };
template <int N> struct Pick<float, N> { static constexpr int value = 2; };
template <> struct Pick<float, 4> { static constexpr int value = 3; };
template <class A, class B, int N> struct Pick<Layout<A, B>, N> { static constexpr int value = A::value + N; };
using L = Layout<Shape<Int<Pick<int, 4>::value>, Int<Pick<float, 5>::value>, Int<Pick<float, 2 + 2>::value>,
                       Int<Pick<Layout<_4>, 1>::value>>>;
}
CASE(specializations) // is (1,2,3,5):(0,1,2,6)

namespace recursion {
template <int N> struct Log { static constexpr int value = 1 + Log<N / 2>::value; };
template <> struct Log<1> { enum { value = 0 }; };
template <class T> constexpr int twice = 2 * sizeof(T);
template <> constexpr int twice<char> = 11;
using L = Layout<Shape<Int<Log<64>::value>, Int<twice<float>>, Int<twice<char>>>>;
}
CASE(recursion) // is (6,8,11):(1,6,48)

namespace packs {
template <class... T> struct Sizes { using type = Shape<T..., Int<sizeof...(T)>>; };
template <class... T> using Of = Layout<Shape<T...>>;
using L = Of<_5, Sizes<_2, _3>::type>;
}
CASE(packs) // is (5,(2,3,2)):(1,(5,10,30))

namespace choice {
template <class T, bool Wide = (sizeof_bits<T>::value > 16)>
using Of = conditional_t<Wide && !is_same_v<T, int>, Layout<_2>, typename std::conditional<Wide, Layout<_3>, Layout<_4>>::type>;
using L = decltype(make_layout(Of<float>{}, Of<int32_t>{}, Of<half_t>{}));
}
CASE(choice) // is (2,3,4):(1,1,1)

namespace algebra {
using Tile = Layout<Shape<_8, _16>, Stride<_16, _1>>;
constexpr auto thr = make_layout(make_shape(Int<4>{}, _8{}), LayoutRight{});
using L = decltype(make_layout(coalesce(composition(Tile{}, thr)), right_inverse(thr),
                               upcast<4>(Tile{}), Layout<Int<decltype(size(thr))::value + size<1>(Tile{})>>{}));
}
CASE(algebra) // is ((4,8),(8,4),(8,4),48):((1,16),(4,1),(4,1),1)

namespace member_template {
struct Outer { template <int N> struct Inner { template <int M> using type = Layout<Int<N>, Int<M>>; }; };
template <class T> struct User { using type = typename T::template Inner<3>::template type<4>; };
using L = User<Outer>::type;
}
CASE(member_template) // is 3:4

namespace other_trait { using L = decltype(layout<1>(typename Copy_Traits<plain::Op>::RefLayout{})); }
CASE(other_trait) // is (1,8):(0,4)

namespace clutter {
extern "C" { int declared(int); }
struct alignas(16) [[nodiscard]] S {
  S() : a{1}, b(2) {}
  template <class T> S(T const &) : a(0), b{} { const char *s = "}; using type = void; {"; (void)s; }
  bool operator<(S const &) const { return a < b; }
  S &operator=(S const &) = default;
  friend constexpr int brace(S const *) { return '}'; }
  int a, b : 4;
  int (*pointer)(int) = nullptr;
  static constexpr const char *raw = R"x(})" )x";
  static constexpr int n = 3 < 4 ? 5 : 6;
 private:
  union { int u; float f; };
 public:
  using type = Layout<Int<n>>;
};
inline auto lambda = [](int x) { return x > 1; };
using L = S::type;
}
CASE(clutter) // is 5:1

namespace element_types {
using L = Layout<Shape<Int<sizeof_bits<uint_bit_t<128>>::value>, Int<sizeof(unsigned long long)>,
                       Int<sizeof_bits_v<cutlass::int4b_t>>, Int<sizeof(uint32_t[3])>>, Stride<_0, _0, _0, _0>>;
}
CASE(element_types) // is (128,8,4,12):(0,0,0,0)

namespace other_meaning {
namespace mine { constexpr int min = 9; struct half_t { static constexpr int value = 3; }; }
using L = Layout<Shape<Int<mine::min>, Int<cute::min(4, 6)>, Int<mine::half_t::value>, Int<ceil_div(7, 2)>>>;
}
CASE(other_meaning) // is (9,4,3,4):(1,9,36,108)

namespace functions {
constexpr int log2(int n) { return n <= 1 ? 0 : 1 + log2(n / 2); }
template <int N, class T> CUTE_HOST_DEVICE constexpr auto pick(T) {
  constexpr int bits = N * sizeof_bits_v<T>;
  if constexpr (N == 1) return Layout<_3>{};
  else { using S = Shape<Int<bits>>; return make_layout(S{}); }
}
struct S { static constexpr auto times(int n = 2) -> int { if (n > 2) { return 7; } return k * n; } static constexpr int k = 3; };
using L = decltype(make_layout(pick<1>(float{}), pick<2>(half_t{}), Layout<Int<log2(32)>>{}, Layout<Int<S::times()>, Int<S::times(3)>>{}));
}
CASE(functions) // is (3,(32),5,6):(1,(1),1,7)

namespace patterns {
template <int... N> using Doubled = Shape<Int<2 * N>...>;
template <class... T> using Bits = Stride<Int<sizeof_bits_v<T> + rank(Shape<Int<sizeof(T)>...>{})>...>;
using L = Layout<Doubled<2, 3>, Bits<bool, half_t>>;
}
CASE(patterns) // is (4,6):(3,18)

namespace enabling {
template <int N, class = void> struct Wide : false_type {};
template <int N> struct Wide<N, enable_if_t<(N > 4)>> : true_type {};
template <int N> struct Next : Int<N + 1> {};
using L = Layout<Int<Next<Wide<2>::value>::value>, Int<Next<Wide<8>::value>::value>>;
}
CASE(enabling) // is 1:2

namespace member_base {
constexpr int n = 7;
template <int N> struct Base { static constexpr int n = N; };
template <int N> struct Outer { static constexpr int k = N; struct Inner : Base<k> { using type = Int<n>; }; };
using L = Layout<Outer<5>::Inner::type>;
}
CASE(member_base) // is 7:1

namespace vectors {
typedef float four __attribute__((vector_size(16)));
using two __attribute__((vector_size(8))) = int;
using Registers = uint16_t[3];
using L = Layout<Shape<Int<sizeof(four)>, Int<sizeof(two)>, Int<std::extent<Registers>::value>,
                       Int<sizeof_bits_v<std::remove_extent_t<Registers>>>>, Stride<_0, _0, _0, _0>>;
}
CASE(vectors) // is (16,8,3,16):(0,0,0,0)

#pragma push_macro("LANES")
#undef LANES
#define LANES 5
#pragma pop_macro("LANES")
namespace popped { using L = Layout<Int<LANES>>; }
CASE(popped) // is 64:1

namespace own_sizes {
struct Pair { uint32_t x, y; };
struct alignas(16) Padded { half_t a[3]; half_t b; };
using L = Layout<Int<sizeof(Pair)>, Int<sizeof_bits<Padded>::value>>;
}
CASE(own_sizes) // is 8:128

namespace left_out {
template <int N, class T = float> struct Pick { using type = _2; };
template <> struct Pick<4> { using type = _3; };
template <class T> struct Pick<8, T> { using type = _5; };
using L = Layout<Shape<Pick<4>::type, Pick<4, int>::type, Pick<8>::type>>;
}
CASE(left_out) // is (3,2,5):(1,3,6)
