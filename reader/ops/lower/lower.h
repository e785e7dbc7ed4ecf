/* Lowers the body of an op to a list of steps, each a few PTX instructions.
 *
 * The body is executed symbolically. Constants are folded, so loops unroll and calls are inlined. A
 * variable holds values and no code, so moving data between locals and parameters makes no step. A
 * condition that is not constant becomes the guard of the steps and assignments under it.
 *
 * Whatever is not understood sets `why`. From then on every function returns at once, with a value
 * that means nothing. */
#ifndef TV_READER_OPS_LOWER_LOWER_H
#define TV_READER_OPS_LOWER_LOWER_H

#include "reader/traits/instances.h"

/* --- Values of up to 8 bytes --- */

typedef enum {
    TV_BODY_OTHER,          /* the result of a step, in register `number` */
    TV_BODY_UNSET,          /* what a variable holds before it is written */
    TV_BODY_PARAMETER,      /* what parameter `number` held at the start, extended with zeros */
    TV_BODY_PART,           /* likewise its `bytes` at `offset` */
    TV_BODY_ADDRESS,        /* the generic address of object `number`, plus `offset` */
    TV_BODY_SHARED_ADDRESS, /* the same, in shared memory */
    TV_BODY_CONSTANT,
    TV_BODY_GUARDED /* `number` if the op's predicate holds, else 0 */
} tv_body_value_kind;

typedef struct {
    tv_body_value_kind kind;
    int bytes; /* of a register, or of what is read from a parameter */
    int64_t number, offset;
    bool has_data; /* a register may hold bits of the op's operands */
} tv_body_value;

static inline tv_body_value tv_body_constant(int64_t number)
{
    return (tv_body_value){TV_BODY_CONSTANT, .number = number};
}

static inline bool tv_body_is(tv_body_value value, int64_t constant)
{
    return value.kind == TV_BODY_CONSTANT && value.number == constant;
}

static inline bool tv_body_same(tv_body_value a, tv_body_value b)
{
    return a.kind == b.kind && a.bytes == b.bytes && a.number == b.number && a.offset == b.offset;
}

/* --- Steps --- */

typedef struct {
    tv_body_value in, out; /* `out` is a new register */
    int bits;              /* 0 for an immediate */
    bool reads, writes;
} tv_step_operand;

typedef enum {
    TV_STEP_COMPUTE, /* it only gives a result */
    TV_STEP_PICK,    /* the same, and it only moves the bits of its first two inputs */
    TV_STEP_SUM,     /* the same, of an addition */
    TV_STEP_ORDER,   /* it only waits */
    TV_STEP_ACCESS,  /* it moves the bits of its first two inputs, to or from memory or other lanes
                      */
    TV_STEP_VOTE,    /* it combines those of several lanes */
    TV_STEP_ASM,     /* the user's own */
    TV_STEP_RECOGNISED, /* a statement that a family's row took for its instruction */
} tv_step_kind;

typedef struct {
    tv_step_kind kind;
    const char *text; /* as in an asm statement, with %0, %1 and so on for the operands */
    tv_step_operand *operands;
    size_t operand_count;
    tv_body_value guard;
    tv_instruction instruction; /* if it was recognised */
} tv_step;

/* --- C++ types, objects and expressions --- */

typedef struct tv_c_type tv_c_type;

struct tv_c_type {
    enum {
        TV_C_OPAQUE, /* a float or a class, whose bytes are only moved */
        TV_C_VOID,
        TV_C_BOOL,
        TV_C_SIGNED,
        TV_C_UNSIGNED,
        TV_C_POINTER,
        TV_C_ARRAY,
        TV_C_VECTOR, /* uint4 or Array<T,N>: an array that is copied whole */
        TV_C_AUTO
    } kind;
    int64_t bytes; /* 0 if that is not known */
    const char *name;
    const tv_c_type *element;
    const tv_value *value; /* as the evaluator has it, if it was asked */
    size_t deduces;        /* the variable, from 1, that this `auto` or this array's extent is */
};

