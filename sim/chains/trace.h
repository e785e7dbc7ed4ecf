/* Following a tile through a chain. Each element of the first tensor is tagged with its index
 * there, `row + rows * column`. The tags move as each step's instruction moves them, whatever its
 * trait claims. Only the last storage decides the verdict: the steps before it may disagree in ways
 * that cancel, as those of a transpose do. */
#ifndef TV_SIM_CHAINS_TRACE_H
#define TV_SIM_CHAINS_TRACE_H

#include "sim/plans/simulate.h"
#include "traits/chain.h"
#include "traits/gmma/descriptor.h"

/* What an op was seen to do, by its model or by another witness. An MMA's placement is in the op's
 * own terms, and renumbered as its trait numbers it (see traits/renumbering.h). */
typedef struct {
    const tv_placement *placement; /* NULL if nothing is known of the op */
    const tv_signature *signature; /* of an MMA */
    const int64_t *lanes;          /* of an MMA's threads; NULL if they are in order */
    const char *why_unknown;       /* if there is a placement too, why that will do */
} tv_op_behaviour;

/* All that a step reads, or all that it writes. Its slots are `thread * values + value`, and a
 * copy's are those of its plan's side. The threads of an operand in memory are the MMA's atoms. */
typedef struct {
    tv_space space; /* TV_ANY_SPACE if the step has no such port */
    tv_tensor_element element;
    int64_t rows, columns;   /* of the tile, as this step indexes it */
    int64_t stages;          /* among the columns; 1 if its tensor has two modes */
    const tv_layout *layout; /* coordinate -> address, as the step takes it to be; or NULL */
    int64_t threads, values;

    /* By slot. An address counts elements, and is TV_GUARDED_OFF where no access is made. In
     * registers it is `thread * registers + register`, where a thread's registers are numbered as
     * the values of the MMA's fragment are, first mode fastest. */
    const int64_t *addresses;
    const int32_t *coordinates; /* the index in the tile that the step takes it for, or TV_NONE */
    const int32_t *cells;       /* in its storage, or TV_NONE */
} tv_port;

typedef struct {
    int64_t rows, columns;
} tv_tile_size;

static inline tv_tile_size tv_size_of_port(const tv_port *port)
{
    return (tv_tile_size){port->rows, port->columns};
}

static inline int64_t tv_port_slots(const tv_port *port)
{
    return port->threads * port->values;
}

/* The steps `first` to `first + count - 1`. */
typedef struct {
    size_t first, count;
} tv_step_range;

typedef struct {
    const tv_chain_step *step;
    const tv_simulation *simulation; /* of a copy, by itself */
    const tv_plan *plan;  /* whose slots the ports have. Between registers it covers the tile */
    tv_port ports[2];     /* by tv_end. A relayout has none: it changes its reader's addresses */
    size_t storages[2];   /* the index of each port's storage */
    const int32_t *moves; /* of a copy, as tv_run_plan gives them */
    const char *error;    /* why CuTe would not compile an operand; a copy's are in its plan */
    const char *remark;

    /* The copies that load or store one fragment, each a block of its columns, and which block this
     * one has. Any other step is alone in its range, and has block 0. */
    tv_step_range blocks;
    int64_t block;

    /* Of an operand in shared memory: one for each instruction. The port has the slots of each in
     * turn, with the rows of its block fastest. */
    TV_LIST(tv_matrix_descriptor) descriptors;
} tv_traced_step;

/* One buffer, or the registers of all threads. It has a cell for each address that is touched. */
typedef struct {
    tv_space space;
    tv_step_range writers, readers; /* no step writes a first tensor, or reads a last one */
    tv_port tensor;                 /* stands in for them: a slot for each element of the tile */
    int64_t registers;              /* of one thread; then a cell's number is its address */
    int64_t count;
    const int64_t *addresses; /* by cell, as are the next two */
    const int32_t *held;      /* its tag; or as tv_run_plan says, with TV_UNDEFINED for a race */
    const int32_t *expected;  /* the tag that it is first mistaken or else taken for; or TV_NONE */
    bool transposed;          /* its readers' (i,j) is taken to be the first tensor's (j,i) */
    int64_t misplaced;        /* the readers' coordinates at which any holder has another tag */

    /* If any is misplaced: the first such read. `reader` is a step, or the chain's count. */
    size_t reader;
    int64_t slot;
} tv_storage;

typedef struct {
    const tv_chain *chain;
    tv_traced_step *steps; /* as many as the chain has */

    /* Why the tags could not be followed, or NULL. If it is set, there are no storages. */
    const char *undecided;

    TV_LIST(tv_storage) storages;
    int64_t rows, columns; /* of the tile that the tags index */
    int64_t misplaced;     /* that of the last storage */
    size_t culprit;        /* if any is: the first storage from which on the steps disagree */
} tv_chain_trace;

/* `ops` has an entry for each step. That of a copy is used only if it has a placement, which then
 * takes the place of its instruction's model. NULL, with an error that names both, if two steps
 * cannot be joined. verify/chains/witnesses.h finds the entries. */
const tv_chain_trace *tv_simulate_chain(tv_ctx *cx, const tv_chain *chain,
                                        const tv_op_behaviour *ops);

/* The i-th port at which a storage is read, or written. There is always one, and NULL follows. */
const tv_port *tv_reading_port(const tv_chain_trace *trace, const tv_storage *storage, size_t i);
const tv_port *tv_writing_port(const tv_chain_trace *trace, const tv_storage *storage, size_t i);

/* The atom of a step that is a copy(...), or NULL. */
const tv_copy_atom *tv_step_atom(const tv_chain_step *step);

/* "step 2 (ldmatrix.x4)". Steps count from 1. */
const char *tv_step_name(tv_ctx *cx, const tv_chain *chain, size_t step);

/* "ldmatrix.x4", "operand A" or "relayout". */
const char *tv_step_title(tv_ctx *cx, const tv_chain_step *step);

/* The compact layout (value, MMA along the rows, along the columns) of a thread's registers. */
const tv_layout *tv_operand_fragment(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                     tv_tile_size tile);

/* --- chain_functions.c --- */

extern const tv_function tv_chain_functions[];

/* A chain is a value of the class of plans, but tv_lower refuses it. */
const tv_plan_spec *tv_chain_spec(tv_ctx *cx, const tv_chain *chain);

/* The chain of a spec, or NULL if the spec is of another kind. */
const tv_chain *tv_chain_of(const tv_plan_spec *spec);

#endif
