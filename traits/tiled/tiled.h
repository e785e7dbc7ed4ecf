/* Atoms, tiled copies and tiled MMAs, as CuTe builds them.
 *
 * These describe what a user's kernel will do, so they follow CuTe even where it breaks a law of
 * the algebra, and warn. What CuTe would not compile is still a value, with a `compile_error`.
 * Using it in the algebra is an error, and using it in copy(...) is a finding. */
#ifndef TV_TRAITS_TILED_TILED_H
#define TV_TRAITS_TILED_TILED_H

#include "algebra/notation/function.h"
#include "traits/trait.h"

typedef struct tv_tma_atom tv_tma_atom; /* traits/tma/atom.h */

/* A trait, counted in elements of one type. */
typedef struct {
    const tv_trait *trait; /* for a printed atom, that of the known op with its layouts, or NULL */
    bool printed;          /* it came from a print block, which names no op */
    const char *type;      /* as C++: "half_t" */
    int bits;
    const tv_layout *thr_id;
    const tv_layout *src, *dst, *ref; /* (thread, value) -> element */
    const tv_tma_atom *tma;           /* if a TMA builder made it. It then has no trait */
    const char *text;                 /* the expression that built such an atom */
    const char *compile_error;
} tv_copy_atom;

typedef struct {
    const tv_trait *atom;
    const tv_layout *atoms;      /* (M, N, K) -> atom */
    const tv_layout *thr_layout; /* (thread of the atom, M, N, K) -> thread */
    const tv_tuple *permutation; /* a tiler of rank 3 */
    const char *text;            /* an expression for it, on one line */
} tv_tiled_mma;

/* The arguments from which a tiled copy was made, so that it can be built again with one of them
 * changed. Exactly one of the three groups is set. */
typedef struct {
    const tv_layout *threads, *values; /* make_tiled_copy */

    const tv_tiled_mma *mma; /* make_tiled_copy_A, _B and _C */
    tv_mma_operand operand;

    const tv_layout *layout_tv; /* make_tiled_copy_impl */
    const tv_tuple *tiler;

    /* make_tmem_copy and make_utccp_copy. It stands beside the last group, which was computed from
     * it, unless CuTe would not compile the copy. */
    const tv_layout *tensor_memory;
} tv_tiling;

typedef struct {
    const tv_copy_atom *atom;
    tv_tiling given;
    const tv_layout *layout_tv; /* (thread, value) -> index in the tile */
    const tv_tuple *tiler;
    const char *compile_error; /* its own or its atom's. If it is set, the layouts may be NULL */
    const char *text;          /* the call of a builder that chose the tiling itself, or NULL */
} tv_tiled_copy;

extern const tv_class tv_copy_atom_class, tv_tiled_copy_class, tv_tiled_mma_class;

/* The functions for atoms, tiled copies, tiled MMAs and copy(...); and those that deal a tensor out
 * to their threads. */
extern const tv_function tv_tiled_functions[], tv_share_functions[];

/* Between these two calls the algebra gives CuTe's result where that breaks a law, and warns. Pass
 * the first call's result to the second as `before`. */
static inline bool tv_begin_as_cute(tv_ctx *cx)
{
    bool before = cx->as_cute;
    cx->as_cute = true;
    return before;
}

static inline const tv_layout *tv_end_as_cute(tv_ctx *cx, bool before, const tv_layout *result)
{
    cx->as_cute = before;
    return result;
}

/* If the algebra has just rejected something that CuTe would not compile, clears that error and
 * returns its message. Otherwise NULL. The context must have had no error before that operation. */
static inline const char *tv_take_compile_error(tv_ctx *cx)
{
    return tv_can_recover(cx) ? tv_take_error(cx).message : NULL;
}

/* CuTe's a.compose(b, _). */
static inline const tv_layout *tv_compose_first(tv_ctx *cx, const tv_layout *a, const tv_tuple *b)
{
    return tv_composition_by(cx, a, TV_TUPLE(cx, b, tv_tuple_underscore(cx)));
}

