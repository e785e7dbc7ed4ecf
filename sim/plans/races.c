/* The threads are taken in turn, and a hash table keeps the first slot that wrote each byte. */
#include "sim/plans/races.h"

typedef struct {
    const tv_side *side;
    int32_t *entries; /* 1 + the slot, or 0 */
    int bits;
} writers;

/* An element can share only its first and its last byte with other elements. */
static int64_t first_byte(const tv_side *side, int64_t slot)
{
    return side->offsets[slot] * side->element_bits >> 3;
}

static int64_t last_byte(const tv_side *side, int64_t slot)
{
    return ((side->offsets[slot] + 1) * side->element_bits - 1) >> 3;
}

static int64_t first_writer(const writers *w, int64_t byte, int64_t slot)
{
    size_t i = tv_hash_word(byte, w->bits);
    for (; w->entries[i]; i = (i + 1) & (((size_t)1 << w->bits) - 1)) {
        int64_t earlier = w->entries[i] - 1;
        if (first_byte(w->side, earlier) == byte || last_byte(w->side, earlier) == byte)
            return earlier;
    }
    w->entries[i] = (int32_t)slot + 1;
    return slot;
}

tv_race tv_find_race(tv_ctx *cx, const tv_plan *plan)
{
    const tv_side *side = &plan->dst;
    tv_race race = {TV_NONE, TV_NONE};
    if (!tv_in_memory(side) || !tv_is_subbyte_assignment(side))
        return race;
    int64_t per_thread = tv_values_per_thread(side), slots = plan->threads * per_thread;
    tv_mark mark = tv_ctx_mark(cx);
    writers w = {side, .bits = (int)tv_int_bits(tv_int_of(2 * slots))};
    w.entries = TV_ARRAY(cx, int32_t, (size_t)1 << w.bits);
    for (int64_t slot = 0; w.entries && slot < slots && race.slot == TV_NONE; slot++) {
        for (int end = 0; end < 2 && tv_is_offset(side->offsets[slot]); end++) {
            int64_t byte = end ? last_byte(side, slot) : first_byte(side, slot);
            int64_t first = first_writer(&w, byte, slot);
            if (first / per_thread != slot / per_thread)
                race = (tv_race){first, slot, byte};
        }
    }
    tv_ctx_rewind(cx, mark);
    return race;
}
