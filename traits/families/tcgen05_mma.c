/* tcgen05.mma, by which one thread has one CTA or a pair of them add a product to accumulators in
 * tensor memory. The lanes of its signature are those CTAs. The forms are those of PTX ISA 9.4. */
#include "traits/families/mma_forms.h"
#include "traits/families/mma_syntax.h"

#include "base/arithmetic.h"

enum { MOST_COLUMNS = 256, K_BITS = 256 };

#define KINDS TV_MMA_KINDS " kind::f16 kind::tf32 kind::i8"
#define USES(buffer)                                                                         \
    "collector::" buffer "::fill collector::" buffer "::use collector::" buffer "::lastuse " \
    "collector::" buffer "::discard"

/* The values of `collector`. */
enum { A_FILL = 1, A_USE, A_LASTUSE, A_DISCARD, FIRST_OF_B };

static const tv_mma_qualifier qualifiers[] = {
    {TV_MMA_FIELD(CHOICE, ws), "ws"},
    {TV_MMA_FIELD(CHOICE, sparse), "sp"},
    {TV_MMA_FIELD(CHOICE, cta_group), "cta_group::1 cta_group::2"},
    {TV_MMA_FIELD(CHOICE, kind), KINDS},
    {TV_MMA_FIELD(CHOICE, block_scale), "block_scale"},
    {TV_MMA_FIELD(CHOICE, scale_vec), TV_MMA_SCALE_VECS " block16 block32"},
    {TV_MMA_FIELD(CHOICE, ashift), "ashift"},
    {TV_MMA_FIELD(CHOICE, collector),
     USES("a") " " USES("b0") " " USES("b1") " " USES("b2") " " USES("b3")},
    {TV_MMA_SHAPE, .is_suffix = true},
    {TV_MMA_FIELD(TYPE, d), .is_suffix = true},
    {TV_MMA_FIELD(TYPE, a), .is_suffix = true},
    {TV_MMA_FIELD(TYPE, b), .is_suffix = true},
    {TV_MMA_FIELD(TYPE, scale), .is_suffix = true},
    {TV_MMA_FIELD(CHOICE, satfinite), "satfinite", true},
    {TV_MMA_FIELD(CHOICE, a_direct), "ts", true},
    {TV_MMA_FIELD(NUMBER, selector), "sel", true},
    {TV_MMA_FIELD(CHOICE, trans_a), "trans_a", true},
    {TV_MMA_FIELD(CHOICE, trans_b), "trans_b", true},
    {0},
};

static const tv_mma_syntax syntax = {"tcgen05.mma", qualifiers};

static const struct form {
    int kind;
    unsigned types, accumulators;
} forms[] = {
    {TV_KIND_F16, TV_TYPE(F16), TV_F16_OR_F32},
    {TV_KIND_F16, TV_TYPE(F16) | TV_TYPE(BF16), TV_TYPE(F32)},
    {TV_KIND_TF32, TV_TYPE(TF32), TV_TYPE(F32)},
    {TV_KIND_I8, TV_INT8_TYPES, TV_TYPE(S32)},
    {TV_KIND_F8F6F4, TV_F8F6F4_TYPES, TV_F16_OR_F32},
    {TV_KIND_MXF8F6F4, TV_F8F6F4_TYPES, TV_TYPE(F32)},
    {TV_KIND_MXF4, TV_TYPE(E2M1), TV_TYPE(F32)},
    {TV_KIND_MXF4NVF4, TV_TYPE(E2M1), TV_TYPE(F32)},
};

