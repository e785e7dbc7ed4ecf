#include "traits/instruction.h"

#include "tests/support/support.h"

static const struct {
    const char *opcode, *text;
    int lanes, src_bits, dst_bits, arch;
    tv_space from, to;
} known[] = {
    {"ldmatrix.sync.aligned.x1.m8n8.shared.b16", "ldmatrix.x1", 32, 128, 32, 75, TV_SHARED,
     TV_REGISTERS},
    {"ldmatrix.sync.aligned.m8n8.x4.trans.shared::cta.b16", "ldmatrix.x4.trans", 32, 128, 128, 75,
     TV_SHARED, TV_REGISTERS},
    {"stmatrix.sync.aligned.x2.trans.m8n8.b16", "stmatrix.x2.trans", 32, 64, 128, 90, TV_REGISTERS,
     TV_SHARED},
    {"movmatrix.sync.aligned.m8n8.trans.b16", "movmatrix.trans", 32, 32, 32, 75, TV_REGISTERS,
     TV_REGISTERS},
    {"cp.async.ca.shared.global.L2::128B.b32", "cp.async.ca.b32", 1, 32, 32, 80, TV_GLOBAL,
     TV_SHARED},
    {"cp.async.cg.shared.global.b128.zfill", "cp.async.cg.b128.zfill", 1, 128, 128, 80, TV_GLOBAL,
     TV_SHARED},
    {"ld.shared.v4.u32", "ld.shared.b128", 1, 128, 128, 50, TV_SHARED, TV_REGISTERS},
    {"ld.global.L1::no_allocate.v8.f32", "ld.global.b256", 1, 256, 256, 100, TV_GLOBAL,
     TV_REGISTERS},
    {"ld.volatile.u16", "ld.b16", 1, 16, 16, 50, TV_ANY_SPACE, TV_REGISTERS},
    {"st.global.cs.v2.f32", "st.global.b64", 1, 64, 64, 50, TV_REGISTERS, TV_GLOBAL},
    {"copy.b96", "copy.b96", 1, 96, 96, 50, TV_ANY_SPACE, TV_ANY_SPACE},
};

Test(instruction, parses_and_prints_back)
{
    tv_ctx *cx = tv_test_ctx();
    for (size_t k = 0; k < TV_COUNT(known); k++) {
        tv_instruction i = tv_instruction_parse(known[k].opcode);
        ASSERT_TEXT(tv_instruction_text(cx, i), known[k].text);
        tv_signature s = tv_signature_of(i);
        cr_assert(s.lanes == known[k].lanes && s.src.space == known[k].from &&
                      s.dst.space == known[k].to && s.src.bits == known[k].src_bits &&
                      s.dst.bits == known[k].dst_bits && s.arch == known[k].arch &&
                      !tv_instruction_error(cx, i),
                  "%s", known[k].opcode);
        for (size_t other = 0; other < TV_COUNT(known); other++)
            cr_assert_eq(tv_instruction_equal(i, tv_instruction_parse(known[other].text)),
                         other == k, "%s, %s", known[k].opcode, known[other].text);
    }
}

Test(instruction, what_is_not_modelled_is_unknown)
{
    tv_strings opcodes = tv_test_split(
        " . ld ld. ld.shared ld..b32 ld.b32. ldu.global.b32 ld.b32.b32 ld.b24 ld.v3.b32 "
        "ld.shared.global.b32 ld.shared::cluster.b32 ld.const.b32 st.async.shared.u32 "
        "ldmatrix ldmatrix.x3 ldmatrix.x1.x2 ldmatrix.x4.global ldmatrix.x4.b8 ldmatrixx.x4 "
        "stmatrix.sync.aligned.m16n8.x1.shared.b16 ldmatrix.m8n8.x1.b8x16.b4x16_p64 movmatrix.x2 "
        "cp.async.ca.shared.global cp.async.b128 cp.async.ca.cg.b128 cp.async.wait_all "
        "cp.async.ca.global.shared.b128 cp.async.bulk.ca.b128 red.global.f32 copy.b0 "
        "copy.b99999999999999999999 copy.u32",
        ' ');
    for (size_t k = 0; k < opcodes.count; k++)
        cr_assert_null(tv_instruction_parse(opcodes.at[k]).family, "'%s'", opcodes.at[k]);
}

Test(instruction, sizes_that_do_not_exist_are_errors)
{
    tv_ctx *cx = tv_test_ctx();
    ASSERT_HAS(tv_instruction_error(cx, tv_instruction_parse("cp.async.cg.b64")), "16 bytes only");
    ASSERT_HAS(tv_instruction_error(cx, tv_instruction_parse("cp.async.ca.b16")), "4, 8 or 16");
    ASSERT_HAS(tv_instruction_error(cx, tv_instruction_parse("ld.shared.v8.b32")),
               "up to 16 bytes");
    ASSERT_HAS(tv_instruction_error(cx, tv_instruction_parse("copy.b4")), "whole bytes");
}
