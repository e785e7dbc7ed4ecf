/* The calculator's variables.
 *
 * A run may be millions of statements, so each is evaluated in memory that is then given back.
 * Tuples and layouts are therefore copied in and out of a store of their own, which is compacted as
 * names are redefined. Other values cannot be copied, and stay where they were made. */
#ifndef TV_ALGEBRA_NOTATION_VARIABLES_H
#define TV_ALGEBRA_NOTATION_VARIABLES_H

#include "algebra/notation/scope.h"
#include "base/map.h"

typedef struct {
    tv_scope scope;
    tv_ctx *store;
    tv_map names;
    size_t compact_at; /* bytes of the store */
} tv_variables;

tv_variables tv_variables_over(const tv_scope *parent);
void tv_variables_free(tv_variables *variables);

/* Binds the statement's name to `value`, or to the statement itself if that has parameters. With
 * neither, the name becomes an error to use, so that a failed definition leaves no stale value.
 * True if the variable points into `cx`, which must then not be rewound. */
bool tv_define(tv_ctx *cx, tv_variables *variables, const tv_statement *statement,
               const tv_value *value);

#endif
