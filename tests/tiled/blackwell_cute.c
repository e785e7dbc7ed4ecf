/* Selectors, descriptors and copies of tensor memory against the installed CuTe, on seeded random
 * cases. One C++ expression goes to both, and what tvcheck refuses must not compile. */
#include "tests/support/cute.h"
#include "tests/tiled/values.h"
#include "traits/catalog/tensor_memory_ops.h"

#include <stdlib.h>

#define PRELUDE                                                                                   \
    "#define NDEBUG\n"                                                                            \
    "#include <cute/tensor.hpp>\n#include <cute/atom/mma_traits_sm100.hpp>\n"                     \
    "#include <cute/atom/copy_traits_sm100.hpp>\n#include <cutlass/detail/dependent_false.hpp>\n" \
    "using namespace cute;\n"                                                                     \
    "alignas(1024) char memory[1024]; void *base = memory;\n"                                     \
    "template <class T> void tell(T t) { print(t); }\n"                                           \
    "template <class A, class O, class B> void tell(ComposedLayout<A,O,B> a) {\n"                 \
    "  if constexpr (A::num_bits) {\n"                                                            \
    "    print(as_position_independent_swizzle_layout(a).layout_a()); printf(\"o0o\"); }\n"       \
    "  print(a.layout_b()); }\n"                                                                  \
    "template <class D> void fields(int mode, D d) { int bytes[] = {0,128,128,0,64,0,32};\n"      \
    "  printf(\"swizzle=%d,%sleading=%d,stride=%d\", bytes[mode], mode == 1 ? \"unit=32,\":\"\"," \
    "    16 * d.leading_byte_offset_, 16 * d.stride_byte_offset_); }\n"                           \
    "void tell(GmmaDescriptor d) { fields(2 * d.bitfield.layout_type_, d.bitfield); }\n"          \
    "void tell(UMMA::SmemDescriptor d) { fields(d.layout_type_, d); }\n"

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

/* The headers of CUTLASS's selectors need a device compiler, so each function is cut out. */
static const char *selector_source(const char *file, const char *name)
{
    const char *text =
        tv_test_read(tv_test_cutlass_path(TEXT("cutlass/gemm/collective/builders/%s", file)));
    const char *start = strstr(text, TEXT("\n%s_smem_selector()", name));
    cr_assert_not_null(start);
    const char *end = strstr(start, "\n}\n");
    while (start > text && !tv_starts_with(start, "\ntemplate"))
        start--;
    return TEXT("%.*s\n}\n", (int)(end - start), start);
}

static const char *prelude(void)
{
    return TEXT("%s%s%s%s", PRELUDE, selector_source("sm90_common.inl", "ss"),
                selector_source("sm90_common.inl", "rs"),
                selector_source("sm100_common.inl", "sm100"));
}

typedef struct {
    const char *name;
    int bits;
} element;

static const element operands[] = {
    {"half_t", 16}, {"bfloat16_t", 16}, {"tfloat32_t", 32}, {"float_e4m3_t", 8}, {"int8_t", 8}};

static int one_of(tv_random *r, int a, int b)
{
    return tv_random_one_in(r, 2) ? a : b;
}

static int power_of_two(tv_random *r, int least, int most)
{
    return 1 << tv_random_in(r, least, most);
}

static const char *major_text(char family, bool mn_major)
{
    return TEXT("%cMMA::Major::%s", family, mn_major ? "MN" : "K");
}

static const char *random_atom(tv_random *r, element type, bool mn_major)
{
    static const char *const swizzles[] = {"INTER", "SW32", "SW64", "SW128"};
    if (mn_major && type.bits == 32 && tv_random_one_in(r, 3))
        return TEXT("UMMA::Layout_MN_SW128_32B_Atom<%s>{}", type.name);
    return TEXT("GMMA::Layout_%s_%s_Atom<%s>{}", mn_major ? "MN" : "K", TV_RANDOM_OF(r, swizzles),
                type.name);
}

