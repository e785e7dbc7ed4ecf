/* Joining the steps of a chain: each storage lies between the steps that write it and those that
 * read it, which must agree on its space, its size and its type. */
#include "sim/chains/ports.h"
#include "sim/plans/tiled_copy.h"

#include <inttypes.h>

void tv_stop_at_step(tv_tracer *t, size_t step, const char *format, ...)
{
    if (t->trace->undecided)
        return;
    va_list args;
    va_start(args, format);
    const char *why = tv_vformat(t->cx, format, args);
    va_end(args);
    t->trace->undecided = tv_format(t->cx, "the tile was not followed through %s: %s",
                                    tv_step_name(t->cx, t->trace->chain, step), why);
}

void tv_refuse_join(tv_tracer *t, size_t writer, size_t reader, const char *format, ...)
{
    const tv_chain *chain = t->trace->chain;
    va_list args;
    va_start(args, format);
    const char *why = tv_vformat(t->cx, format, args);
    va_end(args);
    reader = reader < chain->count ? reader : chain->count - 1;
    tv_fail_at(t->cx, chain->steps[reader].at, "%s cannot be joined to %s: %s",
               tv_step_name(t->cx, chain, writer), tv_step_name(t->cx, chain, reader), why);
}

static const tv_port *port_of(const tv_tracer *t, size_t step, tv_end end)
{
    return &t->trace->steps[step].ports[end];
}

/* --- Ports --- */

/* The copies from `first` on that go between the same two spaces. A copy within one space reads
 * what the step before it wrote, so it stands alone. */
static tv_step_range group_at(const tv_tracer *t, size_t first)
{
    tv_space from = port_of(t, first, TV_SOURCE)->space;
    tv_space to = port_of(t, first, TV_DESTINATION)->space;
    size_t end = first + 1;
    while (from && to && from != to && end < t->trace->chain->count &&
           port_of(t, end, TV_SOURCE)->space == from &&
           port_of(t, end, TV_DESTINATION)->space == to)
        end++;
    return (tv_step_range){first, end - first};
}

/* The steps whose own arguments give their tiles. Every copy is simulated, for its own findings. */
static void open_sized_steps(tv_tracer *t)
{
    const tv_chain *chain = t->trace->chain;
    for (size_t i = 0; i < chain->count && !tv_failed(t->cx); i++) {
        const tv_chain_step *step = &chain->steps[i];
        if (step->kind == TV_STEP_COPY)
            tv_simulate_copy_step(t, i);
        else if (step->kind == TV_STEP_OPERAND && (step->tensor || step->tile))
            tv_open_operand(t, i, (tv_tile_size){0});
    }
    for (size_t i = 0; i + 1 < chain->count && !tv_has_stopped(t); i++) {
        tv_match_stage(t, i, TV_DESTINATION, port_of(t, i + 1, TV_SOURCE));
        tv_match_stage(t, i + 1, TV_SOURCE, port_of(t, i, TV_DESTINATION));
    }
}

/* Whether a step reads less than the last tile that is known before it. */
static bool reads_part(const tv_tracer *t, size_t step)
{
    const tv_port *in = port_of(t, step, TV_SOURCE);
    while (step--) {
        const tv_port *out = port_of(t, step, TV_DESTINATION);
        if (out->rows)
            return in->rows * in->columns < out->rows * out->columns;
    }
    return false;
}

static void place_group(tv_tracer *t, tv_step_range group)
{
    size_t next = group.first + group.count, count = t->trace->chain->count;
    const tv_port *src = port_of(t, group.first, TV_SOURCE);
    const tv_port *dst = port_of(t, group.first, TV_DESTINATION);
    if (dst->space == TV_REGISTERS && next == count)
        tv_refuse_join(t, group.first, group.first + 1,
                       "the first writes registers, but the second reads %s; if each loads a block "
                       "of one fragment, end with the step that takes it",
                       tv_space_name(src->space));
    else if (dst->space == TV_REGISTERS)
        tv_place_blocks(t, group, TV_DESTINATION, !group.first);
    else if (src->space == TV_REGISTERS && reads_part(t, group.first))
        tv_place_blocks(t, group, TV_SOURCE, next == count);
    else if (!group.first && src->space != TV_REGISTERS)
        tv_place_parts(t, group, TV_SOURCE,
                       tv_size_of_port(next < count && port_of(t, next, TV_SOURCE)->rows
                                           ? port_of(t, next, TV_SOURCE)
                                           : dst));
    else if (next == count && src->space != TV_REGISTERS)
        tv_place_parts(t, group, TV_DESTINATION,
                       tv_size_of_port(port_of(t, group.first - 1, TV_DESTINATION)));
}

