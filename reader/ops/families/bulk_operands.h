#ifndef TV_READER_OPS_FAMILIES_BULK_OPERANDS_H
#define TV_READER_OPS_FAMILIES_BULK_OPERANDS_H

#include "reader/ops/op_readers.h"

/* How one path through an overload hands its parameters to a bulk copy. At most one of the last
 * three members is set. All lies in the reader's context. */
typedef struct {
    tv_overload overload;
    size_t addresses;        /* among its parameters */
    bool uses_first_barrier; /* it signals the first CTA of a pair, whichever issues it */

    const char *invalid;        /* why the assembler would reject its operands */
    const char *unconventional; /* why CuTe's order of arguments cannot be assumed for it */
    tv_wrong_operand *wrong;    /* it has no place yet */
} tv_bulk_call;

/* `statement` is at the operands of `instruction`. */
tv_bulk_call tv_match_bulk_call(tv_asm *statement, tv_instruction instruction);

#endif