/* Mostly a tiled atom of this major; else one of the other, or a plain or padded layout. */
static const char *shared_tensor(tv_random *r, element type, bool mn_major, int rows, int columns)
{
    int unit = 128 / type.bits, gap = unit * (int)tv_random_in(r, 8, 10);
    const char *layout = TEXT("tile_to_shape(%s, Shape<Int<%d>,Int<%d>>{}, Step<%s>{})",
                              random_atom(r, type, mn_major != tv_random_one_in(r, 8)), rows,
                              columns, tv_random_one_in(r, 2) ? "_1,_2" : "_2,_1");
    if (tv_random_one_in(r, 10))
        layout =
            TEXT("Layout<Shape<Int<%d>,Int<%d>>,Stride<Int<%d>,_1>>{}", rows, columns, columns);
    else if (tv_random_one_in(r, 10))
        layout = TEXT("Layout<Shape<Shape<_8,Int<%d>>,Shape<Int<%d>,Int<%d>>>,"
                      "Stride<Stride<Int<%d>,Int<%d>>,Stride<_1,Int<%d>>>>{}",
                      rows / 8, unit, columns / unit, unit, gap * columns / unit, gap);
    return TEXT("make_tensor(make_smem_ptr<%s>(base), %s)", type.name, layout);
}

/* --- The kinds of case --- */

static const char *smem_selector(tv_random *r)
{
    static const char *const kinds[] = {"ss", "rs", "rs", "sm100"};
    const char *kind = TV_RANDOM_OF(r, kinds), *type = TV_RANDOM_OF(r, operands).name;
    const char *major = major_text(strlen(kind) == 2 ? 'G' : 'U', tv_random_one_in(r, 2));
    int mn = power_of_two(r, 2, 7) * one_of(r, 1, 3), k = power_of_two(r, 3, 7);
    return TEXT("%s_smem_selector<%s,%s,Int<%d>,Int<%d>%s>()", kind, major, type, mn, k,
                *kind == 'r' && tv_random_one_in(r, 2) ? ",true" : "");
}

/* The op is compared by its shape, and by what it takes for A. */
static const char *op_selector(tv_random *r)
{
    element type = TV_RANDOM_OF(r, operands);
    const char *sum = tv_random_one_in(r, 5) ? "half_t" : *type.name == 'i' ? "int32_t" : "float";
    const char *a = major_text('G', tv_random_one_in(r, 6));
    const char *b = major_text('G', tv_random_one_in(r, 4));
    int n = 8 * (int)tv_random_in(r, 1, 48), k = one_of(r, 16, 64);
    const char *op =
        TEXT("GMMA::%s_op_selector<%s,%s,%s,Shape<_128,Int<%d>,Int<%d>>,%s,%s>()",
             tv_random_one_in(r, 2) ? "ss" : "rs", type.name, type.name, sum, n, k, a, b);
    return TEXT("make_layout(MMA_Traits<decltype(%s)>::ALayout{}, "
                "MMA_Traits<decltype(%s)>::BLayout{})",
                op, op);
}

static const char *descriptor(tv_random *r)
{
    element type = TV_RANDOM_OF(r, operands);
    bool umma = tv_random_one_in(r, 2), mn_major = tv_random_one_in(r, 2);
    const char *t = shared_tensor(r, type, mn_major, 128, 1024 / type.bits);
    int rows = power_of_two(r, 3, 7),
        k = (tv_random_one_in(r, 4) ? one_of(r, 128, 512) : 256) / type.bits;
    return TEXT("%cMMA::make_%cmma_desc<%s>(local_tile(%s, Shape<Int<%d>,Int<%d>>{}, "
                "make_coord(_0{},_1{})))",
                "GU"[umma], "gu"[umma], major_text("GU"[umma], mn_major), t, rows, k);
}

static const char *wgmma_fragment(tv_random *r)
{
    bool mn_major = tv_random_one_in(r, 2);
    const char *major = major_text('G', mn_major);
    int n = power_of_two(r, 4, 7), groups = one_of(r, 1, 2);
    const char *t = shared_tensor(r, operands[0], mn_major, one_of(r, 128, 256), 128);
    return TEXT("make_tiled_mma(SM90_64x%dx16_F32F16F16_SS<%s,%s>{}, "
                "Layout<Shape<Int<%d>,_1,_1>>{})"
                ".get_slice(0).partition_fragment_%c(%s).layout()",
                n, major, major, groups, "AB"[tv_random_one_in(r, 2)], t);
}

