/* Functions that are CuTe's under another name, or with their arguments in another order. The row's
 * data is an expression, in which $1 to $6 are the arguments. `$2...` is nothing if that argument
 * is left out or is None, and its items if it is a list. */
#ifndef TV_ALGEBRA_NOTATION_FORWARD_H
#define TV_ALGEBRA_NOTATION_FORWARD_H

#include "algebra/notation/function.h"

#define TV_FORWARD(names, parameters, expression)                                   \
    {                                                                               \
        names, parameters, tv_forward, .data = (expression), .takes_unknowns = true \
    }

/* A row that names what is not supported, whatever its arguments are. */
#define TV_UNSUPPORTED(names, what)               \
    {                                             \
        names, "", tv_unsupported, .data = (what) \
    }

const tv_value *tv_forward(tv_ctx *cx, const tv_call *call);
const tv_value *tv_unsupported(tv_ctx *cx, const tv_call *call);

/* For a function that chooses its expression. */
const tv_value *tv_forward_to(tv_ctx *cx, const tv_call *call, const char *expression);

/* Whether argument i is there, and is not None. */
bool tv_is_given(const tv_call *call, size_t i);

#endif
