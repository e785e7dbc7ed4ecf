#include "cli/views/viewport.h"

#include "base/arithmetic.h"

#include <inttypes.h>

enum { VECTOR_SHIFT = 7 }; /* where cells show offsets, each 128 bits have a tint */

const uint32_t tv_tints[TV_TINTS] = {0x9CABF5, 0xF2E892, 0x5BC49C, 0xFFC4C6,
                                     0xADD7FF, 0xEB9F71, 0xDEE8F6, 0xC0B241};

static void select_range(tv_ctx *cx, tv_view_axis *axis, tv_range asked, const char *what)
{
    if (asked.first >= axis->all && axis->all)
        tv_fail(cx, "there is no %s %" PRId64 ": the last is %" PRId64, what, asked.first,
                axis->all - 1);
    int64_t left = tv_max(axis->all - asked.first, 0);
    axis->asked = asked.count;
    axis->first = asked.first;
    axis->end = asked.first + (axis->asked ? tv_min(asked.count, left) : left);
}

bool tv_is_queried(const tv_viewport *viewport, int32_t slot)
{
    const tv_view *view = viewport->view;
    const tv_grid *grid = viewport->grid;
    if (grid->followed)
        return grid->followed[slot];
    return (!view->has_thread || slot / grid->values == view->thread) &&
           (!view->has_element ||
            (view->row < grid->rows && view->column < grid->columns &&
             grid->element[slot] == view->row * grid->columns + view->column));
}

/* The index of the first queried slot's cell, or else of the first fault's, or else 0. */
static int64_t find_focus(const tv_viewport *viewport)
{
    const tv_grid *grid = viewport->grid;
    const tv_view *view = viewport->view;
    bool asked = view->has_thread || view->has_element;
    for (int32_t slot = 0; (asked || viewport->by_thread) && slot < tv_grid_slots(grid); slot++) {
        bool wanted = asked ? tv_is_queried(viewport, slot) : tv_is_fault(grid->slot_mark[slot]);
        if (grid->held && view->has_element) /* where it is, and not where it is sought */
            wanted = grid->held[slot] == view->row * grid->tile.columns + view->column;
        if (wanted && (viewport->by_thread || grid->element[slot] != TV_NONE))
            return viewport->by_thread ? slot : grid->element[slot];
    }
    for (int64_t e = 0;
         grid->element_mark && !viewport->by_thread && e < grid->rows * grid->columns; e++)
        if (tv_is_fault(grid->element_mark[e]))
            return e;
    return 0;
}

/* A tile of a whole matrix is shown with its surroundings, even in the formats that list all. */
static void crop_around(tv_view_axis *axis, bool is_large)
{
    enum { MARGIN = 16, MOST = 512 };
    if (is_large && !axis->asked)
        tv_crop(axis, tv_min(tv_max(axis->reach - axis->focus, 0), MOST) + 1 + 2 * (int64_t)MARGIN);
}

/* Where the part passes the end of its tensor, that edge is the focus of any further cropping. */
static void focus_on_edge(tv_view_axis *axis, tv_drawn_mode mode)
{
    int64_t edge = tv_min(mode.size, mode.extent);
    if (edge >= axis->focus && edge <= axis->reach && edge < axis->end)
        axis->focus = axis->reach = edge;
}

static void focus_on_part(tv_viewport *s)
{
    const tv_drawn_tensor *map = s->grid->map;
    bool is_large = s->rows.all > TV_MAX_LISTED / tv_max(s->columns.all, 1);
    if (!s->view->has_element) {
        s->rows.focus = map->part[0].row;
        s->rows.reach = map->part[map->count - 1].row;
        s->columns.focus = map->part[0].column;
        for (size_t i = 0; i < map->count; i++) {
            s->columns.focus = tv_min(s->columns.focus, map->part[i].column);
            s->columns.reach = tv_max(s->columns.reach, map->part[i].column);
        }
    }
    crop_around(&s->rows, is_large);
    crop_around(&s->columns, is_large);
    if (map->rank > 1)
        focus_on_edge(&s->rows, map->modes[0]);
    if (map->rank <= 2)
        focus_on_edge(&s->columns, map->modes[map->rank - 1]);
}

