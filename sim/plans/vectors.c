/* An unknown stride is some multiple of its divisor, and the offsets hold one such multiple. If
 * coordinate * divisor is aligned, so is every multiple, and then the offsets decide the rest. */
#include "sim/plans/vectors.h"

static void add_axes(tv_ctx *cx, tv_axes *axes, const tv_layout *a, int mode)
{
    for (size_t i = 0; a->depth && i < a->count; i++)
        add_axes(cx, axes, a->modes[i], mode == TV_NONE ? (int)i : mode);
    if (a->depth)
        return;
    const tv_axis *last = axes->count ? &axes->at[axes->count - 1] : NULL;
    tv_axis axis = {.mode = mode == TV_NONE ? 0 : mode,
                    .weight = last ? last->weight * last->shape : 1,
                    .shape = a->leaf.shape.word,
                    .stride = a->leaf.stride};
    TV_PUSH(cx, axes, axis);
}

tv_axes tv_axes_of(tv_ctx *cx, const tv_side *side)
{
    tv_axes axes = {0};
    if (side->layout)
        add_axes(cx, &axes, side->layout, TV_NONE);
    return axes;
}

int tv_leaf_between(const tv_side *side, tv_axes axes, int64_t slot, int64_t other)
{
    if (tv_element_index(side, slot) < 0 || tv_element_index(side, other) < 0)
        return TV_NONE;
    int leaf = (int)axes.count - 1;
    while (leaf >= 0 && tv_coordinate_along(&axes.at[leaf], side->coordinates[slot]) ==
                            tv_coordinate_along(&axes.at[leaf], side->coordinates[other]))
        leaf--;
    return leaf;
}

typedef struct {
    const tv_side *side;
    tv_axes axes;
    uint64_t align_mask; /* in bits */
    bool base_aligned;
    bool has_unknown_stride, has_runtime_stride;
    tv_vectors found;
} vector_check;

/* Alignments are powers of two, so arithmetic that wraps gives the right answer. */
static bool is_aligned(const vector_check *check, uint64_t offset)
{
    return !(offset * (uint64_t)check->side->element_bits & check->align_mask);
}

/* The first leaf whose term in the slot's offset is not aligned. */
static int misaligning_leaf(const vector_check *check, int64_t slot, bool only_unknown)
{
    int64_t index = tv_element_index(check->side, slot);
    for (size_t i = 0; index >= 0 && i < check->axes.count; i++) {
        const tv_axis *axis = &check->axes.at[i];
        if ((!only_unknown || tv_int_has(axis->stride, TV_UNKNOWN_INT)) &&
            !is_aligned(check,
                        (uint64_t)tv_coordinate_along(axis, index) * (uint64_t)axis->stride.word))
            return (int)i;
    }
    return TV_NONE;
}

static int runtime_leaf(const vector_check *check, int64_t slot)
{
    for (size_t i = 0; check->side->static_width > check->side->width && i < check->axes.count;
         i++) {
        const tv_axis *axis = &check->axes.at[i];
        if (tv_int_has(axis->stride, TV_RUNTIME_INT) && axis->shape > 1 &&
            tv_int_is(axis->stride, 1))
            return (int)i;
    }
    for (int64_t e = 1; e < check->side->width; e++) {
        int leaf = tv_leaf_between(check->side, check->axes, slot + e - 1, slot + e);
        if (leaf != TV_NONE && tv_int_has(check->axes.at[leaf].stride, TV_RUNTIME_INT))
            return leaf;
    }
    return TV_NONE;
}

static void check_vector(vector_check *check, int64_t slot)
{
    tv_vectors *found = &check->found;
    const int64_t *at = check->side->offsets + slot;
    int64_t run = 1;
    while (run < check->side->width && (uint64_t)at[run] - (uint64_t)at[run - 1] == 1)
        run++;
    found->count++;
    if (run < check->side->width) {
        if (!found->scattered++)
            found->scattered_slot = slot + run;
        return;
    }
    int leaf = check->has_unknown_stride ? misaligning_leaf(check, slot, true) : TV_NONE;
    bool aligned = check->base_aligned && leaf == TV_NONE && is_aligned(check, (uint64_t)at[0]);
    if (!aligned && !found->misaligned++) {
        found->misaligned_slot = slot;
        found->misaligning_leaf = misaligning_leaf(check, slot, false);
        found->unknown_leaf = leaf;
    }
    if (check->has_runtime_stride) { /* every vector of a partition runs along the same leaves */
        found->runtime_leaf = runtime_leaf(check, slot);
        check->has_runtime_stride = false;
    }
}

tv_vectors tv_check_vectors(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    vector_check check = {.side = side,
                          .found = {.scattered_slot = TV_NONE,
                                    .misaligned_slot = TV_NONE,
                                    .misaligning_leaf = TV_NONE,
                                    .unknown_leaf = TV_NONE,
                                    .runtime_leaf = TV_NONE}};
    if (!tv_has_vectors(side))
        return check.found;
    /* A single element that is not whole bytes is extracted by shifts, so it needs no alignment. */
    bool whole_bytes = side->width > 1 || side->element_bits % 8 == 0;
    check.align_mask = whole_bytes ? (uint64_t)tv_operand_align(side) * 8 - 1 : 0;
    check.base_aligned = side->align % tv_operand_align(side) == 0;
    check.axes = tv_axes_of(cx, side);
    for (size_t i = 0; side->coordinates && i < check.axes.count; i++) {
        check.has_unknown_stride =
            check.has_unknown_stride || tv_int_has(check.axes.at[i].stride, TV_UNKNOWN_INT);
        check.has_runtime_stride =
            check.has_runtime_stride || tv_int_has(check.axes.at[i].stride, TV_RUNTIME_INT);
    }
    for (int64_t thread = 0; thread < plan->threads; thread++) {
        int64_t steps = !tv_is_ignored(side, thread) ? side->steps : 0;
        for (int64_t step = 0; step < steps; step++)
            if (tv_is_offset(side->offsets[tv_slot(side, thread, step)]))
                check_vector(&check, tv_slot(side, thread, step));
    }
    return check.found;
}
