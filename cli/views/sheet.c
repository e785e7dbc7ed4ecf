#include "cli/views/sheet.h"

#include "sim/costs/banks.h"

#include <inttypes.h>

const uint32_t tv_tints[TV_TINTS] = {0x9CABF5, 0xF2E892, 0x5BC49C, 0xFFC4C6,
                                     0xADD7FF, 0xEB9F71, 0xDEE8F6, 0xC0B241};

static tv_range window(tv_ctx *cx, tv_range asked, int64_t all, const char *what)
{
    if (asked.first >= all && all)
        tv_fail(cx, "there is no %s %" PRId64 ": the last is %" PRId64, what, asked.first, all - 1);
    int64_t left = asked.first < all ? all - asked.first : 0;
    return (tv_range){asked.first, asked.count && asked.count < left ? asked.count : left};
}

bool tv_is_asked(const tv_sheet *sheet, int32_t slot)
{
    const tv_view *view = sheet->view;
    const tv_grid *grid = sheet->grid;
    return (!view->has_thread || slot / grid->values == view->thread) &&
           (!view->has_element ||
            (view->row < grid->rows && view->column < grid->columns &&
             grid->element[slot] == view->row * grid->columns + view->column));
}

static void focus_on(tv_sheet *sheet, int64_t index, int64_t columns)
{
    sheet->focus_row = index / columns;
    sheet->focus_column = index % columns;
}

static void find_focus(tv_sheet *sheet)
{
    const tv_grid *grid = sheet->grid;
    const tv_view *view = sheet->view;
    if (view->has_element && !sheet->by_thread) {
        sheet->focus_row = view->row;
        sheet->focus_column = view->column;
        return;
    }
    bool asked = view->has_thread || view->has_element;
    for (int32_t slot = 0; (asked || sheet->by_thread) && slot < tv_grid_slots(grid); slot++) {
        bool wanted = asked ? tv_is_asked(sheet, slot) : tv_is_fault(grid->slot_sign[slot]);
        if (wanted && (sheet->by_thread || grid->element[slot] != TV_NONE)) {
            focus_on(sheet, sheet->by_thread ? slot : grid->element[slot], sheet->all_columns);
            return;
        }
    }
    for (int64_t e = 0; grid->sign && !sheet->by_thread && e < grid->rows * grid->columns; e++) {
        if (tv_is_fault(grid->sign[e])) {
            focus_on(sheet, e, grid->columns);
            return;
        }
    }
}

tv_sheet tv_sheet_of(tv_ctx *cx, const tv_grid *grid, const tv_view *view)
{
    tv_sheet sheet = {.grid = grid,
                      .view = view,
                      .by_thread = view->by_thread && !grid->numbers,
                      .banks = view->banks && (grid->numbers ? grid->bits : grid->phase != NULL),
                      .all_rows = grid->rows,
                      .all_columns = grid->columns,
                      .block_rows = grid->block_rows,
                      .block_columns = grid->block_columns};
    if (sheet.by_thread) {
        bool packed = tv_has_registers(grid) && TV_REGISTER_BITS % grid->bits == 0;
        sheet.all_rows = grid->threads;
        sheet.all_columns = grid->values;
        sheet.block_rows = 0;
        sheet.block_columns = packed ? TV_REGISTER_BITS / grid->bits : grid->width;
        sheet.block_columns = sheet.block_columns > 1 ? sheet.block_columns : 0;
    }
    sheet.rows = window(cx, view->rows, sheet.all_rows, "row");
    sheet.columns = window(cx, view->columns, sheet.all_columns, "column");
    find_focus(&sheet);
    return sheet;
}

static void crop(tv_range *shown, int64_t most, int64_t focus, bool fixed)
{
    if (shown->count <= most)
        return;
    int64_t last_first = shown->first + shown->count - most;
    if (!fixed && focus >= shown->first + most)
        shown->first = focus - most / 2 < last_first ? focus - most / 2 : last_first;
    shown->count = most;
}

void tv_crop(tv_sheet *sheet, int64_t rows, int64_t columns)
{
    const tv_view *view = sheet->view;
    crop(&sheet->rows, rows, sheet->focus_row, view->rows.first || view->rows.count);
    crop(&sheet->columns, columns, sheet->focus_column, view->columns.first || view->columns.count);
}

static const char *label(tv_ctx *cx, const char *letter, int64_t number)
{
    char room[32]; /* a large map has many, so each keeps only its own bytes */
    tv_text out = {cx, room, 0, sizeof room};
    tv_put(&out, letter);
    tv_put_int(&out, tv_int_of(number));
    const char *kept = tv_duplicate(cx, out.data, out.length + 1);
    return kept ? kept : "";
}

static void show_bank(tv_ctx *cx, tv_cell *cell, int bank)
{
    cell->major = label(cx, "B", bank);
    cell->tint = bank / (TV_BANK_TARGET.banks / TV_TINTS);
}

