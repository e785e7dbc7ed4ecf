/* Each overload is called once, as CuTe calls it, on a tensor of words that has as many dimensions
 * as it takes coordinates. No two of its coordinates are equal, and nor are its im2col offsets, so
 * any that it crosses or drops lead outside the box. The box is 4 rows of 8 words. Under im2col
 * those are 4 pixels along W, of 8 channels each.
 *
 * Every word of the source spells its own place, in bytes that a reduction of any type leaves
 * unchanged: see reductions.c. */
#include "verify/probe/tma_probe.h"

#include "kernels/device/tma_jobs.h"
#include "kernels/device/tma_probe.cuh"
#include "traits/families/bulk.h"

enum {
    BOX_WORDS = 32,
    BOX_ROWS = 4,
    ROW_WORDS = 16, /* the extent of dimension 0 */
    EXTENT = 8,     /* of each other dimension */
    TENSOR_WORDS = ROW_WORDS * EXTENT * EXTENT * EXTENT * EXTENT,
    WORD_BITS = 32
};

enum { MAP, TENSOR, CALL }; /* the kernel's arguments */

static const tv_tma_probe_call arguments = {.coordinates = {4, 1, 2, 3, 5},
                                            .offsets = {3, 1, 4},
                                            .mask = 2,
                                            .first_word = 2 * TV_TMA_PROBE_GUARD};

static int count_of(const tv_overload *o, tv_role role)
{
    int count = 0;
    for (size_t i = 0; i < o->parameters.count; i++)
        count += o->parameters.at[i].role == role;
    return count;
}

const char *tv_why_overloads_unprobed(const tv_op *op)
{
    if (op->invalid)
        return "its copy() does not assemble";
    for (size_t i = 0; i < op->overloads->all.count; i++) {
        const tv_overload *o = &op->overloads->all.at[i];
        tv_bulk b = TV_FIELDS(tv_bulk, o->instruction);
        int rank = count_of(o, TV_ROLE_COORDINATE), offsets = count_of(o, TV_ROLE_OFFSET);
        if (tv_signature_of(o->instruction).arch > 90)
            return "Blackwell's forms of TMA are not probed";
        if (b.from == b.to)
            return "a copy into another CTA's shared memory is not probed";
        if (b.bytes > TV_TMA_PROBE_MOST_WORDS * WORD_BITS / 8)
            return "it copies more than the limit of 1024 bytes";
        if (rank != b.rank || b.multicast != count_of(o, TV_ROLE_CTA_MASK) ||
            offsets != (b.mode == TV_BULK_IM2COL ? rank - 2 : 0))
            return "its copy() does not take one parameter for each operand of its instruction";
    }
    return NULL;
}

/* --- The kernel --- */

static void put_argument(tv_text *out, tv_bulk b, tv_role_parameter p)
{
    const char *const addresses[TV_ROLES] = {
        [TV_ROLE_TENSOR_MAP] = "map",
        [TV_ROLE_SOURCE] = b.from == TV_GLOBAL ? "global" : "buffer",
        [TV_ROLE_DESTINATION] = b.to == TV_GLOBAL ? "global" : "buffer",
        [TV_ROLE_BARRIER] = "barrier",
    };
    static const char *const numbers[TV_ROLES] = {
        [TV_ROLE_SIZE] = "call->bytes",
        [TV_ROLE_COORDINATE] = "call->coordinates",
        [TV_ROLE_OFFSET] = "call->offsets",
        [TV_ROLE_CTA_MASK] = "call->mask",
        [TV_ROLE_CACHE_POLICY] = "0x1000000000000000ULL", /* evict_normal */
    };
    if (addresses[p.role])
        tv_printf(out, "tvcheck_%s{%s}", p.by_reference ? "reference" : "pointer",
                  addresses[p.role]);
    else if (p.role == TV_ROLE_COORDINATE || p.role == TV_ROLE_OFFSET)
        tv_printf(out, "%s[%d]", numbers[p.role], p.index);
    else
        tv_put(out, numbers[p.role]);
}

