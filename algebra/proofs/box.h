/* Proofs about every index of a layout, a box of coordinates at a time.
 *
 * On a box where no division carries, a layout is an affine function of the coordinates, and so is
 * a chain of layouts. Two affine functions are compared by their coefficients, whatever the box's
 * size. A box on which a predicate cannot be proved that way is halved, lowest indices first, down
 * to single indices, where evaluation is exact. So the first failure found is the smallest. */
#ifndef TV_ALGEBRA_PROOFS_BOX_H
#define TV_ALGEBRA_PROOFS_BOX_H

#include "algebra/evaluate.h"
#include "algebra/proofs/budget.h"

/* base + the sum of slope[j] times the j-th coordinate, counted from the box's corner. */
typedef struct {
    tv_int base;
    tv_int *slope;
} tv_affine;

typedef struct {
    tv_ctx *cx;
    tv_budget *budget;
    size_t rank;
    const tv_int *last; /* each coordinate runs from 0 to this, which is at least 1 */
    bool non_affine; /* some result was not affine on this box, so later results are meaningless */
} tv_coord_box;

/* x + factor * y. A form with no slopes, such as (tv_affine){0}, is a constant. */
tv_affine tv_affine_add(tv_coord_box *box, tv_affine x, tv_int factor, tv_affine y);

/* C's x / divisor and x % divisor. `remainder` may be NULL. */
tv_affine tv_affine_divide(tv_coord_box *box, tv_affine x, tv_int divisor, tv_affine *remainder);

/* outer(x), where NULL is the identity; and a(x), swizzle included. */
tv_affine tv_affine_swizzle(tv_coord_box *box, const tv_outer *outer, tv_affine x);
tv_affine tv_affine_at(tv_coord_box *box, const tv_layout *a, tv_affine x);

bool tv_affine_equal(const tv_coord_box *box, tv_affine x, tv_affine y);

/* Whether 0 <= x < size throughout the box. */
bool tv_affine_below(tv_coord_box *box, tv_affine x, tv_int size);

/* Whether something is true of each `index` in the box. The answer is ignored if the box ends up
 * `non_affine`. */
typedef bool tv_box_predicate(tv_coord_box *box, tv_affine index, const void *subject);

/* The leaves of `a` that are larger than 1, each with its weight in an index as its stride. */
tv_modes tv_domain(tv_ctx *cx, const tv_layout *a);

/* Decides a predicate for each index that `domain` reaches. If it is refuted, `*witness` is an
 * index where it fails: the smallest, unless the domain has more than 2^32. */
tv_verdict tv_prove(tv_ctx *cx, tv_budget *budget, tv_modes domain, tv_box_predicate *predicate,
                    const void *subject, tv_int *witness);

/* The predicate outer(inner(i)) == whole(i). A NULL layout is the identity. */
typedef struct {
    const tv_layout *outer, *inner, *whole;
} tv_composite;

tv_box_predicate tv_composes;

#endif
