/* copy(TMA_COPY, ...): all the boxes of a tile, as CuTe issues them, as a plan. */
#ifndef TV_SIM_PLANS_TMA_TILE_H
#define TV_SIM_PLANS_TMA_TILE_H

#include "traits/tma/copy.h"

/* Each side's `coordinates` give the element that its tensor has at the slot's offset. The offsets
 * in shared memory are the model's, whatever the buffer's layout says. */
const tv_plan_spec *tv_tma_copy_spec(tv_ctx *cx, const tv_tma_copy *copy);

/* The copy of a spec, or NULL if the spec is of another kind. */
const tv_tma_copy *tv_tma_copy_of(const tv_plan_spec *spec);

/* --- tma_tile_arguments.c --- */

/* The positions of copy's parameters. */
enum { TV_COPY_TILED_COPY, TV_COPY_SRC, TV_COPY_DST, TV_COPY_THREADS };
enum { TV_COPY_AT = TV_COPY_THREADS + 1, TV_COPY_ORIGIN, TV_COPY_STAGE };

/* The plan of a call of copy. NULL, with no error, if its first argument is no TMA copy. */
const tv_value *tv_read_tma_copy(tv_ctx *cx, const tv_call *call);

#endif
