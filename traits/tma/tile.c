/* A tile of a TMA copy's global tensor. Its coordinates are kept for each leaf of that tensor, for
 * a tile can pass the edge of any leaf. Tile j starts where logical_divide starts it: at value j of
 * the complement of the coordinates that one tile covers. */
#include "algebra/evaluate.h"
#include "traits/tma/copy.h"

typedef struct {
    const tv_layout *global;
    const tv_mode *weights;
} weighing;

/* The number of the leaf that a basis stride steps along. */
static size_t leaf_of(const tv_layout *a, tv_int stride)
{
    size_t leaf = 0;
    for (; a->depth && tv_int_form_of(stride) == TV_FORM_BASIS && stride.detail->mode < a->count;
         stride = stride.detail->parts[0]) {
        for (size_t i = 0; i < stride.detail->mode; i++)
            leaf += a->modes[i]->leaves;
        a = a->modes[stride.detail->mode];
    }
    return leaf;
}

static const tv_layout *weigh(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    const weighing *w = data;
    tv_int weight = w->weights[leaf_of(w->global, leaf->leaf.stride)].stride;
    return tv_leaf(cx, leaf->leaf.shape, tv_int_mul(cx, tv_basis_value(leaf->leaf.stride), weight));
}

const tv_layout *tv_weighted_tile(tv_ctx *cx, const tv_tma_tile *tile, const tv_mode *weights)
{
    return weights ? tv_map_leaves(cx, tile->layout, weigh, &(weighing){tile->global, weights})
                   : NULL;
}

/* --- The tile's place --- */

static const tv_layout *tile_starts(tv_ctx *cx, const tv_layout *along, tv_int size)
{
    return tv_complement(cx, tv_filter(cx, along), tv_tuple_of(cx, size));
}

/* Splits a coordinate of the mode `a` into an index for each leaf, where the leaves have `sizes`.
 * The last leaf under an integer takes all that is left, as in CuTe. */
static void split_coordinate(tv_ctx *cx, const tv_layout *a, const tv_tuple *coordinate,
                             const tv_int *sizes, tv_int *indices)
{
    if (coordinate->kind == TV_TUPLE_INT) {
        tv_int rest = coordinate->value;
        for (size_t i = 0; i + 1 < a->leaves; rest = tv_int_div(cx, rest, sizes[i++]))
            indices[i] = tv_int_rem(cx, rest, sizes[i]);
        indices[a->leaves - 1] = rest;
        return;
    }
    if (coordinate->count > tv_rank(a))
        tv_fail(cx, "%s has more modes than the global tensor has there, in %s",
                tv_tuple_text(cx, coordinate), tv_tuple_text(cx, tv_shape(cx, a)));
    for (size_t i = 0, leaf = 0; i < coordinate->count && !tv_failed(cx); i++) {
        const tv_layout *mode = tv_mode_at(cx, a, i);
        split_coordinate(cx, mode, coordinate->items[i], sizes + leaf, indices + leaf);
        leaf += mode->leaves;
    }
}

/* A pair's two tiles follow one another along the first leaf that has more than one. */
static size_t paired_leaf(tv_ctx *cx, const tv_tma_tile *tile, const tv_int *counts)
{
    size_t leaf = 0, leaves = tv_mode_at(cx, tile->global, 0)->leaves;
    while (leaf + 1 < leaves && tv_int_is(counts[leaf], 1))
        leaf++;
    return leaf;
}

static void add_tile_start(tv_ctx *cx, tv_tma_tile *tile, const tv_tma_copy *copy, int peer)
{
    size_t leaves = tile->leaves.count;
    tv_int *counts = TV_ARRAY(cx, tv_int, leaves), *indices = TV_ARRAY(cx, tv_int, leaves);
    for (size_t i = 0; i < leaves && !tv_failed(cx); i++)
        counts[i] = tv_size(cx, tile_starts(cx, tile->along[i], tile->leaves.at[i].shape));
    if (tv_failed(cx))
        return;
    size_t paired = paired_leaf(cx, tile, counts);
    tv_int pair = tv_int_of(tv_tma_peers(cx, copy));
    counts[paired] = tv_int_ceil_div(cx, counts[paired], pair);
    if (copy->at)
        split_coordinate(cx, tile->global, copy->at, counts, indices);
    for (size_t i = 0; i < leaves && !tv_failed(cx); i++) {
        if (tv_int_sign(indices[i]) < 0 || !tv_int_lt(indices[i], counts[i]))
            tv_fail(cx,
                    "at=%s is outside the tensor, which has %s tile%s along its extent of %s; "
                    "at= counts tiles, and origin= counts elements",
                    tv_tuple_text(cx, copy->at), tv_int_text(cx, counts[i]),
                    tv_plural(counts[i].word), tv_int_text(cx, tile->leaves.at[i].shape));
        if (i == paired)
            indices[i] = tv_int_add(cx, tv_int_mul(cx, indices[i], pair), tv_int_of(peer));
        if (tv_int_is(indices[i], 0) || tv_failed(cx))
            continue;
        tv_int past = tv_int_add(cx, tile->leaves.at[i].shape, tv_cosize(cx, tile->along[i]));
        tv_int start = tv_at(cx, tile_starts(cx, tile->along[i], past), indices[i]);
        tile->origin[i] = tv_int_add(cx, tile->origin[i], start);
    }
}

