/* A kernel, read and ready to run.
 *
 * Every operand is a register: constants, special registers and the addresses of variables become
 * registers that are set before the kernel starts. A statement that is not understood becomes a
 * step that stops the run, so it matters only if a thread reaches it. */
#ifndef TV_SIM_PTX_KERNEL_H
#define TV_SIM_PTX_KERNEL_H

#include "base/list.h"
#include "base/map.h"
#include "sim/ptx/emulator.h"
#include "sim/ptx/tokens.h"
#include "traits/instruction.h"

/* --- Variables --- */

typedef enum {
    TV_PTX_GENERIC,
    TV_PTX_GLOBAL,
    TV_PTX_SHARED,
    TV_PTX_LOCAL,
    TV_PTX_CONST,
    TV_PTX_PARAM
} tv_ptx_space;

#define TV_PTX_MAX_VARIABLES 1024               /* of a kernel */
#define TV_PTX_MAX_VARIABLE ((size_t)512 << 10) /* bytes */

typedef struct {
    tv_ptx_token name;
    tv_ptx_space space;
    size_t bytes;
    TV_LIST(unsigned char) initial; /* its first bytes */
    bool opaque;                    /* its size or its contents are not known */
    size_t argument;                /* from 1, if it stands for a buffer of the launch */
} tv_ptx_variable;

struct tv_ptx_module {
    tv_map kernels;   /* from a name to a lexer positioned after it */
    tv_map variables; /* outside any kernel */
    int arch;         /* of its .target, such as 75; 0 if it has none */
};

/* The bits of a type such as "b32" or "pred"; 0 for any other token. */
int tv_ptx_type_bits(tv_ptx_token type);

/* The state space that a directive such as ".shared" declares; generic for any other token. */
tv_ptx_space tv_ptx_declared_space(tv_ptx_token directive);

/* Reads from the state space to the end of the initialiser. NULL if there is no name. */
tv_ptx_variable *tv_ptx_read_variable(tv_ctx *cx, tv_ptx_lexer *lexer);

/* Of a kernel's `index`-th variable, in its own state space. */
uint64_t tv_ptx_address_of(tv_ptx_space space, size_t index);

/* --- Registers and operands --- */

typedef struct {
    enum { TV_PTX_DECLARED, TV_PTX_CONSTANT, TV_PTX_SPECIAL } kind;
    int bits;
    uint64_t value; /* of a special register, its place in TV_PTX_SPECIALS, from 0 */
} tv_ptx_register;

#define TV_PTX_SPECIALS                                                                 \
    "%tid.x %ntid.x %ctaid.x %nctaid.x %laneid %lanemask_eq %lanemask_lt %lanemask_le " \
    "%lanemask_gt %lanemask_ge"

#define TV_PTX_SINK 0 /* the register `_` */
#define TV_PTX_MAX_VECTOR 8
#define TV_PTX_MAX_OPERANDS 10

typedef struct {
    enum { TV_PTX_SCALAR, TV_PTX_NEGATED, TV_PTX_PAIR, TV_PTX_VECTOR, TV_PTX_ADDRESS } kind;
    int count;
    uint32_t at[TV_PTX_MAX_VECTOR]; /* a, !a, a|b, {a, b, ...} or [a + offset] */
    uint64_t offset;
} tv_ptx_operand;

/* --- Steps --- */

typedef uint32_t tv_ptx_lanes; /* a set of a warp's lanes */
typedef struct tv_ptx_machine tv_ptx_machine;
typedef struct tv_ptx_warp tv_ptx_warp;
typedef struct tv_ptx_step tv_ptx_step;

/* What an opcode's qualifiers say. Each family gives `mode` and `option` its own meaning. */
typedef struct {
    int bits;
    bool is_signed;
    int mode, option;
    tv_ptx_space space;
} tv_ptx_form;

struct tv_ptx_step {
    enum { TV_PTX_NEXT, TV_PTX_BRANCH, TV_PTX_EXIT, TV_PTX_WAIT, TV_PTX_STOP } flow;

    /* For TV_PTX_NEXT: executes the instruction in `lanes`. */
    void (*run)(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes);
    /* For TV_PTX_WAIT: once all the lanes that `lane` waits for have arrived, executes the
     * instruction and returns the lanes that may continue. */
    tv_ptx_lanes (*synchronize)(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t lane);
    size_t target;      /* for TV_PTX_BRANCH */
    const char *reason; /* for TV_PTX_STOP: "is not ..." */

    tv_ptx_form form;
    bool compares;                  /* whether it compares its operands' values */
    const tv_instruction *modelled; /* if it is run through that instruction's model */
    const void *detail;             /* data of the instruction's family */
    tv_ptx_operand guard, operands[TV_PTX_MAX_OPERANDS];
    int operand_count;
    tv_ptx_token text;
    size_t line;
};

typedef struct {
    TV_LIST(tv_ptx_step *) steps;
    TV_LIST(tv_ptx_register) registers;
    TV_LIST(const tv_ptx_variable *) variables;
    size_t arguments;
    int arch; /* its module's */
} tv_ptx_kernel;

/* Fails the context if there is no such kernel, or its braces do not match. */
const tv_ptx_kernel *tv_ptx_read_kernel(tv_ctx *cx, const tv_ptx_module *module, const char *name);

#endif
