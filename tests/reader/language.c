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
        ASSERT_TEXT(t->reason ? t->reason : tv_layout_text(cx, t->copy.src.layout),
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

typedef struct {
    const char *reason, *header;
} undecided_case;

static void assert_undecided(const undecided_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *seen = digest_of(cases[i].header);
        ASSERT_HAS(seen, "A undecided: ");
        ASSERT_HAS(seen, cases[i].reason);
    }
}

Test(language, what_cannot_be_evaluated_is_undecided_with_its_reason)
{
    static const undecided_case cases[] = {
        {"unknown name 'N'", "@trait(A, N) constexpr int N = 8;"},
        {"unknown name 'N' (line 2); includes that were not found (see -I): gone.h",
         "#include \"gone.h\"\n@trait(A, N)"},
        {"zero", "@trait(A, 8 / 0)"},
        {"not an integer", "constexpr float N = 8; @trait(A, N)"},
        {"300 does not fit", "constexpr uint8_t N = 300; @trait(A, N)"},
        {"300 does not fit", "using Byte = uint8_t; constexpr Byte N = 300; @trait(A, N)"},
        {"wraps around", "@trait(A, (-1 < sizeof(int) ? 8 : 4))"},
        {"wraps around", "constexpr unsigned N = 4; @trait(A, (N - 5 > 0 ? 8 : 4))"},
        {"wraps around", "template <unsigned N> constexpr int n = N - 5 > 0 ? 8 : 4;\n"
                         "@trait(A, n<4>)"},
        {"size of V is not known", "struct V { int a; char b; }; @trait(A, sizeof(V))"},
        {"size of V is not known", "struct V { char b; };\n"
                                   "template <> struct sizeof_bits<V> : Int<4> {};\n"
                                   "@trait(A, sizeof_bits<V>::value)"},
    };
    assert_undecided(cases, TV_COUNT(cases));
}

Test(language, a_function_with_a_loop_an_assignment_or_an_overload_is_undecided)
{
    static const undecided_case cases[] = {
        {"needs --cxx", "constexpr int f() { int n = 4; n *= 2; return n; } @trait(A, f())"},
        {"`while`", "constexpr int f(int n) { while (n > 9) n = n / 2; return n; }\n"
                    "@trait(A, f(64))"},
        {"limit", "constexpr int f(int n) { return f(n); } @trait(A, f(1))"},
        {"more than once", "constexpr int f(int) { return 8; }\n"
                           "constexpr int f(long) { return 4; }\n"
                           "@trait(A, f(1))"},
        {"more than once", "template <int N> constexpr int f() { return 8; }\n"
                           "template <> constexpr int f<2>() { return 4; }\n"
                           "@trait(A, f<2>())"},
        {"more than once", "namespace a { constexpr int f(int) { return 4; } }\n"
                           "using namespace a;\n"
                           "constexpr int f(long) { return 8; }\n"
                           "@trait(A, f(1))"},
    };
    assert_undecided(cases, TV_COUNT(cases));
}

Test(language, a_specialization_that_cannot_be_chosen_is_undecided)
{
    static const undecided_case cases[] = {
        {"not clear", "template <class T> struct P { enum { n = 4 }; };\n"
                      "template <class T> struct P<const T> { enum { n = 8 }; };\n"
                      "@trait(A, P<const int>::n)"},
        {"not clear", "template <class T> struct P { enum { n = 4 }; };\n"
                      "template <std::integral T> struct P<T> { enum { n = 8 }; };\n"
                      "@trait(A, P<float>::n)"},
        {"specialized outside", "template <int N> struct P { struct Q { enum { n = 4 }; }; };\n"
                                "template <> struct P<1>::Q { enum { n = 8 }; };\n"
                                "@trait(A, P<1>::Q::n)"},
        {"limit", "template <int N> struct R { static constexpr int n = R<N + 1>::n; };\n"
                  "@trait(A, R<0>::n)"},
    };
    assert_undecided(cases, TV_COUNT(cases));
}

Test(language, a_trait_that_is_malformed_or_under_an_unknown_condition_is_undecided)
{
    static const undecided_case cases[] = {
        {"no SrcLayout", "template <> struct Copy_Traits<A> { using ThrID = Layout<_1>; };"},
        {"no ThrID", "template <> struct Copy_Traits<A> : Copy_Traits<A> {};"},
        {"its base Gone", "template <> struct Copy_Traits<A> : Gone {};"},
        {"twice", "template <> struct Copy_Traits<A> { @members(8) using ThrID = Layout<_2>; };"},
        {"ends inside it", "template <> struct Copy_Traits<A> { @members(8)"},
        {"ends inside it", "template <> struct Copy_Traits<A"},
        {"AT_LEAST is not defined", "#if AT_LEAST(3)\n"
                                    "@trait(A, 8)\n"
                                    "#endif\n"},
        {"N depends on a condition", "#if AT_LEAST(3)\n"
                                     "#define N 4\n"
                                     "#else\n"
                                     "#define N 8\n"
                                     "#endif\n"
                                     "@trait(A, N)"},
        {"MAKE_COPY_TRAITS is not defined", "#include \"gone.h\"\n"
                                            "MAKE_COPY_TRAITS(A, 8)\n"
                                            "using Copy_Traits;"},
    };
    assert_undecided(cases, TV_COUNT(cases));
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
    const char *text = "using Gapped = Layout<Shape<_4,_4>, Stride<_1,_10>>;\n"
                       "using L = decltype(composition(Gapped{}, Layout<_4,_3>{}));\n"
                       "template <> struct Copy_Traits<A> {\n"
                       "  using ThrID = L; using SrcLayout = L;\n"
                       "  using DstLayout = L; using RefLayout = L;\n"
                       "};";
    ASSERT_TEXT(digest_of(text), "A 4");
    cr_assert_eq(cx->warning_count, 1);
    cr_assert_not(cx->as_cute);
}