tv_tma_tile tv_place_tile(tv_ctx *cx, const tv_tma_copy *copy, const tv_layout *layout, int peer)
{
    tv_tma_tile tile = {tv_layout_static(cx, copy->atom->tma->global->layout), .layout = layout};
    tile.leaves = tv_leaves(cx, tile.global);
    size_t leaves = tile.leaves.count;
    tile.along = TV_ARRAY(cx, const tv_layout *, leaves);
    tile.origin = TV_ARRAY(cx, tv_int, leaves);
    tv_mode *weights = TV_ARRAY(cx, tv_mode, leaves);
    tv_int *sizes = TV_ARRAY(cx, tv_int, leaves);
    for (size_t i = 0; i < leaves && !tv_failed(cx); i++) {
        weights[i].stride = tv_int_of(1);
        tile.along[i] = tv_weighted_tile(cx, &tile, weights);
        weights[i].stride = tv_int_of(0);
        sizes[i] = tile.leaves.at[i].shape;
    }
    if (copy->origin && !tv_failed(cx))
        split_coordinate(cx, tile.global, copy->origin, sizes, tile.origin);
    add_tile_start(cx, &tile, copy, peer);
    for (size_t i = 0; i < leaves && copy->origin && !peer && !tv_failed(cx); i++) {
        tv_int end = tv_int_add(cx, tile.origin[i], tv_cosize(cx, tile.along[i]));
        if (tv_int_sign(end) <= 0 || !tv_int_lt(tile.origin[i], sizes[i]))
            tv_fail(cx,
                    "no element of the tile at %s lies in the tensor, so nothing would be checked",
                    tv_tuple_text(cx, copy->origin));
    }
    return tile;
}

/* --- Its elements --- */

static void guard_edges(tv_ctx *cx, const tv_tma_tile *tile, size_t leaf, int64_t *offsets)
{
    int64_t first = tv_int_word(cx, tile->origin[leaf], "the tile's origin");
    int64_t size = tv_int_word(cx, tile->leaves.at[leaf].shape, "the tensor's size");
    if (first >= 0 && first <= size - tv_cosize(cx, tile->along[leaf]).word)
        return;
    tv_table steps = tv_tabulate(cx, tile->along[leaf]);
    for (size_t i = 0; i < steps.count; i++)
        if (first >= size - steps.at[i] || first < -steps.at[i])
            offsets[i] = TV_GUARDED_OFF;
}

const int64_t *tv_tile_offsets(tv_ctx *cx, const tv_tma_tile *tile)
{
    if (tv_failed(cx))
        return NULL;
    tv_int first = tv_int_of(0);
    for (size_t i = 0; i < tile->leaves.count; i++)
        first = tv_int_add(cx, first, tv_int_mul(cx, tile->origin[i], tile->leaves.at[i].stride));
    const tv_layout *layout = tv_weighted_tile(cx, tile, tile->leaves.at);
    tv_table offsets =
        tv_tabulate(cx, tv_with_outer(cx, layout, TV_MAKE(cx, tv_outer, .offset = first)));
    for (size_t i = 0; i < tile->leaves.count && !tv_failed(cx); i++)
        guard_edges(cx, tile, i, offsets.at);
    return offsets.at;
}

/* The inverse of the layout that numbers the coordinates of the tile, first leaf fastest. */
const tv_layout *tv_tile_order(tv_ctx *cx, const tv_tma_tile *tile)
{
    size_t rank = tv_rank(tile->global), used = 0;
    const tv_tuple **sizes = TV_ARRAY(cx, const tv_tuple *, rank);
    tv_mode *weights = TV_ARRAY(cx, tv_mode, tile->leaves.count);
    tv_int weight = tv_int_of(1), count = tv_int_of(1);
    for (size_t mode = 0, leaf = 0; mode < rank && !tv_failed(cx); mode++) {
        tv_int size = tv_int_of(1);
        for (size_t end = leaf + tv_mode_at(cx, tile->global, mode)->leaves; leaf < end; leaf++) {
            weights[leaf].stride = weight;
            weight = tv_int_mul(cx, weight, tv_cosize(cx, tile->along[leaf]));
            size = tv_int_mul(cx, size, tv_size(cx, tv_filter(cx, tile->along[leaf])));
        }
        sizes[mode] = tv_tuple_of(cx, size);
        count = tv_int_mul(cx, count, size);
        used = tv_int_is(size, 1) && used ? used : mode + 1;
    }
    if (tv_failed(cx) || !tv_int_eq(count, weight) || !tv_int_eq(count, tv_size(cx, tile->layout)))
        return NULL;
    const tv_layout *order = tv_right_inverse(cx, tv_weighted_tile(cx, tile, weights));
    return tv_with_shape(cx, order, tv_tuple_list(cx, sizes, used));
}
