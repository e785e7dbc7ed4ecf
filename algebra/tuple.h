/* Nested tuples: shapes, strides, coordinates and tilers. */
#ifndef TV_ALGEBRA_TUPLE_H
#define TV_ALGEBRA_TUPLE_H

#include "algebra/integer.h"
#include "tvcheck/algebra.h"

/* Values share subtrees, so a few statements could name an enormous one. These bound each tuple and
 * layout as if it were written out, and with that every walk over one. */
#define TV_MAX_NODES 16384
#define TV_MAX_NESTING 64

typedef enum { TV_TUPLE_INT, TV_TUPLE_UNDERSCORE, TV_TUPLE_LIST, TV_TUPLE_LAYOUT } tv_tuple_kind;

/* How an integer was written. A spelling changes no result, and operations do not preserve it. */
typedef enum {
    TV_PLAIN,    /* 8 */
    TV_STATIC,   /* _8 */
    TV_RUNTIME,  /* 8, in a layout that also has static integers */
    TV_UNSIGNED, /* 8u: as plain, but C++ would wrap it below 0 */
    TV_UNKNOWN   /* ?{div=8}: the value held is a divisor of the true one */
} tv_spelling;

struct tv_tuple {
    tv_tuple_kind kind;
    tv_spelling spelling;
    uint32_t nodes, depth;
    union {
        tv_int value;
        const tv_layout *layout;
        struct {
            const tv_tuple *const *items;
            size_t count;
        };
    };
};

const tv_tuple *tv_tuple_of(tv_ctx *cx, tv_int value);
const tv_tuple *tv_tuple_of_words(tv_ctx *cx, const int64_t *words, size_t count);

/* TV_TUPLE(cx, a, b) is the list (a,b). */
#define TV_TUPLE(cx, ...)                                \
    tv_tuple_list(cx, (const tv_tuple *[]){__VA_ARGS__}, \
                  sizeof((const tv_tuple *[]){__VA_ARGS__}) / sizeof(const tv_tuple *))

/* CuTe's repeat<count>(_), and append<count + 1>(first, _). */
const tv_tuple *tv_underscores(tv_ctx *cx, const tv_tuple *first, size_t count);

/* CuTe's shape(tiler). */
const tv_tuple *tv_tiler_shape(tv_ctx *cx, const tv_tuple *tiler);

/* Whether any leaf is of this kind; and whether any integer was written this way. */
bool tv_tuple_has(const tv_tuple *t, tv_tuple_kind kind);
bool tv_tuple_has_spelling(const tv_tuple *t, tv_spelling spelling);

/* The product of the leaves, where a layout counts as its size. `_` is an error. */
tv_int tv_product(tv_ctx *cx, const tv_tuple *t);

/* Fails the context unless a tree of this many nodes and levels is within the limits. */
bool tv_tree_fits(tv_ctx *cx, size_t nodes, size_t depth);

void tv_put_tuple(tv_text *out, const tv_tuple *t);

#endif
