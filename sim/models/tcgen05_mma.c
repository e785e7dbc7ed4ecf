#include "sim/models/fragments.h"

/* No operand is in registers. */
static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    return tv_place_fragments(cx, instruction, NULL, false);
}

const tv_model tv_tcgen05_mma_model = {&tv_tcgen05_mma_family, placement};
