/* Values erase parts of a C++ type. Nothing that depends on those parts may be guessed. */
#include "tests/reader/reading.h"

/* The digest of a trait with this many bits, after some declarations. */
static const char *with_bits(const char *bits)
{
    return digest_of(FORMAT("constexpr int n = 4;\n"
                            "enum { e = 4 };\n"
                            "constexpr auto fixed = make_shape(Int<n>{}, _2{});\n"
                            "constexpr auto loose = make_shape(n, _2{});\n"
                            "constexpr auto twice(int k) { return make_shape(k, _2{}); }\n"
                            "template <class T> struct Of;\n"
                            "template <int N> struct Of<Int<N>> {\n"
                            "  using type = decltype(make_shape(N, _2{}));\n"
                            "};\n"
                            "template <class T> struct Box {};\n"
                            "template <class T> struct Pick { enum { bits = 4 }; };\n"
                            "template <> struct Pick<int64_t> { enum { bits = 8 }; };\n"
                            "using Constant = const int;\n"
                            "@trait(A, %s)",
                            bits));
}

Test(erased_qualifiers, decltype_does_not_make_a_run_time_integer_static)
{
    static const char *const types[] = {
        "decltype(make_shape(4, _2{}))",
        "decltype(make_layout(make_shape(n, _2{})))",
        "decltype(make_shape(e, _2{}))",
        "decltype(make_shape(_4::value, _2{}))",
        "decltype(make_shape(sizeof(int), _2{}))",
        "decltype(make_shape(int(_4{}), _2{}))",
        "decltype(_4{} * 2)",
        "decltype(Layout<_16>{}(8))",
        "decltype(loose)",
        "decltype(twice(_4{}))",
        "Of<_4>::type",
    };
    for (size_t i = 0; i < TV_COUNT(types); i++)
        ASSERT_HAS(with_bits(FORMAT("size(%s{})", types[i])),
                   "undecided: SrcLayout: decltype loses");
}

Test(erased_qualifiers, is_same_does_not_guess)
{
    static const char *const pairs[] = {
        "const int, int",
        "int const *, int *",
        "Constant, int",
        "volatile int, int",
        "int &, int",
        "Box<const int>, Box<int>",
        "decltype(fixed), Shape<_4,_2>",
        "long long, int64_t",
        "uint64_t, unsigned long long int",
    };
    for (size_t i = 0; i < TV_COUNT(pairs); i++)
        ASSERT_HAS(with_bits(FORMAT("(is_same_v<%s> ? 8 : 4)", pairs[i])),
                   "undecided: SrcLayout: is_same");
}

Test(erased_qualifiers, a_specialization_is_not_guessed)
{
    ASSERT_HAS(with_bits("Pick<long long>::bits"), "undecided: SrcLayout: it is not clear");
    ASSERT_HAS(with_bits("Pick<const int64_t>::bits"), "undecided: SrcLayout: it is not clear");
}

Test(erased_qualifiers, what_does_not_depend_on_them_is_evaluated)
{
    static const char *const eights[] = {
        "size(loose)",
        "size(decltype(fixed){})",
        "decltype(size(fixed) * Int<n / 4>{})::value",
        "sizeof(const long long)",
        "Pick<long>::bits",
        "2 * Pick<const float>::bits",
        "(is_same_v<const int, float> ? 4 : 8)",
        "(is_same_v<Box<int>, Box<int>> ? 8 : 4)",
        "(is_same_v<Box<int>, Box<float>> ? 4 : 8)",
        "(is_same_v<remove_cv_t<Constant>, int> ? 8 : 4)",
    };
    for (size_t i = 0; i < TV_COUNT(eights); i++)
        ASSERT_TEXT(with_bits(eights[i]), "A 8");
}
