/* Op bodies that the reader follows with no compiler, and seeded mutants of them. The emulator runs
 * what NVRTC makes of the same text, so it is a witness that shares no C++ front end. */
#include "reader/reader.h"
#include "tests/support/support.h"
#include "verify/probe/emulation.h"
#include "verify/traits/judge.h"

#include <stdlib.h>

/* --- Ops --- */

#define LOAD_2 "ldmatrix.sync.aligned.x2.m8n8.shared.b16"
#define LOAD_INTO(a, b)                                                             \
    "asm volatile(\"" LOAD_2 " {%0, %1}, [%2];\" : \"=r\"(" a "), \"=r\"(" b ") : " \
    "\"r\"(at(&s)));\n"

static const char helpers[] =
    "namespace cute {\n"
    "DEVICE uint32_t at(void const* p) { return uint32_t(__cvta_generic_to_shared(p)); }\n"
    "DEVICE void load(uint128_t const& s, uint32_t& a, uint32_t& b) {\n" LOAD_INTO(
        "a",
        "b") "}\n"
             "DEVICE void load(uint128_t const& s, uint32_t (&r)[2]) { load(s, r[0], r[1]); }\n"
             "template <class T> DEVICE void exchange(T& a, T& b) { T t = a; a = b; b = t; }\n"
             "template <int N> DEVICE uint32_t rotated(uint32_t x) { return x << N | x >> (32 - "
             "N); }\n"
             "template <> DEVICE uint32_t rotated<0>(uint32_t x) { return x; }\n"
             "template <class... R> DEVICE void forward(uint128_t const& s, R&... r) { load(s, "
             "r...); }\n"
             "template <int N> DEVICE uint32_t& last(uint32_t (&r)[N]) { return r[N - 1]; }\n"
             "constexpr uint32_t high_half = 0xFFFF0000;\n"
             "}\n";

typedef struct {
    const char *registers, *parameters, *layouts;
} interface;

#define WARP_LAYOUTS(src, dst, ref)                                                \
    "using ThrID = Layout<_32>; using SrcLayout = " src "; using DstLayout = " dst \
    "; using RefLayout = " ref ";"
#define ROWS "Layout<Shape<Shape<_16,_2>,_128>,Stride<Stride<_128,_0>,_1>>"
#define FRAGMENTS "Layout<Shape<_32,Shape<_32,_2>>,Stride<_32,Stride<_1,_1024>>>"
#define IN_ORDER                                                           \
    "using ThrID = Layout<_1>; using SrcLayout = Layout<Shape<_1,_128>>; " \
    "using DstLayout = SrcLayout; using RefLayout = SrcLayout;"

static const interface loads_matrices = {
    "using SRegisters = uint128_t[1]; using DRegisters = uint32_t[2];",
    "uint128_t const& s, uint32_t& d0, uint32_t& d1", WARP_LAYOUTS(ROWS, FRAGMENTS, "DstLayout")};
static const interface stores_matrices = {
    "using SRegisters = uint32_t[2]; using DRegisters = uint128_t[1];",
    "uint32_t const& d0, uint32_t const& d1, uint128_t& smem",
    WARP_LAYOUTS(FRAGMENTS, ROWS, "SrcLayout")};
static const interface loads_vector = {
    "using SRegisters = uint128_t[1]; using DRegisters = uint32_t[4];",
    "uint128_t const& gmem, uint32_t& d0, uint32_t& d1, uint32_t& d2, uint32_t& d3", IN_ORDER};
static const interface copies_async = {
    "using SRegisters = uint128_t[1]; using DRegisters = uint128_t[1];",
    "uint128_t const& gmem, uint128_t& smem", IN_ORDER};

typedef struct {
    const interface *interface;
    const char *body; /* a statement on each line */
} op;

