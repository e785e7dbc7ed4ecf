/* From the name of one of CuTe's MMA ops to its instruction. */
#include "traits/catalog/mma_names.h"

#include "base/arithmetic.h"
#include "traits/families/mma.h"

#include <stdlib.h>

/* What is left of a name, and of its template arguments. */
typedef struct {
    const char *at;
    tv_values arguments;
    bool bad; /* an argument is missing, or of the wrong kind */
    tv_mma m;
    tv_mma_name found;
} cursor;

static bool accept(cursor *c, const char *word)
{
    bool is_next = tv_starts_with(c->at, word);
    c->at += is_next ? strlen(word) : 0;
    return is_next;
}

static uint16_t take_digits(cursor *c)
{
    char *end;
    long n = tv_is_digit(*c->at) && *c->at != '0' ? strtol(c->at, &end, 10) : 0;
    c->at = n ? end : c->at;
    return n <= UINT16_MAX ? (uint16_t)n : 0;
}

/* "16x8x16_" */
static bool take_shape(cursor *c)
{
    return (c->m.m = take_digits(c)) && accept(c, "x") && (c->m.n = take_digits(c)) &&
           accept(c, "x") && (c->m.k = take_digits(c)) && accept(c, "_");
}

/* A type's name in PTX, in capitals. */
static uint8_t take_type(cursor *c)
{
    if (accept(c, "U1"))
        return TV_B1;
    for (tv_element_type type = TV_UNTYPED + 1; type < TV_ELEMENT_TYPES; type++) {
        const char *name = tv_element_name(type);
        size_t k = 0;
        while (name[k] && c->at[k] == (tv_is_digit(name[k]) ? name[k] : name[k] - 'a' + 'A'))
            k++;
        if (!name[k]) {
            c->at += k;
            return (uint8_t)type;
        }
    }
    return TV_UNTYPED;
}

/* Those of D, A, B and perhaps C. */
static bool take_types(cursor *c, bool with_c)
{
    return (c->m.d = take_type(c)) && (c->m.a = take_type(c)) && (c->m.b = take_type(c)) &&
           (!with_c || (c->m.c = take_type(c)));
}

static const tv_value *next_argument(cursor *c)
{
    if (!c->arguments.count)
        return NULL;
    c->arguments.count--;
    return *c->arguments.at++;
}

tv_element_type tv_multiplicand_type(const tv_value *type)
{
    return tv_element_of(type) == TV_F32 ? TV_TF32 : tv_element_of(type);
}

/* `fallback` is TV_UNTYPED if the argument may not be left out. */
static uint8_t type_argument(cursor *c, tv_element_type fallback)
{
    const tv_value *type = next_argument(c);
    tv_element_type element = type ? tv_element_of(type) : fallback;
    c->bad |= !element;
    return (uint8_t)element;
}

static uint16_t number_argument(cursor *c)
{
    int n = tv_count_in(next_argument(c), UINT16_MAX);
    c->bad |= !n;
    return (uint16_t)n;
}

static void take_majors(cursor *c)
{
    const tv_value *a = next_argument(c), *b = next_argument(c);
    c->bad |= a && !b;
    c->m.trans_a = a && tv_is_mn_major(a);
    c->m.trans_b = b && tv_is_mn_major(b);
}

static const tv_family *at_end(const cursor *c, const tv_family *family)
{
    return *c->at ? NULL : family;
}

/* --- mma.sync --- */

static void as_warp_mma(tv_mma *m)
{
    m->sync = m->aligned = true;
    m->a_layout = TV_MMA_ROW;
    m->b_layout = TV_MMA_COL;
}

/* CuTe names an op for the architecture that brought it, and has most of Turing's under SM80 too.
 */
static bool has_prefix(int prefix, tv_mma m)
{
    int arch = tv_signature_of(tv_mma_instruction(&tv_mma_sync_family, m)).arch;
    if (prefix == 75)
        return arch == 75 && tv_element_bits(m.a) >= 8;
    return !arch || arch == prefix || (prefix == 80 && arch == 75);
}

/* SM80_16x8x16_F32F16F16F32_TN. T is a row-major A or B, as in BLAS. CuTe also has
 * the ops of SM90 as MMA_... in a namespace. */
