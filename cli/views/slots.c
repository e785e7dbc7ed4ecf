/* From (thread, value) layouts to grids. */
#include "cli/views/picture.h"

#include "algebra/evaluate.h"
#include "traits/claim.h"

#include <inttypes.h>

enum { MOST_LANES = 1024 };

/* A layout of the same shape that is injective, except that it keeps the strides of 0. */
static const tv_layout *origins_of(tv_ctx *cx, const tv_layout *layout)
{
    const tv_layout *plain = tv_inner(cx, layout), *modes[2];
    tv_int stride = tv_int_of(1);
    for (size_t mode = 0; mode < 2; mode++) {
        tv_modes leaves = tv_leaves(cx, tv_mode_at(cx, plain, mode));
        for (size_t i = 0; i < leaves.count; i++) {
            if (!tv_int_is(leaves.at[i].stride, 0))
                leaves.at[i].stride = stride;
            stride = tv_int_mul(cx, stride, leaves.at[i].shape);
        }
        modes[mode] = tv_layout_of(cx, leaves.at, leaves.count);
    }
    return tv_layout_list(cx, modes, 2);
}

tv_slots tv_slots_of(tv_ctx *cx, const tv_layout *layout)
{
    if (tv_check_argument(cx, layout) && tv_rank(layout) != 2)
        tv_fail(cx, "%s is not a (thread, value) layout: it needs two modes",
                tv_layout_text(cx, layout));
    if (!tv_failed(cx) && tv_int_lt(tv_int_of(TV_MAX_GRID), tv_size(cx, layout)))
        tv_exceed(cx, "%s has too many values to draw; the limit is %" PRId64,
                  tv_layout_text(cx, layout), TV_MAX_GRID);
    if (tv_failed(cx))
        return (tv_slots){0};
    tv_slots slots = {tv_thread_count(cx, layout).word, tv_value_count(cx, layout).word,
                      tv_slot_names(cx, layout), tv_slot_names(cx, origins_of(cx, layout))};
    return tv_failed(cx) ? (tv_slots){0} : slots;
}

/* Whether `lanes` gives each of the threads a small number of its own. */
static bool renumbers(tv_ctx *cx, const tv_layout *lanes, int64_t threads)
{
    if (!lanes || lanes->outer || !tv_int_is(tv_size(cx, lanes), threads))
        return false;
    tv_bounds bounds = tv_value_bounds(cx, lanes);
    return tv_int_is(bounds.least, 0) && tv_int_lt(bounds.greatest, tv_int_of(MOST_LANES)) &&
           tv_is_injective(cx, lanes).verdict == TV_HOLDS;
}

tv_grid *tv_grid_of_slots(tv_ctx *cx, tv_grid prototype, tv_slots slots, const tv_layout *lanes)
{
    bool renumbered = slots.index && renumbers(cx, lanes, slots.threads);
    int64_t threads = renumbered ? tv_cosize(cx, lanes).word : slots.threads;
    tv_grid *grid = slots.index ? tv_grid_new(cx, prototype, threads, slots.values) : NULL;
    int64_t *origin = grid ? TV_ARRAY(cx, int64_t, (size_t)tv_grid_slots(grid)) : NULL;
    if (!origin)
        return NULL;
    const bool *ignored = tv_ignored_threads(cx, grid->instruction, grid->end, slots.threads);
    memset(grid->slot_mark, TV_ABSENT, (size_t)tv_grid_slots(grid));
    for (int64_t t = 0, from = 0; t < slots.threads; t++) {
        int64_t thread = renumbered ? tv_at(cx, lanes, tv_int_of(t)).word : t;
        bool unused = ignored && ignored[t];
        for (int64_t to = thread * slots.values; to < (thread + 1) * slots.values; to++, from++) {
            bool inside =
                slots.index[from] >= 0 && slots.index[from] < prototype.rows * prototype.columns;
            grid->element[to] = inside ? (int32_t)slots.index[from] : TV_NONE;
            grid->slot_mark[to] = unused ? TV_UNUSED : inside ? TV_UNMARKED : TV_OUT_OF_BOUNDS;
            origin[to] = slots.origin ? slots.origin[from] : 0;
        }
    }
    tv_grid_link(grid, origin, TV_COLLISION);
    return grid;
}

tv_grid *tv_grid_of_tile(tv_ctx *cx, tv_grid prototype, const tv_layout *layout,
                         const tv_layout *lanes, bool transposed)
{
    tv_slots slots = tv_slots_of(cx, layout);
    for (int64_t i = 0; !transposed && i < slots.threads * slots.values; i++) {
        int64_t row = slots.index[i] % prototype.rows, column = slots.index[i] / prototype.rows;
        bool inside =
            slots.index[i] >= 0 && column < prototype.columns && prototype.columns <= TV_MAX_GRID;
        slots.index[i] = inside && row <= TV_MAX_GRID ? row * prototype.columns + column : TV_NONE;
    }
    prototype.detail = tv_layout_text(cx, layout);
    return tv_grid_of_slots(cx, prototype, slots, lanes);
}

void tv_add_mma_operand(tv_ctx *cx, tv_picture *picture, const tv_trait *trait,
                        tv_member_id operand, const tv_tuple *tile, const tv_layout *layout,
                        const tv_layout *lanes)
{
    static const char *const titles[] = {"A (M x K)", "B (K x N)", "C (M x N)"};
    tv_val_type type = trait->mma.types[operand - TV_A];
    bool transposed = operand == TV_B;
    tv_grid prototype = {
        .name = tv_member_key(operand),
        .title = titles[operand - TV_A],
        .bits = type.bits && type.bits <= INT16_MAX ? type.bits / type.sparsity : 0,
        .rows = tv_int_word(cx, tv_product(cx, tv_tuple_at(cx, tile, transposed)), "a tile"),
        .columns = tv_int_word(cx, tv_product(cx, tv_tuple_at(cx, tile, !transposed)), "a tile"),
    };
    if (!tv_failed(cx) && (prototype.rows < 1 || prototype.columns < 1))
        tv_fail(cx, "the tile %s is empty", tv_tuple_text(cx, tile));
    /* If every thread maps to the whole operand, the operand is in memory, behind a descriptor. */
    bool whole = tv_rank(layout) == 2 && tv_int_is(tv_cosize(cx, tv_mode_at(cx, layout, 0)), 1) &&
                 !tv_int_is(tv_thread_count(cx, layout), 1);
    if (whole) {
        TV_PUSH(cx, &picture->notes,
                tv_format(cx, "Every thread maps to all of %c, so only T0 is drawn.",
                          *prototype.title));
        layout = TV_LAYOUT(cx, tv_leaf64(cx, 1, 0), tv_mode_at(cx, layout, 1));
    }
    prototype.space = whole ? TV_ANY_SPACE : TV_REGISTERS;
    picture->product = true;
    tv_add_grid(cx, picture, tv_grid_of_tile(cx, prototype, layout, lanes, transposed));
}
