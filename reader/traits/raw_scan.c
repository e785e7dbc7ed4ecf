/* A second look at the raw text of a file, for the traits that the index did not reach: those in
 * skipped branches, those in malformed code, and those that an unknown macro may make. */
#include "reader/traits/instances.h"
#include "reader/traits/trait_names.h"

#define MAX_HEAD 1024 /* tokens between `struct` and `{` */
#define MAX_BODY 4096 /* tokens after that, which are searched for waivers */

/* The index of the template's name, if the tokens that follow a `struct` specialize a trait. */
static size_t specialized_at(tv_run head)
{
    size_t i = 0;
    while (i < head.count && !tv_run_is(head, i + 1, "<") &&
           !tv_token_among(&head.at[i], ": , > ="))
        i++;
    return tv_trait_template_at(head, i) ? i : head.count;
}

typedef struct {
    tv_ctx *cx;
    tv_unit *unit;
    tv_cursor cursor;
    tv_tokens line;
    tv_directive *branch;   /* the innermost one around the cursor */
    const char *suggestion; /* of the current branch, if `suggestion_known` */
    bool suggestion_known;
    size_t skipped;
    tv_map indexed;                  /* offsets of the traits that the index has */
    tv_map trait_macros;             /* macros that make traits, from any branch of this file */
    const tv_decl *trait;            /* the last indexed trait that was passed */
    const tv_skipped_branch *varied; /* the last branch that gave it another member */
    tv_span head; /* the last `template` that was passed, unless a `;` has followed it */
    tv_traits missed;
} raw_scan;

static const tv_skipped_branch *skipped_branch_at(raw_scan *w, uint32_t offset)
{
    const tv_skipped_branch *skipped_branches = w->unit->skipped_branches.at;
    while (w->skipped < w->unit->skipped_branches.count &&
           skipped_branches[w->skipped].branch->next->at.offset <= offset)
        w->skipped++;
    bool inside = w->skipped < w->unit->skipped_branches.count &&
                  skipped_branches[w->skipped].branch->at.offset < offset;
    return inside ? &skipped_branches[w->skipped] : NULL;
}

static const char *suggestion(raw_scan *w, const tv_skipped_branch *skipped)
{
    if (!w->suggestion_known)
        w->suggestion = tv_suggest_defines(w->unit, *skipped, w->branch);
    w->suggestion_known = true;
    return w->suggestion;
}

/* From the head of the trait at `at` to the end of its last line, or to its closing brace if the
 * cursor is inside it. */
static tv_span extent_of(const raw_scan *w, tv_span at)
{
    if (w->trait && at.offset < w->trait->whole.offset + w->trait->whole.length)
        return w->trait->whole;
    tv_span whole = w->head.source ? tv_span_join(w->head, at) : at;
    tv_cursor cursor = w->cursor;
    bool inside = cursor.lexer.offset && at.source->text[cursor.lexer.offset - 1] == '{';
    for (size_t depth = inside, n = 0; depth && n < MAX_BODY; n++) {
        tv_token t = tv_cursor_next(&cursor);
        if (t.kind == TV_TOKEN_END)
            break;
        depth = depth + (tv_punctuator(&t) == '{') - (tv_punctuator(&t) == '}');
        whole = depth ? whole : tv_span_join(whole, t.at);
    }
    return whole;
}

static void add(raw_scan *w, tv_trait_kind kind, tv_span at, tv_run arguments, tv_trait_state state,
                const char *reason)
{
    TV_PUSH(w->cx, &w->missed,
            TV_MAKE(w->cx, tv_trait, kind, tv_trait_name(w->cx, arguments), .at = at,
                    .state = state, .reason = reason,
                    .waivers = tv_waivers_of(w->cx, extent_of(w, at))));
}

static void report(raw_scan *w, tv_trait_kind kind, tv_span at, tv_run arguments,
                   const char *if_active)
{
    const tv_skipped_branch *skipped = skipped_branch_at(w, at.offset);
    const char *reason = skipped ? suggestion(w, skipped) : if_active;
    if (reason)
        add(w, kind, at, arguments,
            skipped && !skipped->error ? TV_TRAIT_SKIPPED : TV_TRAIT_UNREADABLE,
            skipped && skipped->error ? skipped->error : reason);
}

