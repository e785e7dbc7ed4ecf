#include "algebra/notation/pastes/paste.h"

bool tv_accept(tv_lexer *lexer, const char *text)
{
    tv_lexer past = *lexer;
    tv_token next = tv_lex(&past);
    if (!tv_token_is(&next, text))
        return false;
    *lexer = past;
    return true;
}

void tv_add_token(tv_paster *p, tv_span at, tv_token_kind kind, const char *text)
{
    TV_PUSH(p->cx, &p->out, (tv_token){text, at, (uint32_t)strlen(text), (uint8_t)kind});
}

void tv_add_tokens(tv_paster *p, tv_span at, const char *text)
{
    tv_source source = {.text = text};
    tv_lexer lexer = {&source, TV_EXPRESSIONS};
    for (tv_token token; (token = tv_lex(&lexer)).kind != TV_TOKEN_END;) {
        token.at = at;
        TV_PUSH(p->cx, &p->out, token);
    }
}

tv_token tv_without_unit(tv_token token)
{
    token.length -= token.kind == TV_TOKEN_NUMBER && token.text[token.length - 1] == 'b';
    return token;
}

static const struct {
    const char *initials; /* of the first token, so that most tokens try no reader */
    tv_paste_reader *read;
} readers[] = {
    {"TCM", tv_read_block},       {"_gprst", tv_read_cute_pointer},
    {"rPT", tv_read_dsl_pointer}, {"Ac", tv_read_origin},
    {"M", tv_read_mixed_bits},    {":,=", tv_read_tensor_values},
    {"!", tv_read_mlir_type},     {"(", tv_read_aka},
    {"[", tv_read_slice},         {"T", tv_read_tensor_map},
};

tv_paste tv_read_pasted(tv_paster *p, tv_token first)
{
    for (size_t i = 0; i < TV_COUNT(readers); i++) {
        if (!strchr(readers[i].initials, *first.text))
            continue;
        tv_lexer before = p->lexer;
        size_t count = p->out.count;
        tv_paste paste = readers[i].read(p, first);
        if (paste != TV_NOT_PASTED)
            return paste;
        p->lexer = before;
        p->out.count = count;
    }
    return TV_NOT_PASTED;
}

/* nvcc and clang name a type twice: "as it was written" (aka "with its aliases expanded"). */
tv_paste tv_read_aka(tv_paster *p, tv_token first)
{
    (void)first;
    tv_token *written = p->out.count ? &p->out.at[p->out.count - 1] : NULL;
    if (!written || written->kind != TV_TOKEN_STRING || !tv_accept(&p->lexer, "aka"))
        return TV_NOT_PASTED;
    tv_token expanded = tv_lex(&p->lexer);
    if (expanded.kind != TV_TOKEN_STRING || !tv_accept(&p->lexer, ")"))
        return TV_NOT_PASTED;
    *written = expanded;
    return TV_PASTED;
}
