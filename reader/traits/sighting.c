#include "reader/traits/sighting.h"

#define MAX_HEAD 1024 /* tokens between `struct` and `{` */

const tv_trait_template_row tv_trait_templates[] = {
    {"Copy_Traits_", TV_COPY_TRAIT}, /* a port's inner trait, ahead of the one that wraps it */
    {"Copy_Traits", TV_COPY_TRAIT},
    {"MMA_Traits", TV_MMA_TRAIT},
    {0},
};

const tv_trait_template_row *tv_trait_template(const char *name, size_t length)
{
    for (const tv_trait_template_row *row = tv_trait_templates; row->name; row++)
        if (name[0] == row->name[0] && length == strlen(row->name) &&
            memcmp(name, row->name, length) == 0)
            return row;
    return NULL;
}

tv_trait_kind tv_trait_kind_of(const tv_decl *specialization)
{
    return tv_trait_template(specialization->name, strlen(specialization->name))->kind;
}

bool tv_mentions_traits(const char *text)
{
    for (const tv_trait_template_row *row = tv_trait_templates; row->name; row++)
        if (strstr(text, row->name))
            return true;
    return false;
}

bool tv_sighting_at(tv_run run, size_t i)
{
    return tv_run_is(run, i + 1, "<") && tv_trait_template(run.at[i].text, run.at[i].length);
}

const char *tv_trait_name(tv_ctx *cx, tv_run pattern)
{
    return tv_run_tight(cx, tv_run_part(pattern, 0, tv_run_find(pattern, ",")));
}

const tv_token *tv_op_name(tv_run tokens)
{
    size_t end = 0;
    while (end < tokens.count && !tv_token_among(&tokens.at[end], "< ,"))
        end++;
    return tv_run_is_name(tokens, end - 1) ? &tokens.at[end - 1] : NULL;
}

/* The index of the template's name, if the tokens that follow a `struct` specialize a trait. */
static size_t specialized_at(tv_run head)
{
    size_t i = 0;
    while (i < head.count && !tv_run_is(head, i + 1, "<") &&
           !tv_token_among(&head.at[i], ": , > ="))
        i++;
    return i < head.count && tv_sighting_at(head, i) ? i : head.count;
}

typedef struct {
    tv_ctx *cx;
    tv_unit *unit;
    tv_cursor cursor;
    tv_tokens line;
    tv_directive *branch; /* the innermost one around the cursor */
    const char *enabling; /* of the current branch, if `enabling_known` */
    bool enabling_known;
    size_t gap;
    tv_map indexed;       /* offsets of the traits that the index has */
    tv_map makers;        /* macros that this file defines to make traits, on or off */
    const tv_decl *trait; /* the last of them */
    const tv_gap *varied; /* the last gap in which it had another layout */
    tv_traits missed;
} watch;

static const tv_gap *gap_at(watch *w, uint32_t offset)
{
    const tv_gap *gaps = w->unit->gaps.at;
    while (w->gap < w->unit->gaps.count && gaps[w->gap].branch->next->at.offset <= offset)
        w->gap++;
    bool inside = w->gap < w->unit->gaps.count && gaps[w->gap].branch->at.offset < offset;
    return inside ? &gaps[w->gap] : NULL;
}

static const char *enabling(watch *w, const tv_gap *gap)
{
    if (!w->enabling_known)
        w->enabling = tv_enabling(w->unit, gap->branch, w->branch, gap->order);
    w->enabling_known = true;
    return w->enabling;
}

static void add(watch *w, tv_trait_kind kind, tv_span at, tv_run arguments, tv_trait_state state,
                const char *reason)
{
    TV_PUSH(w->cx, &w->missed,
            TV_MAKE(w->cx, tv_trait, kind, tv_trait_name(w->cx, arguments), .at = at,
                    .state = state, .reason = reason));
}

static void report(watch *w, tv_trait_kind kind, tv_span at, tv_run arguments, const char *if_on)
{
    const tv_gap *gap = gap_at(w, at.offset);
    const char *reason = gap ? enabling(w, gap) : if_on;
    if (reason)
        add(w, kind, at, arguments, gap && !gap->doubt ? TV_TRAIT_SKIPPED : TV_TRAIT_UNREADABLE,
            gap && gap->doubt ? gap->doubt : reason);
}

/* Reads on into `line`, and returns the token that stops it. */
static tv_token read_until(watch *w, const char *marks)
{
    w->line.count = 0;
    for (;;) {
        tv_token token = tv_cursor_next(&w->cursor);
        char c = tv_mark_of(&token);
        bool empty_braces = c == '{' && token.text[1] == '}';
        if (token.kind == TV_TOKEN_END || token.kind == TV_TOKEN_DIRECTIVE ||
            (c && strchr(marks, c) && !empty_braces) || w->line.count == MAX_HEAD ||
            tv_token_among(&token, "struct class template"))
            return token;
        TV_PUSH(w->cx, &w->line, token);
    }
}

static tv_token after_struct(watch *w, tv_token keyword)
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
    if (tv_mark_of(&end) == ';' && close == head.count && !tv_run_has(head, "using"))
        return end; /* only a declaration */
    bool closed = tv_run_is(head, close - 1, ">");
    report(w, tv_trait_template(head.at[name].text, head.at[name].length)->kind,
           tv_span_join(keyword.at, head.at[close - 1].at),
           tv_run_part(head, name + 2, close - closed),
           end.kind == TV_TOKEN_END
               ? "the file ends inside it"
               : "it is not a well-formed specialization, or stands in code that is not");
    return end;
}

