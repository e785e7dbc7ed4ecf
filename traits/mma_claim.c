#include "traits/mma_claim.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"

const char *tv_operand_name(tv_mma_operand i)
{
    static const char *const names[TV_MAX_OPERANDS] = {"A", "B", "C", "D", "E", "SFA", "SFB"};
    return names[i];
}

const tv_tuple *tv_shape_of_signature(tv_ctx *cx, const tv_signature *s)
{
    return tv_tuple_of_words(cx, (int64_t[]){s->shape.m, s->shape.n, s->shape.k}, TV_AXES);
}

/* --- From an instruction to an op --- */

static bool swaps(const tv_op *op)
{
    return op->passing && op->passing->swaps;
}

tv_signature tv_op_signature(const tv_op *op)
{
    tv_signature given = tv_signature_of(op->instruction), s = given;
    s.lanes /= (int)tv_max(s.products.count, 1);
    if (!swaps(op))
        return s;
    s.shape.m = given.shape.n;
    s.shape.n = given.shape.m;
    s.operands[TV_OPERAND_A] = given.operands[TV_OPERAND_B];
    s.operands[TV_OPERAND_B] = given.operands[TV_OPERAND_A];
    for (tv_mma_operand i = TV_OPERAND_C; i <= TV_OPERAND_D; i++) {
        s.operands[i].rows = s.shape.m;
        s.operands[i].columns = s.shape.n;
    }
    return s;
}

const tv_layout *tv_op_lanes(tv_ctx *cx, const tv_op *op)
{
    tv_signature s = tv_signature_of(op->instruction);
    if (s.products.count <= 1)
        return tv_leaf64(cx, s.lanes, s.lanes > 1);
    int period = s.products.stride * s.products.count;
    return TV_LAYOUT(cx, tv_leaf64(cx, s.products.stride, 1),
                     tv_leaf64(cx, s.lanes / period, period));
}

const char *tv_passing_order_text(tv_ctx *cx, const tv_op *op, tv_mma_operand i)
{
    tv_text out = {.cx = cx};
    for (int64_t r = 0; r < op->registers[i].count; r++)
        tv_printf(&out, "%s%d", r ? ", " : "", op->passing->order[i][r]);
    return tv_string(&out);
}

static int32_t stored_values(const tv_placed_operand *o)
{
    return o->bits / o->unit;
}

static int64_t *new_locations(tv_ctx *cx, size_t count)
{
    int64_t *locations = tv_alloc_raw(cx, count * sizeof *locations);
    for (size_t k = 0; locations && k < count; k++)
        locations[k] = TV_UNWRITTEN;
    return locations;
}

/* Keeps the lanes of the first product, and the first `values` of each. */
static void keep(tv_ctx *cx, const tv_signature *s, tv_placed_operand *o, int32_t values)
{
    int64_t *kept = new_locations(cx, (size_t)s->lanes * (size_t)values), *to = kept;
    for (int lane = 0; kept && lane < s->lanes; lane++) {
        if (lane / s->products.stride % s->products.count)
            continue;
        memcpy(to, o->locations + (ptrdiff_t)lane * stored_values(o), (size_t)values * sizeof *to);
        to += values;
    }
    o->locations = kept;
    o->bits = values * o->unit;
}

/* An op may have a narrower register for its scale factors, if the instruction reads no more. */
static int32_t scale_factors_held(const tv_placed_operand *o, int threads, tv_registers held)
{
    int32_t values = stored_values(o), needed = 1;
    for (int32_t k = 0; k < threads * values; k++)
        if (o->locations[k] >= 0)
            needed = (int32_t)tv_max(needed, k % values + 1);
    return (int32_t)tv_min(values, tv_max(needed, held.count * held.bits / o->unit));
}

