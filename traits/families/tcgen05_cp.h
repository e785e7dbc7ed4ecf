/* tcgen05.cp, by which one thread copies a matrix from shared memory to tensor memory:
 * "tcgen05.cp.cta_group::1.64x128b.warpx2::02_13". The source is behind a matrix descriptor. In its
 * signature it has `rows`, and `columns` that count bits. */
#ifndef TV_TRAITS_FAMILIES_TCGEN05_CP_H
#define TV_TRAITS_FAMILIES_TCGEN05_CP_H

#include "traits/instruction.h"

typedef enum {
    TV_CP_TO_ONE_WARP,
    TV_CP_TO_PAIRS_02_13,
    TV_CP_TO_PAIRS_01_23,
    TV_CP_TO_ALL_WARPS
} tv_cp_multicast;

typedef struct {
    int ctas;
    int rows, row_bits; /* of the source */
    tv_cp_multicast multicast;
    int packed_bits; /* 4 or 6 if each byte is decompressed from so many bits; else 0 */
} tv_tcgen05_cp;

extern const tv_family tv_tcgen05_cp_family;

#endif
