/* A reduction combines each source element with the destination's poison. If the type is a float,
 * the source shares the poison's sign, exponent and lowest bit, and only the rest of its mantissa
 * is hashed. The sum of two such numbers is exact: the mean of their bits, with the next exponent.
 */
#include "verify/campaign/tma_image.h"

#include "verify/campaign/kind.h"

#define MAX_REGION_BYTES ((int64_t)256 << 20)
#define MAX_START_OFFSET ((int64_t)1 << 40) /* so that the tensor's base does not underflow */
#define NAN_FILL 0x7FF7                     /* in every 16 bits, whatever the type */
#define POISON (TV_TMA_POISON * UINT64_C(0x100000001))

enum { GUARD_BYTES = 256, BASE_ALIGN = 256 };

/* Of the floats that can be reduced: the mantissa's width, and the bits of a word to hash. */
static const struct {
    int mantissa_bits;
    uint32_t hashed_bits;
} floats[TV_TMA_TYPES] = {
    [TV_TMA_F16] = {10, 0x03FE03FE}, [TV_TMA_BF16] = {7, 0x007E007E},
    [TV_TMA_F32] = {23, 0x007FFFFE}, [TV_TMA_F32_FTZ] = {23, 0x007FFFFE},
    [TV_TMA_F64] = {52, 0x000FFFFE},
};

/* --- Regions --- */

/* Whole periods of the swizzle below the first box are left out of the shared region. */
static void place_buffer(const tv_tma_boxes *boxes, tv_tma_job *job)
{
    const tv_tma *t = &boxes->descriptor;
    int64_t first = INT64_MAX, last = 0;
    for (int64_t i = 0; i < boxes->ctas * boxes->count; i++) {
        first = tv_min(first, boxes->at[i].start);
        last = tv_max(last, boxes->at[i].start);
    }
    int64_t buffer =
        TV_TMA_PERIOD + t->smem_offset % TV_TMA_PERIOD - (first - first % TV_TMA_PERIOD);
    job->buffer = (int32_t)buffer;
    job->shared_bytes = (uint32_t)(buffer + last + tv_tma_rows(t) * tv_tma_pitch(t) + GUARD_BYTES);
}

const char *tv_tma_launch_of(tv_ctx *cx, const tv_plan *plan, tv_tma_launch *launch)
{
    const tv_tma_boxes *boxes = plan->boxes;
    const tv_tma *t = &boxes->descriptor;
    uint32_t mantissa = boxes->reduction ? floats[t->type].hashed_bits : 0;
    tv_tma_job job = {.expected_bytes = (uint32_t)plan->barrier_bytes,
                      .operation = tv_tma_issue_code(boxes),
                      .rank = (uint32_t)t->rank,
                      .ctas = (uint32_t)boxes->ctas,
                      .boxes = (uint32_t)boxes->count,
                      .hashed_bits = mantissa ? mantissa : TV_TMA_ANY_FINITE,
                      .fixed_bits = mantissa ? TV_TMA_POISON & ~mantissa : 0};
    place_buffer(boxes, &job);
    tv_touched global = tv_touched_by(plan, t->store ? &plan->dst : &plan->src);
    int64_t chunk = plan->src.width;
    int64_t first = global.first / chunk * TV_TMA_CHUNK, end = global.end / chunk * TV_TMA_CHUNK;
    if (boxes->paired)
        return "there is no kernel for the 2SM form of TMA";
    if (boxes->reduction && tv_tma_is_float(t->type) && !mantissa)
        return "it is not known how a reduction of this type rounds";
    if (end - first > MAX_REGION_BYTES || first > MAX_START_OFFSET)
        return "its rows lie more than 256 MiB apart, or more than 1 TiB into the tensor";
    if (job.shared_bytes + TV_TMA_REGION_ALIGN > (uint32_t)tv_nvidia.shared_bytes)
        return "its box leaves no shared memory for guard bands";
    int64_t base = GUARD_BYTES - first / BASE_ALIGN * BASE_ALIGN + t->align % BASE_ALIGN;
    job.global_bytes = (uint32_t)(base + end + GUARD_BYTES);
    *launch = (tv_tma_launch){{*t, base}, job, tv_issued_boxes(cx, boxes)};
    return NULL;
}

/* --- Values --- */

