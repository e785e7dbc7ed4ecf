/* Compact layouts whose strides rise in a given order. Each part of the shape starts at the product
 * of the sizes with lower keys. CuTe cannot compare a key that is not static, and puts those after
 * all the others, from left to right. */
#include "algebra/operations/steps.h"
#include "algebra/operations/tuples.h"
#include "base/list.h"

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
        if (tv_int_has(order->value, TV_BASIS_INT))
            tv_audit_compile_error(audit, "basis strides, such as %s, have no order",
                                   tv_tuple_text(cx, order));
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

static void put_dynamic_keys_last(tv_ctx *cx, keyed_list *parts)
{
    tv_int greatest = tv_int_of(0);
    for (size_t i = 0; i < parts->count; i++)
        if (tv_int_is_static(parts->at[i].key))
            greatest = tv_int_max(greatest, parts->at[i].key);
    for (size_t i = 0; i < parts->count; i++)
        if (!tv_int_is_static(parts->at[i].key))
            parts->at[i].key = greatest = tv_int_add(cx, greatest, tv_int_of(1));
}

static const tv_layout *compact_from(tv_ctx *cx, const tv_tuple *shape, tv_int *stride)
{
    if (shape->kind == TV_TUPLE_INT) {
        tv_int own = tv_int_is_constant(shape->value, 1) ? tv_int_of(0) : *stride;
        *stride = tv_int_mul(cx, *stride, shape->value);
        return tv_leaf(cx, shape->value, own);
    }
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, shape->count);
    for (size_t i = 0; modes && i < shape->count; i++)
        modes[i] = compact_from(cx, shape->items[i], stride);
    return tv_layout_list(cx, modes, shape->count);
}

/* `*next` counts the parts that have been laid out. */
static const tv_layout *lay_out(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *order,
                                const keyed_list *parts, size_t *next)
{
    if (order->kind == TV_TUPLE_INT && *next < parts->count) {
        tv_int stride = tv_int_of(1), key = parts->at[(*next)++].key;
        for (size_t i = 0; i < parts->count; i++)
            if (tv_int_lt(parts->at[i].key, key) && !tv_int_is_constant(parts->at[i].size, 1))
                stride = tv_int_mul(cx, stride, parts->at[i].size);
        return compact_from(cx, shape, &stride);
    }
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, shape->count);
    for (size_t i = 0; modes && i < shape->count && !tv_failed(cx); i++)
        modes[i] = lay_out(cx, shape->items[i], order->items[i], parts, next);
    return tv_layout_list(cx, modes, shape->count);
}

const tv_layout *tv_order_layout(tv_audit *audit, const tv_tuple *shape, const tv_tuple *order)
{
    tv_ctx *cx = audit->cx;
    keyed_list parts = {0};
    if (tv_check_argument(cx, order) && tv_compact(cx, shape))
        list_keys(audit, shape, order, &parts);
    if (tv_failed(cx) || !order)
        return NULL;
    put_dynamic_keys_last(cx, &parts);
    for (size_t j = 1; j < parts.count && !audit->violation; j++)
        for (size_t i = 0; i < j && !audit->violation && !tv_int_is(parts.at[j].size, 1); i++)
            if (tv_int_eq(parts.at[i].key, parts.at[j].key) && !tv_int_is(parts.at[i].size, 1))
                tv_audit_violation(
                    audit, "two modes of %s share the key %s, so index %s repeats index %s",
                    tv_tuple_text(cx, shape), tv_int_text(cx, parts.at[j].key),
                    tv_int_text(cx, parts.at[j].weight), tv_int_text(cx, parts.at[i].weight));
    size_t next = 0;
    return lay_out(cx, shape, order, &parts, &next);
}

const tv_layout *tv_make_ordered_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *order)
{
    tv_audit audit = {cx, "make_ordered_layout"};
    return tv_audit_finish(&audit, tv_order_layout(&audit, shape, order));
}

const tv_layout *tv_make_layout_like(tv_ctx *cx, const tv_layout *a)
{
    tv_audit audit = {cx, "make_layout_like"};
    const tv_tuple *distinct = tv_shape(cx, tv_without_repeats(cx, a));
    const tv_layout *packed = tv_order_layout(&audit, distinct, tv_stride(cx, a));
    return tv_audit_finish(&audit, tv_make_layout(cx, tv_shape(cx, a), tv_stride(cx, packed)));
}
