/* The port of an MMA's operand. The tiled MMA says which block of the tile each instruction is for,
 * and CuTe says which registers, descriptor or address it is passed. Both are the kernel's claim.
 * Which element of its block the instruction then finds where is for the model to say. */
#include "algebra/evaluate.h"
#include "sim/chains/ports.h"
#include "sim/models/descriptor.h"
#include "sim/models/tcgen05_mma.h"
#include "traits/gmma/descriptor.h"
#include "traits/mma_claim.h"
#include "traits/tiled/share.h"

#include <inttypes.h>

enum { TENSOR_LANES = 128 };

typedef struct {
    tv_tracer *t;
    size_t index;
    const tv_chain_step *step;
    const tv_op_behaviour *op;
    const tv_operand *operand;
    tv_port *port;
    int rows, columns; /* of one instruction's block; in a pair of CTAs, of the first one's half */

    /* The index in the tile of element e of an atom's i-th block is the sum of three tables. */
    const int64_t *atoms, *elements, *blocks;
    int64_t block_count;
} operand_view;

const tv_layout *tv_operand_fragment(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                     tv_tile_size tile)
{
    const tv_layout *share =
        tv_mode_at(cx, tv_thrfrg(cx, mma, operand, tv_compact_tile(cx, tile)), 1);
    const tv_layout *blocks = tv_mode_at(cx, share, 1);
    const tv_layout *modes = TV_LAYOUT(cx, tv_mode_at(cx, share, 0), tv_mode_at(cx, blocks, 0),
                                       tv_mode_at(cx, blocks, 1));
    return tv_compact(cx, tv_product_each(cx, tv_shape(cx, modes)));
}

static void refuse_operand(operand_view *v, const char *why)
{
    v->t->trace->steps[v->index].error = why;
    tv_stop_at_step(v->t, v->index, "%s", why);
}

static void refuse_size(operand_view *v, const tv_tuple *tile)
{
    tv_ctx *cx = v->t->cx;
    const char *why =
        tv_format(cx, "a tile of %" PRId64 "x%" PRId64 " is not whole tiles of the MMA's %s",
                  v->port->rows, v->port->columns, tv_tuple_text(cx, tile));
    tv_refuse_join(v->t, v->index ? v->index - 1 : 0, v->index ? v->index : 1, "%s", why);
}

/* Partitions the tile as CuTe does, but for an atom whose one thread has its block in order. */
static void deal_blocks(operand_view *v)
{
    tv_ctx *cx = v->t->cx;
    tv_mma_operand i = v->step->operand;
    const tv_tuple *tile = tv_operand_tile(cx, v->step->mma, i);
    if (!tile || v->port->rows % tile->items[0]->value.word ||
        v->port->columns % tile->items[1]->value.word) {
        refuse_size(v, tile);
        return;
    }
    tv_trait in_order = *v->step->mma->atom;
    tv_set_layout(
        &in_order, tv_operand_member(&in_order, i),
        TV_LAYOUT(cx, tv_leaf64(cx, 1, 0), tv_leaf64(cx, (int64_t)v->rows * v->columns, 1)));
    tv_tiled_mma mma = *v->step->mma;
    mma.atom = &in_order;
    const tv_layout *all = tv_thrfrg(cx, &mma, i, tv_compact_tile(cx, tv_size_of_port(v->port)));
    const tv_layout *share = tv_mode_at(cx, all, 1);
    if (!share)
        return;
    tv_table blocks = tv_tabulate(cx, tv_mode_at(cx, share, 1));
    v->atoms = tv_tabulate(cx, tv_mode_at(cx, all, 0)).at;
    v->elements = tv_tabulate(cx, tv_mode_at(cx, share, 0)).at;
    v->blocks = blocks.at;
    v->block_count = (int64_t)blocks.count;
}

