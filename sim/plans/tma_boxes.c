#include "sim/plans/tma_boxes.h"

#include "sim/models/tma.h"
#include "sim/plans/slots.h"

#include <inttypes.h>

bool tv_check_boxes(tv_ctx *cx, const tv_tma_boxes *boxes, tv_plan *plan)
{
    int64_t total = boxes->ctas * boxes->count;
    for (int64_t i = 0; i < total && (!i || !plan->errors.count); i++) {
        tv_tma t = tv_tma_box_copy(boxes, i);
        tv_tma_check_instruction(cx, &t, plan);
        if (plan->errors.count && i)
            tv_remark(cx, plan, "the first instruction at fault is box %" PRId64 " of CTA %" PRId64,
                      i % boxes->count, i / boxes->count);
    }
    if (boxes->reduction)
        tv_tma_check_reduction(cx, &boxes->descriptor, boxes->reduction, plan);
    const char *unmodelled = tv_tma_unmodelled(&boxes->descriptor);
    if (!plan->errors.count && unmodelled)
        tv_add_plan_error(cx, plan, TV_PLAN_UNDECIDED,
                          "its limits hold, but no model places the elements of %s", unmodelled);
    return !plan->errors.count && !tv_failed(cx);
}

/* --- Sides --- */

/* A box's offsets, counted in the descriptor's elements of `from` bits, as `count` offsets of
 * elements of `to` bits that lie `base` further on. */
static void rescale(int64_t *out, int64_t count, const int64_t *in, int from, int to, int64_t base)
{
    if (from == to) {
        for (int64_t i = 0; i < count; i++)
            out[i] = tv_is_offset(in[i]) ? in[i] + base : in[i];
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t bit = i * to, offset = in[bit / from];
        out[i] = tv_is_offset(offset) ? (offset * from + bit % from) / to + base : offset;
    }
}

static tv_side side_of(const tv_tma_boxes *boxes, tv_space space, int bits, const int64_t *offsets)
{
    const tv_tma *t = &boxes->descriptor;
    return (tv_side){.present = true,
                     .space = space,
                     .element_bits = bits,
                     .align = space == TV_GLOBAL ? t->align : TV_TMA_LINE,
                     .instruction = tv_tma_instruction(boxes),
                     .steps = boxes->count * tv_tma_box_bytes(t) / TV_TMA_CHUNK,
                     .width = TV_TMA_CHUNK_BITS / bits,
                     .offsets = offsets};
}

tv_tma_sides tv_place_boxes(tv_ctx *cx, const tv_tma_boxes *boxes, int bits)
{
    int own = tv_tma_bits(boxes->descriptor.type);
    int64_t size = tv_tma_box_bytes(&boxes->descriptor) * 8 / bits;
    int64_t *touched = tv_plan_offsets(cx, boxes->ctas, boxes->count, size);
    int64_t *inside = tv_plan_offsets(cx, boxes->ctas, boxes->count, size);
    int64_t *shared = tv_plan_offsets(cx, boxes->ctas, boxes->count, size);
    tv_tma_sides s = {side_of(boxes, TV_GLOBAL, bits, touched),
                      side_of(boxes, TV_SHARED, bits, shared), inside};
    for (int64_t i = 0; i < boxes->ctas * boxes->count && !tv_failed(cx); i++) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_tma t = tv_tma_box_copy(boxes, i);
        tv_tma_global_offsets global = tv_tma_in_global(cx, &t);
        const int64_t *in_shared = tv_tma_in_shared(cx, &t);
        if (tv_failed(cx))
            break;
        rescale(touched + i * size, size, global.touched, own, bits, 0);
        rescale(inside + i * size, size, global.inside, own, bits, 0);
        rescale(shared + i * size, size, in_shared, own, bits, boxes->at[i].start * 8 / bits);
        s.untouched += global.untouched * own / bits;
        s.overrun += global.overrun * own / bits;
        tv_ctx_rewind(cx, mark);
    }
    return s;
}

void tv_expect_in_shared(tv_ctx *cx, tv_side *side, int64_t threads)
{
    int64_t slots = threads * tv_values_per_thread(side), end = 0;
    for (int64_t slot = 0; slot < slots && !tv_failed(cx); slot++)
        end = tv_max(end, side->offsets[slot] + 1);
    int32_t *index_after = TV_ARRAY(cx, int32_t, (size_t)end); /* by offset; 0 for no element */
    int32_t *coordinates = TV_ARRAY(cx, int32_t, (size_t)slots);
    if (tv_failed(cx))
        return;
    for (int32_t i = 0; i < side->rows * side->columns; i++)
        if (side->wanted[i] >= 0 && side->wanted[i] < end)
            index_after[side->wanted[i]] = i + 1;
    for (int64_t slot = 0; slot < slots; slot++)
        coordinates[slot] = index_after[side->offsets[slot]] - 1;
    side->coordinates = coordinates;
}

void tv_set_tma_sides(tv_ctx *cx, tv_plan *plan, const tv_tma_boxes *boxes, const tv_tma_sides *s)
{
    const tv_tma *t = &boxes->descriptor;
    plan->threads = boxes->ctas;
    plan->src = t->store ? s->shared : s->global;
    plan->dst = t->store ? s->global : s->shared;
    plan->paired = true;
    plan->boxes = tv_duplicate(cx, boxes, sizeof *boxes);
    if (!t->store)
        plan->barrier_bytes = tv_tma_box_bytes(t) * boxes->count *
                              (boxes->multicast ? boxes->ctas : 1) * (boxes->paired ? 2 : 1);
}

/* --- Remarks --- */

void tv_remark_on_rows(tv_ctx *cx, tv_plan *plan, const tv_tma *t)
{
    int64_t row = t->dimensions[0].box * tv_tma_bits(t->type) / 8;
    if (row < tv_tma_pitch(t) && tv_tma_rows(t) > 1)
        tv_remark(cx, plan, "a row of %" PRId64 " bytes still takes the swizzle's %" PRId64, row,
                  tv_tma_pitch(t));
}

void tv_remark_on_tensor(tv_ctx *cx, tv_plan *plan, const tv_tma *t, const tv_tma_sides *s)
{
    const tv_tma_dimension *m = t->dimensions;
    int64_t bytes = tv_tma_bits(t->type) / 8;
    if (s->untouched)
        tv_remark(cx, plan, "%" PRId64 " of its elements lie outside the tensor, and %s",
                  s->untouched,
                  t->store      ? "are not stored"
                  : t->nan_fill ? "load as NaN"
                                : "load as 0");
    if (s->overrun)
        tv_remark(
            cx, plan,
            "a store writes whole 16 bytes, so each row is written as if sizes[0] were %" PRId64,
            tv_round_up(m->size, TV_TMA_CHUNK / bytes));
    for (int d = 1; d < t->rank; d++)
        if (m[d].size > 1 && m[d].stride && m[d].stride < m->size * bytes)
            tv_remark(cx, plan,
                      "the tensor's rows overlap: they have %" PRId64
                      " bytes, and strides[%d] is %" PRId64 " bytes",
                      m->size * bytes, d - 1, m[d].stride);
    if (m->step > 1)
        tv_remark(cx, plan, "element_strides[0] is ignored");
    if (tv_tma_rounds(t))
        tv_remark(cx, plan, "a load rounds each value to TF32");
}
