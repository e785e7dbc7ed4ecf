#include "traits/families/tcgen05_cp.h"

#include "traits/families/qualifiers.h"

static const struct shape {
    const char *name;
    int rows, row_bits;
    int warps; /* that receive each row */
} shapes[] = {
    {"128x256b", 128, 256, 1}, {"4x256b", 4, 256, 1},   {"128x128b", 128, 128, 1},
    {"64x128b", 64, 128, 2},   {"32x128b", 32, 128, 4},
};

static const struct {
    const char *name;
    int warps;
} multicasts[] = {
    [TV_CP_TO_ONE_WARP] = {"", 1},
    [TV_CP_TO_PAIRS_02_13] = {"warpx2::02_13", 2},
    [TV_CP_TO_PAIRS_01_23] = {"warpx2::01_23", 2},
    [TV_CP_TO_ALL_WARPS] = {"warpx4", 4},
};

static tv_instruction parse(const char *opcode)
{
    tv_qualifiers q;
    if (!tv_split_opcode(opcode, "tcgen05.cp", &q))
        return (tv_instruction){0};
    tv_tcgen05_cp c = {.ctas = tv_take_number(&q, "cta_group::", 2)};
    for (const struct shape *s = shapes; !c.rows && s < shapes + TV_COUNT(shapes); s++) {
        if (tv_take_qualifier(&q, s->name)) {
            c.rows = s->rows;
            c.row_bits = s->row_bits;
        }
    }
    for (tv_cp_multicast m = TV_CP_TO_PAIRS_02_13; !c.multicast && m <= TV_CP_TO_ALL_WARPS; m++)
        c.multicast = tv_take_qualifier(&q, multicasts[m].name) ? m : TV_CP_TO_ONE_WARP;
    const char *packed = tv_take_qualifier(&q, "b4x16_p64 b6x16_p32");
    c.packed_bits = tv_qualifier_number(packed);
    if ((packed && !tv_take_qualifier(&q, "b8x16")) || q.count || !c.rows || c.ctas < 1)
        return (tv_instruction){0};
    return tv_instruction_of(&tv_tcgen05_cp_family, &c, sizeof c);
}

static const struct shape *shape_of(tv_tcgen05_cp c)
{
    const struct shape *s = shapes;
    while (s->rows != c.rows || s->row_bits != c.row_bits)
        s++;
    return s;
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    tv_tcgen05_cp c = TV_FIELDS(tv_tcgen05_cp, instruction);
    const char *formats = c.packed_bits == 4   ? ".b8x16.b4x16_p64"
                          : c.packed_bits == 6 ? ".b8x16.b6x16_p32"
                                               : "";
    return tv_format(cx, "tcgen05.cp.cta_group::%d.%s%s%s%s", c.ctas, shape_of(c)->name,
                     c.multicast ? "." : "", multicasts[c.multicast].name, formats);
}

/* Its lanes are the CTAs, each of which copies from its own shared memory to its tensor memory. */
static tv_signature signature(tv_instruction instruction)
{
    tv_tcgen05_cp c = TV_FIELDS(tv_tcgen05_cp, instruction);
    int bits = c.rows * c.row_bits;
    tv_operand matrix = {TV_SHARED,         TV_DESCRIPTOR,  bits,
                         .element_bits = 1, .rows = c.rows, .columns = c.row_bits};
    tv_operand block = {TV_TENSOR_MEMORY, TV_BLOCK_ADDRESS, bits * shape_of(c)->warps};
    return (tv_signature){.lanes = c.ctas,
                          .arch = 100,
                          .element_bits = c.packed_bits ? 8 : TV_CELL_BITS,
                          .operand_count = 2,
                          .operands = {matrix, block}};
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_tcgen05_cp c = TV_FIELDS(tv_tcgen05_cp, instruction);
    const struct shape *s = shape_of(c);
    if (s->warps == multicasts[c.multicast].warps)
        return NULL;
    return tv_format(cx, "the shape %s takes %s", s->name,
                     s->warps == 1   ? "no multicast"
                     : s->warps == 2 ? ".warpx2::02_13 or .warpx2::01_23"
                                     : ".warpx4");
}

const tv_family tv_tcgen05_cp_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .not_emulated = "tensor memory",
};
