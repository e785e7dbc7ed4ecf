/* The files of the index, and how an #include finds one. */
#include "verify/probe/sources.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MAX_MACRO_HOPS 8

tv_span_lexer tv_lexer_of_span(tv_span span)
{
    return (tv_span_lexer){{span.source, TV_CXX, span.offset}, span.offset + span.length};
}

tv_token tv_lex_span(tv_span_lexer *lexer)
{
    tv_token token = lexer->lexer.source ? tv_lex(&lexer->lexer) : (tv_token){0};
    return token.kind != TV_TOKEN_END && token.at.offset < lexer->end ? token
                                                                      : (tv_token){.text = ""};
}

tv_name *tv_sources_name(tv_sources *sources, const tv_token *token)
{
    tv_ctx *cx = sources->cx;
    tv_name *name = tv_map_get(&sources->names, token->text, token->length);
    if (name)
        return name;
    name = TV_MAKE(cx, tv_name, .text = tv_token_text(cx, token));
    if (name)
        tv_map_put(cx, &sources->names, name->text, token->length, name);
    return name;
}

tv_sources *tv_sources_new(tv_ctx *cx, tv_strings include_dirs, tv_strings defines)
{
    tv_sources *sources = TV_MAKE(cx, tv_sources, .cx = cx, .include_dirs = include_dirs);
    for (size_t i = 0; sources && i < defines.count; i++) {
        const char *define = defines.at[i];
        size_t length = strcspn(define, "=(");
        tv_name *name = tv_sources_name(sources, &(tv_token){define, .length = (uint32_t)length});
        if (name)
            TV_PUSH(cx, &name->values, define[length] ? define + length : "=1");
    }
    return sources;
}

tv_file *tv_sources_file(const tv_sources *sources, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? tv_map_get(&sources->by_path, real, strlen(real)) : NULL;
}

/* Absolute, but a link stays a link: a compiler seeks a file's includes beside the link. */
static const char *anchored(tv_ctx *cx, const char *path)
{
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!realpath(tv_format(cx, "%.*s.", (int)(name - path), path), folder))
        return tv_format(cx, "%s", path);
    return tv_format(cx, "%s/%s", folder[1] ? folder : "", name);
}

/* NULL, with no error, if there is no such file. */
static tv_file *load(tv_sources *sources, const char *path)
{
    tv_ctx *cx = sources->cx;
    char real[PATH_MAX];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !realpath(path, real))
        return NULL;
    tv_file *file = tv_map_get(&sources->by_path, real, strlen(real));
    if (file)
        return file;
    const tv_source *source = tv_source_read(cx, tv_format(cx, "%s", path));
    if (!source)
        return NULL;
    file = TV_MAKE(cx, tv_file, .path = anchored(cx, path), .source = source,
                   .hash = tv_hash(TV_HASH_START, source->text, source->length),
                   .number = sources->files.count);
    if (!file || !tv_enter(cx))
        return NULL;
    tv_map_put(cx, &sources->by_path, tv_format(cx, "%s", real), strlen(real), file);
    TV_PUSH(cx, &sources->files, file);
    tv_index_declarations(sources, file);
    tv_leave(cx);
    return file;
}

