/* ldmatrix, stmatrix and movmatrix, by which a warp moves small matrices whose rows are 16 bytes.
 */
#ifndef TV_TRAITS_FAMILIES_MATRIX_H
#define TV_TRAITS_FAMILIES_MATRIX_H

#include "traits/instruction.h"

enum { TV_MATRIX_ROW_BITS = 128 };

typedef enum { TV_LDMATRIX, TV_STMATRIX, TV_MOVMATRIX } tv_matrix_operation;

typedef struct {
    tv_matrix_operation operation;
    int count, rows;  /* matrices, and the rows of each in memory */
    int element_bits; /* 16, or 8 on Blackwell */
    int transposed;
    int packed_bits; /* if not 0, ldmatrix widens elements of 4 or 6 bits to bytes */
} tv_matrix;

extern const tv_family tv_matrix_family;

#endif
