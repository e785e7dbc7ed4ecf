/* Which instances of a partial specialization are checked; --cxx; and --from. */
#include "tests/reader/reading.h"

/* The template my::Vec with this definition, its trait, and then `more`. */
static const char *vector(const char *definition, const char *more)
{
    return FORMAT("namespace my { template <class T, int N> struct Vec %s; }\n"
                  "template <class T, int N>\n"
                  "struct Copy_Traits<my::Vec<T, N>> { @members(N * sizeof_bits_v<T>) };\n"
                  "%s",
                  definition, more);
}

Test(templates, samples_obey_the_static_asserts)
{
    ASSERT_TEXT(digest_of(vector("{}", "")),
                "my::Vec<T,N>[T=uint32_t;N=4] 128; my::Vec<T,N>[T=uint128_t;N=2] 256");
    const char *narrow = "{ static_assert(sizeof(T) == 1 && is_same_v<T, int8_t>);\n"
                         "  static_assert(N == 16, \"\"); }";
    ASSERT_TEXT(digest_of(vector(narrow, "")), "my::Vec<T,N>[T=int8_t;N=16] 128");
    ASSERT_HAS(digest_of(vector("{ static_assert(N * N == 77); }", "")),
               "undecided: static_assert(N * N == 77) fails; name other arguments with --instance");
}

Test(templates, the_instances_that_the_header_names_come_first)
{
    const char *text =
        vector("; template <> struct Vec<char, 3> {}", "using Mine = my::Vec<half_t, 5>;");
    ASSERT_TEXT(digest_of(text), "my::Vec<T,N>[T=char;N=3] 24; my::Vec<T,N>[T=half_t;N=5] 80");
}

Test(templates, a_sample_is_not_one_that_another_specialization_takes)
{
    const char *found = digest_of(vector("{}", "@trait(my::Vec<uint32_t,4>, 1)"));
    ASSERT_HAS(found, "my::Vec<T,N>[T=");
    ASSERT_LACKS(found, "[T=uint32_t;N=4]");
}

Test(templates, a_pack_must_be_the_last_parameter_of_a_class)
{
    const char *text = "template <class... T, int N = 8> struct Bits { enum { value = N }; };\n"
                       "@trait(A, Bits<int,int,int>::value)";
    ASSERT_HAS(digest_of(text), "undecided: SrcLayout: the pack of Bits is not its last parameter");
}

Test(templates, a_wrapper_is_checked_on_the_files_own_ops)
{
    const char *text = "@trait(A, 8)\n"
                       "@trait(B, 16)\n"
                       "template <class Op> struct Copy_Traits<Wrap<Op>> : Copy_Traits<Op> {};";
    ASSERT_TEXT(digest_of(text), "A 8; B 16; Wrap<Op>[Op=A] 8; Wrap<Op>[Op=B] 16");
}

static const char *with_instances(const char *text, tv_strings instances)
{
    return digest(read_text(text, &(tv_reader_options){.instances = instances}));
}

Test(templates, the_user_may_name_instances)
{
    const char *text = vector("{}", "");
    tv_strings two = STRINGS("Vec<float,3>", "cute::Copy_Traits<my::Vec<char, 1 + 1>>");
    ASSERT_TEXT(with_instances(text, two),
                "my::Vec<T,N>[T=float;N=3] 96; my::Vec<T,N>[T=char;N=2] 16");
    ASSERT_HAS(with_instances(text, STRINGS("Other<1>")),
               "error: --instance 'Other<1>': no template");
    ASSERT_HAS(with_instances(text, STRINGS("Vec<flaot,1>")), "unknown name 'flaot'");

    const char *bulk = "template <class Bits, class... More>\n"
                       "struct Copy_Traits<Bulk, Bits, More...> { @members(Bits::value) };";
    ASSERT_TEXT(with_instances(bulk, STRINGS("Bulk<_64>", "Bulk,Int<8>,int,float")),
                "Bulk[Bits=Int<64>;More=] 64; Bulk[Bits=Int<8>;More=int,float] 8");
}

