/* Moves the tags from storage to storage, and compares each with what its readers expect. */
#include "sim/chains/ports.h"

#include <inttypes.h>

static tv_port *port_at(const tv_chain_trace *trace, const tv_storage *storage, tv_end end,
                        size_t i)
{
    tv_step_range steps = end == TV_SOURCE ? storage->readers : storage->writers;
    if (!steps.count)
        return i ? NULL : (tv_port *)&storage->tensor;
    return i < steps.count ? &trace->steps[steps.first + i].ports[end] : NULL;
}

const tv_port *tv_reading_port(const tv_chain_trace *trace, const tv_storage *storage, size_t i)
{
    return port_at(trace, storage, TV_SOURCE, i);
}

const tv_port *tv_writing_port(const tv_chain_trace *trace, const tv_storage *storage, size_t i)
{
    return port_at(trace, storage, TV_DESTINATION, i);
}

int32_t *tv_blank_indices(tv_ctx *cx, int64_t count)
{
    int32_t *cells = tv_alloc_raw(cx, (size_t)count * sizeof *cells);
    return cells ? memset(cells, TV_NONE, (size_t)count * sizeof *cells) : NULL;
}

/* --- Cells --- */

/* From an address to its cell, by open addressing. Addresses that lie close together are their own
 * hashes. */
typedef struct {
    int64_t least, most, slots;
    int bits;
    int32_t *table;
    int64_t *addresses, count;
} cell_index;

static void measure(cell_index *index, const tv_port *port)
{
    int64_t slots = tv_port_slots(port), least = index->least, most = index->most;
    for (int64_t slot = 0; slot < slots; slot++) {
        int64_t address = port->addresses[slot];
        least = tv_is_offset(address) && address < least ? address : least;
        most = address > most ? address : most;
    }
    *index = (cell_index){least, most, index->slots + slots};
}

static void number_cells(tv_ctx *cx, cell_index *index, tv_port *port)
{
    int64_t slots = tv_port_slots(port);
    int32_t *cells = tv_blank_indices(cx, slots);
    size_t mask = ((size_t)1 << index->bits) - 1;
    bool is_dense = (size_t)(index->most - index->least) <= mask;
    for (int64_t slot = 0; cells && slot < slots; slot++) {
        int64_t address = port->addresses[slot];
        if (!tv_is_offset(address))
            continue;
        size_t i = is_dense ? (size_t)(address - index->least) : tv_hash_word(address, index->bits);
        while (index->table[i] >= 0 && index->addresses[index->table[i]] != address)
            i = (i + 1) & mask;
        if (index->table[i] < 0) {
            index->table[i] = (int32_t)index->count;
            index->addresses[index->count++] = address;
        }
        cells[slot] = index->table[i];
    }
    port->cells = cells;
}

static void number_registers(tv_ctx *cx, tv_port *port)
{
    int64_t slots = tv_port_slots(port);
    int32_t *cells = tv_alloc_raw(cx, (size_t)slots * sizeof *cells);
    for (int64_t slot = 0; cells && slot < slots; slot++)
        cells[slot] = (int32_t)port->addresses[slot];
    port->cells = cells;
}

