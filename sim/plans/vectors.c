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
                    .stride = a->leaf.stride,
                    .spelling = (tv_spelling)a->stride_spelling};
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
    if (!side->coordinates || side->coordinates[slot] < 0 || side->coordinates[other] < 0)
        return TV_NONE;
    int leaf = (int)axes.count - 1;
    while (leaf >= 0 && tv_along(&axes.at[leaf], side->coordinates[slot]) ==
                            tv_along(&axes.at[leaf], side->coordinates[other]))
        leaf--;
    return leaf;
}

typedef struct {
    const tv_side *side;
    tv_axes axes;
    uint64_t align_mask; /* in bits */
    bool base_aligned;
    bool unknowns, runtimes; /* whether any stride is so marked */
    tv_vectors found;
} survey;

/* Alignments are powers of two, so arithmetic that wraps gives the right answer. */
static bool is_aligned(const survey *s, uint64_t offset)
{
    return !(offset * (uint64_t)s->side->element_bits & s->align_mask);
}

static int misaligning_leaf(const survey *s, int64_t slot)
{
    int64_t index = s->unknowns ? s->side->coordinates[slot] : TV_NONE;
    for (size_t i = 0; index >= 0 && i < s->axes.count; i++) {
        const tv_axis *axis = &s->axes.at[i];
        if (axis->spelling == TV_UNKNOWN &&
            !is_aligned(s, (uint64_t)tv_along(axis, index) * (uint64_t)axis->stride.word))
            return (int)i;
    }
    return TV_NONE;
}

static int runtime_leaf(const survey *s, int64_t slot)
{
    for (size_t i = 0; s->side->static_width > s->side->width && i < s->axes.count; i++) {
        const tv_axis *axis = &s->axes.at[i];
        if (axis->spelling == TV_RUNTIME && axis->shape > 1 && tv_int_is(axis->stride, 1))
            return (int)i;
    }
    for (int64_t e = 1; e < s->side->width; e++) {
        int leaf = tv_leaf_between(s->side, s->axes, slot + e - 1, slot + e);
        if (leaf != TV_NONE && s->axes.at[leaf].spelling == TV_RUNTIME)
            return leaf;
    }
    return TV_NONE;
}

static void check_vector(survey *s, int64_t slot)
{
    tv_vectors *found = &s->found;
    const int64_t *at = s->side->offsets + slot;
    int64_t run = 1;
    while (run < s->side->width && (uint64_t)at[run] - (uint64_t)at[run - 1] == 1)
        run++;
    found->count++;
    if (run < s->side->width) {
        if (!found->scattered++)
            found->scattered_slot = slot + run;
        return;
    }
    int leaf = misaligning_leaf(s, slot);
    bool aligned = s->base_aligned && leaf == TV_NONE && is_aligned(s, (uint64_t)at[0]);
    if (!aligned && !found->misaligned++) {
        found->misaligned_slot = slot;
        found->unknown_leaf = leaf;
    }
    if (s->runtimes) { /* every vector of a partition runs along the same leaves */
        found->runtime_leaf = runtime_leaf(s, slot);
        s->runtimes = false;
    }
}

tv_vectors tv_check_vectors(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    survey s = {.side = side,
                .found = {.scattered_slot = TV_NONE,
                          .misaligned_slot = TV_NONE,
                          .unknown_leaf = TV_NONE,
                          .runtime_leaf = TV_NONE}};
    if (!tv_has_vectors(side))
        return s.found;
    /* An element narrower than a byte, moved alone, is picked out of its byte. */
    bool whole_bytes = side->width > 1 || side->element_bits % 8 == 0;
    s.align_mask = whole_bytes ? (uint64_t)tv_operand_align(side) * 8 - 1 : 0;
    s.base_aligned = side->align % tv_operand_align(side) == 0;
    s.axes = tv_axes_of(cx, side);
    for (size_t i = 0; side->coordinates && i < s.axes.count; i++) {
        s.unknowns = s.unknowns || s.axes.at[i].spelling == TV_UNKNOWN;
        s.runtimes = s.runtimes || s.axes.at[i].spelling == TV_RUNTIME;
    }
    for (int64_t thread = 0; thread < plan->threads; thread++) {
        int64_t steps = !tv_is_ignored(side, thread) ? side->steps : 0;
        for (int64_t step = 0; step < steps; step++)
            if (tv_is_offset(side->offsets[tv_slot(side, thread, step)]))
                check_vector(&s, tv_slot(side, thread, step));
    }
    return s.found;
}
