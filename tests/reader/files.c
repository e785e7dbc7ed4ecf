/* Finding traits: includes, macros, conditions, damage and limits. */
#include "algebra/base/file.h"
#include "tests/reader/reading.h"

Test(files, any_namespace_will_do)
{
    ASSERT_TEXT(digest_of("namespace hute {" TRAIT(
                    "A", "1") "}\n"
                              "template <> struct mute::Copy_Traits<ns::B<1, 2>> {" MEMBERS(
                                  "2") "};\n"
                                       "namespace a::b { template <> class Copy_Traits<C> final { "
                                       "public: " MEMBERS(
                                           "3") "}; }\n"
                                                "template <class Op> struct Copy_Traits;\n"
                                                "template <> struct Copy_Traits<OnlyDeclared>;\n"
                                                "// " TRAIT("Comment", "1") "#if 0\n" TRAIT(
                                                    "Dead", "1") "#endif\n"),
                "A 1; ns::B<1,2> 2; C 3");
}

Test(files, a_port_may_define_the_vocabulary_in_the_same_file)
{
    ASSERT_TEXT(
        digest_of(
            "namespace acme { template <auto v> struct C {}; template <int v> using Int = C<v>;"
            "using _1 = Int<1>; template <class... T> struct tuple;"
            "template <class... T> using Shape = tuple<T...>;"
            "template <class S, class D = void> struct Layout {};"
            "template <class... T> struct Copy_Traits;" TRAIT("A", "8") "}"),
        "A 8");
}

Test(files, macros_quote_and_take_optional_arguments)
{
    tv_test_file("bits.h", "constexpr int from_file = 3;");
    ASSERT_TEXT(digest_of("#define QUOTE(x) #x\n#include QUOTE(bits.h)\n"
                          "#define TIMES(a, ...) (a __VA_OPT__(*) __VA_ARGS__)\n" TRAIT(
                              "A", "TIMES(2) * TIMES(5, from_file)")),
                "A 30");
}

Test(files, a_default_argument_that_does_not_parse_leaves_its_user_undecided)
{
    ASSERT_HAS(
        digest_of("template <int N = 1 +> struct W { static constexpr int bits = N; };" TRAIT(
            "A", "W<>::bits")),
        "A undecided: ");
}

Test(files, includes_are_sought_beside_above_and_on_the_path)
{
    tv_test_file("p/include/lib/deep/beside.h", "constexpr int a = 2;");
    tv_test_file("p/include/lib/above.h", "#define B 3\n" TRAIT("NotReported", "1"));
    tv_test_file("elsewhere/path.h", "enum { c = 5 };");
    const char *path =
        tv_test_file("p/include/lib/deep/traits.cuh",
                     "#include \"beside.h\"\n#include <lib/above.h>\n#include <path.h>\n"
                     "#include <not/needed.h>\n" TRAIT("A", "a * B * c"));
    ASSERT_HAS(digest(read_path(path, NULL)), "unknown name 'c'");
    tv_reader_options options = {STRINGS(tv_test_scratch("elsewhere"))};
    ASSERT_TEXT(digest(read_path(path, &options)), "A 30");
}

Test(files, include_cycles_end)
{
    tv_test_file("other.h", "#include \"case.hpp\"\n#include \"other.h\"\nconstexpr int n = 7;");
    ASSERT_TEXT(digest_of("#include \"other.h\"\n" TRAIT("A", "n")), "A 7");
}

Test(files, a_header_may_count_on_its_includer)
{
    tv_test_file("host.hpp", "constexpr int n = 7;\n#include \"case.hpp\"\n");
    ASSERT_TEXT(digest_of(TRAIT("A", "n")), "A 7");
}

Test(files, an_included_macro_may_make_traits)
{
    tv_test_file("maker.h", "#define make(op, n) \\\n" TRAIT("op##_OP", "n"));
    tv_traits traits = read_text("#include \"maker.h\"\nmake(A, 4)\n\nmake(B, 8);", NULL);
    ASSERT_TEXT(digest(traits), "A_OP 4; B_OP 8");
    cr_assert_eq(tv_span_line(traits.at[1]->at), 4);
}

