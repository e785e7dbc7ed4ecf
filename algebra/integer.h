/* Numbers. As in CuTe there is one type of them, and arithmetic carries each of its kinds:
 *
 *     static       _8           exact: a machine word that widens to GMP, so nothing wraps
 *     run-time     8            a value that we know and CuTe's types do not
 *     unknown      ?{div=8}     some multiple of a divisor; as a size, a positive one
 *     basis        2@1, 1/4@0   a step along one mode of a coordinate; a sum of them is (3,2)
 *
 * An operation that fails (no memory, too many bits, division by zero, kinds that do not go
 * together) fails the context and returns 1, which is safe to divide by. */
#ifndef TV_ALGEBRA_INTEGER_H
#define TV_ALGEBRA_INTEGER_H

#include "base/text.h"

#define TV_MAX_INT_BITS 65536

/* `detail` is NULL exactly for a static integer that fits `word`. Otherwise `word` is a run-time
 * value, the divisor of an unknown, the signed count of a wide integer's limbs, or the sign of a
 * basis. So it is 0 only for the integer 0, and negative only for what is known to be negative. */
typedef struct {
    int64_t word;
    const struct tv_int_detail *detail;
} tv_int;

/* What a number, a tuple or a layout holds besides static integers. They are combined as bits. */
enum {
    TV_RUNTIME_INT = 1,
    TV_UNKNOWN_INT = 2,
    TV_BASIS_INT = 4,                                 /* a basis, a fraction or a coordinate */
    TV_DYNAMIC_INT = TV_RUNTIME_INT | TV_UNKNOWN_INT, /* not in CuTe's types */
    TV_SYMBOLIC_INT = TV_UNKNOWN_INT | TV_BASIS_INT   /* not one integer whose value we have */
};

typedef enum {
    TV_FORM_WORD,
    TV_FORM_WIDE,
    TV_FORM_UNKNOWN,
    TV_FORM_FRACTION,  /* parts[0] / parts[1], static and in lowest terms */
    TV_FORM_BASIS,     /* parts[0] @ mode; the scale may be a basis too */
    TV_FORM_COORDINATE /* CuTe's ArithmeticTuple, of `count` parts */
} tv_int_form;

typedef struct tv_int_detail {
    tv_int_form form;
    uint16_t kinds, depth;
    union {
        size_t mode, count;
    };
    union {
        const void *limbs;
        const tv_int *parts;
    };
} tv_int_detail;

/* All run-time words share one detail and all unknowns another, so neither allocates. */
extern const tv_int_detail tv_runtime_detail, tv_unknown_detail;

/* Division and remainder are C's: towards zero. Shifts and bit operations are two's complement. */
typedef enum {
    TV_INT_ADD,
    TV_INT_SUB,
    TV_INT_MUL,
    TV_INT_DIV,
    TV_INT_REM,
    TV_INT_GCD,
    TV_INT_AND,
    TV_INT_OR,
    TV_INT_XOR,
    TV_INT_SHL,
    TV_INT_SHR,
    TV_INT_POW,
    TV_INT_CEIL_DIV
} tv_int_op;

/* Any operation on any numbers. The inline functions below are its fast paths for static words.
 * A result is static where CuTe's is, and its divisor holds for every value of the unknowns. */
tv_int tv_int_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b);
int tv_int_cmp_slow(tv_int a, tv_int b);
bool tv_int_eq_slow(tv_int a, tv_int b);
tv_int tv_int_extreme(tv_int a, tv_int b, bool greater);

/* --- Kinds --- */

static inline tv_int tv_int_of(int64_t word)
{
    return (tv_int){word, NULL};
}

static inline tv_int tv_int_runtime(int64_t word)
{
    return (tv_int){word, &tv_runtime_detail};
}

/* `?{div=N}`. The divisor is a known integer, not 0, whose magnitude fits a word. */
tv_int tv_int_unknown(tv_ctx *cx, tv_int divisor);

