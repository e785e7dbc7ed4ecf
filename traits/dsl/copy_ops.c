/* The DSL's copy ops and copy atoms. */
#include "traits/dsl/dsl.h"
#include "traits/tiled/calls.h"

#include <inttypes.h>

/* --- Ops of one thread --- */

/* An op that the DSL completes with num_bits_per_copy when it makes the atom. */
typedef struct {
    const char *name;    /* in the DSL */
    const char *sized;   /* CuTe's op, which takes the type that it moves */
    const char *unsized; /* CuTe's op if no width is given; NULL for one element at a time */
    bool needs_width;
} thread_op;

static const thread_op universal = {"CopyUniversalOp", "UniversalCopy", "CopyUniversalOp"},
                       scalar = {"a load or a store", "UniversalCopy"},
                       async[] = {
                           {"CopyG2SOp", "SM80_CP_ASYNC_CACHEALWAYS", .needs_width = true},
                           {"CopyG2SOp", "SM80_CP_ASYNC_CACHEGLOBAL", .needs_width = true},
};

static void put_thread_op(tv_text *out, const void *object)
{
    tv_put(out, ((const thread_op *)object)->sized);
}

static const tv_class thread_op_class = {"an op that cute.make_copy_atom has yet to complete",
                                         put_thread_op};

static const tv_value *row_op(tv_ctx *cx, const tv_call *call)
{
    return tv_value_object(cx, &thread_op_class, call->function->data);
}

static const thread_op *arg_async_op(tv_ctx *cx, const tv_call *call, size_t i)
{
    static const char *const modes[] = {"ALWAYS", "GLOBAL", NULL};
    static const char *const mlir_modes[] = {"always", "global", NULL};
    bool in_mlir = *call->function->name == '!';
    return &async[tv_arg_word(cx, call, i, in_mlir ? mlir_modes : modes, 0)];
}

static const tv_value *async_op(tv_ctx *cx, const tv_call *call)
{
    return tv_value_object(cx, &thread_op_class, arg_async_op(cx, call, 0));
}

/* The atom of the op whose expression this is, for the element type that argument i gives. */
static const tv_value *atom_of(tv_ctx *cx, const tv_call *call, const tv_value *op, size_t i)
{
    int bits;
    call->values[i] = tv_unquote(cx, call->scope, call->values[i]);
    const char *type = tv_failed(cx) ? NULL : tv_arg_element(cx, call, i, &bits);
    const tv_trait *trait = tv_as_object(cx, op, &tv_trait_class);
    return type ? tv_value_object(cx, &tv_copy_atom_class, tv_make_copy_atom(cx, trait, type, bits))
                : NULL;
}

static const tv_value *thread_atom(tv_ctx *cx, const tv_call *call, const thread_op *op,
                                   size_t type, size_t width)
{
    int64_t bits = tv_arg_int64(cx, call, width, 0, 1 << 16, 0);
    if (!bits && op->needs_width)
        return tv_fail(cx, "%s needs num_bits_per_copy", op->name);
    if (!bits && op->unsized)
        return atom_of(cx, call, tv_catalog_op(cx, call, op->unsized), type);
    call->values[type] = tv_unquote(cx, call->scope, call->values[type]);
    const char *name = tv_format(cx, "%s<uint_bit_t<%" PRId64 ">>", op->sized,
                                 bits ? bits : tv_arg_bits(cx, call, type, 1));
    return atom_of(cx, call, tv_catalog_op(cx, call, name), type);
}

/* Its other keywords are hints to the caches, or orderings, which move no data. */
static const tv_value *make_copy_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_value *given = tv_arg(cx, call, 0);
    const tv_trait *trait = tv_object_if(given, &tv_trait_class);
    const thread_op *op = trait && trait->name && tv_equal(trait->name, universal.unsized)
                              ? &universal
                              : tv_object_if(given, &thread_op_class);
    return op ? thread_atom(cx, call, op, 1, 2) : atom_of(cx, call, given, 1);
}

static const tv_value *mlir_thread_atom(tv_ctx *cx, const tv_call *call)
{
    return thread_atom(cx, call, call->function->data, 0, 1);
}

static const tv_value *mlir_async_atom(tv_ctx *cx, const tv_call *call)
{
    return thread_atom(cx, call, arg_async_op(cx, call, 1), 0, 2);
}

