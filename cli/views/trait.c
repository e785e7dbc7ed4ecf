/* Traits as pictures. A copy trait may number its bits in any order, so they are first renumbered
 * in the order of the instruction's matrix, and then grouped into elements. */
#include "cli/views/picture.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "base/map.h"
#include "verify/traits/blocks.h"

#include <inttypes.h>

enum { WIDEST_DEFAULT_BITS = 32, DEFAULT_COLUMNS = 8 };

/* A copy trait's sides as tables from slot to bit number. All sizes are in bits. */
typedef struct {
    tv_slots side[2];
    tv_slots actual; /* what the op really puts in one side; no `index` if it is not drawn */
    int64_t size, row;
    int64_t instruction_size; /* what the instruction moves; 0 if that is not known */
} bit_maps;

static int64_t count_of(tv_slots slots)
{
    return slots.threads * slots.values;
}

/* Whether the instruction moves matrices whose bits a trait may number in any order. The numbering
 * of a 2D block is fixed. */
static bool moves_matrices(tv_instruction instruction)
{
    return tv_signature_of(instruction).matrices.count &&
           tv_addressing_in(instruction) == TV_PER_THREAD;
}

/* Renumbers the bits so that those of the `anchor` side come in order. It does so only if the first
 * n slots of that side are a permutation of 0 .. n - 1, so that no hole or collision is hidden. */
static void renumber_in_order(tv_ctx *cx, bit_maps *maps, tv_end anchor, int64_t n)
{
    int64_t *position = n <= count_of(maps->side[anchor]) ? TV_ARRAY(cx, int64_t, (size_t)n) : NULL;
    for (int64_t slot = 0; position && slot < n; slot++) {
        int64_t bit = maps->side[anchor].index[slot];
        if (bit < 0 || bit >= n || position[bit])
            return;
        position[bit] = slot + 1;
    }
    for (tv_end side = TV_SOURCE; position && side <= TV_DESTINATION; side++)
        for (int64_t *bit = maps->side[side].index, i = 0; i < count_of(maps->side[side]); i++)
            if (bit[i] >= 0 && bit[i] < n)
                bit[i] = position[bit[i]] - 1;
}

/* One more than the greatest bit number. Outliers are ignored, to keep the picture small. */
static int64_t mapped_size(const bit_maps *maps)
{
    int64_t size = 1;
    int64_t most = 4 * (count_of(maps->side[TV_SOURCE]) + count_of(maps->side[TV_DESTINATION]));
    for (tv_end side = TV_SOURCE; side <= TV_DESTINATION; side++)
        for (int64_t *bit = maps->side[side].index, i = 0; i < count_of(maps->side[side]); i++)
            if (bit[i] >= size && bit[i] < most)
                size = bit[i] + 1;
    return size;
}

/* A row of ValID ends at its longest stride, which steps to the next row of memory. */
static int64_t row_of_val_id(tv_ctx *cx, const tv_layout *val_id)
{
    tv_modes leaves = tv_merged_leaves(cx, val_id);
    tv_int row = tv_int_of(1), reach = tv_int_of(1);
    for (size_t i = 0; i < leaves.count; i++) {
        if (i && tv_int_lt(tv_int_mul(cx, reach, tv_int_of(16)), leaves.at[i].stride))
            break;
        row = tv_int_mul(cx, row, leaves.at[i].shape);
        reach = tv_int_mul(cx, leaves.at[i].shape, leaves.at[i].stride);
    }
    return tv_int_lt(row, tv_int_of(TV_MAX_GRID)) ? row.word : 0;
}

/* Sets the sizes and `row`; a `row` of 0 leaves the choice to the element's width. */
static void choose_matrix(tv_ctx *cx, bit_maps *maps, const tv_trait *trait)
{
    tv_instruction i = trait->op.instruction;
    int64_t mapped = mapped_size(maps);
    tv_signature signature = tv_signature_of(i);
    if (signature.matrices.count && !tv_instruction_error(cx, i)) {
        maps->row = signature.matrices.row_bits;
        maps->instruction_size = maps->row * signature.matrices.rows * signature.matrices.count;
        if (moves_matrices(i))
            renumber_in_order(cx, maps, tv_is_store(i) ? TV_DESTINATION : TV_SOURCE,
                              maps->instruction_size);
    } else if (trait->copy.val_id.layout) {
        maps->row = row_of_val_id(cx, trait->copy.val_id.layout);
    } else if (maps->side[TV_SOURCE].threads > 1) {
        /* A row is the larger per-thread part. */
        for (tv_end side = TV_SOURCE; side <= TV_DESTINATION; side++)
            if (maps->side[side].values > maps->row && maps->side[side].values < mapped)
                maps->row = maps->side[side].values;
    }
    maps->size = tv_max(mapped, maps->instruction_size);
    maps->row = maps->row < maps->size || maps->instruction_size ? maps->row : 0;
}

