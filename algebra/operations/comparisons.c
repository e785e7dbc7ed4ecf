/* Comparisons of shapes and of coordinates. */
#include "algebra/operations/tuples.h"

static bool are_lists(const tv_tuple *a, const tv_tuple *b)
{
    return a->kind == TV_TUPLE_LIST && b->kind == TV_TUPLE_LIST;
}

static bool are_known(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!tv_int_is_known(a) || !tv_int_is_known(b))
        tv_fail(cx, "only known integers can be compared, not %s and %s", tv_int_text(cx, a),
                tv_int_text(cx, b));
    return !tv_failed(cx);
}

bool tv_compatible(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    a = tv_tiler_shape(cx, a);
    b = tv_tiler_shape(cx, b);
    if (!tv_check_argument(cx, b) || !tv_weakly_congruent(a, b))
        return false;
    const tv_tuple *own = tv_tuple_leaves(cx, a);
    const tv_tuple *other = tv_tuple_leaves(cx, tv_product_like(cx, b, a));
    for (size_t i = 0; own && other && i < own->count; i++) {
        tv_int x = tv_product(cx, own->items[i]), y = other->items[i]->value;
        if (!are_known(cx, x, y) || !tv_int_eq(x, y))
            return false;
    }
    return !tv_failed(cx);
}

bool tv_evenly_divides(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *tiler)
{
    shape = tv_tiler_shape(cx, shape);
    if (!tv_check_argument(cx, shape) || !tv_check_argument(cx, tiler))
        return false;
    if (tiler->kind == TV_TUPLE_LIST) {
        bool even = tiler->count <= tv_tuple_rank(shape);
        for (size_t i = 0; even && i < tiler->count; i++)
            even = tv_evenly_divides(cx, tv_tuple_at(cx, shape, i), tiler->items[i]);
        return even;
    }
    tv_int size = tv_product(cx, shape), tile = tv_product(cx, tiler);
    if (shape->kind == TV_TUPLE_INT && tiler->kind == TV_TUPLE_INT &&
        tv_int_divides(cx, tile, size))
        return true;
    tv_int filled = tv_int_mul(cx, tile, tv_product(cx, tv_tuple_ceil_div(cx, shape, tiler)));
    if (!tv_int_is_known(size) || !tv_int_is_known(filled))
        tv_fail(cx, "whether %s divides %s evenly depends on the unknowns",
                tv_tuple_text(cx, tiler), tv_tuple_text(cx, shape));
    return tv_int_eq(size, filled);
}

static bool leaf_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (a->kind != TV_TUPLE_INT || b->kind != TV_TUPLE_INT) {
        tv_fail(cx, "%s and %s cannot be compared: both must be integers, or both tuples",
                tv_tuple_text(cx, a), tv_tuple_text(cx, b));
        return false;
    }
    return are_known(cx, a->value, b->value) && tv_int_lt(a->value, b->value);
}

/* Where one list is the start of the other, or with `from_end` its end, the shorter is less. */
static bool ordered_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b, bool from_end)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return false;
    if (!are_lists(a, b))
        return leaf_less(cx, a, b);
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        const tv_tuple *x = a->items[from_end ? a->count - 1 - i : i];
        const tv_tuple *y = b->items[from_end ? b->count - 1 - i : i];
        bool less = ordered_less(cx, x, y, from_end);
        if (less || !tv_tuple_equal(x, y))
            return less;
    }
    return a->count < b->count;
}

bool tv_lex_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    return ordered_less(cx, a, b, false);
}

bool tv_colex_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    return ordered_less(cx, a, b, true);
}

bool tv_elem_less(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return false;
    if (!are_lists(a, b))
        return leaf_less(cx, a, b);
    bool less = a->count <= b->count;
    for (size_t i = 0; i < a->count && i < b->count; i++)
        less &= tv_elem_less(cx, a->items[i], b->items[i]);
    return less;
}
