#include "sim/models/model.h"
#include "tests/support/support.h"
#include "traits/families/tcgen05.h"

/* The row and column in memory of each byte that a lane holds. */
static const char *bytes_held(const char *opcode, int lane)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_instruction i = tv_instruction_parse(opcode);
    const tv_placement *t = tv_model_placement(out.cx, i);
    cr_assert_not_null(t, "%s", opcode);
    bool store = tv_is_store(i);
    int bits = store ? t->src.bits : t->dst.bits;
    for (int held = lane * bits; held < (lane + 1) * bits; held += 8) {
        int64_t stored = store ? 0 : t->dst.locations[held];
        while (store && t->dst.locations[stored] != held)
            stored++;
        tv_printf(&out, "%s%d,%d", out.length ? " " : "", (int)stored / 128, (int)stored % 128 / 8);
    }
    return tv_string(&out);
}

Test(blackwell, byte_matrices_are_as_their_sources_say)
{
    ASSERT_TEXT(bytes_held("ldmatrix.m8n16.x2.b8x16.b4x16_p64", 6),
                "1,8 1,9 1,10 1,11 9,8 9,9 9,10 9,11");
    ASSERT_TEXT(bytes_held("ldmatrix.m16n16.x1.trans.b8", 6),
                "8,1 9,1 10,1 11,1 8,9 9,9 10,9 11,9");
    cr_assert(tv_ends_with(bytes_held("ldmatrix.m16n16.x2.trans.b8x16.b6x16_p32", 6),
                           " 11,9 24,1 25,1 26,1 27,1 24,9 25,9 26,9 27,9"));
    ASSERT_TEXT(bytes_held("stmatrix.m16n8.x2.trans.b8", 6), "4,1 5,1 4,9 5,9 12,1 13,1 12,9 13,9");
}

static const tv_placement *by_element_slot(const tv_placement *seen, const char *type)
{
    tv_ctx *cx = tv_test_ctx();
    tv_instruction i = tv_instruction_parse(tv_format(cx, "ldmatrix.m8n16.x1.b8x16.%s", type));
    return tv_model_of(i)->from_hardware(cx, i, seen);
}

Test(blackwell, a_packed_load_that_a_card_ran_is_read_by_element_slot)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_placement *model =
        tv_model_placement(cx, tv_instruction_parse("ldmatrix.m8n16.x1.b8x16.b6x16_p32"));
    tv_placement *seen = tv_transfer_new(cx, 32, 128, 32);
    for (int shift = 0; shift <= 2; shift++) {
        for (int slot = 0; slot < 1024; slot++) {
            int element = slot / 8, bit = slot % 8 - shift;
            seen->dst.locations[slot] =
                bit < 0 || bit >= 6 ? TV_ZERO : element / 16 * 128 + element % 16 * 6 + bit;
        }
        cr_assert(tv_placement_equal(by_element_slot(seen, "b6x16_p32"), model));
    }
    cr_assert_eq(by_element_slot(seen, "b4x16_p64")->dst.locations[0], TV_COMPUTED);
}

/* The lane and column of each element that a thread holds. */
static const char *cells_held(const char *opcode, int thread)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_instruction i = tv_instruction_parse(opcode);
    const tv_placement *p = tv_model_placement(out.cx, i);
    cr_assert(p && tv_addressing_of(p) == TV_BLOCK_ADDRESS, "%s", opcode);
    const tv_placed_operand *registers = &p->operands[tv_located_end(p)];
    for (int bit = 0; bit < registers->bits; bit += tv_signature_of(i).element_bits) {
        int place = (int)tv_location(registers, thread * registers->bits + bit);
        cr_assert_eq(place % 32, 0);
        tv_printf(&out, "%s%d,%d", bit ? " " : "", place / 32 >> 16, place / 32 & 0xFFFF);
    }
    return tv_string(&out);
}

