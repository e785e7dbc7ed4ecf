/* The instructions that CuTe issues for a TMA copy. It partitions the tile of get_tma_tensor and
 * the buffer alike, and each instruction gets the first element of its share of both:
 *
 *     coordinates = basis(origin + tile(first of the CTA) + tile(first of the box))
 *     address     =                buffer(first of the CTA) + buffer(first of the box)
 *
 * The address is the raw pointer's, to which no swizzle has been applied. */
#include "algebra/evaluate.h"
#include "base/map.h"
#include "traits/tma/copy.h"

#include <inttypes.h>

enum { MAX_BOXES = 1 << 16, MAX_STAGES = 256 };

/* --- The tile and the stages --- */

typedef struct {
    const tv_layout *tile;   /* index -> coordinate of the global tensor */
    const tv_layout *buffer; /* index -> offset in one stage, with no swizzle */
    const tv_layout *stages; /* stage -> offset */
} arrangement;

static const tv_layout *modes_between(tv_ctx *cx, const tv_layout *a, size_t begin, size_t end)
{
    if (!a)
        return NULL;
    if (!a->depth || begin == end)
        return begin == end ? tv_leaf64(cx, 1, 0) : TV_LAYOUT(cx, a);
    return tv_layout_list(cx, a->modes + begin, end - begin);
}

static arrangement split_at(tv_ctx *cx, const tv_layout *tile, const tv_layout *buffer, size_t rank)
{
    return (arrangement){tile, modes_between(cx, buffer, 0, rank),
                         modes_between(cx, buffer, rank, tv_rank(buffer))};
}

static const tv_tuple *mode_sizes(tv_ctx *cx, const tv_layout *a)
{
    return tv_product_each(cx, tv_shape(cx, modes_between(cx, a, 0, tv_rank(a))));
}

/* Whether the first modes of the buffer are each a whole number of the tile's. */
static bool holds_whole_tiles(tv_ctx *cx, const tv_layout *buffer, const tv_layout *tile)
{
    bool holds = tv_rank(buffer) >= tv_rank(tile);
    for (size_t i = 0; holds && i < tv_rank(tile); i++)
        holds = tv_int_divides(cx, tv_mode_size(cx, tile, i), tv_mode_size(cx, buffer, i));
    return holds;
}

/* The block of the global tensor that has these sizes in its first modes. */
static const tv_layout *block_of(tv_ctx *cx, const tv_tma_atom *tma, const tv_tuple *sizes)
{
    const tv_layout *global = tv_layout_static(cx, tma->global->layout);
    const tv_layout *identity = tv_make_identity_layout(cx, tv_shape(cx, global));
    return identity && !identity->depth
               ? TV_LAYOUT(cx, tv_composition_by(cx, identity, tv_tuple_at(cx, sizes, 0)))
               : tv_composition_by(cx, identity, sizes);
}

/* A buffer of several tiles takes a block of the global tensor that is as large. */
static const tv_layout *tile_for(tv_ctx *cx, const tv_tma_atom *tma, const tv_layout *tile,
                                 const tv_layout *buffer)
{
    if (tv_int_eq(tv_size(cx, buffer), tv_size(cx, tile)))
        return tile;
    const tv_layout *block = tv_rank(tile) <= tv_rank(tma->global->layout)
                                 ? block_of(cx, tma, mode_sizes(cx, tile))
                                 : NULL;
    if (!block || !tv_layout_equal(tv_coalesce(cx, block), tv_coalesce(cx, tile)))
        return tv_fail(cx, "a buffer of several tiles needs a tile that is a plain block of the "
                           "tensor; give the buffer of one tile");
    return block_of(cx, tma, mode_sizes(cx, buffer));
}

