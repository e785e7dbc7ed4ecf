/* Where tcgen05.mma has its accumulators, and A, in tensor memory. */
#ifndef TV_SIM_MODELS_TCGEN05_MMA_H
#define TV_SIM_MODELS_TCGEN05_MMA_H

#include "traits/instruction.h"

typedef struct {
    int cta;         /* of the pair */
    int64_t address; /* in bits from the operand's address, as ValID counts them */
    int copies;      /* that must lie there, each `128 / copies` lanes after the last */
} tv_tensor_memory_place;

/* The place of an element of A, C or D, for an instruction that is within its limits. Returns false
 * if the operand is not in tensor memory, or if no source says where it lies. */
bool tv_place_in_tensor_memory(tv_instruction instruction, tv_mma_operand operand, int row,
                               int column, tv_tensor_memory_place *place);

#endif