static void reorder(tv_ctx *cx, tv_placed_operand *o, int threads, const uint8_t *order,
                    int64_t registers)
{
    size_t values = (size_t)stored_values(o), each = values / (size_t)registers;
    int64_t *passed = new_locations(cx, (size_t)threads * values);
    for (size_t first = 0; passed && first < (size_t)threads * values; first += values)
        for (size_t r = 0; r < (size_t)registers; r++)
            memcpy(passed + first + order[r] * each, o->locations + first + r * each,
                   each * sizeof *passed);
    o->locations = passed;
}

static void transpose(tv_ctx *cx, tv_placed_operand *o, int threads, int rows, int columns)
{
    size_t count = (size_t)threads * (size_t)stored_values(o);
    o->locations = tv_duplicate(cx, o->locations, count * sizeof *o->locations);
    for (size_t k = 0; o->locations && k < count; k++) {
        int64_t element = o->locations[k] / o->unit;
        if (o->locations[k] >= 0)
            o->locations[k] = (element / rows + element % rows * columns) * o->unit;
    }
}

const tv_placement *tv_op_placement(tv_ctx *cx, const tv_op *op, const tv_placement *of_instruction)
{
    if (!of_instruction)
        return NULL;
    tv_signature s = tv_signature_of(op->instruction);
    tv_placement p = *of_instruction;
    p.threads = s.lanes / s.products.count;
    for (tv_mma_operand i = 0; i < p.operand_count && !tv_failed(cx); i++) {
        tv_placed_operand *o = &p.operands[i];
        if (swaps(op) && i <= TV_OPERAND_B)
            *o = of_instruction->operands[i == TV_OPERAND_A ? TV_OPERAND_B : TV_OPERAND_A];
        o->located_in = i;
        if (i == TV_OPERAND_C && op->passing && op->passing->in_place)
            o->locations = NULL;
        if (!o->locations)
            continue;
        if (i >= TV_OPERAND_SFA)
            keep(cx, &s, o, scale_factors_held(o, s.lanes, op->registers[i]));
        else if (s.products.count > 1)
            keep(cx, &s, o, stored_values(o));
        if (swaps(op) && tv_column_axis(i) == TV_AXIS_N)
            transpose(cx, o, p.threads, s.shape.m, s.shape.n);
        tv_mma_operand passed = i == TV_OPERAND_D && !op->registers[i].count ? TV_OPERAND_C : i;
        if (op->passing && op->passing->order[passed])
            reorder(cx, o, p.threads, op->passing->order[passed], op->registers[passed].count);
    }
    return tv_duplicate(cx, &p, sizeof p);
}

/* --- Claims --- */

const tv_layout *tv_layout_in_memory(tv_ctx *cx, const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    bool shared = o->bits >= (int64_t)o->rows * o->columns * o->element_bits;
    int rows = shared ? o->rows : o->rows / s->lanes;
    const tv_layout *values = TV_LAYOUT(cx, tv_leaf64(cx, rows, 1),
                                        tv_leaf64(cx, tv_axis_size(s, tv_column_axis(i)), o->rows));
    return TV_LAYOUT(cx, tv_leaf64(cx, s->lanes, shared ? 0 : rows), values);
}

int64_t tv_logical_values(const tv_signature *s, const tv_placement *p, tv_mma_operand i)
{
    return (int64_t)stored_values(&p->operands[i]) * tv_span_of(s, i);
}

/* The stored element that all of a slot's `span` logical ones lie in. */
static int64_t stored_element(const int64_t *logical, int span, int rows)
{
    int64_t row = logical[0] % rows, column = logical[0] / rows / span;
    int64_t first = row + column * span * rows;
    for (int64_t k = 0, next = first; k < span; k++, next += rows) {
        int64_t past = logical[k] - first;
        if (logical[k] != next && (past < 0 || past % rows || past / rows >= span))
            return TV_UNWRITTEN;
    }
    return logical[0] < 0 ? TV_UNWRITTEN : row + column * rows;
}

static bool lies_within(tv_ctx *cx, const tv_layout *a, int64_t size)
{
    tv_bounds bounds = tv_value_bounds(cx, a);
    return !a->outer && tv_int_is(bounds.least, 0) && tv_int_lt(bounds.greatest, tv_int_of(size));
}

