/* A tiled copy of Xe blocks. As in sycl-tla, the partition of the tensor in memory gives only each
 * block's origin: the coordinate of the atom's first value. The model then says which element each
 * register gets, and the partition of the registers says which it should.
 *
 * The surface is the matrix that the tensor was cut from, or else the tensor itself. Its mode of
 * stride 1 is x. The instruction stops at its edges, so no guard is needed there. */
#include "sim/plans/xe_copy.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "base/map.h"
#include "sim/models/model.h"

#include <inttypes.h>

typedef struct {
    tv_ctx *cx;
    const tv_partition *p;
    tv_plan *plan;
    tv_end end; /* in memory */
    int bits;   /* of the atom's elements */
    tv_xe_surface surface;
    const tv_edge *x, *y;
    int64_t pitch; /* in elements, as simulated */
} lowering;

static const tv_tensor *matrix_of(const lowering *l)
{
    const tv_tensor *tensor = &l->p->of.copy.tensors[l->end];
    return tensor->whole ? tensor->whole : tensor;
}

static const tv_edge *edge_along(const lowering *l, size_t mode)
{
    const tv_edges *edges = &l->p->of.edges[l->end];
    return mode < edges->count && edges->at[mode].mode == mode ? &edges->at[mode] : NULL;
}

/* Sets `x` and `y`. False if the first two modes are not a matrix with a stride of 1. */
static bool find_axes(lowering *l)
{
    const tv_layout *a = matrix_of(l)->layout;
    if (tv_rank(a) < 2 || a->modes[0]->depth || a->modes[1]->depth ||
        (a->outer && a->outer->swizzle.bits))
        return false;
    size_t x = tv_int_is(a->modes[1]->leaf.stride, 1);
    l->x = edge_along(l, x);
    l->y = edge_along(l, !x);
    return l->x && l->y && tv_int_is(a->modes[x]->leaf.stride, 1);
}

/* The step in the tile's simulated offsets for one step in y. */
static int64_t simulated_pitch(const lowering *l)
{
    tv_ctx *cx = l->cx;
    tv_int pitch = matrix_of(l)->layout->modes[l->y->mode]->leaf.stride;
    if (!tv_is_unknown(pitch))
        return tv_int_word(cx, pitch, "a pitch");
    tv_modes steps = tv_leaves(cx, l->y->coordinate);
    tv_int weight = tv_int_of(1);
    for (size_t i = 0; i < steps.count && !tv_int_is(steps.at[i].stride, 1); i++)
        weight = tv_int_mul(cx, weight, steps.at[i].shape);
    const tv_layout *tile = tv_inner(cx, l->p->ends[l->end].tensor);
    return tv_int_word(cx, tv_at(cx, tile, weight), "a pitch");
}

/* So many elements in bytes. An unknown is the least aligned that it may be, from `least` on. */
static int64_t bytes_of(const lowering *l, tv_int elements, int64_t least)
{
    tv_ctx *cx = l->cx;
    if (tv_is_unknown(elements))
        elements = tv_odd_multiple_above(cx, tv_int_divisor(cx, elements),
                                         tv_int_of(least * 8 / l->bits - 1));
    return tv_int_word(cx, tv_int_mul(cx, elements, tv_int_of(l->bits)), "a surface's bits") / 8;
}

static tv_int size_along(const lowering *l, const tv_edge *edge)
{
    tv_int size = tv_mode_size(l->cx, matrix_of(l)->layout, edge->mode);
    return tv_is_unknown(size) && edge->stands_in ? size : tv_int_of(edge->limit);
}

/* Each further mode is a batch of surfaces, whose bases must all be aligned. */
static int64_t base_alignment(const lowering *l)
{
    tv_ctx *cx = l->cx;
    const tv_tensor *matrix = matrix_of(l);
    const tv_layout *a = matrix->layout;
    tv_int elements = tv_int_gcd(cx, tv_int_divisor(cx, matrix->offset),
                                 a->outer ? tv_int_divisor(cx, a->outer->offset) : tv_int_of(0));
    for (size_t mode = 2; mode < a->count; mode++) {
        tv_modes leaves = tv_leaves(cx, a->modes[mode]);
        for (size_t i = 0; i < leaves.count; i++)
            if (!tv_int_is(leaves.at[i].shape, 1))
                elements = tv_int_gcd(cx, elements, tv_int_divisor(cx, leaves.at[i].stride));
    }
    tv_int bits = tv_int_mul(cx, elements, tv_int_of(l->bits));
    return tv_max(tv_int_gcd(cx, bits, tv_int_of(matrix->align * 8)).word / 8, 1);
}

