/* make_cotiled_copy: a tiling that is given by the addresses which each thread's values have in a
 * tensor. Inverting the tensor turns those into its indices. The tiler then has, for each mode, the
 * coordinates that occur along it. */
#include "traits/tiled/tiled.h"

/* Past its end, it gives 0. */
static const tv_layout *with_zero_tail(tv_ctx *cx, const tv_layout *a)
{
    return TV_LAYOUT(cx, a, tv_leaf64(cx, 1, 0));
}

static const tv_tuple *tiler_of(tv_ctx *cx, const tv_layout *data, const tv_layout *indices)
{
    size_t rank = tv_rank(data);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    const tv_tuple **tiles = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t i = 0; modes && tiles && i < rank; i++) {
        for (size_t k = 0; k < rank; k++)
            modes[k] = tv_leaf(cx, tv_mode_size(cx, data, k), tv_int_of(k == i));
        const tv_layout *along = tv_layout_list(cx, modes, rank);
        tiles[i] = tv_tiler(cx, tv_filter(cx, tv_composition(cx, along, indices)));
    }
    tv_tuple *tiler = tv_duplicate(cx, tv_tuple_list(cx, tiles, rank), sizeof *tiler);
    if (tiler)
        tiler->spelling = TV_STATIC; /* so that it prints in parentheses */
    return tiler;
}

tv_tiling tv_cotiling(tv_ctx *cx, const tv_layout *addresses, const tv_layout *data)
{
    if (!tv_check_argument(cx, addresses) || !tv_check_argument(cx, data))
        return (tv_tiling){0};
    if (tv_layout_holds(addresses, TV_DYNAMIC_INT) || tv_layout_holds(data, TV_DYNAMIC_INT))
        tv_fail(cx, "the tensor's sizes and strides must be static, but they are %s",
                tv_layout_typed_text(cx, data));
    if (data->outer || tv_rank(addresses) != 2)
        tv_fail(cx, "the tensor must have no swizzle, and the addresses the form (thread, value)");
    bool before = tv_begin_as_cute(cx);
    const tv_layout *indices =
        tv_composition(cx, with_zero_tail(cx, tv_left_inverse(cx, data)), addresses);
    const tv_layout *wanted = tv_coalesce(cx, tv_mode_at(cx, addresses, 1));
    const tv_layout *found =
        tv_coalesce(cx, tv_composition(cx, with_zero_tail(cx, data), tv_mode_at(cx, indices, 1)));
    if (found && !tv_layout_equal(found, wanted))
        tv_fail(cx,
                "the tensor has no elements at some of the offsets %s (CuTe: \"The memory pointed "
                "to by AtomTVLayout does not exist in the DataLayout\")",
                tv_layout_text(cx, wanted));
    const tv_tuple *tiler = tiler_of(cx, data, indices);
    const tv_layout *tile =
        tv_composition_by(cx, tv_compact(cx, tv_product_each(cx, tv_shape(cx, data))), tiler);
    const tv_layout *layout_tv = tv_composition(cx, tv_left_inverse(cx, tile), indices);
    return (tv_tiling){.layout_tv = tv_end_as_cute(cx, before, layout_tv), .tiler = tiler};
}
