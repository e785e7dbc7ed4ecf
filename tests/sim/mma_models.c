/* The models of MMAs, against the formulas and examples that their specifications state. */
#include "sim/models/model.h"
#include "sim/models/tcgen05_mma.h"
#include "tests/support/support.h"

#define SCALED(kind, shape) "mma.kind::" kind ".block_scale." shape ".f32.e2m1.e2m1.f32"

typedef struct {
    tv_signature s;
    const tv_placement *p;
    const char *opcode;
} model;

static model model_of(const char *opcode)
{
    tv_instruction in = tv_instruction_parse(opcode);
    model m = {tv_signature_of(in), tv_model_placement(tv_test_ctx(), in), opcode};
    cr_assert_not_null(m.p, "%s", opcode);
    return m;
}

static int values_of(const model *m, tv_mma_operand which)
{
    return m->s.operands[which].bits / m->s.operands[which].element_bits;
}

/* Negative for a value that is ignored. */
static int64_t index_of(const model *m, tv_mma_operand which, int thread, int value)
{
    const tv_placed_operand *o = &m->p->operands[which];
    int64_t location = o->locations[thread * values_of(m, which) + value];
    return location < 0 ? location : location / o->unit;
}

/* The row and column are the specification's, in which B is K x N. */
static void expect_entry(const model *m, tv_mma_operand which, int thread, int value, int row,
                         int column)
{
    int rows = m->s.operands[which].rows;
    if (index_of(m, which, thread, value) !=
        (which == TV_OPERAND_B ? column + rows * row : row + rows * column))
        cr_assert_fail("%s: operand %d, thread %d, value %d", m->opcode, which, thread, value);
}

