/* Reads every branch of a file: turns its directives into items, and follows its includes. */
#include "reader/branches/items.h"

#define MAX_MACRO_HOPS 8

static tv_item *new_item(tv_branch_view *v, tv_span at, tv_item *condition)
{
    return TV_MAKE(v->reader->cx, tv_item, v->file, at, .condition = condition);
}

/* --- Includes --- */

static tv_file_items *index_file(tv_reader *reader, tv_header *header)
{
    tv_ctx *cx = reader->cx;
    if (header->items || tv_failed(cx))
        return header->items;
    if (!tv_header_directives(reader, header))
        return tv_reraise(cx, header->error);
    tv_file_items *file =
        TV_MAKE(cx, tv_file_items, header, tv_absolute_path(cx, header->path),
                tv_hash(TV_HASH_START, header->source->text, header->source->length),
                reader->indexed_files++);
    if (!file || !tv_enter(cx))
        return NULL;
    header->items = file;
    tv_read_declarations(&(tv_branch_view){reader, file, tv_cursor_in_file(header->directives)});
    tv_leave(cx);
    if (tv_failed(cx))
        tv_reraise(cx, file->error = tv_take_error(cx));
    return file;
}

static tv_file_items *add_edge(tv_reader *reader, tv_include_edge edge, tv_run operand)
{
    edge.found = tv_find_include(reader, edge.from->header, operand);
    edge.to = edge.found.header ? index_file(reader, edge.found.header) : NULL;
    edge.from->has_unknown_include |= !edge.found.name;
    const tv_include_edge *kept = tv_duplicate(reader->cx, &edge, sizeof edge);
    if (kept && edge.found.name)
        TV_PUSH(reader->cx, &edge.from->includes, kept);
    if (kept && edge.to)
        TV_PUSH(reader->cx, &edge.to->included_by, kept);
    return edge.to;
}

/* `#include NAME` includes every file that a definition of NAME spells. Returns the last. */
static tv_file_items *add_macro_edges(tv_reader *reader, tv_include_edge edge, const tv_token *name,
                                      int hops)
{
    tv_ctx *cx = reader->cx;
    const tv_symbol *macro = tv_symbol_of(reader, name);
    tv_file_items *last = NULL;
    if (!macro || hops > MAX_MACRO_HOPS || macro->values.count + macro->items.count == 0) {
        edge.from->has_unknown_include = true;
        return NULL;
    }
    for (size_t i = 0; i < macro->values.count; i++)
        last = add_edge(reader, edge, tv_run_lex(cx, "-D", macro->values.at[i] + 1));
    for (size_t i = 0, count = macro->items.count; i < count && tv_spend(cx, 1); i++) {
        tv_span line = macro->items.at[i]->at;
        tv_run value = tv_run_from(tv_run_lex_span(cx, line, &(tv_tokens){0}), 3);
        if (tv_run_is_name(value, 0))
            last = add_macro_edges(reader, edge, value.at, hops + 1);
        else if (tv_run_is(value, 0, "(") && strstr(tv_span_text(cx, line), "cuda/std/"))
            continue; /* it picks one of the toolkit's headers, as CUTLASS's macro does */
        else if (value.count)
            last = add_edge(reader, edge, value);
    }
    return last;
}

static tv_file_items *include(tv_branch_view *v, tv_directive *d, tv_run operand,
                              tv_item *condition)
{
    tv_include_edge edge = {.from = v->file,
                            .condition = condition,
                            .directive = d,
                            .offset = tv_run_span(operand).offset};
    if (!tv_run_is_name(operand, 0))
        return add_edge(v->reader, edge, operand);

    /* Which file it is depends on the macro, as if that were a condition. */
    edge.condition = new_item(v, tv_run_span(operand), condition);
    edge.through_macro = true;
    return add_macro_edges(v->reader, edge, operand.at, 0);
}

/* Puts `*condition` under one more, which stands for the whole of `file`. */
static void depend_on_file(tv_branch_view *v, tv_item **condition, tv_span at, tv_file_items *file)
{
    tv_item *item = file ? new_item(v, at, *condition) : NULL;
    if (item) {
        item->inserted = file;
        *condition = item;
    }
}

/* --- Other directives --- */

static void define(tv_branch_view *v, tv_span line, tv_run operand)
{
    tv_item *macro = operand.count ? new_item(v, line, v->condition) : NULL;
    if (!macro)
        return;
    macro->is_macro = true;
    for (size_t i = 1; i < operand.count; i++) {
        const tv_token *t = &operand.at[i];
        const tv_item *used = t->kind == TV_TOKEN_NAME ? tv_latest_item(v->reader, t) : NULL;
        macro->pastes |= tv_token_is(t, "##") || (used && used->pastes);
        macro->declares |= tv_token_among(t, "; {") || (used && used->declares);
    }
    tv_file_item_under(v->reader, operand.at, macro);
}

static void pragma(tv_branch_view *v, tv_span line, tv_run operand)
{
    tv_token name = tv_pushed_macro_name(operand);
    if (name.length)
        define(v, line, (tv_run){&name, 1});
    tv_item *pack = tv_run_is(operand, 0, "pack") ? new_item(v, line, v->condition) : NULL;
    if (pack)
        TV_PUSH(v->reader->cx, &v->file->implicit, pack);
}

