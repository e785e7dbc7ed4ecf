#include "cli/views/grid.h"

#include "sim/costs/banks.h"

#include <inttypes.h>

enum { MOST_RUNS = 8 };

const tv_grid_mark_info tv_grid_marks[TV_GRID_MARKS] = {
    [TV_UNMARKED] = {"", "", ""},
    [TV_ABSENT] = {"absent", "", ""},
    [TV_GUARDED] = {"guarded", "-", "guarded off"},
    [TV_UNUSED] = {"unused", "~", "unused lane"},
    [TV_BROADCAST] = {"broadcast", "*", "broadcast: others hold it too"},
    [TV_CONFLICT] = {"conflict", "%", "bank conflict within its phase"},
    [TV_BAD_VECTOR] = {"bad-vector", "^", "the first vector that is not one aligned run"},
    [TV_HOLE] = {"hole", "?", "hole: no thread has it"},
    [TV_COLLISION] = {"collision", "!", "collision: two values map to it"},
    [TV_OUT_OF_BOUNDS] = {"out-of-bounds", ">", "out of bounds"},
    [TV_DIFFERS] = {"differs", "#", "claim and instruction differ"},
    [TV_MISPLACED] = {"misplaced", "x", "misplaced: it holds the element shown"},
};

static bool fits(tv_ctx *cx, int64_t a, int64_t b, const char *what)
{
    if (a < 0 || b < 0 || (a && b > TV_MAX_GRID / a))
        tv_exceed(cx, "%" PRId64 " x %" PRId64 " %s are too many to draw; the limit is %" PRId64, a,
                  b, what, TV_MAX_GRID);
    return !tv_failed(cx);
}

static int32_t *table_of_none(tv_ctx *cx, size_t count)
{
    int32_t *table = tv_alloc_raw(cx, count * sizeof *table);
    return table ? memset(table, 0xFF, count * sizeof *table) : NULL;
}

tv_grid *tv_grid_new(tv_ctx *cx, tv_grid prototype, int64_t threads, int64_t values)
{
    if (!fits(cx, prototype.rows, prototype.columns, "elements") ||
        !fits(cx, threads, values, "values"))
        return NULL;
    size_t slots = (size_t)(threads * values),
           elements = (size_t)(prototype.rows * prototype.columns);
    prototype.threads = (int32_t)threads;
    prototype.values = (int32_t)values;
    prototype.width = prototype.width ? prototype.width : values ? prototype.values : 1;
    prototype.element = table_of_none(cx, slots);
    prototype.next_slot = table_of_none(cx, slots);
    prototype.slot_mark = TV_ARRAY(cx, uint8_t, slots);
    prototype.first_slot = table_of_none(cx, elements);
    prototype.element_mark = TV_ARRAY(cx, uint8_t, elements);
    return tv_duplicate(cx, &prototype, sizeof prototype);
}

static void raise_to(uint8_t *mark, tv_grid_mark least)
{
    if (*mark < least)
        *mark = (uint8_t)least;
}

void tv_mark_slot(tv_grid *grid, int32_t slot, tv_grid_mark mark)
{
    raise_to(&grid->slot_mark[slot], mark);
    if (grid->element[slot] != TV_NONE)
        raise_to(&grid->element_mark[grid->element[slot]], mark);
}

static void link_slots(tv_grid *grid, bool idle, bool misplaced)
{
    for (int32_t slot = tv_grid_slots(grid); slot-- > 0;) {
        int32_t element = grid->element[slot];
        if (element != TV_NONE && tv_is_idle(grid, slot) == idle &&
            (grid->slot_mark[slot] == TV_MISPLACED) == misplaced) {
            grid->next_slot[slot] = grid->first_slot[element];
            grid->first_slot[element] = slot;
        }
    }
}

void tv_grid_link(tv_grid *grid, const int64_t *origin, tv_grid_mark repeat)
{
    link_slots(grid, true, false);
    link_slots(grid, false, false);
    if (grid->held)
        link_slots(grid, false, true);
    for (int64_t element = 0; element < grid->rows * grid->columns; element++) {
        int32_t first = grid->first_slot[element];
        if (first == TV_NONE || tv_is_idle(grid, first)) {
            if (grid->element_mark[element] == TV_UNMARKED)
                grid->element_mark[element] = TV_HOLE;
            continue;
        }
        uint8_t mark = TV_UNMARKED;
        for (int32_t s = grid->next_slot[first]; s != TV_NONE && !tv_is_idle(grid, s);
             s = grid->next_slot[s])
            raise_to(&mark, origin && origin[s] == origin[first] ? TV_BROADCAST : repeat);
        for (int32_t s = first; mark && s != TV_NONE && !tv_is_idle(grid, s);
             s = grid->next_slot[s])
            tv_mark_slot(grid, s, mark);
    }
}

int tv_bank_at(tv_ctx *cx, const tv_grid *grid, tv_int offset)
{
    tv_int bit = tv_int_mul(cx, offset, tv_int_of(grid->bits));
    tv_int row_mask = tv_int_of((int64_t)tv_bank_row_bytes(&TV_BANK_TARGET) * 8 - 1);
    return tv_bank_of(&TV_BANK_TARGET, tv_int_apply(cx, TV_INT_AND, bit, row_mask).word / 8);
}

const char *tv_grid_title(tv_ctx *cx, const tv_grid *grid)
{
    if (!*grid->title || grid->space == TV_ANY_SPACE)
        return grid->title;
    return tv_format(cx, "%s, in %s", grid->title, tv_space_name(grid->space));
}

const char *tv_held_text(tv_ctx *cx, const tv_grid *grid, int32_t element)
{
    if (element == TV_NONE)
        return "none";
    return tv_format(cx, "%" PRId64 ",%" PRId64, element / grid->tile.columns,
                     element % grid->tile.columns);
}

const char *tv_threads_text(tv_ctx *cx, const bool *flags, int32_t threads)
{
    tv_text out = {.cx = cx};
    for (int32_t t = 0, runs = 0; flags && t < threads; t++) {
        if (!flags[t])
            continue;
        if (runs++ == MOST_RUNS) {
            tv_put(&out, ", ...");
            break;
        }
        int32_t first = t;
        while (t + 1 < threads && flags[t + 1])
            t++;
        tv_printf(&out, "%sT%" PRId32, out.length ? ", " : "", first);
        if (t > first)
            tv_printf(&out, "-T%" PRId32, t);
    }
    return tv_string(&out);
}