/* tma_partition wants the tile's modes grouped as one, and compares only its size. */
static arrangement arrange(tv_ctx *cx, const tv_tma_copy *copy)
{
    const tv_layout *tile = tv_layout_static(cx, copy->atom->tma->cta_tile);
    const tv_layout *buffer = tv_layout_static(cx, tv_inner(cx, copy->buffer));
    if (tv_failed(cx))
        return (arrangement){0};
    size_t rank = tv_rank(tile);
    bool grouped = tv_tuple_equal(mode_sizes(cx, tv_mode_at(cx, buffer, 0)), mode_sizes(cx, tile));
    if (!grouped && holds_whole_tiles(cx, buffer, tile)) {
        arrangement a = split_at(cx, tile, buffer, rank);
        a.tile = tile_for(cx, copy->atom->tma, tile, a.buffer);
        return a;
    }
    for (size_t i = 1; i <= tv_rank(buffer) && (grouped || !copy->tiled) && !tv_failed(cx); i++)
        if (tv_int_eq(tv_size(cx, modes_between(cx, buffer, 0, i)), tv_size(cx, tile)))
            return split_at(cx, tile, buffer, i);
    tv_fail(cx, "the buffer's shape, %s, is not a whole number of the copy's tiles of %s",
            tv_tuple_text(cx, mode_sizes(cx, buffer)), tv_tuple_text(cx, mode_sizes(cx, tile)));
    return (arrangement){0};
}

const tv_layout *tv_tma_copied_tile(tv_ctx *cx, const tv_tma_copy *copy)
{
    return arrange(cx, copy).tile;
}

static bool has_overlap(tv_ctx *cx, const tv_layout *a)
{
    return tv_is_injective(cx, tv_filter(cx, a)).verdict == TV_REFUTED;
}

/* --- The partition --- */

/* Indices in the tile: of each CTA's first element, and of each box's from there. */
typedef struct {
    TV_LIST(int64_t) ctas;
    const tv_layout *values; /* a CTA's elements in order, as if it had whole boxes */
} shares;

static void add_cta(tv_ctx *cx, shares *s, int64_t first)
{
    for (size_t i = 0; i < s->ctas.count; i++)
        if (s->ctas.at[i] == first) /* it belongs to another multicast, which is like this one */
            return;
    TV_PUSH(cx, &s->ctas, first);
}

static shares shares_of_tiled_copy(tv_ctx *cx, const tv_tma_copy *copy, const arrangement *a)
{
    const tv_layout *indices = tv_compact(cx, mode_sizes(cx, a->tile));
    const tv_layout *all = tv_partition_tv(cx, copy->tiled, TV_SOURCE, indices);
    shares s = {.values = tv_mode_at(cx, all, 1)};
    tv_table firsts = tv_tabulate(cx, tv_mode_at(cx, all, 0));
    for (size_t i = 0; i < firsts.count && s.ctas.count <= TV_TMA_MAX_CTAS; i++)
        add_cta(cx, &s, firsts.at[i]);
    return s;
}

static shares shares_of_atom(tv_ctx *cx, const tv_tma_copy *copy, const arrangement *a)
{
    const tv_tensor *shared = tv_tensor_in(cx, TV_SHARED, TV_LAYOUT(cx, a->buffer));
    const tv_tensor *indices = tv_tensor_in(
        cx, TV_ANY_SPACE, TV_LAYOUT(cx, tv_compact(cx, tv_layout_size(cx, a->buffer))));
    int64_t ctas = copy->atom->tma->multicast;
    shares s = {0};
    for (int64_t cta = 0; cta < ctas && !tv_failed(cx); cta++) {
        const tv_tensor *share =
            tv_tma_partition(cx, copy->atom, tv_int_of(cta), ctas, shared, indices);
        if (!share)
            break;
        s.values = tv_layout_static(cx, share->layout);
        add_cta(cx, &s, share->offset.word);
    }
    return s;
}

static tv_int sum_at(tv_ctx *cx, const tv_layout *a, tv_int first, tv_int second)
{
    return tv_int_add(cx, tv_at(cx, a, first), tv_at(cx, a, second));
}

/* `coordinate` times a scale, which is a fraction if the descriptor has wider elements. */
static tv_int scaled(tv_ctx *cx, tv_int coordinate, tv_int scale)
{
    if (tv_int_form_of(scale) != TV_FORM_FRACTION)
        return tv_int_mul(cx, coordinate, scale);
    return tv_int_div(cx, tv_int_mul(cx, coordinate, scale.detail->parts[0]),
                      scale.detail->parts[1]);
}

