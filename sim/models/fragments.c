#include "sim/models/fragments.h"

static int64_t location_of(const tv_operand *o, tv_entry e)
{
    bool inside = e.row >= 0 && e.row < o->rows && e.column >= 0 && e.column < o->columns;
    return inside ? (e.row + (int64_t)o->rows * e.column) * o->element_bits : TV_UNDEFINED;
}

static void place_thread(const tv_fragment *f, tv_entry_function *entry, int thread, int values,
                         int64_t *locations)
{
    for (int value = 0; value < values; value++)
        locations[value] = location_of(f->operand, entry(f, thread, value));
}

static void place_moved(const int64_t *restrict from, int64_t distance, int values,
                        int64_t *restrict locations)
{
    for (int value = 0; value < values; value++)
        locations[value] = from[value] + distance;
}

static int64_t *locations_of(tv_ctx *cx, const tv_fragment *f, int threads,
                             tv_entry_function *entry, bool is_additive)
{
    int values = f->operand->bits / f->operand->element_bits;
    int64_t *locations = tv_alloc_raw(cx, (size_t)threads * (size_t)values * sizeof *locations);
    const int64_t *pattern = NULL; /* of a thread that takes part */
    for (int thread = 0; locations && thread < threads; thread++) {
        int64_t *mine = locations + (ptrdiff_t)thread * values;
        int64_t first = location_of(f->operand, entry(f, thread, 0));
        if (pattern && first >= 0)
            place_moved(pattern, first - pattern[0], values, mine);
        else
            place_thread(f, entry, thread, values, mine);
        if (is_additive && first >= 0)
            pattern = mine;
    }
    return locations;
}

const tv_placement *tv_place_fragments(tv_ctx *cx, tv_instruction instruction,
                                       tv_entry_function *entry, bool is_additive)
{
    tv_signature s = tv_signature_of(instruction);
    tv_mma mma = tv_mma_of(instruction);
    tv_placement p = {s.lanes, s.operand_count};
    for (tv_mma_operand i = 0; i < s.operand_count; i++) {
        const tv_operand *o = &s.operands[i];
        tv_placed_operand *placed = &p.operands[i];
        *placed = (tv_placed_operand){o->space, o->addressing, o->bits, .unit = o->element_bits,
                                      .located_in = i};
        if (o->space != TV_REGISTERS)
            continue;
        placed->locations =
            i == TV_OPERAND_D && s.in_place
                ? p.operands[TV_OPERAND_C].locations
                : locations_of(cx, &(tv_fragment){&mma, i, o}, s.lanes, entry, is_additive);
    }
    return tv_duplicate(cx, &p, sizeof p);
}
