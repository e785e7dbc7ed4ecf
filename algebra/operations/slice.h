/* Slices together with what the fixed modes add. */
#ifndef TV_ALGEBRA_OPERATIONS_SLICE_H
#define TV_ALGEBRA_OPERATIONS_SLICE_H

#include "algebra/layout.h"
#include "algebra/proofs/budget.h"

/* The function offset + layout(i). */
typedef struct {
    const tv_layout *layout;
    tv_int offset;
} tv_offset_layout;

/* CuTe's slice_and_offset, which is how a tensor is sliced.
 * Law: offset + layout(i) == a(the coordinate with i in place of the `_`s), swizzles included. */
tv_offset_layout tv_slice_and_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

/* Whether a(i) == b.offset + b.layout(i) at each index of `b`, for known integers. */
tv_verdict tv_is_shifted(tv_ctx *cx, tv_budget *budget, const tv_layout *a, tv_offset_layout b,
                         tv_int *witness);

#endif
