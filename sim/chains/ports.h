/* The stages of tv_simulate_chain. First each step gets its ports, then the ports of neighbouring
 * steps are joined by a storage, and then trace.c moves the tags. */
#ifndef TV_SIM_CHAINS_PORTS_H
#define TV_SIM_CHAINS_PORTS_H

#include "sim/chains/trace.h"

static inline bool tv_is_same_size(tv_tile_size a, tv_tile_size b)
{
    return a.rows == b.rows && a.columns == b.columns;
}

static inline tv_tile_size tv_transposed_size(tv_tile_size a)
{
    return (tv_tile_size){a.columns, a.rows};
}

static inline const tv_layout *tv_compact_tile(tv_ctx *cx, tv_tile_size tile)
{
    return tv_compact(cx, tv_tuple_of_words(cx, (int64_t[]){tile.rows, tile.columns}, 2));
}

/* `count` copies of TV_NONE, which is TV_UNWRITTEN too. */
int32_t *tv_blank_indices(tv_ctx *cx, int64_t count);

typedef struct {
    tv_ctx *cx;
    tv_chain_trace *trace;
    const tv_op_behaviour *ops;
    tv_port (*tensors)[2]; /* by step and end: a slot for each element of a copy's tensor */
} tv_tracer;

/* Records why the tags cannot be followed past a step. Only the first reason is kept. */
TV_PRINTF(3, 4) void tv_stop_at_step(tv_tracer *t, size_t step, const char *format, ...);

/* Fails the context with an error that names both steps. */
TV_PRINTF(4, 5)
void tv_refuse_join(tv_tracer *t, size_t writer, size_t reader, const char *format, ...);

static inline bool tv_has_stopped(const tv_tracer *t)
{
    return t->trace->undecided || tv_failed(t->cx);
}

/* --- copy_ports.c --- Ports in registers get their addresses when they are joined. */

/* Simulates the copy by itself. Unless it is between registers, it gets its ports too. */
void tv_simulate_copy_step(tv_tracer *t, size_t step);

/* The ports of a copy between registers, which is repeated over a tile. */
void tv_repeat_copy_step(tv_tracer *t, size_t step, tv_tile_size tile);

/* A TMA copy that names no stage stands for all of them. This takes the one that `other` uses. */
void tv_match_stage(tv_tracer *t, size_t step, tv_end end, const tv_port *other);

/* Gives the element of index i at one end the index `table[i]` in a tile of this size. */
void tv_reindex_step(tv_tracer *t, size_t step, tv_end end, const int32_t *table,
                     tv_tile_size size);

/* Makes the step's tile the part of a larger one that starts at (row, column). */
void tv_place_step(tv_tracer *t, size_t step, int64_t row, int64_t column, tv_tile_size whole);

/* --- parts.c --- */

/* Several copies that fill or empty one buffer each move a part of the tile, whose size is `whole`
 * or its transpose. Their tensors at the end `outer` say which part. */
void tv_place_parts(tv_tracer *t, tv_step_range parts, tv_end outer, tv_tile_size whole);

/* Several copies whose end `inner` is one fragment each move a block of its columns, as the loop
 * over K does. `is_outermost` if their other end is the chain's first or last tensor. */
void tv_place_blocks(tv_tracer *t, tv_step_range blocks, tv_end inner, bool is_outermost);

/* --- operand_ports.c --- */

/* Its one port. `tile` is used if the step has neither a tensor nor a tile. */
void tv_open_operand(tv_tracer *t, size_t step, tv_tile_size tile);

/* --- registers.c --- */

/* Gives the addresses to the ports of a storage in registers, and sets its `registers`. */
void tv_join_registers(tv_tracer *t, tv_storage *storage);

/* --- join.c --- */

/* Whether elements of one type may be taken for those of the other. An unsigned integer stands for
 * any bits of its width, and a float for a tf32. */
bool tv_is_same_element_type(tv_tensor_element a, tv_tensor_element b);

/* Gives every step its ports, and the trace its storages, which have no cells yet. */
void tv_join_steps(tv_tracer *t);

#endif
