/* Random tiled copies against the installed CuTe. One C++ expression goes to both, and what CuTe
 * prints is read back as a pasted block. */
#include "tests/tiled/values.h"

#define PICK(r, array) (array)[tv_random_in(r, 0, (int64_t)TV_COUNT(array) - 1)]

typedef struct {
    tv_text source;
    tv_strings expressions, results;
} comparison;

/* What we refuse is left out, since it would not compile. */
static TV_PRINTF(2, 3) void compare(comparison *c, const char *format, ...)
{
    tv_ctx *cx = tv_test_ctx();
    va_list args;
    va_start(args, format);
    const char *expression = tv_vformat(cx, format, args);
    va_end(args);
    const char *result = text_of(expression);
    if (tv_starts_with(result, "error"))
        return;
    TV_PUSH(cx, &c->expressions, expression);
    TV_PUSH(cx, &c->results, result);
    tv_printf(&c->source, "print(decltype(%s){}); puts(\"$\");\n", expression);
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

static void compare_partitions(comparison *c, tv_random *r, const char *copy, const char *tensor)
{
    char end = tv_random_one_in(r, 2) ? 'S' : 'D';
    compare(c, "%s", copy);
    compare(c, "%s.tidfrg_%c(%s)", copy, end, tensor);
    compare(c, "%s.get_layout%c_TV()", copy, end);
}

static void compare_plain(comparison *c, tv_random *r)
{
    static const char *const atoms[] = {"UniversalCopy<uint32_t>,half_t",
                                        "UniversalCopy<uint64_t>,float",
                                        "SM80_CP_ASYNC_CACHEALWAYS<uint32_t>,int8_t",
                                        "UniversalCopy<uint16_t>,uint4_t", "DefaultCopy,half_t"};
    const char *atom = PICK(r, atoms);
    const char *threads = matrix(r, tv_random_in(r, 1, 6), 8, 0);
    const char *values = matrix(r, tv_random_in(r, 1, 2), 4, 0);
    const char *copy =
        tv_format(tv_test_ctx(), "make_tiled_copy(Copy_Atom<%s>{}, %s, %s)", atom, threads, values);
    compare_partitions(c, r, copy, matrix(r, 120, 64, 8));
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
    const char *op = PICK(r, mmas), *tile = PICK(r, tiles);
    const char *mma = tv_format(cx, "make_tiled_mma(%s{}, %s, %s{})", op,
                                matrix(r, 2, tv_random_in(r, 1, 2), 0), tile);
    const char *atom = tv_format(cx, "Copy_Atom<%s,half_t>{}", PICK(r, ops)),
               *tensor = matrix(r, 64, 64, 8);
    char operand = "ABC"[tv_random_in(r, 0, 2)];
    const char *copy = tv_format(cx, "make_tiled_copy_%c(%s, %s)", operand, atom, mma);
    const char *fragment = tv_format(cx,
                                     "%s.get_slice(0).partition_fragment_%c(make_tensor(make_gmem_"
                                     "ptr<half_t>(nullptr), %s)).layout()",
                                     mma, operand, tensor);
    compare(c, "%s", mma);
    compare_partitions(c, r, copy, tensor);
    compare(c, "%s", fragment);
    compare(c, "%s.retile(%s)", copy, fragment);
    compare(c, "make_tiled_copy_C_atom(%s, %s)", atom, mma);
}

Test(cute, builds_the_same_tiled_copies)
{
    tv_ctx *cx = tv_test_ctx();
    comparison c = {.source = {.cx = cx}};
    tv_put(&c.source, "#include <cute/tensor.hpp>\nusing namespace cute;\nint main() {\n");
    uint64_t rounds = tv_test_rounds(1);
    for (uint64_t seed = 0; seed < rounds; seed++) {
        tv_random r = {seed};
        compare_plain(&c, &r);
        compare_plain(&c, &r);
        compare_operand(&c, &r);
    }
    tv_put(&c.source, "}\n");
    cr_assert(c.results.count >= 9 * rounds);
    tv_strings printed = tv_test_split(tv_test_cute_output(tv_string(&c.source), "cat"), '$');
    cr_assert(printed.count >= c.results.count);
    for (size_t i = 0; i < c.results.count; i++) {
        const char *theirs = text_of(printed.at[i]);
        cr_expect(tv_equal(theirs, c.results.at[i]), "%s is\n%s\nin CuTe, but\n%s",
                  c.expressions.at[i], theirs, c.results.at[i]);
    }
}
