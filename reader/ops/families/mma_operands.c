#include "reader/ops/families/mma_operands.h"

#include "traits/mma_claim.h"

#define MAX_LISTED 256 /* registers in one operand, which is more than a thread has */

typedef struct {
    size_t count;
    int64_t bits; /* of each; 0 if they differ, or one is an immediate */
    tv_body_value inputs[MAX_LISTED], outputs[MAX_LISTED];
} register_list;

static bool take_list(tv_asm *s, register_list *list)
{
    bool braces = tv_asm_accept(s, '{');
    list->count = 0;
    do {
        if (list->count == MAX_LISTED)
            return false;
        tv_asm_operand operand = tv_asm_next_operand(s);
        list->bits = list->count && list->bits != operand.bits ? 0 : operand.bits;
        list->inputs[list->count] = operand.input;
        list->outputs[list->count++] = operand.output ? operand.value : (tv_body_value){0};
    } while (braces && tv_asm_accept(s, ','));
    return !braces || tv_asm_accept(s, '}');
}

/* Which of the op's registers for operand `i` a value is, or is a part of; else -1. */
static int64_t register_in(const tv_body *body, tv_body_value value, tv_mma_operand i)
{
    int64_t index = value.number - (int64_t)body->first_parameter[i];
    bool is_parameter = value.kind == TV_BODY_PARAMETER || value.kind == TV_BODY_PART;
    return is_parameter && index >= 0 && index < body->op->registers[i].count ? index : -1;
}

/* Whether the values are the op's registers for operand `i`. If they are not its first ones in
 * order, they must be as many and as wide as its registers, and `*order` is set. */
static bool are_registers_of(tv_body *body, const tv_body_value *values, size_t count, int64_t bits,
                             tv_mma_operand i, const uint8_t **order)
{
    tv_registers registers = body->op->registers[i];
    uint8_t indices[MAX_LISTED];
    bool in_order = true;
    for (size_t k = 0; k < count; k++) {
        int64_t index = register_in(body, values[k], i);
        if (index < 0 || 8 * (int64_t)values[k].bytes != bits)
            return false;
        in_order &= index * registers.bits + 8 * values[k].offset == (int64_t)k * bits;
        indices[k] = (uint8_t)index;
    }
    if (!in_order && (registers.count != (int64_t)count || registers.bits != bits))
        return false;
    *order = in_order ? NULL : tv_duplicate(body->cx, indices, count);
    return true;
}

static bool is_same_order(const uint8_t *a, const uint8_t *b, size_t count)
{
    return a && b ? memcmp(a, b, count) == 0 : a == b;
}

/* An op whose DRegisters is void accumulates in C. One that has D may do so in D. */
static bool match_accumulators(tv_mma_match *match, const register_list *list, bool reads,
                               bool writes)
{
    tv_body *body = match->statement->body;
    const uint8_t **order = match->passing.order, *other = NULL;
    tv_mma_operand result = body->op->registers[TV_OPERAND_D].count ? TV_OPERAND_D : TV_OPERAND_C;
    if (writes &&
        !are_registers_of(body, list->outputs, list->count, list->bits, result, &order[result]))
        return false;
    if (!reads)
        return true;
    if (result == TV_OPERAND_D && are_registers_of(body, list->inputs, list->count, list->bits,
                                                   TV_OPERAND_C, &order[TV_OPERAND_C]))
        return true;
    match->passing.in_place = result == TV_OPERAND_D;
    return are_registers_of(body, list->inputs, list->count, list->bits, result, &other) &&
           is_same_order(order[result], other, list->count);
}

/* The op's operand that should be passed as the instruction's `i`. A decides whether they swap. */
static tv_mma_operand own_operand(tv_mma_match *match, tv_body_value first, tv_mma_operand i)
{
    const tv_body *body = match->statement->body;
    bool may_swap =
        !body->op->registers[TV_OPERAND_E].count && !body->op->registers[TV_OPERAND_SFA].count;
    if (i == TV_OPERAND_A)
        match->passing.swaps = may_swap && register_in(body, first, TV_OPERAND_B) >= 0;
    return i <= TV_OPERAND_B && match->passing.swaps ? TV_OPERAND_A + TV_OPERAND_B - i : i;
}

