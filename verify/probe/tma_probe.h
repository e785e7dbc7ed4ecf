/* Runs each overload of a TMA or bulk op's own copy() on a GPU. */
#ifndef TV_VERIFY_PROBE_TMA_PROBE_H
#define TV_VERIFY_PROBE_TMA_PROBE_H

#include "verify/probe/probed_op.h"

/* Each takes an op that has `overloads`. */

/* Why it cannot be probed on any card, or NULL. */
const char *tv_why_overloads_unprobed(const tv_op *op);

void tv_put_tma_kernel(tv_text *out, const char *name, const tv_probed_op *op);

/* The transfer between the box that the arguments name and the buffer, both in the box's order. It
 * is that of the first overload that does not keep this order, if there is one. */
tv_observation tv_observe_overloads(tv_ctx *cx, tv_gpu *gpu, const tv_probed_op *op);

#endif