/* Reads on into `line`, and returns the token that stops it. */
static tv_token read_until(raw_scan *w, const char *punctuators)
{
    w->line.count = 0;
    for (;;) {
        tv_token token = tv_cursor_next(&w->cursor);
        char c = tv_punctuator(&token);
        bool empty_braces = c == '{' && token.text[1] == '}';
        if (token.kind == TV_TOKEN_END || token.kind == TV_TOKEN_DIRECTIVE ||
            (c && strchr(punctuators, c) && !empty_braces) || w->line.count == MAX_HEAD ||
            tv_token_among(&token, "struct class template"))
            return token;
        TV_PUSH(w->cx, &w->line, token);
    }
}

static tv_token after_struct(raw_scan *w, tv_token keyword)
{
    const tv_decl *known =
        tv_map_get(&w->indexed, (const char *)&keyword.at.offset, sizeof keyword.at.offset);
    if (known) {
        w->trait = known;
        return tv_cursor_next(&w->cursor);
    }
    tv_token end = read_until(w, "{;");
    tv_run head = tv_run_of(&w->line);
    size_t name = specialized_at(head);
    if (name == head.count)
        return end;
    size_t close = tv_run_skip(head, name + 1);
    if (tv_punctuator(&end) == ';' && close == head.count && !tv_run_has(head, "using"))
        return end; /* only a declaration */
    bool closed = tv_run_is(head, close - 1, ">");
    report(w, tv_trait_template_at(head, name)->kind,
           tv_span_join(keyword.at, head.at[close - 1].at),
           tv_run_part(head, name + 2, close - closed),
           end.kind == TV_TOKEN_END
               ? "the file ends inside it"
               : "it is not a well-formed specialization, or stands in code that is not");
    return end;
}

/* The kind of trait that a macro's body defines, or NULL. */
static const tv_trait_template_row *trait_made_by(raw_scan *w, tv_run body, unsigned depth)
{
    const tv_trait_template_row *row = NULL;
    for (size_t i = 0; i < body.count && !row && tv_spend(w->cx, 1); i++) {
        const tv_token *token = &body.at[i];
        tv_run rest = tv_run_from(body, i + 1);
        size_t name = tv_token_among(token, "struct class") ? specialized_at(rest) : rest.count;
        if (name < rest.count)
            return tv_trait_template_at(rest, name);
        const tv_macro *inner = depth < 4 ? tv_unit_macro(w->unit, token, TV_LATEST) : NULL;
        row = tv_map_get(&w->trait_macros, token->text, token->length);
        row = !row && inner ? trait_made_by(w, inner->body, depth + 1) : row;
    }
    return row;
}

/* A branch inside a trait that would give it another member makes a second trait of it. */
static void report_variant(raw_scan *w, const tv_skipped_branch *skipped, tv_token name)
{
    const tv_decl *trait = w->trait;
    if (!trait || skipped == w->varied ||
        name.at.offset >= trait->whole.offset + trait->whole.length)
        return;
    const tv_decl *member = tv_declared(w->unit, trait, tv_token_text(w->cx, &name));
    if (member &&
        (member->kind == TV_DECL_ALIAS || member->kind == TV_DECL_ENUMERATOR ||
         (member->kind == TV_DECL_CONSTANT && member->defined)) &&
        tv_cursor_sees(w->cursor, "=")) {
        w->varied = skipped;
        report(w, tv_trait_kind_of(trait), name.at, trait->pattern, NULL);
    }
}

