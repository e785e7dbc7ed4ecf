/* Which results and files a run covers: --only and --exclude. */
#ifndef TV_VERIFY_SELECTION_H
#define TV_VERIFY_SELECTION_H

#include "base/list.h"
#include "base/map.h"

/* A zeroed selection covers everything. */
typedef struct {
    tv_strings only, exclude; /* globs */
    tv_map matched;           /* the globs that have matched something so far */
} tv_selection;

typedef enum { TV_SELECTED, TV_NOT_ASKED_FOR, TV_EXCLUDED } tv_selected;

/* A glob matches a whole name, or its part before `<` or `,`. --exclude wins over --only. */
tv_selected tv_select_name(tv_ctx *cx, tv_selection *selection, const char *name);

/* Whether a glob of --exclude matches a run of the path's components. A glob that has a wildcard
 * counts only if it has a `/` or a `.` too, so that one meant for names cannot hide a folder. */
bool tv_excludes_path(tv_ctx *cx, tv_selection *selection, const char *path);

/* Warns of each glob that has matched nothing, since a mistyped one would go unnoticed. */
void tv_warn_of_unused_globs(tv_ctx *cx, const tv_selection *selection);

#endif
