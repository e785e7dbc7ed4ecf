/* Tiles and partitions. Each is a zipped_divide into (tile, which tile), and a slice of one half.
 */
#include "algebra/operations/tuples.h"
#include "algebra/tensors/operations.h"
#include "base/list.h"

static const tv_layout *divided(tv_ctx *cx, const tv_layout *a, const void *tiler)
{
    return tv_zipped_divide(cx, a, tiler);
}

/* The coordinate in one half of the division, with a `_` for each mode that it leaves out. The
 * other half is kept, mode by mode. */
static const tv_tuple *choosing(tv_ctx *cx, const tv_tensor *tiles, size_t half,
                                const tv_tuple *coordinate)
{
    if (!tv_check_argument(cx, tiles) || !tv_check_argument(cx, coordinate))
        return NULL;
    const tv_layout *chosen = tv_mode_at(cx, tiles->layout, half);
    size_t rank = tv_rank(chosen);
    if (coordinate->kind == TV_TUPLE_LIST) {
        if (coordinate->count > rank)
            return tv_fail(cx, "the coordinate %s has more modes than %s, of shape %s",
                           tv_tuple_text(cx, coordinate), half ? "the grid of tiles" : "a tile",
                           tv_tuple_text(cx, tv_shape(cx, chosen)));
        const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, rank);
        for (size_t i = 0; items && i < rank; i++)
            items[i] = i < coordinate->count ? coordinate->items[i] : tv_tuple_underscore(cx);
        coordinate = tv_tuple_list(cx, items, rank);
    }
    const tv_tuple *kept = tv_underscores(cx, NULL, tv_rank(tv_mode_at(cx, tiles->layout, !half)));
    return half ? TV_TUPLE(cx, kept, coordinate) : TV_TUPLE(cx, coordinate, kept);
}

const tv_tensor *tv_inner_partition(tv_ctx *cx, const tv_tensor *t, const tv_tuple *tiler,
                                    const tv_tuple *coordinate)
{
    const tv_tensor *tiles = tv_tensor_view(cx, t, divided, tiler);
    return tv_tensor_slice(cx, tiles, choosing(cx, tiles, 1, coordinate));
}

const tv_tensor *tv_outer_partition(tv_ctx *cx, const tv_tensor *t, const tv_tuple *tiler,
                                    const tv_tuple *coordinate)
{
    const tv_tensor *tiles = tv_tensor_view(cx, t, divided, tiler);
    return tv_tensor_slice(cx, tiles, choosing(cx, tiles, 0, coordinate));
}

const tv_tensor *tv_local_tile(tv_ctx *cx, const tv_tensor *t, const tv_tuple *tiler,
                               const tv_tuple *coordinate, const tv_tuple *projection)
{
    if (projection) {
        tiler = tv_tuple_dice(cx, projection, tiler);
        coordinate = tv_tuple_dice(cx, projection, coordinate);
    }
    return tv_inner_partition(cx, t, tiler, coordinate);
}

/* A leaf of size 1 or stride 0 has the static coordinate 0. */
const tv_tuple *tv_flat_coord(tv_ctx *cx, const tv_layout *a, tv_int value)
{
    size_t rank = tv_rank(a);
    const tv_tuple **indices = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t mode = 0; indices && mode < rank; mode++) {
        tv_modes leaves = tv_leaves(cx, tv_mode_at(cx, a, mode));
        tv_int index = tv_int_of(0);
        for (size_t i = leaves.count; i--;) {
            tv_mode leaf = leaves.at[i];
            index = tv_int_mul(cx, index, leaf.shape);
            if (leaf.stride.word && !tv_int_is_constant(leaf.shape, 1))
                index = tv_int_add(cx, index,
                                   tv_int_rem(cx, tv_int_div(cx, value, leaf.stride), leaf.shape));
        }
        indices[mode] = tv_tuple_of(cx, index);
    }
    return indices && rank == 1 ? indices[0] : tv_tuple_list(cx, indices, rank);
}

/* The layout of this shape that counts through the modes that the projection keeps. */
static const tv_layout *kept_indices(tv_ctx *cx, const tv_layout *a, const tv_tuple *projection,
                                     tv_int *next)
{
    if (!projection || projection->kind != TV_TUPLE_LIST || !a->depth) {
        tv_int size = tv_size(cx, a), stride = *next;
        if (projection && projection->kind == TV_TUPLE_UNDERSCORE)
            return tv_leaf(cx, size, tv_int_of(0));
        *next = tv_int_mul(cx, stride, size);
        return tv_leaf(cx, size, stride);
    }
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, a->count);
    for (size_t i = 0; modes && i < a->count; i++)
        modes[i] = kept_indices(cx, a->modes[i], tv_tuple_at(cx, projection, i), next);
    return tv_layout_list(cx, modes, a->count);
}

const tv_layout *tv_thread_order(tv_ctx *cx, const tv_layout *threads, const tv_tuple *projection)
{
    if (!tv_check_argument(cx, threads) || tv_layout_holds(threads, TV_SYMBOLIC_INT))
        return NULL;
    threads = tv_layout_static(cx, threads);
    const tv_layout *inverse = tv_right_inverse(cx, threads);
    if (!inverse || !tv_int_eq(tv_size(cx, inverse), tv_size(cx, threads)))
        return NULL;
    tv_int next = tv_int_of(1);
    return tv_composition(cx, kept_indices(cx, threads, projection, &next), inverse);
}

/* CuTe finds a thread's place by dividing its index by each stride. */
static bool can_find_place(tv_ctx *cx, const tv_layout *threads)
{
    if (!tv_check_argument(cx, threads))
        return false;
    if (threads->outer)
        tv_fail(cx, "the layout of the threads must not be swizzled");
    tv_modes leaves = tv_leaves(cx, threads);
    TV_EACH (const tv_mode, leaf, leaves)
        if (!leaf->stride.word && !tv_int_is_constant(leaf->shape, 1))
            tv_fail(cx,
                    "CuTe finds a thread's place by dividing its index by each stride, but %s has "
                    "the stride 0",
                    tv_layout_text(cx, threads));
    return !tv_failed(cx);
}

const tv_tensor *tv_local_partition(tv_ctx *cx, const tv_tensor *t, const tv_layout *threads,
                                    int64_t thread, const tv_tuple *projection)
{
    const tv_layout *kept = projection ? tv_dice(cx, projection, threads) : threads;
    if (thread < TV_ANY_THREAD)
        tv_fail(cx, "a thread's index cannot be negative");
    if (!can_find_place(cx, kept))
        return NULL;
    const tv_tensor *tiles =
        tv_tensor_view(cx, t, divided, tv_product_each(cx, tv_shape(cx, kept)));
    const tv_tuple *place = tv_flat_coord(cx, kept, tv_thread_index(cx, thread));
    return tv_thread_share(cx, tiles, choosing(cx, tiles, 0, place), threads, projection, thread);
}
