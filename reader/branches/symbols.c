/* Files each item under every name that it may declare. Macros are not expanded in this view, so a
 * declaration cannot be parsed as names/declarator.c parses it. It is taken to declare the last
 * name of its head, and one whose name is not found counts as implicit. */
#include "reader/branches/view.h"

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

/* For a name that may be only a qualifier. */
static void file_unless_namespace(tv_branch_view *v, const tv_token *name)
{
    const tv_symbol *symbol = tv_map_get(&v->reader->symbols, name->text, name->length);
    if (!symbol || !symbol->is_namespace)
        tv_file_item_under(v->reader, name, v->item);
}

static void end_head(tv_branch_view *v, char punctuator)
{
    tv_item_head *h = &v->head;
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
static void read_head(tv_branch_view *v, tv_run run, size_t i)
{
    tv_item_head *h = &v->head;
    const tv_token *t = &run.at[i];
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
        h->qualifier = tv_run_is(run, i - 1, "::") ? h->name : (tv_token){0};
        h->name = *t;
    } else if (c == '(' && h->name.kind == TV_TOKEN_NAME && !is_attribute(v, &h->name)) {
        if (i + 2 < run.count && tv_token_among(t + 1, "* &")) /* T (*name)(...) */
            tv_file_item_under(v->reader, t + 2, v->item);
        h->is_function = true;
        end_head(v, c);
    } else if (tv_token_among(t, "{ = ; : ,") || (c == '[' && !tv_run_is(run, i + 1, "["))) {
        end_head(v, c);
    }
}

/* A name outside the head: an enumerator, a further declarator, a type that an operator takes, or
 * an argument of a macro. */
static void read_other_name(tv_branch_view *v, tv_run run, size_t i)
{
    const tv_item_head *h = &v->head;
    const tv_token *t = &run.at[i];
    const tv_item *type = h->is_operator && h->depth == 1 ? tv_latest_item(v->reader, t) : NULL;
    bool listed = i && tv_token_among(t - 1, "{ ,");
    if ((type && type->is_type) || (h->is_enum && listed) || h->is_macro_call ||
        (!h->depth && listed && i + 1 < run.count && tv_token_among(t + 1, "= [ {")))
        file_unless_namespace(v, t);
}

void tv_read_item_names(tv_branch_view *v)
{
    tv_run tokens = tv_run_of(v->tokens);
    for (tv_item_head *h = &v->head; h->read < tokens.count; h->read++) {
        if (!h->ended && !h->depth)
            read_head(v, tokens, h->read);
        else if (tv_run_is_name(tokens, h->read))
            read_other_name(v, tokens, h->read);
        char c = tv_punctuator(&tokens.at[h->read]);
        h->depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (c == '}' && h->depth <= 0 && v->item->is_type && !h->is_function) {
            h->ended = false; /* a second head follows, as in `typedef struct {...} name;` */
            h->name = h->qualifier = (tv_token){0};
        }
    }
}

void tv_start_item(tv_branch_view *v, const tv_token *first)
{
    const tv_item *macro = tv_latest_item(v->reader, first);
    tv_item_head h = {.declares_nothing = tv_token_among(first, "static_assert ;"),
                      .is_macro = macro && macro->declares};
    tv_token second =
        h.is_macro || tv_token_is(first, "using") ? tv_cursor_peek(v->cursor) : *first;
    h.is_macro_call = h.is_macro && tv_punctuator(&second) == '(';
    h.ended = h.declares_nothing || h.is_macro ||
              (tv_token_is(first, "using") && tv_token_is(&second, "namespace"));
    v->head = h;
    v->item = TV_MAKE(v->reader->cx, tv_item, v->file, first->at, *v->namespace_hash, v->condition);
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

void tv_finish_item(tv_branch_view *v, bool terminated)
{
    tv_item *item = v->item;
    tv_read_item_names(v);
    item->at.length = v->end - item->at.offset;
    item->is_function = v->head.is_function && !v->head.is_operator;
    if (v->head.angles)
        file_under_every_name(v);
    tv_run tokens = tv_run_of(v->tokens);
    if (!terminated && v->file->declarations.count && !tv_may_call_macro(tokens) &&
        !tv_run_has(tokens, "; { }"))
        v->file->trailer = item;
    TV_PUSH(v->reader->cx, &v->file->declarations, item);
    if (!v->head.named && !v->head.declares_nothing)
        TV_PUSH(v->reader->cx, &v->file->implicit, item);
}

bool tv_note_namespace(tv_branch_view *v, tv_run head)
{
    if (!tv_token_among(head.at, "namespace inline extern"))
        return false;
    for (size_t i = 0; i < head.count; i++)
        if (head.at[i].kind == TV_TOKEN_PUNCTUATION && !tv_run_is(head, i, "::"))
            return false;
    for (size_t i = 0; i < head.count; i++) {
        tv_symbol *symbol = tv_symbol_of(v->reader, &head.at[i]);
        if (symbol)
            symbol->is_namespace = true;
    }
    return true;
}
