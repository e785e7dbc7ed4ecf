/* The operands of an MMA in inline PTX, traced to the registers of its op. */
#ifndef TV_READER_OPS_FAMILIES_MMA_OPERANDS_H
#define TV_READER_OPS_FAMILIES_MMA_OPERANDS_H

#include "reader/ops/op_readers.h"
#include "traits/families/mma.h"

typedef struct {
    tv_asm *statement;
    tv_mma_passing passing;
    const char *invalid; /* why the assembler would reject it */
} tv_mma_match;

/* Each takes the next operand, with the comma before it unless it is the first. It returns false if
 * that is not what the op should pass there, or if it has set `invalid`. */

/* The registers of operand `i` of the instruction, in any order. A may be the op's B, if B is its
 * A. Where C and D are one operand, TV_OPERAND_D takes both. */
bool tv_match_mma_registers(tv_mma_match *match, const tv_signature *s, tv_mma_operand i);

/* The op's one register for operand `i`, bare or between `open` and its closing bracket. */
bool tv_match_mma_register(tv_mma_match *match, tv_mma_operand i, char open);

/* A constant from 0 to 255, with no comma. */
bool tv_match_mma_constant(tv_mma_match *match, uint8_t *constant);

/* The same, with its comma, where PTX takes no register. */
bool tv_match_mma_immediate(tv_mma_match *match, int64_t *number);

/* Whether a value is one of the parameters that follow the op's A, B and C, or a part of one. */
bool tv_is_further_parameter(const tv_body *body, tv_body_value value);

/* The metadata of a sparse MMA, and its selector. */
bool tv_match_mma_metadata(tv_mma_match *match, char open, uint8_t *selector);

/* The predicate that says whether to add to the accumulator. It must be the op's argument, or true
 * if the op takes none but the `others` that the instruction needs. */
bool tv_match_mma_accumulate(tv_mma_match *match, size_t others);

/* Records in the op what was matched. An instruction that is invalid needs no more operands. */
bool tv_finish_mma_match(tv_mma_match *match, bool matched);

/* Moves to the semicolon. */
void tv_skip_operands(tv_asm *statement);

#endif