static tv_instruction parse_with(const char *opcode, bool with_suffixes)
{
    tv_mma m;
    bool known = tv_mma_parse(&syntax, opcode, with_suffixes, &m);
    return known ? tv_mma_instruction(&tv_tcgen05_mma_family, m) : (tv_instruction){0};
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

static bool is_fp4_kind(tv_mma m)
{
    return m.kind == TV_KIND_MXF4 || m.kind == TV_KIND_MXF4NVF4;
}

/* Every architecture has the K that makes a stored row of A 32 bytes. */
int tv_tcgen05_mma_k(tv_mma m)
{
    return (m.sparse ? 2 : 1) * K_BITS / (int)tv_max(tv_mma_container_bits(m, m.a), 1);
}

/* The first architecture that has this K, or 0 if none does. */
static int arch_of_k(tv_mma m)
{
    if (m.k == tv_tcgen05_mma_k(m))
        return 100;
    if (is_fp4_kind(m) && 2 * m.k == 3 * tv_tcgen05_mma_k(m))
        return m.sparse ? 107 : 103;
    bool doubles = is_fp4_kind(m)
                       ? !m.sparse
                       : m.kind == TV_KIND_MXF8F6F4 || tv_has_types(TV_FP8_TYPES, m.a, m.b);
    return doubles && m.k == 2 * tv_tcgen05_mma_k(m) ? 107 : 0;
}

static bool has_ue4m3_blocks_of_32(tv_mma m)
{
    return m.kind == TV_KIND_MXF4NVF4 && m.scale == TV_UE4M3 &&
           (m.scale_vec == TV_MMA_2X || m.scale_vec == TV_MMA_BLOCK32);
}

/* Each CTA of a pair has half the rows of every operand, but all the scale factors of B. An
 * accumulator takes a whole cell. */
static tv_signature signature(tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    int ctas = (int)tv_max(m.cta_group, 1);
    tv_signature s = tv_mma_signature(m, ctas);
    s.arch = has_ue4m3_blocks_of_32(m) ? 107 : arch_of_k(m);
    s.last_arch = 110;
    s.operands[TV_OPERAND_C].element_bits = s.operands[TV_OPERAND_D].element_bits = TV_CELL_BITS;
    for (int i = 0; i < TV_MAX_OPERANDS; i++) {
        bool is_shared = i == TV_OPERAND_B || (i == TV_OPERAND_A && !m.a_direct);
        if (s.operands[i].space)
            tv_mma_in_memory(&s.operands[i], is_shared ? TV_SHARED : TV_TENSOR_MEMORY,
                             i == TV_OPERAND_SFB ? 1 : ctas);
    }
    return s;
}

static const char *check_opcode(tv_ctx *cx, tv_mma m)
{
    if (!m.cta_group || !m.kind)
        return "it needs a CTA group and a kind, as in .cta_group::1.kind::f16";
    if (m.ws && (m.cta_group != 1 || m.block_scale || m.ashift))
        return ".ws has .cta_group::1, and neither .block_scale nor .ashift";
    if (m.collector && (m.collector >= FIRST_OF_B) != m.ws)
        return "the collector buffers are b0 to b3 with .ws, and a without it";
    if (m.ashift && (m.block_scale || m.collector == A_FILL || m.collector == A_USE))
        return ".ashift goes with none of .block_scale, .collector::a::fill and .collector::a::use";
    /* The type of the scale factors is in the instruction descriptor, and every kind has ue8m0. */
    if ((m.block_scale && !m.m && !m.scale) || has_ue4m3_blocks_of_32(m))
        m.scale = TV_UE8M0;
    return tv_mma_check_block_scale(cx, m);
}

static const char *check_types(tv_ctx *cx, tv_mma m)
{
    for (const struct form *f = forms; f < forms + TV_COUNT(forms); f++)
        if (f->kind == m.kind && tv_has_types(f->types, m.a, m.b) &&
            tv_has_type(f->accumulators, m.d))
            return NULL;
    return tv_format(cx, ".%s does not multiply %s by %s into %s", tv_mma_choice(cx, KINDS, m.kind),
                     tv_element_name(m.a), tv_element_name(m.b), tv_element_name(m.d));
}

static const char *check_m(tv_ctx *cx, tv_mma m)
{
    int most = 128 * m.cta_group;
    bool has_half = (m.k == tv_tcgen05_mma_k(m) || m.sparse) &&
                    (!m.block_scale || (m.cta_group == 2 && !m.sparse));
    int least = m.ws ? 32 : has_half ? most / 2 : most;
    if (m.m < least || m.m > most || !tv_is_power_of_two(m.m))
        return tv_format(cx, "M is %d, but this form has %s%d", m.m,
                         m.ws       ? "32, 64 or "
                         : has_half ? tv_format(cx, "%d or ", least)
                                    : "",
                         most);
    if (m.ashift && (!m.a_direct || m.m < 128))
        return ".ashift needs A in tensor memory, and an M of 128 or 256";
    return NULL;
}

static const char *check_n(tv_ctx *cx, tv_mma m)
{
    if (m.ws)
        return m.n == 64 || m.n == 128 || (m.n == MOST_COLUMNS && !m.sparse)
                   ? NULL
                   : "with .ws, N is 64, 128, or 256 if A is dense";
    bool is_wide = (m.kind == TV_KIND_I8 && (m.n > 32 || m.cta_group == 2)) ||
                   (m.trans_b && tv_mma_container_bits(m, m.b) == 8);
    int step = (is_wide ? 16 : 8) * m.cta_group;
    if (m.n && m.n % step == 0 && m.n <= MOST_COLUMNS)
        return NULL;
    return tv_format(cx, "N is %d, but this form has multiples of %d, up to 256", m.n, step);
}

static const char *check_k(tv_ctx *cx, tv_mma m)
{
    return arch_of_k(m) ? NULL
                        : tv_format(cx, "K is %d, but this form has %d", m.k, tv_tcgen05_mma_k(m));
}

static const char *check_descriptor_flags(tv_ctx *cx, tv_mma m)
{
    if ((m.trans_a || m.trans_b) && is_fp4_kind(m))
        return "the kinds mxf4 and mxf4nvf4 cannot transpose, so A and B are K-major";
    if (m.trans_a && m.a_direct)
        return "an A in tensor memory cannot be transposed";
    bool selects = m.kind == TV_KIND_F16 || m.kind == TV_KIND_TF32;
    const char *error = tv_mma_check_integer_qualifiers(m);
    return error ? error : tv_mma_check_selector(cx, m, selects ? 4 : 1);
}

const char *tv_tcgen05_mma_opcode_error(tv_ctx *cx, tv_mma m)
{
    const char *error = tv_mma_check_surplus(m);
    return error ? error : check_opcode(cx, m);
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    const char *error = tv_tcgen05_mma_opcode_error(cx, m);
    if (!error && (!m.m || !m.b))
        return "it needs the shape and the types of D, A and B that its instruction descriptor "
               "gives, as in .m128n256k16.f32.f16.f16";
    error = error ? error : check_types(cx, m);
    error = error ? error : check_k(cx, m);
    error = error ? error : check_m(cx, m);
    error = error ? error : check_n(cx, m);
    return error ? error : check_descriptor_flags(cx, m);
}

const tv_mma_ptx_syntax tv_tcgen05_mma_ptx = {&tv_tcgen05_mma_family, parse_with, print_with};

const tv_family tv_tcgen05_mma_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .not_emulated = "tensor memory",
};
