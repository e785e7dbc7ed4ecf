/* Precedence climbing over an array of tokens.
 *
 * Whether `<` after a name opens template arguments cannot be known without declarations. So it is
 * tried, and where that fails the `<` is noted as a comparison and never tried again. */
#include "algebra/notation/syntax.h"

typedef struct {
    tv_ctx *cx;
    const tv_token *tokens;
    size_t count, next;
    tv_token end;
    tv_dialect dialect;
    bool *compares; /* by token */
    bool in_angles; /* `>` closes */
    bool in_choice; /* `:` separates */
} parser;

static tv_node *expression(parser *p);
static tv_node *unary(parser *p);

static const tv_token *peek(const parser *p, size_t ahead)
{
    return p->next + ahead < p->count ? &p->tokens[p->next + ahead] : &p->end;
}

static bool at(const parser *p, const char *text)
{
    return tv_token_is(peek(p, 0), text);
}

static bool accept(parser *p, const char *text)
{
    bool found = at(p, text);
    p->next += found;
    return found;
}

/* Whether the token after this one is `text`, with no space between. */
static bool joined(const parser *p, const char *text)
{
    return tv_token_is(peek(p, 1), text) && !peek(p, 1)->follows_space;
}

static const char *text_of(parser *p, const tv_token *token)
{
    return tv_substring(p->cx, token->text, token->length);
}

static void *unexpected(parser *p, const char *wanted)
{
    const tv_token *token = peek(p, 0);
    if (token->kind == TV_TOKEN_END)
        return tv_fail_at(p->cx, token->at, "expected %s, but the text ends", wanted);
    if (token->kind == TV_TOKEN_OTHER && token->length == 1 && *token->text & 0x80)
        return tv_fail_at(p->cx, token->at, "the byte 0x%02X is not UTF-8; save the text as UTF-8",
                          (unsigned char)*token->text);
    return tv_fail_at(p->cx, token->at, "expected %s, but found '%.*s'", wanted,
                      (int)(token->length < 40 ? token->length : 40), token->text);
}

/* Completes a node that began at token `first` and ends here. */
static tv_node *finish(parser *p, size_t first, tv_node node)
{
    if (!tv_spend(p->cx, 1))
        return NULL;
    node.at = tv_span_join(p->tokens[first].at, p->tokens[p->next - 1].at);
    unsigned below = node.left ? node.left->depth : 0;
    below = node.right && node.right->depth > below ? node.right->depth : below;
    for (size_t i = 0; i < node.items.count; i++)
        below = node.items.at[i]->depth > below ? node.items.at[i]->depth : below;
    node.depth = below + 1;
    if (node.depth > TV_MAX_DEPTH)
        return tv_raise(p->cx, TV_LIMIT, node.at, "this nests deeper than the limit of %d levels",
                        TV_MAX_DEPTH);
    return tv_duplicate(p->cx, &node, sizeof node);
}

/* Python's `*x` is `x...`. */
static tv_node *item_of_list(parser *p)
{
    size_t first = p->next;
    bool starred = p->dialect == TV_EXPRESSIONS && accept(p, "*");
    tv_node *item = expression(p);
    return item && starred
               ? finish(p, first, (tv_node){.kind = TV_NODE_UNARY, .text = "...", .left = item})
               : item;
}

/* After an opening bracket: its items, and `closer`. */
static void items(parser *p, const char *closer, tv_node *node)
{
    parser outer = *p;
    p->in_angles = *closer == '>';
    p->in_choice = false;
    while (!tv_failed(p->cx) && !accept(p, closer)) {
        const char *keyword = NULL;
        if (peek(p, 0)->kind == TV_TOKEN_NAME && tv_token_is(peek(p, 1), "=")) {
            keyword = text_of(p, peek(p, 0));
            p->next += 2;
        }
        tv_node *item = item_of_list(p);
        if (!item)
            break;
        item->keyword = keyword;
        TV_PUSH(p->cx, &node->items, item);
        node->trailing_comma = accept(p, ",");
        if (!node->trailing_comma && !at(p, closer))
            unexpected(p, tv_format(p->cx, "',' or '%s'", closer));
    }
    p->in_angles = outer.in_angles;
    p->in_choice = outer.in_choice;
}

