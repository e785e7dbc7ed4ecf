/* Whether a lowered body is one instruction on the op's own operands. Such an op needs no emulator:
 * its instruction's model judges it, and plans can use it. */
#include "reader/ops/op_readers.h"

#include <inttypes.h>

/* --- Assignments --- */

/* Whether the op's one destination ends up with each byte of its one source. */
static bool is_assignment(const tv_body *body)
{
    const tv_op *op = body->op;
    if (op->kind != TV_COPY_TRAIT || body->register_count != 2 || op->src.count != 1)
        return false;
    const tv_c_object *from = &body->objects.at[0], *to = &body->objects.at[1];
    int64_t left = to->type->bytes;
    const tv_c_write *w = to->writes;
    for (; w && w->offset + w->bytes == left; w = w->earlier) {
        tv_body_value v = w->value;
        if ((v.kind != TV_BODY_PARAMETER && v.kind != TV_BODY_PART) || v.number ||
            v.offset != w->offset || v.bytes != w->bytes)
            return false;
        left = w->offset;
    }
    return !left && from->type->bytes == to->type->bytes;
}

/* --- Inline PTX --- */

/* For each operand of the step, the parameter in which it ends up. NULL if a parameter ends up with
 * anything else. */
static const size_t *outputs_of(tv_body *body, const tv_step *step)
{
    size_t *ends_in = TV_ARRAY(body->scratch, size_t, step->operand_count + 1);
    for (size_t i = 0; ends_in && i < body->parameter_count; i++) {
        const tv_c_object *parameter = &body->objects.at[i];
        const tv_c_write *w = parameter->writes;
        if (w && parameter->addressed)
            return NULL;
        if (!w || (!parameter->by_reference && step->kind == TV_STEP_ASM))
            continue;
        size_t k = step->operand_count && w->value.kind == TV_BODY_OTHER
                       ? (size_t)(w->value.number - step->operands[0].out.number)
                       : SIZE_MAX;
        if (k >= step->operand_count || ends_in[k] || w->bytes != parameter->type->bytes ||
            8 * w->bytes != step->operands[k].bits)
            return NULL;
        ends_in[k] = i + 1;
    }
    return ends_in;
}

static tv_instruction match_asm(tv_body *body, const tv_step *step, const size_t *ends_in)
{
    tv_asm s = tv_asm_of(body, step);
    if (!s.opcode)
        return tv_no_model(body, "the asm in %s is not one plain instruction", tv_body_name(body));
    s.ends_in = ends_in;
    tv_asm_matcher *match = body->op->kind == TV_COPY_TRAIT ? tv_match_asm_operands : NULL;
    TV_EACH_OP_READER (row)
        if (row->asm_prefix && tv_starts_with(s.opcode, row->asm_prefix) &&
            row->kind == body->op->kind)
            match = row->match_asm;
    tv_instruction in = {0};
    bool matched = match && match(&s, s.opcode, &in) && tv_asm_accept(&s, ';');
    if (!in.family)
        return tv_no_model(body, "there is no model of %s", s.opcode);
    return matched ? in
                   : tv_no_model(body, "the operands of %s are not just the op's own, in order",
                                 s.opcode);
}

const tv_step *tv_only_step(tv_body *body)
{
    const tv_step *only = NULL;
    for (size_t i = 0; i < body->steps.count; i++) {
        const tv_step *step = &body->steps.at[i];
        if (step->kind <= TV_STEP_ORDER)
            continue;
        if (only || step->kind < TV_STEP_ASM) {
            tv_no_model(body, "%s is more than one instruction", tv_body_name(body));
            return NULL;
        }
        only = step;
    }
    return only;
}

tv_instruction tv_one_instruction(tv_body *body)
{
    const tv_step *only = tv_only_step(body);
    if (!tv_follows(body))
        return (tv_instruction){0};
    if (!only && is_assignment(body)) {
        tv_instruction copy =
            tv_instruction_parse(tv_format(body->scratch, "copy.b%" PRId64, body->op->src.bits));
        return copy.family ? copy : tv_no_model(body, "no one instruction copies its operand");
    }
    if (!only)
        return tv_no_model(body, "%s has no instruction with a model", tv_body_name(body));
    if (!tv_body_is(only->guard, 1))
        return tv_no_model(body, "%s has a condition that is not constant", tv_body_name(body));
    const size_t *ends_in = outputs_of(body, only);
    if (!ends_in)
        return tv_no_model(body, "%s does more than its instruction", tv_body_name(body));
    tv_instruction in =
        only->kind == TV_STEP_ASM ? match_asm(body, only, ends_in) : only->instruction;
    if (body->elects && in.family &&
        tv_signature_of(in).operands[TV_OPERAND_D].space == TV_REGISTERS)
        tv_leave_unproven(body,
                          "fma() elects one thread, but every thread must run its instruction");
    return in;
}

const char *tv_why_asm_is_incomplete(tv_body *body)
{
    for (size_t i = 0; i < body->steps.count; i++) {
        tv_asm s = body->steps.at[i].kind == TV_STEP_ASM ? tv_asm_of(body, &body->steps.at[i])
                                                         : (tv_asm){0};
        TV_EACH_OP_READER (row) {
            const char *missing = s.opcode && row->missing_in_asm ? row->missing_in_asm(&s) : NULL;
            if (missing)
                return tv_format(body->cx, "`%s` lacks %s", s.opcode, missing);
        }
    }
    return NULL;
}
