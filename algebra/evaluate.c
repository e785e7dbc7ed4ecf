/* A layout's values, and the coordinates that lead to them. */
#include "algebra/evaluate.h"

#include "algebra/basis.h"
#include "algebra/swizzle.h"

/* Takes the coordinates of `a` off the low end of `*rest`. The last leaf takes all that is left.
 * A basis stride counts even at coordinate 0, because it gives the value its modes. */
static tv_int take_coordinates(tv_ctx *cx, const tv_layout *a, tv_int *rest, bool last)
{
    if (a->depth) {
        tv_int sum = tv_int_of(0);
        for (size_t i = 0; i < a->count && (rest->word || rest->detail || a->kinds); i++)
            sum = tv_int_add(cx, sum,
                             take_coordinates(cx, a->modes[i], rest, last && i + 1 == a->count));
        return sum;
    }
    tv_int coordinate = last ? *rest : tv_int_rem(cx, *rest, a->leaf.shape);
    *rest = last ? tv_int_of(0) : tv_int_div(cx, *rest, a->leaf.shape);
    return tv_int_mul(cx, coordinate, a->leaf.stride);
}

static tv_int apply_outer(tv_ctx *cx, const tv_outer *outer, tv_int inner)
{
    if (!outer)
        return inner;
    return tv_swizzle_apply(cx, outer->swizzle, tv_int_add(cx, outer->offset, inner));
}

tv_int tv_at(tv_ctx *cx, const tv_layout *a, tv_int index)
{
    return tv_check_argument(cx, a)
               ? apply_outer(cx, a->outer, take_coordinates(cx, a, &index, true))
               : tv_int_of(1);
}

static tv_int at_coordinate(tv_ctx *cx, const tv_tuple *c, const tv_layout *a)
{
    tv_int sum = tv_int_of(0);
    if (c->kind == TV_TUPLE_INT || c->kind == TV_TUPLE_UNDERSCORE) { /* `_` is 0, as in CuTe */
        tv_int index = c->kind == TV_TUPLE_INT ? c->value : sum;
        return take_coordinates(cx, a, &index, true);
    }
    if (c->kind != TV_TUPLE_LIST || !a->depth || c->count != a->count) {
        tv_fail(cx, "the coordinate %s does not fit the shape %s: their ranks must match",
                tv_tuple_text(cx, c), tv_tuple_text(cx, tv_shape(cx, a)));
        return sum;
    }
    for (size_t i = 0; i < c->count; i++)
        sum = tv_int_add(cx, sum, at_coordinate(cx, c->items[i], a->modes[i]));
    return sum;
}

const tv_tuple *tv_crd2idx(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    if (!tv_check_argument(cx, coordinate) || !tv_check_argument(cx, a))
        return NULL;
    if (tv_tuple_holds(coordinate, TV_BASIS_INT))
        return tv_fail(cx, "a coordinate holds integers, not %s", tv_tuple_text(cx, coordinate));
    return tv_tuple_of(cx, apply_outer(cx, a->outer, at_coordinate(cx, coordinate, a)));
}

static void extend_bounds(tv_ctx *cx, const tv_layout *a, tv_bounds *bounds)
{
    if (a->depth) {
        for (size_t i = 0; i < a->count; i++)
            extend_bounds(cx, a->modes[i], bounds);
        return;
    }
    tv_int span = tv_mode_span(cx, a->leaf);
    tv_int *end = span.word < 0 ? &bounds->least : &bounds->greatest;
    *end = tv_int_add(cx, *end, span);
}

tv_bounds tv_value_bounds(tv_ctx *cx, const tv_layout *a)
{
    tv_bounds bounds = {0};
    if (a && a->kinds & TV_SYMBOLIC_INT)
        tv_require_integers(cx, a, "finding the least and the greatest value");
    if (tv_check_argument(cx, a))
        extend_bounds(cx, a, &bounds);
    return bounds;
}

tv_int tv_cosize(tv_ctx *cx, const tv_layout *a)
{
    if (a && a->kinds)
        return tv_product(cx, tv_coshape(cx, a));
    tv_bounds bounds = tv_value_bounds(cx, a);
    return tv_int_add(cx, tv_int_sub(cx, bounds.greatest, bounds.least), tv_int_of(1));
}

const tv_tuple *tv_layout_size(tv_ctx *cx, const tv_layout *a)
{
    return tv_tuple_of(cx, tv_size(cx, a));
}

const tv_tuple *tv_layout_cosize(tv_ctx *cx, const tv_layout *a)
{
    return tv_tuple_of(cx, tv_cosize(cx, a));
}

static void shift(int64_t *restrict to, const int64_t *restrict from, size_t count, int64_t by)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] + by;
}

/* Extends the first `filled` entries by each leaf in turn, doubling, and returns the new count. */
static size_t fill(const tv_layout *a, int64_t *table, size_t filled)
{
    if (a->depth) {
        for (size_t i = 0; i < a->count; i++)
            filled = fill(a->modes[i], table, filled);
        return filled;
    }
    size_t size = (size_t)a->leaf.shape.word;
    for (size_t done = 1; done < size; done *= 2)
        shift(table + done * filled, table, (done < size - done ? done : size - done) * filled,
              (int64_t)done * a->leaf.stride.word);
    return filled * size;
}

bool tv_can_tabulate(tv_ctx *cx, const tv_layout *a)
{
    if (tv_layout_holds(a, TV_SYMBOLIC_INT))
        return false;
    tv_bounds bounds = tv_value_bounds(cx, a);
    tv_int offset = a && a->outer ? a->outer->offset : tv_int_of(0);
    return !tv_int_lt(tv_int_of(TV_MAX_TABLE), tv_size(cx, a)) && tv_int_fits(bounds.least) &&
           tv_int_fits(bounds.greatest) && tv_int_fits(tv_int_add(cx, offset, bounds.least)) &&
           tv_int_fits(tv_int_add(cx, offset, bounds.greatest)) && !tv_failed(cx);
}

tv_table tv_tabulate(tv_ctx *cx, const tv_layout *a)
{
    if (tv_require_integers(cx, a, "a table of values") && !tv_can_tabulate(cx, a))
        tv_exceed(cx, "%s is past the limit of a table: %lld values of 64 bits",
                  tv_layout_text(cx, a), (long long)TV_MAX_TABLE);
    int64_t *at = tv_alloc_raw(cx, (size_t)tv_size(cx, a).word * sizeof *at);
    if (!at || !a)
        return (tv_table){0};
    at[0] = a->outer ? a->outer->offset.word : 0;
    size_t count = fill(a, at, 1);
    if (a->outer) {
        tv_swizzle swizzle = a->outer->swizzle;
        for (size_t i = 0; i < count; i++)
            at[i] = tv_swizzle_word(swizzle, at[i]);
    }
    return (tv_table){at, count};
}
