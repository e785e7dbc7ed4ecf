/* The arguments that CuTe prints when cuTensorMapEncodeTiled rejects them: a heading, a name and a
 * value on each line, and then the driver's error code.
 *
 *     TMA Desc Addr:   0x7ffc0a00
 *     format         6
 *     globalDim      (100,48,1,1,1)
 *     Error: Failed to initialize the TMA descriptor 1
 */
#include "algebra/notation/pastes/paste.h"

static bool accept_all(tv_lexer *lexer, const char *const *words)
{
    tv_lexer past = *lexer;
    for (; *words; words++)
        if (!tv_accept(&past, *words))
            return false;
    *lexer = past;
    return true;
}

/* The first token of the next line, if that line is a name and then a number or a tuple of them. */
static bool read_name(tv_lexer *lexer, tv_token *name)
{
    tv_lexer past = *lexer;
    *name = tv_lex(&past);
    tv_token value = tv_peek(&past);
    bool spaced = value.at.offset > name->at.offset + name->length;
    if (name->kind != TV_TOKEN_NAME || !name->starts_line || value.starts_line || !spaced ||
        (value.kind != TV_TOKEN_NUMBER && !tv_is_sign(&value, "(")))
        return false;
    *lexer = past;
    return true;
}

static void add_argument(tv_paster *p, tv_span at, const char *name)
{
    tv_add_token(p, at, TV_TOKEN_NAME, name);
    tv_add_tokens(p, at, "=");
    for (int depth = 0; !tv_failed(p->cx);) {
        tv_token token = tv_peek(&p->lexer);
        if (token.kind == TV_TOKEN_END || token.starts_line)
            break;
        TV_PUSH(p->cx, &p->out, tv_lex(&p->lexer));
        depth += tv_is_sign(&token, "(") - tv_is_sign(&token, ")");
        if (depth <= 0)
            break;
    }
    tv_add_tokens(p, at, ",");
}

/* In a debug build, the C library's report of CuTe's assert(false) follows the dump. */
static void skip_assertion(tv_paster *p)
{
    const char *ahead = tv_text_ahead(&p->lexer);
    size_t gap = strspn(ahead, " \r\n"), length = gap + strcspn(ahead + gap, "\n");
    const char *line = tv_substring(p->cx, ahead, length);
    if (line && strstr(line, "Assertion `false' failed"))
        p->lexer.offset += (uint32_t)length;
}

tv_paste tv_read_tensor_map(tv_paster *p, tv_token first)
{
    static const char *const heading[] = {"Desc", "Addr", ":", NULL};
    static const char *const error[] = {"Error", ":",   "Failed",     "to", "initialize",
                                        "the",   "TMA", "descriptor", NULL};
    if (!tv_token_is(&first, "TMA") || !accept_all(&p->lexer, heading))
        return TV_NOT_PASTED;
    if (tv_peek(&p->lexer).kind == TV_TOKEN_NUMBER)
        tv_lex(&p->lexer);
    tv_add_tokens(p, first.at, "printed_tensor_map(");
    bool complete = false;
    for (tv_token name; !complete && read_name(&p->lexer, &name) && !tv_failed(p->cx);) {
        add_argument(p, name.at, tv_substring(p->cx, name.text, name.length));
        complete = tv_token_is(&name, "oobFill");
    }
    if (accept_all(&p->lexer, error))
        add_argument(p, first.at, "error");
    skip_assertion(p);
    tv_add_tokens(p, first.at, ")");
    return complete || tv_peek(&p->lexer).kind != TV_TOKEN_END ? TV_PASTED : TV_PASTE_CUT_OFF;
}
