/* What is worked out about an op from its source: its spaces, its fingerprint and its probe. */
#include "reader/reader.h"
#include "tests/support/support.h"
#include "verify/probe/program.h"

#include <stdlib.h>

#define REGISTERS "using SRegisters = uint32_t[1]; using DRegisters = uint32_t[1];\n"
#define COPY "static void copy(uint32_t const& src, uint32_t& dst)"
#define OP(name, body) "struct " name " { " REGISTERS COPY " {\n" body "\n} };\n"
#define TRAIT(name)                                                             \
    "template <> struct Copy_Traits<" name "> { using ThrID = Layout<_1>;\n"    \
    "  using SrcLayout = Layout<Shape<_1,_32>>; using DstLayout = SrcLayout;\n" \
    "  using RefLayout = SrcLayout; };\n"

/* `paths` and `defines` may hold several, separated by spaces. */
static tv_probed_ops prepare(const char *paths, const char *defines, const char *space)
{
    tv_ctx *cx = tv_test_ctx();
    tv_reader *reader =
        tv_reader_new(cx, &(tv_reader_options){.defines = defines ? tv_test_split(defines, ' ')
                                                                  : (tv_strings){0}});
    tv_probe_options options = {reader, {&space, space != NULL}};
    tv_strings files = tv_test_split(paths, ' ');
    tv_traits all = {0};
    for (size_t i = 0; i < files.count; i++) {
        tv_traits traits = tv_read_traits(reader, files.at[i]);
        for (size_t k = 0; k < traits.count; k++)
            TV_PUSH(cx, &all, traits.at[k]);
    }
    tv_probed_ops ops = tv_prepare_ops(cx, &options, all.at, all.count);
    ASSERT_OK(cx);
    cr_assert(ops.count && ops.at[0].source.header, "%s", paths);
    return ops;
}

/* --- Fingerprints --- */

static const char helpers[] =
    "#ifndef HELPERS\n#define HELPERS\n"
    "#define INNER 3\n#define OUTER (INNER + 1)\n"
    "constexpr int unused = 11, step = 5;\n"
    "enum Lane { first = 20, second };\n"
    "struct Mask { unsigned bits; unsigned flip() const; };\n"
    "inline unsigned Mask::flip() const { return bits ^ 21; }\n"
    "inline Mask operator+(Mask a, Mask b) { return {a.bits | b.bits | 22}; }\n"
    "namespace detail { inline unsigned deep(unsigned x) { return x >> 6; } }\n"
    "template <class T> T helper(T x) { return detail::deep(x) + step; }\n"
    "template <> inline char helper<char>(char x) { return 23; }\n"
    "inline unsigned passed(unsigned x) { return x + 24; }\n"
    "inline unsigned unrelated(unsigned x) { return x + 7; }\n"
    "#if MODE == 1\ninline int chosen() { return 25; }\n#else\ninline int chosen() { return 26; "
    "}\n#endif\n"
    "#endif\n";

static const char header[] =
    "#pragma once\n#include \"helpers.h\"\n#define PICKED \"picked.h\"\n#include PICKED\n"
    "namespace cute {\n"
    "#define LATE 30\n"
    "struct Base { static int inherited() { return 27; } };\n"
    "struct Op : Base { " REGISTERS COPY " { // a comment\n"
    "#if __CUDA_ARCH__ >= 800\n"
    "  dst = helper(src) + OUTER + second + (Mask{1} + Mask{2}).flip() + chosen() + LATE;\n"
    "  dst += apply(passed) + inherited() + picked() + FROM_FLAG;\n"
    "#include \"inserted.inc\"\n"
    "#else\n  dst = 8;\n#endif\n} };\n"
    "#undef LATE\n#define LATE 31\n" OP("Sibling", "dst = src + 9;") TRAIT("Op") "}\n";

static const char *replaced(const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);
    return at ? tv_format(tv_test_ctx(), "%.*s%s%s", (int)(at - text), text, to, at + strlen(from))
              : text;
}