/* Each is right. */
static const op ops[] = {
    {&loads_matrices, LOAD_INTO("d0", "d1")},
    {&loads_matrices, "uint32_t t0, t1;\n" LOAD_INTO("t1", "t0") "d0 = t1;\nd1 = t0;\n"},
    {&loads_matrices, "uint32_t r[2] = {};\nload(s, r);\nd1 = last(r);\nd0 = *r;\n"},
    {&loads_matrices, "forward(s, d1, d0);\nexchange(d0, d1);\n"},
    {&loads_matrices,
     "load(s, d0, d1);\nd0 = rotated<8>(d0);\nd0 = rotated<24>(rotated<0>(d0));\n"},
    {&loads_matrices,
     "uint32_t t0, t1;\nload(s, t0, t1);\nuint32_t low = __byte_perm(t0, t1, 0x5410);\n"
     "uint32_t high = __byte_perm(t0, t1, 0x7632);\n"
     "d0 = (low & ~high_half) | high << 16;\nd1 = low >> 16 | (high & high_half);\n"},
    {&loads_matrices, "load(s, d0, d1);\nd1 = __shfl_xor_sync(0xffffffff, d1, 1);\n"
                      "d1 = __shfl_sync(0xffffffff, d1, (threadIdx.x % 32) ^ 1);\n"},
    {&loads_matrices, "uint32_t r[2];\nload(s, r);\nint lane = threadIdx.x & 1;\n"
                      "uint32_t t0 = r[lane], t1 = r[1 - lane];\n"
                      "if (lane == 0) d0 = t0; else d0 = t1;\nd1 = lane ? t0 : t1;\n"},
    {&loads_matrices, "uint2 v;\nload(s, v.x, v.y);\nuchar4& b = reinterpret_cast<uchar4&>(v.x);\n"
                      "uchar4 c{b.x, b.y, b.z, b.w};\nd0 = reinterpret_cast<uint32_t&>(c);\n"
                      "d1 = uint32_t(reinterpret_cast<uint64_t&>(v) >> 32);\n"},
    {&loads_matrices, "uint32_t r[2];\nload(s, r);\nuint32_t* out[2] = {&d0, &d1};\n"
                      "auto put = [&](int i) { *out[i] = r[i]; };\n"
                      "for (int i = 0; i < 2; ++i) put(i);\n"},
    {&stores_matrices, "asm volatile(\"stmatrix.sync.aligned.x2.m8n8.shared.b16 [%0], {%2, %1};\" "
                       ":: \"r\"(at(&smem)), \"r\"(d1), \"r\"(d0));\n"},
    {&loads_vector,
     "asm(\"ld.global.v2.b32 {%0, %1}, [%2 + 8];\" : \"=r\"(d2), \"=r\"(d3) : \"l\"(&gmem));\n"
     "asm(\"ld.global.v2.b32 {%1, %0}, [%2 + 0];\" : \"=r\"(d1), \"=r\"(d0) : \"l\"(&gmem));\n"},
    {&loads_vector, "uint4 v = __ldg(reinterpret_cast<uint4 const*>(&gmem));\nuint64_t wide;\n"
                    "memcpy(&wide, &v.z, 8);\nd0 = v.x, d1 = v.y;\n"
                    "asm(\"mov.b64 {%0, %1}, %2;\" : \"=r\"(d2), \"=r\"(d3) : \"l\"(wide));\n"},
    {&copies_async, "char const* from = (char const*)&gmem;\n"
                    "asm volatile(\"cp.async.ca.shared.global [%0], [%1], 8;\" :: \"r\"(at(&smem) "
                    "+ 8), \"l\"(from + 8));\n"
                    "asm volatile(\"cp.async.ca.shared.global [%0], [%1], %2;\" :: "
                    "\"r\"(at(&smem)), \"l\"(from), \"n\"(8));\n"},
};

static const char *header_of(const op *all, size_t count)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_printf(&out, "%s%s", tv_test_read(tv_test_source_path("tests/data/gpu/prelude.hpp")),
              helpers);
    for (size_t i = 0; i < count; i++) {
        const interface *f = all[i].interface;
        tv_printf(&out,
                  "namespace cute {\nstruct Op%zu {\n%s\nDEVICE static void copy(%s) {\n%s}\n};\n"
                  "template <> struct Copy_Traits<Op%zu> { %s };\n}\n",
                  i, f->registers, f->parameters, all[i].body, i, f->layouts);
    }
    return tv_test_file("ops.hpp", tv_string(&out));
}

