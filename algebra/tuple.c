#include "algebra/tuple.h"

#include "algebra/layout.h"

bool tv_tree_fits(tv_ctx *cx, size_t nodes, size_t depth)
{
    if (nodes > TV_MAX_NODES)
        tv_exceed(cx, "a tuple or layout has more than the limit of %d parts", TV_MAX_NODES);
    if (depth > TV_MAX_NESTING)
        tv_exceed(cx, "a tuple or layout nests deeper than the limit of %d levels", TV_MAX_NESTING);
    return !tv_failed(cx);
}

const tv_tuple *tv_tuple_of(tv_ctx *cx, tv_int value)
{
    if (tv_int_form_of(value) != TV_FORM_COORDINATE)
        return TV_MAKE(cx, tv_tuple, .kind = TV_TUPLE_INT, .nodes = 1, .value = value);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, value.detail->count);
    for (size_t i = 0; items && i < value.detail->count; i++)
        items[i] = tv_tuple_of(cx, value.detail->parts[i]);
    return tv_tuple_list(cx, items, value.detail->count);
}

tv_int tv_tuple_number(tv_ctx *cx, const tv_tuple *t)
{
    if (!tv_check_argument(cx, t))
        return tv_int_of(1);
    if (t->kind == TV_TUPLE_INT)
        return t->value;
    if (t->kind != TV_TUPLE_LIST) {
        tv_fail(cx, "a coordinate holds numbers, not %s", tv_tuple_text(cx, t));
        return tv_int_of(1);
    }
    tv_int *parts = TV_ARRAY(cx, tv_int, t->count);
    for (size_t i = 0; parts && i < t->count; i++)
        parts[i] = tv_tuple_number(cx, t->items[i]);
    return tv_int_coordinate(cx, parts, t->count);
}

const tv_tuple *tv_tuple_int64(tv_ctx *cx, int64_t value)
{
    return tv_tuple_of(cx, tv_int_of(value));
}

const tv_tuple *tv_tuple_underscore(tv_ctx *cx)
{
    return TV_MAKE(cx, tv_tuple, .kind = TV_TUPLE_UNDERSCORE, .nodes = 1);
}

const tv_tuple *tv_tiler(tv_ctx *cx, const tv_layout *a)
{
    if (!tv_check_argument(cx, a))
        return NULL;
    return TV_MAKE(cx, tv_tuple, .kind = TV_TUPLE_LAYOUT, .nodes = a->nodes, .layout = a);
}

const tv_tuple *tv_tuple_list(tv_ctx *cx, const tv_tuple *const *items, size_t count)
{
    size_t nodes = 1, depth = 1;
    for (size_t i = 0; i < count; i++) {
        if (!tv_check_argument(cx, items) || !tv_check_argument(cx, items[i]))
            return NULL;
        nodes += items[i]->nodes;
        depth = items[i]->depth >= depth ? items[i]->depth + 1 : depth;
    }
    if (!tv_tree_fits(cx, nodes, depth))
        return NULL;
    return TV_MAKE(cx, tv_tuple, .kind = TV_TUPLE_LIST, .nodes = (uint32_t)nodes,
                   .depth = (uint32_t)depth, .count = count,
                   .items = tv_duplicate(cx, items, count * sizeof *items));
}

const tv_tuple *tv_tuple_of_words(tv_ctx *cx, const int64_t *words, size_t count)
{
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = tv_tuple_int64(cx, words[i]);
    return tv_tuple_list(cx, items, count);
}

const tv_tuple *tv_underscores(tv_ctx *cx, const tv_tuple *first, size_t count)
{
    count += first != NULL;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = first && !i ? first : tv_tuple_underscore(cx);
    return items && count == 1 ? items[0] : tv_tuple_list(cx, items, count);
}

size_t tv_tuple_rank(const tv_tuple *t)
{
    return !t ? 0 : t->kind == TV_TUPLE_LIST ? t->count : 1;
}

