/* The swizzle search, against simulating every candidate in full. */
#include "algebra/evaluate.h"
#include "tests/support/plans.h"

#define STORE(threads) \
    "make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>,half_t>," threads ",(1,8):(0,1))"
#define LOAD                                                 \
    "make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,half_t>," \
    "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN))"
#define SCALARS(type, threads) \
    "make_tiled_copy(Copy_Atom<UniversalCopy<" type ">," type ">," threads ",(1,1):(0,0))"

typedef struct {
    const char *store, *load, *layout, *best;
} buffer;

static const buffer buffers[] = {
    {STORE("(4,8):(8,1)"), LOAD, "(16,64):(64,1)", "Sw<3,3,3>"},
    {STORE("(8,4):(4,1)"), LOAD, "(16,32):(32,1)", "Sw<2,3,3>"},
    {STORE("(16,2):(2,1)"), LOAD, "(16,16):(16,1)", "Sw<1,3,3>"},
    {STORE("(4,8):(8,1)"), LOAD, "Sw<3,3,3> o 0 o (16,128):(128,1)", "Sw<3,3,4>"},
    {STORE("(4,8):(8,1)"), LOAD, "Sw<3,0,3> o 0 o (16,64):(64,1)", "Sw<3,3,3>"},
    {STORE("(4,8):(8,1)"), LOAD, "(16,64):(72,1)", "Sw<0,0,0>"},
    {STORE("(8,4):(4,1)"), LOAD, "(16,64):(64,1)", "Sw<3,3,3>"}, /* conflicts remain */
    {SCALARS("float", "(1,32):(0,1)"), SCALARS("float", "(32,1):(1,0)"), "(32,32):(32,1)",
     "Sw<5,0,5>"},
    {SCALARS("int8_t", "(1,32):(0,1)"), SCALARS("int8_t", "(32,1):(1,0)"), "(32,32):(32,1)",
     "Sw<3,2,5>"},
    /* The rows end within a block, so a swizzle would reach past the buffer. */
    {SCALARS("float", "(32,1):(1,0)"), SCALARS("float", "(32,1):(1,0)"), "(32,3):(32,1)",
     "(32,3):(33,1)"},
    {STORE("(8,1):(1,0)"), STORE("(8,1):(1,0)"), "(8,8):(64,1)", "(8,8):(72,1)"},
};

static const char *copies_of(const buffer *b, const char *layout, bool load)
{
    return tv_format(tv_test_ctx(), "copy(%s,%s=smem(%s))", load ? b->load : b->store,
                     load ? "src" : "dst", layout);
}

/* INT64_MAX if a vector is broken, or an address is at or past `size`. */
static int64_t wavefronts_on(const buffer *b, const char *layout, int64_t size)
{
    const tv_simulated_side *sides[] = {&tv_test_simulate(copies_of(b, layout, false))->dst,
                                        &tv_test_simulate(copies_of(b, layout, true))->src};
    for (int64_t i = 0; i < sides[0]->side->rows * sides[0]->side->columns; i++)
        if (sides[0]->side->wanted[i] >= size)
            return INT64_MAX;
    if (!tv_are_legal(&sides[0]->vectors) || !tv_are_legal(&sides[1]->vectors))
        return INT64_MAX;
    return sides[0]->cost.actual + sides[1]->cost.actual;
}

static void assert_best(const buffer *b)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *best = tv_test_value(tv_format(
        cx, "best_swizzle(%s,%s)", copies_of(b, b->layout, false), copies_of(b, b->layout, true)));
    ASSERT_OK(cx);
    ASSERT_TEXT(tv_value_text(cx, best), b->best);
    const tv_layout *inner = tv_with_outer(cx, tv_test_value(b->layout)->layout, NULL);
    const char *plain = tv_layout_text(cx, inner);
    int64_t size = tv_cosize(cx, inner).word;
    bool pads = best->kind == TV_VALUE_LAYOUT;
    int64_t least = pads ? wavefronts_on(b, b->best, INT64_MAX)
                         : wavefronts_on(b, tv_format(cx, "%s o 0 o %s", b->best, plain), size);
    cr_assert_lt(least, INT64_MAX, "%s", b->layout);
    for (int bits = 1; bits <= 5; bits++) {
        for (int base = 0; base <= 4; base++) {
            for (int shift = bits; shift <= 6 && (int64_t)1 << (base + shift) < size; shift++) {
                const char *other =
                    tv_format(cx, "Sw<%d,%d,%d> o 0 o %s", bits, base, shift, plain);
                cr_assert_geq(wavefronts_on(b, other, size), least + pads, "%s", other);
            }
        }
    }
}

Test(search, no_other_swizzle_does_better)
{
    for (size_t i = 0; i < TV_COUNT(buffers); i++)
        assert_best(&buffers[i]);
}

Test(search, says_when_conflicts_remain)
{
    tv_test_value("best_swizzle([copy(" STORE("(8,4):(4,1)") ",dst=smem((16,64):(64,1))),"
                                                             "copy(" LOAD
                                                             ",src=smem((16,64):(64,1)))])");
    cr_assert_eq(tv_test_ctx()->warning_count, 1);
    ASSERT_HAS(tv_warning_at(tv_test_ctx(), 0).message, "48 wavefronts, and the ideal is 32");
}

Test(search, a_wider_vector_of_another_type_stays_whole)
{
    const char *scalars = "copy(" SCALARS("float", "(32,1):(1,0)") ",src=smem((32,32):(32,1)))";
    const char *vectors = "copy(" STORE("(4,8):(8,1)") ",dst=smem((32,64):(64,1)))";
    tv_ctx *cx = tv_test_ctx();
    ASSERT_TEXT(
        tv_value_text(cx, tv_test_value(tv_format(cx, "best_swizzle(%s,%s)", scalars, vectors))),
        "Sw<3,2,3>");
    ASSERT_TEXT(
        tv_value_text(cx, tv_test_value(tv_format(cx, "best_swizzle(%s,%s)", vectors, scalars))),
        "Sw<3,3,3>");
}

Test(search, errors_give_their_reason)
{
    static const char *const cases[][2] = {
        {"", "needs a plan"},
        {"4:1", "expected a plan"},
        {"copy(" STORE("(4,8):(8,1)") ",src=gmem((16,64):(64,1)))", "no side in shared memory"},
        {"copy(" LOAD ",src=smem((16,64):(65,1)))", "are not aligned"},
        {"copy(" LOAD ",src=smem((16,64):(1,16)))", "are not contiguous"},
        {"copy(" LOAD ",src=smem((16,64):(-64,1)))", "negative offsets"},
        {"copy(" LOAD ",src=gmem((16,64):(64,1)))", "no swizzle helps this copy"},
        {"copy(" STORE("(4,8):(8,1)") ",src=smem((4,64):(64,1)),dst=smem((4,64):(72,1)))",
         "two buffers"},
        {"copy(" LOAD ",src=smem((1040,1024):(1024,1)))", "past the search's limit"},
    };
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        cr_assert_null(tv_test_value(tv_format(cx, "best_swizzle(%s)", cases[i][0])));
        ASSERT_HAS(tv_take_error(cx).message, cases[i][1]);
    }
}
