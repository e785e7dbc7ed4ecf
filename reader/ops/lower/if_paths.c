#include "reader/ops/lower/if_paths.h"

#define MAX_BODY 60000 /* bytes */

enum { OLDEST_ARCH = 50, NEWEST_ARCH = 199 }; /* which leaves room for those to come */

/* Groups whose branches have the same conditions are one choice. */
static bool same_conditions(tv_ctx *cx, tv_directive *a, tv_directive *b)
{
    for (; a != b && tv_opens_branch(a) && tv_opens_branch(b); a = a->next, b = b->next)
        if (!tv_run_equal(tv_directive_tokens(cx, a), tv_directive_tokens(cx, b)))
            return false;
    return a == b || (!tv_opens_branch(a) && !tv_opens_branch(b));
}

/* The branch of this group that the path takes; the #endif if it takes none. */
static tv_directive *choose_branch(tv_body *body, tv_unit *unit, tv_directive *group)
{
    tv_if_paths *paths = body->paths;
    tv_if_choice *c = paths->met;
    while (c < paths->met + paths->count && !same_conditions(body->cx, c->group, group))
        c++;
    if (c == paths->met + TV_MAX_IF_PATHS) {
        tv_not_followed(body, "has too many #if branches");
        return tv_end_of_group(group);
    }
    paths->count += c == paths->met + paths->count;
    tv_directive *branch = group, *taken = NULL;
    bool closed = false; /* by a branch that is always taken */
    size_t count = 0;
    for (; tv_opens_branch(branch); branch = branch->next, count++) {
        if (count == c->choice) {
            taken = branch;
            paths->unreachable |= closed || branch->never;
        }
        closed |= branch->always;
    }
    paths->takes_missing_else |= !taken;
    *c = (tv_if_choice){unit, group, taken ? taken : branch, c->choice, count + !closed};
    return c->taken;
}

static tv_run unexpanded_tokens(tv_body *body, const tv_decl *function)
{
    tv_tokens tokens = {0};
    tv_cursor cursor = tv_cursor_in(function->body, function->directives);
    size_t depth = 0; /* of the branches that were entered */
    for (tv_token t; !body->why && (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END;) {
        tv_directive *d = t.kind == TV_TOKEN_DIRECTIVE ? tv_cursor_directive(&cursor) : NULL;
        if (!d) {
            TV_PUSH(body->scratch, &tokens, t);
        } else if (d->kind == TV_DIRECTIVE_IF) {
            d = choose_branch(body, function->unit, d);
            depth += tv_opens_branch(d);
            tv_cursor_jump(&cursor, d);
        } else if (d->previous && depth) {
            depth--;
            tv_cursor_jump(&cursor, tv_end_of_group(d));
        } else if (d->kind == TV_DIRECTIVE_ERROR) {
            body->paths->unreachable = true;
        } else if (d->kind != TV_DIRECTIVE_PRAGMA) {
            tv_not_followed(body, "has a directive that may change its meaning");
        }
    }
    return tv_run_of(&tokens);
}

static bool has_macro(const tv_decl *function, tv_run tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (tv_run_is_name(tokens, i) &&
            tv_unit_macro(function->unit, &tokens.at[i], function->order))
            return true;
    return false;
}

static bool is_loop_hint(const tv_token *token)
{
    return token->length >= strlen("_Pragma") &&
           tv_token_among(
               token,
               "_Pragma CUTE_UNROLL CUTE_NO_UNROLL CUTLASS_PRAGMA_UNROLL CUTLASS_PRAGMA_NO_UNROLL");
}

/* The hints before a loop change no value. The macros of a library's headers are not expanded. */
static tv_run without_loop_hints(tv_body *body, tv_run tokens)
{
    size_t first = 0;
    while (first < tokens.count && !is_loop_hint(&tokens.at[first]))
        first++;
    if (first == tokens.count)
        return tokens;
    tv_tokens kept = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        if (tv_run_is(tokens, i, "_Pragma"))
            i = tv_run_skip(tokens, i + 1) - 1;
        else if (!is_loop_hint(&tokens.at[i]))
            TV_PUSH(body->scratch, &kept, tokens.at[i]);
    }
    return tv_run_of(&kept);
}

tv_run tv_tokens_on_path(tv_body *body, const tv_decl *function)
{
    if (function->body.length > MAX_BODY) {
        tv_no_model(body, "%s() is longer than the limit of %d bytes", function->name, MAX_BODY);
        return (tv_run){0};
    }
    const tv_inactive_definition *inactive = NULL;
    tv_run tokens = function->value;
    if (tokens.count) { /* a macro wrote the body, which has the span of its call */
        inactive = tv_inactive_macro(
            function->unit, tv_run_lex_span(body->scratch, function->body, &(tv_tokens){0}));
    } else if (has_macro(function, tokens = unexpanded_tokens(body, function))) {
        inactive = tv_inactive_macro(function->unit, tokens);
        tokens = tv_unit_expand(function->unit, tokens, function->order, false);
    }
    if (inactive)
        body->paths->inactive = tv_describe_inactive(function->unit, inactive);
    body->work += tokens.count;
    return body->paths->unreachable ? (tv_run){0} : without_loop_hints(body, tokens);
}

bool tv_next_if_path(tv_if_paths *paths)
{
    size_t count = paths->count;
    while (count && ++paths->met[count - 1].choice >= paths->met[count - 1].choices)
        paths->met[--count].choice = 0;
    paths->count = 0;
    paths->unreachable = paths->takes_missing_else = false;
    paths->inactive = NULL;
    return count > 0;
}

const char *tv_undefined_macro_on(const tv_if_paths *paths)
{
    const char *macro = NULL;
    for (size_t i = 0; i < paths->count && !macro; i++)
        macro = tv_undefined_macro_for(paths->met[i].unit, paths->met[i].taken);
    return macro;
}

int tv_newest_arch_on(const tv_if_paths *paths)
{
    for (int arch = NEWEST_ARCH; arch >= OLDEST_ARCH; arch--) {
        size_t i = 0;
        while (i < paths->count && tv_arch_may_take(paths->met[i].unit, paths->met[i].taken, arch))
            i++;
        if (i == paths->count)
            return arch;
    }
    return 0;
}
