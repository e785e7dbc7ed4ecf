/* One thread's share of a tensor under a tiled copy or MMA, and the registers that hold it.
 *
 * A thread's index is a run-time value, as it is in a kernel. That matters under a layout's
 * swizzle, which a slice may turn into run-time strides (see algebra/operations/slice.c). */
#ifndef TV_TRAITS_TILED_SHARE_H
#define TV_TRAITS_TILED_SHARE_H

#include "traits/tiled/tiled.h"

/* tv_tidfrg and tv_thrfrg over the tensor's pointer: all threads' shares. */
const tv_tensor *tv_copy_shares(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                                const tv_tensor *t);
const tv_tensor *tv_mma_shares(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                               const tv_tensor *t);

/* partition_S and partition_D: (values, tile along M, along N, ...). */
const tv_tensor *tv_copy_share(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                               const tv_tensor *t, int64_t thread);

/* partition_A, _B and _C: (values of one MMA, MMA along the first mode, along the second, ...). */
const tv_tensor *tv_mma_share(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                              const tv_tensor *t, int64_t thread);

/* Whether a layout has the shape of such a share. If not, the context fails. */
bool tv_is_mma_share(tv_ctx *cx, const tv_trait *atom, tv_mma_operand operand,
                     const tv_layout *share);

/* make_fragment_A, _B and _C: what the MMA takes for such a share. It is registers, or a tensor in
 * tensor memory. For descriptors, see traits/gmma/descriptor.h. */
const tv_tensor *tv_mma_fragment(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                 const tv_layout *share);

#endif
