/* Writes a partition out as a plan.
 *
 * A (thread, value) layout is the sum of its two modes, so a side is one table of values, added to
 * each thread's start. Guards follow CuTe's copy_if, which tests only an access's first element. */
#include "traits/tiled/partition.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "base/map.h"

#include <inttypes.h>

enum { MOST_OFFSET_BITS = 44 }; /* so that an address in bits fits a word */

typedef struct {
    int64_t stride, size, extent;
} axis;

/* One end, while it is written. */
typedef struct {
    const tv_tensor *tensor;
    const tv_share *share;
    tv_side *side;
    axis *axes; /* of the share's grid */
    size_t rank;
    int64_t *wanted, *offsets;
    int32_t *coordinates;
} draft;

/* A (thread, value) layout, without its swizzle. */
typedef struct {
    tv_table starts, values;
} tables;

/* Spare threads run on along the thread mode's last leaf, as they do in CuTe. */
static const tv_layout *launched(tv_ctx *cx, const tv_layout *own, int64_t threads)
{
    tv_modes m = tv_leaves(cx, own);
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
    const tv_layout *plain = tv_with_outer(cx, a, NULL), *values = tv_mode_at(cx, plain, 1);
    const tv_layout *starts = launched(cx, tv_mode_at(cx, plain, 0), threads);
    tv_int reach = tv_int_add(cx, tv_cosize(cx, TV_LAYOUT(cx, starts, values)),
                              a->outer ? tv_int_abs(cx, a->outer->offset) : tv_int_of(0));
    if (tv_int_bits(reach) > MOST_OFFSET_BITS)
        tv_exceed(cx, "the plan's offsets span %s elements, past the limit of 2^%d",
                  tv_int_text(cx, reach), MOST_OFFSET_BITS);
    return (tables){tv_tabulate(cx, starts), tv_tabulate(cx, values)};
}

static void write_offsets(tv_ctx *cx, draft *d, int64_t threads)
{
    tables t = tables_of(cx, d->share->offsets, threads);
    d->offsets = tv_plan_offsets(cx, threads, d->side->steps, d->side->width);
    d->wanted = tv_tabulate(cx, d->share->tensor).at;
    if (tv_failed(cx))
        return;
    const tv_outer *outer = d->share->offsets->outer;
    tv_swizzle swizzle = outer ? outer->swizzle : (tv_swizzle){0};
    int64_t *out = d->offsets;
    for (int64_t thread = 0; thread < threads; thread++) {
        int64_t start = t.starts.at[thread] + (outer ? outer->offset.word : 0);
        for (size_t v = 0; v < t.values.count; v++)
            *out++ = tv_swizzle_word(swizzle, start + t.values.at[v]);
    }
}

/* CuTe's cosize ignores the swizzle, and buffers are declared by it. */
static void warn_if_swizzled_out(tv_ctx *cx, const draft *d, const char *name)
{
    const tv_layout *tensor = d->share->tensor;
    if (!tensor->outer || tv_failed(cx))
        return;
    int64_t farthest = 0, farthest_plain = 0;
    for (int64_t i = 0; i < d->side->rows * d->side->columns; i++) {
        int64_t plain = tv_swizzle_word(tensor->outer->swizzle, d->wanted[i]);
        farthest = d->wanted[i] > farthest ? d->wanted[i] : farthest;
        farthest_plain = plain > farthest_plain ? plain : farthest_plain;
    }
    if (farthest > farthest_plain)
        tv_warn(cx, TV_NOWHERE,
                "the swizzle takes %s past its cosize: its buffer needs %" PRId64
                " elements, not %" PRId64,
                name, farthest + 1, farthest_plain + 1);
}

static void read_axes(tv_ctx *cx, draft *d)
{
    const tv_tuple *extent = d->tensor->extent;
    d->rank = tv_rank(d->share->grid);
    d->axes = TV_ARRAY(cx, axis, d->rank);
    for (size_t i = 0; d->axes && i < d->rank; i++) {
        tv_mode mode = d->share->grid->modes[i]->leaf;
        d->axes[i] =
            (axis){tv_int_word(cx, mode.stride, "a coordinate"), mode.shape.word, INT64_MAX};
        if (i < tv_tuple_rank(extent))
            tv_tuple_get_int64(tv_tuple_at(cx, extent, i), &d->axes[i].extent);
    }
}

