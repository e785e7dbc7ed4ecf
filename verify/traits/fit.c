#include "verify/traits/fit.h"

#include "algebra/fit.h"
#include "traits/claim.h"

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

static const int64_t *names_if_shaped(tv_ctx *cx, const tv_layout *side, int32_t threads,
                                      int32_t bits)
{
    bool shaped = tv_rank(side) == 2 && tv_int_is(tv_thread_count(cx, side), threads) &&
                  tv_int_is(tv_value_count(cx, side), bits);
    return shaped ? tv_slot_names(cx, side) : NULL;
}

const tv_layout *tv_fit_dst(tv_ctx *cx, const tv_transfer *transfer, const tv_layout *src)
{
    const int64_t *given = names_if_shaped(cx, src, transfer->threads, transfer->src_bits);
    int64_t *names = unnamed_slots(cx, tv_dst_slots(transfer));
    if (!given || !names)
        return NULL;
    for (int32_t slot = 0; slot < tv_dst_slots(transfer); slot++)
        if (transfer->source[slot] >= 0)
            names[slot] = given[transfer->source[slot]];
    return fit_names(cx, names, transfer->threads, transfer->dst_bits);
}

const tv_layout *tv_fit_src(tv_ctx *cx, const tv_transfer *transfer, const tv_layout *dst)
{
    const int64_t *given = names_if_shaped(cx, dst, transfer->threads, transfer->dst_bits);
    int64_t *names = unnamed_slots(cx, tv_src_slots(transfer));
    if (!given || !names)
        return NULL;
    for (int32_t slot = 0; slot < tv_dst_slots(transfer); slot++) {
        int32_t source = transfer->source[slot];
        if (source >= 0 && names[source] != UNNAMED && names[source] != given[slot])
            return NULL;
        if (source >= 0)
            names[source] = given[slot];
    }
    return fit_names(cx, names, transfer->threads, transfer->src_bits);
}

/* One side, with each slot that takes part named by its own number. */
static const tv_layout *in_order(tv_ctx *cx, const tv_transfer *transfer, bool destination)
{
    int32_t bits = destination ? transfer->dst_bits : transfer->src_bits;
    int64_t *names = unnamed_slots(cx, transfer->threads * bits);
    if (!names)
        return NULL;
    for (int32_t slot = 0; slot < tv_dst_slots(transfer); slot++) {
        int32_t source = transfer->source[slot], own = destination ? slot : source;
        if (source >= 0)
            names[own] = own;
    }
    return fit_names(cx, names, transfer->threads, bits);
}

bool tv_fit_trait(tv_ctx *cx, const tv_transfer *transfer, tv_trait *trait)
{
    bool store = tv_is_store(trait->op.instruction);
    const tv_layout *numbered = in_order(cx, transfer, store);
    const tv_layout *fitted = (store ? tv_fit_src : tv_fit_dst)(cx, transfer, numbered);
    if (!fitted)
        return false;
    trait->thr_id.layout = tv_leaf64(cx, transfer->threads, transfer->threads > 1);
    trait->src.layout = store ? fitted : numbered;
    trait->dst.layout = store ? numbered : fitted;
    trait->ref.layout = fitted;
    return !tv_failed(cx);
}
