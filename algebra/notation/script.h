/* Scripts: the statements of a .tv file, of the catalog, or of a run of the calculator. */
#ifndef TV_ALGEBRA_NOTATION_SCRIPT_H
#define TV_ALGEBRA_NOTATION_SCRIPT_H

#include "algebra/notation/scope.h"

/* A file may say `format 1` as its first statement. One that does not is format 1. */
#define TV_SCRIPT_FORMAT 1

/* A statement with the scope in which it is evaluated: what the statements before it defined. */
typedef struct {
    tv_statement statement;
    const tv_scope *scope;
    tv_diagnostic error; /* if it is malformed; otherwise its message is NULL */
} tv_script_entry;

typedef struct {
    const tv_scope *scope; /* all that the script defines, then the parent's names */
    const tv_script_entry *entries;
    size_t count;
} tv_script;

/* Parses `source`, and evaluates nothing: a definition is evaluated each time that it is used, in
 * the context that uses it. So a script is never changed, and threads may share it. */
const tv_script *tv_script_parse(tv_ctx *cx, const tv_scope *parent, const tv_source *source);

/* The value of one statement. NULL, with no error, for a definition that has parameters. */
const tv_value *tv_script_value(tv_ctx *cx, const tv_script_entry *entry);

/* The value of a statement whose parameters take these arguments. An object is given the name of
 * the statement. */
const tv_value *tv_statement_value(tv_ctx *cx, const tv_scope *scope, const tv_statement *statement,
                                   tv_values arguments);

/* Skips the `format` line if the lexer is at one. Any format but TV_SCRIPT_FORMAT is an error. */
void tv_read_format(tv_ctx *cx, tv_lexer *lexer);

#endif
