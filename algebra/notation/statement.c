/* Cuts a source into statements.
 *
 * A statement ends with `;` or with its line. It continues on the next line only where the two
 * lines cannot stand alone, so that one forgotten bracket does not swallow the lines after it. */
#include "algebra/notation/syntax.h"

enum { MAX_TOKENS = 1 << 20, MAX_LINES_TO_RETRY = 16 };

static bool is_one_of(const tv_token *token, const char *characters)
{
    return token->kind == TV_TOKEN_PUNCTUATION && token->length == 1 &&
           strchr(characters, *token->text);
}

typedef struct {
    tv_tokens tokens;
    int brackets, angles; /* still open; angles are counted outside other brackets only */
    size_t equals;        /* one past the first `=` outside both, or 0 */
    size_t lines;
    uint32_t retry; /* the offset of the first later line that is not indented, or 0 */
    bool open;
} statement_tokens;

static void add_token(tv_ctx *cx, statement_tokens *g, tv_token token)
{
    g->brackets += is_one_of(&token, "([{") - is_one_of(&token, ")]}");
    if (!g->brackets)
        g->angles += is_one_of(&token, "<") - (is_one_of(&token, ">") && g->angles);
    if (g->tokens.count == MAX_TOKENS)
        tv_raise(cx, TV_LIMIT, token.at, "a statement is longer than the limit of %d tokens",
                 MAX_TOKENS);
    if (!tv_failed(cx))
        TV_PUSH(cx, &g->tokens, token);
    if (!g->brackets && !g->angles && !g->equals && is_one_of(&token, "="))
        g->equals = g->tokens.count;
}

static bool continues(const statement_tokens *g, const tv_token *last, const tv_token *next)
{
    if (g->brackets <= 0 && !g->angles)
        return is_one_of(last, "=") || is_one_of(next, ".");
    bool wants_more = last->kind == TV_TOKEN_PUNCTUATION && !is_one_of(last, ")]}>?");
    bool cannot_start = next->kind == TV_TOKEN_PUNCTUATION && !is_one_of(next, "(<![");
    bool indented = next->follows_space && next->at.source->text[next->at.offset - 1] != '\n';
    return wants_more || cannot_start || indented || tv_token_is(last, "o") ||
           tv_token_is(next, "o") || next->kind == TV_TOKEN_END;
}

static void collect_tokens(tv_ctx *cx, tv_lexer *lexer, tv_token token, statement_tokens *g)
{
    for (;;) {
        tv_paste paste = tv_read_pasted(cx, lexer, token, &g->tokens);
        if (paste == TV_NOT_PASTED)
            add_token(cx, g, token);
        tv_token last = paste == TV_NOT_PASTED ? token : (tv_token){.text = ""};
        tv_lexer before = *lexer;
        token = tv_lex(lexer);
        if (is_one_of(&token, ";"))
            return;
        if (token.starts_line && (token.kind == TV_TOKEN_END || !continues(g, &last, &token))) {
            g->open = token.kind == TV_TOKEN_END &&
                      (paste == TV_PASTE_CUT_OFF || continues(g, &last, &token));
            *lexer = before;
            return;
        }
        g->lines += token.starts_line;
        if (token.starts_line && !g->retry && lexer->source->text[token.at.offset - 1] == '\n')
            g->retry = token.at.offset;
    }
}

/* Lines that come along with pasted code and mean nothing here. */
static bool is_preamble(const statement_tokens *g)
{
    const tv_token *first = g->tokens.at;
    if (g->tokens.count == 4 && first[2].kind == TV_TOKEN_STRING) /* print("\n") */
        return tv_token_is(first, "print") || tv_token_is(first, "printf");
    return g->tokens.count > 1 && !g->equals && first[1].kind == TV_TOKEN_NAME &&
           (tv_token_is(first, "using") || tv_token_is(first, "import") ||
            tv_token_is(first, "from"));
}

/* What stands before the name is dropped: `using`, `static constexpr int`, `auto`. */
static void read_target(tv_ctx *cx, const tv_token *tokens, size_t count, tv_statement *out)
{
    size_t name = count;
    for (int angles = 0; name > 0;) {
        name--;
        angles += is_one_of(&tokens[name], ">") - is_one_of(&tokens[name], "<");
        if (!angles && !is_one_of(&tokens[name], "<"))
            break;
    }
    const tv_node *target =
        count ? tv_parse(cx, tokens + name, count - name, TV_EXPRESSIONS) : NULL;
    bool fits = target && target->kind == TV_NODE_NAME && tokens[0].kind == TV_TOKEN_NAME;
    for (size_t i = 0; fits && i < target->items.count; i++)
        fits = target->items.at[i]->keyword || target->items.at[i]->kind == TV_NODE_NAME;
    if (!fits) {
        tv_recover(cx);
        tv_fail_at(cx, tokens[count].at, "expected a name, or name<parameters>, before '='");
    } else if (tv_token_is(&tokens[0], "template")) {
        tv_fail_at(cx, tokens[0].at,
                   "C++ templates are not supported here; write name<T> = ..., "
                   "or give the header with --from");
    } else {
        out->name = target->text;
        out->parameters = target->items;
    }
}

