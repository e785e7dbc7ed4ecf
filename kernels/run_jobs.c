#include "kernels/run_jobs.h"

#include "base/arithmetic.h"
#include "kernels/driver.h"

enum { REGION_ALIGN = 128 };
enum { SIZES, JOBS, TABLE, PARTS };
enum { JOB_BUFFER, TABLE_BUFFER, SCRATCH_BUFFER, DIGEST_BUFFER, IMAGE_BUFFER };

typedef struct {
    size_t scratch_bytes, shared_bytes;
    size_t image_bytes; /* 0 if the reply is to hold digests, and no image */
} buffer_sizes;

static void assign_region(tv_job_side *side, size_t *scratch, size_t *shared)
{
    size_t *used = side->space == TV_JOB_SHARED ? shared : scratch;
    side->region = (uint64_t)tv_round_up((int64_t)*used, REGION_ALIGN);
    *used = side->region + side->region_bytes;
}

static buffer_sizes assign_regions(tv_job *jobs, size_t count)
{
    buffer_sizes sizes = {0};
    for (tv_job *job = jobs; job < jobs + count; job++) {
        size_t shared = 0;
        assign_region(&job->src, &sizes.scratch_bytes, &shared);
        assign_region(&job->dst, &sizes.scratch_bytes, &shared);
        sizes.shared_bytes = shared > sizes.shared_bytes ? shared : sizes.shared_bytes;
    }
    return sizes;
}

static void launch(tv_device *device, const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    const buffer_sizes *sizes = request->parts[SIZES].at;
    size_t count = request->parts[JOBS].length / sizeof(tv_job);
    tv_bytes zeros = {TV_ARRAY(cx, uint64_t, count), count * sizeof(uint64_t)};
    tv_device_address jobs = tv_device_buffer_with(cx, device, JOB_BUFFER, request->parts[JOBS]);
    tv_device_address table =
        tv_device_buffer_with(cx, device, TABLE_BUFFER, request->parts[TABLE]);
    tv_device_address digests = tv_device_buffer_with(cx, device, DIGEST_BUFFER, zeros);
    tv_device_address scratch = tv_device_buffer(cx, device, SCRATCH_BUFFER, sizes->scratch_bytes);
    tv_device_address images =
        sizes->image_bytes ? tv_device_buffer(cx, device, IMAGE_BUFFER, sizes->image_bytes) : 0;
    tv_device_launch(
        cx, device, tv_device_kernel(cx, device, tv_device_image("jobs"), "run_jobs"),
        (tv_launch_config){(unsigned)count, TV_JOB_THREADS, (unsigned)sizes->shared_bytes},
        (void *[]){&jobs, &table, &scratch, &digests, &images});
    tv_device_reply(request, device, images ? images : digests,
                    images ? sizes->image_bytes : zeros.length);
}

const char *tv_run_jobs(tv_ctx *cx, tv_gpu *gpu, tv_job *jobs, size_t count,
                        const uint64_t **digests)
{
    buffer_sizes sizes = assign_regions(jobs, count);
    const tv_bytes parts[PARTS] = {TV_BYTES_OF(sizes), {jobs, count * sizeof *jobs}, {"", 0}};
    tv_reply reply = tv_gpu_call(cx, gpu, launch, parts, PARTS, gpu->seconds);
    *digests = reply.bytes.at;
    return reply.failure;
}

const char *tv_run_job(tv_ctx *cx, tv_gpu *gpu, tv_job *job, const tv_job_access *table,
                       const uint32_t **tags)
{
    size_t bytes = job->dst.region_bytes, accesses = table ? (size_t)job->threads * job->steps : 0;
    buffer_sizes sizes = assign_regions(job, 1);
    sizes.image_bytes = TV_JOB_ROUNDS * bytes;
    const tv_bytes parts[PARTS] = {
        TV_BYTES_OF(sizes), TV_BYTES_OF(*job), {table, accesses * sizeof *table}};
    tv_reply reply = tv_gpu_call(cx, gpu, launch, parts, PARTS, gpu->seconds);
    uint32_t *decoded = reply.failure ? NULL : TV_ARRAY(cx, uint32_t, bytes);
    if (!decoded)
        return reply.failure ? reply.failure : tv_error(cx);
    const unsigned char *image = reply.bytes.at;
    for (unsigned round = 0; round < TV_JOB_ROUNDS; round++)
        for (size_t i = 0; i < bytes; i++)
            decoded[i] |= (*image++ ^ 0xFFU) << 8 * round;
    *tags = decoded;
    return NULL;
}