/* The others have the tile that they are handed. An operand takes its transpose, if the chain
 * expects one and no earlier step's shape shows it. */
static void open_other_steps(tv_tracer *t)
{
    const tv_chain *chain = t->trace->chain;
    tv_tile_size tile = {0};
    for (size_t i = 0; i < chain->count && !tv_has_stopped(t); i++) {
        const tv_chain_step *step = &chain->steps[i];
        bool is_open = port_of(t, i, TV_SOURCE)->space || port_of(t, i, TV_DESTINATION)->space;
        bool swaps = chain->transposes && tile.rows == port_of(t, 0, TV_DESTINATION)->rows;
        if (step->kind == TV_STEP_COPY && !is_open)
            tv_repeat_copy_step(t, i, tile);
        else if (step->kind == TV_STEP_OPERAND && !is_open)
            tv_open_operand(t, i, swaps ? tv_transposed_size(tile) : tile);
        if (step->kind != TV_STEP_RELAYOUT)
            tile = tv_size_of_port(port_of(t, i, TV_DESTINATION));
    }
}

/* --- Handovers --- */

static tv_element_type type_of(tv_tensor_element element)
{
    return element.name ? tv_element_in_cxx(element.name) : TV_UNTYPED;
}

static bool is_unsigned(tv_element_type type)
{
    return !tv_element_is_float(type) && !tv_element_info_of(type)->is_signed;
}

bool tv_is_same_element_type(tv_tensor_element a, tv_tensor_element b)
{
    tv_element_type x = type_of(a), y = type_of(b);
    for (int i = 0; i < 2; i++) {
        tv_element_type type = i ? y : x, other = i ? x : y;
        if (!type || is_unsigned(type) || (type == TV_F32 && other == TV_TF32))
            return a.bits == b.bits;
    }
    return x == y;
}

static const char *type_text(tv_ctx *cx, tv_tensor_element element)
{
    return element.name ? element.name : tv_format(cx, "%" PRId64 "-bit elements", element.bits);
}

/* Accumulators are converted in the first registers that they reach, or in the last on their way to
 * an MMA that adds to them. */
static bool converts(const tv_tracer *t, size_t writer, size_t reader)
{
    const tv_traced_step *steps = t->trace->steps;
    bool are_fresh =
        steps->step->kind == TV_STEP_OPERAND || steps->ports->space == TV_TENSOR_MEMORY;
    for (size_t i = 1; i <= writer; i++)
        are_fresh &= port_of(t, i, TV_SOURCE)->space != TV_SHARED &&
                     port_of(t, i, TV_SOURCE)->space != TV_GLOBAL;
    return port_of(t, writer, TV_DESTINATION)->space == TV_REGISTERS &&
           (are_fresh || steps[reader].step->operand == TV_OPERAND_C);
}

/* To an instruction that multiplies unsigned integers, they are numbers and not just bits. */
static bool takes_type(const tv_tracer *t, size_t reader, tv_tensor_element written)
{
    const tv_chain_step *step = &t->trace->chain->steps[reader];
    tv_element_type own =
        step->mma ? t->ops[reader].signature->operands[step->operand].type : TV_UNTYPED;
    if (own && is_unsigned(own) && type_of(written) && !is_unsigned(type_of(written)))
        return false;
    return tv_is_same_element_type(written, port_of(t, reader, TV_SOURCE)->element);
}

/* The offset of a step's pointer that its addresses leave out, since its swizzle does not see it.
 */
static int64_t hidden_offset(const tv_tracer *t, size_t step, tv_end end)
{
    const tv_copy *copy = tv_copy_of(t->trace->chain->steps[step].copy);
    return copy && copy->tensors[end].layout ? copy->offsets[end] : 0;
}

static bool has_size(tv_tile_size written, tv_tile_size read)
{
    return tv_is_same_size(written, read) || tv_is_same_size(tv_transposed_size(written), read);
}

static const char *size_hint(const tv_tracer *t, size_t writer, size_t reader)
{
    const tv_traced_step *steps = t->trace->steps;
    if (steps[writer].blocks.count > 1 || steps[reader].blocks.count > 1)
        return "; the copies of one fragment are taken as its blocks of columns, side by side";
    return tv_rank(steps[reader].ports->layout) > 2 ? "; give it one stage, as in layout(_,_,0)"
                                                    : "";
}

