/* The placement that an MMA trait claims, and the terms in which it is compared with an op's.
 *
 * A trait indexes A, B, the metadata and the scale factors by logical K. A stored column of a
 * sparse A, of the metadata or of the scale factors stands for a run of K, which is its *span*. */
#ifndef TV_TRAITS_MMA_CLAIM_H
#define TV_TRAITS_MMA_CLAIM_H

#include "traits/claim.h"

typedef enum { TV_AXIS_M, TV_AXIS_N, TV_AXIS_K, TV_AXES } tv_mma_axis;

static inline tv_mma_axis tv_row_axis(tv_mma_operand i)
{
    return i == TV_OPERAND_B || i == TV_OPERAND_SFB ? TV_AXIS_N : TV_AXIS_M;
}

static inline tv_mma_axis tv_column_axis(tv_mma_operand i)
{
    return i == TV_OPERAND_C || i == TV_OPERAND_D ? TV_AXIS_N : TV_AXIS_K;
}

static inline int tv_axis_size(const tv_signature *s, tv_mma_axis axis)
{
    return axis == TV_AXIS_M ? s->shape.m : axis == TV_AXIS_N ? s->shape.n : s->shape.k;
}

static inline int tv_span_of(const tv_signature *s, tv_mma_operand i)
{
    int columns = s->operands[i].columns;
    return columns ? tv_axis_size(s, tv_column_axis(i)) / columns : 1;
}

static inline bool tv_is_in_memory(const tv_operand *operand)
{
    return operand->addressing != TV_PER_THREAD;
}

/* "A", "SFB" */
const char *tv_operand_name(tv_mma_operand i);

/* (M,N,K) */
const tv_tuple *tv_shape_of_signature(tv_ctx *cx, const tv_signature *s);

/* The signature of the op's instruction in the op's own terms: with its A and B, and with the lanes
 * of one product. */
tv_signature tv_op_signature(const tv_op *op);

/* The lane of each of those threads: 32:1, or (4,2):(1,16) for a quad pair. */
const tv_layout *tv_op_lanes(tv_ctx *cx, const tv_op *op);

/* "0, 2, 1, 3", for an operand whose registers the op does not pass in order. */
const char *tv_passing_order_text(tv_ctx *cx, const tv_op *op, tv_mma_operand i);

/* The placement of the op's instruction in the same terms, and by the op's registers. One that the
 * op never passes is TV_UNWRITTEN. */
const tv_placement *tv_op_placement(tv_ctx *cx, const tv_op *op,
                                    const tv_placement *of_instruction);

/* The only layout that an operand in memory can have: each thread names all of its rows in order.
 */
const tv_layout *tv_layout_in_memory(tv_ctx *cx, const tv_signature *s, tv_mma_operand i);

/* The values that a trait's layout gives each thread, for an operand that `p` locates. */
int64_t tv_logical_values(const tv_signature *s, const tv_placement *p, tv_mma_operand i);

/* The claim about the operands that `like` locates, and that the trait has layouts for. Those must
 * have the operands' shapes. The trait's thread u is the placement's thread `threads[u]`, or u if
 * that is NULL. A slot whose values do not lie in one stored element is TV_UNWRITTEN. */
const tv_placement *tv_claimed_fragments(tv_ctx *cx, const tv_trait *trait, const tv_signature *s,
                                         const tv_placement *like, const int32_t *threads);

/* The layout that CuTe's make_fragment gives a tile of one CTA in tensor memory: from (row, column)
 * to an address in bits. NULL, with no error, for a tile that CuTe refuses. */
const tv_layout *tv_tensor_memory_fragment(tv_ctx *cx, const tv_frg_type *type, int rows,
                                           int columns);

#endif
