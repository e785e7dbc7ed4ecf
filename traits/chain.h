/* A chain is the path of one tile through a kernel: copies and MMA operands, joined by the storage
 * between them. Each step reads what the one before it wrote. Copies in a row that go between the
 * same two spaces are several writers of one buffer. */
#ifndef TV_TRAITS_CHAIN_H
#define TV_TRAITS_CHAIN_H

#include "traits/plan.h"
#include "traits/tiled/tiled.h"

enum { TV_MAX_CHAIN_STEPS = 64 };

typedef enum { TV_STEP_COPY, TV_STEP_OPERAND, TV_STEP_RELAYOUT } tv_chain_step_kind;

typedef struct {
    tv_chain_step_kind kind;
    tv_mma_operand operand; /* of `mma` */
    tv_span at;

    const tv_plan_spec *copy;

    /* An operand. C is written if it is a chain's first step, and any operand is read if it is the
     * last. `tensor` is NULL for registers, and for the MMA's own fragment in tensor memory. With
     * neither a tensor nor a tile, the operand has the tile of the step before it. */
    const tv_tiled_mma *mma;
    const tv_tensor *tensor;
    const tv_tuple *tile;

    const tv_layout *layout; /* of a relayout: a thread's value i is its register layout(i) */
} tv_chain_step;

typedef struct {
    const tv_chain_step *steps;
    size_t count;
    bool transposes;       /* expect=transpose: element (i,j) must end at (j,i) */
    const tv_scope *scope; /* in which fixes look up other ops; may be NULL */
} tv_chain;

/* operand_A(...) and relayout(...) as values. A copy is a plan. */
extern const tv_class tv_chain_step_class;

/* Calls that evaluate to them. */
const char *tv_chain_step_text(tv_ctx *cx, const tv_chain_step *step);
const char *tv_chain_text(tv_ctx *cx, const tv_chain *chain);

/* The chain with `count` steps in place of the `replaced` that start at `first`. */
tv_chain tv_splice_chain(tv_ctx *cx, const tv_chain *chain, size_t first, size_t replaced,
                         const tv_chain_step *steps, size_t count);

#endif
