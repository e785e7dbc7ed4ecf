/* Functions that move the parts of a tuple, and never look at a number. */
#include "algebra/operations/tuples.h"
#include "base/list.h"

typedef TV_LIST(const tv_tuple *) tuple_list;

static bool is_list(const tv_tuple *t)
{
    return t->kind == TV_TUPLE_LIST;
}

static bool ranks_match(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return false;
    if (!is_list(a) || !is_list(b) || a->count != b->count)
        tv_fail(cx, "the ranks of %s and %s must match", tv_tuple_text(cx, a),
                tv_tuple_text(cx, b));
    return !tv_failed(cx);
}

const tv_tuple *tv_pairwise(tv_ctx *cx, const tv_tuple *a, const tv_tuple *b, tv_tuple_op *each)
{
    const tv_tuple **items =
        ranks_match(cx, a, b) ? TV_ARRAY(cx, const tv_tuple *, a->count) : NULL;
    if (!items)
        return NULL;
    for (size_t i = 0; i < a->count; i++)
        items[i] = each(cx, a->items[i], b->items[i]);
    return tv_tuple_list(cx, items, a->count);
}

static void collect_parts(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *t, bool open,
                          tuple_list *out)
{
    if (!is_list(coordinate)) {
        if ((coordinate->kind == TV_TUPLE_UNDERSCORE) == open)
            TV_PUSH(cx, out, t);
    } else if (ranks_match(cx, coordinate, t)) {
        for (size_t i = 0; i < t->count; i++)
            collect_parts(cx, coordinate->items[i], t->items[i], open, out);
    }
}

static const tv_tuple *parts_under(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *t,
                                   bool open)
{
    if (!tv_check_argument(cx, coordinate) || !tv_check_argument(cx, t))
        return NULL;
    tuple_list parts = {0};
    collect_parts(cx, coordinate, t, open, &parts);
    return !is_list(coordinate) && parts.count ? t : tv_tuple_list(cx, parts.at, parts.count);
}

const tv_tuple *tv_tuple_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *t)
{
    return parts_under(cx, coordinate, t, true);
}

const tv_tuple *tv_tuple_dice(tv_ctx *cx, const tv_tuple *coordinate, const tv_tuple *t)
{
    return parts_under(cx, coordinate, t, false);
}

const tv_layout *tv_dice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    const tv_tuple *stride = tv_tuple_dice(cx, coordinate, tv_stride(cx, a));
    return tv_make_layout(cx, tv_tuple_dice(cx, coordinate, tv_shape(cx, a)), stride);
}

const tv_tuple *tv_tuple_zip(tv_ctx *cx, const tv_tuple *t)
{
    if (!tv_check_argument(cx, t) || !is_list(t))
        return t;
    if (!t->count || !is_list(t->items[0]))
        return TV_TUPLE(cx, t);
    for (size_t i = 1; i < t->count; i++)
        if (!ranks_match(cx, t->items[0], t->items[i]))
            return NULL;
    tuple_list columns = {0};
    for (size_t j = 0; j < t->items[0]->count; j++) {
        tuple_list column = {0};
        for (size_t i = 0; i < t->count; i++)
            TV_PUSH(cx, &column, t->items[i]->items[j]);
        const tv_tuple *whole = tv_tuple_list(cx, column.at, column.count);
        TV_PUSH(cx, &columns, whole);
    }
    return tv_tuple_list(cx, columns.at, columns.count);
}

static void collect_leaves(tv_ctx *cx, const tv_tuple *t, tuple_list *out)
{
    if (!is_list(t))
        TV_PUSH(cx, out, t);
    for (size_t i = 0; is_list(t) && i < t->count; i++)
        collect_leaves(cx, t->items[i], out);
}

const tv_tuple *tv_tuple_leaves(tv_ctx *cx, const tv_tuple *t)
{
    tuple_list leaves = {0};
    if (tv_check_argument(cx, t))
        collect_leaves(cx, t, &leaves);
    return tv_tuple_list(cx, leaves.at, leaves.count);
}

/* `profile` with `**next` for each leaf, where `*next` advances by `step` from leaf to leaf. */
static const tv_tuple *nest_like(tv_ctx *cx, const tv_tuple *profile, const tv_tuple *const **next,
                                 size_t step)
{
    if (!is_list(profile)) {
        const tv_tuple *leaf = **next;
        *next += step;
        return leaf;
    }
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, profile->count);
    for (size_t i = 0; items && i < profile->count; i++)
        items[i] = nest_like(cx, profile->items[i], next, step);
    return tv_tuple_list(cx, items, profile->count);
}

const tv_tuple *tv_tuple_unflatten(tv_ctx *cx, const tv_tuple *flat, const tv_tuple *profile)
{
    const tv_tuple *leaves = tv_tuple_leaves(cx, profile);
    if (!tv_check_argument(cx, flat) || !leaves)
        return NULL;
    if (tv_tuple_rank(flat) != leaves->count)
        return tv_fail(cx, "%s has rank %zu, but the profile %s has %zu leaves",
                       tv_tuple_text(cx, flat), tv_tuple_rank(flat), tv_tuple_text(cx, profile),
                       leaves->count);
    const tv_tuple *const *next = is_list(flat) ? flat->items : &flat;
    return nest_like(cx, profile, &next, 1);
}

const tv_tuple *tv_repeat_like(tv_ctx *cx, const tv_tuple *profile, const tv_tuple *leaf)
{
    const tv_tuple *const *next = &leaf;
    return tv_check_argument(cx, profile) ? nest_like(cx, profile, &next, 0) : NULL;
}

bool tv_weakly_congruent(const tv_tuple *a, const tv_tuple *b)
{
    if (!a || !b || !is_list(a))
        return a && b;
    if (!is_list(b) || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!tv_weakly_congruent(a->items[i], b->items[i]))
            return false;
    return true;
}

bool tv_congruent(const tv_tuple *a, const tv_tuple *b)
{
    return tv_weakly_congruent(a, b) && tv_weakly_congruent(b, a);
}
