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
 * a witness (but see tv_ctx_set_as_cute). Laws are proved on modes, at a cost that follows rank and
 * not size. One that is not decided within a budget of 2^25 steps fails with TV_LIMIT.
 *
 * Besides static integers, a text may give three kinds of number, which the operations carry:
 *
 *     (_4,_8):(_1,4)          beside a static integer, a plain one is a run-time value
 *     (?,8):(?{div=8},1)      an unknown is some positive multiple of its divisor
 *     (4,8):(1@0,1@1)         basis strides make a layout's values coordinates
 *
 * With run-time values the result is CuTe's, unless that is unsound, does not compile, or is
 * shorter or less simple than the one for static integers. Then it is the latter, with a warning
 * that gives CuTe's. With unknowns it is the CuTe DSL's; it warns if its law depends on their
 * values. A call that has no meaning for one of these kinds fails with TV_INVALID, and names it.
 *
 * Every result is owned by `cx`, may share parts with the arguments, and is NULL if `cx` has
 * failed, now or earlier. */
#ifndef TVCHECK_ALGEBRA_H
#define TVCHECK_ALGEBRA_H

#include "tvcheck/context.h"

#include <stdint.h>

/* A layout, which may be swizzled: `Sw<B,M,S> o offset o layout`. */
typedef struct tv_layout tv_layout;

/* A number, `_`, or a list of tuples: a shape, a stride or a coordinate. A tiler is a tuple that
 * may also hold layouts. `8` differs from `(8)`. */
typedef struct tv_tuple tv_tuple;

/* --- Text --- */

/* The value of an expression, in any spelling that `tvcheck eval` accepts. */
TV_API const tv_layout *tv_parse_layout(tv_ctx *cx, const char *text);
TV_API const tv_tuple *tv_parse_tuple(tv_ctx *cx, const char *text);

/* The canonical spelling; "" if `cx` has failed. Law: parsing it gives the value back, with every
 * known integer static. */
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

/* True, and sets `*value`, if `t` is one known integer that fits. Any other number is read as text.
 */
TV_API bool tv_tuple_get_int64(const tv_tuple *t, int64_t *value);

/* --- Layouts --- */

/* `shape:stride`; they must nest alike, and every size is at least 1. With a NULL stride (and no
 * error) it is compact: r(i) == i, with stride 0 on each size of 1. */
TV_API const tv_layout *tv_make_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *stride);

/* Law:     r(i) is the coordinate of index i in `shape`. An integer shape n gives n:1.
 * Example: (4,8) gives (4,8):(1@0,1@1). */
TV_API const tv_layout *tv_make_identity_layout(tv_ctx *cx, const tv_tuple *shape);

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

/* The number of indices, and max - min + 1 of the values (as in CuTe, before any swizzle). For
 * coordinates that is the product over their modes. */
TV_API const tv_tuple *tv_layout_size(tv_ctx *cx, const tv_layout *a);
TV_API const tv_tuple *tv_layout_cosize(tv_ctx *cx, const tv_layout *a);

/* The value of `a` at an index or a coordinate. With basis strides it is a coordinate too. */
TV_API const tv_tuple *tv_crd2idx(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

/* Law: the coordinate nests as `shape` does, encodes `index`, and is in range but for its last
 * leaf. */
TV_API const tv_tuple *tv_idx2crd(tv_ctx *cx, const tv_tuple *index, const tv_tuple *shape);

/* --- Operations ---
 *
 * In the laws, r is the result. A tiler is a layout (tv_tiler), an integer n for n:1, `_` for "as
 * it is", or a list of tilers, which applies the operation mode by mode. A swizzle on `a` is kept,
 * and unless a law says otherwise it is that of the layout inside. The complement and the inverses
 * of a layout with basis strides have one mode for each mode of its values, in which their laws
 * hold. */

/* Law: the same leaves, in one level. */
TV_API const tv_layout *tv_flatten(tv_ctx *cx, const tv_layout *a);

/* Law: the same leaves, with modes begin .. end - 1 as one. */
TV_API const tv_layout *tv_group(tv_ctx *cx, size_t begin, size_t end, const tv_layout *a);

/* The modes under each `_` of the coordinate. What the others add is dropped.
 * Law:     r(i) differs by a constant from `a` at the coordinate with i in place of the `_`s.
 * Example: (_,1) of (4,8):(8,1) is (4):(8). */
TV_API const tv_layout *tv_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

/* Law:     the same function, flat, with no size of 1 and no neighbours that could be merged.
 * Example: (4,(1,3)):(2,(7,8)) gives 12:2. */
TV_API const tv_layout *tv_coalesce(tv_ctx *cx, const tv_layout *a);

/* The same, for each mode that lies under a leaf of the profile. */
TV_API const tv_layout *tv_coalesce_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile);

