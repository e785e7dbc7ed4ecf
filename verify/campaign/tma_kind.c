/* The row of TMA copies in the table of kinds. A single copy is compared with its simulation byte
 * by byte, and the copies of a batch are compared by digest. */
#include "kernels/run_jobs.h"
#include "sim/plans/tma_copy.h"
#include "verify/campaign/kind.h"
#include "verify/plans/messages.h"

#include <inttypes.h>

#define MAX_REGION_BYTES ((int64_t)256 << 20)
#define MAX_START_OFFSET ((int64_t)1 << 40) /* so that the tensor's base does not underflow */
#define NAN_FILL 0x7FF7                     /* in every 16 bits, whatever the type */

enum { GUARD_BYTES = 256, BASE_ALIGN = 256, FIRST_ARCH = 90 };

/* --- Regions --- */

/* Returns NULL, or why it cannot be launched. */
static const char *launch_of(const tv_plan *plan, tv_tma_launch *launch)
{
    const tv_tma *t = tv_tma_of(plan->spec);
    tv_touched global = tv_touched_by(plan, t->store ? &plan->dst : &plan->src);
    int64_t bytes = plan->src.element_bits / 8, first = global.first * bytes,
            end = global.end * bytes;
    int64_t buffer = TV_TMA_PERIOD + t->smem_offset % TV_TMA_PERIOD;
    int64_t shared_bytes = buffer + plan->src.columns * tv_tma_pitch(t) + GUARD_BYTES;
    if (end - first > MAX_REGION_BYTES || first > MAX_START_OFFSET)
        return "its rows lie more than 256 MiB apart, or more than 1 TiB into the tensor";
    if (shared_bytes + TV_TMA_REGION_ALIGN > tv_nvidia.shared_bytes)
        return "its box leaves no shared memory for guard bands";
    int64_t base = GUARD_BYTES - first / BASE_ALIGN * BASE_ALIGN + t->align % BASE_ALIGN;
    *launch = (tv_tma_launch){{*t, base},
                              {.global_bytes = (uint32_t)(base + end + GUARD_BYTES),
                               .shared_bytes = (uint32_t)shared_bytes,
                               .buffer = (uint32_t)buffer,
                               .expected_bytes = (uint32_t)plan->src.steps * TV_TMA_CHUNK,
                               .store = t->store,
                               .rank = (uint32_t)t->rank}};
    for (int d = 0; d < t->rank; d++)
        launch->job.at[d] = (int32_t)t->dimensions[d].at;
    return NULL;
}

static int64_t position_of(const tv_tma_launch *launch, const tv_side *side, int64_t slot)
{
    return (side->space == TV_GLOBAL ? launch->map.base : launch->job.buffer) +
           side->offsets[slot] * (side->element_bits / 8);
}

/* --- What the simulator expects --- */

/* Rounds a float to 10 bits of mantissa, with ties to even. */
static uint32_t as_tf32(uint32_t word)
{
    return (word + 0xFFF + (word >> 13 & 1)) & ~0x1FFFU;
}

/* The source element at `position`, in the low `bytes` bytes of the result. */
static uint64_t source_at(const tv_tma_launch *launch, int64_t position, int bytes)
{
    uint32_t index = (uint32_t)(position / 4), word = tv_tma_source_word(index);
    if (bytes == 8)
        return word | (uint64_t)tv_tma_source_word(index + 1) << 32;
    return tv_tma_rounds(&launch->map.copy) ? as_tf32(word) : word >> position % 4 * 8;
}

