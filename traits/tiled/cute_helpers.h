/* What the files of this folder share. */
#ifndef TV_TRAITS_TILED_CUTE_HELPERS_H
#define TV_TRAITS_TILED_CUTE_HELPERS_H

#include "traits/tiled/copy.h"

/* From here on the algebra gives CuTe's results, and warns. Returns what to pass to tv_end_as_cute.
 */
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

/* If the algebra has just refused what CuTe would not compile, clears that error and returns
 * "`doing`: the error". Otherwise NULL. The context must have been sound before that step. */
const char *tv_take_compile_error(tv_ctx *cx, const char *doing);

/* Whether the copy has its layouts. If it is refused, that becomes the context's error. */
bool tv_compiles(tv_ctx *cx, const tv_tiled_copy *copy);

static inline tv_int tv_mode_size(tv_ctx *cx, const tv_layout *a, size_t i)
{
    return tv_size(cx, tv_mode_at(cx, a, i));
}

/* The same as a word, for messages and counts. */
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

/* The modes of `a` that the coordinate leaves open, with the offset of the others in front. */
const tv_layout *tv_slice_with_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

/* A trait as an expression on one line: its name, or else its layouts. */
const char *tv_trait_text(tv_ctx *cx, const tv_trait *trait);

#endif
