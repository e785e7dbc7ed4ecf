/* CuTe's MMA ops, of which there are thousands. A name and its template arguments give the
 * instruction, and the instruction's parameters give the trait. */
#ifndef TV_TRAITS_CATALOG_MMA_NAMES_H
#define TV_TRAITS_CATALOG_MMA_NAMES_H

#include "traits/trait.h"

typedef struct {
    tv_instruction instruction; /* unknown if the name is none of CuTe's; it may have an error */
    const char *needs;          /* the template arguments that it lacks, if that is why */
    const char *defaults;       /* those that stand in where none was given, or NULL */
    int complex_parts;          /* of an accumulator, if it multiplies complex numbers in steps */
} tv_mma_name;

/* `name` has no namespace. */
tv_mma_name tv_read_mma_name(const char *name, tv_values arguments);

/* The type that tcgen05.mma reads a C++ type as, which is tf32 for a float in A or B. */
tv_element_type tv_multiplicand_type(const tv_value *type);

/* The ValType that CuTe gives an operand. It has no name if the operand's type is not known. */
tv_val_type tv_type_of_operand(const tv_signature *s, tv_mma_operand i);

/* Sets Shape_MNK, SFVecSize, the ValTypes and the FrgTypes to those of a signature. */
void tv_set_types_of(tv_ctx *cx, tv_trait *trait, const tv_signature *s);

/* The trait as CuTe writes it, for a valid instruction that CuTe has an op for. It has no name. */
tv_trait *tv_catalog_mma(tv_ctx *cx, tv_instruction instruction);

#endif
