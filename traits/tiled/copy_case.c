/* Chooses numbers for a copy's unknown sizes, offsets and strides, and lets K tiles take turns in
 * the stages of a buffer.
 *
 * An odd multiple of its divisor is the least aligned value that an unknown can have, so what is
 * aligned for it is aligned for every value. A size is more than one tile, so that the stride from
 * tile to tile is used. */
#include "traits/tiled/copy_case.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"

#include <inttypes.h>

tv_int tv_odd_multiple_above(tv_ctx *cx, tv_int divisor, tv_int floor)
{
    tv_int times = tv_int_add(cx, tv_int_div(cx, floor, divisor), tv_int_of(1));
    return tv_int_mul(cx, tv_int_apply(cx, TV_INT_OR, times, tv_int_of(1)), divisor);
}

int64_t tv_tile_along(tv_ctx *cx, const tv_tiled_copy *tiled, size_t mode)
{
    const tv_tuple *tile = tv_tiler_shape(cx, tiled->tiler);
    if (mode >= tv_tuple_rank(tile))
        return 1;
    return tv_int_word(cx, tv_product(cx, tv_tuple_at(cx, tile, mode)), "the size of a tile");
}

static const tv_layout *with_mode(tv_ctx *cx, const tv_layout *a, size_t i, const tv_layout *mode)
{
    size_t rank = (size_t)tv_max((int64_t)tv_rank(a), (int64_t)i + 1);
    const tv_layout *plain = tv_inner(cx, a), **modes = TV_ARRAY(cx, const tv_layout *, rank);
    for (size_t k = 0; modes && k < rank; k++)
        modes[k] = k == i ? mode : tv_mode_at(cx, plain, k);
    if (tv_failed(cx))
        return NULL;
    return tv_with_outer(cx, a->depth || i ? tv_layout_list(cx, modes, rank) : mode, a->outer);
}

const tv_layout *tv_coordinate_along_mode(tv_ctx *cx, const tv_layout *a, size_t mode)
{
    size_t rank = tv_rank(a);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    for (size_t i = 0; modes && i < rank; i++)
        modes[i] = tv_leaf(cx, tv_int_static(cx, tv_mode_size(cx, a, i)), tv_int_of(i == mode));
    return tv_layout_list(cx, modes, rank);
}

/* --- Sizes --- */

/* The size is a run-time value, as the unknown was. */
static const tv_layout *with_mode_size(tv_ctx *cx, const tv_layout *a, size_t i, tv_int size)
{
    const tv_layout *mode = tv_mode_at(cx, tv_inner(cx, a), i);
    tv_modes leaves = tv_leaves(cx, mode);
    for (size_t k = 0; k + 1 < leaves.count; k++) {
        if (tv_is_unknown(leaves.at[k].shape))
            return tv_fail(cx,
                           "only the last size of a mode may be unknown in a copy, unlike in %s",
                           tv_layout_text(cx, mode));
        size = tv_int_ceil_div(cx, size, leaves.at[k].shape);
    }
    if (leaves.count)
        leaves.at[leaves.count - 1].shape = tv_int_at_runtime(cx, size);
    return with_mode(cx, a, i, tv_with_leaves(cx, mode, leaves));
}

const tv_layout *tv_with_sizes_of(tv_ctx *cx, const tv_layout *a, const tv_layout *like)
{
    for (size_t i = 0; i < tv_rank(a) && i < tv_rank(like) && !tv_failed(cx); i++)
        if (tv_is_unknown(tv_mode_size(cx, a, i)))
            a = with_mode_size(cx, a, i, tv_mode_size(cx, like, i));
    return a;
}

/* Whether the last mode of src may count tiles that take turns in dst. A buffer of one stage needs
 * no mode for it, if that mode of src was made by cutting tiles. */
static bool may_be_staged(const tv_copy *copy)
{
    if (copy->form != TV_COPY_TILED || tv_tensor_space(&copy->src) != TV_GLOBAL ||
        tv_tensor_space(&copy->dst) != TV_SHARED)
        return false;
    size_t rank = tv_rank(copy->src.layout), dst_rank = tv_rank(copy->dst.layout);
    return rank > tv_tuple_rank(copy->tiled->tiler) &&
           (dst_rank == rank || (dst_rank + 1 == rank && copy->src.whole));
}

/* The size of a mode; 1 if the tensor has no such mode. */
static tv_int size_along(tv_ctx *cx, const tv_tensor *t, size_t mode)
{
    bool present = t->layout && mode < tv_rank(t->layout);
    return present ? tv_int_static(cx, tv_mode_size(cx, t->layout, mode)) : tv_int_of(1);
}

