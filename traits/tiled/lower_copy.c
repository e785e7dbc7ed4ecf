/* Enumerates a partitioned copy as a plan.
 *
 * A (thread, value) layout is the sum of its two modes, so a side is one table of values, added to
 * each thread's start. */
#include "traits/tiled/partition.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "base/map.h"
#include "traits/families/access.h"

#include <inttypes.h>

typedef struct {
    int64_t stride, size;
} axis;

/* One side of the plan, under construction. */
typedef struct {
    const tv_tensor *tensor;
    const tv_partitioned_tensor *part;
    tv_side *side;
    axis *axes; /* the modes of `part->identity` */
    size_t rank;
    int64_t *wanted, *offsets;
    int32_t *coordinates;
} side_builder;

/* A (thread, value) layout, without its swizzle. */
typedef struct {
    const int64_t *starts, *values;
} tables;

static int64_t value_count(const side_builder *b)
{
    return b->side->steps * b->side->width;
}

static tables tables_of(tv_ctx *cx, const side_builder *b, const tv_layout *a, int64_t threads)
{
    const tv_layout *plain = tv_inner(cx, a);
    tv_int offset = a->outer ? tv_int_abs(cx, a->outer->offset) : tv_int_of(0);
    tv_check_span(cx, tv_int_add(cx, tv_cosize(cx, plain), offset));
    return (tables){tv_first_values(cx, tv_mode_at(cx, plain, 0), threads),
                    tv_first_values(cx, tv_mode_at(cx, plain, 1), value_count(b))};
}

static void write_offsets(tv_ctx *cx, side_builder *b, int64_t threads)
{
    tables t = tables_of(cx, b, b->part->offsets, threads);
    b->offsets = tv_plan_offsets(cx, threads, b->side->steps, b->side->width);
    b->wanted = tv_tabulate(cx, b->part->tensor).at;
    if (tv_failed(cx))
        return;
    const tv_outer *outer = b->part->offsets->outer;
    tv_swizzle swizzle = outer ? outer->swizzle : (tv_swizzle){0};
    int64_t *out = b->offsets, count = value_count(b);
    for (int64_t thread = 0; thread < threads; thread++) {
        int64_t start = t.starts[thread] + (outer ? outer->offset.word : 0);
        for (int64_t v = 0; v < count; v++)
            *out++ = tv_swizzle_word(swizzle, start + t.values[v]);
    }
}

/* CuTe's cosize ignores the swizzle, and buffers are declared by it. */
static void warn_if_past_cosize(tv_ctx *cx, const side_builder *b, const char *name)
{
    const tv_layout *tensor = b->part->tensor;
    if (!tensor->outer || tv_failed(cx))
        return;
    int64_t max_offset = 0, max_unswizzled = 0;
    for (int64_t i = 0; i < b->side->rows * b->side->columns; i++) {
        int64_t plain = tv_swizzle_word(tensor->outer->swizzle, b->wanted[i]);
        max_offset = tv_max(max_offset, b->wanted[i]);
        max_unswizzled = tv_max(max_unswizzled, plain);
    }
    if (max_offset > max_unswizzled)
        tv_warn(cx, TV_NOWHERE,
                "the swizzle takes %s past its cosize: its buffer needs %" PRId64
                " elements, not %" PRId64,
                name, max_offset + 1, max_unswizzled + 1);
}

static void read_axes(tv_ctx *cx, side_builder *b)
{
    b->rank = tv_rank(b->part->identity);
    b->axes = TV_ARRAY(cx, axis, b->rank);
    for (size_t i = 0; b->axes && i < b->rank; i++) {
        tv_mode mode = b->part->identity->modes[i]->leaf;
        b->axes[i] = (axis){tv_int_word(cx, mode.stride, "a coordinate"), mode.shape.word};
    }
}

/* Decodes a value of the identity layout into an index of the tensor, or -1 if it is outside. */
static int32_t index_at(const side_builder *b, int64_t encoded)
{
    int64_t index = 0;
    for (size_t i = b->rank; i--;) {
        int64_t coordinate = i ? encoded / b->axes[i].stride : encoded;
        if (encoded < 0 || coordinate >= b->axes[i].size)
            return -1;
        encoded -= coordinate * b->axes[i].stride;
        index = index * b->axes[i].size + coordinate;
    }
    return (int32_t)index;
}

static void write_coordinates(tv_ctx *cx, side_builder *b, int64_t threads)
{
    tables t = tables_of(cx, b, b->part->coordinates, threads);
    int64_t count = value_count(b);
    int32_t *out = b->coordinates = tv_alloc_raw(cx, (size_t)(threads * count) * sizeof *out);
    for (int64_t thread = 0; out && thread < threads; thread++) {
        int64_t start = t.starts[thread];
        if (b->part->in_bounds)
            for (int64_t v = 0; v < count; v++)
                *out++ = (int32_t)(start + t.values[v]);
        else
            for (int64_t v = 0; v < count; v++)
                *out++ = index_at(b, start + t.values[v]);
    }
}

