#include "verify/traits/fit.h"

#include "algebra/fit.h"
#include "base/arithmetic.h"
#include "traits/catalog/mma_names.h"
#include "traits/matrix_claim.h"
#include "traits/mma_claim.h"

#include <stdlib.h>

#define UNNAMED INT64_MIN

static int64_t *unnamed_slots(tv_ctx *cx, int32_t slots)
{
    int64_t *names = TV_ARRAY(cx, int64_t, (size_t)slots);
    for (int32_t slot = 0; names && slot < slots; slot++)
        names[slot] = UNNAMED;
    return names;
}

/* The layout with these names, where the threads after the last named one repeat from thread 0. */
static const tv_layout *fit_names(tv_ctx *cx, const int64_t *names, int32_t threads, int32_t bits)
{
    size_t rows = (size_t)threads, columns = (size_t)bits, used = rows * columns;
    while (used && names[used - 1] == UNNAMED)
        used--;
    int64_t *table = TV_ARRAY(cx, int64_t, rows * columns);
    if (!table || !used || used % columns)
        return NULL;
    for (size_t slot = 0; slot < rows * columns; slot++) {
        if (names[slot < used ? slot : 0] == UNNAMED)
            return NULL;
        table[slot / columns + slot % columns * rows] = names[slot % used];
    }
    return tv_fit_2d(cx, table, rows, columns);
}

/* The layout of one end in which each slot that takes part has the name that `given` has for its
 * slot at the other end. If `given` is NULL, each is named by its own number. */
static const tv_layout *name_end(tv_ctx *cx, const tv_placement *transfer, tv_end end,
                                 const int64_t *given)
{
    int32_t threads = transfer->threads, bits = transfer->operands[end].bits;
    int64_t *names = unnamed_slots(cx, threads * bits);
    if (!names)
        return NULL;
    for (int32_t slot = 0; slot < tv_dst_slots(transfer); slot++) {
        int64_t slots[] = {[TV_SOURCE] = transfer->dst.locations[slot], [TV_DESTINATION] = slot};
        if (slots[TV_SOURCE] < 0)
            continue;
        int64_t name = given ? given[slots[!end]] : slots[end];
        if (names[slots[end]] != UNNAMED && names[slots[end]] != name)
            return NULL;
        names[slots[end]] = name;
    }
    return fit_names(cx, names, threads, bits);
}

const tv_layout *tv_fit_end(tv_ctx *cx, const tv_placement *transfer, tv_end end,
                            const tv_layout *other)
{
    bool fits = tv_has_shape(cx, other, transfer->threads, transfer->operands[!end].bits);
    const int64_t *given = fits ? tv_slot_names(cx, other) : NULL;
    return given ? name_end(cx, transfer, end, given) : NULL;
}

static bool fit_transfer(tv_ctx *cx, const tv_placement *transfer, tv_trait *trait)
{
    tv_end memory =
        tv_stores(transfer->src.space, transfer->dst.space) ? TV_DESTINATION : TV_SOURCE;
    const tv_layout *numbered = name_end(cx, transfer, memory, NULL);
    const tv_layout *registers = tv_fit_end(cx, transfer, !memory, numbered);
    if (!registers)
        return false;
    trait->thr_id.layout = tv_leaf64(cx, transfer->threads, transfer->threads > 1);
    tv_set_layout(trait, tv_operand_member(trait, memory), numbered);
    tv_set_layout(trait, tv_operand_member(trait, !memory), registers);
    trait->copy.ref.layout = registers;
    return true;
}

void tv_set_block_layouts(tv_ctx *cx, const tv_placement *placement, const tv_layout *registers,
                          tv_trait *trait)
{
    tv_end end = tv_located_end(placement);
    bool whole = tv_addressing_of(placement) == TV_BLOCK_ADDRESS;
    const tv_layout *values =
        whole ? tv_leaf64(cx, placement->operands[!end].bits, 1) : tv_mode_at(cx, registers, 1);
    const tv_layout *block = TV_LAYOUT(cx, tv_leaf64(cx, placement->threads, 0), values);
    trait->thr_id.layout = tv_leaf64(cx, placement->threads, 1);
    tv_set_layout(trait, tv_operand_member(trait, end), registers);
    tv_set_layout(trait, tv_operand_member(trait, !end), block);
    trait->copy.ref.layout = whole ? block : registers;
}

/* Replaces each address by its rank among them all, and returns the ValID that undoes that. */
static const tv_layout *number_addresses(tv_ctx *cx, int64_t *names, size_t count)
{
    int64_t *addresses = tv_duplicate(cx, names, count * sizeof *names);
    if (!addresses)
        return NULL;
    qsort(addresses, count, sizeof *addresses, tv_compare_int64);
    for (size_t i = 0; i < count; i++) {
        if (i && addresses[i] == addresses[i - 1])
            return NULL;
        const int64_t *found =
            bsearch(&names[i], addresses, count, sizeof *names, tv_compare_int64);
        names[i] = found - addresses;
    }
    return tv_fit(cx, addresses, count);
}

