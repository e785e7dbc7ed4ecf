/* Tiled copies in the expression language, under CuTe's names. */
#include "algebra/evaluate.h"
#include "base/source.h"
#include "traits/tiled/calls.h"

static const tv_value *tiled_copy(tv_ctx *cx, const tv_call *call, tv_tiling given)
{
    return tv_value_object(cx, &tv_tiled_copy_class,
                           tv_make_tiled_copy(cx, tv_arg_copy_atom(cx, call, 0), given));
}

static const tv_value *op_of(tv_ctx *cx, const tv_call *call)
{
    if (tv_has_arg(call, 1))
        return tv_tma_traits(cx, call);
    return tv_value_object(cx, &tv_trait_class, tv_arg_object(cx, call, 0, &tv_trait_class));
}

static const tv_value *copy_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_value *of_tma = tv_tma_typed_atom(cx, call);
    if (of_tma || tv_failed(cx))
        return of_tma;
    const tv_trait *trait = tv_arg_object(cx, call, 0, &tv_trait_class);
    int bits;
    const char *type = tv_arg_element(cx, call, 1, &bits);
    return tv_value_object(cx, &tv_copy_atom_class, tv_make_copy_atom(cx, trait, type, bits));
}

static const tv_value *make_tiled_copy(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *threads = tv_arg_any_layout(cx, call, 1);
    const tv_layout *values =
        tv_has_arg(call, 2) ? tv_arg_any_layout(cx, call, 2) : tv_leaf64(cx, 1, 0);
    return tiled_copy(cx, call, (tv_tiling){.threads = threads, .values = values});
}

static const tv_value *make_tiled_copy_impl(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *layout_tv = tv_arg_layout(cx, call, 1);
    return tiled_copy(cx, call,
                      (tv_tiling){.layout_tv = layout_tv, .tiler = tv_arg_tuple(cx, call, 2)});
}

static const tv_value *copy_for_operand(tv_ctx *cx, const tv_call *call)
{
    return tiled_copy(cx, call,
                      (tv_tiling){.mma = tv_arg_tiled_mma(cx, call, 1),
                                  .operand = (tv_mma_operand)tv_row_side(call)});
}

static const tv_value *copy_for_end(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_copy *other = tv_arg_tiled_copy(cx, call, 1);
    const tv_layout *layout_tv = tv_copy_layout_tv(cx, other, (tv_end)tv_row_side(call));
    return layout_tv
               ? tiled_copy(cx, call, (tv_tiling){.layout_tv = layout_tv, .tiler = other->tiler})
               : NULL;
}

static const tv_value *copy_for_c_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = tv_arg_copy_atom(cx, call, 0);
    return tiled_copy(cx, call, tv_tiling_for_c_atom(cx, atom, tv_arg_tiled_mma(cx, call, 1)));
}

static const tv_value *make_tiled_mma(tv_ctx *cx, const tv_call *call)
{
    const tv_trait *atom = tv_arg_object(cx, call, 0, &tv_trait_class);
    const tv_layout *atoms = tv_arg_any_layout(cx, call, 1);
    return tv_value_object(cx, &tv_tiled_mma_class,
                           tv_make_tiled_mma(cx, atom, atoms, tv_arg_tuple(cx, call, 2)));
}

static const tv_value *copy_member(tv_ctx *cx, const tv_call *call)
{
    return tv_tiled_copy_class.member(cx, tv_arg_tiled_copy(cx, call, 0), call->function->data);
}

static const tv_value *copy_layout_tv(tv_ctx *cx, const tv_call *call)
{
    return tv_value_layout(
        cx, tv_copy_layout_tv(cx, tv_arg_tiled_copy(cx, call, 0), (tv_end)tv_row_side(call)));
}

static const tv_value *mma_layout_tv(tv_ctx *cx, const tv_call *call)
{
    return tv_value_layout(
        cx, tv_mma_layout_tv(cx, tv_arg_tiled_mma(cx, call, 0), (tv_mma_operand)tv_row_side(call)));
}

