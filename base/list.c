#include "base/list.h"

void *tv_list_grow(tv_ctx *cx, void *at, size_t *room, size_t item_bytes)
{
    size_t more = *room ? 2 * *room : 4;
    void *grown = tv_alloc_raw(cx, more * item_bytes);
    if (!grown)
        return at;
    if (*room)
        memcpy(grown, at, *room * item_bytes);
    *room = more;
    return grown;
}
