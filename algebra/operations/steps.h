/* The steps that operations share. Each gives what CuTe gives, or NULL if the context has failed,
 * and none looks at a swizzle on its arguments unless it says so. */
#ifndef TV_ALGEBRA_OPERATIONS_STEPS_H
#define TV_ALGEBRA_OPERATIONS_STEPS_H

#include "algebra/operations/audit.h"

/* --- Whole operations --- */

/* What is done with a layout in a tiler, or with the one that an integer stands for. */
typedef const tv_layout *tv_tile_op(tv_audit *audit, const tv_layout *a, const tv_layout *tile);

/* How the (tile, rest) pairs of a divide or a product are grouped. */
typedef enum { TV_LOGICAL, TV_ZIPPED, TV_TILED, TV_FLAT } tv_grouping;

/* Those that an operation does not take are NULL. */
typedef struct {
    const tv_layout *a, *b;
    const tv_tuple *t, *u;
    tv_tile_op *apply; /* see tv_by_mode */
    tv_grouping grouping;
} tv_operands;

/* Takes CuTe's steps, and finishes the audit. */
typedef const tv_layout *tv_operation(tv_audit *audit, const tv_operands *x);

/* Runs an operation. If run-time values make CuTe's result worse than static ones would, it returns
 * the better one with a warning, unless the context is as-cute. */
const tv_layout *tv_run_operation(tv_audit *audit, tv_operation *operation, const tv_operands *x);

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

/* A whole operation: walks `a` and a tiler together, regroups, and finishes the audit. The swizzle
 * of `a` is kept. A composition drops the modes beyond the tiler, and takes 1 for 1:1, not 1:0. */
const tv_layout *tv_by_mode(tv_audit *audit, tv_tile_op *apply, tv_grouping grouping,
                            const tv_layout *a, const tv_tuple *tiler);

/* --- Composition and complement --- */

/* Coalesced, but a last leaf of size 1 stays, since indices past the end run along it. */
tv_modes tv_extended_modes(tv_ctx *cx, const tv_layout *a);

/* The composition, not audited. Clears `*proved_sound`, if that is not NULL, unless the steps
 * themselves show that the law holds. */
const tv_layout *tv_compose_unaudited(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                                      bool *proved_sound);

/* The same, and left out of the explanation. */
const tv_layout *tv_compose_quietly(tv_audit *audit, const tv_layout *a, const tv_layout *b);

/* The composition, audited. */
const tv_layout *tv_compose(tv_audit *audit, const tv_layout *a, const tv_layout *b);

/* Audits result(i) == a(b(i)), swizzles included. */
void tv_audit_composition(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                          const tv_layout *result);

/* If no stride is negative, the copies of a layout at its complement's offsets are disjoint. */
typedef struct {
    const tv_layout *layout;
    bool positive;
    tv_int period;  /* the layout's greatest size times stride */
    tv_int covered; /* the copies cover all below this, and not this */
    tv_int reached; /* the end of the last period that they enter */
} tv_complement_result;

/* The complement, not audited. The cotarget is a flat shape, given by the sizes of these modes. */
tv_complement_result tv_complement_in(tv_audit *audit, const tv_layout *a, tv_modes cotarget);

/* The same for a layout with basis strides, in each mode of its values. The cotarget has those
 * modes, and `covered` and `reached` are indices of it. */
tv_complement_result tv_complement_by_mode(tv_audit *audit, const tv_layout *a,
                                           const tv_layout *cotarget);

/* --- Others --- */

/* CuTe's coalesce and filter_zeros, with the swizzle kept. */
const tv_layout *tv_coalesced(tv_ctx *cx, const tv_layout *a);
const tv_layout *tv_without_repeats(tv_ctx *cx, const tv_layout *a);

/* The right inverse of a layout with no swizzle. Its law always holds. */
const tv_layout *tv_invert_right(tv_audit *audit, const tv_layout *a);

/* make_ordered_layout, audited. */
const tv_layout *tv_order_layout(tv_audit *audit, const tv_tuple *shape, const tv_tuple *order);

#endif
