/* What each instruction does, as plain index arithmetic from its specification. A model is the
 * witness against a trait, so it is never derived from one, and uses no layout. */
#ifndef TV_SIM_MODELS_MODEL_H
#define TV_SIM_MODELS_MODEL_H

#include "traits/instruction.h"
#include "traits/transfer.h"

/* NULL, with no error, if there is no model of this instruction. An Xe block and tcgen05 have no
 * transfer between threads: see xe.h and tcgen05.h.
 *
 * A load that has `packed_bits` is given by *element slot*: element k of a row stands as the row's
 * byte k, padding and all, although in memory the 16 elements come first and the padding last. */
const tv_transfer *tv_model_transfer(tv_ctx *cx, tv_instruction instruction);

/* What such a load was seen to do, bit by bit, by element slot: a byte that took its bits from one
 * element of `packed_bits` stands as that element's slot. Any other byte is TV_COMPUTED. */
const tv_transfer *tv_by_element_slot(tv_ctx *cx, const tv_transfer *seen, int packed_bits);

#endif
