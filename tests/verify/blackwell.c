/* Traits of Blackwell's instructions: from headers, mutated, fixed and inferred. */
#include "algebra/evaluate.h"
#include "reader/reader.h"
#include "tests/support/support.h"
#include "traits/families/tcgen05.h"
#include "verify/probe/probed_op.h"
#include "verify/traits/infer.h"
#include "verify/traits/judge.h"

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

static tv_result *judged(const tv_trait *trait)
{
    tv_result *result = tv_result_of_trait(tv_test_ctx(), trait);
    tv_judge_trait(tv_test_ctx(), result, NULL);
    return result;
}

static tv_traits traits_in(const char *path)
{
    return tv_read_traits(tv_reader_new(tv_test_ctx(), &(tv_reader_options){0}), path);
}

/* --- Reading --- */

#define HALVES(split)                                                                     \
    "asm volatile(\"tcgen05.st.sync.aligned.16x32bx2.x2.b32 [%0], " split ", {%1, %2};\"" \
    " :: \"r\"(address), \"r\"(a), \"r\"(b), \"n\"(2));"

static const char layouts[] =
    "using ThrID = Layout<_32>; using ValID = Layout<Shape<_128,_16>, Stride<_1,Int<2097152>>>;\n"
    "using SrcLayout = Layout<Shape<Shape<_16,_2>,_64>, Stride<Stride<_128,_64>,_1>>;\n"
    "using DstLayout = Layout<Shape<_32,_2048>, Stride<_0,_1>>; using RefLayout = DstLayout;";

static const tv_trait *store_with(const char *body)
{
    const char *text =
        FORMAT("struct Op { using SRegisters = uint32_t[2]; using DRegisters = uint32_t[1];\n"
               "static void copy(uint32_t const& a, uint32_t const& b, uint32_t const& address)\n"
               "{ %s } };\ntemplate <> struct Copy_Traits<Op> { %s };",
               body, layouts);
    return traits_in(tv_test_file("op.hpp", text)).at[0];
}

Test(blackwell, the_split_is_read_from_the_op)
{
    const char *const right[] = {
        HALVES("2"), HALVES("0x2"), HALVES("%3"),
        HALVES("2") "asm volatile(\"tcgen05.wait::st.sync.aligned;\" ::: \"memory\");"};
    for (size_t i = 0; i < TV_COUNT(right); i++) {
        const tv_result *result = judged(store_with(right[i]));
        cr_assert(result->outcome == TV_RESULT_PASS && result->evidence[TV_BY_MODEL], "%zu", i);
    }
    const tv_finding *finding = judged(store_with(HALVES("4")))->findings.at[0];
    ASSERT_HAS(finding->message, "tcgen05.st.16x32bx2.x2.split4 puts 1024 of 2048 bits");
    ASSERT_TEXT(finding->notes.at[0],
                "thread 16 register 0 goes to lane 0 column 4, but the trait says lane 0 column 2");
    ASSERT_TEXT(finding->fix.code,
                "using ValID = Layout<Shape<_64,_2,_16>,Stride<_1,_128,Int<2097152>>>;");
}

Test(blackwell, a_fix_adds_the_val_id_that_a_wrong_trait_lacks)
{
    tv_trait trait = *store_with(HALVES("2"));
    trait.copy.val_id = (tv_member){0};

    ASSERT_HAS(judged(&trait)->findings.at[0]->fix.code,
               "using ValID = Layout<Shape<_128,_16>,Stride<_1,Int<2097152>>>;");
}

#define PLAIN(operands) "asm(\"tcgen05.st.sync.aligned.32x32b.x2.b32 " operands ");"

Test(blackwell, an_op_that_is_not_just_the_instruction_has_no_model)
{
    const char *const others[] = {
        HALVES("%1"),
        HALVES("-2"),
        HALVES("2") HALVES("2"),
        HALVES("2") "asm(\"tcgen05.wait::st.sync.aligned;\" \"tcgen05.shift.down [0];\");",
        PLAIN("[%0], {%2, %1};\" :: \"r\"(address), \"r\"(a), \"r\"(b)"),
        PLAIN("[%0 + 4], {%1, %2};\" :: \"r\"(address), \"r\"(a), \"r\"(b)"),
        PLAIN("[%0], {%1, %2};\" :: \"r\"(address + 4), \"r\"(a), \"r\"(b)"),
        PLAIN("[%0], {%1, %2};\" :: \"l\"(&address), \"r\"(a), \"r\"(b)"),
    };
    cr_assert(
        store_with(PLAIN("[%0], {%1, %2};\" :: \"r\"(address), \"r\"(a), \"r\"(b)"))->op.basis);
    for (size_t i = 0; i < TV_COUNT(others); i++)
        cr_assert_eq(store_with(others[i])->op.basis, TV_BASIS_NONE, "%s", others[i]);
}