static tv_cell number_cell(tv_ctx *cx, const tv_sheet *sheet, int64_t row, int64_t column)
{
    const tv_view *view = sheet->view;
    tv_int number = tv_number_at(cx, sheet->grid, row, column);
    tv_cell cell = {.major = tv_int_text(cx, number), .minor = "", .slot = TV_NONE};
    /* A swizzle moves whole runs, so those share a tint. */
    const tv_outer *outer = sheet->grid->numbers->outer;
    tv_int run = tv_int_apply(cx, TV_INT_SHR, number, tv_int_of(outer ? outer->swizzle.base : 0));
    cell.tint = (int)tv_int_apply(cx, TV_INT_AND, run, tv_int_of(TV_TINTS - 1)).word;
    cell.faded = view->has_element && (row != view->row || column != view->column);
    if (sheet->banks)
        show_bank(cx, &cell, tv_bank_at(cx, sheet->grid, number));
    return cell;
}

static tv_cell slot_cell(tv_ctx *cx, const tv_sheet *sheet, int32_t slot, tv_sign sign)
{
    const tv_grid *grid = sheet->grid;
    int32_t thread = slot / grid->values, element = grid->element[slot];
    tv_cell cell = {"", "", thread % TV_TINTS, sign, !tv_is_asked(sheet, slot), slot};
    if (tv_is_idle(grid, slot))
        cell.tint = TV_NONE;
    if (sheet->banks && grid->phase[slot] != TV_NONE) {
        show_bank(cx, &cell, tv_bank_at(cx, grid, tv_int_of(grid->offset[slot])));
        cell.minor = label(cx, "P", grid->phase[slot]);
        if (grid->conflicts[slot] && sign < TV_CONFLICT)
            cell.sign = TV_CONFLICT;
    } else if (!sheet->by_thread) {
        cell.major = label(cx, "T", thread);
        cell.minor = label(cx, "V", slot % grid->values);
    } else if (element != TV_NONE) {
        cell.major =
            tv_format(cx, "%" PRId64 ",%" PRId64, element / grid->columns, element % grid->columns);
    } else if (grid->offset && tv_is_offset(grid->offset[slot])) {
        cell.major = label(cx, "@", grid->offset[slot]);
    }
    return cell;
}

tv_cell tv_cell_at(tv_ctx *cx, const tv_sheet *sheet, int64_t row, int64_t column)
{
    const tv_grid *grid = sheet->grid;
    if (grid->numbers)
        return number_cell(cx, sheet, row, column);
    int32_t index = (int32_t)(row * sheet->all_columns + column);
    if (sheet->by_thread)
        return slot_cell(cx, sheet, index, grid->slot_sign[index]);
    int32_t slot = grid->holder[index];
    for (int32_t other = slot; other != TV_NONE; other = grid->next[other])
        if (tv_is_asked(sheet, other))
            return slot_cell(cx, sheet, other, grid->sign[index]);
    if (slot != TV_NONE)
        return slot_cell(cx, sheet, slot, grid->sign[index]);
    return (tv_cell){"", "", TV_NONE, grid->sign[index], false, TV_NONE};
}

static void stretch(size_t *longest, size_t length)
{
    *longest = length > *longest ? length : *longest;
}

tv_lengths tv_survey(tv_ctx *cx, tv_sheet *sheet)
{
    tv_lengths lengths = {0};
    memset(sheet->signs, 0, sizeof sheet->signs);
    for (int64_t row = sheet->rows.first; row < tv_end_of(sheet->rows); row++) {
        tv_mark mark = tv_ctx_mark(cx);
        for (int64_t column = sheet->columns.first; column < tv_end_of(sheet->columns); column++) {
            tv_cell cell = tv_cell_at(cx, sheet, row, column);
            size_t major = strlen(cell.major), minor = strlen(cell.minor);
            stretch(&lengths.major, major);
            stretch(&lengths.minor, minor);
            stretch(&lengths.whole, major + minor + strlen(tv_signs[cell.sign].symbol));
            sheet->signs[cell.sign] |= !cell.faded;
        }
        tv_ctx_rewind(cx, mark);
    }
    return lengths;
}

const char *tv_row_label(tv_ctx *cx, const tv_sheet *sheet, int64_t row)
{
    return label(cx, sheet->by_thread ? "T" : "", row);
}

const char *tv_column_label(tv_ctx *cx, const tv_sheet *sheet, int64_t column)
{
    return label(cx, sheet->by_thread ? "V" : "", column);
}

const char *tv_register_label(tv_ctx *cx, const tv_sheet *sheet, int64_t column)
{
    if (!sheet->by_thread || !tv_has_registers(sheet->grid))
        return "";
    int64_t own = tv_register_of(sheet->grid, column);
    bool first = column == sheet->columns.first || tv_register_of(sheet->grid, column - 1) != own;
    return first ? label(cx, "R", own) : "";
}

bool tv_can_list(tv_ctx *cx, int64_t rows, int64_t columns)
{
    if (columns && rows > TV_MAX_LISTED / columns)
        tv_exceed(cx, "%" PRId64 " x %" PRId64 " values are too many to list; the limit is %d",
                  rows, columns, TV_MAX_LISTED);
    return !tv_failed(cx);
}
