/* CuTe's ops that copy to and from tensor memory. A name gives the op's parameters, and those give
 * its trait. No model is consulted. */
#ifndef TV_TRAITS_CATALOG_TENSOR_MEMORY_OPS_H
#define TV_TRAITS_CATALOG_TENSOR_MEMORY_OPS_H

#include "traits/trait.h"

/* SM100_TMEM_LOAD_16dp256b2x_16b is {false, 16, 256, 2, true}. */
typedef struct {
    bool store;
    int lanes, bits; /* of one repeat */
    int repeats;
    bool packed;
    bool reduces; /* SM100_TMEM_LOAD_STAT_..., which also finds the greatest value */
} tv_tmem_op;

/* The five shapes, each with one repeat. */
enum { TV_TMEM_SHAPES = 5 };
extern const tv_tmem_op tv_tmem_shapes[TV_TMEM_SHAPES];

/* False if the name, which has no namespace, is not of this form. */
bool tv_read_tmem_op(const char *name, tv_tmem_op *op);
const char *tv_tmem_op_name(tv_ctx *cx, tv_tmem_op op);

/* The bits of a lane that go to or come from registers; and the most repeats that a shape has. */
int tv_tmem_row_bits(tv_tmem_op op);
int tv_tmem_most_repeats(tv_tmem_op op);

/* The names of the SM100_UTCCP ops of one CTA, or of two; NULL past the last. */
const char *tv_utccp_op_name(tv_ctx *cx, size_t i, int ctas);

/* The trait of either kind of op. NULL, with no error, if the name is not of their form; NULL with
 * an error if it is, but CuTe has no such op. */
const tv_trait *tv_catalog_tensor_memory_op(tv_ctx *cx, const char *name);

#endif
