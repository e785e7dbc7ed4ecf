/* Directives. The expander pulls tokens from here, and each directive on the way is obeyed. */
#include "reader/text/preprocess.h"

static tv_ctx *ctx_of(const tv_preprocessor *pp)
{
    return pp->expander.cx;
}

static tv_open_file *current(const tv_preprocessor *pp)
{
    return &pp->files.at[pp->files.count - 1];
}

static tv_if_group *innermost(const tv_preprocessor *pp)
{
    return pp->groups.count ? &pp->groups.at[pp->groups.count - 1] : NULL;
}

static tv_token lex(tv_open_file *file)
{
    if (!file->has_ahead)
        return tv_lex(&file->lexer);
    file->has_ahead = false;
    return file->ahead;
}

static tv_run read_directive(tv_preprocessor *pp)
{
    tv_open_file *file = current(pp);
    file->ahead = tv_lex_line(ctx_of(pp), &file->lexer, &pp->line);
    file->has_ahead = true;
    return tv_run_of(&pp->line);
}

static void note_flaw(tv_preprocessor *pp, tv_span at, const char *message)
{
    if (pp->files.count == 1)
        TV_PUSH(ctx_of(pp), &pp->unit->flaws, (tv_diagnostic){TV_OK, at, message});
}

const char *tv_preprocess_doubt(const tv_preprocessor *pp)
{
    return pp->groups.count ? innermost(pp)->doubt : NULL;
}

const char *tv_missing_includes_hint(const tv_unit *unit, tv_diagnostic error)
{
    tv_text out = {.cx = unit->reader->cx};
    for (size_t i = 0; error.code == TV_E_UNKNOWN_NAME && i < unit->missing.count && i < 3; i++)
        tv_printf(&out, "%s%s",
                  i ? ", " : "; includes that were not found (see -I): ", unit->missing.at[i]);
    return tv_string(&out);
}

/* --- Conditionals --- */

static bool wanted(tv_preprocessor *pp, tv_if_group *group, tv_run directive)
{
    tv_ctx *cx = ctx_of(pp);
    if (group->guessed)
        return !tv_condition_is_dead(directive);
    bool holds = tv_condition_holds(pp->unit, directive, NULL, TV_LATEST);
    if (cx->status == TV_INVALID) {
        tv_span at = directive.at->at;
        tv_diagnostic error = tv_take_error(cx);
        group->doubt = tv_format(cx, "the #%s at %s:%zu cannot be evaluated: %s%s",
                                 tv_token_text(cx, directive.at), at.source->name, tv_span_line(at),
                                 error.message, tv_missing_includes_hint(pp->unit, error));
    }
    return holds;
}

static void note_dormant(tv_preprocessor *pp, tv_run directive)
{
    tv_unit *unit = pp->unit;
    if (unit->header->role != TV_ATOM_HEADER || !tv_run_is(directive, 0, "include"))
        return;
    const char *name = tv_include_name(ctx_of(pp), tv_run_from(directive, 1));
    tv_header *header = name ? tv_header_included(unit->reader, unit->header, name) : NULL;
    if (header && header->role == TV_ATOM_HEADER)
        TV_PUSH(ctx_of(pp), &unit->dormant, header);
}

static void limit_nesting(tv_preprocessor *pp, size_t depth, tv_run directive)
{
    if (depth > TV_MAX_DEPTH)
        tv_raise(ctx_of(pp), TV_LIMIT, tv_run_span(directive),
                 "#ifs nest deeper than the limit of %d", TV_MAX_DEPTH);
}

