/* The DSL's names for the functions and members of tiled copies and tiled MMAs. */
#include "traits/dsl/dsl.h"
#include "traits/tiled/calls.h"

const tv_value *tv_catalog_op(tv_ctx *cx, const tv_call *call, const char *op)
{
    const tv_value *trait = tv_failed(cx) ? NULL : tv_evaluate_text(cx, call->scope, "<op>", op);
    if (tv_error_code(cx) == TV_E_UNKNOWN_NAME && tv_recover(cx))
        return tv_fail_at(cx, call->at, "this op would be CuTe's %s, which is not in the catalog",
                          op);
    return trait;
}

/* The kernel's own tensors, which are one thread's partitions, or the whole ones. */
static const tv_value *copy(tv_ctx *cx, const tv_call *call)
{
    enum { ATOM, SRC, DST, PREDICATE, THREADS };
    tv_text text = {.cx = cx};
    tv_put(&text, tv_is_given(call, PREDICATE) ? "copy_if($1, $4" : "copy($1");
    tv_put(&text, tv_is_given(call, SRC) ? ", src=$2" : "");
    tv_put(&text, tv_is_given(call, DST) ? ", dst=$3" : "");
    tv_put(&text, tv_is_given(call, THREADS) ? ", threads=$5)" : ")");
    return tv_forward_to(cx, call, tv_string(&text));
}

static const tv_value *permutation(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    return mma ? tv_value_tuple(cx, mma->permutation) : NULL;
}

static const tv_value *make_tiled_mma(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call,
                         tv_is_given(call, 1) ? "make_tiled_mma($1, $2, $3...)"
                                              : "make_tiled_mma($1, (1,1,1), $3...)");
}

#define FOR_OPERAND(name, second) TV_FORWARD(name, "atom, " second, name "($1, $2)")
#define MEMBER(name, member) TV_FORWARD(name, "self", "$1::" member)

const tv_function tv_dsl_tiled_functions[] = {
    TV_FORWARD("!cute.tiled_copy", "atom, layout_copy_tv, tiler_mn",
               "make_tiled_copy_impl($1, $2, $3)"),
    TV_FORWARD("make_tiled_copy", "atom, layout_tv, tiler_mn", "make_tiled_copy_impl($1, $2, $3)"),
    FOR_OPERAND("make_tiled_copy_A", "tiled_mma"),
    FOR_OPERAND("make_tiled_copy_B", "tiled_mma"),
    FOR_OPERAND("make_tiled_copy_C", "tiled_mma"),
    FOR_OPERAND("make_tiled_copy_S", "tiled_copy"),
    FOR_OPERAND("make_tiled_copy_D", "tiled_copy"),
    TV_FORWARD("make_mma_atom", "op", "MMA_Atom($1)"),
    {"make_tiled_mma", "op_or_atom, atom_layout_mnk?, permutation_mnk?", make_tiled_mma},
    {"copy", "atom, src?, dst?, pred?, threads?, unroll_factor?", copy, .takes_unknowns = true},
    TV_FORWARD("autovec_copy", "src, dst",
               "copy(Copy_Atom<CopyUniversalOp, $1.element_type>, $1, $2)"),

    MEMBER(".thr_id", "ThrID"),
    MEMBER(".value_type", "ValType"),
    MEMBER(".layout_src_tv", "ValLayoutSrc"),
    MEMBER(".layout_dst_tv", "ValLayoutDst"),
    MEMBER(".layout_tv_tiled", "TiledLayout_TV"),
    MEMBER(".tiler_mn", "Tiler_MN"),
    TV_FORWARD(".layout_src_tv_tiled", "self", "get_layoutS_TV($1)"),
    TV_FORWARD(".layout_dst_tv_tiled", "self", "get_layoutD_TV($1)"),
    MEMBER(".shape_mnk", "Shape_MNK"),
    MEMBER(".tv_layout_A", "ALayout"),
    MEMBER(".tv_layout_B", "BLayout"),
    MEMBER(".tv_layout_C", "CLayout"),
    TV_FORWARD(".tv_layout_A_tiled", "self", "get_layoutA_TV($1)"),
    TV_FORWARD(".tv_layout_B_tiled", "self", "get_layoutB_TV($1)"),
    TV_FORWARD(".tv_layout_C_tiled", "self", "get_layoutC_TV($1)"),
    TV_FORWARD(".thr_layout_vmnk", "self", "get_thr_layout_vmnk($1)"),
    TV_FORWARD(".get_tile_size", "self, mode_idx", "tile_size($2, $1)"),
    {".permutation_mnk", "self", permutation},

    TV_FORWARD("!cute.tiled_mma", "atom, atom_layout_MNK, permutation_MNK?",
               "make_tiled_mma($1, $2, $3...)"),
    {0},
};
