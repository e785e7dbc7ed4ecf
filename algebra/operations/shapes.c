/* Operations on shapes, and layouts made from them. */
#include "algebra/operations/steps.h"
#include "base/list.h"

static bool is_shape(tv_ctx *cx, const tv_tuple *shape)
{
    return tv_compact(cx, shape) != NULL;
}

const tv_tuple *tv_product_each(tv_ctx *cx, const tv_tuple *shape)
{
    size_t rank = tv_tuple_rank(shape);
    const tv_tuple **items =
        tv_check_argument(cx, shape) ? TV_ARRAY(cx, const tv_tuple *, rank) : NULL;
    for (size_t i = 0; items && i < rank; i++)
        items[i] = tv_tuple_of(cx, tv_product(cx, tv_tuple_at(cx, shape, i)));
    return tv_tuple_list(cx, items, rank);
}

/* Applies `each` to the items of two lists of one rank. */
static const tv_tuple *pairwise(tv_audit *audit, const tv_tuple *a, const tv_tuple *b,
                                const tv_tuple *(*each)(tv_audit *, const tv_tuple *,
                                                        const tv_tuple *))
{
    tv_ctx *cx = audit->cx;
    if (a->kind != TV_TUPLE_LIST || b->kind != TV_TUPLE_LIST || a->count != b->count)
        return tv_audit_compile_error(audit, "the ranks of %s and %s must match",
                                      tv_tuple_text(cx, a), tv_tuple_text(cx, b));
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, a->count);
    for (tv_path path = {audit->mode}; items && path.index < a->count; path.index++) {
        audit->mode = &path;
        items[path.index] = each(audit, a->items[path.index], b->items[path.index]);
        audit->mode = path.parent;
    }
    return tv_tuple_list(cx, items, a->count);
}

/* The last leaf takes all that is left. */
static const tv_tuple *split_index(tv_ctx *cx, tv_int *rest, const tv_tuple *shape, bool last)
{
    if (shape->kind == TV_TUPLE_INT) {
        tv_int coordinate = last ? *rest : tv_int_rem(cx, *rest, shape->value);
        *rest = tv_int_div(cx, *rest, shape->value);
        return tv_tuple_of(cx, coordinate);
    }
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, shape->count);
    for (size_t i = 0; items && i < shape->count; i++)
        items[i] = split_index(cx, rest, shape->items[i], last && i + 1 == shape->count);
    return tv_tuple_list(cx, items, shape->count);
}

static const tv_tuple *to_coordinate(tv_audit *audit, const tv_tuple *index, const tv_tuple *shape)
{
    if (index->kind != TV_TUPLE_INT)
        return pairwise(audit, index, shape, to_coordinate);
    tv_int rest = index->value;
    return split_index(audit->cx, &rest, shape, true);
}

const tv_tuple *tv_idx2crd(tv_ctx *cx, const tv_tuple *index, const tv_tuple *shape)
{
    if (!tv_check_argument(cx, index) || !is_shape(cx, shape))
        return NULL;
    return to_coordinate(&(tv_audit){cx, "idx2crd"}, index, shape);
}

static tv_int divide_sizes(tv_audit *audit, tv_int a, tv_int b)
{
    tv_ctx *cx = audit->cx;
    if (!tv_int_divides(cx, a, b) && !tv_int_divides(cx, b, a))
        tv_audit_compile_error(
            audit, "the divisibility condition fails: neither of %s and %s divides the other",
            tv_int_text(cx, a), tv_int_text(cx, b));
    return tv_int_ceil_div(cx, a, b);
}

static const tv_tuple *divide_by_integer(tv_audit *audit, const tv_tuple *shape, tv_int n)
{
    tv_ctx *cx = audit->cx;
    if (shape->kind == TV_TUPLE_INT)
        return tv_tuple_of(cx, divide_sizes(audit, shape->value, n));
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, shape->count);
    for (tv_path path = {audit->mode}; items && path.index < shape->count; path.index++) {
        audit->mode = &path;
        items[path.index] = divide_by_integer(audit, shape->items[path.index], n);
        n = divide_sizes(audit, n, tv_product(cx, shape->items[path.index]));
        audit->mode = path.parent;
    }
    return tv_tuple_list(cx, items, shape->count);
}

