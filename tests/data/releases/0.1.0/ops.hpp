// Two ops and their traits. The second trait forgets that its instruction transposes.
namespace cute {

struct Load_x1 {
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[1];
  static void copy(uint128_t const& row, uint32_t& out) {
    uint32_t address = cast_smem_ptr_to_uint(&row);
    asm volatile("ldmatrix.sync.aligned.x1.m8n8.shared.b16 {%0}, [%1];" : "=r"(out) : "r"(address));
  }
};

struct Transpose {
  using SRegisters = uint32_t[1];
  using DRegisters = uint32_t[1];
  static void copy(uint32_t in, uint32_t& out) {
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out) : "r"(in));
  }
};

template <>
struct Copy_Traits<Load_x1> {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<Shape<_8,_4>,_128>, Stride<Stride<_128,_0>,_1>>;
  using DstLayout = Layout<Shape<_32,_32>, Stride<_32,_1>>;
  using RefLayout = DstLayout;
};

template <>
struct Copy_Traits<Transpose> {
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<_32,_32>, Stride<_32,_1>>;
  using DstLayout = Layout<Shape<_32,_32>, Stride<_32,_1>>;
  using RefLayout = DstLayout;
};

}
