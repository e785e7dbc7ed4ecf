/* The opcode and the operands of an asm statement that is one instruction. */
#include "reader/ops/op_readers.h"

#include <stdlib.h>

struct tv_asm_predicate {
    const char *name;
    tv_asm_operand operand;
};

/* --- Operands --- */

bool tv_asm_accept(tv_asm *s, char c)
{
    bool there = *s->at == c;
    s->at += there;
    return there;
}

static tv_asm_operand bound_operand(const tv_asm *s, size_t index)
{
    if (index >= s->step->operand_count)
        return (tv_asm_operand){0};
    const tv_step_operand *bound = &s->step->operands[index];
    tv_body_value input = bound->reads ? bound->in : (tv_body_value){TV_BODY_UNSET};
    tv_asm_operand operand = {input, input, bound->bits, bound->writes, bound};
    size_t parameter = s->ends_in ? s->ends_in[index] : 0;
    if (bound->writes)
        operand.value =
            parameter ? (tv_body_value){TV_BODY_PARAMETER, bound->bits / 8, (int64_t)parameter - 1}
                      : bound->out;
    return operand;
}

static const char *take_name(tv_asm *s)
{
    const char *name = s->at;
    for (tv_asm_accept(s, '%'); tv_is_name_char(*s->at);)
        s->at++;
    return tv_substring(s->body->scratch, name, (size_t)(s->at - name));
}

tv_asm_operand tv_asm_next_operand(tv_asm *s)
{
    bool bound = *s->at == '%';
    if (!tv_is_digit(s->at[bound || *s->at == '-'])) {
        const char *name = take_name(s);
        for (size_t i = s->predicates.count; i-- > 0;)
            if (tv_equal(s->predicates.at[i].name, name))
                return s->predicates.at[i].operand;
        return (tv_asm_operand){0};
    }
    char *end;
    long number = strtol(s->at + bound, &end, bound ? 10 : 0);
    s->at = end;
    return bound ? bound_operand(s, (size_t)number)
                 : (tv_asm_operand){tv_body_constant(number), tv_body_constant(number)};
}

size_t tv_asm_operand_count(const tv_asm *s)
{
    size_t count = 1;
    int depth = 0;
    for (const char *at = s->at; *at; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        count += !depth && *at == ',';
    }
    return count;
}

/* The sources or the destinations, each once and in order. They must be of 32 bits, except in one
 * thread's own access. */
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
            b.value.bytes != side.bits / 8 ||
            b.value.number != i + (destination ? op->src.count : 0))
            return false;
    }
    return (tv_signature_of(in).lanes == 1 || side.bits == 32) &&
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
    return b.value.kind == kind && !b.value.offset && !b.output &&
           b.bits >= (kind == TV_BODY_ADDRESS ? 64 : 32) &&
           b.value.number == (destination ? op->src.count : 0) &&
           (!tv_asm_accept(s, '+') || tv_asm_accept(s, '0')) && tv_asm_accept(s, ']');
}

bool tv_is_block_address(const tv_body *body, tv_body_value value, tv_end end, int64_t *offset)
{
    for (size_t i = body->steps.count; i-- > 0 && value.kind == TV_BODY_OTHER;) {
        const tv_step *step = &body->steps.at[i];
        if (step->kind != TV_STEP_SUM || !tv_body_same(step->operands[0].out, value) ||
            step->operands[2].in.kind != TV_BODY_CONSTANT)
            continue;
        *offset += (int32_t)step->operands[2].in.number;
        value = step->operands[1].in;
    }
    return value.kind == TV_BODY_PARAMETER && value.bytes == 4 &&
           body->op->registers[end].count == 1 &&
           (size_t)value.number == body->first_parameter[end];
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

/* --- Statements --- */

/* Sets the opcode and the operand text from the instruction that `text` starts with, and returns
 * what follows its semicolon. NULL if there is none. */
static const char *take_instruction(tv_asm *s, const char *text)
{
    size_t length = strcspn(text, " \t{[%;");
    const char *end = strchr(text, ';');
    char *operands = end ? tv_alloc(s->body->scratch, (size_t)(end - text) + 2, 1) : NULL;
    if (!operands)
        return NULL;
    s->opcode = tv_substring(s->body->scratch, text, length);
    s->at = operands;
    for (text += length; text <= end; text++)
        if (*text != ' ' && *text != '\t')
            *operands++ = *text;
    return text;
}

static bool declares(tv_ctx *cx, const char *text, const char *name)
{
    for (text = strstr(text, ".pred"); text; text = strstr(text + 1, ".pred"))
        if (tv_run_has(tv_run_lex(cx, "<asm>", tv_substring(cx, text, strcspn(text, ";"))), name))
            return true;
    return false;
}

/* Whether its braces match, and enclose any declaration, which a second call would repeat. */
static bool is_self_contained(const char *text)
{
    int depth = 0;
    for (; *text && depth >= 0; text++) {
        depth += (*text == '{') - (*text == '}');
        if (!depth && *text == '.' && tv_starts_with(text, ".reg"))
            return false;
    }
    return !depth;
}

/* Takes `setp.ne.b32 p, %1, 0;`. */
static bool take_predicate(tv_asm *s)
{
    if (!tv_is_among(s->opcode, strlen(s->opcode), "setp.ne.b32 setp.ne.u32 setp.ne.s32"))
        return false;
    const char *name = take_name(s);
    tv_asm_operand operand = tv_asm_accept(s, ',') ? tv_asm_next_operand(s) : (tv_asm_operand){0};
    operand.bits = 1;
    TV_PUSH(s->body->scratch, &s->predicates, (struct tv_asm_predicate){name, operand});
    return tv_equal(s->at, ",0;") && !operand.output &&
           declares(s->body->scratch, s->step->text, name);
}

tv_asm tv_asm_of(tv_body *body, const tv_step *step)
{
    static const char around[] = " \t{}";
    tv_asm s = {body, step, .at = ""};
    const char *text = step->text;
    do
        text = take_instruction(&s, text + strspn(text, around));
    while (text && (tv_starts_with(s.opcode, ".reg") || take_predicate(&s)));
    if (!text || text[strspn(text, around)] || *s.opcode == '@' || !is_self_contained(step->text))
        s.opcode = NULL;
    return s;
}