static const tv_tuple *divide_shape(tv_audit *audit, const tv_tuple *shape, const tv_tuple *divisor)
{
    if (shape->kind == TV_TUPLE_LIST && divisor->kind == TV_TUPLE_LIST)
        return pairwise(audit, shape, divisor, divide_shape);
    return divide_by_integer(audit, shape, tv_product(audit->cx, divisor));
}

const tv_tuple *tv_shape_div(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *divisor)
{
    if (!is_shape(cx, shape) || !is_shape(cx, divisor))
        return NULL;
    return divide_shape(&(tv_audit){cx, "shape_div"}, shape, divisor);
}

/* The part of a shape that lies under one integer of an order. */
typedef struct {
    tv_int key, size, weight;
} keyed;

typedef TV_LIST(keyed) keyed_list;

static void list_keys(tv_audit *audit, const tv_tuple *shape, const tv_tuple *order,
                      keyed_list *out)
{
    tv_ctx *cx = audit->cx;
    if (order->kind == TV_TUPLE_INT) {
        const keyed *last = out->count ? &out->at[out->count - 1] : NULL;
        tv_int weight = last ? tv_int_mul(cx, last->weight, last->size) : tv_int_of(1);
        TV_PUSH(cx, out, (keyed){order->value, tv_product(cx, shape), weight});
    } else if (order->kind != TV_TUPLE_LIST || shape->kind != TV_TUPLE_LIST ||
               order->count != shape->count) {
        tv_audit_compile_error(audit,
                               "the order %s does not fit the shape %s: their ranks must match",
                               tv_tuple_text(cx, order), tv_tuple_text(cx, shape));
    } else {
        for (size_t i = 0; i < order->count; i++)
            list_keys(audit, shape->items[i], order->items[i], out);
    }
}

static const tv_layout *compact_from(tv_ctx *cx, const tv_tuple *shape, tv_int *stride)
{
    if (shape->kind == TV_TUPLE_INT) {
        tv_int own = tv_int_is(shape->value, 1) ? tv_int_of(0) : *stride;
        *stride = tv_int_mul(cx, *stride, shape->value);
        return tv_leaf(cx, shape->value, own);
    }
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, shape->count);
    for (size_t i = 0; modes && i < shape->count; i++)
        modes[i] = compact_from(cx, shape->items[i], stride);
    return tv_layout_list(cx, modes, shape->count);
}

/* Each part starts at the product of the sizes with lower keys. */
static const tv_layout *lay_out(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *order,
                                const keyed_list *parts)
{
    if (order->kind == TV_TUPLE_INT) {
        tv_int stride = tv_int_of(1);
        for (size_t i = 0; i < parts->count; i++)
            if (tv_int_lt(parts->at[i].key, order->value) && !tv_int_is(parts->at[i].size, 1))
                stride = tv_int_mul(cx, stride, parts->at[i].size);
        return compact_from(cx, shape, &stride);
    }
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, shape->count);
    for (size_t i = 0; modes && i < shape->count && !tv_failed(cx); i++)
        modes[i] = lay_out(cx, shape->items[i], order->items[i], parts);
    return tv_layout_list(cx, modes, shape->count);
}

const tv_layout *tv_order_layout(tv_audit *audit, const tv_tuple *shape, const tv_tuple *order)
{
    tv_ctx *cx = audit->cx;
    keyed_list parts = {0};
    if (tv_check_argument(cx, order) && is_shape(cx, shape))
        list_keys(audit, shape, order, &parts);
    if (tv_failed(cx) || !order)
        return NULL;
    for (size_t j = 1; j < parts.count && !audit->violation; j++)
        for (size_t i = 0; i < j && !audit->violation && !tv_int_is(parts.at[j].size, 1); i++)
            if (tv_int_eq(parts.at[i].key, parts.at[j].key) && !tv_int_is(parts.at[i].size, 1))
                tv_audit_violation(
                    audit, "two modes of %s share the key %s, so index %s repeats index %s",
                    tv_tuple_text(cx, shape), tv_int_text(cx, parts.at[j].key),
                    tv_int_text(cx, parts.at[j].weight), tv_int_text(cx, parts.at[i].weight));
    return lay_out(cx, shape, order, &parts);
}

const tv_layout *tv_make_ordered_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *order)
{
    tv_audit audit = {cx, "make_ordered_layout"};
    return tv_audit_finish(&audit, tv_order_layout(&audit, shape, order));
}
