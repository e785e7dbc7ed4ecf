/* Finding traits: includes, macros, conditions, damage and limits. */
#include "base/file.h"
#include "tests/reader/reading.h"

Test(files, any_namespace_will_do)
{
    const char *text = "namespace hute { @trait(A, 1) }\n"
                       "template <> struct mute::Copy_Traits<ns::B<1, 2>> { @members(2) };\n"
                       "namespace a::b {\n"
                       "template <> class Copy_Traits<C> final { public: @members(3) };\n"
                       "}\n"
                       "template <class Op> struct Copy_Traits;\n"
                       "template <> struct Copy_Traits<OnlyDeclared>;\n"
                       "// @trait(Comment, 1)\n"
                       "#if 0\n"
                       "@trait(Dead, 1)\n"
                       "#endif\n";
    ASSERT_TEXT(digest_of(text), "A 1; ns::B<1,2> 2; C 3");
}

Test(files, a_port_may_define_cutes_names_in_the_same_file)
{
    const char *text = "namespace acme {\n"
                       "template <auto v> struct C {};\n"
                       "template <int v> using Int = C<v>;\n"
                       "using _1 = Int<1>;\n"
                       "template <class... T> struct tuple;\n"
                       "template <class... T> using Shape = tuple<T...>;\n"
                       "template <class S, class D = void> struct Layout {};\n"
                       "template <class... T> struct Copy_Traits;\n"
                       "@trait(A, 8)\n"
                       "}";
    ASSERT_TEXT(digest_of(text), "A 8");
}

Test(files, macros_quote_and_take_optional_arguments)
{
    write_header("bits.h", "constexpr int from_file = 3;");
    const char *text = "#define QUOTE(x) #x\n"
                       "#include QUOTE(bits.h)\n"
                       "#define TIMES(a, ...) (a __VA_OPT__(*) __VA_ARGS__)\n"
                       "@trait(A, TIMES(2) * TIMES(5, from_file))";
    ASSERT_TEXT(digest_of(text), "A 30");
}

Test(files, a_default_argument_that_does_not_parse_leaves_its_user_undecided)
{
    const char *text = "template <int N = 1 +> struct W { static constexpr int bits = N; };\n"
                       "@trait(A, W<>::bits)";
    ASSERT_HAS(digest_of(text), "A undecided: ");
}

Test(files, includes_are_sought_beside_above_and_on_the_path)
{
    write_header("p/include/lib/deep/beside.h", "constexpr int a = 2;");
    write_header("p/include/lib/above.h", "#define B 3\n@trait(NotReported, 1)");
    write_header("elsewhere/path.h", "enum { c = 5 };");
    const char *text = "#include \"beside.h\"\n"
                       "#include <lib/above.h>\n"
                       "#include <path.h>\n"
                       "#include <not/needed.h>\n"
                       "@trait(A, a * B * c)";
    const char *path = write_header("p/include/lib/deep/traits.cuh", text);
    ASSERT_HAS(digest(read_path(path, NULL)), "unknown name 'c'");
    tv_reader_options options = {STRINGS(tv_test_scratch("elsewhere"))};
    ASSERT_TEXT(digest(read_path(path, &options)), "A 30");
}

Test(files, a_directive_in_a_comment_a_string_or_a_continued_line_is_none)
{
    const char *text = "/* \n#if 0 */ // \\\n#if 0\n"
                       "const char *s = R\"x(\n#if 0\n)x\", *t = \"/*\";\n"
                       "#define A \\\n#if 0\n"
                       "/* \n */ # /* \n */ if 0\n@trait(Off, 1)\n#endif\n"
                       "@trait(On, 1)";
    ASSERT_TEXT(digest_of(text), "On 1");
}

Test(files, include_cycles_end)
{
    write_header("other.h", "#include \"case.hpp\"\n#include \"other.h\"\nconstexpr int n = 7;");
    ASSERT_TEXT(digest_of("#include \"other.h\"\n@trait(A, n)"), "A 7");
}

Test(files, a_header_may_use_the_declarations_of_its_includer)
{
    write_header("includer.hpp", "constexpr int n = 7;\n#include \"case.hpp\"\n");
    ASSERT_TEXT(digest_of("@trait(A, n)"), "A 7");
}

Test(files, an_included_macro_may_make_traits)
{
    write_header("maker.h", "#define make(op, n) \\\n@trait(op##_OP, n)\n");
    tv_traits traits = read_text("#include \"maker.h\"\nmake(A, 4)\n\nmake(B, 8);", NULL);
    ASSERT_TEXT(digest(traits), "A_OP 4; B_OP 8");
    cr_assert_eq(tv_span_line(traits.at[1]->at), 4);
}

Test(files, a_trait_that_is_off_names_the_define_that_turns_it_on)
{
    const char *text = "#if defined(WIDE) && LEVEL >= 3\n"
                       "@trait(A, LEVEL)\n"
                       "#else\n"
                       "@trait(B, 1)\n"
                       "#endif\n";
    ASSERT_TEXT(
        digest_of(text),
        "A skipped: behind `#if defined(WIDE) && LEVEL >= 3`; check it with -DWIDE -DLEVEL=3; B 1");
    const char *on =
        digest(read_text(text, &(tv_reader_options){.defines = STRINGS("WIDE", "LEVEL=3")}));
    ASSERT_HAS(on, "A 3; B skipped: behind the #else of");
    ASSERT_HAS(digest(read_text(text, &(tv_reader_options){.defines = STRINGS("=3")})),
               "error: -D takes");
}

