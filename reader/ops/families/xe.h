/* The builtins of Intel Xe's 2D block instructions, which xe_builtins.c reads for xe.c. */
#ifndef TV_READER_OPS_FAMILIES_XE_H
#define TV_READER_OPS_FAMILIES_XE_H

#include "reader/ops/op_readers.h"

/* The block instruction that a function names, whatever else it does. Its shape is 0 if that cannot
 * be evaluated or there are several; it is unknown if there is none. */
tv_instruction tv_xe_builtin_in(tv_entity function, tv_span *at);

/* A call of a block builtin that is given the function's parameters as they are. */
tv_instruction tv_recognise_xe(tv_body *body, tv_run statement);

#endif
