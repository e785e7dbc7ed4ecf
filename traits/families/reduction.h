/* One thread's reduction into memory, "red.global.add.noftz.v4.f16x2" or "atom.shared.max.s32", and
 * its accesses to a multimem address, "multimem.ld_reduce.global.add.v4.f32". A trait says only
 * where each element lands, so the instruction keeps neither its ordering nor its precision. */
#ifndef TV_TRAITS_FAMILIES_REDUCTION_H
#define TV_TRAITS_FAMILIES_REDUCTION_H

#include "traits/families/qualifiers.h"
#include "traits/instruction.h"

/* The operation and the type of a reduction, in any family. Each is 0 if the opcode has none. */
typedef struct {
    int operation, type;
} tv_reduction;

tv_reduction tv_take_reduction(tv_qualifiers *qualifiers);

/* ".add.f32", or as much of that as it has. */
const char *tv_reduction_text(tv_ctx *cx, tv_reduction reduction);

extern const tv_family tv_reduction_family, tv_multimem_family;

#endif
