/* Affine forms on a box, carried through divisions, swizzles and layouts. */
#include "algebra/proofs/box.h"
#include "algebra/swizzle.h"

static void mark_non_affine(tv_coord_box *box)
{
    box->non_affine = true;
    box->rank = 0;
}

static tv_int slope(tv_affine x, size_t j)
{
    return x.slope ? x.slope[j] : tv_int_of(0);
}

/* The slopes are left unset. Each operation is charged to the budget here, by the width of its
 * `operand`. */
static tv_affine new_affine(tv_coord_box *box, tv_int base, tv_affine operand)
{
    tv_int sample =
        box->rank && !tv_int_is_wide(operand.base) ? slope(operand, box->rank - 1) : operand.base;
    tv_affine form = {base, box->rank ? tv_alloc_raw(box->cx, box->rank * sizeof(tv_int)) : NULL};
    if (!tv_budget_spend(box->cx, box->budget, box->rank + 1, sample) || (box->rank && !form.slope))
        mark_non_affine(box);
    return form;
}

static tv_bounds bounds_of(const tv_coord_box *box, tv_affine x)
{
    tv_bounds bounds = {x.base, x.base};
    for (size_t j = 0; x.slope && j < box->rank; j++) {
        tv_int *end = x.slope[j].word < 0 ? &bounds.least : &bounds.greatest;
        if (x.slope[j].word)
            *end = tv_int_add(box->cx, *end, tv_int_mul(box->cx, x.slope[j], box->last[j]));
    }
    return bounds;
}

static bool is_constant(const tv_coord_box *box, tv_affine x)
{
    return tv_affine_equal(box, x, (tv_affine){x.base});
}

bool tv_affine_equal(const tv_coord_box *box, tv_affine x, tv_affine y)
{
    for (size_t j = 0; j < box->rank; j++)
        if (!tv_int_eq(slope(x, j), slope(y, j)))
            return false;
    return tv_int_eq(x.base, y.base);
}

bool tv_affine_below(tv_coord_box *box, tv_affine x, tv_int size)
{
    tv_bounds bounds = bounds_of(box, x);
    return bounds.least.word >= 0 && tv_int_lt(bounds.greatest, size);
}

tv_affine tv_affine_add(tv_coord_box *box, tv_affine x, tv_int factor, tv_affine y)
{
    tv_ctx *cx = box->cx;
    tv_affine sum = new_affine(box, tv_int_add(cx, x.base, tv_int_mul(cx, factor, y.base)), x);
    for (size_t j = 0; sum.slope && j < box->rank; j++)
        sum.slope[j] = slope(y, j).word
                           ? tv_int_add(cx, slope(x, j), tv_int_mul(cx, factor, y.slope[j]))
                           : slope(x, j);
    return sum;
}

/* `r` is congruent to `x` throughout. It is the remainder where it is small and has x's sign. */
static bool is_remainder(const tv_coord_box *box, tv_affine x, tv_affine r, tv_int divisor)
{
    tv_int above = tv_int_abs(box->cx, divisor), below = tv_int_neg(box->cx, above);
    tv_bounds rest = bounds_of(box, r);
    if (!tv_int_lt(rest.greatest, above) || !tv_int_lt(below, rest.least))
        return false;
    if ((!rest.least.word && !rest.greatest.word) || tv_affine_equal(box, x, r))
        return true;
    tv_bounds whole = bounds_of(box, x);
    return (whole.least.word >= 0 && rest.least.word >= 0) ||
           (whole.greatest.word <= 0 && rest.greatest.word <= 0);
}

tv_affine tv_affine_divide(tv_coord_box *box, tv_affine x, tv_int divisor, tv_affine *remainder)
{
    tv_ctx *cx = box->cx;
    tv_affine q = new_affine(box, tv_int_div(cx, x.base, divisor), x);
    tv_affine r = new_affine(box, tv_int_rem(cx, x.base, divisor), x);
    for (size_t j = 0; q.slope && r.slope && j < box->rank; j++) {
        tv_int next = tv_int_add(cx, x.base, slope(x, j));
        q.slope[j] = tv_int_sub(cx, tv_int_div(cx, next, divisor), q.base);
        r.slope[j] = tv_int_sub(cx, tv_int_rem(cx, next, divisor), r.base);
    }
    if (box->rank && !is_remainder(box, x, r, divisor))
        mark_non_affine(box);
    if (remainder)
        *remainder = r;
    return q;
}

static tv_affine bit_field(tv_coord_box *box, tv_affine x, int position, int bits)
{
    tv_affine field, high = tv_affine_divide(box, x, tv_int_of((int64_t)1 << position), NULL);
    tv_affine_divide(box, high, tv_int_of((int64_t)1 << bits), &field);
    return field;
}

/* A swizzle adds a constant where the field that it reads is 0, or both its fields are fixed. */
tv_affine tv_affine_swizzle(tv_coord_box *box, const tv_outer *outer, tv_affine x)
{
    if (!outer)
        return x;
    tv_swizzle s = outer->swizzle;
    x.base = tv_int_add(box->cx, x.base, outer->offset);
    if (s.bits && !is_constant(box, x)) {
        tv_affine source = bit_field(box, x, tv_swizzle_source(s), s.bits);
        if (bounds_of(box, x).least.word < 0 || !is_constant(box, source) ||
            (source.base.word &&
             !is_constant(box, bit_field(box, x, tv_swizzle_target(s), s.bits))))
            mark_non_affine(box);
    }
    x.base = tv_swizzle_apply(box->cx, s, x.base);
    return x;
}

/* Adds to `sum` the coordinates that `a` takes off `*rest`. The last leaf takes all that is left.
 */
static tv_affine take_coordinates(tv_coord_box *box, const tv_layout *a, tv_affine *rest, bool last,
                                  tv_affine sum)
{
    if (a->depth) {
        for (size_t i = 0; i < a->count && !box->non_affine; i++)
            sum = take_coordinates(box, a->modes[i], rest, last && i + 1 == a->count, sum);
        return sum;
    }
    tv_affine coordinate = *rest;
    if (!last)
        *rest = tv_affine_divide(box, *rest, a->leaf.shape, &coordinate);
    return tv_affine_add(box, sum, a->leaf.stride, coordinate);
}

tv_affine tv_affine_at(tv_coord_box *box, const tv_layout *a, tv_affine x)
{
    return a ? tv_affine_swizzle(box, a->outer, take_coordinates(box, a, &x, true, (tv_affine){0}))
             : x;
}

bool tv_composes(tv_coord_box *box, tv_affine index, const void *subject)
{
    const tv_composite *c = subject;
    tv_affine stepwise = tv_affine_at(box, c->outer, tv_affine_at(box, c->inner, index));
    return tv_affine_equal(box, stepwise, tv_affine_at(box, c->whole, index));
}
