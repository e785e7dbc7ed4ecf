/* Integers that CuTe's types do not hold. A run-time value is computed exactly, and only its mark
 * spreads. Of an unknown, all that is kept is a divisor that holds whatever the unknowns are. */
#include "algebra/numbers/kinds.h"

#include "base/arithmetic.h"

const tv_int_detail tv_runtime_detail = {TV_FORM_WORD, TV_RUNTIME_INT};
const tv_int_detail tv_unknown_detail = {TV_FORM_UNKNOWN, TV_UNKNOWN_INT};

static tv_int multiple_of(int64_t divisor)
{
    return (tv_int){divisor, &tv_unknown_detail};
}

static bool is_unknown(tv_int a)
{
    return a.detail == &tv_unknown_detail;
}

tv_int tv_int_unknown(tv_ctx *cx, tv_int divisor)
{
    int64_t word = tv_int_word(cx, tv_int_abs(cx, divisor), "a divisor");
    if (!word)
        tv_fail(cx, "a divisor is at least 1");
    return tv_failed(cx) ? tv_int_of(1) : multiple_of(word);
}

static tv_int with_kinds(tv_ctx *cx, tv_int a, unsigned kinds)
{
    if (tv_int_fits(a))
        return kinds ? tv_int_runtime(a.word) : tv_int_of(a.word);
    if (!tv_int_is_wide(a) || a.detail->kinds == kinds)
        return a;
    a.detail = TV_MAKE(cx, tv_int_detail, TV_FORM_WIDE, (uint16_t)kinds, .limbs = a.detail->limbs);
    return a.detail ? a : tv_int_of(1);
}

tv_int tv_int_static(tv_ctx *cx, tv_int a)
{
    if (!tv_int_has(a, TV_RUNTIME_INT))
        return a;
    return tv_int_has(a, TV_BASIS_INT) ? tv_map_parts(cx, a, tv_int_static) : with_kinds(cx, a, 0);
}

/* CuTe has only static fractions. */
tv_int tv_int_at_runtime(tv_ctx *cx, tv_int a)
{
    if (tv_int_form_of(a) == TV_FORM_FRACTION)
        return a;
    return tv_int_has(a, TV_BASIS_INT) ? tv_map_parts(cx, a, tv_int_at_runtime)
                                       : with_kinds(cx, a, TV_RUNTIME_INT);
}

tv_int tv_int_divisor(tv_ctx *cx, tv_int a)
{
    return is_unknown(a)        ? tv_int_of(a.word)
           : tv_int_is_known(a) ? tv_int_abs(cx, tv_int_static(cx, a))
                                : tv_int_of(1);
}

/* A word that divides `a`; 0 for 0. Nothing is claimed of what is wider. */
static int64_t word_divisor(tv_int a)
{
    bool fits = (tv_int_fits(a) || is_unknown(a)) && a.word != INT64_MIN;
    return !fits ? 1 : a.word < 0 ? -a.word : a.word;
}

/* What a sum, a remainder, or a choice between the two is a multiple of. */
static tv_int multiple_of_both(tv_int a, tv_int b)
{
    int64_t x = word_divisor(a), y = word_divisor(b);
    while (y) {
        int64_t rest = x % y;
        x = y;
        y = rest;
    }
    return multiple_of(x);
}

tv_int tv_int_extreme(tv_int a, tv_int b, bool greater)
{
    if (!tv_int_is_known(a) || !tv_int_is_known(b))
        return multiple_of_both(a, b);
    tv_int chosen = (tv_exact_cmp(a, b) < 0) == greater ? b : a;
    bool is_static = tv_int_is_static(a) && tv_int_is_static(b);
    return is_static || !tv_int_fits(chosen) ? chosen : tv_int_runtime(chosen.word);
}

static tv_int unknown_product(tv_int a, tv_int b)
{
    int64_t x = word_divisor(a), y = word_divisor(b), both;
    if (!x || !y)
        return tv_int_runtime(0);
    return multiple_of(__builtin_mul_overflow(x, y, &both) ? tv_max(x, y) : both);
}

static tv_int unknown_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    /* Whether `b` is a known word that divides every value of `a`. */
    bool exact = tv_int_fits(b) && b.word && b.word != INT64_MIN && a.word % b.word == 0;
    switch (op) {
    case TV_INT_ADD:
    case TV_INT_SUB:
        return multiple_of_both(a, b);
    case TV_INT_MUL:
        return unknown_product(a, b);
    case TV_INT_DIV:
        return !a.word ? a : multiple_of(exact ? a.word / word_divisor(b) : 1);
    case TV_INT_CEIL_DIV: /* the DSL keeps no divisor through a rounded division */
        return tv_int_is(b, 1) ? a : multiple_of(1);
    case TV_INT_REM:
        return exact ? tv_int_of(0) : is_unknown(b) ? multiple_of(1) : multiple_of_both(a, b);
    case TV_INT_GCD:
        if (!is_unknown(a))
            return unknown_apply(cx, op, b, a);
        return exact ? tv_int_abs(cx, b) : multiple_of_both(a, b);
    case TV_INT_SHL:
    case TV_INT_SHR:
        if (is_unknown(b))
            return op == TV_INT_SHL ? unknown_product(a, multiple_of(1)) : multiple_of(1);
        return unknown_apply(cx, op == TV_INT_SHL ? TV_INT_MUL : TV_INT_DIV, a,
                             tv_exact_apply(cx, TV_INT_SHL, tv_int_of(1), b));
    default:
        return multiple_of(1);
    }
}

/* CuTe overloads these few operators to give a static 0 whatever the other side is. */
static bool is_static_zero(tv_int_op op, tv_int a, tv_int b)
{
    bool left = tv_int_is_constant(a, 0), right = tv_int_is_constant(b, 0);
    if (op == TV_INT_REM)
        return left || tv_int_is_constant(b, 1) || tv_int_is_constant(b, -1);
    return op == TV_INT_DIV ? left : (op == TV_INT_MUL || op == TV_INT_AND) && (left || right);
}

/* The commonest operations take their fast paths, so that a run-time word costs no call of GMP. */
static tv_int static_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    static tv_int (*const fast[])(tv_ctx *, tv_int, tv_int) = {
        [TV_INT_ADD] = tv_int_add, [TV_INT_SUB] = tv_int_sub, [TV_INT_MUL] = tv_int_mul,
        [TV_INT_DIV] = tv_int_div, [TV_INT_REM] = tv_int_rem, [TV_INT_GCD] = tv_int_gcd,
    };
    return op < TV_COUNT(fast) ? fast[op](cx, a, b) : tv_exact_apply(cx, op, a, b);
}

tv_int tv_dynamic_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    if (is_static_zero(op, a, b))
        return tv_int_of(0);
    if (is_unknown(a) || is_unknown(b))
        return unknown_apply(cx, op, a, b);
    return with_kinds(cx, static_apply(cx, op, tv_int_static(cx, a), tv_int_static(cx, b)),
                      TV_RUNTIME_INT);
}
