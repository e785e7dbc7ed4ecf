/* The row of TMA copies in the table of kinds. A single copy is compared with its simulation byte
 * by byte, and the copies of a batch are compared by digest. */
#include "sim/plans/tma_copy.h"
#include "sim/plans/tma_tile.h"
#include "verify/campaign/kind.h"
#include "verify/campaign/tma_image.h"
#include "verify/plans/messages.h"

#include <inttypes.h>

enum { FIRST_ARCH = 90 };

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
    const tv_tma_job *job = &launch->job;
    bool stores = tv_tma_job_stores(job);
    int bytes = (int)tv_ceil_div(dst->element_bits, 8);
    position -= position % bytes;
    int64_t byte =
        stores ? position - launch->map.base : position % job->shared_bytes - job->buffer;
    int64_t offset = byte * 8 / dst->element_bits;
    int64_t slot = 0, slots = sim->plan->threads * tv_values_per_thread(dst);
    while (slot < slots && dst->offsets[slot] != offset)
        slot++;
    const char *where = tv_format(cx, "offset %" PRId64, offset);
    if (!stores && job->ctas > 1)
        where = tv_format(cx, "in CTA %" PRId64 ", %s", position / job->shared_bytes, where);
    const char *simulated = value_text(cx, expected + position, bytes);
    const char *got = value_text(cx, actual + position, bytes);
    if (slot < slots && sim->source_slots[slot] >= 0)
        simulated =
            tv_format(cx, "%s of src (%s)",
                      tv_element_text(cx, sim->src.side, sim->source_slots[slot]), simulated);
    tv_set_first_wrong(cx, c, where, simulated, got);
}

/* A plan with no sides is not launched, but the driver can be asked about its descriptor. */
static const char *ask_driver(tv_ctx *cx, tv_gpu *gpu, const tv_tma *t)
{
    const bool *accepted;
    if (!t)
        return "not launched: it has no descriptor";
    const char *failure = tv_encode_tensor_maps(cx, gpu, t, 1, &accepted);
    return failure ? failure
                   : tv_format(cx, "not launched; cuTensorMapEncodeTiled %s the descriptor",
                               *accepted ? "accepts" : "refuses");
}

static const char *unsupported_reason(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim,
                                      tv_tma_launch *launch)
{
    const tv_tma_copy *built = tv_tma_copy_of(sim->plan->spec);
    const tv_tma *t = built ? built->atom->tma->descriptor : tv_tma_of(sim->plan->spec);
    if (gpu->arch < FIRST_ARCH)
        return tv_format(cx, "not launched: TMA needs an sm_90, and the card is an sm_%d",
                         gpu->arch);
    if (!sim->source_slots)
        return ask_driver(cx, gpu, t);
    const char *why = sim->dst.coverage.duplicated ? "its writes race"
                      : sim->dst.side->distinct    ? "it reduces into an address twice"
                                                   : tv_tma_launch_of(cx, sim->plan, launch);
    return why ? tv_format(cx, "not launched: %s", why) : NULL;
}

static tv_gpu_comparison compare(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim)
{
    tv_tma_launch launch = {0};
    const char *failure = unsupported_reason(cx, gpu, sim, &launch);
    if (failure)
        return (tv_gpu_comparison){failure};
    uint32_t bytes = tv_tma_destination_bytes(&launch.job);
    const unsigned char *expected =
        tv_expected_tma_image(cx, sim->plan, &launch, sim->source_slots);
    unsigned char *actual = tv_alloc_raw(cx, bytes);
    if (!expected || !actual)
        return (tv_gpu_comparison){tv_error(cx)};
    tv_tma_outcome outcome = {0};
    failure = tv_run_tma_jobs(cx, gpu, &launch, 1, &outcome, actual);
    if (failure)
        return (tv_gpu_comparison){failure};
    tv_gpu_comparison c = {.ran = tv_instruction_text(cx, sim->src.side->instruction),
                           .compared = bytes};
    if (launch.job.ctas > 1)
        c.ran = tv_format(cx, "%s in a cluster of %" PRIu32, c.ran, launch.job.ctas);
    for (uint32_t i = 0; i < bytes; i++)
        if (expected[i] != actual[i] && !c.wrong++)
            describe_byte(cx, sim, &launch, i, expected, actual, &c);
    if (!c.wrong && outcome.timed_out)
        return (tv_gpu_comparison){
            tv_format(cx, "its barrier, which expected %" PRIu32 " bytes, never completed",
                      launch.job.expected_bytes)};
    return c;
}

/* --- A campaign --- */

static bool matches(const tv_plan_spec *spec)
{
    return tv_tma_of(spec) || tv_tma_copy_of(spec);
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
    if (tv_choose_one_in(choices, 2)) {
        tv_tma_copy copy = tv_generate_tma_copy(cx, choices);
        return tv_failed(cx) ? NULL : tv_tma_copy_spec(cx, &copy);
    }
    tv_tma t = tv_generate_tma(choices);
    return tv_tma_spec(cx, &t);
}

static tv_packed_copy pack(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch)
{
    (void)spec;
    tv_tma_launch launch = {0};
    const int32_t *source_slots = tv_run_plan(cx, plan);
    const uint32_t *image = source_slots && !tv_tma_launch_of(cx, plan, &launch)
                                ? tv_expected_tma_image(cx, plan, &launch, source_slots)
                                : NULL;
    if (!image)
        return (tv_packed_copy){0};
    uint64_t digest = 0;
    for (uint32_t i = 0; i < tv_tma_destination_bytes(&launch.job) / 4; i++)
        digest += tv_digest_weight(i) * image[i];
    launch.boxes = tv_duplicate(batch->cx, launch.boxes,
                                sizeof *launch.boxes * launch.job.ctas * launch.job.boxes);
    tv_put_bytes(batch, (const char *)&launch, sizeof launch);
    return (tv_packed_copy){true,
                            digest,
                            plan->threads * tv_values_per_thread(&plan->dst),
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
        digests[i] = outcomes[i].timed_out ? ~outcomes[i].digest : outcomes[i].digest;
    return failure;
}

const tv_copy_kind tv_tma_kind = {
    .name = "tma",
    .matches = matches,
    .compare = compare,
    .weight = 1,
    .make_pool = make_pool,
    .generate = generate,
    .pack = pack,
    .run_batch = run_batch,
};
