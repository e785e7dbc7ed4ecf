#include "algebra/layout.h"

const tv_layout *tv_leaf(tv_ctx *cx, tv_int shape, tv_int stride)
{
    return TV_MAKE(cx, tv_layout, .leaf = {shape, stride}, .leaves = 1, .nodes = 1,
                   .kinds = (uint8_t)(tv_int_kinds(shape) | tv_int_kinds(stride)));
}

const tv_layout *tv_layout_list(tv_ctx *cx, const tv_layout *const *modes, size_t count)
{
    size_t nodes = 1, leaves = 0, depth = 1;
    uint8_t kinds = 0;
    for (size_t i = 0; i < count; i++) {
        if (!tv_check_argument(cx, modes) || !tv_check_argument(cx, modes[i]))
            return NULL;
        if (modes[i]->outer)
            return tv_fail(cx, "the swizzled layout %s cannot be a mode of another layout",
                           tv_layout_text(cx, modes[i]));
        nodes += modes[i]->nodes;
        leaves += modes[i]->leaves;
        kinds |= modes[i]->kinds;
        depth = modes[i]->depth >= depth ? modes[i]->depth + 1U : depth;
    }
    if (!tv_tree_fits(cx, nodes, depth))
        return NULL;
    return TV_MAKE(cx, tv_layout, .modes = tv_duplicate(cx, modes, count * sizeof *modes),
                   .count = count, .depth = (uint16_t)depth, .leaves = (uint16_t)leaves,
                   .nodes = (uint16_t)nodes, .kinds = kinds);
}

const tv_layout *tv_layout_of(tv_ctx *cx, const tv_mode *modes, size_t count)
{
    if (count <= 1)
        return count ? tv_leaf(cx, modes->shape, modes->stride) : tv_leaf64(cx, 1, 0);
    const tv_layout **leaves = TV_ARRAY(cx, const tv_layout *, count);
    for (size_t i = 0; leaves && i < count; i++)
        leaves[i] = tv_leaf(cx, modes[i].shape, modes[i].stride);
    return tv_layout_list(cx, leaves, count);
}

static const tv_layout *spelled_leaf(tv_ctx *cx, tv_mode leaf, unsigned shape, unsigned stride)
{
    return TV_MAKE(cx, tv_layout, .leaf = leaf, .leaves = 1, .nodes = 1,
                   .kinds = (uint8_t)(tv_int_kinds(leaf.shape) | tv_int_kinds(leaf.stride)),
                   .shape_spelling = shape & 15, .stride_spelling = stride & 15);
}

/* `next` is the compact stride, used where `stride` is NULL. */
static const tv_layout *layout_of_tuples(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *stride,
                                         tv_int *next)
{
    if (stride && (stride->kind != shape->kind || tv_tuple_rank(stride) != tv_tuple_rank(shape)))
        return tv_fail_with(cx, TV_E_INCONGRUENT, TV_NOWHERE,
                            "the shape %s and the stride %s do not nest alike",
                            tv_tuple_text(cx, shape), tv_tuple_text(cx, stride));
    if (shape->kind == TV_TUPLE_LIST) {
        const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, shape->count);
        for (size_t i = 0; modes && i < shape->count; i++)
            modes[i] =
                layout_of_tuples(cx, shape->items[i], stride ? stride->items[i] : NULL, next);
        return tv_layout_list(cx, modes, shape->count);
    }
    if (shape->kind != TV_TUPLE_INT || tv_int_has(shape->value, TV_BASIS_INT))
        return tv_fail(cx, "a shape holds integers, not %s", tv_tuple_text(cx, shape));
    if (tv_int_sign(shape->value) < 1)
        return tv_fail(cx, "a shape's sizes must be at least 1, but one is %s",
                       tv_tuple_text(cx, shape));
    if (stride && tv_int_form_of(stride->value) == TV_FORM_FRACTION)
        return tv_fail(cx, "a fraction is a stride only as the scale of a basis, as in %s@0",
                       tv_tuple_text(cx, stride));

    tv_mode leaf = {shape->value, tv_int_is_constant(shape->value, 1) ? tv_int_of(0) : *next};
    if (stride)
        leaf.stride = stride->value;
    else
        *next = tv_int_mul(cx, *next, shape->value);
    return spelled_leaf(cx, leaf, shape->spelling, stride ? stride->spelling : TV_UNSPELLED);
}

const tv_layout *tv_make_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *stride)
{
    tv_int next = tv_int_of(1);
    return tv_check_argument(cx, shape) ? layout_of_tuples(cx, shape, stride, &next) : NULL;
}