/* `scale@mode`. Paths read innermost first: 1@1@0 is the basis of mode 0 whose scale is 1@1. */
tv_int tv_int_basis(tv_ctx *cx, tv_int scale, size_t mode);

/* a / b exactly, for static integers: a fraction, or an integer if b divides a. */
tv_int tv_int_fraction(tv_ctx *cx, tv_int a, tv_int b);

/* The coordinate with these parts, which adds to a basis and to another coordinate. */
tv_int tv_int_coordinate(tv_ctx *cx, const tv_int *parts, size_t count);

static inline tv_int_form tv_int_form_of(tv_int a)
{
    return a.detail ? a.detail->form : TV_FORM_WORD;
}

/* TV_RUNTIME_INT and so on. A basis also has the kinds of its scale. */
static inline unsigned tv_int_kinds(tv_int a)
{
    return a.detail ? a.detail->kinds : 0;
}

static inline bool tv_int_has(tv_int a, unsigned kinds)
{
    return tv_int_kinds(a) & kinds;
}

/* CuTe's is_static: whether its types hold the value. */
static inline bool tv_int_is_static(tv_int a)
{
    return !tv_int_has(a, TV_DYNAMIC_INT);
}

/* Whether it is an integer whose value we have, static or not. */
static inline bool tv_int_is_known(tv_int a)
{
    return !tv_int_has(a, TV_SYMBOLIC_INT);
}

/* Whether it is a known integer, and `word` is its value. */
static inline bool tv_int_fits(tv_int a)
{
    return !a.detail || a.detail == &tv_runtime_detail;
}

/* The same number with each known integer in it static, or with each a run-time value. */
tv_int tv_int_static(tv_ctx *cx, tv_int a);
tv_int tv_int_at_runtime(tv_ctx *cx, tv_int a);

/* The greatest static integer that is known to divide an integer: |a|, or an unknown's divisor. */
tv_int tv_int_divisor(tv_ctx *cx, tv_int a);

/* CuTe's basis_value: the scale at the end of a basis path. Any other number is its own. */
static inline tv_int tv_basis_value(tv_int a)
{
    while (tv_int_form_of(a) == TV_FORM_BASIS)
        a = a.detail->parts[0];
    return a;
}

/* CuTe's as_arithmetic_tuple: 3@1 as the coordinate (0,3). Any other number stays as it is. */
tv_int tv_basis_as_coordinate(tv_ctx *cx, tv_int a);

/* --- Comparisons ---
 *
 * A run-time value compares as its value. Each predicate is true only of what is known, so an
 * unknown is equal to nothing, and neither it nor a basis is less or greater than anything. */

static inline bool tv_int_is(tv_int a, int64_t word)
{
    return a.word == word && tv_int_fits(a);
}

/* CuTe's is_constant: static, and of this value. */
static inline bool tv_int_is_constant(tv_int a, int64_t word)
{
    return a.word == word && !a.detail;
}

static inline int tv_int_sign(tv_int a)
{
    return (a.word > 0) - (a.word < 0);
}

/* Negative, zero or positive, as a < b, a == b or a > b. Both must be known integers. */
static inline int tv_int_cmp(tv_int a, tv_int b)
{
    return a.detail || b.detail ? tv_int_cmp_slow(a, b) : (a.word > b.word) - (a.word < b.word);
}

static inline bool tv_int_eq(tv_int a, tv_int b)
{
    return a.word == b.word && ((!a.detail && !b.detail) || tv_int_eq_slow(a, b));
}

/* Whether they print alike: as tv_int_eq, but unknowns of one divisor count too. */
bool tv_int_alike(tv_int a, tv_int b);

static inline bool tv_int_lt(tv_int a, tv_int b)
{
    return a.detail || b.detail ? tv_int_cmp_slow(a, b) < 0 : a.word < b.word;
}