static bool fit_block(tv_ctx *cx, const tv_placement *placement, tv_trait *trait)
{
    const tv_placed_operand *located = &placement->operands[tv_located_end(placement)];
    int32_t slots = tv_slot_count(placement, located);
    int64_t *names = unnamed_slots(cx, slots);
    if (!names)
        return false;
    for (int32_t slot = 0; slot < slots; slot++) {
        int64_t location = tv_location(located, slot);
        if (location == TV_PADDING)
            return false;
        names[slot] = location < 0 ? UNNAMED : location;
    }
    const tv_layout *val_id = trait->copy.val_id.layout;
    if (tv_addressing_of(placement) == TV_BLOCK_ADDRESS) {
        val_id = number_addresses(cx, names, (size_t)slots);
        if (!val_id)
            return false;
    }
    const tv_layout *registers = fit_names(cx, names, placement->threads, located->bits);
    if (!registers)
        return false;
    trait->copy.val_id.layout = val_id;
    tv_set_block_layouts(cx, placement, registers, trait);
    return true;
}

bool tv_fit_trait(tv_ctx *cx, const tv_placement *placement, tv_trait *trait)
{
    return (tv_is_transfer(placement)      ? fit_transfer
            : tv_locates_matrix(placement) ? tv_fit_matrix
                                           : fit_block)(cx, placement, trait) &&
           !tv_failed(cx);
}

/* --- MMAs --- */

/* Where a step of a power of two leads from the first named index to an unnamed one, that bit of
 * the index makes no difference. Returns the mask of those bits. */
static size_t ignored_bits(const int64_t *names, size_t first, size_t count, size_t stride)
{
    size_t mask = 0;
    for (size_t bit = 1; bit < count; bit *= 2)
        if ((first ^ bit) < count && names[(first ^ bit) * stride] == UNNAMED)
            mask |= bit;
    return mask;
}

/* Gives the threads and the values that the op ignores the names of those that it uses. */
static void name_ignored_slots(int64_t *names, size_t threads, size_t values)
{
    size_t first = 0;
    while (first + 1 < threads * values && names[first] == UNNAMED)
        first++;
    size_t thread = first / values, value = first % values;
    size_t of_threads = ignored_bits(names + value, thread, threads, values);
    size_t of_values = ignored_bits(names + thread * values, value, values, 1);
    for (size_t slot = 0; slot < threads * values; slot++) {
        size_t t = (slot / values & ~of_threads) | (thread & of_threads);
        size_t v = (slot % values & ~of_values) | (value & of_values);
        if (names[slot] == UNNAMED && t < threads && v < values)
            names[slot] = names[t * values + v];
    }
}

static const tv_layout *fit_operand(tv_ctx *cx, const tv_signature *s,
                                    const tv_placement *placement, tv_mma_operand i)
{
    if (tv_is_in_memory(&s->operands[i]))
        return i <= TV_OPERAND_C ? tv_layout_in_memory(cx, s, i) : NULL;
    if (i == TV_OPERAND_C && !placement->operands[i].locations)
        i = TV_OPERAND_D;
    const tv_placed_operand *o = &placement->operands[i];
    int32_t span = tv_span_of(s, i), rows = s->operands[i].rows;
    int32_t values = o->locations ? (int32_t)tv_logical_values(s, placement, i) : 0;
    int64_t *names = values ? unnamed_slots(cx, placement->threads * values) : NULL;
    if (!names)
        return NULL;
    for (int32_t slot = 0; slot < placement->threads * values; slot++) {
        int64_t location = o->locations[slot / span], element = location / o->unit;
        if (location >= 0)
            names[slot] = element % rows + (element / rows * span + slot % span) * rows;
    }
    name_ignored_slots(names, (size_t)placement->threads, (size_t)values);
    return fit_names(cx, names, placement->threads, values);
}

bool tv_fit_mma(tv_ctx *cx, const tv_signature *s, const tv_placement *placement,
                const tv_layout *lanes, tv_trait *trait)
{
    tv_set_types_of(cx, trait, s);
    trait->thr_id.layout = lanes;
    bool fits = lanes != NULL;
    for (tv_mma_operand i = 0; i < s->operand_count; i++) {
        if (i == TV_OPERAND_D)
            continue;
        const tv_layout *layout = fit_operand(cx, s, placement, i);
        tv_set_layout(trait, tv_operand_member(trait, i), layout);
        fits &= layout || (i > TV_OPERAND_D && !placement->operands[i].locations);
    }
    return fits && !tv_failed(cx);
}