void tv_put_tma_kernel(tv_text *out, const char *name, const tv_probed_op *op)
{
    const tv_overloads *overloads = op->trait->op.overloads;
    tv_printf(out, "TV_TMA_PROBE(%s,", name);
    for (size_t i = 0; i < overloads->all.count; i++) {
        const tv_overload *o = &overloads->all.at[i];
        tv_printf(out, " case %zu: tvcheck_op::copy(", i);
        for (size_t k = 0; k < o->parameters.count; k++) {
            tv_put(out, k ? ", " : "");
            put_argument(out, TV_FIELDS(tv_bulk, o->instruction), o->parameters.at[k]);
        }
        tv_put(out, "); break;");
    }
    tv_put(out, ")");
}

/* --- One overload --- */

static uint32_t tag_of(uint32_t place)
{
    uint32_t tag = 0x40404040;
    for (unsigned byte = 0; byte < 4; byte++)
        tag |= (place >> 5 * byte & 31) << 8 * byte;
    return tag;
}

static uint32_t place_in(uint32_t tag)
{
    uint32_t place = 0;
    for (unsigned byte = 0; byte < 4; byte++)
        place |= (tag >> 8 * byte & 31) << 5 * byte;
    return place;
}

/* Some words, of which the box is `count` from `first` on, in rows of `row` that are `pitch` apart.
 */
typedef struct {
    uint32_t *words;
    int64_t size, first, count, row, pitch;
} region;

/* The place of a word in the box, or -1. */
static int64_t place_in_box(region r, int64_t word)
{
    int64_t row = (word - r.first) / r.pitch, column = (word - r.first) % r.pitch;
    bool inside = word >= r.first && column < r.row && row * r.row < r.count;
    return inside ? row * r.row + column : -1;
}

static tv_tensor_map map_for(tv_bulk b)
{
    tv_tensor_map map = {{.type = TV_TMA_U32, .rank = b.rank}, .im2col = b.mode >= TV_BULK_IM2COL};
    int64_t stride = ROW_WORDS * sizeof(uint32_t), rows = b.rank > 1 ? BOX_ROWS : 1;
    map.copy.dimensions[0] =
        (tv_tma_dimension){b.rank > 1 ? ROW_WORDS : TENSOR_WORDS, BOX_WORDS / rows, 1};
    for (int d = 1; d < b.rank; d++, stride *= EXTENT)
        map.copy.dimensions[d] = (tv_tma_dimension){EXTENT, d == 1 ? rows : 1, 1, .stride = stride};
    return map;
}

static region box_in_tensor(tv_ctx *cx, tv_bulk b, int64_t count)
{
    region r = {TV_ARRAY(cx, uint32_t, TENSOR_WORDS),
                TENSOR_WORDS,
                b.rank ? arguments.coordinates[0] : arguments.first_word,
                count,
                b.rank > 1 ? count / BOX_ROWS : count,
                b.rank > 1 ? ROW_WORDS : count};
    for (int64_t d = 1, stride = ROW_WORDS; d < b.rank; d++, stride *= EXTENT) {
        bool has_offset = b.mode == TV_BULK_IM2COL && d + 1 < b.rank;
        r.first +=
            stride * (arguments.coordinates[d] + (has_offset ? arguments.offsets[d - 1] : 0));
    }
    return r;
}

static tv_observation outside_box(tv_ctx *cx, const char *verb, region r, int64_t word)
{
    const char *reason = tv_format(cx, "it %s outside its %s, %lld bytes from where that starts",
                                   verb, r.size == TENSOR_WORDS ? "box" : "buffer",
                                   (long long)(word - r.first) * WORD_BITS / 8);
    return (tv_observation){.reason = reason, .fault = TV_FAULT_BOUNDS};
}

