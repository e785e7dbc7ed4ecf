#include "traits/families/mma_forms.h"

#include "base/arithmetic.h"
#include "traits/families/mma_syntax.h"

const char *tv_type_list(tv_ctx *cx, unsigned types)
{
    tv_text out = {.cx = cx};
    for (tv_element_type type = 0; type < TV_ELEMENT_TYPES; type++) {
        if (!tv_has_type(types, type))
            continue;
        bool is_last = types >> type == 1;
        tv_printf(&out, "%s%s", !out.length ? "" : is_last ? " or " : ", ", tv_element_name(type));
    }
    return tv_string(&out);
}

int tv_mma_container_bits(tv_mma m, tv_element_type type)
{
    return m.kind == TV_KIND_F8F6F4 || m.kind == TV_KIND_MXF8F6F4 ? 8 : tv_element_bits(type);
}

static bool is_scaled_kind(tv_mma m)
{
    return m.kind == TV_KIND_MXF8F6F4 || m.kind == TV_KIND_MXF4 || m.kind == TV_KIND_MXF4NVF4;
}

/* The elements that a row of A keeps. */
static int stored_k(tv_mma m)
{
    return m.sparse ? m.k / 2 : m.k;
}

int tv_mma_scale_factors(tv_mma m)
{
    if (!m.block_scale)
        return 0;
    if (m.scale_vec && m.scale_vec <= TV_MMA_4X)
        return 1 << (m.scale_vec - TV_MMA_1X);
    if (m.kind == TV_KIND_MXF8F6F4)
        return 1;
    return stored_k(m) / (m.scale_vec == TV_MMA_BLOCK16 ? 16 : 32);
}

/* The elements of a row of a sparse A that 4 bits of metadata describe: 1 of 2 is kept of 32 bits,
 * 4 of 8 of 4 bits, and otherwise 2 of 4. */
static int chunk_of(tv_mma m)
{
    int bits = tv_mma_container_bits(m, m.a);
    return bits == 32 ? 2 : bits == 4 ? 8 : 4;
}

static tv_operand matrix(tv_element_type type, int element_bits, int rows, int columns)
{
    return (tv_operand){TV_REGISTERS, .bits = 32,        .type = type, .element_bits = element_bits,
                        .rows = rows, .columns = columns};
}

/* The shape of a malformed instruction may be too large for its bits to be counted in an int. */
static int share_of(const tv_operand *o, int parts)
{
    int64_t bits = (int64_t)o->rows * o->columns * o->element_bits;
    return (int)tv_min(tv_ceil_div(bits, tv_max(parts, 1)), INT32_MAX);
}

tv_signature tv_mma_signature(tv_mma m, int lanes)
{
    tv_signature s = {lanes,
                      .operand_count = TV_MAX_OPERANDS,
                      .shape = {m.m, m.n, m.k},
                      .products = {1, 1},
                      .selector = m.selector,
                      .in_place = !m.c};
    tv_operand *o = s.operands;
    tv_element_type c = m.c ? m.c : m.d;
    o[TV_OPERAND_A] = matrix(m.a, tv_mma_container_bits(m, m.a), m.m, stored_k(m));
    o[TV_OPERAND_B] = matrix(m.b, tv_mma_container_bits(m, m.b), m.n, m.k);
    o[TV_OPERAND_C] = matrix(c, tv_element_bits(c), m.m, m.n);
    o[TV_OPERAND_D] = matrix(m.d, tv_element_bits(m.d), m.m, m.n);
    for (int i = TV_OPERAND_A; i <= TV_OPERAND_D; i++)
        o[i].bits = share_of(&o[i], lanes);
    o[TV_OPERAND_A].mn_major = m.trans_a;
    o[TV_OPERAND_B].mn_major = m.trans_b;
    if (m.sparse)
        o[TV_OPERAND_E] = matrix(TV_UNTYPED, TV_METADATA_BITS, m.m, m.k / chunk_of(m));
    if (m.block_scale) {
        o[TV_OPERAND_SFA] = matrix(m.scale, TV_SCALE_FACTOR_BITS, m.m, tv_mma_scale_factors(m));
        o[TV_OPERAND_SFB] = matrix(m.scale, TV_SCALE_FACTOR_BITS, m.n, tv_mma_scale_factors(m));
    }
    return s;
}

