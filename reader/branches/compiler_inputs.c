/* Hands the user's headers to a compiler as the reader saw them: decoded, cleaned of a web page's
 * text, and without the declarations that are known not to compile. Lines keep their numbers. */
#include "reader/branches/items.h"

#define NO_BREAK_SPACE "\u00A0" /* web pages indent with it, and the lexer takes it for a space */

/* --- Exclusions --- */

static const char *exclusion_of(const tv_exclusions *e, const tv_item *item)
{
    return tv_map_get(&e->reasons, (const char *)&item->at, sizeof item->at);
}

static bool exclude(tv_exclusions *e, const tv_item *item, const char *reason)
{
    if (!item || exclusion_of(e, item))
        return false;
    tv_map_put(e->reader->cx, &e->reasons, (const char *)&item->at, sizeof item->at,
               (void *)reason);
    return true;
}

bool tv_exclude_line(tv_exclusions *e, const char *path, size_t line, const char *reason)
{
    const tv_file_items *file = tv_indexed_file(e->reader, path);
    const tv_source *source = file ? file->header->source : NULL;
    if (!source || line < 1 || line > source->line_count)
        return false;
    size_t end = line < source->line_count ? source->line_starts[line] : source->length;
    bool any = false;
    for (size_t offset = source->line_starts[line - 1]; offset < end; offset++)
        any |= exclude(e, tv_declaration_at(file, offset), reason);
    return any;
}

void tv_exclude_traits(tv_exclusions *e, const tv_op_source *op, const char *reason)
{
    tv_items all = op->dependencies->tree->files.at[0]->declarations;
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i]->is_trait)
            exclude(e, all.at[i], reason);
}

const char *tv_excluded_dependency(const tv_exclusions *e, const tv_op_source *op, bool *own)
{
    for (size_t i = 0; i < op->dependencies->items.count; i++) {
        tv_dependency used = op->dependencies->items.at[i];
        const char *reason = exclusion_of(e, used.item);
        *own = used.distance == 0;
        if (reason)
            return reason;
    }
    return NULL;
}

const char *tv_file_display_name(tv_reader *reader, const char *path)
{
    const tv_file_items *file = tv_indexed_file(reader, path);
    return file ? file->header->source->name : path;
}

/* --- Replacements --- */

typedef struct {
    tv_ctx *cx;
    const tv_exclusions *exclusions;
    const char *folder;
    TV_LIST(const tv_file_items *) files;
    struct {
        bool included;
        const char *replacement; /* its path, if the file is replaced */
    } * by_number;
    tv_compiler_inputs inputs;
} collector;

static bool is_hidden(const collector *c, const tv_item *item)
{
    return exclusion_of(c->exclusions, item) ||
           (item == item->file->trailer && !item->file->is_inserted);
}

/* A no-break space in a comment or a string does no harm. */
static bool has_no_break_space_in_code(const tv_source *source)
{
    tv_lexer lexer = {source, TV_CXX, 0};
    if (!strstr(source->text, NO_BREAK_SPACE))
        return false;
    for (tv_token t; (t = tv_lex(&lexer)).kind != TV_TOKEN_END;) {
        size_t start = t.at.offset;
        while (start && source->text[start - 1] == ' ')
            start--;
        if (start >= 2 && tv_starts_with(source->text + start - 2, NO_BREAK_SPACE))
            return true;
    }
    return false;
}

static bool differs_from_disk(const collector *c, const tv_file_items *file)
{
    for (size_t i = 0; i < file->declarations.count; i++)
        if (is_hidden(c, file->declarations.at[i]))
            return true;
    const tv_source *source = file->header->source;
    return file->header->cleaned || source->converted || has_no_break_space_in_code(source);
}

static void replace(collector *c, const tv_file_items *file)
{
    if (!c->by_number[file->number].included || c->by_number[file->number].replacement ||
        !tv_enter(c->cx))
        return;
    c->by_number[file->number].replacement =
        c->folder ? tv_format(c->cx, "%s/tvcheck-%zu.h", c->folder, file->number) : file->path;
    for (size_t i = 0; i < file->included_by.count; i++)
        replace(c, file->included_by.at[i]->from);
    tv_leave(c->cx);
}

static const char *path_of(const collector *c, const tv_file_items *file)
{
    const char *replacement = c->by_number[file->number].replacement;
    return replacement ? replacement : file->path;
}

/* The file's text with spaces in place of its hidden declarations, but for their directives. */
static const char *visible_text(const collector *c, const tv_file_items *file)
{
    const tv_source *source = file->header->source;
    char *text = tv_duplicate(c->cx, source->text, source->length + 1);
    for (size_t i = 0; text && i < file->declarations.count; i++) {
        const tv_item *item = file->declarations.at[i];
        if (is_hidden(c, item))
            tv_blank(text + item->at.offset, item->at.length);
    }
    for (const tv_directive *d = file->header->directives;
         text && d->kind != TV_DIRECTIVE_END_OF_FILE; d++)
        memcpy(text + d->at.offset, source->text + d->at.offset, d->at.length);
    for (char *p = text; p && (p = strstr(p, NO_BREAK_SPACE));)
        tv_blank(p, strlen(NO_BREAK_SPACE));
    return text;
}

