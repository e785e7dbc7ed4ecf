/* Xe 2D blocks as plans: xe_copy(op, ...) for one block on a surface, and tiled copies of them. */
#ifndef TV_SIM_PLANS_XE_COPY_H
#define TV_SIM_PLANS_XE_COPY_H

#include "traits/families/xe.h"
#include "traits/tiled/partition.h"

#define TV_XE_MIN_WIDTH 64 /* of a surface, in bytes */

extern const tv_function tv_xe_copy_functions[];

/* The instruction's own operands: width and pitch in bytes, x in its elements. */
typedef struct {
    const tv_trait *trait;
    tv_instruction instruction;
    tv_xe block;
    int64_t width, height, pitch, x, y, align;
} tv_xe_surface;

/* Adds an error for each restriction of cl_intel_subgroup_2d_block_io that the operands break. */
void tv_check_xe_surface(tv_ctx *cx, const tv_xe_surface *s, tv_plan *plan);

/* Remarks on how far the op's model can be trusted. */
void tv_remark_on_xe_op(tv_ctx *cx, const tv_trait *trait, tv_plan *plan);

/* tv_lower_partition, for an Xe atom. */
tv_plan *tv_lower_xe_blocks(tv_ctx *cx, const tv_partition *partition);

#endif
