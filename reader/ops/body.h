/* What a family's row sees of an op's body, once that is lowered and is one instruction. */
#ifndef TV_READER_OPS_BODY_H
#define TV_READER_OPS_BODY_H

#include "reader/ops/lower/lower.h"

/* --- body.c --- */

/* What an expression stands for, where a row's `recognise` is asked. TV_BODY_OTHER if that is not
 * known. */
tv_body_value tv_body_value_of(tv_body *body, tv_run expression);

typedef TV_LIST(tv_body) tv_bodies;

/* Lowers a copy() whose parameters are no registers, along each path through its #ifs that counts.
 * If one cannot be followed, `start` says why. */
tv_bodies tv_lower_overload(tv_body *start, tv_entity function);

/* --- unpack.c --- */

/* False also where that is not known. */
bool tv_unpacks_in_order(const tv_decl *unpack, const tv_op *op);

/* Whether it calls copy() with `get<i>(x)` and then `get<k>(x)`, where k is not above i. */
bool tv_unpack_crosses_a_tuple(const tv_decl *unpack);

/* Whether a trait's own mma_unpack() calls fma() with what it takes from A, B and the accumulator,
 * in that order. */
bool tv_unpacks_descriptors_in_order(const tv_decl *unpack);

/* --- asm_operands.c --- */

typedef struct {
    /* Of an output, the parameter in which it ends up; else what the instruction is given. */
    tv_body_value value;
    tv_body_value input; /* what it holds before the instruction; TV_BODY_UNSET for a pure output */
    int64_t bits;        /* of its constraint; 0 for an immediate, and 1 for a predicate */
    bool output;
    const tv_step_operand *bound; /* NULL unless it is one of %0, %1 and so on */
} tv_asm_operand;

/* An asm statement that is one instruction. That may follow `setp.ne.b32 p, %1, 0;`, and then `p`
 * stands for the operand. */
typedef struct {
    tv_body *body;
    const tv_step *step;
    const char *opcode; /* NULL if it is no such statement */
    const char *at;     /* the operand text that is still to be matched, without spaces */
    TV_LIST(struct tv_asm_predicate) predicates;
    const size_t *ends_in; /* by operand: the parameter in which it ends up, from 1; or 0 */
} tv_asm;

tv_asm tv_asm_of(tv_body *body, const tv_step *step);

/* Sets `*instruction`, which stays unknown if the opcode has no model. Returns whether the operands
 * are the op's own, in an order that the instruction or the op then records. */
typedef bool tv_asm_matcher(tv_asm *statement, const char *opcode, tv_instruction *instruction);

/* For an instruction whose operands are its destination and then its source. */
tv_asm_matcher tv_match_asm_operands;

/* Of those that are left. A list in braces is one. */
size_t tv_asm_operand_count(const tv_asm *statement);

/* Each moves past what it matches. */
bool tv_asm_accept(tv_asm *statement, char c);
tv_asm_operand tv_asm_next_operand(tv_asm *statement);
bool tv_asm_match_address(tv_asm *statement, tv_end end, tv_body_value_kind kind);
bool tv_asm_match_registers(tv_asm *statement, tv_end end, tv_instruction instruction);

/* An instruction that addresses a block, whatever its operands are. */
typedef struct {
    tv_block_access access;
    tv_asm_operand address;
    tv_asm registers; /* at its list of registers */
} tv_asm_block;

/* Whether a value is the op's address of its block plus a constant, which is added to `*offset`. */
bool tv_is_block_address(const tv_body *body, tv_body_value value, tv_end end, int64_t *offset);

/* --- one_instruction.c --- */

/* The one step of a body that has an effect. NULL if it has none; and, with `why`, if it has more.
 */
const tv_step *tv_only_step(tv_body *body);

/* The instruction that a lowered body is. If it is none, `why` says what else it is. */
tv_instruction tv_one_instruction(tv_body *body);

/* Why an asm of a lowered copy() does not assemble, in the reader's context; or NULL. */
const char *tv_why_asm_is_incomplete(tv_body *body);

/* --- ptx.c --- */

/* A lowered copy(), in the reader's context. NULL, with `why`, if the emulator could not run it. */
tv_lowered *tv_ptx_of(tv_body *body);

#endif
