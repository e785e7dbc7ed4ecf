/* Where a box's elements lie. In shared memory its rows follow one another, each as long as the
 * swizzle's span if there is one, and the swizzle then acts on the address, not on the offset:
 *
 *     address ^= (address / 128 % (span / 16)) * 16
 *
 * In global memory a load tests each element against the tensor's edge, but a store tests only the
 * first of each 16 bytes. */
#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "traits/schemes/lowering.h"
#include "traits/tma/tma.h"

#include <inttypes.h>

#define FARTHEST_BYTE ((int64_t)1 << 57) /* of a virtual address */

typedef struct {
    const tv_tma *t;
    int64_t bytes;        /* of an element */
    int64_t length, rows; /* of the box */
    int64_t outside, overrun;
} box;

static tv_side side_of(const box *b, tv_space space)
{
    const tv_tma *t = b->t;
    tv_instruction instruction = {.kind = TV_TMA,
                                  .from = t->store ? TV_SHARED : TV_GLOBAL,
                                  .to = t->store ? TV_GLOBAL : TV_SHARED,
                                  .lanes = 1,
                                  .element_bits = (int)b->bytes * 8,
                                  .count = t->rank};
    return (tv_side){.present = true,
                     .space = space,
                     .element_bits = instruction.element_bits,
                     .align = space == TV_GLOBAL ? t->align : TV_TMA_LINE,
                     .rows = b->length,
                     .columns = b->rows,
                     .instruction = instruction,
                     .steps = b->length * b->rows * b->bytes / TV_TMA_CHUNK,
                     .width = TV_TMA_CHUNK / b->bytes};
}

static int32_t *in_order(tv_ctx *cx, const box *b)
{
    int32_t *indices = TV_ARRAY(cx, int32_t, (size_t)(b->length * b->rows));
    for (int32_t i = 0; indices && i < b->length * b->rows; i++)
        indices[i] = i;
    return indices;
}

/* --- Global memory --- */

/* The offset of the tensor's row that holds a row of the box, if there is one. */
static int64_t row_offset(tv_ctx *cx, const box *b, int64_t row)
{
    int64_t byte = 0, part;
    bool too_far = false;
    for (int d = 1; d < b->t->rank; d++) {
        const tv_tma_dimension *m = &b->t->dimensions[d];
        int64_t count = tv_tma_count(b->t, d), coordinate = m->at + row % count * m->step;
        if (coordinate < 0 || coordinate >= m->size)
            return TV_GUARDED_OFF;
        too_far = too_far || __builtin_mul_overflow(coordinate, m->stride, &part) ||
                  part > FARTHEST_BYTE - byte;
        byte += too_far ? 0 : part;
        row /= count;
    }
    if (too_far)
        tv_fail(cx, "the box lies more than 2^57 bytes into the tensor, which no address reaches");
    return byte / b->bytes;
}

static tv_side global_side(tv_ctx *cx, box *b)
{
    tv_side side = side_of(b, TV_GLOBAL);
    const tv_tma_dimension *inner = &b->t->dimensions[0];
    int64_t *wanted = tv_plan_offsets(cx, b->length, b->rows, 1);
    int64_t *offsets = tv_plan_offsets(cx, b->length, b->rows, 1);
    int64_t reach = inner->size + (b->t->store ? -inner->size & (side.width - 1) : 0);
    for (int64_t row = 0, i = 0; row < b->rows && !tv_failed(cx); row++) {
        int64_t start = row_offset(cx, b, row);
        for (int64_t x = inner->at; x < inner->at + b->length; x++, i++) {
            bool touched = tv_is_offset(start) && x >= 0 && x < reach;
            offsets[i] = touched ? start + x : TV_GUARDED_OFF;
            wanted[i] = x < inner->size ? offsets[i] : TV_GUARDED_OFF;
            b->outside += !touched;
            b->overrun += wanted[i] != offsets[i];
        }
    }
    side.wanted = wanted;
    side.offsets = offsets;
    side.coordinates = in_order(cx, b);
    return side;
}

/* --- Shared memory --- */

