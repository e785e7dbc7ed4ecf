/* copy(TILED_COPY, src=..., dst=...): a tiled copy between two tensors, as a spec for a plan. */
#ifndef TV_TRAITS_TILED_COPY_H
#define TV_TRAITS_TILED_COPY_H

#include "traits/plan.h"
#include "traits/tiled/tiled.h"

#define TV_DEFAULT_ALIGN 256

/* gmem(...) or smem(...). Zeroed, it is a side in registers. */
typedef struct {
    const tv_layout *layout; /* a stride may be marked TV_UNKNOWN or TV_RUNTIME */
    tv_space space;
    int64_t align;          /* of the base, in bytes */
    const tv_tuple *extent; /* how much of each mode is real: the rest is guarded off; or NULL */
    tv_pointer pointer;     /* as pasted; a copy's tensors have its swizzle in their layouts */
} tv_tensor;

extern const tv_class tv_tensor_class;

typedef struct {
    const tv_tiled_copy *tiled;
    tv_tensor src, dst;
    int64_t threads; /* launched; 0 for as many as the tiled copy has */
} tv_copy;

/* To change one thing: tv_copy c = *tv_copy_of(spec); c.dst.layout = ...; tv_copy_spec(cx, &c).
 * Nothing is enumerated until tv_lower. */
const tv_plan_spec *tv_copy_spec(tv_ctx *cx, const tv_copy *copy);

/* NULL if the spec is another scheme's. */
const tv_copy *tv_copy_of(const tv_plan_spec *spec);

/* Why CuTe cannot partition this end's swizzle as part of a ComposedLayout, or NULL if it can. */
const char *tv_unsliceable(tv_ctx *cx, const tv_copy *copy, tv_end end);

/* `make_smem_ptr(NAME, Swizzle<...>{})` for a swizzle of this copy's elements, which must be a
 * power of two bits wide; and the alignment, in bytes, at which the two agree. */
const char *tv_swizzled_pointer(tv_ctx *cx, const tv_copy *copy, const char *name,
                                tv_swizzle swizzle, int64_t *align);

static inline const tv_tensor *tv_tensor_at(const tv_copy *copy, tv_end end)
{
    return end == TV_SOURCE ? &copy->src : &copy->dst;
}

#endif