/* Passes over a branch. Returns the directive that ends it, or nothing at the end of the file. */
static tv_run skip_branch(tv_preprocessor *pp, const tv_if_group *group, bool may_be_on)
{
    tv_open_file *file = current(pp);
    tv_gap gap = {file->ahead.at.offset, (uint32_t)file->lexer.source->length, pp->unit->order + 1,
                  group->doubt};
    tv_rival_branch branch = {*pp->owner, group->requirements, gap.order, file->header};
    tv_run end = {0};
    size_t depth = 0;
    tv_token last[3] = {{""}, {""}, {""}};
    for (tv_token token; !end.count && (token = lex(file)).kind != TV_TOKEN_END;) {
        if (may_be_on)
            tv_note_rival_token(pp, branch, last, token);
        if (!tv_starts_directive(&token))
            continue;
        tv_run directive = read_directive(pp);
        tv_conditional kind = tv_conditional_kind(directive);
        if (!depth && (kind == TV_ELSE || kind == TV_ENDIF)) {
            end = directive;
            gap.to = token.at.offset;
        } else {
            depth = depth + (kind == TV_IF) - (kind == TV_ENDIF);
            note_dormant(pp, directive);
            if (may_be_on)
                tv_note_rival_directive(pp, branch, directive);
            limit_nesting(pp, depth, directive);
        }
    }
    if (pp->files.count == 1)
        TV_PUSH(ctx_of(pp), &pp->unit->gaps, gap);
    return end;
}

static void open_group(tv_preprocessor *pp, tv_run directive)
{
    tv_if_group group = {.at = directive.at->at, .guessed = pp->in_body};
    group.doubt = tv_preprocess_doubt(pp);
    if (tv_run_is(directive, 0, "ifndef") || tv_run_is(directive, 1, "!"))
        group.guard =
            directive.at[directive.count - 1 - tv_run_is(directive, directive.count - 1, ")")];
    TV_PUSH(ctx_of(pp), &pp->groups, group);
    limit_nesting(pp, pp->groups.count - current(pp)->groups, directive);
}

/* Moves the group on to the branch that this directive opens. */
static void open_branch(tv_preprocessor *pp, tv_if_group *group, tv_run directive)
{
    enum { MOST = 16 }; /* earlier branches that advice on a -D looks at */
    if (group->guessed)
        return;
    tv_requirements before = group->requirements;
    group->requirements = (tv_requirements){0};
    for (size_t i = 0; i < before.count && i < MOST; i++)
        TV_PUSH(ctx_of(pp), &group->requirements, (tv_requirement){before.at[i].directive, false});
    TV_PUSH(ctx_of(pp), &group->requirements,
            (tv_requirement){tv_run_keep(ctx_of(pp), directive), true});
    group->open |= !group->taken && tv_condition_is_open(pp->unit, directive);
}

static void conditional(tv_preprocessor *pp, tv_run directive)
{
    if (tv_conditional_kind(directive) == TV_IF) {
        open_group(pp, directive);
    } else if (pp->groups.count == current(pp)->groups) {
        note_flaw(pp, directive.at->at, "this directive has no #if");
        return;
    }
    while (directive.count && !tv_failed(ctx_of(pp))) {
        tv_if_group *group = innermost(pp);
        if (tv_conditional_kind(directive) == TV_ENDIF) {
            pp->groups.count--;
            return;
        }
        open_branch(pp, group, directive);
        if (!group->taken && wanted(pp, group, directive)) {
            group->taken = true;
            return;
        }
        directive = skip_branch(pp, group, group->open && !tv_condition_is_dead(directive));
    }
}

/* --- Files --- */

static void open_file(tv_preprocessor *pp, tv_header *header, tv_span at)
{
    pp->bytes += header->source->length + 1024; /* empty files cost something too */
    if (pp->bytes > TV_MAX_INCLUDED_BYTES)
        tv_raise(ctx_of(pp), TV_LIMIT, at, "the includes come to more than the limit of %zu MiB",
                 TV_MAX_INCLUDED_BYTES >> 20);
    if (pp->files.count > TV_MAX_INCLUDE_DEPTH)
        tv_raise(ctx_of(pp), TV_LIMIT, at, "includes nest deeper than the limit of %d",
                 TV_MAX_INCLUDE_DEPTH);
    tv_map_put(ctx_of(pp), &pp->entered, header->real_path, strlen(header->real_path), header);
    TV_PUSH(ctx_of(pp), &pp->files,
            (tv_open_file){header, {header->source, TV_CXX, 0}, .groups = pp->groups.count});
}

