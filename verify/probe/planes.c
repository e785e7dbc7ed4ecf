/* Probing by bit planes. The op runs 64 times, and the values that one bit takes over those rounds
 * are its signature. With k bits to number the source slots, the signature of slot s is:
 *
 *     round 0, 1         0, then 1
 *     the next k rounds  the bits of s
 *     the next k rounds  their complement, so that no AND or OR of signatures is another's
 *     the rest           noise: even, sparse and dense
 *
 * A destination bit that was moved spells out its source, and the rest of the signature confirms
 * it. Before the op, destinations and guards hold 1, then 0, then noise, which is neither a source
 * nor a constant. So the result is exact for any op that moves bits without looking at them, and
 * an op that does look shows as computed unless it acts as a move in all 64 rounds.
 *
 * An op that is known only to move bits needs just the rounds that spell out s. If those leave a
 * bit unexplained, it gets them all. */
#include "verify/probe/planes.h"

#include "base/random.h"
#include "kernels/device/cells.h"

#define ROUNDS 64
#define FIRST_PLANE 2
#define MAX_GUARD_SEARCHES 8 /* later bits that are no move just count as computed */

/* One side's cells, for all rounds. */
typedef struct {
    unsigned char *bytes;
    size_t threads, operand_bytes, cell_bytes, rounds;
    uint64_t seed;
} side;

static size_t round_bytes(const side *s)
{
    return s->threads * s->cell_bytes;
}

static uint64_t in_rounds(const side *s, uint64_t signature)
{
    return signature & UINT64_MAX >> (ROUNDS - s->rounds);
}

static uint64_t noise(uint64_t seed, size_t index)
{
    const uint64_t sparse = UINT64_C(0x1111111111111111), dense = sparse << 1;
    tv_random random = {seed + 2 * index * UINT64_C(0x9E3779B97F4A7C15)};
    uint64_t a = tv_random_word(&random), b = tv_random_word(&random);
    uint64_t rare = b & b >> 2; /* set in a quarter of the sparse and dense rounds */
    return (a & (rare | ~sparse)) | (~rare & dense);
}

static uint64_t source_signature(uint64_t slot, unsigned planes)
{
    uint64_t mask = (UINT64_C(1) << planes) - 1, used = FIRST_PLANE + 2 * planes;
    uint64_t spelled = (slot | (~slot & mask) << planes) << FIRST_PLANE;
    return 2 | spelled | noise(0, slot) << used;
}

/* The signature of a bit that nothing writes, by its index in a round's cells. */
static uint64_t background_signature(const side *s, size_t bit)
{
    return in_rounds(s, 1 | noise(s->seed, bit) << FIRST_PLANE);
}

/* Transposes 8 x 8 bits. */
static uint64_t transpose(uint64_t x)
{
    uint64_t t = (x ^ x >> 7) & UINT64_C(0x00AA00AA00AA00AA);
    x ^= t ^ t << 7;
    t = (x ^ x >> 14) & UINT64_C(0x0000CCCC0000CCCC);
    x ^= t ^ t << 14;
    t = (x ^ x >> 28) & UINT64_C(0x00000000F0F0F0F0);
    return x ^ t ^ t << 28;
}

/* Transposes 8 x 8 bytes. */
static void transpose_bytes(uint64_t rows[8])
{
    static const uint64_t masks[] = {0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};
    for (unsigned level = 0; level < TV_COUNT(masks); level++) {
        for (unsigned pair = 0, step = 1U << level; pair < 4; pair++) {
            unsigned i = pair + (pair & ~(step - 1));
            uint64_t t = (rows[i] >> 8 * step ^ rows[i + step]) & masks[level];
            rows[i] ^= t << 8 * step;
            rows[i + step] ^= t;
        }
    }
}

/* Gives the 8 bits of the byte at `offset` their signatures, which it overwrites. */
static void write_byte(side s, size_t offset, uint64_t signatures[8])
{
    transpose_bytes(signatures);
    for (size_t first = 0; first < s.rounds; first += 8) {
        uint64_t block = transpose(signatures[first / 8]);
        for (size_t i = 0; i < 8; i++)
            s.bytes[(first + i) * round_bytes(&s) + offset] = (unsigned char)(block >> 8 * i);
    }
}

static void read_byte(const side *s, size_t offset, uint64_t signatures[8])
{
    for (size_t first = 0; first < ROUNDS; first += 8) {
        uint64_t block = 0;
        for (size_t i = 0; i < 8 && first < s->rounds; i++)
            block |= (uint64_t)s->bytes[(first + i) * round_bytes(s) + offset] << 8 * i;
        signatures[first / 8] = transpose(block);
    }
    transpose_bytes(signatures);
}

/* With `planes` of 0, the operands get the background too. */
static side prepare(tv_ctx *cx, int32_t threads, int32_t bits, unsigned planes, size_t rounds)
{
    size_t bytes = (size_t)bits / 8;
    side s = {NULL, (size_t)threads, bytes, TV_CELL_BYTES(bytes), rounds, planes + 1};
    s.bytes = tv_alloc(cx, rounds, round_bytes(&s));
    for (size_t offset = 0; s.bytes && offset < round_bytes(&s); offset++) {
        size_t thread = offset / s.cell_bytes, byte = offset % s.cell_bytes;
        uint64_t signatures[8];
        for (size_t bit = 0; bit < 8; bit++)
            signatures[bit] = planes && byte < bytes
                                  ? source_signature(8 * (thread * bytes + byte) + bit, planes)
                                  : background_signature(&s, 8 * offset + bit);
        write_byte(s, offset, signatures);
    }
    return s;
}

