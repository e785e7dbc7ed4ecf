/* Traits as pictures. A copy trait numbers bits as it likes, so they are first put in the order of
 * the instruction's matrix, and then grouped into elements. */
#include "cli/views/picture.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "base/map.h"
#include "verify/traits/blocks.h"

#include <inttypes.h>

enum { WIDEST_DEFAULT = 32, ROW_OF_ONE_THREAD = 8, SRC = 0, DST = 1 };

/* In bits. */
typedef struct {
    tv_slots side[2];
    tv_slots actual; /* what the op really puts in one side; no `index` if it is not drawn */
    int64_t size, row;
    int64_t own_size; /* of what the instruction moves; 0 if that is not known */
} block;

static int64_t count_of(tv_slots slots)
{
    return slots.threads * slots.values;
}

/* Whether its matrices can be numbered as a trait likes, which those of a 2D block cannot. */
static bool moves_matrices(tv_instruction instruction)
{
    return tv_signature_of(instruction).matrices.count &&
           tv_addressing_in(instruction) == TV_PER_THREAD;
}

/* Renames the bits so that those of one side come in order. It does so only if that side names
 * each of 0 .. n - 1 at its first n slots, so that no hole or collision is hidden. */
static void put_in_order(tv_ctx *cx, block *b, int anchor, int64_t n)
{
    int64_t *place = n <= count_of(b->side[anchor]) ? TV_ARRAY(cx, int64_t, (size_t)n) : NULL;
    for (int64_t slot = 0; place && slot < n; slot++) {
        int64_t name = b->side[anchor].index[slot];
        if (name < 0 || name >= n || place[name])
            return;
        place[name] = slot + 1;
    }
    for (int side = SRC; place && side <= DST; side++)
        for (int64_t *name = b->side[side].index, i = 0; i < count_of(b->side[side]); i++)
            if (name[i] >= 0 && name[i] < n)
                name[i] = place[name[i]] - 1;
}

