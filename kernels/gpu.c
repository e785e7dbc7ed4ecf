#include "kernels/gpu.h"

#include "base/arithmetic.h"
#include "base/embedded.h"
#include "kernels/driver.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SECONDS_TO_START 60.0
#define DEFAULT_KERNEL_SECONDS 5.0
#define LEAST_STAGING_BYTES ((size_t)64 << 20) /* of which only the pages that are used count */

extern const tv_embedded tv_kernel_images[];

static tv_reply start(tv_ctx *cx, tv_gpu *gpu)
{
    gpu->image = NULL;
    return tv_worker_call(cx, &gpu->worker, tv_driver_start, &TV_BYTES_OF(gpu->ordinal), 1,
                          SECONDS_TO_START);
}

/* A worker has only the memory that was mapped before it started, so growing this ends the worker.
 */
static bool reserve_staging(tv_ctx *cx, tv_gpu *gpu, size_t bytes)
{
    if (bytes <= gpu->staging_bytes)
        return true;
    tv_gpu_close(gpu);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return tv_exceed(cx, "no memory can be shared with the GPU's process: %s", strerror(errno));
    gpu->staging = memory;
    gpu->staging_bytes = bytes;
    return true;
}

static double kernel_timeout(tv_ctx *cx)
{
    const char *text = getenv("TVCHECK_GPU_TIMEOUT");
    if (!text || !*text)
        return DEFAULT_KERNEL_SECONDS;
    char *rest;
    double seconds = strtod(text, &rest);
    if (*rest || !(seconds > 0))
        tv_fail(cx, "TVCHECK_GPU_TIMEOUT must be a positive number of seconds, not '%s'", text);
    return seconds;
}

tv_gpu tv_gpu_open(tv_ctx *cx, int ordinal)
{
    tv_gpu gpu = {.ordinal = ordinal, .seconds = kernel_timeout(cx)};
    reserve_staging(cx, &gpu, LEAST_STAGING_BYTES);
    tv_reply reply = tv_failed(cx) ? (tv_reply){{"", 0}, tv_error(cx), ""} : start(cx, &gpu);
    if (reply.failure) {
        tv_gpu_close(&gpu);
        return (tv_gpu){.unavailable = reply.failure};
    }
    const tv_card *card = reply.bytes.at;
    gpu.card = tv_format(cx, "%s (sm_%d)", card->name, card->arch);
    gpu.driver = card->driver;
    gpu.arch = card->arch;
    return gpu;
}

void tv_gpu_close(tv_gpu *gpu)
{
    tv_worker_stop(&gpu->worker);
    if (gpu->staging)
        munmap(gpu->staging, gpu->staging_bytes);
    gpu->staging = NULL;
    gpu->staging_bytes = 0;
}

/* Restarting the driver after a failed call does not count against the time limit. */
static tv_reply call(tv_ctx *cx, tv_gpu *gpu, tv_task *task, const tv_bytes *parts, size_t count)
{
    if (tv_failed(cx) || gpu->unavailable)
        return (tv_reply){{"", 0}, tv_failed(cx) ? tv_error(cx) : gpu->unavailable, ""};
    tv_reply started = gpu->worker.pid ? (tv_reply){0} : start(cx, gpu);
    if (started.failure)
        return started;
    return tv_worker_call(cx, &gpu->worker, task, parts, count, gpu->seconds);
}

tv_bytes tv_kernel_image(const char *name)
{
    for (const tv_embedded *file = tv_kernel_images; file->name; file++)
        if (tv_equal(file->name, name))
            return (tv_bytes){file->bytes, file->length};
    return (tv_bytes){"", 0};
}

static size_t staged_bytes(const tv_kernel_argument *argument)
{
    return argument->in || argument->out ? (size_t)tv_round_up((int64_t)argument->bytes, 64) : 0;
}

/* Copies the inputs to the staging memory, and makes the launch's arguments point there. */
static bool stage_arguments(tv_ctx *cx, tv_gpu *gpu, tv_launch *launch)
{
    size_t used = 0;
    for (size_t i = 0; i < TV_MAX_KERNEL_ARGUMENTS; i++)
        used += staged_bytes(&launch->arguments[i]);
    if (gpu->unavailable || (used > gpu->staging_bytes && !reserve_staging(cx, gpu, 2 * used)))
        return false;
    unsigned char *at = gpu->staging;
    for (size_t i = 0; i < TV_MAX_KERNEL_ARGUMENTS; i++) {
        tv_kernel_argument *argument = &launch->arguments[i];
        argument->in = argument->in ? memcpy(at, argument->in, argument->bytes) : NULL;
        argument->out = argument->out ? at : NULL;
        at += staged_bytes(argument);
    }
    return true;
}

tv_reply tv_gpu_launch(tv_ctx *cx, tv_gpu *gpu, const tv_launch *launch)
{
    tv_launch staged = *launch;
    bool has_image =
        stage_arguments(cx, gpu, &staged) && gpu->worker.pid && gpu->image == launch->image.at;
    const tv_bytes parts[] = {
        [TV_PART_LAUNCH] = TV_BYTES_OF(staged),
        [TV_PART_IMAGE] = {launch->image.at, has_image ? 0 : launch->image.length},
        [TV_PART_KERNEL] = tv_bytes_of_string(launch->kernel),
        [TV_PART_MAPS] = {launch->maps.at, launch->maps.count * sizeof *launch->maps.at},
    };
    tv_reply reply = call(cx, gpu, tv_driver_launch, parts, TV_COUNT(parts));
    gpu->image = reply.failure ? NULL : launch->image.at;
    for (size_t i = 0; i < TV_MAX_KERNEL_ARGUMENTS && !reply.failure; i++)
        if (launch->arguments[i].out)
            memcpy(launch->arguments[i].out, staged.arguments[i].out, staged.arguments[i].bytes);
    return reply;
}

const char *tv_encode_tensor_maps(tv_ctx *cx, tv_gpu *gpu, const tv_tma *copies, size_t count,
                                  const bool **accepted)
{
    tv_bytes part = {copies, count * sizeof *copies};
    tv_reply reply = call(cx, gpu, tv_driver_encode, &part, 1);
    *accepted = reply.bytes.at;
    return reply.failure;
}
