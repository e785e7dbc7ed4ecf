/* mma.sync and mma.sp, by which a warp multiplies matrices in its registers. The forms are those of
 * PTX ISA 9.1, and a test holds them to ptxas. */
#include "traits/families/mma_forms.h"
#include "traits/families/mma_syntax.h"

static const tv_mma_qualifier qualifiers[] = {
    {TV_MMA_FIELD(CHOICE, sparse), "sp sp::ordered_metadata"},
    {TV_MMA_FIELD(CHOICE, sync), "sync"},
    {TV_MMA_FIELD(CHOICE, aligned), "aligned"},
    {TV_MMA_SHAPE},
    {TV_MMA_FIELD(CHOICE, a_layout), "row col"},
    {TV_MMA_FIELD(CHOICE, b_layout), "row col"},
    {TV_MMA_FIELD(CHOICE, kind), TV_MMA_KINDS},
    {TV_MMA_FIELD(CHOICE, block_scale), "block_scale"},
    {TV_MMA_FIELD(CHOICE, scale_vec), TV_MMA_SCALE_VECS},
    {TV_MMA_FIELD(CHOICE, satfinite), "satfinite"},
    {TV_MMA_FIELD(CHOICE, rounding), "rn rz rm rp"},
    {TV_MMA_FIELD(TYPE, d)},
    {TV_MMA_FIELD(TYPE, a)},
    {TV_MMA_FIELD(TYPE, b)},
    {TV_MMA_FIELD(TYPE, c)},
    {TV_MMA_FIELD(TYPE, scale)},
    {TV_MMA_FIELD(CHOICE, bit_op), "xor and"},
    {TV_MMA_FIELD(CHOICE, popc), "popc"},
    {TV_MMA_FIELD(NUMBER, selector), "sel", true},
    {TV_MMA_FIELD(NUMBER, byte_id_a), "bid_a", true},
    {TV_MMA_FIELD(NUMBER, thread_id_a), "tid_a", true},
    {TV_MMA_FIELD(NUMBER, byte_id_b), "bid_b", true},
    {TV_MMA_FIELD(NUMBER, thread_id_b), "tid_b", true},
    {0},
};

static const tv_mma_syntax syntax = {"mma", qualifiers};

enum { MOST_SHAPES = 4 };

/* N is always 8. */
typedef struct {
    int m, k, arch;
} shape;

/* A and B may each have any of `types`, and C and D any of `accumulators`. */
static const struct form {
    int kind;
    unsigned types, accumulators;
    shape dense[MOST_SHAPES], sparse[MOST_SHAPES];
} forms[] = {
    {0,
     TV_TYPE(F16),
     TV_F16_OR_F32,
     {{8, 4, 70}, {16, 8, 75}, {16, 16, 80}},
     {{16, 16, 80}, {16, 32, 80}}},
    {0, TV_TYPE(BF16), TV_TYPE(F32), {{16, 8, 80}, {16, 16, 80}}, {{16, 16, 80}, {16, 32, 80}}},
    {0, TV_TYPE(TF32), TV_TYPE(F32), {{16, 4, 80}, {16, 8, 80}}, {{16, 8, 80}, {16, 16, 80}}},
    {0, TV_TYPE(F64), TV_TYPE(F64), {{8, 4, 80}, {16, 4, 90}, {16, 8, 90}, {16, 16, 90}}},
    {0, TV_FP8_TYPES, TV_F16_OR_F32, {{16, 16, 89}, {16, 32, 89}}, {{16, 64, 89}}},
    {0,
     TV_INT8_TYPES,
     TV_TYPE(S32),
     {{8, 16, 75}, {16, 16, 80}, {16, 32, 80}},
     {{16, 32, 80}, {16, 64, 80}}},
    {0,
     TV_INT4_TYPES,
     TV_TYPE(S32),
     {{8, 32, 75}, {16, 32, 80}, {16, 64, 80}},
     {{16, 64, 80}, {16, 128, 80}}},
    {0, TV_TYPE(B1), TV_TYPE(S32), {{8, 128, 75}, {16, 128, 80}, {16, 256, 80}}},
    /* The ISA does not list the next row, but ptxas takes it. */
    {TV_KIND_F8F6F4, TV_FP8_TYPES, TV_F16_OR_F32, {{16, 16, 100}, {16, 32, 100}}, {{16, 64, 100}}},
    {TV_KIND_F8F6F4, TV_F8F6F4_TYPES, TV_F16_OR_F32, {{16, 32, 120}}, {{16, 64, 120}}},
    {TV_KIND_MXF8F6F4, TV_F8F6F4_TYPES, TV_TYPE(F32), {{16, 32, 120}}, {{16, 64, 120}}},
    {TV_KIND_MXF4, TV_TYPE(E2M1), TV_TYPE(F32), {{16, 64, 120}}, {{16, 128, 120}}},
    {TV_KIND_MXF4NVF4, TV_TYPE(E2M1), TV_TYPE(F32), {{16, 64, 120}}, {{16, 128, 120}}},
};

static const struct form *form_of(tv_mma m)
{
    for (const struct form *f = forms; f < forms + TV_COUNT(forms); f++)
        if (f->kind == m.kind && tv_has_types(f->types, m.a, m.b))
            return f;
    return NULL;
}

static const shape *shapes_of(const struct form *f, tv_mma m)
{
    return m.sparse ? f->sparse : f->dense;
}

static bool is_sparse_fp8_into_f16(tv_mma m)
{
    return m.sparse && m.d == TV_F16 && tv_has_type(TV_FP8_TYPES, m.a);
}

