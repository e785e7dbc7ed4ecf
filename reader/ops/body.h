/* Recognises a copy() that is one instruction. body.c takes each path through its #ifs and follows
 * its locals. assembly.c or a family's row then reads the one statement that moves data. */
#ifndef TV_READER_OPS_BODY_H
#define TV_READER_OPS_BODY_H

#include "reader/traits/instances.h"

typedef enum {
    TV_BODY_OTHER,
    TV_BODY_PARAMETER,      /* parameter `number` itself */
    TV_BODY_ADDRESS,        /* its generic address */
    TV_BODY_SHARED_ADDRESS, /* its offset in shared memory */
    TV_BODY_CONSTANT,
    TV_BODY_GUARDED /* `number` if the predicate holds, else 0 */
} tv_body_value_kind;

typedef struct {
    tv_body_value_kind kind;
    int64_t number;
} tv_body_value;

typedef struct {
    tv_token name;
    tv_body_value value;
    bool by_reference, writable; /* of a parameter */
    const tv_value *type;        /* likewise; NULL if it is not known */
} tv_variable;

/* The parameters come first among the variables: sources, destinations, then any others. */
typedef struct {
    tv_ctx *cx;
    const tv_op *op;
    tv_cxx_scope scope;
    TV_LIST(tv_variable) variables;
    size_t parameter_count;
    tv_run last_type; /* of the previous parameter, which the next usually repeats */
    bool read_only;   /* copy() cannot write to one of its destinations */
    const char *why;  /* set by tv_no_model */
} tv_body;

/* Records why there is no model, and returns no instruction. */
TV_PRINTF(2, 3) tv_instruction tv_no_model(tv_body *body, const char *format, ...);

/* --- body_value.c --- */

const tv_variable *tv_variable_named(const tv_body *body, const tv_token *name);
tv_body_value tv_body_value_of(tv_body *body, tv_run expression);

/* Follows `T name = expression`. False if the statement is no such thing, or handles data. */
bool tv_follow_local(tv_body *body, tv_run statement);

/* --- assembly.c --- */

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