static const tv_family *warp_mma(cursor *c)
{
    int prefix = accept(c, "SM") ? take_digits(c) : accept(c, "MMA") ? 90 : 0;
    if (prefix < 70 || prefix > 90 || !accept(c, "_") || !take_shape(c))
        return NULL;
    c->found.complex_parts = accept(c, "C64C64C64C64") ? 2 : accept(c, "GC64C64C64GC64") ? 3 : 0;
    if (c->found.complex_parts)
        c->m.d = c->m.a = c->m.b = c->m.c = TV_F64;
    else if (!take_types(c, true))
        return NULL;
    as_warp_mma(&c->m);
    c->m.a_layout = accept(c, "_T") ? TV_MMA_ROW : accept(c, "_N") ? TV_MMA_COL : 0;
    c->m.b_layout = accept(c, "T") ? TV_MMA_ROW : accept(c, "N") ? TV_MMA_COL : 0;
    c->m.satfinite = accept(c, "_SATURATE");
    c->m.bit_op = accept(c, "_XORPOPC") ? TV_MMA_XOR : accept(c, "_ANDPOPC") ? TV_MMA_AND : 0;
    c->m.popc = c->m.bit_op != 0;
    return c->m.a_layout && c->m.b_layout && has_prefix(prefix, c->m)
               ? at_end(c, &tv_mma_sync_family)
               : NULL;
}

/* SM120_SPARSE_16x8x64_TN_VS<A, B, C, SF, VS> */
static const tv_family *sm120_mma(cursor *c)
{
    tv_mma *m = &c->m;
    if (!accept(c, "SM120_"))
        return NULL;
    m->sparse = accept(c, "SPARSE_") ? TV_MMA_SP_ORDERED : 0;
    if (!take_shape(c) || !accept(c, "TN"))
        return NULL;
    as_warp_mma(m);
    m->block_scale = accept(c, "_VS");
    c->found.needs =
        m->block_scale ? "a_type, b_type, c_type, sf_type, VS" : "a_type, b_type, c_type";
    m->a = type_argument(c, TV_UNTYPED);
    m->b = type_argument(c, TV_UNTYPED);
    m->c = m->d = type_argument(c, TV_UNTYPED);
    bool is_fp4 = m->k > (m->sparse ? 64 : 32);
    m->kind = !m->block_scale ? TV_KIND_F8F6F4 : is_fp4 ? TV_KIND_MXF4NVF4 : TV_KIND_MXF8F6F4;
    if (m->block_scale) {
        m->scale = type_argument(c, TV_UNTYPED);
        int size = number_argument(c);
        m->scale_vec = size == m->k       ? TV_MMA_1X
                       : 2 * size == m->k ? TV_MMA_2X
                       : 4 * size == m->k ? TV_MMA_4X
                                          : 0;
        c->bad |= !m->scale_vec;
    }
    return at_end(c, &tv_mma_sync_family);
}

/* --- wgmma --- */

/* SM90_64x64x16_F32F16F16_SS<Major, Major>, which CuTe also calls MMA_64x64x16_F32F16F16_SS. The
 * sparse ones start with GMMA_, and their last argument is the selector. */
static const tv_family *warpgroup_mma(cursor *c)
{
    tv_mma *m = &c->m;
    m->sparse = accept(c, "GMMA_") ? TV_MMA_SP : 0;
    if (!(m->sparse || accept(c, "SM90_") || accept(c, "MMA_")) || !take_shape(c) ||
        !take_types(c, false))
        return NULL;
    m->a_direct = accept(c, "_RS");
    bool has_majors = tv_element_bits(m->a) == 16;
    if (!(m->a_direct || accept(c, "_SS")) || accept(c, "_TN") == has_majors)
        return NULL;
    m->sync = m->aligned = true;
    m->satfinite = accept(c, "_SATURATE");
    c->found.needs = "tnspA, tnspB";
    c->found.defaults =
        has_majors && !c->arguments.count ? "<GMMA::Major::K,GMMA::Major::K>" : NULL;
    if (has_majors)
        take_majors(c);
    size_t scales = tv_element_is_float(m->a) ? 2 : 0;
    m->selector = m->sparse && c->arguments.count > scales &&
                  tv_is_enumerator(c->arguments.at[scales], "One", 1);
    return at_end(c, &tv_wgmma_family);
}

/* --- tcgen05.mma --- */

static uint8_t take_kind(cursor *c)
{
    static const struct {
        const char *name;
        uint8_t kind;
    } kinds[] = {{"SM100_MMA_TF32", TV_KIND_TF32},
                 {"SM100_MMA_F16BF16", TV_KIND_F16},
                 {"SM100_MMA_S8", TV_KIND_I8},
                 {"SM100_MMA_F8F6F4", TV_KIND_F8F6F4},
                 {"SM100_MMA_MXF8F6F4", TV_KIND_MXF8F6F4},
                 {"SM100_MMA_MXF4NVF4", TV_KIND_MXF4},
                 {"SM100_MMA_MXF4", TV_KIND_MXF4},
                 {"SM103_MXF4_ULTRA", TV_KIND_MXF4NVF4}};
    for (size_t i = 0; i < TV_COUNT(kinds); i++)
        if (accept(c, kinds[i].name))
            return kinds[i].kind;
    return 0;
}

