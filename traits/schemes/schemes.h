/* Copy schemes from before CuTe, as plans. Each reproduces what the upstream code does, bugs
 * included. It checks nothing, because the rules for plans do that. */
#ifndef TV_TRAITS_SCHEMES_SCHEMES_H
#define TV_TRAITS_SCHEMES_SCHEMES_H

#include "traits/sweep.h"

extern const tv_function tv_tile_loader_functions[], tv_coop_load_functions[],
    tv_fragment_functions[];

/* --- What they share: bounds on their parameters, and a window of a matrix as a side --- */

/* Within these bounds, no sum or product that a scheme forms overflows an int64_t. */
#define TV_MAX_COUNT ((int64_t)1 << 16) /* of a tile's side, a width, or a number of iterations */
#define TV_MAX_EXTENT ((int64_t)INT32_MAX) /* of a matrix's side or pitch, or an offset */

/* Argument i, from 1 to TV_MAX_COUNT. */
int64_t tv_arg_count(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback);

/* Argument i, an element type or its bits. The default is 16. */
int64_t tv_arg_element_bits(tv_ctx *cx, const tv_call *call, size_t i);

static inline bool tv_divides(int64_t divisor, int64_t n)
{
    return n % divisor == 0;
}

/* A rectangle of a matrix in memory. Element (row, column) is at the offset `origin + row *
 * row_stride + column * column_stride`. */
typedef struct {
    int64_t origin;
    int64_t rows, columns, row_stride, column_stride;
    int64_t rows_inside, columns_inside; /* the rest are past the matrix's edge, and not wanted */
} tv_window;

/* The whole of a matrix that starts at offset 0. */
tv_window tv_whole_window(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride);

/* A side whose tensor is the window, accessed by plain loads or stores of `width` elements. */
tv_side tv_window_side(tv_ctx *cx, const tv_window *window, tv_space from, tv_space to,
                       int64_t element_bits, int64_t width);

/* Sets the side's offsets, and derives each slot's coordinate from its offset. */
void tv_set_accesses(tv_ctx *cx, tv_side *side, const tv_window *window, const int64_t *offsets,
                     int64_t threads, int64_t steps);

#endif
