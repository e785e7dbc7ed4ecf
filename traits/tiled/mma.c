/* TiledMMA, as far as copies need it: which thread holds which element of each operand. */
#include "traits/tiled/tiled.h"

enum { M, N, K, MNK };

size_t tv_operand_mode(tv_mma_operand operand, size_t i)
{
    static const size_t modes[][2] = {
        [TV_OPERAND_A] = {M, K}, [TV_OPERAND_B] = {N, K}, [TV_OPERAND_C] = {M, N}};
    return modes[operand][i];
}

static bool is_complete_mma(tv_ctx *cx, const tv_trait *atom)
{
    if (!tv_check_trait_kind(cx, atom, TV_MMA_TRAIT))
        return false;
    if (!atom->thr_id.layout || !atom->mma.a.layout || !atom->mma.b.layout || !atom->mma.c.layout ||
        tv_tuple_rank(atom->mma.shape_mnk) != MNK)
        tv_fail(cx, "%s lacks one of Shape_MNK, ThrID, ALayout, BLayout and CLayout", atom->name);
    return !tv_failed(cx);
}

const tv_tiled_mma *tv_make_tiled_mma(tv_ctx *cx, const tv_trait *atom, const tv_layout *atoms,
                                      const tv_tuple *permutation)
{
    if (!is_complete_mma(cx, atom))
        return NULL;
    if (tv_rank(atoms) > MNK || tv_tuple_rank(permutation) > MNK)
        return tv_fail(cx, "the layout of an MMA's atoms, and its permutation, have at most three "
                           "modes: M, N and K");
    const tv_layout *counts[MNK];
    const tv_tuple *tiles[MNK];
    for (size_t i = 0; i < MNK; i++) {
        counts[i] = i < tv_rank(atoms) ? tv_mode_at(cx, atoms, i) : tv_leaf64(cx, 1, 0);
        tiles[i] = i < tv_tuple_rank(permutation) ? tv_tuple_at(cx, permutation, i)
                                                  : tv_tuple_underscore(cx);
    }
    atoms = tv_layout_list(cx, counts, MNK);
    tv_tiled_mma mma = {atom, .permutation = tv_tuple_list(cx, tiles, MNK)};
    bool before = tv_begin_as_cute(cx);
    mma.thr_layout =
        tv_end_as_cute(cx, before, tv_tiled_product(cx, atom->thr_id.layout, tv_tiler(cx, atoms)));
    mma.atoms = atoms;
    mma.text = tv_format(cx, "make_tiled_mma(%s, %s%s%s)", tv_trait_text(cx, atom),
                         tv_layout_text(cx, atoms), permutation ? ", " : "",
                         permutation ? tv_tuple_text(cx, mma.permutation) : "");
    return tv_duplicate(cx, &mma, sizeof mma);
}

static tv_int atom_size(tv_ctx *cx, const tv_tiled_mma *mma, size_t mode)
{
    return tv_product(cx, tv_tuple_at(cx, mma->atom->mma.shape_mnk, mode));
}

static tv_int atom_count(tv_ctx *cx, const tv_tiled_mma *mma, size_t mode)
{
    return tv_mode_size(cx, mma->thr_layout, mode + 1);
}

static const tv_tuple *permutation_of(tv_ctx *cx, const tv_tiled_mma *mma, size_t mode)
{
    const tv_tuple *given = mma->permutation->items[mode];
    if (given->kind != TV_TUPLE_UNDERSCORE)
        return given;
    return tv_tuple_of(cx, tv_int_mul(cx, atom_size(cx, mma, mode), atom_count(cx, mma, mode)));
}

const tv_tuple *tv_mma_tile(tv_ctx *cx, const tv_tiled_mma *mma)
{
    const tv_tuple *sizes[MNK];
    for (size_t i = 0; i < MNK; i++)
        sizes[i] = tv_tuple_of(cx, tv_product(cx, permutation_of(cx, mma, i)));
    return tv_tuple_list(cx, sizes, MNK);
}

const tv_tuple *tv_operand_tile(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand)
{
    const tv_tuple *tile = tv_mma_tile(cx, mma);
    return TV_TUPLE(cx, tv_tuple_at(cx, tile, tv_operand_mode(operand, 0)),
                    tv_tuple_at(cx, tile, tv_operand_mode(operand, 1)));
}

const tv_layout *tv_thrfrg(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                           const tv_layout *tensor)
{
    if (!tv_check_argument(cx, mma) || !tv_check_argument(cx, tensor))
        return NULL;
    const tv_tuple *permutation[2], *atom[2], *atoms[2];
    for (size_t i = 0; i < 2; i++) {
        size_t mode = tv_operand_mode(operand, i);
        permutation[i] = permutation_of(cx, mma, mode);
        atom[i] = tv_tuple_of(cx, atom_size(cx, mma, mode));
        atoms[i] = tv_tuple_of(cx, atom_count(cx, mma, mode));
    }
    bool before = tv_begin_as_cute(cx);
    const tv_layout *r = tv_logical_divide(cx, tensor, tv_tuple_list(cx, permutation, 2));
    r = tv_zipped_divide(cx, r, tv_tuple_list(cx, atom, 2));
    r = tv_compose_first(cx, r, tv_tiler(cx, tv_operand_layout(mma->atom, operand)));
    r = tv_zipped_divide(cx, r, TV_TUPLE(cx, tv_tuple_underscore(cx), tv_tuple_list(cx, atoms, 2)));
    return tv_end_as_cute(cx, before, r);
}

