/* What a branch that is off would have defined. tvcheck has none of a device compiler's macros, so
 * where a condition names a macro that nothing has set, the branch left out may be the very one
 * that runs. Its macros, classes and copy(), and those of the files that it includes, are *rivals*
 * of those that were read. */
#include "reader/text/preprocess.h"

bool tv_condition_is_undetermined(const tv_unit *unit, tv_run condition)
{
    for (size_t i = 0; i < condition.count; i++) {
        const tv_token *name = &condition.at[i];
        if (tv_may_be_macro(name) &&
            (!tv_unit_macro(unit, name, TV_LATEST) || tv_rival_macro(unit, (tv_run){name, 1})))
            return true;
    }
    return false;
}

static tv_rival *rival_in(tv_ctx *cx, tv_rival_branch branch, const tv_token *name, tv_run body)
{
    return TV_MAKE(cx, tv_rival, *name, branch.branch, branch.order, body);
}

void tv_note_rival_include(tv_preprocessor *pp, tv_rival_branch branch, tv_run operand)
{
    if (tv_run_is_name(operand, 0))
        operand = tv_unit_expand(pp->unit, operand, TV_LATEST, false);
    branch.header = tv_find_include(pp->unit->reader, branch.header, operand).header;
    if (branch.header && branch.header->role == TV_USER_HEADER)
        TV_PUSH(pp->expander.cx, &pp->rival_includes, branch);
}

static void note_directive(tv_preprocessor *pp, tv_rival_branch branch, tv_directive *d)
{
    tv_ctx *cx = pp->expander.cx;
    if (d->kind == TV_DIRECTIVE_INCLUDE)
        tv_note_rival_include(pp, branch, tv_directive_operand(cx, d));
    tv_run macro = d->kind == TV_DIRECTIVE_DEFINE ? tv_directive_operand(cx, d) : (tv_run){0};
    if (tv_run_is_name(macro, 0))
        tv_map_put(cx, &pp->unit->rival_macros, macro.at->text, macro.at->length,
                   rival_in(cx, branch, macro.at, tv_run_from(macro, 1)));
}

void tv_note_rivals(tv_preprocessor *pp, tv_rival_branch branch, tv_cursor cursor)
{
    tv_ctx *cx = pp->expander.cx;
    bool in_class = branch.owner->kind == TV_DECL_CLASS;
    tv_token keyword = {""}, name = {""};
    for (tv_token t; (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END; keyword = name, name = t) {
        char c = tv_mark_of(&t);
        if (t.kind == TV_TOKEN_DIRECTIVE)
            note_directive(pp, branch, tv_cursor_directive(&cursor));
        else if (c == '(' && in_class && tv_token_is(&name, "copy"))
            branch.owner->rival_copy = rival_in(cx, branch, &name, (tv_run){0});
        else if (((c == '{' || c == ':') && tv_token_among(&keyword, "struct class")) ||
                 (c == '=' && !in_class && tv_token_is(&keyword, "using")) ||
                 (c == '<' && tv_token_is(&keyword, "struct") && tv_token_is(&name, "CallCOPY")))
            tv_map_put(cx, &pp->unit->rival_types, name.text, name.length,
                       rival_in(cx, branch, &name, (tv_run){0}));
    }
}

void tv_read_rival_includes(tv_preprocessor *pp)
{
    while (pp->rival_includes.count && !tv_failed(pp->expander.cx)) {
        tv_rival_branch branch = pp->rival_includes.at[--pp->rival_includes.count];
        const char *path = branch.header->real_path;
        if (tv_map_get(&pp->entered, path, strlen(path)))
            continue;
        tv_map_put(pp->expander.cx, &pp->entered, path, strlen(path), branch.header);
        tv_directive *directives = tv_header_directives(pp->unit->reader, branch.header);
        if (directives)
            tv_note_rivals(pp, branch, tv_cursor_in_file(directives));
    }
}

static const tv_rival *rival_among(const tv_unit *unit, tv_run tokens, unsigned depth)
{
    tv_ctx *cx = unit->reader->cx;
    const tv_rival *rival = NULL;
    for (size_t i = 0; i < tokens.count && !rival && tv_spend(cx, 1); i++) {
        const tv_token *name = &tokens.at[i];
        tv_macro *macro = name->kind == TV_TOKEN_NAME ? tv_unit_macro(unit, name, TV_LATEST) : NULL;
        if (!macro || macro->busy || depth > TV_MAX_DEPTH)
            continue;
        rival = tv_map_get(&unit->rival_macros, name->text, name->length);
        macro->busy = true;
        rival = rival ? rival : rival_among(unit, macro->body, depth + 1);
        macro->busy = false;
    }
    return rival;
}

const tv_rival *tv_rival_macro(const tv_unit *unit, tv_run tokens)
{
    return unit->rival_macros.capacity ? rival_among(unit, tokens, 0) : NULL;
}

const tv_rival *tv_rival_type(const tv_unit *unit, const char *name)
{
    return tv_map_get(&unit->rival_types, name, strlen(name));
}

const char *tv_rival_text(tv_unit *unit, const tv_rival *rival)
{
    const char *enabling = tv_enabling(unit, rival->branch, rival->branch, rival->order);
    return tv_format(unit->reader->cx, "%.*s has a definition at %s:%zu, %s",
                     (int)rival->name.length, rival->name.text, rival->name.at.source->name,
                     tv_span_line(rival->name.at), enabling ? enabling : "which is switched off");
}
