/* Cutting a tensor: views, slices and offsets.
 *
 * Offsets do not show whether a tile overhangs its matrix, because a column past the edge has the
 * address of the next row. So each cut is made twice, as a kernel makes it for its predicates: on
 * the tensor, and on the coordinates of the tensor that the first cut started from. */
#include "algebra/operations/slice.h"
#include "algebra/tensors/operations.h"
#include "base/list.h"

typedef struct {
    tv_offset_layout (*apply)(tv_ctx *cx, const tv_layout *a, const void *data);
    const void *data;
} cut;

/* The bare result of a cut, with nothing of the tensor that it was cut from. */
static const tv_tensor *advanced(tv_ctx *cx, const tv_tensor *t, tv_offset_layout result)
{
    tv_tensor pointer = *t;
    pointer.extent = NULL;
    pointer.whole = pointer.coordinates = pointer.partitioned = NULL;
    pointer.offset = tv_int_add(cx, t->offset, result.offset);
    return tv_make_tensor(cx, &pointer, result.layout);
}

static const tv_tensor *cut_from(tv_ctx *cx, const tv_tensor *t, const tv_tensor *whole,
                                 const tv_tensor *coordinates)
{
    if (!t)
        return NULL;
    tv_tensor r = *t;
    r.whole = whole;
    r.coordinates = coordinates;
    return tv_duplicate(cx, &r, sizeof r);
}

/* --- Coordinates --- */

static const tv_layout *next_step(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    tv_int *step = data, stride = *step;
    *step = tv_int_mul(cx, stride, leaf->leaf.shape);
    return tv_leaf(cx, leaf->leaf.shape, stride);
}

/* The tensor of this shape whose values are the index in each mode. */
static const tv_tensor *mode_indices(tv_ctx *cx, const tv_layout *a)
{
    size_t rank = tv_rank(a);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    tv_int *origin = TV_ARRAY(cx, tv_int, rank);
    if (!modes || !origin)
        return NULL;
    for (size_t i = 0; i < rank; i++) {
        tv_int step = tv_int_basis(cx, tv_int_of(1), i);
        modes[i] = tv_map_leaves(cx, tv_mode_at(cx, tv_inner(cx, a), i), next_step, &step);
    }
    tv_tensor pointer = {.space = TV_COORDINATES, .offset = tv_int_coordinate(cx, origin, rank)};
    return tv_make_tensor(cx, &pointer, a->depth ? tv_layout_list(cx, modes, rank) : modes[0]);
}

/* Whether `b` has the modes of `a`, each with the same size, and may only split its leaves. */
static bool refines(tv_ctx *cx, const tv_layout *b, const tv_layout *a)
{
    if (!a->depth)
        return tv_int_alike(a->leaf.shape, tv_size(cx, b));
    if (!b->depth || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!refines(cx, b->modes[i], a->modes[i]))
            return false;
    return true;
}

/* Strides decide what an operation merges, so the coordinates may come out in another shape than
 * the tensor. A later operation treats both alike only if their shape refines the tensor's. */
static const tv_layout *shaped_like(tv_ctx *cx, const tv_layout *coordinates, const tv_layout *a)
{
    if (!coordinates || !tv_int_alike(tv_size(cx, coordinates), tv_size(cx, a)))
        return NULL;
    if (!refines(cx, coordinates, a))
        coordinates = tv_with_shape(cx, coordinates, tv_shape(cx, a));
    return coordinates && !a->depth && coordinates->depth ? TV_LAYOUT(cx, coordinates)
                                                          : coordinates;
}

/* The user did not ask for these operations, so they explain nothing and report nothing. */
typedef struct {
    tv_text *explanation;
    size_t warnings;
    bool as_cute;
} attempt;

static attempt begin_attempt(tv_ctx *cx)
{
    attempt before = {cx->explanation, cx->warning_count, cx->as_cute};
    cx->explanation = NULL;
    cx->as_cute = false;
    return before;
}

/* Whether it went through with no error and no warning. */
static bool end_attempt(tv_ctx *cx, attempt before)
{
    bool clean = !tv_failed(cx) && cx->warning_count == before.warnings;
    tv_keep_warnings(cx, before.warnings);
    cx->explanation = before.explanation;
    cx->as_cute = before.as_cute;
    return tv_recover(cx) && clean;
}

/* The coordinates after the cut that gave the layout `like`; NULL if that cannot be done. */
static const tv_tensor *follow(tv_ctx *cx, const tv_tensor *coordinates, cut how,
                               const tv_layout *like)
{
    if (!coordinates || tv_failed(cx))
        return NULL;
    attempt before = begin_attempt(cx);
    tv_offset_layout result = how.apply(cx, coordinates->layout, how.data);
    result.layout = shaped_like(cx, result.layout, like);
    const tv_tensor *r = advanced(cx, coordinates, result);
    return end_attempt(cx, before) && !r->layout->outer ? r : NULL;
}

