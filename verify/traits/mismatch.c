#include "verify/traits/mismatch.h"

#include "traits/matrix_claim.h"
#include "verify/traits/sized.h"

#include <inttypes.h>

enum { WIDEST_ELEMENT = 32 };

/* --- Comparing --- */

/* The first operand whose layout has other threads or bits than it, or -1. */
static int misshapen_operand(tv_ctx *cx, const tv_trait *trait, const tv_placement *p)
{
    for (size_t i = 0; i < p->operand_count; i++)
        if (p->operands[i].addressing != TV_BLOCK_ORIGIN &&
            !tv_has_shape(cx, tv_operand_layout(trait, i), p->threads, p->operands[i].bits))
            return (int)i;
    return -1;
}

/* For a block at an address, the member that does not describe the whole of it; else TV_MEMBERS.
 * Every thread must name the same bits, and CuTe takes only a tensor that is all of ValID. */
static tv_member_id partial_member(tv_ctx *cx, const tv_trait *trait, const tv_placement *p)
{
    for (size_t i = 0; i < p->operand_count; i++) {
        if (p->operands[i].addressing != TV_BLOCK_ADDRESS)
            continue;
        if (!tv_mode_is_uniform(cx, tv_operand_layout(trait, i), 0))
            return tv_operand_member(trait, i);
        if (!tv_int_is(tv_size(cx, trait->copy.val_id.layout), p->operands[i].bits) &&
            !tv_fills_one_lane_in_32(cx, trait, tv_operand_layout(trait, i)))
            return TV_VAL_ID;
    }
    return TV_MEMBERS;
}

tv_trait_comparison tv_compare_trait(tv_ctx *cx, const tv_trait *trait, const tv_placement *actual)
{
    tv_trait_comparison c = {actual};
    if (actual && misshapen_operand(cx, trait, actual) < 0 &&
        partial_member(cx, trait, actual) == TV_MEMBERS)
        c.claimed = tv_claimed_placement(cx, trait, actual);
    if (c.claimed)
        c.mismatch = tv_compare_placements(c.claimed, actual);
    return c;
}

bool tv_is_only_reordered(tv_ctx *cx, const tv_trait_comparison *c)
{
    if (!c->mismatch.wrong || tv_addressing_of(c->actual) != TV_BLOCK_ORIGIN)
        return false;
    const tv_placed_operand *actual = &c->actual->operands[c->mismatch.operand];
    const int64_t *claimed = c->claimed->operands[c->mismatch.operand].locations;
    int32_t bits = c->actual->operands[actual->located_in].bits;
    int32_t slots = tv_slot_count(c->actual, actual);
    int32_t *holder = TV_ARRAY(cx, int32_t, (size_t)bits); /* a thread, plus 1 */
    for (int32_t slot = 0; holder && slot < slots; slot++)
        if (tv_location(actual, slot) >= 0)
            holder[tv_location(actual, slot)] = slot / actual->bits + 1;
    for (int32_t slot = 0; holder && slot < slots; slot++) {
        int64_t bit = claimed[slot];
        if (tv_location(actual, slot) < 0)
            continue;
        if (bit < 0 || bit >= bits || holder[bit] != slot / actual->bits + 1)
            return false;
        holder[bit] = 0;
    }
    return holder != NULL;
}

/* --- Witnesses. Each kind of location has its own words, and its own fields in JSON. --- */

typedef struct {
    tv_check *check;
    tv_finding *finding;
    const tv_trait_comparison *comparison;
    int32_t slot, thread, bit; /* the first that is wrong */
    int64_t actual, claimed;   /* its locations */
} witness;

static bool moves_whole_units(const tv_placement *t, int32_t unit)
{
    if (t->src.bits % unit || t->dst.bits % unit)
        return false;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++) {
        int64_t first = t->dst.locations[slot - slot % unit];
        if (t->dst.locations[slot] != (first < 0 ? first : first - first % unit + slot % unit))
            return false;
    }
    return true;
}

/* The widest element, in bits, that both transfers keep whole. */
static int32_t element_bits(const tv_check *check, const tv_trait_comparison *c)
{
    int32_t own = tv_signature_of(check->trait->op.instruction).element_bits, unit = WIDEST_ELEMENT;
    while (unit > 1 && ((own && unit > own) || !moves_whole_units(c->actual, unit) ||
                        !moves_whole_units(c->claimed, unit)))
        unit /= 2;
    return unit;
}

