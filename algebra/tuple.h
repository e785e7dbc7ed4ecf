/* Nested tuples: shapes, strides, coordinates and tilers. */
#ifndef TV_ALGEBRA_TUPLE_H
#define TV_ALGEBRA_TUPLE_H

#include "algebra/integer.h"
#include "tvcheck/algebra.h"

/* Values share subtrees, so a few statements could name an enormous one. These bound each tuple and
 * layout as if it were written out, and with that every walk over one. */
#define TV_MAX_NODES 16384
#define TV_MAX_NESTING 64
#define TV_MAX_BASIS_MODES 64 /* of a coordinate that a basis names */

typedef enum { TV_TUPLE_INT, TV_TUPLE_UNDERSCORE, TV_TUPLE_LIST, TV_TUPLE_LAYOUT } tv_tuple_kind;

/* How an integer was written. Operations do not preserve a spelling, and none looks at one. */
typedef enum {
    TV_UNSPELLED, /* not written at all */
    TV_PLAIN,     /* 8: beside a static integer, it is taken for a run-time value */
    TV_STATIC,    /* _8 */
    TV_UNSIGNED   /* 8u: as plain, but C++ would wrap it below 0 */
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

/* One number; but a coordinate, which is a sum of basis strides, becomes the list of its parts. */
const tv_tuple *tv_tuple_of(tv_ctx *cx, tv_int value);

/* The reverse: a list of numbers as the coordinate that adds to a basis stride. */
tv_int tv_tuple_number(tv_ctx *cx, const tv_tuple *t);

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

/* Whether any number in it, or in its layouts, is of one of these kinds: TV_UNKNOWN_INT and so on.
 */
bool tv_tuple_holds(const tv_tuple *t, unsigned kinds);

/* `t` with `map` of each number in that number's place, in its layouts too. */
typedef tv_int tv_int_map(tv_ctx *cx, tv_int a);
const tv_tuple *tv_tuple_map(tv_ctx *cx, const tv_tuple *t, tv_int_map *map);

/* The same values, with no run-time marks. */
const tv_tuple *tv_tuple_static(tv_ctx *cx, const tv_tuple *t);

/* Whether they are written alike, apart from spellings and run-time marks. */
bool tv_tuple_equal(const tv_tuple *a, const tv_tuple *b);

/* The product of the leaves, where a layout counts as its size. `_` is an error. */
tv_int tv_product(tv_ctx *cx, const tv_tuple *t);

/* Fails the context unless a tree of this many nodes and levels is within the limits. */
bool tv_tree_fits(tv_ctx *cx, size_t nodes, size_t depth);

void tv_put_tuple(tv_text *out, const tv_tuple *t);

#endif
