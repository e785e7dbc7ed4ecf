/* What the names and operands in a kernel's body stand for. */
#ifndef TV_SIM_PTX_NAMES_H
#define TV_SIM_PTX_NAMES_H

#include "sim/ptx/kernel.h"

/* A pair of braces. Inline assembly reuses names and labels in successive scopes. */
typedef struct tv_ptx_scope {
    struct tv_ptx_scope *outer;
    tv_map names, labels;
    tv_map register_ranges; /* `%r`, of `%r<9>` */
} tv_ptx_scope;

/* A branch, until every label is known. */
typedef struct {
    tv_ptx_step *step;
    const tv_ptx_scope *scope;
    tv_ptx_token label;
} tv_ptx_branch;

typedef struct {
    tv_ctx *cx;
    const tv_ptx_module *module;
    tv_ptx_kernel *kernel;
    tv_ptx_lexer lexer;
    tv_ptx_scope *scope;
    tv_map constants;
    tv_map outside;       /* the special registers and the module's variables that were named */
    tv_ptx_token unknown; /* the latest name that was not found */
    TV_LIST(tv_ptx_branch) branches;
} tv_ptx_reader;

/* Adds the variable to the kernel and to the scope, and returns its address. */
uint64_t tv_ptx_declare_variable(tv_ptx_reader *r, const tv_ptx_variable *variable);

/* Reads what follows `.reg`. Registers of a type that is not known stay undeclared. */
void tv_ptx_declare_registers(tv_ptx_reader *r);

bool tv_ptx_read_operand(tv_ptx_reader *r, tv_ptx_operand *operand);

#endif
