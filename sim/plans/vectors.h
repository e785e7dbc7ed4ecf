/* Whether each thread's operand is one aligned run of memory, as its instruction requires. */
#ifndef TV_SIM_PLANS_VECTORS_H
#define TV_SIM_PLANS_VECTORS_H

#include "sim/plans/slots.h"

typedef struct {
    int64_t count;      /* of vectors that are not guarded off; 0 unless tv_has_vectors */
    int64_t scattered;  /* not contiguous */
    int64_t misaligned; /* contiguous, but not aligned for every base and stride allowed */

    /* The first of each, or TV_NONE. */
    int64_t scattered_slot; /* an element that does not follow the one before it */
    int64_t misaligned_slot;

    /* Leaves of the side's layout, by their index in tv_axes_of; or TV_NONE. */
    int misaligning_leaf; /* the first whose stride misaligns `misaligned_slot` */
    int unknown_leaf;     /* the first whose unknown stride does so */
    int runtime_leaf;     /* vectors run along its run-time stride, or would if that were static */
} tv_vectors;

tv_vectors tv_check_vectors(tv_ctx *cx, const tv_plan *plan, const tv_side *side);

static inline bool tv_are_legal(const tv_vectors *vectors)
{
    return !vectors->scattered && !vectors->misaligned;
}

/* One leaf of a side's layout. */
typedef struct {
    int mode;       /* the top-level one that holds it */
    int64_t weight; /* the step in the element's index for one step along it */
    int64_t shape;
    tv_int stride; /* if it is unknown, its word is a divisor */
} tv_axis;

typedef TV_LIST(tv_axis) tv_axes;

/* The leaves of the side's layout, in order; none if it has no layout. */
tv_axes tv_axes_of(tv_ctx *cx, const tv_side *side);

static inline int64_t tv_coordinate_along(const tv_axis *axis, int64_t index)
{
    return index / axis->weight % axis->shape;
}

/* The last leaf on which the elements of two slots differ, which is the one that steps forward
 * between them; or TV_NONE. */
int tv_leaf_between(const tv_side *side, tv_axes axes, int64_t slot, int64_t other);

#endif
