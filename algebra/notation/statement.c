/* Cuts a source into statements.
 *
 * A statement ends with `;` or with its line. It continues on the next line only where the two
 * lines cannot stand alone, so that one forgotten bracket does not swallow the lines after it. */
#include "algebra/notation/pastes/paste.h"

enum { MAX_TOKENS = 1 << 20, MAX_LINES_TO_RETRY = 16, MAX_TARGETS = 16 };

typedef struct {
    tv_paster paster; /* its lexer, its tokens and its open brackets */
    size_t counted;   /* tokens */
    int angles;       /* still open; counted outside other brackets only */
    size_t equals;    /* one past the first `=` outside both, or 0 */
    size_t lines;
    uint32_t retry; /* the offset of the first later line that is not indented, or 0 */
    bool open;
} statement_tokens;

/* Counts the brackets of the tokens that were added since the last call. */
static void count_brackets(tv_ctx *cx, statement_tokens *g)
{
    tv_paster *p = &g->paster;
    while (g->counted < p->out.count) {
        const tv_token *token = &p->out.at[g->counted++];
        p->brackets += tv_is_sign(token, "([{") - tv_is_sign(token, ")]}");
        if (!p->brackets)
            g->angles += tv_is_sign(token, "<") - (tv_is_sign(token, ">") && g->angles);
        if (!p->brackets && !g->angles && !g->equals && tv_is_sign(token, "="))
            g->equals = g->counted;
        if (g->counted > MAX_TOKENS)
            tv_raise(cx, TV_LIMIT, token->at, "a statement is longer than the limit of %d tokens",
                     MAX_TOKENS);
    }
}

static bool continues(const statement_tokens *g, const tv_token *last, const tv_token *next)
{
    if (g->paster.brackets <= 0 && !g->angles)
        return tv_is_sign(last, "=") || tv_is_sign(next, ".");
    bool wants_more = last->kind == TV_TOKEN_PUNCTUATION && !tv_is_sign(last, ")]}>?");
    bool cannot_start = next->kind == TV_TOKEN_PUNCTUATION && !tv_is_sign(next, "(<![");
    bool indented = next->follows_space && next->at.source->text[next->at.offset - 1] != '\n';
    return wants_more || cannot_start || indented || tv_token_is(last, "o") ||
           tv_token_is(next, "o") || next->kind == TV_TOKEN_END;
}

