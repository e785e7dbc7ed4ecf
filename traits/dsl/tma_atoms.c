/* The DSL's TMA ops, and what it does with their atoms. Its builders are with CuTe's. */
#include "traits/dsl/dsl.h"
#include "traits/tma/builder.h"

static const tv_value *op_named(tv_ctx *cx, const char *name)
{
    return tv_value_type(cx, (tv_type){.name = name});
}

/* The row's data has the ops for one CTA and for a pair. */
static const tv_value *load_op(tv_ctx *cx, const tv_call *call)
{
    static const char *const groups[] = {"ONE", "TWO", NULL};
    const char *const *ops = call->function->data;
    return op_named(cx, ops[tv_arg_word(cx, call, 0, groups, 0)]);
}

static const tv_value *reduce_op(tv_ctx *cx, const tv_call *call)
{
    static const char *const kinds[] = {"ADD", "MIN", "MAX", "INC", "DEC",
                                        "AND", "OR",  "XOR", NULL};
    size_t kind = tv_arg_word(cx, call, 0, kinds, 0);
    return op_named(cx, kind ? tv_format(cx, TV_TMA_REDUCE_OP("%s"), kinds[kind])
                             : "SM90_TMA_REDUCE_ADD");
}

/* The shared tensor comes first in the DSL's result, and last in CuTe's. */
static const tv_value *tma_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_value *parts = tv_forward_to(cx, call, "tma_partition($1, $2, $3, $4, $5...)");
    size_t count = parts ? parts->list.count : 0;
    const tv_value **items = TV_ARRAY(cx, const tv_value *, count);
    for (size_t i = 0; items && i < count; i++)
        items[(i + 1) % count] = parts->list.at[i];
    return tv_value_list(cx, (tv_values){items, count});
}

static const tv_value *mlir_atom(tv_ctx *cx, const tv_call *call, const tv_value *op)
{
    call->values[0] = op;
    return tv_forward_to(cx, call, "Copy_Atom<Copy_Traits<$1, $3>, $2>");
}

static const tv_value *mlir_load(tv_ctx *cx, const tv_call *call)
{
    static const char *const kinds[] = {"sm_90", "sm_90_multicast", "sm_100_2sm",
                                        "sm_100_2sm_multicast", NULL};
    static const char *const ops[] = {"SM90_TMA_LOAD", "SM90_TMA_LOAD_MULTICAST",
                                      "SM100_TMA_2SM_LOAD", "SM100_TMA_2SM_LOAD_MULTICAST"};
    return mlir_atom(cx, call, op_named(cx, ops[tv_arg_word(cx, call, 0, kinds, 0)]));
}

static const tv_value *mlir_reduce(tv_ctx *cx, const tv_call *call)
{
    return mlir_atom(cx, call, reduce_op(cx, call));
}

#define LOAD_OP(name, ...)                                         \
    {                                                              \
        name, "cta_group?", load_op, .data = (const char *const[]) \
        {                                                          \
            __VA_ARGS__                                            \
        }                                                          \
    }
#define ATOM "!cute_nvgpu.atom.non_exec_tiled_tma_"
#define FIELDS "type, copy_bits, tma_gbasis?, tma_format?"

const tv_function tv_dsl_tma_functions[] = {
    LOAD_OP("CopyBulkTensorTileG2SOp", "SM90_TMA_LOAD", "SM100_TMA_2SM_LOAD"),
    LOAD_OP("CopyBulkTensorTileG2SMulticastOp", "SM90_TMA_LOAD_MULTICAST",
            "SM100_TMA_2SM_LOAD_MULTICAST"),
    TV_FORWARD("CopyBulkTensorTileS2GOp", "", "SM90_TMA_STORE"),
    {"CopyReduceBulkTensorTileS2GOp", "reduction_kind?", reduce_op},
    TV_FORWARD(".atom", "self", "$1[0]"),
    TV_FORWARD(".tma_tensor", "self", "$1[1]"),
    {"cpasync.tma_partition", "atom, cta_coord, cta_layout, smem_tensor, gmem_tensor",
     tma_partition, .takes_unknowns = true},
    TV_FORWARD("cpasync.create_tma_multicast_mask", "cta_layout_vmnk, cta_coord_vmnk, mcast_mode",
               "create_tma_multicast_mask($3, $1, $2)"),
    TV_FORWARD("make_layout_image_mask", "lay, coord, mode",
               "create_tma_multicast_mask($3, $1, $2)"),

    {ATOM "load", "kind, " FIELDS, mlir_load, .takes_unknowns = true},
    {ATOM "reduce", "kind, " FIELDS, mlir_reduce, .takes_unknowns = true},
    TV_FORWARD(ATOM "store", FIELDS, "Copy_Atom<Copy_Traits<SM90_TMA_STORE, $2>, $1>"),

    TV_UNSUPPORTED("CopyBulkTensorIm2ColG2SOp CopyBulkTensorIm2ColG2SMulticastOp "
                   "CopyBulkTensorIm2ColS2GOp make_im2col_tma_atom_A "
                   "CopyBulkTensor2DGather4G2SOp CopyBulkTensor2DGather4G2SMulticastOp "
                   "CopyBulkTensor2DScatter4S2GOp",
                   "im2col, gather and scatter TMA atoms"),
    {0},
};
