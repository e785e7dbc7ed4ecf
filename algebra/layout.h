/* Layouts as trees, and their flat form as a list of leaves. */
#ifndef TV_ALGEBRA_LAYOUT_H
#define TV_ALGEBRA_LAYOUT_H

#include "algebra/tuple.h"

/* CuTe's Swizzle<bits,base,shift>: XORs the `bits` bits at `base + shift` into those at `base`.
 * A negative shift moves them the other way. */
typedef struct {
    int bits, base, shift;
} tv_swizzle;

/* What a swizzled layout applies to its inner layout's value: first the offset, then the swizzle.
 */
typedef struct {
    tv_swizzle swizzle;
    tv_int offset;
    /* If not 0, this stands for a pointer to elements of so many bits, whose bytes the swizzle acts
     * on: CuTe's smem_ptr_flag_bits. The swizzle here is still in elements. */
    int pointer_bits;
    uint32_t runtime_bits; /* those of the offset that CuTe's types do not know: its MixedBits */
} tv_outer;

/* A leaf `shape:stride`. */
typedef struct {
    tv_int shape, stride;
} tv_mode;

struct tv_layout {
    union {
        tv_mode leaf; /* where depth == 0 */
        struct {
            const tv_layout *const *modes;
            size_t count;
        };
    };
    const tv_outer *outer; /* NULL unless swizzled; only ever at the root */
    uint16_t depth, leaves, nodes;
    uint8_t kinds; /* TV_RUNTIME_INT and so on, of all its leaves */
    uint8_t shape_spelling : 4, stride_spelling : 4; /* a leaf's tv_spelling */
};

typedef struct {
    tv_mode *at;
    size_t count;
} tv_modes;

/* Checks an operation's argument. False if the context has failed; a NULL argument fails it. */
static inline bool tv_check_argument(tv_ctx *cx, const void *argument)
{
    if (!argument)
        tv_fail(cx, "an argument is NULL");
    return argument && !tv_failed(cx);
}

/* Whether any of its numbers is of one of these kinds: TV_UNKNOWN_INT and so on. */
static inline bool tv_layout_holds(const tv_layout *a, unsigned kinds)
{
    return a && (a->kinds & kinds || (a->outer && tv_int_has(a->outer->offset, kinds)));
}

/* Fails the context if `a` has an unknown or a basis stride, saying that `user` cannot take it. */
bool tv_require_integers(tv_ctx *cx, const tv_layout *a, const char *user);

/* A leaf's value at its last coordinate. */
static inline tv_int tv_mode_span(tv_ctx *cx, tv_mode mode)
{
    return tv_int_mul(cx, tv_int_sub(cx, mode.shape, tv_int_of(1)), mode.stride);
}

/* Unlike tv_make_layout, these two accept any size, as CuTe's own intermediate results need. */
const tv_layout *tv_leaf(tv_ctx *cx, tv_int shape, tv_int stride);

/* No modes gives 1:0, one gives a leaf, and more give a flat list. */
const tv_layout *tv_layout_of(tv_ctx *cx, const tv_mode *modes, size_t count);

static inline const tv_layout *tv_leaf64(tv_ctx *cx, int64_t shape, int64_t stride)
{
    return tv_leaf(cx, tv_int_of(shape), tv_int_of(stride));
}

static inline const tv_layout *tv_compact(tv_ctx *cx, const tv_tuple *shape)
{
    return tv_make_layout(cx, shape, NULL);
}

/* TV_LAYOUT(cx, a, b) is CuTe's make_layout(a, b). */
#define TV_LAYOUT(cx, ...)                                 \
    tv_layout_list(cx, (const tv_layout *[]){__VA_ARGS__}, \
                   sizeof((const tv_layout *[]){__VA_ARGS__}) / sizeof(const tv_layout *))

/* The leaves in order, as a fresh array that the caller may change; empty on failure or NULL.
 * A swizzle is not looked at. */
tv_modes tv_leaves(tv_ctx *cx, const tv_layout *a);

/* The same, without the sizes of 1, and with (s,t):(d,s*d) merged into s*t:d. As in CuTe,
 * only static integers are dropped or merged. */
tv_modes tv_merged_leaves(tv_ctx *cx, const tv_layout *a);

/* Merges modes likewise in place, and returns how many are left. */
size_t tv_merge_modes(tv_ctx *cx, tv_mode *modes, size_t count);

/* `a` with `map(cx, leaf, data)` in place of each leaf, in order. */
typedef const tv_layout *tv_leaf_map(tv_ctx *cx, const tv_layout *leaf, void *data);
const tv_layout *tv_map_leaves(tv_ctx *cx, const tv_layout *a, tv_leaf_map *map, void *data);

/* `a` with `map` of each size, stride and offset in its place. */
const tv_layout *tv_layout_map(tv_ctx *cx, const tv_layout *a, tv_int_map *map);

/* The same values with no run-time marks, so that operations treat every one as static. Code that
 * enumerates a layout, or that wants what is true rather than what CuTe sees, starts here. */
const tv_layout *tv_layout_static(tv_ctx *cx, const tv_layout *a);

/* `a` with these leaves in place of its own, in order. Each keeps its tv_spelling. */
const tv_layout *tv_with_leaves(tv_ctx *cx, const tv_layout *a, tv_modes leaves);

/* `a` under `outer`, whatever it had before. `outer` may be NULL. */
const tv_layout *tv_with_outer(tv_ctx *cx, const tv_layout *a, const tv_outer *outer);

/* The plain layout inside a swizzle. */
static inline const tv_layout *tv_inner(tv_ctx *cx, const tv_layout *a)
{
    return !tv_check_argument(cx, a) ? NULL : a->outer ? tv_with_outer(cx, a, NULL) : a;
}

/* CuTe's make_basis_like: (4,(2,3)) gives (1@0,(1@0@1,1@1@1)). */
const tv_tuple *tv_basis_like(tv_ctx *cx, const tv_tuple *shape);

/* The modes of `a` where the coordinate has `_`, with the other modes' offset in front. */
const tv_layout *tv_slice_with_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a);

tv_int tv_size(tv_ctx *cx, const tv_layout *a);

static inline tv_int tv_mode_size(tv_ctx *cx, const tv_layout *a, size_t i)
{
    return tv_size(cx, tv_mode_at(cx, a, i));
}

/* tv_mode_size as an int64_t. It fails if the size does not fit. */
static inline int64_t tv_mode_count(tv_ctx *cx, const tv_layout *a, size_t i)
{
    return tv_int_word(cx, tv_mode_size(cx, a, i), "the size of a mode");
}

/* Whether they are written alike. For equal functions see tv_same_function. */
bool tv_layout_equal(const tv_layout *a, const tv_layout *b);
bool tv_outer_equal(const tv_outer *a, const tv_outer *b);

/* Whether a leaf's shape or stride was written this way. */
bool tv_layout_has_spelling(const tv_layout *a, tv_spelling spelling);

void tv_put_layout(tv_text *out, const tv_layout *a);
void tv_put_swizzle(tv_text *out, tv_swizzle swizzle);

/* As CuTe prints it, with its static integers marked: (_4,_8):(_1,4). */
const char *tv_layout_typed_text(tv_ctx *cx, const tv_layout *a);
const char *tv_tuple_typed_text(tv_ctx *cx, const tv_tuple *t);

/* As a C++ type to paste: Layout<Shape<_4,_8>,Stride<_8,_1>>. */
const char *tv_layout_cxx(tv_ctx *cx, const tv_layout *a);

#endif
