/* Cuts the all-branches view into declarations, and files each under every name that it may
 * declare. Macros are not expanded here, so there is no grammar, as names/ has for the active view.
 *
 * A declaration runs to a `;` outside brackets, or to the `}` of a function's body. Its head is
 * what comes before its parameters, initialiser, bases or members, and it declares the last name of
 * its head. One whose name is not found counts as implicit. */
#include "reader/branches/items.h"

/* --- Symbols --- */

tv_symbol *tv_symbol_of(tv_reader *reader, const tv_token *name)
{
    tv_ctx *cx = reader->cx;
    tv_symbol *symbol = tv_map_get(&reader->symbols, name->text, name->length);
    if (symbol || !(symbol = TV_MAKE(cx, tv_symbol, tv_token_text(cx, name))))
        return symbol;
    tv_map_put(cx, &reader->symbols, symbol->text, name->length, symbol);
    for (size_t i = 0; i < reader->options.defines.count; i++) {
        const char *define = reader->options.defines.at[i];
        if (tv_starts_with(define, symbol->text) && strchr("=(", define[name->length]))
            TV_PUSH(cx, &symbol->values, define[name->length] ? define + name->length : "=1");
    }
    return symbol;
}

const tv_item *tv_latest_item(const tv_reader *reader, const tv_token *name)
{
    const tv_symbol *symbol = tv_map_get(&reader->symbols, name->text, name->length);
    return symbol && symbol->items.count ? symbol->items.at[symbol->items.count - 1] : NULL;
}

void tv_file_item_under(tv_reader *reader, const tv_token *name, tv_item *item)
{
    tv_symbol *symbol = name->kind == TV_TOKEN_NAME ? tv_symbol_of(reader, name) : NULL;
    if (!symbol || (symbol->items.count && symbol->items.at[symbol->items.count - 1] == item))
        return;
    for (size_t i = symbol->items.count; item->is_macro && !item->position && i-- > 0;)
        if (symbol->items.at[i]->file == item->file)
            item->position = symbol->items.at[i]->position + 1;
    TV_PUSH(reader->cx, &symbol->items, item);
}

/* --- Declarations --- */

/* What is known of the declaration being cut. */
typedef struct {
    tv_token previous, name, qualifier;
    int angles;
    bool ended, named, is_function, is_enum, is_operator;
    bool is_macro_call; /* of a macro that declares, and so needs no `;` */
    bool has_braces;
} head;

/* For a name that may be only a qualifier. */
static void file_unless_namespace(tv_branch_view *v, const tv_token *name)
{
    const tv_symbol *symbol = tv_map_get(&v->reader->symbols, name->text, name->length);
    if (!symbol || !symbol->is_namespace)
        tv_file_item_under(v->reader, name, v->item);
}

static void end_head(tv_branch_view *v, head *h, char punctuator)
{
    h->ended = true;
    if (h->name.kind != TV_TOKEN_NAME || h->is_operator)
        return;
    h->named = true;
    v->item->is_trait |= tv_token_among(&h->name, "Copy_Traits MMA_Traits");
    tv_file_item_under(v->reader, &h->name, v->item);
    if (punctuator != ';' && h->qualifier.length) /* a member that is defined outside its class */
        file_unless_namespace(v, &h->qualifier);
}

/* Whether a name before `(` is an attribute or a macro, and so not the name of a function. */
static bool is_attribute(const tv_branch_view *v, const tv_token *name)
{
    const tv_item *known = tv_latest_item(v->reader, name);
    return (known && known->is_macro) ||
           tv_token_among(name, "alignas decltype noexcept requires explicit __attribute__ "
                                "__align__ __launch_bounds__ __declspec __cluster_dims__ _Pragma");
}

/* A token of the head, outside round, square and curly brackets. */
static void read_head(tv_branch_view *v, head *h, const tv_token *t)
{
    char c = tv_punctuator(t);
    if (c == '<' || c == '>') {
        h->angles += c == '<' ? 1 : -(h->angles > 0);
    } else if (h->angles && c != ';') {
        return;
    } else if (tv_token_among(t, "struct class union enum")) {
        v->item->is_type = true;
        h->is_enum |= tv_token_is(t, "enum");
    } else if (tv_token_is(t, "operator")) {
        h->is_operator = h->is_function = h->ended = true;
    } else if (t->kind == TV_TOKEN_NAME && !tv_token_among(t, "final const")) {
        h->qualifier = tv_token_is(&h->previous, "::") ? h->name : (tv_token){0};
        h->name = *t;
    } else if (c == '(' && h->name.kind == TV_TOKEN_NAME && !is_attribute(v, &h->name)) {
        tv_cursor ahead = v->cursor;
        tv_token next = tv_cursor_next(&ahead);
        if (tv_token_among(&next, "* &")) { /* T (*name)(...) */
            next = tv_cursor_next(&ahead);
            tv_file_item_under(v->reader, &next, v->item);
        }
        h->is_function = true;
        end_head(v, h, c);
    } else if (tv_token_among(t, "{ = ; : ,") || (c == '[' && !tv_cursor_sees(v->cursor, "["))) {
        end_head(v, h, c);
    }
}

