/* copy(...) and copy_if(...) as plans. */
#ifndef TV_SIM_PLANS_TILED_COPY_H
#define TV_SIM_PLANS_TILED_COPY_H

#include "traits/tiled/copy.h"

/* copy, copy_if and copy_aligned. */
extern const tv_function tv_copy_functions[];

/* The spec of the copy's plan. Nothing is enumerated until tv_lower. */
const tv_plan_spec *tv_copy_spec(tv_ctx *cx, const tv_copy *copy);

/* The copy of a spec, or NULL if the spec is not one of copy(...). */
const tv_copy *tv_copy_of(const tv_plan_spec *spec);

#endif
