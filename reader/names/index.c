/* Cuts the active view into declarations, gives each to declarator.c, and follows namespaces and
 * classes. Some words can only start a declaration, such as `template <` and `namespace`. At each
 * of those it ends what came before, so that stray text or a lost brace harms only the declaration
 * that it stands in. */
#include "reader/names/decl.h"
#include "reader/text/preprocess.h"
#include "reader/traits/trait_names.h"

typedef struct {
    tv_ctx *cx;
    tv_unit *unit;
    tv_preprocessor pp;
    tv_decl *owner;
    tv_decls outer;      /* one for each open brace */
    tv_tokens tokens;    /* of the declaration so far */
    size_t round, angle; /* the brackets that are open in it */
    const char *error;
    size_t step_budget, rescanned; /* see declarator() */
} indexer;

static tv_token next_token(indexer *x, bool expand)
{
    x->step_budget += expand ? 16 : 0;
    return expand ? tv_expand_next(&x->pp.expander) : tv_expand_raw(&x->pp.expander);
}

static void unread(indexer *x, tv_token token)
{
    tv_expand_unread(&x->pp.expander, (tv_run){&token, 1});
}

static bool comes_next(indexer *x, char punctuator)
{
    tv_token token = next_token(x, true);
    unread(x, token);
    return tv_punctuator(&token) == punctuator;
}

static bool last_is(const indexer *x, const char *words)
{
    return x->tokens.count && tv_token_among(&x->tokens.at[x->tokens.count - 1], words);
}

static void warn(indexer *x, tv_span at, const char *message)
{
    if (at.source == x->unit->header->source)
        TV_PUSH(x->cx, &x->unit->warnings, (tv_diagnostic){TV_OK, at, message});
}

/* Each call scans the declaration so far. Each token read adds to the budget for that, so that time
 * stays linear. */
static tv_declarator declarator(indexer *x)
{
    x->rescanned += x->tokens.count;
    if (x->rescanned > x->step_budget + TV_MAX_STEPS)
        tv_raise(x->cx, TV_LIMIT, tv_run_span(tv_run_of(&x->tokens)),
                 "this declaration takes more than the limit of %u steps", TV_MAX_STEPS);
    tv_declarator d = tv_declarator_of(x->unit, x->owner, tv_run_of(&x->tokens));
    d.error = x->error;
    return d;
}

static void reset_declaration(indexer *x)
{
    x->tokens.count = x->round = x->angle = 0;
    x->error = NULL;
    x->unit->choice = NULL;
}

/* --- Scopes --- */

static void enter(indexer *x, tv_decl *owner, tv_span at)
{
    size_t depth = 0;
    for (const tv_decl *d = owner; d; d = d->owner)
        depth++;
    if (depth > TV_MAX_DEPTH || x->outer.count >= TV_MAX_DEPTH)
        tv_raise(x->cx, TV_LIMIT, at, "namespaces and classes nest deeper than the limit of %d",
                 TV_MAX_DEPTH);
    TV_PUSH(x->cx, &x->outer, x->owner);
    x->owner = owner;
}

static void leave(indexer *x, tv_span at)
{
    if (x->owner->kind == TV_DECL_CLASS)
        x->owner->whole = tv_span_join(x->owner->whole, at);
    if (x->outer.count)
        x->owner = x->outer.at[--x->outer.count];
    else
        warn(x, at, "this brace closes nothing");
}

/* Called at what cannot stand in a class. Any class that is still open lacks its closing brace. */
static void close_open_classes(indexer *x, const char *error)
{
    while (x->owner->kind == TV_DECL_CLASS && x->outer.count) {
        x->owner->error = error;
        leave(x, x->owner->at);
    }
}

static void enter_namespace(indexer *x, tv_run head, tv_span at)
{
    close_open_classes(x, "its closing brace is missing");
    tv_decl *ns = x->owner;
    for (size_t i = 1; i < head.count && i < (size_t)4 * TV_MAX_DEPTH; i = tv_run_skip(head, i)) {
        if (!tv_run_is_name(head, i) || !tv_token_among(&head.at[i - 1], "namespace :: inline ]") ||
            tv_token_among(&head.at[i], "namespace inline"))
            continue;
        const char *name = tv_token_text(x->cx, &head.at[i]);
        if (tv_run_is(head, i - 1, "inline") || tv_run_is(head, i - 2, "inline"))
            tv_declare(x->unit, (tv_decl){TV_DECL_USING, name, ns, .target = ns});
        else
            ns = tv_open_namespace(x->unit, ns, name);
    }
    enter(x, ns, at);
}

/* --- Braces that are not scopes --- */

/* Whether `token`, inside a function or an initialiser, shows that its brace was never closed. */
static bool starts_template_head(indexer *x, const tv_token *token)
{
    return token->length == 8 && tv_token_is(token, "template") && comes_next(x, '<');
}