/* Tries to parse template arguments. On a syntax error the parser is restored. */
static bool try_arguments(parser *p, tv_node *name, size_t *reached)
{
    size_t open = p->next++;
    tv_mark mark = tv_ctx_mark(p->cx);
    items(p, ">", name);
    if (!tv_failed(p->cx) || !tv_recover(p->cx))
        return true;
    tv_ctx_rewind(p->cx, mark);
    name->items = (tv_nodes){0};
    *reached = p->next;
    p->next = open;
    return false;
}

static bool template_arguments(parser *p, tv_node *name)
{
    size_t open = p->next, reached = 0, unused;
    if (!at(p, "<") || p->compares[open])
        return false;
    if (p->dialect == TV_EXPRESSIONS && !peek(p, 0)->follows_space) {
        p->next++;
        items(p, ">", name);
        return true;
    }
    if (try_arguments(p, name, &reached))
        return true;
    /* In `If<N < 4, A, B>` the inner `<` has taken our `>`. */
    for (size_t inner = open + 2; inner < reached; inner++) {
        if (!tv_token_is(&p->tokens[inner], "<") || p->compares[inner] ||
            !p->tokens[inner].follows_space)
            continue;
        p->compares[inner] = true;
        if (try_arguments(p, name, &unused))
            return true;
        p->compares[inner] = false;
    }
    p->compares[open] = true;
    return false;
}

static unsigned qualifier(parser *p)
{
    return accept(p, "const") ? TV_ERASED_CONST : accept(p, "volatile") ? TV_ERASED_OTHER : 0;
}

/* Skips keywords that do not change the value, and returns the qualifiers among them. */
static unsigned skip_keywords(parser *p)
{
    unsigned erased = 0, one;
    while ((one = qualifier(p)) || accept(p, "typename") || accept(p, "template") ||
           accept(p, "struct") || accept(p, "class") || accept(p, "enum"))
        erased |= one;
    return erased;
}

/* `node` has what came before the name. */
static tv_node *name(parser *p, size_t first, tv_node node)
{
    skip_keywords(p);
    if (peek(p, 0)->kind != TV_TOKEN_NAME)
        return unexpected(p, "a name");
    node.kind = TV_NODE_NAME;
    size_t word = p->next;
    node.text = tv_integer_type_name(p->tokens, p->count, &p->next);
    for (size_t longs = 0; word < p->next; word++)
        if (tv_token_is(&p->tokens[word], "long") && longs++)
            node.erased = TV_ERASED_OTHER;
    if (!node.text)
        node.text = text_of(p, &p->tokens[p->next++]);
    if (tv_equal(node.text, "sizeof") && accept(p, "..."))
        node.text = "sizeof...";
    node.templated = template_arguments(p, &node);
    return finish(p, first, node);
}

/* `?`, `?{div=8}` or `?{i64 div=8}` */
static tv_node *unknown(parser *p, size_t first)
{
    tv_node node = {.kind = TV_NODE_UNKNOWN, .integer = tv_int_of(1)};
    if (accept(p, "{")) {
        p->next += at(p, "i32") || at(p, "i64");
        if (accept(p, "div")) {
            if (!accept(p, "=") || peek(p, 0)->kind != TV_TOKEN_NUMBER)
                return unexpected(p, "a divisor, as in ?{div=8}");
            node.integer = tv_number_value(p->cx, &p->tokens[p->next++], p->dialect);
        }
        if (!accept(p, "}"))
            return unexpected(p, "'}'");
    }
    if (tv_int_is(node.integer, 0))
        return tv_fail_at(p->cx, p->tokens[first].at, "a divisor is at least 1");
    return finish(p, first, node);
}

static tv_node *bracketed(parser *p, size_t first, tv_node_kind kind, const tv_node *left,
                          const char *closer)
{
    tv_node node = {.kind = kind, .left = left};
    items(p, closer, &node);
    return finish(p, first, node);
}