Test(blackwell, a_name_chooses_the_model_where_there_is_no_body)
{
    const char *const names[][2] = {
        {"SM100_TMEM_STORE_16dp32b2x", "tcgen05.st.16x32bx2.x2"},
        {"SM100_TMEM_LOAD_16dp128b64x_16b", "tcgen05.ld.16x128b.x64.pack::16b"},
        {"SM100_TMEM_LOAD_32dp32b2x_mine", "unknown"},
        {"SM100_U8x8_LDSM_T", "unknown"},
    };
    for (size_t i = 0; i < TV_COUNT(names); i++) {
        const char *text =
            FORMAT("template <> struct Copy_Traits<%s> { %s };", names[i][0], layouts);
        tv_op op = traits_in(tv_test_file("op.hpp", text)).at[0]->op;
        ASSERT_TEXT(tv_instruction_text(tv_test_ctx(), op.instruction), names[i][1]);
    }
}

/* --- Rules --- */

static void expect(const char *members, int code, const char *words)
{
    const char *text =
        FORMAT("Load = copy_trait(instruction = \"tcgen05.ld.32x32b.x1\", %s)", members);
    tv_test_run run = TVCHECK("verify", tv_test_file("load.tv", text));
    ASSERT_EXIT(run, code);
    ASSERT_HAS(run.out, words);
}

#define SIDES "src = (32,1024):(0,1), dst = (32,32):(32,1)"
#define PLACES ", val_id = (32,32):(1,2097152)"

Test(blackwell, val_id_gives_each_bit_its_place)
{
    expect(SIDES PLACES, 0, "1 on model evidence");
    expect("src = (32,(32,32)):(0,(32,1)), dst = (32,32):(1,32)" PLACES, 0, "1 on model evidence");
    expect(SIDES ", val_id = (32,32):(1,65536)", 1, "says lane 0 column 2048");
    expect(SIDES ", val_id = (2,16,32):(16,1,2097152)", 1, "register 0 bit 1 comes from");
    expect(SIDES ", val_id = (32,64):(1,2097152)", 1, "moves 1024 bits, but ValID places 2048");
    expect("src = (32,2048):(0,1), dst = (32,64):(64,1), val_id = 2048:1", 1, "reads 32 x 1024");
    expect("src = (32,1024):(1024,1), dst = (32,32):(32,1)" PLACES, 1, "one address for the warp");
    expect(SIDES, 3, "no ValID");
}

/* The same values in another order: the strides of two leaves of equal size are exchanged. */
static const tv_layout *mutant_of(tv_ctx *cx, const tv_layout *side, size_t a, size_t b)
{
    tv_table values = tv_tabulate(cx, side);
    tv_mode modes[32];
    size_t count = 0;
    for (; (size_t)1 << count < values.count; count++)
        modes[count] = (tv_mode){tv_int_of(2), tv_int_of(values.at[(size_t)1 << count])};
    tv_mode moved = modes[a % count];
    modes[a % count] = modes[b % count];
    modes[b % count] = moved;
    return tv_int_eq(moved.stride, modes[a % count].stride)
               ? NULL
               : TV_LAYOUT(cx, tv_layout_of(cx, modes, 5), tv_layout_of(cx, modes + 5, count - 5));
}

