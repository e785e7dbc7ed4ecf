#include "kernels/gpu.h"

#include "kernels/driver.h"

#include <stdlib.h>

#define SECONDS_TO_START 60.0
#define DEFAULT_KERNEL_SECONDS 5.0

static void start_device(const tv_worker_request *request)
{
    tv_card card = {0};
    *request->state = tv_device_open(request->cx, *(const int *)request->parts[0].at, &card);
    tv_put_bytes(request->reply, (const char *)&card, sizeof card);
}

/* The first part of the request is the task's address, and the rest are the task's arguments. */
static void run_on_device(const tv_worker_request *request)
{
    tv_gpu_task *task = *(tv_gpu_task *const *)request->parts[0].at;
    tv_worker_request arguments = *request;
    arguments.parts++;
    arguments.part_count--;
    task(*request->state, &arguments);
}

static tv_reply start(tv_ctx *cx, tv_gpu *gpu)
{
    return tv_worker_call(cx, &gpu->worker, start_device, &TV_BYTES_OF(gpu->ordinal), 1,
                          SECONDS_TO_START);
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
    tv_reply reply = tv_failed(cx) ? (tv_reply){{"", 0}, tv_error(cx), ""} : start(cx, &gpu);
    if (reply.failure)
        return (tv_gpu){.unavailable = reply.failure};
    const tv_card *card = reply.bytes.at;
    gpu.card = tv_format(cx, "%s (sm_%d)", card->name, card->arch);
    gpu.driver = card->driver;
    gpu.arch = card->arch;
    return gpu;
}

void tv_gpu_close(tv_gpu *gpu)
{
    tv_worker_stop(&gpu->worker);
}

tv_reply tv_gpu_call(tv_ctx *cx, tv_gpu *gpu, tv_gpu_task *task, const tv_bytes *parts,
                     size_t part_count, double seconds)
{
    tv_bytes *all = TV_ARRAY(cx, tv_bytes, part_count + 1);
    if (!all || gpu->unavailable)
        return (tv_reply){{"", 0}, all ? gpu->unavailable : tv_error(cx), ""};
    if (!gpu->worker.pid) {
        tv_reply started = start(cx, gpu);
        if (started.failure)
            return started;
    }
    all[0] = TV_BYTES_OF(task);
    for (size_t i = 0; i < part_count; i++)
        all[i + 1] = parts[i];
    return tv_worker_call(cx, &gpu->worker, run_on_device, all, part_count + 1, seconds);
}
