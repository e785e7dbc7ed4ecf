/* Intel's DPAS, by which a subgroup multiplies matrices in its registers. N is the size of the
 * subgroup. The forms are those of cl_intel_subgroup_matrix_multiply_accumulate, and the further
 * ones in the description of DPAS in Intel's vISA. */
#include "traits/families/mma_forms.h"
#include "traits/families/mma_syntax.h"

#include "base/arithmetic.h"

enum { SYSTOLIC_DEPTH = 8, MOST_ROWS = 8, CHANNEL_BITS = 32 };

static const tv_mma_qualifier qualifiers[] = {
    {TV_MMA_SHAPE},
    {TV_MMA_FIELD(TYPE, d)},
    {TV_MMA_FIELD(TYPE, a)},
    {TV_MMA_FIELD(TYPE, b)},
    {TV_MMA_FIELD(TYPE, c)},
    {TV_MMA_FIELD(NUMBER, a_view_bits), "a_as"},
    {TV_MMA_FIELD(NUMBER, b_view_bits), "b_as"},
    {0},
};

static const tv_mma_syntax syntax = {"dpas", qualifiers};

static const struct form {
    unsigned types, accumulators;
    bool is_listed;
} forms[] = {
    {TV_INT8_TYPES | TV_INT4_TYPES, TV_TYPE(S32) | TV_TYPE(U32), true},
    {TV_TYPE(BF16), TV_TYPE(F32) | TV_TYPE(BF16), true},
    {TV_TYPE(F16), TV_F16_OR_F32, true},
    {TV_TYPE(TF32), TV_TYPE(F32), true},
    {TV_FP8_TYPES, TV_TYPE(F32), true},
    /* Later hardware adds to the narrow floats, so those are never said not to exist. */
    {TV_FP8_TYPES | TV_TYPE(E2M1), TV_F16_OR_F32 | TV_TYPE(BF16), false},
};

static const struct form *form_of(tv_mma m)
{
    for (const struct form *f = forms; f < forms + TV_COUNT(forms); f++)
        if (tv_has_types(f->types, m.a, m.b) && tv_has_types(f->accumulators, m.c, m.d))
            return f;
    return NULL;
}

tv_element_type tv_element_in_visa(const char *name, size_t length)
{
    static const char *const names[TV_ELEMENT_TYPES] = {
        [TV_F32] = "f F",   [TV_TF32] = "tf32", [TV_F16] = "hf HF", [TV_BF16] = "bf BF",
        [TV_E5M2] = "bf8",  [TV_E4M3] = "hf8",  [TV_E2M1] = "e2m1", [TV_S32] = "d D",
        [TV_U32] = "ud UD", [TV_S8] = "s8",     [TV_U8] = "u8",     [TV_S4] = "s4",
        [TV_U4] = "u4",
    };
    for (tv_element_type type = 0; type < TV_ELEMENT_TYPES; type++)
        if (names[type] && tv_is_among(name, length, names[type]))
            return type;
    return TV_UNTYPED;
}

/* Each stage of the systolic array takes one channel's worth of the wider type. */
int tv_dpas_k(tv_element_type a, tv_element_type b)
{
    int64_t widest = tv_max(tv_element_bits(a), tv_element_bits(b));
    return SYSTOLIC_DEPTH * CHANNEL_BITS / (int)tv_max(widest, 4);
}

/* "dpas.W.A.SD.RC" has the type of B first. Its operands give N and the types of C and D, for which
 * the usual ones stand here. */
static bool parse_visa(const char *opcode, tv_mma *m)
{
    tv_qualifiers q;
    if (!tv_split_opcode(opcode, syntax.name, &q) || q.count != 4)
        return false;
    *m = (tv_mma){.n = (uint16_t)tv_intel.lanes};
    m->b = (uint8_t)tv_element_in_visa(q.at[0], strcspn(q.at[0], "."));
    m->a = (uint8_t)tv_element_in_visa(q.at[1], strcspn(q.at[1], "."));
    m->c = m->d = tv_element_is_float(m->a) ? TV_F32 : TV_S32;
    int depth = tv_take_number(&q, "", UINT8_MAX), repeats = tv_take_number(&q, "", UINT8_MAX);
    m->m = (uint16_t)repeats;
    m->k = (uint16_t)(tv_dpas_k(m->a, m->b) / SYSTOLIC_DEPTH * depth);
    return m->a && m->b && depth > 0 && repeats > 0;
}

static tv_instruction parse(const char *opcode)
{
    tv_mma m;
    bool known = tv_mma_parse(&syntax, opcode, true, &m) || parse_visa(opcode, &m);
    return known ? tv_mma_instruction(&tv_dpas_family, m) : (tv_instruction){0};
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    return tv_mma_print(cx, &syntax, tv_mma_of(instruction), true);
}

/* A may not fill its last component in every work-item. */
static tv_signature signature(tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    tv_signature s = tv_mma_signature(m, m.n);
    tv_operand *a = &s.operands[TV_OPERAND_A];
    int64_t component = tv_max(tv_max(m.a_view_bits, a->element_bits), 1);
    a->bits = (int)tv_min(tv_round_up(a->bits, component), INT32_MAX);
    s.extrapolated = form_of(m) && !form_of(m)->is_listed;
    return s;
}

static bool is_view_of(int bits, tv_element_type type)
{
    return !bits || (tv_is_power_of_two(bits) && bits >= tv_element_bits(type) && bits <= 64);
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    if (!m.m || !m.c)
        return "it needs a shape and the types of D, A, B and C, as in .m8n16k16.f32.f16.f16.f32";
    if (!form_of(m))
        return tv_format(cx, "DPAS does not multiply %s by %s, add %s and give %s",
                         tv_element_name(m.a), tv_element_name(m.b), tv_element_name(m.c),
                         tv_element_name(m.d));
    if (m.m > MOST_ROWS || (m.n != 8 && m.n != 16))
        return "M is 1 to 8, and N is the size of the subgroup, 8 or 16";
    if (m.k != tv_dpas_k(m.a, m.b))
        return tv_format(cx, "K is %d, but these types have %d", m.k, tv_dpas_k(m.a, m.b));
    if (!is_view_of(m.a_view_bits, m.a) || !is_view_of(m.b_view_bits, m.b))
        return "the component of a vector is a power of two of whole elements, up to 64 bits";
    return tv_mma_check_surplus(m);
}

const tv_family tv_dpas_family = {
    .target = &tv_intel,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
};
