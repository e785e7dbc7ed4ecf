/* From the PTX ISA's sections on ld and st. */
#include "traits/families/access.h"

#include "sim/models/model.h"

const tv_placement *tv_placement_in_order(tv_ctx *cx, tv_instruction instruction)
{
    tv_signature signature = tv_signature_of(instruction);
    tv_placement *t = tv_placement_new(cx, &signature, 1);
    for (int bit = 0; t && bit < signature.dst.bits; bit++)
        t->dst.locations[bit] = bit;
    return t;
}

const tv_model tv_access_model = {&tv_access_family, tv_placement_in_order, .merges_phases = true};
