/* The kind of copy in which threads address their own elements: tiled copies and the older schemes.
 * These are the functions of its row in the table of kinds. */
#ifndef TV_VERIFY_CAMPAIGN_SIMT_H
#define TV_VERIFY_CAMPAIGN_SIMT_H

#include "traits/tiled/copy.h"
#include "verify/campaign/kind.h"

enum { TV_MAX_ATOM_BITS = 16 };

/* An atom to draw with. The bits of its reference layout's index are counted from the lowest: first
 * those of the lane, then those of the value. */
typedef struct {
    const tv_copy_atom *atom;
    int lane_bits, value_bits, vector_bits;
    int vector[TV_MAX_ATOM_BITS]; /* the bits that step along an operand in memory, in order */
} tv_pool_atom;

typedef TV_LIST(tv_pool_atom) tv_pool_op; /* an atom for each element type */
typedef TV_LIST(tv_pool_op) tv_atom_pool;

tv_comparison tv_compare_simt(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim);
const void *tv_make_atom_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);
const tv_plan_spec *tv_generate_tiled_copy(tv_ctx *cx, const void *stock, tv_choices *choices);
tv_packed_copy tv_pack_tiled_copy(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                                  tv_text *batch);
const char *tv_run_tiled_batch(tv_ctx *cx, tv_gpu *gpu, tv_bytes batch, size_t count, bool *agreed);

#endif
