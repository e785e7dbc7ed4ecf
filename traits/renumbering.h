/* An MMA's rows and columns have no numbers of their own. If P, Q and R permute M, N and K, then
 * (P A R)(Q B R)^T = P (A B^T) Q^T, so a trait gives the right product exactly if it claims the
 * op's placement under some such permutations. Three things limit them:
 *
 * - the axes of an operand in memory keep their numbers;
 * - metadata gives positions within a chunk of K, so a chunk stays whole and in order;
 * - a scale factor applies to a block of K, so a block stays whole. */
#ifndef TV_TRAITS_RENUMBERING_H
#define TV_TRAITS_RENUMBERING_H

#include "traits/mma_claim.h"

/* `actual` in the numbering that leaves the fewest of the claim's layouts wrong, and in its own if
 * that is as good. So the two agree exactly if the claim gives the right product. */
const tv_placement *tv_renumber_like(tv_ctx *cx, const tv_signature *s, const tv_placement *actual,
                                     const tv_placement *claimed);

/* The operand in memory that fixes the numbers of an axis, or -1. */
int tv_operand_fixing(const tv_signature *s, tv_mma_axis axis);

#endif
