/* The model of tcgen05.ld and tcgen05.st. The warp gives one address, so there is no transfer
 * between threads: each bit of a register has a place in tensor memory, the same for both. */
#ifndef TV_SIM_MODELS_TCGEN05_H
#define TV_SIM_MODELS_TCGEN05_H

#include "traits/tcgen05.h"

/* The place of one bit of a thread's registers, in bits from the instruction's address. The 16
 * bits of half a register always stay together. */
int64_t tv_tcgen05_place(tv_instruction instruction, int thread, int bit);

#endif
