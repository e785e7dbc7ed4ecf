/* The model of Intel Xe's 2D block instructions. Like the others, it uses no layout and no trait.
 */
#ifndef TV_SIM_MODELS_XE_H
#define TV_SIM_MODELS_XE_H

#include "traits/transfer.h"
#include "traits/xe/block.h"

/* What a load leaves in the work-items' registers. All of them name the same block, so no source
 * slot is any one work-item's: `source` holds bits of the footprint in memory order, TV_ZERO for
 * padding, and TV_UNDEFINED where the rows have run out. A store is the same table read backwards,
 * and a prefetch is dealt as a plain load. NULL, with no error, if the shape has a flaw. */
const tv_transfer *tv_xe_model(tv_ctx *cx, tv_instruction block);

#endif
