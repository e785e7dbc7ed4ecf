/* The ports of a copy are the sides of its plan, indexed as matrices. */
#include "sim/chains/ports.h"
#include "sim/plans/tiled_copy.h"
#include "sim/plans/tma_tile.h"

/* An op with no model of its own still reads or writes each of its registers at one address. */
static const int64_t *whole_registers(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                      int64_t run)
{
    int64_t slots = plan->threads * tv_values_per_thread(side);
    if (run <= 1 || side->width % run)
        return side->offsets;
    int64_t *offsets = tv_plan_offsets(cx, slots, 1, 1);
    for (int64_t slot = 0; offsets && slot < slots; slot++) {
        int64_t first = side->offsets[slot - slot % run];
        offsets[slot] = tv_is_offset(first) ? first + slot % run : first;
    }
    return offsets;
}

static const int32_t *in_order(tv_ctx *cx, int64_t count)
{
    int32_t *indices = tv_alloc_raw(cx, (size_t)count * sizeof *indices);
    for (int32_t i = 0; indices && i < count; i++)
        indices[i] = i;
    return indices;
}

/* Gives each slot the coordinate `table[coordinate]`. */
static void reindex(tv_ctx *cx, tv_port *port, const int32_t *table, tv_tile_size size)
{
    int64_t slots = port->coordinates ? tv_port_slots(port) : 0;
    int32_t *coordinates = tv_alloc_raw(cx, (size_t)slots * sizeof *coordinates);
    if (!coordinates || !port->coordinates)
        return;
    for (int64_t slot = 0; slot < slots; slot++)
        coordinates[slot] = port->coordinates[slot] < 0 ? TV_NONE : table[port->coordinates[slot]];
    port->coordinates = coordinates;
    port->rows = size.rows;
    port->columns = size.columns;
}

void tv_reindex_step(tv_tracer *t, size_t step, tv_end end, const int32_t *table, tv_tile_size size)
{
    reindex(t->cx, &t->trace->steps[step].ports[end], table, size);
    reindex(t->cx, &t->tensors[step][end], table, size);
}

static void place_end(tv_tracer *t, size_t step, tv_end end, int64_t row, int64_t column,
                      tv_tile_size whole)
{
    tv_port *port = &t->trace->steps[step].ports[end];
    int32_t *table = TV_ARRAY(t->cx, int32_t, (size_t)(port->rows * port->columns));
    if (!table)
        return;
    for (int64_t i = 0; i < port->rows * port->columns; i++)
        table[i] = (int32_t)(row + i % port->rows + whole.rows * (column + i / port->rows));
    tv_reindex_step(t, step, end, table, whole);
}

void tv_place_step(tv_tracer *t, size_t step, int64_t row, int64_t column, tv_tile_size whole)
{
    place_end(t, step, TV_SOURCE, row, column, whole);
    place_end(t, step, TV_DESTINATION, row, column, whole);
}

/* Blackwell's tensors are ((M,N), MMAs along M, along N). The tile of a copy that is built for one
 * has three modes too, which tells it from a tensor (M,N,stages) whose first mode is nested. */
static bool is_by_mmas(const tv_copy *copy, const tv_layout *a)
{
    return copy && tv_rank(a) == 3 && tv_rank(a->modes[0]) == 2 &&
           (tv_tuple_rank(copy->tiled->tiler) != 2 || copy->src.space == TV_TENSOR_MEMORY ||
            copy->dst.space == TV_TENSOR_MEMORY);
}

static void index_as_matrix(tv_tracer *t, size_t step, tv_end end, const tv_layout *a)
{
    tv_ctx *cx = t->cx;
    int64_t m = tv_mode_count(cx, a->modes[0], 0), n = tv_mode_count(cx, a->modes[0], 1);
    int64_t down = tv_mode_count(cx, a, 1);
    tv_tile_size size = {m * down, n * tv_mode_count(cx, a, 2)};
    int32_t *table = TV_ARRAY(cx, int32_t, (size_t)(size.rows * size.columns));
    if (!table)
        return;
    for (int64_t i = 0; i < size.rows * size.columns; i++) {
        int64_t mma = i / (m * n);
        table[i] = (int32_t)(i % m + mma % down * m + size.rows * (i / m % n + mma / down * n));
    }
    tv_reindex_step(t, step, end, table, size);
}

