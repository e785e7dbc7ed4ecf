/* Tensor memory's builders in the expression language, under CuTe's names. */
#include "algebra/notation/forward.h"
#include "traits/catalog/tensor_memory_ops.h"
#include "traits/tiled/calls.h"
#include "traits/tmem/tmem.h"

#include <inttypes.h>

/* A bare layout is taken to be in the space that is needed. */
static const tv_tensor *arg_tensor_in(tv_ctx *cx, const tv_call *call, size_t i, tv_space space)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, i);
    if (t && t->space && t->space != space)
        return tv_fail_at(cx, call->spans[i], "this tensor must be in %s, but is in %s",
                          tv_space_name(space), tv_space_name(t->space));
    return t;
}

/* An atom; or an op, for the tensor's elements. */
static const tv_copy_atom *arg_atom_for(tv_ctx *cx, const tv_call *call, const tv_tensor *t)
{
    if (!t)
        return NULL;
    const tv_trait *op = tv_object_if(tv_arg(cx, call, 0), &tv_trait_class);
    int bits = (int)tv_tensor_bits(t);
    const char *type = t->element.name    ? t->element.name
                       : !t->element.bits ? "float"
                                          : tv_format(cx, "uint_bit_t<%d>", bits);
    size_t warnings = cx->warning_count;
    const tv_copy_atom *atom =
        op ? tv_make_copy_atom(cx, op, type, bits) : tv_arg_copy_atom(cx, call, 0);
    if (atom && !tv_is_warp_atom(cx, atom))
        tv_keep_warnings(cx,
                         warnings); /* CuTe's recast of these misplaces bits, but none is used */
    if (atom && t->element.bits && bits != atom->bits)
        return tv_fail(cx, "this tensor has %d-bit elements, but the atom has %d-bit ones", bits,
                       atom->bits);
    return atom;
}

static const tv_value *tmem_copy(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = arg_tensor_in(cx, call, 1, TV_TENSOR_MEMORY);
    const tv_copy_atom *atom = arg_atom_for(cx, call, t);
    if (!atom || !tv_atom_offsets(cx, atom))
        return NULL;
    if (tv_is_warp_atom(cx, atom) == tv_row_flag(call))
        return tv_fail_at(cx, call->spans[0], "this op is tiled by make_%s_copy",
                          tv_row_flag(call) ? "tmem" : "utccp");
    return tv_value_object(cx, &tv_tiled_copy_class, tv_make_tmem_copy(cx, atom, t->layout));
}

static const tv_value *cotiled_copy(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = tv_arg_copy_atom(cx, call, 0);
    const tv_layout *addresses = tv_arg_layout(cx, call, 1);
    tv_tiling tiling = tv_cotiling(cx, addresses, tv_arg_layout(cx, call, 2));
    return tv_value_object(cx, &tv_tiled_copy_class, tv_make_tiled_copy(cx, atom, tiling));
}

/* The descriptors of a tiled copy's own share remember that share, so that copy() can take them. */
static const tv_value *utccp_descriptors(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *share = arg_tensor_in(cx, call, 1, TV_SHARED);
    const tv_copy_atom *atom = arg_atom_for(cx, call, share);
    const tv_tensor *all =
        atom ? tv_descriptor_tensor(cx, tv_utccp_descriptors(cx, atom, share)) : NULL;
    const tv_tiled_copy *tiled = all && share->partitioned ? share->tiled_copy : NULL;
    if (!tiled ||
        !tv_instruction_equal(tv_atom_instruction(atom), tv_atom_instruction(tiled->atom)))
        return tv_value_tensor(cx, all);
    tv_tensor traced = *all;
    traced.partitioned = share->partitioned;
    traced.tiled_copy = tiled;
    traced.slice = share->slice;
    traced.thread = share->thread;
    return tv_value_tensor(cx, tv_duplicate(cx, &traced, sizeof traced));
}

static const tv_value *columns(tv_ctx *cx, const tv_call *call)
{
    tv_tmem_cells cells = tv_tmem_cells_of_tensor(cx, arg_tensor_in(cx, call, 0, TV_TENSOR_MEMORY));
    if (cells.overrun)
        return tv_fail(cx, "%s", cells.overrun);
    return tv_value_int(
        cx, tv_int_of(tv_row_flag(call) ? tv_tmem_allocation(cells.columns) : cells.columns));
}

static bool arg_op(tv_ctx *cx, const tv_call *call, tv_tmem_op *op)
{
    const tv_trait *trait = tv_arg_object(cx, call, 0, &tv_trait_class);
    if (trait && (!trait->name || !tv_read_tmem_op(trait->name, op) || op->reduces))
        tv_fail_at(cx, call->spans[0], "expected an SM100_TMEM_LOAD or SM100_TMEM_STORE op");
    return trait && !tv_failed(cx);
}

