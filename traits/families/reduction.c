#include "traits/families/reduction.h"

enum { WIDEST = 128 }; /* bits */

static const char *const operations[] = {"",    "add", "min", "max", "inc",
                                         "dec", "and", "or",  "xor", "exch"};

static const struct {
    const char *name;
    int bits;
    bool is_float;
} types[] = {
    {""},
    {"b32", 32},
    {"u32", 32},
    {"s32", 32},
    {"b64", 64},
    {"u64", 64},
    {"s64", 64},
    {"f16", 16, true},
    {"bf16", 16, true},
    {"f16x2", 32, true},
    {"bf16x2", 32, true},
    {"f32", 32, true},
    {"f64", 64, true},
    {"e4m3", 8, true},
    {"e5m2", 8, true},
    {"e4m3x2", 16, true},
    {"e5m2x2", 16, true},
    {"e4m3x4", 32, true},
    {"e5m2x4", 32, true},
};

tv_reduction tv_take_reduction(tv_qualifiers *qualifiers)
{
    tv_reduction r = {tv_take_choice(qualifiers, operations, TV_COUNT(operations))};
    for (int i = 1; !r.type && i < (int)TV_COUNT(types); i++)
        r.type = tv_take_qualifier(qualifiers, types[i].name) ? i : 0;
    tv_take_qualifier(qualifiers, "noftz");
    return r;
}

const char *tv_reduction_text(tv_ctx *cx, tv_reduction r)
{
    return tv_format(cx, "%s%s%s%s", r.operation ? "." : "", operations[r.operation],
                     r.type ? "." : "", types[r.type].name);
}

/* --- The two families --- */

typedef enum { RED, ATOM, MULTIMEM_RED, MULTIMEM_ST, MULTIMEM_LD } mnemonic;

static const char *const mnemonics[] = {
    [RED] = "red",
    [ATOM] = "atom",
    [MULTIMEM_RED] = "multimem.red",
    [MULTIMEM_ST] = "multimem.st",
    [MULTIMEM_LD] = "multimem.ld_reduce",
};

typedef struct {
    mnemonic name;
    tv_space memory;
    tv_reduction reduction;
    int vector;
} reduction;

static tv_instruction parse_as(const char *opcode, const tv_family *family, mnemonic first,
                               mnemonic last)
{
    tv_qualifiers q;
    reduction r = {first};
    while (!tv_split_opcode(opcode, mnemonics[r.name], &q))
        if (r.name++ == last)
            return (tv_instruction){0};
    r.memory = tv_take_qualifier(&q, "global") || r.name > ATOM ? TV_GLOBAL
               : tv_take_qualifier(&q, TV_SHARED_QUALIFIERS)    ? TV_SHARED
                                                                : TV_ANY_SPACE;
    r.reduction = tv_take_reduction(&q);
    const char *vector = tv_take_qualifier(&q, "v2 v4 v8");
    r.vector = vector ? tv_qualifier_number(vector) : 1;
    tv_take_qualifiers(&q, "weak relaxed acquire release acq_rel cta cluster gpu sys "
                           "L2::cache_hint acc::f32 acc::f16");
    if (q.count || !r.reduction.type || !r.reduction.operation != (r.name == MULTIMEM_ST))
        return (tv_instruction){0};
    return tv_instruction_of(family, &r, sizeof r);
}

static tv_instruction parse_reduction(const char *opcode)
{
    return parse_as(opcode, &tv_reduction_family, RED, ATOM);
}

static tv_instruction parse_multimem(const char *opcode)
{
    return parse_as(opcode, &tv_multimem_family, MULTIMEM_RED, MULTIMEM_LD);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    reduction r = TV_FIELDS(reduction, instruction);
    const char *space = r.memory == TV_SHARED                     ? ".shared"
                        : r.memory == TV_GLOBAL && r.name <= ATOM ? ".global"
                                                                  : "";
    return tv_format(cx, "%s%s%s%s", mnemonics[r.name], space,
                     r.vector > 1 ? tv_format(cx, ".v%d", r.vector) : "",
                     tv_reduction_text(cx, r.reduction));
}

static tv_signature signature(tv_instruction instruction)
{
    reduction r = TV_FIELDS(reduction, instruction);
    int bits = r.vector * types[r.reduction.type].bits;
    tv_operand registers = {TV_REGISTERS, .bits = bits}, memory = {r.memory, .bits = bits};
    bool loads = r.name == MULTIMEM_LD;
    return (tv_signature){.lanes = 1,
                          .arch = r.vector > 1 || r.name > ATOM ? 90 : 50,
                          .element_bits = bits,
                          .operand_count = 2,
                          .operands = {loads ? memory : registers, loads ? registers : memory},
                          .reduces = r.reduction.operation != 0};
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    reduction r = TV_FIELDS(reduction, instruction);
    int bits = signature(instruction).element_bits;
    if (bits > WIDEST)
        return tv_format(cx, "%s takes up to %d bits, not %d", mnemonics[r.name], WIDEST, bits);
    if (r.vector > 1 && !types[r.reduction.type].is_float)
        return tv_format(cx, "%s takes a vector only of floats", mnemonics[r.name]);
    if (r.vector > 1 && r.memory == TV_SHARED)
        return tv_format(cx, "%s takes a vector only in global memory", mnemonics[r.name]);
    return NULL;
}

const tv_family tv_reduction_family = {
    .target = &tv_nvidia,
    .parse = parse_reduction,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
};

const tv_family tv_multimem_family = {
    .target = &tv_nvidia,
    .parse = parse_multimem,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .not_emulated = "a group of GPUs",
};