/* A macro that makes traits: one that is called in a skipped branch, or that is defined in one. */
static tv_token after_name(raw_scan *w, tv_token name)
{
    const tv_skipped_branch *skipped = w->branch ? skipped_branch_at(w, name.at.offset) : NULL;
    const tv_inactive_definition *inactive =
        skipped ? NULL : tv_map_get(&w->unit->inactive_macros, name.text, name.length);
    const tv_trait_template_row *row = skipped    ? trait_made_by(w, (tv_run){&name, 1}, 0)
                                       : inactive ? trait_made_by(w, inactive->body, 0)
                                                  : NULL;
    if (!row && skipped)
        report_variant(w, skipped, name);
    if (!row)
        return tv_cursor_next(&w->cursor);
    bool called = tv_cursor_sees(w->cursor, "(");
    tv_token end = called ? read_until(w, ");") : tv_cursor_next(&w->cursor);
    tv_run arguments = called ? tv_run_from(tv_run_of(&w->line), 1) : (tv_run){&name, 1};
    if (inactive)
        add(w, row->kind, name.at, arguments, TV_TRAIT_SKIPPED,
            tv_describe_inactive(w->unit, inactive));
    else
        report(w, row->kind, name.at, arguments, NULL);
    return end;
}

static tv_token after_directive(raw_scan *w, tv_directive *d)
{
    tv_directive *branch = tv_opens_branch(d) ? d : d->parent;
    w->suggestion_known &= branch == w->branch;
    w->branch = branch;
    tv_run macro = d->kind == TV_DIRECTIVE_DEFINE ? tv_directive_operand(w->cx, d) : (tv_run){0};
    if (macro.count > 1)
        tv_map_put(w->cx, &w->trait_macros, macro.at->text, macro.at->length,
                   (void *)trait_made_by(w, tv_run_from(macro, 1), 0));
    return tv_cursor_next(&w->cursor);
}

static void report_unknown_macro(raw_scan *w, tv_run call)
{
    const char *name = tv_token_text(w->cx, call.at);
    const char *reason =
        tv_format(w->cx, "the macro %s is not defined in this file or its includes", name);
    if (tv_map_get(&w->unit->inactive_macros, name, strlen(name)))
        return;
    if (strstr(name, "TRAIT") && call.count > 3)
        add(w, strstr(name, "MMA") ? TV_MMA_TRAIT : TV_COPY_TRAIT, call.at->at,
            tv_run_inside(call, 1), TV_TRAIT_UNREADABLE, reason);
    else if (call.count > 1 && w->unit->missing.count && w->unit->traits.count)
        tv_warn(w->cx, call.at->at, "%s, so any trait that it makes is not checked", reason);
}

tv_traits tv_missed_traits(tv_unit *unit)
{
    const tv_source *source = unit->header->source;
    raw_scan w = {unit->reader->cx, unit, tv_cursor_in_file(unit->header->directives)};
    for (size_t i = 0; i < unit->traits.count; i++) {
        tv_decl *decl = unit->traits.at[i];
        if (decl->at.source == source)
            tv_map_put(w.cx, &w.indexed, (const char *)&decl->at.offset, sizeof decl->at.offset,
                       decl);
    }
    tv_token token = tv_cursor_next(&w.cursor);
    while (token.kind != TV_TOKEN_END && !tv_failed(w.cx)) {
        if (tv_token_is(&token, "template") || tv_punctuator(&token) == ';')
            w.head = token.kind == TV_TOKEN_NAME ? token.at : TV_NOWHERE;
        if (token.kind == TV_TOKEN_DIRECTIVE)
            token = after_directive(&w, tv_cursor_directive(&w.cursor));
        else if (tv_token_is(&token, "struct") || tv_token_is(&token, "class"))
            token = after_struct(&w, token);
        else if (token.kind == TV_TOKEN_NAME)
            token = after_name(&w, token);
        else if (token.kind == TV_TOKEN_OTHER && tv_starts_with(token.text, "/*"))
            token = (tv_token){tv_fail_at(w.cx, token.at, "this comment is never closed")};
        else if (token.kind == TV_TOKEN_OTHER && tv_starts_with(token.text, "\033["))
            token = (tv_token){tv_fail_at(
                w.cx, token.at, "this is a terminal's colour code; save the file without colours")};
        else
            token = tv_cursor_next(&w.cursor);
    }
    w.trait = NULL;
    w.head = TV_NOWHERE;
    for (size_t i = 0; i < unit->unknown_macro_calls.count; i++)
        report_unknown_macro(&w, unit->unknown_macro_calls.at[i]);
    return w.missed;
}