Test(templates, mma_traits_have_a_shape_and_element_widths)
{
    const char *text = "enum class Major { K, MN };\n"
                       "template <Major m> struct Op {};\n"
                       "template <Major m> struct MMA_Traits<Op<m>> {\n"
                       "  using ValTypeA = half_t;\n"
                       "  using Shape_MNK = Shape<_16,_8,_4>;\n"
                       "  using ThrID = Layout<_64>;\n"
                       "  using ALayout = conditional_t<m == Major::K, Layout<_2>, Layout<_3>>;\n"
                       "  using BLayout = ThrID;\n"
                       "  using CLayout = ThrID;\n"
                       "};";
    tv_traits traits = read_text(text, NULL);
    ASSERT_TEXT(digest(traits), "Op<m>[m=Major::K] 2; Op<m>[m=Major::MN] 3");
    ASSERT_TEXT(tv_tuple_text(tv_test_ctx(), traits.at[0]->mma.shape_mnk), "(16,8,4)");
    cr_assert(traits.at[0]->kind == TV_MMA_TRAIT &&
              traits.at[0]->mma.types[TV_OPERAND_A].bits == 16);
}

/* A header with just enough of CuTe for a compiler, and one trait of this many bits. */
static const char *compilable(const char *declarations, const char *head, const char *op,
                              const char *bits)
{
    const char *library = "#pragma once\n"
                          "namespace cute {\n"
                          "template <int N> struct Int { static constexpr int value = N; };\n"
                          "template <class...> struct Shape {};\n"
                          "template <class S, class D> struct Layout {};\n"
                          "template <class...> struct Copy_Traits;\n"
                          "}\n";
    write_header("lib/int_tuple.hpp", library);
    return FORMAT("#include <lib/int_tuple.hpp>\n"
                  "namespace cute {\n"
                  "%s\n"
                  "template <%s> struct Copy_Traits<%s> {\n"
                  "  using ThrID = Layout<Int<1>, Int<0>>;\n"
                  "  using SrcLayout = Layout<Shape<Int<1>, Int<%s>>, Shape<Int<0>, Int<1>>>;\n"
                  "  using DstLayout = SrcLayout;\n"
                  "  using RefLayout = SrcLayout;\n"
                  "};\n"
                  "}\n",
                  declarations, head, op, bits);
}

Test(cxx, one_compilation_serves_every_file)
{
    const char *a = "struct A;\n"
                    "constexpr int f() { int n = 23; return ++n; }";
    const char *b = "template <int N> struct B;\n"
                    "using Three = B<3>;\n"
                    "constexpr int g(int n) { n *= n; return n; }";
    write_header("a.hpp", compilable(a, "", "A", "f()"));
    write_header("b \"c\".cuh", compilable(b, "int N", "B<N>", "g(N)"));
    ASSERT_EXIT(TVCHECK("verify", tv_test_scratch("")), 3);
    const char *command = FORMAT("echo >> '%s'; c++", tv_test_scratch("calls"));
    tv_test_run run = TVCHECK("verify", tv_test_scratch(""), "--cxx", command, "--format", "json");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "(1,24):(0,1)");
    ASSERT_HAS(run.out, "(1,9):(0,1)");
    ASSERT_TEXT(tv_test_read(tv_test_scratch("calls")), "\n");
}

static const char *with_compiler(const char *text, const char *command)
{
    return digest(read_text(text, &(tv_reader_options){.cxx = command}));
}

Test(cxx, a_failure_stays_with_its_trait)
{
    const char *a = "struct A;\n"
                    "constexpr int f(int n) { n = 8 / n; return n; }";
    const char *b = "template <int> struct B;\n"
                    "using Zero = B<0>;";
    const char *text =
        FORMAT("%s%s", compilable(a, "", "A", "f(2)"), compilable(b, "int N", "B<N>", "f(N)"));
    const char *seen = with_compiler(text, "c++");
    ASSERT_HAS(seen, "A 4; B<N>[N=0] undecided: ");
    ASSERT_HAS(seen, "--cxx failed: ");
    ASSERT_HAS(with_compiler(text, "no-such-compiler"), "not found");
    ASSERT_HAS(with_compiler(text, "true"), "no plain object file");
    ASSERT_HAS(with_compiler(text, "echo seconds $(ulimit -t); false"), "seconds 600");
}

#define NEEDS_COMPILER "constexpr int f(int n) { n *= 2; return n; }\n"