static void check_handover(tv_tracer *t, size_t writer, size_t reader)
{
    tv_ctx *cx = t->cx;
    const tv_port *out = port_of(t, writer, TV_DESTINATION), *in = port_of(t, reader, TV_SOURCE);
    int64_t offsets[] = {hidden_offset(t, writer, TV_DESTINATION),
                         hidden_offset(t, reader, TV_SOURCE)};
    tv_tile_size stage = {out->rows, out->columns / out->stages};
    if (out->space != in->space)
        tv_refuse_join(t, writer, reader, "the first writes %s, but the second reads %s",
                       tv_space_name(out->space), tv_space_name(in->space));
    else if (!converts(t, writer, reader) && !takes_type(t, reader, out->element))
        tv_refuse_join(t, writer, reader, "the first writes %s, but the second reads %s",
                       type_text(cx, out->element), type_text(cx, in->element));
    else if (offsets[0] != offsets[1])
        tv_refuse_join(t, writer, reader,
                       "the first adds %" PRId64
                       " to its offsets after the swizzle, but the second "
                       "adds %" PRId64 "; a layout's swizzle does not see its pointer's offset",
                       offsets[0], offsets[1]);
    else if (!has_size(tv_size_of_port(out), tv_size_of_port(in)) &&
             !has_size(stage, tv_size_of_port(in)))
        tv_refuse_join(t, writer, reader,
                       "the first writes a tile of %" PRId64 "x%" PRId64
                       ", but the second reads one of %" PRId64 "x%" PRId64 "%s",
                       out->rows, out->columns, in->rows, in->columns,
                       size_hint(t, writer, reader));
}

/* One port with the slots of the tensors of all these steps. */
static tv_port tensor_of(tv_tracer *t, tv_step_range steps, tv_end end)
{
    tv_port all = t->tensors[steps.first][end];
    if (steps.count == 1)
        return all;
    for (size_t i = 1; i < steps.count; i++)
        all.values += t->tensors[steps.first + i][end].values;
    int64_t *addresses = tv_plan_offsets(t->cx, all.values, 1, 1), slot = 0;
    int32_t *coordinates = TV_ARRAY(t->cx, int32_t, (size_t)all.values);
    for (size_t i = 0; coordinates && i < steps.count; i++) {
        const tv_port *part = &t->tensors[steps.first + i][end];
        memcpy(addresses + slot, part->addresses, (size_t)part->values * sizeof *addresses);
        memcpy(coordinates + slot, part->coordinates, (size_t)part->values * sizeof *coordinates);
        slot += part->values;
    }
    all.addresses = addresses;
    all.coordinates = coordinates;
    return all;
}

static void add_storage(tv_tracer *t, tv_step_range writers, tv_step_range readers)
{
    tv_step_range steps = writers.count ? writers : readers;
    tv_end end = writers.count ? TV_DESTINATION : TV_SOURCE;
    tv_storage storage = {port_of(t, steps.first, end)->space, writers, readers};
    for (size_t w = writers.first; w < writers.first + writers.count; w++) {
        t->trace->steps[w].storages[TV_DESTINATION] = t->trace->storages.count;
        for (size_t r = readers.first; r < readers.first + readers.count; r++)
            check_handover(t, w, r);
    }
    for (size_t r = readers.first; r < readers.first + readers.count; r++)
        t->trace->steps[r].storages[TV_SOURCE] = t->trace->storages.count;
    if (writers.count && readers.count && storage.space != TV_REGISTERS &&
        readers.first > writers.first + writers.count)
        tv_refuse_join(t, readers.first - 2, readers.first - 1,
                       "a relayout is of registers, but the tile is in %s",
                       tv_space_name(storage.space));
    if (tv_failed(t->cx))
        return;
    if (storage.space == TV_REGISTERS)
        tv_join_registers(t, &storage);
    else if (!writers.count || !readers.count)
        storage.tensor = tensor_of(t, steps, end);
    TV_PUSH(t->cx, &t->trace->storages, storage);
}

void tv_join_steps(tv_tracer *t)
{
    const tv_chain *chain = t->trace->chain;
    open_sized_steps(t);
    for (size_t i = 0; i < chain->count && !tv_has_stopped(t); i += group_at(t, i).count)
        if (group_at(t, i).count > 1)
            place_group(t, group_at(t, i));
    open_other_steps(t);
    tv_step_range writers = {0};
    for (size_t i = 0; i < chain->count && !tv_has_stopped(t); i += group_at(t, i).count) {
        if (chain->steps[i].kind == TV_STEP_RELAYOUT)
            continue;
        if (port_of(t, i, TV_SOURCE)->space)
            add_storage(t, writers, group_at(t, i));
        writers = group_at(t, i);
    }
    if (!tv_has_stopped(t) && port_of(t, writers.first, TV_DESTINATION)->space)
        add_storage(t, writers, (tv_step_range){chain->count});
}
