#include "sim/plans/run.h"

#include "sim/models/model.h"

/* Where one element of an operand comes from. `lane` is negative if from no single element. */
typedef struct {
    int32_t lane, element;
} origin;

/* A model, counted in elements. */
typedef struct {
    int lanes;
    const origin *origins; /* by lane of dst, then by element */
    int32_t absent;        /* what arrives from a source that is guarded off */
} route;

static origin origin_of(const tv_placement *t, int32_t first_bit, int bits)
{
    const int64_t *source = t->dst.locations + first_bit;
    bool whole = source[0] < 0 || (int32_t)source[0] % t->src.bits % bits == 0;
    for (int bit = 1, rise = source[0] >= 0; bit < bits; bit++)
        whole &= source[bit] == source[0] + bit * rise;
    if (!whole || source[0] < 0)
        return (origin){whole ? (int32_t)source[0] : TV_COMPUTED};
    return (origin){(int32_t)source[0] / t->src.bits, (int32_t)source[0] % t->src.bits / bits};
}

/* A load and its store meet in one thread's registers, so at most one of them moves anything. */
static tv_instruction mover_of(const tv_plan *plan)
{
    tv_instruction load = plan->src.instruction, store = plan->dst.instruction;
    return !load.family || tv_signature_of(store).lanes > tv_signature_of(load).lanes ? store
                                                                                      : load;
}

static int32_t when_absent(const tv_plan *plan)
{
    tv_instruction load = plan->src.instruction, store = plan->dst.instruction;
    if (tv_signature_of(load).zero_fill || tv_signature_of(store).zero_fill)
        return TV_ZERO;
    bool one = tv_instruction_equal(load, store) || !tv_in_memory(&plan->dst);
    return one && tv_signature_of(mover_of(plan)).lanes == 1 ? TV_UNWRITTEN : TV_UNDEFINED;
}

/* Each slot goes to its own number. */
static route direct_route(tv_ctx *cx, const tv_plan *plan, int32_t absent)
{
    origin *origins = TV_ARRAY(cx, origin, (size_t)plan->dst.width);
    for (int32_t i = 0; origins && i < plan->dst.width; i++)
        origins[i].element = i;
    return (route){1, origins, absent};
}

static route route_of(tv_ctx *cx, const tv_plan *plan)
{
    const tv_side *src = &plan->src, *dst = &plan->dst;
    tv_instruction mover = mover_of(plan);
    tv_addressing addressing = tv_addressing_in(mover);
    if (addressing == TV_BLOCK_ORIGIN || addressing == TV_DESCRIPTOR) /* a model gave the offsets */
        return direct_route(cx, plan, TV_ZERO);
    if (tv_assigns_bits(src) && tv_assigns_bits(dst) && src->steps == dst->steps)
        return direct_route(cx, plan, when_absent(plan));
    const tv_placement *t = tv_model_placement(cx, mover);
    int bits = dst->element_bits;
    if (!t || !tv_is_transfer(t) || src->element_bits != bits || src->steps != dst->steps ||
        src->width * bits != t->src.bits || dst->width * bits != t->dst.bits)
        return (route){0};
    int32_t count = tv_dst_slots(t) / bits;
    origin *origins = TV_ARRAY(cx, origin, (size_t)count);
    for (int32_t i = 0; origins && i < count; i++)
        origins[i] = origin_of(t, i * bits, bits);
    return (route){t->threads, origins, when_absent(plan)};
}

static inline bool is_on(const tv_side *side, int64_t slot)
{
    return !side->offsets || tv_is_offset(side->offsets[slot]);
}

/* Whether all the lanes are guarded off, and so skip the instruction together. */
static bool is_skipped(const tv_side *src, const route *r, int64_t first, int64_t step)
{
    for (int lane = 0; lane < r->lanes; lane++)
        if (is_on(src, tv_slot(src, first + lane, step)))
            return false;
    return true;
}