/* In the ISA's terms: g is groupID, t is threadID_in_group, and i counts a thread's elements. */
#define EXPECT_FRAGMENT(opcode, operand, row, column)                           \
    do {                                                                        \
        model m = model_of(opcode);                                             \
        for (int at = 0; at < 32 * values_of(&m, TV_OPERAND_##operand); at++) { \
            int lane = at % 32, g = lane >> 2, t = lane % 4, i = at / 32;       \
            (void)g, (void)t;                                                   \
            expect_entry(&m, TV_OPERAND_##operand, lane, i, row, column);       \
        }                                                                       \
    } while (0)

Test(mma_models, quad_pairs_follow_the_isa)
{
    EXPECT_FRAGMENT("mma.m8n8k4.row.row.f16.f16.f16.f16", A, t + 4 * (lane >= 16), i);
    EXPECT_FRAGMENT("mma.m8n8k4.col.row.f16.f16.f16.f16", A, i % 4 + 4 * (lane >= 16), t);
    EXPECT_FRAGMENT("mma.m8n8k4.col.row.f16.f16.f16.f16", B, t, i + 4 * (lane >= 16));
    EXPECT_FRAGMENT("mma.m8n8k4.col.col.f16.f16.f16.f16", B, i, t + 4 * (lane >= 16));
    EXPECT_FRAGMENT("mma.m8n8k4.f32.f16.f16.f16", C, t + 4 * (lane >= 16), i);
    EXPECT_FRAGMENT("mma.m8n8k4.f32.f16.f16.f16", D, (lane & 1) + (i & 2) + 4 * (lane >= 16),
                    (i & 4) + (lane & 2) + (i & 1));
}

Test(mma_models, floats_follow_the_isa)
{
    EXPECT_FRAGMENT("mma.m8n8k4.f64.f64.f64.f64", A, g, t);
    EXPECT_FRAGMENT("mma.m8n8k4.f64.f64.f64.f64", C, g, t * 2 + (i & 1));
    EXPECT_FRAGMENT("mma.m16n8k4.f32.tf32.tf32.f32", A, g + 8 * i, t);
    EXPECT_FRAGMENT("mma.m16n8k8.f32.tf32.tf32.f32", A, g + 8 * (i % 2), t + 4 * (i >= 2));
    EXPECT_FRAGMENT("mma.m16n8k8.f32.tf32.tf32.f32", B, t + 4 * i, g);
    EXPECT_FRAGMENT("mma.m16n8k8.f16.f16.f16.f16", A, g + 8 * (i >= 2), t * 2 + (i & 1));
    EXPECT_FRAGMENT("mma.m16n8k8.f16.f16.f16.f16", D, g + 8 * (i >= 2), t * 2 + (i & 1));
    EXPECT_FRAGMENT("mma.m16n8k16.f32.bf16.bf16.f32", A, i < 2 || (4 <= i && i < 6) ? g : g + 8,
                    t * 2 + (i & 1) + 8 * (i >= 4));
    EXPECT_FRAGMENT("mma.m16n8k16.f32.f16.f16.f32", B, t * 2 + (i & 1) + 8 * (i >= 2), g);
    EXPECT_FRAGMENT("mma.m16n8k16.f64.f64.f64.f64", A, g + 8 * (i % 2), i * 2 - 2 * (i % 2) + t);
    EXPECT_FRAGMENT("mma.m16n8k16.f64.f64.f64.f64", B, t + i * 4, g);
    EXPECT_FRAGMENT("mma.m16n8k32.kind::f8f6f4.f32.e2m1.e3m2.f32", A,
                    i < 4 || (8 <= i && i < 12) ? g : g + 8, t * 4 + (i & 3) + 16 * (i >= 8));
    EXPECT_FRAGMENT(SCALED("mxf4", "m16n8k64") ".ue8m0", B, t * 8 + (i & 7) + 32 * (i >= 8), g);
}

Test(mma_models, integers_follow_the_isa)
{
    EXPECT_FRAGMENT("mma.m8n8k16.s32.s8.u8.s32", A, g, t * 4 + i);
    EXPECT_FRAGMENT("mma.m8n8k32.s32.s4.s4.s32", B, t * 8 + i, g);
    EXPECT_FRAGMENT("mma.m16n8k16.s32.s8.s8.s32", A, g + 8 * (i >= 4), t * 4 + (i & 3));
    EXPECT_FRAGMENT("mma.m16n8k32.s32.s8.s8.s32", B, t * 4 + (i & 3) + 16 * (i >= 4), g);
    EXPECT_FRAGMENT("mma.m16n8k32.s32.s4.s4.s32", A, g + 8 * (i >= 8), t * 8 + (i & 7));
    EXPECT_FRAGMENT("mma.m16n8k64.s32.u4.u4.s32", A, i < 8 || (16 <= i && i < 24) ? g : g + 8,
                    t * 8 + (i & 7) + 32 * (i >= 16));
    EXPECT_FRAGMENT("mma.m16n8k128.s32.b1.b1.s32.and.popc", A, g + 8 * (i >= 32),
                    t * 32 + (i & 31));
    EXPECT_FRAGMENT("mma.m16n8k256.s32.b1.b1.s32.xor.popc", B, t * 32 + (i & 31) + 128 * (i >= 32),
                    g);
}

/* The ISA gives the first column of each register's chunks. Half as many are stored before it. */
Test(mma_models, a_sparse_a_follows_the_isa)
{
    EXPECT_FRAGMENT("mma.sp.m16n8k32.f32.f16.f16.f32", A, i < 2 || (4 <= i && i < 6) ? g : g + 8,
                    (t * 4 + 16 * (i >= 4)) / 2 + i % 2);
    EXPECT_FRAGMENT("mma.sp.m16n8k16.f32.tf32.tf32.f32", A, g + 8 * (i % 2),
                    (t * 2 + 8 * (i >= 2)) / 2);
    EXPECT_FRAGMENT("mma.sp.m16n8k64.s32.s4.s4.s32", A, g + 8 * (i >= 8), t * 16 / 2 + i % 8);
}

static void expect_each_element_once(const model *m, tv_mma_operand which, int product)
{
    const tv_operand *o = &m->s.operands[which];
    int size = o->rows * o->columns, found = 0;
    bool *seen = TV_ARRAY(tv_test_ctx(), bool, (size_t)size);
    for (int at = 0; at < m->s.lanes * values_of(m, which); at++) {
        int thread = at % m->s.lanes;
        int64_t index = index_of(m, which, thread, at / m->s.lanes);
        if (index < 0 || thread / m->s.products.stride % m->s.products.count != product)
            continue;
        if (index >= size || seen[index])
            cr_assert_fail("%s: operand %d, thread %d", m->opcode, which, thread);
        seen[index] = true;
        found++;
    }
    cr_assert_eq(found, size, "%s: operand %d", m->opcode, which);
}

/* Tries every shape on a pattern, and returns how many exist. */
static int expect_bijections(const char *pattern)
{
    tv_ctx *cx = tv_test_ctx();
    static const int ms[] = {1, 2, 3, 8, 16, 64}, ns[] = {1, 8, 16, 24, 256};
    int count = 0;
    for (size_t i = 0; i < TV_COUNT(ms) * TV_COUNT(ns) * 9; i++) {
        const char *opcode =
            tv_format(cx, "%s.m%dn%dk%d", pattern, ms[i % TV_COUNT(ms)],
                      ns[i / TV_COUNT(ms) % TV_COUNT(ns)], 1 << i / TV_COUNT(ms) / TV_COUNT(ns));
        if (tv_instruction_error(cx, tv_instruction_parse(opcode)))
            continue;
        model m = model_of(opcode);
        count++;
        for (tv_mma_operand which = 0; which < m.s.operand_count; which++) {
            bool has_locations = m.p->operands[which].locations;
            cr_assert_eq(has_locations, m.s.operands[which].space == TV_REGISTERS);
            for (int product = 0; has_locations && product < m.s.products.count; product++)
                expect_each_element_once(&m, which, product);
        }
    }
    return count;
}

Test(mma_models, each_element_of_each_operand_is_in_one_place)
{
    static const struct {
        const char *pattern;
        int shapes;
    } cases[] = {
        {"mma.f32.f16.f16.f32", 3},
        {"mma.col.row.f16.f16.f16.f16", 1},
        {"mma.f64.f64.f64.f64", 4},
        {"mma.f32.tf32.tf32.f32", 2},
        {"mma.f16.e4m3.e5m2.f16", 2},
        {"mma.s32.s8.u8.s32", 3},
        {"mma.s32.u4.u4.s32", 3},
        {"mma.s32.b1.b1.s32.and.popc", 3},
        {"mma.sp.f32.f16.f16.f32.sel1", 2},
        {"mma.sp.f32.bf16.bf16.f32.sel3", 1},
        {"mma.sp.f32.tf32.tf32.f32", 2},
        {"mma.sp.s32.s8.s8.s32", 2},
        {"mma.sp.s32.s4.s4.s32.sel1", 1},
        {SCALED("mxf8f6f4", "sp::ordered_metadata") ".ue8m0.bid_a3.tid_a1.tid_b2", 1},
        {SCALED("mxf4nvf4", "scale_vec::4X") ".ue4m3", 1},
        {SCALED("mxf4", "sync") ".ue8m0.bid_b2", 1},
        {"wgmma.mma_async.f16.f16.f16.rs", 4},
        {"wgmma.mma_async.f32.tf32.tf32", 4},
        {"wgmma.mma_async.s32.b1.b1.and.popc.rs", 4},
        {"wgmma.mma_async.sp.f32.f16.f16.rs.sel1", 4},
        {"wgmma.mma_async.sp.s32.s8.s8.rs", 4},
        {"fma.rn.f16x2", 1},
        {"fma.f32", 1},
        {"dpas.f32.tf32.tf32.f32", 8},
        {"dpas.bf16.bf16.bf16.bf16.b_as16", 8},
        {"dpas.s32.u4.s8.s32", 8},
        {"dpas.s32.s8.u4.s32.a_as32.b_as8", 8},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        cr_expect_eq(expect_bijections(cases[i].pattern), cases[i].shapes, "%s", cases[i].pattern);
}

Test(mma_models, selectors_pick_the_lanes_and_bytes_that_the_isa_says)
{
    model one = model_of("mma.sp.m16n8k16.f32.f16.f16.f32.sel2");
    model pair = model_of("wgmma.mma_async.sp.m64n8k32.f32.f16.f16.sel1");
    model scaled = model_of(SCALED("mxf4", "m16n8k64") ".ue8m0.bid_a2.tid_a1.tid_b1");
    for (int lane = 0; lane < 32; lane++) {
        cr_assert_eq(index_of(&one, TV_OPERAND_E, lane, 7) >= 0, lane % 4 == 2);
        int64_t third_warp = index_of(&pair, TV_OPERAND_E, 64 + lane, 7);
        cr_assert(lane % 4 >= 2 ? third_warp % 64 / 16 == 2 : third_warp == TV_UNDEFINED);
        for (int byte = 0; byte < 4; byte++) {
            cr_assert_eq(index_of(&scaled, TV_OPERAND_SFA, lane, byte) >= 0,
                         lane % 4 >= 2 && byte >= 2);
            cr_assert_eq(index_of(&scaled, TV_OPERAND_SFB, lane, byte) >= 0,
                         lane % 4 == 1 && byte < 2);
        }
    }
    expect_entry(&scaled, TV_OPERAND_SFA, 4 * 5 + 3, 3, 5 + 8, 1);
    expect_entry(&scaled, TV_OPERAND_SFB, 4 * 5 + 1, 1, 5, 1);
    model high = model_of("dp2a.hi.s32.s32");
    expect_entry(&high, TV_OPERAND_B, 0, 3, 1, 0);
    cr_assert_eq(index_of(&high, TV_OPERAND_B, 0, 1), TV_UNDEFINED);
}

Test(mma_models, a_warpgroup_is_four_warps_and_d_goes_on_along_n)
{
    model m = model_of("wgmma.mma_async.m64n40k16.f32.f16.f16.rs");
    for (int thread = 0; thread < 128; thread++) {
        int row = 16 * (thread / 32) + thread % 32 / 4, column = 2 * (thread % 4);
        for (int i = 0; i < 20; i++)
            expect_entry(&m, TV_OPERAND_D, thread, i, row + 8 * (i / 2 % 2),
                         column + i % 2 + 8 * (i / 4));
        expect_entry(&m, TV_OPERAND_A, thread, 7, row + 8, column + 9);
    }
}

Test(mma_models, dpas_follows_the_three_cases_of_the_extension)
{
    model equal = model_of("dpas.m2n16k16.f32.f16.f16.f32");
    model wider = model_of("dpas.m2n16k32.s32.s8.s8.s32");
    model narrower = model_of("dpas.m4n16k8.f32.tf32.tf32.f32");
    model one_row = model_of("dpas.m1n16k8.f32.tf32.tf32.f32");
    model bytes = model_of("dpas.m2n16k32.s32.s8.s8.s32.a_as8.b_as8");
    for (int lane = 0; lane < 16; lane++) {
        expect_entry(&equal, TV_OPERAND_A, lane, 1, 1, lane);
        expect_entry(&equal, TV_OPERAND_D, lane, 1, 1, lane);
        expect_entry(&wider, TV_OPERAND_A, lane, 3, 1, 2 * lane + 1);
        expect_entry(&wider, TV_OPERAND_B, lane, 13, 13, lane);
        expect_entry(&narrower, TV_OPERAND_A, lane, 1, 2 + lane / 8, lane % 8);
        cr_assert_eq(index_of(&one_row, TV_OPERAND_A, lane, 0), lane < 8 ? lane : TV_UNDEFINED);
        expect_entry(&bytes, TV_OPERAND_A, lane, 1, 0, 16 + lane);
        expect_entry(&bytes, TV_OPERAND_B, lane, 1, lane % 4, 4 + lane / 4);
    }
}

/* "CTA LANE COLUMN BIT xCOPIES" */
static const char *place_of(const char *form, tv_mma_operand which, int row, int column)
{
    tv_ctx *cx = tv_test_ctx();
    tv_instruction in =
        tv_instruction_parse(tv_format(cx, "tcgen05.mma.kind::f16.f16.f16.f16.%s", form));
    cr_assert(in.family && !tv_instruction_error(cx, in), "%s", form);
    tv_tensor_memory_place at;
    if (!tv_place_in_tensor_memory(in, which, row, column, &at))
        return "none";
    int bit = (int)(at.address % TV_TENSOR_LANE_BITS);
    return tv_format(cx, "%d %d %d %d x%d", at.cta, (int)(at.address / TV_TENSOR_LANE_BITS),
                     bit / TV_CELL_BITS, bit % TV_CELL_BITS, at.copies);
}

Test(mma_models, accumulators_lie_in_each_of_the_seven_layouts)
{
    ASSERT_TEXT(place_of("cta_group::2.m256n64k16", TV_OPERAND_D, 200, 50), "1 72 50 0 x1");
    ASSERT_TEXT(place_of("cta_group::2.m128n64k16", TV_OPERAND_D, 100, 50), "1 100 18 0 x1");
    ASSERT_TEXT(place_of("sp.cta_group::2.m128n64k32", TV_OPERAND_D, 100, 50), "1 68 50 0 x1");
    ASSERT_TEXT(place_of("cta_group::1.m128n64k16", TV_OPERAND_C, 100, 50), "0 100 50 0 x1");
    ASSERT_TEXT(place_of("ws.cta_group::1.m64n64k16", TV_OPERAND_D, 20, 50), "0 84 18 0 x1");
    ASSERT_TEXT(place_of("cta_group::1.m64n64k16", TV_OPERAND_D, 20, 50), "0 36 50 0 x1");
    ASSERT_TEXT(place_of("ws.cta_group::1.m32n64k16", TV_OPERAND_D, 20, 50), "0 116 2 0 x1");
}

Test(mma_models, a_in_tensor_memory_is_packed_where_a_source_says_so)
{
    ASSERT_TEXT(place_of("cta_group::1.m128n8k16.ts", TV_OPERAND_A, 100, 15), "0 100 7 16 x1");
    ASSERT_TEXT(place_of("cta_group::2.m128n16k16.ts", TV_OPERAND_A, 100, 15), "1 36 7 16 x2");
    ASSERT_TEXT(place_of("cta_group::1.m64n8k16.ts", TV_OPERAND_A, 0, 0), "none");
    ASSERT_TEXT(place_of("cta_group::1.m128n8k16", TV_OPERAND_A, 0, 0), "none");
    ASSERT_TEXT(place_of("sp.cta_group::1.m128n8k32", TV_OPERAND_E, 0, 0), "none");
}

/* Any opcode gives an error or a model, and never both. */
Test(mma_models, a_changed_opcode_has_a_model_just_if_it_exists)
{
    static const char *const opcodes[] = {
        "mma.m16n8k32.s32.s8.s8.s32",
        "mma.sp.m16n8k16.f32.f16.f16.f32",
        SCALED("mxf4", "m16n8k64") ".ue8m0",
        "wgmma.mma_async.m64n8k32.f16.e4m3.e4m3",
        "tcgen05.mma.cta_group::1.kind::f16.m128n64k16.f32.f16.f16",
        "tcgen05.mma.cta_group::2.kind::mxf4.block_scale.m256n64k64.f32.e2m1.e2m1.ue8m0",
        "dp2a.lo.s32.u32",
        "fma.rn.f16x2.m1n2k1",
        "fma.s32.s8.s8.s32",
        "dpas.m3n16k32.s32.s4.u8.s32",
    };
    tv_strings words = tv_test_split(
        "sp ws rs ts sel1 sel255 bid_a2 tid_b255 trans_a block16 scale_vec::4X block_scale f64 b1 "
        "ue8m0 u4 e3m2 tf32 f32 m1n1k1 m8n8k4 m9999n9999k9999 m9999n1k9999 m64n256k64 kind::mxf4 "
        "kind::i8 a_as64 a_as1 b_as255 b_as8 f32x2 hi",
        ' ');
    tv_ctx *cx = tv_test_ctx();
    int existing = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(4000); seed++) {
        tv_random r = {seed};
        tv_strings parts = tv_test_split(TV_RANDOM_OF(&r, opcodes), '.');
        tv_text opcode = {.cx = cx};
        tv_put(&opcode, parts.at[0]);
        for (size_t i = 1; i <= parts.count; i++) {
            if (tv_random_one_in(&r, 8))
                tv_printf(&opcode, ".%s", words.at[tv_random_word(&r) % words.count]);
            if (i < parts.count && !tv_random_one_in(&r, 12))
                tv_printf(&opcode, ".%s", parts.at[i]);
        }
        tv_instruction in = tv_instruction_parse(tv_string(&opcode));
        bool exists = in.family && !tv_instruction_error(cx, in);
        if (tv_is_mma(in) != (in.family != NULL) ||
            exists != (tv_model_placement(cx, in) != NULL) ||
            (exists &&
             !tv_instruction_equal(in, tv_instruction_parse(tv_instruction_text(cx, in)))))
            cr_assert_fail("%s", tv_string(&opcode));
        existing += exists;
    }
    cr_assert(existing > 500 && !tv_failed(cx));
}