/* How far into the swizzle's pattern the buffer starts, in bytes. */
static int64_t phase_of(const tv_tma *t)
{
    return t->swizzle ? t->smem_offset % (tv_tma_span(t->swizzle) * 8) : 0;
}

static const int64_t *shared_offsets(tv_ctx *cx, const box *b)
{
    int64_t *offsets = tv_plan_offsets(cx, b->length, b->rows, 1), width = TV_TMA_CHUNK / b->bytes;
    int64_t phase = phase_of(b->t), pitch = tv_tma_pitch(b->t), mask = (1 << b->t->swizzle) - 1;
    for (int64_t row = 0, i = 0; offsets && row < b->rows; row++) {
        for (int64_t x = 0; x < b->length; x += width) {
            int64_t address = phase + row * pitch + x * b->bytes;
            address ^= (address / TV_TMA_LINE & mask) * TV_TMA_CHUNK;
            for (int64_t e = 0, first = (address - phase) / b->bytes; e < width; e++)
                offsets[i++] = first + e;
        }
    }
    return offsets;
}

/* The same as a layout, whose offset is the phase. */
static const tv_layout *shared_layout(tv_ctx *cx, const box *b)
{
    const tv_tma *t = b->t;
    tv_mode modes[TV_TMA_MOST_RANK] = {{tv_int_of(b->length), tv_int_of(1)}};
    int64_t stride = tv_tma_pitch(t) / b->bytes;
    for (int d = 1; d < t->rank; stride *= tv_tma_count(t, d++))
        modes[d] = (tv_mode){tv_int_of(tv_tma_count(t, d)), tv_int_of(stride)};
    const tv_layout *plain = tv_layout_of(cx, modes, (size_t)t->rank);
    if (!t->swizzle)
        return plain;
    tv_swizzle swizzle = {(int)t->swizzle, __builtin_ctzll((uint64_t)(TV_TMA_CHUNK / b->bytes)), 3};
    return tv_with_outer(cx, plain,
                         TV_MAKE(cx, tv_outer, swizzle, tv_int_of(phase_of(t) / b->bytes)));
}

/* One of another rank is taken index by index. */
static bool has_box_shape(tv_ctx *cx, const box *b, const tv_layout *layout)
{
    bool same = tv_int_is(tv_size(cx, layout), b->length * b->rows);
    for (int d = 0; tv_rank(layout) == (size_t)b->t->rank && d < b->t->rank; d++)
        same = same &&
               tv_int_is(tv_size(cx, tv_mode_at(cx, layout, (size_t)d)), tv_tma_count(b->t, d));
    return same;
}

/* Makes the side want the kernel's layout: each slot stands for what that has at its offset. */
static void hold_to_layout(tv_ctx *cx, const box *b, tv_side *side)
{
    const tv_layout *layout = b->t->smem;
    int64_t count = b->length * b->rows, room = b->rows * tv_tma_pitch(b->t) / b->bytes;
    if (!has_box_shape(cx, b, layout)) {
        tv_fail(cx, "smem is shaped %s, but the box %s; its modes go in the box's order",
                tv_tuple_text(cx, tv_shape(cx, layout)),
                tv_tuple_text(cx, tv_shape(cx, side->layout)));
        return;
    }
    tv_table wanted = tv_tabulate(cx, layout);
    int32_t *holder = TV_ARRAY(cx, int32_t, (size_t)room), *coordinates = in_order(cx, b);
    tv_int origin = layout->outer ? layout->outer->offset : tv_int_of(0);
    for (int32_t i = 0; i < count && !tv_failed(cx); i++) {
        tv_int offset = tv_int_sub(cx, tv_int_of(wanted.at[i]), origin);
        wanted.at[i] = offset.word;
        if (!tv_int_fits(offset) || !tv_is_offset(offset.word))
            tv_fail(cx, "smem has an offset that no address reaches");
        else if (offset.word >= 0 && offset.word < room)
            holder[offset.word] = i + 1;
    }
    for (int64_t slot = 0; slot < count && !tv_failed(cx); slot++)
        coordinates[slot] = holder[side->offsets[slot]] - 1;
    side->layout = layout;
    side->wanted = wanted.at;
    side->coordinates = coordinates;
}