/* thread -> index in (thread of the atom, M, N, K). */
static const tv_layout *thread_to_vmnk(tv_ctx *cx, const tv_tiled_mma *mma)
{
    const tv_layout *threads = mma->thr_layout;
    const tv_layout *filled = TV_LAYOUT(cx, threads, tv_complement(cx, threads, NULL));
    const tv_layout *indices =
        TV_LAYOUT(cx, tv_leaf(cx, tv_size(cx, threads), tv_int_of(1)), tv_leaf64(cx, 1, 0));
    return tv_composition(cx, indices, tv_right_inverse(cx, filled));
}

const tv_layout *tv_mma_layout_tv(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand)
{
    if (!tv_check_argument(cx, mma))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    const tv_layout *r =
        tv_thrfrg(cx, mma, operand, tv_compact(cx, tv_operand_tile(cx, mma, operand)));
    if (operand != TV_OPERAND_C) {
        /* The atoms along N share A, and those along M share B. */
        const tv_layout *sharing =
            TV_LAYOUT(cx, tv_leaf(cx, atom_count(cx, mma, M), tv_int_of(operand == TV_OPERAND_A)),
                      tv_leaf(cx, atom_count(cx, mma, N), tv_int_of(operand == TV_OPERAND_B)));
        const tv_tuple *keep = tv_tuple_underscore(cx);
        r = tv_compose_first(cx, r, TV_TUPLE(cx, keep, TV_TUPLE(cx, tv_tiler(cx, sharing), keep)));
    }
    return tv_end_as_cute(cx, before,
                          tv_compose_first(cx, r, tv_tiler(cx, thread_to_vmnk(cx, mma))));
}

tv_tiling tv_tiling_for_c_atom(tv_ctx *cx, const tv_copy_atom *atom, const tv_tiled_mma *mma)
{
    const tv_layout *all = tv_mma_layout_tv(cx, mma, TV_OPERAND_C);
    if (!all || !atom || atom->compile_error)
        return (tv_tiling){.mma = mma, .operand = TV_OPERAND_C};
    tv_int values = tv_mode_size(cx, atom->src, 1);
    if (tv_int_lt(tv_mode_size(cx, all, 1), values))
        tv_fail(cx,
                "the atom reads %s values for each thread, but the accumulator gives a thread %s",
                tv_int_text(cx, values), tv_int_text(cx, tv_mode_size(cx, all, 1)));
    bool before = tv_begin_as_cute(cx);
    const tv_tuple *counts =
        TV_TUPLE(cx, tv_tuple_of(cx, tv_mode_size(cx, all, 0)), tv_tuple_of(cx, values));
    const tv_layout *first = tv_with_shape(cx, all, counts);
    const tv_tuple *tile = tv_operand_tile(cx, mma, TV_OPERAND_C), *reached[2];
    for (int i = 0; i < 2; i++) {
        const tv_layout *along =
            tv_make_layout(cx, tile, tv_tuple_of_words(cx, (int64_t[]){!i, i}, 2));
        reached[i] = tv_tiler(cx, tv_filter(cx, tv_composition(cx, along, first)));
    }
    const tv_tuple *tiler = tv_tuple_list(cx, reached, 2);
    const tv_layout *to_mma = tv_composition_by(cx, tv_compact(cx, tile), tiler);
    const tv_layout *layout_tv = tv_composition(cx, tv_left_inverse(cx, to_mma), first);
    return (tv_tiling){.layout_tv = tv_end_as_cute(cx, before, layout_tv), .tiler = tiler};
}

static void put(tv_text *out, const void *object)
{
    const tv_tiled_mma *mma = object;
    const tv_trait *atom = mma->atom;
    tv_ctx *cx = out->cx;
    tv_printf(out,
              "TiledMMA\n  ThrLayoutVMNK:  %s\n  PermutationMNK: %s\nMMA_Atom\n  ThrID:      %s\n"
              "  Shape_MNK:  %s\n  LayoutA_TV: %s\n  LayoutB_TV: %s\n  LayoutC_TV: %s",
              tv_layout_text(cx, mma->thr_layout), tv_tuple_text(cx, mma->permutation),
              tv_layout_text(cx, atom->thr_id.layout), tv_tuple_text(cx, atom->mma.shape_mnk),
              tv_layout_text(cx, atom->mma.a.layout), tv_layout_text(cx, atom->mma.b.layout),
              tv_layout_text(cx, atom->mma.c.layout));
}

static const tv_value *member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_tiled_mma *mma = object;
    if (tv_equal(name, "ThrLayoutVMNK"))
        return tv_value_layout(cx, mma->thr_layout);
    if (tv_equal(name, "AtomThrID"))
        return tv_value_layout(cx, mma->atom->thr_id.layout);
    if (tv_equal(name, "size"))
        return tv_value_int(cx, tv_size(cx, mma->thr_layout));
    if (tv_equal(name, "AtomShape_MNK"))
        return tv_value_tuple(cx, mma->atom->mma.shape_mnk);
    return tv_trait_class.member(cx, mma->atom, name);
}

const tv_class tv_tiled_mma_class = {"a tiled MMA", put, member};
