#include "traits/schemes/schemes.h"

#include "base/arithmetic.h"
#include "traits/families/access.h"

#include <inttypes.h>

enum { MAX_ELEMENT_BITS = 128, BASE_ALIGNMENT = 256 };

int64_t tv_arg_count(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback)
{
    return tv_arg_int64(cx, call, i, 1, TV_MAX_COUNT, fallback);
}

int64_t tv_arg_element_bits(tv_ctx *cx, const tv_call *call, size_t i)
{
    int64_t bits = tv_arg_bits(cx, call, i, 16);
    if (bits > MAX_ELEMENT_BITS)
        tv_fail_at(cx, call->spans[i], "'element_bits' must be from 1 to %d, but is %" PRId64,
                   MAX_ELEMENT_BITS, bits);
    return tv_min(bits, MAX_ELEMENT_BITS);
}

tv_window tv_whole_window(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride)
{
    return (tv_window){0, rows, columns, row_stride, column_stride, rows, columns};
}

static const int64_t *wanted_offsets(tv_ctx *cx, const tv_window *w)
{
    int64_t *wanted = tv_plan_offsets(cx, w->rows, w->columns, 1);
    for (int64_t column = 0; wanted && column < w->columns; column++)
        for (int64_t row = 0; row < w->rows; row++)
            wanted[row + w->rows * column] =
                row < w->rows_inside && column < w->columns_inside
                    ? w->origin + row * w->row_stride + column * w->column_stride
                    : TV_GUARDED_OFF;
    return wanted;
}

tv_side tv_window_side(tv_ctx *cx, const tv_window *w, tv_space from, tv_space to,
                       int64_t element_bits, int64_t width)
{
    tv_instruction instruction =
        tv_access_instruction(from, to, (int)(element_bits * width), false);
    const tv_layout *layout = TV_LAYOUT(cx, tv_leaf64(cx, w->rows, w->row_stride),
                                        tv_leaf64(cx, w->columns, w->column_stride));
    return (tv_side){.present = true,
                     .space = from == TV_REGISTERS ? to : from,
                     .element_bits = (int)element_bits,
                     .align = BASE_ALIGNMENT,
                     .rows = w->rows,
                     .columns = w->columns,
                     .wanted = wanted_offsets(cx, w),
                     .layout = w->origin ? NULL : layout,
                     .instruction = instruction,
                     .width = width};
}

/* One stride is 1, and the other is the pitch. Where a short pitch makes lines overlap, an offset
 * belongs to the last line that has it. */
static int32_t coordinate_of(const tv_window *w, int64_t offset)
{
    if (!tv_is_offset(offset) || offset < w->origin || w->rows_inside < 1 || w->columns_inside < 1)
        return -1;
    bool by_rows = w->column_stride == 1;
    int64_t pitch = by_rows ? w->row_stride : w->column_stride;
    int64_t line =
        tv_min((offset - w->origin) / pitch, (by_rows ? w->rows_inside : w->columns_inside) - 1);
    int64_t along = offset - w->origin - line * pitch;
    if (along >= (by_rows ? w->columns_inside : w->rows_inside))
        return -1;
    return (int32_t)(by_rows ? line + w->rows * along : along + w->rows * line);
}

void tv_set_accesses(tv_ctx *cx, tv_side *side, const tv_window *window, const int64_t *offsets,
                     int64_t threads, int64_t steps)
{
    size_t slots = tv_failed(cx) ? 0 : (size_t)(threads * steps * side->width);
    int32_t *coordinates = tv_alloc_raw(cx, slots * sizeof *coordinates);
    for (size_t i = 0; coordinates && i < slots; i++)
        coordinates[i] = coordinate_of(window, offsets[i]);
    side->steps = steps;
    side->offsets = offsets;
    side->coordinates = coordinates;
}
