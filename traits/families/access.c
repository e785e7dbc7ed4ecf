#include "traits/families/access.h"

#include "base/arithmetic.h"
#include "traits/families/qualifiers.h"

typedef struct {
    tv_space from, to;
    int bits, zero_fill;
} access;

static const char memory_hints[] =
    "weak volatile relaxed acquire release cta cluster gpu sys ca cg cs lu cv wb wt nc "
    "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate "
    "L2::evict_normal L2::evict_first L2::evict_last " TV_L2_HINTS;

bool tv_is_memory_hint(const char *qualifier, size_t length)
{
    return tv_is_among(qualifier, length, memory_hints);
}

tv_instruction tv_access_instruction(tv_space from, tv_space to, int bits, bool zero_fill)
{
    return TV_INSTRUCTION(&tv_access_family, access, from, to, bits, zero_fill);
}

static tv_instruction parse(const char *opcode)
{
    tv_qualifiers q = {0};
    tv_space from = TV_ANY_SPACE, to = TV_ANY_SPACE;
    int bits = 0;
    bool load = tv_split_opcode(opcode, "ld", &q);
    if (load || tv_split_opcode(opcode, "st", &q)) {
        tv_space memory = tv_take_qualifier(&q, "global")               ? TV_GLOBAL
                          : tv_take_qualifier(&q, TV_SHARED_QUALIFIERS) ? TV_SHARED
                                                                        : TV_ANY_SPACE;
        from = load ? memory : TV_REGISTERS;
        to = load ? TV_REGISTERS : memory;
        const char *vector = tv_take_qualifier(&q, "v2 v4 v8");
        const char *type =
            tv_take_qualifier(&q, "b8 b16 b32 b64 b128 b256 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64");
        bits = tv_qualifier_number(type) * (vector ? tv_qualifier_number(vector) : 1);
        tv_take_qualifiers(&q, memory_hints);
    } else if (tv_split_opcode(opcode, "copy", &q)) {
        bits = tv_take_number(&q, "b", TV_MAX_COPY_BITS);
    }
    return bits > 0 && !q.count ? tv_access_instruction(from, to, bits, false)
                                : (tv_instruction){0};
}

/* Between two registers or two memories it is no one instruction, and so has no widest form. */
static bool is_load_or_store(access a)
{
    return (a.from == TV_REGISTERS) != (a.to == TV_REGISTERS);
}

static const char *name_of(access a)
{
    if (!is_load_or_store(a))
        return "copy";
    if (a.to == TV_REGISTERS)
        return a.from == TV_SHARED ? "ld.shared" : a.from == TV_GLOBAL ? "ld.global" : "ld";
    return a.to == TV_SHARED ? "st.shared" : a.to == TV_GLOBAL ? "st.global" : "st";
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    access a = TV_FIELDS(access, instruction);
    return tv_format(cx, "%s.b%d", name_of(a), a.bits);
}

static tv_signature signature(tv_instruction instruction)
{
    access a = TV_FIELDS(access, instruction);
    return (tv_signature){.lanes = 1,
                          .arch = a.bits > 128 && is_load_or_store(a) ? 100 : 50,
                          .element_bits = a.bits,
                          .operand_count = 2,
                          .operands = {{a.from, .bits = a.bits}, {a.to, .bits = a.bits}},
                          .zero_fill = a.zero_fill};
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    access a = TV_FIELDS(access, instruction);
    int widest = a.from == TV_SHARED || a.to == TV_SHARED ? 128 : 256;
    if (a.bits < 8 || a.bits % 8)
        return tv_format(cx, "a copy moves whole bytes, not %d bit%s", a.bits, tv_plural(a.bits));
    if (is_load_or_store(a) && (a.bits > widest || !tv_is_power_of_two(a.bits)))
        return tv_format(cx, "%s moves a power of two up to %d bytes, not %d", name_of(a),
                         widest / 8, a.bits / 8);
    return NULL;
}

const tv_family tv_access_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .is_assignment = true,
};
