/* The paths through the #ifs of a body and of the functions that it calls. Real bodies stand under
 * macros that only a device compiler defines, so the body is lowered once for each path. */
#ifndef TV_READER_OPS_LOWER_IF_PATHS_H
#define TV_READER_OPS_LOWER_IF_PATHS_H

#include "reader/ops/lower/lower.h"

#define TV_MAX_IF_PATHS 64

/* The branch that a path takes of one #if. */
typedef struct {
    tv_unit *unit;
    tv_directive *group, *taken; /* `taken` is the #endif if it takes none */
    size_t choice, choices;
} tv_if_choice;

/* A zeroed one is the first path. */
typedef struct tv_if_paths {
    tv_if_choice met[TV_MAX_IF_PATHS];
    size_t count;
    bool unreachable;        /* it enters `#if 0`, or meets #error */
    bool takes_missing_else; /* it takes an #else that is not there */
    const char *inactive;    /* says that a macro on it has another, inactive definition */
} tv_if_paths;

/* The function's body along the current path, with its macros expanded. */
tv_run tv_tokens_on_path(tv_body *body, const tv_decl *function);

/* False after the last. */
bool tv_next_if_path(tv_if_paths *paths);

/* A macro that the current path needs and that nothing defines, or NULL. */
const char *tv_undefined_macro_on(const tv_if_paths *paths);

/* The newest architecture that may take the current path; 0 if only the host does. */
int tv_newest_arch_on(const tv_if_paths *paths);

#endif