/* The same for a tensor that is one atom's share already: ((rows, columns), down, across). */
static void take_blocks(operand_view *v, int64_t down, int64_t across)
{
    tv_ctx *cx = v->t->cx;
    int64_t rows = v->port->rows;
    v->atoms = TV_ARRAY(cx, int64_t, 1);
    v->elements =
        tv_tabulate(cx, TV_LAYOUT(cx, tv_leaf64(cx, v->rows, 1), tv_leaf64(cx, v->columns, rows)))
            .at;
    v->blocks = tv_tabulate(cx, TV_LAYOUT(cx, tv_leaf64(cx, down, v->rows),
                                          tv_leaf64(cx, across, v->columns * rows)))
                    .at;
    v->block_count = down * across;
}

/* Of the atom with this index in (M,N,K), the index among those that have blocks of their own. */
static int64_t atom_in_operand(tv_ctx *cx, const tv_chain_step *step, int64_t atom)
{
    int64_t counts[TV_AXES], at[TV_AXES];
    for (size_t axis = 0; axis < TV_AXES; axis++) {
        counts[axis] = tv_max(tv_mode_count(cx, step->mma->thr_layout, axis + 1), 1);
        at[axis] = atom % counts[axis];
        atom /= counts[axis];
    }
    size_t row = tv_row_axis(step->operand);
    return at[row] + counts[row] * at[tv_column_axis(step->operand)];
}

/* Returns the port's addresses to fill in, or NULL. */
static int64_t *allocate(operand_view *v, int64_t threads, int64_t values, int32_t **coordinates)
{
    int64_t *addresses = tv_plan_offsets(v->t->cx, threads, values, 1);
    *coordinates = addresses ? TV_ARRAY(v->t->cx, int32_t, (size_t)(threads * values)) : NULL;
    v->port->threads = threads;
    v->port->values = values;
    v->port->addresses = addresses;
    v->port->coordinates = *coordinates;
    return *coordinates ? addresses : NULL;
}

/* --- In registers --- */

/* The op's thread that runs in this lane, or TV_NONE. */
static int32_t thread_in_lane(const tv_op_behaviour *op, int64_t lane)
{
    for (int32_t thread = 0; thread < op->placement->threads; thread++)
        if ((op->lanes ? op->lanes[thread] : thread) == lane)
            return thread;
    return TV_NONE;
}

/* For each value of each of the trait's threads, where in a block the op takes it to be. */
static const int64_t *values_in_block(operand_view *v, tv_table lanes, int64_t values)
{
    const tv_placed_operand *all = v->op->placement->operands;
    bool is_result = !v->index && all[TV_OPERAND_D].locations;
    const tv_placed_operand *placed = &all[is_result ? TV_OPERAND_D : v->step->operand];
    if (!placed->locations || placed->bits != values * placed->unit) {
        tv_stop_at_step(v->t, v->index, "the trait's layout does not fill the op's registers");
        return NULL;
    }
    int64_t *places = tv_plan_offsets(v->t->cx, (int64_t)lanes.count, values, 1);
    for (size_t u = 0; places && u < lanes.count; u++) {
        int32_t thread = thread_in_lane(v->op, lanes.at[u]);
        if (thread < 0) {
            tv_stop_at_step(v->t, v->index, "the trait's ThrID has a lane that the op does not");
            return NULL;
        }
        for (int64_t i = 0; i < values; i++) {
            int64_t location = placed->locations[thread * values + i];
            places[(int64_t)u * values + i] =
                location < 0 ? TV_NONE : v->elements[location / placed->unit];
        }
    }
    return places;
}