static uint64_t fingerprint_after(const char *folder, const char *from, const char *to)
{
    const char *const files[][2] = {{"helpers.h", helpers},
                                    {"picked.h", "inline int picked() { return 28; }"},
                                    {"inserted.inc", "dst ^= 29;"},
                                    {"op.hpp", header}};
    const char *path = NULL;
    for (size_t i = 0; i < TV_COUNT(files); i++)
        path = tv_test_file(tv_format(tv_test_ctx(), "%s/%s", folder, files[i][0]),
                            replaced(files[i][1], from, to));
    return prepare(path, replaced("FROM_FLAG=12 MODE=1 IDLE=13", from, to), NULL).at[0].fingerprint;
}

Test(fingerprint, is_that_of_release_0_1_0_where_an_if_splits_a_declaration)
{
    static const struct {
        const char *code;
        uint64_t fingerprint;
    } cases[] = {
        {"int f(int x) {\n#if A\n return 1; }\n#else\n return 2; }\n#endif\n", 0xdcf836d56e4cd08b},
        {"int f(int x\n#if A\n, int y = 0) {\n#else\n) {\n#endif\n return x; }\n",
         0x5c2d5cc183e8219c},
        {"const int f[] = {1,\n#if A\n 2};\n#else\n 3};\n#endif\n", 0x1dbb52582929b6af},
        {"namespace\n#if A\n a\n#endif\n{ int f(int); int g(int); }\n", 0x5637894edd9d2514},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *text = tv_format(
            tv_test_ctx(), "namespace n {\n%s" OP("Op", "f;") TRAIT("Op") "}\n", cases[i].code);
        cr_expect_eq(prepare(tv_test_file("op.hpp", text), NULL, NULL).at[0].fingerprint,
                     cases[i].fingerprint, "%s", cases[i].code);
    }
}

/* The hash is the one that release 0.1.0 wrote for this text, against the mock driver. */
Test(fingerprint, of_release_0_1_0_is_fresh_for_code_from_a_web_page)
{
    const char *recording = tv_test_file(
        "page.rec", "tvcheck recording 1\nop Move\nsource 8f93d6ce773f8b6e\ncard Mock\n"
                    "driver none\nshape 1 threads, 32 bits to 32\nT0 = T0[0..31]\nend\n");
    static const char format[] =
        "struct Tag {\n|\n|\n%s};\n"
        "struct Move { using SRegisters = unsigned[1]; using DRegisters = unsigned[1];\n"
        "  static void copy(unsigned const& src, unsigned& dst) {\n"
        "    static_assert(sizeof(Tag)); dst = src; } };\n" TRAIT("Move");
    const char *same = tv_test_file("same.hpp", tv_format(tv_test_ctx(), format, ""));
    const char *changed = tv_test_file("changed.hpp", tv_format(tv_test_ctx(), format, "int x;"));
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--replay", recording, same), 0), "recorded evidence");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", "--replay", recording, changed), 3), "is stale");
}

Test(fingerprint, changes_with_whatever_the_op_uses)
{
    static const char *const edits[][2] = {
        {"helper(src)", "helper(~src)"},
        {"dst = 8", "dst = 80"},
        {">= 800", ">= 900"},
        {"INNER 3", "INNER 4"},
        {"step = 5", "step = 50"},
        {"x >> 6", "x << 6"},
        {"first = 20", "first = 2"},
        {"^ 21", "^ 2"},
        {"| 22", "| 2"},
        {"return 23", "return 2"},
        {"x + 24", "x + 2"},
        {"return 25", "return 2"},
        {"MODE == 1", "MODE == 2"},
        {"return 27", "return 2"},
        {"return 28", "return 2"},
        {"^= 29", "^= 2"},
        {"LATE 30", "LATE 3"},
        {"FLAG=12", "FLAG=1"},
        {"MODE=1", "MODE=2"},
        {"OUTER (INNER + 1)", "OUTER(INNER + 1)"},
        {"namespace detail", "namespace other"},
        {"25; }\n#else\ninline int chosen() { return 26",
         "26; }\n#else\ninline int chosen() { return 25"},
        {"#define LATE 30\n", "#define LATE 30\n#undef LATE\n#define LATE 31\n"},
        {"Layout<_1>", "Layout<_64>"},
    };
    uint64_t original = fingerprint_after("a", "", "");
    for (size_t i = 0; i < TV_COUNT(edits); i++)
        cr_assert_neq(fingerprint_after("a", edits[i][0], edits[i][1]), original, "%s",
                      edits[i][0]);
}