static int64_t stages_of(tv_ctx *cx, const tv_side *side, const tv_layout *a)
{
    if (tv_rank(a) < 3 || tv_layout_holds(a, TV_UNKNOWN_INT))
        return 1;
    return tv_max(side->columns / tv_max(tv_mode_count(cx, a, 1), 1), 1);
}

/* An atom only moves bits, so the type that a tensor names comes before the atom's. */
static const char *type_at(const tv_chain_step *step, tv_end end)
{
    const tv_copy *copy = tv_copy_of(step->copy);
    const tv_copy_atom *atom = tv_step_atom(step);
    if (copy && (copy->types[end] || copy->types[!end]))
        return copy->types[copy->types[end] ? end : !end];
    return atom ? atom->type : NULL;
}

static void open_end(tv_tracer *t, size_t step, tv_end end)
{
    tv_ctx *cx = t->cx;
    tv_traced_step *s = &t->trace->steps[step];
    const tv_side *side = &s->plan->sides[end], *other = &s->plan->sides[!end];
    const tv_copy_atom *atom = tv_step_atom(s->step);
    const tv_layout *shape = side->layout ? side->layout : other->layout;
    bool by_mmas = is_by_mmas(tv_copy_of(s->step->copy), shape);
    tv_port *port = &s->ports[end], *tensor = &t->tensors[step][end];
    *port = (tv_port){side->space,
                      {type_at(s->step, end), side->element_bits},
                      side->rows,
                      side->columns,
                      by_mmas ? 1 : stages_of(cx, side, shape),
                      side->space == TV_REGISTERS ? NULL : side->layout,
                      s->plan->threads,
                      tv_values_per_thread(side),
                      side->space == TV_REGISTERS ? NULL : side->offsets,
                      side->coordinates};
    if (port->addresses && atom && t->ops[step].placement && !side->instruction.family)
        port->addresses =
            whole_registers(cx, s->plan, side, atom->trait->op.registers[end].bits / atom->bits);
    if (port->addresses) {
        *tensor = *port;
        tensor->threads = 1;
        tensor->values = side->rows * side->columns;
        tensor->addresses = side->wanted;
        tensor->coordinates = in_order(cx, tensor->values);
    }
    if (s->plan->boxes && side->space == TV_SHARED) { /* the descriptor decides, not the tensor */
        port->coordinates = other->coordinates;
        port->layout = atom ? tv_tensor_addresses(cx, atom->tma->shared) : port->layout;
    }
    if (by_mmas)
        index_as_matrix(t, step, end, shape);
}

/* A tensor that ends in a ragged edge is a corner of the other one. */
static void match_edges(tv_tracer *t, size_t step)
{
    const tv_traced_step *s = &t->trace->steps[step];
    const tv_port *src = &s->ports[TV_SOURCE], *dst = &s->ports[TV_DESTINATION];
    if (src->rows * src->columns != dst->rows * dst->columns && src->stages + dst->stages == 2)
        tv_place_step(
            t, step, 0, 0,
            (tv_tile_size){tv_max(src->rows, dst->rows), tv_max(src->columns, dst->columns)});
}

static bool names_elements(const tv_side *side)
{
    return side->present && side->rows && side->coordinates &&
           (side->space == TV_REGISTERS || (side->offsets && side->wanted));
}