/* Whether 0 <= index < limit along one mode, for each element. */
static bool stays_below(tv_ctx *cx, const tv_tensor *coordinates, size_t mode, tv_int limit)
{
    tv_int least = coordinates->offset.detail->parts[mode], greatest = least;
    tv_modes leaves = tv_leaves(cx, coordinates->layout);
    TV_EACH (const tv_mode, leaf, leaves) {
        if (tv_int_form_of(leaf->stride) != TV_FORM_BASIS || leaf->stride.detail->mode != mode)
            continue;
        tv_int span = tv_mode_span(cx, (tv_mode){leaf->shape, tv_basis_value(leaf->stride)});
        tv_int *bound = tv_int_sign(span) < 0 ? &least : &greatest;
        *bound = tv_int_add(cx, *bound, span);
    }
    return tv_int_is_known(least) && tv_int_sign(least) >= 0 && tv_int_lt(greatest, limit);
}

bool tv_lies_in_whole(tv_ctx *cx, const tv_tensor *t)
{
    if (!t->whole || !t->coordinates)
        return !t->whole;
    const tv_tuple *extent = t->whole->extent;
    for (size_t i = 0; i < tv_rank(t->whole->layout); i++) {
        tv_int limit = tv_mode_size(cx, t->whole->layout, i);
        const tv_tuple *guard = i < tv_tuple_rank(extent) ? tv_tuple_at(cx, extent, i) : NULL;
        if (guard && guard->kind == TV_TUPLE_INT)
            limit = tv_int_min(limit, guard->value);
        if (!stays_below(cx, t->coordinates, i, limit))
            return false;
    }
    return true;
}

/* --- Cuts --- */

/* `r`, which is `t` after a cut, with its place in `t` itself. An operation may cross modes that
 * are contiguous in memory, and then only the index in all of them together follows it. */
static const tv_tensor *place_in(tv_ctx *cx, const tv_tensor *r, const tv_tensor *t, cut how)
{
    const tv_tensor *whole = cut_from(cx, t, NULL, NULL);
    const tv_tensor *coordinates = follow(cx, mode_indices(cx, t->layout), how, r->layout);
    if (coordinates || t->extent || tv_failed(cx))
        return cut_from(cx, r, whole, coordinates);
    const tv_layout *one_mode =
        tv_with_outer(cx, TV_LAYOUT(cx, tv_inner(cx, t->layout)), t->layout->outer);
    const tv_tensor *indices = one_mode ? mode_indices(cx, one_mode) : NULL;
    if (indices)
        indices = tv_make_tensor(cx, indices, tv_mode_at(cx, indices->layout, 0));
    coordinates = follow(cx, indices, how, r->layout);
    return cut_from(cx, r, coordinates ? tv_make_tensor(cx, whole, one_mode) : whole, coordinates);
}

static const tv_tensor *cut_tensor(tv_ctx *cx, const tv_tensor *t, cut how)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    const tv_tensor *r = advanced(cx, t, how.apply(cx, t->layout, how.data));
    if (!r || tv_rank(t->layout) > TV_MAX_BASIS_MODES || !t->layout->leaves)
        return cut_from(cx, r, t->whole ? t->whole : t, NULL);
    const tv_tensor *coordinates = t->extent ? NULL : follow(cx, t->coordinates, how, r->layout);
    if (coordinates || !tv_lies_in_whole(cx, t))
        return cut_from(cx, r, t->whole, coordinates);
    return place_in(cx, r, t, how);
}

const tv_tensor *tv_tensor_with_layout(tv_ctx *cx, const tv_tensor *t, const tv_layout *a)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    const tv_tensor *r = advanced(cx, t, (tv_offset_layout){a});
    if (!tv_lies_in_whole(cx, t))
        return cut_from(cx, r, t->whole, NULL);
    return t->extent ? cut_from(cx, r, cut_from(cx, t, NULL, NULL), NULL) : r;
}

typedef struct {
    tv_layout_op *operation;
    const void *data;
} view;

static tv_offset_layout viewed(tv_ctx *cx, const tv_layout *a, const void *data)
{
    const view *v = data;
    return (tv_offset_layout){v->operation(cx, a, v->data)};
}

/* `r`, which was cut from the share `t`, as that share at this slice. */
static const tv_tensor *as_share(tv_ctx *cx, const tv_tensor *r, const tv_tensor *t,
                                 const tv_tuple *slice)
{
    tv_tensor share = *r;
    share.partitioned = t->partitioned;
    share.slice = slice;
    return tv_duplicate(cx, &share, sizeof share);
}

