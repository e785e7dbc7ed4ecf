/* Several copies that fill or empty one buffer. Their tensors outside the buffer are parts of one
 * strided matrix, so the distance between two of their first elements is a distance in the tile.
 * Several copies that fill or empty one fragment have its blocks of columns. */
#include "sim/chains/ports.h"
#include "sim/plans/tiled_copy.h"

#include <inttypes.h>

/* The strides of the matrix, and where its first element lies. */
typedef struct {
    int64_t base, down, across;
} matrix;

static int64_t start_of(const tv_port *tensor)
{
    return tensor->addresses[0];
}

static int64_t stride_to(const tv_port *tensor, int64_t index)
{
    bool exists = index < tensor->values && tv_is_offset(tensor->addresses[index]);
    return exists ? tensor->addresses[index] - start_of(tensor) : 0;
}

/* The index in the whole tile of the element at this address, or TV_NONE. */
static int64_t index_at(matrix m, tv_tile_size whole, int64_t address)
{
    int64_t major = tv_max(m.down, m.across), minor = tv_min(m.down, m.across);
    int64_t line = (address - m.base) / major, rest = (address - m.base) % major;
    int64_t row = m.down > m.across ? line : rest / minor;
    int64_t column = m.down > m.across ? rest / minor : line;
    bool inside =
        address >= m.base && rest % minor == 0 && row < whole.rows && column < whole.columns;
    return inside ? row + whole.rows * column : TV_NONE;
}

/* For each element of a part, its index in the whole tile. NULL if one has none. An element past a
 * ragged edge lies where the part's strides lead. */
static const int32_t *indices_in(tv_ctx *cx, matrix m, tv_tile_size whole, const tv_port *tensor)
{
    int32_t *table = tv_is_offset(start_of(tensor))
                         ? TV_ARRAY(cx, int32_t, (size_t)(tensor->rows * tensor->columns))
                         : NULL;
    int64_t down = stride_to(tensor, 1), across = stride_to(tensor, tensor->rows);
    for (int64_t slot = 0; table && slot < tensor->values; slot++) {
        int64_t address = tensor->addresses[slot];
        if (!tv_is_offset(address))
            address = start_of(tensor) + slot % tensor->rows * (down ? down : m.down) +
                      slot / tensor->rows * (across ? across : m.across);
        int64_t index = index_at(m, whole, address);
        if (index < 0)
            return NULL;
        table[tensor->coordinates[slot]] = (int32_t)index;
    }
    return table;
}

static bool place_in(tv_tracer *t, tv_step_range parts, tv_end outer, matrix m, tv_tile_size whole)
{
    const int32_t *tables[TV_MAX_CHAIN_STEPS];
    for (size_t i = 0; i < parts.count; i++) {
        tables[i] = indices_in(t->cx, m, whole, &t->tensors[parts.first + i][outer]);
        if (!tables[i])
            return false;
    }
    for (size_t i = 0; i < parts.count; i++)
        for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++)
            tv_reindex_step(t, parts.first + i, end, tables[i], whole);
    return true;
}

/* Parts may also take turns, as the even and the odd rows do. Each then has a multiple of the
 * matrix's stride. */
static bool place_by_addresses(tv_tracer *t, tv_step_range parts, tv_end outer, tv_tile_size whole)
{
    const tv_port *first = &t->tensors[parts.first][outer];
    matrix m = {INT64_MAX, stride_to(first, 1), stride_to(first, first->rows)};
    for (size_t i = parts.first; i < parts.first + parts.count; i++) {
        int64_t start = start_of(&t->tensors[i][outer]);
        m.base = tv_is_offset(start) ? tv_min(m.base, start) : m.base;
    }
    for (int64_t turns = 1; m.down > 0 && m.across > 0 && turns <= (int64_t)parts.count; turns++) {
        if (m.down % turns == 0 &&
            place_in(t, parts, outer, (matrix){m.base, m.down / turns, m.across}, whole))
            return true;
        if (turns > 1 && m.across % turns == 0 &&
            place_in(t, parts, outer, (matrix){m.base, m.down, m.across / turns}, whole))
            return true;
    }
    return false;
}

