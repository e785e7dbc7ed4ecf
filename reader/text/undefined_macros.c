/* Finds a branch that no compiler takes, because it needs a macro that nothing defines. A macro may
 * be defined if it is the compiler's own, or has a -D, or a #define in any branch of any file that
 * is included. Conditions have three values here: only what follows from the other macros' being 0
 * is known. The same evaluation finds a branch that no architecture takes. */
#include "reader/text/preprocess.h"

#include <stdlib.h>

typedef enum { IS_FALSE, IS_UNKNOWN, IS_TRUE } truth;

typedef struct {
    tv_unit *unit;
    const char *macro; /* the last that was found to have no definition */
    int arch;          /* if it is not 0, this is __CUDA_ARCH__, and other macros are unknown */
} search;

static bool defines(tv_reader *reader, tv_header *header, const tv_token *name, tv_headers *waiting)
{
    tv_directive *d = tv_header_directives(reader, header);
    for (; d && d->kind != TV_DIRECTIVE_END_OF_FILE && !tv_failed(reader->cx); d++) {
        if (d->kind != TV_DIRECTIVE_DEFINE && d->kind != TV_DIRECTIVE_INCLUDE)
            continue;
        tv_run operand = tv_run_from(tv_run_lex_span(reader->cx, d->at, &reader->scratch), 2);
        if (d->kind == TV_DIRECTIVE_DEFINE && operand.count && tv_same_token(operand.at, name))
            return true;
        tv_header *included = d->kind == TV_DIRECTIVE_INCLUDE
                                  ? tv_find_include(reader, header, operand).header
                                  : NULL;
        if (included)
            TV_PUSH(reader->cx, waiting, included);
    }
    return false;
}

static bool some_file_defines(tv_unit *unit, const tv_token *name)
{
    tv_reader *reader = unit->reader;
    tv_headers waiting = {0};
    tv_map seen = {0};
    TV_PUSH(reader->cx, &waiting, unit->header);
    TV_PUSH(reader->cx, &waiting, reader->root ? reader->root->header : unit->header);
    for (size_t i = 0; i < waiting.count && !tv_failed(reader->cx); i++) {
        tv_header *header = waiting.at[i];
        if (tv_map_get(&seen, header->real_path, strlen(header->real_path)))
            continue;
        tv_map_put(reader->cx, &seen, header->real_path, strlen(header->real_path), header);
        if (defines(reader, header, name, &waiting))
            return true;
    }
    return false;
}

/* A compiler's macros start with an underscore. Those that name the architecture are all known, so
 * any other spelling of them is a slip. */
static bool may_be_the_compilers(const tv_token *name)
{
    if (!tv_starts_with(name->text, "__CUDA_ARCH") && !tv_starts_with(name->text, "_CUDA_ARCH"))
        return *name->text == '_' || tv_token_among(name, "CUDA_VERSION CUDART_VERSION");
    return tv_token_is(name, "__CUDA_ARCH__") ||
           (name->length > strlen("__CUDA_ARCH__") && tv_starts_with(name->text, "__CUDA_ARCH_"));
}

static bool is_never_defined(search *s, const tv_token *name)
{
    static char yes, no; /* only their addresses are used */
    tv_ctx *cx = s->unit->reader->cx;
    if (!tv_may_be_macro(name) || may_be_the_compilers(name) ||
        tv_unit_macro(s->unit, name, TV_LATEST))
        return false;
    const char *known = tv_map_get(&s->unit->never_defined, name->text, name->length);
    if (!known) {
        known = some_file_defines(s->unit, name) ? &no : &yes;
        tv_map_put(cx, &s->unit->never_defined, name->text, name->length, (void *)known);
    }
    s->macro = known == &yes ? tv_token_text(cx, name) : s->macro;
    return known == &yes;
}