static tv_node *primary(parser *p)
{
    size_t first = p->next;
    const tv_token *token = peek(p, 0);
    bool expressions = p->dialect == TV_EXPRESSIONS;
    if (token->kind == TV_TOKEN_NUMBER) {
        p->next++;
        tv_int value = tv_number_value(p->cx, token, p->dialect);
        bool is_unsigned = !expressions && (memchr(token->text, 'u', token->length) ||
                                            memchr(token->text, 'U', token->length));
        return finish(
            p, first,
            (tv_node){.kind = TV_NODE_INTEGER, .integer = value, .is_unsigned = is_unsigned});
    }
    if (token->kind == TV_TOKEN_STRING) {
        p->next++;
        const char *text = tv_string_value(p->cx, token);
        return finish(p, first, (tv_node){.kind = TV_NODE_STRING, .text = text});
    }
    if (at(p, "_") && joined(p, "-") && peek(p, 2)->kind == TV_TOKEN_NUMBER) {
        p->next += 3; /* CuTe prints _m2 as _-2 */
        const char *text = tv_format(p->cx, "_m%s", text_of(p, token + 2));
        return finish(p, first, (tv_node){.kind = TV_NODE_NAME, .text = text});
    }
    if (token->kind == TV_TOKEN_NAME || at(p, "::"))
        return name(p, first, (tv_node){.global = accept(p, "::")});
    if (accept(p, "("))
        return bracketed(p, first, TV_NODE_PARENS, NULL, ")");
    if (expressions && accept(p, "<"))
        return bracketed(p, first, TV_NODE_TILER, NULL, ">");
    if (expressions && accept(p, "["))
        return bracketed(p, first, TV_NODE_LIST, NULL, "]");
    if (expressions && accept(p, "?"))
        return unknown(p, first);
    return unexpected(p, "a value");
}

/* `...`, or a `*` or `&` that ends a type. */
static const char *type_suffix(parser *p)
{
    const tv_token *after = peek(p, 1);
    bool ends_cast =
        tv_token_is(after, ")") && (p->dialect == TV_CXX || peek(p, 2)->kind == TV_TOKEN_NAME);
    bool ends = after->kind == TV_TOKEN_END ? p->dialect == TV_CXX
                                            : tv_token_is(after, ",") || tv_token_is(after, ">") ||
                                                  tv_token_is(after, "const") || ends_cast;
    if (accept(p, "..."))
        return "...";
    if (ends && accept(p, "*"))
        return "pointer";
    return ends && (accept(p, "&") || accept(p, "&&")) ? "reference" : NULL;
}

/* `(int)x` is int(x). In expressions only a number may follow, as demanglers print it. */
static bool is_cast(const parser *p, const tv_node *node)
{
    if (node->kind != TV_NODE_PARENS || node->items.count != 1)
        return false;
    const tv_node *type = node->items.at[0];
    bool is_pointer = type->kind == TV_NODE_UNARY && tv_equal(type->text, "pointer");
    if (!is_pointer && type->kind != TV_NODE_NAME)
        return false;
    if (is_pointer || p->dialect == TV_CXX)
        return peek(p, 0)->kind == TV_TOKEN_NAME || peek(p, 0)->kind == TV_TOKEN_NUMBER;
    bool is_surely_type =
        (type->left && !type->dotted) || tv_is_among(type->text, strlen(type->text), "int int64_t");
    bool negative = is_surely_type && at(p, "-") && !peek(p, 0)->follows_space;
    return peek(p, negative)->kind == TV_TOKEN_NUMBER;
}

static tv_node *postfix(parser *p)
{
    size_t first = p->next;
    unsigned erased = skip_keywords(p), one;
    tv_node *node = primary(p);
    for (const char *suffix; node;) {
        if ((one = qualifier(p))) {
            erased |= one;
        } else if (at(p, "::") || at(p, ".")) {
            bool dotted = at(p, ".");
            p->next++;
            node = name(p, first, (tv_node){.left = node, .dotted = dotted});
        } else if (accept(p, "(")) {
            node = bracketed(p, first, TV_NODE_CALL, node, ")");
        } else if (accept(p, "{")) {
            node = bracketed(p, first, TV_NODE_BRACES, node, "}");
        } else if (accept(p, "[")) {
            node = bracketed(p, first, TV_NODE_INDEX, node, "]");
        } else if ((suffix = type_suffix(p))) {
            node->erased |= erased;
            erased = tv_equal(suffix, "reference") ? TV_ERASED_OTHER : 0;
            node = finish(p, first, (tv_node){.kind = TV_NODE_UNARY, .text = suffix, .left = node});
        } else if (is_cast(p, node)) {
            tv_node cast = {.kind = TV_NODE_CALL, .left = node->items.at[0]}, *operand = unary(p);
            TV_PUSH(p->cx, &cast.items, operand);
            return finish(p, first, cast);
        } else {
            node->erased |= erased;
            break;
        }
    }
    return node;
}