Test(fingerprint, ignores_all_else)
{
    static const char *const edits[][2] = {
        {"// a comment", "/* another */"},
        {"dst = 8;", "dst\n=8 ;"},
        {"x + 7", "x + 70"},
        {"src + 9", "src + 90"},
        {"IDLE=13", "IDLE=1"},
        {"Shape<_1,_32>", "Shape<_1,_16>"},
        {"#pragma once\n", "#pragma once\r\n\r\n"},
    };
    uint64_t original = fingerprint_after("a", "", "");
    for (size_t i = 0; i < TV_COUNT(edits); i++)
        cr_assert_eq(fingerprint_after("b", edits[i][0], edits[i][1]), original, "%s", edits[i][0]);
}

Test(fingerprint, follows_names_that_a_macro_pastes)
{
    const char *text = "#define PICK(n) shift_##n\nint shift_1(int x) { return x << 4; }\n" OP(
        "Op", "dst = PICK(1)(src);") TRAIT("Op");
    uint64_t original = prepare(tv_test_file("op.hpp", text), NULL, NULL).at[0].fingerprint;
    const char *edited = tv_test_file("op.hpp", replaced(text, "<< 4", "<< 5"));
    cr_assert_neq(prepare(edited, NULL, NULL).at[0].fingerprint, original);
}

Test(fingerprint, follows_what_is_hard_to_see)
{
#define USING(value) OP("Op", "dst = src >> " value ";")
#define SETS(file) "#include \"" file ".h\"\n"
    static const char *const cases[][3] = {
        {"namespace a { namespace by {} }\nconstexpr int by = 11;\n" USING("by"), "11", "12"},
        {"constexpr int (*pick)() = first;\n" USING("pick()"), "first", "second"},
        {"template <int N, bool = N < 2> struct By { enum { n = 11 }; };\n" USING("By<1>::n"), "11",
         "12"},
        {"template <int N, If<N < 2> = 0> void f() {}\nconstexpr int by = 11;\n" USING("by"), "11",
         "12"},
        {"#pragma pack(4)\nstruct Two { char c; int i; };\n" USING("sizeof(Two)"), "(4)", "(1)"},
        {SETS("one") "#pragma push_macro(\"BY\")\n" SETS(
             "two") "//#pragma pop_macro(\"BY\")\n" USING("BY"),
         "//", ""},
        {SETS("one") SETS("two") USING("BY"), SETS("one") SETS("two"), SETS("two") SETS("one")},
        {"//" SETS("one") USING("BY") SETS("one"), "//", ""},
    };
    tv_test_file("one.h", "#undef BY\n#define BY 1\n");
    tv_test_file("two.h", "#undef BY\n#define BY 2\n");
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *text = tv_format(tv_test_ctx(), "%s" TRAIT("Op"), cases[i][0]);
        uint64_t original = prepare(tv_test_file("op.hpp", text), NULL, NULL).at[0].fingerprint;
        const char *edited = tv_test_file("op.hpp", replaced(text, cases[i][1], cases[i][2]));
        cr_expect_neq(prepare(edited, NULL, NULL).at[0].fingerprint, original, "%s", cases[i][0]);
    }
}

/* The number is what release 0.1.0 wrote. Each line is cut or filed in a way of its own. */
Test(fingerprint, is_that_of_a_version_1_recording)
{
    const char *text =
        "#define MAKE(n) int n() { return 1; }\n#define HINT(x)\n"
        "MAKE(first) MAKE(second) int third;\n"
        "namespace a::b { HINT(1) }\n"
        "inline namespace v1 { extern \"C\" { typedef struct { int x; } pair_t, *pair_p; } }\n"
        "UNKNOWN namespace c { int inside; } int after;\n"
        "template <int N, If<sizeof(N) < 2> = 0> void f() {} int swallowed;\n"
        "enum { low,\n#define low 0\n high };\n"
        "#if X\nint g(int a,\n#else\nint g(long a,\n#endif\n int b = {}) { return 2; }\n"
        "#ifdef Y\nstruct Two : pair_t {\n#else\nstruct Two {\n#endif\n int y; } two;\n"
        "Two operator-(Two) { pair_t p; }\n" OP(
            "Op", "dst = first() + second() + third + inside + after + swallowed + low + high +\n"
                  "g(1) + a::b::c + pair_p() + (-two).y;") TRAIT("Op") "#if 1\nHINT(2)\n#endif\n";
    cr_assert_eq(prepare(tv_test_file("op.hpp", text), NULL, NULL).at[0].fingerprint,
                 UINT64_C(0xc22c27d316ccb91a));
}