static bool is_rewritten(const tv_include_edge *edge)
{
    return !edge->through_macro && edge->directive->kind == TV_DIRECTIVE_INCLUDE;
}

/* A replacement does not lie beside the files that it includes, so it names them by their paths. */
static void add_replacement(collector *c, const tv_file_items *file)
{
    const char *text = visible_text(c, file);
    tv_text out = {.cx = c->cx};
    size_t done = 0;
    if (c->folder && !strpbrk(file->path, "\"\\\n"))
        tv_printf(&out, "#line 1 \"%s\"\n", file->path);
    for (size_t i = 0; text && i < file->includes.count; i++) {
        const tv_include_edge *edge = file->includes.at[i];
        tv_span line = edge->directive->at;
        if (!edge->to || !is_rewritten(edge))
            continue;
        tv_put_bytes(&out, text + done, line.offset - done);
        tv_printf(&out, "#include \"%s\"", path_of(c, edge->to));
        for (done = line.offset; done < line.offset + line.length; done++)
            tv_put(&out, text[done] == '\n' ? "\n" : "");
    }
    tv_put(&out, text ? text + done : "");
    TV_PUSH(c->cx, &c->inputs.replacements, path_of(c, file));
    TV_PUSH(c->cx, &c->inputs.replacements, tv_string(&out));
}

static void add_include(collector *c, const tv_include_edge *edge)
{
    tv_compiler_inputs *inputs = &c->inputs;
    const char *name = edge->found.name;
    if (edge->found.implied)
        tv_add_string_once(c->cx, &inputs->include_dirs, edge->found.implied);
    if (!edge->to && tv_is_standard_header(name, false))
        tv_add_string_once(c->cx, &inputs->standard_headers, name);
    if (!edge->to || is_rewritten(edge) || !c->by_number[edge->from->number].replacement)
        return;

    /* A name that a macro gives, or that __has_include tests, must still lead to its file. */
    if (c->folder)
        tv_add_string_once(c->cx, &inputs->include_dirs, tv_folder_of(c->cx, edge->from->path));
    if (c->by_number[edge->to->number].replacement && !(c->folder && strchr(name, '/'))) {
        TV_PUSH(c->cx, &inputs->replacements,
                c->folder ? tv_format(c->cx, "%s/%s", c->folder, name) : name);
        TV_PUSH(c->cx, &inputs->replacements,
                tv_format(c->cx, "#include \"%s\"\n", path_of(c, edge->to)));
    }
}

tv_compiler_inputs tv_compiler_inputs_of(const tv_exclusions *exclusions, tv_strings headers,
                                         const char *folder)
{
    tv_reader *reader = exclusions->reader;
    collector c = {reader->cx, exclusions, folder, .inputs.hash = TV_HASH_START};
    for (size_t i = 0; i < headers.count; i++)
        tv_include_tree_of(reader, headers.at[i]);
    c.by_number = tv_alloc(c.cx, reader->indexed_files, sizeof *c.by_number);
    for (size_t i = 0; i < headers.count && !tv_failed(c.cx); i++) {
        const tv_include_tree *tree = tv_include_tree_of(reader, headers.at[i]);
        for (size_t k = 0; tree && k < tree->files.count; k++) {
            if (!c.by_number[tree->files.at[k]->number].included)
                TV_PUSH(c.cx, &c.files, tree->files.at[k]);
            c.by_number[tree->files.at[k]->number].included = true;
        }
    }
    for (size_t i = 0; i < c.files.count; i++)
        if (differs_from_disk(&c, c.files.at[i]))
            replace(&c, c.files.at[i]);

    bool complete = true;
    for (size_t i = 0; i < c.files.count; i++) {
        const tv_file_items *file = c.files.at[i];
        c.inputs.hash = tv_hash(c.inputs.hash, file->path, strlen(file->path) + 1);
        c.inputs.hash = tv_hash(c.inputs.hash, &file->hash, sizeof file->hash);
        complete &= !file->has_unknown_include;
        if (c.by_number[file->number].replacement)
            add_replacement(&c, file);
        for (size_t k = 0; k < file->includes.count; k++)
            add_include(&c, file->includes.at[k]);
    }
    for (size_t i = 0; i < headers.count && !tv_failed(c.cx); i++)
        tv_add_string_once(c.cx, &c.inputs.headers,
                           path_of(&c, tv_indexed_file(reader, headers.at[i])));
    c.inputs.hash = complete ? c.inputs.hash : 0;
    return c.inputs;
}
