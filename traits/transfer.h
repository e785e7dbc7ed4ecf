/* A transfer says, for each destination bit, where it comes from. Independent witnesses each give
 * one (a trait's claim, a model, a GPU), and verifying is comparing them.
 *
 * A slot is one bit of one thread's operand, numbered `thread * bits + bit`. Where an operand is in
 * memory, it is the bits at the address that the thread supplies. */
#ifndef TV_TRAITS_TRANSFER_H
#define TV_TRAITS_TRANSFER_H

#include "base/context.h"

#define TV_MAX_SLOTS ((int64_t)1 << 22) /* on either side */

/* What a destination slot holds, if not a source slot. */
enum {
    TV_UNWRITTEN = -1,
    TV_ZERO = -2,
    TV_ONE = -3,
    TV_UNDEFINED = -4, /* the specification leaves it open: it matches anything */
    TV_COMPUTED = -5   /* it depends on the source, but is not one bit of it */
};

typedef struct {
    int32_t threads;
    int32_t src_bits, dst_bits; /* of each thread */
    int32_t *source;            /* for each destination slot */
} tv_transfer;

/* An access for which an op gives no transfer. */
typedef enum { TV_NO_FAULT, TV_FAULT_BOUNDS, TV_FAULT_ALIGNMENT } tv_fault;

/* A transfer with every slot unwritten. Fails with TV_LIMIT past TV_MAX_SLOTS. */
tv_transfer *tv_transfer_new(tv_ctx *cx, int64_t threads, int64_t src_bits, int64_t dst_bits);

static inline int32_t tv_src_slots(const tv_transfer *t)
{
    return t->threads * t->src_bits;
}

static inline int32_t tv_dst_slots(const tv_transfer *t)
{
    return t->threads * t->dst_bits;
}

bool tv_transfer_equal(const tv_transfer *a, const tv_transfer *b);

#endif
