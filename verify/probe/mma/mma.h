/* Finds the types, the shape and the placement of an MMA's probe kernel, whatever runs it. */
#ifndef TV_VERIFY_PROBE_MMA_MMA_H
#define TV_VERIFY_PROBE_MMA_MMA_H

#include "base/map.h"
#include "verify/probe/planes.h"

/* The placement is of one product. If the block computes several, the others are that one in other
 * lanes. The types of `hint` are only tried first. `tables` is as for tv_share_table. */
tv_observation tv_observe_mma(tv_ctx *cx, const tv_executor *executor, const tv_probe *probe,
                              const tv_signature *hint, tv_map *tables);

/* Thousands of ops have a few dozen tables of locations between them. This returns an equal one
 * from `tables`, and rewinds to `before`; or else it adds this one, and returns it. */
int64_t *tv_share_table(tv_ctx *cx, tv_map *tables, tv_mark before, int64_t *table, size_t count);

/* Completes an observation. Of the signature it needs the lanes and the operands, and `locations`
 * has a table for each operand in registers. */
tv_observation tv_mma_observation(tv_ctx *cx, tv_signature signature, const int64_t *lanes,
                                  int64_t *const *locations);

#endif