/* `path` is the basis of the place where `shape` stands, with its outermost mode innermost. */
static const tv_tuple *basis_like(tv_ctx *cx, const tv_tuple *shape, tv_int path)
{
    if (shape->kind != TV_TUPLE_LIST) {
        tv_int basis = tv_int_of(1);
        for (; tv_int_form_of(path) == TV_FORM_BASIS; path = path.detail->parts[0])
            basis = tv_int_basis(cx, basis, path.detail->mode);
        return tv_tuple_of(cx, basis);
    }
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, shape->count);
    for (size_t i = 0; items && i < shape->count; i++)
        items[i] = basis_like(cx, shape->items[i], tv_int_basis(cx, path, i));
    return tv_tuple_list(cx, items, shape->count);
}

const tv_tuple *tv_basis_like(tv_ctx *cx, const tv_tuple *shape)
{
    return tv_check_argument(cx, shape) ? basis_like(cx, shape, tv_int_of(1)) : NULL;
}

const tv_layout *tv_make_identity_layout(tv_ctx *cx, const tv_tuple *shape)
{
    return tv_make_layout(cx, shape, tv_basis_like(cx, shape));
}

const tv_layout *tv_with_outer(tv_ctx *cx, const tv_layout *a, const tv_outer *outer)
{
    if (!tv_check_argument(cx, a))
        return NULL;
    if (a->outer == outer)
        return a;
    tv_layout *copy = tv_duplicate(cx, a, sizeof *a);
    if (copy)
        copy->outer = outer;
    return copy;
}

size_t tv_rank(const tv_layout *a)
{
    return !a ? 0 : a->depth ? a->count : 1;
}

/* A mode of a swizzled layout keeps the swizzle, as in CuTe. */
const tv_layout *tv_mode_at(tv_ctx *cx, const tv_layout *a, size_t i)
{
    if (!tv_check_argument(cx, a))
        return NULL;
    if (i >= tv_rank(a))
        return tv_fail(cx, "%s has no mode %zu: its rank is %zu", tv_layout_text(cx, a), i,
                       tv_rank(a));
    return a->depth ? tv_with_outer(cx, a->modes[i], a->outer) : a;
}

static const tv_tuple *shape_or_stride(tv_ctx *cx, const tv_layout *a, bool stride)
{
    if (!a->depth)
        return TV_MAKE(cx, tv_tuple, .kind = TV_TUPLE_INT, .nodes = 1,
                       .value = stride ? a->leaf.stride : a->leaf.shape,
                       .spelling = (tv_spelling)(stride ? a->stride_spelling : a->shape_spelling));
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, a->count);
    for (size_t i = 0; items && i < a->count; i++)
        items[i] = shape_or_stride(cx, a->modes[i], stride);
    return tv_tuple_list(cx, items, a->count);
}

const tv_tuple *tv_shape(tv_ctx *cx, const tv_layout *a)
{
    return tv_check_argument(cx, a) ? shape_or_stride(cx, a, false) : NULL;
}

const tv_tuple *tv_stride(tv_ctx *cx, const tv_layout *a)
{
    if (a && a->outer)
        return tv_fail(cx, "the swizzled layout %s has no stride", tv_layout_text(cx, a));
    return tv_check_argument(cx, a) ? shape_or_stride(cx, a, true) : NULL;
}

static tv_mode *collect(const tv_layout *a, tv_mode *out)
{
    if (!a->depth) {
        *out = a->leaf;
        return out + 1;
    }
    for (size_t i = 0; i < a->count; i++)
        out = collect(a->modes[i], out);
    return out;
}

tv_modes tv_leaves(tv_ctx *cx, const tv_layout *a)
{
    tv_mode *at = tv_check_argument(cx, a) ? tv_alloc_raw(cx, a->leaves * sizeof *at) : NULL;
    return (tv_modes){at, at ? (size_t)(collect(a, at) - at) : 0};
}

const tv_layout *tv_map_leaves(tv_ctx *cx, const tv_layout *a, tv_leaf_map *map, void *data)
{
    if (!tv_check_argument(cx, a))
        return NULL;
    if (!a->depth)
        return tv_with_outer(cx, map(cx, a, data), a->outer);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, a->count);
    for (size_t i = 0; modes && i < a->count; i++)
        modes[i] = tv_map_leaves(cx, a->modes[i], map, data);
    return tv_with_outer(cx, tv_layout_list(cx, modes, a->count), a->outer);
}

