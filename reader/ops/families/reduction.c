/* red and multimem have their operands as a store or a load does. atom also returns what memory
 * held, which a copy() drops. */
#include "traits/families/reduction.h"

#include "reader/ops/op_readers.h"

static bool match_atom(tv_asm *s, const char *opcode, tv_instruction *in)
{
    s->at += strcspn(s->at, "[;");
    return tv_match_asm_operands(s, opcode, in);
}

static const char *missing_in_asm(const tv_asm *s)
{
    bool has_halves = strstr(s->opcode, "f16") && !strstr(s->opcode, ".noftz");
    return has_halves && tv_instruction_parse(s->opcode).family == &tv_reduction_family ? ".noftz"
                                                                                        : NULL;
}

const tv_op_reader tv_reduction_reader = {
    .asm_prefix = "atom.",
    .match_asm = match_atom,
    .missing_in_asm = missing_in_asm,
    .unprobed_opcodes = (const char *const[]){"multimem.", NULL},
    .why_unprobed = "a multimem address needs a group of several GPUs",
};
