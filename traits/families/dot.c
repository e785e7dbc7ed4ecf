/* dp4a and dp2a, by which one thread adds a dot product of integers to a word. The opcode gives the
 * types of the registers, and the fields hold those of the elements in them. */
#include "traits/families/mma_forms.h"
#include "traits/families/mma_syntax.h"

static const tv_mma_qualifier qualifiers[] = {
    {TV_MMA_FIELD(CHOICE, mode), "lo hi"},
    {TV_MMA_FIELD(CHOICE, a), "s32 u32"},
    {TV_MMA_FIELD(CHOICE, b), "s32 u32"},
    {0},
};

enum { SIGNED = 1, UNSIGNED };

static const tv_mma_syntax dp4a = {"dp4a", qualifiers}, dp2a = {"dp2a", qualifiers};

static uint8_t element_in(int word, int bits)
{
    tv_element_type if_signed = bits == 8 ? TV_S8 : TV_S16, if_not = bits == 8 ? TV_U8 : TV_U16;
    return (uint8_t)(word == SIGNED ? if_signed : word == UNSIGNED ? if_not : TV_UNTYPED);
}

static uint8_t word_of(tv_element_type element)
{
    return !element ? 0 : tv_element_info_of(element)->is_signed ? SIGNED : UNSIGNED;
}

static tv_instruction parse_with(const char *opcode, bool with_suffixes)
{
    tv_mma m;
    bool has_four = tv_mma_parse(&dp4a, opcode, with_suffixes, &m);
    if (!has_four && !tv_mma_parse(&dp2a, opcode, with_suffixes, &m))
        return (tv_instruction){0};
    m.m = m.n = 1;
    m.k = has_four ? 4 : 2;
    m.c = m.d = m.a == UNSIGNED && m.b == UNSIGNED ? TV_U32 : TV_S32;
    m.a = element_in(m.a, 32 / m.k);
    m.b = element_in(m.b, 8);
    return tv_mma_instruction(&tv_dot_family, m);
}

static tv_instruction parse(const char *opcode)
{
    return parse_with(opcode, true);
}

static const char *print_with(tv_ctx *cx, tv_mma m, bool with_suffixes)
{
    m.a = word_of(m.a);
    m.b = word_of(m.b);
    return tv_mma_print(cx, m.k == 4 ? &dp4a : &dp2a, m, with_suffixes);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    return print_with(cx, tv_mma_of(instruction), true);
}

static tv_signature signature(tv_instruction instruction)
{
    tv_signature s = tv_mma_signature(tv_mma_of(instruction), 1);
    s.arch = 61;
    s.operands[TV_OPERAND_B].bits = 32; /* of which dp2a takes half */
    return s;
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    (void)cx;
    tv_mma m = tv_mma_of(instruction);
    if (!m.b)
        return "it needs the types of A and B, as in .s32.s32";
    if (m.k == 2 && !m.mode)
        return "dp2a needs .lo or .hi, to say which two bytes of B it takes";
    if (m.k == 4 && m.mode)
        return "dp4a takes all four bytes of B, so it has no .lo or .hi";
    return tv_mma_check_surplus(m);
}

const tv_mma_ptx_syntax tv_dot_ptx = {&tv_dot_family, parse_with, print_with};

const tv_family tv_dot_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
};
