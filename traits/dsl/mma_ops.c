/* The DSL's MMA ops. CuTe names an op by its architecture, its shape and its element types, and
 * each function here spells that name. */
#include "traits/dsl/dsl.h"

#include <inttypes.h>

enum { A, B, C };

typedef struct {
    int64_t m, n, k;
    const char *types[3]; /* as C++ */
    const char *codes[3]; /* as they stand in an op's name */
    bool a_in_shared_memory;
    const char *majors[2];
} mma_op;

static void set_type(tv_ctx *cx, mma_op *op, size_t operand, const char *type)
{
    static const char *const codes[][2] = {
        {"half_t", "F16"},        {"bfloat16_t", "BF16"},   {"tfloat32_t", "TF32"},
        {"float", "F32"},         {"double", "F64"},        {"int", "S32"},
        {"float_e4m3_t", "E4M3"}, {"float_e5m2_t", "E5M2"}, {"int8_t", "S8"},
        {"uint8_t", "U8"},        {"int4_t", "S4"},         {"uint4_t", "U4"},
    };
    op->types[operand] = op->codes[operand] = type;
    for (size_t i = 0; i < TV_COUNT(codes); i++)
        if (tv_equal(type, codes[i][0])) {
            op->codes[operand] = codes[i][1];
            return;
        }
    tv_fail(cx, "no supported MMA has the element type %s", type);
}

static const char *type_name(tv_ctx *cx, const tv_call *call, const tv_value *given)
{
    const tv_value *type = tv_unquote(cx, call->scope, given);
    if (type && type->kind == TV_VALUE_TYPE)
        return type->type.name;
    tv_type_error(cx, type, "an element type");
    return "";
}

/* Hopper's ops may leave K out, which is then 256 bits of A. */
static void read_shape(tv_ctx *cx, const tv_call *call, size_t i, mma_op *op)
{
    const tv_tuple *shape = tv_arg_tuple(cx, call, i);
    size_t rank = tv_tuple_rank(shape);
    if (rank < 2 || rank > 3 || !tv_tuple_get_int64(shape->items[0], &op->m) ||
        !tv_tuple_get_int64(shape->items[1], &op->n) ||
        (rank == 3 && !tv_tuple_get_int64(shape->items[2], &op->k)))
        tv_fail_at(cx, call->spans[i], "expected the instruction's shape, (M,N,K)");
}

/* --- Names --- */

static const char *shape_text(tv_ctx *cx, const mma_op *op)
{
    return tv_format(cx, "%" PRId64 "x%" PRId64 "x%" PRId64, op->m, op->n, op->k);
}

static bool has_code(const mma_op *op, const char *codes)
{
    return tv_is_among(op->codes[A], strlen(op->codes[A]), codes);
}

static const tv_value *warp_op(tv_ctx *cx, const tv_call *call, const mma_op *op)
{
    if (tv_failed(cx))
        return NULL;
    return tv_catalog_op(cx, call,
                         tv_format(cx, "SM%d_%s_%s%s%s%s_TN", has_code(op, "E4M3 E5M2") ? 89 : 80,
                                   shape_text(cx, op), op->codes[C], op->codes[A], op->codes[B],
                                   op->codes[C]));
}

/* Only 16-bit operands may be MN-major. */
static const tv_value *warpgroup_op(tv_ctx *cx, const tv_call *call, const mma_op *op)
{
    if (tv_failed(cx))
        return NULL;
    bool has_majors = has_code(op, "F16 BF16");
    if (!has_majors && (*op->majors[A] != 'K' || *op->majors[B] != 'K'))
        return tv_fail(cx, "a warpgroup MMA of %s takes only K-major operands", op->types[A]);
    const char *ending = has_majors ? tv_format(cx, "<GMMA::Major::%s,GMMA::Major::%s>",
                                                op->majors[A], op->majors[B])
                                    : "_TN";
    return tv_catalog_op(cx, call,
                         tv_format(cx, "SM90_%s_%s%s%s_%s%s", shape_text(cx, op), op->codes[C],
                                   op->codes[A], op->codes[B], op->a_in_shared_memory ? "SS" : "RS",
                                   ending));
}