/* A guard holds back the accesses of both ends, but an edge is a bound only for its own tensor. At
 * the other end, an access may harmlessly cross it, so the elements that it touches count as
 * wanted. A zero fill writes even where it is guarded off. */
static void guard_memory(tv_ctx *cx, const tv_partition *p, tv_end end, side_builder *b,
                         const bool *guarded_off)
{
    if (end == TV_SOURCE || !tv_signature_of(p->instruction).zero_fill) {
        tv_drop_outside(cx, p, end, !end, b->wanted);
        for (int64_t access = 0, slot = 0; access < p->threads * p->steps; access++)
            for (int64_t k = 0; k < b->side->width; k++, slot++)
                if (guarded_off[access])
                    b->offsets[slot] = TV_GUARDED_OFF;
                else if (b->coordinates[slot] >= 0 &&
                         b->wanted[b->coordinates[slot]] == TV_GUARDED_OFF)
                    b->wanted[b->coordinates[slot]] = b->offsets[slot];
    }
    tv_drop_outside(cx, p, end, end, b->wanted);
}

/* Registers have no offsets, so a slot that is guarded off gets the coordinate -1. */
static void guard_registers(tv_ctx *cx, const tv_partition *p, tv_end end, side_builder *b,
                            const bool *guarded_off)
{
    b->side->wanted = b->wanted = tv_tabulate(cx, b->part->tensor).at;
    if (!b->wanted)
        return;
    tv_drop_outside(cx, p, end, !end, b->wanted);
    for (int64_t access = 0, width = b->side->width; access < p->threads * p->steps; access++)
        for (int64_t k = 0; guarded_off[access] && k < width; k++)
            b->coordinates[access * width + k] = -1;
}

/* Sets the side's sizes. It fails, before anything is enumerated, if the side is past the limit. */
static void init_side(tv_ctx *cx, side_builder *b, const tv_partition *p, int element_bits)
{
    tv_int values = tv_int_mul(cx, tv_int_of(p->steps), tv_int_of(b->part->width));
    tv_int size = tv_size(cx, b->part->tensor);
    if (!tv_plan_fits(cx, tv_int_max(tv_int_mul(cx, values, tv_int_of(p->threads)), size)))
        return;
    int64_t rows = tv_mode_count(cx, b->part->tensor, 0);
    *b->side = (tv_side){.present = true,
                         .space = tv_tensor_space(b->tensor),
                         .element_bits = element_bits,
                         .align = b->tensor->layout ? b->tensor->align : TV_DEFAULT_ALIGN,
                         .rows = rows,
                         .columns = size.word / rows,
                         .layout = b->tensor->layout,
                         .instruction = p->instruction,
                         .steps = p->steps,
                         .width = b->part->width,
                         .static_width = p->static_width};
    read_axes(cx, b);
}

/* An op with no model is taken to ignore the address of each lane that repeats an earlier lane's,
 * since a thread mode of stride 0 is how a trait says so. */
static const bool *duplicate_threads(tv_ctx *cx, const tv_layout *operands, int64_t threads)
{
    tv_table starts = tv_tabulate(cx, tv_mode_at(cx, operands, 0));
    bool *duplicate = TV_ARRAY(cx, bool, (size_t)threads);
    tv_map seen = {0};
    for (size_t thread = 0; thread < (size_t)threads && !tv_failed(cx); thread++) {
        if (thread >= starts.count) {
            duplicate[thread] = duplicate[thread - starts.count];
            continue;
        }
        const char *start = (const char *)&starts.at[thread];
        duplicate[thread] = tv_map_get(&seen, start, sizeof *starts.at);
        tv_map_put(cx, &seen, start, sizeof *starts.at, duplicate);
    }
    return duplicate;
}

static bool same_coordinates(const side_builder *a, const side_builder *b)
{
    return tv_layout_equal(a->part->identity, b->part->identity) &&
           tv_layout_equal(a->part->coordinates, b->part->coordinates);
}

static void write_side(tv_ctx *cx, const tv_partition *p, tv_end end, side_builder *b)
{
    if (b->tensor->layout) {
        write_offsets(cx, b, p->threads);
        if (!p->of.copy.is_part[end])
            warn_if_past_cosize(cx, b, tv_end_name(end));
        b->side->ignored =
            p->instruction.family
                ? tv_ignored_threads(cx, p->instruction, end, p->threads)
                : duplicate_threads(cx, tv_atom_layout(p->of.copy.tiled->atom, end), p->threads);
    }
    if (!b->coordinates)
        write_coordinates(cx, b, p->threads);
    b->side->wanted = b->wanted;
    b->side->offsets = b->offsets;
    b->side->coordinates = b->coordinates;
}

