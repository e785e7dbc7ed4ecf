/* The kind of copy in which threads address their own elements: tiled copies and the older schemes.
 * These are the functions of its row in the table of kinds. */
#ifndef TV_VERIFY_CAMPAIGN_THREADED_H
#define TV_VERIFY_CAMPAIGN_THREADED_H

#include "traits/tiled/copy.h"
#include "verify/campaign/kind.h"

enum { TV_MOST_ATOM_BITS = 16 };

/* An atom to draw with. The bits of its reference layout's index are counted from the lowest: first
 * those of the lane, then those of the value. */
typedef struct {
    const tv_copy_atom *atom;
    int lane_bits, value_bits, vector_bits;
    int vector[TV_MOST_ATOM_BITS]; /* the bits that step along an operand in memory, in order */
} tv_stocked_atom;

typedef TV_LIST(tv_stocked_atom) tv_stocked_op; /* an atom for each element type */
typedef TV_LIST(tv_stocked_op) tv_atom_stock;

tv_comparison tv_compare_threaded(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim);
const void *tv_stock_atoms(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);
const tv_recipe *tv_draw_tiled_copy(tv_ctx *cx, const void *stock, tv_dice *dice);
tv_entrant tv_pack_tiled_copy(tv_ctx *cx, const tv_recipe *recipe, const tv_plan *plan,
                              tv_text *batch);
const char *tv_screen_tiled_copies(tv_ctx *cx, tv_gpu *gpu, tv_bytes batch, size_t count,
                                   bool *agreed);

#endif