extern const tv_c_type tv_c_void, tv_c_bool, tv_c_int, tv_c_unsigned, tv_c_int64, tv_c_uint64,
    tv_c_float;

typedef struct {
    const tv_c_type *type;
    tv_body_value value; /* of an lvalue, its address */
    bool is_lvalue;      /* a value of more than 8 bytes, or of a vector, is always one */
} tv_c_expression;

typedef TV_LIST(tv_c_expression) tv_c_expressions;

typedef struct tv_c_write {
    int64_t offset;
    int bytes;
    tv_body_value value;
    const struct tv_c_write *earlier;
} tv_c_write;

/* The op's parameters are the first objects. */
typedef struct {
    const tv_c_type *type;
    const tv_c_write *writes; /* the latest */
    tv_body_value guard;      /* under which it was declared */
    const char *shared_at;    /* the text of its name, if it is declared __shared__ */
    bool by_reference, is_const;
    bool in_memory;            /* it is __shared__, or a local whose address a step has taken */
    bool was_read;             /* a value stands for what this parameter held at the start */
    bool addressed, in_shared; /* a step takes its address; as one in shared memory */
} tv_c_object;

typedef struct {
    tv_token name;
    enum {
        TV_NAMES_EXPRESSION,
        TV_NAMES_TYPE,
        TV_NAMES_PACK,
        TV_NAMES_LAMBDA,
        TV_NAMES_UNKNOWN /* a template parameter that is not yet deduced, or a using-declaration */
    } kind;
    tv_c_expression expression; /* of a type, only its `type` */
    tv_c_expressions pack;
    tv_run lambda; /* from its `(` on */
} tv_variable;

/* The call that is being lowered. */
typedef struct {
    size_t first_variable, first_local; /* the parameters lie between */
    size_t last_found;
    tv_body_value guard; /* of the call, or of the innermost loop */
    bool in_guarded_loop;
    tv_run result_type;
    tv_c_expression result;
    enum { TV_GOES_ON, TV_CONTINUES, TV_BREAKS, TV_RETURNS } flow;
} tv_c_frame;

typedef struct {
    tv_ctx *cx;      /* the reader's */
    tv_ctx *scratch; /* for all that dies with the body */
    tv_op *op;
    tv_cxx_scope scope;
    const char *why; /* set by tv_no_model */

    /* The parameters are the op's registers, from `first_parameter` of each operand on, and then
     * any others. */
    size_t parameter_count, register_count, first_parameter[TV_MAX_OPERANDS];
    size_t pointer_parameter; /* from 1: a pointer to an operand that the op does not declare */
    bool is_overload;         /* the op has no registers, and a reference may be to a barrier */
    TV_LIST(tv_variable) variables;
    TV_LIST(tv_c_object) objects;
    TV_LIST(tv_step) steps;
    int64_t registers;
    tv_body_value guard;

    tv_c_frame frame;
    struct tv_if_paths *paths;
    size_t work, depth, calls; /* `calls` are those under way, beyond the op's own */
    int newest_arch;           /* that takes a path which counts */
    bool trapped, read_unset;
    bool elects;   /* it asks elect_one_sync(), and the elected thread is followed */
    bool computes; /* a step may do more with the data than move its bits */
} tv_body;

/* "copy()" or "fma()" */
const char *tv_body_name(const tv_body *body);

/* Records why there is no model, and returns no instruction. */
TV_PRINTF(2, 3) tv_instruction tv_no_model(tv_body *body, const char *format, ...);

/* Records why the op may not do what its instruction's model does. The model still judges it. */
TV_PRINTF(2, 3) void tv_leave_unproven(const tv_body *body, const char *format, ...);

/* As tv_no_model, with the function's name before the words. */
TV_PRINTF(2, 3) tv_c_expression tv_not_followed(tv_body *body, const char *format, ...);
tv_c_expression tv_unexpected(tv_body *body, tv_run tokens);

static inline bool tv_follows(const tv_body *body)
{
    return !body->why && !body->trapped && !tv_failed(body->cx) && !tv_failed(body->scratch);
}

/* Counts work and recursion against their limits. On true, the caller lowers `depth` again. */
bool tv_body_enter(tv_body *body);