/* Law: the same set of values, with size 1 for each leaf of stride 0. tv_filter also coalesces. */
TV_API const tv_layout *tv_filter_zeros(tv_ctx *cx, const tv_layout *a);
TV_API const tv_layout *tv_filter(tv_ctx *cx, const tv_layout *a);

/* Law:     r(i) == a(b(i)), and r's shape refines b's. If b has basis strides, its values are
 *          coordinates of `a`.
 * Example: (6,2):(8,2) with (4,3):(3,1) gives ((2,2),3):((24,2),8). */
TV_API const tv_layout *tv_composition(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

/* The same with a tiler. Modes beyond the tiler are dropped; the divides and products keep them. */
TV_API const tv_layout *tv_composition_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);

/* Law: r(i) == a(i), and r's shape refines `shape`. */
TV_API const tv_layout *tv_with_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape);

/* The offsets at which copies of `a` fill out a cotarget: a size, a shape, or NULL for cosize(a).
 * Law:     r increases, and the copies are disjoint. They fill the cotarget if each stride of `a`
 * is a multiple of the size times stride of the next shorter. Otherwise they leave gaps, also at
 * the end, but enter each period (a's greatest size times stride) of the cotarget. Example:
 * (2,2):(1,6) in 24 gives (3,2):(2,12); (2,2):(1,3) in 6 gives 1:0, without 2 and 5. */
TV_API const tv_layout *tv_complement(tv_ctx *cx, const tv_layout *a, const tv_tuple *cotarget);

/* Law:     r(i) is an index of `a`, and a(r(i)) == i, swizzles included. If a plain `a` has no
 *          negative stride and repeats values only by stride 0, size(r) is not one of its values.
 * Example: (2,3):(3,1) gives (3,2):(2,1). */
TV_API const tv_layout *tv_right_inverse(tv_ctx *cx, const tv_layout *a);

/* Law:     for each value v of `a`, r(v) is an index of `a` and a(r(v)) == v, swizzles included.
 * Example: (4,2):(1,6) gives (6,2):(1,4). */
TV_API const tv_layout *tv_left_inverse(tv_ctx *cx, const tv_layout *a);

/* Splits `a` into (tile, which tile).
 * Law:     r(t,k) == a(tile(t) + c(k)), where the copies of the tile at the offsets c are disjoint
 *          and cover the indices of `a`. The last may overshoot.
 * Example: 6:1 by 4 gives (4,2):(1,4). */
TV_API const tv_layout *tv_logical_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);

/* The same, regrouped. Where the logical result is ((M,m),(N,n),L), these are ((M,N),(m,n,L)),
 * ((M,N),m,n,L) and (M,N,m,n,L). */
TV_API const tv_layout *tv_zipped_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_tiled_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_flat_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);

/* Repeats `a` in the pattern of a tiler b.
 * Law:     r(i,j) == a(i) + c(b(j)), where c is the complement of `a` in size(a) * cosize(b), and
 *          different values of b give disjoint copies of `a`.
 * Example: 4:1 by 3:1 gives (4,3):(1,4). */
