/* What the parts of the evaluator share. Nothing outside this folder needs it. */
#ifndef TV_ALGEBRA_NOTATION_EVALUATOR_H
#define TV_ALGEBRA_NOTATION_EVALUATOR_H

#include "algebra/notation/function.h"

typedef struct {
    const tv_value *value;
    const char *keyword;
    tv_span at;
} tv_argument;

typedef TV_LIST(tv_argument) tv_argument_list;

/* Appends the values of `nodes`, with packs spread. If `words`, an unknown bare name is a word. */
void tv_collect_arguments(tv_ctx *cx, const tv_scope *scope, tv_nodes nodes, bool words,
                          tv_argument_list *out);
tv_values tv_evaluate_all(tv_ctx *cx, const tv_scope *scope, tv_nodes nodes, bool words);

/* A name, with the `call` that follows it if that is not NULL. NULL with no error if unknown. */
const tv_value *tv_resolve(tv_ctx *cx, const tv_scope *scope, const tv_node *name,
                           const tv_node *call);
void *tv_unknown_name(tv_ctx *cx, const tv_scope *scope, const char *name);

/* `callee(items)`, for a value: a layout at a coordinate, a swizzle at an index, or a cast. */
const tv_value *tv_apply(tv_ctx *cx, const tv_scope *scope, const tv_value *callee, tv_nodes items);

/* Binds the arguments to the function's parameters, and calls it. */
const tv_value *tv_invoke(tv_ctx *cx, const tv_scope *scope, const tv_function *function,
                          tv_argument_list arguments, tv_span at);

/* Calls a function whose row has a `lift`. */
const tv_value *tv_call_lifted(tv_ctx *cx, const tv_call *call);

const tv_value *tv_evaluate_operator(tv_ctx *cx, const tv_scope *scope, const tv_node *node);

/* Fails the context if the value holds a `?` or a basis stride. */
bool tv_require_known(tv_ctx *cx, const tv_value *value);

const tv_value *tv_value_spelled_int(tv_ctx *cx, tv_int value, tv_spelling spelling);

/* `result`, which is known only at run time if `operand` is. */
const tv_value *tv_inherit_run_time(tv_ctx *cx, const tv_value *result, const tv_value *operand);

/* Whether it is `int` or another type that a shape or a stride may have. */
bool tv_is_integer_type(const tv_value *value);

/* The arguments of a built-in in C++, with `?` for the run-time integers of which a header has only
 * the type. */
tv_argument_list tv_with_unknowns(tv_ctx *cx, const tv_function *function,
                                  tv_argument_list arguments);

/* The result of the built-in `name(operands)` in C++, marked with what it erases. The first
 * `templated` of its arguments stood in angle brackets. */
const tv_value *tv_mark_as_returned(tv_ctx *cx, const tv_value *result, const tv_node *name,
                                    tv_nodes operands, tv_argument_list arguments,
                                    size_t templated);

/* A tuple as a user wrote it: beside a static integer, a plain one is a run-time value. */
const tv_tuple *tv_written_tuple(tv_ctx *cx, const tv_tuple *t);

/* `shape:stride` as a user wrote it, with its run-time integers marked. `stride` may be NULL. */
const tv_layout *tv_written_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *stride);

/* `outer o offset o inner`; `offset` may be NULL, or the flag of a pointer. */
const tv_value *tv_composed(tv_ctx *cx, const tv_value *outer, const tv_value *offset,
                            const tv_value *inner);

/* What can be known of a C++ address: its value if that is a pointer, or else the type that it is
 * cast to. NULL with no error if it shows neither, as the name of a kernel's parameter does. */
const tv_value *tv_evaluate_address(tv_ctx *cx, const tv_scope *scope, const tv_node *node);

/* `(T *)value`, where `type` is T *; and a pointer without its swizzle. */
const tv_value *tv_cast_pointer(tv_ctx *cx, const tv_value *type, const tv_value *value);
const tv_value *tv_raw_pointer(tv_ctx *cx, const tv_value *value);

/* Tensor::layout_type, ::value_type or ::rank; else NULL with no error. */
const tv_value *tv_tensor_member(tv_ctx *cx, const tv_tensor *t, const char *name);

/* smem_ptr_flag_bits<bits>. */
const tv_value *tv_pointer_flag(tv_ctx *cx, int64_t bits);

/* gmem, smem, rmem, tmem or generic, as the DSL names a space. */
tv_space tv_arg_space(tv_ctx *cx, const tv_call *call, size_t i);

/* The DSL's pointer to the type in argument 0. The arguments from `details` up to `end` give its
 * swizzle and its alignment, which is otherwise an element's. */
const tv_value *tv_dsl_pointer(tv_ctx *cx, const tv_call *call, tv_space space, size_t details,
                               size_t end);

/* Warns if the statement ends in a `//` comment by which Python would have divided its value. */
void tv_check_comment(tv_ctx *cx, const tv_scope *scope, const tv_statement *statement,
                      const tv_value *value);

/* The list first, first + step, ... up to `last`, which is included. */
const tv_value *tv_range_list(tv_ctx *cx, tv_int first, tv_int last, tv_int step);

/* The rest of tv_algebra_scope's chain. */
extern const tv_scope tv_mode_scope, tv_tuple_scope, tv_operation_scope, tv_type_scope,
    tv_tensor_scope, tv_pointer_scope, tv_tensor_operation_scope, tv_range_scope, tv_printed_scope,
    tv_foreign_scope;

#endif
