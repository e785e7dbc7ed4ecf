/* Tensors as pictures. One that was cut from another is marked on that other. */
#include "cli/views/picture.h"

#include "base/arithmetic.h"
#include "cli/views/drawn_tensor.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each mode is drawn whole, or not at all yet if its size is unknown. */
static tv_drawn_tensor *map_of(tv_ctx *cx, const tv_tensor *t)
{
    size_t rank = tv_rank(t->layout);
    tv_drawn_mode *modes = TV_ARRAY(cx, tv_drawn_mode, rank + 1);
    for (size_t i = 0; modes && i < rank; i++) {
        tv_int size = tv_mode_size(cx, tv_inner(cx, t->layout), i);
        bool known = tv_int_is_known(size);
        modes[i].drawn = known ? tv_int_word(cx, size, "the number of rows or columns") : 0;
        modes[i].size = known ? modes[i].drawn : INT64_MAX;
        modes[i].extent = INT64_MAX;
        if (i < tv_tuple_rank(t->extent))
            tv_tuple_get_int64(tv_tuple_at(cx, t->extent, i), &modes[i].extent);
    }
    if (!rank)
        return tv_fail(cx, "a tensor with no modes cannot be drawn");
    return TV_MAKE(cx, tv_drawn_tensor, t, modes, rank, .thread = TV_NONE);
}

/* For each element of the part, its index in each mode of the whole. NULL, with no error, if one of
 * them is negative or is not known. */
static int64_t *indices_of(tv_ctx *cx, const tv_tensor *coordinates, size_t count, size_t rank)
{
    int64_t *indices = TV_ARRAY(cx, int64_t, count * rank);
    bool known = indices;
    for (size_t i = 0; known && i < count; i++) {
        tv_mark mark = tv_ctx_mark(cx);
        const tv_tuple *at = tv_tensor_at(cx, coordinates, tv_tuple_int64(cx, (int64_t)i));
        for (size_t k = 0; known && k < rank && k < tv_tuple_rank(at); k++) {
            int64_t *index = &indices[i * rank + k];
            known = tv_tuple_get_int64(tv_tuple_at(cx, at, k), index) && *index >= 0 &&
                    *index < INT64_MAX;
        }
        tv_ctx_rewind(cx, mark);
    }
    return known && !tv_failed(cx) ? indices : NULL;
}

static int64_t column_count(tv_ctx *cx, const tv_drawn_tensor *map)
{
    tv_int columns = tv_int_of(1);
    for (size_t i = map->rank > 1; i < map->rank; i++)
        columns = tv_int_mul(cx, columns, tv_int_of(map->modes[i].drawn));
    return tv_int_word(cx, columns, "the number of rows or columns");
}

static int compare_elements(const void *left, const void *right)
{
    const tv_part_element *a = left, *b = right;
    return a->row != b->row         ? (a->row > b->row) - (a->row < b->row)
           : a->column != b->column ? (a->column > b->column) - (a->column < b->column)
                                    : (a->index > b->index) - (a->index < b->index);
}

static void mark_part(tv_ctx *cx, tv_drawn_tensor *map, const int64_t *indices, size_t count)
{
    size_t rank = map->rank;
    for (size_t i = 0; i < count * rank; i++)
        map->modes[i % rank].drawn = tv_max(map->modes[i % rank].drawn, indices[i] + 1);
    column_count(cx, map); /* it fails if a column's number would not fit */
    map->part = TV_ARRAY(cx, tv_part_element, count);
    if (!map->part)
        return;
    for (size_t i = 0; i < count; i++, indices += rank) {
        int64_t column = 0;
        for (size_t k = rank; k-- > (rank > 1);)
            column = column * map->modes[k].drawn + indices[k];
        map->part[i] = (tv_part_element){rank > 1 ? indices[0] : 0, column, (int64_t)i};
    }
    map->count = count;
    qsort(map->part, count, sizeof *map->part, compare_elements);
}

typedef struct {
    int64_t outside, guarded;
} edge_counts;

static edge_counts count_edges(const tv_drawn_tensor *map, const int64_t *indices, size_t count)
{
    edge_counts counts = {0};
    for (size_t i = 0; i < count; i++, indices += map->rank) {
        bool outside = false, guarded = false;
        for (size_t k = 0; k < map->rank; k++) {
            outside |= indices[k] >= map->modes[k].size;
            guarded |= indices[k] >= map->modes[k].extent;
        }
        counts.guarded += guarded;
        counts.outside += outside && !guarded;
    }
    return counts;
}

