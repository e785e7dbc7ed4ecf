/* How wgmma and tcgen05.mma find the elements of A and B in shared memory. */
#ifndef TV_SIM_MODELS_DESCRIPTOR_H
#define TV_SIM_MODELS_DESCRIPTOR_H

#include "traits/gmma/descriptor.h"

/* Reads the 64 bits that this instruction is given for A or B. Returns NULL, or why the model
 * cannot say what it reads: the bits are no descriptor, or they ask for a mode that has no model.
 */
const char *tv_decode_descriptor(tv_instruction instruction, tv_mma_operand operand, uint64_t word,
                                 tv_matrix_descriptor *descriptor);

/* The inverse. Returns false if the instruction takes no descriptor, or a field does not fit. */
bool tv_encode_descriptor(tv_instruction instruction, tv_matrix_descriptor descriptor,
                          uint64_t *word);

/* The address in shared memory, in bits, of an element of the operand's matrix as it is stored. In
 * a pair of CTAs, each counts the rows of its own half from 0. */
int64_t tv_descriptor_address(tv_matrix_descriptor descriptor, const tv_operand *operand, int row,
                              int column);

#endif
