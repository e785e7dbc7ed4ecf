/* A TMA copy on the GPU against its simulation: byte by byte alone, or by digest in a batch. */
#include "verify/campaign/tma_kind.h"

#include "sim/plans/tma_copy.h"

#include "kernels/run_tma.h"
#include "verify/plans/messages.h"

#include <inttypes.h>

#define MOST_REGION ((int64_t)256 << 20)
#define FARTHEST_START ((int64_t)1 << 40) /* so that the base is still an address */
#define NAN_FILL 0x7FF7                   /* in every 16 bits, whatever the type */

enum { GUARD = 256, BASE_PERIOD = 256, FIRST_ARCH = 90 };

/* --- Regions --- */

static const tv_side *side_in(const tv_plan *plan, tv_space space)
{
    return plan->src.space == space ? &plan->src : &plan->dst;
}

/* The bytes from the first that the side touches to just past the last. */
typedef struct {
    int64_t first, end;
} stretch;

static stretch touched_by(const tv_side *side)
{
    stretch s = {INT64_MAX, 0};
    for (int64_t step = 0; step < side->steps; step++) {
        int64_t offset = side->offsets[tv_slot(side, 0, step)];
        if (!tv_is_offset(offset))
            continue;
        int64_t byte = offset * (side->element_bits / 8);
        s.first = byte < s.first ? byte : s.first;
        s.end = byte + TV_TMA_CHUNK > s.end ? byte + TV_TMA_CHUNK : s.end;
    }
    return s.end ? s : (stretch){0, 0};
}

/* Returns NULL, or why it cannot be launched. */
static const char *box_of(const tv_plan *plan, tv_tma_launch *box)
{
    const tv_tma *t = tv_tma_of(plan->spec);
    stretch global = touched_by(side_in(plan, TV_GLOBAL));
    int64_t buffer = TV_TMA_PERIOD + t->smem_offset % TV_TMA_PERIOD;
    int64_t shared_bytes = buffer + plan->src.columns * tv_tma_pitch(t) + GUARD;
    if (global.end - global.first > MOST_REGION || global.first > FARTHEST_START)
        return "its rows lie more than 256 MiB apart, or more than 1 TiB into the tensor";
    if (shared_bytes + TV_TMA_REGION_ALIGN > tv_nvidia.shared_bytes)
        return "its box leaves no shared memory for guard bands";
    int64_t base = GUARD - global.first / BASE_PERIOD * BASE_PERIOD + t->align % BASE_PERIOD;
    *box = (tv_tma_launch){*t,
                           base,
                           {.global_bytes = (uint32_t)(base + global.end + GUARD),
                            .shared_bytes = (uint32_t)shared_bytes,
                            .buffer = (uint32_t)buffer,
                            .expected_bytes = (uint32_t)plan->src.steps * TV_TMA_CHUNK,
                            .store = t->store,
                            .rank = (uint32_t)t->rank}};
    for (int d = 0; d < t->rank; d++)
        box->job.at[d] = (int32_t)t->dimensions[d].at;
    return NULL;
}

static int64_t position_of(const tv_tma_launch *box, const tv_side *side, int64_t slot)
{
    return (side->space == TV_GLOBAL ? box->base : box->job.buffer) +
           side->offsets[slot] * (side->element_bits / 8);
}

static uint32_t destination_bytes(const tv_tma_launch *box)
{
    return box->job.store ? box->job.global_bytes : box->job.shared_bytes;
}

/* --- What the simulator expects --- */

/* To 10 bits of mantissa, ties to even. */
static uint32_t as_tf32(uint32_t word)
{
    return (word + 0xFFF + (word >> 13 & 1)) & ~0x1FFFU;
}

/* The bytes from `position` on, of which an element takes the lowest. */
static uint64_t source_at(const tv_tma_launch *box, int64_t position, int bytes)
{
    uint32_t index = (uint32_t)(position / 4), word = tv_tma_source_word(index);
    if (bytes == 8)
        return word | (uint64_t)tv_tma_source_word(index + 1) << 32;
    return tv_tma_rounds(&box->copy) ? as_tf32(word) : word >> position % 4 * 8;
}

static const uint32_t *expected_image(tv_ctx *cx, const tv_plan *plan, const tv_tma_launch *box,
                                      const int32_t *source_slots)
{
    unsigned char *image = source_slots ? tv_alloc_raw(cx, destination_bytes(box)) : NULL;
    if (!image)
        return NULL;
    memset(image, TV_TMA_POISON & 0xFF, destination_bytes(box));
    int bytes = plan->dst.element_bits / 8;
    uint64_t fill = box->copy.nan_fill ? NAN_FILL * UINT64_C(0x0001000100010001) : 0;
    for (int64_t slot = 0; slot < tv_values_per_thread(&plan->dst); slot++) {
        if (source_slots[slot] == TV_UNWRITTEN)
            continue;
        uint64_t value =
            source_slots[slot] < 0
                ? fill
                : source_at(box, position_of(box, &plan->src, source_slots[slot]), bytes);
        unsigned char *to = image + position_of(box, &plan->dst, slot);
        for (int i = 0; i < bytes; i++)
            to[i] = (unsigned char)(value >> 8 * i);
    }
    return (const uint32_t *)image;
}

/* --- One copy --- */

static const char *value_text(tv_ctx *cx, const unsigned char *at, int bytes)
{
    tv_text out = {.cx = cx};
    bool poison = true;
    for (int i = bytes; i-- > 0;) {
        tv_printf(&out, "%s%02x", out.length ? "" : "0x", at[i]);
        poison = poison && at[i] == (TV_TMA_POISON & 0xFF);
    }
    return poison ? "nothing" : tv_string(&out);
}

