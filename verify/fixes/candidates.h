/* Candidate fixes: copies that differ from a given one in one respect. None is checked here. */
#ifndef TV_VERIFY_FIXES_CANDIDATES_H
#define TV_VERIFY_FIXES_CANDIDATES_H

#include "traits/tiled/copy.h"

typedef TV_LIST(tv_copy) tv_candidates;

/* The copy with other thread and value layouts, in which each thread's values run along one mode;
 * the least changed first. There are none if the registers belong to an MMA. */
tv_candidates tv_with_other_tilings(tv_ctx *cx, const tv_copy *copy);

/* The same MMA, with a tile two or four times as long in one of the operand's modes. */
tv_candidates tv_with_larger_mma_tile(tv_ctx *cx, const tv_copy *copy);

/* The copy with each op that its target offers, widest first. `catalog` defines their names. */
tv_candidates tv_with_other_ops(tv_ctx *cx, const tv_scope *catalog, const tv_copy *copy);

/* The base, the strides and the swizzle of a tensor, each rounded up to whole vectors. */
tv_tensor tv_aligned_tensor(tv_ctx *cx, const tv_copy *copy, tv_end end);

/* If `a` maps two elements to one offset, `a` with each stride raised to the span of the leaves
 * with smaller strides. Otherwise `a` itself. */
const tv_layout *tv_without_overlap(tv_ctx *cx, const tv_layout *a);

/* The copy with extents as its guard, and no predicate. A tile that may pass the edge of its whole
 * tensor is guarded there. If nothing else is, the first tensor in memory is guarded at its shape.
 */
tv_copy tv_with_edge_guard(tv_ctx *cx, const tv_copy *copy);

/* tv_memory_layout, with a typical number for each unknown size. */
const tv_layout *tv_sized_layout(tv_ctx *cx, const tv_copy *copy);

/* The copy on a small corner of its tensors. Its vectors are a subset of the full copy's. */
tv_copy tv_cropped(tv_ctx *cx, const tv_copy *copy);

/* The bits that a thread of the atom moves at one end; 0 if the atom does not compile. */
int64_t tv_operand_bits(tv_ctx *cx, const tv_copy_atom *atom, tv_end end);

#endif