static const char *describe_part(tv_ctx *cx, const tv_drawn_tensor *map, edge_counts edges)
{
    tv_text out = {.cx = cx};
    if (map->thread != TV_NONE)
        tv_printf(&out, "thread %" PRId64 "'s ", map->thread);
    tv_printf(&out, "%zu element%s of ", map->count, tv_plural((int64_t)map->count));
    tv_put_tensor(&out, map->tensor);
    if (edges.outside)
        tv_printf(&out, "; %" PRId64 " out of bounds", edges.outside);
    if (edges.guarded)
        tv_printf(&out, "; %" PRId64 " guarded off", edges.guarded);
    return tv_string(&out);
}

/* The map of the whole with `part` marked, or NULL if the part is better drawn by itself: one that
 * is only another view of all the whole, or whose place in it cannot be drawn. */
static tv_drawn_tensor *map_of_part(tv_ctx *cx, tv_picture *picture, const tv_tensor *part)
{
    tv_int size = tv_size(cx, part->layout);
    bool as_large = part->whole && tv_int_alike(size, tv_size(cx, part->whole->layout));
    bool listed =
        part->coordinates && tv_int_is_known(size) && !tv_int_lt(tv_int_of(TV_MAX_LISTED), size);
    tv_drawn_tensor *map = part->whole && (listed || !as_large) ? map_of(cx, part->whole) : NULL;
    if (!map)
        return NULL;
    size_t count = (size_t)size.word;
    const int64_t *indices = listed ? indices_of(cx, part->coordinates, count, map->rank) : NULL;
    if (!indices) {
        TV_PUSH(cx, &picture->notes,
                "This is drawn by itself: its place in the tensor that it was cut from is not "
                "known, or it is too large to mark.");
        return NULL;
    }
    edge_counts edges = count_edges(map, indices, count);
    if (as_large && !part->threads && !edges.outside && !edges.guarded)
        return NULL;
    map->thread = part->threads ? part->thread : TV_NONE;
    mark_part(cx, map, indices, count);
    picture->subtitle = describe_part(cx, map, edges);
    return map;
}

static int run_bits_of(tv_ctx *cx, const tv_tensor *t)
{
    if (t->swizzle.bits)
        return tv_swizzle_in_elements(cx, t->swizzle, t->element.bits).base;
    return t->layout->outer ? t->layout->outer->swizzle.base : 0;
}

void tv_note_folding(tv_ctx *cx, tv_picture *picture, size_t rank)
{
    if (picture && rank > 2)
        TV_PUSH(
            cx, &picture->notes,
            tv_format(cx, "Modes 1 to %zu are folded into the columns, mode 1 fastest.", rank - 1));
}

tv_picture *tv_picture_of_tensor(tv_ctx *cx, const tv_tensor *t, const char *title, int bits)
{
    tv_picture *picture = t ? TV_MAKE(cx, tv_picture, .title = title) : NULL;
    tv_drawn_tensor *map = picture ? map_of_part(cx, picture, t) : NULL;
    map = map || !picture ? map : map_of(cx, t);
    if (!map || tv_failed(cx))
        return NULL;
    for (size_t i = 0; i < map->rank; i++) {
        if (!map->modes[i].drawn)
            return tv_fail(cx, "the size of mode %zu is unknown; write a number for its '?'", i);
        if (map->modes[i].size == INT64_MAX)
            TV_PUSH(cx, &picture->notes,
                    tv_format(cx, "The size of mode %zu is unknown, so its edge is not drawn.", i));
    }
    const tv_tensor *drawn = map->tensor;
    tv_add_grid(cx, picture,
                TV_MAKE(cx, tv_grid, .name = "layout", .title = "", .space = drawn->space,
                        .bits = bits ? bits : (int)drawn->element.bits,
                        .rows = map->rank > 1 ? map->modes[0].drawn : 1,
                        .columns = column_count(cx, map), .numbers = drawn->layout, .map = map,
                        .run_bits = run_bits_of(cx, drawn)));
    tv_note_folding(cx, picture, map->rank);
    return picture;
}
