/* wgmma.mma_async, by which four warps add a product to 64 rows of accumulators. B lies in shared
 * memory, and A there or in registers. The forms are those of PTX ISA 9.1, and a test holds them to
 * ptxas. */
#include "traits/families/mma_forms.h"
#include "traits/families/mma_syntax.h"

enum { ROWS = 64, MOST_COLUMNS = 256, K_BITS = 256 };

static const tv_mma_qualifier qualifiers[] = {
    {TV_MMA_FIELD(CHOICE, sparse), "sp"},
    {TV_MMA_FIELD(CHOICE, sync), "sync"},
    {TV_MMA_FIELD(CHOICE, aligned), "aligned"},
    {TV_MMA_SHAPE},
    {TV_MMA_FIELD(TYPE, d)},
    {TV_MMA_FIELD(TYPE, a)},
    {TV_MMA_FIELD(TYPE, b)},
    {TV_MMA_FIELD(CHOICE, satfinite), "satfinite"},
    {TV_MMA_FIELD(CHOICE, bit_op), "xor and"},
    {TV_MMA_FIELD(CHOICE, popc), "popc"},
    {TV_MMA_FIELD(CHOICE, a_direct), "rs", true},
    {TV_MMA_FIELD(NUMBER, selector), "sel", true},
    {TV_MMA_FIELD(CHOICE, trans_a), "trans_a", true},
    {TV_MMA_FIELD(CHOICE, trans_b), "trans_b", true},
    {0},
};

static const tv_mma_syntax syntax = {"wgmma.mma_async", qualifiers};

static const struct form {
    unsigned types, accumulators;
} forms[] = {
    {TV_TYPE(F16), TV_F16_OR_F32}, {TV_TYPE(BF16), TV_TYPE(F32)}, {TV_TYPE(TF32), TV_TYPE(F32)},
    {TV_FP8_TYPES, TV_F16_OR_F32}, {TV_INT8_TYPES, TV_TYPE(S32)}, {TV_TYPE(B1), TV_TYPE(S32)},
};

/* ptxas does not insist on .aligned. */
static tv_instruction parse_with(const char *opcode, bool with_suffixes)
{
    tv_mma m;
    bool known = tv_mma_parse(&syntax, opcode, with_suffixes, &m);
    m.sync |= with_suffixes;
    m.aligned = true;
    return known ? tv_mma_instruction(&tv_wgmma_family, m) : (tv_instruction){0};
}

static tv_instruction parse(const char *opcode)
{
    return parse_with(opcode, true);
}

static const char *print_with(tv_ctx *cx, tv_mma m, bool with_suffixes)
{
    return tv_mma_print(cx, &syntax, m, with_suffixes);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    return print_with(cx, tv_mma_of(instruction), true);
}

static tv_signature signature(tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    tv_signature s = tv_mma_signature(m, TV_WARPGROUP);
    s.arch = s.last_arch = 90;
    if (!m.a_direct)
        tv_mma_in_memory(&s.operands[TV_OPERAND_A], TV_SHARED, 1);
    tv_mma_in_memory(&s.operands[TV_OPERAND_B], TV_SHARED, 1);
    return s;
}

static const char *check_types(tv_ctx *cx, tv_mma m)
{
    if (!m.m || !m.b)
        return "it needs a shape and the types of D, A and B, as in .m64n8k16.f32.f16.f16";
    for (const struct form *f = forms; f < forms + TV_COUNT(forms); f++)
        if (tv_has_types(f->types, m.a, m.b))
            return tv_has_type(f->accumulators, m.d)
                       ? NULL
                       : tv_format(cx, "with %s, D is %s", tv_element_name(m.a),
                                   tv_type_list(cx, f->accumulators));
    return tv_format(cx, "wgmma does not multiply %s by %s", tv_element_name(m.a),
                     tv_element_name(m.b));
}

static const char *check_shape(tv_ctx *cx, tv_mma m)
{
    if (m.sparse && m.a == TV_B1)
        return "there is no sparse wgmma of b1";
    int k = (m.sparse ? 2 : 1) * K_BITS / tv_element_bits(m.a);
    if (m.m != ROWS || m.k != k)
        return tv_format(cx, "a %swgmma of %s has the shape m64nNk%d", m.sparse ? "sparse " : "",
                         tv_element_name(m.a), k);
    if (!m.n || m.n % 8 || m.n > MOST_COLUMNS)
        return "N is a multiple of 8, up to 256";
    return m.d == TV_S32 && m.n > 32 && m.n % 16
               ? "with integers, an N above 32 is a multiple of 16"
               : NULL;
}

static const char *check_qualifiers(tv_mma m)
{
    if (m.a == TV_B1 && m.bit_op == TV_MMA_XOR)
        return "the only operation on b1 is .and";
    if ((m.trans_a || m.trans_b) && tv_element_bits(m.a) != 16)
        return "only f16 and bf16 can be transposed, so other types are K-major";
    if (m.trans_a && m.a_direct)
        return "an A in registers cannot be transposed";
    return tv_mma_check_integer_qualifiers(m);
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    const char *error = tv_mma_check_surplus(m);
    error = error ? error : tv_mma_check_sync(m);
    error = error ? error : check_types(cx, m);
    error = error ? error : check_shape(cx, m);
    error = error ? error : check_qualifiers(m);
    return error ? error : tv_mma_check_selector(cx, m, tv_mma_selector_choices(m));
}

const tv_mma_ptx_syntax tv_wgmma_ptx = {&tv_wgmma_family, parse_with, print_with};

const tv_family tv_wgmma_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .not_emulated = "a matrix descriptor",
};
