/* Which instances of a partial specialization are checked; --cxx; and --from. */
#include "tests/reader/reading.h"

#define VECTOR(op)                                                            \
    "namespace my { template <class T, int N> struct Vec " op "; }\n"         \
    "template <class T, int N> struct Copy_Traits<my::Vec<T, N>> { " MEMBERS( \
        "N * sizeof_bits_v<T>") " };\n"

Test(templates, samples_obey_the_static_asserts)
{
    ASSERT_TEXT(digest_of(VECTOR("{}")),
                "my::Vec<T,N>[T=uint32_t;N=4] 128; my::Vec<T,N>[T=uint128_t;N=2] 256");
    ASSERT_TEXT(digest_of(VECTOR("{ static_assert(sizeof(T) == 1 && is_same_v<T, int8_t>); "
                                 "static_assert(N == 16, \"\"); }")),
                "my::Vec<T,N>[T=int8_t;N=16] 128");
    ASSERT_HAS(digest_of(VECTOR("{ static_assert(N == 77); }")),
               "undecided: static_assert(N == 77) fails; name other arguments with --instance");
}

Test(templates, the_instances_that_the_header_names_come_first)
{
    ASSERT_TEXT(digest_of(VECTOR(
                    "; template <> struct Vec<char, 3> {}") "using Mine = my::Vec<half_t, 5>;"),
                "my::Vec<T,N>[T=char;N=3] 24; my::Vec<T,N>[T=half_t;N=5] 80");
}

Test(templates, a_sample_is_not_one_that_another_specialization_takes)
{
    ASSERT_LACKS(digest_of(VECTOR("{}") TRAIT("my::Vec<uint32_t, 4>", "1")), "[T=uint32_t;N=4]");
}

static const char *with_instances(const char *text, tv_strings instances)
{
    return digest(read_text(text, &(tv_reader_options){.instances = instances}));
}

Test(templates, the_user_may_name_instances)
{
    ASSERT_TEXT(with_instances(VECTOR("{}"),
                               STRINGS("Vec<float,3>", "cute::Copy_Traits<my::Vec<char, 1 + 1>>")),
                "my::Vec<T,N>[T=float;N=3] 96; my::Vec<T,N>[T=char;N=2] 16");
    ASSERT_TEXT(with_instances("template <class Bits, class... More> struct Copy_Traits<Bulk, "
                               "Bits, More...> {" MEMBERS("Bits::value") "};",
                               STRINGS("Bulk<_64>", "Bulk,Int<8>,int,float")),
                "Bulk[Bits=Int<64>;More=] 64; Bulk[Bits=Int<8>;More=int,float] 8");
    ASSERT_HAS(with_instances(VECTOR("{}"), STRINGS("Other<1>")),
               "error: --instance 'Other<1>': no template");
    ASSERT_HAS(with_instances(VECTOR("{}"), STRINGS("Vec<flaot,1>")), "unknown name 'flaot'");
}

Test(templates, mma_traits_have_a_shape_and_element_widths)
{
    tv_traits traits = read_text(
        "enum class Major { K, MN }; template <Major m> struct Op {};\n"
        "template <Major m> struct MMA_Traits<Op<m>> { using ValTypeA = half_t; using ThrID = "
        "Layout<_64>;"
        "using Shape_MNK = Shape<_16,_8,_4>; using BLayout = ThrID; using CLayout = ThrID;"
        "using ALayout = conditional_t<m == Major::K, Layout<_2>, Layout<_3>>; };",
        NULL);
    ASSERT_TEXT(digest(traits), "Op<m>[m=Major::K] 2; Op<m>[m=Major::MN] 3");
    ASSERT_TEXT(tv_tuple_text(tv_test_ctx(), traits.at[0]->shape_mnk), "(16,8,4)");
    cr_assert(traits.at[0]->kind == TV_MMA_TRAIT && traits.at[0]->a_bits == 16);
}

/* Just enough of CuTe for a compiler. */
static void write_library(void)
{
    tv_test_file(
        "lib/int_tuple.hpp",
        "#pragma once\nnamespace cute { template <int N> struct Int { static constexpr int value = "
        "N; };\n"
        "template <class...> struct Shape {}; template <class S, class D> struct Layout {};\n"
        "template <class...> struct Copy_Traits; }\n");
}

