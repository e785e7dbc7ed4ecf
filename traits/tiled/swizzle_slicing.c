/* Whether CuTe can slice a swizzled layout by thread. A swizzle on the pointer applies to the whole
 * offset, and a plan simulates that. A swizzle in a ComposedLayout must be split between a thread's
 * offset and its values, which CuTe can do only if they occupy separate address bits. */
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "traits/tiled/copy.h"

#include <inttypes.h>

enum { MAX_THREADS_TRIED = 1024 };

/* Whether each leaf has bits of its own within the swizzle's period, so that sums never carry. */
static bool leaves_have_disjoint_bits(tv_ctx *cx, const tv_layout *a)
{
    tv_int period = tv_int_of(tv_swizzle_period(a->outer->swizzle));
    tv_modes m = tv_leaves(cx, a);
    int64_t used = 0;
    TV_EACH (const tv_mode, leaf, m) {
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

const char *tv_swizzle_slice_error(tv_ctx *cx, const tv_copy *copy, tv_end end)
{
    const tv_layout *tensor = copy->tensors[end].layout;
    if (!tensor || !tensor->outer || tv_failed(cx))
        return NULL;
    if (tensor->kinds & TV_UNKNOWN_INT)
        return tv_format(cx, "partition_%c may give other addresses, since it is not static",
                         "SD"[end]);
    size_t warnings = cx->warning_count;
    const tv_layout *all = tv_partition_tv(cx, copy->tiled, end, tensor);
    tv_keep_warnings(cx, warnings);
    int64_t tiled_threads = tv_mode_count(cx, all, 0),
            threads = copy->threads ? copy->threads : tiled_threads;
    bool is_static = !(tensor->kinds & TV_RUNTIME_INT);
    if (!all || !all->outer ||
        (is_static && threads <= tiled_threads && leaves_have_disjoint_bits(cx, all)))
        return NULL;
    bool before = cx->as_cute;
    cx->as_cute = false;
    int64_t thread = 0;
    while (thread < threads && thread < MAX_THREADS_TRIED &&
           tv_slice(cx, TV_TUPLE(cx, tv_tuple_int64(cx, thread), tv_tuple_underscore(cx)), all))
        thread++;
    cx->as_cute = before;
    if (!tv_failed(cx))
        return NULL;
    bool is_compile_error = cx->status == TV_INVALID;
    const char *why = tv_take_error(cx).message;
    if (is_compile_error)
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
