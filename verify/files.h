/* Expands the paths that a user names into the files to read. */
#ifndef TV_VERIFY_FILES_H
#define TV_VERIFY_FILES_H

#include "base/map.h"
#include "verify/results/result.h"
#include "verify/selection.h"

typedef struct {
    tv_ctx *cx;
    tv_diagnostics *errors;  /* for the paths that cannot be read */
    tv_selection *selection; /* whose --exclude leaves paths out; may be NULL */
    size_t excluded;         /* how many files and folders it has left out */
    tv_map visited;          /* the files and folders so far, by device and inode */
    tv_strings files;        /* of the current path */
} tv_walk;

/* `path` if it is a file; if it is a folder, the sources and .tv files below it, in byte order and
 * without hidden ones. What `walk` has visited is left out, so symbolic link loops end. */
tv_strings tv_find_files(tv_walk *walk, const char *path);

/* Whether the path ends in one of `endings`, such as ".html .htm", in either case. */
bool tv_has_ending(const char *path, const char *endings);

/* By the ending: whether it is a C++, CUDA or .tv file, and whether it is a .tv file. */
bool tv_is_source(const char *path);
bool tv_is_script(const char *path);

/* Whether an operand means a file or a folder, rather than a name or an expression. */
bool tv_is_path(const char *operand);

/* Moves the context's error, if it has one, to `errors`. */
void tv_collect_error(tv_ctx *cx, tv_diagnostics *errors);

#endif
