/* Operations that regroup, merge or drop leaves. */
#include "algebra/operations/steps.h"
#include "algebra/operations/tuples.h"

const tv_layout *tv_flatten(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    if (tv_failed(cx))
        return NULL;
    const tv_layout *r = a->depth <= 1  ? tv_inner(cx, a)
                         : leaves.count ? tv_layout_of(cx, leaves.at, leaves.count)
                                        : tv_layout_list(cx, NULL, 0);
    return tv_keep_swizzle(cx, a, a->depth > 1 && leaves.count == 1 ? TV_LAYOUT(cx, r) : r);
}

const tv_layout *tv_group(tv_ctx *cx, size_t begin, size_t end, const tv_layout *a)
{
    const tv_layout *inner = tv_inner(cx, a);
    size_t rank = tv_rank(a), count = 0;
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    if (!inner || !modes)
        return NULL;
    if (begin > end || end > rank)
        return tv_fail(cx, "group: the modes from %zu up to %zu are not a range of the %zu of %s",
                       begin, end, rank, tv_layout_text(cx, a));
    const tv_layout *const *own = inner->depth ? inner->modes : &inner;
    for (size_t i = 0; i < rank; i++) {
        if (i < begin || i >= end)
            modes[count++] = own[i];
        else if (i == begin)
            modes[count++] = tv_layout_list(cx, own + begin, end - begin);
    }
    return tv_keep_swizzle(cx, a, tv_layout_list(cx, modes, count));
}

const tv_layout *tv_coalesced(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_merged_leaves(cx, a);
    return tv_keep_swizzle(cx, a, tv_layout_of(cx, m.at, m.count));
}

static const tv_layout *without_repeats(tv_ctx *cx, const tv_layout *a, void *data)
{
    (void)data;
    bool repeats = tv_int_is_constant(a->leaf.stride, 0);
    return tv_leaf(cx, repeats ? tv_int_of(1) : a->leaf.shape, a->leaf.stride);
}

const tv_layout *tv_without_repeats(tv_ctx *cx, const tv_layout *a)
{
    return tv_keep_swizzle(cx, a, tv_map_leaves(cx, tv_inner(cx, a), without_repeats, NULL));
}

/* Coalesces each mode under a leaf of the profile, or all of `a` if that is NULL. */
static const tv_layout *coalesce_by(tv_audit *audit, const tv_layout *a, const tv_tuple *profile,
                                    bool filter)
{
    tv_ctx *cx = audit->cx;
    if (!a)
        return NULL;
    if (!profile || profile->kind != TV_TUPLE_LIST)
        return tv_coalesced(cx, filter ? tv_without_repeats(cx, a) : a);
    size_t rank = tv_rank(a);
    if (profile->count > rank)
        return tv_audit_compile_error(
            audit, "the profile %s has too many modes: %zu, where %s has rank %zu",
            tv_tuple_text(cx, profile), profile->count, tv_layout_text(cx, a), rank);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    for (tv_path path = {audit->mode}; modes && path.index < rank; path.index++) {
        size_t i = path.index;
        audit->mode = &path;
        modes[i] = tv_mode_at(cx, a, i);
        if (i < profile->count)
            modes[i] = coalesce_by(audit, modes[i], profile->items[i], filter);
        audit->mode = path.parent;
    }
    return tv_layout_list(cx, modes, rank);
}

static const tv_layout *coalesce(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    return tv_keep_swizzle(cx, x->a, coalesce_by(audit, tv_inner(cx, x->a), x->t, false));
}

static const tv_layout *filter(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    return tv_keep_swizzle(cx, x->a, coalesce_by(audit, tv_inner(cx, x->a), x->t, true));
}

static const tv_layout *filter_zeros(tv_audit *audit, const tv_operands *x)
{
    return tv_without_repeats(audit->cx, x->a);
}

/* CuTe takes every swizzled layout to have no nullspace, and sees only static zeros. */
static const tv_layout *nullspace(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    tv_modes leaves = tv_leaves(cx, x->a);
    tv_int weight = tv_int_of(1);
    size_t count = 0;
    for (size_t i = 0; i < leaves.count; i++) {
        tv_mode leaf = leaves.at[i];
        if (tv_int_is_constant(leaf.stride, 0) && !x->a->outer)
            leaves.at[count++] =
                (tv_mode){leaf.shape, tv_int_is_constant(leaf.shape, 1) ? tv_int_of(0) : weight};
        else if (!leaf.stride.word && !tv_int_is(leaf.shape, 1))
            tv_audit_violation(audit, "index %s repeats index 0, but the result leaves it out",
                               tv_int_text(cx, weight));
        weight = tv_int_mul(cx, weight, leaf.shape);
    }
    return tv_audit_finish(audit, tv_layout_of(cx, leaves.at, count));
}

static const tv_layout *simplest(tv_ctx *cx, const char *name, tv_operation *operation,
                                 const tv_layout *a, const tv_tuple *profile)
{
    tv_audit audit = {cx, name, .is_maximal = true};
    return tv_run_operation(&audit, operation, &(tv_operands){a, .t = profile});
}

const tv_layout *tv_coalesce(tv_ctx *cx, const tv_layout *a)
{
    return simplest(cx, "coalesce", coalesce, a, NULL);
}

const tv_layout *tv_coalesce_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile)
{
    return tv_check_argument(cx, profile) ? simplest(cx, "coalesce", coalesce, a, profile) : NULL;
}

const tv_layout *tv_filter(tv_ctx *cx, const tv_layout *a)
{
    return tv_filter_by(cx, a, NULL);
}

const tv_layout *tv_filter_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile)
{
    return simplest(cx, "filter", filter, a, profile);
}

const tv_layout *tv_filter_zeros(tv_ctx *cx, const tv_layout *a)
{
    return simplest(cx, "filter_zeros", filter_zeros, a, NULL);
}

const tv_layout *tv_nullspace(tv_ctx *cx, const tv_layout *a)
{
    return simplest(cx, "nullspace", nullspace, a, NULL);
}