static tv_file *load_from(tv_sources *sources, const char *folder, size_t length, const char *name)
{
    if (name[0] == '/')
        return load(sources, name);
    return load(sources, tv_format(sources->cx, "%.*s/%s", (int)length, folder, name));
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

static void resolve(tv_sources *sources, tv_include *include)
{
    const char *from = include->from->path, *name = include->spelling;
    const tv_strings *given = &sources->include_dirs, *implied = &sources->implied_dirs;
    if (include->quoted)
        include->to = load_from(sources, from, folder_length(from), name);
    for (size_t i = 0; !include->to && i < given->count; i++)
        include->to = load_from(sources, given->at[i], strlen(given->at[i]), name);
    for (size_t i = 0; !include->to && i < implied->count; i++) {
        include->to = load_from(sources, implied->at[i], strlen(implied->at[i]), name);
        include->implied = include->to ? implied->at[i] : NULL;
    }
}

/* `text` starts at the opening quote or bracket. */
static tv_file *include_spelled(tv_sources *sources, tv_include site, const char *text)
{
    tv_ctx *cx = sources->cx;
    site.quoted = text[0] == '"';
    site.spelling = tv_substring(cx, text + 1, strcspn(text + 1, site.quoted ? "\"\n" : ">\n"));
    resolve(sources, &site);
    const tv_include *include = tv_duplicate(cx, &site, sizeof site);
    if (!include)
        return NULL;
    TV_PUSH(cx, &site.from->includes, include);
    if (site.to)
        TV_PUSH(cx, &site.to->included_by, include);
    return site.to;
}

/* `#include NAME`: every file that a definition of NAME spells. */
static tv_file *include_computed(tv_sources *sources, tv_include site, const tv_token *macro,
                                 int hops)
{
    const tv_name *name = tv_sources_name(sources, macro);
    tv_file *last = NULL;
    if (!name || hops > MAX_MACRO_HOPS || name->values.count + name->chunks.count == 0) {
        site.from->opaque = true;
        return NULL;
    }
    for (size_t i = 0; i < name->values.count; i++) {
        const char *value = name->values.at[i];
        if (value[0] == '=' && (value[1] == '"' || value[1] == '<'))
            last = include_spelled(sources, site, value + 1);
        else
            site.from->opaque = true;
    }
    for (size_t i = 0, count = name->chunks.count; i < count; i++) {
        tv_span_lexer lexer = tv_lexer_of_span(name->chunks.at[i]->at);
        tv_token token = {0};
        for (int words = 0; words < 4; words++) /* #, define, the name, and then its value */
            token = tv_lex_span(&lexer);
        if (token.kind == TV_TOKEN_STRING || tv_token_is(&token, "<"))
            last = include_spelled(sources, site, token.text);
        else if (token.kind == TV_TOKEN_NAME)
            last = include_computed(sources, site, &token, hops + 1);
        else if (token.kind != TV_TOKEN_END &&
                 !strstr(tv_span_text(sources->cx, name->chunks.at[i]->at), "cuda/std/"))
            site.from->opaque = true; /* unless it picks one of the toolkit's, as CUTLASS does */
    }
    return last;
}

tv_file *tv_sources_include(tv_sources *sources, tv_file *from, tv_span operand,
                            tv_chunk *condition)
{
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    tv_token first = tv_lex_span(&lexer);
    tv_include site = {.from = from, .condition = condition, .offset = operand.offset};
    if (first.kind != TV_TOKEN_NAME)
        return first.kind == TV_TOKEN_END ? NULL : include_spelled(sources, site, first.text);

    /* Which file it is depends on the macro, as if that were a condition. */
    site.condition =
        TV_MAKE(sources->cx, tv_chunk, .file = from, .at = operand, .condition = condition);
    return include_computed(sources, site, &first, 0);
}

/* Depth first, as a compiler goes. */
static void see(tv_ctx *cx, tv_root *header, tv_file *file, tv_route route)
{
    if (!file || tv_root_sees(header, file) || !tv_enter(cx))
        return;
    header->routes[file->number] = route;
    TV_PUSH(cx, &header->visible, file);
    for (size_t i = 0; i < file->includes.count; i++)
        see(cx, header, file->includes.at[i]->to,
            (tv_route){file->includes.at[i], route.depth + 1});
    tv_leave(cx);
}

const tv_root *tv_sources_root(tv_sources *sources, const char *path)
{
    tv_ctx *cx = sources->cx;
    const char *whole = anchored(cx, path);
    sources->implied_dirs = (tv_strings){0};
    for (size_t length = strlen(whole); length > 0; length--)
        if (whole[length - 1] == '/')
            TV_PUSH(cx, &sources->implied_dirs, tv_substring(cx, whole, length));
    tv_root *header = TV_MAKE(cx, tv_root, .file = load(sources, path));
    if (!header || !header->file)
        return tv_fail(cx, "%s is not a file that can be read again", path);
    header->known = sources->files.count;
    header->routes = TV_ARRAY(cx, tv_route, header->known);
    if (header->routes)
        see(cx, header, header->file, (tv_route){NULL, 1});
    return tv_failed(cx) ? NULL : header;
}

bool tv_comes_before(const tv_root *header, const tv_chunk *a, const tv_chunk *b)
{
    const tv_file *files[] = {a->file, b->file};
    uint32_t offsets[] = {a->at.offset, b->at.offset};
    while (files[0] != files[1]) { /* the deeper gives way to the #include that brought it */
        const tv_route *routes[] = {&header->routes[files[0]->number],
                                    &header->routes[files[1]->number]};
        bool deeper = routes[1]->depth > routes[0]->depth;
        files[deeper] = routes[deeper]->by->from;
        offsets[deeper] = routes[deeper]->by->offset;
    }
    return offsets[0] < offsets[1];
}

tv_chunk *tv_declaration_at(const tv_file *file, size_t offset)
{
    size_t low = 0, high = file ? file->declarations.count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        tv_chunk *chunk = file->declarations.at[middle];
        if (offset < chunk->at.offset)
            high = middle;
        else if (offset >= (size_t)chunk->at.offset + chunk->at.length)
            low = middle + 1;
        else
            return chunk;
    }
    return NULL;
}