/* Adds a slot to the witness, and returns it in words. */
static const char *add_slot(tv_ctx *cx, tv_finding *finding, const char *role, int64_t slot,
                            int32_t bits, int32_t unit)
{
    if (slot < 0) {
        const char *what = slot == TV_UNWRITTEN  ? "nothing"
                           : slot == TV_COMPUTED ? "a computed value"
                                                 : "a constant";
        tv_add_text(cx, &finding->witness, role, what);
        return what;
    }
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_thread", role), slot / bits);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_value", role), slot % bits / unit);
    return tv_format(cx, "thread %" PRId64 " %s %" PRId64, slot / bits,
                     unit > 1 ? "element" : "bit", slot % bits / unit);
}

static const char *add_unit(tv_ctx *cx, tv_finding *finding, int32_t unit)
{
    tv_add_number(cx, &finding->witness, "element_bits", unit);
    return unit > 1 ? tv_format(cx, " (%" PRId32 "-bit elements)", unit) : "";
}

static void witness_slots(witness w)
{
    tv_ctx *cx = w.check->cx;
    const tv_placement *t = w.comparison->actual;
    int32_t unit = element_bits(w.check, w.comparison);
    const char *to = add_slot(cx, w.finding, "dst", w.slot, t->dst.bits, unit);
    const char *actual = add_slot(cx, w.finding, "actual", w.actual, t->src.bits, unit);
    const char *claimed = add_slot(cx, w.finding, "claimed", w.claimed, t->src.bits, unit);
    tv_note(cx, w.finding, "%s receives %s, but the trait says %s%s", to, actual, claimed,
            add_unit(cx, w.finding, unit));
}

void tv_witness_unwritten(tv_check *check, tv_finding *finding, const tv_trait_comparison *c,
                          int32_t slot)
{
    tv_ctx *cx = check->cx;
    bool of_source = c->mismatch.operand == TV_SOURCE;
    int32_t unit = tv_is_transfer(c->actual) ? element_bits(check, c) : TV_CELL_BITS;
    const char *to = add_slot(cx, finding, of_source ? "src" : "dst", slot,
                              c->actual->operands[c->mismatch.operand].bits, unit);
    tv_note(cx, finding, "%s %s%s", to, of_source ? "goes nowhere" : "keeps what it held",
            add_unit(cx, finding, unit));
}

/* Adds an address to the witness, and returns it in words. */
static const char *add_cell(tv_ctx *cx, tv_finding *finding, const char *role, int64_t address)
{
    if (address < 0) {
        tv_add_text(cx, &finding->witness, role, "nothing");
        return "no place in the block";
    }
    int64_t lane = address / TV_TENSOR_LANE_BITS, bit = address % TV_CELL_BITS;
    int64_t column = address % TV_TENSOR_LANE_BITS / TV_CELL_BITS;
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_lane", role), lane);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_column", role), column);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_bit", role), bit);
    return tv_format(cx, "lane %" PRId64 " column %" PRId64 "%s", lane, column,
                     bit ? tv_format(cx, " bit %" PRId64, bit) : "");
}

static void witness_matrix_bit(witness w)
{
    tv_ctx *cx = w.check->cx;
    tv_operand matrix = tv_signature_of(w.check->trait->op.instruction).src;
    int row = w.bit % matrix.bits / matrix.columns, bit = w.bit % matrix.columns;
    tv_add_number(cx, &w.finding->witness, "row", row);
    tv_add_number(cx, &w.finding->witness, "bit", bit);
    const char *actual = add_cell(cx, w.finding, "actual", w.actual);
    tv_note(cx, w.finding, "bit %d of the source's row %d %s to %s, but the trait says %s", bit,
            row, w.bit < matrix.bits ? "goes" : "also goes", actual,
            add_cell(cx, w.finding, "claimed", w.claimed));
}

static void witness_cells(witness w)
{
    tv_ctx *cx = w.check->cx;
    if (tv_locates_matrix(w.comparison->actual)) {
        witness_matrix_bit(w);
        return;
    }
    tv_add_number(cx, &w.finding->witness, "thread", w.thread);
    tv_add_number(cx, &w.finding->witness, "bit", w.bit);
    const char *actual = add_cell(cx, w.finding, "actual", w.actual);
    tv_note(cx, w.finding, "thread %d register %d%s %s %s, but the trait says %s", w.thread,
            w.bit / TV_CELL_BITS,
            w.bit % TV_CELL_BITS ? tv_format(cx, " bit %d", w.bit % TV_CELL_BITS) : "",
            w.comparison->mismatch.operand == TV_SOURCE ? "goes to" : "comes from", actual,
            add_cell(cx, w.finding, "claimed", w.claimed));
}

