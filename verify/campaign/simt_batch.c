/* Drawn copies by the thousand. Of each, only a digest of the destination comes back. */
#include "verify/campaign/job.h"
#include "verify/campaign/simt.h"

typedef struct {
    tv_job job;
    uint64_t digest; /* by the simulator */
} entry;

enum { ANY_ARCH = 1000 }; /* the stock has only what the card runs */

static bool has_legal_vectors(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    tv_vectors vectors = tv_check_vectors(cx, plan, side);
    return tv_are_legal(&vectors);
}

tv_packed_copy tv_pack_tiled_copy(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                                  tv_text *batch)
{
    bool sound = !plan->errors.count && !cx->warning_count &&
                 has_legal_vectors(cx, plan, &plan->src) && has_legal_vectors(cx, plan, &plan->dst);
    const int32_t *source_slots = sound ? tv_run_plan(cx, plan) : NULL;
    tv_arrivals arrivals = source_slots ? tv_check_arrivals(plan, source_slots) : (tv_arrivals){0};
    entry e;
    if (!source_slots || arrivals.wrong || arrivals.undefined ||
        tv_job_of(cx, plan, ANY_ARCH, &e.job) || !tv_set_job_layouts(cx, tv_copy_of(spec), &e.job))
        return (tv_packed_copy){0};
    e.digest = tv_expected_digest(plan, &e.job, source_slots);
    tv_put_bytes(batch, (const char *)&e, sizeof e);
    tv_packed_copy entrant = {true, arrivals.count};
    tv_name_instructions(cx, plan, &e.job, entrant.instructions);
    return entrant;
}

const char *tv_run_tiled_batch(tv_ctx *cx, tv_gpu *gpu, tv_bytes batch, size_t count, bool *agreed)
{
    const entry *entries = batch.at;
    tv_job *jobs = tv_alloc_raw(cx, count * sizeof *jobs);
    if (!jobs)
        return tv_error(cx);
    for (size_t i = 0; i < count; i++)
        jobs[i] = entries[i].job;
    const uint64_t *digests;
    const char *failure = tv_run_jobs(cx, gpu, jobs, count, &digests);
    for (size_t i = 0; !failure && i < count; i++)
        agreed[i] = digests[i] == entries[i].digest;
    return failure;
}
