#include "tests/verify/mma_runs.h"

#include "kernels/mma_probe.h"
#include "tests/support/support.h"
#include "verify/probe/recording_reader.h"

/* Adds each opcode that exists among those made of one word from each list. "-" is no word. */
static void add_products(tv_test_instructions *all, const char *start, const char *const *lists)
{
    tv_ctx *cx = tv_test_ctx();
    tv_strings words = *lists ? tv_test_split(*lists, ' ') : (tv_strings){0};
    for (size_t i = 0; i < words.count; i++)
        add_products(all, *words.at[i] == '-' ? start : tv_format(cx, "%s.%s", start, words.at[i]),
                     lists + 1);
    tv_instruction instruction = *lists ? (tv_instruction){0} : tv_instruction_parse(start);
    if (instruction.family && !tv_instruction_error(cx, instruction) &&
        tv_signature_of(instruction).arch <= 90)
        TV_PUSH(cx, all, instruction);
}

#define ADD(start, ...) add_products(&all, start, (const char *const[]){__VA_ARGS__, NULL})

tv_test_instructions tv_test_hopper_mmas(void)
{
    static const char shapes[] = "m8n8k4 m8n8k16 m8n8k32 m8n8k128 m16n8k4 m16n8k8 m16n8k16 "
                                 "m16n8k32 m16n8k64 m16n8k128 m16n8k256";
    static const char types[] =
        "f16.f16.f16.f16 f32.f16.f16.f32 f32.bf16.bf16.f32 f32.tf32.tf32.f32 f64.f64.f64.f64 "
        "f32.e4m3.e5m2.f32 f16.e5m2.e4m3.f16 s32.s8.u8.s32 s32.u8.s8.s32 s32.s4.u4.s32 "
        "s32.u4.s4.s32 s32.b1.b1.s32.and.popc s32.b1.b1.s32.xor.popc";
    static const char wgmma_types[] =
        "f16.f16.f16 f32.bf16.bf16 f32.tf32.tf32 f32.e4m3.e5m2 f16.e5m2.e4m3 s32.s8.u8 "
        "s32.b1.b1.and.popc";
    tv_test_instructions all = {0};
    ADD("mma", shapes, types);
    ADD("mma.m8n8k4", "row.row col.row col.col", "f16.f16.f16.f16 f32.f16.f16.f32");
    ADD("mma.m8n8k4.f32.f16.f16.f16", "-");
    ADD("mma.sp::ordered_metadata", shapes, types, "- sel1 sel2 sel3");
    ADD("mma.sp.m16n8k16.f32.f16.f16.f32", "-");
    ADD("wgmma.mma_async", "- sp", "m64n24k8 m64n24k16 m64n24k32 m64n24k64 m64n24k256", wgmma_types,
        "- rs", "- sel1", "- trans_a", "- trans_b");
    ADD("wgmma.mma_async", "- sp", "m64n8k32 m64n256k32", "f32.f16.f16 s32.u8.s8", "rs");
    ADD("dp4a", "s32.s32 s32.u32 u32.u32");
    ADD("dp2a", "lo hi", "s32.u32 u32.s32");
    ADD("fma.rn", "f16 bf16 f32 f64");
    cr_assert_gt(all.count, 150);
    return all;
}

enum { M, N, K, CHUNKS, AXES, MAX_EXTENT = 512 };

/* For each index that was seen, 1 + that of the placement. */
typedef int renumbering[AXES][MAX_EXTENT];

static bool agrees(int *renumbered, int64_t seen, int64_t expected)
{
    renumbered[seen] = renumbered[seen] ? renumbered[seen] : (int)expected + 1;
    return renumbered[seen] == expected + 1;
}

static bool has_same_slots(tv_observation seen, const tv_placement *placement, size_t operand,
                           renumbering axes)
{
    static const int row_axis[] = {M, N, M, M, M}, column_axis[] = {K, K, N, N, CHUNKS};
    const tv_operand *o = &seen.signature->operands[operand];
    int values = o->bits / o->element_bits;
    for (int slot = 0; slot < seen.placement->threads * values; slot++) {
        int64_t x = seen.placement->operands[operand].locations[slot];
        int64_t y = placement->operands[operand]
                        .locations[seen.lanes[slot / values] * values + slot % values];
        if (x < 0 || y < 0 ? x != y
                           : !agrees(axes[row_axis[operand]], x / o->element_bits % o->rows,
                                     y / o->element_bits % o->rows) ||
                                 !agrees(axes[column_axis[operand]], x / o->element_bits / o->rows,
                                         y / o->element_bits / o->rows))
            return false;
    }
    return true;
}

static bool is_same_operand(const tv_operand *x, const tv_operand *y)
{
    return x->space == y->space && x->addressing == y->addressing && x->bits == y->bits &&
           x->type == y->type && x->element_bits == y->element_bits && x->rows == y->rows &&
           x->columns == y->columns && x->mn_major == y->mn_major;
}

const char *tv_test_mma_difference(tv_observation seen, const tv_signature *signature,
                                   const tv_placement *placement)
{
    if (!seen.placement)
        return seen.reason ? seen.reason : "nothing was seen";
    const tv_operand *o = signature->operands;
    bool fixes_n = o[TV_OPERAND_B].space == TV_SHARED, sparse = o[TV_OPERAND_E].bits;
    const bool fixed[AXES] = {o[TV_OPERAND_A].space == TV_SHARED, fixes_n, fixes_n || sparse, true};
    renumbering axes = {0};
    for (int axis = 0; axis < AXES; axis++)
        for (int i = 0; fixed[axis] && i < MAX_EXTENT; i++)
            axes[axis][i] = i + 1;
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < TV_PROBED_OPERANDS; i++)
        if (seen.signature->lanes * signature->products.count != signature->lanes ||
            !is_same_operand(&seen.signature->operands[i], &o[i]) ||
            (o[i].space == TV_REGISTERS && !has_same_slots(seen, placement, i, axes)))
            tv_printf(&out, "%c differs; ", "ABCDE"[i]);
    if (!out.length)
        return NULL;
    tv_put(&out, "the probe found\n");
    tv_put_recorded_mma(&out, &seen);
    return tv_string(&out);
}
