/* What each instruction does, as plain index arithmetic from its specification. A model is the
 * witness against a trait, so it is never derived from one, and uses no layout. */
#ifndef TV_SIM_MODELS_MODEL_H
#define TV_SIM_MODELS_MODEL_H

#include "traits/placement.h"
#include "traits/plan.h"

/* One row for each family, in a file of its own. */
typedef struct {
    const tv_family *family;

    /* For an instruction that is within its limits. NULL if a descriptor decides the placement. */
    const tv_placement *(*placement)(tv_ctx *cx, tv_instruction instruction);

    /* Optional: what a GPU was seen to do, in the terms of `placement`. */
    const tv_placement *(*from_hardware)(tv_ctx *cx, tv_instruction instruction,
                                         const tv_placement *seen);

    /* Whether two phases of a wide load become one where its lanes share addresses in pairs. */
    bool merges_phases;

    /* Optional: false if the plan may take more wavefronts than its banks demand. */
    bool (*has_exact_wavefronts)(const tv_plan *plan);
} tv_model;

/* A row of zeros for an instruction that is not known, or whose family has no model. */
const tv_model *tv_model_of(tv_instruction instruction);

/* NULL, with no error, if no model places this instruction's bits. */
const tv_placement *tv_model_placement(tv_ctx *cx, tv_instruction instruction);

/* The placement of one thread that keeps its bits in order. */
const tv_placement *tv_placement_in_order(tv_ctx *cx, tv_instruction instruction);

#endif
