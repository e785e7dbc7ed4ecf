#include "verify/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

bool tv_has_ending(const char *path, const char *endings)
{
    const char *ending = strrchr(path, '.');
    for (const char *known = endings; ending && (known = strchr(known, '.')); known++)
        if (strcspn(known, " ") == strlen(ending) && !strncasecmp(known, ending, strlen(ending)))
            return true;
    return false;
}

bool tv_is_script(const char *path)
{
    return tv_has_ending(path, ".tv");
}

bool tv_is_source(const char *path)
{
    return tv_has_ending(path, ".h .hh .hpp .hxx .inl .cuh .cu .cc .cpp .cxx .hip .tv");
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

static void cannot_read(tv_walk *walk, const char *path)
{
    tv_fail(walk->cx, "cannot read %s: %s", path, strerror(errno));
    tv_collect_error(walk->cx, walk->errors);
}

static bool first_visit(tv_walk *walk, const struct stat *info)
{
    uint64_t identity[] = {info->st_dev, info->st_ino};
    if (tv_map_get(&walk->visited, (const char *)identity, sizeof identity))
        return false;
    char *key = tv_duplicate(walk->cx, identity, sizeof identity);
    if (key)
        tv_map_put(walk->cx, &walk->visited, key, sizeof identity, key);
    return key != NULL;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static tv_strings entries_of(tv_walk *walk, const char *folder)
{
    tv_strings paths = {0};
    DIR *stream = opendir(folder);
    if (!stream) {
        cannot_read(walk, folder);
        return paths;
    }
    const char *separator = tv_ends_with(folder, "/") ? "" : "/";
    for (const struct dirent *entry; (errno = 0, entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            TV_PUSH(walk->cx, &paths,
                    tv_format(walk->cx, "%s%s%s", folder, separator, entry->d_name));
    if (errno)
        cannot_read(walk, folder);
    closedir(stream);
    if (paths.count)
        qsort(paths.at, paths.count, sizeof *paths.at, compare_paths);
    return paths;
}

/* Inside a folder only regular source files count, since reading a pipe could block for ever. */
static void visit(tv_walk *walk, const char *path, bool named)
{
    struct stat info;
    if (walk->selection && tv_excludes_path(walk->cx, walk->selection, path)) {
        walk->excluded++;
    } else if (stat(path, &info) != 0) {
        bool dangling = errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
        if (named || tv_is_source(path) || !dangling)
            cannot_read(walk, path);
    } else if (S_ISDIR(info.st_mode)) {
        tv_strings paths = first_visit(walk, &info) ? entries_of(walk, path) : (tv_strings){0};
        for (size_t i = 0; i < paths.count && !tv_failed(walk->cx); i++)
            visit(walk, paths.at[i], false);
    } else if ((named || (S_ISREG(info.st_mode) && tv_is_source(path))) &&
               first_visit(walk, &info)) {
        TV_PUSH(walk->cx, &walk->files, path);
    }
}

tv_strings tv_find_files(tv_walk *walk, const char *path)
{
    walk->files = (tv_strings){0};
    if (!tv_failed(walk->cx))
        visit(walk, path, true);
    return walk->files;
}