/* The lanes of a collective instruction must all be there. */
static void run_thread(const tv_plan *plan, const route *r, int64_t thread, int32_t *source_slots)
{
    const tv_side *src = &plan->src, *dst = &plan->dst;
    int64_t lane = thread % r->lanes, first = thread - lane;
    const origin *origins = r->origins + lane * dst->width;
    bool complete = first + r->lanes <= plan->threads;
    int64_t each = tv_values_per_thread(src);
    for (int64_t step = 0, to = tv_slot(dst, thread, 0); step < dst->steps; step++) {
        int64_t leader = tv_slot(src, first, step);
        bool skipped = r->lanes > 1 && complete && is_skipped(src, r, first, step);
        for (const origin *o = origins; o < origins + dst->width; o++, to++) {
            int64_t from = leader + o->lane * each + o->element;
            if (skipped || !is_on(dst, to))
                source_slots[to] = TV_UNWRITTEN;
            else if (o->lane < 0)
                source_slots[to] = o->lane;
            else if (!complete)
                source_slots[to] = TV_UNDEFINED;
            else
                source_slots[to] = is_on(src, from) ? (int32_t)from : r->absent;
        }
    }
}

const int32_t *tv_run_plan(tv_ctx *cx, const tv_plan *plan)
{
    if (!plan->paired || !plan->src.present || !plan->dst.present)
        return NULL;
    route r = route_of(cx, plan);
    size_t slots = (size_t)(plan->threads * tv_values_per_thread(&plan->dst));
    int32_t *source_slots = r.origins ? tv_alloc_raw(cx, slots * sizeof *source_slots) : NULL;
    for (int64_t thread = 0; source_slots && thread < plan->threads; thread++)
        run_thread(plan, &r, thread, source_slots);
    return source_slots;
}

/* Whether `slot` holds the element of this index. What is out of bounds is not judged here. */
static inline bool holds(const tv_side *side, int64_t slot, int64_t index)
{
    if (side->offsets && index < side->rows * side->columns && tv_is_offset(side->wanted[index]))
        return side->wanted[index] == side->offsets[slot];
    return !side->coordinates || side->coordinates[slot] < 0 || side->coordinates[slot] == index;
}

static inline int64_t index_at(const tv_side *side, int64_t slot)
{
    return side->coordinates && slot >= 0 ? side->coordinates[slot] : TV_NONE;
}

static int64_t size_of(const tv_layout *a)
{
    int64_t size = a->depth ? 1 : a->leaf.shape.word;
    for (size_t i = 0; a->depth && i < a->count; i++)
        size *= size_of(a->modes[i]);
    return size;
}

/* Tensors of different shapes may still have the same tiles, if one ends in a ragged edge. */
static bool differ_in_shape(const tv_layout *a, const tv_layout *b)
{
    for (size_t i = 0; a && b && a->depth && b->depth && a->count == b->count && i < a->count; i++)
        if (size_of(a->modes[i]) != size_of(b->modes[i]))
            return true;
    return false;
}

/* The index in `to` of the same coordinate, or one past every index if it has none. */
static int64_t reindexed(const tv_layout *from, const tv_layout *to, int64_t index)
{
    int64_t result = 0, weight = 1;
    for (size_t i = 0; i < from->count; i++) {
        int64_t size = size_of(from->modes[i]), room = size_of(to->modes[i]);
        if (index % size >= room)
            return INT64_MAX;
        result += index % size * weight;
        index /= size;
        weight *= room;
    }
    return result;
}

tv_arrivals tv_check_arrivals(const tv_plan *plan, const int32_t *source_slots)
{
    const tv_plan held = *plan; /* so that no store to the result can seem to change it */
    const tv_side *src = &held.src, *dst = &held.dst;
    tv_arrivals a = {.wrong_slot = TV_NONE, .undefined_slot = TV_NONE};
    bool reshaped = differ_in_shape(src->layout, dst->layout);
    for (int64_t to = 0, slots = plan->threads * tv_values_per_thread(dst); to < slots; to++) {
        int32_t from = source_slots[to];
        int64_t index = dst->coordinates ? index_at(dst, to) : index_at(src, from);
        if (index < 0 || from == TV_UNWRITTEN || from == TV_ZERO)
            continue;
        a.count++;
        int64_t in_src = reshaped ? reindexed(dst->layout, src->layout, index) : index;
        if (from == TV_UNDEFINED) {
            if (!a.undefined++)
                a.undefined_slot = to;
        } else if ((from < 0 || !holds(src, from, in_src) || !holds(dst, to, index)) &&
                   !a.wrong++) {
            a.wrong_slot = to;
        }
    }
    return a;
}
