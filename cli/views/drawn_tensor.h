/* A tensor as a grid of its addresses or coordinates, with a part of it marked: a tile, a slice or
 * a thread's share. The first mode gives the rows, and the others are folded into the columns. A
 * mode is drawn past its end where the part reaches there:
 *
 *      .   .   .            a 3 x 3 tensor, and the last of its 2 x 2 tiles
 *      .   .   .
 *      .   .   8   9>
 *             11> 12>
 *
 * Only the part is listed, so the tensor may be of any size. */
#ifndef TV_CLI_VIEWS_DRAWN_TENSOR_H
#define TV_CLI_VIEWS_DRAWN_TENSOR_H

#include "algebra/tensor.h"
#include "cli/views/grid.h"

typedef struct {
    int64_t size;   /* in the tensor; INT64_MAX if that is unknown */
    int64_t extent; /* from here on it is guarded off */
    int64_t drawn;
} tv_drawn_mode;

/* The `index`-th element of the part. */
typedef struct {
    int64_t row, column, index;
} tv_part_element;

typedef struct tv_drawn_tensor {
    const tv_tensor *tensor;
    tv_drawn_mode *modes;
    size_t rank;
    tv_part_element *part; /* by row, then column, then index; NULL if nothing is marked */
    size_t count;
    int64_t thread; /* whose share the part is, or TV_NONE */

    /* For tensor memory, in place of `modes`: by lane and then by place, the index in `tensor` of
     * the element that lies there, or TV_NONE. */
    const int32_t *held;
} tv_drawn_tensor;

/* What a cell of a grid of numbers shows. */
typedef struct {
    tv_int number;
    int64_t index; /* in the marked part, or TV_NONE */
    tv_grid_mark mark;
} tv_number_cell;

/* For any grid that has `numbers`, with a map or without. */
tv_number_cell tv_number_at(tv_ctx *cx, const tv_grid *grid, int64_t row, int64_t column);

static inline bool tv_marks_a_part(const tv_grid *grid)
{
    return grid->map && grid->map->part;
}

/* Whether a grid's numbers are all known integers, which could be offsets in shared memory. */
bool tv_has_offsets(const tv_grid *grid);

/* "(3,7) is at offset 31", and what else is known of that cell. */
const char *tv_describe_number(tv_ctx *cx, const tv_grid *grid, int64_t row, int64_t column);

#endif
