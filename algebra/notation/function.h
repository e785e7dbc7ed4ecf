/* Built-in functions. One row serves every spelling: `upcast<16>(a)`, `upcast(16, a)`,
 * `upcast(n=16, layout=a)`; and `a.compose(b)` is `compose(a, b)`. A row with no parameters is also
 * a constant. The rows are the source of `help`, and a test runs each example. */
#ifndef TV_ALGEBRA_NOTATION_FUNCTION_H
#define TV_ALGEBRA_NOTATION_FUNCTION_H

#include "algebra/notation/scope.h"

typedef struct {
    const tv_function *function;
    const tv_scope *scope;
    tv_span at;
    const tv_value **values; /* by parameter; NULL where an optional one was left out */
    tv_span *spans;
    size_t count;
} tv_call;

/* What a function of a layout does with a tensor in the layout's place. */
typedef enum {
    TV_NO_LIFT,    /* it is called with the tensor, which tv_arg_layout turns into its addresses */
    TV_LIFT_QUERY, /* it is called with layout(tensor), as size and stride are */
    TV_LIFT_FUNCTION, /* likewise, but with a swizzled pointer it is called with the addresses */
    TV_LIFT_VIEW, /* with layout(tensor); it rearranges indices, and its result keeps the pointer */
    TV_LIFT_EXTEND, /* as a view, but it may reach other elements, as a product does */
    /* These move the pointer too, or change its type. */
    TV_LIFT_SLICE,
    TV_LIFT_UPCAST,
    TV_LIFT_DOWNCAST,
    TV_LIFT_RECAST
} tv_lift;

struct tv_function {
    const char *name;       /* then any aliases: "composition compose" */
    const char *parameters; /* "layout, profile?" is optional; "items..." and "...indices, whole"
                               take any number, which come after the keywords of "items..., key?" */
    const tv_value *(*call)(tv_ctx *cx, const tv_call *call);
    const char *help;
    const char *example, *result;
    const void *data;    /* for rows that share a `call` */
    bool takes_unknowns; /* whether it handles `?`, basis strides and run-time marks. No other
                            function sees the first two, and it reads its arguments as static */
    bool takes_address;  /* the first argument is left out unless it is known to be a pointer */
    tv_lift lift;
};

/* The call with its values written out, each by keyword: "upcast(n=16, layout=32:1)". */
const char *tv_call_text(tv_ctx *cx, const tv_call *call);

/* The `data` of the second of two rows that share a `call`. */
#define TV_ROW_FLAG ""

static inline bool tv_row_flag(const tv_call *call)
{
    return call->function->data != NULL;
}

static inline bool tv_has_arg(const tv_call *call, size_t i)
{
    return i < call->count && call->values[i];
}

/* Argument i. Each fails the context, at that argument, if it is of another kind or out of range.
 * One that was left out is NULL or `fallback`, with no error. */
const tv_value *tv_arg(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tuple *tv_arg_tuple(tv_ctx *cx, const tv_call *call, size_t i);
const tv_layout *tv_arg_layout(tv_ctx *cx, const tv_call *call, size_t i);
const tv_tensor *tv_arg_tensor(tv_ctx *cx, const tv_call *call, size_t i); /* or a layout as one */
const char *tv_arg_string(tv_ctx *cx, const tv_call *call, size_t i);
const void *tv_arg_object(tv_ctx *cx, const tv_call *call, size_t i, const tv_class *class);
int64_t tv_arg_int64(tv_ctx *cx, const tv_call *call, size_t i, int64_t least, int64_t most,
                     int64_t fallback);

/* A thread's index; TV_ANY_THREAD for `?`. */
int64_t tv_arg_thread(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback);

/* The width of an element type, or a plain number of bits. */
int64_t tv_arg_bits(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback);

/* An element type, or a plain number of bits, which has no name. */
tv_tensor_element tv_arg_tensor_element(tv_ctx *cx, const tv_call *call, size_t i);

/* Which of `words` (they end with NULL) it is, written bare, quoted or as an enumerator. */
size_t tv_arg_word(tv_ctx *cx, const tv_call *call, size_t i, const char *const *words,
                   size_t fallback);

#endif
