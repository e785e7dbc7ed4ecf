#include "algebra/operations/steps.h"
#include "algebra/tensors/operations.h"

const tv_layout *tv_make_fragment_like(tv_ctx *cx, const tv_layout *a)
{
    const tv_tuple *shape = tv_shape(cx, a);
    if (!shape || tv_rank(a) < 2 || tv_tuple_holds(shape, TV_DYNAMIC_INT))
        return tv_compact(cx, shape);
    const tv_layout *values = a->modes[0], *rest = tv_layout_list(cx, a->modes + 1, a->count - 1);
    const tv_layout *distinct = tv_compact(cx, tv_shape(cx, tv_without_repeats(cx, values)));
    const tv_layout *first = tv_make_layout(cx, shape->items[0], tv_stride(cx, distinct));
    const tv_layout *order = tv_make_ordered_layout(cx, tv_shape(cx, rest), tv_stride(cx, rest));
    return tv_tiled_product(cx, first, tv_tiler(cx, order));
}
