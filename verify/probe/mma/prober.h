/* The steps by which an MMA's placement is found from its results. See mma.c for the whole.
 *
 * Here a slot is a whole element: of an operand's registers, thread after thread, or of its part
 * of the tile. The slots of E are its nibbles. */
#ifndef TV_VERIFY_PROBE_MMA_PROBER_H
#define TV_VERIFY_PROBE_MMA_PROBER_H

#include "base/random.h"
#include "kernels/mma_probe.h"
#include "verify/probe/planes.h"

enum { TV_MAX_RADIX = 128, TV_DECODED_BITS = 8 };

/* A nibble of metadata holds two indices into a chunk of four: these are 0 and 1, 0 and 2, and 2
 * and
 * 3. The first and the last are valid for every type. */
enum { TV_LOW_HALF = 0x4, TV_EVEN_QUARTERS = 0x8, TV_HIGH_HALF = 0xE };

typedef struct {
    double re, im;
} tv_complex;

typedef struct {
    uint64_t code;
    double value;
} tv_decoded;

/* The elements of an operand, as the probe takes them to be. */
typedef struct {
    tv_element_type type;
    int bits;  /* of an element */
    int parts; /* 1; 2 for a complex number; 3 for the sums of Gauss's complex product */
    int32_t slots;
    int radix;                                /* the integers below it are exact, */
    uint64_t digits[TV_MAX_RADIX];            /* and these are their bits */
    tv_decoded decoded[1 << TV_DECODED_BITS]; /* a cache: a million results have few values */
} tv_number_format;

/* Slots, as a matrix that is stored down its columns. */
typedef struct {
    int32_t *at;
    int32_t rows, columns;
} tv_slot_matrix;

typedef struct {
    tv_ctx *cx; /* for this op alone */
    const tv_executor *executor;
    const tv_probe *probe;
    const tv_signature *hint; /* the types to try first */
    tv_random random;
    tv_observation stopped;  /* it has a reason once a kernel has not run to its end */
    tv_instruction modelled; /* see tv_observation */
    bool may_be_inexact; /* a run that stops with no fault then says only that types are wrong */

    tv_number_format formats[TV_PROBED_OPERANDS];
    bool xors;       /* the op counts the bits of A xor B */
    int sign;        /* of A * B in D */
    unsigned nibble; /* that fills the metadata of new rounds */

    /* A sparse A has a column for each element that is stored, and E has one for each chunk. */
    tv_slot_matrix matrices[TV_PROBED_OPERANDS];
} tv_mma_prober;

static inline int32_t *tv_slot_at(tv_slot_matrix matrix, int32_t row, int32_t column)
{
    return &matrix.at[row + matrix.rows * column];
}

static inline const tv_mma_cell *tv_cell_of(const tv_mma_prober *p, tv_mma_operand operand)
{
    return &p->probe->mma->cells[operand];
}

static inline bool tv_is_sparse(const tv_mma_prober *p)
{
    return tv_cell_of(p, TV_OPERAND_E)->bytes != 0;
}

static inline tv_slot_matrix tv_slot_matrix_new(tv_ctx *cx, int32_t rows, int32_t columns)
{
    return (tv_slot_matrix){TV_ARRAY(cx, int32_t, (size_t)rows * (size_t)columns), rows, columns};
}

/* --- rounds.c --- */

/* The inputs and the results of one launch. */
typedef struct {
    tv_mma_prober *prober;
    int count;
    tv_cells cells;
} tv_rounds;

/* False if the operand's bits are no whole number of such elements. */
bool tv_set_format(tv_mma_prober *p, tv_mma_operand operand, tv_element_type type, int bits);

bool tv_is_exact(const tv_number_format *format, tv_complex value);

/* Rounds in which A, B and C are 0. False if the context has failed, or the probe has stopped. */
bool tv_rounds_new(tv_mma_prober *p, int count, tv_rounds *rounds);

/* The value must be exact. That of a slot of E is its nibble. */
void tv_set_slot(const tv_rounds *r, int round, tv_mma_operand operand, int32_t slot,
                 tv_complex value);
void tv_fill_slots(const tv_rounds *r, int round, tv_mma_operand operand, tv_complex value);

/* False if the kernel did not run to its end. */
bool tv_run_rounds(const tv_rounds *r);

tv_complex tv_result_in(const tv_rounds *r, int round, int32_t slot);

/* Where an element lies in its operand's part of the tile, as a slot, by the descriptor that the
 * rounds pass. */
int32_t tv_tile_slot(const tv_mma_prober *p, tv_mma_operand operand, bool mn_major, int32_t row,
                     int32_t column);

/* --- types.c --- */

/* Takes A and B to have the next pair of types, from `*next` on, that the op multiplies rightly,
 * and sets the format of D. False when there is no more. */
bool tv_find_next_types(tv_mma_prober *p, size_t *next);

/* Takes C to have the next type that it may have, from `*next` on. False when there is no more. */
bool tv_try_addend_type(tv_mma_prober *p, size_t *next);

/* --- slots.c; each is false if the op does not act as an MMA, or if the probe has stopped --- */

/* Finds the matrices of A, B and D, for the MMA that takes the first slot of A. Of a sparse B it
 * finds the columns that `nibble` selects. */
bool tv_find_factors(tv_mma_prober *p);

bool tv_find_addend(tv_mma_prober *p);

/* Finds the columns `first` to `end` of `found`, which are slots of `operand`, by what they make of
 * the same columns of the other factor. For E, that factor is B. */
bool tv_find_columns(tv_mma_prober *p, tv_mma_operand operand, tv_slot_matrix other, int32_t first,
                     int32_t end, tv_slot_matrix found);

/* --- sparse.c --- */

/* Finds E and the whole of B, and puts the columns of A in the order of their chunks. */
bool tv_find_metadata(tv_mma_prober *p);

/* --- confirm.c --- */

/* Whether random operands give A * B + C, in `lanes` and in each shifted copy of them that it takes
 * to fill the block. */
bool tv_confirm_product(tv_mma_prober *p, const int64_t *lanes, int32_t lane_count);

#endif