/* `TiledMma mma;`, `Copy_Atom<Op, half_t> atom{};`: the place of the name, or 0. */
static size_t declared_name(const statement_tokens *g)
{
    const tv_token *first = g->tokens.at, *last = first + g->tokens.count - 1;
    bool braces = g->tokens.count > 3 && is_one_of(last, "}") && is_one_of(last - 1, "{");
    const tv_token *name = braces ? last - 2 : last;
    if (name == first || first->kind != TV_TOKEN_NAME || name->kind != TV_TOKEN_NAME)
        return 0;
    int angles = 0;
    for (const tv_token *token = first; token < name; token++)
        angles += is_one_of(token, "<") - is_one_of(token, ">");
    bool after_type = name[-1].kind == TV_TOKEN_NAME ? !tv_token_is(name - 1, "o")
                                                     : is_one_of(name - 1, ">") && !angles;
    bool ended = last->at.source->text[last->at.offset + last->at.length] == ';';
    return after_type && ended ? (size_t)(name - first) : 0;
}

/* `tA : (4,8):(8,1)`, as kernels print it. With no second colon, the name is a shape. */
static bool is_labelled(const statement_tokens *g)
{
    const tv_token *tokens = g->tokens.at;
    if (g->tokens.count < 3 || tokens[0].kind != TV_TOKEN_NAME || *tokens[0].text == '_' ||
        !is_one_of(&tokens[1], ":") || tokens[1].at.source->text[tokens[1].at.offset + 1] != ' ')
        return false;
    int brackets = 0;
    for (size_t i = 2; i + 1 < g->tokens.count; i++) {
        brackets += is_one_of(&tokens[i], "([{") - is_one_of(&tokens[i], ")]}");
        if (!brackets && is_one_of(&tokens[i], ":"))
            return true;
    }
    return false;
}

/* Punctuation that is often copied along with a value: the colon of print_tensor's heading, the
 * comma after an argument, and the `&` of a type in a compiler's error. */
static bool has_trailing_punctuation(const tv_token *last)
{
    if (is_one_of(last, "&"))
        return is_one_of(last - 1, ">") || tv_token_is(last - 1, "const");
    return is_one_of(last, ":") ? is_one_of(last - 1, ")") : is_one_of(last, ",");
}

static void read_statement(tv_ctx *cx, const statement_tokens *g, tv_statement *out)
{
    const tv_token *tokens = g->tokens.at;
    size_t first = g->equals, end = g->tokens.count, declared = declared_name(g);
    if (g->equals) {
        read_target(cx, tokens, g->equals - 1, out);
    } else if (end > 2 && tv_token_is(&tokens[0], "typedef")) {
        read_target(cx, &tokens[--end], 1, out);
        first = 1;
    } else if (declared) {
        read_target(cx, &tokens[declared], 1, out);
        end = declared;
    } else if (is_labelled(g)) {
        read_target(cx, tokens, 1, out);
        first = 2;
    }
    if (end - first > 3 && has_trailing_punctuation(&tokens[end - 1]))
        end--;
    if (first == end)
        tv_fail_at(cx, tokens[end - 1].at, "expected a value after '='");
    out->expression = tv_parse(cx, tokens + first, end - first, TV_EXPRESSIONS);
}

/* The first token of the next statement, past grids and Python's prompt. */
static tv_token first_token(tv_lexer *lexer)
{
    for (;;) {
        tv_token token = tv_lex(lexer);
        const char *text = lexer->source->text + token.at.offset;
        if (token.starts_line && tv_starts_with(text, ">>> "))
            lexer->offset = token.at.offset + 3;
        else if (tv_is_grid_line(&token))
            lexer->offset = token.at.offset + (uint32_t)strcspn(text, "\n");
        else if (!is_one_of(&token, ";"))
            return token;
    }
}

bool tv_parse_statement(tv_ctx *cx, tv_lexer *lexer, tv_statement *out)
{
    statement_tokens g;
    do {
        tv_token first = first_token(lexer);
        if (first.kind == TV_TOKEN_END)
            return false;
        g = (statement_tokens){0};
        collect_tokens(cx, lexer, first, &g);
        *out = (tv_statement){.at = first.at, .open = g.open};
    } while (!tv_failed(cx) && is_preamble(&g));
    if (tv_failed(cx) || !g.tokens.count)
        return true;

    out->at = tv_span_join(out->at, g.tokens.at[g.tokens.count - 1].at);
    if (g.brackets > 0 && g.retry && g.lines <= MAX_LINES_TO_RETRY) {
        /* It never closes, so the lines that it took may be statements of their own. */
        while (g.tokens.count > 1 && g.tokens.at[g.tokens.count - 1].at.offset >= g.retry)
            g.tokens.count--;
        g.equals = g.equals > g.tokens.count ? 0 : g.equals;
        lexer->offset = g.retry;
    }
    read_statement(cx, &g, out);
    return true;
}
