#include "kernels/run_chains.h"

#include "base/arithmetic.h"
#include "base/list.h"
#include "kernels/device/mma_forms.h"
#include "traits/families/mma.h"

enum { JOBS, MAPS, SCRATCH, OUTCOMES, TAGS }; /* the kernel's arguments */

typedef struct {
    const char *opcode;
    bool a_in_registers, mn_major_a, mn_major_b; /* of a wgmma */
} form;

enum { SS, RS };
#define MMA_SYNC(opcode, d, a, b) {opcode},
#define WGMMA(opcode, d, where, mn_major_a, mn_major_b, last) \
    {opcode, where, mn_major_a, mn_major_b},

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const form mma_sync_forms[] = {TV_SM80_MMA_FORMS(MMA_SYNC) TV_SM89_MMA_FORMS(MMA_SYNC){0}};
static const form wgmma_forms[] = {TV_WGMMA_FORMS(WGMMA){0}};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

uint32_t tv_job_mma_form(tv_ctx *cx, tv_instruction instruction)
{
    const char *opcode = tv_is_mma(instruction) ? tv_mma_ptx_opcode(cx, instruction) : NULL;
    const form *forms = instruction.family == &tv_wgmma_family ? wgmma_forms : mma_sync_forms;
    tv_mma m = tv_mma_of(instruction);
    for (const form *f = forms; opcode && f->opcode; f++)
        if (f->a_in_registers == m.a_direct && f->mn_major_a == m.trans_a &&
            f->mn_major_b == m.trans_b && tv_equal(f->opcode, opcode))
            return (uint32_t)(f - forms);
    return TV_NO_KERNEL;
}

const char *tv_run_chain_jobs(tv_ctx *cx, tv_gpu *gpu, void *jobs, size_t count,
                              tv_chain_outcome *outcomes, uint32_t *tags)
{
    TV_LIST(tv_tensor_map) maps = {0};
    size_t bytes = 0, scratch = 0, tag_count = 0;
    int64_t shared = 0;
    for (size_t i = 0; i < count; i++) {
        tv_chain_job *job = TV_JOB_TABLE(tv_chain_job, jobs, bytes);
        outcomes[i] = (tv_chain_outcome){bytes};
        job->scratch = scratch, job->first_tag = tag_count, job->first_map = maps.count;
        for (uint32_t m = 0; m < job->map_count; m++) {
            tv_tensor_map map = TV_JOB_TABLE(const tv_tensor_map, job, job->maps)[m];
            map.base += (int64_t)scratch;
            TV_PUSH(cx, &maps, map);
        }
        bytes += job->bytes, scratch += job->scratch_bytes, tag_count += job->tag_count;
        shared = tv_max(shared, job->shared_bytes);
    }
    tv_launch launch = {
        .image = tv_kernel_image("chains.fatbin"),
        .kernel = "run_chain_jobs",
        .blocks = (unsigned)count,
        .threads = TV_CHAIN_THREADS,
        .shared_bytes = (unsigned)shared + TV_CHAIN_ALIGN + TV_MADE_BYTES,
        .arguments = {[JOBS] = {bytes, jobs},
                      [MAPS] = {maps.count * TV_TENSOR_MAP_BYTES},
                      [SCRATCH] = {scratch},
                      [OUTCOMES] = {count * sizeof *outcomes, outcomes, outcomes},
                      [TAGS] = {tag_count * sizeof *tags}},
        .maps = {maps.at, maps.count, .into = MAPS, .memory = SCRATCH},
    };
    launch.arguments[TAGS].out = tags;
    return tv_gpu_launch(cx, gpu, &launch).failure;
}
