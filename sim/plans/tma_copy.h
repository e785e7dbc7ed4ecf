/* tma_load(...) and tma_store(...): one TMA box as a plan. */
#ifndef TV_SIM_PLANS_TMA_COPY_H
#define TV_SIM_PLANS_TMA_COPY_H

#include "traits/tma/tma.h"

extern const tv_function tv_tma_functions[];

/* A spec for this copy, whose text evaluates to it. */
const tv_plan_spec *tv_tma_spec(tv_ctx *cx, const tv_tma *t);

/* The copy of a spec, or NULL if the spec is not one of tma_load or tma_store. */
const tv_tma *tv_tma_of(const tv_plan_spec *spec);

#endif