/* The results under --require model, on a machine whose NVRTC has none of its functions. */
static json_t *gate(const char *path)
{
    const char *library = tv_test_file("toolkit/lib64/libnvrtc.so", "");
    ASSERT_EXIT(tv_test_shell("echo 'int nothing;' | cc -shared -x c -o '%s' -", library), 0);
    setenv("CUDA_HOME", tv_test_scratch("toolkit"), 1);
    tv_test_run run = TVCHECK("verify", "--require", "model", "--format", "json", path);
    unsetenv("CUDA_HOME");
    return json_object_get(tv_test_json(run.out), "results");
}

static const char *verdict_at(const json_t *results, size_t i)
{
    return json_string_value(json_object_get(json_array_get(results, i), "verdict"));
}

Test(bodies, each_way_to_write_a_copy_is_followed)
{
    tv_test_run run = TVCHECK("verify", "--strict", header_of(ops, TV_COUNT(ops)));
    ASSERT_HAS(OUTPUT_OF(run, 0), tv_format(tv_test_ctx(), "%zu passed (%zu on model evidence)",
                                            TV_COUNT(ops), TV_COUNT(ops)));
}

/* --- Slips --- */

/* Replaces the `nth` occurrence, counting round; NULL if there is none. */
static const char *replaced(const char *text, const char *old, const char *new, size_t nth)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, old)); at++)
        count++;
    if (!count)
        return NULL;
    const char *at = strstr(text, old);
    for (nth %= count; nth; nth--)
        at = strstr(at + 1, old);
    return tv_format(tv_test_ctx(), "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const char *const slips[][2] = {
    {"%0, %1", "%1, %0"},
    {"%1, %0", "%0, %1"},
    {"%2, %1", "%1, %1"},
    {"d0", "d1"},
    {"d1", "d0"},
    {"d2", "d3"},
    {"t0", "t1"},
    {"t1", "t0"},
    {".x2", ".x2.trans"},
    {".x2", ".x4"},
    {".aligned", ""},
    {".v2.b32", ".v2.b16"},
    {".ca", ".cg"},
    {"[%2]", "[%2 + 16]"},
    {"[%0]", "[%0 + 4]"},
    {"+ 8", "+ 4"},
    {"+ 8", "+ 16"},
    {"+ 0", "+ 8"},
    {", 8;", ", 4;"},
    {", 8;", ", 8, 4;"},
    {"0x5410", "0x5401"},
    {"0x7632", "0x3276"},
    {"16", "8"},
    {"<8>", "<16>"},
    {"^ 1", "^ 2"},
    {"% 32", "% 16"},
    {"& 1", "& 0"},
    {"== 0", "!= 0"},
    {".y", ".x"},
    {".z", ".y"},
    {"i < 2", "i < 1"},
    {"uint32_t t0", "int16_t t0"},
    {"~high_half", "high_half"},
    {">> 32", ">> 24"},
};

/* One slip, or one statement that declares nothing is dropped. */
static const char *mutated(tv_random *random, const char *body)
{
    for (;;) {
        size_t nth = (size_t)tv_random_in(random, 0, 59);
        const char *const *slip = TV_RANDOM_OF(random, slips);
        tv_strings lines = tv_test_split(body, '\n');
        const char *line = lines.at[nth % (lines.count - 1)];
        bool declares = tv_starts_with(line, "u") || tv_starts_with(line, "int") ||
                        tv_starts_with(line, "auto") || tv_starts_with(line, "char");
        const char *mutant = !tv_random_one_in(random, 40) ? replaced(body, slip[0], slip[1], nth)
                             : declares                    ? NULL
                                                           : replaced(body, line, "", 0);
        if (mutant)
            return mutant;
    }
}

/* The result on one witness alone. */
static tv_result *judged(const tv_trait *trait, const tv_observation *emulated)
{
    tv_ctx *cx = tv_test_ctx();
    tv_trait own = *trait;
    tv_observation seen[TV_EVIDENCES] = {0};
    if (emulated) {
        seen[TV_BY_EMULATOR] = *emulated;
        own.op.basis = TV_BASIS_NONE;
        own.op.lowered = NULL;
        own.op.invalid = NULL;
    }
    tv_result *result = tv_result_of_trait(cx, tv_duplicate(cx, &own, sizeof own));
    tv_judge_trait(cx, result, seen);
    ASSERT_OK(cx);
    return result;
}

