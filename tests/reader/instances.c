/* A template whose arguments are few is checked on all of them, and any other says that it was
 * sampled. */
#include "tests/reader/reading.h"

static const char *header(const char *head, const char *arguments, const char *op, const char *bits)
{
    return FORMAT("enum class Mode { A, B, C };\n"
                  "template <%s> struct Op%s;\n"
                  "template <%s> struct Copy_Traits<Op<%s>> { @members(%s) };",
                  head, op, head, arguments, bits);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* "N=1 N=2", in byte order, with a `?` after one that is undecided; then what was sampled. */
static const char *instances_of(const char *text)
{
    tv_ctx *cx = tv_test_ctx();
    tv_traits traits = read_text(text, NULL);
    tv_strings names = {0};
    for (size_t i = 0; i < traits.count; i++)
        TV_PUSH(cx, &names,
                FORMAT("%s%s", traits.at[i]->instance, traits.at[i]->reason ? "?" : ""));
    cr_assert_gt(names.count, 0);
    qsort((void *)names.at, names.count, sizeof *names.at, by_text);
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < names.count; i++)
        tv_printf(&out, "%s%s", i ? " " : "", names.at[i]);
    return traits.at[0]->sampled ? FORMAT("%s; %s", tv_string(&out), traits.at[0]->sampled)
                                 : tv_string(&out);
}

static const char *of_count(const char *op)
{
    return instances_of(header("int N", "N", op, "32 * N"));
}

Test(instances, static_asserts_bound_a_number)
{
    ASSERT_TEXT(of_count("{ static_assert(N == 1 || N == 2 || N == 4); }"), "N=1 N=2 N=4");
    ASSERT_TEXT(of_count("{ static_assert(N == 77 || N == 3); }"), "N=3 N=77");
    ASSERT_TEXT(of_count("{ static_assert(N <= 3); }"), "N=1 N=2 N=3");
    ASSERT_TEXT(of_count("{ static_assert(N > 0 && 6 % N == 0); }"), "N=1 N=2 N=3 N=6");
    ASSERT_TEXT(of_count("{ static void copy() { static_assert(N == 1 || N == 3, \"x\"); } }"),
                "N=1 N=3");
    ASSERT_TEXT(instances_of(FORMAT("template <int K> struct Base { static_assert(K < 5); };\n%s",
                                    header("int N", "N", " : Base<2 * N> {}", "32 * N"))),
                "N=1 N=2");
}

Test(instances, an_argument_that_only_the_op_uses_is_varied_too)
{
    ASSERT_TEXT(instances_of(header("Mode M", "M", "{}", "32")), "M=Mode::A M=Mode::B M=Mode::C");
    ASSERT_TEXT(instances_of(header("Mode M, bool T", "M, T",
                                    "{ static_assert(!T || M == Mode::C); }", "32")),
                "M=Mode::A;T=false M=Mode::B;T=false M=Mode::C;T=false M=Mode::C;T=true");
}

Test(instances, specializations_bound_an_argument)
{
    const char *forms = "; template <bool T> struct Op<1, T> {}; template <> struct Op<3, true> {}";
    ASSERT_TEXT(instances_of(header("int N, bool T", "N, T", forms, "32 * N")),
                "N=1;T=false N=1;T=true N=3;T=true");
    ASSERT_TEXT(instances_of(FORMAT("template <int> struct W;\n"
                                    "template <> struct W<2> { enum { bits = 8 }; };\n"
                                    "template <> struct W<5> { enum { bits = 16 }; };\n%s",
                                    header("int N", "N", "{}", "W<N>::bits"))),
                "N=2 N=5");
}

Test(instances, an_alias_does_not_hide_the_others)
{
    ASSERT_TEXT(of_count("{ static_assert(N == 1 || N == 2); }; using Two = Op<2>"), "N=1 N=2");
}

Test(instances, one_that_is_allowed_but_does_not_evaluate_is_reported)
{
    ASSERT_TEXT(instances_of(header("int N", "N", "{ static_assert(N == 1 || N == 8); }", "4 / N")),
                "N=1 N=8?");
}

Test(instances, a_type_is_tried_in_each_size_or_by_name)
{
    ASSERT_TEXT(
        instances_of(header("class T", "T", "{ static_assert(sizeof(T) >= 4 && sizeof(T) <= 8); }",
                            "sizeof_bits_v<T>")),
        "T=float T=uint32_t T=uint64_t; sampled: only some values of T were tried");
    ASSERT_TEXT(
        instances_of(header("class T", "T",
                            "{ static_assert(is_same_v<T, bfloat16_t> || is_same_v<T, double>); }",
                            "sizeof_bits_v<T>")),
        "T=bfloat16_t T=double");
}

Test(instances, an_unbounded_number_is_sampled_where_the_op_branches)
{
    ASSERT_TEXT(of_count("{}"), "N=2 N=4; sampled: only some values of N were tried");
    ASSERT_TEXT(of_count("{ static void copy() { if constexpr (N == 1) {} } }"),
                "N=1 N=2 N=4; sampled: only some values of N were tried");
    ASSERT_HAS(of_count("{ static_assert(N % 2 == 0); }"), "; sampled");
    ASSERT_HAS(of_count("{ static_assert(N <= 1000); }"), "; sampled");
}

/* Each round's assertion is a random subset of the pairs (N, T). */
Test(instances, are_exactly_those_that_the_assertion_allows)
{
    tv_random random = {14};
    for (uint64_t round = 0; round < tv_test_rounds(20); round++) {
        tv_text assertion = {.cx = tv_test_ctx()}, expected = {.cx = tv_test_ctx()};
        for (int pair = 0; pair < 18; pair++) {
            if (!tv_random_one_in(&random, 3) && (pair < 17 || expected.length))
                continue;
            tv_printf(&assertion, "(N * 2 == %d && %sT) || ", pair / 2 * 2 + 2,
                      pair % 2 ? "" : "!");
            tv_printf(&expected, "%sN=%d;T=%s", expected.length ? " " : "", pair / 2 + 1,
                      pair % 2 ? "true" : "false");
        }
        const char *op = FORMAT("{ static_assert(%sfalse); }", tv_string(&assertion));
        ASSERT_TEXT(instances_of(header("int N, bool T", "N, T", op, "8 * N")),
                    tv_string(&expected));
    }
}

Test(instances, a_parameter_whose_type_is_missing_is_not_guessed)
{
    const char *found = digest_of(header("Lost L", "L", "{}", "32"));
    ASSERT_HAS(found, "Op<L> undecided: Lost, the type of its parameter L, was not found");
}
