/* Random chains of tensor operations against the installed CuTe. One C++ expression goes to both.
 * The layouts must agree, down to which integers are static, and so must the offsets. What tvcheck
 * rejects must not compile. */
#include "tests/support/cute.h"
#include "tests/tiled/values.h"

/* One of CuTe's assertions asks for a shared-memory address, which the host does not have. */
#define PRELUDE                                                                              \
    "#define NDEBUG\n"                                                                       \
    "#include <cute/tensor.hpp>\n#include <cute/atom/mma_traits_sm90_gmma.hpp>\n"            \
    "using namespace cute;\n"                                                                \
    "alignas(1024) char memory[1024]; void *base = memory;\n"                                \
    "template <class S, class D> void show(Layout<S,D> a) { print(a); }\n"                   \
    "template <class A, class O, class B> void show(ComposedLayout<A,O,B> a) {\n"            \
    "  print(a.layout_a()); printf(\" o %d o \", int(a.offset())); print(a.layout_b()); }\n" \
    "template <class C> void where(ArithmeticTupleIterator<C> p) { print(*p); }\n"           \
    "template <class P> void where(P p) {\n"                                                 \
    "  auto raw = raw_pointer_cast(p);\n"                                                    \
    "  printf(\"%ld\", is_rmem<P>::value ? 0 : long(raw - decltype(raw)(base))); }\n"        \
    "template <class T> void tell(T t) { show(t.layout()); printf(\"$\"); where(t.data()); }\n"

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

typedef struct {
    tv_strings expressions, results;
    tv_strings rejected; /* each with the error as a comment */
} comparison;

static const char *fixed(int64_t n)
{
    return TEXT("Int<%" PRId64 ">{}", n);
}

static const char *pair(const char *maker, const char *a, const char *b)
{
    return TEXT("make_%s(%s, %s)", maker, a, b);
}

/* --- Sources --- */

static const char *matrix(tv_random *r)
{
    static const int64_t sizes[] = {1, 24, 32, 64, 100, 128};
    int64_t rows = TV_RANDOM_OF(r, sizes), columns = TV_RANDOM_OF(r, sizes);
    bool row_major = tv_random_one_in(r, 2), at_run_time = tv_random_one_in(r, 3);
    int64_t step = (row_major ? columns : rows) + 8 * tv_random_in(r, 0, 1);
    const char *lead = at_run_time ? TEXT("%" PRId64, step) : fixed(step);
    const char *shape = at_run_time && tv_random_one_in(r, 2)
                            ? TEXT("make_shape(%" PRId64 ", %s)", rows, fixed(columns))
                            : pair("shape", fixed(rows), fixed(columns));
    return pair("layout", shape,
                row_major ? pair("stride", lead, fixed(1)) : pair("stride", fixed(1), lead));
}

static const char *shared_tile(tv_random *r)
{
    static const char *const atoms[] = {
        "composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>,Stride<_64,_1>>{})",
        "composition(Swizzle<2,3,3>{}, Layout<Shape<_8,_32>,Stride<_32,_1>>{})",
        "composition(Swizzle<3,3,3>{}, Layout<Shape<_64,_8>,Stride<_1,_64>>{})",
        "composition(Swizzle<2,2,3>{}, Layout<Shape<_16,_32>,Stride<_32,_1>>{})",
        "composition(Swizzle<3,3,3>{}, Layout<Shape<_8,Shape<_8,_8>>,Stride<_8,Stride<_1,_64>>>{})",
        "GMMA::Layout_K_SW128_Atom<half_t>{}",
        "GMMA::Layout_MN_SW64_Atom<half_t>{}"};
    const char *atom = TV_RANDOM_OF(r, atoms), *rows = fixed(64 * tv_random_in(r, 1, 2));
    const char *columns = fixed(64 * tv_random_in(r, 1, 3));
    const char *stages = tv_random_one_in(r, 4) ? ", _3{}" : "";
    return TEXT("tile_to_shape(%s, make_shape(%s, %s%s))", atom, rows, columns, stages);
}

static const char *source(tv_random *r)
{
    static const char *const nested[] = {
        "Layout<Shape<Shape<_8,_4>,_64>,Stride<Stride<_64,_1024>,_1>>{}",
        "Layout<Shape<Shape<_12,_8>,_32,_2>,Stride<Stride<_1,_16>,_128,_0>>{}"};
    switch (tv_random_in(r, 0, 8)) {
    case 0:
        return TEXT("make_identity_tensor(shape(%s))", matrix(r));
    case 1:
        return TEXT("make_tensor(make_gmem_ptr<float>(base), %s)", TV_RANDOM_OF(r, nested));
    case 2:
    case 3:
        return TEXT("make_tensor(make_gmem_ptr<half_t>(base), %s)", matrix(r));
    case 4:
        return TEXT(
            "as_position_independent_swizzle_tensor(make_tensor(make_smem_ptr<half_t>(base), %s))",
            shared_tile(r));
    default:
        return TEXT("make_tensor(make_smem_ptr<half_t>(base), %s)", shared_tile(r));
    }
}