tv_viewport tv_viewport_of(tv_ctx *cx, const tv_grid *grid, const tv_view *view)
{
    tv_viewport s = {grid, view, .rows = {"", grid->rows, .block = grid->block_rows},
                     .columns = {"", grid->columns}};
    s.by_thread = view->by_thread && !grid->numbers;
    s.banks =
        view->banks && (grid->numbers ? grid->bits && tv_has_offsets(grid) : grid->phase != NULL);
    if (s.by_thread) {
        bool packed = tv_has_registers(grid) && TV_REGISTER_BITS % grid->bits == 0;
        int64_t block = packed ? TV_REGISTER_BITS / grid->bits : grid->width;
        s.rows = (tv_view_axis){grid->has_boxes ? "C" : "T", grid->threads};
        s.columns = (tv_view_axis){"V", grid->values, .block = block > 1 ? block : 0};
    }
    select_range(cx, &s.rows, view->rows, "row");
    select_range(cx, &s.columns, view->columns, "column");
    if (view->has_element && !s.by_thread && !grid->held) {
        s.rows.focus = view->row;
        s.columns.focus = view->column;
    } else if (s.columns.all) {
        int64_t focus = find_focus(&s);
        s.rows.focus = focus / s.columns.all;
        s.columns.focus = focus % s.columns.all;
    }
    if (tv_marks_a_part(grid) && !tv_failed(cx))
        focus_on_part(&s);
    return s;
}

void tv_crop(tv_view_axis *axis, int64_t most)
{
    if (tv_shown(axis) <= most)
        return;
    /* What is in focus is centred. If it does not fit, its start is shown, with one cell before. */
    int64_t span = tv_max(axis->reach - axis->focus, 0);
    int64_t before = tv_max((most - span) / 2, most > 1);
    if (!axis->asked && axis->focus + span >= axis->first + most)
        axis->first = tv_max(axis->first, tv_min(axis->focus - before, axis->end - most));
    axis->end = axis->first + most;
}

static const char *numbered(tv_ctx *cx, const char *letter, int64_t number)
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
    cell->label = numbered(cx, "B", bank);
    cell->tint = bank / (TV_BANK_TARGET.banks / TV_TINTS);
}

/* Each run of offsets has one tint, and so have the coordinates that start alike. */
static int tint_of(tv_ctx *cx, const tv_grid *grid, tv_int number)
{
    while (tv_int_form_of(number) == TV_FORM_COORDINATE && number.detail->count)
        number = number.detail->parts[0];
    if (!tv_int_is_known(number))
        return TV_NONE;
    tv_int run = tv_int_apply(cx, TV_INT_SHR, number, tv_int_of(grid->run_bits));
    return (int)tv_int_apply(cx, TV_INT_AND, run, tv_int_of(TV_TINTS - 1)).word;
}

static tv_cell number_cell(tv_ctx *cx, const tv_viewport *viewport, int64_t row, int64_t column)
{
    const tv_view *view = viewport->view;
    const tv_grid *grid = viewport->grid;
    tv_number_cell at = tv_number_at(cx, grid, row, column);
    tv_cell cell = {tv_int_text(cx, at.number),
                    "",
                    tint_of(cx, grid, at.number),
                    at.mark,
                    view->has_element && (row != view->row || column != view->column),
                    TV_NONE};
    if (at.mark == TV_ABSENT)
        return (tv_cell){"", "", TV_NONE, TV_ABSENT, false, TV_NONE};
    if (tv_marks_a_part(grid)) {
        int64_t thread = grid->map->thread;
        bool in_part = at.index != TV_NONE;
        cell.tint = in_part ? (int)(tv_max(thread, 0) % TV_TINTS) : TV_NONE;
        cell.faded = view->has_element ? cell.faded : !in_part;
        if (in_part && thread != TV_NONE) {
            cell.label = numbered(cx, "T", thread);
            cell.sublabel = numbered(cx, "V", at.index);
        }
    }
    if (viewport->banks) {
        show_bank(cx, &cell, tv_bank_at(cx, grid, at.number));
        cell.sublabel = "";
    }
    if (at.mark == TV_GUARDED)
        cell.tint = TV_NONE;
    return cell;
}

