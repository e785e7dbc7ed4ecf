/* Finds the traits and plans that the operands of a command name. */
#ifndef TV_VERIFY_DISCOVER_H
#define TV_VERIFY_DISCOVER_H

#include "verify/library.h"
#include "verify/results/result.h"
#include "verify/selection.h"

/* A report with one result, not yet checked, for each trait and plan in the operands. An operand is
 * a header, a folder, a .tv file, a name or an expression; with none, the catalog is used. One that
 * cannot be read goes into the report's errors, and the rest are still read. A `selection` of
 * NULL covers everything. */
tv_report *tv_discover(tv_ctx *cx, const tv_library *library, tv_strings operands,
                       tv_selection *selection);

#endif