/* An #ifndef before all else, whose next line defines that name, is no condition on the code. */
static bool is_include_guard(const tv_branch_view *v, tv_directive *d, tv_run tokens)
{
    if (d->parent || v->file->declarations.count || !tv_run_is(tokens, 0, "ifndef") ||
        tv_cursor_peek(v->cursor).kind != TV_TOKEN_DIRECTIVE || d[1].kind != TV_DIRECTIVE_DEFINE)
        return false;
    return tv_run_equal(tv_run_from(tokens, 1),
                        tv_run_part(tv_directive_operand(v->reader->cx, d + 1), 0, 1));
}

/* A branch stands under the branches before it in its group. */
static void open_branch(tv_branch_view *v, tv_directive *d)
{
    tv_run tokens = tv_run_from(tv_run_lex_span(v->reader->cx, d->at, &v->reader->scratch), 1);
    if (d->kind == TV_DIRECTIVE_IF)
        TV_PUSH(v->reader->cx, &v->groups, (tv_state_at_if){v->condition, v->depth});
    else
        v->depth = v->groups.at[v->groups.count - 1].depth;
    if (!is_include_guard(v, d, tokens))
        v->condition = new_item(v, d->at, v->condition);

    /* Whether a file exists counts as much as what it says. */
    tv_run test =
        tv_run_has(tokens, "__has_include") ? tv_directive_operand(v->reader->cx, d) : (tv_run){0};
    for (size_t i = 0; i < test.count; i++)
        if (tv_run_is(test, i, "__has_include") && tv_run_is(test, i + 1, "("))
            depend_on_file(v, &v->condition, tv_run_span(test),
                           include(v, d, tv_run_from(test, i + 2), NULL));
}

static void note_directive(tv_branch_view *v, tv_directive *d)
{
    tv_ctx *cx = v->reader->cx;
    if (tv_opens_branch(d)) {
        open_branch(v, d);
    } else if (d->kind == TV_DIRECTIVE_ENDIF) {
        v->condition = v->groups.at[--v->groups.count].condition;
    } else if (d->kind == TV_DIRECTIVE_DEFINE || d->kind == TV_DIRECTIVE_UNDEF) {
        define(v, d->at, tv_run_from(tv_run_lex_span(cx, d->at, &v->reader->scratch), 2));
    } else if (d->kind == TV_DIRECTIVE_PRAGMA) {
        pragma(v, d->at, tv_directive_operand(cx, d));
    } else if (d->kind == TV_DIRECTIVE_INCLUDE || d->kind == TV_DIRECTIVE_INCLUDE_NEXT) {
        tv_file_items *file = include(v, d, tv_directive_operand(cx, d), v->condition);
        v->file->has_unknown_include |= d->kind == TV_DIRECTIVE_INCLUDE_NEXT;
        if (v->item && file) {
            file->is_inserted = true;
            depend_on_file(v, &v->item->condition, d->at, file);
        }
    }
}

tv_token tv_branch_view_next(tv_branch_view *v)
{
    while (!tv_failed(v->reader->cx)) {
        tv_token token = tv_cursor_next(&v->cursor);
        if (token.kind == TV_TOKEN_END)
            return token;
        v->end = v->cursor.lexer.offset;
        if (token.kind != TV_TOKEN_DIRECTIVE)
            return token;
        note_directive(v, tv_cursor_directive(&v->cursor));
    }
    return (tv_token){.text = ""};
}

/* --- Indexed files --- */

/* Depth first, as a compiler goes. */
static void add_to_tree(tv_ctx *cx, tv_include_tree *tree, tv_file_items *file,
                        tv_include_route route)
{
    if (!file || tv_tree_has(tree, file) || !tv_enter(cx))
        return;
    if (file->error.message) /* its hash would miss changes */
        tv_reraise(cx, file->error);
    tree->routes[file->number] = route;
    TV_PUSH(cx, &tree->files, file);
    for (size_t i = 0; i < file->includes.count; i++)
        add_to_tree(cx, tree, file->includes.at[i]->to,
                    (tv_include_route){file->includes.at[i], route.depth + 1});
    tv_leave(cx);
}

const tv_include_tree *tv_include_tree_of(tv_reader *reader, const char *path)
{
    tv_ctx *cx = reader->cx;
    tv_header *header = tv_header_at(reader, path);
    if (!header)
        return tv_fail(cx, "%s is not a file that can be read again", path);
    if (header->items && header->items->tree)
        return header->items->tree;
    tv_search_above(reader, header, path);
    tv_reset_steps(cx);
    tv_file_items *file = index_file(reader, header);
    size_t count = reader->indexed_files;
    tv_include_tree *tree = TV_MAKE(cx, tv_include_tree, .route_count = count,
                                    .routes = TV_ARRAY(cx, tv_include_route, count));
    if (!file || !tree)
        return NULL;
    add_to_tree(cx, tree, file, (tv_include_route){NULL, 1});
    return file->tree = tv_failed(cx) ? NULL : tree;
}

tv_file_items *tv_indexed_file(tv_reader *reader, const char *path)
{
    const tv_header *header = tv_header_at(reader, path);
    return header ? header->items : NULL;
}

tv_item *tv_declaration_at(const tv_file_items *file, size_t offset)
{
    size_t low = 0, high = file ? file->declarations.count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        tv_item *item = file->declarations.at[middle];
        if (offset < item->at.offset)
            high = middle;
        else if (offset >= (size_t)item->at.offset + item->at.length)
            low = middle + 1;
        else
            return item;
    }
    return NULL;
}
