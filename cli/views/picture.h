/* From the things that expressions name to pictures of them. */
#ifndef TV_CLI_VIEWS_PICTURE_H
#define TV_CLI_VIEWS_PICTURE_H

#include "cli/views/grid.h"
#include "verify/result.h"

/* Each gives NULL if the context has failed. `bits` is an element's width, or 0 for the default. */

/* A layout, a trait, an atom, a tiled copy, a tiled MMA or a plan, which was written as `text`.
 * With a `tile`, a layout is read as (thread, value) -> index in a tile of that shape. */
tv_picture *tv_picture_of(tv_ctx *cx, const tv_value *value, const char *text, int bits,
                          const tv_tuple *tile);

/* A trait that has been judged. If its op was seen to do something else, that is drawn too. */
tv_picture *tv_picture_of_trait(tv_ctx *cx, const tv_result *result, int bits);

/* --- For the files of this folder --- */

/* A (thread, value) layout written out, slot by slot. */
typedef struct {
    int64_t threads, values;
    int64_t *index;  /* the layout's value; it becomes an element, or TV_NONE */
    int64_t *origin; /* equal where a stride of 0 makes two slots one */
} tv_slots;

/* `index` is NULL on failure. */
tv_slots tv_slots_of(tv_ctx *cx, const tv_layout *layout);

/* A linked grid of these slots. `lanes` renumbers the threads as ThrID does, and may be NULL. */
tv_grid *tv_grid_of_slots(tv_ctx *cx, tv_grid like, tv_slots slots, const tv_layout *lanes);

/* A layout into a tile of `like`'s shape, first mode fastest; or last, if `transposed`. */
tv_grid *tv_grid_of_tile(tv_ctx *cx, tv_grid like, const tv_layout *layout, const tv_layout *lanes,
                         bool transposed);

/* Adds A, B or C of an M x N x K product. B is drawn K x N, so that it lines up with C. */
void tv_add_operand(tv_ctx *cx, tv_picture *picture, const tv_trait *trait, tv_member_id operand,
                    const tv_tuple *tile, const tv_layout *layout, const tv_layout *lanes);

/* Adds a grid, and says in the notes what it cannot show. NULL is ignored. */
void tv_add_grid(tv_ctx *cx, tv_picture *picture, tv_grid *grid);

/* A copy's source or destination, with its names and its space filled in. */
tv_grid tv_copy_side(bool destination, tv_instruction instruction);

/* Adds the messages of the findings that count. */
void tv_add_findings(tv_ctx *cx, tv_picture *picture, const tv_result *result);

#endif
