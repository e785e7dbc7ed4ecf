/* Chains as pictures. Each storage is a grid of the tile as its reader indexes it, so a cell shows
 * what the reader takes for that element. Each slot also says which element it really holds. */
#include "cli/views/picture.h"

#include "verify/chains/witnesses.h"

#include <inttypes.h>

enum { MOST_HOLDERS = 4 };

/* --- Grids --- */

/* A trace numbers elements column by column, and a grid row by row. */
static int32_t element_of(int64_t index, int64_t rows, int64_t columns)
{
    return index < 0 ? TV_NONE : (int32_t)(index % rows * columns + index / rows);
}

typedef struct {
    const tv_chain_trace *trace;
    size_t storage, step;
    const tv_port *port; /* it has the slots */
    bool writes;
} storage_view;

/* A last tensor is drawn with the threads that write it, each on the element that it hits. */
static const int32_t *coordinates_of(tv_ctx *cx, const tv_storage *s, const storage_view *v)
{
    if (!v->writes)
        return v->port->coordinates;
    int32_t *by_cell = TV_ARRAY(cx, int32_t, (size_t)s->count);
    int32_t *by_slot = TV_ARRAY(cx, int32_t, (size_t)tv_port_slots(v->port));
    for (int64_t slot = 0; by_slot && slot < tv_port_slots(&s->tensor); slot++)
        if (s->tensor.cells[slot] != TV_NONE)
            by_cell[s->tensor.cells[slot]] = s->tensor.coordinates[slot] + 1;
    for (int64_t slot = 0; by_slot && slot < tv_port_slots(v->port); slot++)
        by_slot[slot] =
            v->port->cells[slot] == TV_NONE ? TV_NONE : by_cell[v->port->cells[slot]] - 1;
    return by_slot;
}

static tv_grid prototype_of(tv_ctx *cx, const tv_storage *s, const storage_view *v)
{
    const tv_chain_trace *trace = v->trace;
    const tv_port *tile = v->writes ? &s->tensor : v->port;
    bool has_step = v->step < trace->chain->count;
    const tv_plan *plan = has_step ? trace->steps[v->step].plan : NULL;
    const tv_side *side = plan ? &plan->sides[v->writes] : NULL;
    tv_text detail = {.cx = cx};
    if (has_step)
        tv_printf(&detail, "%s%s", tv_step_title(cx, &trace->chain->steps[v->step]),
                  tile->layout ? ": " : "");
    tv_put(&detail, tile->layout ? tv_layout_text(cx, tile->layout) : "");
    bool in_memory = s->space != TV_REGISTERS;
    bool by_address = in_memory && (!side || tv_addressing_in(side->instruction) != TV_PER_THREAD);
    return (tv_grid){.name = has_step && !v->writes ? tv_format(cx, "step%zu", v->step + 1) : "end",
                     .title =
                         has_step && !v->writes ? tv_format(cx, "Step %zu", v->step + 1) : "End",
                     .detail = tv_string(&detail),
                     .space = s->space,
                     .bits = (int)tile->element.bits,
                     .rows = tile->rows,
                     .columns = tile->columns,
                     .width = side && !by_address ? (int32_t)side->width : 0,
                     .instruction = side ? side->instruction : (tv_instruction){0},
                     .offset = in_memory ? v->port->addresses : NULL,
                     .by_address = by_address,
                     .tile = {trace->rows, trace->columns}};
}

/* Steps before the culprit may disagree in ways that cancel, so only later storages are marked. */
static void fill_slots(tv_grid *grid, const storage_view *v, const int32_t *coordinates)
{
    const tv_chain_trace *trace = v->trace;
    const tv_storage *s = &trace->storages.at[v->storage];
    const tv_plan *plan = v->step < trace->chain->count ? trace->steps[v->step].plan : NULL;
    bool is_judged = trace->misplaced && v->storage >= trace->culprit;
    for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++) {
        int32_t cell = v->port->cells[slot];
        grid->element[slot] = element_of(coordinates[slot], grid->rows, grid->columns);
        grid->held[slot] = grid->sought[slot] = TV_NONE;
        if (plan && tv_is_ignored(&plan->sides[v->writes], slot / grid->values)) {
            grid->slot_mark[slot] = TV_UNUSED;
        } else if (cell == TV_NONE) {
            grid->slot_mark[slot] = coordinates[slot] == TV_NONE ? TV_ABSENT : TV_GUARDED;
        } else {
            grid->held[slot] = element_of(s->held[cell], trace->rows, trace->columns);
            grid->sought[slot] = element_of(s->expected[cell], trace->rows, trace->columns);
            if (is_judged && s->expected[cell] != TV_NONE && s->held[cell] != s->expected[cell])
                tv_mark_slot(grid, slot, TV_MISPLACED);
        }
    }
}

