/* Turns a traced chain into a GPU job (kernels/device/chains.h), and predicts the tags that the job
 * leaves. */
#ifndef TV_VERIFY_CAMPAIGN_CHAIN_JOB_H
#define TV_VERIFY_CAMPAIGN_CHAIN_JOB_H

#include "kernels/run_chains.h"
#include "sim/chains/trace.h"

/* Where the job has one of the trace's storages. */
typedef struct {
    uint32_t index; /* among the job's */
    int64_t first;  /* the address of its cell 0 */
} tv_placed_storage;

/* The instructions that an MMA's step issues, and where in the step's tile each one's matrix lies.
 */
typedef struct {
    int64_t groups, issues;     /* warps or warpgroups, and the instructions of each */
    int64_t size[2];            /* of an instruction's matrix: rows and columns */
    const int32_t *coordinates; /* for each instruction: of its rows, and then of its columns */
} tv_mma_tiling;

typedef struct {
    tv_ctx *cx;
    const tv_chain_trace *trace;
    int arch;
    const char *unsupported; /* the first reason that the chain cannot be launched, or NULL */

    tv_chain_job job;
    tv_text bytes; /* the job with its tables, once it is finished */
    TV_LIST(tv_job_storage) storages;
    TV_LIST(tv_job_stage) stages;
    TV_LIST(tv_tensor_map) maps;
    tv_placed_storage *placed; /* by storage of the trace */
    tv_strings instructions;
    bool at_simulated_addresses; /* some copy's layouts do not determine its addresses */

    /* If the last step is an MMA's: the storage that shows its operand, and its tiling. */
    uint32_t shown;
    tv_mma_tiling shown_tiling;

    uint32_t *tags; /* the GPU's tag for each of the trace's */
} tv_chain_launch;

/* Sets `unsupported` if a card of `arch` cannot run the chain. */
tv_chain_launch tv_chain_launch_of(tv_ctx *cx, const tv_chain_trace *trace, int arch);

/* --- For chain_mma.c --- */

TV_PRINTF(2, 3) void tv_refuse_launch(tv_chain_launch *launch, const char *format, ...);
tv_job_table tv_add_job_table(tv_chain_launch *launch, const void *items, size_t bytes);
uint32_t tv_add_job_storage(tv_chain_launch *launch, tv_job_storage storage, bool is_compared);

/* A new storage that has the registers that a step reads, in the order of its slots. */
uint32_t tv_gather_registers(tv_chain_launch *launch, const tv_traced_step *step,
                             tv_digit_type type);

tv_digit_type tv_digit_type_of(tv_element_type type);

/* --- chain_mma.c --- */

void tv_add_mma_stage(tv_chain_launch *launch, size_t step);

/* Fills in the tags that the simulator expects of the storage `shown`. */
void tv_expect_operand(const tv_chain_launch *launch, const uint32_t *cell_tags, uint32_t *tags);

/* Whether the simulator has followed a trait's own numbering of an MMA's rows or columns. */
bool tv_operand_is_renumbered(tv_ctx *cx, const tv_chain_trace *trace);

#endif
