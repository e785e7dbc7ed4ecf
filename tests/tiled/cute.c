/* Random tiled copies against the installed CuTe. One C++ expression goes to both, and what CuTe
 * prints is read back as a pasted block. What tvcheck rejects must not compile. */
#include "tests/support/cute.h"
#include "tests/tiled/values.h"

#define PRELUDE "#include <cute/tensor.hpp>\nusing namespace cute;\n"

typedef struct {
    bool irregular; /* also draws sizes that an atom or a tile may not divide */
    tv_strings expressions, results;
    tv_strings rejected; /* each with the error as a comment */
} comparison;

/* False if tvcheck rejects the expression. Others that contain it would then tell nothing new. */
static TV_PRINTF(2, 3) bool compare(comparison *c, const char *format, ...)
{
    tv_ctx *cx = tv_test_ctx();
    va_list args;
    va_start(args, format);
    const char *expression = tv_vformat(cx, format, args);
    va_end(args);
    const char *result = tv_value_text(cx, tv_test_value(expression));
    if (tv_failed(cx)) {
        tv_diagnostic error = tv_take_error(cx);
        cr_assert_eq(error.status, TV_INVALID, "%s: %s", expression, error.message);
        TV_PUSH(cx, &c->rejected, tv_format(cx, "%s /* %s */", expression, error.message));
        return false;
    }
    TV_PUSH(cx, &c->expressions, expression);
    TV_PUSH(cx, &c->results, result);
    return true;
}

static const char *matrix(tv_random *r, int64_t rows, int64_t columns, int64_t padding)
{
    bool row_major = tv_random_one_in(r, 2);
    return tv_format(tv_test_ctx(),
                     "Layout<Shape<Int<%" PRId64 ">,Int<%" PRId64 ">>,Stride<Int<%" PRId64
                     ">,Int<%" PRId64 ">>>{}",
                     rows, columns, row_major ? columns + padding : 1,
                     row_major ? 1 : rows + padding);
}

static bool compare_partitions(comparison *c, tv_random *r, const char *copy, const char *tensor)
{
    char end = tv_random_one_in(r, 2) ? 'S' : 'D';
    if (!compare(c, "%s", copy))
        return false;
    compare(c, "%s.tidfrg_%c(%s)", copy, end, tensor);
    compare(c, "%s.get_layout%c_TV()", copy, end);
    return true;
}

static void compare_plain(comparison *c, tv_random *r)
{
    static const char *const atoms[] = {"UniversalCopy<uint32_t>,half_t",
                                        "UniversalCopy<uint64_t>,float",
                                        "SM80_CP_ASYNC_CACHEALWAYS<uint32_t>,int8_t",
                                        "UniversalCopy<uint16_t>,uint4_t", "DefaultCopy,half_t"};
    const char *atom = TV_RANDOM_OF(r, atoms);
    const char *threads = matrix(r, tv_random_in(r, 1, 6), 8, 0);
    const char *values =
        matrix(r, tv_random_in(r, 1, 2), c->irregular ? tv_random_in(r, 1, 6) : 4, 0);
    const char *copy =
        tv_format(tv_test_ctx(), "make_tiled_copy(Copy_Atom<%s>{}, %s, %s)", atom, threads, values);
    const char *tensor = c->irregular && tv_random_one_in(r, 2)
                             ? "Layout<Shape<Shape<_3,_40>,Shape<_5,_12>>,Stride<Stride<_1,_4>,"
                               "Stride<_200,_1024>>>{}"
                             : matrix(r, 120, 64, 8);
    compare_partitions(c, r, copy, tensor);
}

