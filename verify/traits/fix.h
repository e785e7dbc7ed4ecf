/* Fixes for traits. A candidate is offered only if it breaks no rule itself. */
#ifndef TV_VERIFY_TRAITS_FIX_H
#define TV_VERIFY_TRAITS_FIX_H

#include "verify/rules.h"

/* If the checked trait has an error, looks for a fix and gives it to one of the errors.
 * A trait of a 2D block gets one for its warnings too. */
void tv_offer_trait_fix(const tv_check *check);

#endif
