/* Whole files, in and out. Errors name the path and the cause. */
#ifndef TV_BASE_FILE_H
#define TV_BASE_FILE_H

#include "base/context.h"

#include <sys/stat.h>

/* The bytes of a file or a pipe, with a terminator after them. NULL past `limit` bytes. */
char *tv_read_file(tv_ctx *cx, const char *path, size_t limit, size_t *length);

/* Writes beside `path` and renames, so that it holds the old bytes or all of the new. A link is
 * followed; a device, a pipe or /dev/stdout, which cannot be replaced, is written to. */
bool tv_write_file(tv_ctx *cx, const char *path, const void *bytes, size_t length);

/* Makes the missing folders above `path`, for this user only. A failure shows when the file is
 * written. */
void tv_make_parent_folders(tv_ctx *cx, const char *path);

/* Writes all the bytes, through short writes and signals. On false, errno says why. */
bool tv_write_all(int fd, const void *bytes, size_t length);

static inline bool tv_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
