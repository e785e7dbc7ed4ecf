/* Operations that regroup, merge or drop leaves. */
#include "algebra/operations/steps.h"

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

const tv_layout *tv_coalesce(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_merged_leaves(cx, a);
    return tv_keep_swizzle(cx, a, tv_layout_of(cx, m.at, m.count));
}

static const tv_layout *coalesce_by(tv_audit *audit, const tv_layout *a, const tv_tuple *profile)
{
    tv_ctx *cx = audit->cx;
    if (!a || profile->kind != TV_TUPLE_LIST)
        return tv_coalesce(cx, a);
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
            modes[i] = coalesce_by(audit, modes[i], profile->items[i]);
        audit->mode = path.parent;
    }
    return tv_layout_list(cx, modes, rank);
}

const tv_layout *tv_coalesce_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile)
{
    if (!tv_check_argument(cx, profile))
        return NULL;
    return tv_keep_swizzle(cx, a,
                           coalesce_by(&(tv_audit){cx, "coalesce"}, tv_inner(cx, a), profile));
}

static const tv_layout *without_repeats(tv_ctx *cx, const tv_layout *a, void *data)
{
    (void)data;
    return tv_leaf(cx, a->leaf.stride.word ? a->leaf.shape : tv_int_of(1), a->leaf.stride);
}

const tv_layout *tv_filter_zeros(tv_ctx *cx, const tv_layout *a)
{
    return tv_keep_swizzle(cx, a, tv_map_leaves(cx, tv_inner(cx, a), without_repeats, NULL));
}

const tv_layout *tv_filter(tv_ctx *cx, const tv_layout *a)
{
    return tv_coalesce(cx, tv_filter_zeros(cx, a));
}

/* CuTe takes every swizzled layout to have no nullspace. */
const tv_layout *tv_nullspace(tv_ctx *cx, const tv_layout *a)
{
    tv_audit audit = {cx, "nullspace"};
    tv_modes leaves = tv_leaves(cx, a);
    tv_int weight = tv_int_of(1);
    size_t count = 0;
    for (size_t i = 0; i < leaves.count; i++) {
        tv_mode leaf = leaves.at[i];
        bool single = tv_int_is(leaf.shape, 1);
        if (!leaf.stride.word && !a->outer)
            leaves.at[count++] = (tv_mode){leaf.shape, single ? tv_int_of(0) : weight};
        else if (!leaf.stride.word && !single)
            tv_audit_violation(&audit, "index %s repeats index 0, but the result leaves it out",
                               tv_int_text(cx, weight));
        weight = tv_int_mul(cx, weight, leaf.shape);
    }
    return tv_audit_finish(&audit, tv_layout_of(cx, leaves.at, count));
}
