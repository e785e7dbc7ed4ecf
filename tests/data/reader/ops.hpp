// Ops and their bodies. Each says, after `// is`, its instruction, or a part of why it has none.
#define OP(name) \
  template <> struct Copy_Traits<name> { \
    using ThrID = Layout<_1>; using SrcLayout = Layout<Shape<_1,_32>>; \
    using DstLayout = SrcLayout; using RefLayout = SrcLayout; \
  };
#define LOAD using SRegisters = uint128_t[1]; using DRegisters = uint32_t[2]; \
  __device__ static void copy(uint128_t const &s, uint32_t &a, uint32_t &b)
#define X2 "ldmatrix.sync.aligned.x2.m8n8.shared.b16 "
#define AT "r"(cast_smem_ptr_to_uint(&s))

struct Guarded {
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[2];
  CUTE_HOST_DEVICE static void copy(uint128_t const &smem, uint32_t &d0, uint32_t &d1) {
#if defined(__CUDA_ARCH__)
    uint32_t address = static_cast<uint32_t>(__cvta_generic_to_shared(&smem));
    asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];\n"
                 : "=r"(d0), "=r"(d1) : "r"(address) : "memory");
#else
    CUTE_INVALID_CONTROL_PATH("no ldmatrix");
#endif
  }
};
OP(Guarded) // is ldmatrix.x2.trans

struct Derived : Guarded {};
OP(Derived) // is ldmatrix.x2.trans

struct Crossed { LOAD { asm(X2 "{%1, %0}, [%2];" : "=r"(b), "=r"(a) : AT); } };
OP(Crossed) // is ldmatrix.x2

struct Swapped { LOAD { asm(X2 "{%0, %1}, [%2];" : "=r"(b), "=r"(a) : AT); } };
OP(Swapped) // is in order

struct Offset { LOAD { asm(X2 "{%0, %1}, [%2+16];" : "=r"(a), "=r"(b) : AT); } };
OP(Offset) // is in order

struct Shifted { LOAD { asm(X2 "{%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(cast_smem_ptr_to_uint(&s) + 16)); } };
OP(Shifted) // is in order

struct Afterwards { LOAD { asm(X2 "{%0, %1}, [%2];" : "=r"(a), "=r"(b) : AT); a = __byte_perm(a, b, 0x5410); } };
OP(Afterwards) // is does more

struct Twice { LOAD { asm(X2 "{%0, %1}, [%2]; mov.b32 %0, %1;" : "=r"(a), "=r"(b) : AT); } };
OP(Twice) // is not one plain instruction

struct Sometimes { LOAD { if (threadIdx.x) asm(X2 "{%0, %1}, [%2];" : "=r"(a), "=r"(b) : AT); } };
OP(Sometimes) // is a condition

struct Branches { LOAD {
#ifdef TRANSPOSE
  asm("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : AT);
#else
  asm(X2 "{%0, %1}, [%2];" : "=r"(a), "=r"(b) : AT);
#endif
} };
OP(Branches) // is disagree

struct Chosen { LOAD {
#ifdef ON_DEVICE
  asm(LDSM "{%0, %1}, [%2];" : "=r"(a), "=r"(b) : AT);
#endif
} };
OP(Chosen) // is not just string literals

struct Delegates { LOAD { uint32_t t[2]; Guarded::copy(s, t[1], t[0]); a = t[1]; b = t[0]; } };
OP(Delegates) // is ldmatrix.x2.trans

struct Store {
  using SRegisters = uint32_t[1];
  using DRegisters = uint128_t[1];
  static void copy(uint32_t const &r, uint128_t &s);
};
inline void Store::copy(uint32_t const &r, uint128_t &s) {
  asm volatile("stmatrix.sync.aligned.x1.m8n8.shared.b16 [%0], {%1};" :: AT, "r"(r));
}
OP(Store) // is stmatrix.x1

template <class S, class D = S> struct Assign {
  using SRegisters = S[1];
  using DRegisters = D[1];
  static constexpr void copy(S const &from, D &to) { to = from; }
};
using Converts = Assign<int, float>;
OP(Assign<float>) // is copy.b32
OP(Converts) // is converts

struct Async {
  using SRegisters = uint64_t[1];
  using DRegisters = uint64_t[1];
  static void copy(uint64_t const &g, uint64_t &s, bool pred) {
    int size = pred ? sizeof(uint64_t) : 0;
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2, %3;" :: AT, "l"(&g), "n"(8), "r"(size));
  }
};
OP(Async) // is cp.async.ca.b64.zfill

// A name counts only where there is no body.
struct SM75_U32x2_LDSM_N { LOAD { a = b = 0; } };
OP(SM75_U32x2_LDSM_N) // is no instruction with a model
OP(SM75_U32x4_LDSM_N) // is ldmatrix.x4, by name