/* Rounds a float to 10 bits of mantissa, with ties to even. */
static uint32_t as_tf32(uint32_t word)
{
    return (word + 0xFFF + (word >> 13 & 1)) & ~0x1FFFU;
}

/* The poison is negative, so among floats the greater bits are the lesser number. */
static bool is_less(tv_tma_type type, uint64_t a, uint64_t b)
{
    bool is_signed = type == TV_TMA_S32 || type == TV_TMA_S64;
    uint64_t sign = (uint64_t)is_signed << (tv_tma_bits(type) - 1);
    return tv_tma_is_float(type) ? a > b : (a ^ sign) < (b ^ sign);
}

static uint64_t reduced(uint32_t operation, tv_tma_type type, uint64_t old, uint64_t value)
{
    switch (operation) {
    case TV_ISSUE_ADD:
        return tv_tma_is_float(type)
                   ? old / 2 + value / 2 + 1 + ((uint64_t)1 << floats[type].mantissa_bits)
                   : old + value;
    case TV_ISSUE_MIN:
        return is_less(type, value, old) ? value : old;
    case TV_ISSUE_MAX:
        return is_less(type, old, value) ? value : old;
    case TV_ISSUE_INC:
        return old >= value ? 0 : old + 1;
    case TV_ISSUE_DEC:
        return old > value ? value : old - 1;
    case TV_ISSUE_AND:
        return old & value;
    case TV_ISSUE_OR:
        return old | value;
    default:
        return old ^ value;
    }
}

/* What the destination gets from the 8 bytes of the source at `position`. */
static uint64_t arriving(const tv_tma_launch *launch, int64_t position)
{
    const tv_tma *t = &launch->map.copy;
    uint64_t source = 0, result = 0;
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t word = tv_tma_source_word(&launch->job, (uint32_t)(position / 4) + i);
        source |= (uint64_t)(tv_tma_rounds(t) ? as_tf32(word) : word) << 32 * i;
    }
    if (launch->job.operation < TV_ISSUE_ADD)
        return source;
    int bits = tv_tma_bits(t->type);
    uint64_t mask = UINT64_MAX >> (64 - bits);
    for (int at = 0; at < 64; at += bits)
        result |=
            (reduced(launch->job.operation, t->type, POISON & mask, source >> at & mask) & mask)
            << at;
    return result;
}

/* In bits, from the start of the side's region. */
static int64_t position_of(const tv_tma_launch *launch, const tv_side *side, int64_t slot)
{
    return (side->space == TV_GLOBAL ? launch->map.base : launch->job.buffer) * 8 +
           side->offsets[slot] * side->element_bits;
}

/* An element of less than a byte is written with the whole byte that holds it. */
static void write_element(const tv_plan *plan, const tv_tma_launch *launch, int64_t slot,
                          int32_t source_slot, unsigned char *image)
{
    int64_t to = position_of(launch, &plan->dst, slot) / 8;
    int64_t from = source_slot < 0 ? to : position_of(launch, &plan->src, source_slot) / 8;
    uint64_t unit = launch->map.copy.nan_fill ? NAN_FILL * UINT64_C(0x0001000100010001) : 0;
    for (int bit = 0; bit < plan->dst.element_bits; bit += 8, from++) {
        if (source_slot >= 0 && (!bit || from % 8 == 0))
            unit = arriving(launch, from - from % 8);
        image[to++] = (unsigned char)(unit >> from % 8 * 8);
    }
}

const void *tv_expected_tma_image(tv_ctx *cx, const tv_plan *plan, const tv_tma_launch *launch,
                                  const int32_t *source_slots)
{
    const tv_tma_job *job = &launch->job;
    unsigned char *image = source_slots ? tv_alloc_raw(cx, tv_tma_destination_bytes(job)) : NULL;
    if (!image)
        return NULL;
    memset(image, TV_TMA_POISON & 0xFF, tv_tma_destination_bytes(job));
    for (int64_t slot = 0; slot < plan->threads * tv_values_per_thread(&plan->dst); slot++)
        if (source_slots[slot] != TV_UNWRITTEN)
            write_element(plan, launch, slot, source_slots[slot], image);
    for (size_t cta = 1; !tv_tma_job_stores(job) && cta < job->ctas; cta++)
        memcpy(image + cta * job->shared_bytes, image, job->shared_bytes);
    return image;
}
