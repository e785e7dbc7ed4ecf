#include "verify/hardware.h"

static const char *run_on_gpu(tv_ctx *cx, void *gpu, const tv_probe *probe, const tv_cells *cells)
{
    return tv_gpu_run_probe(cx, gpu, probe, cells);
}

static tv_observation observe_instruction(tv_ctx *cx, const tv_executor *executor,
                                          tv_instruction instruction)
{
    tv_probe probe;
    tv_observation seen = {.reason = tv_instruction_probe(cx, instruction, executor->arch, &probe)};
    if (!seen.reason)
        seen = tv_observe(cx, executor, &probe);
    seen.transfer = tv_repeat_transfer(cx, seen.transfer, instruction.lanes);
    return seen;
}

tv_gpu_report tv_observe_on_gpu(tv_ctx *cx, const tv_trait *const *traits, size_t count,
                                tv_observation *seen)
{
    tv_gpu gpu = tv_gpu_open(cx, 0);
    tv_executor executor = {run_on_gpu, &gpu, gpu.arch};
    for (size_t i = 0; i < count; i++)
        seen[i] = gpu.unavailable ? (tv_observation){.reason = gpu.unavailable}
                                  : observe_instruction(cx, &executor, traits[i]->op.instruction);
    tv_gpu_close(&gpu);
    return (tv_gpu_report){gpu.unavailable, gpu.card, gpu.driver};
}
