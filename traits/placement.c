#include "traits/placement.h"

#include "base/arithmetic.h"

#include <inttypes.h>

static size_t location_count(const tv_placement *p, const tv_placed_operand *operand)
{
    return operand->locations ? (size_t)(tv_slot_count(p, operand) / operand->unit) : 0;
}

tv_placement *tv_placement_new(tv_ctx *cx, const tv_signature *signature, int32_t unit)
{
    tv_placement p = {signature->lanes, signature->operand_count};
    for (size_t i = 0; i < p.operand_count; i++) {
        const tv_operand *operand = &signature->operands[i];
        p.operands[i] = (tv_placed_operand){operand->space, operand->addressing, operand->bits};
    }
    bool stores_block = p.dst.addressing != TV_PER_THREAD;
    tv_placed_operand *located = stores_block ? &p.src : &p.dst;
    size_t count = (size_t)(tv_slot_count(&p, located) / unit);
    int64_t *locations = tv_alloc_raw(cx, count * sizeof *locations);
    for (size_t i = 0; locations && i < count; i++)
        locations[i] = TV_UNWRITTEN;
    located->locations = locations;
    located->unit = unit;
    located->located_in = stores_block ? TV_DESTINATION : TV_SOURCE;
    return tv_duplicate(cx, &p, sizeof p);
}

tv_placement *tv_transfer_new(tv_ctx *cx, int64_t threads, int64_t src_bits, int64_t dst_bits)
{
    int64_t widest = tv_max(src_bits, dst_bits);
    if (threads < 1 || src_bits < 1 || dst_bits < 1)
        return tv_fail(cx, "a transfer needs at least one thread, and one bit on each side");
    if (widest > TV_MAX_SLOTS / threads)
        return tv_exceed(cx,
                         "%" PRId64 " threads of %" PRId64
                         " bits are more than the limit of %" PRId64 " bits in one transfer",
                         threads, widest, TV_MAX_SLOTS);
    tv_signature signature = {(int)threads, .operand_count = 2,
                              .operands = {{.bits = (int)src_bits}, {.bits = (int)dst_bits}}};
    return tv_placement_new(cx, &signature, 1);
}

const tv_placement *tv_placement_copy(tv_ctx *cx, const tv_placement *placement)
{
    if (!placement)
        return NULL;
    tv_placement p = *placement;
    for (tv_placed_operand *o = p.operands; o < p.operands + p.operand_count; o++) {
        if (o->locations)
            o->locations = tv_duplicate(cx, o->locations, location_count(&p, o) * sizeof(int64_t));
        if (o->first_duplicate)
            o->first_duplicate = tv_duplicate(cx, o->first_duplicate,
                                              (size_t)tv_slot_count(&p, o) * sizeof(int32_t));
    }
    return tv_duplicate(cx, &p, sizeof p);
}

static bool tables_equal(const void *a, const void *b, size_t bytes)
{
    return a && b ? memcmp(a, b, bytes) == 0 : a == b;
}

bool tv_placement_equal(const tv_placement *a, const tv_placement *b)
{
    bool equal = a && b && a->threads == b->threads && a->operand_count == b->operand_count;
    for (size_t i = 0; equal && i < a->operand_count; i++) {
        const tv_placed_operand *x = &a->operands[i], *y = &b->operands[i];
        equal = x->addressing == y->addressing && x->bits == y->bits && x->unit == y->unit &&
                tables_equal(x->locations, y->locations, location_count(a, x) * sizeof(int64_t)) &&
                tables_equal(x->first_duplicate, y->first_duplicate,
                             (size_t)tv_slot_count(a, x) * sizeof(int32_t));
    }
    return equal;
}

bool tv_placement_has(const tv_placement *p, int64_t location)
{
    for (const tv_placed_operand *o = p->operands; o < p->operands + p->operand_count; o++)
        for (size_t i = 0, count = location_count(p, o); i < count; i++)
            if (o->locations[i] == location)
                return true;
    return false;
}

bool tv_keeps_order(const tv_placement *transfer)
{
    for (int32_t slot = 0; slot < tv_dst_slots(transfer); slot++)
        if (transfer->dst.locations[slot] != slot)
            return false;
    return true;
}

/* The location of `slot` if the first `threads` threads of `t` are repeated without end. */
static int64_t repeated_location(const tv_placement *t, int32_t threads, int32_t slot)
{
    int32_t period = threads * t->dst.bits;
    int64_t from = t->dst.locations[slot % period];
    return from < 0 ? from : from + (int64_t)(slot / period) * threads * t->src.bits;
}

const tv_placement *tv_repeat_transfer(tv_ctx *cx, const tv_placement *group, int64_t threads)
{
    if (!group || threads <= group->threads || threads % group->threads || !tv_is_transfer(group))
        return group;
    tv_placement *t = tv_transfer_new(cx, threads, group->src.bits, group->dst.bits);
    for (int32_t slot = 0; t && slot < tv_dst_slots(t); slot++)
        t->dst.locations[slot] = repeated_location(group, group->threads, slot);
    return t;
}

static bool has_period(const tv_placement *t, int32_t threads)
{
    bool repeats = t->threads % threads == 0;
    for (int32_t slot = 0; repeats && slot < tv_dst_slots(t); slot++)
        repeats = t->dst.locations[slot] == repeated_location(t, threads, slot);
    return repeats;
}

int32_t tv_transfer_period(const tv_placement *transfer)
{
    int32_t threads = 1;
    while (!has_period(transfer, threads))
        threads++;
    return threads;
}

tv_mismatch tv_compare_operand(const tv_placement *claimed, const tv_placement *actual, size_t i)
{
    tv_mismatch m = {.operand = i};
    const tv_placed_operand *claim = &claimed->operands[i], *fact = &actual->operands[i];
    const int32_t *first_duplicate = claimed->operands[claim->located_in].first_duplicate;
    int32_t unit = claim->unit, count = (int32_t)location_count(claimed, claim);
    for (int32_t k = 0; k < count; k++) {
        int64_t location = unit == fact->unit ? fact->locations[k] : tv_location(fact, k * unit);
        if (location == TV_UNWRITTEN || location == TV_UNDEFINED || location == TV_PADDING)
            continue;
        m.total += unit;
        if (location >= 0 &&
            claim->locations[k] == (first_duplicate ? first_duplicate[location] : location))
            continue;
        m.slot = m.wrong ? m.slot : k * unit;
        m.wrong += unit;
    }
    return m;
}

bool tv_operand_agrees(const tv_placement *claimed, const tv_placement *actual, size_t i)
{
    const tv_placed_operand *claim = &claimed->operands[i], *fact = &actual->operands[i];
    size_t bytes = location_count(claimed, claim) * sizeof(int64_t);
    return (claim->unit == fact->unit && tables_equal(claim->locations, fact->locations, bytes)) ||
           !tv_compare_operand(claimed, actual, i).wrong;
}

tv_mismatch tv_compare_placements(const tv_placement *claimed, const tv_placement *actual)
{
    tv_mismatch m = {0};
    for (size_t i = 0; i < claimed->operand_count; i++) {
        tv_mismatch part = tv_compare_operand(claimed, actual, i);
        if (part.wrong && !m.wrong) {
            m.operand = i;
            m.slot = part.slot;
        }
        m.wrong += part.wrong;
        m.total += part.total;
    }
    return m;
}