/* The kind of trait that a macro's body defines, or NULL. */
static const tv_trait_template_row *made_by(watch *w, tv_run body, unsigned depth)
{
    const tv_trait_template_row *row = NULL;
    for (size_t i = 0; i < body.count && !row && tv_spend(w->cx, 1); i++) {
        const tv_token *token = &body.at[i];
        tv_run rest = tv_run_from(body, i + 1);
        size_t name = tv_token_among(token, "struct class") ? specialized_at(rest) : rest.count;
        if (name < rest.count)
            return tv_trait_template(rest.at[name].text, rest.at[name].length);
        const tv_macro *inner = depth < 4 ? tv_unit_macro(w->unit, token, TV_LATEST) : NULL;
        row = tv_map_get(&w->makers, token->text, token->length);
        row = !row && inner ? made_by(w, inner->body, depth + 1) : row;
    }
    return row;
}

static char next_mark(const watch *w)
{
    tv_token next = tv_cursor_peek(w->cursor);
    return tv_mark_of(&next);
}

/* A branch inside a trait that would give it another member makes a second trait of it. */
static void report_variant(watch *w, const tv_gap *gap, tv_token name)
{
    const tv_decl *trait = w->trait;
    if (!trait || gap == w->varied || name.at.offset >= trait->whole.offset + trait->whole.length)
        return;
    const tv_decl *member = tv_declared(w->unit, trait, tv_token_text(w->cx, &name));
    if (member &&
        (member->kind == TV_DECL_ALIAS || member->kind == TV_DECL_ENUMERATOR ||
         (member->kind == TV_DECL_CONSTANT && member->defined)) &&
        next_mark(w) == '=') {
        w->varied = gap;
        report(w, tv_trait_kind_of(trait), name.at, trait->pattern, NULL);
    }
}

/* A macro that makes traits: one that is called in a gap, or that is defined in one. */
static tv_token after_name(watch *w, tv_token name)
{
    const tv_gap *gap = w->branch ? gap_at(w, name.at.offset) : NULL;
    const tv_rival *rival = gap ? NULL : tv_map_get(&w->unit->rival_macros, name.text, name.length);
    const tv_trait_template_row *row = gap     ? made_by(w, (tv_run){&name, 1}, 0)
                                       : rival ? made_by(w, rival->body, 0)
                                               : NULL;
    if (!row && gap)
        report_variant(w, gap, name);
    if (!row)
        return tv_cursor_next(&w->cursor);
    bool called = next_mark(w) == '(';
    tv_token end = called ? read_until(w, ");") : tv_cursor_next(&w->cursor);
    tv_run arguments = called ? tv_run_from(tv_run_of(&w->line), 1) : (tv_run){&name, 1};
    if (rival)
        add(w, row->kind, name.at, arguments, TV_TRAIT_SKIPPED, tv_rival_text(w->unit, rival));
    else
        report(w, row->kind, name.at, arguments, NULL);
    return end;
}

static tv_token after_directive(watch *w, tv_directive *d)
{
    tv_directive *branch = tv_opens_branch(d) ? d : d->parent;
    w->enabling_known &= branch == w->branch;
    w->branch = branch;
    tv_run macro = d->kind == TV_DIRECTIVE_DEFINE ? tv_directive_operand(w->cx, d) : (tv_run){0};
    if (macro.count > 1)
        tv_map_put(w->cx, &w->makers, macro.at->text, macro.at->length,
                   (void *)made_by(w, tv_run_from(macro, 1), 0));
    return tv_cursor_next(&w->cursor);
}

static void report_mystery(watch *w, tv_run call)
{
    const char *name = tv_token_text(w->cx, call.at);
    const char *reason =
        tv_format(w->cx, "the macro %s is not defined in this file or its includes", name);
    if (tv_map_get(&w->unit->rival_macros, name, strlen(name)))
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
    watch w = {unit->reader->cx, unit, tv_cursor_in_file(unit->header->directives)};
    for (size_t i = 0; i < unit->traits.count; i++) {
        tv_decl *decl = unit->traits.at[i];
        if (decl->at.source == source)
            tv_map_put(w.cx, &w.indexed, (const char *)&decl->at.offset, sizeof decl->at.offset,
                       decl);
    }
    tv_token token = tv_cursor_next(&w.cursor);
    while (token.kind != TV_TOKEN_END && !tv_failed(w.cx)) {
        if (token.kind == TV_TOKEN_DIRECTIVE)
            token = after_directive(&w, tv_cursor_directive(&w.cursor));
        else if (tv_token_is(&token, "struct") || tv_token_is(&token, "class"))
            token = after_struct(&w, token);
        else if (token.kind == TV_TOKEN_NAME)
            token = after_name(&w, token);
        else if (token.kind == TV_TOKEN_OTHER && tv_starts_with(token.text, "/*"))
            token = (tv_token){tv_fail_at(w.cx, token.at, "this comment is never closed")};
        else
            token = tv_cursor_next(&w.cursor);
    }
    for (size_t i = 0; i < unit->mysteries.count; i++)
        report_mystery(&w, unit->mysteries.at[i]);
    return w.missed;
}