/* For each slot, the trait's bit number for the slot's actual location. For a source slot, that is
 * the value of SrcLayout; for an address, its index in ValID. The location itself is the number in
 * a 2D block, and in a loaded matrix if SrcLayout has the wrong size. */
static tv_slots actual_bits(tv_ctx *cx, const tv_trait *trait, const tv_placement *p, tv_slots src)
{
    if (!p || p->src.addressing == TV_DESCRIPTOR) /* those slots are not in the trait's order */
        return (tv_slots){0};
    tv_instruction i = trait->op.instruction;
    bool by_source = tv_is_transfer(p) && p->threads == src.threads && p->src.bits == src.values;
    if (tv_is_transfer(p) && !by_source && (!moves_matrices(i) || tv_is_store(i)))
        return (tv_slots){0};
    bool by_address = tv_addressing_of(p) == TV_BLOCK_ADDRESS;
    tv_table addresses = by_address ? tv_tabulate(cx, trait->copy.val_id.layout) : (tv_table){0};
    tv_map index_of_address = {0};
    for (size_t k = addresses.count; k-- > 0;)
        tv_map_put(cx, &index_of_address, (const char *)&addresses.at[k], sizeof(int64_t),
                   &addresses.at[k]);

    const tv_placed_operand *located = &p->operands[tv_located_end(p)];
    tv_slots actual = {p->threads, located->bits};
    actual.index = TV_ARRAY(cx, int64_t, (size_t)count_of(actual));
    for (int32_t slot = 0; actual.index && slot < count_of(actual); slot++) {
        int64_t bit = tv_location(located, slot);
        if (by_address) {
            const int64_t *address = tv_map_get(&index_of_address, (const char *)&bit, sizeof bit);
            bit = address ? address - addresses.at : TV_NONE;
        }
        actual.index[slot] = bit < 0 ? TV_NONE : by_source ? src.index[bit] : bit;
    }
    return actual;
}

static bool keeps_whole(tv_slots slots, int64_t unit)
{
    if (slots.values % unit)
        return false;
    for (int64_t start = 0; slots.index && start < count_of(slots); start += unit) {
        const int64_t *bits = slots.index + start;
        if (bits[0] >= 0 && bits[0] % unit)
            return false;
        for (int64_t i = 1; i < unit; i++)
            if (bits[0] < 0 ? bits[i] >= 0 : bits[i] - i != bits[0])
                return false;
    }
    return true;
}

static bool is_element(const bit_maps *maps, int64_t unit)
{
    return maps->row % unit == 0 && keeps_whole(maps->side[TV_SOURCE], unit) &&
           keeps_whole(maps->side[TV_DESTINATION], unit) && keeps_whole(maps->actual, unit);
}

static int choose_element(tv_ctx *cx, const bit_maps *maps, tv_instruction instruction, int wanted)
{
    if (wanted && is_element(maps, wanted))
        return wanted;
    tv_signature signature = tv_signature_of(instruction);
    int bits = signature.lanes > 1 && signature.element_bits ? signature.element_bits
                                                             : WIDEST_DEFAULT_BITS;
    while (bits > 1 && !is_element(maps, bits))
        bits /= 2;
    if (wanted)
        tv_fail(cx, "this trait does not keep %d-bit elements whole; %d-bit ones can be drawn",
                wanted, bits);
    return bits;
}

static tv_slots in_elements(tv_slots slots, int bits)
{
    slots.values /= bits;
    for (int64_t i = 0; i < count_of(slots); i++) {
        slots.index[i] = slots.index[i * bits] < 0 ? TV_NONE : slots.index[i * bits] / bits;
        if (slots.origin)
            slots.origin[i] = slots.origin[i * bits];
    }
    return slots;
}

static tv_grid prototype_of(const bit_maps *maps, const tv_trait *trait, tv_end side, int bits)
{
    tv_instruction i = trait->op.instruction;
    int64_t size = tv_ceil_div(maps->size, bits);
    tv_grid prototype = tv_side_prototype(side, i);
    tv_registers registers = side == TV_DESTINATION ? trait->op.dst : trait->op.src;
    if (!i.family && registers.bits == TV_REGISTER_BITS &&
        registers.count == maps->side[side].values / TV_REGISTER_BITS &&
        maps->side[side].threads > 1)
        prototype.space = TV_REGISTERS;
    prototype.bits = bits;
    prototype.is_atom = true;
    prototype.columns = maps->row ? maps->row / bits : tv_min(size, DEFAULT_COLUMNS);
    prototype.rows = tv_ceil_div(size, prototype.columns);
    prototype.block_rows = moves_matrices(i) ? tv_signature_of(i).matrices.rows : 0;
    return prototype;
}

