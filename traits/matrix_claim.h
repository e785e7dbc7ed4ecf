/* What a trait claims of a matrix that is copied from behind a descriptor into a block. */
#ifndef TV_TRAITS_MATRIX_CLAIM_H
#define TV_TRAITS_MATRIX_CLAIM_H

#include "traits/claim.h"

static inline bool tv_locates_matrix(const tv_placement *p)
{
    return p->src.addressing == TV_DESCRIPTOR && p->src.locations;
}

/* Sets the locations of `claim`'s source, and their unit. See tv_claimed_placement. */
void tv_claim_matrix(tv_ctx *cx, const tv_trait *trait, tv_placement *claim);

/* Sets the layouts of a trait that claims this placement. False if none fit. */
bool tv_fit_matrix(tv_ctx *cx, const tv_placement *placement, tv_trait *trait);

#endif
