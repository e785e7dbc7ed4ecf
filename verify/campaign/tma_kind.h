/* TMA copies, as a kind of copy that runs on the GPU. */
#ifndef TV_VERIFY_CAMPAIGN_TMA_KIND_H
#define TV_VERIFY_CAMPAIGN_TMA_KIND_H

#include "traits/tma/tma.h"
#include "verify/campaign/kind.h"

extern const tv_copy_kind tv_tma_kind;

/* A copy that passes every rule. */
tv_tma tv_generate_tma(tv_choices *choices);

#endif
