/* CuTe's functions on tuples, and those on layouts that the public header leaves out. Each has
 * CuTe's arguments in CuTe's order, and fails the context where CuTe would not compile. */
#ifndef TV_ALGEBRA_OPERATIONS_TUPLES_H
#define TV_ALGEBRA_OPERATIONS_TUPLES_H

#include "algebra/layout.h"

/* --- structure.c: functions that move parts, and never look at a number --- */

/* The parts of `t` under each `_` of the coordinate; and those under each of its integers. */
const tv_tuple *tv_tuple_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *t);
const tv_tuple *tv_tuple_dice(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *t);
const tv_layout *tv_dice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

/* ((a,b),(x,y)) becomes ((a,x),(b,y)). */
const tv_tuple *tv_tuple_zip(tv_ctx *cx, const tv_tuple *t);

/* The leaves as one list, even if there is only one; and a list of leaves, nested as `profile`. */
const tv_tuple *tv_tuple_leaves(tv_ctx *cx, const tv_tuple *t);
const tv_tuple *tv_tuple_unflatten(tv_ctx *cx, const tv_tuple *flat, const tv_tuple *profile);

/* `profile` with `leaf` in place of each of its leaves. */
const tv_tuple *tv_repeat_like(tv_ctx *cx, const tv_tuple *profile, const tv_tuple *leaf);

/* `each` of the items of two lists, which must have one rank. */
typedef const tv_tuple *tv_tuple_op(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b);
const tv_tuple *tv_pairwise(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b, tv_tuple_op *each);

/* Whether they nest alike; and whether `b` nests as `a` does, and perhaps further. */
bool tv_congruent(const tv_tuple *a, const tv_tuple *b);
bool tv_weakly_congruent(const tv_tuple *a, const tv_tuple *b);

/* --- shapes.c: arithmetic on shapes and coordinates --- */

/* A list divides mode by mode, and an integer is divided out of the modes in turn. Dividing by a
 * layout gives the shape of its complement. */
tv_tuple_op tv_tuple_ceil_div, tv_tuple_round_up;

/* The size of `a` under each leaf of `b`; and each leaf of `a` times the size of `b` there. */
tv_tuple_op tv_product_like, tv_elem_scale;

/* The sum of the products of their leaves. */
tv_tuple_op tv_inner_product;

/* `b` with 1 in place of each leaf under a static 0 of `a`. */
tv_tuple_op tv_tuple_filter_zeros;

/* The shape, flat, with neighbours multiplied if both are static or neither is. */
const tv_tuple *tv_coalesce_shape(tv_ctx *cx, const tv_tuple *shape);

/* The coordinate at which a compact layout has this value. */
const tv_tuple *tv_coordinate_of_value(tv_ctx *cx, tv_int value, const tv_layout *a);

/* The coordinate of shape `to` with the index that this one has in shape `from`. */
const tv_tuple *tv_crd2crd(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *from,
                           const tv_tuple *to);

/* --- comparisons.c. One whose answer depends on an unknown fails the context. --- */

/* Whether `b` has the size of each leaf of `a` under that leaf, so that it takes a's coordinates.
 */
bool tv_compatible(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b);

/* Whether the tiler's copies fill the shape with nothing over. */
bool tv_evenly_divides(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *tiler);

/* a < b: by the first mode that differs, by the last, and in every mode. */
bool tv_lex_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b);
bool tv_colex_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b);
bool tv_elem_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b);

/* --- Layouts --- */

/* tv_filter of each mode under a leaf of the profile, or of the whole if that is NULL. */
const tv_layout *tv_filter_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile);

/* The compact layout with the shape of `a`, its order of strides and its static zero strides. */
const tv_layout *tv_make_layout_like(tv_ctx *cx, const tv_layout *a);

/* Regroups the (tile, rest) pairs under the leaves of a tiler as (tiles, rests). */
const tv_layout *tv_tile_unzip(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler);

/* The greatest n for which upcast<n>(a) compiles and keeps whole words. As in CuTe, integers that
 * are not static are taken to be multiples of it. */
tv_int tv_max_alignment(tv_ctx *cx, const tv_layout *a);

/* A tiler that takes as many of `count` elements from each leaf of the shape as divide it. */
const tv_layout *tv_domain_distribute(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *count);

#endif
