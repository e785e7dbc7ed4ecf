#include "kernels/run_jobs.h"

#include "base/arithmetic.h"

enum { REGION_ALIGN = 128 };
enum { JOBS, TABLE, SCRATCH, DIGESTS, IMAGES }; /* the kernel's arguments */

static void assign_region(tv_job_side *side, size_t *scratch, size_t *shared)
{
    size_t *used = side->space == TV_JOB_SHARED ? shared : scratch;
    side->region = (uint64_t)tv_round_up((int64_t)*used, REGION_ALIGN);
    *used = side->region + side->region_bytes;
}

/* A launch with no table and no images. */
static tv_launch launch_of(tv_job *jobs, size_t count, uint64_t *digests)
{
    tv_launch launch = {tv_kernel_image("jobs.fatbin"), "run_jobs", (unsigned)count,
                        TV_JOB_THREADS};
    launch.arguments[JOBS] = (tv_kernel_argument){count * sizeof *jobs, jobs};
    launch.arguments[DIGESTS] = (tv_kernel_argument){count * sizeof *digests, digests};
    launch.arguments[DIGESTS].out = digests;
    for (tv_job *job = jobs; job < jobs + count; job++) {
        size_t shared = 0;
        assign_region(&job->src, &launch.arguments[SCRATCH].bytes, &shared);
        assign_region(&job->dst, &launch.arguments[SCRATCH].bytes, &shared);
        launch.shared_bytes = (unsigned)tv_max(launch.shared_bytes, (int64_t)shared);
    }
    return launch;
}

const char *tv_run_jobs(tv_ctx *cx, tv_gpu *gpu, tv_job *jobs, size_t count, uint64_t *digests)
{
    tv_launch launch = launch_of(jobs, count, digests);
    return tv_gpu_launch(cx, gpu, &launch).failure;
}

const char *tv_run_job(tv_ctx *cx, tv_gpu *gpu, tv_job *job, const tv_job_access *table,
                       const uint32_t **tags)
{
    size_t bytes = job->dst.region_bytes, accesses = table ? (size_t)job->threads * job->steps : 0;
    unsigned char *images = tv_alloc_raw(cx, TV_JOB_ROUNDS * bytes);
    uint32_t *decoded = TV_ARRAY(cx, uint32_t, bytes);
    uint64_t digest = 0;
    tv_launch launch = launch_of(job, 1, &digest);
    launch.arguments[TABLE] = (tv_kernel_argument){accesses * sizeof *table, table};
    launch.arguments[IMAGES] = (tv_kernel_argument){TV_JOB_ROUNDS * bytes, .out = images};
    const char *failure = decoded ? tv_gpu_launch(cx, gpu, &launch).failure : tv_error(cx);
    if (failure)
        return failure;
    for (unsigned round = 0; round < TV_JOB_ROUNDS; round++)
        for (size_t i = 0; i < bytes; i++)
            decoded[i] |= (*images++ ^ 0xFFU) << 8 * round;
    *tags = decoded;
    return NULL;
}
