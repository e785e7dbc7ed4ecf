/* copy(...) of an atom that a TMA builder made: what was asked for, and the instructions that CuTe
 * issues for it. All of this is the kernel's claim. */
#ifndef TV_TRAITS_TMA_COPY_H
#define TV_TRAITS_TMA_COPY_H

#include "traits/tma/atom.h"
#include "traits/tma/boxes.h"

#define TV_EVERY_STAGE (-1)

typedef struct {
    const tv_copy_atom *atom;
    const tv_tiled_copy *tiled; /* NULL for a bare atom, which tma_partition divides */

    /* The addresses by which the kernel indexes shared memory (tv_tensor_addresses), and the
     * alignment of their base. Modes after those of the tile are stages. */
    const tv_layout *buffer;
    int64_t align;
    int64_t stage;

    /* The place in the global tensor: `at` counts tiles, and `origin` elements. Either may be NULL,
     * and they add. */
    const tv_tuple *at, *origin;

    /* Each stage of each CTA of a pair is a case, with a plan of its own. The CTA varies fastest.
     */
    int64_t case_index;
    bool from_block;      /* the atom was inferred from a print block */
    const tv_tuple *mask; /* of the CTAs that receive a multicast; NULL if it is not known */
} tv_tma_copy;

/* A call that evaluates to the copy. */
const char *tv_tma_copy_text(tv_ctx *cx, const tv_tma_copy *copy);

/* The copy with the atom that its builder gives for `request`. */
tv_tma_copy tv_with_tma_request(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_request *request);

/* A layout in shared memory as a builder takes it: with no offset, and its swizzle the pointer's.
 */
const tv_tensor *tv_as_tma_buffer(tv_ctx *cx, const tv_layout *a, tv_tensor_element element);

/* The CTAs that share the tile of an MMA, each with a tile of its own: 2 for a 2SM MMA, or 1. */
int tv_tma_peers(tv_ctx *cx, const tv_tma_copy *copy);

static inline bool tv_tma_writes_global(const tv_tma_op *op)
{
    return op->operation == TV_TMA_OP_STORE || op->operation == TV_TMA_OP_REDUCE;
}

/* The end of the copy that is in shared memory. */
static inline tv_end tv_tma_shared_end(const tv_tma_op *op)
{
    return tv_tma_writes_global(op) ? TV_SOURCE : TV_DESTINATION;
}

/* --- tile.c --- */

/* A tile of the global tensor. */
typedef struct {
    const tv_layout *global; /* the tensor's layout, static */
    tv_modes leaves;         /* of `global` */
    const tv_layout *layout; /* index in the tile -> coordinate of `global`, from the origin */
    const tv_layout **along; /* the same along each leaf alone */
    tv_int *origin;          /* by leaf */
} tv_tma_tile;

/* The tile of this layout at the copy's place. `peer` is 1 for the second CTA of a pair. */
tv_tma_tile tv_place_tile(tv_ctx *cx, const tv_tma_copy *copy, const tv_layout *layout, int peer);

/* Index in the tile -> the sum of each leaf's coordinate, from the origin, times its weight. */
const tv_layout *tv_weighted_tile(tv_ctx *cx, const tv_tma_tile *tile, const tv_mode *weights);

/* Each element's offset in the global tensor, or TV_GUARDED_OFF past an edge. */
const int64_t *tv_tile_offsets(tv_ctx *cx, const tv_tma_tile *tile);

/* A coordinate in the tile, with one mode for each mode of the global tensor that the tile extends
 * along -> index in the tile. NULL, with no error, if there is no such layout. */
const tv_layout *tv_tile_order(tv_ctx *cx, const tv_tma_tile *tile);

/* --- copy_partition.c --- */

/* One case of a copy. Both layouts take a coordinate in the tile. */
typedef struct {
    const char *compile_error; /* if it is set, nothing else is */
    tv_tma_boxes boxes;
    const tv_layout *shared; /* from the buffer's base */
    const tv_layout *global; /* from the tile's first element */
    const int64_t *wanted;   /* as tv_tile_offsets gives them */
    int64_t stage, stages, cases;
    int peer;
    bool stages_overlap; /* it is set only in the first case */
} tv_tma_case;

/* Index -> coordinate of the global tensor, for all that one stage of the buffer holds. */
const tv_layout *tv_tma_copied_tile(tv_ctx *cx, const tv_tma_copy *copy);

/* The atom must have a descriptor that is within its limits. */
tv_tma_case tv_partition_tma_copy(tv_ctx *cx, const tv_tma_copy *copy);

#endif
