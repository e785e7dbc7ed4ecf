/* The divides: A composed with (tile, the tile's complement), then regrouped. */
#include "algebra/operations/steps.h"

static const tv_layout *divide(tv_audit *audit, const tv_layout *a, const tv_layout *tile)
{
    tv_ctx *cx = audit->cx;
    if (tile->outer)
        return tv_audit_compile_error(audit, "the tile %s must not be swizzled",
                                      tv_layout_text(cx, tile));
    TV_EXPLAIN(audit, "divide %s by %s", tv_layout_text(cx, a), tv_layout_text(cx, tile));
    tv_modes shape = tv_merged_leaves(cx, a);
    tv_mode one = {tv_int_of(1)};
    tv_complement_result copies =
        tile->kinds & TV_BASIS_INT
            ? tv_complement_by_mode(audit, tile, a)
            : tv_complement_in(audit, tile, shape.count ? shape : (tv_modes){&one, 1});
    const tv_layout *r = tv_compose(audit, a, TV_LAYOUT(cx, tile, copies.layout));
    if (!r || !copies.positive)
        return r;
    tv_int size = tv_size(cx, a);
    if (!tv_int_is_known(size) && tv_int_is_known(copies.covered))
        tv_audit_assume(audit, "%s ends before index %s, which no copy of the tile %s holds",
                        tv_layout_text(cx, a), tv_int_text(cx, copies.covered),
                        tv_layout_text(cx, tile));
    if (tv_int_lt(copies.covered, size))
        tv_audit_violation(audit, "no copy of the tile %s holds index %s of %s",
                           tv_layout_text(cx, tile), tv_int_text(cx, copies.covered),
                           tv_layout_text(cx, a));
    return r;
}

const tv_layout *tv_logical_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "logical_divide"}, divide, TV_LOGICAL, a, tiler);
}

const tv_layout *tv_zipped_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "zipped_divide"}, divide, TV_ZIPPED, a, tiler);
}

const tv_layout *tv_tiled_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "tiled_divide"}, divide, TV_TILED, a, tiler);
}

const tv_layout *tv_flat_divide(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "flat_divide"}, divide, TV_FLAT, a, tiler);
}
