/* What a kernel does with a TMA atom: its coordinate tensor, its partitions and its mask. */
#include "algebra/operations/slice.h"
#include "algebra/operations/tuples.h"
#include "algebra/tensors/operations.h"
#include "traits/tma/atom.h"

#include <inttypes.h>

const tv_tensor *tv_tma_tensor(tv_ctx *cx, const tv_tma_atom *tma, const tv_tuple *shape)
{
    if (!tv_check_argument(cx, tma) || !tv_check_argument(cx, shape))
        return NULL;
    if (!tv_congruent(shape, tma->basis))
        return tv_fail(cx,
                       "the shape %s must nest as that of the descriptor's global tensor, whose "
                       "coordinates have the strides %s",
                       tv_tuple_text(cx, shape), tv_tuple_text(cx, tma->basis));
    return tv_coord_tensor(cx, tv_make_layout(cx, shape, tma->basis));
}

/* `order` is (value of the atom, atom) -> index in mode 0. */
static const tv_layout *by_atoms(tv_ctx *cx, const tv_layout *a, const void *order)
{
    const tv_tuple *one = tv_tuple_int64(cx, 1);
    const tv_tuple *tiler = tv_underscores(cx, tv_tiler(cx, order), tv_rank(a) - 1);
    if (tv_rank(a) == 1)
        tiler = TV_TUPLE(cx, tiler);
    return tv_coalesce_by(cx, tv_composition_by(cx, a, tiler),
                          TV_TUPLE(cx, TV_TUPLE(cx, one, one)));
}

static bool check_tiles(tv_ctx *cx, const tv_tensor *shared, const tv_tensor *tensor)
{
    tv_int in_shared = tv_mode_size(cx, shared->layout, 0);
    tv_int in_tensor = tv_mode_size(cx, tensor->layout, 0);
    if (shared->space == TV_COORDINATES || shared->space == TV_GLOBAL)
        tv_fail(cx, "tma_partition takes the shared tensor first, and then the global one");
    if (!tv_int_eq(in_shared, in_tensor))
        tv_fail(
            cx,
            "mode 0 of each tensor must be the whole tile, but it has %s elements in the shared "
            "one and %s in the other; group_modes<0,2>(TENSOR) makes one mode of two",
            tv_int_text(cx, in_shared), tv_int_text(cx, in_tensor));
    return !tv_failed(cx);
}

const tv_tensor *tv_tma_partition(tv_ctx *cx, const tv_copy_atom *atom, tv_int cta, int64_t ctas,
                                  const tv_tensor *shared, const tv_tensor *tensor)
{
    if (!tv_check_argument(cx, atom) || !tv_check_argument(cx, shared) ||
        !tv_check_argument(cx, tensor) || !check_tiles(cx, shared, tensor))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    const tv_layout *tile = tv_mode_at(cx, tv_inner(cx, shared->layout), 0);
    const tv_layout *in_memory_order = tv_tile_to_shape(
        cx, TV_LAYOUT(cx, tv_right_inverse(cx, tile)), tv_layout_size(cx, tile), NULL);
    int64_t values = tv_mode_count(cx, atom->src, 1);
    const tv_layout *order =
        tv_logical_divide(cx, in_memory_order, tv_tiler(cx, tv_leaf64(cx, values, 1)));
    const tv_tensor *atoms = tv_tensor_view(cx, tensor, by_atoms, order);

    const tv_tuple *zero = tv_tuple_int64(cx, 0);
    size_t rank = tv_rank(tensor->layout);
    const tv_tuple **start = TV_ARRAY(cx, const tv_tuple *, rank);
    tv_int first = tv_int_mul(cx, cta, tv_int_of(values / ctas));
    for (size_t i = 0; start && i < rank; i++)
        start[i] = i ? zero : TV_TUPLE(cx, tv_tuple_of(cx, first), zero);
    const tv_tensor *moved = tv_domain_offset(cx, tv_tuple_list(cx, start, rank), atoms);
    tv_end_as_cute(cx, before, NULL);
    tv_tensor *share = moved ? tv_duplicate(cx, moved, sizeof *moved) : NULL;
    if (share) { /* so that copy() can trace it back. It has no tiled copy. */
        share->partitioned = tensor;
        share->shares = TV_LAYOUT(cx, tv_leaf64(cx, ctas, values / ctas), order);
        share->tiled_copy = NULL;
        share->slice = NULL;
        share->threads = NULL;
        share->thread =
            tv_int_is_known(cta) ? tv_int_word(cx, cta, "the CTA's index") : TV_ANY_THREAD;
    }
    return share;
}

int64_t tv_tma_multicast_mask(tv_ctx *cx, const tv_layout *ctas, const tv_tuple *coordinate)
{
    tv_offset_layout slice = tv_slice_and_offset(cx, coordinate, ctas);
    int64_t count = tv_int_word(cx, tv_size(cx, slice.layout), "the number of CTAs"), mask = 0;
    for (int64_t i = 0; i < count && tv_spend(cx, 1); i++) {
        tv_int step = tv_tuple_number(cx, tv_crd2idx(cx, tv_tuple_int64(cx, i), slice.layout));
        int64_t rank = tv_int_word(cx, tv_int_add(cx, slice.offset, step), "a CTA's rank");
        if (rank < 0 || rank >= TV_TMA_MAX_CTAS)
            tv_fail(cx, "a mask has bits for the CTAs 0 to 15, but this one needs CTA %" PRId64,
                    rank);
        else
            mask |= (int64_t)1 << rank;
    }
    return mask;
}
