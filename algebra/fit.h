/* From a table of values back to a layout. */
#ifndef TV_ALGEBRA_FIT_H
#define TV_ALGEBRA_FIT_H

#include "algebra/layout.h"

/* The coalesced layout r with r(i) == values[i] for each i, or NULL, with no error, if there is
 * none. */
const tv_layout *tv_fit(tv_ctx *cx, const int64_t *values, size_t count);

/* The same for a table over (row, column), rows fastest: a layout of two modes, each coalesced. */
const tv_layout *tv_fit_2d(tv_ctx *cx, const int64_t *values, size_t rows, size_t columns);

#endif