/* A file that is being read is not entered again, so cycles end even with no guards. */
static bool is_spent(const tv_preprocessor *pp, const tv_header *header)
{
    for (size_t i = 0; i < pp->files.count; i++)
        if (pp->files.at[i].header == header)
            return true;
    const tv_token *guard = tv_map_get(&pp->once, header->real_path, strlen(header->real_path));
    return guard && (!guard->length || tv_unit_macro(pp->unit, guard, TV_LATEST));
}

/* The current file need not be read again while `guard` is defined; with an empty one, ever. */
static void set_guard(tv_preprocessor *pp, tv_token guard)
{
    const char *path = current(pp)->header->real_path;
    tv_map_put(ctx_of(pp), &pp->once, path, strlen(path),
               tv_duplicate(ctx_of(pp), &guard, sizeof guard));
}

/* At an #endif: whether its #ifndef spans the whole file. */
static bool closes_guard(const tv_preprocessor *pp)
{
    const tv_open_file *file = current(pp);
    if (file->ahead.kind != TV_TOKEN_END || pp->groups.count != file->groups + 1)
        return false;
    tv_lexer lexer = {file->lexer.source, TV_CXX, 0};
    tv_lex(&lexer);
    tv_token first = tv_lex(&lexer);
    return tv_token_is(&first, "ifndef") && first.at.offset == innermost(pp)->at.offset &&
           innermost(pp)->guard.length;
}

static void include(tv_preprocessor *pp, tv_run tokens)
{
    tv_ctx *cx = ctx_of(pp);
    tv_unit *unit = pp->unit;
    const tv_rival *rival = tv_rival_macro(unit, tokens);
    if (rival)
        tv_note_rival_include(
            pp,
            (tv_rival_branch){*pp->owner, rival->requirements, rival->order, current(pp)->header},
            rival->body);
    if (tv_run_is_name(tokens, 0))
        tokens = tv_unit_expand(unit, tokens, TV_LATEST, false);
    const char *name = tv_include_name(cx, tokens);
    if (!name)
        return;
    const tv_header *from = tv_run_is(tokens, 0, "<") ? NULL : current(pp)->header;
    tv_header *header = tv_header_included(unit->reader, from, name);
    if (header && header->role != TV_USER_HEADER)
        TV_PUSH(cx, &unit->imports, header);
    else if (header && is_spent(pp, header))
        return;
    else if (header && tv_header_source(unit->reader, header))
        open_file(pp, header, tv_run_span(tokens));
    else if (from || strchr(name, '/'))
        TV_PUSH(cx, &unit->missing, name);
}

/* --- Macros --- */

static void define(tv_preprocessor *pp, tv_run definition, bool undefined)
{
    const tv_if_group *group = innermost(pp);
    if (group && group->guessed)
        return;
    tv_macro *macro = tv_macro_parse(ctx_of(pp), definition);
    if (!macro)
        return;
    macro->undefined = undefined;
    macro->overridable = group && tv_same_token(&group->guard, &macro->name);
    if (group && group->doubt && !undefined) {
        const char *text = tv_format(ctx_of(pp), "%s depends on a condition, and %s",
                                     tv_token_text(ctx_of(pp), &macro->name), group->doubt);
        tv_token stop = {text, macro->name.at, (uint32_t)strlen(text), TV_TOKEN_DOUBT};
        if (macro->body.count)
            macro->body = tv_run_keep(ctx_of(pp), (tv_run){&stop, 1});
    }
    tv_macro_add(ctx_of(pp), &pp->unit->macros, macro, ++pp->unit->order);
}