static void make_cells(tv_ctx *cx, const tv_chain_trace *trace, tv_storage *storage)
{
    tv_port *ports[TV_MAX_CHAIN_STEPS + 1];
    size_t count = 0;
    for (int end = TV_DESTINATION; end >= TV_SOURCE; end--)
        for (size_t i = 0; port_at(trace, storage, (tv_end)end, i); i++)
            ports[count++] = port_at(trace, storage, (tv_end)end, i);
    cell_index index = {INT64_MAX, 0};
    if (storage->space == TV_REGISTERS) {
        index.count = storage->tensor.threads * storage->registers;
        index.addresses = tv_plan_offsets(cx, index.count, 1, 1);
        for (int64_t i = 0; index.addresses && i < index.count; i++)
            index.addresses[i] = i;
        for (size_t i = 0; i < count; i++)
            number_registers(cx, ports[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            measure(&index, ports[i]);
        int64_t capacity = tv_min(2 * index.slots, tv_max(index.most - index.least, 0) + 1);
        index.bits = (int)tv_int_bits(tv_int_of(tv_max(capacity - 1, 1)));
        index.table = tv_blank_indices(cx, (int64_t)1 << index.bits);
        index.addresses = tv_alloc_raw(cx, (size_t)tv_min(index.slots, capacity) * sizeof(int64_t));
        for (size_t i = 0; i < count; i++)
            number_cells(cx, &index, ports[i]);
    }
    storage->count = index.count;
    storage->addresses = index.addresses;
}

/* --- Tags --- */

/* The elements that the readers of a storage are after: the first tile, or one stage of it. */
typedef struct {
    const int32_t *tags; /* by index. Elements at one address share a tag; TV_NONE past an edge */
    tv_tile_size size;
} tile_tags;

static tile_tags tag_first_tile(tv_ctx *cx, const tv_chain_trace *trace, int32_t *held)
{
    const tv_storage *storage = trace->storages.at;
    const tv_port *port = tv_writing_port(trace, storage, 0);
    int64_t count = port->rows * port->columns, slots = tv_port_slots(port);
    int32_t *tags = tv_blank_indices(cx, count);
    if (!tags)
        return (tile_tags){0};
    /* An element that no part or no thread has is still wanted, unless it is guarded off. */
    bool all_wanted = storage->readers.count > 1 || storage->space == TV_REGISTERS;
    for (int32_t i = 0; all_wanted && i < count; i++)
        tags[i] = i;
    for (int64_t slot = 0; all_wanted && slot < slots; slot++)
        if (port->coordinates[slot] >= 0 && port->cells[slot] < 0)
            tags[port->coordinates[slot]] = TV_NONE;
    for (int64_t slot = 0; slot < slots; slot++) {
        int32_t cell = port->cells[slot], index = port->coordinates[slot];
        if (cell < 0 || index < 0)
            continue;
        if (held[cell] < 0)
            held[cell] = index;
        tags[index] = held[cell];
    }
    return (tile_tags){tags, tv_size_of_port(port)};
}

/* Nothing orders two writes to one cell, unless they are of different rounds of its stage. */
static void move_tags(const tv_traced_step *s, const int32_t *from, int32_t *to)
{
    const int32_t *reads = s->ports[TV_SOURCE].cells, *writes = s->ports[TV_DESTINATION].cells;
    int64_t slots = tv_port_slots(&s->ports[TV_DESTINATION]);
    bool overwrites = s->plan->rounds > 1;
    for (int64_t slot = 0; slot < slots; slot++) {
        int32_t source = s->moves[slot], cell = writes[slot];
        if (cell < 0 || source == TV_UNWRITTEN)
            continue;
        int32_t tag = source < 0 ? source : reads[source] < 0 ? TV_UNDEFINED : from[reads[source]];
        to[cell] = to[cell] == TV_UNWRITTEN || to[cell] == tag || overwrites ? tag : TV_UNDEFINED;
    }
}

/* A reader of one stage is after the stage in which it finds its first element. */
static tile_tags stage_of(tile_tags all, const tv_storage *storage, const tv_port *reader)
{
    int64_t size = reader->rows * reader->columns, tag = TV_NONE;
    if (size >= all.size.rows * all.size.columns || size % all.size.rows)
        return all;
    for (int64_t slot = 0; tag < 0 && slot < tv_port_slots(reader); slot++)
        tag = reader->cells[slot] < 0 ? TV_NONE : storage->held[reader->cells[slot]];
    int64_t stage = tv_min(tv_max(tag, 0) / size, all.size.rows * all.size.columns / size - 1);
    return (tile_tags){all.tags + stage * size, {all.size.rows, size / all.size.rows}};
}

static tile_tags transposed(tv_ctx *cx, tile_tags tile)
{
    tv_tile_size size = tile.size;
    int32_t *tags = tv_blank_indices(cx, size.rows * size.columns);
    for (int64_t row = 0; tags && row < size.rows; row++)
        for (int64_t column = 0; column < size.columns; column++)
            tags[column + size.columns * row] = tile.tags[row + size.rows * column];
    return (tile_tags){tags, tv_transposed_size(size)};
}

/* Where there is no element to find, anything but an element will do. */
static tv_storage compared(tv_ctx *cx, const tv_chain_trace *trace, const tv_storage *storage,
                           tile_tags tile, bool transposes)
{
    tv_storage s = *storage;
    s.misplaced = 0;
    tile = transposes ? transposed(cx, tile) : tile;
    int32_t *expected = tv_blank_indices(cx, s.count);
    bool *is_wrong = TV_ARRAY(cx, bool, (size_t)(tile.size.rows * tile.size.columns));
    const tv_port *port;
    for (size_t i = 0; is_wrong && tile.tags && (port = tv_reading_port(trace, storage, i)); i++) {
        for (int64_t slot = 0, slots = tv_port_slots(port); slot < slots; slot++) {
            int32_t cell = port->cells[slot], index = port->coordinates[slot];
            if (cell < 0 || index < 0)
                continue;
            int32_t tag = tile.tags[index];
            if (expected[cell] < 0 || expected[cell] == s.held[cell])
                expected[cell] = tag;
            if (s.held[cell] == tag || (tag < 0 && s.held[cell] < 0) || is_wrong[index])
                continue;
            is_wrong[index] = true;
            if (!s.misplaced++) {
                s.reader = s.readers.first + i;
                s.slot = slot;
            }
        }
    }
    s.expected = expected;
    s.transposed = transposes;
    return s;
}

static void refuse_shape(tv_tracer *t, const tv_storage *storage, tv_tile_size first,
                         tv_tile_size read)
{
    bool swapped = tv_is_same_size(tv_transposed_size(first), read);
    tv_refuse_join(t, 0, storage->readers.first,
                   "the chain starts with a tile of %" PRId64 "x%" PRId64
                   ", but this step has one of %" PRId64 "x%" PRId64 "%s",
                   first.rows, first.columns, read.rows, read.columns,
                   swapped ? "; if a transpose is meant, add expect=transpose"
                   : tv_is_same_size(first, read) ? ", and not its transpose"
                                                  : "");
}

/* The last storage must have the orientation that the chain expects. Another has whichever its
 * shape allows; and if it is square, whichever suits it better. */
static void compare(tv_tracer *t, tv_storage *storage, tile_tags tile)
{
    tv_chain_trace *trace = t->trace;
    tv_tile_size read = tv_size_of_port(tv_reading_port(trace, storage, 0));
    bool is_first = storage == trace->storages.at;
    bool is_last = storage == trace->storages.at + trace->storages.count - 1;
    bool fits[] = {tv_is_same_size(tile.size, read),
                   tv_is_same_size(tv_transposed_size(tile.size), read)};
    bool usual = trace->chain->transposes && (is_last || !is_first);
    if (is_last)
        fits[!usual] = false;
    if (!fits[usual] && !fits[!usual]) {
        refuse_shape(t, storage, tile.size, read);
        return;
    }
    tv_storage best = compared(t->cx, trace, storage, tile, fits[usual] ? usual : !usual);
    if (best.misplaced && fits[usual] && fits[!usual]) {
        tv_storage other = compared(t->cx, trace, storage, tile, !usual);
        best = other.misplaced ? best : other;
    }
    *storage = best;
}

/* The first of the storages at the end that all disagree. If the tile arrives whole but in the
 * wrong orientation, that is where it was transposed; or where it could have been, which is at the
 * last buffer in shared memory. */
static size_t find_culprit(tv_ctx *cx, const tv_chain_trace *trace, tile_tags tile)
{
    const tv_storage *all = trace->storages.at;
    size_t last = trace->storages.count - 1, first = last;
    while (first && all[first - 1].misplaced)
        first--;
    bool expected = trace->chain->transposes;
    if (!first || all[first - 1].transposed == expected || tile.size.rows != tile.size.columns)
        return first;
    if (expected && compared(cx, trace, &all[first], tile, false).misplaced)
        return first;
    for (size_t i = first; i > 0; i--)
        if (all[i - 1].transposed == expected || (expected && all[i].space == TV_SHARED))
            return i;
    return first;
}

static void follow_tags(tv_tracer *t)
{
    tv_ctx *cx = t->cx;
    tv_chain_trace *trace = t->trace;
    tile_tags tile = {0};
    for (size_t i = 0; i < trace->storages.count; i++) {
        tv_storage *storage = &trace->storages.at[i];
        make_cells(cx, trace, storage);
        int32_t *held = tv_blank_indices(cx, storage->count);
        storage->held = held;
        if (!i && held) {
            tile = tag_first_tile(cx, trace, held);
            trace->rows = tile.size.rows;
            trace->columns = tile.size.columns;
        }
        if (tv_failed(cx) || !tile.tags)
            return;
        for (size_t w = 0; i && w < storage->writers.count; w++)
            move_tags(&trace->steps[storage->writers.first + w], storage[-1].held, held);
        tile = stage_of(tile, storage, tv_reading_port(trace, storage, 0));
        compare(t, storage, tile);
    }
    trace->misplaced = trace->storages.at[trace->storages.count - 1].misplaced;
    if (!trace->misplaced || tv_failed(cx))
        return;
    trace->culprit = find_culprit(cx, trace, tile);
    tv_storage *culprit = &trace->storages.at[trace->culprit];
    if (!culprit->misplaced)
        *culprit = compared(cx, trace, culprit, tile, trace->chain->transposes);
}

const tv_chain_trace *tv_simulate_chain(tv_ctx *cx, const tv_chain *chain,
                                        const tv_op_behaviour *ops)
{
    tv_traced_step *steps = TV_ARRAY(cx, tv_traced_step, chain->count);
    tv_tracer t = {cx, TV_MAKE(cx, tv_chain_trace, chain, steps), ops,
                   tv_alloc(cx, chain->count, sizeof *t.tensors)};
    if (!steps || !t.trace || !t.tensors)
        return NULL;
    for (size_t i = 0; i < chain->count; i++)
        steps[i] = (tv_traced_step){&chain->steps[i], .blocks = {i, 1}};
    tv_join_steps(&t);
    if (t.trace->undecided)
        t.trace->storages.count = 0;
    else if (!tv_failed(cx))
        follow_tags(&t);
    return tv_failed(cx) ? NULL : t.trace;
}