Test(cxx, the_standard_is_added_unless_the_command_sets_one)
{
    const char *text = compilable("struct A;\n" NEEDS_COMPILER, "", "A", "f(2)");
    const char *echo = "f() { echo \"$@\"; false; }; f";
    ASSERT_HAS(with_compiler(text, FORMAT("%s -stdlib=libc++", echo)), "libc++ -std=c++17 ");
    ASSERT_HAS(with_compiler(text, FORMAT("%s -I/gcc-std", echo)), "std -std=c++17 ");
    ASSERT_HAS(with_compiler(text, FORMAT("%s -std=c++20", echo)), ": -std=c++20 -I ");
    ASSERT_HAS(with_compiler(text, FORMAT("%s --std c++20", echo)), ": --std c++20 -I ");
    ASSERT_TEXT(with_compiler(text, "c++ -I/opt/nvcc/include -I /opt/nvcc/more"), "A 4");
}

Test(cxx, value_arguments_of_any_type_compile)
{
    const char *op = "namespace my { struct In { enum class Mode { a = 3 }; }; }\n"
                     "template <class T, T V, bool B> struct A;\n"
                     "using Mine = A<my::In::Mode, my::In::Mode::a, true>;\n" NEEDS_COMPILER;
    const char *text = compilable(op, "class T, T V, bool B", "A<T, V, B>", "f(int(V) + B)");
    ASSERT_TEXT(with_compiler(text, "c++"), "A<T,V,B>[T=cute::my::In::Mode;V=3;B=true] 8; "
                                            "A<T,V,B>[T=cute::my::In::Mode;V=3;B=false] 6");
}

Test(cxx, the_compiler_sees_the_text_that_the_reader_saw)
{
    write_header("sub/plain.h", "#pragma once\n#include \"wide.h\"\n");
    write_header("sub/page.h", "144 lines\nC++\n#pragma once\n|\n|\nstruct A;\n|\n|\nFooter\n");
    const char *narrow =
        write_header("narrow", "#pragma once\n#include \"page.h\"\n" NEEDS_COMPILER);
    ASSERT_EXIT(tv_test_shell("iconv -t UTF-16 '%s' >'%s'", narrow, tv_test_scratch("sub/wide.h")),
                0);
    const char *text = FORMAT("#include \"sub/plain.h\"\n#include \"sub/wide.h\"\n%s",
                              compilable("", "", "A", "f(2)"));
    ASSERT_TEXT(with_compiler(text, "c++"), "A 4");
}

/* A copy of a header would be a second file to #pragma once. */
Test(cxx, a_header_that_is_plain_code_goes_to_the_compiler_as_it_is)
{
    const char *path = write_header("odd.h", "#pragma once // a\u00A0comment\nstruct A;\n"
                                             "template <int N, bool = N < 2> void g() {}\n");
    const char *text =
        FORMAT("#include \"odd.h\"\n%s", compilable(NEEDS_COMPILER, "", "A", "f(2)"));
    ASSERT_TEXT(with_compiler(text, FORMAT("c++ -include '%s'", path)), "A 4");
}

Test(from, names_of_any_namespace_and_ops_as_their_traits)
{
    const char *more = "@trait(SM75_U32x1_LDSM_N, 7)\n"
                       "namespace a { using Both = _1; }\n"
                       "namespace b { using Both = _2; }\n"
                       "namespace k {\n"
                       "template <int N> struct Config {\n"
                       "  using Tile = Layout<Shape<_8, Int<N>>>;\n"
                       "  using Atom = cute::Copy_Atom<cute::SM75_U32x4_LDSM_N, half_t>;\n"
                       "};\n"
                       "}";
    const char *path = write_header("k.cuh", vector("{}", more));
    tv_test_run run =
        TVCHECK("eval", "--from", path, "Config<4>::Tile", "n = 2", "size(k::Config<n>::Tile)",
                "Vec<float,2>::SrcLayout", "SM75_U32x1_LDSM_N::SrcLayout", "b::Both",
                "Config<1>::Atom::ValLayoutSrc");
    ASSERT_TEXT(FORMAT("%s%s", run.out, run.err),
                "(8,4):(1,8)\n16\n(1,64):(0,1)\n(1,7):(0,1)\n2\n(32,8):(8,1)\n");
    ASSERT_HAS(TVCHECK("eval", "--from", path, "Both").err, "in both a and b");
}