static const tv_value *op_value(tv_ctx *cx, tv_tmem_op op)
{
    const tv_trait *found = tv_catalog_tensor_memory_op(cx, tv_tmem_op_name(cx, op));
    tv_trait *trait = tv_duplicate(cx, found, sizeof *trait);
    if (trait)
        trait->prints_as_op = true;
    return tv_value_object(cx, &tv_trait_class, trait);
}

static const tv_value *op_repeater(tv_ctx *cx, const tv_call *call)
{
    tv_tmem_op op = tv_tmem_shapes[0];
    int64_t bits = tv_arg_int64(cx, call, 1, 1, INT32_MAX, 1);
    if (!arg_op(cx, call, &op))
        return NULL;
    if (op.repeats != 1)
        return tv_fail_at(cx, call->spans[0],
                          "op_repeater takes an op of one repeat, ending in 1x");
    if (bits % tv_tmem_row_bits(op))
        return tv_fail_at(cx, call->spans[1],
                          "one repeat takes %d bits of a lane, which do not divide %" PRId64,
                          tv_tmem_row_bits(op), bits);
    for (op.repeats = tv_tmem_most_repeats(op); bits % tv_tmem_row_bits(op);)
        op.repeats /= 2;
    return op_value(cx, op);
}

static const tv_value *load_to_store(tv_ctx *cx, const tv_call *call)
{
    tv_tmem_op op = tv_tmem_shapes[0];
    if (!arg_op(cx, call, &op))
        return NULL;
    if (op.store)
        return tv_fail_at(cx, call->spans[0], "this op is a store already");
    op.store = true;
    return op_value(cx, op);
}

#define ACCUMULATOR "tmem((128,48):(65536,1))"
#define UTCCP "SM100_UTCCP_128dp128bit_1cta"

const tv_function tv_tmem_functions[] = {
    {"make_tmem_copy", "atom, tmem_tensor", tmem_copy,
     "The tiled copy in which four warps load or store a tensor in tensor memory.",
     "tiler(make_tmem_copy(SM100_TMEM_LOAD_32dp32b16x, " ACCUMULATOR "))", "((4,32):(32,1),16:1)",
     .takes_unknowns = true},
    {"make_utccp_copy make_s2t_copy", "atom, tmem_tensor", tmem_copy,
     "The tiled copy by which tcgen05.cp fills such a tensor from shared memory.",
     "tiler(make_utccp_copy(" UTCCP ", " ACCUMULATOR "))", "(128:1,4:1)", TV_ROW_FLAG,
     .takes_unknowns = true},
    {"get_utccp_smem_desc_tensor get_s2t_smem_desc_tensor", "atom, smem_tensor", utccp_descriptors,
     "The descriptors for that copy's partition_S, as steps of 16 bytes.",
     "get_utccp_smem_desc_tensor<" UTCCP ">(smem((((128,4),1),2):(((4,1),0),512)))",
     "(((128,1),1),2):(((1,1),0),128)", .takes_unknowns = true},
    {"make_cotiled_copy", "atom, atom_layout_tv, data_layout", cotiled_copy,
     "The tiled copy whose threads and values have these offsets in a tensor.",
     "tiler(make_cotiled_copy(Copy_Atom<UniversalCopy<float>,float>, (4,2):(8,1), (8,8):(8,1)))",
     "(4:1,2:1)", .takes_unknowns = true},
    {"tmem_columns find_tmem_tensor_col_offset", "tmem_tensor", columns,
     "The columns of tensor memory up to a tensor's last.", "tmem_columns(" ACCUMULATOR ")", "48"},
    {"tmem_allocation", "tmem_tensor", columns, "The columns that tcgen05.alloc must give for it.",
     "tmem_allocation(" ACCUMULATOR ")", "64", TV_ROW_FLAG},
    {"op_repeater", "op, bits", op_repeater,
     "The widest repeat of a load or a store that divides so many bits of a lane.",
     "op_repeater<SM100_TMEM_LOAD_32dp32b1x, 48*32>()", "SM100_TMEM_LOAD_32dp32b16x"},
    {"tmem_load_to_store", "op", load_to_store, "The store that mirrors a load.",
     "tmem_load_to_store(SM100_TMEM_LOAD_16dp256b2x)", "SM100_TMEM_STORE_16dp256b2x"},
    TV_UNSUPPORTED("make_tmem_warp_partitioner", "partitioners that are no tiled copies"),
    {0},
};