Test(blackwell, tensor_memory_is_as_its_sources_say)
{
    ASSERT_TEXT(cells_held("tcgen05.ld.32x32b.x2", 23), "23,0 23,1");
    ASSERT_TEXT(cells_held("tcgen05.ld.16x32bx2.x2", 23), "7,2 7,3");
    ASSERT_TEXT(cells_held("tcgen05.ld.16x32bx2.x1.pack::16b.split64", 23), "7,64 7,65");
    ASSERT_TEXT(cells_held("tcgen05.ld.16x64b.x2", 23), "13,1 13,3");
    ASSERT_TEXT(cells_held("tcgen05.ld.16x128b.x2", 23), "5,3 13,3 5,7 13,7");
    ASSERT_TEXT(cells_held("tcgen05.st.16x128b.x1.unpack::16b", 23), "5,6 5,7 13,6 13,7");
    ASSERT_TEXT(cells_held("tcgen05.st.16x256b.x2", 23), "5,6 5,7 13,6 13,7 5,14 5,15 13,14 13,15");
}

Test(blackwell, every_form_of_tcgen05_fills_its_rectangle_once)
{
    static const char *const shapes[] = {"32x32b", "16x32bx2", "16x64b", "16x128b", "16x256b"};
    tv_ctx *cx = tv_test_ctx();
    int forms = 0;
    for (int n = 0; n < 5 * 8 * 2; n++) {
        const char *opcode = tv_format(cx, "tcgen05.ld.%s.x%d%s", shapes[n / 16], 1 << n / 2 % 8,
                                       n % 2 ? ".pack::16b" : "");
        tv_instruction i = tv_instruction_parse(opcode);
        ASSERT_TEXT(tv_instruction_text(cx, i), opcode);
        if (tv_instruction_error(cx, i))
            continue;
        const tv_placement *p = tv_model_placement(cx, i);
        int bits = tv_signature_of(i).element_bits, lanes = TV_FIELDS(tv_tcgen05, i).lanes;
        int each = p->dst.bits / bits, columns = 32 * each / lanes;
        bool *taken = TV_ARRAY(cx, bool, 32 * (size_t)each);
        for (int e = 0; e < 32 * each; e++) {
            int64_t address = tv_location(&p->dst, e * bits) / 32;
            int64_t lane = address >> 16, column = address & 0xFFFF;
            if (lane >= lanes || column >= columns || taken[lane * columns + column])
                cr_assert_fail("%s, element %d", opcode, e);
            taken[lane * columns + column] = true;
        }
        forms++;
    }
    cr_assert_eq(forms, 2 * (8 + 8 + 8 + 7 + 6));
}

Test(blackwell, forms_that_ptx_lacks_are_unknown)
{
    static const char *const opcodes[] = {
        "ldmatrix.m16n16.x1.b8",        "ldmatrix.m16n16.x4.trans.b8",
        "ldmatrix.m16n16.x1.trans.b16", "ldmatrix.m16n16.x1.trans",
        "ldmatrix.m8n16.x1.b8",         "ldmatrix.m8n16.x1.trans.b8x16.b4x16_p64",
        "ldmatrix.m8n8.x1.b8",          "ldmatrix.x1.b4x16_p64",
        "ldmatrix.m16n8.x1.trans.b8",   "stmatrix.m16n8.x1.b8",
        "movmatrix.m16n16.trans.b8",    "tcgen05.ld.32x32b",
        "tcgen05.ld.32x32b.x3",         "tcgen05.ld.32x32b.x256",
        "tcgen05.ld.32x32b.16x64b.x1",  "tcgen05.ld.32x32b.x1.unpack::16b",
        "tcgen05.ld.32x32b.x1.split4",  "tcgen05.ld.16x32bx2.x1.split99999999999999999999",
        "tcgen05.ld.red.32x32b.x2.f32", "tcgen05.cp.128x256b",
    };
    for (size_t i = 0; i < TV_COUNT(opcodes); i++)
        cr_assert_null(tv_instruction_parse(opcodes[i]).family, "%s", opcodes[i]);
}
