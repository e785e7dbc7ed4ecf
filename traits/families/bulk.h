/* Bulk copies and TMA copies, by which one thread moves a run of bytes or a box of a tensor, with
 * their reductions and prefetches: "cp.async.bulk.tensor.2d.shared::cluster.global.im2col".
 *
 * The completion mechanism follows from the spaces, and may be left out. So may the rank, for an op
 * that has an overload for each. A size that is a constant operand is a suffix, ".size256". */
#ifndef TV_TRAITS_FAMILIES_BULK_H
#define TV_TRAITS_FAMILIES_BULK_H

#include "traits/families/reduction.h"

typedef enum {
    TV_BULK_BYTES, /* no tensor */
    TV_BULK_TILE,
    TV_BULK_GATHER4,
    TV_BULK_SCATTER4,
    TV_BULK_IM2COL,
    TV_BULK_IM2COL_W,
    TV_BULK_IM2COL_W128,
    TV_BULK_IM2COL_NO_OFFSETS
} tv_bulk_mode;

typedef struct {
    tv_space from, to; /* a prefetch goes to TV_ANY_SPACE */
    tv_bulk_mode mode;
    int rank;   /* 0 if it is not given */
    int paired; /* .cta_group::2 */
    int multicast;
    int bytes; /* 0 unless its size is a constant */
    tv_reduction reduction;
} tv_bulk;

extern const tv_family tv_bulk_family;

/* The operands of an instruction that has its rank, without the cache policy. A letter is
 * an operand, of the tv_role that has this place in TV_ROLE_LETTERS: "[d],[t,{c,c}],[b],m". */
#define TV_ROLE_LETTERS "tsdbncomp"
const char *tv_bulk_syntax(tv_ctx *cx, tv_instruction instruction);

#endif
