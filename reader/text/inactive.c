/* Notes what an inactive branch would have defined. tvcheck has none of a device compiler's macros,
 * so where a condition names a macro that nothing has set, the inactive branch may be the one that
 * runs. Its macros, classes and copy(), and those of the files that it includes, may then replace
 * the ones that were read. */
#include "reader/text/preprocess.h"

bool tv_condition_is_undetermined(const tv_unit *unit, tv_run condition)
{
    for (size_t i = 0; i < condition.count; i++) {
        const tv_token *name = &condition.at[i];
        if (tv_may_be_macro(name) &&
            (!tv_unit_macro(unit, name, TV_LATEST) || tv_inactive_macro(unit, (tv_run){name, 1})))
            return true;
    }
    return false;
}

void tv_note_inactive_include(tv_preprocessor *pp, tv_inactive_code code, tv_run operand)
{
    if (tv_run_is_name(operand, 0))
        operand = tv_unit_expand(pp->unit, operand, TV_LATEST, false);
    code.header = tv_find_include(pp->unit->reader, code.header, operand).header;
    if (code.header && code.header->role == TV_USER_HEADER)
        TV_PUSH(pp->expander.cx, &pp->inactive_includes, code);
}

static void note_directive(tv_preprocessor *pp, tv_inactive_code code, tv_directive *d)
{
    tv_ctx *cx = pp->expander.cx;
    if (d->kind == TV_DIRECTIVE_INCLUDE)
        tv_note_inactive_include(pp, code, tv_directive_operand(cx, d));
    tv_run macro = d->kind == TV_DIRECTIVE_DEFINE ? tv_directive_operand(cx, d) : (tv_run){0};
    if (tv_run_is_name(macro, 0))
        tv_map_put(cx, &pp->unit->inactive_macros, macro.at->text, macro.at->length,
                   TV_MAKE(cx, tv_inactive_definition, code.in, *macro.at, tv_run_from(macro, 1)));
}

void tv_scan_inactive(tv_preprocessor *pp, tv_inactive_code code, tv_cursor cursor)
{
    tv_ctx *cx = pp->expander.cx;
    bool in_class = code.owner->kind == TV_DECL_CLASS;
    tv_token keyword = {""}, name = {""};
    for (tv_token t; (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END; keyword = name, name = t) {
        char c = tv_punctuator(&t);
        if (t.kind == TV_TOKEN_DIRECTIVE)
            note_directive(pp, code, tv_cursor_directive(&cursor));
        else if (c == '(' && in_class && tv_token_among(&name, "copy fma"))
            code.owner->inactive_copy = TV_MAKE(cx, tv_inactive_definition, code.in, name);
        else if (((c == '{' || c == ':') && tv_token_among(&keyword, "struct class")) ||
                 (c == '=' && !in_class && tv_token_is(&keyword, "using")) ||
                 (c == '<' && tv_token_is(&keyword, "struct") && tv_token_is(&name, "CallCOPY")))
            tv_map_put(cx, &pp->unit->inactive_types, name.text, name.length,
                       TV_MAKE(cx, tv_inactive_definition, code.in, name));
    }
}

void tv_scan_inactive_includes(tv_preprocessor *pp)
{
    while (pp->inactive_includes.count && !tv_failed(pp->expander.cx)) {
        tv_inactive_code code = pp->inactive_includes.at[--pp->inactive_includes.count];
        const char *path = code.header->real_path;
        if (tv_map_get(&pp->entered, path, strlen(path)))
            continue;
        tv_map_put(pp->expander.cx, &pp->entered, path, strlen(path), code.header);
        tv_directive *directives = tv_header_directives(pp->unit->reader, code.header);
        if (directives)
            tv_scan_inactive(pp, code, tv_cursor_in_file(directives));
    }
}

static const tv_inactive_definition *inactive_among(const tv_unit *unit, tv_run tokens,
                                                    unsigned depth)
{
    tv_ctx *cx = unit->reader->cx;
    const tv_inactive_definition *inactive = NULL;
    for (size_t i = 0; i < tokens.count && !inactive && tv_spend(cx, 1); i++) {
        const tv_token *name = &tokens.at[i];
        tv_macro *macro = name->kind == TV_TOKEN_NAME ? tv_unit_macro(unit, name, TV_LATEST) : NULL;
        if (!macro || macro->busy || depth > TV_MAX_DEPTH)
            continue;
        inactive = tv_map_get(&unit->inactive_macros, name->text, name->length);
        macro->busy = true;
        inactive = inactive ? inactive : inactive_among(unit, macro->body, depth + 1);
        macro->busy = false;
    }
    return inactive;
}

const tv_inactive_definition *tv_inactive_macro(const tv_unit *unit, tv_run tokens)
{
    return unit->inactive_macros.capacity ? inactive_among(unit, tokens, 0) : NULL;
}

const tv_inactive_definition *tv_inactive_type(const tv_unit *unit, const char *name)
{
    return tv_map_get(&unit->inactive_types, name, strlen(name));
}

const char *tv_describe_inactive(tv_unit *unit, const tv_inactive_definition *inactive)
{
    const char *suggestion = tv_suggest_defines(unit, inactive->in, inactive->in.branch);
    return tv_format(unit->reader->cx, "%.*s has a definition at %s:%zu, %s",
                     (int)inactive->name.length, inactive->name.text,
                     inactive->name.at.source->name, tv_span_line(inactive->name.at),
                     suggestion ? suggestion : "which is switched off");
}
