/* One thread's multiply-add, as an MMA of shape 1x1x1: PTX's fma, or `d = a * b + c` in C++.
 * A packed fma is an MMA of shape 2x1x1 if it is given one B twice, and 1x2x1 if one A twice.
 * Forms that clamp their result or mix precisions in PTX are left unknown. */
#include "traits/families/mma_forms.h"
#include "traits/families/mma_syntax.h"

#define PACKED_TYPES "f32x2 f16x2 bf16x2"

static const tv_element_type packed_elements[] = {TV_UNTYPED, TV_F32, TV_F16, TV_BF16};

static const tv_mma_qualifier qualifiers[] = {
    {TV_MMA_FIELD(CHOICE, rounding), "rn rz rm rp"},
    {TV_MMA_FIELD(CHOICE, ftz), "ftz"},
    {TV_MMA_FIELD(CHOICE, packed), PACKED_TYPES},
    {TV_MMA_FIELD(TYPE, d)},
    {TV_MMA_FIELD(TYPE, a), .is_suffix = true},
    {TV_MMA_FIELD(TYPE, b), .is_suffix = true},
    {TV_MMA_FIELD(TYPE, c), .is_suffix = true},
    {TV_MMA_SHAPE, .is_suffix = true},
    {0},
};

static const tv_mma_syntax syntax = {"fma", qualifiers};

static tv_instruction parse_with(const char *opcode, bool with_suffixes)
{
    tv_mma m;
    if (!tv_mma_parse(&syntax, opcode, with_suffixes, &m) || m.has_surplus || (m.packed && m.d))
        return (tv_instruction){0};
    m.is_expression = with_suffixes && !m.rounding && !m.ftz && !m.packed;
    if (m.a && !(m.is_expression && m.c))
        return (tv_instruction){0};
    if (!m.a)
        m.a = m.b = m.c = m.d = m.packed ? (uint8_t)packed_elements[m.packed] : m.d;
    if (!m.m && !m.packed)
        m.m = m.n = m.k = 1;
    return tv_mma_instruction(&tv_fma_family, m);
}

static tv_instruction parse(const char *opcode)
{
    return parse_with(opcode, true);
}

static const char *print_with(tv_ctx *cx, tv_mma m, bool with_suffixes)
{
    if (m.is_expression && !with_suffixes)
        return NULL;
    if (m.a == m.d && m.b == m.d && m.c == m.d)
        m.a = m.b = m.c = TV_UNTYPED;
    if (m.packed)
        m.d = TV_UNTYPED;
    else if (m.m * m.n * m.k == 1)
        m.m = 0;
    return tv_mma_print(cx, &syntax, m, with_suffixes);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    return print_with(cx, tv_mma_of(instruction), true);
}

/* The operand that a packed form is given twice counts once. */
static tv_signature signature(tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    tv_signature s = tv_mma_signature(m, 1);
    s.arch = m.is_expression             ? 50
             : m.d == TV_F32 && m.packed ? 100
             : m.d == TV_BF16            ? 80
             : m.d == TV_F16             ? 53
                                         : 50;
    return s;
}

static const char *check_ptx_form(tv_mma m)
{
    if (!tv_has_type(TV_F16_OR_F32 | TV_TYPE(BF16) | TV_TYPE(F64), m.d))
        return "the type of an fma is f64, f32, f16 or bf16";
    if (!m.rounding)
        return "it needs a rounding mode, such as .rn";
    if (m.d == TV_F16 && m.rounding != TV_MMA_RN)
        return "the rounding mode of f16 is .rn";
    return m.ftz && !tv_has_type(TV_F16_OR_F32, m.d) ? ".ftz is for f32 and f16 only" : NULL;
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    (void)cx;
    tv_mma m = tv_mma_of(instruction);
    const char *error = !m.d ? "it needs a type" : m.is_expression ? NULL : check_ptx_form(m);
    if (error || (m.k == 1 && m.m * m.n == (m.packed ? 2 : 1)))
        return error;
    return m.packed ? "a packed fma is an MMA of shape .m2n1k1 or .m1n2k1"
                    : "an fma that is not packed has the shape m1n1k1";
}

const tv_mma_ptx_syntax tv_fma_ptx = {&tv_fma_family, parse_with, print_with};

const tv_family tv_fma_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
};