static void open_copy(tv_tracer *t, size_t step)
{
    const tv_traced_step *s = &t->trace->steps[step];
    const tv_plan *plan = s->plan;
    const char *why_unknown = t->ops[step].why_unknown;
    if (!plan || tv_failed(t->cx))
        return;
    if (!plan->src.present && !plan->dst.present)
        tv_stop_at_step(t, step, "%s",
                        plan->errors.count ? plan->errors.at[0].message : "it would not compile");
    else if (!plan->paired || !names_elements(&plan->src) || !names_elements(&plan->dst))
        tv_fail_at(t->cx, s->step->at,
                   "%s cannot be a step: it does not copy one tensor to another",
                   tv_step_name(t->cx, t->trace->chain, step));
    else if (!s->moves && (!tv_are_legal(&s->simulation->src.vectors) ||
                           !tv_are_legal(&s->simulation->dst.vectors)))
        tv_stop_at_step(t, step, "its vectors are not legal");
    else if (!s->moves)
        tv_stop_at_step(t, step, "nothing shows where its op puts the elements: %s",
                        why_unknown ? why_unknown : "no model fits it");
    if (tv_has_stopped(t))
        return;
    open_end(t, step, TV_SOURCE);
    open_end(t, step, TV_DESTINATION);
    match_edges(t, step);
}

static void simulate(tv_tracer *t, size_t step, const tv_plan_spec *spec)
{
    tv_ctx *cx = t->cx;
    tv_traced_step *s = &t->trace->steps[step];
    s->simulation = tv_simulate(cx, tv_lower(cx, spec));
    tv_locate(cx, s->step->at, cx->warning_count);
    if (!s->simulation)
        return;
    tv_simulation own = *s->simulation;
    if (t->ops[step].placement && tv_are_legal(&own.src.vectors) &&
        tv_are_legal(&own.dst.vectors)) {
        own.source_slots = tv_run_plan_by(cx, own.plan, t->ops[step].placement);
        if (own.source_slots)
            own.arrivals = tv_check_arrivals(own.plan, own.source_slots);
        s->simulation = tv_duplicate(cx, &own, sizeof own);
    }
    s->plan = own.plan;
    s->moves = own.source_slots;
}

void tv_simulate_copy_step(tv_tracer *t, size_t step)
{
    const tv_plan_spec *spec = t->trace->chain->steps[step].copy;
    const tv_copy *copy = tv_copy_of(spec);
    simulate(t, step, spec);
    if (!copy || tv_memory_layout(copy))
        open_copy(t, step);
}

void tv_repeat_copy_step(tv_tracer *t, size_t step, tv_tile_size tile)
{
    tv_ctx *cx = t->cx;
    tv_traced_step *s = &t->trace->steps[step];
    if (tile.rows && s->moves) {
        tv_copy copy = *tv_copy_of(s->step->copy);
        copy.src = copy.dst =
            (tv_tensor){tv_compact_tile(cx, tile), TV_REGISTERS, TV_DEFAULT_ALIGN};
        copy.fragments[TV_SOURCE] = copy.fragments[TV_DESTINATION] = NULL;
        s->plan = tv_failed(cx) ? NULL : tv_lower(cx, tv_copy_spec(cx, &copy));
        s->moves = s->plan ? tv_run_plan_by(cx, s->plan, t->ops[step].placement) : NULL;
    }
    open_copy(t, step);
}

static bool reaches(const tv_port *port, int64_t address)
{
    for (int64_t slot = 0; slot < tv_port_slots(port); slot++)
        if (port->addresses[slot] == address)
            return true;
    return false;
}

void tv_match_stage(tv_tracer *t, size_t step, tv_end end, const tv_port *other)
{
    tv_traced_step *s = &t->trace->steps[step], given = *s;
    if (!tv_tma_copy_of(s->step->copy) || s->ports[end].space != TV_SHARED ||
        other->space != TV_SHARED)
        return;
    tv_port tensors[] = {t->tensors[step][TV_SOURCE], t->tensors[step][TV_DESTINATION]};
    while (!tv_has_stopped(t) && !reaches(&s->ports[end], other->addresses[0])) {
        if (!s->plan->other_case) {
            *s = given;
            memcpy(t->tensors[step], tensors, sizeof tensors);
            return;
        }
        simulate(t, step, s->plan->other_case);
        open_copy(t, step);
    }
    s->simulation = given.simulation; /* the rules go through every stage from the first */
}