static const tv_value *tcgen05_op(tv_ctx *cx, const tv_call *call, const mma_op *op, int64_t ctas)
{
    if (tv_failed(cx))
        return NULL;
    const char *kind = has_code(op, "F16 BF16") ? "F16BF16"
                       : has_code(op, "TF32")   ? "TF32"
                       : has_code(op, "S8 U8")  ? "S8"
                                                : "F8F6F4";
    return tv_catalog_op(cx, call,
                         tv_format(cx,
                                   "SM100_MMA_%s_%s%s<%s,%s,%s,%" PRId64 ",%" PRId64
                                   ",UMMA::Major::%s,UMMA::Major::%s>",
                                   kind, ctas == 2 ? "2x1SM_" : "",
                                   op->a_in_shared_memory ? "SS" : "TS", op->types[A], op->types[B],
                                   op->types[C], op->m, op->n, op->majors[A], op->majors[B]));
}

/* --- Python --- */

/* Which arguments of a row give the types of A, B and C, or else the types that it fixes; and the
 * argument that gives the shape. The source of A and the two majors come last. */
typedef struct {
    size_t types[3], shape;
    const char *fixed[3];
    int64_t k; /* if the shape leaves it out */
} signature;

static mma_op python_op(tv_ctx *cx, const tv_call *call)
{
    const signature *s = call->function->data;
    mma_op op = {.k = s->k};
    for (size_t i = A; i <= C; i++)
        set_type(cx, &op, i,
                 s->fixed[i] ? s->fixed[i] : type_name(cx, call, tv_arg(cx, call, s->types[i])));
    read_shape(cx, call, s->shape, &op);
    return op;
}

static mma_op python_op_with_sources(tv_ctx *cx, const tv_call *call, const char *other_source)
{
    static const char *const majors[] = {"K", "MN", NULL};
    const char *const sources[] = {other_source, "SMEM", NULL};
    mma_op op = python_op(cx, call);
    op.a_in_shared_memory = tv_arg_word(cx, call, call->count - 3, sources, 0);
    for (size_t i = A; i <= B; i++)
        op.majors[i] = majors[tv_arg_word(cx, call, call->count - 2 + i, majors, 0)];
    return op;
}

static const tv_value *python_warp_op(tv_ctx *cx, const tv_call *call)
{
    mma_op op = python_op(cx, call);
    return warp_op(cx, call, &op);
}

static const tv_value *python_warpgroup_op(tv_ctx *cx, const tv_call *call)
{
    mma_op op = python_op_with_sources(cx, call, "RMEM");
    return warpgroup_op(cx, call, &op);
}

static const tv_value *python_tcgen05_op(tv_ctx *cx, const tv_call *call)
{
    static const char *const groups[] = {"ONE", "TWO", NULL};
    mma_op op = python_op_with_sources(cx, call, "TMEM");
    return tcgen05_op(cx, call, &op,
                      1 + (int64_t)tv_arg_word(cx, call, call->count - 4, groups, 0));
}

static const tv_value *python_fma(tv_ctx *cx, const tv_call *call)
{
    const char *type = type_name(cx, call, tv_arg(cx, call, 0));
    return tv_catalog_op(cx, call, tv_format(cx, "UniversalFMA<%s,%s,%s>", type, type, type));
}

/* --- MLIR --- */

enum { SHAPE, TYPES, MAJORS, FRAGMENTS, CTAS };

static tv_values arg_list(tv_ctx *cx, const tv_call *call, size_t i, size_t count)
{
    const tv_value *value = call->values[i];
    if (value->kind == TV_VALUE_LIST && value->list.count == count)
        return value->list;
    tv_fail_at(cx, call->spans[i], "expected %zu items in parentheses", count);
    return (tv_values){0};
}

static mma_op mlir_op(tv_ctx *cx, const tv_call *call)
{
    mma_op op = {.codes = {"", "", ""}};
    read_shape(cx, call, SHAPE, &op);
    tv_values types = arg_list(cx, call, TYPES, 3);
    for (size_t i = 0; i < types.count; i++)
        set_type(cx, &op, i, type_name(cx, call, types.at[i]));
    return op;
}

static mma_op mlir_op_with_sources(tv_ctx *cx, const tv_call *call, const char *other_fragments)
{
    static const char *const majors[] = {"k", "mn", NULL};
    const char *const fragments[] = {other_fragments, "ss", NULL};
    mma_op op = mlir_op(cx, call);
    op.a_in_shared_memory = tv_arg_word(cx, call, FRAGMENTS, fragments, 0);
    tv_values both = arg_list(cx, call, MAJORS, 2);
    for (size_t i = 0; i < both.count; i++) {
        call->values[MAJORS] = both.at[i];
        op.majors[i] = tv_arg_word(cx, call, MAJORS, majors, 0) ? "MN" : "K";
    }
    return op;
}