static const tv_value *thr_layout(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    return mma ? tv_value_layout(cx, mma->thr_layout) : NULL;
}

static const tv_tuple *tile_of(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tiled_copy *copy = tv_object_if(tv_arg_unsliced(cx, call, i), &tv_tiled_copy_class);
    if (copy)
        return tv_compiles(cx, copy) ? tv_tiler_shape(cx, copy->tiler) : NULL;
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, i);
    return mma ? tv_mma_tile(cx, mma) : NULL;
}

static const tv_value *tile_shape(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tile_of(cx, call, 0));
}

static const tv_value *tile_size(tv_ctx *cx, const tv_call *call)
{
    bool all_modes = !tv_has_arg(call, 1);
    const tv_tuple *tile = tile_of(cx, call, all_modes ? 0 : 1);
    if (!all_modes)
        tile = tv_tuple_at(cx, tile, (size_t)tv_arg_int64(cx, call, 0, 0, TV_MAX_NODES, 0));
    return tv_value_int(cx, tv_product(cx, tile));
}

static const tv_value *get_slice(tv_ctx *cx, const tv_call *call)
{
    const tv_value *tiled = tv_arg_unsliced(cx, call, 0);
    if (!tv_object_if(tiled, &tv_tiled_copy_class))
        tiled = tv_value_object(cx, &tv_tiled_mma_class, tv_arg_tiled_mma(cx, call, 0));
    if (tv_has_arg(call, 1) == tv_has_arg(call, 2))
        return tv_fail(cx, "get_slice needs the index of one thread");
    int64_t thread = tv_arg_thread(cx, call, tv_has_arg(call, 1) ? 1 : 2, 0);
    return tv_value_object(cx, &tv_thread_slice_class, TV_MAKE(cx, tv_thread_slice, tiled, thread));
}

#define OF(variant) (&(const int){variant})
#define ATOM "Copy_Atom<UniversalCopy<uint64_t>,float>"
#define COPY "make_tiled_copy(" ATOM ", (4,2):(2,1), (1,2):(0,1))"
#define MMA "SM80_16x8x8_F16F16F16F16_TN"
#define LDSM "Copy_Atom<SM75_U32x1_LDSM_N,half_t>"

