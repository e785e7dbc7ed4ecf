/* In shared memory a box's rows follow one another, each as long as the swizzle's span if there is
 * one, and the swizzle then acts on the address, not on the offset:
 *
 *     address ^= (address / 128 % (span / 16)) * 16
 *
 * In global memory a load tests each element against the tensor's edge, but a store tests only the
 * first of each 16 bytes. */
#include "sim/models/tma.h"

#define FARTHEST_BYTE ((int64_t)1 << 57) /* of a virtual address */

const char *tv_tma_unmodelled(const tv_tma *t)
{
    if (t->interleave)
        return "an interleaved tensor";
    if (tv_tma_bits(t->type) < 8)
        return "a packed type";
    return t->swizzle > TV_TMA_128B ? "a swizzle of wider atoms" : NULL;
}

/* The offset of the tensor's row that holds a row of the box, if there is one. */
static int64_t row_offset(tv_ctx *cx, const tv_tma *t, int64_t row)
{
    int64_t byte = 0, part;
    bool too_far = false;
    for (int d = 1; d < t->rank; d++) {
        const tv_tma_dimension *m = &t->dimensions[d];
        int64_t count = tv_tma_box_count(t, d), coordinate = m->at + row % count * m->step;
        if (coordinate < 0 || coordinate >= m->size)
            return TV_GUARDED_OFF;
        too_far = too_far || __builtin_mul_overflow(coordinate, m->stride, &part) ||
                  part > FARTHEST_BYTE - byte;
        byte += too_far ? 0 : part;
        row /= count;
    }
    if (too_far)
        tv_fail(cx, "the box lies more than 2^57 bytes into the tensor, which no address reaches");
    return byte / (tv_tma_bits(t->type) / 8);
}

tv_tma_global_offsets tv_tma_in_global(tv_ctx *cx, const tv_tma *t)
{
    const tv_tma_dimension *inner = &t->dimensions[0];
    int64_t rows = tv_tma_rows(t), width = TV_TMA_CHUNK_BITS / tv_tma_bits(t->type);
    int64_t *touched = tv_plan_offsets(cx, inner->box, rows, 1);
    int64_t *inside = tv_plan_offsets(cx, inner->box, rows, 1);
    int64_t reach = inner->size + (t->store ? -inner->size & (width - 1) : 0);
    tv_tma_global_offsets result = {touched, inside};
    for (int64_t row = 0, i = 0; row < rows && !tv_failed(cx); row++) {
        int64_t start = row_offset(cx, t, row);
        for (int64_t x = inner->at; x < inner->at + inner->box; x++, i++) {
            bool on = tv_is_offset(start) && x >= 0 && x < reach;
            touched[i] = on ? start + x : TV_GUARDED_OFF;
            inside[i] = x < inner->size ? touched[i] : TV_GUARDED_OFF;
            result.untouched += !on;
            result.overrun += inside[i] != touched[i];
        }
    }
    return result;
}

const int64_t *tv_tma_in_shared(tv_ctx *cx, const tv_tma *t)
{
    int64_t length = t->dimensions[0].box, rows = tv_tma_rows(t), bytes = tv_tma_bits(t->type) / 8;
    int64_t *offsets = tv_plan_offsets(cx, length, rows, 1), width = TV_TMA_CHUNK / bytes;
    int64_t phase = tv_tma_phase(t), pitch = tv_tma_pitch(t), mask = (1 << t->swizzle) - 1;
    for (int64_t row = 0, i = 0; offsets && row < rows; row++) {
        for (int64_t x = 0; x < length; x += width) {
            int64_t address = phase + row * pitch + x * bytes;
            address ^= (address / TV_TMA_LINE & mask) * TV_TMA_CHUNK;
            for (int64_t e = 0, first = (address - phase) / bytes; e < width; e++)
                offsets[i++] = first + e;
        }
    }
    return offsets;
}
