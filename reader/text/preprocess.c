/* The macro expander pulls tokens from here, and each directive on the way is executed. */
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

static void warn(tv_preprocessor *pp, tv_span at, const char *message)
{
    if (pp->files.count == 1)
        TV_PUSH(ctx_of(pp), &pp->unit->warnings, (tv_diagnostic){TV_OK, at, message});
}

const char *tv_condition_error(const tv_preprocessor *pp)
{
    return pp->groups.count ? innermost(pp)->error : NULL;
}

tv_directive *tv_preprocess_upcoming(const tv_preprocessor *pp)
{
    return current(pp)->cursor.upcoming;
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

static bool is_selected(tv_preprocessor *pp, tv_directive *branch)
{
    tv_if_group *group = innermost(pp);
    tv_ctx *cx = ctx_of(pp);
    if (group->in_body)
        return !branch->never;
    tv_run tokens = tv_directive_tokens(cx, branch);
    group->undetermined |= tv_condition_is_undetermined(pp->unit, tv_run_from(tokens, 1));
    group->choice = group->choice ? group->choice : tv_device_choice_in(pp->unit, branch);
    bool holds = tv_condition_holds(pp->unit, branch, NULL, TV_LATEST);
    if (holds && group->choice && tv_has_alternative(branch))
        group->of_code = group->choice;
    if (tv_can_recover(cx)) {
        tv_diagnostic error = tv_take_error(cx);
        group->error = tv_format(cx, "the #%s at %s:%zu cannot be evaluated: %s%s",
                                 tv_token_text(cx, tokens.at), branch->at.source->name,
                                 tv_span_line(branch->at), error.message,
                                 tv_missing_includes_hint(pp->unit, error));
    }
    return holds;
}

static void note_inactive_imports(tv_preprocessor *pp, tv_directive *branch)
{
    tv_unit *unit = pp->unit;
    for (tv_directive *d = branch + 1; d < branch->next; d++) {
        if (d->kind != TV_DIRECTIVE_INCLUDE)
            continue;
        tv_run operand = tv_directive_operand(ctx_of(pp), d);
        tv_header *header = tv_find_include(unit->reader, unit->header, operand).header;
        if (header && header->role == TV_ATOM_HEADER)
            TV_PUSH(ctx_of(pp), &unit->inactive_imports, header);
    }
}

static void note_skipped(tv_preprocessor *pp, tv_directive *branch)
{
    const tv_if_group *group = innermost(pp);
    tv_skipped_branch skipped = {branch, pp->unit->order + 1, group->error};
    if (pp->unit->header->role == TV_ATOM_HEADER)
        note_inactive_imports(pp, branch);
    if (group->undetermined && !branch->never)
        tv_scan_inactive(pp, (tv_inactive_code){skipped, *pp->owner, current(pp)->header},
                         tv_cursor_in_branch(branch));
    if (group->choice && !branch->never)
        tv_note_device_branch(pp->unit, branch, group->choice);
    if (pp->files.count == 1)
        TV_PUSH(ctx_of(pp), &pp->unit->skipped_branches, skipped);
}

/* From an #if, #else or #endif, goes on to the branch that is taken, or else past the #endif. */
static void conditional(tv_preprocessor *pp, tv_directive *d)
{
    bool taken = d->kind != TV_DIRECTIVE_IF; /* the branch that ends here */
    if (!taken)
        TV_PUSH(ctx_of(pp), &pp->groups,
                (tv_if_group){d, .in_body = pp->in_body, .error = tv_condition_error(pp),
                              .of_code = pp->groups.count ? innermost(pp)->of_code : NULL});
    for (; tv_opens_branch(d) && !tv_failed(ctx_of(pp)) && (taken || !is_selected(pp, d));
         d = d->next)
        note_skipped(pp, d);
    pp->groups.count -= d->kind == TV_DIRECTIVE_ENDIF;
    tv_cursor_jump(&current(pp)->cursor, d);
}

/* --- Files --- */

static void limit_nesting(tv_ctx *cx, const tv_directive *d)
{
    for (size_t depth = 0; d->kind != TV_DIRECTIVE_END_OF_FILE; d++) {
        depth = depth + (d->kind == TV_DIRECTIVE_IF) - (d->kind == TV_DIRECTIVE_ENDIF);
        if (depth > TV_MAX_DEPTH)
            tv_raise(cx, TV_LIMIT, d->at, "#ifs nest deeper than the limit of %d", TV_MAX_DEPTH);
    }
}

static void open_file(tv_preprocessor *pp, tv_header *header, tv_span at)
{
    tv_ctx *cx = ctx_of(pp);
    pp->bytes += header->source->length + 1024; /* empty files cost something too */
    if (pp->bytes > TV_MAX_INCLUDED_BYTES)
        tv_raise(cx, TV_LIMIT, at, "the includes come to more than the limit of %zu MiB",
                 TV_MAX_INCLUDED_BYTES >> 20);
    if (pp->files.count > TV_MAX_INCLUDE_DEPTH)
        tv_raise(cx, TV_LIMIT, at, "includes nest deeper than the limit of %d",
                 TV_MAX_INCLUDE_DEPTH);
    tv_directive *directives = tv_header_directives(pp->unit->reader, header);
    if (!directives)
        return;
    limit_nesting(cx, directives);
    tv_map_put(cx, &pp->entered, header->real_path, strlen(header->real_path), header);
    TV_PUSH(cx, &pp->files,
            (tv_open_file){header, tv_cursor_in_file(directives), pp->groups.count});
}

/* Whether one #ifndef spans the whole file, and its macro is defined. */
static bool is_guarded(const tv_preprocessor *pp, tv_directive *first)
{
    tv_cursor cursor = tv_cursor_in_file(first);
    if (tv_cursor_next(&cursor).kind != TV_TOKEN_DIRECTIVE || first->kind != TV_DIRECTIVE_IF)
        return false;
    tv_run tokens = tv_directive_tokens(ctx_of(pp), first);
    tv_cursor_jump(&cursor, first->next);
    return tv_run_is(tokens, 0, "ifndef") && tv_run_is_name(tokens, 1) &&
           tv_cursor_next(&cursor).kind == TV_TOKEN_END &&
           tv_unit_macro(pp->unit, &tokens.at[1], TV_LATEST);
}

/* A file that is being read is not entered again, so cycles end even with no guards. */
static bool is_already_included(const tv_preprocessor *pp, const tv_header *header)
{
    for (size_t i = 0; i < pp->files.count; i++)
        if (pp->files.at[i].header == header)
            return true;
    size_t length = strlen(header->real_path);
    return tv_map_get(&pp->entered, header->real_path, length) &&
           (tv_map_get(&pp->once, header->real_path, length) || is_guarded(pp, header->directives));
}

static void include(tv_preprocessor *pp, tv_run operand)
{
    tv_ctx *cx = ctx_of(pp);
    tv_unit *unit = pp->unit;
    const tv_inactive_definition *inactive = tv_inactive_macro(unit, operand);
    if (inactive)
        tv_note_inactive_include(
            pp, (tv_inactive_code){inactive->in, *pp->owner, current(pp)->header}, inactive->body);
    if (tv_run_is_name(operand, 0))
        operand = tv_unit_expand(unit, operand, TV_LATEST, false);
    tv_include found = tv_find_include(unit->reader, current(pp)->header, operand);
    tv_header *header = found.header;
    if (header && header->role != TV_USER_HEADER)
        TV_PUSH(cx, &unit->imports, header);
    else if (header && is_already_included(pp, header))
        return;
    else if (header && tv_header_source(unit->reader, header))
        open_file(pp, header, tv_run_span(operand));
    else if (header && header->has_conflict)
        tv_reraise(cx, header->error);
    else if (found.name && (found.quoted || strchr(found.name, '/')))
        TV_PUSH(cx, &unit->missing, found.name);
}

/* --- Macros --- */

/* Whether the group opens with `#ifndef name` or `#if !defined(name)`. */
static bool tests_for_absence(tv_ctx *cx, const tv_if_group *group, const tv_token *name)
{
    tv_run tokens = tv_directive_tokens(cx, group->first);
    tokens.count -= tv_run_is(tokens, tokens.count - 1, ")");
    return (tv_run_is(tokens, 0, "ifndef") || tv_run_is(tokens, 1, "!")) &&
           tv_same_token(&tokens.at[tokens.count - 1], name);
}

static void define(tv_preprocessor *pp, tv_run definition, bool undefined)
{
    const tv_if_group *group = innermost(pp);
    if (group && group->in_body)
        return;
    tv_macro *macro = tv_macro_parse(ctx_of(pp), definition);
    if (!macro)
        return;
    macro->undefined = undefined;
    macro->overridable = group && tests_for_absence(ctx_of(pp), group, &macro->name);
    if (group && group->error && !undefined) {
        const char *text = tv_format(ctx_of(pp), "%s depends on a condition, and %s",
                                     tv_token_text(ctx_of(pp), &macro->name), group->error);
        tv_token stop = {text, macro->name.at, (uint32_t)strlen(text), TV_TOKEN_ERROR};
        if (macro->body.count)
            macro->body = tv_run_keep(ctx_of(pp), (tv_run){&stop, 1});
    }
    tv_macro_add(ctx_of(pp), &pp->unit->macros, macro, ++pp->unit->order);
}

bool tv_import_macros(tv_preprocessor *pp, const tv_token *name)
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
static void stack_macro(tv_preprocessor *pp, bool push, tv_token name)
{
    tv_ctx *cx = ctx_of(pp);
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

static void pragma(tv_preprocessor *pp, tv_run operand)
{
    tv_header *header = current(pp)->header;
    tv_token name = tv_pushed_macro_name(operand);
    if (tv_run_is(operand, 0, "once"))
        tv_map_put(ctx_of(pp), &pp->once, header->real_path, strlen(header->real_path), header);
    else if (name.length)
        stack_macro(pp, tv_run_is(operand, 0, "push_macro"), name);
}

static void execute(tv_preprocessor *pp, tv_directive *d)
{
    tv_ctx *cx = ctx_of(pp);
    if (tv_opens_branch(d) || d->kind == TV_DIRECTIVE_ENDIF)
        conditional(pp, d);
    else if (d->kind == TV_DIRECTIVE_UNMATCHED)
        warn(pp, d->at, "this directive has no #if");
    else if (d->kind == TV_DIRECTIVE_DEFINE || d->kind == TV_DIRECTIVE_UNDEF)
        define(pp, tv_directive_operand(cx, d), d->kind == TV_DIRECTIVE_UNDEF);
    else if (d->kind == TV_DIRECTIVE_INCLUDE && !pp->in_body)
        include(pp, tv_directive_operand(cx, d));
    else if (d->kind == TV_DIRECTIVE_PRAGMA)
        pragma(pp, tv_directive_operand(cx, d));
}

static void depend_on(tv_unit *unit, const tv_device_choice *choice)
{
    unit->choice = unit->choice ? unit->choice : choice;
    unit->any_choice = unit->any_choice ? unit->any_choice : choice;
}

static tv_token pull(void *data)
{
    tv_preprocessor *pp = data;
    while (!tv_failed(ctx_of(pp))) {
        tv_open_file *file = current(pp);
        tv_token token = tv_cursor_next(&file->cursor);
        if (token.kind == TV_TOKEN_DIRECTIVE) {
            execute(pp, tv_cursor_directive(&file->cursor));
            continue;
        }
        if (pp->groups.count && innermost(pp)->of_code)
            depend_on(pp->unit, innermost(pp)->of_code);
        if (token.kind != TV_TOKEN_END)
            return token;
        if (pp->groups.count > file->groups)
            warn(pp, innermost(pp)->first->at, "this #if has no #endif");
        pp->groups.count = file->groups;
        if (pp->files.count == 1) {
            tv_scan_inactive_includes(pp);
            return token;
        }
        pp->files.count--;
    }
    return (tv_token){.text = ""};
}

static tv_macro *find(void *data, const tv_token *name)
{
    const tv_preprocessor *pp = data;
    if (pp->unit->device_macros.count)
        depend_on(pp->unit, tv_map_get(&pp->unit->device_macros, name->text, name->length));
    return tv_unit_macro(pp->unit, name, TV_LATEST);
}

void tv_preprocess_start(tv_preprocessor *pp, tv_unit *unit, tv_decl *const *owner)
{
    *pp = (tv_preprocessor){{unit->reader->cx, pp, find, pull}, unit, owner};
    open_file(pp, unit->header, TV_NOWHERE);
}