/* Whole tiles from different places are stages, and those from one place share its elements. */
static void place_as_stages(tv_tracer *t, tv_step_range parts, tv_end outer)
{
    int64_t stage_of[TV_MAX_CHAIN_STEPS], stages = 0;
    for (size_t i = 0; i < parts.count; i++) {
        size_t same = 0;
        while (start_of(&t->tensors[parts.first + same][outer]) !=
               start_of(&t->tensors[parts.first + i][outer]))
            same++;
        stage_of[i] = same == i ? stages++ : stage_of[same];
    }
    for (size_t i = 0; stages > 1 && i < parts.count; i++) {
        tv_port *ports = t->trace->steps[parts.first + i].ports;
        tv_place_step(t, parts.first + i, 0, stage_of[i] * ports->columns,
                      (tv_tile_size){ports->rows, ports->columns * stages});
        ports[TV_SOURCE].stages = ports[TV_DESTINATION].stages = stages;
    }
}

/* Nothing comes after the last tensors that could notice an element which they all leave out. */
static void require_whole_tile(tv_tracer *t, tv_step_range parts)
{
    const tv_port *first = &t->tensors[parts.first][TV_DESTINATION];
    int64_t size = first->rows * first->columns, covered = 0;
    bool *is_covered = TV_ARRAY(t->cx, bool, (size_t)size);
    for (size_t i = parts.first; is_covered && i < parts.first + parts.count; i++) {
        const tv_port *tensor = &t->tensors[i][TV_DESTINATION];
        for (int64_t slot = 0; slot < tensor->values; slot++) {
            covered += !is_covered[tensor->coordinates[slot]];
            is_covered[tensor->coordinates[slot]] = true;
        }
    }
    if (covered < size)
        tv_refuse_join(t, parts.first - 1, parts.first,
                       "the first writes %" PRId64
                       " elements, but the tensors of the last %zu steps have only %" PRId64,
                       size, parts.count, covered);
}

static bool all_have_size(const tv_tracer *t, tv_step_range parts, tv_tile_size size)
{
    for (size_t i = parts.first; i < parts.first + parts.count; i++)
        if (!tv_is_same_size(tv_size_of_port(t->trace->steps[i].ports), size))
            return false;
    return true;
}

void tv_place_parts(tv_tracer *t, tv_step_range parts, tv_end outer, tv_tile_size whole)
{
    tv_tile_size transposed = tv_transposed_size(whole);
    if (all_have_size(t, parts, whole) || all_have_size(t, parts, transposed)) {
        if (outer == TV_SOURCE)
            place_as_stages(t, parts, outer);
        return;
    }
    bool swaps = t->trace->chain->transposes;
    if (!place_by_addresses(t, parts, outer, swaps ? transposed : whole) &&
        !place_by_addresses(t, parts, outer, swaps ? whole : transposed))
        tv_refuse_join(t, parts.first, parts.first + 1,
                       "their tensors in %s are not parts of one tile of %" PRId64 "x%" PRId64
                       " with two strides and no swizzle; cut them from one, as local_tile does",
                       tv_space_name(t->tensors[parts.first][outer].space), whole.rows,
                       whole.columns);
    else if (outer == TV_DESTINATION)
        require_whole_tile(t, parts);
}

/* Slices of a fragment lie in the order of their offsets. A copy that is given none has the block
 * of its own place among the steps. */
static int64_t block_of(const tv_tracer *t, tv_step_range blocks, size_t step, tv_end inner)
{
    const tv_copy *own = tv_copy_of(t->trace->chain->steps[step].copy);
    int64_t before = 0;
    for (size_t i = blocks.first; i < blocks.first + blocks.count; i++) {
        const tv_copy *copy = tv_copy_of(t->trace->chain->steps[i].copy);
        bool are_slices = own && copy && own->fragments[inner] && copy->fragments[inner];
        before += are_slices ? copy->offsets[inner] < own->offsets[inner] : i < step;
    }
    return before;
}

void tv_place_blocks(tv_tracer *t, tv_step_range blocks, tv_end inner, bool is_outermost)
{
    const tv_port *first = &t->trace->steps[blocks.first].ports[inner];
    tv_tile_size one = tv_size_of_port(first);
    tv_tile_size whole = {one.rows, one.columns * (int64_t)blocks.count};
    for (size_t i = blocks.first; i < blocks.first + blocks.count; i++) {
        tv_traced_step *s = &t->trace->steps[i];
        const tv_port *port = &s->ports[inner];
        if (!tv_is_same_size(tv_size_of_port(port), one) || port->threads != first->threads ||
            port->values != first->values) {
            tv_refuse_join(t, blocks.first, i,
                           "copies that share a fragment must have blocks of one size, and as "
                           "many threads and values");
            return;
        }
        s->blocks = blocks;
        s->block = block_of(t, blocks, i, inner);
        if (!is_outermost)
            tv_place_step(t, i, 0, s->block * one.columns, whole);
    }
    if (is_outermost)
        tv_place_parts(t, blocks, !inner, whole);
}
