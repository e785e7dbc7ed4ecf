/* CuTe's tensors, with no data: a pointer and a layout.
 *
 * The value of a tensor at an index is that element's distance from the base, in elements. A
 * coordinate tensor has an origin in place of the pointer, and its values are coordinates.
 * Results and errors are as in tvcheck/algebra.h. */
#ifndef TVCHECK_TENSOR_H
#define TVCHECK_TENSOR_H

#include "tvcheck/algebra.h"

typedef struct tv_tensor tv_tensor;

/* The value of an expression, such as "gmem((4,8):(8,1), type=half_t)" or
 * "make_identity_tensor((4,8))". A layout is a tensor at offset 0. */
TV_API const tv_tensor *tv_parse_tensor(tv_ctx *cx, const char *text);

/* "" if `cx` has failed. Law: parsing it gives a tensor with the same values. */
TV_API const char *tv_tensor_text(tv_ctx *cx, const tv_tensor *t);

/* The layout, without the pointer's swizzle. */
TV_API const tv_layout *tv_tensor_layout(tv_ctx *cx, const tv_tensor *t);

/* How many elements the pointer has advanced, before its swizzle; or the origin. */
TV_API const tv_tuple *tv_tensor_offset(tv_ctx *cx, const tv_tensor *t);

/* The same pointer under another layout, which is how any layout operation applies to a tensor. */
TV_API const tv_tensor *tv_tensor_with_layout(tv_ctx *cx, const tv_tensor *t, const tv_layout *a);

/* Law: the pointer's swizzle of offset + layout(coordinate). */
TV_API const tv_tuple *tv_tensor_at(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate);

/* The modes under each `_` of the coordinate, over the pointer that the other modes advance.
 * Law: r(i) == t(the coordinate with i in place of the `_`s). */
TV_API const tv_tensor *tv_tensor_slice(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate);

/* Law:     layout(r) has the shape of layout(t), and r(i) == t(i + coordinate) if that is linear.
 * Example: (1,2) moves (4,8):(8,1) to offset 10. */
TV_API const tv_tensor *tv_domain_offset(tv_ctx *cx, const tv_tuple *coordinate,
                                         const tv_tensor *t);

/* One tile, with a mode for each `_` of the coordinate. A `projection` that is not NULL first drops
 * the modes of the tiler and the coordinate where it has `_`.
 * Law:     r(i) == zipped_divide(t, tiler)(i, coordinate).
 * Example: (8,6):(1,8) by (4,2) at (1,2) gives (4,2):(1,8) at offset 36. */
TV_API const tv_tensor *tv_local_tile(tv_ctx *cx, const tv_tensor *t, const tv_tuple *tiler,
                                      const tv_tuple *coordinate, const tv_tuple *projection);

/* One thread's element of each tile, where `threads` maps a place in the tile to its thread.
 * The thread -1 is an unknown one.
 * Law:     r(k) == zipped_divide(t, product_each(shape(threads)))(c, k), for threads(c) == thread.
 * Example: (8,6):(1,8) by (4,2):(2,1) gives thread 3 (2,3):(4,16) at offset 9. */
TV_API const tv_tensor *tv_local_partition(tv_ctx *cx, const tv_tensor *t, const tv_layout *threads,
                                           int64_t thread, const tv_tuple *projection);

/* The same memory in elements of `bits` bits. The pointer must lie at the start of one.
 * Law: that of tv_recast_layout, and the pointer keeps its address. */
TV_API const tv_tensor *tv_tensor_recast(tv_ctx *cx, const tv_tensor *t, int64_t bits);

#endif
