/* Fitting reads the modes off the table in order. In a coalesced layout, the next stride is the
 * value at the size so far, and its mode lasts for exactly as long as the values keep that step. */
#include "algebra/fit.h"

/* Whether to[i] == from[i] + step for each i. */
static bool is_shifted(const int64_t *to, const int64_t *from, size_t count, int64_t step)
{
    for (size_t i = 0; i < count; i++) {
        int64_t sum;
        if (__builtin_add_overflow(from[i], step, &sum) || sum != to[i])
            return false;
    }
    return true;
}

const tv_layout *tv_fit(tv_ctx *cx, const int64_t *values, size_t count)
{
    if (tv_failed(cx) || !count || values[0])
        return NULL;
    tv_mode modes[64]; /* each at least doubles the size */
    size_t rank = 0;
    for (size_t done = 1; done < count;) {
        int64_t stride = values[done];
        size_t size = 1, left = count / done;
        while (size < left &&
               is_shifted(values + size * done, values + (size - 1) * done, done, stride))
            size++;
        if (size == 1 || left % size)
            return NULL;
        modes[rank++] = (tv_mode){tv_int_of((int64_t)size), tv_int_of(stride)};
        done *= size;
    }
    return tv_layout_of(cx, modes, rank);
}

const tv_layout *tv_fit_2d(tv_ctx *cx, const int64_t *values, size_t rows, size_t columns)
{
    const tv_layout *down = columns ? tv_fit(cx, values, rows) : NULL;
    int64_t *first_row = down ? TV_ARRAY(cx, int64_t, columns) : NULL;
    if (!first_row)
        return NULL;
    for (size_t j = 0; j < columns; j++) {
        first_row[j] = values[j * rows];
        if (!is_shifted(values + j * rows, values, rows, first_row[j]))
            return NULL;
    }
    const tv_layout *across = tv_fit(cx, first_row, columns);
    return across ? TV_LAYOUT(cx, down, across) : NULL;
}
