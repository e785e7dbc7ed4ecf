#include "tests/tma/copies.h"

#include "verify/campaign/kind.h"

/* Usually `usual`; one time in 16, a value at or next to one of the two limits. */
static int64_t borderline(tv_random *r, int64_t usual, int64_t low, int64_t high, int64_t step)
{
    if (!tv_random_one_in(r, 16))
        return usual;
    int64_t limit = tv_random_one_in(r, 2) ? low : high;
    return limit + tv_random_in(r, -1, 1) * (tv_random_one_in(r, 4) ? 1 : step);
}

static tv_tma_dimension borderline_dimension(tv_random *r)
{
    tv_tma_dimension m;
    m.size = tv_random_in(r, 1, 300);
    m.size = borderline(r, m.size, 1, (int64_t)1 << tv_random_in(r, 31, 32), 1);
    m.box = tv_random_in(r, 1, tv_random_one_in(r, 4) ? 256 : 8);
    m.box = borderline(r, m.box, 1, 256, 1);
    m.step = borderline(r, tv_random_one_in(r, 8) ? tv_random_in(r, 1, 8) : 1, 1, 8, 1);
    m.at = borderline(r, 0, INT32_MIN, tv_random_one_in(r, 2) ? 0 : INT32_MAX, 1);
    m.stride = tv_random_in(r, 0, 999) * 16;
    m.stride = borderline(r, m.stride, 0, (int64_t)1 << 40, 16);
    return m;
}

tv_tma tv_test_borderline_tma(uint64_t seed, bool any_mode)
{
    tv_random r = {seed};
    tv_tma t = {0};
    t.store = tv_random_one_in(&r, 2);
    t.nan_fill = tv_random_one_in(&r, 6);
    t.type = (tv_tma_type)tv_random_in(&r, 0, any_mode ? TV_TMA_U6_PADDED : TV_TMA_TF32_FTZ);
    t.swizzle = (tv_tma_swizzle)tv_random_in(&r, 0, any_mode ? TV_TMA_ATOM_64B : TV_TMA_128B);
    t.interleave = (tv_tma_interleave)(tv_random_one_in(&r, 6) ? tv_random_in(&r, 1, 2) : 0);
    t.align = 256 >> tv_random_in(&r, 0, tv_random_one_in(&r, 4) ? 8 : 4);
    t.smem_offset = borderline(&r, 0, 64, 128, 16);
    t.rank = (int)borderline(&r, tv_random_in(&r, 1, 5), 1, 5, 1);
    for (int d = 0; d < t.rank; d++)
        t.dimensions[d] = borderline_dimension(&r);
    if (t.rank && !tv_random_one_in(&r, 8))
        t.dimensions[0].box =
            tv_random_in(&r, 1, tv_random_one_in(&r, 2) ? 2 : 9) * 128 / tv_tma_bits(t.type);
    return t;
}

tv_tma tv_test_valid_tma(uint64_t seed)
{
    return tv_generate_tma(&(tv_choices){.random = {seed}});
}

tv_tma_copy tv_test_faulty_tma_copy(tv_ctx *cx, uint64_t seed)
{
    tv_tma_copy copy = tv_generate_tma_copy(cx, &(tv_choices){.random = {seed}});
    if (seed % 4 == 0)
        copy.buffer = tv_inner(cx, copy.buffer);
    if (seed % 4 != 1)
        return copy;
    tv_tma_request request = *copy.atom->tma->request;
    tv_modes leaves = tv_leaves(cx, request.global->layout);
    for (tv_mode *leaf = leaves.at; leaf < leaves.at + leaves.count; leaf++)
        leaf->shape.word += tv_int_is(leaf->stride, 1);
    request.global =
        tv_make_tensor(cx, request.global, tv_with_leaves(cx, request.global->layout, leaves));
    return tv_with_tma_request(cx, &copy, &request);
}
