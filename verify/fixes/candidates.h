/* Copies that differ from a given one in one respect. These only propose: nothing here is checked.
 */
#ifndef TV_VERIFY_FIXES_CANDIDATES_H
#define TV_VERIFY_FIXES_CANDIDATES_H

#include "traits/tiled/copy.h"

typedef TV_LIST(tv_copy) tv_copies_to_try;

/* Other thread and value layouts, with each thread's values along one mode; the least changed
 * first. None where the registers belong to an MMA. */
tv_copies_to_try tv_rearranged(tv_ctx *cx, const tv_copy *copy);

/* The same MMA, with a tile two or four times as long in one of the operand's modes. */
tv_copies_to_try tv_with_larger_mma_tile(tv_ctx *cx, const tv_copy *copy);

/* The other ops that could make this copy, widest first. `catalog` knows their names. */
tv_copies_to_try tv_with_other_ops(tv_ctx *cx, const tv_scope *catalog, const tv_copy *copy);

/* The base, the strides and the swizzle of a tensor, each rounded up to whole vectors. */
tv_tensor tv_aligned_tensor(tv_ctx *cx, const tv_copy *copy, tv_end end);

/* If `a` gives two elements one offset, each stride raised past the leaves below it; else `a`. */
const tv_layout *tv_with_rows_apart(tv_ctx *cx, const tv_layout *a);

/* Each tensor that has no extent is guarded by its own shape. */
tv_copy tv_guarded(tv_ctx *cx, const tv_copy *copy);

/* The same copy on a corner of the tensors. Its vectors are some of the whole's. */
tv_copy tv_cropped(tv_ctx *cx, const tv_copy *copy);

/* The bits that a thread of the atom moves at one end; 0 if the atom is refused. */
int64_t tv_operand_bits(tv_ctx *cx, const tv_copy_atom *atom, tv_end end);

#endif
