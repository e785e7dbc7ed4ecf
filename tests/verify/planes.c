/* Probing, with C functions in place of kernels. */
#include "verify/probe/planes.h"

#include "kernels/device/cells.h"
#include "tests/support/support.h"

typedef struct {
    const tv_placement *transfer;                     /* to carry out, or */
    void (*each)(const uint32_t *src, uint32_t *dst); /* what every thread does */
} op;

static size_t bit_index(const tv_probe *probe, int32_t bits, int32_t block, int32_t slot)
{
    size_t cell = (size_t)block * (size_t)probe->threads + (size_t)(slot / bits);
    return 8 * cell * TV_CELL_BYTES((size_t)bits / 8) + (size_t)(slot % bits);
}

static void carry_out(const tv_placement *t, const tv_probe *probe, const tv_cells *cells,
                      int32_t block)
{
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++) {
        int64_t from = t->dst.locations[slot];
        size_t at = bit_index(probe, t->src.bits, block, from < 0 ? 0 : (int32_t)from);
        size_t to = bit_index(probe, t->dst.bits, block, slot);
        int bit = from < 0 ? from == TV_ONE : cells->in[at / 8] >> at % 8 & 1;
        if (from != TV_UNWRITTEN)
            cells->out[to / 8] =
                (unsigned char)((cells->out[to / 8] & ~(1 << to % 8)) | bit << to % 8);
    }
}

static tv_observation run(tv_ctx *cx, void *self, const tv_probe *probe, const tv_cells *cells)
{
    (void)cx;
    const op *o = self;
    for (int32_t block = 0; o->transfer && block < cells->blocks; block++)
        carry_out(o->transfer, probe, cells, block);
    for (size_t at = 0; o->each && at < cells->out_bytes; at += TV_CELL_BYTES((size_t)4))
        o->each((const uint32_t *)(cells->in + at), (uint32_t *)(cells->out + at));
    return (tv_observation){.reason = o->transfer || o->each ? NULL : "it faulted"};
}

static tv_observation observe_each(void (*each)(const uint32_t *, uint32_t *))
{
    return tv_observe(tv_test_ctx(), &(tv_executor){run, &(op){.each = each}},
                      &(tv_probe){.threads = 32, .src_bits = 32, .dst_bits = 32});
}

Test(planes, recover_any_transfer_exactly)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(30); seed++) {
        tv_random r = {seed};
        tv_placement *group =
            tv_transfer_new(cx, 1 << tv_random_in(&r, 0, 5), 8 * tv_random_in(&r, 1, 20),
                            8 * tv_random_in(&r, 1, 20));
        for (int32_t slot = 0; slot < tv_dst_slots(group); slot++)
            group->dst.locations[slot] =
                (int32_t)(tv_random_one_in(&r, 8) ? tv_random_in(&r, TV_ONE, TV_UNWRITTEN)
                                                  : tv_random_in(&r, 0, tv_src_slots(group) - 1));
        op warp = {tv_repeat_transfer(cx, group, 32)};
        tv_probe probe = {.threads = 32, .src_bits = group->src.bits, .dst_bits = group->dst.bits};
        tv_observation seen = tv_observe(cx, &(tv_executor){run, &warp}, &probe);
        cr_assert(tv_placement_equal(seen.placement, group), "seed %" PRIu64, seed);
    }
}

static void accumulate(const uint32_t *src, uint32_t *dst)
{
    *dst += *src;
}

static void merge(const uint32_t *src, uint32_t *dst)
{
    *dst |= *src;
}

static void invert(const uint32_t *src, uint32_t *dst)
{
    *dst = ~*src;
}

static void blend(const uint32_t *src, uint32_t *dst)
{
    *dst = *src ^ (*src >> 1 & 0x7FFFFFFF) ^ *src >> 2;
}

static void flush_denormals(const uint32_t *src, uint32_t *dst)
{
    *dst = *src & 0x7F800000 ? *src : *src & 0x80000000;
}

static void read_beyond(const uint32_t *src, uint32_t *dst)
{
    *dst = src[1];
}

static void write_beyond(const uint32_t *src, uint32_t *dst)
{
    dst[0] = dst[1] = *src;
}

Test(planes, an_op_that_computes_is_no_move)
{
    void (*const ops[])(const uint32_t *, uint32_t *) = {accumulate, merge, invert, blend,
                                                         flush_denormals};
    for (size_t i = 0; i < TV_COUNT(ops); i++)
        cr_assert_eq(observe_each(ops[i]).placement->dst.locations[3], TV_COMPUTED, "op %zu", i);
}

Test(planes, an_access_out_of_bounds_or_a_fault_gives_no_transfer)
{
    tv_observation beyond = observe_each(write_beyond), fault = observe_each(NULL);
    cr_assert(!beyond.placement && !fault.placement);
    ASSERT_HAS(beyond.reason,
               "outside its 4-byte destination, 4 bytes from the address of thread 0");
    ASSERT_HAS(observe_each(read_beyond).reason, "reads outside its 4-byte source, 4 bytes from");
    ASSERT_TEXT(fault.reason, "it faulted");
}
