#include "cli/views/drawn_tensor.h"

#include "algebra/evaluate.h"

#include <inttypes.h>

/* The first element of the part that is not before this cell. */
static size_t lower_bound(const tv_drawn_tensor *map, int64_t row, int64_t column)
{
    size_t low = 0, high = map->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        tv_part_element e = map->part[middle];
        if (e.row < row || (e.row == row && e.column < column))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const tv_drawn_tensor *map, size_t i, int64_t row, int64_t column)
{
    return i < map->count && map->part[i].row == row && map->part[i].column == column;
}

static tv_number_cell mapped_cell(tv_ctx *cx, const tv_drawn_tensor *map, int64_t row,
                                  int64_t column)
{
    const tv_tuple **indices = TV_ARRAY(cx, const tv_tuple *, map->rank);
    bool outside = false, guarded = false;
    int64_t rest = column;
    for (size_t i = 0; indices && i < map->rank; i++) {
        bool gives_rows = !i && map->rank > 1;
        int64_t index = gives_rows ? row : rest % map->modes[i].drawn;
        rest /= gives_rows ? 1 : map->modes[i].drawn;
        outside |= index >= map->modes[i].size;
        guarded |= index >= map->modes[i].extent;
        indices[i] = tv_tuple_int64(cx, index);
    }
    if (!indices)
        return (tv_number_cell){.index = TV_NONE};
    const tv_tuple *coordinate = map->rank > 1 ? tv_tuple_list(cx, indices, map->rank) : indices[0];
    size_t i = lower_bound(map, row, column);
    bool in_part = is_at(map, i, row, column);
    tv_grid_mark mark = guarded                                     ? TV_GUARDED
                        : outside                                   ? TV_OUT_OF_BOUNDS
                        : is_at(map, i + 1, row, column) && in_part ? TV_BROADCAST
                                                                    : TV_UNMARKED;
    return (tv_number_cell){tv_tuple_number(cx, tv_tensor_at(cx, map->tensor, coordinate)),
                            in_part ? map->part[i].index : TV_NONE,
                            outside && !in_part ? TV_ABSENT : mark};
}

static tv_number_cell held_cell(tv_ctx *cx, const tv_grid *grid, int64_t lane, int64_t place)
{
    int32_t index = grid->map->held[lane * grid->columns + place];
    if (index == TV_NONE)
        return (tv_number_cell){.index = TV_NONE, .mark = TV_ABSENT};
    const tv_tuple *coordinate = tv_tensor_at(cx, grid->map->tensor, tv_tuple_int64(cx, index));
    return (tv_number_cell){tv_tuple_number(cx, coordinate), TV_NONE};
}

tv_number_cell tv_number_at(tv_ctx *cx, const tv_grid *grid, int64_t row, int64_t column)
{
    if (grid->map && grid->map->held)
        return held_cell(cx, grid, row, column);
    if (grid->map)
        return mapped_cell(cx, grid->map, row, column);
    tv_int before = tv_int_mul(cx, tv_int_of(column), tv_int_of(grid->rows));
    tv_int index = tv_int_add(cx, before, tv_int_of(row));
    return (tv_number_cell){tv_at(cx, grid->numbers, index), TV_NONE};
}

bool tv_has_offsets(const tv_grid *grid)
{
    const tv_tensor *t = grid->map ? grid->map->tensor : NULL;
    return grid->numbers &&
           (!t || (tv_int_is_known(t->offset) && !tv_layout_holds(t->layout, TV_SYMBOLIC_INT)));
}

const char *tv_describe_number(tv_ctx *cx, const tv_grid *grid, int64_t row, int64_t column)
{
    tv_number_cell cell = tv_number_at(cx, grid, row, column);
    tv_text out = {.cx = cx};
    tv_printf(&out, "(%" PRId64 ",%" PRId64 ") is ", row, column);
    if (cell.mark == TV_ABSENT) {
        tv_put(&out, "outside the tensor");
        return tv_string(&out);
    }
    if (cell.index != TV_NONE && grid->map->thread != TV_NONE)
        tv_printf(&out, "T%" PRId64 "V%" PRId64 ", ", grid->map->thread, cell.index);
    else if (cell.index != TV_NONE)
        tv_printf(&out, "element %" PRId64 " of the marked part, ", cell.index);
    else if (tv_marks_a_part(grid))
        tv_put(&out, "not in the marked part, and is ");
    tv_put(&out, grid->map && grid->map->held    ? "the place of element "
                 : grid->space == TV_COORDINATES ? "the coordinate "
                                                 : "at offset ");
    tv_put_int(&out, cell.number);
    if (cell.mark)
        tv_printf(&out, " [%s]", tv_grid_marks[cell.mark].name);
    return tv_string(&out);
}
