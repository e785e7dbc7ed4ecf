/* Bulk copies, reductions and tcgen05.cp: their ops, and their traits. TMA's are in tma_ops.c. */
#include "algebra/evaluate.h"
#include "tests/verify/expectations.h"
#include "verify/discover.h"
#include "verify/traits/judge.h"

#include <stdlib.h>

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

/* --- Ops that are run --- */

static const expectation run[] = {
    {"TmaLoad", "pass"},
    {"TmaLoadCrossed", "fail", "reads outside its box"},
    {"BulkLoad", "pass"},
    {"BulkMin", "pass"},
    {"BulkStoreShifted", "fail", "reads outside its buffer"},
    {"RedHalves", "pass"},
    {"RedCrossed", "fail", "element 0 receives thread 0 element 1"},
    {"AtomicFloats", "pass"},
    {0},
};

#define SOUND_OPS \
    "--exclude TmaLoadCrossed --exclude '*Shifted' --exclude RedCrossed " DATA "bulk_ops.hpp"

static const expectation sound[] = {{"TmaLoad", "pass"},      {"BulkLoad", "pass"},
                                    {"BulkMin", "pass"},      {"RedHalves", "pass"},
                                    {"AtomicFloats", "pass"}, {0}};

Test(gpu, bulk_copies_and_reductions_are_run_and_recorded)
{
    tv_test_needs_gpu();
    if (strstr(tvcheck("verify --gpu", "--only TmaLoad", DATA "bulk_ops.hpp").out, "or later"))
        cr_skip_test("this card has no TMA");
    const char *path = tv_test_scratch("bulk.rec");
    expect(FORMAT("--record '%s'", path), DATA "bulk_ops.hpp", 1, run);
    expect(FORMAT("--replay '%s'", path), SOUND_OPS, 0, sound);
}

Test(bulk, a_recording_is_replayed)
{
    expect("--replay " DATA "bulk_ops.rec", SOUND_OPS, 0, sound);
    expect("--replay " DATA "bulk_ops.rec --only RedCrossed", DATA "bulk_ops.hpp", 1,
           (expectation[]){run[6], {0}});
}

Test(emulate, runs_reductions_and_leaves_bulk_copies_to_their_models)
{
    tv_test_needs_nvrtc();
    expect("--emulate --only 'Red*' --only 'Atomic*'", DATA "bulk_ops.hpp", 1, run + 5);
    ASSERT_HAS(OUTPUT_OF(tvcheck("verify", "--emulate --only TmaLoad", DATA "bulk_ops.hpp"), 0),
               "1 passed (1 on model evidence)");
}

/* --- Ops that are followed --- */

/* The result, as JSON, of an op with these members, whose trait has one thread and these layouts.
 */
static const char *verified(const char *members, const char *src, const char *more)
{
    const char *text = FORMAT("#include \"%s\"\nnamespace cute {\nstruct Op { %s };\n"
                              "template <> struct Copy_Traits<Op> { using ThrID = Layout<_1>;\n"
                              "using SrcLayout = %s; using DstLayout = Layout<Shape<_1,_128>>;\n"
                              "using RefLayout = SrcLayout; %s };\n}\n",
                              tv_test_source_path(DATA "prelude.hpp"), members, src, more);
    tv_test_run r = TVCHECK("verify", "--format", "json", tv_test_file("op.hpp", text));
    char *dumped =
        json_dumps(json_array_get(json_object_get(tv_test_json(r.out), "results"), 0), 0);
    const char *result = FORMAT("%s", dumped ? dumped : r.err);
    free(dumped);
    return result;
}

#define IN_ORDER "Layout<Shape<_1,_128>>"
#define HALVES_CROSSED "Layout<Shape<_1,Shape<_32,_2,_2>>,Stride<_0,Stride<_1,_64,_32>>>"
#define PASSES "\"verdict\": \"pass\", \"evidence\": [\"algebra\", \"model\"]"
#define FAILS "\"verdict\": \"fail\", \"evidence\": [\"algebra\", \"model\"]"
#define IS_UNCHECKED "\"verdict\": \"pass\", \"evidence\": [\"algebra\"]"

#define FOUR_WORDS "uint32_t const& r0, uint32_t const& r1, uint32_t const& r2, uint32_t const& r3"

static const char *reducing_op(size_t kind, const int *order)
{
    static const char *const vectors[] = {"red.global.add.noftz.v4.f16x2", "red.global.add.v4.f32",
                                          "red.global.max.noftz.v4.bf16x2",
                                          "multimem.red.add.v4.f32"};
    static const char *const scalars[] = {"atomicAdd", "atomicMin", "atomicAnd", "atomicXor"};
    tv_text body = {.cx = tv_test_ctx()};
    if (kind < TV_COUNT(vectors))
        tv_printf(&body, "asm(\"%s [%%0], {%%1,%%2,%%3,%%4};\" :: \"l\"(&d)", vectors[kind]);
    for (int i = 0; i < 4; i++) {
        if (kind < TV_COUNT(vectors))
            tv_printf(&body, ", \"r\"(r%d)%s", order[i], i == 3 ? ");" : "");
        else
            tv_printf(&body, "%s((uint32_t*)&d + %d, r%d);", scalars[kind % 4], i, order[i]);
    }
    return FORMAT("using SRegisters = uint32_t[4]; using DRegisters = uint128_t[1];\n"
                  "static void copy(" FOUR_WORDS ", uint128_t& d) { %s }",
                  tv_string(&body));
}

