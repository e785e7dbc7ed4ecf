/* Which register each value of a step is. A kernel declares its registers as an MMA's fragment, and
 * a copy sees them through retile_S or retile_D. Between copies that serve no MMA, value i of one
 * is value i of the next. */
#include "algebra/evaluate.h"
#include "sim/chains/ports.h"
#include "sim/plans/tiled_copy.h"
#include "traits/tiled/partition.h"

#include <inttypes.h>

static const tv_port *register_port(const tv_tracer *t, size_t step)
{
    const tv_port *ports = t->trace->steps[step].ports;
    return ports[TV_SOURCE].space == TV_REGISTERS ? &ports[TV_SOURCE] : &ports[TV_DESTINATION];
}

/* Of a thread, in all the copies that share the step's fragment. */
static int64_t all_values(const tv_traced_step *s, tv_end end)
{
    return s->ports[end].values * (int64_t)s->blocks.count;
}

static bool passes_registers_on(const tv_traced_step *s)
{
    return s->step->kind == TV_STEP_RELAYOUT || (s->ports[TV_SOURCE].space == TV_REGISTERS &&
                                                 s->ports[TV_DESTINATION].space == TV_REGISTERS);
}

static tv_tiling tiling_of(const tv_chain_step *step)
{
    const tv_copy *copy = tv_copy_of(step->copy);
    return copy ? copy->tiled->given : (tv_tiling){.mma = step->mma, .operand = step->operand};
}

/* The step whose MMA declares the registers that `step` uses at `end`, or the chain's count. The
 * candidates are the two steps at which the tile enters the registers and leaves them. */
static size_t declaring_step(const tv_tracer *t, size_t step, tv_end end)
{
    const tv_chain *chain = t->trace->chain;
    if (chain->steps[step].kind == TV_STEP_OPERAND)
        return step;
    tv_step_range blocks = t->trace->steps[step].blocks;
    size_t first = blocks.first - (end == TV_SOURCE && blocks.first);
    size_t last = blocks.first + blocks.count - 1;
    last += end == TV_DESTINATION && last + 1 < chain->count;
    while (first && passes_registers_on(&t->trace->steps[first]))
        first--;
    while (last + 1 < chain->count && passes_registers_on(&t->trace->steps[last]))
        last++;
    tv_tiling own = tiling_of(&chain->steps[step]);
    tv_tiling in = tiling_of(&chain->steps[first]), out = tiling_of(&chain->steps[last]);
    bool produced = chain->steps[first].kind == TV_STEP_OPERAND;
    if (chain->steps[last].kind == TV_STEP_OPERAND &&
        (!produced || (own.mma && own.operand == out.operand)))
        return last;
    return produced || (in.mma && out.mma && in.operand == out.operand) ? first : chain->count;
}

static const tv_layout *fragment_of(tv_tracer *t, size_t step, tv_end end)
{
    size_t owner = declaring_step(t, step, end);
    if (owner == t->trace->chain->count)
        return NULL;
    tv_tiling tiling = tiling_of(&t->trace->chain->steps[owner]);
    return tv_operand_fragment(t->cx, tiling.mma, tiling.operand,
                               tv_size_of_port(register_port(t, owner)));
}

static int64_t *in_order(tv_ctx *cx, int64_t count)
{
    return tv_tabulate(cx, tv_leaf64(cx, count, 1)).at;
}

/* An auto-vectorizing copy issues its values in another order than its partition has them. */
static const int64_t *issue_order(tv_ctx *cx, const tv_plan *plan, tv_end end, int64_t values)
{
    const tv_copy *copy = tv_copy_of(plan->spec);
    int64_t *order = in_order(cx, values);
    if (!order || !copy || !tv_vector_limit(copy->tiled->atom))
        return order;
    size_t warnings = cx->warning_count;
    tv_partitioned_tensor part = tv_partition_copy(cx, copy).ends[end];
    tv_table issued = tv_tabulate(cx, tv_mode_at(cx, part.offsets, 1));
    tv_table own =
        tv_tabulate(cx, tv_mode_at(cx, tv_partition_tv(cx, copy->tiled, end, part.tensor), 1));
    tv_keep_warnings(cx, warnings);
    int64_t span = 0;
    for (size_t i = 0; i < own.count; i++)
        span = tv_max(span, own.at[i] + 1);
    int32_t *value_at = TV_ARRAY(cx, int32_t, (size_t)span);
    if (!value_at || (int64_t)own.count != values || issued.count != own.count)
        return order;
    for (int32_t i = 0; i < values; i++)
        value_at[own.at[i]] = i;
    for (int64_t i = 0; i < values; i++)
        order[i] = issued.at[i] == own.at[i] ? i : value_at[issued.at[i]];
    return order;
}

