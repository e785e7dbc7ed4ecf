/* A layout's values: one at a time and exact, or all at once as machine words. */
#ifndef TV_ALGEBRA_EVALUATE_H
#define TV_ALGEBRA_EVALUATE_H

#include "algebra/layout.h"

#define TV_MAX_TABLE ((int64_t)1 << 25) /* entries that an enumeration may hold */

/* a(index), swizzle included. */
tv_int tv_at(tv_ctx *cx, const tv_layout *a, tv_int index);

/* The least and the greatest value. As in CuTe, the bounds and the cosize do not look at a swizzle
 * or its offset.
 */
typedef struct {
    tv_int least, greatest;
} tv_bounds;

tv_bounds tv_value_bounds(tv_ctx *cx, const tv_layout *a);

/* greatest - least + 1. */
tv_int tv_cosize(tv_ctx *cx, const tv_layout *a);

typedef struct {
    int64_t *at;
    size_t count;
} tv_table;

/* a(0), a(1), ... in a fresh array, swizzle included. Empty, with TV_LIMIT, if there are more than
 * TV_MAX_TABLE or one does not fit a word. */
tv_table tv_tabulate(tv_ctx *cx, const tv_layout *a);

/* Whether `a` is within those limits. */
bool tv_can_tabulate(tv_ctx *cx, const tv_layout *a);

#endif