static const tv_layout *times_unit(tv_ctx *cx, const tv_layout *leaf, void *unit)
{
    return tv_leaf(cx, leaf->leaf.shape,
                   tv_int_mul(cx, leaf->leaf.stride, tv_int_of(*(const int32_t *)unit)));
}

/* A name beyond the tile is no element, and could overflow as a location. */
static int64_t *claimed_locations(tv_ctx *cx, const tv_layout *layout, const tv_operand *matrix,
                                  int span, size_t count, int32_t unit)
{
    uint64_t size = (uint64_t)matrix->rows * (uint64_t)matrix->columns;
    if (span == 1 && lies_within(cx, layout, (int64_t)size))
        return tv_slot_names(cx, tv_map_leaves(cx, layout, times_unit, &unit));
    int64_t *names = tv_slot_names(cx, layout);
    for (size_t k = 0; names && k < count; k++) {
        int64_t element = stored_element(names + k * (size_t)span, span, matrix->rows);
        names[k] = (uint64_t)element < size ? element * unit : TV_UNWRITTEN;
    }
    return names;
}

static int64_t *by_lane(tv_ctx *cx, int64_t *by_thread, const int32_t *threads, int32_t count,
                        size_t values)
{
    if (!threads || !by_thread)
        return by_thread;
    int64_t *moved = new_locations(cx, (size_t)count * values);
    for (size_t u = 0; moved && u < (size_t)count; u++)
        memcpy(moved + (size_t)threads[u] * values, by_thread + u * values, values * sizeof *moved);
    return moved;
}

const tv_placement *tv_claimed_fragments(tv_ctx *cx, const tv_trait *trait, const tv_signature *s,
                                         const tv_placement *like, const int32_t *threads)
{
    tv_placement claim = *like;
    for (tv_mma_operand i = 0; i < claim.operand_count; i++) {
        tv_placed_operand *o = &claim.operands[i];
        const tv_placed_operand *c = &claim.operands[TV_OPERAND_C];
        const tv_layout *layout = tv_operand_layout(trait, i);
        if (!o->locations || !layout) {
            o->locations = NULL;
        } else if (i == TV_OPERAND_D && c->locations && c->unit == o->unit) {
            o->locations = c->locations;
        } else {
            size_t values = (size_t)stored_values(o);
            int64_t *locations = claimed_locations(cx, layout, &s->operands[i], tv_span_of(s, i),
                                                   values * (size_t)claim.threads, o->unit);
            o->locations = by_lane(cx, locations, threads, claim.threads, values);
        }
    }
    return tv_duplicate(cx, &claim, sizeof claim);
}

/* A tile of fewer rows than tensor memory has lanes is cut into runs of columns that fill them. The
 * exception is 64 rows of one CTA, which take the first half of each warp's 32 lanes. */
const tv_layout *tv_tensor_memory_fragment(tv_ctx *cx, const tv_frg_type *type, int rows,
                                           int columns)
{
    enum { LANES = 128 };
    const int64_t lane = TV_TENSOR_LANE_BITS;
    bool spreads = type->ctas == 1 && !type->weight_stationary;
    if ((rows != LANES && rows != LANES / 2 && (rows != LANES / 4 || spreads)) ||
        !type->storage_bits || !type->ctas)
        return NULL;
    int runs = spreads || type->duplicated ? 1 : LANES / rows;
    if (columns % runs)
        return NULL;
    const tv_layout *down = spreads && rows < LANES ? TV_LAYOUT(cx, tv_leaf64(cx, 16, lane),
                                                                tv_leaf64(cx, 4, 32 * lane))
                                                    : tv_leaf64(cx, rows, lane);
    return TV_LAYOUT(cx, down,
                     TV_LAYOUT(cx, tv_leaf64(cx, columns / runs, type->storage_bits),
                               tv_leaf64(cx, runs, rows * lane)));
}