static void add_storage(tv_ctx *cx, tv_picture *picture, storage_view v)
{
    const tv_storage *s = &v.trace->storages.at[v.storage];
    tv_grid *grid = tv_grid_new(cx, prototype_of(cx, s, &v), v.port->threads, v.port->values);
    const int32_t *coordinates = grid ? coordinates_of(cx, s, &v) : NULL;
    if (!coordinates)
        return;
    grid->held = TV_ARRAY(cx, int32_t, (size_t)tv_grid_slots(grid));
    grid->sought = TV_ARRAY(cx, int32_t, (size_t)tv_grid_slots(grid));
    if (tv_failed(cx))
        return;
    fill_slots(grid, &v, coordinates);
    tv_grid_link(grid, NULL, v.writes && s->space != TV_REGISTERS ? TV_COLLISION : TV_UNMARKED);
    /* A step may take only a part of the tile, such as one stage. */
    for (int64_t e = 0; !v.writes && e < grid->rows * grid->columns; e++)
        if (grid->element_mark[e] == TV_HOLE)
            grid->element_mark[e] = TV_GUARDED;
    const tv_plan *plan = v.step < v.trace->chain->count ? v.trace->steps[v.step].plan : NULL;
    if (plan && grid->offset && !grid->by_address)
        tv_find_phases(cx, grid, plan, &plan->sides[v.writes]);
    TV_PUSH(cx, &picture->grids, grid);
}

tv_picture *tv_picture_of_chain(tv_ctx *cx, const tv_result *result, const tv_chain *chain)
{
    const tv_chain_trace *trace = tv_trace_chain(cx, chain, NULL, NULL);
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_result_title(cx, result));
    if (!trace || !picture)
        return NULL;
    if (!trace->storages.count)
        return tv_fail(cx, "there is nothing to draw: %s",
                       trace->undecided ? trace->undecided : "the chain has no storage");
    for (size_t i = 0; i < trace->storages.count; i++) {
        const tv_storage *s = &trace->storages.at[i];
        for (size_t r = 0; r < s->readers.count; r++)
            add_storage(
                cx, picture,
                (storage_view){trace, i, s->readers.first + r, tv_reading_port(trace, s, r)});
        if (!s->readers.count && s->writers.count == 1)
            add_storage(
                cx, picture,
                (storage_view){trace, i, s->writers.first, tv_writing_port(trace, s, 0), true});
        else if (!s->readers.count)
            add_storage(cx, picture, (storage_view){trace, i, chain->count, &s->tensor});
    }
    picture->subtitle =
        tv_format(cx, "%" PRId64 " x %" PRId64 " elements through %zu steps; %s misplaced",
                  trace->rows, trace->columns, chain->count,
                  trace->misplaced ? tv_format(cx, "%" PRId64, trace->misplaced) : "none");
    tv_add_findings(cx, picture, result);
    TV_PUSH(cx, &picture->notes, "Each grid is the tile as that step reads it.");
    return tv_failed(cx) ? NULL : picture;
}

/* --- Following an element, or a thread's elements --- */

static const char *place_text(tv_ctx *cx, const tv_grid *grid, int32_t slot)
{
    const char *owner =
        tv_format(cx, "T%" PRId32 "V%" PRId32, slot / grid->values, slot % grid->values);
    if (!grid->offset)
        return tv_format(cx, "in %s", owner);
    return tv_format(cx, "at offset %" PRId64 "%s%s", grid->offset[slot],
                     grid->by_address ? "" : ", by ", grid->by_address ? "" : owner);
}

static const char *found_text(tv_ctx *cx, const tv_grid *grid, int32_t slot)
{
    int32_t element = grid->element[slot];
    if (element == TV_NONE)
        return tv_format(cx, "  found %s", place_text(cx, grid, slot));
    return tv_format(cx, "  found %s, and taken for (%" PRId64 ",%" PRId64 ")%s",
                     place_text(cx, grid, slot), element / grid->columns, element % grid->columns,
                     grid->slot_mark[slot] == TV_MISPLACED ? " [misplaced]" : "");
}

