/* From a placement back to a trait's layouts. Each gives NULL or false, with no error, where no
 * layout fits. Lanes that take no part repeat the others, under a stride of 0. */
#ifndef TV_VERIFY_TRAITS_FIT_H
#define TV_VERIFY_TRAITS_FIT_H

#include "traits/placement.h"
#include "traits/trait.h"

/* The layout of one end that, beside the `other` end's, claims exactly this transfer. */
const tv_layout *tv_fit_end(tv_ctx *cx, const tv_placement *transfer, tv_end end,
                            const tv_layout *other);

/* Sets all the layouts of a copy trait from the placement alone, as CuTe would write them. Bits are
 * numbered in the order of memory. Ref is the side in registers, unless there is a ValID. */
bool tv_fit_trait(tv_ctx *cx, const tv_placement *placement, tv_trait *trait);

/* For a block, sets the layouts that follow from that of the registers: all but ValID. */
void tv_set_block_layouts(tv_ctx *cx, const tv_placement *placement, const tv_layout *registers,
                          tv_trait *trait);

/* Sets all the members of an MMA trait from an op's signature, its placement and its lanes. */
bool tv_fit_mma(tv_ctx *cx, const tv_signature *s, const tv_placement *placement,
                const tv_layout *lanes, tv_trait *trait);

#endif
