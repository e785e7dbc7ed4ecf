/* Chains on the GPU. */
#ifndef TV_VERIFY_CAMPAIGN_CHAIN_H
#define TV_VERIFY_CAMPAIGN_CHAIN_H

#include "sim/chains/trace.h"
#include "verify/campaign/kind.h"

/* Runs the chain, and compares each cell of each storage with the trace. */
tv_gpu_comparison tv_compare_chain(tv_ctx *cx, tv_gpu *gpu, const tv_chain_trace *trace);

/* The ops that generated chains choose from. */
typedef struct {
    tv_traits mma_sync, wgmma;
    tv_traits matrix_ops[2][2];    /* by whether they store, and transpose; the widest first */
    tv_traits vector_ops[2];       /* by whether they are asynchronous */
    const tv_trait *scalar_ops[3]; /* of 8, 16 and 32 bits */
    bool has_tma;
} tv_chain_pool;

/* Functions of tv_chain_kind. Its chains are valid in each step, and about half are wrong. */
const void *tv_make_chain_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);
const tv_plan_spec *tv_generate_chain(tv_ctx *cx, const void *pool, tv_choices *choices);

/* The TMA copy of a whole tensor, which has a type, to or from a buffer of this layout. */
const tv_plan_spec *tv_tma_copy_of_tensor(tv_ctx *cx, tv_tensor global, const tv_layout *buffer,
                                          bool stores);

#endif