/* For each value of the step at `end`, its index in the fragment, which may be NULL. A copy that is
 * given the fragment itself, and not a retiled one, takes its values in order. The blocks of
 * columns of a retiled fragment follow one another. */
static const int64_t *indices_in(tv_tracer *t, size_t step, tv_end end, const tv_layout *fragment)
{
    tv_ctx *cx = t->cx;
    const tv_traced_step *s = &t->trace->steps[step];
    int64_t values = s->ports[end].values, all = all_values(s, end), first = s->block * values;
    const tv_copy *copy = tv_copy_of(s->step->copy);
    if (!copy || tv_failed(cx)) {
        const int64_t *indices = in_order(cx, all);
        return indices ? indices + first : NULL;
    }
    const tv_layout *given = tv_layout_static(cx, copy->fragments[end]);
    const tv_layout *view = all == values ? given : NULL;
    if (fragment && given && tv_int_eq(tv_mode_size(cx, given, 0), tv_mode_size(cx, fragment, 0)))
        view = NULL;
    else if (fragment && copy->form == TV_COPY_TILED)
        view = tv_retile(cx, copy->tiled, fragment);
    tv_table retiled = view ? tv_tabulate(cx, view) : (tv_table){in_order(cx, all), (size_t)all};
    const int64_t *order = issue_order(cx, s->plan, end, values);
    int64_t *indices = tv_plan_offsets(cx, values, 1, 1);
    if (indices && (int64_t)retiled.count != all)
        return tv_fail(cx, "it gives %zu values for the copy's %" PRId64, retiled.count, all);
    for (int64_t i = 0; indices && i < values; i++)
        indices[i] = retiled.at[first + order[i]];
    return indices;
}

/* CuTe's kernels regroup accumulators by modes. The values of all MMAs in one row of the fragment
 * `from` become, in order, those of that row of `to`. */
static int64_t *regrouped(tv_ctx *cx, const tv_layout *from, const tv_layout *to, int64_t count)
{
    int64_t *registers = in_order(cx, count);
    if (!registers || !from || !to || tv_mode_count(cx, from, 1) != tv_mode_count(cx, to, 1))
        return registers;
    int64_t had = tv_mode_count(cx, from, 0), has = tv_mode_count(cx, to, 0);
    int64_t rows = tv_mode_count(cx, to, 1);
    for (int64_t i = 0; i < count && !tv_failed(cx); i++) {
        int64_t along = i % has + has * (i / has / rows);
        registers[i] = along % had + had * (i / has % rows + rows * (along / had));
    }
    return registers;
}

/* The registers that the relayouts between two steps give the second, one after another. */
static tv_table relaid(tv_tracer *t, size_t writer, size_t reader, int64_t count)
{
    tv_ctx *cx = t->cx;
    tv_table view = {in_order(cx, count), (size_t)count};
    for (size_t step = writer + 1; step < reader && !tv_failed(cx); step++) {
        tv_table next = tv_tabulate(cx, t->trace->chain->steps[step].layout);
        for (size_t i = 0; i < next.count; i++) {
            if ((uint64_t)next.at[i] >= view.count) {
                tv_refuse_join(t, step - 1, step,
                               "a thread has %zu registers, but the layout names register %" PRId64,
                               view.count, next.at[i]);
                break;
            }
            next.at[i] = view.at[next.at[i]];
        }
        view = next;
    }
    return view;
}

