#include "base/list.h"

void *tv_list_grow(tv_ctx *cx, void *at, size_t *capacity, size_t item_bytes)
{
    size_t more = *capacity ? 2 * *capacity : 4;
    void *grown = tv_alloc_raw(cx, more * item_bytes);
    if (!grown)
        return at;
    if (*capacity)
        memcpy(grown, at, *capacity * item_bytes);
    *capacity = more;
    return grown;
}