Test(files, a_trait_that_is_off_names_the_define_that_turns_it_on)
{
    const char *text = "#if defined(WIDE) && LEVEL >= 3\n" TRAIT("A", "LEVEL") "#else\n" TRAIT(
        "B", "1") "#endif\n";
    ASSERT_TEXT(
        digest_of(text),
        "A skipped: behind `#if defined(WIDE) && LEVEL >= 3`; check it with -DWIDE -DLEVEL=3; B 1");
    const char *on =
        digest(read_text(text, &(tv_reader_options){.defines = STRINGS("WIDE", "LEVEL=3")}));
    ASSERT_HAS(on, "A 3; B skipped: behind the #else of");
    ASSERT_HAS(digest(read_text(text, &(tv_reader_options){.defines = STRINGS("=3")})),
               "error: -D takes");
}

Test(files, junk_and_damage_harm_only_what_they_stand_in)
{
    ASSERT_TEXT(digest_of("144 lines\n5.0 KiB\nC++\n|\n|\ntemplate <>\n|\n|\nstruct "
                          "Copy_Traits<A>\n|\n|\n{\n|\n|\n" MEMBERS("8\n|\n4") "\n|\n|\n};\n|\n"),
                "A 12");
    ASSERT_TEXT(digest_of("void f() { if (x) {\n" TRAIT(
                    "A", "1") "template <> struct Copy_Traits<B> {\n" TRAIT("C", "3")),
                "A 1; B undecided: its closing brace is missing; C 3");
    ASSERT_HAS(digest_of(TRAIT("A", "1") "/* open\n" TRAIT("B", "1")), "never closed");
}

Test(files, waivers_stand_above_or_inside)
{
    tv_traits traits = read_text(
        "// tvcheck: allow(hole) on purpose\n" TRAIT(
            "A", "1") "\n"
                      "template <> struct Copy_Traits<B> {\n // tvcheck: allow(overlap) why\n"
                      "const char *s = \"tvcheck: allow(hole) no\";" MEMBERS("1") "};\n" TRAIT("C",
                                                                                               "1"),
        NULL);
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
    ASSERT_HAS(digest_of(FORMAT("%s" TRAIT("A", "1"), repeated("namespace n {", 300))),
               "limit of 256");
    ASSERT_HAS(digest_of(FORMAT(TRAIT("A", "%s1%s"), repeated("(", 300), repeated(")", 300))),
               "limit of 256");
    ASSERT_HAS(digest_of(FORMAT("#define F(x) x;x;x;x;\n%s1%s" TRAIT("A", "1"), repeated("F(", 20),
                                repeated(")", 20))),
               "macros expand to more than the limit");
    ASSERT_HAS(digest_of(FORMAT("%s" TRAIT("A", "1"), repeated("#if X\n", 300))),
               "#ifs nest deeper");
    ASSERT_HAS(digest_of(FORMAT("%s;" TRAIT("A", "1"), repeated("template <> ", 4000))),
               "this declaration takes more");
    ASSERT_HAS(digest_of(FORMAT("#define F(%sp)\n" TRAIT("A", "1"), repeated("p,", 1024))),
               "1024 parameters");
    for (int i = 0; i < 210; i++)
        tv_test_file(FORMAT("%d.h", i), FORMAT("#include \"%d.h\"\n", i + 1));
    ASSERT_HAS(digest_of("#include \"0.h\"\n" TRAIT("A", "1")), "limit of 200");
}

Test(files, the_reader_outlives_a_bad_file)
{
    tv_reader *reader = tv_reader_new(tv_test_ctx(), &(tv_reader_options){0});
    ASSERT_HAS(digest(tv_read_traits(reader, tv_test_scratch("absent.hpp"))), "absent.hpp");
    ASSERT_TEXT(digest(tv_read_traits(reader, tv_test_file("ok.hpp", TRAIT("A", "1")))), "A 1");
}

/* Pieces of the fixtures are cut out, doubled and moved. */
Test(files, mangled_headers_never_crash)
{
    const char *texts[] = {tv_test_read(tv_test_source_path("tests/data/reader/language.hpp")),
                           tv_test_read(tv_test_source_path("tests/data/reader/ops.hpp"))};
    const char *path = tv_test_file("case.hpp", "");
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
            cr_assert(t->state == TV_TRAIT_READ ? t->ref.layout != NULL : *t->reason,
                      "seed %" PRIu64, seed);
            read += t->state == TV_TRAIT_READ;
        }
        tv_ctx_free(cx);
    }
    cr_assert_gt(read, 0);
}
