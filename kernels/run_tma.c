#include "base/arithmetic.h"
#include "kernels/run_jobs.h"
#include "traits/tma/atom.h"

enum { REGION_ALIGN = 256 };
enum { JOBS, MAPS, SCRATCH, OUTCOMES, IMAGE, BOXES }; /* the kernel's arguments */

uint32_t tv_tma_issue_code(const tv_tma_boxes *boxes)
{
    if (boxes->reduction)
        return TV_ISSUE_ADD + (uint32_t)(boxes->reduction - tv_tma_reductions);
    return boxes->descriptor.store ? TV_ISSUE_STORE
           : boxes->multicast      ? TV_ISSUE_MULTICAST
                                   : TV_ISSUE_LOAD;
}

const tv_issued_box *tv_issued_boxes(tv_ctx *cx, const tv_tma_boxes *boxes)
{
    tv_issued_box *issued = TV_ARRAY(cx, tv_issued_box, (size_t)(boxes->ctas * boxes->count));
    for (int64_t i = 0; issued && i < boxes->ctas * boxes->count; i++) {
        issued[i].start = (uint32_t)boxes->at[i].start;
        for (int d = 0; d < boxes->descriptor.rank; d++)
            issued[i].at[d] = (int32_t)boxes->at[i].at[d];
    }
    return issued;
}

/* Runs those of the copies that have this many CTAs. */
static const char *run_clusters(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *launches,
                                size_t count, uint32_t ctas, tv_tma_outcome *outcomes, void *image)
{
    TV_LIST(tv_tma_job) jobs = {0};
    TV_LIST(tv_tensor_map) maps = {0};
    tv_text boxes = {.cx = cx};
    int64_t scratch = 0, shared = 0;
    for (const tv_tma_launch *l = launches; l < launches + count; l++) {
        if (l->job.ctas != ctas)
            continue;
        tv_tma_job job = l->job;
        job.global = (uint64_t)scratch;
        job.first_box = (uint32_t)(boxes.length / sizeof *l->boxes);
        TV_PUSH(cx, &jobs, job);
        TV_PUSH(cx, &maps, (tv_tensor_map){l->map.copy, l->map.base + scratch});
        tv_put_bytes(&boxes, (const char *)l->boxes, sizeof *l->boxes * ctas * job.boxes);
        scratch += tv_round_up(job.global_bytes, REGION_ALIGN);
        shared = tv_max(shared, job.shared_bytes + TV_TMA_REGION_ALIGN);
    }
    tv_tma_outcome *own = TV_ARRAY(cx, tv_tma_outcome, jobs.count);
    if (!jobs.count || tv_failed(cx))
        return tv_failed(cx) ? tv_error(cx) : NULL;
    const tv_launch launch = {
        .image = tv_kernel_image("tma_jobs.fatbin"),
        .kernel = "run_tma_jobs",
        .blocks = (unsigned)jobs.count * ctas,
        .cluster = ctas,
        .threads = TV_TMA_JOB_THREADS,
        .shared_bytes = (unsigned)shared,
        .arguments = {[JOBS] = {jobs.count * sizeof *jobs.at, jobs.at},
                      [MAPS] = {jobs.count * TV_TENSOR_MAP_BYTES},
                      [SCRATCH] = {(size_t)scratch},
                      [OUTCOMES] = {jobs.count * sizeof *own, own, own},
                      [IMAGE] = {image ? tv_tma_destination_bytes(jobs.at) : 0, .out = image},
                      [BOXES] = {boxes.length, boxes.data}},
        .maps = {maps.at, maps.count, .into = MAPS, .memory = SCRATCH},
    };
    const char *failure = tv_gpu_launch(cx, gpu, &launch).failure;
    for (size_t i = 0; i < count; i++)
        if (launches[i].job.ctas == ctas)
            outcomes[i] = *own++;
    return failure;
}

const char *tv_run_tma_jobs(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *launches, size_t count,
                            tv_tma_outcome *outcomes, void *image)
{
    const char *failure = NULL;
    for (uint32_t ctas = 1; ctas <= TV_TMA_MAX_CTAS && !failure; ctas++)
        failure = run_clusters(cx, gpu, launches, count, ctas, outcomes, image);
    return failure;
}
