#include "traits/families/tcgen05.h"

#include "base/arithmetic.h"
#include "traits/families/qualifiers.h"

enum { MOST_REGISTERS = 128 };

static const struct shape {
    const char *name;
    int lanes, columns;
} shapes[] = {
    {"32x32b", 32, 1},  {"16x32bx2", 16, 1}, {"16x64b", 16, 2},
    {"16x128b", 16, 4}, {"16x256b", 16, 8},
};

/* Of each thread. */
static int register_count(tv_tcgen05 t)
{
    return (1 + tv_tcgen05_has_halves(t)) * t.repeats * t.lanes * t.columns / TV_WARP;
}

/* The split that puts the second half just after the first. */
static int adjacent_split(tv_tcgen05 t)
{
    return tv_tcgen05_has_halves(t) ? t.repeats * (1 + t.packed) : 0;
}

static tv_instruction parse(const char *opcode)
{
    tv_qualifiers q;
    tv_tcgen05 t = {.store = tv_split_opcode(opcode, "tcgen05.st", &q)};
    if (!t.store && !tv_split_opcode(opcode, "tcgen05.ld", &q))
        return (tv_instruction){0};
    for (const struct shape *s = shapes; !t.lanes && s < shapes + TV_COUNT(shapes); s++) {
        if (tv_take_qualifier(&q, s->name)) {
            t.lanes = s->lanes;
            t.columns = s->columns;
        }
    }
    t.repeats = tv_take_number(&q, "x", MOST_REGISTERS);
    t.packed = tv_take_qualifiers(&q, t.store ? "unpack::16b" : "pack::16b");
    t.split = tv_tcgen05_has_halves(t) ? tv_take_number(&q, "split", TV_FARTHEST_SPLIT) : -1;
    bool reduces = !t.store && tv_take_qualifier(&q, "red");
    if (reduces) {
        t.reduction = tv_take_reduction(&q);
        tv_take_qualifiers(&q, "abs NaN");
    }
    tv_take_qualifiers(&q, "sync aligned b32");
    if (q.count || reduces != (t.reduction.operation && t.reduction.type) || !t.lanes ||
        !tv_is_power_of_two(t.repeats))
        return (tv_instruction){0};
    t.split = t.split < 0 ? adjacent_split(t) : t.split;
    return tv_instruction_of(&tv_tcgen05_family, &t, sizeof t);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    tv_tcgen05 t = TV_FIELDS(tv_tcgen05, instruction);
    const struct shape *s = shapes;
    while (s->lanes != t.lanes || s->columns != t.columns)
        s++;
    const char *packing = !t.packed ? "" : t.store ? ".unpack::16b" : ".pack::16b";
    return tv_format(cx, "tcgen05.%s.%s.x%d%s%s%s",
                     t.store                 ? "st"
                     : t.reduction.operation ? "ld.red"
                                             : "ld",
                     s->name, t.repeats, packing, tv_reduction_text(cx, t.reduction),
                     t.split == adjacent_split(t) ? "" : tv_format(cx, ".split%d", t.split));
}

static tv_signature signature(tv_instruction instruction)
{
    tv_tcgen05 t = TV_FIELDS(tv_tcgen05, instruction);
    tv_operand registers = {TV_REGISTERS, .bits = register_count(t) * TV_CELL_BITS};
    tv_operand block = {TV_TENSOR_MEMORY, TV_BLOCK_ADDRESS, TV_WARP * registers.bits};
    return (tv_signature){.lanes = TV_WARP,
                          .arch = t.reduction.operation ? 103 : 100,
                          .element_bits = t.packed ? 16 : TV_CELL_BITS,
                          .operand_count = 2,
                          .operands = {t.store ? registers : block, t.store ? block : registers},
                          .reduces = t.reduction.operation != 0};
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_tcgen05 t = TV_FIELDS(tv_tcgen05, instruction);
    int registers = register_count(t);
    if (t.reduction.operation && (t.columns > 1 || t.repeats < 2 || t.packed))
        return "tcgen05.ld.red has the shapes 32x32b and 16x32bx2, from .x2 on, and does not pack";
    if (registers <= MOST_REGISTERS)
        return NULL;
    return tv_format(cx, "%s would take %d registers, and the limit is %d", print(cx, instruction),
                     registers, MOST_REGISTERS);
}

const tv_family tv_tcgen05_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .not_emulated = "tensor memory",
};
