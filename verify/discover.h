/* From operands to the things to check. */
#ifndef TV_VERIFY_DISCOVER_H
#define TV_VERIFY_DISCOVER_H

#include "verify/library.h"
#include "verify/results/result.h"

/* A report with one unchecked result for each trait in the operands: headers, folders, .tv files,
 * names and expressions; with none, the catalog. An operand that cannot be read is listed among the
 * report's errors, and the rest go on. If there are globs in `only`, names must match one. */
tv_report *tv_discover(tv_ctx *cx, const tv_library *library, tv_strings operands, tv_strings only);

/* Whether `only` is empty, or one of its globs matches the name or the name up to its `<` or `,`.
 */
bool tv_is_selected(tv_ctx *cx, tv_strings only, const char *name);

#endif