/* 0 if there is no such shape. */
static int arch_of(tv_mma m)
{
    const struct form *f = form_of(m);
    for (int i = 0; f && m.n == 8 && i < MOST_SHAPES; i++) {
        shape s = shapes_of(f, m)[i];
        if (s.m == m.m && s.k == m.k)
            return m.bit_op == TV_MMA_AND ? 80 : is_sparse_fp8_into_f16(m) ? 120 : s.arch;
    }
    return 0;
}

/* Four quad pairs each compute a product of their own. */
static bool is_by_quad_pairs(tv_mma m)
{
    return m.m == 8 && m.k == 4 && m.a == TV_F16;
}

static tv_instruction parse_with(const char *opcode, bool with_suffixes)
{
    tv_mma m;
    if (!tv_mma_parse(&syntax, opcode, with_suffixes, &m))
        return (tv_instruction){0};
    m.sync |= with_suffixes;
    m.aligned |= with_suffixes;
    if (with_suffixes && !m.a_layout) {
        m.a_layout = TV_MMA_ROW;
        m.b_layout = TV_MMA_COL;
    }
    return tv_mma_instruction(&tv_mma_sync_family, m);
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
    int products = is_by_quad_pairs(m) ? 4 : 1;
    tv_signature s = tv_mma_signature(m, TV_WARP / products);
    s.lanes = TV_WARP;
    s.products.count = s.products.stride = products;
    s.arch = arch_of(m);
    s.last_arch = s.arch >= 100 ? 121 : 0;
    s.in_place = false;
    return s;
}

static const char *no_such_types(tv_ctx *cx, tv_mma m)
{
    const char *a = tv_element_name(m.a), *b = tv_element_name(m.b);
    if (m.kind)
        return tv_format(cx, ".%s does not multiply %s by %s",
                         tv_mma_choice(cx, TV_MMA_KINDS, m.kind), a, b);
    if (tv_has_types(TV_F8F6F4_TYPES, m.a, m.b))
        return tv_format(cx, "%s by %s needs a kind, such as .kind::f8f6f4", a, b);
    return tv_format(cx, "mma does not multiply %s by %s", a, b);
}

static const char *no_such_shape(tv_ctx *cx, const struct form *f, tv_mma m)
{
    const shape *s = shapes_of(f, m);
    if (!s->m)
        return tv_format(cx, "there is no sparse mma of %s", tv_element_name(m.a));
    tv_text out = {.cx = cx};
    tv_printf(&out, "%s mma of %s has no shape m%dn%dk%d, only", m.sparse ? "a sparse" : "an",
              tv_element_name(m.a), m.m, m.n, m.k);
    for (int i = 0; i < MOST_SHAPES && s[i].m; i++)
        tv_printf(&out, "%s m%dn8k%d", i ? "," : "", s[i].m, s[i].k);
    return tv_string(&out);
}

static const char *check_form(tv_ctx *cx, tv_mma m)
{
    if (!m.m || !m.c)
        return "it needs a shape and the types of D, A, B and C, as in .m16n8k16.f32.f16.f16.f32";
    const struct form *f = form_of(m);
    if (!f)
        return no_such_types(cx, m);
    if (!arch_of(m))
        return no_such_shape(cx, f, m);
    if (!tv_has_types(f->accumulators, m.c, m.d))
        return tv_format(cx, "with %s, C and D are %s", tv_element_name(m.a),
                         tv_type_list(cx, f->accumulators));
    if (m.c != m.d && !(is_by_quad_pairs(m) && m.d == TV_F32))
        return "C and D have one type, except that m8n8k4 may add f16 into f32";
    return NULL;
}

static const char *check_qualifiers(tv_mma m)
{
    if (!m.b_layout)
        return "it needs the layouts of A and B, as in .row.col";
    if ((m.a_layout != TV_MMA_ROW || m.b_layout != TV_MMA_COL) && !is_by_quad_pairs(m))
        return "the layouts are .row.col, except for m8n8k4 of f16";
    if (m.rounding && m.a != TV_F64)
        return "only an mma of f64 has a rounding mode";
    if (m.sparse == TV_MMA_SP && (m.kind || is_sparse_fp8_into_f16(m)))
        return "this form needs .sp::ordered_metadata";
    return tv_mma_check_integer_qualifiers(m);
}

static const char *check_scale_selectors(tv_ctx *cx, tv_mma m)
{
    int count = tv_mma_scale_factors(m);
    if (!count)
        return m.byte_id_a || m.thread_id_a || m.byte_id_b || m.thread_id_b
                   ? "only a block-scaled mma has selectors of scale factors"
                   : NULL;
    if (m.thread_id_a > 1 || m.thread_id_b > 3)
        return "thread-id-a is 0 or 1, and thread-id-b is 0 to 3";
    if (m.byte_id_a > 3 || m.byte_id_b > 3 || m.byte_id_a % count || m.byte_id_b % count)
        return tv_format(cx, "with .scale_vec::%dX, a byte-id is %s", count,
                         count == 1   ? "0 to 3"
                         : count == 2 ? "0 or 2"
                                      : "0");
    return NULL;
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_mma m = tv_mma_of(instruction);
    const char *error = tv_mma_check_surplus(m);
    error = error ? error : tv_mma_check_sync(m);
    error = error ? error : check_form(cx, m);
    error = error ? error : check_qualifiers(m);
    error = error ? error : tv_mma_check_block_scale(cx, m);
    error = error ? error : tv_mma_check_selector(cx, m, tv_mma_selector_choices(m));
    return error ? error : check_scale_selectors(cx, m);
}

const tv_mma_ptx_syntax tv_mma_sync_ptx = {&tv_mma_sync_family, parse_with, print_with};

const tv_family tv_mma_sync_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
};
