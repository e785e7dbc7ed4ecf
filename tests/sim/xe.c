/* The Xe model against the specification's examples, and its laws on every small shape. */
#include "traits/families/xe.h"

#include "sim/models/model.h"
#include "tests/support/support.h"

/* Each work-item's elements as "row,column", with 0 for padding and ? for undefined. */
static const char *elements_held(const char *opcode, int lanes)
{
    tv_xe block = tv_xe_of(tv_instruction_parse(opcode));
    block.lanes = lanes;
    const tv_placement *p =
        tv_model_placement(tv_test_ctx(), tv_instruction_of(&tv_xe_family, &block, sizeof block));
    cr_assert_not_null(p, "%s", opcode);
    const tv_placed_operand *registers = &p->operands[tv_located_end(p)];
    tv_text out = {.cx = tv_test_ctx()};
    for (int32_t slot = 0; slot < tv_slot_count(p, registers); slot += block.element_bits) {
        int bit = (int)tv_location(registers, slot), row = tv_xe_row_bits(block);
        tv_put(&out, !slot ? "" : slot % registers->bits ? " " : " | ");
        if (bit < 0)
            tv_put(&out, bit == TV_PADDING ? "0" : "?");
        else
            tv_printf(&out, "%d,%d", bit / row, bit % row / block.element_bits);
    }
    return tv_string(&out);
}

Test(xe_model, gives_the_six_examples_of_spirv)
{
    ASSERT_TEXT(elements_held("xe.load.b32.2r4x1c", 4), "0,0 1,0 | 0,1 1,1 | 0,2 1,2 | 0,3 1,3");
    ASSERT_TEXT(elements_held("xe.load.b32.4r2x1c", 4), "0,0 2,0 | 0,1 2,1 | 1,0 3,0 | 1,1 3,1");
    ASSERT_TEXT(elements_held("xe.load.b32.2r8x1c", 4),
                "0,0 0,1 1,0 1,1 | 0,2 0,3 1,2 1,3 | 0,4 0,5 1,4 1,5 | 0,6 0,7 1,6 1,7");
    ASSERT_TEXT(elements_held("xe.load_transpose.b32.4r2x1c", 4),
                "0,0 0,1 | 1,0 1,1 | 2,0 2,1 | 3,0 3,1");
    ASSERT_TEXT(elements_held("xe.load_transform.b16.2r4x1c", 4),
                "0,0 1,0 | 0,1 1,1 | 0,2 1,2 | 0,3 1,3");
    ASSERT_TEXT(elements_held("xe.load_transform.b8.4r4x1c", 4),
                "0,0 1,0 2,0 3,0 | 0,1 1,1 2,1 3,1 | 0,2 1,2 2,2 3,2 | 0,3 1,3 2,3 3,3");
}

Test(xe_model, pads_with_zeros_and_keeps_blocks_apart)
{
    ASSERT_TEXT(elements_held("xe.load.b32.1r3x2c", 4), "0,0 0,3 | 0,1 0,4 | 0,2 0,5 | 0 0");
    ASSERT_TEXT(elements_held("xe.load_transpose.b32.3r1x1c", 4), "0,0 | 1,0 | 2,0 | 0");
    ASSERT_TEXT(elements_held("xe.load_transform.b16.3r2x1c", 2), "0,0 1,0 2,0 0 | 0,1 1,1 2,1 0");
    ASSERT_TEXT(elements_held("xe.load.b32.1r2x2c", 4), "0,0 0,2 | 0,1 0,3 | ? ? | ? ?");
    ASSERT_TEXT(elements_held("xe.store.b16.2r2x2c", 2), "0,0 1,0 0,2 1,2 | 0,1 1,1 0,3 1,3");
}

Test(xe_model, regroups_the_same_registers_for_a_narrower_view)
{
    ASSERT_TEXT(elements_held("xe.load.b16.1r4x1c.as16", 2), "0,0 0,2 | 0,1 0,3");
    ASSERT_TEXT(elements_held("xe.load_transform.b16.2r2x1c.as16", 2), "0,0 0,1 | 1,0 1,1");
}

Test(xe_model, holds_each_bit_of_any_block_once)
{
    tv_ctx *cx = tv_test_ctx();
    int modelled = 0;
    for (int i = 0; i < 3 * 4 * 9 * 5 * 2; i++) {
        tv_instruction block = tv_xe_block((tv_xe_kind)(i % 3), 8 << i / 3 % 4, 1 + i / 12 % 9 * 3,
                                           1 + i / 108 % 5 * 4, 1 + i / 540);
        tv_mark mark = tv_ctx_mark(cx);
        const char *text = tv_instruction_text(cx, block);
        cr_assert(tv_instruction_equal(tv_instruction_parse(text), block), "%s", text);
        const tv_placement *t = tv_model_placement(cx, block);
        cr_assert_eq(!t, tv_instruction_error(cx, block) != NULL, "%s", text);
        int bits = t ? t->src.bits : 0, held = 0;
        bool *seen = TV_ARRAY(cx, bool, (size_t)bits + 1), sound = true;
        for (int32_t slot = 0; t && slot < tv_dst_slots(t); slot++) {
            int64_t bit = t->dst.locations[slot];
            sound = sound && bit < bits && (bit < 0 || !seen[bit]);
            if (sound && bit >= 0)
                held += seen[bit] = true;
        }
        cr_assert(sound && held == bits, "%s", text);
        modelled += t != NULL;
        tv_ctx_rewind(cx, mark);
    }
    cr_assert_gt(modelled, 500);
}

Test(xe_model, refuses_what_is_no_opcode)
{
    static const char *const bad[] = {"xe.load",
                                      "xe.load.b16.8r16x",
                                      "xe.load.b16.0r16x1c",
                                      "xe.load.b16.8r16x1c.",
                                      "xe.loads.b16.8r16x1c",
                                      "xe.load.b16.99999999999r16x1c"};
    for (size_t i = 0; i < TV_COUNT(bad); i++)
        cr_assert_null(tv_instruction_parse(bad[i]).family, "%s", bad[i]);
}