static tv_int lcm(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_mul(cx, a, tv_int_div(cx, b, tv_int_gcd(cx, a, b)));
}

void tv_need_whole_tiles(tv_ctx *cx, tv_copy_case *c, tv_end end, size_t mode, int64_t tile)
{
    const char *need = tv_format(cx,
                                 "mode %zu of %s holds whole tiles of %" PRId64
                                 " (write ?{div=%" PRId64 "} for its size, or guard its edge)",
                                 mode, tv_end_name(end), tile, tile);
    c->undecided = c->undecided ? tv_format(cx, "%s, and if %s", c->undecided, need)
                                : tv_format(cx, "it stays in bounds only if %s", need);
}

/* A size for a mode that the tiles cover, which is some multiple of `divisor`. */
static tv_int size_for_tiles(tv_ctx *cx, tv_copy_case *c, tv_end end, size_t mode, tv_int divisor)
{
    tv_int tile = tv_int_of(tv_tile_along(cx, c->copy.tiled, mode));
    if (tv_int_divides(cx, tile, divisor))
        return tv_odd_multiple_above(cx, divisor, tile);
    if (!tv_guards_unknown_edge(cx, &c->copy, mode)) {
        tv_need_whole_tiles(cx, c, end, mode, tile.word);
        return tv_odd_multiple_above(cx, lcm(cx, divisor, tile), tile);
    }
    c->has_sampled_edge = true;
    tv_int size =
        tv_odd_multiple_above(cx, divisor, tv_int_add(cx, tile, tv_int_of(tile.word / 2)));
    bool is_ragged = !tv_int_divides(cx, tile, size);
    return is_ragged ? size : tv_odd_multiple_above(cx, divisor, size);
}

static tv_int choose_size(tv_ctx *cx, tv_copy_case *c, tv_end end, size_t mode)
{
    const tv_copy *copy = &c->copy;
    const tv_tensor *own = &copy->tensors[end], *other = &copy->tensors[!end];
    tv_int divisor = tv_int_divisor(cx, size_along(cx, own, mode));
    tv_int others = size_along(cx, other, mode);
    if (may_be_staged(copy) && mode + 1 == tv_rank(copy->src.layout) && !tv_is_unknown(others) &&
        end == TV_SOURCE)
        return tv_odd_multiple_above(cx, divisor, others);
    if (mode >= tv_rank(other->layout))
        return size_for_tiles(cx, c, end, mode, divisor);
    if (!tv_is_unknown(others)) {
        c->undecided =
            tv_format(cx,
                      "the size of mode %zu of %s is unknown, and only %s suits %s; give "
                      "a local_tile of it",
                      mode, tv_end_name(end), tv_int_text(cx, others), tv_end_name(!end));
        return others;
    }
    TV_PUSH(cx, &c->assumptions, tv_format(cx, "src and dst have one size in mode %zu", mode));
    return size_for_tiles(cx, c, end, mode, lcm(cx, divisor, tv_int_divisor(cx, others)));
}

static void choose_sizes(tv_ctx *cx, tv_copy_case *c)
{
    tv_tensor *tensors = c->copy.tensors;
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        for (size_t i = 0; i < tv_rank(tensors[end].layout) && !tv_failed(cx); i++) {
            if (!tv_is_unknown(size_along(cx, &tensors[end], i)))
                continue;
            tv_int size = choose_size(cx, c, end, i);
            tensors[end].layout = with_mode_size(cx, tensors[end].layout, i, size);
            if (end == TV_SOURCE && tv_is_unknown(size_along(cx, &tensors[TV_DESTINATION], i)))
                tensors[TV_DESTINATION].layout =
                    with_mode_size(cx, tensors[TV_DESTINATION].layout, i, size);
        }
    }
}

/* --- Stages --- */

/* The buffer, with its stages repeated so that there is one for each tile. */
static const tv_layout *in_rounds(tv_ctx *cx, const tv_layout *buffer, size_t mode, tv_int rounds)
{
    const tv_layout *again = tv_leaf(cx, rounds, tv_int_of(0));
    if (mode < tv_rank(buffer))
        again = TV_LAYOUT(cx, tv_mode_at(cx, tv_inner(cx, buffer), mode), again);
    return with_mode(cx, buffer, mode, again);
}

