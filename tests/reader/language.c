/* The C++ that is evaluated: against stated values, and against g++. */
#include "tests/reader/reading.h"

#include <stdlib.h>
#include <unistd.h>

static const char *fixture(void)
{
    return tv_test_source_path("tests/data/reader/language.hpp");
}

Test(language, each_case_is_what_it_says)
{
    tv_ctx *cx = tv_test_ctx();
    tv_traits traits = read_path(fixture(), NULL);
    size_t cases = 0;
    for (const char *p = tv_test_read(fixture()); (p = strstr(p + 1, "\nCASE("));)
        cases++;
    cr_assert(cases > 20 && traits.count == cases, "%s", digest(traits));
    for (size_t i = 0; i < traits.count; i++) {
        const tv_trait *t = traits.at[i];
        const char *line = tv_span_text(cx, tv_span_whole_line(t->at));
        ASSERT_TEXT(t->reason ? t->reason : tv_layout_text(cx, t->src.layout),
                    strstr(line, "// is ") + strlen("// is "));
    }
}

Test(language, agrees_with_the_compiler_on_cutlass)
{
    tv_ctx *cx = tv_test_ctx();
    const char *cuda = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : "/usr/local/cuda";
    tv_reader_options options = {.include_dirs =
                                     STRINGS(tv_test_cutlass_path(""), FORMAT("%s/include", cuda),
                                             FORMAT("%s/include/cccl", cuda)),
                                 .cxx = "c++ -include cute/tensor.hpp"};
    if (access(options.include_dirs.at[1], R_OK) != 0)
        cr_skip_test("CuTe needs the CUDA Toolkit's headers");
    const char *paths[] = {fixture(), tv_test_cutlass_path("cute/atom/copy_traits_sm100.hpp"),
                           tv_test_cutlass_path("cute/atom/copy_traits_sm90_tma.hpp"),
                           tv_test_cutlass_path("cute/atom/mma_traits_sm70.hpp"),
                           tv_test_cutlass_path("cute/atom/mma_traits_sm90_gmma.hpp")};
    tv_reader *own = tv_reader_new(cx, &options);
    options.cxx_for_all = true;
    tv_reader *compiled = tv_reader_new(cx, &options);
    tv_traits ours[TV_COUNT(paths)], theirs[TV_COUNT(paths)];
    for (size_t f = 0; f < TV_COUNT(paths); f++) {
        ours[f] = tv_read_traits(own, paths[f]);
        theirs[f] = tv_read_traits(compiled, paths[f]);
        cr_assert(ours[f].count && ours[f].count == theirs[f].count);
        for (size_t i = 0; i < theirs[f].count; i++) /* so that silence cannot pass */
            tv_set_layout((tv_trait *)theirs[f].at[i], TV_THR_ID, NULL);
    }
    tv_reader_compile(compiled);
    for (size_t f = 0; f < TV_COUNT(paths); f++)
        for (size_t i = 0; i < ours[f].count; i++) {
            const tv_trait *answer = theirs[f].at[i];
            ASSERT_TEXT(tv_value_text(cx, tv_value_object(cx, &tv_trait_class, ours[f].at[i])),
                        answer->reason
                            ? answer->reason
                            : tv_value_text(cx, tv_value_object(cx, &tv_trait_class, answer)));
        }
}

