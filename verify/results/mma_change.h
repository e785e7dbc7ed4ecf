/* What can change between two versions of an MMA trait, for diffs and for baselines. */
#ifndef TV_VERIFY_RESULTS_MMA_CHANGE_H
#define TV_VERIFY_RESULTS_MMA_CHANGE_H

#include "verify/results/result.h"

/* The trait's types and its op's registers, as the same names in the same order for every trait.
 * One that is not known has no text. */
tv_facts tv_mma_facts(tv_ctx *cx, const tv_trait *trait);

/* Those facts, and the layouts of the metadata and of the scale factors. */
void tv_put_mma_facts(tv_text *out, const tv_trait *trait);

/* Whether the layouts of the two differ only by a renumbering that keeps the product. */
bool tv_give_one_product(tv_ctx *cx, const tv_trait *a, const tv_trait *b);

#endif