static void open_registers(operand_view *v)
{
    tv_ctx *cx = v->t->cx;
    const tv_tiled_mma *mma = v->step->mma;
    deal_blocks(v);
    int64_t values = tv_mode_count(cx, tv_operand_layout(mma->atom, v->step->operand), 1);
    tv_table lanes = tv_tabulate(cx, mma->atom->thr_id.layout);
    tv_table threads = tv_tabulate(cx, mma->thr_layout);
    const int64_t *places = tv_failed(cx) ? NULL : values_in_block(v, lanes, values);
    int64_t count = tv_int_word(cx, tv_cosize(cx, mma->thr_layout), "the number of threads");
    if (!places || !tv_plan_fits(cx, tv_int_of(count * values * v->block_count)))
        return;
    v->port->threads = count;
    v->port->values = values * v->block_count;
    int32_t *coordinates = tv_blank_indices(cx, tv_port_slots(v->port));
    if (!coordinates)
        return;
    v->port->coordinates = coordinates;
    for (size_t first = 0; first < threads.count; first += lanes.count) {
        int64_t atom = v->atoms[atom_in_operand(cx, v->step, (int64_t)(first / lanes.count))];
        for (size_t u = 0; u < lanes.count; u++) {
            int32_t *out = coordinates + threads.at[first + u] * v->port->values;
            const int64_t *place = places + (int64_t)u * values;
            for (int64_t block = 0; block < v->block_count; block++)
                for (int64_t i = 0; i < values; i++)
                    *out++ = place[i] < 0 ? TV_NONE : (int32_t)(atom + v->blocks[block] + place[i]);
        }
    }
}

/* --- In memory --- */

static bool is_share(const operand_view *v, const tv_layout *a)
{
    tv_ctx *cx = v->t->cx;
    return tv_rank(a) >= 3 && tv_rank(a->modes[0]) == 2 &&
           tv_mode_count(cx, a->modes[0], 0) == v->rows &&
           tv_mode_count(cx, a->modes[0], 1) == v->columns;
}

/* One CTA's tensor (M,K), as the share of an MMA whose threads are CTAs. */
static const tv_layout *as_share(operand_view *v, const tv_layout *a)
{
    tv_ctx *cx = v->t->cx;
    const tv_tuple *block = tv_tuple_of_words(cx, (int64_t[]){v->rows, v->columns}, 2);
    if (!is_share(v, a) && (v->port->rows % v->rows || v->port->columns % v->columns))
        refuse_size(v, block);
    return is_share(v, a) ? a : tv_tiled_divide(cx, a, block);
}

static void take_share(operand_view *v, const tv_layout *share)
{
    int64_t down = tv_mode_count(v->t->cx, share, 1);
    if (tv_failed(v->t->cx))
        return;
    v->port->rows = v->rows * down;
    v->port->columns = tv_size(v->t->cx, share).word / v->port->rows;
    take_blocks(v, down, v->port->columns / v->columns);
}

static const char *why_unmodelled(const operand_view *v, tv_matrix_descriptor descriptor)
{
    tv_instruction instruction = v->step->mma->atom->op.instruction;
    uint64_t word;
    if (!tv_encode_descriptor(instruction, descriptor, &word))
        return "the instruction cannot take this descriptor";
    return tv_decode_descriptor(instruction, v->step->operand, word, &descriptor);
}

/* Fills the slots of one atom. */
static void read_blocks(operand_view *v, const tv_descriptors *all, int64_t atom,
                        int64_t *addresses, int32_t *coordinates)
{
    tv_ctx *cx = v->t->cx;
    tv_traced_step *s = &v->t->trace->steps[v->index];
    const char *why = all->layout ? why_unmodelled(v, all->first) : NULL;
    if (why)
        tv_stop_at_step(v->t, v->index, "%s", why);
    s->remark = all->remark ? all->remark : s->remark;
    int bits = (int)v->port->element.bits;
    for (int64_t block = 0; block < v->block_count && !tv_has_stopped(v->t); block++) {
        tv_matrix_descriptor d = tv_descriptor_at(cx, all, block);
        TV_PUSH(cx, &s->descriptors, d);
        const int64_t *element = v->elements;
        for (int column = 0; column < v->columns; column++) {
            for (int row = 0; row < v->rows; row++) {
                *addresses++ = (int32_t)tv_descriptor_address(d, v->operand, row, column) / bits;
                *coordinates++ = (int32_t)(v->atoms[atom] + v->blocks[block] + *element++);
            }
        }
    }
}

