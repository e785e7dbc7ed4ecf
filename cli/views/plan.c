/* Plans as pictures. A slot is drawn on the element whose address it accesses. In a wrong plan,
 * that is not the element at its coordinate. */
#include "cli/views/picture.h"

#include "base/map.h"
#include "sim/plans/simulate.h"

#include <inttypes.h>

typedef struct {
    tv_ctx *cx;
    const tv_side *side;
    tv_map by_address; /* to its first entry in `wanted`; filled when first needed */
} address_index;

static bool is_wanted(const tv_side *side, int64_t index)
{
    return !side->wanted || tv_is_offset(side->wanted[index]);
}

/* A plan numbers elements column by column. */
static int32_t element_of(const tv_side *side, int64_t index)
{
    return index < 0 ? TV_NONE : (int32_t)(index % side->rows * side->columns + index / side->rows);
}

static int64_t index_at(address_index *addresses, const int64_t *offset)
{
    const int64_t *wanted = addresses->side->wanted;
    int64_t unindexed =
        addresses->by_address.count ? 0 : addresses->side->rows * addresses->side->columns;
    for (int64_t i = unindexed; i-- > 0;)
        tv_map_put(addresses->cx, &addresses->by_address, (const char *)&wanted[i], sizeof *wanted,
                   (void *)&wanted[i]);
    const int64_t *found = tv_map_get(&addresses->by_address, (const char *)offset, sizeof *offset);
    return found ? found - wanted : TV_NONE;
}

/* Sets the slot's element, and returns its mark. */
static tv_grid_mark place_slot(address_index *addresses, tv_grid *grid, int32_t slot)
{
    const tv_side *side = addresses->side;
    int64_t index = tv_element_index(side, slot);
    int64_t offset = side->offsets ? side->offsets[slot] : 0;
    grid->element[slot] = offset == TV_NO_ACCESS ? TV_NONE : element_of(side, index);
    if (!side->offsets)
        return index < 0 ? TV_ABSENT : is_wanted(side, index) ? TV_UNMARKED : TV_GUARDED;
    if (!tv_is_offset(offset))
        return offset == TV_NO_ACCESS ? TV_ABSENT : TV_GUARDED;
    if (tv_is_ignored(side, slot / grid->values))
        return TV_UNUSED;
    if (index >= 0 && side->wanted[index] == offset)
        return TV_UNMARKED;
    int64_t touched = index_at(addresses, &side->offsets[slot]);
    if (touched != TV_NONE || (index >= 0 && is_wanted(side, index)))
        grid->element[slot] = element_of(side, touched);
    bool padding = offset >= 0 && offset < side->padded_size;
    return touched != TV_NONE || padding ? TV_UNMARKED : TV_OUT_OF_BOUNDS;
}

/* Elements that share an address are covered together, and collide if each is written. */
static void mark_aliases(address_index *addresses, tv_grid *grid, tv_grid_mark repeat)
{
    const tv_side *side = addresses->side;
    if (!side->offsets || !side->layout ||
        tv_is_injective(addresses->cx, side->layout).verdict == TV_HOLDS)
        return;
    for (int64_t i = 0; i < side->rows * side->columns && !tv_failed(addresses->cx); i++) {
        int32_t own = element_of(side, i),
                first = element_of(side, index_at(addresses, &side->wanted[i]));
        if (!is_wanted(side, i) || first == own || first == TV_NONE ||
            grid->first_slot[first] == TV_NONE)
            continue;
        if (grid->first_slot[own] == TV_NONE) {
            grid->element_mark[own] = TV_BROADCAST;
        } else {
            tv_mark_slot(grid, grid->first_slot[first], repeat);
            tv_mark_slot(grid, grid->first_slot[own], repeat);
        }
    }
}

static void mark_vector(tv_grid *grid, const tv_side *side, int64_t slot)
{
    for (int32_t i = 0; slot != TV_NONE && i < grid->width; i++)
        tv_mark_slot(grid, (int32_t)(slot / side->width) * grid->width + i, TV_BAD_VECTOR);
}