bool tv_match_mma_registers(tv_mma_match *match, const tv_signature *s, tv_mma_operand i)
{
    tv_asm *statement = match->statement;
    tv_body *body = statement->body;
    register_list *list = tv_alloc_raw(body->scratch, sizeof *list);
    if (!list || (i != TV_OPERAND_D && !tv_asm_accept(statement, ',')) ||
        !take_list(statement, list) || !list->bits)
        return false;
    if ((int64_t)list->count * list->bits != s->operands[i].bits) {
        match->invalid =
            tv_format(body->cx, "it takes %d bits of %s, but is given %zu register%s of %d",
                      s->operands[i].bits, tv_operand_name(i), list->count,
                      tv_plural((int64_t)list->count), (int)list->bits);
        return false;
    }
    if (i >= TV_OPERAND_C)
        return match_accumulators(match, list, i == TV_OPERAND_C || s->in_place, i == TV_OPERAND_D);
    i = own_operand(match, list->inputs[0], i);
    return are_registers_of(body, list->inputs, list->count, list->bits, i,
                            &match->passing.order[i]);
}

bool tv_match_mma_register(tv_mma_match *match, tv_mma_operand i, char open)
{
    tv_asm *s = match->statement;
    if (i != TV_OPERAND_C && !tv_asm_accept(s, ','))
        return false;
    bool bracketed = open && tv_asm_accept(s, open);
    tv_body_value value = tv_asm_next_operand(s).input;
    i = own_operand(match, value, i);
    return value.kind == TV_BODY_PARAMETER && s->body->op->registers[i].count == 1 &&
           register_in(s->body, value, i) == 0 &&
           (!bracketed || tv_asm_accept(s, open == '[' ? ']' : '}'));
}

bool tv_match_mma_constant(tv_mma_match *match, uint8_t *constant)
{
    tv_body_value value = tv_asm_next_operand(match->statement).value;
    *constant = (uint8_t)value.number;
    return value.kind == TV_BODY_CONSTANT && value.number == *constant;
}

bool tv_match_mma_immediate(tv_mma_match *match, int64_t *number)
{
    if (!tv_asm_accept(match->statement, ','))
        return false;
    tv_asm_operand operand = tv_asm_next_operand(match->statement);
    *number = operand.value.number;
    if (operand.bits)
        match->invalid =
            "it is given a register for an immediate, which takes the constraint \"n\"";
    return !operand.bits && operand.value.kind == TV_BODY_CONSTANT;
}

bool tv_is_further_parameter(const tv_body *body, tv_body_value value)
{
    return (value.kind == TV_BODY_PARAMETER || value.kind == TV_BODY_PART) &&
           (size_t)value.number >= body->first_parameter[TV_OPERAND_E];
}

bool tv_match_mma_metadata(tv_mma_match *match, char open, uint8_t *selector)
{
    int64_t number = 0;
    bool matched =
        tv_match_mma_register(match, TV_OPERAND_E, open) && tv_match_mma_immediate(match, &number);
    *selector = (uint8_t)number;
    return matched && number == *selector;
}

/* Whether a predicate is true for a parameter that is not 0, and false for one that is. */
static bool is_further_flag(const tv_body *body, tv_body_value value)
{
    return tv_is_further_parameter(body, value) && !value.offset;
}

bool tv_match_mma_accumulate(tv_mma_match *match, size_t others)
{
    const tv_body *body = match->statement->body;
    if (!tv_asm_accept(match->statement, ','))
        return false;
    tv_body_value value = tv_asm_next_operand(match->statement).value;
    if (tv_body_is(value, 0)) /* an op that never adds to its accumulator is no MMA of CuTe's */
        return false;
    if (value.kind != TV_BODY_CONSTANT && !is_further_flag(body, value))
        tv_leave_unproven(body, "whether fma() accumulates is not simply its argument");
    else if (value.kind == TV_BODY_CONSTANT &&
             body->parameter_count > body->register_count + others)
        tv_leave_unproven(body, "fma() always accumulates, whatever its argument says");
    return true;
}

void tv_skip_operands(tv_asm *statement)
{
    statement->at += strcspn(statement->at, ";");
}

bool tv_finish_mma_match(tv_mma_match *match, bool matched)
{
    tv_body *body = match->statement->body;
    bool is_plain = !match->passing.swaps && !match->passing.in_place;
    for (size_t i = 0; i < TV_MAX_OPERANDS; i++)
        is_plain &= !match->passing.order[i];
    if (matched && !is_plain)
        body->op->passing = tv_duplicate(body->cx, &match->passing, sizeof match->passing);
    if (match->invalid) {
        body->op->invalid = match->invalid;
        tv_skip_operands(match->statement);
    }
    return matched || match->invalid;
}
