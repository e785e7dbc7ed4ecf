/* The parts of the TMA builders that only they and their spellings use. */
#ifndef TV_TRAITS_TMA_BUILDER_H
#define TV_TRAITS_TMA_BUILDER_H

#include "traits/tma/atom.h"

enum { TV_TMA_MAX_SIDE = 256 }; /* of a box */

/* The first arguments of a builder, for the examples of the functions. */
#define TV_TMA_EXAMPLE "SM90_TMA_LOAD{}, gmem((256,128):(128,1), type=half_t), (64,32):(32,1)"

extern const tv_function tv_tma_op_functions[], tv_tma_builder_functions[], tv_tma_atom_functions[],
    tv_dsl_tma_builder_functions[];

/* The element of a tensor; one whose type is not given holds floats. */
static inline tv_tensor_element tv_tma_element(const tv_tensor *t)
{
    return t->element.bits ? t->element : (tv_tensor_element){"float", 32};
}

/* --- tma_ops.c --- */

/* CuTe's C++ has no op for the reductions other than the sum, so those have the DSL's names. */
#define TV_TMA_REDUCE_OP(kind) "CopyReduceBulkTensorTileS2GOp(ReductionKind." kind ")"

/* The op of this name, or NULL. */
const tv_tma_op *tv_tma_op_named(const char *name);

/* Whether it is a type or a trait with the name of an op that the builders take. */
bool tv_is_tma_op(tv_ctx *cx, const tv_value *value);

/* Fails the context unless argument i is such an op. */
const tv_tma_op *tv_arg_tma_op(tv_ctx *cx, const tv_call *call, size_t i);

/* The driver's type for CuTe's. False if CuTe has none. */
bool tv_tma_type_of(tv_tensor_element element, tv_tma_type *type);

/* The driver's mode for a swizzle of bytes. False if CuTe has none. */
bool tv_tma_swizzle_of(tv_swizzle swizzle, tv_tma_swizzle *mode);

/* --- tensor_map.c --- */

/* Completes an atom whose op, multicast, tensors and tile are set. It fails the context with the
 * reason if CuTe refuses them. */
void tv_tma_describe(tv_ctx *cx, tv_tma_atom *tma, tv_tensor_element internal);

/* --- builders.c --- */

/* The type as C++ spells it; an integer type if only its width is known. */
const char *tv_tma_element_text(tv_ctx *cx, tv_tensor_element element);

/* The tensor as gmem(...) reads it back. */
const char *tv_tma_global_text(tv_ctx *cx, const tv_tensor *global);

/* --- builder_functions.c --- */

/* CuTe's builder of this name, which must exist. */
const tv_tma_builder *tv_tma_builder_named(const char *name);

#endif