/* The index in the tensor of a place on the grid, or -1; and whether it is within the extent. */
static int32_t index_at(const draft *d, int64_t place, bool *real)
{
    int64_t index = 0;
    bool inside = place >= 0;
    *real = true;
    for (size_t i = d->rank; i--;) {
        int64_t coordinate = i ? place / d->axes[i].stride : place;
        place -= coordinate * d->axes[i].stride;
        inside &= coordinate < d->axes[i].size;
        *real &= coordinate < d->axes[i].extent;
        index = inside ? index * d->axes[i].size + coordinate : -1;
    }
    return (int32_t)index;
}

/* Also sets `off` for each access that this end's extent guards off. */
static void write_coordinates(tv_ctx *cx, draft *d, int64_t threads, bool *off)
{
    tables t = tables_of(cx, d->share->places, threads);
    int32_t *out = d->coordinates =
        tv_alloc_raw(cx, (size_t)threads * t.values.count * sizeof *out);
    for (int64_t thread = 0; out && thread < threads; thread++) {
        int64_t start = t.starts.at[thread];
        bool real;
        if (d->share->inside)
            for (size_t v = 0; v < t.values.count; v++)
                *out++ = (int32_t)(start + t.values.at[v]);
        else
            for (size_t v = 0; v < t.values.count; v++)
                *out++ = index_at(d, start + t.values.at[v], &real);
        for (int64_t step = 0; d->tensor->extent && step < d->side->steps; step++) {
            index_at(d, start + t.values.at[step * d->side->width], &real);
            off[thread * d->side->steps + step] |= !real;
        }
    }
}

/* Strikes from `d`'s wanted elements those that lie past the extent of `by`. */
static void strike(draft *d, const draft *by)
{
    int64_t total = d->side->rows * d->side->columns, run = 1;
    for (size_t i = 0; i < d->rank; run *= d->axes[i++].size) {
        int64_t size = d->axes[i].size, extent = by->axes[i].extent;
        for (int64_t block = 0; extent < size && block < total; block += run * size)
            for (int64_t k = run * extent; k < run * size; k++)
                d->wanted[block + k] = TV_GUARDED_OFF;
    }
}

/* An extent guards both ends, but bounds only its own: at the other, an element that a vector
 * carries along is harmless. A zero fill writes even where it is guarded off. */
static void guard(draft *d, const draft *other, const bool *off, int64_t accesses, bool fills)
{
    if (!d->offsets)
        return;
    if (!fills) {
        strike(d, other);
        for (int64_t access = 0, slot = 0; access < accesses; access++)
            for (int64_t k = 0; k < d->side->width; k++, slot++)
                if (off[access])
                    d->offsets[slot] = TV_GUARDED_OFF;
                else if (d->coordinates[slot] >= 0 &&
                         d->wanted[d->coordinates[slot]] == TV_GUARDED_OFF)
                    d->wanted[d->coordinates[slot]] = d->offsets[slot];
    }
    strike(d, d);
}

/* Registers have no offsets to guard, so the accesses that are off lose their coordinates. */
static void guard_registers(tv_ctx *cx, draft *d, const draft *other, const bool *off,
                            int64_t accesses)
{
    d->side->wanted = d->wanted = tv_tabulate(cx, d->share->tensor).at;
    if (!d->wanted)
        return;
    strike(d, other);
    for (int64_t access = 0, width = d->side->width; access < accesses; access++)
        for (int64_t k = 0; off[access] && k < width; k++)
            d->coordinates[access * width + k] = -1;
}

static void add_misfit(tv_ctx *cx, tv_plan *plan, const char *message)
{
    plan->src = plan->dst = (tv_side){0};
    TV_PUSH(cx, &plan->errors, (tv_plan_error){TV_PLAN_ATOM_FIT, message});
}