Test(files, stray_text_or_a_lost_brace_harms_only_its_declaration)
{
    const char *from_a_web_page = "144 lines\n5.0 KiB\nC++\n|\n|\n"
                                  "template <>\n|\n|\n"
                                  "struct Copy_Traits<A>\n|\n|\n"
                                  "{\n|\n|\n"
                                  "@members(8\n|\n4)\n|\n|\n"
                                  "};\n|\n";
    ASSERT_TEXT(digest_of(from_a_web_page), "A 12");

    const char *unclosed = "void f() { if (x) {\n"
                           "@trait(A, 1)\n"
                           "template <> struct Copy_Traits<B> {\n"
                           "@trait(C, 3)\n";
    ASSERT_TEXT(digest_of(unclosed), "A 1; B undecided: its closing brace is missing; C 3");
    ASSERT_HAS(digest_of("@trait(A, 1)\n/* open\n@trait(B, 1)\n"), "never closed");
    ASSERT_HAS(digest_of("\033[32m@op(A, @plain)\033[0m\n@trait(A, 1)\n"), "colour code");
    ASSERT_TEXT(digest_of("// \033[32m\nconst char *green = \"\033[32m\";\n@trait(A, 1)\n"), "A 1");
}

Test(files, waivers_stand_above_or_inside)
{
    const char *text = "// tvcheck: allow(hole) on purpose\n"
                       "@trait(A, 1)\n"
                       "\n"
                       "template <> struct Copy_Traits<B> {\n"
                       "  // tvcheck: allow(overlap) why\n"
                       "  const char *s = \"tvcheck: allow(hole) no\"; @members(1) };\n"
                       "@trait(C, 1)\n";
    tv_traits traits = read_text(text, NULL);
    cr_assert(traits.at[0]->waivers.count == 1 && traits.at[1]->waivers.count == 1 &&
              !traits.at[2]->waivers.count);
    ASSERT_TEXT(traits.at[0]->waivers.at[0].reason, "on purpose");
    ASSERT_TEXT(traits.at[1]->waivers.at[0].rule, "overlap");
}

static const char *repeated(const char *text, size_t times)
{
    tv_text out = {.cx = tv_test_ctx()};
    while (times--)
        tv_put(&out, text);
    return tv_string(&out);
}

Test(files, limits_are_refused_by_name)
{
    const char *const cases[][2] = {
        {repeated("namespace n {", 300), "limit of 256"},
        {FORMAT("#define F(x) x;x;x;x;\n%s1%s", repeated("F(", 20), repeated(")", 20)),
         "macros expand to more than the limit"},
        {repeated("#if X\n", 300), "#ifs nest deeper"},
        {FORMAT("%s;", repeated("template <> ", 4000)), "this declaration takes more"},
        {FORMAT("#define F(%sp)\n", repeated("p,", 1024)), "1024 parameters"},
        {"#include \"0.h\"\n", "limit of 200"},
    };
    for (int i = 0; i < 210; i++)
        write_header(FORMAT("%d.h", i), FORMAT("#include \"%d.h\"\n", i + 1));
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(digest_of(FORMAT("%s@trait(A, 1)\n", cases[i][0])), cases[i][1]);
    ASSERT_HAS(digest_of(FORMAT("@trait(A, %s1%s)", repeated("(", 300), repeated(")", 300))),
               "limit of 256");
}

Test(files, the_reader_outlives_a_bad_file)
{
    tv_reader *reader = tv_reader_new(tv_test_ctx(), &(tv_reader_options){0});
    ASSERT_HAS(digest(tv_read_traits(reader, tv_test_scratch("absent.hpp"))), "absent.hpp");
    ASSERT_TEXT(digest(tv_read_traits(reader, write_header("ok.hpp", "@trait(A, 1)"))), "A 1");
}

/* Pieces of the fixtures are cut out, doubled and moved. */
Test(files, mangled_headers_never_crash)
{
    const char *texts[] = {tv_test_read(tv_test_source_path("tests/data/reader/language.hpp")),
                           tv_test_read(tv_test_source_path("tests/data/reader/ops.hpp"))};
    const char *path = write_header("case.hpp", "");
    size_t read = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(100); seed++) {
        tv_ctx *cx = tv_ctx_new();
        tv_random random = {seed};
        const char *text = TV_RANDOM_OF(&random, texts);
        for (int64_t edits = tv_random_in(&random, 1, 12); edits--;) {
            int64_t length = (int64_t)strlen(text), at = tv_random_in(&random, 0, length);
            int64_t resume = at + tv_random_in(&random, 0, 12);
            text = tv_format(cx, "%.*s%.*s%s", (int)at, text, (int)tv_random_in(&random, 0, 12),
                             text + tv_random_in(&random, 0, length),
                             text + (resume < length ? resume : length));
        }
        tv_write_file(cx, path, text, strlen(text));
        tv_traits traits = tv_read_traits(tv_reader_new(cx, &(tv_reader_options){0}), path);
        for (size_t i = 0; i < traits.count; i++) {
            const tv_trait *t = traits.at[i];
            cr_assert(t->state == TV_TRAIT_READ ? t->copy.ref.layout != NULL : *t->reason,
                      "seed %" PRIu64, seed);
            read += t->state == TV_TRAIT_READ;
        }
        tv_ctx_free(cx);
    }
    cr_assert_gt(read, 0);
}
