/* CuTe's ScaledBasis and ArithmeticTuple, and the fractions that scale a basis in TMA's layouts.
 *
 * A basis is a coordinate with one part that is not 0. It stays a basis when it is scaled, and
 * becomes a coordinate when another is added to it, even one of the same mode:
 *
 *     3 * 2@1 = 6@1        3@0 + 8@0 = (11)        2@1@0 + 5@1 = ((0,2),5)
 */
#include "algebra/numbers/kinds.h"

#include "algebra/tuple.h"

size_t tv_int_part_count(tv_int a)
{
    tv_int_form form = tv_int_form_of(a);
    return form == TV_FORM_COORDINATE ? a.detail->count
           : form == TV_FORM_FRACTION ? 2
                                      : form == TV_FORM_BASIS;
}

/* `count` is the mode of a basis. */
static tv_int compound(tv_ctx *cx, tv_int_form form, size_t count, const tv_int *parts)
{
    tv_int_detail detail = {form, TV_BASIS_INT, 1, .count = count};
    size_t part_count = tv_int_part_count((tv_int){1, &detail});
    for (size_t i = 0; parts && i < part_count; i++) {
        detail.kinds |= (uint16_t)tv_int_kinds(parts[i]);
        if (parts[i].detail && parts[i].detail->depth >= detail.depth)
            detail.depth = parts[i].detail->depth + 1;
    }
    if (!tv_tree_fits(cx, count, detail.depth))
        return tv_int_of(1);
    detail.parts = tv_duplicate(cx, parts, part_count * sizeof *parts);
    tv_int a = {form != TV_FORM_COORDINATE && parts[0].word < 0 ? -1 : 1,
                tv_duplicate(cx, &detail, sizeof detail)};
    return a.detail ? a : tv_int_of(1);
}

tv_int tv_int_basis(tv_ctx *cx, tv_int scale, size_t mode)
{
    if (tv_int_form_of(scale) == TV_FORM_COORDINATE)
        tv_fail(cx, "the scale of a basis is one number, not %s", tv_int_text(cx, scale));
    if (mode >= TV_MAX_BASIS_MODES)
        tv_exceed(cx, "a basis names mode %zu, past the limit of %d modes", mode,
                  TV_MAX_BASIS_MODES);
    return compound(cx, TV_FORM_BASIS, mode, &scale);
}

tv_int tv_int_coordinate(tv_ctx *cx, const tv_int *parts, size_t count)
{
    return compound(cx, TV_FORM_COORDINATE, count, parts);
}

tv_int tv_int_fraction(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!tv_int_is_known(a) || !tv_int_is_known(b))
        tv_fail(cx, "a fraction is of two known integers, not of %s and %s", tv_int_text(cx, a),
                tv_int_text(cx, b));
    if (!b.word)
        tv_fail(cx, "division by zero");
    tv_int common = tv_int_mul(cx, tv_int_gcd(cx, a, b), tv_int_of(tv_int_sign(b)));
    tv_int parts[] = {tv_int_static(cx, tv_int_div(cx, a, common)),
                      tv_int_static(cx, tv_int_div(cx, b, common))};
    return tv_int_is(parts[1], 1) ? parts[0] : compound(cx, TV_FORM_FRACTION, 0, parts);
}

tv_int tv_map_parts(tv_ctx *cx, tv_int a, tv_int (*map)(tv_ctx *, tv_int))
{
    size_t count = tv_int_part_count(a);
    tv_int *parts = TV_ARRAY(cx, tv_int, count);
    for (size_t i = 0; parts && i < count; i++)
        parts[i] = map(cx, a.detail->parts[i]);
    return compound(cx, a.detail->form, a.detail->count, parts);
}

tv_int tv_basis_as_coordinate(tv_ctx *cx, tv_int a)
{
    if (tv_int_form_of(a) != TV_FORM_BASIS)
        return a;
    size_t mode = a.detail->mode;
    tv_int *parts = TV_ARRAY(cx, tv_int, mode + 1);
    if (parts)
        parts[mode] = tv_basis_as_coordinate(cx, a.detail->parts[0]);
    return tv_int_coordinate(cx, parts, mode + 1);
}