/* `view` may be NULL. Returns false if a value lies outside the `count` that the view has. */
static bool set_addresses(tv_ctx *cx, tv_port *port, const int64_t *indices, tv_table view,
                          int64_t registers)
{
    int64_t *addresses = tv_plan_offsets(cx, port->threads, port->values, 1);
    for (int64_t i = 0; addresses && i < port->values; i++) {
        if ((uint64_t)indices[i] >= view.count)
            return false;
        addresses[i] = view.at ? view.at[indices[i]] : indices[i];
    }
    for (int64_t slot = port->values; addresses && slot < tv_port_slots(port); slot++)
        addresses[slot] = addresses[slot - port->values] + registers;
    port->addresses = addresses;
    return addresses;
}

static void address_port(tv_tracer *t, const tv_storage *storage, size_t step, tv_end end,
                         const tv_layout *fragment, tv_table view)
{
    tv_ctx *cx = t->cx;
    tv_port *port = &t->trace->steps[step].ports[end];
    if (tv_failed(cx))
        return;
    if (fragment && !tv_int_is(tv_size(cx, fragment), all_values(&t->trace->steps[step], end)))
        fragment = NULL;
    const int64_t *indices = indices_in(t, step, end, fragment);
    if (indices && !set_addresses(cx, port, indices, view, storage->registers))
        tv_fail(cx, "it reaches past a thread's %zu registers", view.count);
    const char *error = tv_take_compile_error(cx);
    size_t writer = storage->writers.count ? storage->writers.first : step;
    if (error)
        tv_refuse_join(t, writer, end == TV_SOURCE ? step : storage->readers.first,
                       "the copy cannot retile the fragment%s%s: %s", fragment ? " " : "",
                       fragment ? tv_tuple_text(cx, tv_shape(cx, fragment)) : "", error);
}

static void join_reader(tv_tracer *t, const tv_storage *storage, size_t reader,
                        const tv_layout *written)
{
    tv_ctx *cx = t->cx;
    size_t writer = storage->writers.first + storage->writers.count - 1,
           last = storage->readers.first - 1;
    const tv_port *out = &t->trace->steps[writer].ports[TV_DESTINATION];
    const tv_port *in = &t->trace->steps[reader].ports[TV_SOURCE];
    int64_t taken = all_values(&t->trace->steps[reader], TV_SOURCE);
    tv_table view = relaid(t, writer, last + 1, storage->registers);
    if (in->threads != out->threads)
        tv_refuse_join(t, writer, reader,
                       "the first leaves the tile in the registers of %" PRId64
                       " threads, but the second has %" PRId64,
                       out->threads, in->threads);
    else if (taken != (int64_t)view.count)
        tv_refuse_join(t, last, reader,
                       "the first gives each thread %zu values, but the second takes %" PRId64,
                       view.count, taken);
    if (tv_failed(cx))
        return;
    const tv_layout *fragment = fragment_of(t, reader, TV_SOURCE);
    const tv_layout *relayout = t->trace->chain->steps[last].layout;
    if (relayout)
        fragment = tv_rank(relayout) == 3
                       ? tv_compact(cx, tv_product_each(cx, tv_shape(cx, relayout)))
                       : NULL;
    else if (written && fragment && tv_int_eq(tv_size(cx, written), tv_size(cx, fragment)))
        view.at = regrouped(cx, written, fragment, storage->registers);
    address_port(t, storage, reader, TV_SOURCE, fragment, view);
}

void tv_join_registers(tv_tracer *t, tv_storage *storage)
{
    tv_step_range readers = storage->readers;
    tv_end end = storage->writers.count ? TV_DESTINATION : TV_SOURCE;
    size_t first = storage->writers.count ? storage->writers.first : readers.first;
    const tv_port *port = &t->trace->steps[first].ports[end];
    storage->registers = all_values(&t->trace->steps[first], end);
    const tv_layout *fragment =
        storage->writers.count && readers.count ? fragment_of(t, first, end) : NULL;
    for (size_t i = first; i < first + t->trace->steps[first].blocks.count; i++)
        address_port(t, storage, i, end, fragment, (tv_table){NULL, (size_t)storage->registers});
    storage->tensor = *port;
    for (size_t i = readers.first; i < readers.first + readers.count; i++) {
        if (storage->writers.count)
            join_reader(t, storage, i, fragment);
        else if (i != first)
            tv_refuse_join(t, first, i,
                           "nothing says whose registers they read; start with operand_C");
    }
}
