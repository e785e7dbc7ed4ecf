#include "traits/claim.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "traits/matrix_claim.h"

tv_int tv_thread_count(tv_ctx *cx, const tv_layout *side)
{
    return tv_mode_size(cx, tv_inner(cx, side), 0);
}

tv_int tv_value_count(tv_ctx *cx, const tv_layout *side)
{
    return tv_mode_size(cx, tv_inner(cx, side), 1);
}

bool tv_has_shape(tv_ctx *cx, const tv_layout *side, int64_t threads, int64_t values)
{
    return tv_rank(side) == 2 && tv_int_is(tv_thread_count(cx, side), threads) &&
           tv_int_is(tv_value_count(cx, side), values);
}

/* The same function of the slot, as one index. */
static const tv_layout *by_slot(tv_ctx *cx, const tv_layout *side)
{
    const tv_layout *plain = tv_inner(cx, side);
    const tv_layout *bit_first = TV_LAYOUT(cx, tv_mode_at(cx, plain, 1), tv_mode_at(cx, plain, 0));
    return tv_with_outer(cx, bit_first, side->outer);
}

int64_t *tv_slot_names(tv_ctx *cx, const tv_layout *side)
{
    return tv_check_argument(cx, side) ? tv_tabulate(cx, by_slot(cx, side)).at : NULL;
}

/* --- Between threads --- */

/* From a name to the lowest slot that has it, by open addressing. */
typedef struct {
    const int64_t *names;
    int32_t *cells; /* a slot plus one, or 0 */
    int bits;
} slot_index;

static int32_t *cell_of(const slot_index *index, int64_t name)
{
    size_t i = tv_hash_word(name, index->bits);
    while (index->cells[i] && index->names[index->cells[i] - 1] != name)
        i = (i + 1) & (((size_t)1 << index->bits) - 1);
    return &index->cells[i];
}

/* Fills `index`, and returns each slot's lowest duplicate. */
static int32_t *index_slots(tv_ctx *cx, const tv_layout *side, int32_t slots, slot_index *index)
{
    index->bits = (int)tv_int_bits(tv_int_of(2 * (int64_t)slots - 1));
    index->names = tv_slot_names(cx, side);
    index->cells = TV_ARRAY(cx, int32_t, (size_t)1 << index->bits);
    int32_t *first = TV_ARRAY(cx, int32_t, (size_t)slots);
    if (!index->names || !index->cells || !first)
        return NULL;
    for (int32_t slot = 0; slot < slots; slot++) {
        int32_t *cell = cell_of(index, index->names[slot]);
        if (!*cell)
            *cell = slot + 1;
        first[slot] = *cell - 1;
    }
    return first;
}

const tv_placement *tv_claimed_transfer(tv_ctx *cx, const tv_layout *src, const tv_layout *dst)
{
    if (tv_rank(src) != 2 || tv_rank(dst) != 2 ||
        !tv_int_eq(tv_thread_count(cx, src), tv_thread_count(cx, dst)))
        return tv_fail(cx, "a transfer needs two (thread, bit) layouts with equally many threads");
    tv_placement *t =
        tv_transfer_new(cx, tv_int_word(cx, tv_thread_count(cx, src), "the number of threads"),
                        tv_int_word(cx, tv_value_count(cx, src), "the number of bits"),
                        tv_int_word(cx, tv_value_count(cx, dst), "the number of bits"));
    if (!t)
        return NULL;
    slot_index from, to;
    t->src.first_duplicate = index_slots(cx, src, tv_src_slots(t), &from);
    t->dst.first_duplicate = index_slots(cx, dst, tv_dst_slots(t), &to);
    if (!t->src.first_duplicate || !t->dst.first_duplicate)
        return NULL;
    for (int32_t slot = 0, slots = tv_dst_slots(t); slot < slots; slot++) {
        int32_t cell = *cell_of(&from, to.names[slot]);
        t->dst.locations[slot] = cell ? cell - 1 : TV_UNWRITTEN;
    }
    return t;
}

/* --- In a block --- */

/* `a` at every `unit`-th index. NULL unless it takes each run of `unit` indices to a run that
 * starts at a multiple of `unit`. */
static const tv_layout *by_units(tv_ctx *cx, const tv_layout *a, int unit)
{
    if (unit == 1)
        return a;
    tv_modes leaves = tv_merged_leaves(cx, a);
    if (!leaves.count || a->outer || !tv_int_is(leaves.at[0].stride, 1))
        return NULL;
    for (size_t i = 0; i < leaves.count; i++) {
        tv_int step = i ? leaves.at[i].stride : leaves.at[0].shape;
        if (!tv_int_fits(step) || step.word % unit)
            return NULL;
    }
    leaves.at[0] = (tv_mode){tv_int_of(leaves.at[0].shape.word / unit), tv_int_of(unit)};
    return tv_layout_of(cx, leaves.at, leaves.count);
}

/* For every `unit`-th slot of the registers, ValID of the block's value that has the same name.
 * NULL if the layouts do not keep such units whole. */
static int64_t *addresses_in_block(tv_ctx *cx, const tv_layout *registers, const tv_layout *block,
                                   const tv_layout *val_id, int unit)
{
    registers = by_units(cx, by_slot(cx, registers), unit);
    block = by_units(cx, tv_with_outer(cx, block->modes[1], block->outer), unit);
    val_id = by_units(cx, val_id, unit);
    if (!registers || !block || !val_id)
        return NULL;
    tv_table slots = tv_tabulate(cx, registers), names = tv_tabulate(cx, block);
    tv_table addresses = tv_tabulate(cx, val_id);
    int32_t *value_named = TV_ARRAY(cx, int32_t, names.count); /* plus 1 */
    if (tv_failed(cx))
        return NULL;
    int shift = __builtin_ctz((unsigned)unit);
    for (size_t v = 0; v < names.count; v++)
        if ((uint64_t)names.at[v] >> shift < names.count)
            value_named[names.at[v] >> shift] = (int32_t)v + 1;
    TV_EACH (int64_t, slot, slots) {
        int32_t v = (uint64_t)*slot >> shift < names.count ? value_named[*slot >> shift] : 0;
        *slot = v ? addresses.at[v - 1] : TV_UNWRITTEN;
    }
    return slots.at;
}

const tv_placement *tv_claimed_placement(tv_ctx *cx, const tv_trait *trait,
                                         const tv_placement *like)
{
    if (tv_is_transfer(like))
        return tv_claimed_transfer(cx, trait->copy.src.layout, trait->copy.dst.layout);
    tv_placement claim = *like;
    tv_end end = tv_located_end(like);
    tv_placed_operand *located = &claim.operands[end];
    const tv_layout *registers = tv_operand_layout(trait, end);
    const tv_layout *block = tv_operand_layout(trait, located->located_in);
    const tv_layout *val_id = trait->copy.val_id.layout;
    if (tv_locates_matrix(like)) {
        tv_claim_matrix(cx, trait, &claim);
    } else if (tv_addressing_of(like) == TV_BLOCK_ORIGIN) {
        located->unit = 1;
        located->locations = tv_slot_names(cx, registers);
    } else {
        located->locations = addresses_in_block(cx, registers, block, val_id, located->unit);
        if (!located->locations)
            located->locations =
                addresses_in_block(cx, registers, block, val_id, located->unit = 1);
    }
    return tv_duplicate(cx, &claim, sizeof claim);
}