/* The first round tells a source from the background, so only one of them is worked out. */
static int32_t decode(uint64_t seen, const side *dst, size_t bit, unsigned planes, int32_t slots)
{
    uint64_t slot = seen >> FIRST_PLANE & ((UINT64_C(1) << planes) - 1);
    if (!(seen & 1) && slot < (uint64_t)slots &&
        seen == in_rounds(dst, source_signature(slot, planes)))
        return (int32_t)slot;
    if (seen & 1 && seen == background_signature(dst, bit))
        return TV_UNWRITTEN;
    return seen == 0 ? TV_ZERO : seen == in_rounds(dst, UINT64_MAX) ? TV_ONE : TV_COMPUTED;
}

tv_observation tv_touched_guard(tv_ctx *cx, tv_end end, size_t operand_bytes, size_t offset)
{
    size_t cell = TV_CELL_BYTES(operand_bytes);
    const char *reason =
        tv_format(cx, "it %s outside its %zu-byte %s, %zu bytes from the address of thread %zu",
                  end == TV_SOURCE ? "reads" : "writes", operand_bytes,
                  end == TV_SOURCE ? "source" : "destination", offset % cell, offset / cell);
    return (tv_observation){.reason = reason, .fault = TV_FAULT_BOUNDS};
}

/* A reason, if the signature is that of a bit in the source's guards. */
static const char *read_from_guard(tv_ctx *cx, const side *src, uint64_t seen)
{
    for (size_t bit = 0; bit < 8 * round_bytes(src); bit++)
        if (seen == background_signature(src, bit))
            return tv_touched_guard(cx, TV_SOURCE, src->operand_bytes, bit / 8).reason;
    return NULL;
}

/* Fills `t` from what the rounds left. Returns a reason if the op has touched a guard. */
static const char *read_back(tv_ctx *cx, const side *src, const side *dst, unsigned planes,
                             tv_placement *t)
{
    int searches = MAX_GUARD_SEARCHES;
    size_t cell = TV_CELL_BYTES(dst->operand_bytes);
    for (size_t offset = 0; offset < round_bytes(dst); offset++) {
        size_t thread = offset / cell, byte = offset % cell;
        uint64_t seen[8];
        read_byte(dst, offset, seen);
        for (size_t bit = 0; bit < 8; bit++) {
            int32_t from = decode(seen[bit], dst, 8 * offset + bit, planes, tv_src_slots(t));
            if (byte < dst->operand_bytes)
                t->dst.locations[8 * (thread * dst->operand_bytes + byte) + bit] = from;
            else if (from != TV_UNWRITTEN)
                return tv_touched_guard(cx, TV_DESTINATION, dst->operand_bytes, offset).reason;
            const char *reason =
                from == TV_COMPUTED && searches-- > 0 ? read_from_guard(cx, src, seen[bit]) : NULL;
            if (reason)
                return reason;
        }
    }
    return NULL;
}

static tv_observation observe(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe,
                              bool in_all_rounds)
{
    tv_placement *t = tv_transfer_new(cx, probe->threads, probe->src_bits, probe->dst_bits);
    if (!t)
        return (tv_observation){.reason = tv_error(cx)};
    unsigned planes = 1;
    while (tv_src_slots(t) > 1 << planes)
        planes++;
    size_t rounds = in_all_rounds ? ROUNDS : (FIRST_PLANE + planes + 7) / 8 * 8;
    rounds = rounds < 16 ? 16 : rounds; /* so that the background is told apart */

    tv_mark mark = tv_ctx_mark(cx);
    side src = prepare(cx, probe->threads, probe->src_bits, planes, rounds);
    side dst = prepare(cx, probe->threads, probe->dst_bits, 0, rounds);
    if (!src.bytes || !dst.bytes)
        return (tv_observation){.reason = tv_error(cx)};
    tv_cells cells = {(int32_t)rounds, src.bytes, dst.bytes, rounds * round_bytes(&src),
                      rounds * round_bytes(&dst)};
    tv_observation ran = executor->run(cx, executor->self, probe, &cells);
    if (ran.reason)
        return ran;
    const char *reason = read_back(cx, &src, &dst, planes, t);
    if (reason)
        return (tv_observation){.reason = reason, .fault = TV_FAULT_BOUNDS};
    tv_ctx_rewind(cx, mark);

    t->threads = tv_transfer_period(t);
    t->src.space = probe->from;
    t->dst.space = probe->to;
    ran.placement = t;
    return ran;
}

tv_observation tv_observe(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe)
{
    if (probe->reduces)
        return tv_observe_reduction(cx, executor, probe);
    tv_observation seen = observe(cx, executor, probe, !probe->only_moves);
    bool is_plain = seen.placement ? !tv_placement_has(seen.placement, TV_COMPUTED) : !seen.fault;
    return is_plain || !probe->only_moves ? seen : observe(cx, executor, probe, true);
}