static bool has_modes(tv_int a)
{
    return tv_int_form_of(a) == TV_FORM_BASIS || tv_int_form_of(a) == TV_FORM_COORDINATE;
}

static tv_int mismatch(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    const char *x = tv_int_text(cx, a), *y = tv_int_text(cx, b);
    if (op == TV_INT_ADD || op == TV_INT_SUB)
        tv_fail(cx, "%s and %s cannot be added: only 0 or another coordinate adds to a coordinate",
                x, y);
    else
        tv_fail(cx,
                "%s and %s cannot be combined so: a basis stride, a fraction or a coordinate can "
                "only be added to its like, or scaled by an integer",
                x, y);
    return tv_int_of(1);
}

/* `a op n` for each scale in a basis or a coordinate. */
static tv_int scaled(tv_ctx *cx, tv_int_op op, tv_int a, tv_int n)
{
    size_t count = tv_int_part_count(a);
    tv_int *parts = TV_ARRAY(cx, tv_int, count);
    for (size_t i = 0; parts && i < count; i++)
        parts[i] = tv_int_apply(cx, op, a.detail->parts[i], n);
    return compound(cx, a.detail->form, a.detail->count, parts);
}

static tv_int part_or_zero(tv_int a, size_t i)
{
    return i < a.detail->count ? a.detail->parts[i] : tv_int_of(0);
}

/* The shorter coordinate is padded with zeros. */
static tv_int sum(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!a.word || !b.word)
        return a.word ? a : b;
    if (!has_modes(a) || !has_modes(b))
        return mismatch(cx, TV_INT_ADD, a, b);
    a = tv_basis_as_coordinate(cx, a);
    b = tv_basis_as_coordinate(cx, b);
    if (!a.detail || !b.detail) /* the context has failed */
        return tv_int_of(1);
    size_t count = a.detail->count > b.detail->count ? a.detail->count : b.detail->count;
    tv_int *parts = TV_ARRAY(cx, tv_int, count);
    for (size_t i = 0; parts && i < count; i++)
        parts[i] = tv_int_add(cx, part_or_zero(a, i), part_or_zero(b, i));
    return tv_int_coordinate(cx, parts, count);
}

static tv_int numerator(tv_int a)
{
    return tv_int_form_of(a) == TV_FORM_FRACTION ? a.detail->parts[0] : a;
}

static tv_int denominator(tv_int a)
{
    return tv_int_form_of(a) == TV_FORM_FRACTION ? a.detail->parts[1] : tv_int_of(1);
}

/* As in CuTe, the result is exact between static numbers, and is otherwise rounded towards 0. */
static tv_int fraction_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    tv_int left = tv_int_mul(cx, numerator(a), denominator(b));
    tv_int right = tv_int_mul(cx, numerator(b), denominator(a));
    tv_int above, below = tv_int_mul(cx, denominator(a), denominator(b));
    if (op == TV_INT_ADD || op == TV_INT_SUB) {
        above = tv_int_apply(cx, op, left, right);
    } else if (op == TV_INT_MUL) {
        above = tv_int_mul(cx, numerator(a), numerator(b));
    } else if (op == TV_INT_DIV) {
        above = left;
        below = right;
    } else {
        return mismatch(cx, op, a, b);
    }
    return tv_int_is_static(a) && tv_int_is_static(b) ? tv_int_fraction(cx, above, below)
                                                      : tv_int_div(cx, above, below);
}

tv_int tv_basis_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    if (!has_modes(a) && !has_modes(b))
        return fraction_apply(cx, op, a, b);
    if (op == TV_INT_ADD || op == TV_INT_SUB)
        return sum(cx, a, op == TV_INT_SUB ? tv_int_mul(cx, b, tv_int_of(-1)) : b);
    if (op == TV_INT_MUL && !has_modes(a))
        return scaled(cx, op, b, a);
    bool scales = op == TV_INT_MUL || op == TV_INT_DIV || op == TV_INT_CEIL_DIV;
    return scales && !has_modes(b) ? scaled(cx, op, a, b) : mismatch(cx, op, a, b);
}
