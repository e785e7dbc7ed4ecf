/* Finds which slot holds each element of an MMA's matrices.
 *
 * The one experiment is a trace. Some slots of one factor are chosen, and hold 1. Over a few
 * rounds, each slot of the other factor holds 1, and then the digits of its own number. A slot of D
 * in whose row exactly one slot was chosen then spells out the slot that this was multiplied by.
 * So:
 *
 *     choosing             gives
 *     one slot of A        a column of B
 *     that column          the same column of A, and the row of each slot of D
 *     that column of A     the column of each slot of D
 *     random slots of A    more columns of B, from the rows that have only one of them
 *     a diagonal of those  the same columns of A
 *
 * The last two repeat until all K columns are known. */
#include "base/arithmetic.h"
#include "base/list.h"
#include "verify/probe/mma/prober.h"

#include <math.h>

enum { NONE = -1 };

/* Each try finds a column with a chance of 1/e or more, so a true MMA fails once in 10^12. */
#define MAX_FRUITLESS_TRIES 64

typedef TV_LIST(int32_t) slot_list;

/* The nibbles that stand for the digits of E are those under which a chosen slot of B's high half
 * is left out, or is taken. */
static tv_complex value_of_digit(tv_mma_operand operand, int32_t digit)
{
    return (tv_complex){operand != TV_OPERAND_E ? digit : digit ? TV_HIGH_HALF : TV_LOW_HALF};
}

static void spell_slots(const tv_rounds *r, tv_mma_operand operand, int32_t radix)
{
    tv_fill_slots(r, 0, operand, value_of_digit(operand, 1));
    for (int32_t slot = 0; slot < r->prober->formats[operand].slots; slot++)
        for (int32_t round = 1, rest = slot; round < r->count; round++, rest /= radix)
            tv_set_slot(r, round, operand, slot, value_of_digit(operand, rest % radix));
}

static int32_t read_slot(const tv_rounds *r, tv_mma_operand operand, int32_t radix, int32_t at)
{
    if (fabs(tv_result_in(r, 0, at).re) != 1)
        return NONE;
    int32_t slot = 0;
    for (int round = r->count - 1; round > 0; round--) {
        double digit = fabs(tv_result_in(r, round, at).re);
        if (!(digit < radix))
            return NONE;
        slot = slot * radix + (int32_t)digit;
    }
    return slot < r->prober->formats[operand].slots ? slot : NONE;
}

/* For each slot of D, the slot of `operand` that reaches it, or NONE if not exactly one does. The
 * chosen slots are of A to trace B, and of B to trace A or E; C needs none. NULL if the probe has
 * stopped. */
static const int32_t *trace(tv_mma_prober *p, tv_mma_operand operand, slot_list chosen)
{
    const tv_number_format *traced = &p->formats[operand], *d = &p->formats[TV_OPERAND_D];
    int32_t radix = operand == TV_OPERAND_E ? 2 : (int32_t)tv_min(traced->radix, d->radix);
    int digits = 0;
    for (int64_t span = 1; span < traced->slots; span *= radix)
        digits++;
    int32_t *reaching = TV_ARRAY(p->cx, int32_t, (size_t)d->slots);
    tv_mark mark = tv_ctx_mark(p->cx);
    tv_rounds r;
    if (!tv_rounds_new(p, 1 + digits, &r))
        return NULL;
    spell_slots(&r, operand, radix);
    for (int round = 0; round < r.count; round++) {
        if (operand == TV_OPERAND_E)
            tv_fill_slots(&r, round, TV_OPERAND_A, (tv_complex){1});
        for (size_t i = 0; i < chosen.count; i++)
            tv_set_slot(&r, round, operand == TV_OPERAND_B ? TV_OPERAND_A : TV_OPERAND_B,
                        chosen.at[i], (tv_complex){1});
    }
    if (!tv_run_rounds(&r))
        return NULL;
    for (int32_t slot = 0; slot < d->slots; slot++)
        reaching[slot] = read_slot(&r, operand, radix, slot);
    tv_ctx_rewind(p->cx, mark);
    return reaching;
}

/* Lists the slots of `operand` that a trace has met. Returns 1 + the place of each in that list. */
static const int32_t *list_reaching(tv_mma_prober *p, tv_mma_operand operand,
                                    const int32_t *reaching, slot_list *list)
{
    int32_t *place = reaching ? TV_ARRAY(p->cx, int32_t, (size_t)p->formats[operand].slots) : NULL;
    for (int32_t d = 0; place && d < p->formats[TV_OPERAND_D].slots; d++) {
        if (reaching[d] == NONE || place[reaching[d]])
            continue;
        TV_PUSH(p->cx, list, reaching[d]);
        place[reaching[d]] = (int32_t)list->count;
    }
    return list->count && !tv_failed(p->cx) ? place : NULL;
}

/* Finds D, and the column of each factor in which the first slot of A lies. */
static bool find_outer_product(tv_mma_prober *p, slot_list *a, slot_list *b)
{
    const int32_t *n_of =
        list_reaching(p, TV_OPERAND_B, trace(p, TV_OPERAND_B, (slot_list){&(int32_t){0}, 1}), b);
    const int32_t *a_in = n_of ? trace(p, TV_OPERAND_A, *b) : NULL;
    const int32_t *m_of = list_reaching(p, TV_OPERAND_A, a_in, a);
    const int32_t *b_in = m_of ? trace(p, TV_OPERAND_B, *a) : NULL;
    size_t slots = (size_t)p->formats[TV_OPERAND_D].slots, placed = 0;
    if (!b_in || a->count * b->count > slots)
        return false;
    tv_slot_matrix d = tv_slot_matrix_new(p->cx, (int32_t)a->count, (int32_t)b->count);
    for (int32_t slot = 0; d.at && slot < (int32_t)slots; slot++) {
        if (a_in[slot] == NONE || b_in[slot] == NONE || !n_of[b_in[slot]])
            continue;
        *tv_slot_at(d, m_of[a_in[slot]] - 1, n_of[b_in[slot]] - 1) = slot;
        placed++;
    }
    p->matrices[TV_OPERAND_D] = d;
    return d.at && placed == a->count * b->count;
}

