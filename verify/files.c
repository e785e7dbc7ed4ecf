#include "verify/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

bool tv_is_script(const char *path)
{
    return has_suffix(path, ".tv");
}

bool tv_is_source(const char *path)
{
    static const char *const suffixes[] = {".h",  ".hh", ".hpp", ".hxx", ".inl", ".cuh",
                                           ".cu", ".cc", ".cpp", ".cxx", ".hip", ".tv"};
    for (size_t i = 0; i < TV_COUNT(suffixes); i++)
        if (has_suffix(path, suffixes[i]))
            return true;
    return false;
}

bool tv_is_path(const char *operand)
{
    struct stat info;
    return lstat(operand, &info) == 0 || tv_is_source(operand) || !*operand ||
           (strpbrk(operand, "/.") && !strpbrk(operand, "(<"));
}

void tv_collect_error(tv_ctx *cx, tv_diagnostics *errors)
{
    if (!tv_failed(cx))
        return;
    tv_diagnostic error = tv_take_error(cx);
    TV_PUSH(cx, errors, error);
}

typedef struct {
    tv_ctx *cx;
    tv_walk *walk;
    tv_diagnostics *errors;
    tv_strings files;
} search;

static void cannot_read(search *s, const char *path)
{
    tv_fail(s->cx, "cannot read %s: %s", path, strerror(errno));
    tv_collect_error(s->cx, s->errors);
}

static bool first_visit(search *s, const struct stat *info)
{
    uint64_t identity[] = {info->st_dev, info->st_ino};
    if (tv_map_get(&s->walk->visited, (const char *)identity, sizeof identity))
        return false;
    char *key = tv_duplicate(s->cx, identity, sizeof identity);
    if (key)
        tv_map_put(s->cx, &s->walk->visited, key, sizeof identity, key);
    return key != NULL;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static tv_strings entries_of(search *s, const char *folder)
{
    tv_strings paths = {0};
    DIR *stream = opendir(folder);
    if (!stream) {
        cannot_read(s, folder);
        return paths;
    }
    const char *separator = tv_ends_with(folder, "/") ? "" : "/";
    for (const struct dirent *entry; (errno = 0, entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            TV_PUSH(s->cx, &paths, tv_format(s->cx, "%s%s%s", folder, separator, entry->d_name));
    if (errno)
        cannot_read(s, folder);
    closedir(stream);
    if (paths.count)
        qsort(paths.at, paths.count, sizeof *paths.at, compare_paths);
    return paths;
}

/* Inside a folder only regular source files count, since reading a pipe could block for ever. */
static void visit(search *s, const char *path, bool named)
{
    struct stat info;
    if (stat(path, &info) != 0) {
        bool dangling = errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
        if (named || tv_is_source(path) || !dangling)
            cannot_read(s, path);
    } else if (S_ISDIR(info.st_mode)) {
        tv_strings paths = first_visit(s, &info) ? entries_of(s, path) : (tv_strings){0};
        for (size_t i = 0; i < paths.count && !tv_failed(s->cx); i++)
            visit(s, paths.at[i], false);
    } else if ((named || (S_ISREG(info.st_mode) && tv_is_source(path))) && first_visit(s, &info)) {
        TV_PUSH(s->cx, &s->files, path);
    }
}

tv_strings tv_find_files(tv_ctx *cx, tv_walk *walk, const char *path, tv_diagnostics *errors)
{
    search s = {cx, walk, errors};
    if (!tv_failed(cx))
        visit(&s, path, true);
    return s.files;
}
