/* What a trait's layouts claim. Each gives every slot the name of a bit, and a destination slot is
 * said to receive the source slot of the same name. The names themselves then drop out. */
#ifndef TV_TRAITS_CLAIM_H
#define TV_TRAITS_CLAIM_H

#include "algebra/layout.h"
#include "traits/transfer.h"

/* Slots that share a name, as under a stride-0 mode, are twins: CuTe hands them the same data or
 * the same address. The lowest slot stands for all of its twins. */
typedef struct {
    const tv_transfer *transfer;        /* TV_UNWRITTEN where no source slot has the name */
    const int32_t *src_twin, *dst_twin; /* for each slot, the lowest with its name */
} tv_claim;

/* Both layouts are (thread, bit), over equally many threads. It enumerates them. */
const tv_claim *tv_claim_of(tv_ctx *cx, const tv_layout *src, const tv_layout *dst);

/* Whether they differ at most in how the bits are numbered. */
bool tv_claim_equal(const tv_claim *a, const tv_claim *b);

/* The name of each slot of a (thread, bit) layout, in a transfer's order of slots. */
int64_t *tv_slot_names(tv_ctx *cx, const tv_layout *side);

/* The sizes of a (thread, value) layout's two modes. */
tv_int tv_thread_count(tv_ctx *cx, const tv_layout *side);
tv_int tv_value_count(tv_ctx *cx, const tv_layout *side);

#endif
