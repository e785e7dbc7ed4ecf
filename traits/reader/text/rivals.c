/* What a branch that is off would have defined. tvcheck has none of a device compiler's macros, so
 * where a condition names a macro that nothing has set, the branch left out may be the very one
 * that runs. Its macros, classes and copy() are *rivals* of those that were read. */
#include "traits/reader/text/preprocess.h"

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

static tv_rival *rival_at(const tv_preprocessor *pp, const tv_token *name)
{
    tv_ctx *cx = pp->expander.cx;
    return TV_MAKE(cx, tv_rival, *name, pp->groups.at[pp->groups.count - 1].requirements,
                   pp->unit->order + 1);
}

void tv_note_rival_macro(tv_preprocessor *pp, tv_run directive)
{
    if (!tv_run_is(directive, 0, "define") || !tv_run_is_name(directive, 1))
        return;
    tv_rival *rival = rival_at(pp, &directive.at[1]);
    if (!rival)
        return;
    rival->body = tv_run_keep(pp->expander.cx, tv_run_from(directive, 2));
    tv_map_put(pp->expander.cx, &pp->unit->rival_macros, rival->name.text, rival->name.length,
               rival);
}

void tv_note_rival(tv_preprocessor *pp, const tv_token last[3])
{
    tv_decl *owner = *pp->owner;
    char mark = tv_mark_of(&last[2]);
    if (mark == '(' && owner->kind == TV_DECL_CLASS && tv_token_is(&last[1], "copy"))
        owner->rival_copy = rival_at(pp, &last[1]);
    else if (((mark == '{' || mark == ':') && tv_token_among(last, "struct class")) ||
             (mark == '=' && owner->kind != TV_DECL_CLASS && tv_token_is(last, "using")))
        tv_map_put(pp->expander.cx, &pp->unit->rival_types, last[1].text, last[1].length,
                   rival_at(pp, &last[1]));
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
    return unit->rival_macros.room ? rival_among(unit, tokens, 0) : NULL;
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
