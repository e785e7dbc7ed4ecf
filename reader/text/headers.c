/* Finds files, and reads each at most once. An include is sought beside its file if it is quoted,
 * then in each -I, and then in the folder of the file that the user named and each folder above. */
#include "reader/unit.h"

#include "algebra/notation/conflict.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MAX_SIBLINGS 1000

const char *tv_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tv_folder_of(tv_ctx *cx, const char *path)
{
    return tv_substring(cx, path, (size_t)(tv_base_name(path) - path));
}

static const char *parent_of(tv_ctx *cx, const char *folder)
{
    return *folder ? tv_folder_of(cx, tv_substring(cx, folder, strlen(folder) - 1)) : "";
}

const char *tv_absolute_path(tv_ctx *cx, const char *path)
{
    char real[PATH_MAX];
    const char *folder = tv_folder_of(cx, path);
    if (!realpath(*folder ? folder : ".", real))
        return path;
    return tv_format(cx, "%s/%s", real[1] ? real : "", path + strlen(folder));
}

static bool has_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    return snprintf(path, sizeof path, "%s%s", folder, name) < PATH_MAX &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A library is recognised by the files in its folder, since ports rename the folders. */
static tv_header_role role_of(tv_reader *reader, const char *folder)
{
    tv_ctx *cx = reader->cx;
    tv_header_role *known = tv_map_get(&reader->folders, folder, strlen(folder));
    if (known || strlen(folder) < 2)
        return known ? *known : TV_USER_HEADER;
    const char *parent = parent_of(cx, folder);
    tv_header_role role = role_of(reader, parent);
    if ((tv_ends_with(folder, "/arch/") || tv_ends_with(folder, "/atom/")) &&
        has_file(parent, "int_tuple.hpp"))
        role = TV_ATOM_HEADER;
    else if (has_file(folder, "int_tuple.hpp") || has_file(folder, "cuda_runtime_api.h") ||
             has_file(folder, "stdio.h") ||
             (has_file(folder, "numeric_types.h") && has_file(folder, "integer_subbyte.h")))
        role = TV_CORE_HEADER;
    tv_map_put(cx, &reader->folders, folder, strlen(folder), tv_duplicate(cx, &role, sizeof role));
    return role;
}

static tv_header *intern_header(tv_reader *reader, const char *path)
{
    tv_ctx *cx = reader->cx;
    char resolved[PATH_MAX];
    const char *real = realpath(path, resolved) ? resolved : path;
    tv_header *header = tv_map_get(&reader->headers, real, strlen(real));
    if (header)
        return header;
    real = tv_substring(cx, real, strlen(real));
    header = TV_MAKE(cx, tv_header, .path = tv_substring(cx, path, strlen(path)), .real_path = real,
                     .role = role_of(reader, tv_folder_of(cx, real)));
    if (header)
        tv_map_put(cx, &reader->headers, real, strlen(real), header);
    return header;
}

const tv_source *tv_header_source(tv_reader *reader, tv_header *header)
{
    if (!header->source && !header->error.message && !tv_failed(reader->cx)) {
        header->source = tv_source_read(reader->cx, header->path);
        header->has_conflict =
            header->source && !tv_check_no_conflict(reader->cx, header->source, TV_CXX);
        if (header->has_conflict)
            header->source = NULL;
        if (header->source)
            header->cleaned =
                !reader->options.keeps_page_text && tv_blank_page_text(header->source);
        else
            header->error = tv_take_error(reader->cx);
    }
    return header->source;
}

tv_directive *tv_header_directives(tv_reader *reader, tv_header *header)
{
    if (!header->directives && tv_header_source(reader, header))
        header->directives = tv_find_directives(reader->cx, header->source, &reader->scratch);
    return header->directives;
}

void tv_add_string_once(tv_ctx *cx, tv_strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (tv_equal(strings->at[i], string))
            return;
    TV_PUSH(cx, strings, string);
}

static void add_with_parents(tv_ctx *cx, tv_strings *folders, const char *folder)
{
    tv_add_string_once(cx, folders, folder);
    while (*folder && !tv_ends_with(folder, "./") && !tv_equal(folder, "/")) {
        folder = parent_of(cx, folder);
        tv_add_string_once(cx, folders, folder);
    }
}

/* The folders come first as `path` spells them, and then with links resolved. */
void tv_search_above(tv_reader *reader, const tv_header *header, const char *path)
{
    tv_ctx *cx = reader->cx;
    tv_strings folders = {0};
    add_with_parents(cx, &folders, tv_folder_of(cx, path));
    add_with_parents(cx, &folders, tv_folder_of(cx, tv_absolute_path(cx, path)));
    if (path[0] != '/')
        add_with_parents(cx, &folders, tv_folder_of(cx, header->real_path));
    reader->ancestors = folders;
}