Test(language, what_cannot_be_evaluated_is_undecided_with_its_reason)
{
    static const char *const cases[][2] = {
        {"constexpr int f() { int n = 4; n *= 2; return n; }" TRAIT("A", "f()"), "needs --cxx"},
        {"constexpr int f(int) { return 8; } constexpr int f(long) { return 4; }" TRAIT("A",
                                                                                        "f(1)"),
         "more than once"},
        {"template <int N> constexpr int f() { return 8; }"
         "template <> constexpr int f<2>() { return 4; }" TRAIT("A", "f<2>()"),
         "more than once"},
        {"constexpr int f(int n) { while (n > 9) n = n / 2; return n; }" TRAIT("A", "f(64)"),
         "`while`"},
        {"namespace a { constexpr int f(int) { return 4; } } using namespace a;"
         "constexpr int f(long) { return 8; }" TRAIT("A", "f(1)"),
         "more than once"},
        {"template <unsigned N> constexpr int n = N - 5 > 0 ? 8 : 4;" TRAIT("A", "n<4>"),
         "wraps around"},
        {"struct V { int a; char b; };" TRAIT("A", "sizeof(V)"), "size of V is not known"},
        {"struct V { char b; }; template <> struct sizeof_bits<V> : Int<4> {};" TRAIT(
             "A", "sizeof_bits<V>::value"),
         "size of V is not known"},
        {"constexpr int f(int n) { return f(n); }" TRAIT("A", "f(1)"), "limit"},
        {"constexpr unsigned N = 4;" TRAIT("A", "(N - 5 > 0 ? 8 : 4)"), "wraps around"},
        {TRAIT("A", "(-1 < sizeof(int) ? 8 : 4)"), "wraps around"},
        {"using Byte = uint8_t; constexpr Byte N = 300;" TRAIT("A", "N"), "300 does not fit"},
        {"template <class T> struct P { enum { n = 4 }; };"
         "template <class T> struct P<const T> { enum { n = 8 }; };" TRAIT("A", "P<const int>::n"),
         "not clear"},
        {"template <class T> struct P { enum { n = 4 }; };"
         "template <std::integral T> struct P<T> { enum { n = 8 }; };" TRAIT("A", "P<float>::n"),
         "not clear"},
        {"template <int N> struct P { struct Q { enum { n = 4 }; }; };"
         "template <> struct P<1>::Q { enum { n = 8 }; };" TRAIT("A", "P<1>::Q::n"),
         "specialized outside"},
        {"#include \"gone.h\"\n" TRAIT("A", "N"),
         "unknown name 'N' (line 2); includes that were not found (see -I): gone.h"},
        {TRAIT("A", "N") "constexpr int N = 8;", "unknown name 'N'"},
        {"constexpr uint8_t N = 300;" TRAIT("A", "N"), "300 does not fit"},
        {"constexpr float N = 8;" TRAIT("A", "N"), "not an integer"},
        {TRAIT("A", "8 / 0"), "zero"},
        {"template <> struct Copy_Traits<A> { using ThrID = Layout<_1>; };", "no SrcLayout"},
        {"template <> struct Copy_Traits<A> : Copy_Traits<A> {};", "no ThrID"},
        {"template <> struct Copy_Traits<A> : Gone {};", "its base Gone"},
        {"template <> struct Copy_Traits<A> { " MEMBERS("8") " using ThrID = Layout<_2>; };",
         "twice"},
        {"template <> struct Copy_Traits<A> { " MEMBERS("8"), "ends inside it"},
        {"template <> struct Copy_Traits<A", "ends inside it"},
        {"template <int N> struct R { static constexpr int n = R<N + 1>::n; };" TRAIT("A",
                                                                                      "R<0>::n"),
         "limit"},
        {"#if AT_LEAST(3)\n" TRAIT("A", "8") "#endif\n", "AT_LEAST is not defined"},
        {"#if AT_LEAST(3)\n#define N 4\n#else\n#define N 8\n#endif\n" TRAIT("A", "N"),
         "N depends on a condition"},
        {"#include \"gone.h\"\nMAKE_COPY_TRAITS(A, 8)\n"
         "using Copy_Traits;",
         "MAKE_COPY_TRAITS is not defined"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *seen = digest_of(cases[i][0]);
        ASSERT_HAS(seen, "A undecided: ");
        ASSERT_HAS(seen, cases[i][1]);
    }
}

Test(language, a_shape_and_a_stride_that_differ_in_form_are_refuted)
{
    const char *path =
        tv_test_file("bad.hpp", "template <> struct Copy_Traits<A> {\n"
                                "using ThrID = Layout<Shape<_4,_8>, Stride<_1>>; };");
    tv_test_run run = TVCHECK("verify", path);
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(
        run.out,
        "bad.hpp:2:15: error: A: ThrID: the shape (4,8) and the stride (1) do not nest alike");
}

Test(language, algebra_follows_cute_and_warns_where_that_breaks_its_law)
{
    tv_ctx *cx = tv_test_ctx();
    tv_traits traits = read_text(
        "using L = decltype(composition(Layout<Shape<_4,_4>,Stride<_1,_10>>{}, Layout<_4,_3>{}));"
        "template <> struct Copy_Traits<A> { using ThrID = L; using SrcLayout = L; using DstLayout "
        "= L; using RefLayout = L; };",
        NULL);
    ASSERT_TEXT(digest(traits), "A 4");
    cr_assert_eq(cx->warning_count, 1);
    cr_assert_not(cx->as_cute);
}