Test(fingerprint, takes_includes_from_beside_a_link)
{
    tv_test_file("store/op.hpp", "#include \"value.h\"\n" OP("Op", "dst = VALUE;") TRAIT("Op"));
    tv_test_file("store/value.h", "#define VALUE 1\n");
    tv_test_file("tree/value.h", "#define VALUE 2\n");
    const char *link = tv_test_scratch("tree/op.hpp");
    ASSERT_EXIT(tv_test_shell("ln -s ../store/op.hpp '%s'", link), 0);
    uint64_t original = prepare(link, NULL, NULL).at[0].fingerprint;
    tv_test_file("tree/value.h", "#define VALUE 3\n");
    cr_assert_neq(prepare(link, NULL, NULL).at[0].fingerprint, original);
}

/* --- Spaces --- */

#define LOADS_BOTH "asm(\"ld.shared.b32 %0, [%1];\"); asm(\"{\\nld.global.b32 %0, [%1];}\");"

static const tv_probed_op *op_with(const char *body, const char *space)
{
    const char *text = tv_format(
        tv_test_ctx(),
        "void fetch(void const* p) { asm(\"ldmatrix.sync.aligned.x1.m8n8.b16 {%%0}, [%%1];\"); "
        "}\n" OP("Store", "asm(\"st.shared.b32 [%%0], %%1;\");") OP("Op", "%s") TRAIT("Op"),
        body);
    return prepare(tv_test_file("op.hpp", text), NULL, space).at;
}

Test(spaces, come_from_the_body_and_what_it_calls)
{
    static const struct {
        const char *body;
        tv_space from, to;
    } cases[] = {
        {"dst = __shfl_xor_sync(~0u, src, 1);", TV_REGISTERS, TV_REGISTERS},
        {"fetch(&src); dst = 1;", TV_SHARED, TV_REGISTERS},
        {"using Next = Store; Next::copy(~src, dst);", TV_REGISTERS, TV_SHARED},
        {"dst = ~__ldg(&src);", TV_GLOBAL, TV_REGISTERS},
        {"asm(\"@p red.global.add.f32 [%0], %1;\");", TV_REGISTERS, TV_GLOBAL},
        {"f(); asm(\"cp.async.ca.shared.global [%0], [%1], 4;\");", TV_GLOBAL, TV_SHARED},
        {"cast_smem_ptr_to_uint(&src);" LOADS_BOTH, TV_SHARED, TV_REGISTERS},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_probed_op *s = op_with(cases[i].body, NULL);
        cr_assert(s->probe.from == cases[i].from && s->probe.to == cases[i].to && !s->failure &&
                      !s->unsupported,
                  "%s: from %s to %s", cases[i].body, tv_space_name(s->probe.from),
                  tv_space_name(s->probe.to));
    }
}

Test(spaces, an_unclear_one_asks_for_the_override)
{
    ASSERT_HAS(op_with(LOADS_BOTH, "Other=shared,shared")->failure, "--space 'Op=SRC,DST'");
    const tv_probed_op *s = op_with(LOADS_BOTH, "O*=global,shared");
    cr_assert(!s->failure && s->probe.from == TV_GLOBAL && s->probe.to == TV_SHARED);
}

Test(spaces, tma_and_tensor_memory_are_not_probed)
{
    ASSERT_HAS(op_with("asm(\"cp.async.bulk.tensor.1d [%0];\");", NULL)->unsupported, "TMA");
    ASSERT_HAS(op_with("asm(\"tcgen05.ld.sync.aligned [%0];\");", NULL)->unsupported,
               "tensor memory");
}

