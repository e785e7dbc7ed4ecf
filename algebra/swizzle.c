/* Swizzles as functions, and layouts under them. */
#include "algebra/swizzle.h"

#include <stdlib.h>

bool tv_swizzle_check(tv_ctx *cx, tv_swizzle s)
{
    const char *error = s.bits < 0                ? "B must not be negative"
                        : s.base < 0              ? "M must not be negative"
                        : llabs(s.shift) < s.bits ? "|S| must be at least B, or its fields overlap"
                                                  : NULL;
    if (error)
        tv_fail(cx, "Sw<%d,%d,%d> is no Swizzle<B,M,S>: %s", s.bits, s.base, s.shift, error);
    else if (llabs(s.shift) + s.bits + s.base > TV_MAX_SWIZZLE_BITS)
        tv_exceed(cx, "Sw<%d,%d,%d> reaches past the limit of %d bits", s.bits, s.base, s.shift,
                  TV_MAX_SWIZZLE_BITS);
    return !tv_failed(cx);
}

tv_int tv_swizzle_apply(tv_ctx *cx, tv_swizzle swizzle, tv_int x)
{
    if (tv_int_fits(x))
        return (tv_int){tv_swizzle_word(swizzle, x.word), x.detail};
    if (tv_int_has(x, TV_BASIS_INT))
        tv_fail(cx, "a swizzle acts on integers, not on %s", tv_int_text(cx, x));
    if (!tv_int_is_known(x)) { /* it changes no bit below its target */
        tv_int lowest = tv_int_of((int64_t)1 << tv_swizzle_target(swizzle));
        return swizzle.bits ? tv_int_add(cx, x, tv_int_unknown(cx, lowest)) : x;
    }
    int64_t low = tv_int_apply(cx, TV_INT_AND, x, tv_int_of(tv_swizzle_period(swizzle) - 1)).word;
    return tv_int_add(cx, x, tv_int_of(tv_swizzle_word(swizzle, low) - low));
}

const tv_layout *tv_swizzled(tv_ctx *cx, int bits, int base, int shift, const tv_tuple *offset,
                             const tv_layout *a)
{
    tv_swizzle swizzle = {bits, base, shift};
    if (!tv_check_argument(cx, offset) || !tv_check_argument(cx, a) ||
        !tv_swizzle_check(cx, swizzle))
        return NULL;
    if (offset->kind != TV_TUPLE_INT)
        return tv_fail(cx, "a swizzle's offset is one integer, not %s", tv_tuple_text(cx, offset));
    if (a->kinds & TV_BASIS_INT || tv_int_has(offset->value, TV_BASIS_INT))
        return tv_fail(cx, "a swizzle acts on integers, but %s o %s gives coordinates",
                       tv_tuple_text(cx, offset), tv_layout_text(cx, a));
    if (a->outer)
        return tv_fail(cx, "%s is swizzled already, and a second swizzle is not supported",
                       tv_layout_text(cx, a));
    return tv_with_outer(cx, a, TV_MAKE(cx, tv_outer, swizzle, offset->value));
}

const tv_layout *tv_swizzle_layout(tv_ctx *cx, tv_swizzle s, const tv_layout *a)
{
    if (!tv_check_argument(cx, a) || !tv_swizzle_check(cx, s))
        return NULL;
    return s.bits ? tv_swizzled(cx, s.bits, s.base, s.shift, tv_tuple_int64(cx, 0), a) : a;
}