Test(bulk, a_reduction_passes_just_if_each_element_lands_where_its_trait_says)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(24); seed++) {
        tv_random r = {seed};
        int orders[][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 1, 2, 3}};
        int64_t changed = tv_random_in(&r, 0, 3);
        orders[2][changed] = (int)((changed + tv_random_in(&r, 1, 3)) % 4);
        const char *op = reducing_op(seed % 8, orders[seed % 3]);
        ASSERT_HAS(verified(op, IN_ORDER, ""), seed % 3 == 0 ? PASSES : FAILS);
        ASSERT_HAS(verified(op, HALVES_CROSSED, ""), seed % 3 == 1 ? PASSES : FAILS);
    }
}

Test(bulk, an_element_that_lands_twice_is_no_copy)
{
    const char *op =
        "using SRegisters = uint32_t[4]; using DRegisters = uint128_t[1];\n"
        "static void copy(" FOUR_WORDS ", uint128_t& d) { uint32_t* p = (uint32_t*)&d;\n"
        "atomicAdd(p, r0); atomicAdd(p + 1, r1); atomicAdd(p + 1, r2); atomicAdd(p + 3, r3); }";
    ASSERT_HAS(verified(op, IN_ORDER, ""), "not a pure move");
}

#define MULTIMEM_STORE(operands)                                                  \
    "using SRegisters = uint32_t[4]; static void copy(void const* p, " FOUR_WORDS \
    ") { asm(\"multimem.st.global.v4.f16x2 [%0], {" operands                      \
    "};\" :: \"l\"(p), \"r\"(r0), \"r\"(r1), \"r\"(r2), \"r\"(r3)); }"
#define UNPACK(statement)                                                                 \
    "template <class S, class D> friend void copy_unpack(Copy_Traits const&, S const& s," \
    " D& d) { void const* p = raw_pointer_cast(d.data()); Tensor r = "                    \
    "recast<uint32_t>(s);" statement                                                      \
    " return detail::explode(Op::copy, &p, seq<0>{}, r, make_seq<4>{}); }"

Test(bulk, an_op_may_take_a_pointer_in_place_of_registers)
{
    ASSERT_HAS(verified(MULTIMEM_STORE("%1,%2,%3,%4"), IN_ORDER, UNPACK("")), PASSES);
    ASSERT_HAS(verified(MULTIMEM_STORE("%1,%3,%2,%4"), IN_ORDER, UNPACK("")), FAILS);
    ASSERT_HAS(verified(MULTIMEM_STORE("%1,%3,%2,%4"), HALVES_CROSSED, UNPACK("")), PASSES);
    ASSERT_HAS(verified(MULTIMEM_STORE("%1,%2,%3,%4"), IN_ORDER, UNPACK("swap(r(0), r(1));")),
               IS_UNCHECKED);
}

#define BULK_STORE(parameters, size)                                                           \
    "static void copy(" parameters ") { asm(\"cp.async.bulk.global.shared::cta.bulk_group "    \
    "[%0], [%1], %2;\" :: \"l\"(gmem), \"r\"(uint32_t(__cvta_generic_to_shared(smem))), " size \
    "); }"
#define BOTH "void const* smem, void* gmem"

