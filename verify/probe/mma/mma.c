/* Probing an MMA. Only the sizes of its registers are given. The rest is read off its results:
 *
 *     types.c     the types in which it multiplies
 *     slots.c     which slots make up A, B, C and D
 *     sparse.c    the metadata
 *     confirm.c   that these explain what it makes of random values
 *
 * Results cannot show how M, N and K are numbered. A descriptor says so for its operand. Otherwise
 * they are numbered as the slots of a fragment come: by warp, register, lane and element. For the
 * instructions of the PTX ISA that gives the ISA's own numbers. */
#include "verify/probe/mma/mma.h"

#include "base/arithmetic.h"
#include "verify/probe/mma/prober.h"

#include <stdlib.h>

static int32_t slots_per_thread(const tv_mma_prober *p, tv_mma_operand operand)
{
    return p->formats[operand].slots / p->probe->threads;
}

static bool is_in_registers(const tv_mma_prober *p, tv_mma_operand operand)
{
    return tv_cell_of(p, operand)->bytes && !tv_cell_of(p, operand)->tile_bytes;
}

/* --- Numbering --- */

static int64_t rank_of(const tv_mma_prober *p, tv_mma_operand operand, int32_t slot)
{
    if (!is_in_registers(p, operand))
        return slot;
    int64_t values = slots_per_thread(p, operand), thread = slot / values, value = slot % values;
    int64_t in_word = tv_max(1, 32 / p->formats[operand].bits);
    int64_t word = thread / TV_WARP * values + value / in_word;
    return (word * TV_WARP + thread % TV_WARP) * in_word + value % in_word;
}

/* The indices of `count` slots that lie `stride` apart, in the order of their ranks. */
static const int64_t *order_of(const tv_mma_prober *p, tv_mma_operand operand, int32_t count,
                               int32_t stride)
{
    int64_t *order = TV_ARRAY(p->cx, int64_t, (size_t)count);
    for (int32_t i = 0; order && i < count; i++)
        order[i] = rank_of(p, operand, p->matrices[operand].at[(ptrdiff_t)i * stride]) * count + i;
    if (order)
        qsort(order, (size_t)count, sizeof *order, tv_compare_int64);
    for (int32_t i = 0; order && i < count; i++)
        order[i] %= count;
    return order;
}

static void reorder(tv_mma_prober *p, tv_mma_operand operand, const int64_t *rows,
                    const int64_t *columns)
{
    tv_slot_matrix from = p->matrices[operand];
    tv_slot_matrix to = tv_slot_matrix_new(p->cx, from.rows, from.columns);
    for (int32_t c = 0; to.at && c < to.columns; c++)
        for (int32_t r = 0; r < to.rows; r++)
            *tv_slot_at(to, r, c) = *tv_slot_at(from, (int32_t)rows[r], (int32_t)columns[c]);
    p->matrices[operand] = to;
}

static bool number_axes(tv_mma_prober *p)
{
    tv_slot_matrix a = p->matrices[TV_OPERAND_A], b = p->matrices[TV_OPERAND_B];
    const int64_t *m = order_of(p, TV_OPERAND_A, a.rows, 1);
    const int64_t *n = order_of(p, TV_OPERAND_B, b.rows, 1);
    const int64_t *k = order_of(p, TV_OPERAND_B, b.columns, b.rows);
    reorder(p, TV_OPERAND_A, m, k);
    reorder(p, TV_OPERAND_B, n, k);
    reorder(p, TV_OPERAND_D, m, n);
    return !tv_failed(p->cx);
}

static bool follows_descriptor(const tv_mma_prober *p, tv_mma_operand operand, bool mn_major)
{
    tv_slot_matrix m = p->matrices[operand];
    for (int32_t c = 0; c < m.columns; c++)
        for (int32_t r = 0; r < m.rows; r++)
            if (*tv_slot_at(m, r, c) != tv_tile_slot(p, operand, mn_major, r, c))
                return false;
    return true;
}

/* --- What was found --- */

typedef struct {
    int64_t at[TV_MAX_BLOCK];
    int32_t count;
    int32_t index_of[TV_MAX_BLOCK]; /* of each thread among them */
} lane_set;