/* The bits up to the greatest name. One stray name must not make the picture enormous. */
static int64_t named_size(const block *b)
{
    int64_t size = 1, most = 4 * (count_of(b->side[SRC]) + count_of(b->side[DST]));
    for (int side = SRC; side <= DST; side++)
        for (int64_t *name = b->side[side].index, i = 0; i < count_of(b->side[side]); i++)
            if (name[i] >= size && name[i] < most)
                size = name[i] + 1;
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
static void choose_matrix(tv_ctx *cx, block *b, const tv_trait *trait)
{
    tv_instruction i = trait->op.instruction;
    int64_t named = named_size(b);
    tv_signature signature = tv_signature_of(i);
    if (signature.matrices.count && !tv_instruction_error(cx, i)) {
        b->row = signature.matrices.row_bits;
        b->own_size = b->row * signature.matrices.rows * signature.matrices.count;
        if (moves_matrices(i))
            put_in_order(cx, b, tv_is_store(i) ? DST : SRC, b->own_size);
    } else if (trait->copy.val_id.layout) {
        b->row = row_of_val_id(cx, trait->copy.val_id.layout);
    } else if (b->side[SRC].threads > 1) {
        for (int side = SRC; side <= DST; side++) /* the most that is one thread's own */
            if (b->side[side].values > b->row && b->side[side].values < named)
                b->row = b->side[side].values;
    }
    b->size = named > b->own_size ? named : b->own_size;
    b->row = b->row < b->size || b->own_size ? b->row : 0;
}

/* Each slot takes the name that the trait gives to its real location: that of the source slot, or
 * the index in ValID of the address. The bits of a 2D block are their own names, and so are those
 * of a matrix that is loaded, if the trait does not name its source. */
static tv_slots actual_names(tv_ctx *cx, const tv_trait *trait, const tv_placement *p, tv_slots src)
{
    if (!p)
        return (tv_slots){0};
    tv_instruction i = trait->op.instruction;
    bool by_source = tv_is_transfer(p) && p->threads == src.threads && p->src.bits == src.values;
    if (tv_is_transfer(p) && !by_source && (!moves_matrices(i) || tv_is_store(i)))
        return (tv_slots){0};
    bool by_address = tv_addressing_of(p) == TV_BLOCK_ADDRESS;
    tv_table addresses = by_address ? tv_tabulate(cx, trait->copy.val_id.layout) : (tv_table){0};
    tv_map names = {0};
    for (size_t k = addresses.count; k-- > 0;)
        tv_map_put(cx, &names, (const char *)&addresses.at[k], sizeof(int64_t), &addresses.at[k]);

    const tv_placed_operand *located = &p->operands[tv_located_end(p)];
    tv_slots actual = {p->threads, located->bits};
    actual.index = TV_ARRAY(cx, int64_t, (size_t)count_of(actual));
    for (int32_t slot = 0; actual.index && slot < count_of(actual); slot++) {
        int64_t name = tv_location(located, slot);
        if (by_address) {
            const int64_t *address = tv_map_get(&names, (const char *)&name, sizeof name);
            name = address ? address - addresses.at : TV_NONE;
        }
        actual.index[slot] = name < 0 ? TV_NONE : by_source ? src.index[name] : name;
    }
    return actual;
}

static bool keeps_whole(tv_slots slots, int64_t unit)
{
    if (slots.values % unit)
        return false;
    for (int64_t i = 0; slots.index && i < count_of(slots); i++) {
        int64_t lead = slots.index[i - i % unit];
        if (lead < 0 ? slots.index[i] >= 0 : lead % unit || slots.index[i] - i % unit != lead)
            return false;
    }
    return true;
}

static bool is_element(const block *b, int64_t unit)
{
    return b->row % unit == 0 && keeps_whole(b->side[SRC], unit) &&
           keeps_whole(b->side[DST], unit) && keeps_whole(b->actual, unit);
}

static int choose_element(tv_ctx *cx, const block *b, tv_instruction instruction, int wanted)
{
    if (wanted && is_element(b, wanted))
        return wanted;
    tv_signature signature = tv_signature_of(instruction);
    int bits =
        signature.lanes > 1 && signature.element_bits ? signature.element_bits : WIDEST_DEFAULT;
    while (bits > 1 && !is_element(b, bits))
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

static tv_grid side_like(const block *b, const tv_trait *trait, int side, int bits)
{
    tv_instruction i = trait->op.instruction;
    int64_t size = tv_ceil_div(b->size, bits);
    tv_grid like = tv_copy_side(side == DST, i);
    tv_registers registers = side == DST ? trait->op.dst : trait->op.src;
    if (!i.family && registers.bits == TV_REGISTER_BITS &&
        registers.count == b->side[side].values / TV_REGISTER_BITS && b->side[side].threads > 1)
        like.space = TV_REGISTERS;
    like.bits = bits;
    like.is_atom = true;
    like.columns = b->row ? b->row / bits : tv_min(size, ROW_OF_ONE_THREAD);
    like.rows = tv_ceil_div(size, like.columns);
    like.block_rows = moves_matrices(i) ? tv_signature_of(i).matrices.rows : 0;
    return like;
}

/* The last row may be short, and a faulty trait may reach past the instruction's matrix. */
static tv_grid *grid_of(tv_ctx *cx, const block *b, const tv_trait *trait, int side, tv_slots slots,
                        int bits)
{
    tv_grid *grid = tv_grid_of_slots(cx, side_like(b, trait, side, bits), in_elements(slots, bits),
                                     trait->thr_id.layout);
    int64_t end = tv_ceil_div(b->own_size ? b->own_size : b->size, bits);
    for (int64_t element = end; grid && element < grid->rows * grid->columns; element++) {
        int32_t slot = grid->holder[element];
        if (slot == TV_NONE || tv_is_idle(grid, slot))
            grid->sign[element] = slot == TV_NONE ? TV_ABSENT : TV_UNUSED;
        for (; slot != TV_NONE && !tv_is_idle(grid, slot); slot = grid->next[slot])
            tv_mark_slot(grid, slot, TV_OUT_OF_BOUNDS);
    }
    return grid;
}

/* One side of a multicast or of a conversion rightly names fewer bits than the other, and a trait
 * with a ValID may leave gaps. */
static void unmark_holes(tv_ctx *cx, tv_grid *grid, const tv_result *result, int side)
{
    const tv_trait *trait = result->of_trait.trait;
    bool fewer = (trait->copy.val_id.layout && !result->findings.count) ||
                 tv_is_conversion(cx, trait) || (side == SRC && tv_is_multicast(cx, trait));
    for (int64_t element = 0; fewer && element < grid->rows * grid->columns; element++)
        if (grid->sign[element] == TV_HOLE)
            grid->sign[element] = TV_ABSENT;
}

static void add_copy(tv_ctx *cx, tv_picture *picture, const tv_result *result, int wanted)
{
    const tv_trait *trait = result->of_trait.trait;
    const tv_layout *layouts[] = {trait->copy.src.layout, trait->copy.dst.layout};
    tv_instruction instruction = trait->op.instruction;

    int first = SRC, last = DST;
    if (tv_is_block_trait(trait)) {
        first = last = tv_register_side(trait) == TV_SRC ? SRC : DST;
        layouts[!last] = layouts[last];
        TV_PUSH(cx, &picture->notes, "In memory this is one block, named by all threads alike.");
    }
    block b = {.side = {tv_slots_of(cx, layouts[SRC]), tv_slots_of(cx, layouts[DST])}};
    if (tv_failed(cx))
        return;
    choose_matrix(cx, &b, trait);
    const tv_placement *placement = result->of_trait.actual;
    int claim = placement ? (int)tv_located_end(placement) : last;
    b.actual = actual_names(cx, trait, placement, b.side[SRC]);
    int bits = choose_element(cx, &b, instruction, wanted);

    tv_grid *grid = NULL;
    for (int side = first; side <= last; side++) {
        grid = grid_of(cx, &b, trait, side, b.side[side], bits);
        if (!grid)
            return;
        grid->detail = tv_layout_text(cx, layouts[side]);
        unmark_holes(cx, grid, result, side);
        tv_add_grid(cx, picture, grid);
    }
    picture->subtitle = tv_summary_of(cx, grid);
    tv_grid *actual = b.actual.index ? grid_of(cx, &b, trait, claim, b.actual, bits) : NULL;
    if (!actual || tv_failed(cx))
        return;
    actual->detail = tv_format(cx, "what %s does, on %s evidence", tv_op_text(cx, trait),
                               tv_evidence_name(tv_best_evidence(result)));
    tv_add_actual(cx, picture, picture->grids.at[claim - first], actual);
}

static void add_mma(tv_ctx *cx, tv_picture *picture, const tv_trait *trait)
{
    const tv_tuple *m = tv_tuple_at(cx, trait->mma.shape_mnk, 0);
    const tv_tuple *n = tv_tuple_at(cx, trait->mma.shape_mnk, 1);
    const tv_tuple *k = tv_tuple_at(cx, trait->mma.shape_mnk, 2);
    const tv_tuple *tiles[] = {TV_TUPLE(cx, m, k), TV_TUPLE(cx, n, k), TV_TUPLE(cx, m, n)};
    picture->subtitle = tv_format(cx, "(M,N,K) = %s", tv_tuple_text(cx, trait->mma.shape_mnk));
    for (tv_member_id id = TV_A; id <= TV_C && !tv_failed(cx); id++)
        tv_add_operand(cx, picture, trait, id, tiles[id - TV_A], tv_get_member(trait, id).layout,
                       trait->thr_id.layout);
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
        add_mma(cx, picture, trait);
    else
        add_copy(cx, picture, result, bits);
    tv_add_findings(cx, picture, result);
    return tv_failed(cx) ? NULL : picture;
}
