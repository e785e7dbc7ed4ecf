#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static void *system_error(tv_ctx *cx, const char *verb, const char *path)
{
    return tv_fail(cx, "cannot %s %s: %s", verb, path, strerror(errno));
}

static char *read_all(tv_ctx *cx, int fd, const char *path, size_t limit, size_t *length)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return system_error(cx, "read", path);
    /* One byte more than a regular file has, so that its end shows without growing the buffer. */
    size_t known = S_ISREG(info.st_mode) ? (size_t)info.st_size : 0, capacity = known + 1;
    char *bytes = known <= limit ? tv_alloc_raw(cx, capacity) : NULL;
    for (*length = 0; bytes && *length <= limit;) {
        if (*length == capacity) {
            capacity = 2 * capacity + 4096;
            char *grown = tv_alloc_raw(cx, capacity);
            if (!grown)
                return NULL;
            bytes = memcpy(grown, bytes, *length);
        }
        ssize_t got = read(fd, bytes + *length, capacity - *length);
        if (got == 0) {
            bytes[*length] = '\0';
            return bytes;
        }
        if (got > 0)
            *length += (size_t)got;
        else if (errno != EINTR)
            return system_error(cx, "read", path);
    }
    return tv_exceed(cx, "%s: larger than the limit of %zu MiB", path, limit >> 20);
}

char *tv_read_file(tv_ctx *cx, const char *path, size_t limit, size_t *length)
{
    if (tv_failed(cx))
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return system_error(cx, "read", path);
    char *bytes = read_all(cx, fd, path, limit, length);
    close(fd);
    return bytes;
}

void tv_make_parent_folders(tv_ctx *cx, const char *path)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        mkdir(tv_substring(cx, path, (size_t)(slash - path)), 0700);
}

bool tv_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t put = write(fd, (const char *)bytes + done, length - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

static void write_and_close(tv_ctx *cx, int fd, const char *path, const void *bytes, size_t length)
{
    if (fd < 0 || !tv_write_all(fd, bytes, length))
        system_error(cx, "write", path);
    if (fd >= 0 && close(fd) != 0)
        system_error(cx, "write", path);
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Not mkstemp, whose files ignore the umask. */
static int create_beside(tv_ctx *cx, const char *path, const char **name)
{
    for (int attempt = 0;; attempt++) {
        *name = tv_format(cx, "%.*s.tvcheck-%ld-%d.tmp", folder_length(path), path, (long)getpid(),
                          attempt);
        int fd = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST || attempt == 100)
            return fd;
    }
}

/* Not realpath, which fails if the last link's target is yet to be made. */
static const char *resolve_links(tv_ctx *cx, const char *path)
{
    char link[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MAX_LINKS && (length = readlink(path, link, sizeof link)) > 0; i++)
        path = tv_format(cx, "%.*s%.*s", *link == '/' ? 0 : folder_length(path), path, (int)length,
                         link);
    return path;
}

/* The file that /dev/stdout leads to may be a log, which the shell has open to append to. */
static int standard_stream_of(const struct stat *file, const char *path)
{
    struct stat stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (tv_starts_with(path, "/dev/") && fstat(fd, &stream) == 0 && tv_same_file(file, &stream))
            return fd;
    return -1;
}

bool tv_write_file(tv_ctx *cx, const char *path, const void *bytes, size_t length)
{
    if (tv_failed(cx))
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int stream = exists ? standard_stream_of(&old, path) : -1;
    if (stream >= 0 || (exists && !S_ISREG(old.st_mode))) {
        int fd = stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
        write_and_close(cx, fd, path, bytes, length);
        return !tv_failed(cx);
    }
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) {
        system_error(cx, "write", path);
        return false;
    }

    const char *target = resolve_links(cx, path), *temporary;
    int fd = create_beside(cx, target, &temporary);
    if (fd >= 0 && exists)
        fchmod(fd, old.st_mode & 0777);
    write_and_close(cx, fd, path, bytes, length);
    if (!tv_failed(cx) && rename(temporary, target) != 0)
        system_error(cx, "write", path);
    if (fd >= 0 && tv_failed(cx))
        unlink(temporary);
    return !tv_failed(cx);
}
