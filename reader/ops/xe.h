/* Intel Xe's 2D block ops, as sycl-tla writes them. */
#ifndef TV_READER_OPS_XE_H
#define TV_READER_OPS_XE_H

#include "reader/ops/body.h"

/* --- xe_builtins.c --- */

/* The block instruction that a function names, whatever else it does. Its shape is 0 if that cannot
 * be evaluated or there are several; it has no kind if there is none. */
tv_instruction tv_xe_builtin_in(tv_entity function, tv_span *at);

/* A recogniser: a call of a block builtin that is given the function's parameters as they are. */
tv_instruction tv_recognise_xe(tv_body *body, tv_run statement);

/* --- xe.c --- */

/* Whether this is a Copy_Traits that only renumbers the Copy_Traits_ that it derives from. */
bool tv_is_xe_wrapper(const tv_decl *specialization);

/* For a trait of XE_LOAD_2D or its kin, an instance for each shape that the specification lists
 * and that fills a subgroup. */
tv_samples tv_xe_samples(tv_decl *specialization, const tv_token *op);

/* If copy() names a block builtin, reads what else an Xe op has. `copy` may be empty. */
void tv_read_xe_op(tv_op *op, tv_instance *class, tv_entity copy);

/* Adds what the trait tells: how it views the registers or, with no op to read, the op's name. */
void tv_complete_xe_op(tv_op *op, tv_instance *trait);

#endif
