/* Tuples and layouts as text: the canonical spelling, and C++. */
#include "algebra/layout.h"
#include "base/arithmetic.h"

typedef enum { CANONICAL, TYPED, CXX } style;

static void put_layout(tv_text *out, const tv_layout *a, style how);

static void put_number(tv_text *out, tv_int value, style how)
{
    if (how == TYPED && tv_int_is_static(value))
        tv_put(out, "_");
    tv_put_int(out, value);
}

/* A list that holds a layout is a tiler, in angle brackets. */
static void put_tuple(tv_text *out, const tv_tuple *t, style how)
{
    if (!t)
        return;
    if (t->kind == TV_TUPLE_INT) {
        put_number(out, t->value, how);
    } else if (t->kind == TV_TUPLE_UNDERSCORE) {
        tv_put(out, "_");
    } else if (t->kind == TV_TUPLE_LAYOUT) {
        put_layout(out, t->layout, how);
    } else {
        /* A list whose spelling is static is a C++ tuple, and prints as CuTe prints it. */
        bool tiler = tv_tuple_has(t, TV_TUPLE_LAYOUT) && t->spelling != TV_STATIC;
        tv_put(out, tiler ? "<" : "(");
        for (size_t i = 0; i < t->count; i++) {
            tv_put(out, i ? "," : "");
            put_tuple(out, t->items[i], how);
        }
        tv_put(out, tiler ? ">" : ")");
    }
}

void tv_put_tuple(tv_text *out, const tv_tuple *t)
{
    put_tuple(out, t, CANONICAL);
}

static void put_cxx_integer(tv_text *out, tv_int value);

/* C++ names the outermost mode first: 2@1@0 is ScaledBasis<_2,0,1>. */
static void put_cxx_basis(tv_text *out, tv_int basis)
{
    tv_put(out, "ScaledBasis<");
    put_cxx_integer(out, tv_basis_value(basis));
    for (; tv_int_form_of(basis) == TV_FORM_BASIS; basis = basis.detail->parts[0])
        tv_printf(out, ",%zu", basis.detail->mode);
    tv_put(out, ">");
}

/* Only aliases that every CuTe release has: _0 to _10 and the powers of two up to _65536. */
static void put_cxx_integer(tv_text *out, tv_int value)
{
    int64_t n = value.word;
    if (tv_int_form_of(value) == TV_FORM_BASIS) {
        put_cxx_basis(out, value);
        return;
    }
    if (tv_int_form_of(value) == TV_FORM_FRACTION) {
        tv_printf(out, "R<%s,%s>", tv_int_text(out->cx, value.detail->parts[0]),
                  tv_int_text(out->cx, value.detail->parts[1]));
        return;
    }
    if (tv_int_has(value, TV_UNKNOWN_INT)) {
        tv_put(out, "int");
        return;
    }
    bool alias = tv_int_fits(value) && n >= 0 && (n <= 10 || (n <= 65536 && tv_is_power_of_two(n)));
    bool fits_int = tv_int_fits(value) && n >= INT32_MIN && n <= INT32_MAX;
    const char *digits = tv_int_text(out->cx, value);
    tv_printf(out, alias ? "_%s" : fits_int ? "Int<%s>" : "C<%s>", digits);
}

static void put_shape_or_stride(tv_text *out, const tv_layout *a, bool stride, style how)
{
    bool cxx = how == CXX;
    if (!a->depth) {
        tv_int value = stride ? a->leaf.stride : a->leaf.shape;
        if (cxx)
            put_cxx_integer(out, value);
        else
            put_number(out, value, how);
        return;
    }
    tv_put(out, !cxx ? "(" : stride ? "Stride<" : "Shape<");
    for (size_t i = 0; i < a->count; i++) {
        tv_put(out, i ? "," : "");
        put_shape_or_stride(out, a->modes[i], stride, how);
    }
    tv_put(out, cxx ? ">" : ")");
}

void tv_put_swizzle(tv_text *out, tv_swizzle swizzle)
{
    tv_printf(out, "Sw<%d,%d,%d>", swizzle.bits, swizzle.base, swizzle.shift);
}

static void put_layout(tv_text *out, const tv_layout *a, style how)
{
    if (!a)
        return;
    if (a->outer) {
        tv_put_swizzle(out, a->outer->swizzle);
        tv_printf(out, " o %s o ", tv_int_text(out->cx, a->outer->offset));
    }
    put_shape_or_stride(out, a, false, how);
    tv_put(out, ":");
    put_shape_or_stride(out, a, true, how);
}

void tv_put_layout(tv_text *out, const tv_layout *a)
{
    put_layout(out, a, CANONICAL);
}

const char *tv_tuple_text(tv_ctx *cx, const tv_tuple *t)
{
    tv_text out = {.cx = cx};
    tv_put_tuple(&out, t);
    return tv_failed(cx) ? "" : tv_string(&out);
}

const char *tv_layout_text(tv_ctx *cx, const tv_layout *a)
{
    tv_text out = {.cx = cx};
    tv_put_layout(&out, a);
    return tv_failed(cx) ? "" : tv_string(&out);
}

const char *tv_tuple_typed_text(tv_ctx *cx, const tv_tuple *t)
{
    tv_text out = {.cx = cx};
    put_tuple(&out, t, TYPED);
    return tv_string(&out);
}

const char *tv_layout_typed_text(tv_ctx *cx, const tv_layout *a)
{
    tv_text out = {.cx = cx};
    put_layout(&out, a, TYPED);
    return tv_string(&out);
}

const char *tv_layout_cxx(tv_ctx *cx, const tv_layout *a)
{
    if (!a)
        return "";
    tv_text out = {.cx = cx};
    if (a->outer) {
        tv_swizzle s = a->outer->swizzle;
        tv_printf(&out, "ComposedLayout<Swizzle<%d,%d,%d>,", s.bits, s.base, s.shift);
        put_cxx_integer(&out, a->outer->offset);
        tv_put(&out, ",");
    }
    tv_put(&out, "Layout<");
    put_shape_or_stride(&out, a, false, CXX);
    tv_put(&out, ",");
    put_shape_or_stride(&out, a, true, CXX);
    tv_put(&out, a->outer ? ">>" : ">");
    return tv_string(&out);
}