Test(bulk, nothing_is_concluded_of_an_op_that_is_called_in_its_own_way)
{
    static const char *const cases[][2] = {
        {BULK_STORE(BOTH ", int bytes", "\"r\"(bytes)"), PASSES},
        {BULK_STORE(BOTH, "\"n\"(16)"), PASSES},
        {BULK_STORE(BOTH, "\"n\"(32)"), FAILS},
        {BULK_STORE(BOTH, "\"n\"(24)"), "invalid-op"},
        {BULK_STORE(BOTH, "\"n\"(0)"), "invalid-op"},
        {BULK_STORE(BOTH ", int bytes", "\"n\"(16)"), FAILS},
        {BULK_STORE(BOTH ", int bytes", "\"r\"(bytes / 8)"), FAILS},
        {BULK_STORE(BOTH ", int rows", "\"r\"(16 * rows)"), IS_UNCHECKED},
        {BULK_STORE(BOTH ", int bytes, bool last", "\"r\"(bytes)"), IS_UNCHECKED},
        {BULK_STORE("void* gmem, void const* smem, int bytes", "\"r\"(bytes)"), IS_UNCHECKED},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(verified(cases[i][0], IN_ORDER, ""), cases[i][1]);
    ASSERT_HAS(verified(cases[0][0], HALVES_CROSSED, ""), FAILS);
}

#define PAIRED_LOAD(rank, parameters, operands, values, mask)                                   \
    "static void copy(void const* map, uint64_t* bar, void* smem, " parameters ") { asm(\""     \
    "cp.async.bulk.tensor." rank ".cta_group::2.shared::cluster.global.mbarrier::complete_tx::" \
    "bytes [%0], [%1, {" operands                                                               \
    "}], [%2];\" :: \"r\"(cast_smem_ptr_to_uint(smem)), \"l\"(map), "                           \
    "\"r\"(cast_smem_ptr_to_uint(bar)" mask "), " values "); }"
#define PAIRED_LOADS(first, second)                     \
    PAIRED_LOAD("1d", "int x", "%3", "\"r\"(x)", first) \
    PAIRED_LOAD("2d", "int x, int y", "%3, %4", "\"r\"(x), \"r\"(y)", second)

Test(bulk, the_overloads_of_a_paired_load_signal_one_barrier)
{
    ASSERT_HAS(verified(PAIRED_LOADS("", ""), IN_ORDER, ""), PASSES);
    ASSERT_HAS(verified(PAIRED_LOADS("& 0xFEFFFFFF", "& 0xFEFFFFFF"), IN_ORDER, ""), PASSES);
    ASSERT_HAS(verified(PAIRED_LOADS("& 0xFEFFFFFF", ""), IN_ORDER, ""), FAILS);
    ASSERT_HAS(verified(PAIRED_LOADS("& 0xFFEFFFFF", "& 0xFFEFFFFF"), IN_ORDER, ""), FAILS);
}

/* --- tcgen05.cp --- */

static tv_result *judged(const tv_trait *trait)
{
    tv_result *result = tv_result_of_trait(tv_test_ctx(), trait);
    tv_judge_trait(tv_test_ctx(), result, NULL);
    return result;
}

static tv_trait with_fix(tv_ctx *cx, tv_trait trait, const tv_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_fix fix = result->findings.at[i]->fix;
        for (size_t k = 0; k < fix.changes.count; k++)
            for (tv_member_id id = 0; id < TV_MEMBERS; id++)
                if (tv_equal(fix.changes.at[k].name, tv_member_key(id)))
                    tv_set_layout(&trait, id, tv_parse_layout(cx, fix.changes.at[k].text));
    }
    trait.copy.ref = trait.copy.dst; /* it is an alias, which a fix leaves out */
    return trait;
}

static tv_traits tensor_memory_copies(tv_ctx *cx)
{
    tv_report *report =
        tv_discover(cx, tv_library_open(cx, &(tv_library_options){0}), (tv_strings){0}, NULL);
    tv_traits traits = {0};
    for (size_t i = 0; i < report->results.count; i++)
        if (tv_starts_with(report->results.at[i]->name, "SM100_UTCCP"))
            TV_PUSH(cx, &traits, tv_result_trait(report->results.at[i]));
    cr_assert_eq(traits.count, 12);
    return traits;
}

Test(bulk, a_trait_of_tcgen05_cp_fits_its_own_op_and_its_own_val_id_alone)
{
    tv_ctx *cx = tv_test_ctx();
    tv_traits traits = tensor_memory_copies(cx);
    for (uint64_t seed = 0; seed < tv_test_rounds(2 * traits.count); seed++) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_random r = {seed};
        tv_trait mutant = *traits.at[seed / 2 % traits.count];
        const tv_result *own = judged(&mutant);
        cr_assert(own->outcome == TV_RESULT_PASS && own->evidence[TV_BY_MODEL], "%s", mutant.name);
        tv_modes leaves = tv_leaves(cx, mutant.copy.val_id.layout);
        tv_mode *leaf = &leaves.at[tv_random_in(&r, 0, (int64_t)leaves.count - 1)];
        leaf->stride = tv_int_of(leaf->stride.word * 2);
        size_t other = seed / 2 + (size_t)tv_random_in(&r, 1, (int64_t)traits.count - 1);
        if (seed % 2)
            mutant.copy.val_id.layout = tv_with_leaves(cx, mutant.copy.val_id.layout, leaves);
        else
            mutant.op = traits.at[other % traits.count]->op;
        const tv_result *result = judged(&mutant);
        cr_assert_eq(result->outcome, TV_RESULT_FAIL, "seed %" PRIu64, seed);
        mutant = with_fix(cx, mutant, result);
        cr_assert_eq(judged(&mutant)->outcome, TV_RESULT_PASS, "the fix of seed %" PRIu64, seed);
        tv_ctx_rewind(cx, mark);
    }
}

/* --- CUTLASS --- */

Test(bulk, only_placeholders_of_cutlass_rest_on_algebra)
{
    tv_test_run r = tv_test_shell("tvcheck verify --format json '%s'/copy_traits*.hpp",
                                  tv_test_cutlass_path("cute/atom"));
    const json_t *results = json_object_get(tv_test_json(r.out), "results");
    cr_assert(json_array_size(results) > 200);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *name = json_string_value(json_object_get(result, "name"));
        if (json_array_size(json_object_get(result, "evidence")) == 1)
            ASSERT_HAS(json_string_value(json_object_get(result, "caveat")), "a placeholder");
        if (!strstr(name, "MOVM"))
            ASSERT_TEXT(json_string_value(json_object_get(result, "verdict")), "pass");
    }
}
