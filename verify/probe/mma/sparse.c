/* Finds the metadata of a sparse MMA. Along K, a row of A is cut into chunks, of which half is
 * stored. A nibble of E says which two quarters of its chunk those are, or for tf32 which half.
 *
 * The factors were found with every nibble on the low half, so each stored column of A has met one
 * column of B. On the high half it meets another. The stored columns that answer to one nibble make
 * a chunk, and the even quarters show which of them are the first quarter. */
#include "verify/probe/mma/prober.h"

/* By the stored columns of A, in the order in which they were found. */
typedef struct {
    tv_slot_matrix low, high, even; /* what they meet of B */
    tv_slot_matrix nibbles;
    int32_t width; /* the stored columns of a chunk */
} columns_met;

static bool meet(tv_mma_prober *p, unsigned nibble, tv_slot_matrix *b)
{
    tv_slot_matrix a = p->matrices[TV_OPERAND_A];
    *b = tv_slot_matrix_new(p->cx, p->matrices[TV_OPERAND_B].rows, a.columns);
    p->nibble = nibble;
    bool found = tv_find_columns(p, TV_OPERAND_B, a, 0, a.columns, *b);
    p->nibble = TV_LOW_HALF;
    return found;
}

static int32_t top_of(tv_slot_matrix matrix, int32_t column)
{
    return *tv_slot_at(matrix, 0, column);
}

static bool find_columns_met(tv_mma_prober *p, columns_met *met)
{
    tv_slot_matrix a = p->matrices[TV_OPERAND_A];
    *met = (columns_met){p->matrices[TV_OPERAND_B],
                         .nibbles = tv_slot_matrix_new(p->cx, a.rows, a.columns)};
    if (!meet(p, TV_HIGH_HALF, &met->high) ||
        !tv_find_columns(p, TV_OPERAND_E, met->high, 0, a.columns, met->nibbles))
        return false;
    for (int32_t j = 0; j < a.columns; j++)
        met->width += top_of(met->nibbles, j) == top_of(met->nibbles, 0);
    met->even = met->low;
    if (met->width <= 1)
        return met->width == 1;
    return met->width % 2 == 0 && a.columns % met->width == 0 &&
           meet(p, TV_EVEN_QUARTERS, &met->even);
}

static bool is_in_first_quarter(const columns_met *met, int32_t j)
{
    return top_of(met->even, j) == top_of(met->low, j);
}

/* Lists the stored columns of the chunk that has `nibble`. Under the even quarters, a column of the
 * second quarter meets what its like in the first quarter meets under the high half. */
static bool order_chunk(const columns_met *met, int32_t nibble, int32_t *order)
{
    int32_t columns = met->low.columns, count = 0;
    for (int32_t j = 0; j < columns && count < met->width; j++)
        if (top_of(met->nibbles, j) == nibble && is_in_first_quarter(met, j))
            order[count++] = j;
    for (int32_t i = 0, firsts = count; i < firsts; i++)
        for (int32_t j = 0; j < columns && count < met->width; j++)
            if (top_of(met->even, j) == top_of(met->high, order[i]))
                order[count++] = j;
    return count == met->width;
}

static void copy_column(tv_slot_matrix to, int32_t column, tv_slot_matrix from, int32_t j)
{
    memcpy(tv_slot_at(to, 0, column), tv_slot_at(from, 0, j), (size_t)to.rows * sizeof(int32_t));
}

bool tv_find_metadata(tv_mma_prober *p)
{
    columns_met met;
    if (!find_columns_met(p, &met))
        return false;
    tv_slot_matrix stored = p->matrices[TV_OPERAND_A];
    int32_t width = met.width, columns = stored.columns, chunk = 0;
    tv_slot_matrix a = tv_slot_matrix_new(p->cx, stored.rows, columns);
    tv_slot_matrix b = tv_slot_matrix_new(p->cx, met.low.rows, 2 * columns);
    tv_slot_matrix e = tv_slot_matrix_new(p->cx, stored.rows, columns / width);
    int32_t *order = TV_ARRAY(p->cx, int32_t, (size_t)width);
    bool *taken = TV_ARRAY(p->cx, bool, (size_t)columns);
    for (int32_t j = 0; taken && j < columns; j++) {
        if (taken[j])
            continue;
        if (chunk == e.columns || !order_chunk(&met, top_of(met.nibbles, j), order))
            return false;
        for (int32_t i = 0; i < width; i++) {
            taken[order[i]] = true;
            copy_column(a, chunk * width + i, stored, order[i]);
            copy_column(b, 2 * chunk * width + i, met.low, order[i]);
            copy_column(b, (2 * chunk + 1) * width + i, met.high, order[i]);
        }
        copy_column(e, chunk++, met.nibbles, j);
    }
    p->matrices[TV_OPERAND_A] = a;
    p->matrices[TV_OPERAND_B] = b;
    p->matrices[TV_OPERAND_E] = e;
    return chunk == e.columns;
}
