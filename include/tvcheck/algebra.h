/* CuTe's layout algebra over exact integers.
 *
 * A layout `shape:stride` is a function on the indices below its size. It splits an index into a
 * coordinate, first mode fastest, and sums coordinate times stride; its last leaf is unbounded:
 *
 *     (2,3):(3,1)     index  0 1 2 3 4 5
 *                     value  0 3 1 4 2 5
 *
 * Where CuTe is right, each operation gives CuTe's result exactly. Where CuTe would not compile, it
 * fails with TV_INVALID. Where CuTe would break the law stated here, it fails with TV_UNSOUND and
 * a witness (but see tv_ctx_set_as_cute).
 *
 * Every result is owned by `cx`, may share parts with the arguments, and is NULL if `cx` has
 * failed, now or earlier. */
#ifndef TVCHECK_ALGEBRA_H
#define TVCHECK_ALGEBRA_H

#include "tvcheck/context.h"

#include <stdint.h>

/* A layout, which may be swizzled: `Sw<B,M,S> o offset o layout`. */
typedef struct tv_layout tv_layout;

/* An integer, `_`, or a list of tuples: a shape, a stride or a coordinate. A tiler is a tuple that
 * may also hold layouts. `8` differs from `(8)`. */
typedef struct tv_tuple tv_tuple;

/* --- Text --- */

/* The value of an expression, in any spelling that `tvcheck eval` accepts. */
TV_API const tv_layout *tv_parse_layout(tv_ctx *cx, const char *text);
TV_API const tv_tuple *tv_parse_tuple(tv_ctx *cx, const char *text);

/* The canonical spelling; "" if `cx` has failed. Law: parsing it gives the value back. */
TV_API const char *tv_layout_text(tv_ctx *cx, const tv_layout *a);
TV_API const char *tv_tuple_text(tv_ctx *cx, const tv_tuple *t);

/* --- Tuples --- */

TV_API const tv_tuple *tv_tuple_int64(tv_ctx *cx, int64_t value);
TV_API const tv_tuple *tv_tuple_underscore(tv_ctx *cx);
TV_API const tv_tuple *tv_tuple_list(tv_ctx *cx, const tv_tuple *const *items, size_t count);

/* A layout as a tiler, or as an item of one. */
TV_API const tv_tuple *tv_tiler(tv_ctx *cx, const tv_layout *a);

/* The number of items in a list; 1 for anything else, which is its own item 0. 0 for NULL. */
TV_API size_t tv_tuple_rank(const tv_tuple *t);
TV_API const tv_tuple *tv_tuple_at(tv_ctx *cx, const tv_tuple *t, size_t i);

/* True, and sets `*value`, if `t` is one integer that fits. A wider one is read as text. */
TV_API bool tv_tuple_get_int64(const tv_tuple *t, int64_t *value);

/* --- Layouts --- */

/* `shape:stride`; they must nest alike, and every size is at least 1. With a NULL stride (and no
 * error) it is compact: r(i) == i, with stride 0 on each size of 1. */
TV_API const tv_layout *tv_make_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *stride);

/* The layout whose modes these are. */
TV_API const tv_layout *tv_layout_list(tv_ctx *cx, const tv_layout *const *modes, size_t count);

/* Law: r(i) == Swizzle<bits,base,shift>(offset + a(i)). */
TV_API const tv_layout *tv_swizzled(tv_ctx *cx, int bits, int base, int shift,
                                    const tv_tuple *offset, const tv_layout *a);

/* The number of modes; 1 for a leaf, which is its own mode 0. 0 for NULL. */
TV_API size_t tv_rank(const tv_layout *a);
TV_API const tv_layout *tv_mode_at(tv_ctx *cx, const tv_layout *a, size_t i);

TV_API const tv_tuple *tv_shape(tv_ctx *cx, const tv_layout *a);

/* A swizzled layout has no stride. */
TV_API const tv_tuple *tv_stride(tv_ctx *cx, const tv_layout *a);

/* The number of indices, and max - min + 1 of the values. */
TV_API const tv_tuple *tv_layout_size(tv_ctx *cx, const tv_layout *a);
TV_API const tv_tuple *tv_layout_cosize(tv_ctx *cx, const tv_layout *a);

/* The value of `a` at an index or a coordinate. */
TV_API const tv_tuple *tv_crd2idx(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);
TV_API const tv_tuple *tv_idx2crd(tv_ctx *cx, const tv_tuple *index, const tv_tuple *shape);

/* --- Operations --- */

TV_API const tv_layout *tv_flatten(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_group(tv_ctx *cx, size_t begin, size_t end, const tv_layout *a);
TV_API const tv_layout *tv_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);
TV_API const tv_layout *tv_coalesce(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_coalesce_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile);
TV_API const tv_layout *tv_filter_zeros(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_filter(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_composition(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
TV_API const tv_layout *tv_composition_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_with_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape);
/* `cotarget` may be NULL. */
TV_API const tv_layout *tv_complement(tv_ctx *cx, const tv_layout *a, const tv_tuple *cotarget);
TV_API const tv_layout *tv_right_inverse(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_left_inverse(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_logical_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_zipped_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_tiled_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_flat_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_logical_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_zipped_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_tiled_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_flat_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_blocked_product(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
TV_API const tv_layout *tv_raked_product(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
/* `order` may be NULL. */
TV_API const tv_layout *tv_tile_to_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape,
                                         const tv_tuple *order);
TV_API const tv_layout *tv_make_ordered_layout(tv_ctx *cx, const tv_tuple *shape,
                                               const tv_tuple *order);
TV_API const tv_layout *tv_upcast(tv_ctx *cx, const tv_tuple *n, const tv_layout *a);
TV_API const tv_layout *tv_downcast(tv_ctx *cx, const tv_tuple *n, const tv_layout *a);
TV_API const tv_layout *tv_recast_layout(tv_ctx *cx, const tv_tuple *old_bits,
                                         const tv_tuple *new_bits, const tv_layout *a);
TV_API const tv_layout *tv_max_common_layout(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
TV_API const tv_tuple *tv_max_common_vector(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
TV_API const tv_layout *tv_nullspace(tv_ctx *cx, const tv_layout *a);
TV_API const tv_tuple *tv_product_each(tv_ctx *cx, const tv_tuple *shape);
TV_API const tv_tuple *tv_shape_div(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *divisor);

/* --- Questions --- */

/* Past its budget a question is TV_UNDECIDED, which is no error. So is any question put to a
 * context that has failed. */
typedef struct {
    tv_verdict verdict;
    const char *why;       /* for people; NULL where it holds */
    const tv_tuple *index; /* the witness of a "no": integers, each NULL where it has no part */
    const tv_tuple *other_index;
    const tv_tuple *value;
} tv_answer;

/* Witness: a(index) == a(other_index) == value, with index < other_index. */
TV_API tv_answer tv_is_injective(tv_ctx *cx, const tv_layout *a);

/* Whether each of 0 .. count - 1 is a value of `a`. Witness: a `value` that is not. */
TV_API tv_answer tv_covers(tv_ctx *cx, const tv_layout *a, const tv_tuple *count);

/* Whether `a` permutes 0 .. size - 1. Witness: that of either question above. */
TV_API tv_answer tv_is_bijective(tv_ctx *cx, const tv_layout *a);

/* Whether the sizes are equal and a(i) == b(i) below that. Witness: an `index` where they differ,
 * or that only one of them has. */
TV_API tv_answer tv_same_function(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

#endif
