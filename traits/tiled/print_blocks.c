/* The blocks that cute::print and the Python DSL print for atoms, tiled copies and tiled MMAs. A
 * block gives layouts but names no op. If a known op has those layouts, the block is taken to be
 * that op, so that its instruction can be modelled. */
#include "traits/dsl/dsl.h"
#include "traits/tiled/calls.h"

enum { THR_ID, SRC, DST, TYPE, REF, TILER, LAYOUT_TV, THREAD };
enum { SHAPE_MNK = 1, A, B, C, THR_LAYOUT, PERMUTATION };

const tv_copy_atom *tv_atom_named(tv_ctx *cx, const tv_scope *scope, const char *op,
                                  const tv_copy_atom *like)
{
    if (tv_failed(cx))
        return NULL;
    size_t warnings = cx->warning_count;
    const tv_trait *trait = tv_object_if(tv_evaluate_text(cx, scope, "<op>", op), &tv_trait_class);
    const tv_copy_atom *atom = trait ? tv_make_copy_atom(cx, trait, like->type, like->bits) : NULL;
    tv_recover(cx);
    tv_keep_warnings(cx, warnings);
    return atom && !atom->compile_error ? atom : NULL;
}

static bool same_tv_layout(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_int_eq(tv_mode_size(cx, a, 0), tv_mode_size(cx, b, 0)) &&
           tv_same_function(cx, a, b).verdict == TV_HOLDS;
}

static const tv_copy_atom *if_same_layouts(tv_ctx *cx, const tv_copy_atom *known,
                                           const tv_copy_atom *printed)
{
    bool same = known && same_tv_layout(cx, known->src, printed->src) &&
                same_tv_layout(cx, known->dst, printed->dst) &&
                (!printed->ref || same_tv_layout(cx, known->ref, printed->ref));
    return same ? known : NULL;
}

/* An op that chooses its own width has the layouts (1,1):(0,0), and a scalar one (1,1):(0,1). */
static bool vectorizes_itself(tv_ctx *cx, const tv_copy_atom *atom)
{
    const tv_layout *none = TV_LAYOUT(cx, tv_leaf64(cx, 1, 0), tv_leaf64(cx, 1, 0));
    return none && tv_layout_equal(atom->src, none) && tv_layout_equal(atom->dst, none);
}

/* The DSL prints no reference layout. That layout equals the side in registers, so it is known if
 * the op is, or if the two sides are the same. */
static const tv_copy_atom *identify_op(tv_ctx *cx, const tv_scope *scope, tv_copy_atom atom)
{
    const tv_copy_atom *known = NULL;
    tv_int bits = tv_int_mul(cx, tv_mode_size(cx, atom.src, 1), tv_int_of(atom.bits));
    if (vectorizes_itself(cx, &atom)) {
        known = tv_atom_named(cx, scope, "CopyUniversalOp", &atom);
        if (atom.ref)
            tv_warn(cx, TV_NOWHERE,
                    "this block does not say what alignment its op assumes, so it is vectorized "
                    "only as far as the tensors prove; name the op, as in "
                    "Copy_Atom<AutoVectorizingCopyWithAssumedAlignment<128>,half_t>");
    } else if (tv_int_is(tv_size(cx, atom.thr_id), 1)) {
        const char *op = tv_format(cx, "UniversalCopy<uint_bit_t<%s>>", tv_int_text(cx, bits));
        known = tv_int_bits(bits) <= 9
                    ? if_same_layouts(cx, tv_atom_named(cx, scope, op, &atom), &atom)
                    : NULL;
    } else {
        for (size_t i = 0; !known && tv_dsl_matrix_op(i); i++)
            known =
                if_same_layouts(cx, tv_atom_named(cx, scope, tv_dsl_matrix_op(i), &atom), &atom);
    }
    if (!atom.ref && !known && !same_tv_layout(cx, atom.src, atom.dst))
        return tv_fail(cx,
                       "this block has no ValLayoutRef, and its layouts are no known op's; name "
                       "the op instead, as in Copy_Atom<OP,half_t>");
    atom.trait = known ? known->trait : NULL;
    if (!atom.ref)
        atom.ref = known ? known->ref : atom.src;
    return tv_duplicate(cx, &atom, sizeof atom);
}

static const tv_layout *arg_side(tv_ctx *cx, const tv_call *call, size_t i, const tv_layout *thr_id)
{
    const tv_layout *side = tv_arg_layout(cx, call, i);
    if (side && (tv_rank(side) != 2 || !tv_int_eq(tv_mode_size(cx, side, 0), tv_size(cx, thr_id))))
        tv_fail_at(cx, call->spans[i], "expected (thread, value), with the %s threads of ThrID",
                   tv_int_text(cx, tv_size(cx, thr_id)));
    return side;
}

