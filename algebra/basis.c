#include "algebra/basis.h"

static bool is_basis(tv_int a)
{
    return tv_int_form_of(a) == TV_FORM_BASIS;
}

size_t tv_codomain_rank(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    tv_int sum = tv_int_of(0);
    for (size_t i = 0; i < leaves.count; i++)
        sum = tv_int_add(cx, sum, tv_int_abs(cx, leaves.at[i].stride));
    sum = tv_basis_as_coordinate(cx, sum);
    return tv_int_form_of(sum) == TV_FORM_COORDINATE ? sum.detail->count : 0;
}

static const tv_layout *project_leaf(tv_ctx *cx, const tv_layout *a, void *mode)
{
    tv_int stride = a->leaf.stride;
    bool along = is_basis(stride) && stride.detail->mode == *(size_t *)mode;
    return tv_leaf(cx, a->leaf.shape, along ? stride.detail->parts[0] : tv_int_of(0));
}

const tv_layout *tv_project(tv_ctx *cx, const tv_layout *a, size_t mode)
{
    return tv_map_leaves(cx, a, project_leaf, &mode);
}

static const tv_layout *leaf_along_mode(tv_ctx *cx, const tv_layout *a, void *mode)
{
    tv_int stride = a->leaf.stride;
    return tv_leaf(cx, a->leaf.shape,
                   stride.word ? tv_int_basis(cx, stride, *(size_t *)mode) : stride);
}

const tv_layout *tv_along_mode(tv_ctx *cx, const tv_layout *a, size_t mode)
{
    return tv_map_leaves(cx, a, leaf_along_mode, &mode);
}

const tv_layout *tv_mode_at_basis(tv_ctx *cx, const tv_layout *a, tv_int basis)
{
    for (; is_basis(basis); basis = basis.detail->parts[0])
        a = tv_mode_at(cx, a, basis.detail->mode);
    return a;
}

static tv_int plus_one(tv_ctx *cx, tv_int a)
{
    return tv_int_add(cx, a, tv_int_of(1));
}

const tv_tuple *tv_coshape(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    tv_int span = tv_int_of(0);
    for (size_t i = 0; i < leaves.count; i++) {
        tv_mode leaf = {leaves.at[i].shape, tv_int_abs(cx, leaves.at[i].stride)};
        span = tv_int_add(cx, span, tv_mode_span(cx, leaf));
    }
    return tv_tuple_map(cx, tv_tuple_of(cx, tv_basis_as_coordinate(cx, span)), plus_one);
}

/* `weights` is compact over the coshape, so it tells all the coordinates apart. */
static const tv_layout *weighted_leaf(tv_ctx *cx, const tv_layout *a, void *weights)
{
    tv_int scale = tv_basis_value(a->leaf.stride);
    const tv_layout *mode = tv_mode_at_basis(cx, *(const tv_layout **)weights, a->leaf.stride);
    tv_int weight = mode && !mode->depth ? mode->leaf.stride : tv_int_of(0);
    return tv_leaf(cx, a->leaf.shape, tv_int_mul(cx, scale, weight));
}

const tv_layout *tv_linearized(tv_ctx *cx, const tv_layout *a, const char *user)
{
    a = tv_layout_static(cx, a);
    if (!tv_layout_holds(a, TV_BASIS_INT))
        return tv_require_integers(cx, a, user) ? a : NULL;
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        if (!tv_int_is_known(leaves.at[i].shape) ||
            !tv_int_is_known(tv_basis_value(leaves.at[i].stride)))
            return tv_fail(cx, "%s needs known integers, but %s has a fraction or an unknown '?'",
                           user, tv_layout_text(cx, a));
    tv_codomain_rank(cx, a);
    const tv_layout *weights = tv_compact(cx, tv_coshape(cx, a));
    return tv_map_leaves(cx, a, weighted_leaf, &weights);
}
