/* Laws that hold for the instructions of every family. */
#include "traits/families/families.h"

#include "sim/models/model.h"
#include "tests/support/support.h"
#include "verify/traits/fit.h"
#include "verify/traits/mismatch.h"

static const char *const opcodes[] = {
    "copy.b64",
    "st.shared.b128",
    "cp.async.cg.b128.zfill",
    "ldmatrix.x2.trans",
    "stmatrix.x1",
    "movmatrix.trans",
    "ldmatrix.m16n16.x1.trans.b8",
    "tcgen05.ld.16x256b.x2",
    "tcgen05.st.16x32bx2.x2.unpack::16b.split64",
    "tcgen05.ld.red.32x32b.x4.max.f32",
    "tcgen05.cp.cta_group::1.4x256b",
    "tcgen05.cp.cta_group::2.64x128b.warpx2::01_23",
    "cp.reduce.async.bulk.global.shared.add.f16.size32",
    "cp.async.bulk.tensor.4d.shared.global.im2col.multicast::cluster",
    "red.global.v4.add.f16x2",
    "multimem.ld_reduce.v2.max.bf16x2",
    "xe.load_transform.b16.16r16x2c",
    "xe.load.b32.1r8x1c",
    "xe.store.b8.4r32x1c",
};

static const char *const mma_opcodes[] = {
    "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32.sel2",
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16.rs.trans_b",
    "tcgen05.mma.cta_group::2.kind::f16.m256n64k16.f32.f16.f16.ts",
    "dp2a.hi.u32.s32",
    "fma.rn.f32x2.m2n1k1",
    "dpas.m8n16k32.s32.u8.s4.s32.a_as8",
};

static bool prints_back(const char *const *examples, size_t count, const tv_family *family)
{
    bool has_example = false;
    for (size_t i = 0; i < count; i++) {
        tv_instruction instruction = tv_instruction_parse(examples[i]);
        ASSERT_TEXT(tv_instruction_text(tv_test_ctx(), instruction), examples[i]);
        has_example |= instruction.family == family;
    }
    return has_example;
}

Test(families, each_that_parses_has_an_example_here_that_prints_back)
{
    for (const tv_family *const *family = tv_families; *family; family++) {
        bool has_example = prints_back(opcodes, TV_COUNT(opcodes), *family) ||
                           prints_back(mma_opcodes, TV_COUNT(mma_opcodes), *family);
        cr_assert_eq(has_example, (*family)->parse != NULL);
    }
}

/* Two locations that change places must show as just those slots, in every kind of placement. */
Test(families, a_fitted_trait_claims_its_placement_and_no_other)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(4 * TV_COUNT(opcodes)); seed++) {
        const char *opcode = opcodes[seed % TV_COUNT(opcodes)];
        tv_trait trait = {.op.instruction = tv_instruction_parse(opcode)};
        const tv_placement *model = tv_model_placement(cx, trait.op.instruction);
        cr_assert(model && tv_fit_trait(cx, model, &trait), "%s", opcode);
        tv_trait_comparison c = tv_compare_trait(cx, &trait, model);
        cr_assert(tv_agrees(&c) && c.mismatch.total > 0, "%s", opcode);

        const tv_placement *changed = tv_placement_copy(cx, model);
        const tv_placed_operand *located = &changed->operands[tv_located_end(changed)];
        tv_random r = {seed};
        int64_t *at = located->locations, count = c.mismatch.total / located->unit;
        int64_t i = tv_random_in(&r, 0, count - 2), j = tv_random_in(&r, i + 1, count - 1);
        int64_t first = at[i];
        at[i] = at[j];
        at[j] = first;
        tv_mismatch m = tv_compare_trait(cx, &trait, changed).mismatch;
        cr_assert(m.wrong == 2 * located->unit && m.slot == i * located->unit, "%s, seed %" PRIu64,
                  opcode, seed);
    }
}

static tv_signature two_words(tv_instruction instruction)
{
    (void)instruction;
    return (tv_signature){32, .operand_count = 2, .operands = {{.bits = 32}, {.bits = 32}}};
}

Test(families, one_with_no_row_among_the_models_has_no_model)
{
    const tv_family family = {.target = &tv_nvidia, .signature = two_words};
    cr_assert_null(tv_model_placement(tv_test_ctx(), (tv_instruction){&family}));
    ASSERT_OK(tv_test_ctx());
}

/* A family's header is for its own files, its model and its kernel, and for code that reads or
 * emulates its opcodes. Any code may build a plain access. */
Test(families, generic_code_includes_none_of_them)
{
    const char *includes =
        "grep -rE '#include \"traits/(families|xe|tma)/' traits reader sim verify cli";
    const char *allowed = "access\\.h|^[^:]*(families|xe|tma|models|ptx)[/_.]|"
                          "^(traits/instruction|traits/catalog/mma_[a-z]+|verify/library)\\.c";
    ASSERT_HAS(tv_test_shell("%s", includes).out, "sim/models/matrix.c");
    ASSERT_TEXT(tv_test_shell("%s | grep -vE '%s'", includes, allowed).out, "");
}