bool tv_preprocess_adopt(tv_preprocessor *pp, const tv_token *name)
{
    tv_unit *unit = pp->unit;
    const tv_unit *import = tv_unit_defining(unit, name, true);
    for (size_t i = 0; import && i < import->macros.capacity; i++) {
        const tv_macro *macro = import->macros.slots[i].value;
        if (macro && !macro->undefined && !tv_unit_macro(unit, &macro->name, TV_LATEST))
            tv_macro_add(ctx_of(pp), &unit->macros, tv_duplicate(ctx_of(pp), macro, sizeof *macro),
                         unit->order);
    }
    return import && tv_unit_macro(unit, name, TV_LATEST);
}

/* `#pragma push_macro("name")` and pop_macro. The stack is linked through `earlier`. */
static void stack_macro(tv_preprocessor *pp, bool push, const tv_token *quoted)
{
    tv_ctx *cx = ctx_of(pp);
    if (quoted->kind != TV_TOKEN_STRING || quoted->length < 3)
        return;
    tv_token name = {quoted->text + 1, quoted->at, quoted->length - 2, TV_TOKEN_NAME};
    tv_macro *top = tv_map_get(&pp->pushed, name.text, name.length);
    if (push) {
        const tv_macro *now = tv_unit_macro(pp->unit, &name, TV_LATEST);
        tv_macro saved = now ? *now : (tv_macro){name, .undefined = true};
        saved.earlier = top;
        tv_map_put(cx, &pp->pushed, name.text, name.length, tv_duplicate(cx, &saved, sizeof saved));
    } else if (top) {
        tv_map_put(cx, &pp->pushed, name.text, name.length, top->earlier);
        tv_macro_add(cx, &pp->unit->macros, top, ++pp->unit->order);
    }
}

static void obey(tv_preprocessor *pp, tv_run directive)
{
    tv_run rest = tv_run_from(directive, 1);
    if (tv_conditional_kind(directive) == TV_ENDIF && closes_guard(pp))
        set_guard(pp, innermost(pp)->guard);
    if (tv_conditional_kind(directive))
        conditional(pp, directive);
    else if (tv_run_is(directive, 0, "define") || tv_run_is(directive, 0, "undef"))
        define(pp, rest, tv_run_is(directive, 0, "undef"));
    else if (tv_run_is(directive, 0, "include") && !pp->in_body)
        include(pp, rest);
    else if (tv_run_is(directive, 0, "pragma") && tv_run_is(rest, 0, "once"))
        set_guard(pp, (tv_token){0});
    else if (rest.count == 4 && tv_token_among(rest.at, "push_macro pop_macro"))
        stack_macro(pp, tv_run_is(rest, 0, "push_macro"), &rest.at[2]);
}

static tv_token pull(void *data)
{
    tv_preprocessor *pp = data;
    while (!tv_failed(ctx_of(pp))) {
        tv_open_file *file = current(pp);
        tv_token token = lex(file);
        if (tv_starts_directive(&token)) {
            obey(pp, read_directive(pp));
            continue;
        }
        if (token.kind != TV_TOKEN_END)
            return token;
        if (pp->groups.count > file->groups)
            note_flaw(pp, innermost(pp)->at, "this #if has no #endif");
        pp->groups.count = file->groups;
        if (pp->files.count == 1) {
            tv_read_rival_includes(pp);
            return token;
        }
        pp->files.count--;
    }
    return (tv_token){.text = ""};
}

static tv_macro *find(void *data, const tv_token *name)
{
    const tv_preprocessor *pp = data;
    return tv_unit_macro(pp->unit, name, TV_LATEST);
}

void tv_preprocess_start(tv_preprocessor *pp, tv_unit *unit, tv_decl *const *owner)
{
    *pp = (tv_preprocessor){{unit->reader->cx, pp, find, pull}, unit, owner};
    open_file(pp, unit->header, TV_NOWHERE);
}
