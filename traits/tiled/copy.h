/* copy(TILED_COPY, src=..., dst=...): a tiled copy between two tensors, as the spec of a plan. */
#ifndef TV_TRAITS_TILED_COPY_H
#define TV_TRAITS_TILED_COPY_H

#include "traits/plan.h"
#include "traits/tiled/tiled.h"

/* A tensor with no layout stands for registers. The others have their addresses as their layout
 * (tv_tensor_addresses). */
typedef struct {
    const tv_tiled_copy *tiled;
    union {
        struct {
            tv_tensor src, dst;
        };
        tv_tensor tensors[2]; /* by tv_end */
    };
    int64_t threads; /* launched; 0 for as many as the tiled copy has */
} tv_copy;

/* The spec of the copy's plan. Nothing is enumerated until tv_lower. */
const tv_plan_spec *tv_copy_spec(tv_ctx *cx, const tv_copy *copy);

/* The copy of a spec, or NULL if the spec is not one of copy(...). */
const tv_copy *tv_copy_of(const tv_plan_spec *spec);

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

/* The layout of src, or of dst if src is registers; NULL if both are. */
static inline const tv_layout *tv_memory_layout(const tv_copy *copy)
{
    return copy->src.layout ? copy->src.layout : copy->dst.layout;
}

#endif
