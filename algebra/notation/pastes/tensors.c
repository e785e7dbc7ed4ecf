/* A tensor is printed as `ITERATOR o LAYOUT`, sometimes with its values after it. */
#include "algebra/notation/pastes/paste.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Appends printed_pointer(ELEMENT, "SPACE", ADDRESS, with its parenthesis still open. */
static void begin_pointer(tv_paster *p, tv_span at, tv_token element, const char *space,
                          const char *address)
{
    bool known = tv_starts_with(address, "0x");
    tv_add_tokens(p, at, "printed_pointer(");
    TV_PUSH(p->cx, &p->out, element);
    tv_add_tokens(p, at,
                  tv_format(p->cx, ", \"%s\", 0x0%.*s", space,
                            known ? (int)strspn(address + 2, HEX_DIGITS) : 0,
                            known ? address + 2 : ""));
    p->has_tensor = true;
}

/* The address in `(0x7f00)`, `(0x7f00.4)`, `((nil))` or `(unset)`; "" if there is none. */
static const char *read_address(tv_lexer *lexer)
{
    const char *text = tv_text_ahead(lexer);
    size_t length = tv_starts_with(text, "((nil))") ? 6
                    : *text == '('                  ? 1 + strspn(text + 1, HEX_DIGITS "x.unst")
                                                    : 0;
    if (!length || text[length] != ')')
        return "";
    lexer->offset += (uint32_t)length + 1;
    return text + 1;
}

/* cute::print's gmem_ptr[16b](0x7f00). What wraps a pointer is printed before it, and joined by an
 * underscore: Sw<3,4,3>_smem_ptr[16b](0x400). */
tv_paste tv_read_cute_pointer(tv_paster *p, tv_token first)
{
    static const struct {
        const char *names, *space;
        bool has_bit; /* in 0x7f00.4, the 4 is a bit of that byte */
    } pointers[] = {
        {"gmem_ptr gmem_subptr", "gmem", true},
        {"smem_ptr smem_subptr", "smem", true},
        {"rmem_ptr rmem_subptr", "rmem", true},
        {"ptr subptr", "generic", true},
        {"tmem_ tmem_ptr", "tmem"},
    };
    if (*tv_text_ahead(&p->lexer) != '[' || !tv_accept(&p->lexer, "["))
        return TV_NOT_PASTED;
    bool wrapped = *first.text == '_';
    size_t i = 0;
    while (i < TV_COUNT(pointers) &&
           !tv_is_among(first.text + wrapped, first.length - wrapped, pointers[i].names))
        i++;
    tv_token bits = tv_lex(&p->lexer), element = tv_without_unit(bits);
    if (element.length == bits.length || !tv_accept(&p->lexer, "]"))
        return TV_NOT_PASTED;
    const char *address = read_address(&p->lexer);
    if (wrapped)
        tv_add_tokens(p, first.at, "o");
    if (i == TV_COUNT(pointers)) { /* its name will be refused */
        TV_PUSH(p->cx, &p->out, first);
        return TV_PASTED;
    }
    if (tv_starts_with(address, "unset")) {
        tv_add_tokens(p, first.at, "smem_ptr_flag_bits(");
        TV_PUSH(p->cx, &p->out, element);
    } else {
        begin_pointer(p, first.at, element, pointers[i].space, address);
        const char *point = address + strspn(address, HEX_DIGITS "x");
        if (pointers[i].has_bit && *point == '.' && tv_is_digit(point[1]))
            tv_add_tokens(p, bits.at, tv_format(p->cx, ", %c", point[1]));
    }
    tv_add_tokens(p, bits.at, ")");
    return TV_PASTED;
}

/* cute.printf's raw_ptr(0x7f00: f16, gmem, align<16>) is ptr(f16, gmem, align<16>). */
static tv_paste read_raw_pointer(tv_paster *p, tv_token first)
{
    if (!tv_accept(&p->lexer, "(") || tv_lex(&p->lexer).kind != TV_TOKEN_NUMBER ||
        !tv_accept(&p->lexer, ":"))
        return TV_NOT_PASTED;
    tv_add_tokens(p, first.at, "ptr(");
    p->has_tensor = true;
    return TV_PASTED;
}

/* Outside a kernel, the DSL prints Ptr<0x7f00@gmem> and Tensor<0x7f00@gmem o (4,8):(8,1)>. */
static tv_paste read_host_pointer(tv_paster *p, tv_token first)
{
    tv_token address = tv_accept(&p->lexer, "<") ? tv_lex(&p->lexer) : (tv_token){0};
    if (address.kind != TV_TOKEN_NUMBER || !tv_accept(&p->lexer, "@"))
        return TV_NOT_PASTED;
    tv_token space = tv_lex(&p->lexer);
    if (space.kind != TV_TOKEN_NAME)
        return TV_NOT_PASTED;
    tv_add_tokens(p, first.at, "tensor<");
    begin_pointer(p, address.at, (tv_token){"void", first.at, 4, TV_TOKEN_NAME},
                  tv_span_text(p->cx, space.at), address.text);
    tv_add_tokens(p, space.at, ")");
    return TV_PASTED;
}