/* The threads of one atom must all issue it, or none. */
static void check_convergence(tv_ctx *cx, tv_plan *plan, const bool *off, int64_t lanes)
{
    int64_t steps = plan->src.steps;
    for (int64_t thread = 0; lanes > 1 && thread < plan->threads; thread++) {
        int64_t leader = thread - thread % lanes;
        for (int64_t step = 0; step < steps; step++) {
            bool mine = off[thread * steps + step];
            if (mine == off[leader * steps + step])
                continue;
            add_misfit(cx, plan,
                       tv_format(cx,
                                 "the atom is issued by %" PRId64
                                 " threads together, but in access %" PRId64
                                 " the extent guards off thread %" PRId64
                                 " and not thread %" PRId64,
                                 lanes, step, mine ? thread : leader, mine ? leader : thread));
            return;
        }
    }
}

/* Fails at once if the side is past the limit. */
static void measure(tv_ctx *cx, draft *d, const tv_partition *p, int element_bits)
{
    tv_int values = tv_mode_size(cx, d->share->offsets, 1), size = tv_size(cx, d->share->tensor);
    if (!tv_plan_fits(cx, tv_int_max(tv_int_mul(cx, values, tv_int_of(p->threads)), size)))
        return;
    int64_t rows = tv_mode_count(cx, d->share->tensor, 0);
    *d->side = (tv_side){.present = true,
                         .space = d->tensor->layout ? d->tensor->space : TV_REGISTERS,
                         .element_bits = element_bits,
                         .align = d->tensor->layout ? d->tensor->align : TV_DEFAULT_ALIGN,
                         .rows = rows,
                         .columns = size.word / rows,
                         .layout = d->tensor->layout,
                         .instruction = p->instruction,
                         .steps = values.word / d->share->width,
                         .width = d->share->width,
                         .static_width = p->static_width};
    read_axes(cx, d);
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

static bool placed_alike(const draft *a, const draft *b)
{
    return tv_layout_equal(a->share->grid, b->share->grid) &&
           tv_layout_equal(a->share->places, b->share->places);
}

static void write_out(tv_ctx *cx, const tv_copy *copy, const tv_partition *p, tv_plan *plan)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    draft ends[] = {{&copy->src, &p->ends[TV_SOURCE], &plan->src},
                    {&copy->dst, &p->ends[TV_DESTINATION], &plan->dst}};
    draft *src = &ends[TV_SOURCE], *dst = &ends[TV_DESTINATION];
    measure(cx, src, p, atom->bits);
    measure(cx, dst, p, atom->bits);
    if (tv_failed(cx))
        return;
    int64_t accesses = plan->threads * plan->src.steps;
    bool guarded = copy->src.extent || copy->dst.extent;
    bool *off = TV_ARRAY(cx, bool, guarded ? (size_t)accesses : 0);
    for (draft *d = src; d <= dst && !tv_failed(cx); d++) {
        if (d->tensor->layout) {
            write_offsets(cx, d, plan->threads);
            warn_if_swizzled_out(cx, d, d == src ? "src" : "dst");
            d->side->ignored =
                p->instruction.family
                    ? tv_ignored_threads(cx, p->instruction, (tv_end)(d - src), plan->threads)
                    : duplicate_threads(cx, d == src ? atom->src : atom->dst, plan->threads);
        }

        if (d == dst && !guarded && placed_alike(src, dst))
            d->coordinates = src->coordinates;
        else
            write_coordinates(cx, d, plan->threads, off);
        d->side->wanted = d->wanted;
        d->side->offsets = d->offsets;
        d->side->coordinates = d->coordinates;
    }
    if (!guarded || tv_failed(cx))
        return;
    guard(src, dst, off, accesses, false);
    guard(dst, src, off, accesses, tv_signature_of(p->instruction).zero_fill);
    if (!src->offsets)
        guard_registers(cx, src, dst, off, accesses);
    if (!dst->offsets)
        guard_registers(cx, dst, src, off, accesses);
    check_convergence(cx, plan, off, tv_mode_count(cx, atom->ref, 0));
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
    if (p.compile_error) {
        add_misfit(cx, plan, p.compile_error);
        return plan;
    }
    write_out(cx, copy, &p, plan);
    return plan;
}
