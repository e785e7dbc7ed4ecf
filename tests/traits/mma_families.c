/* What ptxas cannot tell: suffixes, instruction descriptors, Intel's forms, and signatures. */
#include "tests/support/support.h"
#include "traits/families/mma.h"

#define SM100 "tcgen05.mma.cta_group::1.kind::"
#define SM100_PAIR "tcgen05.mma.cta_group::2.kind::"
#define SCALED "mma.m16n8k64.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0"

static const struct {
    const char *opcode, *error; /* a part of it; NULL if the form exists */
} forms[] = {
    {"mma.m16n8k32.f32.f16.f16.f32", "no shape m16n8k32, only m8n8k4, m16n8k8, m16n8k16"},
    {"mma.m16n8k16.f32.f16.bf16.f32", "does not multiply f16 by bf16"},
    {"mma.m16n8k16.f32.f16.f16", "the types of D, A, B and C"},
    {"mma.m16n8k16.m16n8k8.f32.f16.f16.f32", "two qualifiers of one kind"},
    {"mma.m9999n9999k9999.f64.f64.f64.f64", "no shape"},
    {"mma", "needs a shape"},
    {"mma.sp.m16n8k16.f32.f16.f16.f32.sel3"},
    {"mma.sp.m16n8k32.f32.f16.f16.f32.sel2", "must be 0 or 1"},
    {"mma.sp.m16n8k8.f32.tf32.tf32.f32.sel3"},
    {"mma.sp.m16n8k64.s32.s4.s4.s32.sel1"},
    {"mma.sp.m16n8k64.s32.s8.s8.s32.sel1", "must be 0"},
    {"mma.m16n8k16.f32.f16.f16.f32.sel1", "only a sparse"},
    {SCALED ".bid_a2.tid_a1.tid_b3"},
    {SCALED ".bid_b1", "a byte-id is 0 or 2"},
    {SCALED ".tid_a2", "thread-id-a is 0 or 1"},
    {"mma.m16n8k64.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue8m0"},
    {"wgmma.mma_async.m64n8k16.f32.f16.f16.trans_a.trans_b"},
    {"wgmma.mma_async.m64n8k8.f32.tf32.tf32.trans_b", "only f16 and bf16"},
    {"wgmma.mma_async.m64n8k16.f32.f16.f16.rs.trans_a", "in registers"},
    {"wgmma.mma_async.sp.m64n8k64.f32.e4m3.e4m3.sel1", "must be 0"},
    {SM100 "f16", "instruction descriptor"},
    {SM100 "f16.m64n8k16.f32.bf16.bf16"},
    {SM100 "f16.m64n8k16.f16.bf16.bf16", "bf16 by bf16 into f16"},
    {SM100 "f16.m256n8k16.f32.f16.f16", "64 or 128"},
    {SM100 "f16.m128n264k16.f32.f16.f16", "N is 264"},
    {SM100 "f16.m128n8k32.f32.f16.f16", "K is 32"},
    {SM100 "f16.sp.m128n8k32.f32.f16.f16.sel3"},
    {SM100 "f16.ws.m32n64k16.f32.f16.f16"},
    {SM100 "f16.ws.sp.m32n256k32.f32.f16.f16", "if A is dense"},
    {SM100 "f16.m128n8k16.f32.f16.f16.ts.trans_a", "cannot be transposed"},
    {SM100 "i8.m128n24k32.s32.s8.u8"},
    {SM100 "i8.m128n40k32.s32.s8.u8", "multiples of 16"},
    {SM100 "f8f6f4.m128n8k32.f32.e2m1.e4m3"},
    {SM100 "f8f6f4.m128n8k32.f32.e4m3.e4m3.trans_b", "multiples of 16"},
    {SM100 "f8f6f4.m128n16k64.f32.e4m3.e5m2"},
    {SM100 "f8f6f4.m128n16k64.f32.e4m3.e2m1", "K is 64"},
    {SM100 "mxf8f6f4.block_scale.m64n8k32.f32.e4m3.e4m3.ue8m0", "this form has 128"},
    {SM100 "mxf4.block_scale.m128n8k64.f32.e2m1.e2m1.ue4m3", "ue8m0"},
    {SM100 "mxf4.block_scale.m128n8k64.f32.e2m1.e2m1.ue8m0.trans_b", "K-major"},
    {SM100_PAIR "f16.m256n8k16.f32.f16.f16", "multiples of 16"},
    {SM100_PAIR "i8.m256n48k32.s32.s8.s8", "multiples of 32"},
    {SM100_PAIR "mxf4nvf4.block_scale.block16.m256n16k96.f32.e2m1.e2m1.ue4m3"},
    {SM100_PAIR "mxf4.sp.block_scale.m128n16k128.f32.e2m1.e2m1.ue8m0", "this form has 256"},
    {"dp2a.s32.s32", "needs .lo or .hi"},
    {"fma.s32.s8.s8.s32"},
    {"fma.f64"},
    {"fma.rn.f32x2", ".m2n1k1 or .m1n2k1"},
    {"dpas.m1n16k8.f32.tf32.tf32.f32"},
    {"dpas.m8n8k16.bf16.bf16.bf16.f32"},
    {"dpas.m8n16k16.f16.bf16.bf16.f32", "does not multiply"},
    {"dpas.m8n16k64.s32.s8.s4.s32", "these types have 32"},
    {"dpas.m16n16k16.f32.f16.f16.f32", "M is 1 to 8"},
    {"dpas.m8n16k16.f32.f16.f16.f32.a_as8", "whole elements"},
    {"dpas.bf.bf.4.8", "K is 8"},
};

