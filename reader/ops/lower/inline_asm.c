/* An asm statement is a step already. Its operands are read before it, and assigned after it. */
#include "reader/ops/op_readers.h"

/* The text of the string literals that open `*tokens`, with each escape as a space. A comment ends
 * with its line, so it is left out. */
static const char *take_strings(tv_ctx *cx, tv_run *tokens)
{
    tv_text out = {.cx = cx};
    bool in_comment = false;
    for (; tokens->count && tokens->at->kind == TV_TOKEN_STRING;
         *tokens = tv_run_from(*tokens, 1)) {
        const char *text = tokens->at->text + 1, *end = text + tokens->at->length - 2;
        while (text < end) {
            size_t plain = strcspn(text, "\\/\"");
            bool escape = *text == '\\';
            in_comment =
                escape && text[1] == 'n' ? false : in_comment || (*text == '/' && text[1] == '/');
            if (!in_comment && !(escape && text[1] == '\n'))
                tv_put_bytes(&out, escape ? " " : text, plain ? plain : 1);
            text += escape ? 2 : plain ? plain : 1;
        }
    }
    return tv_string(&out);
}

/* 0 for an immediate, and -1 for a letter that is not PTX's. */
static int bits_of_constraint(char letter)
{
    return letter == 'r' || letter == 'f'   ? 32
           : letter == 'l' || letter == 'd' ? 64
           : letter == 'h'                  ? 16
           : letter == 'n'                  ? 0
                                            : -1;
}

static tv_step_operand take_operand(tv_body *body, tv_run *tokens, bool is_output,
                                    tv_c_expression *e)
{
    const tv_token *constraint = tokens->at;
    *e = tv_integer(&tv_c_int, 0);
    if (constraint->kind != TV_TOKEN_STRING || constraint->length < 3 ||
        !tv_run_is(*tokens, 1, "(")) {
        tv_unexpected(body, *tokens);
        return (tv_step_operand){0};
    }
    tv_run inside = tv_run_inside(*tokens, 1);
    *tokens = tv_run_from(*tokens, inside.count + 3);
    const tv_variable *v = inside.count == 1 ? tv_variable_named(body, inside.at) : NULL;
    *e = v && v->kind == TV_NAMES_EXPRESSION ? v->expression /* the common case, without parsing */
                                             : tv_whole_expression(body, inside);
    char access = constraint->text[1];
    tv_step_operand operand = {.bits = bits_of_constraint(constraint->text[constraint->length - 2]),
                               .reads = access != '=',
                               .writes = is_output};
    tv_c_expression value = operand.reads ? tv_rvalue(body, *e) : *e;
    operand.in = value.value;
    bool fits = operand.bits ? tv_c_is_scalar(value.type) && 8 * value.type->bytes == operand.bits
                             : value.value.kind == TV_BODY_CONSTANT && !is_output;
    bool takes_float = strchr("fd", constraint->text[constraint->length - 2]) != NULL;
    if (takes_float ? tv_c_is_integer(value.type)
                    : tv_c_same_type(value.type, &tv_c_float) && operand.bits)
        fits = false;
    if (!fits || is_output != (access == '=' || access == '+'))
        tv_not_followed(body, "gives the constraint %s to `%s`",
                        tv_token_text(body->scratch, constraint),
                        tv_run_text(body->scratch, inside));
    return operand;
}

static bool has_no_effect(const char *text)
{
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    TV_EACH_OP_READER (row)
        for (const char *const *idle = row->asm_without_effect; idle && *idle; idle++)
            if (strlen(*idle) == length && tv_starts_with(text, *idle))
                return true;
    return !length;
}

bool tv_lower_asm(tv_body *body, tv_run statement)
{
    size_t open = 1U + tv_run_among(statement, 1, "volatile __volatile__");
    if (!tv_run_among(statement, 0, "asm __asm__ __asm"))
        return false;
    tv_run tokens = tv_run_inside(statement, open);
    const char *text = take_strings(body->scratch, &tokens);
    if (open + 2 > statement.count || (tokens.count && !tv_run_among(tokens, 0, ": ::")))
        tv_not_followed(body, "has an asm whose text is not just string literals");

    size_t most = tokens.count / 4, count = 0, outputs = 0, section = 0; /* 1: outputs; 2: inputs */
    tv_step_operand *operands = TV_ARRAY(body->scratch, tv_step_operand, most + 1);
    tv_c_expression *targets = TV_ARRAY(body->scratch, tv_c_expression, most + 1);
    while (tokens.count && section < 3 && count <= most && tv_follows(body)) {
        size_t colons = *tokens.at->text == ':' ? tokens.at->length : 0;
        section += colons;
        if (colons || tv_punctuator(tokens.at) == ',') {
            tokens = tv_run_from(tokens, 1);
            continue;
        }
        operands[count] = take_operand(body, &tokens, section == 1, &targets[count]);
        outputs += section == 1;
        count++;
    }
    if (!count && has_no_effect(text))
        return true;
    tv_add_step(body, (tv_step){TV_STEP_ASM, text, operands, count});
    for (size_t i = 0; i < outputs && tv_follows(body); i++)
        tv_store(body, targets[i], (tv_c_expression){targets[i].type, operands[i].out});
    return true;
}
