/* SIMT copies, in which each thread has its own addresses: tiled copies and the older schemes. */
#ifndef TV_VERIFY_CAMPAIGN_SIMT_H
#define TV_VERIFY_CAMPAIGN_SIMT_H

#include "sim/plans/tiled_copy.h"
#include "verify/campaign/kind.h"

enum { TV_MAX_ATOM_BITS = 16 };

/* An atom that the generator may use. The bits of its reference layout's index are counted from the
 * lowest: first those of the lane, then those of the value. */
typedef struct {
    const tv_copy_atom *atom;
    int lane_bits, value_bits, vector_bits;
    int vector[TV_MAX_ATOM_BITS]; /* the bits that step along an operand in memory, in order */
} tv_pool_atom;

typedef TV_LIST(tv_pool_atom) tv_pool_op; /* an atom for each element type */
typedef TV_LIST(tv_pool_op) tv_atom_pool;

/* Functions of tv_simt_kind. */
tv_gpu_comparison tv_compare_simt(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim);
const void *tv_make_atom_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);
const tv_plan_spec *tv_generate_tiled_copy(tv_ctx *cx, const void *pool, tv_choices *choices);

#endif
