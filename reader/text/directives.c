/* Finds a file's directives without lexing all of it. A directive starts with a `#`, and only a
 * block comment, a raw string or a backslash-newline can hide one or carry over into the next line.
 * So the lexer reads just the lines that have one of those four. */
#include "reader/text/directives.h"

/* The first place from `p` on that the lexer has to read, or the end of the text. */
static const char *next_candidate(const char *p)
{
    for (; *(p += strcspn(p, "#/R\\")); p++)
        if (*p == '#' || (*p == '/' && p[1] == '*') || (*p == 'R' && p[1] == '"') ||
            (*p == '\\' && (p[1] == '\n' || p[1] == ' ' || p[1] == '\t')))
            break;
    return p;
}

/* The `#` of the next directive, or TV_TOKEN_END. */
static tv_token next_hash(tv_lexer *lexer)
{
    const char *text = lexer->source->text;
    for (;;) {
        uint32_t candidate = (uint32_t)(next_candidate(text + lexer->offset) - text);
        uint32_t line = candidate;
        while (line > lexer->offset && text[line - 1] != '\n')
            line--;
        for (lexer->offset = line; lexer->offset <= candidate;) {
            tv_token token = tv_lex(lexer);
            if (token.kind == TV_TOKEN_END || tv_starts_directive(&token))
                return token;
        }
    }
}

static tv_directive_kind kind_of(tv_run tokens)
{
    static const char *const names[] = {
        [TV_DIRECTIVE_IF] = "if ifdef ifndef", [TV_DIRECTIVE_ELSE] = "else elif elifdef elifndef",
        [TV_DIRECTIVE_ENDIF] = "endif",        [TV_DIRECTIVE_DEFINE] = "define",
        [TV_DIRECTIVE_UNDEF] = "undef",        [TV_DIRECTIVE_INCLUDE] = "include",
        [TV_DIRECTIVE_PRAGMA] = "pragma",      [TV_DIRECTIVE_INCLUDE_NEXT] = "include_next",
        [TV_DIRECTIVE_ERROR] = "error",
    };
    for (tv_directive_kind kind = 0; tokens.count && kind < TV_COUNT(names); kind++)
        if (names[kind] && tv_token_among(tokens.at, names[kind]))
            return kind;
    return TV_DIRECTIVE_OTHER;
}

/* Whether the condition is 0 or false, alone or at either end of a conjunction. */
static bool is_never_true(tv_run tokens)
{
    if (!tv_run_is(tokens, 0, "if") && !tv_run_is(tokens, 0, "elif"))
        return false;
    tv_run rest = tv_run_from(tokens, 1);
    while (tv_run_is(rest, 0, "(") && tv_run_skip(rest, 0) == rest.count)
        rest = tv_run_inside(rest, 0);
    if (!rest.count || tv_run_has(rest, "|| ?"))
        return false;
    size_t last = rest.count - 1;
    return (tv_token_among(rest.at, "0 false") && (!last || tv_run_is(rest, 1, "&&"))) ||
           (tv_token_among(&rest.at[last], "0 false") && tv_run_is(rest, last - 1, "&&"));
}

/* Reads the line that starts with `hash`. `line` is scratch space. */
static tv_directive read_directive(tv_ctx *cx, tv_lexer *lexer, tv_token hash, tv_tokens *line)
{
    tv_span at = hash.at;
    line->count = 0;
    for (tv_token token; !(token = tv_lex(lexer)).starts_line; at = tv_span_join(at, token.at))
        TV_PUSH(cx, line, token);
    lexer->offset = at.offset + at.length;
    tv_run tokens = tv_run_of(line);
    return (tv_directive){at, (uint8_t)kind_of(tokens), is_never_true(tokens),
                          tv_run_is(tokens, 0, "else") ||
                              (tokens.count == 2 && tv_run_is(tokens, 1, "1")),
                          (uint32_t)tokens.count};
}

static void link_conditionals(tv_directive *d)
{
    tv_directive *open = NULL;
    for (; d->kind != TV_DIRECTIVE_END_OF_FILE; d++) {
        bool closes = d->kind == TV_DIRECTIVE_ELSE || d->kind == TV_DIRECTIVE_ENDIF;
        if (closes && open) {
            open->next = d;
            d->previous = open;
            open = open->parent;
        } else if (closes) {
            d->kind = TV_DIRECTIVE_UNMATCHED;
        }
        d->parent = open;
        open = tv_opens_branch(d) ? d : open;
    }
    for (; open; open = open->parent)
        open->next = d;
}

tv_directive *tv_find_directives(tv_ctx *cx, const tv_source *source, tv_tokens *scratch)
{
    size_t most = 0, count = 0;
    for (const char *p = source->text; most < source->line_count && (p = strchr(p, '#')); p++)
        most++;
    tv_directive *all = TV_ARRAY(cx, tv_directive, most + 1);
    tv_lexer lexer = {source, TV_CXX, 0};
    for (tv_token hash; all && count < most && (hash = next_hash(&lexer)).kind != TV_TOKEN_END;)
        all[count++] = read_directive(cx, &lexer, hash, scratch);
    if (!all || tv_failed(cx))
        return NULL;
    all[count] = (tv_directive){{source, (uint32_t)source->length}, TV_DIRECTIVE_END_OF_FILE};
    link_conditionals(all);
    return all;
}

tv_run tv_directive_tokens(tv_ctx *cx, tv_directive *directive)
{
    if (!directive->tokens && directive->token_count) {
        tv_token *tokens = TV_ARRAY(cx, tv_token, directive->token_count);
        tv_lexer lexer = {directive->at.source, TV_CXX, directive->at.offset + 1};
        for (size_t i = 0; tokens && i < directive->token_count; i++)
            tokens[i] = tv_lex(&lexer);
        directive->tokens = tokens;
    }
    return (tv_run){directive->tokens, directive->tokens ? directive->token_count : 0};
}

tv_run tv_directive_operand(tv_ctx *cx, tv_directive *directive)
{
    return tv_run_from(tv_directive_tokens(cx, directive), 1);
}

tv_directive *tv_end_of_group(tv_directive *branch)
{
    while (tv_opens_branch(branch))
        branch = branch->next;
    return branch;
}

tv_cursor tv_cursor_in(tv_span span, tv_directive *first)
{
    return (tv_cursor){{span.source, TV_CXX, span.offset}, first, span.offset + span.length};
}

tv_cursor tv_cursor_in_file(tv_directive *directives)
{
    const tv_source *source = directives->at.source;
    return tv_cursor_in((tv_span){source, 0, (uint32_t)source->length}, directives);
}

tv_cursor tv_cursor_in_branch(tv_directive *branch)
{
    tv_cursor cursor = {{branch->at.source, TV_CXX}, .end = branch->next->at.offset};
    tv_cursor_jump(&cursor, branch);
    return cursor;
}

void tv_cursor_jump(tv_cursor *cursor, tv_directive *directive)
{
    cursor->lexer.offset = directive->at.offset + directive->at.length;
    cursor->upcoming = directive + (directive->kind != TV_DIRECTIVE_END_OF_FILE);
}