static const char *umma_fragment(tv_random *r)
{
    bool mn_major = tv_random_one_in(r, 2);
    const char *major = major_text('U', mn_major);
    int m = one_of(r, 64, 128), steps = power_of_two(r, 0, 3), stages = one_of(r, 1, 3);
    const char *layout =
        TEXT("UMMA::tile_to_mma_shape(%s, Shape<Shape<Int<%d>,_16>,_1,Int<%d>,Int<%d>>{}, "
             "Step<%s,_3>{})",
             random_atom(r, operands[0], mn_major), m, steps, stages, mn_major ? "_2,_1" : "_1,_2");
    if (tv_random_one_in(r, 2))
        return layout;
    return TEXT("make_tiled_mma(SM100_MMA_F16BF16_SS<half_t,half_t,float,%d,64,%s,%s>{})"
                ".make_fragment_A(make_tensor(make_smem_ptr<half_t>(base), %s)).layout()",
                m, major, major, layout);
}

/* The layouts that CuTe's accumulators have, in cells or in halves of cells. */
static const char *tensor_in_lanes(tv_random *r, element type, bool spread)
{
    int lane = 65536 * 32 / type.bits, step = spread ? 32 / type.bits : 1;
    int n = power_of_two(r, 3, 7) * (tv_random_one_in(r, 5) ? 3 : 1);
    const char *layouts[] = {
        TEXT("Shape<_128,Int<%d>>,Stride<Int<%d>,Int<%d>>", n, lane, step),
        TEXT("Shape<Shape<_128,Int<%d>>,_1,_1>,Stride<Stride<Int<%d>,Int<%d>>,_0,_0>", n, lane,
             step),
        TEXT("Shape<Shape<_16,_4>,Int<%d>>,Stride<Stride<Int<%d>,Int<%d>>,Int<%d>>", n, lane,
             32 * lane, step),
        TEXT("Shape<_64,Shape<Int<%d>,_2>>,Stride<Int<%d>,Stride<Int<%d>,Int<%d>>>", n, lane, step,
             64 * lane)};
    return TEXT("make_tensor(make_tmem_ptr<%s>(), Layout<%s>{})", type.name,
                TV_RANDOM_OF(r, layouts));
}

static const char *query(tv_random *r, const char *copy, const char *t)
{
    if (tv_random_one_in(r, 3))
        return TEXT("decltype(%s)::%s{}", copy,
                    tv_random_one_in(r, 2) ? "Tiler_MN" : "TiledLayout_TV");
    return TEXT("%s.get_slice(0).partition_%c(%s).layout()", copy, "SD"[tv_random_one_in(r, 2)], t);
}

static const char *tmem_copy(tv_random *r)
{
    element type = tv_random_one_in(r, 2) ? (element){"float", 32} : operands[0];
    tv_tmem_op op = TV_RANDOM_OF(r, tv_tmem_shapes);
    op.store = tv_random_one_in(r, 2);
    op.packed = type.bits == 16 && tv_random_one_in(r, 2);
    op.repeats = power_of_two(r, 0, 4);
    const char *t = tensor_in_lanes(r, type, op.packed != tv_random_one_in(r, 8));
    return query(r, TEXT("make_tmem_copy(%s{}, %s)", tv_tmem_op_name(tv_test_ctx(), op), t), t);
}

static const char *utccp_copy(tv_random *r)
{
    element type = TV_RANDOM_OF(r, operands);
    const char *op =
        tv_utccp_op_name(tv_test_ctx(), (size_t)tv_random_in(r, 0, 4), one_of(r, 1, 2));
    int columns = 1024 / type.bits;
    const char *t = tv_random_one_in(r, 3)
                        ? tensor_in_lanes(r, type, false)
                        : TEXT("make_tensor(make_tmem_ptr<%s>(), "
                               "Layout<Shape<_128,Int<%d>>,Stride<Int<%d>,_1>>{})",
                               type.name, columns, 65536 * 32 / type.bits);
    const char *copy = TEXT("make_utccp_copy(%s{}, %s)", op, t);
    if (tv_random_one_in(r, 2))
        return query(r, copy, t);
    return TEXT("get_utccp_smem_desc_tensor<%s>(%s.get_slice(0).partition_S(%s)).layout()", op,
                copy, shared_tensor(r, type, false, 128, columns));
}

