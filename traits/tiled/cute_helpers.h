/* Small operations from CuTe, and the handling of what CuTe would not compile. */
#ifndef TV_TRAITS_TILED_CUTE_HELPERS_H
#define TV_TRAITS_TILED_CUTE_HELPERS_H

#include "traits/tiled/copy.h"

/* Between these two calls the algebra gives CuTe's result where that breaks a law, and warns. Pass
 * the first call's result to the second as `before`. */
static inline bool tv_begin_as_cute(tv_ctx *cx)
{
    bool before = cx->as_cute;
    cx->as_cute = true;
    return before;
}

static inline const tv_layout *tv_end_as_cute(tv_ctx *cx, bool before, const tv_layout *result)
{
    cx->as_cute = before;
    return result;
}

/* If the algebra has just rejected something that CuTe would not compile, clears that error and
 * returns its message. Otherwise NULL. The context must have had no error before that operation. */
const char *tv_take_compile_error(tv_ctx *cx);

/* Whether CuTe would compile the tiled copy. If not, the context fails with its compile error. */
bool tv_compiles(tv_ctx *cx, const tv_tiled_copy *copy);

static inline tv_int tv_mode_size(tv_ctx *cx, const tv_layout *a, size_t i)
{
    return tv_size(cx, tv_mode_at(cx, a, i));
}

/* tv_mode_size as an int64_t. It fails if the size does not fit. */
static inline int64_t tv_mode_count(tv_ctx *cx, const tv_layout *a, size_t i)
{
    return tv_int_word(cx, tv_mode_size(cx, a, i), "the size of a mode");
}

static inline const tv_layout *tv_compact(tv_ctx *cx, const tv_tuple *shape)
{
    return tv_make_layout(cx, shape, NULL);
}

/* CuTe's a.compose(b, _). */
static inline const tv_layout *tv_compose_first(tv_ctx *cx, const tv_layout *a, const tv_tuple *b)
{
    return tv_composition_by(cx, a, TV_TUPLE(cx, b, tv_tuple_underscore(cx)));
}

/* CuTe's shape(tiler). */
const tv_tuple *tv_tiler_shape(tv_ctx *cx, const tv_tuple *tiler);

/* CuTe's repeat<count>(_), and append<count + 1>(first, _). */
const tv_tuple *tv_underscores(tv_ctx *cx, const tv_tuple *first, size_t count);

/* The modes of `a` where the coordinate has `_`, with the other modes' offset in front. */
const tv_layout *tv_slice_with_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

/* `a` with `map(cx, leaf, data)` in place of each leaf, in order. */
typedef const tv_layout *tv_leaf_map(tv_ctx *cx, const tv_layout *leaf, void *data);
const tv_layout *tv_map_leaves(tv_ctx *cx, const tv_layout *a, tv_leaf_map *map, void *data);

/* `a` with these leaves in place of its own, in order. Each keeps its tv_spelling. */
const tv_layout *tv_with_leaves(tv_ctx *cx, const tv_layout *a, tv_modes leaves);

/* --- op_traits.c --- */

/* Whether the trait was read, and is of this kind. If not, the context fails. */
bool tv_check_trait_kind(tv_ctx *cx, const tv_trait *trait, tv_trait_kind kind);

/* A trait as an expression on one line: its name, or else its layouts. */
const char *tv_trait_text(tv_ctx *cx, const tv_trait *trait);

#endif
