/* A copy becomes a plan in two stages. Partitioning is algebra: it costs the same at any size, and
 * finds every compile error. Lowering then enumerates the partition, in linear time. */
#ifndef TV_TRAITS_TILED_PARTITION_H
#define TV_TRAITS_TILED_PARTITION_H

#include "traits/tiled/copy.h"

/* One end of a partitioned copy. */
typedef struct {
    const tv_layout *tensor;  /* with a number for each unknown stride; compact, for registers */
    const tv_layout *offsets; /* (thread, value) -> offset, with the values in the order issued */
    int64_t width;            /* values in one instruction */

    /* `identity` encodes a coordinate of the tensor as a number, and `coordinates` maps (thread,
     * value) to that number. If `in_bounds`, the number is an index of the tensor. Otherwise a
     * coordinate may exceed its mode's size. */
    const tv_layout *coordinates, *identity;
    bool in_bounds;
} tv_partitioned_tensor;

typedef struct {
    int64_t threads;
    tv_instruction instruction;
    int64_t static_width;          /* as in tv_side */
    tv_partitioned_tensor ends[2]; /* by tv_end */
    const char *compile_error;
    tv_strings remarks;
} tv_partition;

tv_partition tv_partition_copy(tv_ctx *cx, const tv_copy *copy);

/* For an auto-vectorizing atom, finds the vector that CuTe would use, and reorders the values. */
void tv_vectorize(tv_ctx *cx, const tv_copy *copy, tv_partition *partition);

/* The `lower` of a spec whose parameters are a tv_copy. */
tv_plan *tv_lower_copy(tv_ctx *cx, const void *parameters);

#endif
