/* Python's `//` and slices.
 *
 * `//` is a comment in C++ and a division in Python. It divides only where the rest of its line
 * reads as code, and the statement is Python's or cannot close without that rest. */
#include "algebra/notation/pastes/paste.h"

/* What follows a `//` on its line. */
typedef struct {
    tv_span at;
    bool is_code;   /* it has no two words in a row, and no sign that arithmetic lacks */
    bool closes;    /* a bracket that was open before it */
    bool is_python; /* it has a name such as cute.size */
    bool starts_with_word;
} remainder_of_line;

static bool is_word(const tv_token *token)
{
    return token->kind == TV_TOKEN_NAME || token->kind == TV_TOKEN_NUMBER;
}

/* The last token so far, if an operand ends with it; else NULL. */
static const tv_token *end_of_operand(const tv_paster *p)
{
    const tv_token *last = p->out.count ? &p->out.at[p->out.count - 1] : NULL;
    return last && (is_word(last) || tv_is_sign(last, ")]")) ? last : NULL;
}

static bool names_the_dsl(const tv_token *token)
{
    return token->kind == TV_TOKEN_NAME && token->text[token->length] == '.' &&
           tv_is_among(token->text, token->length, "cute cutlass");
}

/* Moves the lexer past a `//`, if one is next. */
static bool skip_slashes(tv_lexer *lexer)
{
    size_t blanks = strspn(tv_text_ahead(lexer), " \t");
    bool found = tv_starts_with(tv_text_ahead(lexer) + blanks, "//");
    lexer->offset += found ? (uint32_t)blanks + 2 : 0;
    return found;
}

static remainder_of_line read_remainder(tv_lexer lexer)
{
    tv_token token = tv_lex(&lexer), last = {0};
    remainder_of_line rest = {token.at, !token.starts_line,
                              .starts_with_word = token.kind == TV_TOKEN_NAME};
    for (int depth = 0; !token.starts_line && rest.is_code; token = tv_lex(&lexer)) {
        rest.is_code = is_word(&token) ? !is_word(&last)
                                       : token.kind == TV_TOKEN_PUNCTUATION &&
                                             (rest.closes || !tv_is_sign(&token, ":?"));
        depth += tv_is_sign(&token, "([") - tv_is_sign(&token, ")]");
        rest.closes |= depth < 0;
        rest.is_python |= names_the_dsl(&token);
        rest.at = tv_span_join(rest.at, token.at);
        last = skip_slashes(&lexer) ? (tv_token){0} : token;
    }
    return rest;
}

bool tv_read_division(tv_paster *p)
{
    const tv_token *last = end_of_operand(p);
    if (!last)
        return false;
    p->is_python |= names_the_dsl(last);
    tv_lexer past = p->lexer;
    if (!skip_slashes(&past))
        return false;
    if (!p->divides) {
        remainder_of_line rest = read_remainder(past);
        bool in_brackets = p->brackets > 0;
        p->divides = rest.is_code && (rest.is_python || (in_brackets && rest.closes) ||
                                      (p->is_python && (in_brackets || !rest.starts_with_word)));
        if (rest.is_code && !p->divides && !in_brackets)
            p->comment = rest.at;
        else if (rest.is_code && !p->divides && !rest.starts_with_word && *last->text != '_')
            tv_warn_of_comment(p->cx, rest.at);
    }
    if (!p->divides)
        return false;
    p->lexer = past;
    tv_add_token(p, (tv_span){past.source, past.offset - 2, 2}, TV_TOKEN_PUNCTUATION, "//");
    return true;
}

void tv_warn_of_comment(tv_ctx *cx, tv_span comment)
{
    tv_warn(cx, comment,
            "'//' was taken for a comment, so nothing is divided by this; write '/' to divide, or "
            "'#' for a comment");
}

/* `x[begin:end]` is x.__getslice__(begin, end), with None for an end that is left out. */
tv_paste tv_read_slice(tv_paster *p, tv_token first)
{
    enum { LONGEST = 32 }; /* tokens, so that a subscript that is no slice costs little */
    if (!end_of_operand(p))
        return TV_NOT_PASTED;
    tv_add_tokens(p, first.at, ".__getslice__(");
    bool has_colon = false, is_empty = true;
    for (int count = 0, depth = 0; count < LONGEST; count++) {
        tv_token token = tv_lex(&p->lexer);
        if (!depth && tv_is_sign(&token, has_colon ? "]" : ":")) {
            tv_add_tokens(p, token.at, is_empty ? "None" : "");
            tv_add_tokens(p, token.at, has_colon ? ")" : ",");
            if (has_colon)
                return TV_PASTED;
            has_colon = is_empty = true;
            continue;
        }
        if (token.starts_line || (!depth && tv_is_sign(&token, ")],?:")))
            break;
        depth += tv_is_sign(&token, "([") - tv_is_sign(&token, ")]");
        is_empty = false;
        TV_PUSH(p->cx, &p->out, token);
    }
    return TV_NOT_PASTED;
}