tv_header *tv_header_named(tv_reader *reader, const char *path)
{
    tv_ctx *cx = reader->cx;
    tv_header *header = intern_header(reader, path);
    if (!header)
        return NULL;
    if (!tv_header_source(reader, header))
        return tv_reraise(cx, header->error);
    header->source->name = tv_substring(cx, path, strlen(path));
    tv_search_above(reader, header, path);
    return header;
}

static tv_header *header_in(tv_reader *reader, const char *folder, const char *name)
{
    char path[PATH_MAX];
    const char *slash = *folder && !tv_ends_with(folder, "/") ? "/" : "";
    int length = snprintf(path, sizeof path, "%s%s%s", folder, slash, name);
    if (length < 0 || length >= PATH_MAX)
        return NULL;
    tv_header *header = tv_map_get(&reader->paths, path, (size_t)length);
    if (header || !has_file("", path))
        return header;
    header = intern_header(reader, path);
    const char *key = tv_duplicate(reader->cx, path, (size_t)length);
    if (key)
        tv_map_put(reader->cx, &reader->paths, key, (size_t)length, header);
    return header;
}

tv_header *tv_header_at(tv_reader *reader, const char *path)
{
    return header_in(reader, "", path);
}

bool tv_is_standard_header(const char *name, bool quoted)
{
    return !strpbrk(name, "./") ||
           (!quoted && tv_is_among(name, strlen(name),
                                   "assert.h float.h inttypes.h limits.h math.h stdbool.h "
                                   "stddef.h stdint.h stdio.h stdlib.h string.h"));
}

tv_include tv_find_include(tv_reader *reader, const tv_header *from, tv_run operand)
{
    tv_ctx *cx = reader->cx;
    tv_include found = {.quoted = operand.count && operand.at->kind == TV_TOKEN_STRING};
    if (found.quoted && operand.at->length > 2)
        found.name = tv_substring(cx, operand.at->text + 1, operand.at->length - 2);
    else if (tv_run_is(operand, 0, "<"))
        found.name = tv_run_text(cx, tv_run_inside(operand, 0));
    else
        return found;
    if (found.name[0] == '/')
        return (tv_include){found.name, found.quoted, tv_header_at(reader, found.name)};

    if (found.quoted)
        found.header = header_in(reader, tv_folder_of(cx, from->path), found.name);
    for (size_t i = 0; !found.header && i < reader->options.include_dirs.count; i++)
        found.header = header_in(reader, reader->options.include_dirs.at[i], found.name);

    /* The folders above a project may hold any file, such as one called `version`. */
    if (found.header || tv_is_standard_header(found.name, found.quoted))
        return found;
    for (size_t i = 0; !found.header && i < reader->ancestors.count; i++) {
        const char *folder = reader->ancestors.at[i];
        found.header = header_in(reader, folder, found.name);
        found.implied = !found.header ? NULL : *folder ? folder : ".";
    }
    if (found.implied)
        tv_add_string_once(cx, &reader->implied_dirs, found.implied);
    return found;
}

static bool includes(const tv_source *source, const char *name)
{
    for (const char *p = source->text; (p = strstr(p, name)); p++)
        if (p > source->text && strchr("/\"<", p[-1]) && p[strlen(name)] &&
            strchr("\">", p[strlen(name)]))
            return true;
    return false;
}

static int is_header(const struct dirent *entry)
{
    return tv_ends_with(entry->d_name, ".hpp") || tv_ends_with(entry->d_name, ".h") ||
           tv_ends_with(entry->d_name, ".cuh");
}

tv_headers tv_includers_of(tv_reader *reader, const tv_header *header)
{
    const char *folder = tv_folder_of(reader->cx, header->path);
    const char *name = header->path + strlen(folder);
    tv_headers includers = {0};
    struct dirent **entries = NULL;
    int count = scandir(*folder ? folder : ".", &entries, is_header, alphasort);
    for (int i = 0; i < count; i++) {
        tv_header *other =
            count <= MAX_SIBLINGS ? header_in(reader, folder, entries[i]->d_name) : NULL;
        if (other && other != header && tv_header_source(reader, other) &&
            includes(other->source, name))
            TV_PUSH(reader->cx, &includers, other);
        free(entries[i]);
    }
    free((void *)entries);
    return includers;
}