TV_API const tv_layout *tv_logical_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);

/* The same, regrouped as the divides are. */
TV_API const tv_layout *tv_zipped_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_tiled_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);
TV_API const tv_layout *tv_flat_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);

/* The logical product ((M,N),(m,n)), regrouped as ((M,m),(N,n)) and as ((m,M),(n,N)). */
TV_API const tv_layout *tv_blocked_product(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
TV_API const tv_layout *tv_raked_product(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

/* The blocked product whose modes have the sizes of `shape`. The repeats are laid out by `order`,
 * as in tv_make_ordered_layout, or first mode fastest if that is NULL. A shape that is not all
 * static is rounded up to whole blocks. */
TV_API const tv_layout *tv_tile_to_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape,
                                         const tv_tuple *order);

/* Law:     r has this shape, and with its modes sorted by `order` it is the identity. Keys that are
 *          not static come last, from left to right.
 * Example: (7,10,5) by (2,3,1) gives (7,10,5):(5,35,1). */
TV_API const tv_layout *tv_make_ordered_layout(tv_ctx *cx, const tv_tuple *shape,
                                               const tv_tuple *order);

/* The same memory in elements n times as wide. This law and the next two take |stride| for each
 * stride, and r keeps the signs.
 * Law:     the element at offset v, swizzle included, is in word v / n at its scaled coordinate.
 * Example: (8,64):(64,1) by 8 gives (8,8):(8,1). */
TV_API const tv_layout *tv_upcast(tv_ctx *cx, const tv_tuple *n, const tv_layout *a);

/* Law: each value v of `a` becomes n * v + k for each k below n, and r has no others. */
TV_API const tv_layout *tv_downcast(tv_ctx *cx, const tv_tuple *n, const tv_layout *a);

/* An upcast, a downcast or one after the other, by the ratio of the widths in lowest terms.
 * Law: theirs. For both, r has the set of values that they give, and is injective if `a` is. */
TV_API const tv_layout *tv_recast_layout(tv_ctx *cx, const tv_tuple *old_bits,
                                         const tv_tuple *new_bits, const tv_layout *a);

/* The run of adjacent elements that a copy between `a` and `b` can move as one vector.
 * Law: r(i) is an index of both, and a(r(i)) == b(r(i)) == i inside their swizzles. With the
 * swizzles and their offsets, the two values keep one distance along the run. For the vector, each
 * value below its length has some such index. Neither need be the longest there is. */
TV_API const tv_layout *tv_max_common_layout(tv_ctx *cx, const tv_layout *a, const tv_layout *b);
TV_API const tv_tuple *tv_max_common_vector(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

/* Law: r is injective, a(r(i)) == 0, and size(r) * size(filter(a)) == size(a). */
TV_API const tv_layout *tv_nullspace(tv_ctx *cx, const tv_layout *a);

/* The size of each mode: ((2,3),4) gives (6,4). */
TV_API const tv_tuple *tv_product_each(tv_ctx *cx, const tv_tuple *shape);

/* Law:     each leaf counts the coordinates that the indices 0, n, 2n, ... take there. A list of
 *          divisors goes mode by mode.
 * Example: (4,5,6) by 40 gives (1,1,3). */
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

/* Witness: a(index) == a(other_index) == value, with index < other_index, the first to repeat. */
TV_API tv_answer tv_is_injective(tv_ctx *cx, const tv_layout *a);

/* Whether each of 0 .. count - 1 is a value of `a`. Witness: the least `value` that is not. */
TV_API tv_answer tv_covers(tv_ctx *cx, const tv_layout *a, const tv_tuple *count);

/* Whether `a` permutes 0 .. size - 1. Witness: that of either question above. */
TV_API tv_answer tv_is_bijective(tv_ctx *cx, const tv_layout *a);

/* Whether the sizes are equal and a(i) == b(i) below that. Witness: an `index` where they differ,
 * or that only one of them has. */
TV_API tv_answer tv_same_function(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

#endif