static void open_descriptors(operand_view *v, bool by_ctas)
{
    tv_ctx *cx = v->t->cx;
    const tv_tiled_mma *mma = v->step->mma;
    tv_mma_operand i = v->step->operand;
    const tv_layout *layout = v->step->tensor->layout;
    bool shared_out = by_ctas || is_share(v, layout);
    if (shared_out)
        take_share(v, layout = as_share(v, layout));
    else
        deal_blocks(v);
    tv_tensor pointer = {
        .space = TV_SHARED, .align = v->step->tensor->align, .element = v->step->tensor->element};
    const tv_tensor *tensor = tv_make_tensor(cx, &pointer, layout);
    tv_table threads = tv_tabulate(cx, mma->thr_layout);
    int64_t lanes = tv_mode_count(cx, mma->thr_layout, 0);
    int64_t atoms = shared_out ? 1
                               : tv_mode_count(cx, mma->thr_layout, tv_row_axis(i) + 1) *
                                     tv_mode_count(cx, mma->thr_layout, TV_AXIS_K + 1);
    int64_t values = v->block_count * v->rows * v->columns;
    int32_t *coordinates;
    int64_t *addresses = allocate(v, atoms, values, &coordinates);
    if (!addresses)
        return;
    for (int64_t first = 0, atom = 0; atom < atoms && !tv_has_stopped(v->t); first += lanes) {
        if (atom_in_operand(cx, v->step, first / lanes) != atom)
            continue;
        tv_descriptors all = shared_out
                                 ? tv_share_descriptors(cx, mma, i, tensor)
                                 : tv_operand_descriptors(cx, mma, i, tensor, threads.at[first]);
        read_blocks(v, &all, atom, addresses + atom * values, coordinates + atom * values);
        atom++;
    }
    const char *error = tv_take_compile_error(cx);
    if (error)
        refuse_operand(v, error);
}

/* CuTe's make_fragment for the tile, of which a CTA of a pair has half of the rows. */
static const tv_layout *own_fragment(operand_view *v)
{
    tv_ctx *cx = v->t->cx;
    const tv_layout *share = as_share(v, tv_compact_tile(cx, tv_size_of_port(v->port)));
    if (!share)
        return NULL;
    const tv_tensor *fragment = tv_mma_fragment(cx, v->step->mma, v->step->operand, share);
    const char *error = tv_take_compile_error(cx);
    if (error)
        refuse_operand(v, error);
    return fragment ? fragment->layout : NULL;
}

static void open_tensor_memory(operand_view *v)
{
    tv_ctx *cx = v->t->cx;
    tv_instruction instruction = v->step->mma->atom->op.instruction;
    tv_tensor_memory_place place;
    if (!tv_place_in_tensor_memory(instruction, v->step->operand, 0, 0, &place)) {
        tv_stop_at_step(v->t, v->index, "no model says where this operand lies in tensor memory");
        return;
    }
    const tv_layout *share =
        v->step->tensor ? as_share(v, v->step->tensor->layout) : own_fragment(v);
    if (!share)
        return;
    v->port->layout = share;
    take_share(v, share);
    int64_t size = (int64_t)v->rows * v->columns, values = size * v->block_count;
    int64_t bits = v->port->element.bits, copies = place.copies;
    int32_t *coordinates;
    int64_t *addresses = allocate(v, copies, values, &coordinates);
    for (int64_t block = 0; addresses && block < v->block_count; block++) {
        int64_t start = tv_int_word(cx, tv_at(cx, share, tv_int_of(block * size)), "an address");
        for (int e = 0; e < size; e++) {
            tv_place_in_tensor_memory(instruction, v->step->operand, e % v->rows, e / v->rows,
                                      &place);
            for (int64_t copy = 0, slot = block * size + e; copy < copies; copy++, slot += values) {
                int64_t lane = copy * TENSOR_LANES / copies;
                addresses[slot] = start + (place.address + lane * TV_TENSOR_LANE_BITS) / bits;
                coordinates[slot] = (int32_t)(v->blocks[block] + v->elements[e]);
            }
        }
    }
}

/* --- The port --- */

static tv_tensor_element own_element(const operand_view *v)
{
    tv_val_type type = v->step->mma->atom->mma.types[v->step->operand];
    return (tv_tensor_element){type.name, type.bits ? type.bits : v->operand->element_bits};
}

