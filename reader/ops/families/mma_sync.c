/* MMAs whose operands are all registers, as `d, a, b, c`: mma.sync, mma.sp, dp4a, dp2a and fma. */
#include "reader/ops/families/mma_operands.h"

/* `, {scale-data}, {byte-id, thread-id}` */
static bool match_scale(tv_mma_match *match, tv_mma_operand i, uint8_t *byte, uint8_t *thread)
{
    tv_asm *s = match->statement;
    return tv_match_mma_register(match, i, '{') && tv_asm_accept(s, ',') && tv_asm_accept(s, '{') &&
           tv_match_mma_constant(match, byte) && tv_asm_accept(s, ',') &&
           tv_match_mma_constant(match, thread) && tv_asm_accept(s, '}');
}

static bool match_operands(tv_mma_match *match, const tv_signature *s, tv_mma *m)
{
    static const tv_mma_operand order[] = {TV_OPERAND_D, TV_OPERAND_A, TV_OPERAND_B, TV_OPERAND_C};
    for (size_t k = 0; k < TV_COUNT(order); k++)
        if (!tv_match_mma_registers(match, s, order[k]))
            return false;
    if ((m->sparse || m->block_scale) == (*match->statement->at == ';')) {
        match->invalid = m->sparse        ? "it needs metadata and a selector after C"
                         : m->block_scale ? "it needs scale factors and their selectors after C"
                                          : "it takes no operand after C";
        return false;
    }
    if (m->sparse && !tv_match_mma_metadata(match, '{', &m->selector))
        return false;
    return !m->block_scale || (match_scale(match, TV_OPERAND_SFA, &m->byte_id_a, &m->thread_id_a) &&
                               match_scale(match, TV_OPERAND_SFB, &m->byte_id_b, &m->thread_id_b));
}

static bool match_asm(tv_asm *statement, const char *opcode, tv_instruction *in)
{
    *in = tv_mma_in_ptx(opcode);
    tv_mma m = tv_mma_of(*in);
    if (!in->family || m.packed) { /* a packed fma on whole registers is no matrix product */
        *in = (tv_instruction){0};
        return false;
    }
    if (tv_instruction_error(statement->body->scratch, *in)) {
        tv_skip_operands(statement);
        return true;
    }
    tv_signature s = tv_signature_of(*in);
    tv_mma_match match = {statement};
    bool matched = match_operands(&match, &s, &m);
    *in = tv_mma_instruction(in->family, m);
    return tv_finish_mma_match(&match, matched);
}

const tv_op_reader tv_mma_sync_reader = {
    TV_MMA_TRAIT,
    .asm_prefix = "", /* every MMA that no later row takes */
    .match_asm = match_asm,
};