static void describe_surface(lowering *l)
{
    tv_xe_surface *s = &l->surface;
    tv_int width = size_along(l, l->x), height = size_along(l, l->y);
    tv_int pitch = matrix_of(l)->layout->modes[l->y->mode]->leaf.stride;
    s->width = bytes_of(l, width, TV_XE_MIN_WIDTH);
    s->height = tv_is_unknown(height) ? 1 : height.word;
    s->pitch = bytes_of(l, pitch, s->width);
    s->align = base_alignment(l);
    l->pitch = simulated_pitch(l);
    if (tv_is_unknown(width) || tv_is_unknown(height) || tv_is_unknown(pitch))
        tv_remark(l->cx, l->plan,
                  "the surface's unknowns are checked for their alignment, and taken to be within "
                  "their ranges");
    else
        tv_remark(l->cx, l->plan,
                  "the surface has %" PRId64 " rows of %" PRId64 " bytes, %" PRId64 " apart",
                  s->height, s->width, s->pitch);
}

/* --- Accesses --- */

typedef struct {
    int64_t row, column;
} place;

/* Where in the block each element of each work-item lies; NULL if one is not a whole element. A
 * register that the instruction fills with padding has the row -1. */
static const place *places_of(const lowering *l, const tv_placement *model, int64_t width)
{
    const tv_placed_operand *registers = &model->operands[tv_located_end(model)];
    int64_t row_bits = tv_xe_row_bits(l->surface.block), count = model->threads * width;
    place *places =
        width * l->bits == registers->bits ? TV_ARRAY(l->cx, place, (size_t)count) : NULL;
    for (int64_t i = 0; places && i < count; i++) {
        const int64_t *bits = registers->locations + i * l->bits;
        for (int k = 1; bits[0] >= 0 && k < l->bits; k++)
            if (bits[k] != bits[0] + k || bits[0] % l->bits)
                return NULL;
        places[i] =
            bits[0] < 0 ? (place){-1} : (place){bits[0] / row_bits, bits[0] % row_bits / l->bits};
    }
    return places;
}

/* The index of each wanted element, by its offset. */
static tv_map indices_by_offset(tv_ctx *cx, const tv_side *side)
{
    tv_map map = {0};
    for (const int64_t *w = side->wanted; w < side->wanted + side->rows * side->columns; w++)
        if (tv_is_offset(*w))
            tv_map_put(cx, &map, (const char *)w, sizeof *w, (void *)w);
    return map;
}

static bool is_inside(const tv_edge *edge, int64_t coordinate)
{
    return coordinate >= 0 && coordinate < edge->limit;
}

/* The work-items of a subgroup must pass one origin. Sets `surface.x` to the least aligned x. */
static bool check_origins(lowering *l, tv_access_coordinates xs, tv_access_coordinates ys)
{
    int64_t lanes = l->surface.block.lanes, element_bits = l->surface.block.element_bits;
    for (int64_t thread = 0; thread < l->p->threads; thread++) {
        int64_t leader = thread - thread % lanes;
        if (xs.starts[thread] != xs.starts[leader] || ys.starts[thread] != ys.starts[leader]) {
            tv_add_plan_error(l->cx, l->plan, TV_PLAN_ATOM_FIT,
                              "a subgroup passes one block origin, but threads %" PRId64
                              " and %" PRId64 " pass different ones",
                              leader, thread);
            return false;
        }
        for (int64_t step = 0; thread == leader && step < l->p->steps; step++) {
            int64_t bit = (l->x->origin + xs.starts[thread] + xs.steps[step]) * l->bits;
            if (bit / element_bits * element_bits % 32 && !l->surface.x)
                l->surface.x = bit / element_bits;
        }
    }
    return true;
}

