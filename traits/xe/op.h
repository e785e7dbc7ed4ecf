/* Xe ops and their traits: what their names mean, and which side is which. */
#ifndef TV_TRAITS_XE_OP_H
#define TV_TRAITS_XE_OP_H

#include "algebra/notation/function.h"
#include "traits/trait.h"
#include "traits/xe/block.h"

/* xe_block, get_logical_layout and make_fragment_layout; and prefetch_selector. */
extern const tv_function tv_xe_functions[], tv_xe_prefetch_functions[];

static inline bool tv_is_xe_trait(const tv_trait *trait)
{
    return trait && tv_is_xe(trait->op.instruction);
}

/* The side that is in registers (a prefetch counts as a load), and the other. */
static inline tv_member_id tv_xe_register_side(const tv_trait *trait)
{
    return tv_is_store(trait->op.instruction) ? TV_SRC : TV_DST;
}

static inline tv_member_id tv_xe_memory_side(const tv_trait *trait)
{
    return tv_is_store(trait->op.instruction) ? TV_DST : TV_SRC;
}

/* The op that sycl-tla means by a name such as XE_2D_U16x8x32_LD_N or its ::PREFETCH. The 8-bit
 * loads changed their meaning when the Packed_U8 names came in; `renamed` takes the later one.
 * The instruction has no kind if the name is not of this form. */
tv_op tv_xe_op_named(tv_ctx *cx, const char *name, bool renamed);

/* Argument i: an Xe trait, or else an op's name or an opcode, as a trait with no layouts. */
const tv_trait *tv_arg_xe_op(tv_ctx *cx, const tv_call *call, size_t i);

#endif