typedef struct {
    const tv_tma_tile *tile;
    tv_modes basis; /* by leaf of the global tensor */
    const tv_layout *buffer;
    tv_int base; /* of the stage, in elements */
    int bits;
} addressing;

static tv_tma_box box_at(tv_ctx *cx, const addressing *a, tv_int cta_first, tv_int box_first)
{
    tv_int at[TV_TMA_MAX_PARSED_RANK] = {0};
    for (size_t i = 0; i < a->basis.count; i++) {
        tv_int stride = a->basis.at[i].stride;
        size_t d = tv_int_form_of(stride) == TV_FORM_BASIS ? stride.detail->mode : 0;
        tv_int within = sum_at(cx, a->tile->along[i], cta_first, box_first);
        tv_int coordinate = tv_int_add(cx, a->tile->origin[i], within);
        at[d] = tv_int_add(cx, at[d], scaled(cx, coordinate, tv_basis_value(stride)));
    }
    tv_int offset = tv_int_add(cx, a->base, sum_at(cx, a->buffer, cta_first, box_first));
    tv_int bytes = tv_int_div(cx, tv_int_mul(cx, offset, tv_int_of(a->bits)), tv_int_of(8));
    tv_tma_box box = {.start = tv_int_word(cx, bytes, "an address in the buffer")};
    for (size_t d = 0; d < TV_COUNT(at); d++)
        box.at[d] = tv_int_word(cx, at[d], "a coordinate of the box");
    return box;
}

/* CuTe's copy() does not repeat an instruction along a mode that its destination broadcasts. */
static void add_boxes(tv_ctx *cx, const tv_tma_copy *copy, const addressing *a, const shares *s,
                      tv_tma_boxes *boxes)
{
    int64_t values = copy->atom->tma->instruction_bits / a->bits;
    int64_t count = tv_size(cx, s->values).word / values, kept = 0;
    if (count > MAX_BOXES)
        tv_exceed(cx, "the copy has %" PRId64 " boxes, past the limit of %d", count, MAX_BOXES);
    tv_tma_box *all = TV_ARRAY(cx, tv_tma_box, (size_t)(count * boxes->ctas));
    tv_int *firsts = TV_ARRAY(cx, tv_int, (size_t)count);
    tv_map seen = {0};
    for (int64_t k = 0; k < count && !tv_failed(cx); k++) {
        firsts[kept] = tv_at(cx, s->values, tv_int_of(k * values));
        all[kept] = box_at(cx, a, tv_int_of(s->ctas.at[0]), firsts[kept]);
        const char *key = (const char *)&all[kept];
        if (!tv_map_get(&seen, key, sizeof *all))
            tv_map_put(cx, &seen, key, sizeof *all, &all[kept++]);
    }
    for (int64_t i = kept; i < kept * boxes->ctas && !tv_failed(cx); i++)
        all[i] = box_at(cx, a, tv_int_of(s->ctas.at[i / kept]), firsts[i % kept]);
    boxes->count = kept;
    boxes->at = all;
}

/* --- One case --- */

static void choose_case(tv_ctx *cx, const tv_tma_copy *copy, const arrangement *a, tv_tma_case *c)
{
    int pair = tv_tma_peers(cx, copy);
    bool every = copy->stage == TV_EVERY_STAGE;
    c->stages = tv_int_word(cx, tv_size(cx, a->stages), "the number of stages");
    if (copy->stage >= c->stages)
        tv_fail(cx, "stage=%" PRId64 ", but the buffer has %" PRId64 " stage%s", copy->stage,
                c->stages, tv_plural(c->stages));
    if (every && c->stages > MAX_STAGES)
        tv_exceed(cx,
                  "the buffer has %" PRId64 " stages, past the limit of %d; give stage=", c->stages,
                  MAX_STAGES);
    c->cases = every && !tv_failed(cx) ? c->stages * pair : pair;
    c->stage = every ? copy->case_index / pair : copy->stage;
    c->peer = (int)(copy->case_index % pair);
    c->stages_overlap = c->stages > 1 && !copy->case_index &&
                        has_overlap(cx, TV_LAYOUT(cx, a->buffer, a->stages)) &&
                        !has_overlap(cx, a->buffer);
}