/* Whether `b` is `a` with some of its first modes nested as one. */
static bool groups_first_modes(tv_ctx *cx, const tv_layout *b, const tv_layout *a)
{
    if (!a->depth || tv_rank(b) >= tv_rank(a))
        return false;
    const tv_layout *grouped = tv_group(cx, 0, tv_rank(a) - tv_rank(b) + 1, a);
    return tv_recover(cx) && tv_layout_equal(b, grouped);
}

const tv_tensor *tv_tensor_view(tv_ctx *cx, const tv_tensor *t, tv_layout_op *operation,
                                const void *data)
{
    const tv_tensor *r = cut_tensor(cx, t, (cut){viewed, &(view){operation, data}});
    return r && t->partitioned && groups_first_modes(cx, r->layout, t->layout)
               ? as_share(cx, r, t, t->slice)
               : r;
}

static tv_offset_layout sliced(tv_ctx *cx, const tv_layout *a, const void *coordinate)
{
    return tv_slice_and_offset(cx, coordinate, a);
}

/* The one slice of the share as it was made that equals all of `t`'s groupings and slices, and then
 * this one. NULL, with no error, if there is none that keeps or fixes each mode as a whole. */
static const tv_tuple *combined_slice(tv_ctx *cx, const tv_tensor *t, const tv_tuple *next)
{
    size_t made = tv_rank(t->partitioned->layout) + (t->tiled_copy != NULL), kept = 0;
    if (!t->slice && tv_rank(t->layout) == made)
        return next;
    const tv_tuple *first = t->slice ? t->slice : tv_underscores(cx, NULL, made);
    if (!first || first->kind != TV_TUPLE_LIST || next->kind != TV_TUPLE_LIST || !next->count ||
        next->count != tv_rank(t->layout) || next->items[0]->kind != TV_TUPLE_UNDERSCORE)
        return NULL;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, first->count);
    for (size_t i = first->count; items && i-- > 0;) { /* from the last, which is not grouped */
        items[i] = first->items[i];
        if (items[i]->kind == TV_TUPLE_UNDERSCORE && ++kept < next->count)
            items[i] = next->items[next->count - kept];
        else if (items[i]->kind == TV_TUPLE_LIST && tv_tuple_has(items[i], TV_TUPLE_UNDERSCORE))
            return NULL;
    }
    return tv_tuple_list(cx, items, first->count);
}

const tv_tensor *tv_tensor_slice(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate)
{
    const tv_tensor *r = cut_tensor(cx, t, (cut){sliced, coordinate});
    const tv_tuple *slice = r && t->partitioned ? combined_slice(cx, t, coordinate) : NULL;
    return slice ? as_share(cx, r, t, slice) : r;
}

/* A layout's swizzle must see the move, so there it joins the layout's own offset. */
static tv_offset_layout moved(tv_ctx *cx, const tv_layout *a, const void *coordinate)
{
    tv_int offset = tv_tuple_number(cx, tv_crd2idx(cx, coordinate, tv_inner(cx, a)));
    if (!a->outer)
        return (tv_offset_layout){a, offset};
    tv_outer outer = *a->outer;
    outer.offset = tv_int_add(cx, outer.offset, offset);
    outer.runtime_bits = outer.runtime_bits ? UINT32_MAX : 0; /* the sum is a plain integer */
    return (tv_offset_layout){tv_with_outer(cx, a, tv_duplicate(cx, &outer, sizeof outer))};
}

const tv_tensor *tv_domain_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_tensor *t)
{
    return cut_tensor(cx, t, (cut){moved, coordinate});
}

const tv_tensor *tv_thread_share(tv_ctx *cx, const tv_tensor *all, const tv_tuple *coordinate,
                                 const tv_layout *threads, const tv_tuple *projection,
                                 int64_t thread)
{
    const tv_tensor *slice = tv_tensor_slice(cx, all, coordinate);
    if (!slice)
        return NULL;
    tv_tensor share = *slice;
    attempt before = begin_attempt(cx);
    bool is_linear = !all->layout->outer && thread != TV_ANY_THREAD;
    const tv_layout *order = is_linear ? tv_thread_order(cx, threads, projection) : NULL;
    const tv_layout *offsets =
        order ? tv_composition(cx, tv_mode_at(cx, all->layout, 0), order) : NULL;
    share.threads = end_attempt(cx, before) ? offsets : NULL;
    share.thread = thread;
    return tv_duplicate(cx, &share, sizeof share);
}
