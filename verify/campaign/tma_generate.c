/* Generates TMA copies. The lowest choices are the simplest, so a copy shrinks to a 16-byte load.
 */
#include "base/arithmetic.h"
#include "verify/campaign/kind.h"

enum { MAX_BOX = 256, MAX_STEP = 8, MAX_BOX_BYTES = 16 << 10 };
enum { MAX_SPAN = 64 << 10 }; /* bytes between a box's ends in the tensor, padding aside */

/* Mostly the box is inside, or over an edge; sometimes it is far along, or outside altogether.
 * `at` is a multiple of `unit`. */
static void choose_position(tv_choices *choices, bool store, int64_t unit, tv_tma_dimension *m)
{
    int64_t units = tv_ceil_div(m->box, unit);
    m->at = tv_choose(choices, 0, 3) * unit;
    if (tv_choose_one_in(choices, 8))
        m->at =
            store ? tv_choose(choices, 0, 1000) * unit : -tv_choose(choices, 1, units + 1) * unit;
    int64_t end = m->at + m->box + tv_choose(choices, 0, 2) * unit;
    if (tv_choose_one_in(choices, 3))
        end -= tv_choose(choices, 1, m->box + unit);
    m->size = tv_max(end, 1);
}

static void choose_row(tv_choices *choices, tv_tma *t)
{
    tv_tma_dimension *m = t->dimensions;
    int64_t width = TV_TMA_CHUNK_BITS / tv_tma_bits(t->type);
    int64_t most = t->swizzle ? tv_tma_swizzle_span(t->swizzle) / TV_TMA_CHUNK : MAX_BOX / width;
    m->box =
        width * (t->swizzle && tv_choose_one_in(choices, 2) ? most : tv_choose(choices, 1, most));
    m->step = tv_choose_one_in(choices, 8) ? tv_choose(choices, 1, MAX_STEP) : 1;
    choose_position(choices, t->store, width, m);
    if (t->store && m->size < m->at + m->box) /* or it would write past the tensor's edge */
        m->size = tv_round_up(m->size, width);
}

/* Strides nest, with padding, in the order of the dimensions or the other way round. They nest on
 * what the box covers and not on the whole tensor, which keeps its memory small. */
static void choose_strides(tv_choices *choices, tv_tma *t)
{
    bool reversed = tv_choose_one_in(choices, 4);
    int64_t extent = t->dimensions[0].box * tv_tma_bits(t->type) / 8;
    for (int i = 1; i < t->rank; i++) {
        tv_tma_dimension *m = &t->dimensions[reversed ? t->rank - i : i];
        m->stride = extent + tv_choose(choices, 0, 4) * TV_TMA_CHUNK;
        extent = m->stride * m->box;
        if (!t->store && tv_choose_one_in(choices, 16)) /* a load's rows may overlap or coincide */
            m->stride = tv_choose(choices, 0, m->stride / TV_TMA_CHUNK) * TV_TMA_CHUNK;
    }
}

tv_tma tv_generate_tma(tv_choices *choices)
{
    static const int64_t aligns[] = {256, 128, 64, 32, 16};
    tv_tma t = {0};
    t.store = tv_choose_one_in(choices, 2);
    t.type = (tv_tma_type)tv_choose(choices, TV_TMA_U8, TV_TMA_TF32_FTZ);
    t.swizzle = (tv_tma_swizzle)tv_choose(choices, TV_TMA_UNSWIZZLED, TV_TMA_128B);
    t.nan_fill = tv_choose_one_in(choices, 2) && tv_tma_is_float(t.type);
    t.align = TV_CHOOSE_FROM(choices, aligns);
    t.smem_offset = tv_choose(choices, 0, 7) * TV_TMA_LINE;
    t.rank = (int)tv_choose(choices, 1, TV_TMA_MAX_RANK);
    choose_row(choices, &t);
    int64_t rows = MAX_BOX_BYTES / tv_tma_pitch(&t), span = MAX_SPAN / tv_tma_pitch(&t);
    for (int d = 1; d < t.rank; d++) {
        tv_tma_dimension *m = &t.dimensions[d];
        int64_t most = d + 1 == t.rank || tv_choose_one_in(choices, 8) ? MAX_BOX : 8;
        m->step = tv_choose_one_in(choices, 4) ? tv_choose(choices, 1, MAX_STEP) : 1;
        m->box = tv_choose(choices, 1, tv_min(tv_min(rows * m->step, span), most));
        rows /= tv_tma_box_count(&t, d);
        span /= m->box;
        choose_position(choices, t.store, 1, m);
    }
    choose_strides(choices, &t);
    return t;
}
