/* Tensor memory as a picture: its lanes are the rows, and a column is the place of one element. */
#include "cli/views/picture.h"

#include "cli/views/drawn_tensor.h"
#include "traits/tmem/tmem.h"

#include <inttypes.h>

static const char *axes_text(tv_ctx *cx, int64_t bits)
{
    if (bits == TV_CELL_BITS)
        return "lanes by columns";
    return tv_format(cx, "lanes by places of %" PRId64 " bits, where a column has 32", bits);
}

/* A part is drawn by itself, where it lies. */
tv_picture *tv_picture_of_lanes(tv_ctx *cx, const tv_tensor *t, const char *title)
{
    tv_tmem_cells cells = tv_tmem_cells_of_tensor(cx, t);
    if (cells.overrun)
        return tv_fail(cx, "%s; layout(...) draws its offsets", cells.overrun);
    const tv_layout *shape = tv_inner(cx, t->layout);
    const tv_layout *coordinates =
        tv_make_identity_layout(cx, tv_product_each(cx, tv_shape(cx, shape)));
    tv_drawn_tensor *map = TV_MAKE(cx, tv_drawn_tensor, tv_coord_tensor(cx, coordinates),
                                   .thread = TV_NONE, .held = cells.held);
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = title);
    if (!picture)
        return NULL;
    picture->subtitle = tv_format(cx,
                                  "the element at each place of tensor memory, as %s; %" PRId64
                                  " columns must be allocated",
                                  axes_text(cx, cells.bits), tv_tmem_allocation(cells.columns));
    tv_add_grid(cx, picture,
                TV_MAKE(cx, tv_grid, .name = "layout", .title = "", .space = TV_TENSOR_MEMORY,
                        .bits = (int)cells.bits, .rows = cells.lanes, .columns = cells.width,
                        .numbers = coordinates, .map = map));
    return picture;
}

static bool lies_as_it_is_indexed(const tv_side *side, const tv_tmem_cells *cells)
{
    for (int64_t i = 0; i < side->rows * side->columns; i++)
        if (side->wanted[i] != i % side->rows * tv_lane_stride(cells->bits) + i / side->rows)
            return false;
    return true;
}

/* Grids of one shape number their elements alike, so this one gets a spare column if it would have
 * the tensor's shape. */
const tv_side *tv_side_on_lanes(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                const char **axes)
{
    tv_tmem_cells cells =
        tv_tmem_cells_of(cx, side->wanted, side->rows * side->columns, side->element_bits);
    if (!cells.held)
        return side;
    *axes = axes_text(cx, cells.bits);
    if (lies_as_it_is_indexed(side, &cells))
        return side;
    tv_side lanes = *side;
    lanes.rows = cells.lanes;
    lanes.columns = cells.width + (cells.lanes == side->rows && cells.width == side->columns);
    lanes.layout = NULL;
    int64_t slots = plan->threads * tv_values_per_thread(side), stride = tv_lane_stride(cells.bits);
    int64_t *wanted = tv_plan_offsets(cx, lanes.rows, lanes.columns, 1);
    int32_t *places = TV_ARRAY(cx, int32_t, (size_t)slots);
    if (!wanted || !places)
        return NULL;
    for (int64_t i = 0; i < lanes.rows * lanes.columns; i++) {
        int64_t offset = i % lanes.rows * stride + i / lanes.rows;
        wanted[i] = tv_tmem_index_at(&cells, offset) < 0 ? TV_NO_ACCESS : offset;
    }
    for (int64_t slot = 0; slot < slots; slot++) {
        int64_t offset = side->offsets[slot];
        places[slot] = tv_tmem_index_at(&cells, offset) < 0
                           ? TV_NONE
                           : (int32_t)(offset / stride + offset % stride * lanes.rows);
    }
    lanes.wanted = wanted;
    lanes.coordinates = places;
    return tv_duplicate(cx, &lanes, sizeof lanes);
}
