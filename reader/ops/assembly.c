/* Inline PTX. The statement's operands must be exactly the op's registers, in order. */
#include "reader/ops/op_readers.h"

#include <ctype.h>
#include <stdlib.h>

/* The text of the string literals that open `*rest`, with each escape as a space. */
static const char *take_strings(tv_ctx *cx, tv_run *rest)
{
    tv_text out = {.cx = cx};
    for (; rest->count && rest->at->kind == TV_TOKEN_STRING; *rest = tv_run_from(*rest, 1)) {
        const char *text = rest->at->text;
        for (size_t i = 1; i + 1 < rest->at->length; i++) {
            bool blank = text[i] == '\\' && strchr("ntr\n", text[i + 1]);
            tv_put_bytes(&out, blank ? " " : text + i, 1);
            i += blank;
        }
    }
    return tv_string(&out);
}

static void read_bound_operands(tv_asm *s, tv_run rest)
{
    size_t section = 0; /* 1 for outputs, 2 for inputs */
    while (rest.count && section < 3) {
        const char *constraint = take_strings(s->body->cx, &rest);
        if (*constraint && tv_run_is(rest, 0, "(")) {
            char letter = constraint[strlen(constraint) - 1];
            int64_t bits = strchr("rf", letter)   ? 32
                           : strchr("ld", letter) ? 64
                           : letter == 'h'        ? 16
                           : letter == 'q'        ? 128
                                                  : 0;
            TV_PUSH(s->body->cx, &s->bound,
                    (tv_asm_operand){tv_body_value_of(s->body, tv_run_inside(rest, 0)), bits,
                                     section == 1});
        }
        section += tv_run_is(rest, 0, ":") + 2U * tv_run_is(rest, 0, "::");
        rest = tv_run_from(rest, tv_run_skip(rest, 0));
    }
}

bool tv_asm_accept(tv_asm *s, char c)
{
    bool there = *s->at == c;
    s->at += there;
    return there;
}

tv_asm_operand tv_asm_next_operand(tv_asm *s)
{
    bool bound = tv_asm_accept(s, '%');
    if (!isdigit((unsigned char)*s->at))
        return (tv_asm_operand){0};
    char *end;
    long number = strtol(s->at, &end, bound ? 10 : 0);
    s->at = end;
    if (!bound)
        return (tv_asm_operand){{TV_BODY_CONSTANT, number}};
    return (size_t)number < s->bound.count ? s->bound.at[number] : (tv_asm_operand){0};
}

/* The sources or the destinations, each once and in order. They must be of 32 bits, except in a
 * plain load or store. */
bool tv_asm_match_registers(tv_asm *s, tv_end end, tv_instruction in)
{
    bool destination = end == TV_DESTINATION;
    const tv_op *op = s->body->op;
    tv_registers side = destination ? op->dst : op->src;
    bool braces = tv_asm_accept(s, '{');
    for (int64_t i = 0; i < side.count; i++) {
        if (i && !(braces && tv_asm_accept(s, ',')))
            return false;
        tv_asm_operand b = tv_asm_next_operand(s);
        if (b.value.kind != TV_BODY_PARAMETER || b.output != destination || b.bits != side.bits ||
            b.value.number != i + (destination ? op->src.count : 0))
            return false;
    }
    return (tv_is_assignment(in) || side.bits == 32) &&
           side.count * side.bits == tv_signature_of(in).operands[end].bits &&
           (!braces || tv_asm_accept(s, '}'));
}

bool tv_asm_match_address(tv_asm *s, tv_end end, tv_body_value_kind kind)
{
    bool destination = end == TV_DESTINATION;
    const tv_op *op = s->body->op;
    if ((destination ? op->dst : op->src).count != 1 || !tv_asm_accept(s, '['))
        return false;
    tv_asm_operand b = tv_asm_next_operand(s);
    return b.value.kind == kind && !b.output && b.bits >= (kind == TV_BODY_ADDRESS ? 64 : 32) &&
           b.value.number == (destination ? op->src.count : 0) &&
           (!tv_asm_accept(s, '+') || tv_asm_accept(s, '0')) && tv_asm_accept(s, ']');
}

static bool match_end(tv_asm *s, tv_end end, const char *opcode, tv_instruction in)
{
    if (tv_signature_of(in).operands[end].space == TV_REGISTERS)
        return tv_asm_match_registers(s, end, in);
    return tv_asm_match_address(
        s, end, strstr(opcode, ".shared") ? TV_BODY_SHARED_ADDRESS : TV_BODY_ADDRESS);
}

bool tv_match_asm_operands(tv_asm *s, const char *opcode, tv_instruction *in)
{
    if (!tv_starts_with(opcode, "copy")) /* our spelling of an assignment is no PTX */
        *in = tv_instruction_parse(opcode);
    if (tv_is_mma(*in))
        *in = (tv_instruction){0};
    return in->family && match_end(s, TV_DESTINATION, opcode, *in) && tv_asm_accept(s, ',') &&
           match_end(s, TV_SOURCE, opcode, *in);
}

/* The text without the blanks, and the braces, that may wrap an instruction. */
static const char *unwrapped(tv_ctx *cx, const char *text)
{
    const char *end = text + strlen(text);
    for (bool wrapped = true; wrapped;) {
        text += strspn(text, " \t");
        while (end > text && strchr(" \t", end[-1]))
            end--;
        wrapped = end - text >= 2 && *text == '{' && end[-1] == '}';
        text += wrapped;
        end -= wrapped;
    }
    return tv_substring(cx, text, end > text ? (size_t)(end - text) : 0);
}

tv_instruction tv_recognise_asm(tv_body *body, tv_run tokens)
{
    tv_ctx *cx = body->cx;
    size_t open =
        tokens.count > 1 && tv_token_among(&tokens.at[1], "volatile __volatile__") ? 2 : 1;
    if (!tv_token_among(tokens.at, "asm __asm__ __asm") || !tv_run_is(tokens, open, "(") ||
        tv_run_skip(tokens, open) != tokens.count)
        return (tv_instruction){0};
    tv_run rest = tv_run_inside(tokens, open);
    const char *text = unwrapped(cx, take_strings(cx, &rest)), *semicolon = strchr(text, ';');
    if ((rest.count && !tv_token_among(rest.at, ": ::")) || !semicolon || semicolon[1] ||
        *text == '@')
        return tv_no_model(body, "the asm in copy() is not one plain instruction");

    size_t length = strcspn(text, " \t{[%;");
    const char *opcode = tv_substring(cx, text, length);
    tv_text operands = {.cx = cx};
    for (const char *p = text + length; *p; p++)
        tv_put_bytes(&operands, p, !isspace((unsigned char)*p));
    tv_asm s = {body, .at = tv_string(&operands)};
    read_bound_operands(&s, rest);
    tv_asm_matcher *match = tv_match_asm_operands;
    TV_EACH_OP_READER (row)
        if (row->asm_prefix && tv_starts_with(opcode, row->asm_prefix))
            match = row->match_asm;
    tv_instruction in = {0};
    bool matched = match(&s, opcode, &in) && tv_asm_accept(&s, ';');
    if (!in.family)
        return tv_no_model(body, "there is no model of %s", opcode);
    if (matched)
        return in;
    return tv_no_model(
        body, "the operands of %s are not just the op's sources and destinations, in order",
        opcode);
}