/* --- Matrix loads and stores --- */

typedef struct {
    bool stores;
    int64_t rows, columns; /* the DSL's `mode` */
    int64_t packed_bits;   /* 4 or 6 if such elements are unpacked to bytes; else 0 */
    bool transposes;
} matrix_kind;

/* Where CuTe's C++ has no op, the row has the trait, as the DSL gives it. */
#define M16N16(count, src, dst) \
    "copy_trait(" src ", " dst ", " dst ", instruction=\"ldmatrix.m16n16." count ".trans.b8\")"

static const struct {
    matrix_kind kind;
    const char *ops[3]; /* for 1, 2 and 4 matrices */
} matrix_ops[] = {
    {{false, 8, 8}, {"SM75_U32x1_LDSM_N", "SM75_U32x2_LDSM_N", "SM75_U32x4_LDSM_N"}},
    {{false, 8, 8, 0, true}, {"SM75_U16x2_LDSM_T", "SM75_U16x4_LDSM_T", "SM75_U16x8_LDSM_T"}},
    {{true, 8, 8}, {"SM90_U32x1_STSM_N", "SM90_U32x2_STSM_N", "SM90_U32x4_STSM_N"}},
    {{true, 8, 8, 0, true}, {"SM90_U16x2_STSM_T", "SM90_U16x4_STSM_T", "SM90_U16x8_STSM_T"}},
    {{false, 16, 8, 0, true}, {NULL, "SM100_U8x8_LDSM_T", "SM100_U8x16_LDSM_T"}},
    {{true, 16, 8, 0, true}, {"SM100_U8x4_STSM_T", "SM100_U8x8_STSM_T", "SM100_U8x16_STSM_T"}},
    {{false, 16, 16, 0, true},
     {M16N16("x1", "((16,2),128):((128,0),1)", "((4,8),(8,4,2)):((512,8),(1,128,64))"),
      M16N16("x2", "(32,128):(128,1)", "((4,8),(8,4,2,2)):((512,8),(1,128,64,2048))")}},
    {{false, 8, 16, 4},
     {"SM100_SU4_DU8x16_x1_LDSM_N", "SM100_SU4_DU8x16_x2_LDSM_N", "SM100_SU4_DU8x16_x4_LDSM_N"}},
    {{false, 8, 16, 6},
     {"SM100_SU6_DU8x16_x1_LDSM_N", "SM100_SU6_DU8x16_x2_LDSM_N", "SM100_SU6_DU8x16_x4_LDSM_N"}},
};

const char *tv_dsl_matrix_op(size_t i)
{
    for (size_t row = 0; row < TV_COUNT(matrix_ops); row++)
        for (size_t k = 0; k < 3; k++)
            if (matrix_ops[row].ops[k] && !i--)
                return matrix_ops[row].ops[k];
    return NULL;
}

static bool same_kind(matrix_kind a, matrix_kind b)
{
    return a.stores == b.stores && a.rows == b.rows && a.columns == b.columns &&
           a.packed_bits == b.packed_bits && a.transposes == b.transposes;
}

static const tv_value *matrix_op(tv_ctx *cx, const tv_call *call, matrix_kind kind, int64_t count)
{
    for (size_t i = 0; i < TV_COUNT(matrix_ops) && count != 3; i++)
        if (same_kind(matrix_ops[i].kind, kind) && matrix_ops[i].ops[count / 2])
            return tv_catalog_op(cx, call, matrix_ops[i].ops[count / 2]);
    return tv_fail(cx, "no supported op is a%s %s of %" PRId64 " %" PRId64 "x%" PRId64 " matri%s%s",
                   kind.transposes ? " transposing" : "", kind.stores ? "store" : "load", count,
                   kind.rows, kind.columns, count == 1 ? "x" : "ces",
                   kind.packed_bits ? " that unpacks its elements" : "");
}

static const tv_value *python_matrix_op(tv_ctx *cx, const tv_call *call)
{
    matrix_kind kind = *(const matrix_kind *)call->function->data;
    kind.transposes = tv_arg_int64(cx, call, 0, 0, 1, 0);
    kind.packed_bits = tv_is_given(call, 2) ? tv_arg_int64(cx, call, 2, 4, 6, 0) : 0;
    if (kind.rows == 8 && !kind.packed_bits && !kind.transposes)
        kind.columns = 8; /* sixteen bytes are eight 16-bit elements */
    return matrix_op(cx, call, kind, tv_arg_int64(cx, call, 1, 1, 4, 1));
}

