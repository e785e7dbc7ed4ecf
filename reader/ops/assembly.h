/* Matching the operands of one inline PTX instruction with an op's registers. */
#ifndef TV_READER_OPS_ASSEMBLY_H
#define TV_READER_OPS_ASSEMBLY_H

#include "reader/ops/body.h"

typedef struct {
    tv_body_value value;
    int64_t bits; /* of its constraint; 0 for an immediate */
    bool output;
} tv_asm_operand;

typedef struct {
    tv_body *body;
    TV_LIST(tv_asm_operand) bound; /* %0, %1, ... */
    const char *at; /* the operand text that is still to be matched, without spaces */
} tv_asm;

/* Sets `*instruction`, which stays unknown if the opcode has no model. Returns whether the operands
 * are the op's sources and destinations, in order. */
typedef bool tv_asm_matcher(tv_asm *statement, const char *opcode, tv_instruction *instruction);

/* For an instruction whose operands are its destination and then its source. */
tv_asm_matcher tv_match_asm_operands;

/* Each moves past what it matches. */
bool tv_asm_accept(tv_asm *statement, char c);
tv_asm_operand tv_asm_next_operand(tv_asm *statement);
bool tv_asm_match_address(tv_asm *statement, tv_end end, tv_body_value_kind kind);
bool tv_asm_match_registers(tv_asm *statement, tv_end end, tv_instruction instruction);

/* Gives an unknown instruction, and no reason, for a statement that is no asm. */
tv_instruction tv_recognise_asm(tv_body *body, tv_run tokens);

#endif