#define NEEDS_COMPILER(head, op, bits)                                                       \
    "template <" head "> struct Copy_Traits<" op "> {"                                       \
    "using ThrID = Layout<Int<1>, Int<0>>; using SrcLayout = Layout<Shape<Int<1>, Int<" bits \
    ">>, Shape<Int<0>, Int<1>>>;"                                                            \
    "using DstLayout = SrcLayout; using RefLayout = SrcLayout; };\n"
#define OPENING "#include <lib/int_tuple.hpp>\nnamespace cute {\n"

Test(cxx, one_compilation_serves_every_file)
{
    write_library();
    tv_test_file("a.hpp",
                 OPENING "struct A; constexpr int f() { int n = 23; return ++n; }\n" NEEDS_COMPILER(
                     "", "A", "f()") "}");
    tv_test_file("b \"c\".cuh",
                 OPENING "template <int N> struct B; using Three = B<3>; constexpr int g(int n) { "
                         "n *= n; return n; }\n" NEEDS_COMPILER("int N", "B<N>", "g(N)") "}");
    ASSERT_EXIT(TVCHECK("verify", tv_test_scratch("")), 3);
    const char *command = FORMAT("echo >> '%s'; c++", tv_test_scratch("calls"));
    tv_test_run run = TVCHECK("verify", tv_test_scratch(""), "--cxx", command, "--format", "json");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "(1,24):(0,1)");
    ASSERT_HAS(run.out, "(1,9):(0,1)");
    ASSERT_TEXT(tv_test_read(tv_test_scratch("calls")), "\n");
}

Test(cxx, a_failure_stays_with_its_trait)
{
    write_library();
    const char *text = OPENING
        "struct A; template <int> struct B; constexpr int f(int n) { n = 8 / n; return n; }\n"
        "using Zero = B<0>;" NEEDS_COMPILER("", "A", "f(2)")
            NEEDS_COMPILER("int N", "B<N>", "f(N)") "}";
    const char *seen = digest(read_text(text, &(tv_reader_options){.cxx = "c++"}));
    ASSERT_HAS(seen, "A 4; B<N>[N=0] undecided: ");
    ASSERT_HAS(seen, "--cxx failed: ");
    ASSERT_HAS(digest(read_text(text, &(tv_reader_options){.cxx = "no-such-compiler"})),
               "not found");
    ASSERT_HAS(digest(read_text(text, &(tv_reader_options){.cxx = "true"})),
               "no plain object file");
    ASSERT_HAS(
        digest(read_text(text, &(tv_reader_options){.cxx = "echo seconds $(ulimit -t); false"})),
        "seconds 600");
}

Test(from, names_of_any_namespace_and_ops_as_their_traits)
{
    const char *path = tv_test_file(
        "k.cuh",
        VECTOR("{}")
            TRAIT("SM75_U32x1_LDSM_N",
                  "7") "namespace a { using Twin = _1; } namespace b { using Twin = _2; }"
                       "namespace k { template <int N> struct Config { using Tile = "
                       "Layout<Shape<_8, Int<N>>>;"
                       "using Atom = cute::Copy_Atom<cute::SM75_U32x4_LDSM_N, half_t>; }; }");
    tv_test_run run =
        TVCHECK("eval", "--from", path, "Config<4>::Tile", "n = 2", "size(k::Config<n>::Tile)",
                "Vec<float,2>::SrcLayout", "SM75_U32x1_LDSM_N::SrcLayout", "b::Twin",
                "Config<1>::Atom::ValLayoutSrc");
    ASSERT_TEXT(FORMAT("%s%s", run.out, run.err),
                "(8,4):(1,8)\n16\n(1,64):(0,1)\n(1,7):(0,1)\n2\n(32,8):(8,1)\n");
    ASSERT_HAS(TVCHECK("eval", "--from", path, "Twin").err, "in both a and b");
}

Test(templates, a_wrapper_is_checked_on_the_files_own_ops)
{
    ASSERT_TEXT(
        digest_of(TRAIT("A", "8") TRAIT(
            "B", "16") "template <class Op> struct Copy_Traits<Wrap<Op>> : Copy_Traits<Op> {};"),
        "A 8; B 16; Wrap<Op>[Op=A] 8; Wrap<Op>[Op=B] 16");
}
