/* The parts of the TMA builders that only they and their spellings use. */
#ifndef TV_TRAITS_TMA_BUILDER_H
#define TV_TRAITS_TMA_BUILDER_H

#include "traits/tma/atom.h"

enum { TV_TMA_MAX_SIDE = 256 }; /* of a box */

/* --- tma_ops.c --- */

/* The op of this name, or NULL. */
const tv_tma_op *tv_tma_op_named(const char *name);

/* The op that a type or a trait names, or NULL with no error. */
const tv_tma_op *tv_tma_op_if(tv_ctx *cx, const tv_value *value);

/* Fails the context unless argument i is an op that the builders take. */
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

/* The tensor as gmem(...) reads it back. */
const char *tv_tma_global_text(tv_ctx *cx, const tv_tensor *global);

/* --- builder_functions.c --- */

extern const tv_function tv_tma_builder_functions[], tv_tma_op_functions[];

/* The element of a tensor; one whose type is not given holds floats. */
static inline tv_tensor_element tv_tma_element(const tv_tensor *t)
{
    return t->element.bits ? t->element : (tv_tensor_element){"float", 32};
}

/* The builder's tiled copy or atom. A refusal's message ends with its fix. */
const tv_value *tv_tma_built(tv_ctx *cx, const tv_scope *scope, const tv_tma_request *request);

/* Argument i as a field of a request. `swizzles_bytes` says that a swizzle in front of the shared
 * layout is known to act on bytes, as it does in the DSL. */
const tv_tuple *tv_arg_tma_tiler(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tuple *tv_arg_tma_cluster(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tensor *tv_arg_tma_global(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tensor *tv_arg_tma_shared(tv_ctx *cx, const tv_call *call, size_t i,
                                   const tv_tensor *global, bool swizzles_bytes);

/* The builder of this name, which must exist. */
const tv_tma_builder *tv_tma_builder_named(const char *name);

#endif
