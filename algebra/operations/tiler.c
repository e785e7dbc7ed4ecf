/* By-mode tilers, and the groupings of what they make. */
#include "algebra/operations/steps.h"
#include "algebra/operations/tuples.h"

static const tv_layout *mode_of(const tv_layout *a, size_t i)
{
    return a->depth ? a->modes[i] : a;
}

static const tv_layout *walk(tv_audit *audit, tv_tile_op *apply, const tv_layout *a,
                             const tv_tuple *tiler)
{
    tv_ctx *cx = audit->cx;
    if (tiler->kind == TV_TUPLE_LAYOUT)
        return apply(audit, a, tiler->layout);
    if (tiler->kind == TV_TUPLE_UNDERSCORE)
        return a;
    if (tiler->kind == TV_TUPLE_INT) {
        if (tiler->value.word < 1 || tv_int_has(tiler->value, TV_BASIS_INT))
            return tv_audit_compile_error(audit, "a tile's size must be at least 1, but it is %s",
                                          tv_int_text(cx, tiler->value));
        bool moves = audit->is_composition || !tv_int_is_constant(tiler->value, 1);
        const tv_layout *tile = tv_leaf(cx, tiler->value, tv_int_of(moves));
        return tile ? apply(audit, a, tile) : NULL;
    }
    size_t rank = a->depth ? a->count : 1, count = audit->is_composition ? tiler->count : rank;
    if (tiler->count > rank)
        return tv_audit_compile_error(
            audit, "the tiler %s has too many modes: %zu, where %s has rank %zu",
            tv_tuple_text(cx, tiler), tiler->count, tv_layout_text(cx, a), rank);
    const tv_layout **modes = tv_alloc_raw(cx, count * sizeof *modes);
    tv_path path = {audit->mode};
    for (; modes && path.index < count && !tv_failed(cx); path.index++) {
        size_t i = path.index;
        modes[i] = mode_of(a, i);
        if (i >= tiler->count || tiler->items[i]->kind == TV_TUPLE_UNDERSCORE)
            continue;
        TV_EXPLAIN(audit, "mode %s:", tv_path_text(cx, &path));
        audit->mode = &path;
        modes[i] = walk(audit, apply, modes[i], tiler->items[i]);
        audit->mode = path.parent;
    }
    return tv_failed(cx) ? NULL : tv_layout_list(cx, modes, count);
}

/* ((A,a),((B,b),(C,c)),d) under the tiler (_,(_,_)) becomes ((A,(B,C)),(a,(b,c),d)). */
static const tv_layout *unzip(tv_audit *audit, const tv_layout *a, const tv_tuple *tiler)
{
    tv_ctx *cx = audit->cx;
    if (tiler->kind != TV_TUPLE_LIST)
        return tv_rank(a) == 2
                   ? a
                   : tv_audit_compile_error(audit,
                                            "a mode under '_' must have rank 2, a tile and "
                                            "its rest, but %s has rank %zu",
                                            tv_layout_text(cx, a), tv_rank(a));
    const tv_layout **tiles = tv_alloc_raw(cx, (tiler->count + a->count) * sizeof *tiles);
    if (!tiles)
        return NULL;
    const tv_layout **rests = tiles + tiler->count;
    memcpy(rests, a->modes, a->count * sizeof *rests);
    for (tv_path path = {audit->mode}; path.index < tiler->count; path.index++) {
        audit->mode = &path;
        const tv_layout *pair = unzip(audit, a->modes[path.index], tiler->items[path.index]);
        audit->mode = path.parent;
        if (!pair)
            return NULL;
        tiles[path.index] = pair->modes[0];
        rests[path.index] = pair->modes[1];
    }
    return TV_LAYOUT(cx, tv_layout_list(cx, tiles, tiler->count),
                     tv_layout_list(cx, rests, a->count));
}

/* Puts `a` at `out`, or its modes if it is to be opened and has several. */
static const tv_layout **splice(const tv_layout **out, const tv_layout *a, bool open)
{
    size_t count = open ? tv_rank(a) : 1;
    for (size_t i = 0; i < count; i++)
        *out++ = count == 1 ? a : a->modes[i];
    return out;
}

static const tv_layout *regroup(tv_audit *audit, const tv_layout *a, const tv_tuple *tiler,
                                tv_grouping grouping)
{
    tv_ctx *cx = audit->cx;
    if (!a || grouping == TV_LOGICAL)
        return a;
    const tv_layout *r = unzip(audit, a, tiler);
    if (r && grouping != TV_ZIPPED) {
        size_t capacity = tv_rank(r->modes[0]) + tv_rank(r->modes[1]) + 1;
        const tv_layout **modes = tv_alloc_raw(cx, capacity * sizeof *modes), **end = modes;
        if (modes)
            end = splice(splice(modes, r->modes[0], grouping == TV_FLAT), r->modes[1], true);
        r = tv_layout_list(cx, modes, (size_t)(end - modes));
    }
    r = tv_with_outer(cx, r, a->outer);
    TV_EXPLAIN(audit, "regrouped, %s becomes %s", tv_layout_text(cx, a), tv_layout_text(cx, r));
    return r;
}

static const tv_layout *by_mode(tv_audit *audit, const tv_operands *x)
{
    const tv_layout *inner = tv_inner(audit->cx, x->a);
    if (!inner || !tv_check_argument(audit->cx, x->t))
        return NULL;
    const tv_layout *r = walk(audit, x->apply, inner, x->t);
    r = x->a->outer ? tv_keep_swizzle(audit->cx, x->a, r) : r;
    return tv_audit_finish(audit, regroup(audit, r, x->t, x->grouping));
}

const tv_layout *tv_by_mode(tv_audit *audit, tv_tile_op *apply, tv_grouping grouping,
                            const tv_layout *a, const tv_tuple *tiler)
{
    return tv_run_operation(audit, by_mode, &(tv_operands){a, NULL, tiler, NULL, apply, grouping});
}

/* Whether `a` has a list with enough modes under each list of the tiler, and a list under the rest.
 */
static bool has_modes_for(const tv_layout *a, const tv_tuple *tiler)
{
    bool enough = a->depth && (tiler->kind != TV_TUPLE_LIST || tiler->count <= a->count);
    for (size_t i = 0; enough && tiler->kind == TV_TUPLE_LIST && i < tiler->count; i++)
        enough = has_modes_for(a->modes[i], tiler->items[i]);
    return enough;
}

const tv_layout *tv_tile_unzip(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    tv_audit audit = {cx, "tile_unzip"};
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, tiler))
        return NULL;
    if (!has_modes_for(a, tiler))
        return tv_audit_compile_error(&audit, "%s needs a pair of modes under each leaf of %s",
                                      tv_layout_text(cx, a), tv_tuple_text(cx, tiler));
    return regroup(&audit, a, tiler, TV_ZIPPED);
}
