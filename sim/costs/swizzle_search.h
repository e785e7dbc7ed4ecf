/* The swizzle, or else the least padding, under which the copies of one buffer cost least. */
#ifndef TV_SIM_COSTS_SWIZZLE_SEARCH_H
#define TV_SIM_COSTS_SWIZZLE_SEARCH_H

#include "sim/plans/slots.h"

#define TV_MAX_SEARCH_SLOTS ((int64_t)1 << 20) /* of all the uses together */

/* A costed side in shared memory. */
typedef struct {
    const tv_plan *plan;
    const tv_side *side;
} tv_buffer_use;

/* How a buffer is spread over the banks, in the elements of its first use. Zeroed, not at all. */
typedef struct {
    tv_swizzle swizzle;
    int64_t pitch, padding; /* `padding` more after every `pitch` */
    int64_t wavefronts, ideal;
} tv_spread;

/* Any swizzle that a use has now is replaced. Every vector stays whole, and a swizzled buffer does
 * not grow. Of equal swizzles it takes the one of fewest bits, and it pads only if that is cheaper.
 * Fails if a vector is not legal even without a swizzle. */
tv_spread tv_best_spread(tv_ctx *cx, const tv_buffer_use *uses, size_t count);

/* The first use's layout, spread so. */
const tv_layout *tv_spread_layout(tv_ctx *cx, const tv_layout *layout, tv_spread spread);

#endif