static const char *sought_text(tv_ctx *cx, const tv_grid *grid, int32_t slot)
{
    int32_t held = grid->held[slot];
    return tv_format(cx, "  sought %s, which holds %s", place_text(cx, grid, slot),
                     held == TV_NONE ? "no element"
                                     : tv_format(cx, "(%s)", tv_held_text(cx, grid, held)));
}

static void follow_element(tv_ctx *cx, tv_picture *picture, const tv_grid *grid, int32_t element)
{
    TV_PUSH(cx, &picture->answers,
            tv_format(cx, "%s: (%s) is", tv_grid_title(cx, grid), tv_held_text(cx, grid, element)));
    int found = 0, sought = 0;
    for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++)
        if (grid->held[slot] == element && found++ < MOST_HOLDERS)
            TV_PUSH(cx, &picture->answers, found_text(cx, grid, slot));
    if (!found || found > MOST_HOLDERS)
        TV_PUSH(cx, &picture->answers,
                found ? tv_format(cx, "  and in %d more", found - MOST_HOLDERS) : "  never read");
    for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++)
        if (grid->sought[slot] == element && grid->slot_mark[slot] == TV_MISPLACED &&
            sought++ < MOST_HOLDERS)
            TV_PUSH(cx, &picture->answers, sought_text(cx, grid, slot));
}

/* The last grid of registers that has the thread, or else the last of any kind. */
static const tv_grid *grid_of_thread(const tv_picture *picture, int64_t thread)
{
    const tv_grid *best = NULL;
    for (size_t i = 0; i < picture->grids.count; i++) {
        const tv_grid *grid = picture->grids.at[i];
        if (thread < grid->threads &&
            (!best || grid->space == TV_REGISTERS || best->space != TV_REGISTERS))
            best = grid;
    }
    return best;
}

static void follow_thread(tv_ctx *cx, tv_picture *picture, int64_t thread, bool *followed)
{
    const tv_grid *grid = grid_of_thread(picture, thread);
    if (!grid)
        return;
    for (int64_t slot = thread * grid->values; slot < (thread + 1) * grid->values; slot++)
        if (grid->held[slot] != TV_NONE)
            followed[grid->held[slot]] = true;
    TV_PUSH(
        cx, &picture->notes,
        tv_format(cx, "Following the elements that T%" PRId64 " has in %s.", thread, grid->title));
}

void tv_follow_through_chain(tv_ctx *cx, tv_picture *picture, const tv_view *view)
{
    const tv_grid *first = picture->grids.at[0];
    int64_t rows = first->tile.rows, columns = first->tile.columns;
    if (view->has_element && (view->row >= rows || view->column >= columns))
        tv_fail(cx, "there is no element (%" PRId64 ",%" PRId64 ") in %" PRId64 " rows of %" PRId64,
                view->row, view->column, rows, columns);
    bool *followed = TV_ARRAY(cx, bool, (size_t)(rows * columns));
    if (tv_failed(cx) || !(view->has_element || view->has_thread))
        return;
    int32_t element = (int32_t)(view->row * columns + view->column);
    if (view->has_element)
        followed[element] = true;
    else
        follow_thread(cx, picture, view->thread, followed);
    const tv_grid *own = view->has_thread ? grid_of_thread(picture, view->thread) : NULL;
    for (size_t i = 0; i < picture->grids.count; i++) {
        tv_grid *grid = picture->grids.at[i];
        grid->followed = TV_ARRAY(cx, bool, (size_t)tv_grid_slots(grid));
        for (int32_t slot = 0; grid->followed && slot < tv_grid_slots(grid); slot++) {
            bool holds = grid->held[slot] != TV_NONE && followed[grid->held[slot]];
            bool seeks = view->has_element && grid->sought[slot] == element &&
                         grid->slot_mark[slot] == TV_MISPLACED;
            grid->followed[slot] = grid == own ? slot / grid->values == view->thread &&
                                                     (!view->has_element || holds || seeks)
                                               : holds || seeks;
        }
        if (view->has_element)
            follow_element(cx, picture, grid, element);
    }
}