Test(mma_families, limits_say_what_is_wrong_and_the_text_parses_back)
{
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < TV_COUNT(forms); i++) {
        tv_instruction in = tv_instruction_parse(forms[i].opcode);
        const char *error = tv_instruction_error(cx, in);
        cr_assert(tv_is_mma(in), "%s", forms[i].opcode);
        cr_expect(forms[i].error ? error && strstr(error, forms[i].error) : !error, "%s: %s",
                  forms[i].opcode, error ? error : "it exists");
        cr_expect(tv_mma_of(in).has_surplus ||
                      tv_instruction_equal(in, tv_instruction_parse(tv_instruction_text(cx, in))),
                  "%s", forms[i].opcode);
    }
}

Test(mma_families, a_qualifier_that_is_not_known_is_no_error)
{
    tv_strings opcodes = tv_test_split(
        "mma.sync.aligned.m16n8k16.row.col.f32.e6m1.e6m1.f32 mma.sync.aligned.kind::f4 mma. mmax "
        "mma.m16n8 mma.m0n8k8 mma.m16n8k16x mma.m99999999999999999999n8k8 mma.sel256 "
        "mma.sync.sync wgmma.fence.sync.aligned wgmma.mma_async.m64n8k16.kind::f16 "
        "tcgen05.mma.cta_group::1.kind::ti16 tcgen05.mma.cta_group::4.kind::f16 "
        "tcgen05.mma.cta_group::1.kind::f16.collector::b::fill dp4a.sat.s32.s32 fma.rn.sat.f32 "
        "fma.rn.f32.f16 fma.rn.f32x2.f16x2.f32x2.f32x2 dpas.s2.s2.8.8 dpas.bf.bf.8",
        ' ');
    for (size_t i = 0; i < opcodes.count; i++)
        cr_expect(!tv_instruction_parse(opcodes.at[i]).family &&
                      !tv_mma_in_ptx(opcodes.at[i]).family,
                  "%s", opcodes.at[i]);
}

Test(mma_families, inline_ptx_has_no_suffix_and_leaves_nothing_out)
{
    tv_ctx *cx = tv_test_ctx();
    const char *full = "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";
    tv_instruction in = tv_instruction_parse("mma.m16n8k16.f32.f16.f16.f32.sp.sel2");
    ASSERT_TEXT(tv_mma_ptx_opcode(cx, in), full);
    cr_assert(tv_instruction_equal(tv_mma_in_ptx(full), tv_instruction_parse(full)));
    cr_assert_null(tv_mma_in_ptx(tv_instruction_text(cx, in)).family);
    ASSERT_HAS(tv_instruction_error(cx, tv_mma_in_ptx("mma.m16n8k16.row.col.f32.f16.f16.f32")),
               ".sync");
    ASSERT_HAS(tv_instruction_error(cx, tv_mma_in_ptx("fma.f32")), "rounding");
    cr_assert_null(tv_mma_ptx_opcode(cx, tv_instruction_parse("fma.f32")));
    ASSERT_TEXT(tv_instruction_text(cx, tv_instruction_parse("dpas.u4.s8.8.2")),
                "dpas.m2n16k32.s32.s8.u4.s32");
}

/* "ROWSxCOLUMNS:BITS" and a letter for the space, of A, B, C, D, E, SFA and SFB. */
static const char *summary_of(const char *opcode)
{
    tv_signature s = tv_signature_of(tv_instruction_parse(opcode));
    tv_text out = {.cx = tv_test_ctx()};
    tv_printf(&out, "sm_%d %d", s.arch, s.lanes);
    for (const tv_operand *o = s.operands; o < s.operands + s.operand_count; o++)
        if (o->space)
            tv_printf(&out, " %dx%d:%d%c", o->rows, o->columns, o->bits, *tv_space_name(o->space));
    return tv_string(&out);
}

Test(mma_families, signatures_have_the_registers_of_the_specifications)
{
    ASSERT_TEXT(summary_of("mma.m8n8k4.f32.f16.f16.f16"),
                "sm_70 32 8x4:64r 8x4:64r 8x8:128r 8x8:256r");
    ASSERT_TEXT(summary_of("mma.sp::ordered_metadata.m16n8k128.kind::mxf4nvf4.block_scale."
                           "scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3"),
                "sm_120 32 16x64:128r 8x128:128r 16x8:128r 16x8:128r 16x16:32r 16x4:32r 8x4:32r");
    ASSERT_TEXT(summary_of("wgmma.mma_async.sp.m64n24k16.f32.tf32.tf32.rs"),
                "sm_90 128 64x8:128r 24x16:12288s 64x24:384r 64x24:384r 64x8:32r");
    ASSERT_TEXT(summary_of(SM100_PAIR "f16.m256n32k16.f16.f16.f16.ts"),
                "sm_100 2 256x16:32768t 32x16:4096s 256x32:131072t 256x32:131072t");
    ASSERT_TEXT(summary_of("dp2a.hi.u32.s32"), "sm_61 1 1x2:32r 1x2:32r 1x1:32r 1x1:32r");
    ASSERT_TEXT(summary_of("dpas.m1n16k8.f32.tf32.tf32.f32"),
                "sm_0 16 1x8:32r 16x8:256r 1x16:32r 1x16:32r");
}
