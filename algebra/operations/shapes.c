/* Operations on shapes. */
#include "algebra/operations/steps.h"
#include "algebra/operations/tuples.h"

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
    if (tv_tuple_holds(index, TV_BASIS_INT))
        return tv_fail(cx, "an index is an integer, not %s", tv_tuple_text(cx, index));
    return to_coordinate(&(tv_audit){cx, "idx2crd"}, index, shape);
}

/* CuTe checks the division only between static integers. `last` says that no mode follows. */
static tv_int divide_sizes(tv_audit *audit, tv_int a, tv_int b, bool last)
{
    tv_ctx *cx = audit->cx;
    if (tv_int_divides(cx, a, b) || tv_int_divides(cx, b, a)) /* the DSL keeps no divisor here */
        return tv_int_is_known(a) ? tv_int_ceil_div(cx, a, b) : tv_int_unknown(cx, tv_int_of(1));
    const char *x = tv_int_text(cx, a), *y = tv_int_text(cx, b);
    if (tv_int_is_static(a) && tv_int_is_static(b))
        tv_audit_compile_error(
            audit, "the divisibility condition fails: neither of %s and %s divides the other", x,
            y);
    else if (!last && tv_int_is_known(a) && tv_int_is_known(b))
        tv_audit_violation(audit, "neither of %s and %s divides the other", x, y);
    else if (!last)
        tv_audit_assume(audit, "one of %s and %s divides the other", x, y);
    return tv_int_ceil_div(cx, a, b);
}

static const tv_tuple *divide_by_integer(tv_audit *audit, const tv_tuple *shape, tv_int n,
                                         bool last)
{
    tv_ctx *cx = audit->cx;
    if (shape->kind == TV_TUPLE_INT)
        return tv_tuple_of(cx, divide_sizes(audit, shape->value, n, last));
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, shape->count);
    for (tv_path path = {audit->mode}; items && path.index < shape->count; path.index++) {
        audit->mode = &path;
        bool ends = last && path.index + 1 == shape->count;
        items[path.index] = divide_by_integer(audit, shape->items[path.index], n, ends);
        n = divide_sizes(audit, n, tv_product(cx, shape->items[path.index]), true);
        audit->mode = path.parent;
    }
    return tv_tuple_list(cx, items, shape->count);
}

static const tv_tuple *divide_shape(tv_audit *audit, const tv_tuple *shape, const tv_tuple *divisor)
{
    if (shape->kind == TV_TUPLE_LIST && divisor->kind == TV_TUPLE_LIST)
        return pairwise(audit, shape, divisor, divide_shape);
    return divide_by_integer(audit, shape, tv_product(audit->cx, divisor), true);
}

const tv_tuple *tv_shape_div(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *divisor)
{
    if (!is_shape(cx, shape) || !is_shape(cx, divisor))
        return NULL;
    tv_audit audit = {cx, "shape_div"};
    const tv_tuple *r = divide_shape(&audit, shape, divisor);
    if (r && (audit.violation || audit.assumption))
        tv_audit_report(&audit, tv_tuple_text(cx, r), cx->as_cute);
    return tv_failed(cx) ? NULL : r;
}

/* `each` of the items of two lists. The second is padded with ones to the rank of the first. */
static const tv_tuple *padded_pairwise(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b,
                                       tv_tuple_op *each)
{
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, a->count);
    if (b->count > a->count)
        return tv_fail(cx, "the divisor %s has more modes than %s", tv_tuple_text(cx, b),
                       tv_tuple_text(cx, a));
    for (size_t i = 0; items && i < a->count; i++)
        items[i] = i < b->count ? b->items[i] : tv_tuple_int64(cx, 1);
    return tv_pairwise(cx, a, tv_tuple_list(cx, items, a->count), each);
}

const tv_tuple *tv_tuple_ceil_div(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    if (b->kind == TV_TUPLE_LAYOUT) {
        tv_modes target = tv_leaves(cx, tv_compact(cx, tv_tiler_shape(cx, a)));
        return tv_shape(cx,
                        tv_complement_in(&(tv_audit){cx, "ceil_div"}, b->layout, target).layout);
    }
    if (a->kind != TV_TUPLE_LIST)
        return tv_tuple_of(cx, tv_int_ceil_div(cx, tv_product(cx, a), tv_product(cx, b)));
    if (b->kind == TV_TUPLE_LIST)
        return padded_pairwise(cx, a, b, tv_tuple_ceil_div);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, a->count);
    for (size_t i = 0; items && i < a->count; i++) {
        items[i] = tv_tuple_ceil_div(cx, a->items[i], b);
        b = tv_tuple_ceil_div(cx, b, a->items[i]);
    }
    return tv_tuple_list(cx, items, a->count);
}

const tv_tuple *tv_tuple_round_up(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    if (a->kind == TV_TUPLE_LIST && b->kind == TV_TUPLE_LIST)
        return padded_pairwise(cx, a, b, tv_tuple_round_up);
    if (a->kind != TV_TUPLE_INT || b->kind != TV_TUPLE_INT)
        return tv_fail(cx, "round_up takes two integers or two tuples, not %s and %s",
                       tv_tuple_text(cx, a), tv_tuple_text(cx, b));
    return tv_tuple_of(cx, tv_int_round_up(cx, a->value, b->value));
}

