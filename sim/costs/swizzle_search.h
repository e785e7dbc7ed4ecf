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

/* A swizzle or a padding of a buffer, in the elements of its first use. All zeros means neither. */
typedef struct {
    tv_swizzle swizzle;
    int64_t pitch, padding; /* `padding` elements are inserted after every `pitch` */
    int64_t wavefronts, ideal;
} tv_swizzle_or_padding;

/* The result replaces any swizzle that the uses have. Every vector stays contiguous, and a swizzled
 * buffer does not grow. Among swizzles of equal cost it takes the one with the fewest bits, and it
 * pads only if that is cheaper. Fails if a vector is not legal even without a swizzle. */
tv_swizzle_or_padding tv_best_swizzle_or_padding(tv_ctx *cx, const tv_buffer_use *uses,
                                                 size_t count);

/* The first use's layout, with the swizzle or the padding applied. */
const tv_layout *tv_swizzled_or_padded(tv_ctx *cx, const tv_layout *layout,
                                       tv_swizzle_or_padding choice);

#endif
