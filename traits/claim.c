#include "traits/claim.h"

#include "algebra/evaluate.h"

tv_int tv_thread_count(tv_ctx *cx, const tv_layout *side)
{
    return tv_size(cx, tv_mode_at(cx, tv_with_outer(cx, side, NULL), 0));
}

tv_int tv_value_count(tv_ctx *cx, const tv_layout *side)
{
    return tv_size(cx, tv_mode_at(cx, tv_with_outer(cx, side, NULL), 1));
}

int64_t *tv_slot_names(tv_ctx *cx, const tv_layout *side)
{
    if (!tv_check_argument(cx, side))
        return NULL;
    const tv_layout *plain = tv_with_outer(cx, side, NULL);
    const tv_layout *bit_first = TV_LAYOUT(cx, tv_mode_at(cx, plain, 1), tv_mode_at(cx, plain, 0));
    return tv_tabulate(cx, tv_with_outer(cx, bit_first, side->outer)).at;
}

/* From a name to the lowest slot that has it, by open addressing. */
typedef struct {
    const int64_t *names;
    int32_t *cells; /* a slot plus one, or 0 */
    unsigned bits;
} slot_index;

static int32_t *cell_of(const slot_index *index, int64_t name)
{
    size_t i = (uint64_t)name * UINT64_C(0x9E3779B97F4A7C15) >> (64 - index->bits);
    while (index->cells[i] && index->names[index->cells[i] - 1] != name)
        i = (i + 1) & (((size_t)1 << index->bits) - 1);
    return &index->cells[i];
}

/* Fills `index`, and returns each slot's lowest twin. */
static int32_t *index_slots(tv_ctx *cx, const tv_layout *side, int32_t slots, slot_index *index)
{
    for (index->bits = 1; (int64_t)1 << index->bits < 2 * (int64_t)slots;)
        index->bits++;
    index->names = tv_slot_names(cx, side);
    index->cells = TV_ARRAY(cx, int32_t, (size_t)1 << index->bits);
    int32_t *twin = TV_ARRAY(cx, int32_t, (size_t)slots);
    if (!index->names || !index->cells || !twin)
        return NULL;
    for (int32_t slot = 0; slot < slots; slot++) {
        int32_t *cell = cell_of(index, index->names[slot]);
        if (!*cell)
            *cell = slot + 1;
        twin[slot] = *cell - 1;
    }
    return twin;
}

const tv_claim *tv_claim_of(tv_ctx *cx, const tv_layout *src, const tv_layout *dst)
{
    if (tv_rank(src) != 2 || tv_rank(dst) != 2 ||
        !tv_int_eq(tv_thread_count(cx, src), tv_thread_count(cx, dst)))
        return tv_fail(cx, "a transfer needs two (thread, bit) layouts with equally many threads");
    tv_transfer *transfer =
        tv_transfer_new(cx, tv_int_word(cx, tv_thread_count(cx, src), "the number of threads"),
                        tv_int_word(cx, tv_value_count(cx, src), "the number of bits"),
                        tv_int_word(cx, tv_value_count(cx, dst), "the number of bits"));
    if (!transfer)
        return NULL;
    slot_index from, to;
    const int32_t *src_twin = index_slots(cx, src, tv_src_slots(transfer), &from);
    const int32_t *dst_twin = index_slots(cx, dst, tv_dst_slots(transfer), &to);
    if (!src_twin || !dst_twin)
        return NULL;
    for (int32_t slot = 0; slot < tv_dst_slots(transfer); slot++) {
        int32_t cell = *cell_of(&from, to.names[slot]);
        transfer->source[slot] = cell ? cell - 1 : TV_UNWRITTEN;
    }
    return TV_MAKE(cx, tv_claim, transfer, src_twin, dst_twin);
}

bool tv_claim_equal(const tv_claim *a, const tv_claim *b)
{
    return a && b && tv_transfer_equal(a->transfer, b->transfer) &&
           !memcmp(a->src_twin, b->src_twin, (size_t)tv_src_slots(a->transfer) * sizeof(int32_t)) &&
           !memcmp(a->dst_twin, b->dst_twin, (size_t)tv_dst_slots(a->transfer) * sizeof(int32_t));
}
