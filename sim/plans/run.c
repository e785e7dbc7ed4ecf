#include "sim/plans/run.h"

#include "sim/models/model.h"

/* Where one element of an operand comes from. `lane` is negative if from no single element. */
typedef struct {
    int32_t lane, element;
} origin;

/* The instruction's model, in elements instead of bits. */
typedef struct {
    int lanes;
    const origin *origins;  /* by lane of dst, then by element */
    int32_t if_guarded_off; /* what dst receives from a source that is guarded off */
} element_map;

static origin origin_of(const tv_placement *placement, int32_t first_bit, int bits)
{
    const int64_t *source = placement->dst.locations + first_bit;
    bool whole = source[0] < 0 || (int32_t)source[0] % placement->src.bits % bits == 0;
    int64_t differs = 0, increment = source[0] >= 0, expected = source[0];
    for (int bit = 0; bit < bits; bit++, expected += increment)
        differs |= source[bit] ^ expected; /* unlike a 64-bit ==, this vectorizes with SSE2 */
    whole &= !differs;
    if (!whole || source[0] < 0)
        return (origin){whole ? (int32_t)source[0] : TV_COMPUTED};
    return (origin){(int32_t)source[0] / placement->src.bits,
                    (int32_t)source[0] % placement->src.bits / bits};
}

/* Of a load and its store, the one that can move elements between lanes. At most one of them does,
 * because they pass the elements through one thread's registers. */
static tv_instruction permuting_instruction(const tv_plan *plan)
{
    tv_instruction load = plan->src.instruction, store = plan->dst.instruction;
    return !load.family || tv_signature_of(store).lanes > tv_signature_of(load).lanes ? store
                                                                                      : load;
}

static int32_t guarded_off_result(const tv_plan *plan)
{
    tv_instruction load = plan->src.instruction, store = plan->dst.instruction;
    if (tv_signature_of(load).zero_fill || tv_signature_of(store).zero_fill)
        return TV_ZERO;
    bool same_instruction = tv_instruction_equal(load, store) || !tv_in_memory(&plan->dst);
    return same_instruction && tv_signature_of(permuting_instruction(plan)).lanes == 1
               ? TV_UNWRITTEN
               : TV_UNDEFINED;
}

/* Each slot of dst receives the slot of src that has the same number. */
static element_map identity_map(tv_ctx *cx, const tv_plan *plan, int32_t if_guarded_off)
{
    origin *origins = TV_ARRAY(cx, origin, (size_t)plan->dst.width);
    for (int32_t i = 0; origins && i < plan->dst.width; i++)
        origins[i].element = i;
    return (element_map){1, origins, if_guarded_off};
}

static element_map map_of_transfer(tv_ctx *cx, const tv_plan *plan, const tv_placement *placement)
{
    const tv_side *src = &plan->src, *dst = &plan->dst;
    int bits = dst->element_bits;
    if (!placement || !tv_is_transfer(placement) || src->element_bits != bits ||
        src->steps != dst->steps || src->width * bits != placement->src.bits ||
        dst->width * bits != placement->dst.bits)
        return (element_map){0};
    int32_t count = tv_dst_slots(placement) / bits;
    origin *origins = TV_ARRAY(cx, origin, (size_t)count);
    for (int32_t i = 0; origins && i < count; i++)
        origins[i] = origin_of(placement, i * bits, bits);
    return (element_map){placement->threads, origins, guarded_off_result(plan)};
}

static element_map element_map_of(tv_ctx *cx, const tv_plan *plan)
{
    const tv_side *src = &plan->src, *dst = &plan->dst;
    tv_instruction instruction = permuting_instruction(plan);
    tv_addressing addressing = tv_addressing_in(instruction);
    if (addressing != TV_PER_THREAD) /* a model gave the offsets */
        return identity_map(cx, plan, TV_ZERO);
    if (tv_is_subbyte_assignment(src) && tv_is_subbyte_assignment(dst) && src->steps == dst->steps)
        return identity_map(cx, plan, guarded_off_result(plan));
    return map_of_transfer(cx, plan, tv_model_placement(cx, instruction));
}

