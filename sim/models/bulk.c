/* From the PTX ISA's sections on bulk copies. A copy of bytes keeps their order. A TMA copy puts
 * its box in the order that its descriptor gives, and a trait numbers the box in that order at both
 * ends. So the model of each is the smallest copy, in order, which a larger one repeats. A prefetch
 * has the cache as its destination. Where a descriptor puts each element is in tma.c. */
#include "traits/families/bulk.h"

#include "sim/models/model.h"

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    int bits = tv_signature_of(instruction).src.bits;
    tv_placement *t = tv_transfer_new(cx, 1, bits, bits);
    for (int bit = 0; t && bit < bits; bit++)
        t->dst.locations[bit] = bit;
    return t;
}

const tv_model tv_bulk_model = {&tv_bulk_family, placement};
