/* copy(...) and copy_if(...): what was asked for, before anything is partitioned. */
#ifndef TV_TRAITS_TILED_COPY_H
#define TV_TRAITS_TILED_COPY_H

#include "algebra/notation/predicate.h"
#include "traits/plan.h"
#include "traits/tiled/tiled.h"

/* Which of CuTe's overloads is called. The last two are one thread's, and `tiled` then has one
 * thread and one atom. */
typedef enum {
    TV_COPY_TILED,    /* copy(tiled_copy, partition_S(src), partition_D(dst)) */
    TV_COPY_BY_ATOM,  /* copy(atom, src, dst) */
    TV_COPY_AUTOMATIC /* copy(src, dst), or copy_aligned */
} tv_copy_form;

/* A tensor with no layout stands for registers. The others have their addresses as their layout
 * (tv_tensor_addresses), and keep their `whole` only if it can matter. */
typedef struct {
    const tv_tiled_copy *tiled;
    union {
        struct {
            tv_tensor src, dst;
        };
        tv_tensor tensors[2]; /* by tv_end */
    };
    int64_t threads; /* launched; 0 for as many as the tiled copy has */
    tv_copy_form form;
    const tv_predicate *predicate; /* it guards in place of the extents; or NULL */
    const tv_layout *fragments[2]; /* of an end in registers; NULL if it has its values in order */
    bool is_part[2];               /* of a larger buffer, so that its own cosize says nothing */
    bool on_inner_tile; /* a tile whose place is unknown is taken to be clear of every edge */

    /* What only a chain needs of each end. The offset is that of a slice of a fragment, or of a
     * pointer that its layout's swizzle does not see; for an unknown one, its divisor. */
    int64_t offsets[2];
    const char *types[2]; /* as C++; NULL if the tensor names none */
} tv_copy;

/* A call that evaluates to the copy. */
const char *tv_copy_text(tv_ctx *cx, const tv_copy *copy);

/* The tiled copy in which one thread issues the atom along a tensor's first mode. */
const tv_tiled_copy *tv_one_thread_copy(tv_ctx *cx, const tv_copy_atom *atom);

/* Whether it is a thread's share under a tiled copy, or whole tiles of one. */
bool tv_is_traceable_share(const tv_tensor *t);

/* The tensor of which `t` is a thread's share under this tiled copy; `t` itself if it is no share.
 */
const tv_tensor *tv_unpartitioned(tv_ctx *cx, const tv_tiled_copy *tiled, tv_end end,
                                  const tv_tensor *t);

/* Fails the context if src and dst are shares of different threads. Either may be NULL. */
void tv_check_same_thread(tv_ctx *cx, const tv_tensor *src, const tv_tensor *dst, const char *noun);

/* Whether the op is C++'s auto-vectorizing one, which takes its tensors to be aligned. */
bool tv_assumes_alignment(const tv_copy_atom *atom);

/* `a` with each run-time stride of 1 static. */
const tv_layout *tv_with_static_ones(tv_ctx *cx, const tv_layout *a);

/* The bits to which copy(src, dst) takes these tensors to be aligned. */
int tv_assumed_alignment(const tv_copy *copy);

/* The extent of a tensor, or else that of the tensor that it was cut from; or NULL. */
static inline const tv_tuple *tv_guarding_extent(const tv_tensor *tensor)
{
    return tensor->extent || !tensor->whole ? tensor->extent : tensor->whole->extent;
}

/* Whether it is CuTe's copy_if, which neither vectorizes nor skips a broadcast mode. */
static inline bool tv_is_guarded(const tv_copy *copy)
{
    return copy->predicate || tv_guarding_extent(&copy->src) || tv_guarding_extent(&copy->dst);
}

/* Whether element i of src goes to element i of dst, whatever their shapes. */
static inline bool tv_goes_by_index(const tv_copy *copy)
{
    return copy->form != TV_COPY_TILED && tv_vector_limit(copy->tiled->atom);
}

/* Whether its instruction moves a 2D block, and stops by itself at the edge of the matrix. */
static inline bool tv_moves_blocks(const tv_copy *copy)
{
    return tv_addressing_in(tv_atom_instruction(copy->tiled->atom)) == TV_BLOCK_ORIGIN;
}

/* Why CuTe cannot partition this end's swizzle as part of a ComposedLayout, or NULL if it can. */
const char *tv_swizzle_slice_error(tv_ctx *cx, const tv_copy *copy, tv_end end);

/* The text `make_smem_ptr(NAME, Swizzle<...>{})`, with a swizzle of the copy's elements converted
 * to bytes. The element width must be a power of two. The two swizzles agree if the pointer is
 * aligned to `*align` bytes. */
const char *tv_swizzled_pointer(tv_ctx *cx, const tv_copy *copy, const char *name,
                                tv_swizzle swizzle, int64_t *align);

static inline tv_space tv_tensor_space(const tv_tensor *tensor)
{
    return tensor->layout ? tensor->space : TV_REGISTERS;
}

/* src, or dst if src is registers. */
static inline tv_end tv_memory_end(const tv_copy *copy)
{
    return copy->src.layout ? TV_SOURCE : TV_DESTINATION;
}

/* The layout at that end; NULL if both are registers. */
static inline const tv_layout *tv_memory_layout(const tv_copy *copy)
{
    return copy->tensors[tv_memory_end(copy)].layout;
}

/* The layout as it parses back: with its static integers marked if it has run-time ones. */
const char *tv_exact_layout_text(tv_ctx *cx, const tv_layout *a);

#endif