static const char *detail_of(tv_ctx *cx, const tv_side *side)
{
    tv_text out = {.cx = cx};
    if (side->layout)
        tv_printf(&out, "%s, ", tv_layout_text(cx, side->layout));
    if (tv_addressing_in(side->instruction) == TV_DESCRIPTOR)
        tv_put(&out, tv_instruction_text(cx, side->instruction));
    else if (side->instruction.family)
        tv_printf(&out, "%" PRId64 " x %s", side->steps,
                  tv_instruction_text(cx, side->instruction));
    else
        tv_printf(&out, "%" PRId64 " x %" PRId64 " elements", side->steps, side->width);
    return tv_string(&out);
}

/* A side that is only byte addresses has no tensor, so it is drawn on shared memory itself. A row
 * spans all the banks once, and a column is a word if the accesses are whole words, else a byte. */
static const tv_side *side_on_bank_rows(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    int64_t slots = plan->threads * tv_values_per_thread(side), last = 0;
    int word = plan->target->bank_bytes;
    int unit = side->element_bits == 8 && side->width % word == 0 ? word : 1;
    for (int64_t slot = 0; slot < slots; slot += side->width)
        unit = tv_is_offset(side->offsets[slot]) && side->offsets[slot] % unit ? 1 : unit;
    int64_t *offsets = tv_plan_offsets(cx, slots / unit, 1, 1);
    for (int64_t slot = 0; offsets && slot < slots / unit; slot++) {
        int64_t offset = side->offsets[slot * unit];
        offsets[slot] = tv_is_offset(offset) ? offset / unit : offset;
        last = tv_max(last, offsets[slot]);
    }
    tv_side banked = *side;
    banked.element_bits *= unit;
    banked.width /= unit;
    banked.offsets = offsets;
    banked.columns = tv_bank_row_bytes(plan->target) / unit;
    banked.rows = last / banked.columns + 1;
    int64_t *wanted = tv_plan_offsets(cx, banked.rows, banked.columns, 1);
    for (int64_t i = 0; wanted && i < banked.rows * banked.columns; i++)
        wanted[i] = element_of(&banked, i);
    banked.wanted = wanted;
    return tv_duplicate(cx, &banked, sizeof banked);
}

static int64_t values_per_instruction(const tv_side *side)
{
    if (tv_addressing_in(side->instruction) != TV_DESCRIPTOR)
        return side->width;
    return side->box_values ? side->box_values : tv_values_per_thread(side);
}

static tv_grid *grid_of(tv_ctx *cx, const tv_plan *plan, const tv_simulated_side *simulated)
{
    const tv_side *side = simulated->side;
    bool written = side == &plan->dst;
    if (!side->present || (!side->offsets && !side->coordinates))
        return NULL;
    bool only_addresses = !side->rows && side->offsets && plan->target->banks;
    side = only_addresses ? side_on_bank_rows(cx, plan, side) : side;
    const char *axes = NULL;
    if (side && side->space == TV_TENSOR_MEMORY)
        side = tv_side_on_lanes(cx, plan, side, &axes);
    if (!side)
        return NULL;
    tv_grid prototype = tv_side_prototype(written ? TV_DESTINATION : TV_SOURCE, side->instruction);
    prototype.detail = axes ? tv_format(cx, "%s, drawn as %s", detail_of(cx, simulated->side), axes)
                            : detail_of(cx, side);
    prototype.space = side->space;
    prototype.bits = side->element_bits;
    prototype.rows = side->rows;
    prototype.columns = side->columns;
    prototype.width = (int32_t)values_per_instruction(side);
    prototype.has_boxes = side->box_values != 0;
    prototype.offset = side->offsets;
    tv_grid *grid = tv_grid_new(cx, prototype, plan->threads, tv_values_per_thread(side));
    if (!grid)
        return NULL;
    address_index addresses = {cx, side->distinct ? side->distinct : side};
    for (int64_t i = 0; i < side->rows * side->columns; i++)
        grid->element_mark[element_of(side, i)] =
            only_addresses || (axes && side->wanted[i] == TV_NO_ACCESS) ? TV_ABSENT
            : is_wanted(side, i)                                        ? TV_UNMARKED
                                                                        : TV_GUARDED;
    for (int32_t slot = 0; slot < tv_grid_slots(grid) && !tv_failed(cx); slot++) {
        grid->slot_mark[slot] = (uint8_t)place_slot(&addresses, grid, slot);
        if (only_addresses && grid->element[slot] != TV_NONE)
            grid->element_mark[grid->element[slot]] = TV_UNMARKED;
        if (grid->slot_mark[slot] == TV_OUT_OF_BOUNDS)
            tv_mark_slot(grid, slot, TV_OUT_OF_BOUNDS);
    }
    /* Many threads may read one address, or hold one element in their registers. */
    tv_grid_mark repeat = written && side->offsets ? TV_COLLISION : TV_BROADCAST;
    tv_grid_link(grid, NULL, repeat);
    mark_aliases(&addresses, grid, repeat);
    mark_vector(grid, simulated->side, simulated->vectors.scattered_slot);
    mark_vector(grid, simulated->side, simulated->vectors.misaligned_slot);
    tv_find_phases(cx, grid, plan, side);
    return grid;
}