/* A tensor that gives only a width, as a layout atom's pointer does, has the MMA's type. */
static tv_tensor_element element_of(const operand_view *v)
{
    tv_tensor_element own = own_element(v);
    tv_tensor_element given = v->step->tensor ? v->step->tensor->element : own;
    return given.name || (given.bits && given.bits != own.bits) ? given : own;
}

static bool is_supported(operand_view *v)
{
    tv_ctx *cx = v->t->cx;
    const tv_chain_step *step = v->step;
    tv_space space = tv_is_in_memory(v->operand) ? v->operand->space : TV_REGISTERS;
    const char *name = tv_step_name(cx, v->t->trace->chain, v->index);
    if (step->tensor ? step->tensor->space != space : space == TV_SHARED)
        tv_fail_at(cx, step->at, "%s: %s has %s in %s, so %s", name,
                   tv_trait_text(cx, step->mma->atom), tv_operand_name(step->operand),
                   tv_space_name(space),
                   space == TV_REGISTERS ? "it takes no tensor; a copy must load the operand"
                   : space == TV_SHARED  ? "it needs src=smem(...)"
                                         : "its tensor must be tmem(...)");
    else if (tv_span_of(v->op->signature, step->operand) != 1)
        tv_stop_at_step(v->t, v->index, "the compressed A of a sparse MMA is not followed");
    else if (space == TV_SHARED && !tv_takes_descriptors(step->mma, step->operand))
        tv_stop_at_step(v->t, v->index, "its trait does not say how descriptors are made");
    else if (space == TV_TENSOR_MEMORY && v->port->element.name && own_element(v).name &&
             !tv_is_same_element_type(v->port->element, own_element(v)))
        refuse_operand(v,
                       tv_format(cx, "%s of %s is of %s, but this tensor is of %s",
                                 tv_operand_name(step->operand), tv_trait_text(cx, step->mma->atom),
                                 own_element(v).name, v->port->element.name));
    v->port->space = space;
    return !tv_has_stopped(v->t);
}

static tv_tile_size size_of(const operand_view *v, tv_tile_size fallback, int ctas)
{
    tv_ctx *cx = v->t->cx;
    const tv_tuple *tile = v->step->tile;
    const tv_layout *a = v->step->tensor ? v->step->tensor->layout
                         : tile          ? tv_compact(cx, tile)
                                         : NULL;
    if (!a || !tv_plan_fits(cx, tv_size(cx, a)))
        return fallback;
    int64_t rows = tv_mode_count(cx, a, 0);
    return (tv_tile_size){tile ? tv_ceil_div(rows, ctas) : rows, tv_size(cx, a).word / rows};
}

void tv_open_operand(tv_tracer *t, size_t step, tv_tile_size tile)
{
    tv_traced_step *s = &t->trace->steps[step];
    const tv_op_behaviour *op = &t->ops[step];
    if (!op->placement) {
        tv_stop_at_step(t, step, "nothing shows where its op takes the elements: %s",
                        op->why_unknown ? op->why_unknown : "it has no model");
        return;
    }
    const tv_operand *operand = &op->signature->operands[s->step->operand];
    bool by_ctas = op->signature->operands[TV_OPERAND_D].space == TV_TENSOR_MEMORY;
    int ctas = by_ctas ? op->signature->lanes : 1;
    operand_view v = {t,
                      step,
                      s->step,
                      op,
                      operand,
                      &s->ports[step ? TV_SOURCE : TV_DESTINATION],
                      operand->rows / ctas,
                      operand->columns};
    tile = size_of(&v, tile, ctas);
    *v.port = (tv_port){.element = element_of(&v),
                        tile.rows,
                        tile.columns,
                        1,
                        s->step->tensor ? s->step->tensor->layout : NULL};
    if (!is_supported(&v))
        return;
    s->remark = op->why_unknown;
    if (ctas > 1)
        s->remark = "each CTA of the pair has a tile of its own, and the chain follows the first's";
    if (v.port->space == TV_REGISTERS)
        open_registers(&v);
    else if (v.port->space == TV_SHARED)
        open_descriptors(&v, by_ctas);
    else
        open_tensor_memory(&v);
    tv_locate(t->cx, s->step->at, t->cx->warning_count);
}
