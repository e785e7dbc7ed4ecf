/* One case of a copy: the copy with a number for each unknown, and with the edges of its tensors as
 * inequalities. Each number is chosen so that what holds for it holds for every value. Where no
 * number would do, the case says that it is undecided. */
#ifndef TV_TRAITS_TILED_COPY_CASE_H
#define TV_TRAITS_TILED_COPY_CASE_H

#include "traits/tiled/copy.h"

#define TV_UNGUARDED INT64_MAX

/* Element i of a tensor is inside if 0 <= origin + coordinate(i) < limit. */
typedef struct {
    const tv_layout *coordinate;
    int64_t origin, limit;
    int64_t guard;  /* the limit to which an extent holds the accesses, or TV_UNGUARDED */
    size_t mode;    /* of the tensor, or of the one that it was cut from */
    bool stands_in; /* the numbers stand for unknowns */
} tv_edge;

typedef TV_LIST(tv_edge) tv_edges;

typedef struct {
    tv_copy copy;              /* of its numbers, only strides may still be unknown */
    const tv_layout *known[2]; /* each end's layout in static integers; compact, for registers */
    tv_edges edges[2];
    tv_predicate_terms terms; /* the predicate's, with known origins and bounds */

    /* If not 0, the last mode of src counts so many tiles, which take turns in the stages of dst.
     * The last mode of dst then has a leaf of stride 0 that counts the rounds. */
    int64_t tiles, rounds;

    tv_strings remarks, assumptions;
    const char *undecided;
    bool has_sampled_edge; /* its predicate was tried at one of the places where an edge may be */
    bool has_inner_case;   /* it is at an edge, so the copy `on_inner_tile` must pass too */
} tv_copy_case;

static inline bool tv_is_unknown(tv_int a)
{
    return tv_int_has(a, TV_UNKNOWN_INT);
}

/* The tiled copy must compile. */
tv_copy_case tv_case_of(tv_ctx *cx, const tv_copy *copy);

/* Sets `edges` and `terms`. `given` is the copy as it was before its sizes were chosen. */
void tv_find_edges(tv_ctx *cx, const tv_copy *given, tv_copy_case *c);

/* Whether an extent, the predicate or the instruction stops at an unknown edge of this mode. */
bool tv_guards_unknown_edge(tv_ctx *cx, const tv_copy *copy, size_t mode);

/* Leaves the case undecided, because nothing says that whole tiles fill this mode. */
void tv_need_whole_tiles(tv_ctx *cx, tv_copy_case *c, tv_end end, size_t mode, int64_t tile);

/* The size of the tile along a mode; 1 past its last mode. */
int64_t tv_tile_along(tv_ctx *cx, const tv_tiled_copy *tiled, size_t mode);

/* `a`, with the unknown size at the end of each mode chosen so that the mode has the size that it
 * has in `like`. */
const tv_layout *tv_with_sizes_of(tv_ctx *cx, const tv_layout *a, const tv_layout *like);

/* The layout with the shape of a's modes that gives the coordinate along one of them. */
const tv_layout *tv_coordinate_along_mode(tv_ctx *cx, const tv_layout *a, size_t mode);

/* The least odd multiple of `divisor` that is above `floor`. It is the least aligned there. */
tv_int tv_odd_multiple_above(tv_ctx *cx, tv_int divisor, tv_int floor);

#endif
