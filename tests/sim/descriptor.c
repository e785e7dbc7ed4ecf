#include "sim/models/descriptor.h"

#include "tests/support/support.h"
#include "tvcheck/algebra.h"

#define WGMMA "wgmma.mma_async.m64n64k16.f32.f16.f16"
#define TCGEN05 "tcgen05.mma.cta_group::1.m128n64"

/* The ISA states these as CuTe layouts of elements under a swizzle of bytes, so the algebra can
 * evaluate them. It shares no code with the model. */
static void expect_canonical_layout(bool mn_major, int swizzle_log, int bits, tv_random *r)
{
    tv_ctx *cx = tv_test_ctx();
    int t = 128 / bits, w = 1 << swizzle_log;
    int leading = t * (int)tv_random_in(r, 1, 200), stride = t * (int)tv_random_in(r, 1, 200);
    const char *layout =
        mn_major ? tv_format(cx, "((%d,%d,2),(8,2)):((1,%d,%d),(%d,%d))", t, w, t,
                             swizzle_log ? leading : stride, w * t, swizzle_log ? stride : leading)
                 : tv_format(cx, "((8,3),(%d,2)):((%d,%d),(1,%d))", t, w * t, stride,
                             swizzle_log ? t : leading);
    const tv_layout *canonical = tv_parse_layout(cx, layout);
    tv_operand o = {.element_bits = bits, .mn_major = mn_major};
    tv_matrix_descriptor d = {1024 * (int)tv_random_in(r, 0, 9), leading * bits / 8,
                              stride * bits / 8, 0, swizzle_log ? 16 * w : 0};
    int rows = mn_major ? 2 * t * w : 24, columns = mn_major ? 16 : 2 * t;
    for (int i = 0; i < rows * columns; i++) {
        int64_t offset = 0;
        tv_tuple_get_int64(tv_crd2idx(cx, tv_tuple_int64(cx, i), canonical), &offset);
        int64_t bit = offset * bits, byte = d.start + bit / 8;
        byte ^= (byte >> 7 & (w - 1)) << 4;
        if (tv_descriptor_address(d, &o, i % rows, i / rows) != 8 * byte + bit % 8)
            cr_assert_fail("%s, element %d", layout, i);
    }
    ASSERT_OK(cx);
}

Test(descriptor, gives_the_canonical_layouts_of_the_isa)
{
    tv_random r = {1};
    for (uint64_t round = 0; round < tv_test_rounds(1); round++)
        for (int swizzle_log = 0; swizzle_log < 4; swizzle_log++)
            for (int bits = 1; bits <= 32; bits *= bits == 1 ? 4 : 2) {
                expect_canonical_layout(false, swizzle_log, bits, &r);
                if (bits >= 8)
                    expect_canonical_layout(true, swizzle_log, bits, &r);
            }
}

Test(descriptor, the_base_offset_moves_the_whole_pattern)
{
    tv_operand o = {.element_bits = 16};
    for (int base = 0; base < 8; base++) {
        tv_matrix_descriptor aligned = {2048, 16, 1024, 0, 128};
        tv_matrix_descriptor moved = {2048 + 128 * base, 16, 1024, base, 128};
        for (int i = 0; i < 16 * 16; i++)
            cr_assert_eq(tv_descriptor_address(moved, &o, i % 16, i / 16),
                         tv_descriptor_address(aligned, &o, i % 16, i / 16) + (int64_t)1024 * base);
    }
}

static const char *error_of(const char *opcode, tv_mma_operand operand, uint64_t word)
{
    tv_matrix_descriptor d;
    const char *error = tv_decode_descriptor(tv_instruction_parse(opcode), operand, word, &d);
    return error ? error : "none";
}

Test(descriptor, fields_lie_where_the_isa_says)
{
    static const struct {
        const char *opcode;
        tv_matrix_descriptor fields;
        uint64_t word;
    } cases[] = {
        {WGMMA, {0x3FFF0, 256, 128, 0, 0}, 0x0000000800103FFF},
        {WGMMA, {16, 16, 1024, 5, 128}, 0x400A004000010001},
        {WGMMA, {0, 0, 0, 0, 64}, 0x8000000000000000},
        {WGMMA, {0, 0, 0, 0, 32}, 0xC000000000000000},
        {TCGEN05 "k16.kind::f16.f32.f16.f16", {16, 32, 48, 0, 128}, 0x4000400300020001},
        {TCGEN05 "k16.kind::f16.f32.f16.f16", {0, 0, 0, 0, 32}, 0xC000400000000000},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_instruction in = tv_instruction_parse(cases[i].opcode);
        tv_matrix_descriptor d;
        uint64_t word;
        cr_assert(tv_encode_descriptor(in, cases[i].fields, &word) && word == cases[i].word, "%zu",
                  i);
        cr_assert_null(tv_decode_descriptor(in, TV_OPERAND_B, word, &d));
        cr_assert_arr_eq(&d, &cases[i].fields, sizeof d);
    }
}

Test(descriptor, what_has_no_model_is_refused)
{
    const char *f16 = TCGEN05 "k16.kind::f16.f32.f16.f16";
    uint64_t version = UINT64_C(1) << 46, word;
    ASSERT_HAS(error_of(WGMMA ".rs", TV_OPERAND_A, 0), "not read through");
    ASSERT_HAS(error_of(f16, TV_OPERAND_A, 0), "bits 46 to 48");
    ASSERT_HAS(error_of(f16, TV_OPERAND_A, version | UINT64_C(1) << 61), "32-byte units");
    ASSERT_HAS(error_of(f16, TV_OPERAND_A, version | UINT64_C(3) << 61), "do not exist");
    ASSERT_HAS(error_of(f16, TV_OPERAND_A, version | UINT64_C(1) << 52), "absolute");
    ASSERT_HAS(error_of(TCGEN05 "k8.kind::tf32.f32.tf32.tf32.trans_b", TV_OPERAND_B, version),
               "tf32");
    ASSERT_HAS(error_of(TCGEN05 "k32.kind::f8f6f4.f32.e2m1.e4m3", TV_OPERAND_A, version), "padded");
    static const tv_matrix_descriptor misfits[] = {
        {8}, {1 << 18}, {0, -16}, {0, 0, 0, 8}, {0, 0, 0, 0, 16}};
    for (size_t i = 0; i < TV_COUNT(misfits); i++)
        cr_assert_not(tv_encode_descriptor(tv_instruction_parse(WGMMA), misfits[i], &word), "%zu",
                      i);
}