/* Reads through the brace that closes `open`, into `kept` if given. Returns the whole span. */
static tv_span read_braces(indexer *x, tv_token open, tv_tokens *kept, bool raw)
{
    tv_token token = open;
    x->pp.in_body = raw;
    for (ptrdiff_t depth = 0; token.kind != TV_TOKEN_END;) {
        char c = tv_punctuator(&token);
        depth += (c == '{') - (c == '}');
        if (kept)
            TV_PUSH(x->cx, kept, token);
        if (c == '}' && depth <= 0)
            break;
        token = next_token(x, !raw);
        if (starts_template_head(x, &token)) {
            unread(x, token);
            break;
        }
    }
    x->pp.in_body = false;
    if (tv_punctuator(&token) != '}')
        warn(x, open.at, "this brace is never closed");
    return tv_span_join(open.at, token.at);
}

static void read_function(indexer *x, const tv_declarator *d, tv_token open)
{
    tv_decl *function = tv_declare_function(d);
    bool from_macro = tv_is_from_macro(&open) || x->pp.expander.pending.count;
    tv_tokens kept = {0};
    tv_directive *directives = tv_preprocess_upcoming(&x->pp);
    tv_span body = read_braces(x, open, from_macro && function ? &kept : NULL, !from_macro);
    if (function) {
        function->defined = true;
        function->body = body;
        function->directives = directives;
        function->value = tv_run_of(&kept);
    }
}

static void read_enum(indexer *x, tv_run head, tv_token open)
{
    size_t name = tv_run_find(head, "enum") + 1;
    bool scoped = tv_run_is(head, name, "class") || tv_run_is(head, name, "struct");
    name += scoped;
    tv_decl *type = tv_declare(
        x->unit, (tv_decl){TV_DECL_ENUM,
                           tv_run_is_name(head, name) ? tv_token_text(x->cx, &head.at[name]) : "",
                           x->owner, .at = open.at, .error = x->error, .defined = true});
    tv_tokens body = {0};
    read_braces(x, open, &body, false);
    tv_runs pieces = tv_run_split(x->cx, tv_run_inside(tv_run_of(&body), 0), ",");
    const tv_decl *last = NULL;
    for (size_t i = 0; type && i < pieces.count && tv_run_is_name(pieces.at[i], 0); i++) {
        tv_run piece = pieces.at[i], value = tv_run_from(piece, tv_run_find(piece, "=") + 1);
        tv_decl *item =
            tv_declare(x->unit, (tv_decl){TV_DECL_ENUMERATOR, tv_token_text(x->cx, piece.at),
                                          scoped ? type : x->owner, .at = piece.at->at,
                                          .error = x->error, .value = value});
        if (!item)
            return;
        item->origin = value.count ? item : last ? last->origin : NULL;
        item->step = value.count || !last ? 0 : last->step + 1;
        tv_declare_in(x->unit, type, item);
        TV_PUSH(x->cx, &type->items, item);
        last = item;
    }
}

/* Whether a brace here is part of an expression, so that the declaration goes on after it. */
static bool opens_initialiser(indexer *x, tv_run rest)
{
    if (tv_run_is(rest, 0, "using") || (x->angle && comes_next(x, '}')))
        return true;
    if (tv_run_has(rest, "operator"))
        return false;
    if (x->round || tv_run_find(rest, "=") < rest.count)
        return true;
    return tv_run_has(rest, "const constexpr") && tv_run_find(rest, "(") == rest.count &&
           !tv_token_among(rest.at, "struct class");
}

static bool is_trait(const tv_declarator *d)
{
    for (size_t i = 0; i < d->rest.count && !tv_token_among(&d->rest.at[i], ": ("); i++)
        if (tv_trait_template_at(d->rest, i))
            return d->has_head && tv_token_among(d->rest.at, "struct class");
    return false;
}

/* Enters `namespace a::b {` or `extern "C" {`, if that is what the brace opens. */
static bool open_namespace(indexer *x, tv_span at)
{
    tv_run head = tv_run_of(&x->tokens);
    if (tv_run_is(head, 0, "namespace") || tv_run_is(head, 1, "namespace"))
        enter_namespace(x, head, at);
    else if (tv_run_is(head, head.count - 2, "extern") &&
             head.at[head.count - 1].kind == TV_TOKEN_STRING)
        enter(x, x->owner, at);
    else
        return false;
    reset_declaration(x);
    return true;
}

static void open_brace(indexer *x, tv_token open)
{
    if (open_namespace(x, open.at))
        return;
    tv_declarator d = declarator(x);
    if (tv_run_find(d.rest, "enum") < d.rest.count && !last_is(x, ")")) {
        read_enum(x, d.rest, open);
    } else if (opens_initialiser(x, d.rest)) {
        read_braces(x, open, &x->tokens, false);
        return;
    } else {
        if (is_trait(&d))
            close_open_classes(x, "its closing brace is missing");
        d.owner = x->owner;
        tv_decl *class = tv_declare_class(&d, true);
        if (class)
            enter(x, class, open.at);
        else
            read_function(x, &d, open);
    }
    reset_declaration(x);
}