static inline tv_int tv_int_min(tv_int a, tv_int b)
{
    return a.detail || b.detail ? tv_int_extreme(a, b, false) : b.word < a.word ? b : a;
}

static inline tv_int tv_int_max(tv_int a, tv_int b)
{
    return a.detail || b.detail ? tv_int_extreme(a, b, true) : a.word < b.word ? b : a;
}

/* --- Arithmetic --- */

static inline tv_int tv_int_add(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.detail && !b.detail && !__builtin_add_overflow(a.word, b.word, &word))
        return tv_int_of(word);
    return tv_int_apply(cx, TV_INT_ADD, a, b);
}

static inline tv_int tv_int_sub(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.detail && !b.detail && !__builtin_sub_overflow(a.word, b.word, &word))
        return tv_int_of(word);
    return tv_int_apply(cx, TV_INT_SUB, a, b);
}

static inline tv_int tv_int_mul(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.detail && !b.detail && !__builtin_mul_overflow(a.word, b.word, &word))
        return tv_int_of(word);
    return tv_int_apply(cx, TV_INT_MUL, a, b);
}

static inline tv_int tv_int_div(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!a.detail && !b.detail && b.word > 0)
        return tv_int_of(a.word / b.word);
    return tv_int_apply(cx, TV_INT_DIV, a, b);
}

static inline tv_int tv_int_rem(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!a.detail && !b.detail && b.word > 0)
        return tv_int_of(a.word % b.word);
    return tv_int_apply(cx, TV_INT_REM, a, b);
}

static inline tv_int tv_int_neg(tv_ctx *cx, tv_int a)
{
    return tv_int_sub(cx, tv_int_of(0), a);
}

static inline tv_int tv_int_abs(tv_ctx *cx, tv_int a)
{
    return a.word < 0 ? tv_int_neg(cx, a) : a;
}

/* (a + b - 1) / b, as CuTe writes it: the ceiling where both are positive. */
static inline tv_int tv_int_ceil_div(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.detail && !b.detail && b.word > 0 && !__builtin_add_overflow(a.word, b.word - 1, &word))
        return tv_int_of(word / b.word);
    return tv_int_apply(cx, TV_INT_CEIL_DIV, a, b);
}

static inline tv_int tv_int_round_up(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_mul(cx, tv_int_ceil_div(cx, a, b), b);
}

/* Whether `b` is known to be a multiple of `a`. Only 0 is a multiple of 0. */
static inline bool tv_int_divides(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_is(a.word ? tv_int_rem(cx, b, a) : b, 0);
}

/* Never negative. */
static inline tv_int tv_int_gcd(tv_ctx *cx, tv_int a, tv_int b)
{
    if (a.detail || b.detail || a.word == INT64_MIN || b.word == INT64_MIN)
        return tv_int_apply(cx, TV_INT_GCD, a, b);
    while (b.word) {
        int64_t rest = a.word % b.word;
        a.word = b.word;
        b.word = rest;
    }
    return tv_int_abs(cx, a);
}

/* --- Words and text --- */

/* The value as a word. The context fails, naming `what`, if it is no known integer, and with
 * TV_LIMIT if it does not fit. */
int64_t tv_int_word(tv_ctx *cx, tv_int a, const char *what);

/* The number of bits in |a|; 0 for 0, and more than TV_MAX_INT_BITS if it is no known integer. */
size_t tv_int_bits(tv_int a);

static inline bool tv_int_is_wide(tv_int a)
{
    return tv_int_form_of(a) == TV_FORM_WIDE;
}

/* Digits in base 2, 8, 10 or 16, with no sign or prefix. False if they are not digits. */
bool tv_int_parse(tv_ctx *cx, const char *digits, size_t length, int base, tv_int *out);

/* The same value, owned by `cx`. */
tv_int tv_int_copy(tv_ctx *cx, tv_int a);

void tv_put_int(tv_text *out, tv_int a);
const char *tv_int_text(tv_ctx *cx, tv_int a);

#endif