/* --- Steps --- */

static const char *index_or_all(tv_random *r, int64_t size)
{
    return tv_random_one_in(r, 3) ? "_" : fixed(tv_random_in(r, 0, size - 1));
}

static const char *tile(tv_random *r, const char *t, const tv_layout *a)
{
    static const int64_t sizes[] = {8, 16, 32, 64};
    const char *m = fixed(TV_RANDOM_OF(r, sizes)), *n = fixed(TV_RANDOM_OF(r, sizes));
    if (tv_random_one_in(r, 4))
        return TEXT("local_tile(%s, make_tile(Layout<_8,_2>{}, %s), make_coord(1, _0{}))", t, n);
    const char *i = index_or_all(r, 2), *j = index_or_all(r, 2);
    switch (tv_random_in(r, 0, 4)) {
    case 0:
        return TEXT("local_tile(%s, make_shape(%s, _4{}, %s), make_coord(%s, _1{}, %s), "
                    "Step<_1,X,_1>{})",
                    t, m, n, i, j);
    case 1:
        return TEXT("outer_partition(%s, make_shape(%s, %s), %s)", t, m, n,
                    tv_random_one_in(r, 2) ? fixed(9) : pair("coord", i, j));
    case 2:
        return TEXT("inner_partition(%s, make_tile(%s), %s)", t, m,
                    tv_rank(a) > 1 ? TEXT("make_coord(%s)", i) : i);
    default:
        return TEXT("local_tile(%s, make_shape(%s, %s), make_coord(%s, %s))", t, m, n, i, j);
    }
}

static const char *thread_share(tv_random *r, const char *t, const tv_layout *a)
{
    static const char *const threads[] = {
        "Layout<Shape<_16,_8>,Stride<_8,_1>>{}", "Layout<Shape<_32,_4>>{}", "Layout<_32>{}",
        "Layout<Shape<Shape<_2,_4>,_8>,Stride<Stride<_1,_16>,_2>>{}"};
    static const char *const projections[] = {"", "", "", ", Step<_1,X>{}", ", Step<X,_1>{}"};
    (void)a;
    const char *layout = TV_RANDOM_OF(r, threads), *projection = TV_RANDOM_OF(r, projections);
    return TEXT("local_partition(%s, %s, %" PRId64 "%s)", t, layout, tv_random_in(r, 0, 63),
                projection);
}

/* A slice, or a move of the origin. */
static const char *at_coordinate(tv_random *r, const char *t, const tv_layout *a)
{
    bool moves = tv_random_one_in(r, 4);
    size_t open = (size_t)tv_random_in(r, 0, (int64_t)tv_rank(a) - 1);
    /* A plain integer is a run-time value only beside a static one. */
    size_t at_run_time = moves ? (size_t)tv_random_in(r, 0, 3) : SIZE_MAX;
    tv_text coordinate = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < tv_rank(a); i++) {
        int64_t size = tv_mode_count(coordinate.cx, a, i);
        if (i == at_run_time && i != open) {
            tv_printf(&coordinate, "%s%" PRId64, i ? ", " : "", tv_random_in(r, 0, size - 1));
            continue;
        }
        tv_printf(&coordinate, "%s%s", i ? ", " : "",
                  moves       ? fixed(tv_random_in(r, 0, size - 1))
                  : i == open ? "_"
                              : index_or_all(r, size));
    }
    return moves ? TEXT("domain_offset(make_coord(%s), %s)", tv_string(&coordinate), t)
                 : TEXT("%s(make_coord(%s))", t, tv_string(&coordinate));
}

static const char *conversion(tv_random *r, const char *t, const tv_layout *a)
{
    static const char *const functions[] = {
        "recast<uint128_t>",  "recast<uint32_t>",          "recast<uint8_t>", "make_tensor_like",
        "make_fragment_like", "make_fragment_like<float>", "flatten",         "coalesce",
        "filter_zeros",       "group_modes<0,1>"};
    (void)a;
    return TEXT("%s(%s)", TV_RANDOM_OF(r, functions), t);
}

static const char *random_mma(tv_random *r)
{
    static const char *const mmas[] = {
        MMA "{}, Layout<Shape<_4,_1,_1>>{}, Tile<_64,_16,_16>{}",
        MMA "{}, Layout<Shape<_2,_2,_1>>{}, Tile<_32,_32,_16>{}",
        "SM80_16x8x8_F16F16F16F16_TN{}, Layout<Shape<_2,_2>,Stride<_2,_1>>{}, Tile<_32,_32,_16>{}"};
    return TEXT("make_tiled_mma(%s)", TV_RANDOM_OF(r, mmas));
}