Test(bodies, the_reader_judges_mutants_as_the_emulator_does)
{
    tv_test_needs_nvrtc();
    tv_ctx *cx = tv_test_ctx();
    tv_random random = {14};
    TV_LIST(op) all = {0};
    for (size_t i = 0; i < TV_COUNT(ops) * (1 + tv_test_rounds(5)); i++) {
        op o = ops[i % TV_COUNT(ops)];
        TV_PUSH(cx, &all, (op){o.interface, i < TV_COUNT(ops) ? o.body : mutated(&random, o.body)});
    }
    const char *path = header_of(all.at, all.count);
    tv_reader *reader = tv_reader_new(cx, &(tv_reader_options){0});
    tv_traits traits = tv_read_traits(reader, path);
    tv_probed_ops probed = tv_prepare_ops(cx, &(tv_probe_options){reader}, traits.at, traits.count);
    tv_observation *seen = TV_ARRAY(cx, tv_observation, probed.count);
    tv_emulate(cx, probed, NULL, seen);
    ASSERT_OK(cx);
    cr_assert_eq(probed.count, all.count);

    const json_t *gated = gate(path);
    size_t refuted = 0, right = 0;
    for (size_t i = 0; i < all.count; i++) {
        tv_observation emulated = tv_evidence_for_trait(cx, &probed.at[i], seen[i]);
        const tv_result *own = judged(traits.at[i], NULL),
                        *theirs = judged(traits.at[i], &emulated);
        bool is_right = theirs->outcome == TV_RESULT_PASS;
        bool assembles = !tv_has_fired(own, TV_RULE_INVALID_OP);
        if (own->evidence[TV_BY_MODEL])
            cr_expect(assembles ? own->outcome == theirs->outcome : !is_right,
                      "%s on the model, but %s: %s\n%s", tv_outcome_name(own->outcome),
                      tv_outcome_name(theirs->outcome), theirs->reason, all.at[i].body);
        cr_expect_eq(tv_equal(verdict_at(gated, i), "pass"), is_right, "%s\n%s",
                     verdict_at(gated, i), all.at[i].body);
        refuted += own->outcome == TV_RESULT_FAIL;
        right += is_right;
    }
    cr_log_info("of %zu ops, %zu are right and the reader refutes %zu", all.count, right, refuted);
    cr_expect(right >= TV_COUNT(ops) && 2 * refuted > all.count - right);
}

/* --- Bodies that are not followed, or that are refuted --- */