Test(blackwell, every_exchange_of_two_strides_fails_with_a_fix)
{
    tv_ctx *cx = tv_test_ctx();
    tv_strings opcodes = tv_test_split(
        "tcgen05.ld.32x32b.x2 tcgen05.st.16x32bx2.x1.split8 tcgen05.ld.16x64b.x1.pack::16b "
        "tcgen05.st.16x128b.x1.unpack::16b tcgen05.ld.16x256b.x1 ldmatrix.m16n16.x1.trans.b8 "
        "ldmatrix.m8n16.x2.b8x16.b6x16_p32 stmatrix.m16n8.x2.trans.b8",
        ' ');
    for (size_t i = 0; i < opcodes.count; i++) {
        const tv_trait *right = tv_infer(cx, opcodes.at[i], &(tv_infer_options){0}).trait;
        cr_assert(right && judged(right)->outcome == TV_RESULT_PASS, "%s", opcodes.at[i]);
        tv_member_id id = tv_is_store(right->op.instruction) ? TV_SRC : TV_DST;
        const tv_layout *side = tv_get_member(right, id).layout;
        for (size_t pair = 0; pair < 100; pair++) {
            if (pair / 10 >= pair % 10)
                continue;
            tv_trait mutant = *right;
            tv_set_layout(&mutant, id, mutant_of(cx, side, pair / 10, pair % 10));
            const tv_result *result = judged(&mutant);
            cr_assert_eq(result->outcome, TV_RESULT_FAIL, "%s, %zu", opcodes.at[i], pair);
            const tv_finding *last = result->findings.at[result->findings.count - 1];
            cr_assert(last->rule->id == TV_RULE_WRONG_TRANSFER && last->fix.code, "%s, %zu",
                      opcodes.at[i], pair);
        }
    }
}

/* --- CUTLASS --- */

Test(blackwell, cutlass_agrees_with_the_models_and_its_mutants_do_not)
{
    tv_ctx *cx = tv_test_ctx();
    tv_traits traits = traits_in(tv_test_cutlass_path("cute/atom/copy_traits_sm100.hpp"));
    size_t modelled = 0;
    for (size_t i = 0; i < traits.count; i++) {
        tv_trait trait = *traits.at[i];
        tv_signature signature = tv_signature_of(trait.op.instruction);
        if (signature.arch < 100 || signature.lanes < TV_WARP)
            continue;
        const tv_result *result = judged(&trait);
        cr_assert(result->outcome == TV_RESULT_PASS && result->evidence[TV_BY_MODEL] &&
                      trait.op.basis == TV_BASIS_BODY,
                  "%s", trait.name);
        modelled++;
        if (tv_uses_space(trait.op.instruction, TV_TENSOR_MEMORY) &&
            TV_FIELDS(tv_tcgen05, trait.op.instruction).repeats > 4)
            continue;
        tv_member_id id = tv_is_store(trait.op.instruction) ? TV_SRC : TV_DST;
        tv_set_layout(&trait, id, mutant_of(cx, tv_get_member(&trait, id).layout, i % 5, 9));
        cr_assert_eq(judged(&trait)->outcome, TV_RESULT_FAIL, "%s", trait.name);
    }
    cr_assert_eq(modelled, 148 + 6 + 3);
}

static tv_observation never_run(tv_ctx *cx, void *data, const tv_probe *probe,
                                const tv_cells *cells)
{
    (void)cx, (void)data, (void)cells;
    cr_assert_fail("%s was run", probe->kernel);
    return (tv_observation){0};
}

Test(blackwell, a_card_that_lacks_the_instruction_leaves_it_undecided)
{
    tv_ctx *cx = tv_test_ctx();
    tv_inference bytes = tv_infer(cx, "ldmatrix.m16n16.x1.trans.b8", &(tv_infer_options){0});
    const tv_trait *traits[] = {store_with(HALVES("2")), bytes.trait};
    tv_reader *reader = tv_reader_new(cx, &(tv_reader_options){0});
    const tv_probe_options options = {reader};
    for (int arch = 90; arch <= 120; arch += 10) {
        tv_observation seen[TV_COUNT(traits)] = {0};
        tv_probed_ops ops = tv_prepare_ops(cx, &options, traits, TV_COUNT(traits));
        tv_observe_ops(cx, &(tv_executor){never_run, .arch = arch}, ops, seen);
        for (size_t i = 0; i < TV_COUNT(traits); i++) {
            tv_result *result = tv_result_of_trait(cx, traits[i]);
            tv_judge_trait(cx, result, (tv_observation[TV_EVIDENCES]){[TV_BY_HARDWARE] = seen[i]});
            cr_assert_eq(result->outcome, TV_RESULT_UNDECIDED, "sm_%d, %zu", arch, i);
        }
    }
}