/* --- Declarations --- */

/* A macro that nothing defines, where a declaration should be: it could declare anything. */
static bool is_unknown_macro_call(const indexer *x, tv_run r)
{
    if (!r.count || !tv_token_is_all_caps(r.at) || tv_token_is(r.at, x->owner->name))
        return false;
    return r.count == 1 || (tv_run_is(r, 1, "(") && !strstr(tv_token_text(x->cx, r.at), "ASSERT"));
}

static void finish(indexer *x, bool terminated)
{
    tv_declarator d = declarator(x);
    bool in_class = x->owner->kind == TV_DECL_CLASS, aliases = tv_run_is(d.rest, 0, "using");
    if (is_unknown_macro_call(x, d.rest)) {
        x->owner->incomplete |= in_class;
        if (!in_class && d.rest.at->at.source == x->unit->header->source)
            TV_PUSH(x->cx, &x->unit->unknown_macro_calls, tv_run_keep(x->cx, d.rest));
    } else if (terminated || aliases) {
        d.error = terminated ? d.error : "a semicolon is missing after it";
        if (!tv_declare_simple(&d) && aliases)
            x->owner->incomplete |= in_class;
    }
    reset_declaration(x);
}

/* Whether this word starts a declaration, whatever has come before it. */
static bool starts_declaration(indexer *x, const tv_token *word)
{
    if (!x->tokens.count || !tv_token_among(word, "template namespace using typedef static_assert "
                                                  "struct enum static constexpr inline"))
        return false;
    if (tv_token_is(word, "template"))
        return comes_next(x, '<') && !(x->angle && last_is(x, "< ,")) &&
               !(tv_token_is(x->tokens.at, "template") && !declarator(x).rest.count && !x->angle);
    if (tv_token_is(word, "namespace"))
        return !last_is(x, "using inline");
    tv_declarator d = declarator(x);
    if (tv_token_among(word, "using typedef static_assert"))
        return d.rest.count > 0;
    /* The others may follow specifiers, but not a macro's call or a line of stray text. */
    return !d.has_head && (is_unknown_macro_call(x, d.rest)
                               ? last_is(x, ")") && tv_token_is(word, "struct")
                               : word->starts_line && !x->round && !tv_run_is_name(d.rest, 0));
}

static void take_name(indexer *x, tv_token name)
{
    if (starts_declaration(x, &name))
        finish(x, false);
    bool first = !x->tokens.count || last_is(x, ">");
    if (first && !x->angle && !x->round && tv_token_is_all_caps(&name) && comes_next(x, '(') &&
        !tv_token_is(&name, x->owner->name) && !declarator(x).rest.count &&
        !strstr(tv_token_text(x->cx, &name), "_ASSERT") && tv_import_macros(&x->pp, &name))
        unread(x, name);
    else
        TV_PUSH(x->cx, &x->tokens, name);
}

static void take(indexer *x, tv_token token)
{
    char c = tv_punctuator(&token);
    if (c == ':' && x->tokens.count == 1 && last_is(x, "public private protected")) {
        reset_declaration(x);
        return;
    }
    if (c == '(' || c == ')')
        x->round = c == '(' ? x->round + 1 : x->round - (x->round > 0);
    else if (c == '<' && !x->round && !last_is(x, "operator"))
        x->angle++;
    else if (c == '>' && !x->round)
        x->angle -= x->angle > 0;
    TV_PUSH(x->cx, &x->tokens, token);
}

/* Returns the token that ends the file. */
static tv_token cut_declarations(indexer *x)
{
    tv_token token;
    while ((token = next_token(x, true)).kind != TV_TOKEN_END) {
        char c = tv_punctuator(&token);
        if (x->tokens.count > TV_MAX_DECLARATION)
            tv_raise(x->cx, TV_LIMIT, token.at,
                     "this declaration is longer than the limit of %d tokens", TV_MAX_DECLARATION);
        if (!x->error)
            x->error = token.kind == TV_TOKEN_ERROR ? token.text : tv_condition_error(&x->pp);
        if (c == '{') {
            open_brace(x, token);
        } else if (c == ';' || c == '}') {
            finish(x, c == ';');
            if (c == '}')
                leave(x, token.at);
        } else if (token.kind == TV_TOKEN_NAME) {
            take_name(x, token);
        } else {
            take(x, token);
        }
    }
    return token;
}

void tv_index(tv_unit *unit)
{
    indexer x = {unit->reader->cx, unit, .owner = unit->reader->global};
    tv_preprocess_start(&x.pp, unit, &x.owner);
    tv_token end = cut_declarations(&x);
    bool cut_off = x.outer.count || tv_run_is(tv_run_of(&x.tokens), 0, "template");
    finish(&x, false);
    if (cut_off && !tv_failed(x.cx))
        warn(&x, end.at, "the file ends early, or a closing brace is missing");
    close_open_classes(&x, "the file ends inside it");
    tv_expand_end(&x.pp.expander);
}
