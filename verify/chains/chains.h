/* Judging a chain: its verdict, what went wrong, and what would put it right. */
#ifndef TV_VERIFY_CHAINS_CHAINS_H
#define TV_VERIFY_CHAINS_CHAINS_H

#include "algebra/tensors/operations.h"
#include "verify/chains/witnesses.h"
#include "verify/plans/judge_plan.h"

/* --- judge_chain.c --- */

/* As tv_judge_plan, for a result whose spec is a chain's. The trace lives in `scratch`. */
void tv_judge_chain(tv_ctx *cx, tv_ctx *scratch, tv_result *result, tv_plan_options options);

/* What became of a candidate fix. It has no trace if its steps cannot be joined. */
typedef struct {
    bool passes;
    bool is_legal;  /* no step has an error of its own */
    size_t culprit; /* as in its trace */
    size_t warnings;
    int64_t wavefronts, ideal_wavefronts;
} tv_chain_trial;

/* It leaves no error, no warning and no memory behind. */
tv_chain_trial tv_try_chain(tv_ctx *cx, const tv_chain *chain, const tv_observations *runs);

/* --- diagnosis.c --- */

/* The two steps that meet at the storage where a chain goes wrong. They are one step, if that is
 * the first or the last tensor. */
typedef struct {
    const tv_chain_trace *trace;
    const tv_storage *storage;
    size_t writer, reader;

    /* In memory: from a coordinate of the first tile to the address at which that element was put,
     * and at which it is sought. Each is NULL if it is no layout. */
    const tv_layout *put, *sought;
} tv_handover;

/* For a trace in which elements are misplaced. */
tv_handover tv_wrong_handover(tv_ctx *cx, const tv_chain_trace *trace);

/* Adds the finding, and returns it. */
tv_finding *tv_refute_handover(tv_check *check, const tv_handover *handover);

/* --- disagreements.c --- */

typedef struct {
    const char *kind;  /* for programs: "swizzle". NULL if it has no name */
    const char *words; /* for people */
} tv_disagreement;

tv_disagreement tv_name_disagreement(tv_ctx *cx, const tv_handover *handover);

/* --- edits.c --- */

/* The layout by which a step addresses memory at one end, or NULL. */
const tv_layout *tv_step_layout(const tv_chain_step *step, tv_end end, tv_space space);

/* The step with `edit` of that layout in its place. A TMA copy's descriptor is built again. */
tv_chain_step tv_edit_step_layout(tv_ctx *cx, const tv_chain_step *step, tv_end end,
                                  tv_layout_op *edit, const void *data);

/* An edit that gives `data`, which is a layout. */
tv_layout_op tv_replace_layout;

/* The first two modes exchanged. */
const tv_layout *tv_transposed_layout(tv_ctx *cx, const tv_layout *a);

/* Which of the first two modes starts with the shorter stride. */
size_t tv_major_mode(tv_ctx *cx, const tv_layout *a);

/* The layout as C++. If `pointer_bits` is not 0, its swizzle goes on a pointer to elements of so
 * many bits, where TMA and descriptors want it. */
const char *tv_buffer_code(tv_ctx *cx, const tv_layout *a, int pointer_bits);

/* --- chain_fixes.c --- */

/* Gives the finding a fix, if some change of the steps at fault makes the whole chain pass. */
void tv_fix_handover(tv_ctx *cx, tv_finding *finding, const tv_handover *handover,
                     const tv_observations *runs);

/* --- best_buffer.c --- */

/* Gives a step's bank-conflict the cheapest layout that keeps the chain right. */
void tv_fix_chain_conflict(tv_ctx *cx, tv_finding *finding, const tv_chain *chain,
                           const tv_observations *runs);

/* best_swizzle, which takes chains as well as plans. */
extern const tv_function tv_best_swizzle_functions[];

#endif
