/* What the functions of tiled copies and MMAs share: the conversions of their arguments. */
#ifndef TV_TRAITS_TILED_CALLS_H
#define TV_TRAITS_TILED_CALLS_H

#include "traits/tiled/copy.h"

/* What get_slice gives: a tiled copy or MMA, and one of its threads. */
typedef struct {
    const tv_value *tiled;
    int64_t thread;
} tv_thread_slice;

extern const tv_class tv_thread_slice_class;

/* The end or the operand of a function such as partition_S or thrfrg_A, from its row's `data`. */
static inline int tv_row_side(const tv_call *call)
{
    return *(const int *)call->function->data;
}

/* Arguments, converted as in C++: a thread slice converts to its tiled copy or MMA, a tiled copy to
 * its atom, and an MMA op to a tiled MMA of one atom. */
const tv_value *tv_arg_unsliced(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tiled_copy *tv_arg_tiled_copy(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tiled_mma *tv_arg_tiled_mma(tv_ctx *cx, const tv_call *call, size_t i);
const tv_copy_atom *tv_arg_copy_atom(tv_ctx *cx, const tv_call *call, size_t i);

/* A layout, or a tensor's; a bare shape is compact. */
const tv_layout *tv_arg_any_layout(tv_ctx *cx, const tv_call *call, size_t i);

/* An element type, or a number of bits: its name in C++, and its width. */
const char *tv_arg_element(tv_ctx *cx, const tv_call *call, size_t i, int *bits);

/* algebra/notation/pastes/blocks.c turns a print block into a call of one of these. */
const tv_value *tv_printed_copy(tv_ctx *cx, const tv_call *call);
const tv_value *tv_printed_mma(tv_ctx *cx, const tv_call *call);

/* In traits/tma/tma_types.c: Copy_Traits<OP, BITS, AUX> of a TMA op, and the Copy_Atom of such
 * traits. The second is NULL, with no error, for any other op. */
const tv_value *tv_tma_traits(tv_ctx *cx, const tv_call *call);
const tv_value *tv_tma_typed_atom(tv_ctx *cx, const tv_call *call);

#endif