/* The threads that hold a part of the product. False if a slot holds two elements. */
static bool find_lanes(const tv_mma_prober *p, lane_set *lanes)
{
    bool holds[TV_MAX_BLOCK] = {0};
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_E; operand++) {
        tv_slot_matrix m = p->matrices[operand];
        bool *taken = TV_ARRAY(p->cx, bool, (size_t)p->formats[operand].slots);
        for (int32_t i = 0; i < m.rows * m.columns; i++) {
            if (!taken || taken[m.at[i]])
                return false;
            taken[m.at[i]] = true;
            if (is_in_registers(p, operand))
                holds[m.at[i] / slots_per_thread(p, operand)] = true;
        }
    }
    lanes->count = 0;
    for (int32_t thread = 0; thread < p->probe->threads; thread++) {
        lanes->index_of[thread] = lanes->count;
        if (holds[thread])
            lanes->at[lanes->count++] = thread;
    }
    return true;
}

static bool fills_registers(const tv_mma_prober *p, tv_mma_operand operand, const lane_set *lanes)
{
    tv_slot_matrix m = p->matrices[operand];
    return m.rows * m.columns == lanes->count * slots_per_thread(p, operand);
}

static bool find_addend(tv_mma_prober *p, lane_set *lanes)
{
    for (size_t next = 0; tv_try_addend_type(p, &next);)
        if (tv_find_addend(p) && find_lanes(p, lanes) && fills_registers(p, TV_OPERAND_C, lanes) &&
            fills_registers(p, TV_OPERAND_D, lanes))
            return true;
    return false;
}

/* Why the op is no MMA in the types that are set, or NULL. */
static const char *find_placement(tv_mma_prober *p, lane_set *lanes)
{
    memset(p->matrices, 0, sizeof p->matrices);
    if (!tv_find_factors(p) || !number_axes(p))
        return "its results are not the sums of products of two matrices";
    if (tv_is_sparse(p) && !tv_find_metadata(p))
        return "its metadata does not select elements as that of a sparse MMA does";
    if (!find_addend(p, lanes))
        return "it does not add each element of C to one of D, or it uses an element twice";
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_B; operand++)
        if (!is_in_registers(p, operand) && !follows_descriptor(p, operand, false) &&
            !follows_descriptor(p, operand, true))
            return "it does not read shared memory as its descriptor says";
    if (!tv_confirm_product(p, lanes->at, lanes->count))
        return "random values did not give A * B + C in all its lanes";
    return NULL;
}

int64_t *tv_share_table(tv_ctx *cx, tv_map *tables, tv_mark before, int64_t *table, size_t count)
{
    size_t bytes = count * sizeof *table;
    int64_t *equal = table ? tv_map_get(tables, (const char *)table, bytes) : NULL;
    if (equal)
        tv_ctx_rewind(cx, before);
    else if (table)
        tv_map_put(cx, tables, (const char *)table, bytes, table);
    return equal ? equal : table;
}

static int64_t *locations_of(tv_ctx *cx, const tv_mma_prober *p, tv_mma_operand operand,
                             const lane_set *lanes, tv_map *tables)
{
    tv_slot_matrix m = p->matrices[operand];
    int32_t values = slots_per_thread(p, operand), count = lanes->count * values;
    tv_mark before = tv_ctx_mark(cx);
    int64_t *table = TV_ARRAY(cx, int64_t, (size_t)count);
    for (int32_t i = 0; table && i < count; i++)
        table[i] = TV_UNDEFINED;
    for (int32_t i = 0; table && i < m.rows * m.columns; i++)
        table[lanes->index_of[m.at[i] / values] * values + m.at[i] % values] =
            (int64_t)i * p->formats[operand].bits;
    return tv_share_table(cx, tables, before, table, (size_t)count);
}