tv_paste tv_read_dsl_pointer(tv_paster *p, tv_token first)
{
    if (tv_token_is(&first, "raw_ptr"))
        return read_raw_pointer(p, first);
    return tv_is_among(first.text, first.length, "Ptr Tensor") ? read_host_pointer(p, first)
                                                               : TV_NOT_PASTED;
}

/* An origin that is no tuple is printed with nothing between: ArithTuple_0, ArithTuple16. */
tv_paste tv_read_origin(tv_paster *p, tv_token first)
{
    static const char prefix[] = "ArithTuple";
    bool is_origin = tv_starts_with(first.text, prefix);
    p->has_tensor |= is_origin || tv_token_is(&first, "counting_iter");
    if (!is_origin || first.length == strlen(prefix))
        return TV_NOT_PASTED;
    first.text += strlen(prefix);
    first.length -= (uint32_t)strlen(prefix);
    if (!tv_is_digit(first.text[*first.text == '_']))
        return TV_NOT_PASTED;
    first.kind = *first.text == '_' ? TV_TOKEN_NAME : TV_TOKEN_NUMBER;
    tv_add_tokens(p, first.at, "make_inttuple_iter(");
    TV_PUSH(p->cx, &p->out, first);
    tv_add_tokens(p, first.at, ")");
    return TV_PASTED;
}

/* The offset of a sliced swizzle is a MixedBits: M_STATIC|(DYNAMIC&MASK)=VALUE. */
tv_paste tv_read_mixed_bits(tv_paster *p, tv_token first)
{
    const char *text = tv_text_ahead(&p->lexer);
    if (!tv_starts_with(first.text, "M_") || !tv_starts_with(text, "|("))
        return TV_NOT_PASTED;
    size_t length = 2 + strspn(text + 2, "0123456789&");
    if (!tv_starts_with(text + length, ")="))
        return TV_NOT_PASTED;
    p->lexer.offset += (uint32_t)length + 2;
    return TV_PASTED;
}

/* Skips the rows under the heading of CuTe's print_tensor, and the rules between them. */
static void skip_rows(tv_lexer *lexer)
{
    for (const char *end = tv_text_ahead(lexer); *end == '\n';) {
        const char *row = end + 1;
        end = row + strspn(row, "0123456789 .,+-=()_eifna");
        if ((*end && *end != '\n') || !strchr(" -=0123456789(", *row) || end == row)
            return;
        lexer->offset = (uint32_t)(end - lexer->source->text);
    }
}

/* Skips the DSL's list of values, up to the parenthesis that closes it. Its lines are indented, so
 * one that was cut short does not take the statements after it. */
static tv_paste skip_list(tv_lexer *lexer)
{
    const char *text = tv_text_ahead(lexer);
    for (size_t depth = 0; *text && (*text != ')' || depth); text++) {
        if (*text == '\n' && !strchr(" \t\n)", text[1]))
            break;
        depth = *text == '(' ? depth + 1 : depth - (*text == ')');
    }
    lexer->offset = (uint32_t)(text - lexer->source->text);
    return *text == ')' ? TV_PASTED : TV_PASTE_CUT_OFF;
}

/* CuTe writes `TENSOR:` above the values. The DSL writes `TENSOR = ( VALUES )` in cute.printf, and
 * `tensor(TENSOR, data= VALUES)` in cute.print_tensor. */
tv_paste tv_read_tensor_values(tv_paster *p, tv_token first)
{
    if (!p->has_tensor || first.length > 1)
        return TV_NOT_PASTED;
    if (*first.text == ',') {
        bool values = tv_accept(&p->lexer, "data") && tv_accept(&p->lexer, "=");
        if (values) /* a verbose list opens a parenthesis, and shares the tensor's to close it */
            tv_accept(&p->lexer, "(");
        return values ? skip_list(&p->lexer) : TV_NOT_PASTED;
    }
    if (p->brackets)
        return TV_NOT_PASTED;
    if (*first.text == '=') {
        tv_paste paste = tv_accept(&p->lexer, "(") ? skip_list(&p->lexer) : TV_PASTE_CUT_OFF;
        p->lexer.offset += paste == TV_PASTED;
        return paste;
    }
    p->lexer.offset += (uint32_t)strspn(tv_text_ahead(&p->lexer), " ");
    if (!strchr("\n", *tv_text_ahead(&p->lexer)))
        return TV_NOT_PASTED;
    skip_rows(&p->lexer);
    return TV_PASTED;
}
