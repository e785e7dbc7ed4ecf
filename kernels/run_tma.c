#include "base/arithmetic.h"
#include "kernels/run_jobs.h"

enum { REGION_ALIGN = 256 };
enum { JOBS, MAPS, SCRATCH, OUTCOMES, IMAGE }; /* the kernel's arguments */

const char *tv_run_tma_jobs(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *launches, size_t count,
                            tv_tma_outcome *outcomes, void *image)
{
    tv_tma_job *jobs = TV_ARRAY(cx, tv_tma_job, count);
    tv_tensor_map *maps = TV_ARRAY(cx, tv_tensor_map, count);
    if (!jobs || !maps)
        return tv_error(cx);
    int64_t scratch = 0, shared = 0;
    for (size_t i = 0; i < count; i++) {
        jobs[i] = launches[i].job;
        jobs[i].global = (uint64_t)scratch;
        maps[i] = launches[i].map;
        maps[i].base += scratch;
        scratch += tv_round_up(jobs[i].global_bytes, REGION_ALIGN);
        shared = tv_max(shared, jobs[i].shared_bytes + TV_TMA_REGION_ALIGN);
    }
    const tv_launch launch = {
        .image = tv_kernel_image("tma_jobs.fatbin"),
        .kernel = "run_tma_jobs",
        .blocks = (unsigned)count,
        .threads = TV_TMA_JOB_THREADS,
        .shared_bytes = (unsigned)shared,
        .arguments = {[JOBS] = {count * sizeof *jobs, jobs},
                      [MAPS] = {count * TV_TENSOR_MAP_BYTES},
                      [SCRATCH] = {(size_t)scratch},
                      [OUTCOMES] = {count * sizeof *outcomes, outcomes, outcomes},
                      [IMAGE] = {image ? tv_tma_destination_bytes(jobs) : 0, .out = image}},
        .maps = {maps, count, .into = MAPS, .memory = SCRATCH},
    };
    return tv_gpu_launch(cx, gpu, &launch).failure;
}