Test(bodies, what_is_not_followed_is_unproven_with_the_reason)
{
    static const char *const cases[][2] = {
        {"", "does nothing"},
        {"unknown(s, d0, d1);\n", "calls `unknown`"},
        {"load(s, d0, d1);\nd0 = float(d0);\n", "converts"},
        {"load(s, d0, d1);\nd0 += d1;\n", "not a pure move"},
        {"load(s, d0, d1);\nd0 ^= d0 & d1 & d0 >> 1 & d1 >> 1 & d0 >> 2;\n", "not a pure move"},
        {"load(s, d0, d1);\nd0 = __shfl_sync(~0u, d0, d1);\n", "not a pure move"},
        {"load(s, d0, d1);\nif (d0 == 0x7fc00000) d0 = 0;\n", "compares the data"},
        {"load(s, d0, d1);\nif (threadIdx.x) return;\nd0 = d1;\n", "`return` under a condition"},
        {"load(s, d0, d1);\nwhile (d0) d0 >>= 1;\n", "condition is not constant"},
        {"load(s, d0, d1);\nfor (;;) {}\n", "limit"},
        {"copy(s, d0, d1);\n", "nests too deep"},
        {"uint32_t t0;\nload(s, d0, d1);\nd0 = t0;\n", "undefined data"},
        {"load(s, d0, (&d0)[1]);\n", "reaches outside"},
        {"using other::load;\nload(s, d0, d1);\n", "is not followed"},
        {"load(s, d0, d1);\nd1 = __shfl_xor_sync(~0u, d1, threadIdx.x / 32);\n", "second warp"},
        {"load(s, d0, d1);\n#if __CUDA_ARCH__ >= 900\nexchange(d0, d1);\n#endif\n", "disagree"},
        {"#if defined(__CUDA_ARCH__) && (MISSPELT > 1)\nload(s, d0, d1);\n#endif\n",
         "behind MISSPELT"},
        {"#ifndef MISSPELT\n__trap();\n#else\nload(s, d0, d1);\n#endif\n", "behind MISSPELT"},
        {"asm(\"" LOAD_2
         " {%0, %1}, [%2];\" : \"=r\"(d0), \"=r\"(d1) : \"r\"(uint32_t(uint64_t(&s))));\n",
         "in no variable"},
        {"asm(\"" LOAD_2
         " {%0, %1}, [%2];\" : \"=r\"(d0), \"=r\"(d1) : \"r\"(*(uint32_t const*)&s));\n",
         "in no variable"},
    };
    op all[TV_COUNT(cases)];
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        all[i] = (op){&loads_matrices, cases[i][0]};
    const json_t *results = gate(header_of(all, TV_COUNT(all)));
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        ASSERT_TEXT(verdict_at(results, i), "undecided");
        ASSERT_HAS(json_string_value(json_object_get(json_array_get(results, i), "reason")),
                   cases[i][1]);
    }
}

Test(bodies, more_evidence_keeps_a_refutation_and_names_the_model_that_it_relied_on)
{
    tv_test_needs_nvrtc();
    const op all[] = {
        {&copies_async,
         "asm(\"cp.async.ca.shared.global [%0], [%1], 8;\" :: \"r\"(at(&smem)), \"l\"(&gmem));\n"},
        {&loads_matrices, "uint32_t lost;\nload(s, d0, lost);\n"},
    };
    const char *out = OUTPUT_OF(TVCHECK("verify", "--emulate", header_of(all, TV_COUNT(all))), 1);
    ASSERT_HAS(out, "error: Op0: cp.async.ca.b64 reads 1 x 64");
    ASSERT_HAS(out, "error: Op1: the op leaves 1024 of 2048 declared bits unwritten");
    ASSERT_HAS(out, "the emulator relied on the model of ldmatrix.x2");
}

Test(bodies, on_sm_75_every_lane_needs_a_valid_address)
{
    tv_test_needs_nvrtc();
    const op wild = {&loads_matrices,
                     "uint32_t row = threadIdx.x % 32 < 16 ? at(&s) : 0xdeadbee0;\n"
                     "asm(\"" LOAD_2
                     " {%0, %1}, [%2];\" : \"=r\"(d0), \"=r\"(d1) : \"r\"(row));\n"};
    const char *path = header_of(&wild, 1);
    ASSERT_EXIT(TVCHECK("verify", "--arch", "sm_80", "--space", "*=shared,registers", path), 0);
    ASSERT_HAS(
        OUTPUT_OF(TVCHECK("verify", "--arch", "sm_75", "--space", "*=shared,registers", path), 1),
        "[out-of-bounds]");
}

/* --- Tensor memory --- */

#define TENSOR(direction, count, operands) \
    "asm volatile(\"tcgen05." direction ".sync.aligned.32x32b.x" count ".b32 " operands ");\n"
#define BLOCK "Layout<Shape<_32,_2048>,Stride<_0,_1>>"
#define HELD "Layout<Shape<_32,_64>,Stride<_64,_1>>"
#define CELLS "using ValID = Layout<Shape<_64,_32>,Stride<_1,Int<2097152>>>;"