/* Takes the first token, if it is this one. */
static inline bool tv_run_take(tv_run *run, const char *text)
{
    bool there = tv_run_is(*run, 0, text);
    *run = tv_run_from(*run, there);
    return there;
}

static inline void tv_run_expect(tv_body *body, tv_run *run, const char *text)
{
    if (!tv_run_take(run, text))
        tv_unexpected(body, *run);
}

/* --- variables.c --- */

tv_variable *tv_variable_named(tv_body *body, const tv_token *name);
void tv_add_variable(tv_body *body, tv_variable variable);

/* The tokens of the qualified name, with its template arguments, that `tokens` start with. */
size_t tv_name_length(tv_run tokens);

/* The body's scope, with the constants and types among the variables that the tokens name. */
tv_cxx_scope tv_scope_for(tv_body *body, tv_run tokens);

/* The evaluator's value of the tokens; NULL, with no error but a limit, if it has none. */
const tv_value *tv_static_value(tv_body *body, tv_run tokens);

/* A constant of the evaluator's, which has `type` if that is not NULL. */
tv_c_expression tv_constant_from(tv_body *body, const tv_value *value, const tv_c_type *type);

/* A name that is no variable. */
tv_c_expression tv_named_constant(tv_body *body, tv_run name);

/* --- types.c --- */

typedef struct {
    const tv_c_type *type;
    tv_token name; /* of length 0 if there is none */
    bool is_reference, is_const, is_pack, is_shared, is_static;
} tv_c_declarator;

static inline bool tv_c_is_integer(const tv_c_type *type)
{
    return type->kind == TV_C_BOOL || type->kind == TV_C_SIGNED || type->kind == TV_C_UNSIGNED;
}

/* Whether one tv_body_value holds it. */
bool tv_c_is_scalar(const tv_c_type *type);
bool tv_c_same_type(const tv_c_type *a, const tv_c_type *b);
const tv_c_type *tv_c_pointer_to(tv_body *body, const tv_c_type *type);
const tv_c_type *tv_c_type_of(tv_body *body, const tv_value *value);

/* The type that a name stands for, or NULL. */
const tv_c_type *tv_c_type_named(tv_body *body, tv_run name);

bool tv_starts_declaration(tv_body *body, tv_run tokens);
bool tv_starts_cast(tv_body *body, tv_run inside);

/* `const T`, and then `*name[2]` with it. A type that is not known has no bytes. */
tv_c_declarator tv_take_specifiers(tv_body *body, tv_run *tokens);
tv_c_declarator tv_take_declarator(tv_body *body, tv_c_declarator d, tv_run *tokens);

static inline tv_c_declarator tv_take_declaration(tv_body *body, tv_run *tokens)
{
    return tv_take_declarator(body, tv_take_specifiers(body, tokens), tokens);
}

/* The declarator's type, with `auto` and template parameters deduced from a value's type. */
const tv_c_type *tv_deduce_type(tv_body *body, tv_c_declarator d, const tv_c_type *from);

/* --- storage.c --- */

/* Adds a step. Each operand that it writes gets its `out`. */
void tv_add_step(tv_body *body, tv_step step);

/* A step whose %0 is a result of `bytes`, unless that is 0. Its inputs have `bits`. */
tv_body_value tv_emit_step(tv_body *body, tv_step_kind kind, const char *text, int bytes, int bits,
                           const tv_body_value *inputs, size_t count);
#define TV_STEP(body, kind, text, bytes, bits, ...)                             \
    tv_emit_step(body, kind, text, bytes, bits, (tv_body_value[]){__VA_ARGS__}, \
                 sizeof((tv_body_value[]){__VA_ARGS__}) / sizeof(tv_body_value))

/* The width of the register that holds so many bytes. */
static inline int tv_register_width(int64_t bytes)
{
    return bytes > 4 ? 64 : 32;
}

tv_body_value tv_select(tv_body *body, tv_body_value test, tv_body_value yes, tv_body_value no,
                        int64_t bytes);