static tv_node *unary(parser *p)
{
    static const char *const signs[] = {"-", "+", "!", "~"};
    if (!tv_enter(p->cx))
        return NULL;
    size_t first = p->next;
    tv_node node = {.kind = TV_NODE_UNARY};
    for (size_t i = 0; i < TV_COUNT(signs) && !node.text; i++)
        node.text = accept(p, signs[i]) ? signs[i] : NULL;
    tv_node *operand = node.text ? unary(p) : postfix(p);
    if (operand && !node.text && accept(p, "**")) /* binds tighter than a sign on its left */
        node = (tv_node){.kind = TV_NODE_BINARY, .text = "**", .right = unary(p)};
    node.left = operand;
    tv_leave(p->cx);
    return node.text ? finish(p, first, node) : operand;
}

typedef struct {
    const char *text;
    int level[2]; /* by dialect; a higher one binds tighter, and 0 is no operator */
} binary_operator;

/* C's precedence, except that expressions can compare layouts: `a:b == c:d`. */
static const binary_operator operators[] = {
    {"||", {1, 1}},   {"&&", {2, 2}},  {"==", {3, 10}},  {"!=", {3, 10}},  {"o", {4, 0}},
    {":", {5, 0}},    {"..", {6, 0}},  {"|", {7, 7}},    {"^", {8, 8}},    {"&", {9, 9}},
    {"<", {11, 11}},  {">", {11, 11}}, {"<=", {11, 11}}, {">=", {11, 11}}, {"<<", {12, 12}},
    {">>", {12, 12}}, {"+", {13, 13}}, {"-", {13, 13}},  {"*", {14, 14}},  {"/", {14, 14}},
    {"%", {14, 14}},  {"@", {14, 0}},  {"//", {14, 0}},
};

static const binary_operator *operator_here(const parser *p, size_t *tokens)
{
    tv_token token = *peek(p, 0);
    *tokens = 1;
    if (at(p, ">") && (joined(p, "=") || (joined(p, ">") && !p->in_angles))) {
        token = (tv_token){.text = joined(p, "=") ? ">=" : ">>", .length = 2};
        *tokens = 2;
    } else if ((at(p, ">") && p->in_angles) || (at(p, ":") && p->in_choice) || at(p, ",")) {
        return NULL;
    }
    for (size_t i = 0; i < TV_COUNT(operators) && token.length; i++)
        if (*token.text == *operators[i].text && tv_token_is(&token, operators[i].text))
            return &operators[i];
    return NULL;
}

static tv_node *binary(parser *p, int least)
{
    size_t first = p->next, tokens;
    tv_node *node = unary(p);
    for (const binary_operator *o;
         node && (o = operator_here(p, &tokens)) && o->level[p->dialect] >= least;) {
        p->next += tokens;
        const tv_node *right = binary(p, o->level[p->dialect] + 1);
        node = finish(
            p, first,
            (tv_node){.kind = TV_NODE_BINARY, .text = o->text, .left = node, .right = right});
    }
    return node;
}

static tv_node *expression(parser *p)
{
    size_t first = p->next;
    tv_node *test = binary(p, 1);
    if (!test || !accept(p, "?") || !tv_enter(p->cx))
        return tv_failed(p->cx) ? NULL : test;
    bool in_choice = p->in_choice;
    p->in_choice = true;
    tv_node *yes = expression(p);
    p->in_choice = in_choice;
    tv_node *no = accept(p, ":") ? expression(p) : unexpected(p, "':'");
    tv_leave(p->cx);
    tv_node *parts[] = {test, yes, no};
    tv_nodes list = {tv_duplicate(p->cx, parts, sizeof parts), 3, 3};
    return list.at ? finish(p, first, (tv_node){.kind = TV_NODE_CHOICE, .items = list}) : NULL;
}

const tv_node *tv_parse(tv_ctx *cx, const tv_token *tokens, size_t count, tv_dialect dialect)
{
    parser p = {cx,
                tokens,
                count,
                .end = {.text = ""},
                .dialect = dialect,
                .compares = TV_ARRAY(cx, bool, count + 1)};
    if (!p.compares)
        return NULL;
    if (count) {
        tv_span last = tokens[count - 1].at;
        p.end.at = (tv_span){last.source, last.offset + last.length, 0};
    }
    const tv_node *node = expression(&p);
    if (node && p.next < count)
        unexpected(&p, "an operator or the end");
    tv_locate(cx, peek(&p, 0)->at, cx->warning_count);
    return tv_failed(cx) ? NULL : node;
}
