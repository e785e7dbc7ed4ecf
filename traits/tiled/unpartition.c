/* A kernel passes copy() one thread's shares, and a plan is of all threads. So a share is traced
 * back to the tensor that was partitioned, or to the part of it that the share was sliced to. */
#include "traits/tiled/copy.h"

#include "algebra/tensors/operations.h"

#include <inttypes.h>

static bool same_threads_and_values(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    for (size_t i = 0; i < 3; i++) {
        const tv_layout *x =
            tv_coalesce(cx, tv_layout_static(cx, tv_mode_at(cx, tv_inner(cx, a), i)));
        const tv_layout *y =
            tv_coalesce(cx, tv_layout_static(cx, tv_mode_at(cx, tv_inner(cx, b), i)));
        if (!x || !y || !tv_layout_equal(x, y))
            return false;
    }
    return true;
}

static const tv_layout *divided(tv_ctx *cx, const tv_layout *a, const void *tiler)
{
    return tv_logical_divide(cx, a, tiler);
}

static bool is_kept(const tv_tuple *t)
{
    return t->kind == TV_TUPLE_UNDERSCORE;
}

/* After its values, a share has a mode for each of the tensor's, which counts tiles along it. */
static const tv_tensor *part_for_slice(tv_ctx *cx, const tv_tiled_copy *tiled, const tv_tensor *t,
                                       const tv_tuple *slice)
{
    size_t rank = tv_rank(t->layout);
    const tv_tuple **tiler = TV_ARRAY(cx, const tv_tuple *, rank), *keep = tv_tuple_underscore(cx);
    const tv_tuple **coordinate = TV_ARRAY(cx, const tv_tuple *, rank);
    bool cuts_tiles = false;
    for (size_t i = 0; i < rank && !tv_failed(cx); i++) {
        const tv_tuple *at = slice->items[i + 1];
        bool is_tile = !is_kept(at) && i < tv_tuple_rank(tiled->tiler);
        tiler[i] = is_tile ? tv_tuple_at(cx, tiled->tiler, i) : keep;
        coordinate[i] = is_tile ? TV_TUPLE(cx, keep, at) : at;
        cuts_tiles |= is_tile;
    }
    if (cuts_tiles)
        t = tv_tensor_view(cx, t, divided, tv_tuple_list(cx, tiler, rank));
    return tv_tensor_slice(cx, t, tv_tuple_list(cx, coordinate, rank));
}

bool tv_is_traceable_share(const tv_tensor *t)
{
    const tv_tuple *slice = t->slice;
    return t->partitioned && (!slice || (slice->kind == TV_TUPLE_LIST && slice->depth == 1 &&
                                         slice->count == tv_rank(t->partitioned->layout) + 1 &&
                                         is_kept(slice->items[0])));
}

const tv_tensor *tv_unpartitioned(tv_ctx *cx, const tv_tiled_copy *tiled, tv_end end,
                                  const tv_tensor *t)
{
    if (t->space == TV_REGISTERS || (!t->shares && !t->threads))
        return t;
    const tv_tensor *whole = t->partitioned;
    if (!tv_is_traceable_share(t))
        return tv_fail(cx,
                       "this is part of one thread's share; give the block's tensor, or "
                       "partition_%c of it with its first mode whole",
                       "SD"[end]);
    size_t warnings = cx->warning_count;
    bool is_own = same_threads_and_values(cx, t->shares, tv_tidfrg(cx, tiled, end, whole->layout));
    tv_keep_warnings(cx, warnings);
    if (!is_own)
        return tv_fail(cx,
                       "this share is not the copy's own partition_%c: it was made by another "
                       "tiled copy, or for the other end",
                       "SD"[end]);
    return t->slice ? part_for_slice(cx, tiled, whole, t->slice) : whole;
}

static bool is_share_of_known_thread(const tv_tensor *t)
{
    return t && t->partitioned && t->space != TV_REGISTERS && t->thread != TV_ANY_THREAD;
}

void tv_check_same_thread(tv_ctx *cx, const tv_tensor *src, const tv_tensor *dst, const char *noun)
{
    if (is_share_of_known_thread(src) && is_share_of_known_thread(dst) &&
        src->thread != dst->thread)
        tv_fail(cx,
                "src is the share of %s %" PRId64 ", but dst is that of %s %" PRId64
                "; partition both by one slice",
                noun, src->thread, noun, dst->thread);
}