Test(spaces, a_malformed_override_is_an_error)
{
    tv_test_run run = TVCHECK("verify", "--gpu", "--space", "Op=shared");
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "--space takes OP=SRC,DST");
}

/* --- Compiling, which needs NVRTC but no GPU --- */

static tv_probed_op *built(const char *paths, const char *defines)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_needs_nvrtc();
    tv_probed_ops ops = prepare(paths, defines, NULL);
    tv_build_probes(
        cx, &(tv_executor){.arch = 90, .ptx_for = strstr(defines, "PTX") ? "sm_90a" : NULL}, ops);
    ASSERT_OK(cx);
    return ops.at;
}

static const char *ptx_of(const tv_probed_op *s)
{
    cr_assert(s->probe.image.length, "%s", s->failure ? s->failure : s->unsupported);
    return s->probe.image.at;
}

static int cached_files(void)
{
    return (int)strtol(tv_test_shell("ls '%s' | wc -l", tv_test_scratch("cache")).out, NULL, 10);
}

#define PRELUDE                                                   \
    "struct _1; struct _32; template <class...> struct Layout;\n" \
    "template <class...> struct Shape; template <class> struct Copy_Traits;\n"

Test(building, an_op_that_does_not_compile_leaves_the_others)
{
    static const char *const ops[][2] = {
        {"Misspelt", "dst = undefined_name;"},
        {"Indirect", "dst = broken();"},
        {"Assembly", "asm volatile(\"no_opcode.b32 %0;\" : \"=r\"(dst));"},
        {"Unlinked", "dst = elsewhere();"},
        {"Sound", "dst = std::uint32_t(~src);"},
    };
    tv_text defined = {.cx = tv_test_ctx()}, traits = defined;
    tv_put(&defined, "#pragma once\n#include <cstdint>\n#include <vector>\n"
                     "std::vector<int> host_only();\n__device__ int elsewhere();\n"
                     "int broken() { return undefined_helper; }\n");
    tv_put(&traits, "#include \"ops.hpp\"\n");
    for (size_t i = 0; i < TV_COUNT(ops); i++) {
        tv_printf(&defined, OP("%s", "%s"), ops[i][0], ops[i][1]);
        tv_printf(&traits, TRAIT("%s"), ops[i][0]);
    }
    tv_put(&defined, "struct Signature { " REGISTERS "static void copy(int) {} };\n");
    tv_put(&traits, TRAIT("Signature"));
    tv_test_file("ops.hpp", tv_string(&defined));
    const tv_probed_op *s = built(tv_test_file("traits.hpp", tv_string(&traits)), "A");
    ASSERT_HAS(s[0].failure, "ops.hpp:9: identifier \"undefined_name\" is undefined");
    ASSERT_HAS(s[1].failure, "what it uses does not compile");
    ASSERT_HAS(s[2].failure, "no_opcode");
    ASSERT_HAS(s[3].failure, "elsewhere");
    cr_assert(!s[4].failure && s[4].probe.image.length);
    ASSERT_HAS(s[5].failure, "too many arguments");
}

Test(building, the_reason_is_the_first_cause)
{
    const char *text = PRELUDE "struct Op { " REGISTERS "MISSING " COPY " {} };\n" TRAIT("Op");
    ASSERT_HAS(built(tv_test_file("a.hpp", text), "A")->failure, "a.hpp:4: ");
    text = "#include <far/away.hpp>\n" OP("Op", "dst = ~src;") TRAIT("Op");
    ASSERT_HAS(built(tv_test_file("b.hpp", text), "A")->failure,
               "away.hpp\"; add its folder with -I");
}