/* A name outside the head: an enumerator, a further declarator, a type that an operator takes, or
 * an argument of a macro. */
static void read_other_name(tv_branch_view *v, const head *h, const tv_token *t)
{
    const tv_item *type = h->is_operator && v->depth == 1 ? tv_latest_item(v->reader, t) : NULL;
    bool listed = (h->is_enum || !v->depth) && tv_token_among(&h->previous, "{ ,");
    if ((type && type->is_type) || h->is_macro_call ||
        (listed && (h->is_enum || tv_cursor_sees(v->cursor, "= [ {"))))
        file_unless_namespace(v, t);
}

/* True if the token is the declaration's last. */
static bool read_token(tv_branch_view *v, head *h, const tv_token *t)
{
    if (!h->ended && !v->depth)
        read_head(v, h, t);
    else if (t->kind == TV_TOKEN_NAME)
        read_other_name(v, h, t);
    h->previous = *t;
    char c = tv_punctuator(t);
    v->depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    h->has_braces |= c == '{';
    if (!c || v->depth > 0)
        return false;
    if (c == '}' && v->item->is_type && !h->is_function) {
        h->ended = false; /* a second head follows, as in `typedef struct {...} name;` */
        h->name = h->qualifier = (tv_token){0};
    }
    return c == ';' || v->depth < 0 || (c == '}' && h->is_function) ||
           (c == ')' && h->is_macro_call);
}

/* A `<` that compares leaves the head open, perhaps over several declarations. */
static void file_under_every_name(tv_branch_view *v)
{
    tv_run all = tv_run_lex_span(v->reader->cx, v->item->at, &v->reader->scratch);
    int depth = 0;
    for (size_t i = 0; i < all.count; i++) {
        depth += tv_token_among(&all.at[i], "( {") - tv_token_among(&all.at[i], ") }");
        if (!depth)
            file_unless_namespace(v, &all.at[i]);
    }
}

static void read_declaration(tv_branch_view *v, tv_token token, uint64_t namespaces)
{
    const tv_item *macro = tv_latest_item(v->reader, &token);
    tv_run start = {(tv_token[]){token, tv_cursor_peek(v->cursor)}, 2};
    bool is_macro = macro && macro->declares;
    bool declares_nothing = tv_token_among(&token, "static_assert ;");
    head h = {.previous.text = "",
              .ended = is_macro || declares_nothing ||
                       (tv_run_is(start, 0, "using") && tv_run_is(start, 1, "namespace")),
              .is_macro_call = is_macro && tv_run_is(start, 1, "(")};
    tv_item *item = TV_MAKE(v->reader->cx, tv_item, v->file, token.at, namespaces, v->condition);
    if (!item)
        return;
    v->item = item;
    while (token.kind != TV_TOKEN_END && !read_token(v, &h, &token) &&
           (!is_macro || h.is_macro_call))
        token = tv_branch_view_next(v);
    item->at.length = v->end - item->at.offset;
    item->is_function = h.is_function && !h.is_operator;
    item->has_open_head = h.angles;
    if (item->has_open_head)
        file_under_every_name(v);
    if (token.kind == TV_TOKEN_END && v->file->declarations.count && !h.has_braces &&
        !tv_may_call_macro(start))
        v->file->trailer = item;
    TV_PUSH(v->reader->cx, &v->file->declarations, item);
    if (!h.named && !declares_nothing)
        TV_PUSH(v->reader->cx, &v->file->implicit, item);
    v->item = NULL;
    v->depth = 0;
}

/* Passes `namespace a::b {` or `extern "C" {`, if `first` starts that, and adds it to `*hash`. */
static bool open_namespace(tv_branch_view *v, tv_token first, uint64_t *hash)
{
    if (!tv_token_among(&first, "namespace inline extern"))
        return false;
    tv_cursor ahead = v->cursor;
    tv_token t = tv_cursor_next(&ahead);
    if (!tv_token_is(&first, "namespace") && !tv_token_is(&t, "namespace") &&
        t.kind != TV_TOKEN_STRING)
        return false;
    while (t.kind == TV_TOKEN_NAME || t.kind == TV_TOKEN_STRING || tv_token_is(&t, "::"))
        t = tv_cursor_next(&ahead);
    if (!tv_token_is(&t, "{"))
        return false;
    for (t = first; !tv_token_is(&t, "{"); t = tv_cursor_next(&v->cursor)) {
        tv_symbol *symbol = tv_symbol_of(v->reader, &t);
        if (symbol)
            symbol->is_namespace = true;
        *hash = tv_hash(*hash, t.text, t.length);
    }
    return true;
}

void tv_read_declarations(tv_branch_view *v)
{
    TV_LIST(uint64_t) open = {0}; /* for each namespace, a hash of its head and those around it */
    for (tv_token t; (t = tv_branch_view_next(v)).kind != TV_TOKEN_END;) {
        uint64_t hash = open.count ? open.at[open.count - 1] : TV_HASH_START;
        if (tv_punctuator(&t) == '}')
            open.count -= open.count > 0;
        else if (open_namespace(v, t, &hash))
            TV_PUSH(v->reader->cx, &open, hash);
        else
            read_declaration(v, t, open.count ? hash : 0);
    }
}