/* Adds a grid that draws each slot of the destination on the element that it really receives. */
static void add_arrivals(tv_ctx *cx, tv_picture *picture, const tv_grid *src, tv_grid *dst,
                         const int32_t *source_slots)
{
    tv_grid prototype = tv_side_prototype(TV_DESTINATION, dst->instruction);
    prototype.space = dst->space;
    prototype.bits = dst->bits;
    prototype.rows = dst->rows;
    prototype.columns = dst->columns;
    prototype.width = dst->width;
    prototype.has_boxes = dst->has_boxes;
    prototype.detail = "the element that lands in each value";
    tv_grid *actual = tv_grid_new(cx, prototype, dst->threads, dst->values);
    if (!actual)
        return;
    for (int64_t element = 0; element < dst->rows * dst->columns; element++)
        actual->element_mark[element] =
            dst->element_mark[element] == TV_GUARDED ? TV_GUARDED : TV_UNMARKED;
    for (int32_t slot = 0; slot < tv_grid_slots(dst); slot++) {
        actual->element[slot] = source_slots[slot] < 0 ? TV_NONE : src->element[source_slots[slot]];
        actual->slot_mark[slot] = tv_is_idle(dst, slot) ? dst->slot_mark[slot] : TV_UNMARKED;
    }
    tv_grid_link(actual, NULL, TV_BROADCAST);
    tv_add_actual(cx, picture, dst, actual);
}

tv_picture *tv_picture_of_plan(tv_ctx *cx, const tv_result *result, const tv_plan *plan)
{
    const tv_simulation *simulation = plan ? tv_simulate(cx, plan) : NULL;
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_result_title(cx, result));
    if (!simulation || !picture)
        return NULL;
    tv_grid *src = grid_of(cx, plan, &simulation->src), *dst = grid_of(cx, plan, &simulation->dst);
    tv_add_grid(cx, picture, src);
    tv_add_grid(cx, picture, dst);
    if (src && dst && simulation->arrivals.wrong && src->rows == dst->rows &&
        src->columns == dst->columns)
        add_arrivals(cx, picture, src, dst, simulation->source_slots);
    const tv_grid *first = src ? src : dst;
    if (!first)
        return tv_fail(cx, "there is nothing to draw: %s",
                       plan->errors.count ? plan->errors.at[0].message
                                          : "the plan has no accesses");
    picture->subtitle = tv_grid_summary(cx, first->space == TV_TENSOR_MEMORY && dst ? dst : first);
    tv_add_findings(cx, picture, result);
    for (size_t i = 0; i < plan->remarks.count; i++)
        TV_PUSH(cx, &picture->notes, plan->remarks.at[i]);
    return tv_failed(cx) ? NULL : picture;
}
