/* What a pasted print block evaluates to. algebra/notation/paste.c turns one into these calls. */
#ifndef TV_TRAITS_TILED_PRINTED_H
#define TV_TRAITS_TILED_PRINTED_H

#include "traits/tiled/steps.h"

/* printed_copy(thr_id, src, dst, type, ref?, tiler?, layout_tv?) */
const tv_value *tv_printed_copy(tv_ctx *cx, const tv_call *call);

/* printed_mma(thr_id, shape_mnk, a, b, c, thr_layout?, permutation?) */
const tv_value *tv_printed_mma(tv_ctx *cx, const tv_call *call);

/* An element type, or a number of bits: its name in C++, and its width. */
const char *tv_arg_element(tv_ctx *cx, const tv_call *call, size_t i, int *bits);

#endif
