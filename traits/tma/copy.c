/* A TMA copy as text, and with another atom. */
#include "traits/tma/copy.h"

#include "traits/tiled/copy.h"

#include <inttypes.h>

const char *tv_tma_copy_text(tv_ctx *cx, const tv_tma_copy *copy)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "copy(%s",
              copy->tiled ? tv_tiled_copy_text(cx, copy->tiled)
                          : tv_copy_atom_text(cx, copy->atom));
    if (copy->mask)
        tv_printf(&out, ".with(barrier, %s)", tv_tuple_text(cx, copy->mask));
    tv_printf(&out, ", %s=smem(%s", tv_end_name(tv_tma_shared_end(copy->atom->tma->op)),
              tv_layout_text(cx, copy->buffer));
    if (copy->align != TV_DEFAULT_ALIGN)
        tv_printf(&out, ", align=%" PRId64, copy->align);
    tv_put(&out, ")");
    if (copy->at)
        tv_printf(&out, ", at=%s", tv_tuple_text(cx, copy->at));
    if (copy->origin)
        tv_printf(&out, ", origin=%s", tv_tuple_text(cx, copy->origin));
    if (copy->stage != TV_EVERY_STAGE)
        tv_printf(&out, ", stage=%" PRId64, copy->stage);
    tv_put(&out, ")");
    return tv_string(&out);
}

tv_tma_copy tv_with_tma_request(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_request *request)
{
    tv_tma_copy r = *copy;
    const tv_tiled_copy *built = tv_tma_build(cx, request);
    if (built) {
        r.atom = built->atom;
        r.tiled = request->builder->is_tiled ? built : NULL;
    }
    return r;
}

const tv_tensor *tv_as_tma_buffer(tv_ctx *cx, const tv_layout *a, tv_tensor_element element)
{
    if (!tv_check_argument(cx, a))
        return NULL;
    const tv_outer *outer =
        a->outer && a->outer->swizzle.bits
            ? TV_MAKE(cx, tv_outer, a->outer->swizzle, .pointer_bits = (int)element.bits)
            : NULL;
    tv_tensor pointer = {.space = TV_SHARED, .align = TV_DEFAULT_ALIGN, .element = element};
    return tv_make_tensor(cx, &pointer, tv_with_outer(cx, a, outer));
}

int tv_tma_peers(tv_ctx *cx, const tv_tma_copy *copy)
{
    const tv_tiled_mma *mma = copy->atom->tma->request->mma;
    return mma && tv_mode_count(cx, mma->thr_layout, 0) == 2 ? 2 : 1;
}
