#pragma once
#include "xe_ops.hpp"

template <class Op, class... Args> struct Copy_Traits_;

// The two blocks are interleaved, where the instruction gives one after the other.
template <class... Args>
struct Copy_Traits_<TwoBlocks, Args...> {
  using ThrID = Layout<_16>;
  using SrcLayout = Layout<Shape<_16,_128>, Stride<_0,_1>>;
  using DstLayout = Layout<Shape<_16,Shape<_16,_8>>, Stride<_16,Stride<_1,_256>>>;
  using RefLayout = DstLayout;
};

template <class... Args>
struct Copy_Traits_<XE_2D_U16x16x32_LD_N, Args...> {
  using ThrID = Layout<_16>;
  using SrcLayout = Layout<Shape<_16,_512>, Stride<_0,_1>>;
  using DstLayout = Layout<Shape<_16,Shape<_16,_16,_2>>, Stride<_16,Stride<_1,_512,_256>>>;
  using RefLayout = DstLayout;
};

template <class... Args>
struct Copy_Traits_<XE_2D_U16x16x32_LD_N::PREFETCH, Args...> {
  using ThrID = Layout<_16>;
  using SrcLayout = Layout<Shape<_16,_512>, Stride<_512,_1>>;
  using DstLayout = SrcLayout;
  using RefLayout = DstLayout;
};

template <class... Args>
struct Copy_Traits_<XE_2D_U8x8x32_LD_N, Args...> {
  using ThrID = Layout<_16>;
  using SrcLayout = Layout<Shape<_16,_128>, Stride<_0,_1>>;
  using DstLayout = Layout<Shape<_16,Shape<_8,_8,_2>>, Stride<_8,Stride<_1,_256,_128>>>;
  using RefLayout = DstLayout;
};

#define WRAP(OP)                                                                               \
  template <class... Args>                                                                     \
  struct Copy_Traits<OP, Args...> : Copy_Traits_<OP, Args...> {                                \
    using Base = Copy_Traits_<OP, Args...>;                                                    \
    using typename Base::ThrID;                                                                \
    using Block = typename OP::BlockShape;                                                     \
    using SrcLayout = decltype(get_logical_layout(typename Base::SrcLayout{}, Block{}));       \
    using DstLayout = decltype(get_logical_layout(typename Base::DstLayout{}, Block{}));       \
    using RefLayout = DstLayout;                                                               \
  };

WRAP(TwoBlocks)
WRAP(XE_2D_U16x16x32_LD_N)
WRAP(XE_2D_U8x8x32_LD_N)