const tv_tuple *tv_tuple_at(tv_ctx *cx, const tv_tuple *t, size_t i)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    if (i >= tv_tuple_rank(t))
        return tv_fail(cx, "%s has no mode %zu: its rank is %zu", tv_tuple_text(cx, t), i,
                       tv_tuple_rank(t));
    return t->kind == TV_TUPLE_LIST ? t->items[i] : t;
}

bool tv_tuple_get_int64(const tv_tuple *t, int64_t *value)
{
    if (!t || t->kind != TV_TUPLE_INT || !tv_int_fits(t->value))
        return false;
    *value = t->value.word;
    return true;
}

bool tv_tuple_has(const tv_tuple *t, tv_tuple_kind kind)
{
    if (!t || t->kind != TV_TUPLE_LIST)
        return t && t->kind == kind;
    for (size_t i = 0; i < t->count; i++)
        if (tv_tuple_has(t->items[i], kind))
            return true;
    return false;
}

bool tv_tuple_has_spelling(const tv_tuple *t, tv_spelling spelling)
{
    if (t && t->kind == TV_TUPLE_LAYOUT)
        return tv_layout_has_spelling(t->layout, spelling);
    for (size_t i = 0; t && t->kind == TV_TUPLE_LIST && i < t->count; i++)
        if (tv_tuple_has_spelling(t->items[i], spelling))
            return true;
    return t && t->kind == TV_TUPLE_INT && t->spelling == spelling;
}

bool tv_tuple_holds(const tv_tuple *t, unsigned kinds)
{
    if (t && t->kind == TV_TUPLE_LAYOUT)
        return tv_layout_holds(t->layout, kinds);
    for (size_t i = 0; t && t->kind == TV_TUPLE_LIST && i < t->count; i++)
        if (tv_tuple_holds(t->items[i], kinds))
            return true;
    return t && t->kind == TV_TUPLE_INT && tv_int_has(t->value, kinds);
}

const tv_tuple *tv_tuple_map(tv_ctx *cx, const tv_tuple *t, tv_int_map *map)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    if (t->kind == TV_TUPLE_INT)
        return tv_tuple_of(cx, map(cx, t->value));
    if (t->kind != TV_TUPLE_LIST)
        return t->kind == TV_TUPLE_LAYOUT ? tv_tiler(cx, tv_layout_map(cx, t->layout, map)) : t;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, t->count);
    for (size_t i = 0; items && i < t->count; i++)
        items[i] = tv_tuple_map(cx, t->items[i], map);
    return tv_tuple_list(cx, items, t->count);
}

const tv_tuple *tv_tuple_static(tv_ctx *cx, const tv_tuple *t)
{
    return tv_tuple_holds(t, TV_RUNTIME_INT) ? tv_tuple_map(cx, t, tv_int_static) : t;
}

bool tv_tuple_equal(const tv_tuple *a, const tv_tuple *b)
{
    if (!a || !b || a->kind != b->kind || tv_tuple_rank(a) != tv_tuple_rank(b))
        return false;
    for (size_t i = 0; a->kind == TV_TUPLE_LIST && i < a->count; i++)
        if (!tv_tuple_equal(a->items[i], b->items[i]))
            return false;
    return a->kind == TV_TUPLE_INT      ? tv_int_alike(a->value, b->value)
           : a->kind == TV_TUPLE_LAYOUT ? tv_layout_equal(a->layout, b->layout)
                                        : true;
}

tv_int tv_product(tv_ctx *cx, const tv_tuple *t)
{
    tv_int product = tv_int_of(1);
    if (!tv_check_argument(cx, t))
        return product;
    switch (t->kind) {
    case TV_TUPLE_INT:
        return t->value;
    case TV_TUPLE_LAYOUT:
        return tv_size(cx, t->layout);
    case TV_TUPLE_UNDERSCORE:
        tv_fail(cx, "'_' has no size");
        break;
    case TV_TUPLE_LIST:
        for (size_t i = 0; i < t->count; i++)
            product = tv_int_mul(cx, product, tv_product(cx, t->items[i]));
        break;
    }
    return product;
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