tv_observation tv_mma_observation(tv_ctx *cx, tv_signature s, const int64_t *lanes,
                                  int64_t *const *locations)
{
    const tv_operand *a = &s.operands[TV_OPERAND_A], *b = &s.operands[TV_OPERAND_B];
    s.operand_count = TV_MAX_OPERANDS;
    s.shape.m = a->rows;
    s.shape.n = b->rows;
    s.shape.k = b->columns;
    s.products.count = s.products.stride = 1;
    tv_placement placement = {s.lanes, s.operand_count};
    for (size_t i = 0; i < TV_PROBED_OPERANDS; i++) {
        tv_operand *o = &s.operands[i];
        if (o->space == TV_SHARED) {
            o->addressing = TV_DESCRIPTOR;
            o->bits = o->rows * o->columns * o->element_bits;
        }
        placement.operands[i] =
            (tv_placed_operand){o->space, o->addressing, o->bits, locations[i], o->element_bits, i};
    }
    return (tv_observation){tv_duplicate(cx, &placement, sizeof placement),
                            .signature = tv_duplicate(cx, &s, sizeof s), .lanes = lanes};
}

static tv_observation observation_of(tv_ctx *cx, const tv_mma_prober *p, const lane_set *lanes,
                                     tv_map *tables)
{
    tv_signature s = {lanes->count, .in_place = tv_accumulates_in_place(p->probe->mma)};
    int64_t *locations[TV_PROBED_OPERANDS] = {0};
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_E; operand++) {
        bool in_registers = is_in_registers(p, operand);
        if (!tv_cell_of(p, operand)->bytes)
            continue;
        s.operands[operand] = (tv_operand){
            .space = in_registers ? TV_REGISTERS : TV_SHARED,
            .bits = 8 * tv_cell_of(p, operand)->bytes,
            .type = p->formats[operand].type,
            .element_bits = p->formats[operand].bits,
            .rows = p->matrices[operand].rows,
            .columns = p->matrices[operand].columns,
            .mn_major = !in_registers && !follows_descriptor(p, operand, false),
        };
        locations[operand] = in_registers ? locations_of(cx, p, operand, lanes, tables) : NULL;
    }
    return tv_mma_observation(
        cx, s, tv_duplicate(cx, lanes->at, (size_t)lanes->count * sizeof *lanes->at), locations);
}

/* The emulator stops where a result would be inexact, as it is under the wrong types. Any other
 * cause for which it stops shows on zeros too. */
static void allow_inexact_results(tv_mma_prober *p)
{
    tv_rounds zeros;
    p->may_be_inexact = tv_rounds_new(p, 1, &zeros) && tv_run_rounds(&zeros);
}

/* Wrong types can pass the first test, so the search goes on. The first reason is the likeliest. */
static tv_observation observe(tv_ctx *cx, tv_mma_prober *p, tv_map *tables)
{
    const char *why = NULL;
    lane_set lanes;
    if (tv_is_sparse(p))
        tv_set_format(p, TV_OPERAND_E, TV_UNTYPED, TV_METADATA_BITS);
    if (p->executor->ptx_for)
        allow_inexact_results(p);
    for (size_t next = 0; tv_find_next_types(p, &next);) {
        tv_mark mark = tv_ctx_mark(p->cx);
        const char *wrong = find_placement(p, &lanes);
        if (!wrong)
            return observation_of(cx, p, &lanes, tables);
        why = why ? why : wrong;
        if (!p->stopped.reason)
            tv_ctx_rewind(p->cx, mark);
    }
    if (p->stopped.reason || tv_failed(p->cx))
        why = p->stopped.reason ? p->stopped.reason : tv_error(p->cx);
    else if (!why)
        why = "its results are no product in any type that is probed; is its body behind a macro "
              "that is off for this architecture?";
    return (tv_observation){.reason = tv_copy_string(cx, why), .fault = p->stopped.fault};
}

tv_observation tv_observe_mma(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe,
                              const tv_signature *hint, tv_map *tables)
{
    tv_mma_prober p = {tv_ctx_new(), executor, probe, hint, .nibble = TV_LOW_HALF};
    if (!p.cx)
        return (tv_observation){.reason = "out of memory"};
    tv_observation seen = observe(cx, &p, tables);
    seen.modelled = p.modelled;
    tv_ctx_free(p.cx);
    return seen;
}
