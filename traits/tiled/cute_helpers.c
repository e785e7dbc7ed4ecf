#include "traits/tiled/cute_helpers.h"

#include "algebra/evaluate.h"

const char *tv_take_compile_error(tv_ctx *cx)
{
    return cx->status == TV_INVALID || cx->status == TV_UNSOUND ? tv_take_error(cx).message : NULL;
}

bool tv_compiles(tv_ctx *cx, const tv_tiled_copy *copy)
{
    if (tv_check_argument(cx, copy) && copy->compile_error)
        tv_fail(cx, "%s", copy->compile_error);
    return copy && !tv_failed(cx);
}

const tv_tuple *tv_tiler_shape(tv_ctx *cx, const tv_tuple *tiler)
{
    if (!tiler || tiler->kind != TV_TUPLE_LIST)
        return tiler && tiler->kind == TV_TUPLE_LAYOUT ? tv_shape(cx, tiler->layout) : tiler;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, tiler->count);
    for (size_t i = 0; items && i < tiler->count; i++)
        items[i] = tv_tiler_shape(cx, tiler->items[i]);
    return tv_tuple_list(cx, items, tiler->count);
}

const tv_tuple *tv_underscores(tv_ctx *cx, const tv_tuple *first, size_t count)
{
    count += first != NULL;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = first && !i ? first : tv_tuple_underscore(cx);
    return items && count == 1 ? items[0] : tv_tuple_list(cx, items, count);
}

const tv_layout *tv_slice_with_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    const tv_layout *plain = tv_with_outer(cx, a, NULL), *open = tv_slice(cx, coordinate, plain);
    const tv_tuple *fixed = tv_crd2idx(cx, coordinate, plain);
    if (!a || !fixed)
        return NULL;
    tv_outer outer = a->outer ? *a->outer : (tv_outer){0};
    outer.offset = tv_int_add(cx, outer.offset, fixed->value);
    if (!a->outer && !outer.offset.word)
        return open;
    return tv_with_outer(cx, open, tv_duplicate(cx, &outer, sizeof outer));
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
    tv_layout leaf = *old;
    leaf.leaf = *rest->at++;
    return tv_duplicate(cx, &leaf, sizeof leaf);
}

const tv_layout *tv_with_leaves(tv_ctx *cx, const tv_layout *a, tv_modes leaves)
{
    return tv_map_leaves(cx, a, take_next_leaf, &leaves);
}
