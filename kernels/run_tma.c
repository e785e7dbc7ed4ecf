#include "kernels/run_tma.h"

#include "base/arithmetic.h"
#include "kernels/driver.h"

enum { REGION_ALIGN = 256 };
enum { LAUNCHES, IMAGE_BYTES, PARTS };
enum { JOB_BUFFER, MAP_BUFFER, SCRATCH_BUFFER, OUTCOME_BUFFER, IMAGE_BUFFER };

/* Gives each job its global region. Returns the total size of the regions. */
static size_t assign_regions(const tv_tma_launch *launches, size_t count, tv_tma_job *jobs,
                             tv_launch_config *config)
{
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        jobs[i] = launches[i].job;
        jobs[i].global = used;
        used += (size_t)tv_round_up(jobs[i].global_bytes, REGION_ALIGN);
        if (config->shared_bytes < jobs[i].shared_bytes + TV_TMA_REGION_ALIGN)
            config->shared_bytes = jobs[i].shared_bytes + TV_TMA_REGION_ALIGN;
    }
    return used;
}

static void launch(tv_device *device, const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    const tv_tma_launch *launches = request->parts[LAUNCHES].at;
    size_t count = request->parts[LAUNCHES].length / sizeof *launches;
    size_t image_bytes = *(const size_t *)request->parts[IMAGE_BYTES].at;
    tv_bytes zeros = {TV_ARRAY(cx, tv_tma_outcome, count), count * sizeof(tv_tma_outcome)};
    tv_tma_job *jobs = TV_ARRAY(cx, tv_tma_job, count);
    char *maps = TV_ARRAY(cx, char, count *TV_TENSOR_MAP_BYTES);
    if (tv_failed(cx))
        return;
    tv_launch_config config = {(unsigned)count, TV_TMA_JOB_THREADS};
    tv_device_address scratch = tv_device_buffer(cx, device, SCRATCH_BUFFER,
                                                 assign_regions(launches, count, jobs, &config));
    for (size_t i = 0; i < count && !tv_failed(cx); i++)
        if (!tv_device_encode_tensor_map(cx, device, &launches[i].copy,
                                         scratch + jobs[i].global + (uint64_t)launches[i].base,
                                         maps + i * TV_TENSOR_MAP_BYTES))
            tv_fail(cx, "cuTensorMapEncodeTiled refuses the descriptor");

    tv_device_address device_jobs =
        tv_device_buffer_with(cx, device, JOB_BUFFER, (tv_bytes){jobs, count * sizeof *jobs});
    tv_device_address device_maps = tv_device_buffer_with(
        cx, device, MAP_BUFFER, (tv_bytes){maps, count * TV_TENSOR_MAP_BYTES});
    tv_device_address outcomes = tv_device_buffer_with(cx, device, OUTCOME_BUFFER, zeros);
    tv_device_address image =
        image_bytes ? tv_device_buffer(cx, device, IMAGE_BUFFER, image_bytes) : 0;
    tv_device_launch(cx, device,
                     tv_device_kernel(cx, device, tv_device_image("tma_jobs"), "run_tma_jobs"),
                     config, (void *[]){&device_jobs, &device_maps, &scratch, &outcomes, &image});
    tv_device_reply(request, device, outcomes, zeros.length);
    if (image)
        tv_device_reply(request, device, image, image_bytes);
}

const char *tv_run_tma_jobs(tv_ctx *cx, tv_gpu *gpu, const tv_tma_launch *launches, size_t count,
                            const tv_tma_outcome **outcomes, const unsigned char **image)
{
    const tv_tma_job *first = &launches->job;
    size_t image_bytes = !image ? 0 : first->store ? first->global_bytes : first->shared_bytes;
    const tv_bytes parts[PARTS] = {{launches, count * sizeof *launches}, TV_BYTES_OF(image_bytes)};
    tv_reply reply = tv_gpu_call(cx, gpu, launch, parts, PARTS, gpu->seconds);
    *outcomes = reply.bytes.at;
    if (image && !reply.failure)
        *image = (const unsigned char *)(*outcomes + count);
    return reply.failure;
}

static void encode_each(tv_device *device, const tv_worker_request *request)
{
    const tv_tma *copies = request->parts[0].at;
    tv_device_address memory = tv_device_buffer(request->cx, device, SCRATCH_BUFFER, REGION_ALIGN);
    for (size_t i = 0; i < request->parts[0].length / sizeof *copies; i++) {
        char map[TV_TENSOR_MAP_BYTES];
        bool accepted =
            tv_device_encode_tensor_map(request->cx, device, &copies[i],
                                        memory + (uint64_t)copies[i].align % REGION_ALIGN, map);
        tv_put_bytes(request->reply, (const char *)&accepted, sizeof accepted);
    }
}

const char *tv_encode_tensor_maps(tv_ctx *cx, tv_gpu *gpu, const tv_tma *copies, size_t count,
                                  const bool **accepted)
{
    tv_bytes part = {copies, count * sizeof *copies};
    tv_reply reply = tv_gpu_call(cx, gpu, encode_each, &part, 1, gpu->seconds);
    *accepted = reply.bytes.at;
    return reply.failure;
}
