/* tma_load(...) and tma_store(...): one TMA box as a plan. */
#ifndef TV_SIM_PLANS_TMA_COPY_H
#define TV_SIM_PLANS_TMA_COPY_H

#include "traits/tma/tma.h"

extern const tv_function tv_tma_functions[];

/* A spec for this copy, whose text evaluates to it. */
const tv_plan_spec *tv_tma_spec(tv_ctx *cx, const tv_tma *t);

/* The copy of a spec, or NULL if the spec is not one of tma_load, tma_store or a dump. */
const tv_tma *tv_tma_of(const tv_plan_spec *spec);

/* The `lower` of a spec whose parameters are a tv_tma. */
tv_plan *tv_lower_tma_box(tv_ctx *cx, const void *parameters);

/* --- tma_dump.c --- */

/* algebra/notation/pastes/tensor_map.c turns CuTe's dump of a descriptor into a call of this. */
const tv_value *tv_printed_tensor_map(tv_ctx *cx, const tv_call *call);

/* The descriptor of such a call's spec, or NULL. */
const tv_tma *tv_dumped_tma_of(const tv_plan_spec *spec);

#endif
