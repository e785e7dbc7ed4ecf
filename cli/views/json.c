/* The grid model as JSON, for programs and for the HTML page. docs/maps.md describes it. */
#include "verify/json.h"

#include "cli/views/formats.h"

static json_t *number(tv_ctx *cx, bool known, int64_t value)
{
    return known ? tv_json_int(cx, tv_int_of(value)) : json_null();
}

/* An array by thread, then by value, from whichever of the two tables is not NULL. */
static void set_by_slot(tv_ctx *cx, json_t *object, const char *key, const tv_grid *grid,
                        const int32_t *indices, const int64_t *offsets)
{
    if (!indices && !offsets)
        return;
    json_t *threads = tv_json_set(cx, object, key, json_array());
    for (int32_t t = 0, slot = 0; t < grid->threads && !tv_failed(cx); t++) {
        json_t *values = tv_json_append(cx, threads, json_array());
        for (int32_t v = 0; v < grid->values; v++, slot++)
            tv_json_append(cx, values,
                           indices ? number(cx, indices[slot] != TV_NONE, indices[slot])
                                   : number(cx, tv_is_offset(offsets[slot]), offsets[slot]));
    }
}

static void add_mark(tv_ctx *cx, json_t *marks, tv_grid_mark mark, int64_t index)
{
    json_t *list = json_object_get(marks, tv_grid_marks[mark].name);
    list = list ? list : tv_json_set(cx, marks, tv_grid_marks[mark].name, json_array());
    tv_json_append(cx, list, json_integer(index));
}

static void set_threads(tv_ctx *cx, json_t *object, const tv_grid *grid)
{
    tv_json_set_int(cx, object, "threads", grid->threads);
    tv_json_set_int(cx, object, "values", grid->values);
    tv_json_set_int(cx, object, "values_per_instruction", grid->width);
    set_by_slot(cx, object, "elements", grid, grid->element, NULL);
    set_by_slot(cx, object, "held", grid, grid->held, NULL);
    set_by_slot(cx, object, "sought", grid, grid->sought, NULL);
    if (grid->by_address)
        tv_json_set(cx, object, "by_address", json_true());
    if (grid->has_boxes)
        tv_json_set(cx, object, "has_boxes", json_true());
    set_by_slot(cx, object, "offsets", grid, NULL, grid->offset);
    set_by_slot(cx, object, "phase", grid, grid->phase, NULL);
    json_t *phases = grid->phase ? tv_json_set(cx, object, "phases", json_array()) : NULL;
    for (size_t i = 0; i < grid->phases.count; i++) {
        tv_grid_phase p = grid->phases.at[i];
        tv_json_append(cx, phases,
                       json_pack("{sisisisi}", "instruction", p.step, "first_thread",
                                 p.first_thread, "last_thread", p.last_thread, "wavefronts",
                                 p.wavefronts));
    }
    json_t *marks = tv_json_set(cx, object, "element_marks", json_object());
    for (int64_t element = 0; element < grid->rows * grid->columns; element++)
        if (grid->element_mark[element])
            add_mark(cx, marks, grid->element_mark[element], element);
    marks = tv_json_set(cx, object, "value_marks", json_object());
    for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++) {
        if (grid->slot_mark[slot])
            add_mark(cx, marks, grid->slot_mark[slot], slot);
        if (grid->conflicts && grid->conflicts[slot])
            add_mark(cx, marks, TV_CONFLICT, slot);
    }
}