static void collect_tokens(tv_ctx *cx, tv_token token, statement_tokens *g)
{
    tv_paster *p = &g->paster;
    tv_lexer *lexer = &p->lexer;
    for (;;) {
        tv_paste paste = tv_read_pasted(p, token);
        if (paste == TV_NOT_PASTED && !tv_failed(cx))
            TV_PUSH(cx, &p->out, token);
        count_brackets(cx, g);
        bool as_written = !tv_read_division(p) && paste == TV_NOT_PASTED;
        tv_token last = as_written ? token : (tv_token){.text = ""};
        tv_lexer before = *lexer;
        token = tv_lex(lexer);
        if (tv_is_sign(&token, ";"))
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
    const tv_token *first = g->paster.out.at;
    if (g->paster.out.count == 4 && first[2].kind == TV_TOKEN_STRING) /* print("\n") */
        return tv_token_is(first, "print") || tv_token_is(first, "printf");
    return g->paster.out.count > 1 && !g->equals && first[1].kind == TV_TOKEN_NAME &&
           (tv_token_is(first, "using") || tv_token_is(first, "import") ||
            tv_token_is(first, "from"));
}

/* What stands before the name is dropped: `using`, `static constexpr int`, `auto`. */
static void read_target(tv_ctx *cx, const tv_token *tokens, size_t count, tv_statement *out)
{
    size_t name = count;
    for (int angles = 0; name > 0;) {
        name--;
        angles += tv_is_sign(&tokens[name], ">") - tv_is_sign(&tokens[name], "<");
        if (!angles && !tv_is_sign(&tokens[name], "<"))
            break;
    }
    const tv_node *target =
        count ? tv_parse(cx, tokens + name, count - name, TV_EXPRESSIONS) : NULL;
    bool is_mlir_alias = count == 2 && tv_is_sign(tokens, "!");
    bool fits = target && target->kind == TV_NODE_NAME &&
                (tokens[0].kind == TV_TOKEN_NAME || is_mlir_alias);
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
    const tv_token *first = g->paster.out.at, *last = first + g->paster.out.count - 1;
    bool braces = g->paster.out.count > 3 && tv_is_sign(last, "}") && tv_is_sign(last - 1, "{");
    const tv_token *name = braces ? last - 2 : last;
    if (name == first || first->kind != TV_TOKEN_NAME || name->kind != TV_TOKEN_NAME)
        return 0;
    int angles = 0;
    for (const tv_token *token = first; token < name; token++)
        angles += tv_is_sign(token, "<") - tv_is_sign(token, ">");
    bool after_type = name[-1].kind == TV_TOKEN_NAME ? !tv_token_is(name - 1, "o")
                                                     : tv_is_sign(name - 1, ">") && !angles;
    bool ended = last->at.source->text[last->at.offset + last->at.length] == ';';
    return after_type && ended ? (size_t)(name - first) : 0;
}

/* `tA : (4,8):(8,1)`, as kernels print it. With no second colon, the name is a shape. */
static bool is_labelled(const statement_tokens *g)
{
    const tv_token *tokens = g->paster.out.at;
    if (g->paster.out.count < 3 || tokens[0].kind != TV_TOKEN_NAME || *tokens[0].text == '_' ||
        !tv_is_sign(&tokens[1], ":") || tokens[1].at.source->text[tokens[1].at.offset + 1] != ' ')
        return false;
    int brackets = 0;
    for (size_t i = 2; i + 1 < g->paster.out.count; i++) {
        brackets += tv_is_sign(&tokens[i], "([{") - tv_is_sign(&tokens[i], ")]}");
        if (!brackets && tv_is_sign(&tokens[i], ":"))
            return true;
    }
    return false;
}

/* Punctuation that is often copied along with a value: the colon of print_tensor's heading, the
 * comma after an argument, and the `&` of a type in a compiler's error. */
static bool has_trailing_punctuation(const tv_token *last)
{
    if (tv_is_sign(last, "&"))
        return tv_is_sign(last - 1, ">") || tv_token_is(last - 1, "const");
    return tv_is_sign(last, ":") ? tv_is_sign(last - 1, ")") : tv_is_sign(last, ",");
}

static void read_statement(tv_ctx *cx, const statement_tokens *g, tv_statement *out)
{
    const tv_token *tokens = g->paster.out.at;
    size_t first = g->equals, end = g->paster.out.count, declared = declared_name(g);
    if (g->equals) { /* Python's `name: type = value` has the name first */
        read_target(cx, tokens, g->equals > 3 && tv_is_sign(&tokens[1], ":") ? 1 : g->equals - 1,
                    out);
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

/* Python's `a, b = pair`. */
static bool has_several_targets(const statement_tokens *g)
{
    bool names = g->equals >= 4 && g->equals / 2 <= MAX_TARGETS && g->equals % 2 == 0;
    for (size_t i = 0; names && i + 1 < g->equals; i++)
        names = i % 2 ? tv_is_sign(&g->paster.out.at[i], ",")
                      : g->paster.out.at[i].kind == TV_TOKEN_NAME;
    return names;
}

/* The first of these targets, from the i-th on, that is not `_`; or `count`. */
static size_t next_target(const tv_token *tokens, size_t count, size_t i)
{
    while (i < count && tv_token_is(&tokens[2 * i], "_"))
        i++;
    return i;
}

static bool mentions(const tv_token *tokens, size_t count, const char *name)
{
    for (size_t i = 1; i < count; i++)
        if (tv_token_is(&tokens[i], name) && !tv_is_sign(&tokens[i - 1], "."))
            return true;
    return false;
}

/* Reads `name = (value)[i]` for the lexer's target, and rewinds the lexer if another is left. */
static void read_unpacking(tv_ctx *cx, statement_tokens *g, tv_lexer *lexer, tv_statement *out)
{
    const tv_token *tokens = g->paster.out.at;
    size_t count = g->equals / 2, i = next_target(tokens, count, lexer->target);
    size_t length = g->paster.out.count - g->equals;
    bool is_last = next_target(tokens, count, i + 1) >= count;
    const tv_node *whole = tv_parse(cx, tokens + g->equals, length, TV_EXPRESSIONS);
    tv_node *index =
        TV_MAKE(cx, tv_node, TV_NODE_INTEGER, out->at, .integer = tv_int_of((int64_t)i));
    tv_nodes indices = {0};
    TV_PUSH(cx, &indices, index);
    out->name = i < count ? tv_span_text(cx, tokens[2 * i].at) : NULL;
    out->expression =
        out->name ? TV_MAKE(cx, tv_node, TV_NODE_INDEX, out->at, .left = whole, .items = indices)
                  : whole;
    if (out->name && !is_last && mentions(tokens + g->equals - 1, length + 1, out->name))
        tv_fail_at(cx, tokens[2 * i].at,
                   "these names are defined one by one, so '%s' cannot stand on both sides",
                   out->name);
    lexer->target = is_last || tv_failed(cx) ? 0 : (uint32_t)i + 1;
    lexer->offset = lexer->target ? out->at.offset : lexer->offset;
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
        else if (!tv_is_sign(&token, ";"))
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
        g = (statement_tokens){{cx, *lexer}};
        collect_tokens(cx, first, &g);
        *lexer = g.paster.lexer;
        *out = (tv_statement){.at = first.at, .comment = g.paster.comment, .open = g.open};
    } while (!tv_failed(cx) && is_preamble(&g));
    if (tv_failed(cx) || !g.paster.out.count)
        return true;

    out->at = tv_span_join(out->at, g.paster.out.at[g.paster.out.count - 1].at);
    if (g.paster.brackets > 0 && g.retry && g.lines <= MAX_LINES_TO_RETRY) {
        /* It never closes, so the lines that it took may be statements of their own. */
        while (g.paster.out.count > 1 &&
               g.paster.out.at[g.paster.out.count - 1].at.offset >= g.retry)
            g.paster.out.count--;
        g.equals = g.equals > g.paster.out.count ? 0 : g.equals;
        lexer->offset = g.retry;
    }
    if (has_several_targets(&g))
        read_unpacking(cx, &g, lexer, out);
    else
        read_statement(cx, &g, out);
    return true;
}