/* Replaces the partition's accesses by those that the blocks at their origins make. */
static void place_blocks(lowering *l, const place *places, tv_access_coordinates xs,
                         tv_access_coordinates ys)
{
    tv_ctx *cx = l->cx;
    tv_side *side = &l->plan->sides[l->end];
    int64_t width = l->plan->sides[!l->end].width, accesses = l->p->threads * side->steps;
    int64_t *offsets = tv_plan_offsets(cx, accesses, width, 1), clipped = 0;
    int32_t *coordinates = offsets ? TV_ARRAY(cx, int32_t, (size_t)(accesses * width)) : NULL;
    int64_t unit = tv_max(l->surface.block.element_bits / l->bits, 1);
    tv_map indices = indices_by_offset(cx, side);
    for (int64_t slot = 0; coordinates && slot < accesses * width; slot++) {
        int64_t thread = slot / width / side->steps, step = slot / width % side->steps;
        place at = places[thread % l->surface.block.lanes * width + slot % width];
        int64_t x = l->x->origin + xs.starts[thread] + xs.steps[step];
        int64_t y = l->y->origin + ys.starts[thread] + ys.steps[step];
        at.column -= x % unit; /* the instruction counts x in its own elements */
        bool inside = at.row >= 0 && is_inside(l->x, x + at.column) && is_inside(l->y, y + at.row);
        clipped += !inside && at.row >= 0;
        offsets[slot] =
            !inside ? TV_GUARDED_OFF
                    : side->offsets[tv_slot(side, thread, step)] + at.row * l->pitch + at.column;
        const int64_t *wanted = tv_map_get(&indices, (const char *)&offsets[slot], sizeof *offsets);
        coordinates[slot] = wanted ? (int32_t)(wanted - side->wanted) : -1;
    }
    side->width = width;
    side->offsets = offsets;
    side->coordinates = coordinates;
    side->ignored = NULL;
    if (clipped)
        tv_remark(cx, l->plan, "%" PRId64 " elements of its blocks lie outside the surface, and %s",
                  clipped, l->end == TV_SOURCE ? "load as 0" : "are left alone");
}

static void drop_outside_surface(lowering *l, tv_end end)
{
    tv_side *side = &l->plan->sides[end];
    int64_t *wanted = tv_tabulate(l->cx, l->p->ends[end].tensor).at;
    if (wanted)
        tv_drop_outside(l->cx, l->p, end, l->end, wanted);
    side->wanted = wanted;
}

static const char *write_blocks(lowering *l)
{
    tv_ctx *cx = l->cx;
    const tv_placement *model = tv_model_placement(cx, l->surface.instruction);
    tv_xe block = l->surface.block;
    if (!model || !block.lanes || !block.element_bits || !tv_xe_row_bits(block))
        return tv_format(cx, "%s has no model", tv_instruction_text(cx, l->surface.instruction));
    if (!find_axes(l))
        return tv_format(cx, "a surface is a matrix with a stride of 1, which %s is not",
                         tv_layout_text(cx, matrix_of(l)->layout));
    const place *places = places_of(l, model, l->plan->sides[!l->end].width);
    if (!places)
        return tv_format(cx, "%s does not fill the atom's registers with whole %d-bit elements",
                         tv_instruction_text(cx, l->surface.instruction), l->bits);
    describe_surface(l);
    tv_access_coordinates xs = tv_coordinates_along(cx, l->p, l->end, l->x);
    tv_access_coordinates ys = tv_coordinates_along(cx, l->p, l->end, l->y);
    drop_outside_surface(l, TV_SOURCE);
    drop_outside_surface(l, TV_DESTINATION);
    if (tv_failed(cx) || !check_origins(l, xs, ys))
        l->plan->src = l->plan->dst = (tv_side){0};
    else
        place_blocks(l, places, xs, ys);
    tv_check_xe_surface(cx, &l->surface, l->plan);
    tv_remark_on_xe_op(cx, l->surface.trait, l->plan);
    if (tv_signature_of(l->surface.instruction).extrapolated) {
        l->plan->sides[!l->end].coordinates = l->plan->sides[l->end].coordinates;
        tv_add_plan_error(cx, l->plan, TV_PLAN_UNDECIDED,
                          "no specification says which register gets each element of this block");
    }
    return NULL;
}

tv_plan *tv_lower_xe_blocks(tv_ctx *cx, const tv_partition *p)
{
    const tv_copy_atom *atom = p->of.copy.tiled->atom;
    if (tv_is_prefetch(p->instruction))
        return tv_fail(cx, "a prefetch copies nothing; see prefetch_selector and xe_copy");
    tv_partition unguarded = *p;
    unguarded.of.edges[TV_SOURCE] = unguarded.of.edges[TV_DESTINATION] = (tv_edges){0};
    lowering l = {cx,
                  p,
                  tv_lower_partition(cx, &unguarded),
                  tv_memory_end(&p->of.copy),
                  atom->bits,
                  {atom->trait, p->instruction, tv_xe_of(p->instruction)}};
    const char *error = l.plan && l.plan->src.present ? write_blocks(&l) : NULL;
    if (error) {
        l.plan->src = l.plan->dst = (tv_side){0};
        tv_add_plan_error(cx, l.plan, TV_PLAN_ATOM_FIT, "%s", error);
    }
    return l.plan;
}
