/* The row of SIMT copies in the table of kinds, and how a campaign batches them. */
#include "verify/campaign/job.h"
#include "verify/campaign/simt.h"

enum { ANY_ARCH = 1000 }; /* the atom pool holds only instructions that the GPU has */

static bool has_legal_vectors(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    tv_vectors vectors = tv_check_vectors(cx, plan, side);
    return tv_are_legal(&vectors);
}

static tv_packed_copy pack(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch)
{
    bool sound = !plan->errors.count && !cx->warning_count &&
                 has_legal_vectors(cx, plan, &plan->src) && has_legal_vectors(cx, plan, &plan->dst);
    const int32_t *source_slots = sound ? tv_run_plan(cx, plan) : NULL;
    tv_arrivals arrivals = source_slots ? tv_check_arrivals(plan, source_slots) : (tv_arrivals){0};
    tv_job job;
    if (!source_slots || arrivals.wrong || arrivals.undefined ||
        tv_job_of(cx, plan, ANY_ARCH, &job) || !tv_set_job_layouts(cx, tv_copy_of(spec), &job))
        return (tv_packed_copy){0};
    tv_put_bytes(batch, (const char *)&job, sizeof job);
    tv_packed_copy packed = {true, tv_expected_digest(plan, &job, source_slots), arrivals.count};
    tv_name_instructions(cx, plan, &job, packed.instructions);
    return packed;
}

static const char *run_batch(tv_ctx *cx, tv_gpu *gpu, void *batch, size_t count, uint64_t *digests)
{
    return tv_run_jobs(cx, gpu, batch, count, digests);
}

const tv_copy_kind tv_simt_kind = {
    .name = "simt",
    .compare = tv_compare_simt,
    .weight = 15,
    .make_pool = tv_make_atom_pool,
    .generate = tv_generate_tiled_copy,
    .pack = pack,
    .run_batch = run_batch,
};
