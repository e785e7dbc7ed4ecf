/* From a tensor's offsets to its lanes and columns. */
#include "traits/tmem/tmem.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "traits/plan.h"

#include <inttypes.h>

const char *tv_tmem_place_text(tv_ctx *cx, int64_t offset, int64_t bits)
{
    int64_t stride = tv_lane_stride(bits);
    if (offset < 0)
        return tv_format(cx, "the negative offset %" PRId64, offset);
    return tv_format(cx, "lane %" PRId64 ", column %" PRId64, offset / stride,
                     offset % stride * bits / TV_CELL_BITS);
}

int64_t tv_tmem_allocation(int64_t columns)
{
    int64_t allocated = TV_TMEM_LEAST_ALLOCATION;
    while (allocated < columns)
        allocated *= 2;
    return allocated;
}

static const char *overrun_of(tv_ctx *cx, const tv_tmem_cells *c, int64_t least)
{
    if (least < 0)
        return tv_format(cx, "the tensor reaches %s", tv_tmem_place_text(cx, least, c->bits));
    if (c->columns > TV_TMEM_COLUMNS)
        return tv_format(cx,
                         "the tensor takes %" PRId64 " columns, but tensor memory has %d; a stride "
                         "of %" PRId64 " leads to the next lane",
                         c->columns, TV_TMEM_COLUMNS, tv_lane_stride(c->bits));
    if (c->lanes > TV_TMEM_LANES)
        return tv_format(cx, "the tensor takes %" PRId64 " lanes, but tensor memory has %d",
                         c->lanes, TV_TMEM_LANES);
    return NULL;
}

tv_tmem_cells tv_tmem_cells_of(tv_ctx *cx, const int64_t *offsets, int64_t count, int64_t bits)
{
    tv_tmem_cells c = {bits};
    if (!tv_is_power_of_two(bits))
        tv_fail(cx, "tensor memory has no addresses for %" PRId64 "-bit elements", bits);
    if (tv_failed(cx))
        return (tv_tmem_cells){TV_CELL_BITS};
    int64_t stride = tv_lane_stride(bits), least = 0, places = 0;
    for (const int64_t *offset = offsets; offset < offsets + count; offset++) {
        if (!tv_is_offset(*offset))
            continue;
        least = tv_min(least, *offset);
        c.lanes = tv_max(c.lanes, *offset / stride + 1);
        places = tv_max(places, *offset % stride + 1);
    }
    c.columns = tv_ceil_div(places * bits, TV_CELL_BITS);
    c.width = c.columns * TV_CELL_BITS / bits;
    c.overrun = overrun_of(cx, &c, least);
    int32_t *held = c.overrun ? NULL : TV_ARRAY(cx, int32_t, (size_t)(c.lanes * c.width) + 1);
    for (int64_t i = 0; held && i < c.lanes * c.width; i++)
        held[i] = -1;
    for (int64_t i = count; held && i--;)
        if (tv_is_offset(offsets[i]))
            held[offsets[i] / stride * c.width + offsets[i] % stride] = (int32_t)i;
    c.held = held;
    return c;
}

tv_tmem_cells tv_tmem_cells_of_tensor(tv_ctx *cx, const tv_tensor *t)
{
    const tv_layout *addresses = tv_tensor_addresses(cx, t);
    if (!addresses || !tv_require_integers(cx, addresses, "a tensor in tensor memory") ||
        !tv_plan_fits(cx, tv_size(cx, addresses)))
        return (tv_tmem_cells){TV_CELL_BITS};
    tv_table offsets = tv_tabulate(cx, tv_layout_static(cx, addresses));
    return tv_tmem_cells_of(cx, offsets.at, (int64_t)offsets.count, tv_tensor_bits(t));
}

int32_t tv_tmem_index_at(const tv_tmem_cells *cells, int64_t offset)
{
    int64_t stride = tv_lane_stride(cells->bits), lane = offset / stride, place = offset % stride;
    bool inside = cells->held && offset >= 0 && lane < cells->lanes && place < cells->width;
    return inside ? cells->held[lane * cells->width + place] : -1;
}
