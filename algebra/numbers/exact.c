/* The wide path of exact integers. GMP owns memory only inside one call; it aborts when memory runs
 * out, so the size of every result is bounded before GMP is called. */
#include "algebra/numbers/kinds.h"

#include <gmp.h>

_Static_assert(GMP_NUMB_BITS == 64 && sizeof(long) == 8, "a word must be one GMP limb");

/* Stack space for a read-only GMP view of an integer. It is never cleared. */
typedef struct {
    mpz_t z;
    mp_limb_t limb;
} view;

static uint64_t magnitude(int64_t word)
{
    return word < 0 ? 0 - (uint64_t)word : (uint64_t)word;
}

static mpz_srcptr view_of(view *v, tv_int a)
{
    if (tv_int_is_wide(a))
        return mpz_roinit_n(v->z, a.detail->limbs, a.word);
    v->limb = magnitude(a.word);
    return mpz_roinit_n(v->z, &v->limb, tv_int_sign(a));
}

static tv_int too_wide(tv_ctx *cx)
{
    tv_exceed(cx, "an integer is wider than the limit of %d bits", TV_MAX_INT_BITS);
    return tv_int_of(1);
}

/* Shrinks to a word, or copies the limbs into the arena. */
static tv_int from_mpz(tv_ctx *cx, mpz_srcptr z)
{
    if (mpz_fits_slong_p(z))
        return tv_int_of(mpz_get_si(z));
    if (mpz_sizeinbase(z, 2) > TV_MAX_INT_BITS)
        return too_wide(cx);
    const void *limbs = tv_duplicate(cx, mpz_limbs_read(z), mpz_size(z) * sizeof(mp_limb_t));
    const tv_int_detail *wide = TV_MAKE(cx, tv_int_detail, TV_FORM_WIDE, .limbs = limbs);
    return wide ? (tv_int){mpz_sgn(z) * (int64_t)mpz_size(z), wide} : tv_int_of(1);
}

size_t tv_int_bits(tv_int a)
{
    view v;
    if (!tv_int_is_known(a))
        return TV_MAX_INT_BITS + 1;
    return a.word ? mpz_sizeinbase(view_of(&v, a), 2) : 0;
}

/* Shifts and powers, whose right side is a count. */
static void apply_count(tv_ctx *cx, tv_int_op op, mpz_ptr out, mpz_srcptr a, tv_int count)
{
    /* Past the limit only the count's parity can matter, as in (-1)**n. */
    view v;
    mpz_srcptr wide = view_of(&v, count);
    bool huge = mpz_cmp_ui(wide, TV_MAX_INT_BITS) > 0;
    unsigned long n = huge ? TV_MAX_INT_BITS + 2UL + (mpz_get_ui(wide) & 1) : mpz_get_ui(wide);
    if (count.word < 0)
        tv_fail(cx, "the %s %s is negative", op == TV_INT_POW ? "exponent" : "shift",
                tv_int_text(cx, count));
    else if (op == TV_INT_SHR)
        mpz_fdiv_q_2exp(out, a, n);
    else if (op == TV_INT_SHL)
        mpz_mul_2exp(out, a, n);
    else if ((mpz_sizeinbase(a, 2) - 1) * n > TV_MAX_INT_BITS)
        too_wide(cx);
    else
        mpz_pow_ui(out, a, n);
}

tv_int tv_exact_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    static void (*const plain[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [TV_INT_ADD] = mpz_add,    [TV_INT_SUB] = mpz_sub,    [TV_INT_MUL] = mpz_mul,
        [TV_INT_DIV] = mpz_tdiv_q, [TV_INT_REM] = mpz_tdiv_r, [TV_INT_GCD] = mpz_gcd,
        [TV_INT_AND] = mpz_and,    [TV_INT_OR] = mpz_ior,     [TV_INT_XOR] = mpz_xor,
    };
    if (op == TV_INT_CEIL_DIV) {
        tv_int sum = tv_exact_apply(cx, TV_INT_ADD, a, b);
        return tv_exact_apply(cx, TV_INT_DIV, tv_int_sub(cx, sum, tv_int_of(1)), b);
    }
    view va, vb;
    mpz_t wide;
    mpz_init(wide);
    if (op < TV_INT_SHL)
        plain[op](wide, view_of(&va, a), view_of(&vb, b));
    else
        apply_count(cx, op, wide, view_of(&va, a), b);
    tv_int result = tv_failed(cx) ? tv_int_of(1) : from_mpz(cx, wide);
    mpz_clear(wide);
    return result;
}

int tv_exact_cmp(tv_int a, tv_int b)
{
    view va, vb;
    return mpz_cmp(view_of(&va, a), view_of(&vb, b));
}

static int digit_value(char c)
{
    int lower = c | 0x20;
    return c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

bool tv_int_parse(tv_ctx *cx, const char *digits, size_t length, int base, tv_int *out)
{
    int64_t word = 0;
    bool fits = true;
    for (size_t i = 0; i < length; i++) {
        int digit = digit_value(digits[i]);
        if (digit >= base)
            return false;
        fits = fits && !__builtin_mul_overflow(word, base, &word) &&
               !__builtin_add_overflow(word, digit, &word);
    }
    if (fits || length > TV_MAX_INT_BITS) {
        *out = fits ? tv_int_of(word) : too_wide(cx);
        return length > 0;
    }
    mpz_t wide;
    mpz_init(wide);
    *out = mpz_set_str(wide, tv_substring(cx, digits, length), base) ? tv_int_of(1)
                                                                     : from_mpz(cx, wide);
    mpz_clear(wide);
    return true;
}

void tv_put_exact(tv_text *out, tv_int a)
{
    if (tv_int_is_wide(a)) {
        view v;
        char *digits = tv_alloc_raw(out->cx, mpz_sizeinbase(view_of(&v, a), 10) + 2);
        if (digits)
            tv_put(out, mpz_get_str(digits, 10, v.z));
        return;
    }
    char digits[20], *first = digits + sizeof digits;
    uint64_t rest = magnitude(a.word);
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (a.word < 0)
        *--first = '-';
    tv_put_bytes(out, first, (size_t)(digits + sizeof digits - first));
}