const tv_function tv_tiled_functions[] = {
    {"Copy_Atom", "op, type", copy_atom, "A copy op, counted in elements of a type.",
     ATOM "::ValLayoutSrc", "(1,2):(0,1)"},
    {"Copy_Traits MMA_Traits MMA_Atom", "op, bits?, aux?", op_of,
     "Returns its argument, because an op and its trait are the same value here. A TMA op also "
     "takes its bits and AuxTmaParams.",
     "MMA_Atom<" MMA ">::Shape_MNK", "(16,8,8)"},
    {"make_tiled_copy make_tiled_copy_tv", "atom, thr_layout, val_layout?", make_tiled_copy,
     "Tiles an atom: (m,n) -> thread, and (m,n) -> value within each thread's block.",
     "tiler(" COPY ")", "(4,4)"},
    {"make_tiled_copy_impl TiledCopy", "atom, layout_tv, tiler", make_tiled_copy_impl,
     "Tiles an atom by a layout (thread, value) -> index in the tile.",
     "size(make_tiled_copy_impl(" ATOM ", (4,2):(2,1), (8,1)))", "4"},
    {"make_tiled_copy_A", "atom, mma", copy_for_operand,
     "The copy whose registers are an MMA's operand A.",
     "tiler(make_tiled_copy_A(" LDSM ", " MMA "))", "(16,8)", OF(TV_OPERAND_A)},
    {"make_tiled_copy_B", "atom, mma", copy_for_operand,
     "The copy whose registers are an MMA's operand B.",
     "tiler(make_tiled_copy_B(" LDSM ", " MMA "))", "(8,8)", OF(TV_OPERAND_B)},
    {"make_tiled_copy_C", "atom, mma", copy_for_operand,
     "The copy whose registers are an MMA's accumulator.",
     "tiler(make_tiled_copy_C(" LDSM ", " MMA "))", "(16,8)", OF(TV_OPERAND_C)},
    {"make_tiled_copy_C_atom", "atom, mma", copy_for_c_atom,
     "make_tiled_copy_C, cut down to one atom for each thread.",
     "tile_size(make_tiled_copy_C_atom(" ATOM ", " MMA "))", "64"},
    {"make_tiled_copy_S", "atom, copy", copy_for_end,
     "Tiles an atom as another copy's source is tiled.",
     "tiler(make_tiled_copy_S(" ATOM ", " COPY "))", "(4,4)", OF(TV_SOURCE)},
    {"make_tiled_copy_D", "atom, copy", copy_for_end,
     "Tiles an atom as another copy's destination is tiled.",
     "tiler(make_tiled_copy_D(" ATOM ", " COPY "))", "(4,4)", OF(TV_DESTINATION)},
    {"make_tiled_mma TiledMMA", "op, atoms?, permutation?", make_tiled_mma,
     "Tiles an MMA over M, N and K. The permutation gives each mode's tile, as a size or a layout.",
     "tile_shape(make_tiled_mma(" MMA ", (2,2):(1,2)))", "(32,16,8)"},
    {"tiler", "copy", copy_member, "The tile that a tiled copy covers at once: its Tiler_MN.",
     "tiler(" COPY ")", "(4,4)", "Tiler_MN"},
    {"layout_tv", "copy", copy_member,
     "(thread, value) -> index in the tile: a copy's TiledLayout_TV.", "layout_tv(" COPY ")",
     "((2,4),2):((8,1),4)", "TiledLayout_TV"},
    {"get_layoutS_TV", "copy", copy_layout_tv,
     "(thread, value) -> the index in the tile that it reads.", "get_layoutS_TV(" COPY ")",
     "((2,4),(2,1)):((8,1),(4,0))", OF(TV_SOURCE)},
    {"get_layoutD_TV", "copy", copy_layout_tv,
     "(thread, value) -> the index in the tile that it writes.", "get_layoutD_TV(" COPY ")",
     "((2,4),(2,1)):((8,1),(4,0))", OF(TV_DESTINATION)},
    {"get_layoutA_TV", "mma", mma_layout_tv, "(thread, value) -> index in an MMA's M x K tile.",
     "get_layoutA_TV(" MMA ")(5,1)", "49", OF(TV_OPERAND_A)},
    {"get_layoutB_TV", "mma", mma_layout_tv, "(thread, value) -> index in an MMA's N x K tile.",
     "get_layoutB_TV(" MMA ")(5,1)", "25", OF(TV_OPERAND_B)},
    {"get_layoutC_TV", "mma", mma_layout_tv, "(thread, value) -> index in an MMA's M x N tile.",
     "get_layoutC_TV(" MMA ")(5,1)", "49", OF(TV_OPERAND_C)},
    {"get_thr_layout_vmnk", "mma", thr_layout, "(thread of the atom, M, N, K) -> thread.",
     "get_thr_layout_vmnk(" MMA ")", "(32,1,1,1):(1,0,0,0)"},
    {"tile_shape", "tiled", tile_shape, "The shape that a tiled copy or MMA covers at once.",
     "tile_shape(" MMA ")", "(16,8,8)"},
    {"tile_size tile_size_mnk", "first, tiled?", tile_size,
     "The size of that shape, or of one mode.", "tile_size<0>(" MMA ")", "16"},
    {"get_slice get_thread_slice", "tiled, thread?, thr_idx?", get_slice,
     "One thread of a tiled copy or MMA, to partition with. `thr_idx` is the DSL's name for it.",
     COPY ".get_slice(3).partition_S((8,4):(4,1))(0)", "6", .takes_unknowns = true},
    {"printed_copy", "thr_id, src, dst, type, ref?, tiler?, layout_tv?, thread?", tv_printed_copy},
    {"printed_mma", "thr_id, shape_mnk, a, b, c, thr_layout?, permutation?, thread?",
     tv_printed_mma},
    {0},
};