static void describe(tv_ctx *cx, const tv_simulation *sim, const tv_tma_launch *box,
                     int64_t position, const unsigned char *const images[2], tv_comparison *c)
{
    const tv_side *dst = sim->dst.side;
    int bytes = dst->element_bits / 8;
    position -= position % bytes;
    int64_t offset = (position - (box->job.store ? box->base : box->job.buffer)) / bytes, slot = 0;
    while (slot < tv_values_per_thread(dst) && dst->offsets[slot] != offset)
        slot++;
    const char *where = tv_format(cx, "offset %" PRId64, offset);
    const char *simulated = value_text(cx, images[0] + position, bytes);
    const char *got = value_text(cx, images[1] + position, bytes);
    if (slot < tv_values_per_thread(dst) && sim->source_slots[slot] >= 0)
        simulated =
            tv_format(cx, "%s of src (%s)",
                      tv_element_text(cx, sim->src.side, sim->source_slots[slot]), simulated);
    tv_set_first_wrong(cx, c, where, simulated, got);
}

/* A plan with no sides is not launched, but the driver can be asked about its descriptor. */
static const char *ask_driver(tv_ctx *cx, tv_gpu *gpu, const tv_tma *t)
{
    const bool *accepted;
    const char *failure = tv_encode_tensor_maps(cx, gpu, t, 1, &accepted);
    return failure ? failure
                   : tv_format(cx, "not launched; cuTensorMapEncodeTiled %s the descriptor",
                               *accepted ? "accepts" : "refuses");
}

static const char *obstacle_to(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim,
                               tv_tma_launch *box)
{
    const tv_tma *t = tv_tma_of(sim->plan->spec);
    if (gpu->arch < FIRST_ARCH)
        return tv_format(cx, "not launched: TMA needs an sm_90, and the card is an sm_%d",
                         gpu->arch);
    if (!sim->source_slots)
        return ask_driver(cx, gpu, t);
    const char *why =
        t->store && sim->dst.coverage.duplicated ? "its writes race" : box_of(sim->plan, box);
    return why ? tv_format(cx, "not launched: %s", why) : NULL;
}

static tv_comparison compare(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim)
{
    tv_tma_launch box = {0};
    const tv_tma_outcome *outcome = NULL;
    const unsigned char *images[2] = {NULL, NULL};
    const char *obstacle = obstacle_to(cx, gpu, sim, &box);
    if (!obstacle)
        obstacle = tv_run_tma_jobs(cx, gpu, &box, 1, &outcome, &images[1]);
    if (!obstacle)
        images[0] = (const unsigned char *)expected_image(cx, sim->plan, &box, sim->source_slots);
    if (!images[0])
        return (tv_comparison){obstacle ? obstacle : tv_error(cx)};
    tv_comparison c = {.ran = tv_instruction_text(cx, sim->src.side->instruction),
                       .compared = destination_bytes(&box)};
    for (int64_t i = 0; i < c.compared; i++)
        if (images[0][i] != images[1][i] && !c.wrong++)
            describe(cx, sim, &box, i, images, &c);
    if (!c.wrong && !outcome->completed)
        return (tv_comparison){
            tv_format(cx, "its barrier, which expected %" PRIu32 " bytes, never completed",
                      box.job.expected_bytes)};
    return c;
}

/* --- A campaign --- */

typedef struct {
    tv_tma_launch box;
    uint64_t digest; /* by the simulator */
} entry;

static bool owns(const tv_plan_spec *spec)
{
    return tv_tma_of(spec) != NULL;
}

static const void *stock(tv_ctx *cx, const tv_library *library, tv_strings from, int arch)
{
    (void)cx, (void)from;
    return arch >= FIRST_ARCH ? library : NULL;
}

static const tv_plan_spec *draw(tv_ctx *cx, const void *library, tv_choices *choices)
{
    (void)library;
    tv_tma t = tv_generate_tma(choices);
    return tv_tma_spec(cx, &t);
}

static tv_packed_copy pack(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch)
{
    (void)spec;
    entry e = {0};
    const int32_t *source_slots = tv_run_plan(cx, plan);
    const uint32_t *image = source_slots && !box_of(plan, &e.box)
                                ? expected_image(cx, plan, &e.box, source_slots)
                                : NULL;
    if (!image)
        return (tv_packed_copy){0};
    for (uint32_t i = 0; i < destination_bytes(&e.box) / 4; i++)
        e.digest += tv_digest_weight(i) * image[i];
    tv_put_bytes(batch, (const char *)&e, sizeof e);
    return (tv_packed_copy){
        true, tv_values_per_thread(&plan->dst), {tv_instruction_text(cx, plan->src.instruction)}};
}

static const char *screen(tv_ctx *cx, tv_gpu *gpu, tv_bytes batch, size_t count, bool *agreed)
{
    const entry *entries = batch.at;
    tv_tma_launch *boxes = tv_alloc_raw(cx, count * sizeof *boxes);
    if (!boxes)
        return tv_error(cx);
    for (size_t i = 0; i < count; i++)
        boxes[i] = entries[i].box;
    const tv_tma_outcome *outcomes;
    const char *failure = tv_run_tma_jobs(cx, gpu, boxes, count, &outcomes, NULL);
    for (size_t i = 0; !failure && i < count; i++)
        agreed[i] = outcomes[i].completed && outcomes[i].digest == entries[i].digest;
    return failure;
}

const tv_copy_kind tv_tma_kind = {owns, compare, .share = 1, stock, draw, pack, screen};
