/* A type of the DSL's MLIR dialects becomes a call of the function with the type's own name:
 *
 *     !cute_nvgpu.atom.universal_fma<1x1x1, (f32, f32) -> f32>
 *     !cute_nvgpu.atom.universal_fma([1,1,1], ["f32", "f32"], "f32")
 *
 * Bare words become strings, so that no variable can be taken for one. A string holds CuTe's own
 * notation, whose tokens are taken as they are, apart from those of a tile: [4:1;_]. */
#include "algebra/notation/pastes/paste.h"

/* Reads the rest of a name that began with `!`. NULL if it is not that of a CuTe dialect. */
static const char *read_type_name(tv_paster *p, tv_span *at)
{
    const char *text = tv_text_ahead(&p->lexer);
    if (!tv_starts_with(text, "cute.") && !tv_starts_with(text, "cute_nvgpu."))
        return NULL;
    uint32_t length = 0;
    while (tv_is_name_char(text[length]) || text[length] == '.')
        length++;
    p->lexer.offset += length;
    at->length += length;
    return tv_span_text(p->cx, *at);
}

static void add_notation(tv_paster *p, tv_token string)
{
    uint32_t quote = *string.text & 0x80 ? 3 : 1; /* a curly one takes three bytes */
    uint32_t start = string.at.offset + quote;
    tv_source inside = {.text =
                            tv_substring(p->cx, string.text + quote, string.length - 2 * quote)};
    tv_lexer lexer = {&inside, TV_EXPRESSIONS};
    tv_add_tokens(p, string.at, "decltype(");
    for (tv_token token; (token = tv_lex(&lexer)).kind != TV_TOKEN_END;) {
        token.at = (tv_span){string.at.source, start + token.at.offset, token.at.length};
        if (tv_is_sign(&token, "[;]"))
            tv_add_tokens(p, token.at,
                          *token.text == '['   ? "make_tile("
                          : *token.text == ';' ? ","
                                               : ")");
        else
            TV_PUSH(p->cx, &p->out, token);
    }
    tv_add_tokens(p, string.at, ")");
}

/* 16x8x16 is a list, and `128 b` is the width of a copy. */
static void add_number(tv_paster *p, tv_token number)
{
    if (!memchr(number.text, 'x', number.length)) {
        if (tv_accept(&p->lexer, "b"))
            tv_add_tokens(p, number.at, "copy_bits =");
        TV_PUSH(p->cx, &p->out, number);
        return;
    }
    tv_text list = {.cx = p->cx};
    for (size_t i = 0; i < number.length; i++)
        tv_put_bytes(&list, number.text[i] == 'x' ? "," : &number.text[i], 1);
    tv_add_tokens(p, number.at, tv_format(p->cx, "[%s]", tv_string(&list)));
}

/* A keyword, or a name with parameters such as align<16>, stays a name. */
static void add_word(tv_paster *p, tv_token word)
{
    tv_token next = tv_peek(&p->lexer);
    if (tv_is_sign(&next, "=<"))
        TV_PUSH(p->cx, &p->out, word);
    else
        tv_add_tokens(p, word.at, tv_format(p->cx, "\"%.*s\"", (int)word.length, word.text));
}

/* MLIR parts some parameters with a space or an arrow. */
static void add_missing_comma(tv_paster *p, tv_token next)
{
    const tv_token *last = &p->out.at[p->out.count - 1];
    if (next.kind != TV_TOKEN_PUNCTUATION && !tv_is_sign(last, "([,=!-"))
        tv_add_tokens(p, next.at, ",");
}

/* An attribute such as <"(8,8)"> has brackets with no name before them. */
static void add_sign(tv_paster *p, tv_token sign)
{
    bool named = p->out.at[p->out.count - 1].kind == TV_TOKEN_NAME;
    if (tv_is_sign(&sign, "<"))
        tv_add_tokens(p, sign.at, named ? "(" : "decltype(");
    else if (tv_is_sign(&sign, ">()"))
        tv_add_tokens(p, sign.at, *sign.text == '>' ? ")" : *sign.text == '(' ? "[" : "]");
    else if (!tv_is_sign(&sign, "-") || !tv_accept(&p->lexer, ">"))
        TV_PUSH(p->cx, &p->out, sign);
}

static void add_parameter_token(tv_paster *p, tv_token token)
{
    const char *type = tv_is_sign(&token, "!") ? read_type_name(p, &token.at) : NULL;
    add_missing_comma(p, token);
    if (type)
        tv_add_token(p, token.at, TV_TOKEN_NAME, type);
    else if (token.kind == TV_TOKEN_STRING)
        add_notation(p, token);
    else if (token.kind == TV_TOKEN_NUMBER)
        add_number(p, token);
    else if (token.kind == TV_TOKEN_NAME && !tv_is_sign(&p->out.at[p->out.count - 1], "!"))
        add_word(p, token);
    else
        add_sign(p, token);
}

tv_paste tv_read_mlir_type(tv_paster *p, tv_token first)
{
    const char *name = first.length == 1 ? read_type_name(p, &first.at) : NULL;
    if (!name || *tv_text_ahead(&p->lexer) != '<')
        return TV_NOT_PASTED;
    tv_add_token(p, first.at, TV_TOKEN_NAME, name);
    size_t depth = 0;
    do {
        tv_token token = tv_peek(&p->lexer);
        /* A type that never closes must not take the statements after it. */
        if (token.kind == TV_TOKEN_END ||
            (token.starts_line && p->lexer.source->text[token.at.offset - 1] == '\n'))
            break;
        tv_lex(&p->lexer);
        depth = tv_is_sign(&token, "<") ? depth + 1 : depth - tv_is_sign(&token, ">");
        if (tv_spend(p->cx, 1))
            add_parameter_token(p, token);
    } while (depth && !tv_failed(p->cx));
    return TV_PASTED;
}
