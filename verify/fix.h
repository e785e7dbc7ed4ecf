/* Fixes for traits. A candidate is offered only if it breaks no rule itself. */
#ifndef TV_VERIFY_FIX_H
#define TV_VERIFY_FIX_H

#include "verify/rules.h"

/* The least change that makes the trait claim `transfer`: one side if that will do, else both. */
tv_fix tv_fix_to_transfer(const tv_check *check, const tv_transfer *transfer);

/* Where nothing but structure is known: a change of one stride, if exactly one mends the trait. */
tv_fix tv_fix_one_stride(const tv_check *check);

#endif