const tv_tuple *tv_product_like(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    return b && b->kind == TV_TUPLE_LIST ? tv_pairwise(cx, a, b, tv_product_like)
                                         : tv_tuple_of(cx, tv_product(cx, a));
}

const tv_tuple *tv_elem_scale(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    return a && a->kind == TV_TUPLE_LIST
               ? tv_pairwise(cx, a, b, tv_elem_scale)
               : tv_tuple_of(cx, tv_int_mul(cx, tv_product(cx, a), tv_product(cx, b)));
}

const tv_tuple *tv_inner_product(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (!tv_congruent(a, b))
        return tv_fail(cx, "%s and %s do not nest alike", tv_tuple_text(cx, a),
                       tv_tuple_text(cx, b));
    const tv_tuple *products = tv_tuple_leaves(cx, tv_elem_scale(cx, a, b));
    tv_int sum = tv_int_of(0);
    for (size_t i = 0; products && i < products->count; i++)
        sum = tv_int_add(cx, sum, products->items[i]->value);
    return tv_tuple_of(cx, sum);
}

const tv_tuple *tv_tuple_filter_zeros(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (!tv_check_argument(cx, a) || a->kind == TV_TUPLE_LIST)
        return tv_pairwise(cx, a, b, tv_tuple_filter_zeros);
    bool zero = a->kind == TV_TUPLE_INT && tv_int_is_constant(a->value, 0);
    return zero ? tv_repeat_like(cx, b, tv_tuple_int64(cx, 1)) : b;
}

const tv_tuple *tv_coalesce_shape(tv_ctx *cx, const tv_tuple *shape)
{
    tv_modes m = tv_leaves(cx, tv_compact(cx, shape));
    size_t kept = 0;
    for (size_t i = 0; i < m.count; i++) {
        tv_int *last = kept ? &m.at[kept - 1].shape : NULL;
        if (last && tv_int_is_static(*last) == tv_int_is_static(m.at[i].shape))
            *last = tv_int_mul(cx, *last, m.at[i].shape);
        else
            m.at[kept++] = m.at[i];
    }
    return tv_shape(cx, tv_layout_of(cx, m.at, kept));
}

static const tv_layout *coordinate_in_leaf(tv_ctx *cx, const tv_layout *a, void *value)
{
    tv_mode leaf = a->leaf;
    if (tv_int_is_constant(leaf.shape, 1))
        return tv_leaf64(cx, 1, 0);
    tv_int steps = tv_int_div(cx, *(tv_int *)value, leaf.stride);
    return tv_leaf(cx, leaf.shape, tv_int_rem(cx, steps, leaf.shape));
}

const tv_tuple *tv_coordinate_of_value(tv_ctx *cx, tv_int value, const tv_layout *a)
{
    const tv_tuple *coordinate = tv_stride(cx, tv_map_leaves(cx, a, coordinate_in_leaf, &value));
    const tv_tuple *back = tv_crd2idx(cx, coordinate, a);
    tv_audit audit = {cx, "idx2crd"};
    if (back && back->kind == TV_TUPLE_INT && tv_int_is_known(value) &&
        tv_int_is_known(back->value) && !tv_int_eq(back->value, value)) {
        tv_audit_violation(&audit, "at that coordinate %s gives %s, not %s", tv_layout_text(cx, a),
                           tv_tuple_text(cx, back), tv_int_text(cx, value));
        tv_audit_report(&audit, tv_tuple_text(cx, coordinate), cx->as_cute);
    }
    return tv_failed(cx) ? NULL : coordinate;
}

const tv_tuple *tv_crd2crd(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *from,
                           const tv_tuple *to)
{
    if (!tv_check_argument(cx, coordinate) || !is_shape(cx, from) || !is_shape(cx, to))
        return NULL;
    if (coordinate->kind == TV_TUPLE_INT)
        return tv_idx2crd(cx, coordinate, to);
    if (from->kind != TV_TUPLE_LIST || to->kind != TV_TUPLE_LIST)
        return tv_idx2crd(cx, tv_crd2idx(cx, coordinate, tv_compact(cx, from)), to);
    if (tv_tuple_rank(coordinate) != from->count || from->count != to->count)
        return tv_fail(cx, "the ranks of %s, %s and %s must match", tv_tuple_text(cx, coordinate),
                       tv_tuple_text(cx, from), tv_tuple_text(cx, to));
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, to->count);
    for (size_t i = 0; items && i < to->count; i++)
        items[i] = tv_crd2crd(cx, tv_tuple_at(cx, coordinate, i), from->items[i], to->items[i]);
    return tv_tuple_list(cx, items, to->count);
}

const tv_layout *tv_domain_distribute(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *count)
{
    tv_modes m = tv_leaves(cx, tv_compact(cx, tv_tiler_shape(cx, shape)));
    tv_int rest = tv_product(cx, count);
    if (tv_tuple_holds(shape, TV_DYNAMIC_INT) || !tv_int_is_static(rest) || rest.word < 1)
        return tv_fail(cx, "domain_distribute takes a static shape and a positive static count");
    for (size_t i = 0; i < m.count; i++) {
        m.at[i].shape = tv_int_gcd(cx, m.at[i].shape, rest);
        rest = tv_int_div(cx, rest, m.at[i].shape);
    }
    return tv_layout_of(cx, m.at, tv_merge_modes(cx, m.at, m.count));
}
