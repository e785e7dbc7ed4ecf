/* Seeded random calls of the operations, for the tests of their laws and against CuTe. */
#ifndef TV_TESTS_ALGEBRA_CALLS_H
#define TV_TESTS_ALGEBRA_CALLS_H

#include "algebra/evaluate.h"
#include "tests/support/support.h"

/* At most `most` indices. It is biased towards nesting strides, with some gaps, overlaps, zeros and
 * signs.
 */
const tv_layout *random_layout(tv_ctx *cx, tv_random *r, int64_t most);

/* The same under a small swizzle, with an offset if `with_offset`. */
const tv_layout *random_swizzled(tv_ctx *cx, tv_random *r, int64_t most, bool with_offset);

/* a(i) and size(a), by code that the library does not share. */
int64_t value_at(const tv_layout *a, int64_t i);
int64_t size_of(const tv_layout *a);

typedef struct operation operation;

typedef struct {
    const operation *op;
    const tv_layout *a, *b;
    const tv_tuple *t, *u;
} call;

/* `arguments` has a letter for each, in order:
 *   a, b  layouts               A, B  layouts that may be swizzled
 *   T     a by-mode tiler       L     b as a tiler       S  a shape      c  a slice's coordinate
 *   n     a small factor        m     a second one       M  a cotarget   O  a shape and its order
 *   P     a shape that a's modes divide, and an order */
struct operation {
    const char *name, *arguments;
    const tv_layout *(*unary)(tv_ctx *, const tv_layout *);
    const tv_layout *(*binary)(tv_ctx *, const tv_layout *, const tv_layout *);
    const tv_layout *(*tiled)(tv_ctx *, const tv_layout *, const tv_tuple *);
    const tv_layout *(*scaled)(tv_ctx *, const tv_tuple *, const tv_layout *);
    const tv_layout *(*other)(tv_ctx *, const call *);
};

extern const operation operations[];
extern const size_t operation_count;

const operation *operation_named(const char *name, const char *arguments);
call random_call(tv_ctx *cx, const operation *op, uint64_t seed);

/* The call with `change` of each size and stride of its layouts, and of each size in its shape or
 * tiler. `is_size` says which it is. Factors, orders and coordinates stay as they are. */
typedef tv_int number_change(tv_ctx *cx, tv_int number, bool is_size, void *data);
call changed_call(tv_ctx *cx, call c, number_change *change, void *data);

/* The call with about a third of those numbers marked as run-time values. */
call runtime_call(tv_ctx *cx, const operation *op, uint64_t seed);

/* The layout with each stride times one of 1@0@0, 1@1@0 and 1@1; or, if `flat`, 1@0 and 1@1. */
const tv_layout *with_random_bases(tv_ctx *cx, tv_random *r, const tv_layout *a, bool flat);

const tv_layout *run_call(tv_ctx *cx, const call *c);
const char *call_text(tv_ctx *cx, const call *c);

#endif
