/* The text of a tensor. One in memory is the call that makes it, and registers are their layout. */
#include "algebra/tensor.h"

#include <inttypes.h>

static void put_coordinates(tv_text *out, const tv_tensor *t)
{
    const tv_tuple *origin = tv_tuple_of(out->cx, t->offset);
    bool is_tuple = origin && origin->kind == TV_TUPLE_LIST;
    tv_printf(out, is_tuple ? "ArithTuple%s o " : "counting_iter(%s) o ",
              tv_tuple_text(out->cx, origin));
    tv_put_layout(out, t->layout);
}

/* A tensor with a named type has its pointer in keywords. Any other has it in front of the layout,
 * if it can. */
void tv_put_tensor(tv_text *out, const tv_tensor *t)
{
    static const char *const makers[TV_COORDINATES] = {
        [TV_GLOBAL] = "gmem", [TV_SHARED] = "smem", [TV_TENSOR_MEMORY] = "tmem"};
    tv_ctx *cx = out->cx;
    if (t->space == TV_COORDINATES) {
        put_coordinates(out, t);
        return;
    }
    if (!makers[t->space] || (t->prints_as_layout && tv_is_one_layout(cx, t))) {
        tv_put_layout(out, tv_tensor_addresses(cx, t));
        return;
    }
    bool in_keywords = t->element.name || !tv_is_one_layout(cx, t);
    tv_printf(out, "%s(", makers[t->space]);
    tv_put_layout(out, in_keywords ? t->layout : tv_tensor_addresses(cx, t));
    if (t->align != TV_DEFAULT_ALIGN)
        tv_printf(out, ", align=%" PRId64, t->align);
    if (t->extent)
        tv_printf(out, ", extent=%s", tv_tuple_text(cx, t->extent));
    if (t->element.name)
        tv_printf(out, ", type=%s", t->element.name);
    else if (in_keywords && t->element.bits)
        tv_printf(out, ", type=%" PRId64, t->element.bits);
    if (in_keywords && t->swizzle.bits) {
        tv_put(out, ", swizzle=");
        tv_put_swizzle(out, t->swizzle);
    }
    if (in_keywords && !tv_int_is(t->offset, 0))
        tv_printf(out, ", offset=%s", tv_int_text(cx, t->offset));
    tv_put(out, ")");
}

const char *tv_tensor_text(tv_ctx *cx, const tv_tensor *t)
{
    tv_text out = {.cx = cx};
    if (tv_check_argument(cx, t))
        tv_put_tensor(&out, t);
    return tv_string(&out);
}
