/* The steps that operations share. Each gives what CuTe gives, or NULL if the context has failed,
 * and none looks at a swizzle on its arguments unless it says so. */
#ifndef TV_ALGEBRA_OPERATIONS_STEPS_H
#define TV_ALGEBRA_OPERATIONS_STEPS_H

#include "algebra/operations/audit.h"

/* --- Swizzles --- */

/* `result` under the swizzle of `a`. As in CuTe, one that does nothing is dropped. */
const tv_layout *tv_keep_swizzle(tv_ctx *cx, const tv_layout *a, const tv_layout *result);

/* `a` under the swizzle whose fields are these two masks: CuTe's make_swizzle. */
const tv_layout *tv_swizzle_by_masks(tv_audit *audit, tv_int source, tv_int target,
                                     const tv_layout *a);

/* CuTe's composition(a, swizzle), which moves the swizzle to the left of `a`. Not audited. */
const tv_layout *tv_move_swizzle(tv_audit *audit, const tv_layout *a, tv_swizzle swizzle);

/* The layout that keeps an integer's bits in the two fields of a swizzle, or those outside them. */
const tv_layout *tv_swizzle_mask_layout(tv_ctx *cx, tv_swizzle swizzle, bool fields);

/* The bits of a swizzle's fields that `a` reaches, as CuTe finds them. */
int64_t tv_active_bits(tv_audit *audit, tv_swizzle swizzle, const tv_layout *a);

/* --- Tilers --- */

/* What is done with a layout in the tiler, or with the one that an integer stands for. */
typedef const tv_layout *tv_tile_op(tv_audit *audit, const tv_layout *a, const tv_layout *tile);

/* How the (tile, rest) pairs of a divide or a product are grouped. */
typedef enum { TV_LOGICAL, TV_ZIPPED, TV_TILED, TV_FLAT } tv_grouping;

/* A whole operation: walks `a` and a tiler together, regroups, and finishes the audit. The swizzle
 * of `a` is kept. A composition drops the modes beyond the tiler, and takes 1 for 1:1, not 1:0. */
const tv_layout *tv_by_mode(tv_audit *audit, tv_tile_op *apply, tv_grouping grouping,
                            const tv_layout *a, const tv_tuple *tiler);

/* --- Composition and complement --- */

/* The composition, not audited. Clears `*proved_sound`, if that is not NULL, unless the steps
 * themselves show that the law holds. */
const tv_layout *tv_compose_unaudited(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                                      bool *proved_sound);

/* The composition, audited. */
const tv_layout *tv_compose(tv_audit *audit, const tv_layout *a, const tv_layout *b);

/* Audits result(i) == a(b(i)), swizzles included. */
void tv_audit_composition(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                          const tv_layout *result);

/* If no stride is negative, the copies of a layout at its complement's offsets are disjoint. */
typedef struct {
    const tv_layout *layout;
    bool positive;
    tv_int covered; /* the copies cover all below this, and not this */
    tv_int reached; /* the end of the last period that they enter */
} tv_complement_result;

/* The complement, not audited. The cotarget is a flat shape, given by the sizes of these modes. */
tv_complement_result tv_complement_in(tv_audit *audit, const tv_layout *a, tv_modes cotarget);

/* --- Others --- */

/* The right inverse of a layout with no swizzle. Its law always holds. */
const tv_layout *tv_invert_right(tv_audit *audit, const tv_layout *a);

/* make_ordered_layout, audited. */
const tv_layout *tv_order_layout(tv_audit *audit, const tv_tuple *shape, const tv_tuple *order);

#endif
