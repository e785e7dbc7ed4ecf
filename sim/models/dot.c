/* From the semantics of dp4a, dp2a and fma in the PTX ISA. One thread has every element, in order
 * from the low bits up. dp2a takes two of the four bytes of B. */
#include "sim/models/fragments.h"

static tv_entry entry(const tv_fragment *f, int thread, int value)
{
    (void)thread;
    if (f->operand->rows > 1)
        return (tv_entry){value, 0};
    bool is_high = f->which == TV_OPERAND_B && f->mma->mode == TV_MMA_HI;
    return (tv_entry){0, is_high ? value - 2 : value};
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    return tv_place_fragments(cx, instruction, entry, false);
}

const tv_model tv_dot_model = {&tv_dot_family, placement};
const tv_model tv_fma_model = {&tv_fma_family, placement};