/* --- The comparison --- */

typedef struct {
    tv_strings expressions, results;
    tv_strings refused; /* each with the error as a comment */
} comparison;

static const char *bare(const char *text)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (; *text; text++)
        if (!strchr(" _", *text))
            tv_put_bytes(&out, text, 1);
    return tv_string(&out);
}

/* TVCHECK_SEED starts elsewhere, so that a long run can be cut into programs that compile. */
static comparison random_cases(uint64_t count)
{
    static const char *(*const kinds[])(tv_random *) = {tmem_copy,  descriptor,     smem_selector,
                                                        utccp_copy, wgmma_fragment, umma_fragment,
                                                        descriptor, op_selector,    tmem_copy};
    const char *seed = getenv("TVCHECK_SEED");
    comparison c = {0};
    tv_test_ctx()->as_cute = true;
    for (uint64_t i = 0; i < count; i++) {
        tv_random r = {i + (seed ? strtoull(seed, NULL, 10) : 0)};
        const char *expression = kinds[i % TV_COUNT(kinds)](&r), *result = text_of(expression);
        if (tv_starts_with(result, "error: ")) {
            TV_PUSH(tv_test_ctx(), &c.refused, TEXT("%s /* %s */", expression, result));
            continue;
        }
        TV_PUSH(tv_test_ctx(), &c.expressions, expression);
        TV_PUSH(tv_test_ctx(), &c.results, result);
    }
    return c;
}

Test(blackwell_cute, gives_the_same_layouts_and_descriptors)
{
    uint64_t count = tv_test_rounds(9);
    comparison c = random_cases(count);
    cr_assert_geq(c.results.count, count / 2);
    tv_text program = {.cx = tv_test_ctx()};
    tv_printf(&program, "%sint main() {\n", prelude());
    for (size_t i = 0; i < c.expressions.count; i++)
        tv_printf(&program, "tell(%s); puts(\"\");\n", c.expressions.at[i]);
    tv_put(&program, "}\n");
    /* On the host CuTe complains that it cannot find a descriptor's start. */
    const char *output = tv_test_cute_output(tv_string(&program), "grep -v cast_smem_ptr_to_uint");
    tv_strings lines = tv_test_split(output, '\n');
    cr_assert_geq(lines.count, c.results.count);
    for (size_t i = 0; i < c.results.count; i++)
        cr_expect(tv_equal(bare(lines.at[i]), bare(c.results.at[i])), "%s is\n%s in CuTe, but\n%s",
                  c.expressions.at[i], lines.at[i], c.results.at[i]);
}

Test(blackwell_cute, does_not_compile_what_tvcheck_refuses)
{
    uint64_t count = tv_test_rounds(3);
    comparison c = random_cases(10 * count);
    cr_assert_geq(c.refused.count, count);
    c.refused.count = count;
    tv_strings accepted = tv_test_cute_accepts(prelude(), c.refused);
    for (size_t i = 0; i < accepted.count; i++)
        cr_expect_fail("CuTe compiles %s", accepted.at[i]);
}

/* The reader evaluates CUTLASS's own traits, so this needs no compiler. */
Test(blackwell_cute, the_catalog_has_cutlass_s_traits)
{
    const char *header = tv_test_cutlass_path("cute/atom/copy_traits_sm100.hpp");
    const char *names = OUTPUT_OF(
        tv_test_shell("grep -o '^struct Copy_Traits<SM100_[A-Za-z0-9_]*>' '%s' | tr '<>' '  ' | "
                      "cut -d' ' -f3",
                      header),
        0);
    cr_assert_geq(tv_test_split(names, '\n').count, 170);
    const char *script = tv_test_file("names.txt", names);
    ASSERT_TEXT(OUTPUT_OF(tv_test_shell("tvcheck eval $(cat '%s')", script), 0),
                OUTPUT_OF(tv_test_shell("tvcheck eval -I '%s' --from '%s' $(cat '%s')",
                                        tv_test_cutlass_path(""), header, script),
                          0));
}