static bool is_identity_on(tv_ctx *cx, const tv_layout *order, const tv_layout *a)
{
    const tv_layout *merged = tv_coalesce(cx, order);
    return merged && !merged->depth && tv_tuple_equal(mode_sizes(cx, order), mode_sizes(cx, a));
}

/* Both sides take the global tensor's modes, such as (m,k), where the tile has an MMA's. */
static void take_modes_of_tensor(tv_ctx *cx, arrangement *a, tv_tma_tile *tile,
                                 const tv_tma_copy *copy, int peer)
{
    if (tv_failed(cx))
        return;
    size_t warnings = cx->warning_count;
    const tv_layout *order = tv_tile_order(cx, tile);
    bool needed = order && !is_identity_on(cx, order, a->buffer);
    const tv_layout *buffer = needed ? tv_composition(cx, a->buffer, order) : NULL;
    const tv_layout *layout = needed ? tv_composition(cx, a->tile, order) : NULL;
    bool lawful = !tv_take_compile_error(cx) && cx->warning_count == warnings;
    tv_keep_warnings(cx, warnings);
    if (!needed || !lawful)
        return;
    a->buffer = buffer;
    *tile = tv_place_tile(cx, copy, layout, peer);
}

static tv_tma_boxes boxes_of(const tv_tma_atom *tma, const shares *s)
{
    const tv_tma_op *op = tma->op;
    tv_tma_boxes boxes = {*tma->descriptor, tv_tma_reduction_named(op->reduction), op->multicast,
                          op->pair > 1, 1};
    boxes.descriptor.store = tv_tma_writes_global(op);
    /* Without a multicast, a CTA's buffer gets only the share that it loads itself. A pair may
     * hold a tile between its two buffers. */
    if (op->multicast || boxes.descriptor.store || tma->multicast == op->pair)
        boxes.ctas = (int64_t)s->ctas.count;
    return boxes;
}

tv_tma_case tv_partition_tma_copy(tv_ctx *cx, const tv_tma_copy *copy)
{
    const tv_tma_atom *tma = copy->atom->tma;
    arrangement a = arrange(cx, copy);
    if (!tv_failed(cx))
        tv_plan_fits(cx, tv_size(cx, a.buffer));
    shares s = tv_failed(cx) ? (shares){0}
               : copy->tiled ? shares_of_tiled_copy(cx, copy, &a)
                             : shares_of_atom(cx, copy, &a);
    tv_tma_case c = {tv_take_compile_error(cx)};
    if (c.compile_error || tv_failed(cx))
        return c;
    choose_case(cx, copy, &a, &c);
    tv_tma_tile tile = tv_place_tile(cx, copy, a.tile, c.peer);
    tv_outer outer = copy->buffer->outer ? *copy->buffer->outer : (tv_outer){0};
    outer.offset = tv_int_add(cx, outer.offset, tv_at(cx, a.stages, tv_int_of(c.stage)));
    const tv_layout *basis = tv_make_layout(cx, tv_shape(cx, tile.global), tma->basis);
    addressing addresses = {&tile, tv_leaves(cx, tv_layout_static(cx, basis)), a.buffer,
                            outer.offset, copy->atom->bits};
    c.boxes = boxes_of(tma, &s);
    if (s.ctas.at && !tv_failed(cx))
        add_boxes(cx, copy, &addresses, &s, &c.boxes);
    take_modes_of_tensor(cx, &a, &tile, copy, c.peer);
    bool plain = !outer.swizzle.bits && tv_int_is(outer.offset, 0);
    c.shared = tv_with_outer(cx, a.buffer, plain ? NULL : tv_duplicate(cx, &outer, sizeof outer));
    c.global = tv_weighted_tile(cx, &tile, tile.leaves.at);
    c.wanted = tv_tile_offsets(cx, &tile);
    return c;
}
