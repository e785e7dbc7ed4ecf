/* Xe 2D block ops: the instruction that an op's name implies, and the functions that take ops. */
#ifndef TV_TRAITS_XE_OP_H
#define TV_TRAITS_XE_OP_H

#include "algebra/notation/function.h"
#include "traits/families/xe.h"
#include "traits/trait.h"

/* xe_block, get_logical_layout and make_fragment_layout; and prefetch_selector. */
extern const tv_function tv_xe_functions[], tv_xe_prefetch_functions[];

/* The op that sycl-tla means by a name such as XE_2D_U16x8x32_LD_N or its ::PREFETCH. The 8-bit
 * loads changed their meaning when the Packed_U8 names came in; `renamed` selects the later
 * meaning. The instruction is unknown if the name is not of this form. */
tv_op tv_xe_op_named(tv_ctx *cx, const char *name, bool renamed);

/* Argument i: an Xe trait, or else an op's name or an opcode, as a trait with no layouts. */
const tv_trait *tv_arg_xe_op(tv_ctx *cx, const tv_call *call, size_t i);

#endif
