/* Tensors in Blackwell's tensor memory, and the tiled copies that CuTe builds for them.
 *
 * Tensor memory is 128 lanes of 512 columns, and a cell has 32 bits. In a tensor of b-bit elements
 * the offset of a lane is 65536 * 32 / b, and that of a column 32 / b. */
#ifndef TV_TRAITS_TMEM_TMEM_H
#define TV_TRAITS_TMEM_TMEM_H

#include "traits/gmma/descriptor.h"

enum { TV_TMEM_LANES = 128, TV_TMEM_COLUMNS = 512, TV_TMEM_LEAST_ALLOCATION = 32 };

static inline int64_t tv_lane_stride(int64_t element_bits)
{
    return TV_TENSOR_LANE_BITS / element_bits;
}

/* --- cells.c --- */

/* Where a tensor lies. */
typedef struct {
    int64_t bits;
    int64_t lanes, columns; /* from lane 0 and column 0 up to its last */
    int64_t width;          /* the elements that so many columns hold */
    const int32_t *held;    /* by lane * width + place: the first index that lies there, or -1 */
    const char *overrun;    /* says which element is outside tensor memory; else NULL */
} tv_tmem_cells;

/* Of `count` offsets, of which those below -2^62 are none. The context fails unless the elements
 * divide a lane. `held` is NULL after an overrun. */
tv_tmem_cells tv_tmem_cells_of(tv_ctx *cx, const int64_t *offsets, int64_t count, int64_t bits);
tv_tmem_cells tv_tmem_cells_of_tensor(tv_ctx *cx, const tv_tensor *t);

/* The index that lies at an offset, or -1. */
int32_t tv_tmem_index_at(const tv_tmem_cells *cells, int64_t offset);

/* The columns that tcgen05.alloc must give, which are a power of two. */
int64_t tv_tmem_allocation(int64_t columns);

/* "lane 3, column 17" */
const char *tv_tmem_place_text(tv_ctx *cx, int64_t offset, int64_t bits);

/* --- tmem_copy.c --- */

/* Whether a warp issues the atom, as it does tcgen05.ld and .st; and not one thread of each CTA. */
bool tv_is_warp_atom(tv_ctx *cx, const tv_copy_atom *atom);

/* The atom's ValID in elements: value -> its offset from the instruction's address. */
const tv_layout *tv_atom_offsets(tv_ctx *cx, const tv_copy_atom *atom);

/* make_tmem_copy for a warp's atom, and else make_utccp_copy. Its compile error names an op or a
 * layout that is accepted. */
const tv_tiled_copy *tv_make_tmem_copy(tv_ctx *cx, const tv_copy_atom *atom,
                                       const tv_layout *tensor);

/* "; an op that fits this tensor is OP", or "" if no op of the atom's kind tiles all of it. */
const char *tv_tmem_op_advice(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor);

/* get_utccp_smem_desc_tensor, of a result of partition_S. The layout is the share's, in units. */
tv_descriptors tv_utccp_descriptors(tv_ctx *cx, const tv_copy_atom *atom, const tv_tensor *share);

/* --- tmem_functions.c --- */

extern const tv_function tv_tmem_functions[];

#endif
