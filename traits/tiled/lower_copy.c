/* Enumerates a partitioned copy as a plan.
 *
 * A (thread, value) layout is the sum of its two modes, so a side is one table of values, added to
 * each thread's start. Guards follow CuTe's copy_if, which tests only an access's first element. */
#include "traits/tiled/partition.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "base/map.h"

#include <inttypes.h>

enum { MAX_OFFSET_BITS = 44 }; /* so that an address in bits fits a word */

typedef struct {
    int64_t stride, size, extent;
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
    tv_table starts, values;
} tables;

/* The thread mode for the launched threads. As in CuTe, spare threads extend its last leaf. */
static const tv_layout *extend_to_threads(tv_ctx *cx, const tv_layout *thread_mode, int64_t threads)
{
    tv_modes m = tv_leaves(cx, thread_mode);
    tv_int left = tv_int_of(threads);
    for (size_t i = 0; i < m.count; i++) {
        if (i + 1 == m.count || tv_int_lt(left, m.at[i].shape))
            m.at[i].shape = left;
        left = tv_int_ceil_div(cx, left, m.at[i].shape);
    }
    return tv_layout_of(cx, m.at, m.count);
}

static tables tables_of(tv_ctx *cx, const tv_layout *a, int64_t threads)
{
    const tv_layout *plain = tv_inner(cx, a), *values = tv_mode_at(cx, plain, 1);
    const tv_layout *starts = extend_to_threads(cx, tv_mode_at(cx, plain, 0), threads);
    tv_int span = tv_int_add(cx, tv_cosize(cx, TV_LAYOUT(cx, starts, values)),
                             a->outer ? tv_int_abs(cx, a->outer->offset) : tv_int_of(0));
    if (tv_int_bits(span) > MAX_OFFSET_BITS)
        tv_exceed(cx, "the plan's offsets span %s elements, past the limit of 2^%d",
                  tv_int_text(cx, span), MAX_OFFSET_BITS);
    return (tables){tv_tabulate(cx, starts), tv_tabulate(cx, values)};
}

static void write_offsets(tv_ctx *cx, side_builder *b, int64_t threads)
{
    tables t = tables_of(cx, b->part->offsets, threads);
    b->offsets = tv_plan_offsets(cx, threads, b->side->steps, b->side->width);
    b->wanted = tv_tabulate(cx, b->part->tensor).at;
    if (tv_failed(cx))
        return;
    const tv_outer *outer = b->part->offsets->outer;
    tv_swizzle swizzle = outer ? outer->swizzle : (tv_swizzle){0};
    int64_t *out = b->offsets;
    for (int64_t thread = 0; thread < threads; thread++) {
        int64_t start = t.starts.at[thread] + (outer ? outer->offset.word : 0);
        for (size_t v = 0; v < t.values.count; v++)
            *out++ = tv_swizzle_word(swizzle, start + t.values.at[v]);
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
    const tv_tuple *extent = b->tensor->extent;
    b->rank = tv_rank(b->part->identity);
    b->axes = TV_ARRAY(cx, axis, b->rank);
    for (size_t i = 0; b->axes && i < b->rank; i++) {
        tv_mode mode = b->part->identity->modes[i]->leaf;
        b->axes[i] =
            (axis){tv_int_word(cx, mode.stride, "a coordinate"), mode.shape.word, INT64_MAX};
        if (i < tv_tuple_rank(extent))
            tv_tuple_get_int64(tv_tuple_at(cx, extent, i), &b->axes[i].extent);
    }
}

/* Decodes a value of the identity layout into an index of the tensor, or -1 if it is outside. */
static int32_t index_at(const side_builder *b, int64_t encoded, bool *within_extent)
{
    int64_t index = 0;
    bool inside = encoded >= 0;
    *within_extent = true;
    for (size_t i = b->rank; i--;) {
        int64_t coordinate = i ? encoded / b->axes[i].stride : encoded;
        encoded -= coordinate * b->axes[i].stride;
        inside &= coordinate < b->axes[i].size;
        *within_extent &= coordinate < b->axes[i].extent;
        index = inside ? index * b->axes[i].size + coordinate : -1;
    }
    return (int32_t)index;
}

/* Also sets `guarded_off` for each access that this end's extent guards off. */
static void write_coordinates(tv_ctx *cx, side_builder *b, int64_t threads, bool *guarded_off)
{
    tables t = tables_of(cx, b->part->coordinates, threads);
    int32_t *out = b->coordinates =
        tv_alloc_raw(cx, (size_t)threads * t.values.count * sizeof *out);
    for (int64_t thread = 0; out && thread < threads; thread++) {
        int64_t start = t.starts.at[thread];
        bool within_extent;
        if (b->part->in_bounds)
            for (size_t v = 0; v < t.values.count; v++)
                *out++ = (int32_t)(start + t.values.at[v]);
        else
            for (size_t v = 0; v < t.values.count; v++)
                *out++ = index_at(b, start + t.values.at[v], &within_extent);
        for (int64_t step = 0; b->tensor->extent && step < b->side->steps; step++) {
            index_at(b, start + t.values.at[step * b->side->width], &within_extent);
            guarded_off[thread * b->side->steps + step] |= !within_extent;
        }
    }
}

/* Marks as not wanted the elements of `b` that lie past the extent of `by`. */
static void drop_past_extent(side_builder *b, const side_builder *by)
{
    int64_t total = b->side->rows * b->side->columns, run = 1;
    for (size_t i = 0; i < b->rank; run *= b->axes[i++].size) {
        int64_t size = b->axes[i].size, extent = by->axes[i].extent;
        for (int64_t block = 0; extent < size && block < total; block += run * size)
            for (int64_t k = run * extent; k < run * size; k++)
                b->wanted[block + k] = TV_GUARDED_OFF;
    }
}

/* An extent guards the accesses of both ends, but is a bound only for its own tensor. At the other
 * end, a vector may harmlessly cross it, so the elements that it touches count as wanted. A zero
 * fill writes even where it is guarded off. */
static void guard_memory(side_builder *b, const side_builder *other, const bool *guarded_off,
                         int64_t accesses, bool zero_fill)
{
    if (!b->offsets)
        return;
    if (!zero_fill) {
        drop_past_extent(b, other);
        for (int64_t access = 0, slot = 0; access < accesses; access++)
            for (int64_t k = 0; k < b->side->width; k++, slot++)
                if (guarded_off[access])
                    b->offsets[slot] = TV_GUARDED_OFF;
                else if (b->coordinates[slot] >= 0 &&
                         b->wanted[b->coordinates[slot]] == TV_GUARDED_OFF)
                    b->wanted[b->coordinates[slot]] = b->offsets[slot];
    }
    drop_past_extent(b, b);
}

/* Registers have no offsets, so a slot that is guarded off gets the coordinate -1. */
static void guard_registers(tv_ctx *cx, side_builder *b, const side_builder *other,
                            const bool *guarded_off, int64_t accesses)
{
    b->side->wanted = b->wanted = tv_tabulate(cx, b->part->tensor).at;
    if (!b->wanted)
        return;
    drop_past_extent(b, other);
    for (int64_t access = 0, width = b->side->width; access < accesses; access++)
        for (int64_t k = 0; guarded_off[access] && k < width; k++)
            b->coordinates[access * width + k] = -1;
}

static void set_compile_error(tv_ctx *cx, tv_plan *plan, const char *message)
{
    plan->src = plan->dst = (tv_side){0};
    tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT, "%s", message);
}

