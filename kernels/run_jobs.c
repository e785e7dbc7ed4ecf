#include "kernels/run_jobs.h"

#include "kernels/driver.h"

enum { REGION_ALIGN = 128 };
enum { NEEDS, JOBS, TABLE, PARTS };
enum { JOB_BUFFER, TABLE_BUFFER, SCRATCH_BUFFER, DIGEST_BUFFER, IMAGE_BUFFER };

typedef struct {
    size_t scratch_bytes, shared_bytes;
    size_t image_bytes; /* 0 where the digests are wanted instead */
} needs;

static void place(tv_job_side *end, size_t *scratch, size_t *shared)
{
    size_t *used = end->space == TV_JOB_SHARED ? shared : scratch;
    end->region = (*used + REGION_ALIGN - 1) / REGION_ALIGN * REGION_ALIGN;
    *used = end->region + end->region_bytes;
}

static needs place_all(tv_job *jobs, size_t count)
{
    needs n = {0};
    for (tv_job *job = jobs; job < jobs + count; job++) {
        size_t shared = 0;
        place(&job->src, &n.scratch_bytes, &shared);
        place(&job->dst, &n.scratch_bytes, &shared);
        n.shared_bytes = shared > n.shared_bytes ? shared : n.shared_bytes;
    }
    return n;
}

static void launch(tv_device *device, const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    const needs *n = request->parts[NEEDS].at;
    size_t count = request->parts[JOBS].length / sizeof(tv_job);
    tv_bytes zeros = {TV_ARRAY(cx, uint64_t, count), count * sizeof(uint64_t)};
    tv_device_address jobs = tv_device_buffer_with(cx, device, JOB_BUFFER, request->parts[JOBS]);
    tv_device_address table =
        tv_device_buffer_with(cx, device, TABLE_BUFFER, request->parts[TABLE]);
    tv_device_address digests = tv_device_buffer_with(cx, device, DIGEST_BUFFER, zeros);
    tv_device_address scratch = tv_device_buffer(cx, device, SCRATCH_BUFFER, n->scratch_bytes);
    tv_device_address images =
        n->image_bytes ? tv_device_buffer(cx, device, IMAGE_BUFFER, n->image_bytes) : 0;
    tv_device_launch(cx, device, tv_device_kernel(cx, device, tv_device_image("jobs"), "run_jobs"),
                     (tv_launch_config){(unsigned)count, TV_JOB_THREADS, (unsigned)n->shared_bytes},
                     (void *[]){&jobs, &table, &scratch, &digests, &images});
    tv_device_reply(request, device, images ? images : digests,
                    images ? n->image_bytes : zeros.length);
}

const char *tv_run_jobs(tv_ctx *cx, tv_gpu *gpu, tv_job *jobs, size_t count,
                        const uint64_t **digests)
{
    needs n = place_all(jobs, count);
    const tv_bytes parts[PARTS] = {TV_BYTES_OF(n), {jobs, count * sizeof *jobs}, {"", 0}};
    tv_reply reply = tv_gpu_call(cx, gpu, launch, parts, PARTS, gpu->seconds);
    *digests = reply.bytes.at;
    return reply.failure;
}

const char *tv_run_job(tv_ctx *cx, tv_gpu *gpu, tv_job *job, const tv_job_access *table,
                       const uint32_t **marks)
{
    size_t bytes = job->dst.region_bytes, accesses = table ? (size_t)job->threads * job->steps : 0;
    needs n = place_all(job, 1);
    n.image_bytes = TV_JOB_ROUNDS * bytes;
    const tv_bytes parts[PARTS] = {
        TV_BYTES_OF(n), TV_BYTES_OF(*job), {table, accesses * sizeof *table}};
    tv_reply reply = tv_gpu_call(cx, gpu, launch, parts, PARTS, gpu->seconds);
    uint32_t *spelt = reply.failure ? NULL : TV_ARRAY(cx, uint32_t, bytes);
    if (!spelt)
        return reply.failure ? reply.failure : tv_error(cx);
    const unsigned char *image = reply.bytes.at;
    for (unsigned round = 0; round < TV_JOB_ROUNDS; round++)
        for (size_t i = 0; i < bytes; i++)
            spelt[i] |= (*image++ ^ 0xFFU) << 8 * round;
    *marks = spelt;
    return NULL;
}