/* The last row may be short, and a faulty trait may reach past the instruction's matrix. */
static tv_grid *grid_of(tv_ctx *cx, const bit_maps *maps, const tv_trait *trait, tv_end side,
                        tv_slots slots, int bits)
{
    tv_grid *grid = tv_grid_of_slots(cx, prototype_of(maps, trait, side, bits),
                                     in_elements(slots, bits), trait->thr_id.layout);
    int64_t end = tv_ceil_div(maps->instruction_size ? maps->instruction_size : maps->size, bits);
    for (int64_t element = end; grid && element < grid->rows * grid->columns; element++) {
        int32_t slot = grid->first_slot[element];
        if (slot == TV_NONE || tv_is_idle(grid, slot))
            grid->element_mark[element] = slot == TV_NONE ? TV_ABSENT : TV_UNUSED;
        for (; slot != TV_NONE && !tv_is_idle(grid, slot); slot = grid->next_slot[slot])
            tv_mark_slot(grid, slot, TV_OUT_OF_BOUNDS);
    }
    return grid;
}

/* One side of a multicast or of a conversion rightly covers fewer bits than the other, and a trait
 * with a ValID may leave gaps. */
static void unmark_holes(tv_ctx *cx, tv_grid *grid, const tv_result *result, tv_end side)
{
    const tv_trait *trait = result->of_trait.trait;
    bool fewer = (trait->copy.val_id.layout && !result->findings.count) ||
                 tv_is_conversion(cx, trait) || (side == TV_SOURCE && tv_is_multicast(cx, trait));
    for (int64_t element = 0; fewer && element < grid->rows * grid->columns; element++)
        if (grid->element_mark[element] == TV_HOLE)
            grid->element_mark[element] = TV_ABSENT;
}

static void add_copy(tv_ctx *cx, tv_picture *picture, const tv_result *result, int wanted)
{
    const tv_trait *trait = result->of_trait.trait;
    const tv_layout *layouts[] = {trait->copy.src.layout, trait->copy.dst.layout};
    tv_instruction instruction = trait->op.instruction;

    tv_end first = TV_SOURCE, last = TV_DESTINATION;
    if (tv_is_block_trait(trait)) {
        first = last = tv_register_side(trait) == TV_SRC ? TV_SOURCE : TV_DESTINATION;
        layouts[!last] = layouts[last];
        TV_PUSH(cx, &picture->notes,
                "The memory side is one block, which all threads address together.");
    }
    bit_maps maps = {
        .side = {tv_slots_of(cx, layouts[TV_SOURCE]), tv_slots_of(cx, layouts[TV_DESTINATION])}};
    if (tv_failed(cx))
        return;
    choose_matrix(cx, &maps, trait);
    const tv_placement *placement = result->of_trait.actual;
    tv_end claim = placement ? tv_located_end(placement) : last;
    maps.actual = actual_bits(cx, trait, placement, maps.side[TV_SOURCE]);
    int bits = choose_element(cx, &maps, instruction, wanted);

    tv_grid *grid = NULL;
    for (tv_end side = first; side <= last; side++) {
        grid = grid_of(cx, &maps, trait, side, maps.side[side], bits);
        if (!grid)
            return;
        grid->detail = tv_layout_text(cx, layouts[side]);
        unmark_holes(cx, grid, result, side);
        tv_add_grid(cx, picture, grid);
    }
    picture->subtitle = tv_grid_summary(cx, grid);
    tv_grid *actual =
        maps.actual.index ? grid_of(cx, &maps, trait, claim, maps.actual, bits) : NULL;
    if (!actual || tv_failed(cx))
        return;
    actual->detail = tv_format(cx, "what %s does, on %s evidence", tv_op_text(cx, trait),
                               tv_evidence_name(tv_best_evidence(result)));
    tv_add_actual(cx, picture, picture->grids.at[claim - first], actual);
}

tv_picture *tv_picture_of_trait(tv_ctx *cx, const tv_result *result, int bits)
{
    const tv_trait *trait = result->of_trait.trait;
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_result_title(cx, result));
    if (!picture)
        return NULL;
    if (trait->state != TV_TRAIT_READ)
        return tv_fail_at(cx, trait->at, "%s cannot be drawn: %s", picture->title, trait->reason);
    if (trait->kind == TV_MMA_TRAIT)
        tv_add_mma_trait(cx, picture, result);
    else
        add_copy(cx, picture, result, bits);
    tv_add_findings(cx, picture, result);
    return tv_failed(cx) ? NULL : picture;
}
