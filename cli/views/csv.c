/* A row for each value of each thread, and for each element that no thread holds. No field is a
 * user's text, and only a coordinate needs quoting. */
#include "cli/views/formats.h"

#include <inttypes.h>

static void put_field(tv_text *out, bool known, int64_t number)
{
    if (known)
        tv_printf(out, ",%" PRId64, number);
    else
        tv_put(out, ",");
}

static bool within(const tv_view_axis *axis, int64_t i)
{
    return i >= axis->first && i < axis->end;
}

static bool is_shown(const tv_viewport *s, int64_t index)
{
    if (index == TV_NONE)
        return tv_shown(&s->rows) == s->rows.all && tv_shown(&s->columns) == s->columns.all;
    return within(&s->rows, index / s->columns.all) && within(&s->columns, index % s->columns.all);
}

static void put_slot(tv_text *out, const tv_grid *grid, int32_t slot)
{
    int32_t element = grid->element[slot], value = slot % grid->values;
    bool addressed = grid->offset && tv_is_offset(grid->offset[slot]);
    bool banked = addressed && grid->phase && grid->phase[slot] != TV_NONE;
    tv_put(out, grid->name);
    put_field(out, element != TV_NONE, element / grid->columns);
    put_field(out, element != TV_NONE, element % grid->columns);
    put_field(out, true, slot / grid->values);
    put_field(out, true, value);
    put_field(out, true, value / grid->width);
    put_field(out, tv_has_registers(grid), tv_register_of(grid, value));
    put_field(out, tv_has_registers(grid), (int64_t)value * grid->bits % TV_REGISTER_BITS);
    put_field(out, addressed, addressed ? grid->offset[slot] : 0);
    put_field(out, banked, banked ? tv_bank_at(out->cx, grid, tv_int_of(grid->offset[slot])) : 0);
    put_field(out, banked, banked ? grid->phase[slot] : 0);
    tv_grid_mark mark = grid->slot_mark[slot];
    bool conflict = banked && grid->conflicts[slot] && mark < TV_CONFLICT;
    tv_printf(out, ",%s", tv_grid_marks[conflict ? TV_CONFLICT : mark].name);
    if (grid->held) {
        put_field(out, grid->held[slot] != TV_NONE, grid->held[slot] / grid->tile.columns);
        put_field(out, grid->held[slot] != TV_NONE, grid->held[slot] % grid->tile.columns);
    }
    tv_put(out, "\n");
}

static void put_number(tv_text *out, const tv_viewport *s, int64_t row, int64_t column)
{
    const tv_grid *grid = s->grid;
    tv_number_cell cell = tv_number_at(out->cx, grid, row, column);
    if (cell.mark == TV_ABSENT)
        return;
    bool in_part = cell.index != TV_NONE;
    const char *quote = tv_int_form_of(cell.number) == TV_FORM_COORDINATE ? "\"" : "";
    tv_printf(out, "%s,%" PRId64 ",%" PRId64, grid->name, row, column);
    put_field(out, in_part && grid->map->thread != TV_NONE, in_part ? grid->map->thread : 0);
    put_field(out, in_part, cell.index);
    tv_printf(out, ",,,,%s", quote);
    tv_put_int(out, cell.number);
    tv_put(out, quote);
    put_field(out, s->banks, s->banks ? tv_bank_at(out->cx, grid, cell.number) : 0);
    tv_printf(out, ",,%s\n", tv_grid_marks[cell.mark].name);
}

static void put_elements(tv_text *out, const tv_viewport *s)
{
    const tv_grid *grid = s->grid;
    const tv_view *view = s->view;
    for (int64_t row = s->rows.first; row < s->rows.end && !tv_failed(out->cx); row++) {
        for (int64_t column = s->columns.first; column < s->columns.end; column++) {
            if (view->has_element && (row != view->row || column != view->column))
                continue;
            if (grid->numbers) {
                put_number(out, s, row, column);
                continue;
            }
            int64_t element = row * grid->columns + column;
            if (grid->first_slot[element] == TV_NONE && grid->element_mark[element] != TV_ABSENT)
                tv_printf(out, "%s,%" PRId64 ",%" PRId64 ",,,,,,,,,%s%s\n", grid->name, row, column,
                          tv_grid_marks[grid->element_mark[element]].name, grid->held ? ",," : "");
        }
    }
}

void tv_put_csv_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    tv_put(out, "operand,row,column,thread,value,instruction,register,bit,offset,bank,phase,mark");
    tv_put(out, tv_is_chain(picture) ? ",held_row,held_column\n" : "\n");
    for (size_t i = 0; i < picture->grids.count; i++) {
        const tv_grid *grid = picture->grids.at[i];
        tv_viewport viewport = tv_viewport_of(out->cx, grid, view);
        if (!tv_can_list(out->cx, tv_shown(&viewport.rows), tv_shown(&viewport.columns)))
            return;
        for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++)
            if (grid->slot_mark[slot] != TV_ABSENT && tv_is_queried(&viewport, slot) &&
                is_shown(&viewport, viewport.by_thread ? slot : grid->element[slot]))
                put_slot(out, grid, slot);
        if (!view->has_thread && !viewport.by_thread)
            put_elements(out, &viewport);
    }
}
