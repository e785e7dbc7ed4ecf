/* The model of an MMA says which element of its matrix each value of each thread's fragment is. */
#ifndef TV_SIM_MODELS_FRAGMENTS_H
#define TV_SIM_MODELS_FRAGMENTS_H

#include "sim/models/model.h"
#include "traits/families/mma.h"

/* B is N x K, so its rows are the columns of the specifications' figures. */
typedef struct {
    int row, column;
} tv_entry;

/* For a value that the instruction ignores. Any entry outside the matrix means the same. */
#define TV_NO_ENTRY ((tv_entry){-1, -1})

/* One operand of an instruction that is within its limits. */
typedef struct {
    const tv_mma *mma;
    tv_mma_operand which;
    const tv_operand *operand;
} tv_fragment;

typedef tv_entry tv_entry_function(const tv_fragment *fragment, int thread, int value);

/* The placement of the operands that are in registers. Others get no locations. If C and D are one
 * operand, they share their table.
 *
 * An instruction `is_additive` if each thread either is ignored, or has the fragment of every other
 * one, moved by some rows and columns. Its `entry` is then called once for each thread and once for
 * each value, and not for each pair of them. */
const tv_placement *tv_place_fragments(tv_ctx *cx, tv_instruction instruction,
                                       tv_entry_function *entry, bool is_additive);

/* The fragments of mma.sync, which each warp of a wgmma has too. */
tv_entry tv_warp_entry(const tv_fragment *fragment, int lane, int value);

#endif
