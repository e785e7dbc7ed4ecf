#include "traits/tiled/share.h"

#include "algebra/tensors/operations.h"

typedef struct {
    const void *tiled;
    int side; /* a tv_end, or a tv_mma_operand */
} dealer;

static const tv_layout *by_copy(tv_ctx *cx, const tv_layout *a, const void *data)
{
    const dealer *by = data;
    return tv_tidfrg(cx, by->tiled, (tv_end)by->side, a);
}

static const tv_layout *by_mma(tv_ctx *cx, const tv_layout *a, const void *data)
{
    const dealer *by = data;
    return tv_thrfrg(cx, by->tiled, (tv_mma_operand)by->side, a);
}

const tv_tensor *tv_copy_shares(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                                const tv_tensor *t)
{
    return tv_tensor_view(cx, t, by_copy, &(dealer){copy, (int)end});
}

const tv_tensor *tv_mma_shares(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                               const tv_tensor *t)
{
    return tv_tensor_view(cx, t, by_mma, &(dealer){mma, (int)operand});
}

static const tv_tensor *share_as_cute(tv_ctx *cx, const tv_tensor *all, const tv_tuple *coordinate,
                                      const tv_layout *threads, const tv_tuple *projection,
                                      int64_t thread)
{
    bool before = tv_begin_as_cute(cx);
    const tv_tensor *share = tv_thread_share(cx, all, coordinate, threads, projection, thread);
    tv_end_as_cute(cx, before, NULL);
    return share;
}

const tv_tensor *tv_copy_share(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                               const tv_tensor *t, int64_t thread)
{
    const tv_tensor *all = tv_copy_shares(cx, copy, end, t);
    if (!all)
        return NULL;
    const tv_tuple *coordinate =
        TV_TUPLE(cx, tv_tuple_of(cx, tv_thread_index(cx, thread)), tv_tuple_underscore(cx),
                 tv_underscores(cx, NULL, tv_rank(t->layout)));
    const tv_layout *in_order = tv_leaf(cx, tv_mode_size(cx, all->layout, 0), tv_int_of(1));
    tv_tensor *share =
        tv_duplicate(cx, share_as_cute(cx, all, coordinate, in_order, NULL, thread), sizeof *share);
    if (share) {
        share->partitioned = t;
        share->tiled_copy = copy;
        share->shares = all->layout;
        share->slice = NULL;
    }
    return share;
}

const tv_tensor *tv_mma_share(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                              const tv_tensor *t, int64_t thread)
{
    const tv_tensor *all = tv_mma_shares(cx, mma, operand, t);
    if (!all)
        return NULL;
    const tv_tuple *vmnk = tv_flat_coord(cx, mma->thr_layout, tv_thread_index(cx, thread));
    const tv_tuple *keep = tv_tuple_underscore(cx),
                   *used[] = {tv_tuple_int64(cx, 1), keep, keep, keep};
    const tv_tuple *atom[2];
    for (size_t i = 0; i < 2; i++) {
        size_t mode = tv_operand_mode(operand, i) + 1;
        atom[i] = tv_tuple_at(cx, vmnk, mode);
        used[mode] = used[0];
    }
    const tv_tuple *coordinate =
        TV_TUPLE(cx, TV_TUPLE(cx, tv_tuple_at(cx, vmnk, 0), tv_tuple_list(cx, atom, 2)),
                 TV_TUPLE(cx, keep, tv_underscores(cx, NULL, tv_rank(t->layout))));
    return share_as_cute(cx, all, coordinate, mma->thr_layout,
                         tv_tuple_list(cx, used, TV_COUNT(used)), thread);
}
