// Ops between registers, for chains. Interleave sorts eight bytes into the even and the odd ones,
// and the others have its trait.
namespace cute {

struct Interleave {
  using SRegisters = uint32_t[2];
  using DRegisters = uint32_t[2];
  __device__ static void copy(uint32_t const& a, uint32_t const& b, uint32_t& x, uint32_t& y) {
    x = __byte_perm(a, b, 0x6420);
    y = __byte_perm(a, b, 0x7531);
  }
};

struct Swapped {
  using SRegisters = uint32_t[2];
  using DRegisters = uint32_t[2];
  __device__ static void copy(uint32_t const& a, uint32_t const& b, uint32_t& x, uint32_t& y) {
    x = __byte_perm(a, b, 0x7531);
    y = __byte_perm(a, b, 0x6420);
  }
};

struct Opaque {
  using SRegisters = uint32_t[2];
  using DRegisters = uint32_t[2];
  __device__ static void copy(uint32_t const& a, uint32_t const& b, uint32_t& x, uint32_t& y);
};

struct InterleaveTraits {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, _64>, Stride<_0, _1>>;
  using DstLayout = Layout<Shape<_1, Shape<_8, _4, _2>>, Stride<_0, Stride<_1, _16, _8>>>;
  using RefLayout = SrcLayout;
};

template <> struct Copy_Traits<Interleave> : InterleaveTraits {};
template <> struct Copy_Traits<Swapped> : InterleaveTraits {};
template <> struct Copy_Traits<Opaque> : InterleaveTraits {};

}  // namespace cute