void tv_mma_in_memory(tv_operand *operand, tv_space space, int parts)
{
    operand->space = space;
    operand->addressing = space == TV_SHARED ? TV_DESCRIPTOR : TV_BLOCK_ADDRESS;
    operand->bits = share_of(operand, parts);
}

const char *tv_mma_check_surplus(tv_mma m)
{
    return m.has_surplus ? "it has too many types, or two qualifiers of one kind" : NULL;
}

const char *tv_mma_check_sync(tv_mma m)
{
    return m.sync && m.aligned ? NULL : "it needs both .sync and .aligned";
}

const char *tv_mma_check_integer_qualifiers(tv_mma m)
{
    if (m.satfinite && !tv_has_type(TV_INT8_TYPES | TV_INT4_TYPES, m.a))
        return ".satfinite is for integers of 4 or 8 bits only";
    if (m.a == TV_B1)
        return m.bit_op && m.popc ? NULL : "b1 needs an operation and .popc, as in .and.popc";
    return m.bit_op || m.popc ? ".xor, .and and .popc are for b1 only" : NULL;
}

static bool suits_kind(tv_mma m)
{
    switch (m.kind) {
    case TV_KIND_MXF8F6F4:
        return !m.scale_vec || m.scale_vec == TV_MMA_1X || m.scale_vec == TV_MMA_BLOCK32;
    case TV_KIND_MXF4:
        return !m.scale_vec || m.scale_vec == TV_MMA_2X || m.scale_vec == TV_MMA_BLOCK32;
    default:
        return m.scale_vec > TV_MMA_1X;
    }
}

const char *tv_mma_check_block_scale(tv_ctx *cx, tv_mma m)
{
    if (!is_scaled_kind(m))
        return m.block_scale || m.scale_vec || m.scale
                   ? "only the kinds mxf8f6f4, mxf4 and mxf4nvf4 have scale factors"
                   : NULL;
    if (!m.block_scale)
        return tv_format(cx, ".%s needs .block_scale", tv_mma_choice(cx, TV_MMA_KINDS, m.kind));
    if (!suits_kind(m))
        return tv_format(cx, ".%s %s", tv_mma_choice(cx, TV_MMA_KINDS, m.kind),
                         m.kind == TV_KIND_MXF8F6F4 ? "has .scale_vec::1X only"
                         : m.kind == TV_KIND_MXF4   ? "has .scale_vec::2X only"
                                                    : "needs .scale_vec::2X or .scale_vec::4X");
    bool is_4x = m.scale_vec == TV_MMA_4X || m.scale_vec == TV_MMA_BLOCK16;
    if (m.scale != TV_UE8M0 && !(m.scale == TV_UE4M3 && is_4x))
        return "the scale factors are ue8m0, or ue4m3 with .scale_vec::4X";
    return NULL;
}

const char *tv_mma_check_selector(tv_ctx *cx, tv_mma m, int choices)
{
    if (m.selector < (m.sparse ? choices : 1))
        return NULL;
    if (!m.sparse)
        return "only a sparse MMA has a sparsity selector";
    return tv_format(cx, "the sparsity selector is %d, but must be %s", m.selector,
                     choices == 1   ? "0"
                     : choices == 2 ? "0 or 1"
                                    : "0 to 3");
}

/* A quad's four registers have 32 places for chunks, and it describes two rows. */
int tv_mma_selector_choices(tv_mma m)
{
    return (int)(16 / tv_max(m.k / chunk_of(m), 1));
}
