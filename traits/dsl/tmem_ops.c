/* The DSL's ops of tensor memory, and the MLIR types of their atoms. */
#include "traits/catalog/tensor_memory_ops.h"
#include "traits/dsl/dsl.h"

static int arg_repeats(tv_ctx *cx, const tv_call *call, size_t i)
{
    static const char *const words[] = {"x1", "x2", "x4", "x8", "x16", "x32", "x64", "x128", NULL};
    if (tv_has_arg(call, i) && tv_is_number(call->values[i]))
        return (int)tv_arg_int64(cx, call, i, 1, 128, 1);
    return 1 << tv_arg_word(cx, call, i, words, 0);
}

static const tv_value *python_warp_op(tv_ctx *cx, const tv_call *call)
{
    static const char *const packings[][3] = {{"NONE", "PACK_16b_IN_32b"},
                                              {"NONE", "UNPACK_32b_IN_16b"}};
    tv_tmem_op op = *(const tv_tmem_op *)call->function->data;
    op.repeats = arg_repeats(cx, call, 0);
    op.packed = tv_arg_word(cx, call, 1, packings[op.store], 0);
    return tv_catalog_op(cx, call, tv_tmem_op_name(cx, op));
}

static const tv_value *python_utccp_op(tv_ctx *cx, const tv_call *call)
{
    static const char *const groups[] = {"ONE", "TWO", NULL};
    return tv_catalog_op(cx, call,
                         tv_format(cx, "SM100_UTCCP_%s_%zucta", (const char *)call->function->data,
                                   tv_arg_word(cx, call, 0, groups, 0) + 1));
}

/* <f32, 32 DP, 32 bit, x16, pack16b> and <f16, 32 DP, 128 bit, 2 cta, x4>: a unit is an argument.
 */
enum { TYPE, LANES, DP, BITS, BIT, REPEATS, PACKING, CTAS = REPEATS, CTA, MULTICAST };

static int arg_count(tv_ctx *cx, const tv_call *call, size_t i, const char *unit)
{
    tv_arg_word(cx, call, i + 1, (const char *[]){unit, NULL}, 0);
    return (int)tv_arg_int64(cx, call, i, 1, 256, 1);
}

static const tv_value *atom_of(tv_ctx *cx, const tv_call *call, const char *op)
{
    return tv_catalog_op(cx, call, op)
               ? tv_forward_to(cx, call, tv_format(cx, "Copy_Atom<%s, $1>", op))
               : NULL;
}

static const tv_value *mlir_warp_atom(tv_ctx *cx, const tv_call *call)
{
    tv_tmem_op op = {.store = tv_row_flag(call), .packed = tv_has_arg(call, PACKING)};
    op.lanes = arg_count(cx, call, LANES, "DP");
    op.bits = arg_count(cx, call, BITS, "bit");
    op.repeats = arg_repeats(cx, call, REPEATS);
    tv_arg_word(cx, call, PACKING, (const char *[]){op.store ? "expand16b" : "pack16b", NULL}, 0);
    return atom_of(cx, call, tv_tmem_op_name(cx, op));
}

static const tv_value *mlir_utccp_atom(tv_ctx *cx, const tv_call *call)
{
    static const char *const multicasts[] = {"x4", "lw_0213", "lw_0123", NULL};
    static const char *const affixes[][2] = {
        {"4x", ""}, {"2x", "lw0213"}, {"2x", "lw0123"}, {"", ""}};
    int lanes = arg_count(cx, call, LANES, "DP"), bits = arg_count(cx, call, BITS, "bit");
    int ctas = arg_count(cx, call, CTAS, "cta");
    const char *const *affix = affixes[tv_arg_word(cx, call, MULTICAST, multicasts, 3)];
    return atom_of(
        cx, call,
        tv_format(cx, "SM100_UTCCP_%s%ddp%dbit%s_%dcta", affix[0], lanes, bits, affix[1], ctas));
}

#define LOAD(shape, ...)                                                               \
    {                                                                                  \
        "Ld" shape "Op", "repeat?, pack?", python_warp_op, .data = &(const tv_tmem_op) \
        {                                                                              \
            false, __VA_ARGS__                                                         \
        }                                                                              \
    }
#define STORE(shape, ...)                                                               \
    {                                                                                   \
        "St" shape "Op", "repeat, unpack?", python_warp_op, .data = &(const tv_tmem_op) \
        {                                                                               \
            true, __VA_ARGS__                                                           \
        }                                                                               \
    }
#define UTCCP(shape, name)                                            \
    {                                                                 \
        "Cp" shape "Op", "cta_group", python_utccp_op, .data = (name) \
    }
#define ATOM "!cute_nvgpu.atom."
#define SHAPE "type, lanes, dp, bits, bit"

const tv_function tv_dsl_tmem_functions[] = {
    LOAD("32x32b", 32, 32),
    LOAD("16x32bx2", 16, 32),
    LOAD("16x64b", 16, 64),
    LOAD("16x128b", 16, 128),
    LOAD("16x256b", 16, 256),
    STORE("32x32b", 32, 32),
    STORE("16x32bx2", 16, 32),
    STORE("16x64b", 16, 64),
    STORE("16x128b", 16, 128),
    STORE("16x256b", 16, 256),
    UTCCP("128x256b", "128dp256bit"),
    UTCCP("128x128b", "128dp128bit"),
    UTCCP("4x256b", "4dp256bit"),
    UTCCP("4x32x128b", "4x32dp128bit"),
    UTCCP("2x64x128b0213", "2x64dp128bitlw0213"),
    UTCCP("2x64x128b0123", "2x64dp128bitlw0123"),
    TV_FORWARD("Repetition", "value", "$1"),

    {ATOM "tmem_load", SHAPE ", repeat, pack?", mlir_warp_atom},
    {ATOM "tmem_store", SHAPE ", repeat, expand?", mlir_warp_atom, .data = TV_ROW_FLAG},
    {ATOM "s2t_copy", SHAPE ", ctas, cta, multicast?", mlir_utccp_atom},

    TV_UNSUPPORTED("LdRed16x32bx2Op LdRed32x32bOp LdSPCompress32x32bOp LdRedSPCompress32x32bOp",
                   "the DSL's loads that reduce or compress"),
    {0},
};
