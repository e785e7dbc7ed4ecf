/* The parts of their signatures and limits that the MMA families share. */
#ifndef TV_TRAITS_FAMILIES_MMA_FORMS_H
#define TV_TRAITS_FAMILIES_MMA_FORMS_H

#include "traits/families/mma.h"

/* --- Sets of element types --- */

#define TV_TYPE(name) (1U << TV_##name)
#define TV_FP8_TYPES (TV_TYPE(E4M3) | TV_TYPE(E5M2))
#define TV_F8F6F4_TYPES (TV_FP8_TYPES | TV_TYPE(E3M2) | TV_TYPE(E2M3) | TV_TYPE(E2M1))
#define TV_INT8_TYPES (TV_TYPE(S8) | TV_TYPE(U8))
#define TV_INT4_TYPES (TV_TYPE(S4) | TV_TYPE(U4))
#define TV_F16_OR_F32 (TV_TYPE(F16) | TV_TYPE(F32))

static inline bool tv_has_type(unsigned types, tv_element_type type)
{
    return types >> type & 1;
}

static inline bool tv_has_types(unsigned types, tv_element_type x, tv_element_type y)
{
    return tv_has_type(types, x) && tv_has_type(types, y);
}

/* "f32 or f16" */
const char *tv_type_list(tv_ctx *cx, unsigned types);

/* --- Signatures --- */

/* The bits that an element of A or B takes. Under two of the kinds each has a byte. */
int tv_mma_container_bits(tv_mma m, tv_element_type type);

/* The scale factors in a row of A or B; 0 without block scaling. */
int tv_mma_scale_factors(tv_mma m);

/* The signature of an instruction whose lanes share A, B, C and D evenly in their registers, and
 * each pass one register for each further operand. */
tv_signature tv_mma_signature(tv_mma m, int lanes);

/* Puts an operand in memory, where each lane has one of `parts` runs of its rows. */
void tv_mma_in_memory(tv_operand *operand, tv_space space, int parts);

/* --- Limits: each says what is wrong, or returns NULL --- */

const char *tv_mma_check_surplus(tv_mma m);
const char *tv_mma_check_sync(tv_mma m);
const char *tv_mma_check_integer_qualifiers(tv_mma m);
const char *tv_mma_check_block_scale(tv_ctx *cx, tv_mma m);

/* The sparsity selector is below `choices`. */
const char *tv_mma_check_selector(tv_ctx *cx, tv_mma m, int choices);

/* How many sets of a quad's lanes could hold the metadata of a sparse mma or wgmma. */
int tv_mma_selector_choices(tv_mma m);

#endif
