/* A swizzle on the pointer is applied to the whole offset, and that is what a plan holds. One in a
 * ComposedLayout is split between a thread and its values, which CuTe does only for whole bits. */
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "traits/tiled/cute_helpers.h"

#include <inttypes.h>

enum { MOST_THREADS = 1024 };

/* Whether each leaf has bits of its own within the swizzle's period, so that sums never carry. */
static bool is_bitwise(tv_ctx *cx, const tv_layout *a)
{
    tv_int period = tv_int_of(tv_swizzle_period(a->outer->swizzle));
    tv_modes m = tv_leaves(cx, a);
    int64_t used = 0;
    for (const tv_mode *leaf = m.at; leaf < m.at + m.count; leaf++) {
        if (tv_int_is(leaf->shape, 1) || tv_int_divides(cx, period, leaf->stride))
            continue;
        tv_int end = tv_int_mul(cx, leaf->shape, leaf->stride);
        if (!tv_int_fits(end) || (end.word && !tv_is_power_of_two(end.word)) ||
            used & (end.word - leaf->stride.word))
            return false;
        used |= end.word - leaf->stride.word;
    }
    return !a->outer->offset.word;
}

const char *tv_unsliceable(tv_ctx *cx, const tv_copy *copy, tv_end end)
{
    const tv_layout *tensor = tv_tensor_at(copy, end)->layout;
    if (!tensor || !tensor->outer || tv_failed(cx))
        return NULL;
    size_t warnings = cx->warning_count;
    const tv_layout *all = tv_group(cx, 1, 3, tv_tidfrg(cx, copy->tiled, end, tensor));
    tv_keep_warnings(cx, warnings);
    int64_t own = tv_mode_count(cx, all, 0), threads = copy->threads ? copy->threads : own;
    if (!all || !all->outer || (threads <= own && is_bitwise(cx, all)))
        return NULL;
    bool before = cx->as_cute;
    cx->as_cute = false;
    int64_t thread = 0;
    while (thread < threads && thread < MOST_THREADS &&
           tv_slice(cx, TV_TUPLE(cx, tv_tuple_int64(cx, thread), tv_tuple_underscore(cx)), all))
        thread++;
    cx->as_cute = before;
    if (!tv_failed(cx))
        return NULL;
    bool refused = cx->status == TV_INVALID;
    const char *why = tv_take_error(cx).message;
    if (refused)
        return tv_format(cx, "partition_%c would not compile (%s)", "SD"[end], why);
    return tv_format(cx, "partition_%c may give thread %" PRId64 " other addresses (%s)", "SD"[end],
                     thread, why);
}

const char *tv_swizzled_pointer(tv_ctx *cx, const tv_copy *copy, const char *name,
                                tv_swizzle swizzle, int64_t *align)
{
    swizzle.base += __builtin_ctz((unsigned)copy->tiled->atom->bits) - 3;
    *align = tv_swizzle_period(swizzle);
    return tv_format(cx, "make_smem_ptr(%s, Swizzle<%d,%d,%d>{})", name, swizzle.bits, swizzle.base,
                     swizzle.shift);
}