/* A grid of numbers may be of any size, so it is the only kind that JSON crops. */
static void set_numbers(tv_ctx *cx, json_t *object, const tv_grid *grid, const tv_view *view)
{
    tv_viewport s = tv_viewport_of(cx, grid, view);
    tv_json_set_int(cx, object, "first_row", s.rows.first);
    tv_json_set_int(cx, object, "first_column", s.columns.first);
    json_t *rows = tv_json_set(cx, object, "numbers", json_array());
    json_t *part = tv_marks_a_part(grid) ? tv_json_set(cx, object, "part", json_array()) : NULL;
    json_t *marks = grid->map ? tv_json_set(cx, object, "element_marks", json_object()) : NULL;
    if (part && grid->map->thread != TV_NONE)
        tv_json_set_int(cx, object, "thread", grid->map->thread);
    for (int64_t row = s.rows.first, element = 0;
         tv_can_list(cx, tv_shown(&s.rows), tv_shown(&s.columns)) && row < s.rows.end; row++) {
        json_t *numbers = tv_json_append(cx, rows, json_array());
        json_t *indices = part ? tv_json_append(cx, part, json_array()) : NULL;
        for (int64_t column = s.columns.first; column < s.columns.end; column++, element++) {
            tv_mark mark = tv_ctx_mark(cx);
            tv_number_cell cell = tv_number_at(cx, grid, row, column);
            tv_json_append(cx, numbers, tv_json_int(cx, cell.number));
            if (part)
                tv_json_append(cx, indices, number(cx, cell.index != TV_NONE, cell.index));
            if (cell.mark)
                add_mark(cx, marks, cell.mark, element);
            tv_ctx_rewind(cx, mark);
        }
    }
}

static json_t *json_of_grid(tv_ctx *cx, const tv_grid *grid, const tv_view *view)
{
    static const char *const spaces[] = {[TV_REGISTERS] = "registers",
                                         [TV_SHARED] = "shared",
                                         [TV_GLOBAL] = "global",
                                         [TV_TENSOR_MEMORY] = "tensor",
                                         [TV_COORDINATES] = "coordinates"};
    json_t *object = json_object();
    tv_json_set_text(cx, object, "operand", grid->name);
    tv_json_set_text(cx, object, "title", tv_grid_title(cx, grid));
    tv_json_set_text(cx, object, "detail", grid->detail);
    tv_json_set_text(cx, object, "space", spaces[grid->space]);
    if (grid->bits)
        tv_json_set_int(cx, object, "element_bits", grid->bits);
    tv_json_set_int(cx, object, "rows", grid->rows);
    tv_json_set_int(cx, object, "columns", grid->columns);
    if (grid->numbers)
        set_numbers(cx, object, grid, view);
    else if (tv_can_list(cx, grid->threads, grid->values))
        set_threads(cx, object, grid);
    return object;
}

json_t *tv_json_of_picture(tv_ctx *cx, const tv_picture *picture, const tv_view *view)
{
    json_t *root = tv_json_document(cx);
    tv_json_set_text(cx, root, "title", picture->title);
    tv_json_set_text(cx, root, "subtitle", picture->subtitle);
    tv_json_set_strings(cx, root, "findings", picture->findings);
    tv_json_set_strings(cx, root, "notes", picture->notes);
    tv_json_set_strings(cx, root, "answers", picture->answers);
    const tv_grid *first = picture->grids.at[0];
    if (tv_is_chain(picture))
        tv_json_set(
            cx, root, "tile",
            json_pack("[II]", (json_int_t)first->tile.rows, (json_int_t)first->tile.columns));
    json_t *grids = tv_json_set(cx, root, "grids", json_array());
    for (size_t i = 0; i < picture->grids.count; i++)
        tv_json_append(cx, grids, json_of_grid(cx, picture->grids.at[i], view));
    return root;
}

/* A `<` can only be inside a string, where its escape means the same. */
static int put_chunk(const char *bytes, size_t length, void *out)
{
    for (const char *less; (less = memchr(bytes, '<', length)); bytes = less + 1) {
        tv_put_bytes(out, bytes, (size_t)(less - bytes));
        tv_put(out, "\\u003c");
        length -= (size_t)(less - bytes) + 1;
    }
    tv_put_bytes(out, bytes, length);
    return 0;
}

void tv_put_json_line(tv_text *out, json_t *value)
{
    if (json_dump_callback(value, put_chunk, out, JSON_COMPACT))
        tv_exceed(out->cx, "out of memory");
    tv_put(out, "\n");
    json_decref(value);
}

void tv_put_json_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    tv_put_json_line(out, tv_json_of_picture(out->cx, picture, view));
}
