/* The model of a tiled TMA copy. Its descriptor decides where the elements go, so it gives offsets
 * for one copy, and no placement for the instruction. They count elements, in the box's order. */
#ifndef TV_SIM_MODELS_TMA_H
#define TV_SIM_MODELS_TMA_H

#include "traits/tma/tma.h"

/* The feature of the copy that the model does not cover ("a packed type"), or NULL. The other
 * functions take only copies that it covers, and that are within their limits. */
const char *tv_tma_unmodelled(const tv_tma *t);

typedef struct {
    const int64_t *touched;     /* TV_GUARDED_OFF for an element that is not loaded or stored */
    const int64_t *inside;      /* the same, but also for one that lies past the tensor's edge */
    int64_t untouched, overrun; /* the elements that are off in both, and only in `inside` */
} tv_tma_global_offsets;

tv_tma_global_offsets tv_tma_in_global(tv_ctx *cx, const tv_tma *t);

/* From the start of the buffer. */
const int64_t *tv_tma_in_shared(tv_ctx *cx, const tv_tma *t);

#endif