/* A ThrMMA names its thread by a coordinate in `threads`. */
static const tv_value *slice_if_thread_given(tv_ctx *cx, const tv_call *call, const tv_value *tiled,
                                             const tv_layout *threads)
{
    const tv_tuple *given = tv_arg_tuple(cx, call, THREAD);
    if (!given)
        return tiled;
    if (threads && given->kind == TV_TUPLE_LIST)
        given = tv_crd2idx(cx, given, threads);
    int64_t thread = TV_ANY_THREAD;
    if (!tv_tuple_holds(given, TV_UNKNOWN_INT) &&
        (!tv_tuple_get_int64(given, &thread) || thread < 0))
        return tv_fail_at(cx, call->spans[THREAD], "expected the index of a thread");
    return tv_value_object(cx, &tv_thread_slice_class, TV_MAKE(cx, tv_thread_slice, tiled, thread));
}

const tv_value *tv_printed_copy(tv_ctx *cx, const tv_call *call)
{
    tv_copy_atom read = {.printed = true, .thr_id = tv_arg_layout(cx, call, THR_ID)};
    read.src = arg_side(cx, call, SRC, read.thr_id);
    read.dst = arg_side(cx, call, DST, read.thr_id);
    read.ref = arg_side(cx, call, REF, read.thr_id);
    read.type = tv_arg_element(cx, call, TYPE, &read.bits);
    const tv_copy_atom *atom = tv_failed(cx) ? NULL : identify_op(cx, call->scope, read);
    if (tv_has_arg(call, TILER) != tv_has_arg(call, LAYOUT_TV))
        return tv_fail(cx, "a TiledCopy block needs both Tiler_MN and TiledLayout_TV");
    if (!tv_has_arg(call, TILER))
        return tv_value_object(cx, &tv_copy_atom_class, atom);
    tv_tiling given = {.tiler = tv_arg_tuple(cx, call, TILER)};
    given.layout_tv = tv_arg_layout(cx, call, LAYOUT_TV);
    const tv_tiled_copy *copy = tv_make_tiled_copy(cx, atom, given);
    return slice_if_thread_given(cx, call, tv_value_object(cx, &tv_tiled_copy_class, copy), NULL);
}

/* Recovers the atoms' layout from ThrLayoutVMNK, which is its tiled product with ThrID. */
static const tv_layout *atoms_of(tv_ctx *cx, const tv_layout *vmnk, const tv_layout *thr_id)
{
    const tv_layout *mnk =
        TV_LAYOUT(cx, tv_mode_at(cx, vmnk, 1), tv_mode_at(cx, vmnk, 2), tv_mode_at(cx, vmnk, 3));
    const tv_layout *starts = tv_complement(cx, thr_id, tv_layout_cosize(cx, vmnk));
    const tv_layout *number = TV_LAYOUT(cx, tv_leaf(cx, tv_size(cx, thr_id), tv_int_of(0)),
                                        tv_leaf(cx, tv_size(cx, starts), tv_int_of(1)));
    const tv_layout *inverse = tv_right_inverse(cx, TV_LAYOUT(cx, thr_id, starts));
    return tv_composition(cx, number, tv_composition(cx, inverse, mnk));
}

const tv_value *tv_printed_mma(tv_ctx *cx, const tv_call *call)
{
    tv_trait read = {
        .kind = TV_MMA_TRAIT, .at = call->at, .thr_id = {tv_arg_layout(cx, call, THR_ID)}};
    read.mma.shape_mnk = tv_arg_tuple(cx, call, SHAPE_MNK);
    if (tv_tuple_rank(read.mma.shape_mnk) != 3)
        return tv_fail_at(cx, call->spans[SHAPE_MNK], "Shape_MNK must be (M,N,K)");
    for (unsigned i = 0; i < TV_SIDES; i++)
        tv_set_layout(&read, TV_A + i, arg_side(cx, call, A + i, read.thr_id.layout));
    const tv_trait *atom = tv_duplicate(cx, &read, sizeof read);
    const tv_layout *vmnk = tv_arg_layout(cx, call, THR_LAYOUT);
    if (!vmnk)
        return tv_value_object(cx, &tv_trait_class, atom);
    const tv_layout *atoms = tv_rank(vmnk) == 4 ? atoms_of(cx, vmnk, read.thr_id.layout) : NULL;
    const tv_tiled_mma *mma =
        tv_make_tiled_mma(cx, atom, atoms, tv_arg_tuple(cx, call, PERMUTATION));
    if (mma && (!atoms || !same_tv_layout(cx, mma->thr_layout, vmnk)))
        return tv_fail_at(cx, call->spans[THR_LAYOUT],
                          "ThrLayoutVMNK is not ThrID repeated over M, N and K");
    return slice_if_thread_given(cx, call, tv_value_object(cx, &tv_tiled_mma_class, mma), vmnk);
}
