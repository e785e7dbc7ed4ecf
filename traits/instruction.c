#include "traits/instruction.h"

#include "traits/families/families.h"

tv_instruction tv_instruction_parse(const char *opcode)
{
    tv_instruction instruction = {0};
    for (const tv_family *const *family = tv_families; *family && !instruction.family; family++)
        if ((*family)->parse)
            instruction = (*family)->parse(opcode);
    return instruction;
}

const char *tv_instruction_text(tv_ctx *cx, tv_instruction instruction)
{
    return instruction.family ? instruction.family->print(cx, instruction) : "unknown";
}

const char *tv_instruction_error(tv_ctx *cx, tv_instruction instruction)
{
    const tv_family *family = instruction.family;
    return family && family->check_limits ? family->check_limits(cx, instruction) : NULL;
}

bool tv_instruction_equal(tv_instruction a, tv_instruction b)
{
    return a.family == b.family && memcmp(a.fields, b.fields, sizeof a.fields) == 0;
}

tv_signature tv_signature_of(tv_instruction instruction)
{
    return instruction.family ? instruction.family->signature(instruction) : (tv_signature){0};
}

tv_addressing tv_addressing_in(tv_instruction instruction)
{
    tv_signature signature = tv_signature_of(instruction);
    for (size_t i = 0; i < signature.operand_count; i++)
        if (signature.operands[i].addressing != TV_PER_THREAD)
            return signature.operands[i].addressing;
    return TV_PER_THREAD;
}

bool tv_uses_space(tv_instruction instruction, tv_space space)
{
    tv_signature signature = tv_signature_of(instruction);
    for (size_t i = 0; i < signature.operand_count; i++)
        if (signature.operands[i].space == space)
            return true;
    return false;
}