/* The threads of one atom must all issue it, or none. */
static void check_convergence(tv_ctx *cx, tv_plan *plan, const bool *guarded_off, int64_t lanes)
{
    int64_t steps = plan->src.steps;
    for (int64_t thread = 0; lanes > 1 && thread < plan->threads; thread++) {
        int64_t leader = thread - thread % lanes;
        for (int64_t step = 0; step < steps; step++) {
            bool is_off = guarded_off[thread * steps + step];
            if (is_off == guarded_off[leader * steps + step])
                continue;
            set_compile_error(
                cx, plan,
                tv_format(cx,
                          "the atom is issued by %" PRId64
                          " threads together, but in access %" PRId64
                          " the extent guards off thread %" PRId64 " and not thread %" PRId64,
                          lanes, step, is_off ? thread : leader, is_off ? leader : thread));
            return;
        }
    }
}

/* Sets the side's sizes. It fails, before anything is enumerated, if the side is past the limit. */
static void init_side(tv_ctx *cx, side_builder *b, const tv_partition *p, int element_bits)
{
    tv_int values = tv_mode_size(cx, b->part->offsets, 1), size = tv_size(cx, b->part->tensor);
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
                         .steps = values.word / b->part->width,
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

static void write_sides(tv_ctx *cx, const tv_copy *copy, const tv_partition *p, tv_plan *plan)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    side_builder ends[] = {{&copy->src, &p->ends[TV_SOURCE], &plan->src},
                           {&copy->dst, &p->ends[TV_DESTINATION], &plan->dst}};
    side_builder *src = &ends[TV_SOURCE], *dst = &ends[TV_DESTINATION];
    init_side(cx, src, p, atom->bits);
    init_side(cx, dst, p, atom->bits);
    if (tv_failed(cx))
        return;
    int64_t accesses = plan->threads * plan->src.steps;
    bool guarded = copy->src.extent || copy->dst.extent;
    bool *guarded_off = TV_ARRAY(cx, bool, guarded ? (size_t)accesses : 0);
    for (side_builder *b = src; b <= dst && !tv_failed(cx); b++) {
        if (b->tensor->layout) {
            tv_end end = (tv_end)(b - src);
            write_offsets(cx, b, plan->threads);
            warn_if_past_cosize(cx, b, tv_end_name(end));
            b->side->ignored =
                p->instruction.family
                    ? tv_ignored_threads(cx, p->instruction, end, plan->threads)
                    : duplicate_threads(cx, tv_atom_layout(atom, end), plan->threads);
        }

        if (b == dst && !guarded && same_coordinates(src, dst))
            b->coordinates = src->coordinates;
        else
            write_coordinates(cx, b, plan->threads, guarded_off);
        b->side->wanted = b->wanted;
        b->side->offsets = b->offsets;
        b->side->coordinates = b->coordinates;
    }
    if (!guarded || tv_failed(cx))
        return;
    guard_memory(src, dst, guarded_off, accesses, false);
    guard_memory(dst, src, guarded_off, accesses, tv_signature_of(p->instruction).zero_fill);
    if (!src->offsets)
        guard_registers(cx, src, dst, guarded_off, accesses);
    if (!dst->offsets)
        guard_registers(cx, dst, src, guarded_off, accesses);
    check_convergence(cx, plan, guarded_off, tv_mode_count(cx, atom->ref, 0));
}

tv_plan *tv_lower_copy(tv_ctx *cx, const void *parameters)
{
    const tv_copy *copy = parameters;
    const tv_copy_atom *atom = copy->tiled->atom;
    tv_partition p = tv_partition_copy(cx, copy);
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = p.threads, .target = tv_atom_target(cx, atom),
                            .paired = true, .remarks = p.remarks);
    if (!plan)
        return NULL;
    if (p.compile_error)
        set_compile_error(cx, plan, p.compile_error);
    else
        write_sides(cx, copy, &p, plan);
    return plan;
}
