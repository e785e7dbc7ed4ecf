/* Probing an op that reduces. Bit planes would be added to what the destination holds, and rounded.
 * So the destination starts as the operation's identity, and every byte of the source is 010xxxxx.
 * Any run of such bytes is a positive integer and a normal float, in every type, and so it lands
 * unchanged. Over the rounds, the five free bits of a byte spell its place, and then a checksum.
 *
 * 0 is the identity of add, max, or and xor. If that leaves the destination as it was, the op runs
 * again on 01011111, which is the identity of min and of `and` for such bytes. */
#include "base/arithmetic.h"
#include "kernels/device/cells.h"
#include "verify/probe/planes.h"

enum { ROUNDS = 8, DIGIT_BITS = 5, DIGITS = 31, FIXED_BITS = 0x40, PLACE_BITS = 25 };

static unsigned char tag_of(size_t place, size_t round)
{
    uint64_t checksum = tv_hash_word((int64_t)place + 1, ROUNDS * DIGIT_BITS - PLACE_BITS);
    return (unsigned char)(FIXED_BITS |
                           ((place | checksum << PLACE_BITS) >> DIGIT_BITS * round & DIGITS));
}

/* One side's cells, in one round. */
typedef struct {
    size_t operand_bytes, cell_bytes, bytes;
} side;

static side side_of(const tv_probe *probe, int32_t bits)
{
    size_t bytes = (size_t)bits / 8;
    return (side){bytes, TV_CELL_BYTES(bytes), (size_t)probe->threads * TV_CELL_BYTES(bytes)};
}

/* The place in the source's cells from which a byte came, or TV_UNWRITTEN or TV_COMPUTED. */
static int64_t place_of(const unsigned char *first, side src, side dst, unsigned char identity)
{
    size_t place = 0, kept = 0, matching = 0;
    for (size_t round = 0; round < PLACE_BITS / DIGIT_BITS; round++)
        place |= (size_t)(first[round * dst.bytes] & DIGITS) << DIGIT_BITS * round;
    for (size_t round = 0; round < ROUNDS; round++) {
        kept += first[round * dst.bytes] == identity;
        matching += first[round * dst.bytes] == tag_of(place, round);
    }
    return kept == ROUNDS                            ? TV_UNWRITTEN
           : matching == ROUNDS && place < src.bytes ? (int64_t)place
                                                     : TV_COMPUTED;
}

static tv_observation read_back(tv_ctx *cx, const tv_probe *probe, const unsigned char *out,
                                unsigned char identity)
{
    side src = side_of(probe, probe->src_bits), dst = side_of(probe, probe->dst_bits);
    tv_placement *t = tv_transfer_new(cx, probe->threads, probe->src_bits, probe->dst_bits);
    for (size_t offset = 0; t && offset < dst.bytes; offset++) {
        int64_t place = place_of(out + offset, src, dst, identity);
        size_t from = (size_t)place, byte = offset % dst.cell_bytes;
        if (place == TV_UNWRITTEN)
            continue;
        if (byte >= dst.operand_bytes)
            return tv_touched_guard(cx, TV_DESTINATION, dst.operand_bytes, offset);
        if (place >= 0 && from % src.cell_bytes >= src.operand_bytes)
            return tv_touched_guard(cx, TV_SOURCE, src.operand_bytes, from);
        int64_t *bits = t->dst.locations + 8 * (offset / dst.cell_bytes * dst.operand_bytes + byte);
        size_t source = from / src.cell_bytes * src.operand_bytes + from % src.cell_bytes;
        for (size_t bit = 0; bit < 8; bit++)
            bits[bit] = place < 0 ? place : (int64_t)(8 * source + bit);
    }
    if (!t)
        return (tv_observation){.reason = tv_error(cx)};
    t->threads = tv_transfer_period(t);
    t->src.space = probe->from;
    t->dst.space = probe->to;
    return (tv_observation){t};
}

static tv_observation observe(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe,
                              unsigned char identity, bool *changed)
{
    side src = side_of(probe, probe->src_bits), dst = side_of(probe, probe->dst_bits);
    tv_cells cells = {ROUNDS, tv_alloc(cx, ROUNDS, src.bytes), tv_alloc(cx, ROUNDS, dst.bytes),
                      ROUNDS * src.bytes, ROUNDS * dst.bytes};
    if (!cells.in || !cells.out)
        return (tv_observation){.reason = tv_error(cx)};
    for (size_t i = 0; i < cells.in_bytes; i++)
        cells.in[i] = tag_of(i % src.bytes, i / src.bytes);
    memset(cells.out, identity, cells.out_bytes);
    tv_observation ran = executor->run(cx, executor->self, probe, &cells);
    if (ran.reason)
        return ran;
    for (size_t i = 0; i < cells.out_bytes; i++)
        *changed |= cells.out[i] != identity;
    tv_observation seen = read_back(cx, probe, cells.out, identity);
    seen.modelled = ran.modelled;
    return seen;
}

tv_observation tv_observe_reduction(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe)
{
    bool changed = false;
    tv_observation seen = observe(cx, executor, probe, 0, &changed);
    return changed || seen.reason ? seen
                                  : observe(cx, executor, probe, FIXED_BITS | DIGITS, &changed);
}
