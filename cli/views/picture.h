/* Builds pictures of layouts, tensors, traits, atoms, tiled copies, MMAs, plans and chains. */
#ifndef TV_CLI_VIEWS_PICTURE_H
#define TV_CLI_VIEWS_PICTURE_H

#include "cli/views/viewport.h"
#include "traits/chain.h"
#include "verify/results/result.h"

/* Each gives NULL if the context has failed. `bits` is an element's width, or 0 for the default. */

/* A layout, a tensor, a trait, an atom, a tiled copy, a tiled MMA or a plan, which was written as
 * `text`. With a `tile` of rows and columns, a layout is read as (thread, value) -> index in it. */
tv_picture *tv_picture_of(tv_ctx *cx, const tv_value *value, const char *text, int bits,
                          const int64_t *tile);

/* A trait that has been judged. If its op was seen to do something else, that is drawn too. */
tv_picture *tv_picture_of_trait(tv_ctx *cx, const tv_result *result, int bits);

/* A plan, with its phases in shared memory. */
tv_picture *tv_picture_of_plan(tv_ctx *cx, const tv_result *result, const tv_plan *plan);

/* A chain that has been judged: a grid for each storage. */
tv_picture *tv_picture_of_chain(tv_ctx *cx, const tv_result *result, const tv_chain *chain);

/* The picture of a result of the kind `plan`, which is either of those. */
tv_picture *tv_picture_of_spec(tv_ctx *cx, const tv_result *result);

/* An atom has no addresses, so this gives its shared-memory side the addresses of packed rows. */
void tv_assume_packed_rows(tv_ctx *cx, tv_picture *picture);

/* Answers --thread, --element and --banks in words. Fails if one does not apply to the picture. */
void tv_answer_questions(tv_ctx *cx, tv_picture *picture, const tv_view *view);

/* Keeps only the grid of this name, and its `actual`. False, with no change, if there is none. */
bool tv_keep_operand(tv_picture *picture, const char *name);

/* --- For the files of this folder --- */

/* Marks the slots through which --element or the elements of --thread pass, and answers the first.
 */
void tv_follow_through_chain(tv_ctx *cx, tv_picture *picture, const tv_view *view);

tv_picture *tv_picture_of_tensor(tv_ctx *cx, const tv_tensor *t, const char *title, int bits);
tv_picture *tv_picture_of_lanes(tv_ctx *cx, const tv_tensor *t, const char *title);
tv_picture *tv_picture_of_tiled_copy(tv_ctx *cx, const tv_tiled_copy *copy, const char *title);
tv_picture *tv_picture_of_tiled_mma(tv_ctx *cx, const tv_tiled_mma *mma, const char *title);

/* A side in tensor memory, with lanes as its rows; `*axes` then says so. A place that is not the
 * tensor's is wanted as TV_NO_ACCESS. */
const tv_side *tv_side_on_lanes(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                const char **axes);

/* A (thread, value) layout written out, slot by slot. */
typedef struct {
    int64_t threads, values;
    int64_t *index;  /* the layout's value; it becomes an element, or TV_NONE */
    int64_t *origin; /* equal where a stride of 0 makes two slots one */
} tv_slots;

/* `index` is NULL on failure. */
tv_slots tv_slots_of(tv_ctx *cx, const tv_layout *layout);

/* A linked grid of these slots. `lanes` renumbers the threads as ThrID does, and may be NULL. */
tv_grid *tv_grid_of_slots(tv_ctx *cx, tv_grid prototype, tv_slots slots, const tv_layout *lanes);

/* A layout into a tile of the prototype's shape, first mode fastest; or last, if `transposed`. */
tv_grid *tv_grid_of_tile(tv_ctx *cx, tv_grid prototype, const tv_layout *layout,
                         const tv_layout *lanes, bool transposed);

/* Adds A, B or C of an M x N x K product. B is drawn K x N, so that it lines up with C. */
void tv_add_mma_operand(tv_ctx *cx, tv_picture *picture, const tv_trait *trait,
                        tv_member_id operand, const tv_tuple *tile, const tv_layout *layout,
                        const tv_layout *lanes);

/* Adds the operands of a judged MMA trait. One that is wrong is followed by the op's own. */
void tv_add_mma_trait(tv_ctx *cx, tv_picture *picture, const tv_result *result);

/* Adds a grid, and says in the notes what it cannot show. NULL is ignored. */
void tv_add_grid(tv_ctx *cx, tv_picture *picture, tv_grid *grid);

/* Says in the notes that the modes past the second are folded, if there are any. */
void tv_note_folding(tv_ctx *cx, tv_picture *picture, size_t rank);

/* Adds the grid of what really happens to a side, and marks where it and the claim differ. */
void tv_add_actual(tv_ctx *cx, tv_picture *picture, tv_grid *claimed, tv_grid *actual);

/* "ldmatrix.x4, 32 threads, 32 x 8 elements of 16 bits" */
const char *tv_grid_summary(tv_ctx *cx, const tv_grid *grid);

/* Sets the phases and conflicts of the grid of a side, if it is in shared memory. */
void tv_find_phases(tv_ctx *cx, tv_grid *grid, const tv_plan *plan, const tv_side *side);

/* The prototype of the grid for a copy's source or destination: its name, title and space. */
tv_grid tv_side_prototype(tv_end end, tv_instruction instruction);

/* Adds the messages of a result's findings, and the reason if it is undecided. */
void tv_add_findings(tv_ctx *cx, tv_picture *picture, const tv_result *result);

#endif
