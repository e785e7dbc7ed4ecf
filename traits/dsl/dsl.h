/* The CuTe DSL's ops, atoms, tiled copies and tiled MMAs, from its Python calls and from its MLIR
 * types. Each op is looked up in the catalog under the name that CuTe's C++ has for it. */
#ifndef TV_TRAITS_DSL_DSL_H
#define TV_TRAITS_DSL_DSL_H

#include "algebra/notation/forward.h"

extern const tv_function tv_dsl_tiled_functions[], tv_dsl_copy_functions[], tv_dsl_mma_functions[],
    tv_dsl_tmem_functions[], tv_dsl_tma_functions[];

/* The trait of the op that C++ spells so. An op that the catalog lacks is refused by that name. */
const tv_value *tv_catalog_op(tv_ctx *cx, const tv_call *call, const char *op);

/* Expressions for the warp's matrix loads and stores that the DSL has; NULL past the last. */
const char *tv_dsl_matrix_op(size_t i);

#endif
