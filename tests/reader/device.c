/* What --from takes from a header: values that depend on the architecture, members of a class that
 * a variable holds, and what only a compiler can evaluate. */
#include "tests/reader/reading.h"

static const char choices[] = "#ifdef __CUDACC__\n#define HD __host__ __device__\n"
                              "#else\n#define HD\n#endif\n"
                              "#define ROWS 8\n"
                              "template <class T> struct Pick { enum { value = 1 }; };\n"
                              "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800\n"
                              "using Alias = _80;\n"
                              "#else\n"
                              "using Alias = _70;\n"
                              "#endif\n"
                              "#if __CUDA_ARCH__ >= 800\n"
                              "#undef ROWS\n#define ROWS 16\n#define FAST\n"
                              "using Only = _5;\n"
                              "struct Other { using Fixed = _1; };\n"
                              "template <> struct Pick<half_t> { enum { value = 2 }; };\n"
                              "#endif\n"
                              "#ifdef FAST\nconstexpr int derived = 3;\n"
                              "#else\nconstexpr int derived = 2;\n#endif\n"
                              "constexpr int by_macro = ROWS;\n"
                              "constexpr int in_body() {\n"
                              "#if __CUDA_ARCH__ >= 800\nreturn 8;\n#else\nreturn 7;\n#endif\n}\n"
                              "HD constexpr int twice(int n) { return 2 * n; }\n"
                              "struct K { using Through = Layout<Alias>; using Fixed = _9; };\n"
                              "#if !defined(__CUDA_ARCH__)\nusing Host = _4;\n#endif\n";

Test(device, a_value_that_the_architecture_chooses_needs_one)
{
    static const char *const cases[][3] = {
        {"Alias", "70\n", "80\n"},   {"size(K::Through)", "70\n", "80\n"},
        {"derived", "2\n", "3\n"},   {"by_macro", "8\n", "16\n"},
        {"in_body()", "7\n", "8\n"}, {"Pick<half_t>::value", "1\n", "2\n"},
        {"Only", NULL, "5\n"}};
    const char *path = write_header("k.cuh", choices);
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK("eval", "--from", path, cases[i][0], cases[i][0]);
        ASSERT_TEXT(OUTPUT_OF(run, 3), "");
        ASSERT_HAS(run.err, "depends on __CUDA_ARCH__");
        ASSERT_HAS(run.err, "--arch");
        run = TVCHECK("eval", "--arch", "sm_75", "--from", path, cases[i][0]);
        ASSERT_TEXT(OUTPUT_OF(run, cases[i][1] ? 0 : 2), cases[i][1] ? cases[i][1] : "");
        run = TVCHECK("eval", "--arch", "sm_90a", "--from", path, cases[i][0]);
        ASSERT_TEXT(OUTPUT_OF(run, 0), cases[i][2]);
    }
    ASSERT_TEXT(OUTPUT_OF(TVCHECK("eval", "--from", path, "K::Fixed", "twice(3)", "Host"), 0),
                "9\n6\n4\n");
    ASSERT_HAS(TVCHECK("eval", "--arch", "80", "1").err, "--arch takes a name such as sm_80");
}

Test(device, a_plan_and_a_picture_are_undecided_until_one_is_chosen)
{
    const char *path = write_header("k.cuh", choices);
    const char *plan = "wavefronts(\"ld.shared.b32\", make_layout(32, by_macro / 2))";
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", "--from", path, "--format", "json", plan), 3),
               "\"verdict\": \"undecided\"");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", "--from", path, tv_test_file("k.tv", plan)), 3), "--arch");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", "--arch", "sm_80", "--from", path, plan), 0),
               "2 wavefronts");
    ASSERT_EXIT(TVCHECK("show", "--from", path, "K::Through"), 3);
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "--arch", "sm_80", "--from", path, "K::Through"), 0),
               "80:1");
}

Test(device, cutes_own_macros_follow_the_architecture)
{
    const char *path = write_header("k.cuh", "#include <cute/arch/copy_sm80.hpp>\n"
                                             "#if defined(CUTE_ARCH_CP_ASYNC_SM80_ENABLED)\n"
                                             "constexpr int stages = 3;\n"
                                             "#else\nconstexpr int stages = 2;\n#endif\n");
    tv_test_run run = TVCHECK("eval", "--arch", "sm_80", "--from", path, "stages");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.err, "with -I");
    const char *cutlass = tv_test_cutlass_path("");
    ASSERT_EXIT(TVCHECK("eval", "-I", cutlass, "--from", path, "stages"), 3);
    ASSERT_TEXT(TVCHECK("eval", "-I", cutlass, "--arch", "sm_80", "--from", path, "stages").out,
                "3\n");
}

