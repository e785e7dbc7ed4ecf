/* Chains on the GPU. */
#ifndef TV_VERIFY_CAMPAIGN_CHAIN_H
#define TV_VERIFY_CAMPAIGN_CHAIN_H

#include "sim/chains/trace.h"
#include "verify/campaign/kind.h"

/* Runs the chain, and compares each cell of each storage with the trace. */
tv_gpu_comparison tv_compare_chain(tv_ctx *cx, tv_gpu *gpu, const tv_chain_trace *trace);

/* Functions of tv_chain_kind. Its chains are valid in each step, and about half are wrong. */
const void *tv_make_chain_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);
const tv_plan_spec *tv_generate_chain(tv_ctx *cx, const void *pool, tv_choices *choices);

#endif
