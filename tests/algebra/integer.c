#include "algebra/integer.h"

#include "tests/support/support.h"

#include <gmp.h>

/* Biased towards the places where a word overflows. */
static void random_integer(tv_random *r, mpz_t z)
{
    static const unsigned long bits[] = {0, 1, 5, 31, 32, 62, 63, 63, 64, 64, 65, 128, 200};
    mpz_set_ui(z, tv_random_one_in(r, 4) ? tv_random_word(r) : 1);
    mpz_mul_2exp(z, z, TV_RANDOM_OF(r, bits));
    mpz_sub_ui(z, z, (unsigned long)tv_random_in(r, 0, 2));
    if (tv_random_one_in(r, 2))
        mpz_neg(z, z);
}

static const char *text_of(tv_ctx *cx, const mpz_t z)
{
    return mpz_get_str(tv_alloc_raw(cx, mpz_sizeinbase(z, 10) + 2), 10, z);
}

static tv_int from_gmp(tv_ctx *cx, const mpz_t z)
{
    const char *digits = text_of(cx, z) + (mpz_sgn(z) < 0);
    tv_int a;
    cr_assert(tv_int_parse(cx, digits, strlen(digits), 10, &a));
    return mpz_sgn(z) < 0 ? tv_int_neg(cx, a) : a;
}

Test(integer, agrees_with_gmp_across_the_word_boundary)
{
    static const struct {
        tv_int (*ours)(tv_ctx *, tv_int, tv_int);
        void (*gmp)(mpz_ptr, mpz_srcptr, mpz_srcptr);
    } operations[] = {{tv_int_add, mpz_add},
                      {tv_int_sub, mpz_sub},
                      {tv_int_mul, mpz_mul},
                      {tv_int_div, mpz_tdiv_q},
                      {tv_int_rem, mpz_tdiv_r}};
    tv_ctx *cx = tv_test_ctx();
    mpz_t x, y, z;
    mpz_inits(x, y, z, NULL);
    for (uint64_t seed = 0; seed < tv_test_rounds(3000); seed++) {
        tv_random r = {seed};
        random_integer(&r, x);
        random_integer(&r, y);
        tv_int a = from_gmp(cx, x), b = from_gmp(cx, y);
        for (size_t i = 0; i < (mpz_sgn(y) ? TV_COUNT(operations) : 3); i++) {
            tv_int c = operations[i].ours(cx, a, b);
            operations[i].gmp(z, x, y);
            ASSERT_TEXT(tv_int_text(cx, c), text_of(cx, z));
            cr_assert_eq(tv_int_fits(c), mpz_fits_slong_p(z) != 0, "seed %" PRIu64, seed);
        }
        cr_assert(tv_int_lt(a, b) == (mpz_cmp(x, y) < 0) && tv_int_eq(a, b) == !mpz_cmp(x, y),
                  "seed %" PRIu64, seed);
        ASSERT_OK(cx);
        tv_ctx_reset(cx);
    }
    mpz_clears(x, y, z, NULL);
}

Test(integer, a_result_that_would_exhaust_memory_is_past_a_limit)
{
    tv_ctx *cx = tv_test_ctx();
    tv_int huge = tv_int_apply(cx, TV_INT_POW, tv_int_of(2), tv_int_of(100));
    ASSERT_TEXT(tv_int_text(cx, huge), "1267650600228229401496703205376");
    cr_assert(tv_int_is(tv_int_apply(cx, TV_INT_POW, tv_int_of(-1), huge), 1));
    ASSERT_OK(cx);
    for (tv_int_op op = TV_INT_SHL; op <= TV_INT_POW; op += 2) {
        tv_int_apply(cx, op, tv_int_of(3), huge);
        ASSERT_HAS(tv_take_error(cx).message, "limit of 65536 bits");
    }
    tv_int_div(cx, huge, tv_int_of(0));
    ASSERT_HAS(tv_error(cx), "division by zero");
}