static const void *expected_image(tv_ctx *cx, const tv_plan *plan, const tv_tma_launch *launch,
                                  const int32_t *source_slots)
{
    unsigned char *image =
        source_slots ? tv_alloc_raw(cx, tv_tma_destination_bytes(&launch->job)) : NULL;
    if (!image)
        return NULL;
    memset(image, TV_TMA_POISON & 0xFF, tv_tma_destination_bytes(&launch->job));
    int bytes = plan->dst.element_bits / 8;
    uint64_t fill = launch->map.copy.nan_fill ? NAN_FILL * UINT64_C(0x0001000100010001) : 0;
    for (int64_t slot = 0; slot < tv_values_per_thread(&plan->dst); slot++) {
        if (source_slots[slot] == TV_UNWRITTEN)
            continue;
        uint64_t value =
            source_slots[slot] < 0
                ? fill
                : source_at(launch, position_of(launch, &plan->src, source_slots[slot]), bytes);
        unsigned char *to = image + position_of(launch, &plan->dst, slot);
        for (int i = 0; i < bytes; i++)
            to[i] = (unsigned char)(value >> 8 * i);
    }
    return image;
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

static void describe_byte(tv_ctx *cx, const tv_simulation *sim, const tv_tma_launch *launch,
                          int64_t position, const unsigned char *expected,
                          const unsigned char *actual, tv_gpu_comparison *c)
{
    const tv_side *dst = sim->dst.side;
    int bytes = dst->element_bits / 8;
    position -= position % bytes;
    int64_t offset =
                (position - (launch->job.store ? launch->map.base : launch->job.buffer)) / bytes,
            slot = 0;
    while (slot < tv_values_per_thread(dst) && dst->offsets[slot] != offset)
        slot++;
    const char *where = tv_format(cx, "offset %" PRId64, offset);
    const char *simulated = value_text(cx, expected + position, bytes);
    const char *got = value_text(cx, actual + position, bytes);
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

static const char *unsupported_reason(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim,
                                      tv_tma_launch *launch)
{
    const tv_tma *t = tv_tma_of(sim->plan->spec);
    if (gpu->arch < FIRST_ARCH)
        return tv_format(cx, "not launched: TMA needs an sm_90, and the card is an sm_%d",
                         gpu->arch);
    if (!sim->source_slots)
        return ask_driver(cx, gpu, t);
    const char *why =
        t->store && sim->dst.coverage.duplicated ? "its writes race" : launch_of(sim->plan, launch);
    return why ? tv_format(cx, "not launched: %s", why) : NULL;
}

static tv_gpu_comparison compare(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim)
{
    tv_tma_launch launch = {0};
    const char *failure = unsupported_reason(cx, gpu, sim, &launch);
    if (failure)
        return (tv_gpu_comparison){failure};
    uint32_t bytes = tv_tma_destination_bytes(&launch.job);
    const unsigned char *expected = expected_image(cx, sim->plan, &launch, sim->source_slots);
    unsigned char *actual = tv_alloc_raw(cx, bytes);
    if (!expected || !actual)
        return (tv_gpu_comparison){tv_error(cx)};
    tv_tma_outcome outcome = {0};
    failure = tv_run_tma_jobs(cx, gpu, &launch, 1, &outcome, actual);
    if (failure)
        return (tv_gpu_comparison){failure};
    tv_gpu_comparison c = {.ran = tv_instruction_text(cx, sim->src.side->instruction),
                           .compared = bytes};
    for (uint32_t i = 0; i < bytes; i++)
        if (expected[i] != actual[i] && !c.wrong++)
            describe_byte(cx, sim, &launch, i, expected, actual, &c);
    if (!c.wrong && !outcome.completed)
        return (tv_gpu_comparison){
            tv_format(cx, "its barrier, which expected %" PRIu32 " bytes, never completed",
                      launch.job.expected_bytes)};
    return c;
}

/* --- A campaign --- */

static bool matches(const tv_plan_spec *spec)
{
    return tv_tma_of(spec) != NULL;
}

/* TMA needs no pool, so any pointer other than NULL will do. */
static const void *make_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch)
{
    (void)cx, (void)from;
    return arch >= FIRST_ARCH ? library : NULL;
}

static const tv_plan_spec *generate(tv_ctx *cx, const void *library, tv_choices *choices)
{
    (void)library;
    tv_tma t = tv_generate_tma(choices);
    return tv_tma_spec(cx, &t);
}

static tv_packed_copy pack(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch)
{
    (void)spec;
    tv_tma_launch launch = {0};
    const int32_t *source_slots = tv_run_plan(cx, plan);
    const uint32_t *image = source_slots && !launch_of(plan, &launch)
                                ? expected_image(cx, plan, &launch, source_slots)
                                : NULL;
    if (!image)
        return (tv_packed_copy){0};
    uint64_t digest = 0;
    for (uint32_t i = 0; i < tv_tma_destination_bytes(&launch.job) / 4; i++)
        digest += tv_digest_weight(i) * image[i];
    tv_put_bytes(batch, (const char *)&launch, sizeof launch);
    return (tv_packed_copy){true,
                            digest,
                            tv_values_per_thread(&plan->dst),
                            {tv_instruction_text(cx, plan->src.instruction)}};
}

/* A copy whose barrier timed out gets its digest complemented, so that it does not match. */
static const char *run_batch(tv_ctx *cx, tv_gpu *gpu, void *batch, size_t count, uint64_t *digests)
{
    tv_tma_outcome *outcomes = TV_ARRAY(cx, tv_tma_outcome, count);
    if (!outcomes)
        return tv_error(cx);
    const char *failure = tv_run_tma_jobs(cx, gpu, batch, count, outcomes, NULL);
    for (size_t i = 0; i < count; i++)
        digests[i] = outcomes[i].completed ? outcomes[i].digest : ~outcomes[i].digest;
    return failure;
}

const tv_copy_kind tv_tma_kind = {
    .matches = matches,
    .compare = compare,
    .weight = 1,
    .make_pool = make_pool,
    .generate = generate,
    .pack = pack,
    .run_batch = run_batch,
};