/* SM100_MMA_F16BF16_2x1SM_SS<A, B, C, M, N, Major, Major>. A block-scaled one has the type of its
 * scale factors after C, and one of 4 bits has their vector size after N. */
static const tv_family *tensor_memory_mma(cursor *c)
{
    tv_mma *m = &c->m;
    m->kind = take_kind(c);
    m->cta_group = accept(c, "_2x1SM") ? 2 : 1;
    m->a_direct = accept(c, "_TS");
    bool is_ultra = m->kind == TV_KIND_MXF4NVF4, is_fp4 = is_ultra || m->kind == TV_KIND_MXF4;
    if (!m->kind || !(m->a_direct || accept(c, "_SS")) || accept(c, "_VS") != is_ultra)
        return NULL;
    m->sparse = !accept(c, "_SCALED") && accept(c, "_SPARSE");
    m->block_scale = is_fp4 || m->kind == TV_KIND_MXF8F6F4;
    c->found.needs = is_fp4           ? "a_type, b_type, c_type, sf_type, M, N, VS"
                     : m->block_scale ? "a_type, b_type, c_type, sf_type, M, N"
                                      : "a_type, b_type, c_type, M, N";
    m->a = (uint8_t)tv_multiplicand_type(next_argument(c));
    m->b = (uint8_t)tv_multiplicand_type(next_argument(c));
    m->d = type_argument(c, TV_UNTYPED);
    m->scale = m->block_scale ? type_argument(c, TV_UNTYPED) : 0;
    m->m = number_argument(c);
    m->n = number_argument(c);
    m->k = is_ultra ? 96 : (uint16_t)tv_tcgen05_mma_k(*m);
    int block = is_fp4 ? number_argument(c) >> m->sparse : 0;
    m->scale_vec = block == 16 ? TV_MMA_BLOCK16 : block == 32 ? TV_MMA_BLOCK32 : 0;
    m->kind = block == 16 ? TV_KIND_MXF4NVF4 : m->kind;
    c->bad |= !m->a || !m->b || (is_fp4 && !m->scale_vec);
    take_majors(c);
    return at_end(c, &tv_tcgen05_mma_family);
}

/* --- One thread, and Intel's --- */

static const tv_family *thread_mma(cursor *c)
{
    static const char *const ops[][2] = {{"SM61_DP4A", "dp4a.s32.s32"},
                                         {"SM100_2x1x1_F32F32F32F32", "fma.rn.f32x2.m2n1k1"},
                                         {"SM100_1x2x1_F32F32F32F32", "fma.rn.f32x2.m1n2k1"}};
    for (size_t i = 0; i < TV_COUNT(ops); i++) {
        if (!tv_equal(c->at, ops[i][0]))
            continue;
        tv_instruction instruction = tv_instruction_parse(ops[i][1]);
        c->m = tv_mma_of(instruction);
        return instruction.family;
    }
    return NULL;
}

/* XE_8x16x16_F32BF16BF16F32_TT; and XE_DPAS_TT<M, D, A, B, C>, whose vectors hold elements. */
static const tv_family *xe_mma(cursor *c)
{
    tv_mma *m = &c->m;
    if (!accept(c, "XE_DPAS_TT"))
        return accept(c, "XE_") && take_shape(c) && take_types(c, true) && accept(c, "_TT")
                   ? at_end(c, &tv_dpas_family)
                   : NULL;
    c->found.needs = "M, TypeD, TypeA";
    m->m = number_argument(c);
    m->d = type_argument(c, TV_UNTYPED);
    m->a = type_argument(c, TV_UNTYPED);
    m->b = type_argument(c, m->a);
    m->c = type_argument(c, m->d);
    m->n = (uint16_t)tv_intel.lanes;
    m->k = (uint16_t)tv_dpas_k(m->a, m->b);
    m->a_view_bits = (uint8_t)tv_max(tv_element_bits(m->a), 8);
    m->b_view_bits = (uint8_t)tv_max(tv_element_bits(m->b), 8);
    return at_end(c, &tv_dpas_family);
}

tv_mma_name tv_read_mma_name(const char *name, tv_values arguments)
{
    static const tv_family *(*const readers[])(cursor *) = {
        warp_mma, sm120_mma, warpgroup_mma, tensor_memory_mma, thread_mma, xe_mma};
    for (size_t i = 0; i < TV_COUNT(readers) && strchr(name, '_'); i++) {
        cursor c = {name, arguments};
        const tv_family *family = readers[i](&c);
        if (!family)
            continue;
        if (c.bad)
            return (tv_mma_name){.needs = c.found.needs};
        c.found.instruction = tv_mma_instruction(family, c.m);
        c.found.needs = NULL;
        return c.found;
    }
    return (tv_mma_name){0};
}