static const tv_layout *take_next_leaf(tv_ctx *cx, const tv_layout *old, void *data)
{
    tv_modes *rest = data;
    return spelled_leaf(cx, *rest->at++, old->shape_spelling, old->stride_spelling);
}

const tv_layout *tv_with_leaves(tv_ctx *cx, const tv_layout *a, tv_modes leaves)
{
    return tv_map_leaves(cx, a, take_next_leaf, &leaves);
}

static const tv_layout *map_numbers(tv_ctx *cx, const tv_layout *a, void *data)
{
    tv_int_map *map = *(tv_int_map **)data;
    return tv_leaf(cx, map(cx, a->leaf.shape), map(cx, a->leaf.stride));
}

const tv_layout *tv_layout_map(tv_ctx *cx, const tv_layout *a, tv_int_map *map)
{
    const tv_layout *r = tv_map_leaves(cx, a, map_numbers, &map);
    if (!r || !r->outer)
        return r;
    tv_outer outer = *r->outer;
    outer.offset = map(cx, outer.offset);
    return tv_with_outer(cx, r, tv_duplicate(cx, &outer, sizeof outer));
}

const tv_layout *tv_layout_static(tv_ctx *cx, const tv_layout *a)
{
    return tv_layout_holds(a, TV_RUNTIME_INT) ? tv_layout_map(cx, a, tv_int_static) : a;
}

bool tv_require_integers(tv_ctx *cx, const tv_layout *a, const char *user)
{
    if (tv_layout_holds(a, TV_SYMBOLIC_INT))
        tv_fail(cx, "%s needs known integers, but %s has %s", user, tv_layout_text(cx, a),
                tv_layout_holds(a, TV_BASIS_INT) ? "basis strides" : "an unknown '?'");
    return tv_check_argument(cx, a);
}

/* Whether `next` continues `last`, as far as CuTe's types can tell. */
static bool continues(tv_ctx *cx, tv_mode last, tv_mode next)
{
    tv_int end = tv_int_mul(cx, last.shape, last.stride);
    return tv_int_eq(end, next.stride) && tv_int_is_static(end) && tv_int_is_static(next.stride) &&
           tv_int_is_static(next.shape) && tv_int_is_known(last.shape);
}

size_t tv_merge_modes(tv_ctx *cx, tv_mode *modes, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        tv_mode *last = kept ? &modes[kept - 1] : NULL;
        if (tv_int_is_constant(modes[i].shape, 1))
            continue;
        if (last && continues(cx, *last, modes[i]))
            last->shape = tv_int_mul(cx, last->shape, modes[i].shape);
        else
            modes[kept++] = modes[i];
    }
    return kept;
}

tv_modes tv_merged_leaves(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    return (tv_modes){leaves.at, tv_merge_modes(cx, leaves.at, leaves.count)};
}

tv_int tv_size(tv_ctx *cx, const tv_layout *a)
{
    tv_int size = tv_int_of(1);
    if (!tv_check_argument(cx, a))
        return size;
    if (!a->depth)
        return a->leaf.shape;
    for (size_t i = 0; i < a->count; i++)
        size = tv_int_mul(cx, size, tv_size(cx, a->modes[i]));
    return size;
}

bool tv_outer_equal(const tv_outer *a, const tv_outer *b)
{
    if (!a || !b)
        return a == b;
    return a->swizzle.bits == b->swizzle.bits && a->swizzle.base == b->swizzle.base &&
           a->swizzle.shift == b->swizzle.shift && tv_int_alike(a->offset, b->offset);
}

bool tv_layout_equal(const tv_layout *a, const tv_layout *b)
{
    if (!a || !b || a->depth != b->depth || tv_rank(a) != tv_rank(b) ||
        !tv_outer_equal(a->outer, b->outer))
        return false;
    if (!a->depth)
        return tv_int_alike(a->leaf.shape, b->leaf.shape) &&
               tv_int_alike(a->leaf.stride, b->leaf.stride);
    for (size_t i = 0; i < a->count; i++)
        if (!tv_layout_equal(a->modes[i], b->modes[i]))
            return false;
    return true;
}

bool tv_layout_has_spelling(const tv_layout *a, tv_spelling spelling)
{
    if (!a || !a->depth)
        return a && (a->shape_spelling == spelling || a->stride_spelling == spelling);
    for (size_t i = 0; i < a->count; i++)
        if (tv_layout_has_spelling(a->modes[i], spelling))
            return true;
    return false;
}
