/* tcgen05.ld and tcgen05.st, by which a warp copies between registers and Blackwell's tensor
 * memory: "tcgen05.ld.sync.aligned.16x256b.x2.pack::16b.b32".
 *
 * The shape 16x32bx2 is two accesses, the second `split` further on. PTX gives the split as an
 * operand. Here it is a suffix, ".split8", and without one the second half follows the first. */
#ifndef TV_TRAITS_FAMILIES_TCGEN05_H
#define TV_TRAITS_FAMILIES_TCGEN05_H

#include "traits/families/reduction.h"

enum { TV_FARTHEST_SPLIT = TV_WARP << 16 }; /* a warp reaches only 32 lanes */

typedef struct {
    int store;
    int lanes, columns; /* of tensor memory, in one repeat of the shape */
    int repeats;
    int packed;             /* two cells' low halves make up a register */
    int split;              /* immHalfSplitoff */
    tv_reduction reduction; /* of tcgen05.ld.red, which also gives each thread one further value */
} tv_tcgen05;

extern const tv_family tv_tcgen05_family;

static inline bool tv_tcgen05_has_halves(tv_tcgen05 t)
{
    return t.lanes == 16 && t.columns == 1;
}

#endif
