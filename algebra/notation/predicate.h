/* The predicate of copy_if: a comparison of each coordinate of a partitioned identity tensor with
 * one bound. Every thread makes it from its own partition, so it holds the coordinates of all. */
#ifndef TV_ALGEBRA_NOTATION_PREDICATE_H
#define TV_ALGEBRA_NOTATION_PREDICATE_H

#include "algebra/notation/function.h"

/* One integer of the coordinate: origin + threads(thread) + values(value). */
typedef struct {
    const tv_layout *threads, *values;
    tv_int origin, bound;
    bool bounded; /* its bound is not `_` */
} tv_predicate_term;

typedef TV_LIST(tv_predicate_term) tv_predicate_terms;

/* CuTe has three orders on coordinates, and defines four comparisons from the `less` of each. */
typedef enum { TV_ELEMENTWISE, TV_LEXICOGRAPHIC, TV_COLEXICOGRAPHIC } tv_order;

typedef struct {
    tv_order order;
    bool swapped, negated;
} tv_comparison;

typedef struct {
    const char *name; /* "elem_less" */
    tv_comparison comparison;
    bool bound_first;             /* it was called as comparison(bound, coordinates) */
    const tv_tensor *coordinates; /* one thread's */
    const tv_tuple *bound;
    tv_predicate_terms terms; /* one for each integer of `bound` */
} tv_predicate;

extern const tv_class tv_predicate_class;

/* The value of a comparison of which one argument is a tensor. */
const tv_value *tv_call_predicate(tv_ctx *cx, const tv_call *call, tv_comparison comparison);

/* The comparison of a coordinate with a bound, each of which has `count` integers. */
bool tv_predicate_holds(const tv_predicate *predicate, const int64_t *coordinate,
                        const int64_t *bound, size_t count);

/* Part i of a coordinate; 0 if it has no such part. */
tv_int tv_coordinate_part(tv_int a, size_t i);

#endif