Test(bodies, tensor_memory_is_followed_through_its_model)
{
    static const interface load = {
        "using SRegisters = uint32_t[1]; using DRegisters = uint32_t[2];",
        "uint32_t const& t, uint32_t& a, uint32_t& b",
        WARP_LAYOUTS(BLOCK, HELD, "SrcLayout") CELLS};
    static const interface store = {
        "using SRegisters = uint32_t[2]; using DRegisters = uint32_t[1];",
        "uint32_t const& a, uint32_t const& b, uint32_t const& t",
        WARP_LAYOUTS(HELD, BLOCK, "DstLayout") CELLS};
    static const struct {
        op op;
        const char *verdict;
    } cases[] = {
        {{&load, TENSOR("ld", "1", "{%0}, [%1];\" : \"=r\"(b) : \"r\"(t + 1)")
                     TENSOR("ld", "1", "{%0}, [%1];\" : \"=r\"(a) : \"r\"(t)")},
         "pass"},
        {{&load, TENSOR("ld", "2",
                        "{%0, %1}, [%2];\" : \"=r\"(b), \"=r\"(a) : \"r\"(t)") "exchange(a, b);\n"},
         "pass"},
        {{&load, TENSOR("ld", "2", "{%0, %1}, [%2];\" : \"=r\"(b), \"=r\"(a) : \"r\"(t)")}, "fail"},
        {{&load, TENSOR("ld", "2", "{%0, %1}, [%2 + 1];\" : \"=r\"(a), \"=r\"(b) : \"r\"(t)")},
         "fail"},
        {{&load, TENSOR("ld", "1", "{%0}, [%1];\" : \"=r\"(a) : \"r\"(t)")}, "fail"},
        {{&load, TENSOR("ld", "2", "{%0, %1}, [%2];\" : \"=r\"(a), \"=r\"(b) : \"r\"(2 * t)")},
         "undecided"},
        {{&store, TENSOR("st", "1", "[%0 + 1], {%1};\" :: \"r\"(t), \"r\"(b)")
                      TENSOR("st", "1", "[%0], {%1};\" :: \"r\"(t), \"r\"(a)")},
         "pass"},
        {{&store, TENSOR("st", "2", "[%0], {%2, %1};\" :: \"r\"(t), \"r\"(a), \"r\"(b)")}, "fail"},
        {{&store, TENSOR("st", "2", "[%0], {%1, %1};\" :: \"r\"(t), \"r\"(a)")}, "fail"},
    };
    op all[TV_COUNT(cases)];
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        all[i] = cases[i].op;
    const json_t *results = gate(header_of(all, TV_COUNT(all)));
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        cr_expect_str_eq(verdict_at(results, i), cases[i].verdict, "%s", cases[i].op.body);
}

/* --- Other commands --- */

static tv_test_run diff_of(const char *before, const char *after)
{
    const char *old =
        tv_test_file("old.hpp", tv_test_read(header_of(&(op){&loads_matrices, before}, 1)));
    return TVCHECK("diff", old, header_of(&(op){&loads_matrices, after}, 1));
}

Test(bodies, diff_compares_what_ops_do_or_else_their_text)
{
    const char *permutes = ops[5].body, *opaque = "unknown(s, d0, d1, 0x5410);\n";
    ASSERT_HAS(OUTPUT_OF(diff_of(permutes, ops[0].body), 0), "1 unchanged");
    ASSERT_HAS(OUTPUT_OF(diff_of(permutes, replaced(permutes, "0x5410", "0x5401", 0)), 1),
               "does something else with bit 0 of thread 0's destination");
    ASSERT_HAS(OUTPUT_OF(diff_of(opaque, tv_format(tv_test_ctx(), "// a comment\n%s", opaque)), 0),
               "1 unchanged");
    ASSERT_HAS(OUTPUT_OF(diff_of(opaque, replaced(opaque, "0x5410", "0x5401", 0)), 3),
               "source has changed");
}

Test(bodies, infer_needs_no_compiler)
{
    const char *path =
        header_of(&(op){&loads_matrices, "load(s, d1, d0);\nd0 = rotated<8>(d0);\n"}, 1);
    ASSERT_HAS(OUTPUT_OF(TVCHECK("infer", "--from", path, "Op0"), 3),
               "T0 = T8[24..31] T8[0..23] T0[0..31]");
    path = header_of(&ops[5], 1);
    ASSERT_HAS(OUTPUT_OF(TVCHECK("infer", "--from", path, "Op0"), 0), FRAGMENTS);
}
