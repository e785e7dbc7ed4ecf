/* Finds the traits and plans that the operands of a command name. */
#ifndef TV_VERIFY_DISCOVER_H
#define TV_VERIFY_DISCOVER_H

#include "verify/library.h"
#include "verify/results/result.h"

/* A report with one result, not yet checked, for each trait and plan in the operands. An operand is
 * a header, a folder, a .tv file, a name or an expression; with none, the catalog is used. One that
 * cannot be read goes into the report's errors, and the rest are still read. Results are filtered
 * by tv_is_selected. */
tv_report *tv_discover(tv_ctx *cx, const tv_library *library, tv_strings operands, tv_strings only);

/* Whether `only` is empty, or one of its globs matches the name, or its part before `<` or `,`. */
bool tv_is_selected(tv_ctx *cx, tv_strings only, const char *name);

#endif