/* An lvalue for a new object. */
tv_c_expression tv_new_object(tv_body *body, tv_c_object object);

tv_body_value tv_add_offset(tv_body *body, tv_body_value address, int64_t offset);

/* The `bytes` of a value from `offset` on. The result's higher bytes may be anything. */
tv_body_value tv_bytes_of(tv_body *body, tv_body_value value, int64_t offset, int bytes);

/* The value that an expression has now. An array gives its address. */
tv_c_expression tv_rvalue(tv_body *body, tv_c_expression e);

/* The two have one type. */
void tv_store(tv_body *body, tv_c_expression to, tv_c_expression from);
void tv_copy_bytes(tv_body *body, tv_body_value to, tv_body_value from, int64_t bytes);

/* Adds the steps that put what was assigned to the op's destinations into their memory. */
void tv_store_destinations(tv_body *body);

/* --- operators.c --- */

tv_c_expression tv_integer(const tv_c_type *type, int64_t number);
tv_c_expression tv_convert(tv_body *body, tv_c_expression e, const tv_c_type *type);

/* `text` is one of C's arithmetic, bitwise and comparing operators. */
tv_c_expression tv_operate(tv_body *body, const char *text, tv_c_expression a, tv_c_expression b);

/* The type in which such an operator works on these two. */
const tv_c_type *tv_common_type(const tv_c_type *a, const tv_c_type *b);

/* Narrows the guard to where the condition is `holds`, and returns the guard that it replaces. */
tv_body_value tv_narrow_guard(tv_body *body, tv_c_expression condition, bool holds);

/* --- expressions.c --- */

/* Each takes an expression from the front of the tokens. The first stops at a comma. */
tv_c_expression tv_take_expression(tv_body *body, tv_run *tokens);
tv_c_expression tv_whole_expression(tv_body *body, tv_run tokens);

/* The number that an expression must be, from 0 to `most`. */
int64_t tv_constant_count(tv_body *body, tv_c_expression e, int64_t most);

/* Takes what follows a `(`, and the `)`. */
tv_c_expressions tv_take_arguments(tv_body *body, tv_run *tokens);

/* Gives an object the value, or the list in braces, that the tokens start with. */
void tv_take_initialiser(tv_body *body, tv_c_expression object, tv_run *tokens);

/* What a variable that is declared so stands for, when it is initialised with `from`. */
tv_c_expression tv_bind(tv_body *body, tv_c_declarator d, tv_c_expression from);

/* --- intrinsics.c --- */

/* False if the name is no function of CUDA's or CuTe's that is built in here. */
bool tv_call_intrinsic(tv_body *body, tv_run name, tv_run *tokens, tv_c_expression *result);

/* threadIdx.x and its kin. False if the tokens start with none of them. */
bool tv_take_builtin_variable(tv_body *body, tv_run *tokens, tv_c_expression *result);

/* --- calls.c --- */

typedef struct {
    tv_run head, result, specialized; /* template <head> result name<specialized>(parameters) */
    tv_runs parameters;
    bool is_specialization;
} tv_c_signature;

tv_c_signature tv_signature_in(tv_body *body, const tv_decl *function);

/* Starts a frame in the function's scope, with its template's parameters as variables. */
void tv_enter_function(tv_body *body, tv_entity function, tv_c_signature signature,
                       tv_values given);

/* False if the name is no function that a header defines. */
bool tv_call_function(tv_body *body, tv_run name, tv_run *tokens, tv_c_expression *result);

/* `= [](...) {...}` or `= [&](...) {...}`, from its `(` on; empty if the tokens start with neither.
 */
tv_run tv_take_lambda(tv_run *tokens);
tv_c_expression tv_call_lambda(tv_body *body, const tv_variable *lambda, tv_run *tokens);

/* --- statements.c --- */

void tv_lower_statement(tv_body *body, tv_run statement);

/* The frame has its parameters. */
void tv_lower_function(tv_body *body, const tv_decl *function);

/* --- inline_asm.c --- */

/* False if the statement is no asm. */
bool tv_lower_asm(tv_body *body, tv_run statement);

#endif