/* No placement and no reason if the destination is as it was. */
static tv_observation read_back(tv_ctx *cx, region src, region dst, uint32_t before)
{
    tv_placement *t = tv_transfer_new(cx, 1, src.count * WORD_BITS, dst.count * WORD_BITS);
    bool changed = false;
    for (int64_t word = 0; t && word < dst.size; word++) {
        uint32_t held = dst.words[word], origin = place_in(held);
        if (held == before)
            continue;
        int64_t to = place_in_box(dst, word), from = held ? TV_COMPUTED : TV_ZERO;
        if (to < 0)
            return outside_box(cx, "writes", dst, word);
        if (held == tag_of(origin) && origin < src.size && (from = place_in_box(src, origin)) < 0)
            return outside_box(cx, "reads", src, origin);
        for (int bit = 0; bit < WORD_BITS; bit++)
            t->dst.locations[to * WORD_BITS + bit] = from < 0 ? from : from * WORD_BITS + bit;
        changed = true;
    }
    return (tv_observation){changed ? t : NULL};
}

static tv_observation run_overload(tv_ctx *cx, tv_gpu *gpu, const tv_probed_op *op, size_t index,
                                   uint32_t before)
{
    tv_bulk b = TV_FIELDS(tv_bulk, op->trait->op.overloads->all.at[index].instruction);
    int64_t words = b.bytes ? b.bytes * 8 / WORD_BITS : BOX_WORDS;
    tv_tma_probe_call call = arguments;
    call.overload = (int)index;
    call.bytes = (int)words * WORD_BITS / 8;
    call.loads = b.to == TV_SHARED;
    call.receiver = (unsigned)b.multicast;
    region tensor = box_in_tensor(cx, b, words);
    region buffer = {call.shared, TV_TMA_PROBE_WORDS, TV_TMA_PROBE_GUARD, words, words, words};
    region src = call.loads ? tensor : buffer, dst = call.loads ? buffer : tensor;
    if (!tensor.words)
        return (tv_observation){.reason = tv_error(cx)};
    for (int64_t i = 0; i < src.size; i++)
        src.words[i] = tag_of((uint32_t)i);
    for (int64_t i = 0; i < dst.size; i++)
        dst.words[i] = before;

    tv_tensor_map map = map_for(b);
    const tv_launch launch = {
        op->probe.image,
        op->probe.kernel,
        TV_TMA_PROBE_BLOCKS,
        .threads = 1,
        .arguments = {[MAP] = {TV_TENSOR_MAP_BYTES},
                      [TENSOR] = {TENSOR_WORDS * sizeof(uint32_t), tensor.words, tensor.words},
                      [CALL] = {sizeof call, &call, &call}},
        .maps = {&map, b.rank > 0, .into = MAP, .memory = TENSOR}};
    const char *failure = tv_gpu_launch(cx, gpu, &launch).failure;
    if (failure || !call.completed)
        return (tv_observation){.reason = failure ? failure : "its barrier never completes"};
    return read_back(cx, src, dst, before);
}

/* A load may fill with zeros, so it starts on the other identity. */
static tv_observation observe_overload(tv_ctx *cx, tv_gpu *gpu, const tv_probed_op *op,
                                       size_t index)
{
    static const uint32_t identities[] = {0, 0x5F5F5F5F};
    const tv_overload *o = &op->trait->op.overloads->all.at[index];
    tv_observation seen = {0};
    for (size_t i = !tv_signature_of(o->instruction).reduces;
         i < TV_COUNT(identities) && !seen.placement && !seen.reason; i++)
        seen = run_overload(cx, gpu, op, index, identities[i]);
    if (!seen.placement)
        seen.reason =
            tv_format(cx, "copy() was run as %s, and %s", tv_instruction_text(cx, o->instruction),
                      seen.reason ? seen.reason : "it wrote nothing");
    return seen;
}

tv_observation tv_observe_overloads(tv_ctx *cx, tv_gpu *gpu, const tv_probed_op *op)
{
    tv_observation seen = {0};
    tv_mark mark = tv_ctx_mark(cx);
    for (size_t i = 0; i < op->trait->op.overloads->all.count; i++) {
        tv_ctx_rewind(cx, mark);
        seen = observe_overload(cx, gpu, op, i);
        if (!seen.placement || !tv_keeps_order(seen.placement))
            break;
    }
    return seen;
}
