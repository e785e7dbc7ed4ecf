#include "traits/transfer.h"

#include "base/arithmetic.h"

#include <inttypes.h>

tv_transfer *tv_transfer_new(tv_ctx *cx, int64_t threads, int64_t src_bits, int64_t dst_bits)
{
    int64_t widest = tv_max(src_bits, dst_bits);
    if (threads < 1 || src_bits < 1 || dst_bits < 1)
        return tv_fail(cx, "a transfer needs at least one thread, and one bit on each side");
    if (widest > TV_MAX_SLOTS / threads)
        return tv_exceed(cx,
                         "%" PRId64 " threads of %" PRId64
                         " bits are more than the limit of %" PRId64 " bits in one transfer",
                         threads, widest, TV_MAX_SLOTS);
    int32_t *source = TV_ARRAY(cx, int32_t, (size_t)(threads * dst_bits));
    for (int64_t i = 0; source && i < threads * dst_bits; i++)
        source[i] = TV_UNWRITTEN;
    return TV_MAKE(cx, tv_transfer, (int32_t)threads, (int32_t)src_bits, (int32_t)dst_bits, source);
}

bool tv_transfer_equal(const tv_transfer *a, const tv_transfer *b)
{
    return a && b && a->threads == b->threads && a->src_bits == b->src_bits &&
           a->dst_bits == b->dst_bits &&
           memcmp(a->source, b->source, (size_t)tv_dst_slots(a) * sizeof *a->source) == 0;
}