static inline bool is_active(const tv_side *side, int64_t slot)
{
    return !side->offsets || tv_is_offset(side->offsets[slot]);
}

/* Whether all the lanes are guarded off, and so skip the instruction together. */
static bool is_skipped(const tv_side *src, const element_map *map, int64_t first, int64_t step)
{
    for (int lane = 0; lane < map->lanes; lane++)
        if (is_active(src, tv_slot(src, first + lane, step)))
            return false;
    return true;
}

/* A collective instruction gives undefined results unless all of its lanes are launched. */
static void run_thread(const tv_plan *plan, const element_map *map, int64_t thread,
                       int32_t *source_slots)
{
    const tv_side *src = &plan->src, *dst = &plan->dst;
    int64_t lane = thread % map->lanes, first = thread - lane;
    const origin *origins = map->origins + lane * dst->width;
    bool complete = first + map->lanes <= plan->threads;
    int64_t per_thread = tv_values_per_thread(src);
    for (int64_t step = 0, to = tv_slot(dst, thread, 0); step < dst->steps; step++) {
        int64_t leader = tv_slot(src, first, step);
        bool skipped = map->lanes > 1 && complete && is_skipped(src, map, first, step);
        for (const origin *o = origins; o < origins + dst->width; o++, to++) {
            int64_t from = leader + o->lane * per_thread + o->element;
            if (skipped || !is_active(dst, to))
                source_slots[to] = TV_UNWRITTEN;
            else if (o->lane < 0)
                source_slots[to] = o->lane;
            else if (!complete)
                source_slots[to] = TV_UNDEFINED;
            else
                source_slots[to] = is_active(src, from) ? (int32_t)from : map->if_guarded_off;
        }
    }
}

const int32_t *tv_run_plan_by(tv_ctx *cx, const tv_plan *plan, const tv_placement *transfer)
{
    if (!plan->paired || !plan->src.present || !plan->dst.present)
        return NULL;
    element_map map = transfer ? map_of_transfer(cx, plan, transfer) : element_map_of(cx, plan);
    size_t slots = (size_t)(plan->threads * tv_values_per_thread(&plan->dst));
    int32_t *source_slots = map.origins ? tv_alloc_raw(cx, slots * sizeof *source_slots) : NULL;
    for (int64_t thread = 0; source_slots && thread < plan->threads; thread++)
        run_thread(plan, &map, thread, source_slots);
    return source_slots;
}

const int32_t *tv_run_plan(tv_ctx *cx, const tv_plan *plan)
{
    return tv_run_plan_by(cx, plan, NULL);
}

/* Whether `slot` holds the element of this index. What is out of bounds is not checked here. */
static inline bool holds(const tv_side *side, int64_t slot, int64_t index)
{
    if (side->offsets && index < side->rows * side->columns && tv_is_offset(side->wanted[index]))
        return side->wanted[index] == side->offsets[slot];
    return !side->coordinates || side->coordinates[slot] < 0 || side->coordinates[slot] == index;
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
        int64_t size = size_of(from->modes[i]), to_size = size_of(to->modes[i]);
        if (index % size >= to_size)
            return INT64_MAX;
        result += index % size * weight;
        index /= size;
        weight *= to_size;
    }
    return result;
}

tv_arrivals tv_check_arrivals(const tv_plan *plan, const int32_t *source_slots)
{
    const tv_plan local = *plan; /* a local copy cannot be aliased, so the loop is faster */
    const tv_side *src = &local.src, *dst = &local.dst;
    tv_arrivals a = {.wrong_slot = TV_NONE, .undefined_slot = TV_NONE};
    bool reshaped = !plan->by_index && differ_in_shape(src->layout, dst->layout);
    for (int64_t to = 0, slots = plan->threads * tv_values_per_thread(dst); to < slots; to++) {
        int32_t from = source_slots[to];
        int64_t index = dst->coordinates ? tv_element_index(dst, to) : tv_element_index(src, from);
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