Test(building, headers_share_a_unit_unless_they_clash)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_file("prelude.hpp", "#pragma once\n" PRELUDE);
#define HEADER(guard, name, value)                              \
    "#include <prelude.hpp>\n#ifndef " guard "\n#define " guard \
    "\n" OP(name, "dst = src ^ " value ";") TRAIT(name) "#endif\n"
    const tv_probed_op *s =
        built(tv_format(cx, "%s %s %s", tv_test_file("old/op.hpp", HEADER("OP", "Op", "1111")),
                        tv_test_file("other/op.hpp", HEADER("OTHER", "Other", "2222")),
                        tv_test_file("new/op.hpp", HEADER("OP", "Op", "3333"))),
              "PTX");
    cr_assert_eq(ptx_of(&s[0]), ptx_of(&s[1]));
    ASSERT_HAS(ptx_of(&s[0]), "1111");
    ASSERT_HAS(ptx_of(&s[2]), "3333");
    ASSERT_LACKS(ptx_of(&s[2]), "1111");
    cr_assert_eq(cached_files(), 2);
}

Test(building, the_cache_goes_by_content)
{
    const char *path = tv_test_file("op.hpp", PRELUDE "#include \"value.h\"\n" OP(
                                                  "Op", "dst = src ^ (VALUE + MORE);") TRAIT("Op"));
    tv_test_file("value.h", "#define VALUE 1000\n");
    ASSERT_HAS(ptx_of(built(path, "PTX MORE=111")), "1111");
    const char *listing = tv_test_shell("ls -i '%s'", tv_test_scratch("cache")).out;
    ASSERT_HAS(ptx_of(built(path, "PTX MORE=111")), "1111");
    ASSERT_TEXT(tv_test_shell("ls -i '%s'", tv_test_scratch("cache")).out, listing);

    tv_test_shell("sed -i s/1111/9999/ '%s'/*", tv_test_scratch("cache"));
    ASSERT_HAS(ptx_of(built(path, "PTX MORE=111")), "1111");
    ASSERT_HAS(ptx_of(built(path, "PTX MORE=222")), "1222");
    tv_test_file("value.h", "#define VALUE 2000\n");
    ASSERT_HAS(ptx_of(built(path, "PTX MORE=222")), "2222");
    cr_assert_eq(cached_files(), 3);
}

Test(building, a_file_that_only_has_include_names_counts_too)
{
    const char *path =
        tv_test_file("op.hpp", PRELUDE
                     "#if __has_include(\"fast.h\")\n#define KEY 2222\n#else\n#define KEY 1111\n"
                     "#endif\n" OP("Op", "dst = src ^ KEY;") TRAIT("Op"));
    const tv_probed_op *without = built(path, "PTX");
    tv_test_file("fast.h", "");
    const tv_probed_op *with = built(path, "PTX");
    ASSERT_HAS(ptx_of(without), "1111");
    ASSERT_HAS(ptx_of(with), "2222");
    cr_assert_neq(with->fingerprint, without->fingerprint);
}

/* --- Evidence --- */

Test(evidence, follows_thr_id_and_refuses_what_computes)
{
    tv_ctx *cx = tv_test_ctx();
    tv_placement *pair = tv_transfer_new(cx, 2, 1, 1);
    pair->dst.locations[0] = 1;
    pair->dst.locations[1] = 0;
    tv_trait trait = {
        .thr_id.layout = tv_layout_of(
            cx, (tv_mode[]){{tv_int_of(2), tv_int_of(16)}, {tv_int_of(2), tv_int_of(1)}}, 2)};
    tv_probed_op s = {.trait = &trait};
    const tv_placement *own = tv_evidence_for_trait(cx, &s, (tv_observation){pair}).placement;
    cr_assert(own->threads == 4 && own->dst.locations[0] == 2 && own->dst.locations[3] == 1);

    trait.thr_id.layout = tv_leaf64(cx, 2, 2);
    ASSERT_HAS(tv_evidence_for_trait(cx, &s, (tv_observation){pair}).reason, "ThrID does not name");
    trait.thr_id.layout = tv_leaf64(cx, 1, 0);
    cr_assert_eq(tv_evidence_for_trait(cx, &s, (tv_observation){pair}).placement->threads, 2);
    pair->dst.locations[1] = TV_COMPUTED;
    ASSERT_HAS(tv_evidence_for_trait(cx, &s, (tv_observation){pair}).reason, "not a pure move");
    pair->dst.locations[0] = pair->dst.locations[1] = TV_UNWRITTEN;
    ASSERT_HAS(tv_evidence_for_trait(cx, &s, (tv_observation){pair}).reason, "wrote nothing");
}