/* --- Remarks --- */

static void remark_on_buffer(tv_ctx *cx, const box *b, const tv_layout *layout, tv_plan *plan)
{
    const tv_tma *t = b->t;
    int64_t row = b->length * b->bytes, pitch = tv_tma_pitch(t);
    tv_remark(cx, plan, "in shared memory the box is %s, in %" PRId64 " bytes",
              tv_layout_text(cx, layout), pitch * b->rows);
    if (!t->store)
        tv_remark(cx, plan, "its barrier must expect %" PRId64 " bytes", row * b->rows);
    if (row < pitch && b->rows > 1)
        tv_remark(cx, plan, "a row of %" PRId64 " bytes still takes the swizzle's %" PRId64, row,
                  pitch);
    if (phase_of(t))
        tv_remark(cx, plan,
                  "the swizzle acts on addresses, so a buffer that is not aligned to %" PRId64
                  " bytes has a shifted pattern",
                  pitch * 8);
}

static void remark_on_tensor(tv_ctx *cx, const box *b, tv_plan *plan)
{
    const tv_tma *t = b->t;
    const tv_tma_dimension *m = t->dimensions;
    if (b->outside)
        tv_remark(cx, plan, "%" PRId64 " of its elements lie outside the tensor, and %s",
                  b->outside,
                  t->store      ? "are not stored"
                  : t->nan_fill ? "load as NaN"
                                : "load as 0");
    if (b->overrun)
        tv_remark(
            cx, plan,
            "a store writes whole 16 bytes, so each row is written as if sizes[0] were %" PRId64,
            m->size + (-m->size & (TV_TMA_CHUNK / b->bytes - 1)));
    for (int d = 1; d < t->rank; d++)
        if (m[d].size > 1 && m[d].stride && m[d].stride < m->size * b->bytes)
            tv_remark(cx, plan,
                      "the tensor's rows overlap: they have %" PRId64
                      " bytes, and strides[%d] is %" PRId64 " bytes",
                      m->size * b->bytes, d - 1, m[d].stride);
    if (m->step > 1)
        tv_remark(cx, plan, "element_strides[0] is ignored");
    if (tv_tma_rounds(t))
        tv_remark(cx, plan, "a load rounds each value to TF32");
}

/* --- The plan --- */

static const char *unmodelled(const tv_tma *t)
{
    if (t->interleave)
        return "an interleaved tensor";
    if (tv_tma_bits(t->type) < 8)
        return "a packed type";
    return t->swizzle > TV_TMA_128B ? "a swizzle of wider atoms" : NULL;
}

tv_plan *tv_tma_lower(tv_ctx *cx, const void *parameters)
{
    const tv_tma *t = parameters;
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = 1, .lanes = TV_WARP, .nvidia = true);
    if (!plan)
        return NULL;
    tv_tma_check_descriptor(cx, t, plan);
    tv_tma_check_instruction(cx, t, plan);
    if (!plan->flaws.count && unmodelled(t))
        TV_PUSH(
            cx, &plan->flaws,
            (tv_flaw){NULL, tv_format(cx, "its limits hold, but no model places the elements of %s",
                                      unmodelled(t))});
    if (plan->flaws.count || tv_failed(cx))
        return plan;

    box b = {t, tv_tma_bits(t->type) / 8, t->dimensions[0].box, 1};
    for (int d = 1; d < t->rank; d++)
        b.rows *= tv_tma_count(t, d);
    tv_side global = global_side(cx, &b), shared = side_of(&b, TV_SHARED);
    shared.wanted = shared.offsets = shared_offsets(cx, &b);
    shared.coordinates = global.coordinates;
    shared.layout = shared_layout(cx, &b);
    remark_on_buffer(cx, &b, shared.layout, plan);
    remark_on_tensor(cx, &b, plan);
    if (t->smem && !tv_failed(cx))
        hold_to_layout(cx, &b, &shared);
    plan->src = t->store ? shared : global;
    plan->dst = t->store ? global : shared;
    plan->paired = true;
    return plan;
}