static const char *operand_share(tv_random *r, const char *t, const tv_layout *a)
{
    (void)a;
    const char *mma = random_mma(r);
    char operand = "ABC"[tv_random_in(r, 0, 2)];
    int64_t thread = tv_random_in(r, 0, 127), form = tv_random_in(r, 0, 4);
    const char *copy =
        TEXT("make_tiled_copy_%c(Copy_Atom<SM75_U32x4_LDSM_N,half_t>{}, %s).get_slice(%" PRId64 ")",
             operand, mma, thread);
    const char *share = TEXT("%s.get_slice(%" PRId64 ").partition_%s%c(%s)", mma, thread,
                             form < 2 ? "fragment_" : "", operand, t);
    return form == 0   ? TEXT("%s.retile_D(%s)", copy, share)
           : form == 4 ? TEXT("%s.partition_S(%s)", copy, t)
                       : share;
}

static const char *copy_share(tv_random *r, const char *t, const tv_layout *a)
{
    static const char *const tilings[] = {
        "Layout<Shape<_16,_8>,Stride<_8,_1>>{}, Layout<Shape<_1,_8>>{}",
        "Layout<Shape<_32,_4>,Stride<_4,_1>>{}, Layout<Shape<_1,_8>>{}",
        "Layout<Shape<_8,_16>>{}, Layout<Shape<_8,_1>>{}"};
    (void)a;
    const char *tiling = TV_RANDOM_OF(r, tilings);
    return TEXT("make_tiled_copy(Copy_Atom<" VECTOR ",half_t>{}, %s).get_slice(%" PRId64
                ").partition_D(%s)",
                tiling, tv_random_in(r, 0, 127), t);
}

/* --- The comparison --- */

/* Adds a source and up to three steps on it, as far as tvcheck takes them. */
static void add_chain(comparison *c, tv_random *r)
{
    static const char *(*const steps[])(tv_random *, const char *, const tv_layout *) = {
        tile,       tile,       thread_share,  at_coordinate, at_coordinate,
        conversion, conversion, operand_share, operand_share, copy_share};
    tv_ctx *cx = tv_test_ctx();
    cx->as_cute = true;
    const char *expression = source(r);
    const tv_tensor *t = tv_tensor_if(tv_test_value(expression));
    ASSERT_OK(cx);
    for (int64_t left = tv_random_in(r, 1, 3); left; left--) {
        expression = TV_RANDOM_OF(r, steps)(r, expression, t->layout);
        t = tv_tensor_if(tv_test_value(expression));
        if (!t) {
            tv_diagnostic error = tv_take_error(cx);
            cr_assert_neq(error.status, TV_LIMIT, "%s: %s", expression, error.message);
            if (error.status == TV_INVALID)
                TV_PUSH(cx, &c->rejected, TEXT("%s /* %s */", expression, error.message));
            return;
        }
    }
    const tv_outer *outer = t->layout->outer;
    const char *swizzle =
        !outer ? ""
               : TEXT("%s o %s o ", tv_value_text(cx, tv_value_swizzle(cx, outer->swizzle)),
                      tv_int_text(cx, outer->offset));
    TV_PUSH(cx, &c->expressions, expression);
    TV_PUSH(cx, &c->results,
            TEXT("%s%s at %s", swizzle, tv_layout_typed_text(cx, tv_inner(cx, t->layout)),
                 t->space == TV_REGISTERS ? "0" : tv_tuple_text(cx, tv_tensor_offset(cx, t))));
}

/* TVCHECK_SEED starts elsewhere, so that a long run can be cut into programs of a size that
 * compiles. */
static comparison random_chains(uint64_t count)
{
    const char *seed = getenv("TVCHECK_SEED");
    comparison c = {0};
    for (uint64_t i = 0; i < count; i++)
        add_chain(&c, &(tv_random){i + (seed ? strtoull(seed, NULL, 10) : 0)});
    return c;
}

Test(tensor_cute, gives_the_same_layouts_and_offsets)
{
    uint64_t count = tv_test_rounds(12);
    comparison c = random_chains(count);
    cr_assert_geq(c.results.count, count / 2);
    tv_text program = {.cx = tv_test_ctx()};
    tv_printf(&program, "%sint main() {\n", PRELUDE);
    for (size_t i = 0; i < c.expressions.count; i++)
        tv_printf(&program, "tell(%s); puts(\"\");\n", c.expressions.at[i]);
    tv_put(&program, "}\n");
    tv_strings lines = tv_test_split(tv_test_cute_output(tv_string(&program), "cat"), '\n');
    cr_assert_geq(lines.count, c.results.count);
    for (size_t i = 0; i < c.results.count; i++) {
        tv_strings parts = tv_test_split(lines.at[i], '$');
        const char *theirs = TEXT("%s at %s", parts.at[0], text_of(parts.at[1]));
        cr_expect(tv_equal(theirs, c.results.at[i]), "%s is\n%s in CuTe, but\n%s",
                  c.expressions.at[i], theirs, c.results.at[i]);
    }
}

Test(tensor_cute, does_not_compile_what_tvcheck_rejects)
{
    uint64_t count = tv_test_rounds(4);
    comparison c = random_chains(25 * count);
    cr_assert_geq(c.rejected.count, count);
    c.rejected.count = count;
    tv_strings accepted = tv_test_cute_accepts(PRELUDE, c.rejected);
    for (size_t i = 0; i < accepted.count; i++)
        cr_expect_fail("CuTe compiles %s", accepted.at[i]);
}
