/* Exact integers: a machine word that widens to GMP. Nothing wraps.
 * An operation that fails (no memory, too many bits, division by zero) fails the context and
 * returns 1, which is safe to divide by. */
#ifndef TV_ALGEBRA_INTEGER_H
#define TV_ALGEBRA_INTEGER_H

#include "base/text.h"

#define TV_MAX_INT_BITS 65536

/* Canonical: `limbs` is NULL exactly when the value fits `word`; otherwise `word` is the signed
 * count of GMP limbs, which live in the arena. Either way `word` has the value's sign. */
typedef struct {
    int64_t word;
    const void *limbs;
} tv_int;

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
    TV_INT_POW
} tv_int_op;

/* Any operation on any integers. The inline functions below are its word-sized fast paths. */
tv_int tv_int_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b);
int tv_int_cmp_wide(tv_int a, tv_int b);

static inline tv_int tv_int_of(int64_t word)
{
    return (tv_int){word, NULL};
}

static inline bool tv_int_fits(tv_int a)
{
    return !a.limbs;
}

static inline bool tv_int_is(tv_int a, int64_t word)
{
    return a.word == word && !a.limbs;
}

static inline int tv_int_sign(tv_int a)
{
    return (a.word > 0) - (a.word < 0);
}

/* Negative, zero or positive, as a < b, a == b or a > b. */
static inline int tv_int_cmp(tv_int a, tv_int b)
{
    return a.limbs || b.limbs ? tv_int_cmp_wide(a, b) : (a.word > b.word) - (a.word < b.word);
}

static inline bool tv_int_eq(tv_int a, tv_int b)
{
    return a.word == b.word && (a.limbs == b.limbs || tv_int_cmp_wide(a, b) == 0);
}

static inline bool tv_int_lt(tv_int a, tv_int b)
{
    return a.limbs || b.limbs ? tv_int_cmp_wide(a, b) < 0 : a.word < b.word;
}

static inline tv_int tv_int_min(tv_int a, tv_int b)
{
    return tv_int_lt(b, a) ? b : a;
}

static inline tv_int tv_int_max(tv_int a, tv_int b)
{
    return tv_int_lt(a, b) ? b : a;
}

static inline tv_int tv_int_add(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.limbs && !b.limbs && !__builtin_add_overflow(a.word, b.word, &word))
        return tv_int_of(word);
    return tv_int_apply(cx, TV_INT_ADD, a, b);
}

static inline tv_int tv_int_sub(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.limbs && !b.limbs && !__builtin_sub_overflow(a.word, b.word, &word))
        return tv_int_of(word);
    return tv_int_apply(cx, TV_INT_SUB, a, b);
}

static inline tv_int tv_int_mul(tv_ctx *cx, tv_int a, tv_int b)
{
    int64_t word;
    if (!a.limbs && !b.limbs && !__builtin_mul_overflow(a.word, b.word, &word))
        return tv_int_of(word);
    return tv_int_apply(cx, TV_INT_MUL, a, b);
}

static inline tv_int tv_int_div(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!a.limbs && !b.limbs && b.word > 0)
        return tv_int_of(a.word / b.word);
    return tv_int_apply(cx, TV_INT_DIV, a, b);
}

static inline tv_int tv_int_rem(tv_ctx *cx, tv_int a, tv_int b)
{
    if (!a.limbs && !b.limbs && b.word > 0)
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
    return tv_int_div(cx, tv_int_sub(cx, tv_int_add(cx, a, b), tv_int_of(1)), b);
}

static inline tv_int tv_int_round_up(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_mul(cx, tv_int_ceil_div(cx, a, b), b);
}

/* Whether `b` is a multiple of `a`. Only 0 is a multiple of 0. */
static inline bool tv_int_divides(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_is(a.word ? tv_int_rem(cx, b, a) : b, 0);
}

/* Never negative. */
static inline tv_int tv_int_gcd(tv_ctx *cx, tv_int a, tv_int b)
{
    if (a.limbs || b.limbs || a.word == INT64_MIN || b.word == INT64_MIN)
        return tv_int_apply(cx, TV_INT_GCD, a, b);
    while (b.word) {
        int64_t rest = a.word % b.word;
        a.word = b.word;
        b.word = rest;
    }
    return tv_int_abs(cx, a);
}

/* The value as a word. If it does not fit, the context fails with TV_LIMIT, naming `what`. */
int64_t tv_int_word(tv_ctx *cx, tv_int a, const char *what);

/* The number of bits in |a|; 0 for 0. */
size_t tv_int_bits(tv_int a);

/* Digits in base 2, 8, 10 or 16, with no sign or prefix. False if they are not digits. */
bool tv_int_parse(tv_ctx *cx, const char *digits, size_t length, int base, tv_int *out);

/* The same value, owned by `cx`. */
tv_int tv_int_copy(tv_ctx *cx, tv_int a);

void tv_put_int(tv_text *out, tv_int a);
const char *tv_int_text(tv_ctx *cx, tv_int a);

#endif