static const tv_value *mlir_warp_op(tv_ctx *cx, const tv_call *call)
{
    mma_op op = mlir_op(cx, call);
    return warp_op(cx, call, &op);
}

static const tv_value *mlir_warpgroup_op(tv_ctx *cx, const tv_call *call)
{
    mma_op op = mlir_op_with_sources(cx, call, "rs");
    return warpgroup_op(cx, call, &op);
}

static const tv_value *mlir_tcgen05_op(tv_ctx *cx, const tv_call *call)
{
    mma_op op = mlir_op_with_sources(cx, call, "ts");
    return tcgen05_op(cx, call, &op, tv_arg_int64(cx, call, CTAS, 1, 2, 1));
}

static const tv_value *mlir_fma(tv_ctx *cx, const tv_call *call)
{
    tv_values factors = arg_list(cx, call, 1, 2);
    if (!factors.count)
        return NULL;
    const char *a = type_name(cx, call, factors.at[A]), *b = type_name(cx, call, factors.at[B]);
    const char *c = type_name(cx, call, call->values[2]);
    return tv_catalog_op(cx, call, tv_format(cx, "UniversalFMA<%s,%s,%s>", c, a, b));
}

#define SIGNATURE(...)         \
    .data = &(const signature) \
    {                          \
        __VA_ARGS__            \
    }
#define SOURCES "a_src, a_major_mode, b_major_mode"
#define TF32                                \
    {                                       \
        "tfloat32_t", "tfloat32_t", "float" \
    }

const tv_function tv_dsl_mma_functions[] = {
    {"MmaUniversalOp", "abacc_dtype", python_fma},
    {"warp.MmaF16BF16Op warp.MmaFP8Op MmaF16BF16Op", "ab_dtype, acc_dtype, shape_mnk",
     python_warp_op, SIGNATURE({0, 0, 1}, 2)},
    {"warp.MmaTF32Op", "shape_mnk", python_warp_op, SIGNATURE(.fixed = TF32)},
    {"warpgroup.MmaF16BF16Op", "ab_dtype, acc_dtype, instruction_shape, " SOURCES,
     python_warpgroup_op, SIGNATURE({0, 0, 1}, 2, .k = 16)},
    {"warpgroup.MmaF8Op warpgroup.MmaI8Op",
     "a_dtype, b_dtype, acc_dtype, instruction_shape, " SOURCES, python_warpgroup_op,
     SIGNATURE({0, 1, 2}, 3, .k = 32)},
    {"tcgen05.MmaF16BF16Op tcgen05.MmaFP8Op",
     "ab_dtype, acc_dtype, instruction_shape, cta_group, " SOURCES, python_tcgen05_op,
     SIGNATURE({0, 0, 1}, 2)},
    {"tcgen05.MmaF8F6F4Op", "a_dtype, b_dtype, acc_dtype, instruction_shape, cta_group, " SOURCES,
     python_tcgen05_op, SIGNATURE({0, 1, 2}, 3)},
    {"tcgen05.MmaTF32Op", "instruction_shape, cta_group, " SOURCES, python_tcgen05_op,
     SIGNATURE(.fixed = TF32)},
    {"tcgen05.MmaI8Op", "ab_dtype, instruction_shape, cta_group, " SOURCES, python_tcgen05_op,
     SIGNATURE({0, 0}, 1, {[C] = "int"})},

    {"!cute_nvgpu.atom.universal_fma", "shape, factors, product", mlir_fma},
    {"!cute_nvgpu.sm80.mma !cute_nvgpu.sm89.mma", "shape, elem_type", mlir_warp_op},
    {"!cute_nvgpu.sm90.mma", "shape, elem_type, ab_major, frag_kind", mlir_warpgroup_op},
    {"!cute_nvgpu.sm100.mma", "shape, elem_type, ab_major, frag_kind, num_cta, c_scale_exp?",
     mlir_tcgen05_op},

    TV_UNSUPPORTED("MmaF16BF16SparseOp MmaFP8SparseOp MmaTF32SparseOp MmaMXF4Op MmaMXF4NVF4Op "
                   "MmaMXF8Op MmaMXF8F6F4Op",
                   "the DSL's sparse and block-scaled MMA ops"),
    {0},
};
