/* The TMA copies of generated chains. */
#include "sim/plans/tma_tile.h"
#include "traits/tma/builder.h"
#include "verify/campaign/chain.h"

const tv_plan_spec *tv_tma_copy_of_tensor(tv_ctx *cx, tv_tensor global, const tv_layout *buffer,
                                          bool stores)
{
    const tv_tma_request *request = TV_MAKE(
        cx, tv_tma_request, tv_tma_builder_named("make_tma_copy"),
        tv_tma_op_named(stores ? "SM90_TMA_STORE" : "SM90_TMA_LOAD"),
        tv_duplicate(cx, &global, sizeof global), tv_as_tma_buffer(cx, buffer, global.element),
        tv_product_each(cx, tv_shape(cx, global.layout)));
    const tv_tiled_copy *tiled = tv_failed(cx) ? NULL : tv_tma_build(cx, request);
    if (!tiled)
        return NULL;
    return tv_tma_copy_spec(
        cx, &(tv_tma_copy){tiled->atom, tiled, buffer, TV_DEFAULT_ALIGN, TV_EVERY_STAGE});
}
