#ifndef TV_SIM_MODELS_TCGEN05_CP_H
#define TV_SIM_MODELS_TCGEN05_CP_H

#include "traits/instruction.h"

/* The row of the source that a lane of tensor memory receives, or -1. Lanes count from the
 * instruction's address. The bits of a row keep their order, from the address's column on. */
int tv_tcgen05_cp_row(tv_instruction instruction, int lane);

#endif
