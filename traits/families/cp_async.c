#include "traits/families/cp_async.h"

#include "traits/families/qualifiers.h"

static tv_instruction parse(const char *opcode)
{
    tv_qualifiers q;
    if (!tv_split_opcode(opcode, "cp.async", &q))
        return (tv_instruction){0};
    bool bypass_l1 = tv_take_qualifier(&q, "cg");
    bool has_cache_operator = bypass_l1 || tv_take_qualifier(&q, "ca");
    const char *to = tv_take_qualifier(&q, TV_SHARED_QUALIFIERS);
    const char *from = tv_take_qualifier(&q, "global");
    bool destination_first = !from || (to && to < from);
    int bits = tv_take_number(&q, "b", TV_MAX_COPY_BITS);
    bool zero_fill = tv_take_qualifiers(&q, "zfill");
    tv_take_qualifiers(&q, TV_L2_HINTS);
    if (q.count || !has_cache_operator || !destination_first || bits < 1)
        return (tv_instruction){0};
    return TV_INSTRUCTION(&tv_cp_async_family, tv_cp_async, bits, bypass_l1, zero_fill);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    tv_cp_async c = TV_FIELDS(tv_cp_async, instruction);
    return tv_format(cx, "cp.async.%s.b%d%s", c.bypass_l1 ? "cg" : "ca", c.bits,
                     c.zero_fill ? ".zfill" : "");
}

static tv_signature signature(tv_instruction instruction)
{
    tv_cp_async c = TV_FIELDS(tv_cp_async, instruction);
    return (tv_signature){.lanes = 1,
                          .arch = 80,
                          .element_bits = c.bits,
                          .operand_count = 2,
                          .operands = {{TV_GLOBAL, .bits = c.bits}, {TV_SHARED, .bits = c.bits}},
                          .zero_fill = c.zero_fill};
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    (void)cx;
    tv_cp_async c = TV_FIELDS(tv_cp_async, instruction);
    if (c.bypass_l1 && c.bits != 128)
        return "cp.async.cg copies 16 bytes only";
    if (c.bits != 32 && c.bits != 64 && c.bits != 128)
        return "cp.async.ca copies 4, 8 or 16 bytes only";
    return NULL;
}

static const char *op_of_width(tv_ctx *cx, tv_instruction instruction, const char *type, int bits)
{
    tv_cp_async c = TV_FIELDS(tv_cp_async, instruction);
    if (bits < 32)
        return NULL;
    return tv_format(cx, "SM80_CP_ASYNC_CACHE%s%s<%s>",
                     c.bypass_l1 && bits == 128 ? "GLOBAL" : "ALWAYS", c.zero_fill ? "_ZFILL" : "",
                     type);
}

const tv_family tv_cp_async_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .op_of_width = op_of_width,
};