static void compare_operand(comparison *c, tv_random *r)
{
    static const char *const mmas[] = {MMA, "SM80_16x8x8_F16F16F16F16_TN",
                                       "SM80_16x8x8_F32TF32TF32F32_TN",
                                       "SM80_16x8x32_S32S8S8S32_TN", "SM80_8x8x4_F64F64F64F64_TN"};
    static const char *const ops[] = {"SM75_U32x1_LDSM_N", "SM75_U16x4_LDSM_T", "SM90_U32x2_STSM_N",
                                      "SM90_U16x2_STSM_T"};
    static const char *const tiles[] = {"Tile<_32,_32,_32>",
                                        "Tile<_64,Layout<Shape<_2,_4,_4>,Stride<_1,_8,_2>>,_32>"};
    tv_ctx *cx = tv_test_ctx();
    const char *op = TV_RANDOM_OF(r, mmas), *tile = TV_RANDOM_OF(r, tiles);
    const char *mma = tv_format(cx, "make_tiled_mma(%s{}, %s, %s{})", op,
                                matrix(r, 2, tv_random_in(r, 1, 2), 0), tile);
    static const char *const wide_ops[] = {"SM75_U32x4_LDSM_N", "SM75_U16x8_LDSM_T"};
    const char *copy_op = TV_RANDOM_OF(r, ops);
    if (c->irregular && tv_random_one_in(r, 2)) {
        copy_op = TV_RANDOM_OF(r, wide_ops);
        mma = tv_format(cx, "make_tiled_mma(%s{})", op);
    }
    const char *atom = tv_format(cx, "Copy_Atom<%s,half_t>{}", copy_op),
               *tensor = matrix(r, 64, 64, 8);
    char operand = "ABC"[tv_random_in(r, 0, 2)];
    const char *copy = tv_format(cx, "make_tiled_copy_%c(%s, %s)", operand, atom, mma);
    const char *fragment = tv_format(cx,
                                     "%s.get_slice(0).partition_fragment_%c(make_tensor(make_gmem_"
                                     "ptr<half_t>(nullptr), %s)).layout()",
                                     mma, operand, tensor);
    if (!compare(c, "%s", mma))
        return;
    bool has_copy = compare_partitions(c, r, copy, tensor);
    if (compare(c, "%s", fragment) && has_copy)
        compare(c, "%s.retile(%s)", copy, fragment);
    compare(c, "make_tiled_copy_C_atom(%s, %s)", atom, mma);
}

static comparison random_cases(uint64_t rounds, bool irregular)
{
    comparison c = {irregular};
    for (uint64_t seed = 0; seed < rounds; seed++) {
        tv_random r = {seed};
        compare_plain(&c, &r);
        compare_plain(&c, &r);
        compare_operand(&c, &r);
    }
    return c;
}

Test(cute, builds_the_same_tiled_copies)
{
    uint64_t rounds = tv_test_rounds(1);
    comparison c = random_cases(rounds, false);
    cr_assert(c.results.count >= 9 * rounds);
    tv_text source = {.cx = tv_test_ctx()};
    tv_put(&source, PRELUDE "int main() {\n");
    for (size_t i = 0; i < c.expressions.count; i++)
        tv_printf(&source, "print(decltype(%s){}); puts(\"$\");\n", c.expressions.at[i]);
    tv_put(&source, "}\n");
    tv_strings printed = tv_test_split(tv_test_cute_output(tv_string(&source), "cat"), '$');
    cr_assert(printed.count >= c.results.count);
    for (size_t i = 0; i < c.results.count; i++) {
        const char *theirs = text_of(printed.at[i]);
        cr_expect(tv_equal(theirs, c.results.at[i]), "%s is\n%s\nin CuTe, but\n%s",
                  c.expressions.at[i], theirs, c.results.at[i]);
    }
}

Test(cute, does_not_compile_the_tiled_copies_that_tvcheck_rejects)
{
    comparison c = random_cases(tv_test_rounds(4), true),
               regular = random_cases(tv_test_rounds(8), false);
    cr_assert_geq(c.rejected.count, 5);
    for (size_t i = 0; i < regular.rejected.count; i++)
        TV_PUSH(tv_test_ctx(), &c.rejected, regular.rejected.at[i]);
    tv_strings accepted = tv_test_cute_accepts(PRELUDE, c.rejected);
    for (size_t i = 0; i < accepted.count; i++)
        cr_expect_fail("CuTe compiles %s", accepted.at[i]);
}
