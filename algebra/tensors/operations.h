/* The operations on tensors that tvcheck/tensor.h leaves out. */
#ifndef TV_ALGEBRA_TENSORS_OPERATIONS_H
#define TV_ALGEBRA_TENSORS_OPERATIONS_H

#include "algebra/tensor.h"

/* --- cut.c --- */

/* The same pointer under `operation(layout, data)`, which must only choose and arrange indices, as
 * a composition does. Every such operation lifts through this, and keeps track of `whole`. */
typedef const tv_layout *tv_layout_op(tv_ctx *cx, const tv_layout *a, const void *data);
const tv_tensor *tv_tensor_view(tv_ctx *cx, const tv_tensor *t, tv_layout_op *operation,
                                const void *data);

/* Whether it is known that no element lies outside the tensor that it was cut from, or is guarded
 * off by that tensor's extent. */
bool tv_lies_in_whole(tv_ctx *cx, const tv_tensor *t);

/* A thread's index as a kernel has it: a run-time value, or an unknown. */
static inline tv_int tv_thread_index(tv_ctx *cx, int64_t thread)
{
    return thread == TV_ANY_THREAD ? tv_int_unknown(cx, tv_int_of(1)) : tv_int_runtime(thread);
}

/* One thread's slice of a tensor (threads, values). `threads` and `projection` are as for
 * tv_thread_order, and tell the slice what the other threads add to the offset. */
const tv_tensor *tv_thread_share(tv_ctx *cx, const tv_tensor *all, const tv_tuple *coordinate,
                                 const tv_layout *threads, const tv_tuple *projection,
                                 int64_t thread);

/* --- tiles.c --- */

/* zipped_divide(t, tiler), with the coordinate choosing a tile; and choosing a place in each. */
const tv_tensor *tv_inner_partition(tv_ctx *cx, const tv_tensor *t, const tv_tuple *tiler,
                                    const tv_tuple *coordinate);
const tv_tensor *tv_outer_partition(tv_ctx *cx, const tv_tensor *t, const tv_tuple *tiler,
                                    const tv_tuple *coordinate);

/* CuTe's get_flat_coord: the index in each mode at which a compact layout has this value. */
const tv_tuple *tv_flat_coord(tv_ctx *cx, const tv_layout *a, tv_int value);

/* thread -> index in those modes of `threads` where the projection has no `_`; in all, if it is
 * NULL. The result is NULL, with no error, unless `threads` numbers its threads from 0 on. */
const tv_layout *tv_thread_order(tv_ctx *cx, const tv_layout *threads, const tv_tuple *projection);

/* --- fragment.c --- */

/* The layout of registers for `a`, whose swizzle is dropped. Mode 0 is innermost, and keeps its
 * zero strides. The others follow in the order of their strides, with the run-time ones last. */
const tv_layout *tv_make_fragment_like(tv_ctx *cx, const tv_layout *a);

/* --- convert.c --- */

/* An offset in elements that are `to` / `from` times as wide. It fails if it falls inside one. */
tv_int tv_scaled_offset(tv_ctx *cx, tv_int offset, int64_t from, int64_t to);

/* The same memory in elements that are `to` / `from` times as wide. They are of type `name`, which
 * may be NULL. */
const tv_tensor *tv_tensor_scale(tv_ctx *cx, const tv_tensor *t, int64_t from, int64_t to,
                                 const char *name);

/* CuTe's recast<T>(t). */
const tv_tensor *tv_recast_to(tv_ctx *cx, const tv_tensor *t, tv_tensor_element element);

/* The layout whose steps are the tensor's: its own, unless the pointer's swizzle changes them. */
static inline const tv_layout *tv_tensor_function(tv_ctx *cx, const tv_tensor *t)
{
    return t->swizzle.bits ? tv_tensor_addresses(cx, t) : t->layout;
}

/* Whether CuTe may copy between them in vectors: they are memory of one type, of whole bytes. */
bool tv_copies_as_bits(const tv_tensor *a, const tv_tensor *b);

/* CuTe's max_alignment: the bits of the widest vector that the layout and the swizzles allow. */
tv_int tv_tensor_alignment(tv_ctx *cx, const tv_tensor *t);

/* The pointer's swizzle as the layout's: as_position_independent_swizzle_tensor and _layout. */
const tv_tensor *tv_position_independent_tensor(tv_ctx *cx, const tv_tensor *t);
const tv_layout *tv_position_independent_layout(tv_ctx *cx, const tv_layout *a);

#endif