/* K is the sum of as many ones. It is 0 if the factors have too few slots for that sum. */
static int32_t find_depth(tv_mma_prober *p)
{
    tv_slot_matrix d = p->matrices[TV_OPERAND_D];
    tv_rounds r;
    if (!tv_rounds_new(p, 1, &r))
        return 0;
    tv_fill_slots(&r, 0, TV_OPERAND_A, (tv_complex){1});
    tv_fill_slots(&r, 0, TV_OPERAND_B, (tv_complex){1});
    double depth = tv_run_rounds(&r) ? fabs(tv_result_in(&r, 0, d.at[0]).re) : 0;
    return depth * d.rows <= p->formats[TV_OPERAND_A].slots &&
                   depth * d.columns <= p->formats[TV_OPERAND_B].slots
               ? (int32_t)depth
               : 0;
}

/* Copies what reaches a row of D, for B, or else a column of D, into a column of `found`. */
static bool take_column(const tv_mma_prober *p, tv_mma_operand operand, const int32_t *reaching,
                        int32_t line, tv_slot_matrix found, int32_t column)
{
    tv_slot_matrix d = p->matrices[TV_OPERAND_D];
    for (int32_t row = 0; row < found.rows; row++) {
        int32_t at =
            operand == TV_OPERAND_B ? *tv_slot_at(d, line, row) : *tv_slot_at(d, row, line);
        if (reaching[at] == NONE)
            return false;
        *tv_slot_at(found, row, column) = reaching[at];
    }
    return true;
}

bool tv_find_columns(tv_mma_prober *p, tv_mma_operand operand, tv_slot_matrix other, int32_t first,
                     int32_t end, tv_slot_matrix found)
{
    for (; first < end; first += other.rows) {
        int32_t count = (int32_t)tv_min(other.rows, end - first);
        slot_list diagonal = {0};
        for (int32_t i = 0; i < count; i++)
            TV_PUSH(p->cx, &diagonal, *tv_slot_at(other, i, first + i));
        const int32_t *reaching = trace(p, operand, diagonal);
        for (int32_t i = 0; i < count; i++)
            if (!reaching || !take_column(p, operand, reaching, i, found, first + i))
                return false;
    }
    return true;
}

/* Chooses among the slots of A that are not in its `known` columns, one to a row on average. */
static slot_list choose_unplaced(tv_mma_prober *p, int32_t known)
{
    tv_slot_matrix a = p->matrices[TV_OPERAND_A];
    int32_t slots = p->formats[TV_OPERAND_A].slots;
    bool *placed = TV_ARRAY(p->cx, bool, (size_t)slots);
    slot_list chosen = {0};
    for (int32_t i = 0; placed && i < a.rows * known; i++)
        placed[a.at[i]] = true;
    for (int32_t slot = 0; placed && slot < slots; slot++)
        if (!placed[slot] && tv_random_one_in(&p->random, a.columns - known))
            TV_PUSH(p->cx, &chosen, slot);
    return chosen;
}

/* Returns how many columns are known afterwards, or NONE. */
static int32_t find_more_columns(tv_mma_prober *p, int32_t known)
{
    tv_slot_matrix a = p->matrices[TV_OPERAND_A], b = p->matrices[TV_OPERAND_B];
    const int32_t *reaching = trace(p, TV_OPERAND_B, choose_unplaced(p, known));
    int32_t end = known;
    for (int32_t m = 0; reaching && m < a.rows && end < b.columns; m++) {
        if (!take_column(p, TV_OPERAND_B, reaching, m, b, end))
            continue;
        int32_t same = 0;
        while (*tv_slot_at(b, 0, same) != *tv_slot_at(b, 0, end))
            same++;
        end += same == end;
    }
    return reaching && tv_find_columns(p, TV_OPERAND_A, b, known, end, a) ? end : NONE;
}

bool tv_find_factors(tv_mma_prober *p)
{
    slot_list first[2] = {0};
    int32_t depth = find_outer_product(p, &first[0], &first[1]) ? find_depth(p) : 0;
    if (!depth)
        return false;
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_B; operand++) {
        p->matrices[operand] = tv_slot_matrix_new(p->cx, (int32_t)first[operand].count, depth);
        if (!p->matrices[operand].at || !first[operand].at)
            return false;
        memcpy(p->matrices[operand].at, first[operand].at, first[operand].count * sizeof(int32_t));
    }
    int32_t known = 1;
    for (int fruitless = 0; known != NONE && known < depth && fruitless < MAX_FRUITLESS_TRIES;) {
        int32_t now = find_more_columns(p, known);
        fruitless = now == known ? fruitless + 1 : 0;
        known = now;
    }
    return known == depth;
}

bool tv_find_addend(tv_mma_prober *p)
{
    tv_slot_matrix d = p->matrices[TV_OPERAND_D], c = tv_slot_matrix_new(p->cx, d.rows, d.columns);
    const int32_t *reaching = trace(p, TV_OPERAND_C, (slot_list){0});
    p->matrices[TV_OPERAND_C] = c;
    for (int32_t column = 0; column < c.columns; column++)
        if (!reaching || !take_column(p, TV_OPERAND_C, reaching, column, c, column))
            return false;
    return true;
}
