/* Addresses are marked in bitmaps of 64, called pages, which are kept in a hash table. */
#include "sim/plans/coverage.h"

typedef struct {
    int64_t number;
    uint64_t wanted, touched, repeated; /* a page in use has a bit in one of the first two */
} page;

typedef struct {
    tv_ctx *cx;
    page *pages, fallback; /* `fallback` is marked once memory has run out */
    int bits;              /* the capacity is 1 << bits pages */
    size_t count;
} page_table;

static bool in_use(const page *p)
{
    return (p->wanted | p->touched) != 0;
}

static page *probe(const page_table *table, int64_t number)
{
    size_t i = tv_hash_word(number, table->bits);
    while (table->pages[i].number != number && in_use(&table->pages[i]))
        i = (i + 1) & (((size_t)1 << table->bits) - 1);
    return &table->pages[i];
}

static bool resize(page_table *table, int bits)
{
    page *old = table->pages, *fresh = TV_ARRAY(table->cx, page, (size_t)1 << bits);
    size_t old_capacity = old ? (size_t)1 << table->bits : 0;
    if (!fresh)
        return false;
    table->pages = fresh;
    table->bits = bits;
    for (size_t i = 0; i < old_capacity; i++)
        if (in_use(&old[i]))
            *probe(table, old[i].number) = old[i];
    return true;
}

static page *add_page(page_table *table, int64_t number)
{
    if (++table->count > (size_t)1 << (table->bits - 1) && !resize(table, table->bits + 1))
        return &table->fallback;
    page *p = probe(table, number);
    p->number = number;
    return p;
}

/* A new page counts as unused until it is marked, so the caller must mark it. */
static inline page *page_of(page_table *table, int64_t address)
{
    page *p = probe(table, address >> 6);
    return in_use(p) ? p : add_page(table, address >> 6);
}

static uint64_t bit_of(int64_t address)
{
    return (uint64_t)1 << (address & 63);
}

static inline int64_t wanted_address(const tv_side *side, int64_t index)
{
    if (side->offsets)
        return side->wanted[index];
    return !side->wanted || tv_is_offset(side->wanted[index]) ? index : TV_GUARDED_OFF;
}

static inline int64_t slot_address(const tv_side *side, int64_t slot)
{
    if (side->offsets)
        return side->offsets[slot];
    int64_t index = side->coordinates[slot];
    return index < 0 ? TV_NO_ACCESS : wanted_address(side, index);
}

static void mark_wanted(page_table *table, const tv_side *side)
{
    for (int64_t i = 0, count = side->rows * side->columns; i < count; i++) {
        int64_t address = wanted_address(side, i);
        if (tv_is_offset(address))
            page_of(table, address)->wanted |= bit_of(address);
    }
}

static void mark_touched(page_table *table, const tv_side *side, int64_t thread, tv_coverage *c)
{
    int64_t first = tv_slot(side, thread, 0), end = first + tv_values_per_thread(side);
    for (int64_t slot = first; slot < end; slot++) {
        int64_t address = slot_address(side, slot);
        if (!tv_is_offset(address))
            continue;
        page *p = page_of(table, address);
        uint64_t bit = bit_of(address), again = p->touched & bit;
        p->touched |= bit;
        if (p->wanted & bit) {
            p->repeated |= again;
            if (again && c->repeat_slot == TV_NONE)
                c->repeat_slot = slot;
        } else if (!again && (address < 0 || address >= side->padded_size) && !c->out_of_bounds++) {
            c->out_of_bounds_slot = slot;
        }
    }
}

static void count(const page_table *table, tv_coverage *c)
{
    for (const page *p = table->pages; p < table->pages + ((size_t)1 << table->bits); p++) {
        if (!p->wanted)
            continue;
        c->wanted += __builtin_popcountll(p->wanted);
        c->missed += __builtin_popcountll(p->wanted & ~p->touched);
        c->duplicated += __builtin_popcountll(p->repeated);
    }
}

static int64_t first_missed(const page_table *table, const tv_side *side)
{
    for (int64_t i = 0;; i++) {
        int64_t address = wanted_address(side, i);
        if (tv_is_offset(address) && !(probe(table, address >> 6)->touched & bit_of(address)))
            return i;
    }
}

static int64_t first_to_touch(const tv_side *side, int64_t address)
{
    int64_t slot = 0;
    while (slot_address(side, slot) != address ||
           tv_is_ignored(side, slot / tv_values_per_thread(side)))
        slot++;
    return slot;
}

tv_coverage tv_check_coverage(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    tv_coverage c = {.missed_index = TV_NONE,
                     .first_slot = TV_NONE,
                     .repeat_slot = TV_NONE,
                     .out_of_bounds_slot = TV_NONE};
    if (!side->present || !side->rows || (!side->offsets && !side->coordinates))
        return c;
    tv_mark mark = tv_ctx_mark(cx);
    page_table table = {.cx = cx};
    int bits = 3; /* enough for a tensor without gaps */
    while (((int64_t)32 << bits) < side->rows * side->columns)
        bits++;
    if (!resize(&table, bits))
        return c;
    mark_wanted(&table, side);
    for (int64_t thread = 0; thread < plan->threads; thread++)
        if (!tv_is_ignored(side, thread))
            mark_touched(&table, side, thread, &c);
    if (!tv_failed(cx))
        count(&table, &c);
    if (c.missed)
        c.missed_index = first_missed(&table, side);
    if (c.duplicated)
        c.first_slot = first_to_touch(side, slot_address(side, c.repeat_slot));
    tv_ctx_rewind(cx, mark);
    return c;
}
