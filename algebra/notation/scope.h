/* Evaluation, and the scopes that give names their meaning.
 *
 * A name is looked up in each scope in turn, innermost first. If none knows it, the function tables
 * are searched for its last part, so that any namespace works: hute::Layout is Layout. */
#ifndef TV_ALGEBRA_NOTATION_SCOPE_H
#define TV_ALGEBRA_NOTATION_SCOPE_H

#include "algebra/notation/syntax.h"
#include "algebra/notation/value.h"

typedef struct tv_scope tv_scope;
typedef struct tv_function tv_function;

/* A scope is usually the first member of a larger struct. Every hook is optional. */
struct tv_scope {
    const tv_scope *parent;
    tv_dialect dialect; /* in C++, parentheses only group */

    /* The value of a TV_NODE_NAME, with its qualifiers and template arguments; NULL with no error
     * if this scope does not know it. `from` is where it was written: evaluate its parts there. */
    const tv_value *(*lookup)(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                              const tv_node *name);

    /* `owner::name`, for a type that this scope made; NULL with no error otherwise. */
    const tv_value *(*member)(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                              const tv_value *owner, const tv_node *name);

    /* Calls `visit` with each name that it knows, for suggestions and completion. */
    void (*names)(const tv_scope *self, void (*visit)(void *data, const char *name), void *data);

    const tv_function *functions; /* ends with a NULL name */
    const char *topic; /* their heading in `help`; NULL to list them under the parent's */

    /* The list that `pattern...` stands for, where it is written in this very scope. */
    const tv_value *(*expand)(const tv_scope *self, const tv_node *pattern);

    /* The names of the CuTe DSL, of MLIR and of printed types, which C++ source does not see. They
     * come after `functions`, except in `cute.NAME`, `MODULE.NAME` and the attribute `.NAME`. */
    const tv_function *foreign;

    /* In C++: whether a macro is defined here, for a built-in whose result depends on that. */
    bool (*defines)(const tv_scope *self, const char *macro);
};

/* The algebra's own functions, types and constants: the outermost scope. */
extern const tv_scope tv_algebra_scope;

/* NULL on failure, and then the error has a place. */
const tv_value *tv_evaluate(tv_ctx *cx, const tv_scope *scope, const tv_node *node);

/* The values of a name's template arguments, with packs spread. */
tv_values tv_evaluate_arguments(tv_ctx *cx, const tv_scope *scope, const tv_node *name);

/* Parses and evaluates one expression. Errors call the text `name`. */
const tv_value *tv_evaluate_text(tv_ctx *cx, const tv_scope *scope, const char *name,
                                 const char *text);

/* A string stands for the expression inside it wherever no string is wanted. */
const tv_value *tv_unquote(tv_ctx *cx, const tv_scope *scope, const tv_value *value);

/* `type(value)`, for an integer type: it wraps as in C++. */
const tv_value *tv_cast(tv_ctx *cx, const tv_value *type, const tv_value *value);

/* --- erased.c --- */

/* A number, marked as an `int` or the like. Any other value is returned as it is. */
const tv_value *tv_mark_run_time(tv_ctx *cx, const tv_value *value);

/* The value of `node`, marked with what its C++ spelling says of its type. */
const tv_value *tv_mark_as_written(tv_ctx *cx, const tv_node *node, const tv_value *value);

/* Whether one of them may differ, as a C++ type, from a value that it equals. */
bool tv_has_erased_qualifiers(tv_ctx *cx, tv_values types);

/* --- resolve.c --- */

/* The function of this name in the scope or its parents, or NULL. */
const tv_function *tv_find_function(const tv_scope *scope, const char *name);

/* Calls `visit` with every name in the scope and its parents. */
void tv_visit_names(const tv_scope *scope, void (*visit)(void *data, const char *name), void *data);

#endif
