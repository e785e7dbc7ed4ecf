/* A copy becomes a plan in two stages. Partitioning is algebra: it costs the same at any size, and
 * meets all that CuTe would refuse. Lowering then writes the partition out, in linear time. */
#ifndef TV_TRAITS_TILED_PARTITION_H
#define TV_TRAITS_TILED_PARTITION_H

#include "traits/tiled/cute_helpers.h"

/* One end of a partitioned copy. */
typedef struct {
    const tv_layout *tensor;  /* with a number for each unknown stride; compact, for registers */
    const tv_layout *offsets; /* (thread, value) -> offset, with the values in the order issued */
    int64_t width;            /* values in one instruction */

    /* (thread, value) -> the sum over the modes of coordinate times the stride in `grid`. If
     * `inside`, that is an index of the tensor. Otherwise a coordinate may pass its mode's size. */
    const tv_layout *places, *grid;
    bool inside;
} tv_share;

typedef struct {
    int64_t threads;
    tv_instruction instruction;
    int64_t static_width; /* as in tv_side */
    tv_share ends[2];     /* by tv_end */
    const char *compile_error;
    tv_strings remarks;
} tv_partition;

tv_partition tv_partition_copy(tv_ctx *cx, const tv_copy *copy);

/* For an auto-vectorizing atom, finds the vector that CuTe would use, and reorders the values. */
void tv_vectorize(tv_ctx *cx, const tv_copy *copy, tv_partition *partition);

/* `a` with `stride(cx, leaf, data)` as the stride of each leaf, and no marks. */
const tv_layout *tv_restride(tv_ctx *cx, const tv_layout *a,
                             tv_int (*stride)(tv_ctx *cx, const tv_layout *leaf, void *data),
                             void *data);

/* The `lower` of a spec whose parameters are a tv_copy. */
tv_plan *tv_lower_copy(tv_ctx *cx, const void *parameters);

#endif