const char *tv_block_bit_text(tv_ctx *cx, tv_instruction block, int64_t bit)
{
    tv_signature s = tv_signature_of(block);
    int64_t row_bits = s.matrices.row_bits;
    if (bit < 0 || bit >= s.matrices.rows * row_bits)
        return tv_format(cx, "bit %" PRId64 " (outside the block)", bit);
    return tv_format(cx, "bit %" PRId64 " (row %" PRId64 ", column %" PRId64 ")", bit,
                     bit / row_bits, bit % row_bits / s.element_bits);
}

static void witness_block_bits(witness w)
{
    tv_ctx *cx = w.check->cx;
    const tv_trait *trait = w.check->trait;
    tv_trait_side side =
        tv_side_of(trait, tv_operand_member(trait, w.comparison->mismatch.operand));
    tv_int index = tv_int_of(w.thread + w.bit * w.comparison->actual->threads);
    tv_witness_layout(w.check, w.finding, side.id);
    const char *slot = tv_witness_slot(w.check, w.finding, side, index, "");
    tv_add_number(cx, &w.finding->witness, "actual_bit", w.actual);
    tv_add_number(cx, &w.finding->witness, "claimed_bit", w.claimed);
    tv_note(cx, w.finding, "%s is the block's %s, but the trait says %s", slot,
            tv_block_bit_text(cx, trait->op.instruction, w.actual),
            tv_block_bit_text(cx, trait->op.instruction, w.claimed));
}

void tv_witness_mismatch(tv_check *check, tv_finding *finding, const tv_trait_comparison *c)
{
    static void (*const by_addressing[])(witness) = {[TV_PER_THREAD] = witness_slots,
                                                     [TV_BLOCK_ADDRESS] = witness_cells,
                                                     [TV_BLOCK_ORIGIN] = witness_block_bits};
    tv_mismatch m = c->mismatch;
    const tv_placed_operand *actual = &c->actual->operands[m.operand];
    tv_add_number(check->cx, &finding->witness, "wrong_bits", m.wrong);
    tv_add_number(check->cx, &finding->witness, "total_bits", m.total);
    by_addressing[tv_addressing_of(c->actual)]((witness){
        check, finding, c, m.slot, m.slot / actual->bits, m.slot % actual->bits,
        tv_location(actual, m.slot), tv_location(&c->claimed->operands[m.operand], m.slot)});
}

/* --- Findings --- */

static tv_finding *refute_shape(tv_check *check, const tv_placement *actual, size_t operand)
{
    tv_ctx *cx = check->cx;
    tv_trait_side side = tv_side_of(check->trait, tv_operand_member(check->trait, operand));
    int32_t bits = actual->operands[operand].bits;
    tv_finding *finding = tv_refute_layout(
        check, side, "%s %s %" PRId32 " x %" PRId32 " (threads x bits), but %s is %s x %s",
        tv_op_text(cx, check->trait), operand == TV_SOURCE ? "reads" : "writes", actual->threads,
        bits, side.name, tv_int_text(cx, tv_thread_count(cx, side.layout)),
        tv_int_text(cx, tv_value_count(cx, side.layout)));
    tv_add_number(cx, &finding->witness, "threads", actual->threads);
    tv_add_number(cx, &finding->witness, "bits", bits);
    if (tv_is_sized(check->trait))
        tv_note_sizes(check, finding);
    return finding;
}

static tv_finding *refute_partial_block(tv_check *check, const tv_placement *actual)
{
    tv_ctx *cx = check->cx;
    const char *op = tv_op_text(cx, check->trait);
    tv_trait_side side = tv_side_of(check->trait, partial_member(cx, check->trait, actual));
    if (side.id == TV_VAL_ID)
        return tv_refute_layout(check, side, "%s moves %d bits, but ValID places %s", op,
                                actual->operands[!tv_located_end(actual)].bits,
                                tv_int_text(cx, tv_size(cx, side.layout)));
    return tv_refute_layout(
        check, side, "%s takes one address for the warp, but %s gives its threads different bits",
        op, side.name);
}

tv_finding *tv_refute_comparison(tv_check *check, const tv_trait_comparison *c)
{
    const tv_trait *trait = check->trait;
    if (!c->claimed) {
        int misshapen = misshapen_operand(check->cx, trait, c->actual);
        return misshapen < 0 ? refute_partial_block(check, c->actual)
                             : refute_shape(check, c->actual, (size_t)misshapen);
    }
    tv_finding *finding =
        tv_refute(check, tv_get_member(trait, tv_operand_member(trait, c->mismatch.operand)).at,
                  "%s puts %" PRId32 " of %" PRId32 " bits somewhere else than the trait says",
                  tv_op_text(check->cx, trait), c->mismatch.wrong, c->mismatch.total);
    tv_witness_mismatch(check, finding, c);
    return finding;
}