/* The index of the first `op` outside parentheses, or the count. */
static size_t find_operator(tv_run c, const char *op)
{
    size_t i = 0;
    while (i < c.count && !tv_run_is(c, i, op))
        i = tv_run_is(c, i, "(") ? tv_run_skip(c, i) : i + 1;
    return i;
}

/* `__CUDA_ARCH__` compared with a number. The lexer may give `>=` as two tokens. */
static truth truth_of_comparison(const search *s, tv_run c)
{
    const char *op = tv_run_compact_text(s->unit->reader->cx, tv_run_part(c, 1, c.count - 1));
    long number = strtol(c.at[c.count - 1].text, NULL, 10);
    const char *holding = s->arch < number ? "< <= !=" : s->arch > number ? "> >= !=" : "== <= >=";
    return !tv_is_among(op, strlen(op), "< <= > >= == !=") ? IS_UNKNOWN
           : tv_is_among(op, strlen(op), holding)          ? IS_TRUE
                                                           : IS_FALSE;
}

/* `defined X`, `defined(X)`, `X`, or `X` compared with a number that is not 0. */
static truth truth_of_test(search *s, tv_run c)
{
    bool asks = tv_run_is(c, 0, "defined");
    size_t name = asks ? 1U + tv_run_is(c, 1, "(") : 0, end = name + 1 + (name == 2);
    bool compares = !asks && c.count >= 3 && c.count <= 4 &&
                    c.at[c.count - 1].kind == TV_TOKEN_NUMBER && *c.at[c.count - 1].text != '0' &&
                    tv_run_among(c, 1, "> == < <= !=");
    if (name >= c.count || (end != c.count && !compares))
        return IS_UNKNOWN;
    if (s->arch && tv_run_is(c, name, "__CUDA_ARCH__"))
        return compares ? truth_of_comparison(s, c) : IS_TRUE;
    if (s->arch || !is_never_defined(s, &c.at[name]))
        return IS_UNKNOWN;
    return compares && tv_run_among(c, 1, "< <= !=") ? IS_TRUE : IS_FALSE;
}

static truth truth_of(search *s, tv_run c, unsigned depth)
{
    size_t split = find_operator(c, "||");
    bool any = split < c.count;
    split = any ? split : find_operator(c, "&&");
    if (depth > TV_MAX_DEPTH || find_operator(c, "?") < c.count)
        return IS_UNKNOWN;
    if (split < c.count) {
        truth left = truth_of(s, tv_run_part(c, 0, split), depth + 1);
        truth right = truth_of(s, tv_run_from(c, split + 1), depth + 1);
        return (left > right) == any ? left : right;
    }
    if (tv_run_is(c, 0, "(") && tv_run_skip(c, 0) == c.count)
        return truth_of(s, tv_run_inside(c, 0), depth + 1);
    if (tv_run_is(c, 0, "!") && (c.count == 2 || tv_run_among(c, 1, "( defined")))
        return IS_TRUE - truth_of(s, tv_run_from(c, 1), depth + 1);
    return truth_of_test(s, c);
}

static truth truth_of_branch(search *s, tv_directive *branch)
{
    tv_run tokens = tv_directive_tokens(s->unit->reader->cx, branch);
    truth value = truth_of(s, tv_run_from(tokens, 1), 0);
    return tv_run_among(tokens, 0, "ifndef elifndef") ? IS_TRUE - value : value;
}

static bool may_be_taken(search *s, tv_directive *branch)
{
    if (tv_opens_branch(branch) && truth_of_branch(s, branch) == IS_FALSE)
        return false;
    for (branch = branch->previous; branch; branch = branch->previous)
        if (truth_of_branch(s, branch) == IS_TRUE)
            return false;
    return true;
}

const char *tv_undefined_macro_for(tv_unit *unit, tv_directive *branch)
{
    search s = {unit};
    return may_be_taken(&s, branch) ? NULL : s.macro;
}

bool tv_arch_may_take(tv_unit *unit, tv_directive *branch, int arch)
{
    return may_be_taken(&(search){unit, .arch = 10 * arch}, branch);
}