static void take_turns(tv_ctx *cx, tv_copy_case *c)
{
    tv_copy *copy = &c->copy;
    if (tv_failed(cx) || !may_be_staged(copy))
        return;
    size_t mode = tv_rank(copy->src.layout) - 1;
    tv_int tiles = size_along(cx, &copy->src, mode), stages = size_along(cx, &copy->dst, mode);
    if (!tv_int_lt(stages, tiles) && mode < tv_rank(copy->dst.layout))
        return;
    c->tiles = tv_int_word(cx, tiles, "the number of tiles");
    tv_int rounds = tv_int_ceil_div(cx, tiles, stages);
    c->rounds = rounds.word;
    copy->dst.layout = in_rounds(cx, copy->dst.layout, mode, rounds);
    tv_edges *edges = &c->edges[TV_DESTINATION];
    for (size_t i = 0; i < edges->count; i++)
        edges->at[i].coordinate = in_rounds(cx, edges->at[i].coordinate, mode, rounds);
    TV_PUSH(cx, edges,
            (tv_edge){tv_coordinate_along_mode(cx, copy->dst.layout, mode), 0, c->tiles,
                      TV_UNGUARDED, SIZE_MAX});
    if (tv_int_is(rounds, 1))
        return;
    const char *remark =
        tv_format(cx, "the %" PRId64 " tiles of src take turns in the %s stage%s of dst", c->tiles,
                  tv_int_text(cx, stages), tv_plural(stages.word));
    TV_PUSH(cx, &c->remarks, remark);
    TV_PUSH(cx, &c->assumptions, "each stage is consumed before it is filled again");
}

/* --- Offsets and strides --- */

static const tv_layout *with_known_offset(tv_ctx *cx, const tv_layout *a)
{
    if (!a || !a->outer || !tv_is_unknown(a->outer->offset))
        return a;
    tv_outer outer = *a->outer;
    outer.offset = tv_int_divisor(cx, outer.offset);
    return tv_with_outer(cx, a, tv_duplicate(cx, &outer, sizeof outer));
}

static const tv_layout *zero_if_unknown(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    (void)data;
    return tv_is_unknown(leaf->leaf.stride) ? tv_leaf(cx, leaf->leaf.shape, tv_int_of(0)) : leaf;
}

/* The stride exceeds `*span`, so that no elements are adjacent by chance. */
static const tv_layout *least_aligned_stride(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    if (!tv_is_unknown(leaf->leaf.stride))
        return leaf;
    tv_int *span = data;
    tv_int stride = tv_odd_multiple_above(cx, tv_int_divisor(cx, leaf->leaf.stride), *span);
    *span = tv_int_mul(cx, stride, leaf->leaf.shape);
    return tv_leaf(cx, leaf->leaf.shape, stride);
}

static const tv_layout *with_known_strides(tv_ctx *cx, const tv_layout *a)
{
    if (!tv_layout_holds(a, TV_UNKNOWN_INT))
        return a;
    tv_int span = tv_cosize(cx, tv_map_leaves(cx, a, zero_if_unknown, NULL));
    return tv_map_leaves(cx, a, least_aligned_stride, &span);
}

static const tv_layout *known_layout(tv_ctx *cx, const tv_copy *copy, tv_end end)
{
    if (copy->tensors[end].layout)
        return with_known_strides(cx, tv_layout_static(cx, copy->tensors[end].layout));
    const tv_layout *other = tv_memory_layout(copy);
    return tv_compact(cx, other ? tv_shape(cx, tv_layout_static(cx, other))
                                : tv_tiler_shape(cx, copy->tiled->tiler));
}

static void remark_on_unknowns(tv_ctx *cx, tv_copy_case *c, tv_end end, const tv_layout *given)
{
    if (!tv_layout_holds(given, TV_UNKNOWN_INT) || tv_failed(cx))
        return;
    bool only_strides = !tv_is_unknown(tv_size(cx, given)) &&
                        !(given->outer && tv_is_unknown(given->outer->offset));
    const char *remark =
        tv_format(cx, "%s is simulated as %s, the least aligned that %s may be", tv_end_name(end),
                  tv_layout_text(cx, c->known[end]), only_strides ? "its strides" : "it");
    TV_PUSH(cx, &c->remarks, remark);
}

tv_copy_case tv_case_of(tv_ctx *cx, const tv_copy *copy)
{
    tv_copy_case c = {*copy};
    choose_sizes(cx, &c);
    tv_find_edges(cx, copy, &c);
    take_turns(cx, &c);
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION && !tv_failed(cx); end++) {
        c.copy.tensors[end].layout = with_known_offset(cx, c.copy.tensors[end].layout);
        c.known[end] = known_layout(cx, &c.copy, end);
        remark_on_unknowns(cx, &c, end, copy->tensors[end].layout);
    }
    return c;
}
