/* A copy becomes a plan in two stages. Partitioning is algebra: it costs the same at any size, and
 * finds every compile error. Lowering then enumerates the partition, in linear time. */
#ifndef TV_TRAITS_TILED_PARTITION_H
#define TV_TRAITS_TILED_PARTITION_H

#include "traits/tiled/copy_case.h"

/* One end of a partitioned copy. */
typedef struct {
    const tv_layout *tensor;  /* in static integers; compact, for registers */
    const tv_layout *offsets; /* (thread, value) -> offset, with the values in the order issued */
    int64_t width;            /* values in one instruction */

    /* `identity` encodes a coordinate of the tensor as a number, and `coordinates` maps (thread,
     * value) to that number. If `in_bounds`, the number is an index of the tensor. Otherwise a
     * coordinate may exceed its mode's size. */
    const tv_layout *coordinates, *identity;
    bool in_bounds;
} tv_partitioned_tensor;

typedef struct {
    tv_copy_case of;
    int64_t threads, steps;
    tv_instruction instruction;
    int64_t static_width;          /* as in tv_side */
    tv_partitioned_tensor ends[2]; /* by tv_end */
    const tv_layout *kept;         /* the values that CuTe copies, if it skips some; or NULL */
    int op_bits; /* if not 0, an op of so many bits is issued for each single, narrower element */
    const char *compile_error;
    tv_strings remarks;
} tv_partition;

tv_partition tv_partition_copy(tv_ctx *cx, const tv_copy *given);

/* Of a (thread, value) layout, the values that `values` lists. */
const tv_layout *tv_select_values(tv_ctx *cx, const tv_layout *a, const tv_layout *values);

/* a(0), ..., a(count - 1), without a's swizzle. `count` may exceed its size. */
const int64_t *tv_first_values(tv_ctx *cx, const tv_layout *a, int64_t count);

/* Fails the context if offsets that span so many elements are past the limit of a plan. */
void tv_check_span(tv_ctx *cx, tv_int span);

/* --- vectorize.c, for an auto-vectorizing atom --- */

/* Why CuTe would not compile the copy, or NULL. */
const char *tv_auto_vector_error(tv_ctx *cx, const tv_copy *copy);

/* Finds the vector that CuTe would use, and reorders the values. */
void tv_vectorize(tv_ctx *cx, tv_partition *partition);

/* --- lower_copy.c --- */

/* NULL if the context has failed. */
tv_plan *tv_lower_partition(tv_ctx *cx, const tv_partition *partition);

/* --- guards.c --- */

/* A coordinate of each access's first element: starts[thread] + steps[step]. */
typedef struct {
    const int64_t *starts, *steps;
} tv_access_coordinates;

/* Along an edge of the tensor at this end, counted from the edge's origin. */
tv_access_coordinates tv_coordinates_along(tv_ctx *cx, const tv_partition *p, tv_end end,
                                           const tv_edge *edge);

/* For each access, by thread and then by step, whether it is guarded off. NULL, with an error in
 * the plan, if the guard would not compile or cannot be issued. */
const bool *tv_evaluate_guards(tv_ctx *cx, const tv_partition *p, tv_plan *plan);

/* Marks as not wanted the elements of the tensor at `end` that are outside the edges of `of`. */
void tv_drop_outside(tv_ctx *cx, const tv_partition *p, tv_end end, tv_end of, int64_t *wanted);

/* --- aliases.c --- */

/* The side's `distinct`. */
const tv_side *tv_distinct_side(tv_ctx *cx, const tv_partition *p, const tv_plan *plan, tv_end end);

#endif