/* Whether the trait was read, and is of this kind. If not, the context fails. */
bool tv_check_trait_kind(tv_ctx *cx, const tv_trait *trait, tv_trait_kind kind);

const tv_copy_atom *tv_make_copy_atom(tv_ctx *cx, const tv_trait *trait, const char *type,
                                      int bits);

/* The atom of the op with this name, for the elements of `like`; NULL, with no error, if there is
 * none. */
const tv_copy_atom *tv_atom_named(tv_ctx *cx, const tv_scope *scope, const char *op,
                                  const tv_copy_atom *like);

/* (thread, value) -> element, at one end of the atom. */
static inline const tv_layout *tv_atom_layout(const tv_copy_atom *atom, tv_end end)
{
    return end == TV_SOURCE ? atom->src : atom->dst;
}

/* Unknown if the atom has no trait, or its op no model. */
tv_instruction tv_atom_instruction(const tv_copy_atom *atom);

/* The target of the atom's instruction, or else tv_target_for_threads. NULL on failure. */
const tv_target *tv_atom_target(tv_ctx *cx, const tv_copy_atom *atom);

/* The N of AutoVectorizingCopyWithAssumedAlignment<N>; 0 for any other op. */
int tv_vector_limit(const tv_copy_atom *atom);

const tv_tiled_copy *tv_make_tiled_copy(tv_ctx *cx, const tv_copy_atom *atom, tv_tiling given);

/* make_cotiled_copy's tiling, in which the (thread, value)s have these offsets in a tensor with the
 * layout `data`. The context fails if CuTe would not compile it. */
tv_tiling tv_cotiling(tv_ctx *cx, const tv_layout *addresses, const tv_layout *data);

/* Whether CuTe would compile the tiled copy. If not, the context fails with its compile error. */
bool tv_compiles(tv_ctx *cx, const tv_tiled_copy *copy);

/* `atoms` lays the atoms out over M, N and K. It and `permutation` may be short, or NULL. */
const tv_tiled_mma *tv_make_tiled_mma(tv_ctx *cx, const tv_trait *atom, const tv_layout *atoms,
                                      const tv_tuple *permutation);

/* A tensor (M,N,...) as (thread, (value of the atom, atom), (tile along M, along N, ...)). */
const tv_layout *tv_tidfrg(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                           const tv_layout *tensor);

/* tv_tidfrg with each thread's values in one mode: (thread, value) -> offset. */
const tv_layout *tv_partition_tv(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                                 const tv_layout *tensor);

/* (thread, value) -> index in the tile, at one end of the copy. */
const tv_layout *tv_copy_layout_tv(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end);

/* A fragment (V,M,N,...) of the copy's reference layout, regrouped by the copy's atoms. */
const tv_layout *tv_retile(tv_ctx *cx, const tv_tiled_copy *copy, const tv_layout *fragment);

/* An operand as ((thread of the atom, (atom along each mode)), (value, (rest of each mode))). */
const tv_layout *tv_thrfrg(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                           const tv_layout *tensor);

/* (thread, value) -> index in the operand's tile; and that tile's shape. */
const tv_layout *tv_mma_layout_tv(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand);
const tv_tuple *tv_operand_tile(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand);

/* Which of M, N and K, from 0, is mode `i` of an operand. */
size_t tv_operand_mode(tv_mma_operand operand, size_t i);

/* The (M,N,K) that all its atoms cover together. */
const tv_tuple *tv_mma_tile(tv_ctx *cx, const tv_tiled_mma *mma);

/* make_tiled_copy_C_atom's tiling: each thread's first accumulators, as many as an atom moves. */
tv_tiling tv_tiling_for_c_atom(tv_ctx *cx, const tv_copy_atom *atom, const tv_tiled_mma *mma);

/* An expression on one line that evaluates to the value. A trait's is its name, if it has one. */
const char *tv_trait_text(tv_ctx *cx, const tv_trait *trait);
const char *tv_copy_atom_text(tv_ctx *cx, const tv_copy_atom *atom);
const char *tv_tiled_copy_text(tv_ctx *cx, const tv_tiled_copy *copy);

#endif
