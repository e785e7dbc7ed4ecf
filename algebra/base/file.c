#include "algebra/base/file.h"

#include "algebra/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void *system_error(tv_ctx *cx, const char *verb, const char *path)
{
    return tv_fail(cx, "cannot %s %s: %s", verb, path, strerror(errno));
}

static const char *read_all(tv_ctx *cx, int fd, const char *path, size_t limit, size_t *length)
{
    struct stat about;
    if (fstat(fd, &about) != 0)
        return system_error(cx, "read", path);
    /* One byte more than a regular file has, so that its end shows without growing the buffer. */
    size_t known = S_ISREG(about.st_mode) ? (size_t)about.st_size : 0, room = known + 1;
    char *bytes = known <= limit ? tv_alloc_raw(cx, room) : NULL;
    for (*length = 0; bytes && *length <= limit;) {
        if (*length == room) {
            room = 2 * room + 4096;
            char *grown = tv_alloc_raw(cx, room);
            if (!grown)
                return NULL;
            bytes = memcpy(grown, bytes, *length);
        }
        ssize_t got = read(fd, bytes + *length, room - *length);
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

const char *tv_read_file(tv_ctx *cx, const char *path, size_t limit, size_t *length)
{
    if (tv_failed(cx))
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return system_error(cx, "read", path);
    const char *bytes = read_all(cx, fd, path, limit, length);
    close(fd);
    return bytes;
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

/* Not mkstemp, whose files ignore the umask. */
static int create_beside(tv_ctx *cx, const char *path, const char **name)
{
    for (int attempt = 0;; attempt++) {
        *name = tv_format(cx, "%s.%ld-%d.tmp", path, (long)getpid(), attempt);
        int fd = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST || attempt == 100)
            return fd;
    }
}

bool tv_write_file(tv_ctx *cx, const char *path, const void *bytes, size_t length)
{
    if (tv_failed(cx))
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        write_and_close(cx, open(path, O_WRONLY | O_CLOEXEC), path, bytes, length);
        return !tv_failed(cx);
    }

    char resolved[PATH_MAX];
    const char *target = exists && realpath(path, resolved) ? resolved : path, *temporary;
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