static tv_cell slot_cell(tv_ctx *cx, const tv_viewport *viewport, int32_t slot, tv_grid_mark mark)
{
    const tv_grid *grid = viewport->grid;
    int32_t thread = slot / grid->values, element = grid->element[slot];
    tv_cell cell = {"", "", thread % TV_TINTS, mark, !tv_is_queried(viewport, slot), slot};
    if (grid->has_boxes)
        cell.tint = slot / grid->width % TV_TINTS;
    if (tv_is_idle(grid, slot))
        cell.tint = TV_NONE;
    else if (grid->by_address)
        cell.tint = (int)(grid->offset[slot] * grid->bits >> VECTOR_SHIFT & (TV_TINTS - 1));
    if (viewport->banks && grid->phase[slot] != TV_NONE) {
        show_bank(cx, &cell, tv_bank_at(cx, grid, tv_int_of(grid->offset[slot])));
        cell.sublabel = numbered(cx, "P", grid->phase[slot]);
        if (grid->conflicts[slot] && mark < TV_CONFLICT)
            cell.mark = TV_CONFLICT;
    } else if (!viewport->by_thread && grid->has_boxes) {
        cell.label = numbered(cx, "C", thread);
        cell.sublabel = mark == TV_DIFFERS ? numbered(cx, "V", slot % grid->values)
                                           : numbered(cx, "B", slot % grid->values / grid->width);
    } else if (grid->slot_mark[slot] == TV_MISPLACED) {
        cell.label = tv_held_text(cx, grid, grid->held[slot]);
    } else if (grid->by_address && !viewport->by_thread) {
        cell.label = tv_is_offset(grid->offset[slot]) ? numbered(cx, "@", grid->offset[slot]) : "";
    } else if (!viewport->by_thread) {
        cell.label = numbered(cx, "T", thread);
        cell.sublabel = numbered(cx, "V", slot % grid->values);
    } else if (element != TV_NONE) {
        cell.label =
            tv_format(cx, "%" PRId64 ",%" PRId64, element / grid->columns, element % grid->columns);
    } else if (grid->offset && tv_is_offset(grid->offset[slot])) {
        cell.label = numbered(cx, "@", grid->offset[slot]);
    }
    return cell;
}

tv_cell tv_cell_at(tv_ctx *cx, const tv_viewport *viewport, int64_t row, int64_t column)
{
    const tv_grid *grid = viewport->grid;
    if (grid->numbers)
        return number_cell(cx, viewport, row, column);
    int32_t index = (int32_t)(row * viewport->columns.all + column);
    if (viewport->by_thread)
        return slot_cell(cx, viewport, index, grid->slot_mark[index]);
    int32_t slot = grid->first_slot[index];
    for (int32_t other = slot; other != TV_NONE; other = grid->next_slot[other])
        if (tv_is_queried(viewport, other))
            return slot_cell(cx, viewport, other,
                             grid->followed ? grid->slot_mark[other] : grid->element_mark[index]);
    if (slot != TV_NONE)
        return slot_cell(cx, viewport, slot, grid->element_mark[index]);
    return (tv_cell){"", "", TV_NONE, grid->element_mark[index], false, TV_NONE};
}

static void keep_longest(size_t *longest, size_t length)
{
    *longest = length > *longest ? length : *longest;
}

tv_label_lengths tv_measure_cells(tv_ctx *cx, tv_viewport *viewport)
{
    tv_label_lengths lengths = {0};
    memset(viewport->marks, 0, sizeof viewport->marks);
    for (int64_t row = viewport->rows.first; row < viewport->rows.end; row++) {
        tv_mark mark = tv_ctx_mark(cx);
        for (int64_t column = viewport->columns.first; column < viewport->columns.end; column++) {
            tv_cell cell = tv_cell_at(cx, viewport, row, column);
            size_t label = strlen(cell.label), sublabel = strlen(cell.sublabel);
            keep_longest(&lengths.label, label);
            keep_longest(&lengths.sublabel, sublabel);
            keep_longest(&lengths.whole,
                         label + sublabel + strlen(tv_grid_marks[cell.mark].symbol));
            viewport->marks[cell.mark] |= !cell.faded;
        }
        tv_ctx_rewind(cx, mark);
    }
    return lengths;
}

const char *tv_axis_label(tv_ctx *cx, const tv_view_axis *axis, int64_t i)
{
    return numbered(cx, axis->letter, i);
}

const char *tv_register_label(tv_ctx *cx, const tv_viewport *viewport, int64_t column)
{
    if (!viewport->by_thread || !tv_has_registers(viewport->grid))
        return "";
    int64_t own = tv_register_of(viewport->grid, column);
    bool first =
        column == viewport->columns.first || tv_register_of(viewport->grid, column - 1) != own;
    return first ? numbered(cx, "R", own) : "";
}

bool tv_can_list(tv_ctx *cx, int64_t rows, int64_t columns)
{
    if (columns && rows > TV_MAX_LISTED / columns)
        tv_exceed(cx, "%" PRId64 " x %" PRId64 " values are too many to list; the limit is %d",
                  rows, columns, TV_MAX_LISTED);
    return !tv_failed(cx);
}
