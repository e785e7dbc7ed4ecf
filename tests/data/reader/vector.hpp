template <class T, int N> struct Vector {
  static_assert(N * sizeof(T) <= 16);
  using SRegisters = T[N];
  using DRegisters = T[N];
};

template <class T, int N> struct Copy_Traits<Vector<T, N>> {
  using ThrID = Layout<_1>;
  using SrcLayout = Layout<Shape<_1, Int<N * sizeof_bits_v<T>>>>;
  using DstLayout = SrcLayout;
  using RefLayout = SrcLayout;
};

#if defined(HAS_WIDE) && LEVEL >= 2
template <> struct Copy_Traits<Wide> : Copy_Traits<Vector<float, 4>> {};
#endif