Test(device, a_trait_says_that_its_layouts_are_the_hosts)
{
    const char *text = FORMAT("%s@trait(A, by_macro)\n@trait(B, 8)", choices);
    tv_traits traits = read_text(text, NULL);
    ASSERT_TEXT(digest(traits), "A 8; B 8");
    ASSERT_HAS(traits.at[0]->needs_arch, "__CUDA_ARCH__");
    cr_assert_null(traits.at[1]->needs_arch);
    traits = read_text(text, &(tv_reader_options){.arch = "sm_80"});
    ASSERT_TEXT(digest(traits), "A 16; B 8");
    cr_assert_null(traits.at[0]->needs_arch);
}

Test(from, a_variable_may_hold_a_class)
{
    const char *path = write_header("k.cuh", "template <int M, int N> struct Traits {\n"
                                             "  static constexpr int size = M * N;\n"
                                             "  template <int K> using Tile = Layout<Int<M * K>>;\n"
                                             "  struct In { using X = Int<N>; };\n"
                                             "};");
    tv_test_run run = TVCHECK("eval", "--from", path, "K = Traits<4,8>", "K::size", "n = 2",
                              "K::Tile<n>", "I = K::In", "I::X");
    ASSERT_TEXT(OUTPUT_OF(run, 0), "32\n8:1\n8\n");
}

Test(from, the_compiler_evaluates_what_the_reader_cannot)
{
    write_header("lib/int_tuple.hpp", "#pragma once\nnamespace cute {\n"
                                      "template <int N> struct Int {};\n"
                                      "template <class S, class D> struct Layout {};\n"
                                      "}\n");
    const char *path = write_header(
        "k.cuh", "#include <lib/int_tuple.hpp>\n"
                 "#if __CUDA_ARCH__ >= 800\nconstexpr int step = 2;\n"
                 "#else\nconstexpr int step = 1;\n#endif\n"
                 "constexpr int total(int n) { int s = 0; while (n) s += n--; return s; }\n"
                 "template <int N> struct K {\n"
                 "  static constexpr int n = total(N);\n"
                 "  using L = cute::Layout<cute::Int<total(N)>, cute::Int<step>>;\n"
                 "};");
    ASSERT_HAS(TVCHECK("eval", "--from", path, "K<3>::n").err, "needs --cxx");
    tv_test_run run = TVCHECK("eval", "--from", path, "--cxx", "c++", "--arch", "sm_80", "K<3>::n",
                              "A = K<4>", "A::L", "total(5)");
    ASSERT_TEXT(OUTPUT_OF(run, 0), "6\n10:2\n15\n");
    ASSERT_EXIT(TVCHECK("eval", "--from", path, "--cxx", "c++", "K<4>::L"), 3);
    ASSERT_HAS(TVCHECK("eval", "--from", path, "--cxx", "false", "total(1)").err, "--cxx failed");
}

Test(from, infer_names_an_op_as_a_trait_in_cute_has_to)
{
    const char *path =
        write_header("ops.hpp", "namespace acme { namespace v2 {\n"
                                "enum Mode { A };\n"
                                "template <Mode M> struct Load { @registers @copy(@plain) };\n"
                                "} }\n"
                                "namespace cute { @op(Own, @plain) }");
    ASSERT_HAS(TVCHECK("infer", "--from", path, "Load<A>").out,
               "Copy_Traits<acme::v2::Load<acme::v2::A>>");
    ASSERT_HAS(TVCHECK("infer", "--from", path, "acme::v2::Load<acme::v2::A>").out,
               "Copy_Traits<acme::v2::Load<acme::v2::A>>");
    ASSERT_HAS(TVCHECK("infer", "--from", path, "Own").out, "Copy_Traits<Own>");
}

Test(functions, may_have_using_declarations_braces_and_assertions)
{
    const char *text =
        "namespace hw { constexpr int lanes = 16; namespace in { using Two = _2; } }\n"
        "template <class L> constexpr auto f(L const &) {\n"
        "  using namespace cute; using namespace hw; using hw::in::Two;\n"
        "  using cute::size;\n"
        "  constexpr L layout{};\n"
        "  constexpr int n{size(layout)};\n"
        "  static_assert(n < 8, \"small\");\n"
        "  return Int<n * lanes * Two::value>{};\n"
        "}\n"
        "@trait(A, decltype(f(Layout<_3>{}))::value)\n"
        "@trait(B, decltype(f(Layout<_8>{}))::value)";
    ASSERT_HAS(digest_of(text), "A 96; B undecided: SrcLayout: static_assert(n < 8) fails");
}

Test(functions, of_cutlasss_builders_are_read)
{
    const char *path = write_header(
        "k.cuh", "#include <cute/tensor.hpp>\n"
                 "#include <cutlass/gemm/collective/builders/sm90_common.inl>\n"
                 "using namespace cute;\n"
                 "using Atom = decltype(cutlass::gemm::collective::detail::ss_smem_selector<\n"
                 "    GMMA::Major::K, half_t, _64, _32>());");
    ASSERT_TEXT(TVCHECK("eval", "-I", tv_test_cutlass_path(""), "--from", path, "shape(Atom)").out,
                "(8,32)\n");
}