/* False if the guard is an error, and the copy has no accesses. */
static bool write_sides(tv_ctx *cx, const tv_partition *p, tv_plan *plan)
{
    const tv_copy *copy = &p->of.copy;
    side_builder ends[] = {{&copy->src, &p->ends[TV_SOURCE], &plan->src},
                           {&copy->dst, &p->ends[TV_DESTINATION], &plan->dst}};
    side_builder *src = &ends[TV_SOURCE], *dst = &ends[TV_DESTINATION];
    init_side(cx, src, p, copy->tiled->atom->bits);
    init_side(cx, dst, p, copy->tiled->atom->bits);
    if (tv_failed(cx))
        return false;
    bool has_edges = p->of.edges[TV_SOURCE].count || p->of.edges[TV_DESTINATION].count;
    write_side(cx, p, TV_SOURCE, src);
    if (!has_edges && !copy->predicate && same_coordinates(src, dst))
        dst->coordinates = src->coordinates;
    write_side(cx, p, TV_DESTINATION, dst);
    if ((!has_edges && !copy->predicate) || tv_failed(cx))
        return true;
    const bool *guarded_off = tv_evaluate_guards(cx, p, plan);
    for (tv_end end = TV_SOURCE; guarded_off && end <= TV_DESTINATION; end++)
        (ends[end].offsets ? guard_memory : guard_registers)(cx, p, end, &ends[end], guarded_off);
    return guarded_off;
}

/* Each access of one element takes those that follow it in memory too. */
static void widen_side(tv_ctx *cx, int64_t threads, int bits, tv_side *side)
{
    int64_t width = bits / side->element_bits, accesses = threads * side->steps;
    int64_t *offsets = tv_plan_offsets(cx, accesses, width, 1);
    int32_t *coordinates = offsets ? TV_ARRAY(cx, int32_t, (size_t)(accesses * width)) : NULL;
    for (int64_t slot = 0; coordinates && slot < accesses * width; slot++) {
        int64_t first = side->offsets ? side->offsets[slot / width] : TV_GUARDED_OFF;
        offsets[slot] = tv_is_offset(first) ? first + slot % width : first;
        coordinates[slot] = slot % width ? -1 : side->coordinates[slot / width];
    }
    side->instruction = tv_access_instruction(TV_ANY_SPACE, TV_ANY_SPACE, bits, false);
    side->width = width;
    side->offsets = side->offsets ? offsets : NULL;
    side->coordinates = coordinates;
}

static void issue_wider_op(tv_ctx *cx, const tv_partition *p, tv_plan *plan)
{
    tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                      "CuTe vectorizes only an unguarded copy: copy_if issues this op's %d bits "
                      "once for each element of %d",
                      p->op_bits, plan->src.element_bits);
    widen_side(cx, p->threads, p->op_bits, &plan->src);
    widen_side(cx, p->threads, p->op_bits, &plan->dst);
}

/* Warps that the tiling gives the same elements, as an MMA gives A to those that differ in N. */
static void remark_on_sharing(tv_ctx *cx, const tv_copy *copy, tv_plan *plan)
{
    tv_modes leaves = tv_leaves(cx, tv_mode_at(cx, copy->tiled->layout_tv, 0));
    tv_int threads = tv_int_of(1), sharing = tv_int_of(1);
    for (size_t i = 0; i < leaves.count; i++) {
        if (tv_int_is(leaves.at[i].stride, 0) &&
            tv_int_divides(cx, tv_int_of(plan->target->lanes), threads))
            sharing = tv_int_mul(cx, sharing, leaves.at[i].shape);
        threads = tv_int_mul(cx, threads, leaves.at[i].shape);
    }
    if (!copy->dst.layout && !tv_int_is(sharing, 1))
        tv_remark(cx, plan, "warps share the operand: the tiling gives each element to %s of them",
                  tv_int_text(cx, sharing));
}

static const char *assumptions_text(tv_ctx *cx, tv_strings assumptions)
{
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < assumptions.count; i++)
        tv_printf(&out, "%s that %s", i ? ", and" : "it is assumed", assumptions.at[i]);
    return assumptions.count ? tv_string(&out) : NULL;
}

tv_plan *tv_lower_partition(tv_ctx *cx, const tv_partition *p)
{
    const tv_copy *copy = &p->of.copy;
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = p->threads, .rounds = p->of.rounds,
                            .target = tv_atom_target(cx, copy->tiled->atom), .paired = true,
                            .by_index = tv_goes_by_index(copy), .remarks = p->remarks);
    if (!plan)
        return NULL;
    if (p->compile_error)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT, "%s", p->compile_error);
    if (p->compile_error || !write_sides(cx, p, plan) || tv_failed(cx)) {
        plan->src = plan->dst = (tv_side){0};
        return tv_failed(cx) ? NULL : plan;
    }
    if (p->op_bits)
        issue_wider_op(cx, p, plan);
    plan->src.distinct = tv_distinct_side(cx, p, plan, TV_SOURCE);
    plan->dst.distinct = tv_distinct_side(cx, p, plan, TV_DESTINATION);
    remark_on_sharing(cx, copy, plan);
    if (copy->form != TV_COPY_TILED)
        tv_remark(cx, plan, "this is one thread's copy; other threads' calls are not checked");
    if (p->kept)
        tv_remark(cx, plan, "CuTe copies only once along a mode that both tensors broadcast");
    if (p->of.undecided)
        tv_add_plan_error(cx, plan, TV_PLAN_UNDECIDED, "%s", p->of.undecided);
    plan->unchecked = assumptions_text(cx, p->of.assumptions);
    return tv_failed(cx) ? NULL : plan;
}
