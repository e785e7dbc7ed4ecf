/* From a transfer back to a trait's layouts. Each gives NULL or false, with no error, where no
 * layout fits. Lanes that a transfer never touches repeat the others, under a stride of 0. */
#ifndef TV_VERIFY_TRAITS_FIT_H
#define TV_VERIFY_TRAITS_FIT_H

#include "traits/trait.h"
#include "traits/transfer.h"

/* The one side that, beside the other, claims exactly this transfer. */
const tv_layout *tv_fit_dst(tv_ctx *cx, const tv_transfer *transfer, const tv_layout *src);
const tv_layout *tv_fit_src(tv_ctx *cx, const tv_transfer *transfer, const tv_layout *dst);

/* Sets the trait's ThrID, Src, Dst and Ref from the transfer alone, as CuTe would write them: for
 * a load, bits are numbered in the source's order and Ref is Dst; for a store, the other way. */
bool tv_fit_trait(tv_ctx *cx, const tv_transfer *transfer, tv_trait *trait);

#endif
