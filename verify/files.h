/* From the paths that a user names to the files to read. */
#ifndef TV_VERIFY_FILES_H
#define TV_VERIFY_FILES_H

#include "base/map.h"
#include "verify/results/result.h"

/* The files and folders met so far, whatever they were called. Zeroed at first. */
typedef struct {
    tv_map visited;
} tv_walk;

/* `path` if it is a file; if it is a folder, the sources and .tv files below it, in byte order and
 * without hidden ones. What `walk` has met is left out, so loops of links end. What cannot be read
 * is added to `errors`. */
tv_strings tv_find_files(tv_ctx *cx, tv_walk *walk, const char *path, tv_diagnostics *errors);

/* By its ending: C++, CUDA or a .tv file; and the last alone. */
bool tv_is_source(const char *path);
bool tv_is_script(const char *path);

/* Whether an operand means a file or a folder, rather than a name or an expression. */
bool tv_is_path(const char *operand);

/* Moves the context's error, if it has one, to `errors`. */
void tv_collect_error(tv_ctx *cx, tv_diagnostics *errors);

#endif