/* Its last parameter is a bare `n` or `t`, which takes the first free place. */
static const tv_value *mlir_matrix_atom(tv_ctx *cx, const tv_call *call)
{
    static const char *const patterns[] = {"u16", "u8", "u4x16p64to8", "u6x16p32to8", NULL};
    static const int64_t packed_bits[] = {0, 0, 4, 6};
    static const char *const forms[] = {"n", "t", NULL};
    enum { MODE = 2, COUNT, PATTERN };
    matrix_kind kind = {.stores = tv_row_flag(call)};
    size_t type = !kind.stores, form = kind.stores;
    const tv_tuple *mode = tv_arg_tuple(cx, call, MODE);
    if (tv_tuple_rank(mode) != 2 || !tv_tuple_get_int64(mode->items[0], &kind.rows) ||
        !tv_tuple_get_int64(mode->items[1], &kind.columns))
        return tv_fail_at(cx, call->spans[MODE], "expected the shape of a matrix, such as (8,8)");
    kind.transposes = tv_arg_word(cx, call, form, forms, 0);
    kind.packed_bits = packed_bits[tv_arg_word(cx, call, PATTERN, patterns, 0)];
    return atom_of(cx, call, matrix_op(cx, call, kind, tv_arg_int64(cx, call, COUNT, 1, 4, 1)),
                   type);
}

#define MATRIX_OP(name, ...)                                               \
    {                                                                      \
        name, "transpose?, num_matrices?, unpack_bits?", python_matrix_op, \
            .data = &(const matrix_kind)                                   \
        {                                                                  \
            __VA_ARGS__                                                    \
        }                                                                  \
    }
#define ATOM "!cute_nvgpu.atom."

const tv_function tv_dsl_copy_functions[] = {
    {"make_copy_atom",
     "op, copy_internal_type, num_bits_per_copy?, memory_order?, memory_scope?, l2_prefetch_size?, "
     "l1c_evict_priority?, load_cache_mode?, store_cache_mode?, shared_space?, invariant?",
     make_copy_atom},
    {"CopyG2ROp CopyR2GOp CopyS2ROp CopyR2SOp", "", row_op, .data = &scalar},
    {"CopyG2SOp", "cache_mode?", async_op},
    MATRIX_OP("LdMatrix8x8x16bOp", false, 8, 8),
    MATRIX_OP("LdMatrix8x16x8bOp", false, 8, 16),
    MATRIX_OP("LdMatrix16x8x8bOp", false, 16, 8),
    MATRIX_OP("LdMatrix16x16x8bOp", false, 16, 16),
    MATRIX_OP("StMatrix8x8x16bOp", true, 8, 8),
    MATRIX_OP("StMatrix16x8x8bOp", true, 16, 8),

    {ATOM "universal_copy", "type, copy_bits?", mlir_thread_atom, .data = &universal},
    {ATOM "g2r " ATOM "r2g " ATOM "s2r " ATOM "r2s",
     "type, copy_bits?, mem_order?, mem_scope?, l2_prefetch_size?, l1_cache_evict_priority?, "
     "load_cache_mode?, store_cache_mode?, shared_space?, invariant?",
     mlir_thread_atom, .data = &scalar},
    {ATOM "simt_async_copy", "type, cache, copy_bits", mlir_async_atom},
    {ATOM "ldsm", "form, val_type, mode, num_matrices, sz_pattern", mlir_matrix_atom},
    {ATOM "stsm", "type, form, mode, num_matrices", mlir_matrix_atom, .data = TV_ROW_FLAG},

    TV_UNSUPPORTED("CopyBulkG2SOp CopyBulkG2SMulticastOp CopyBulkS2GOp CopyBulkS2SOp " ATOM
                   "tma_load " ATOM "tma_store " ATOM "bulk_copy_g2s " ATOM "bulk_copy_s2g",
                   "bulk-copy atoms, and TMA atoms that are bound to a descriptor's address,"),
    {0},
};
