/* What a branch that is off would have defined. tvcheck has none of a device compiler's macros, so
 * where a condition names a macro that nothing has set, the branch left out may be the very one
 * that runs. Its macros, classes and copy(), and those of the files that it includes, are *rivals*
 * of those that were read. */
#include "reader/text/preprocess.h"

bool tv_condition_is_open(const tv_unit *unit, tv_run directive)
{
    for (size_t i = 1; i < directive.count; i++) {
        const tv_token *name = &directive.at[i];
        if (name->kind == TV_TOKEN_NAME && !tv_token_among(name, "defined true false not and or") &&
            (!tv_unit_macro(unit, name, TV_LATEST) || tv_rival_macro(unit, (tv_run){name, 1})))
            return true;
    }
    return false;
}

static tv_rival *rival_in(tv_ctx *cx, tv_rival_branch branch, const tv_token *name)
{
    return TV_MAKE(cx, tv_rival, *name, branch.requirements, branch.order);
}

void tv_note_rival_include(tv_preprocessor *pp, tv_rival_branch branch, tv_run operand)
{
    if (tv_run_is_name(operand, 0))
        operand = tv_unit_expand(pp->unit, operand, TV_LATEST, false);
    const char *name = tv_include_name(pp->expander.cx, operand);
    const tv_header *from = tv_run_is(operand, 0, "<") ? NULL : branch.header;
    branch.header = name ? tv_header_included(pp->unit->reader, from, name) : NULL;
    if (branch.header && branch.header->role == TV_USER_HEADER)
        TV_PUSH(pp->expander.cx, &pp->rival_includes, branch);
}

void tv_note_rival_directive(tv_preprocessor *pp, tv_rival_branch branch, tv_run directive)
{
    tv_ctx *cx = pp->expander.cx;
    if (tv_run_is(directive, 0, "include"))
        tv_note_rival_include(pp, branch, tv_run_from(directive, 1));
    if (!tv_run_is(directive, 0, "define") || !tv_run_is_name(directive, 1))
        return;
    tv_rival *rival = rival_in(cx, branch, &directive.at[1]);
    if (!rival)
        return;
    rival->body = tv_run_keep(cx, tv_run_from(directive, 2));
    tv_map_put(cx, &pp->unit->rival_macros, rival->name.text, rival->name.length, rival);
}

void tv_note_rival_token(tv_preprocessor *pp, tv_rival_branch branch, tv_token last[3],
                         tv_token next)
{
    tv_ctx *cx = pp->expander.cx;
    last[0] = last[1], last[1] = last[2], last[2] = next;
    const tv_token *name = &last[1];
    bool in_class = branch.owner->kind == TV_DECL_CLASS;
    char mark = tv_mark_of(&next);
    if (mark == '(' && in_class && tv_token_is(name, "copy"))
        branch.owner->rival_copy = rival_in(cx, branch, name);
    else if (((mark == '{' || mark == ':') && tv_token_among(last, "struct class")) ||
             (mark == '=' && !in_class && tv_token_is(last, "using")) ||
             (mark == '<' && tv_token_is(last, "struct") && tv_token_is(name, "CallCOPY")))
        tv_map_put(cx, &pp->unit->rival_types, name->text, name->length,
                   rival_in(cx, branch, name));
}

static void read_rival_file(tv_preprocessor *pp, tv_rival_branch branch)
{
    tv_lexer lexer = {tv_header_source(pp->unit->reader, branch.header), TV_CXX, 0};
    tv_token last[3] = {{""}, {""}, {""}};
    if (!lexer.source)
        return;
    for (tv_token token = tv_lex(&lexer); token.kind != TV_TOKEN_END;) {
        tv_note_rival_token(pp, branch, last, token);
        if (tv_starts_directive(&token)) {
            token = tv_lex_line(pp->expander.cx, &lexer, &pp->line);
            tv_note_rival_directive(pp, branch, tv_run_of(&pp->line));
        } else {
            token = tv_lex(&lexer);
        }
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
        read_rival_file(pp, branch);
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
    const char *enabling = tv_enabling(unit, rival->requirements, rival->order);
    return tv_format(unit->reader->cx, "%.*s has a definition at %s:%zu, %s",
                     (int)rival->name.length, rival->name.text, rival->name.at.source->name,
                     tv_span_line(rival->name.at), enabling ? enabling : "which is switched off");
}
