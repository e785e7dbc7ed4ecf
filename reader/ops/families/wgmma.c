/* wgmma.mma_async, whose operands are `d, a, b-desc`, any `sp-meta, sp-sel`, and `scale-d`. Floats
 * add imm-scale-a and imm-scale-b, and those of 16 bits then have the flags that transpose. */
#include "reader/ops/families/mma_operands.h"

enum { MAX_IMMEDIATES = 4 };

/* Whether an odd number of the op's template arguments are -1, as GMMA::ScaleIn::Neg is. */
static bool is_asked_to_negate(const tv_body *body)
{
    const tv_instance *op = body->scope.instance;
    bool odd = false;
    for (size_t i = 0; op && i < op->arguments.count; i++)
        odd ^= tv_is_number(op->arguments.at[i]) &&
               tv_int_is(tv_as_int(body->cx, op->arguments.at[i]), -1);
    return odd;
}

static bool match_immediates(tv_mma_match *match, tv_mma *m)
{
    tv_asm *s = match->statement;
    int64_t given[MAX_IMMEDIATES + 1] = {0};
    int count = 0, scales = tv_element_is_float(m->a) ? 2 : 0;
    for (; count <= MAX_IMMEDIATES && *s->at == ','; count++)
        if (!tv_match_mma_immediate(match, &given[count]))
            return false;
    int flags = tv_element_bits(m->a) == 16 ? 2 - m->a_direct : 0;
    if (count != scales + flags)
        match->invalid = tv_format(s->body->cx, "it takes %d immediates after scale-d, not %d",
                                   scales + flags, count);
    for (int k = 0; k < count && !match->invalid; k++)
        if (given[k] != 1 && given[k] != (k < scales ? -1 : 0))
            match->invalid =
                k < scales ? "a scale of A or B is 1 or -1" : "a flag that transposes is 0 or 1";
    if (match->invalid)
        return false;
    bool negates = scales && given[0] != given[1];
    if (negates != is_asked_to_negate(s->body))
        tv_leave_unproven(
            s->body,
            negates ? "fma() negates its product, and its template arguments do not ask for that"
                    : "fma() does not negate its product, as its template arguments ask");
    m->trans_a = flags == 2 && given[scales];
    m->trans_b = flags && given[count - 1];
    return true;
}

static bool match_operands(tv_mma_match *match, tv_mma *m)
{
    tv_asm *statement = match->statement;
    const char *after_d = strchr(statement->at, '}');
    m->a_direct = after_d && tv_starts_with(after_d, "},{");
    tv_signature s = tv_signature_of(tv_mma_instruction(&tv_wgmma_family, *m));
    if (!tv_match_mma_registers(match, &s, TV_OPERAND_D) ||
        !(m->a_direct ? tv_match_mma_registers(match, &s, TV_OPERAND_A)
                      : tv_match_mma_register(match, TV_OPERAND_A, 0)) ||
        !tv_match_mma_register(match, TV_OPERAND_B, 0))
        return false;
    return (!m->sparse || tv_match_mma_metadata(match, 0, &m->selector)) &&
           tv_match_mma_accumulate(match, 0) && match_immediates(match, m);
}

static bool match_asm(tv_asm *statement, const char *opcode, tv_instruction *in)
{
    *in = tv_mma_in_ptx(opcode);
    if (!in->family || tv_instruction_error(statement->body->scratch, *in)) {
        tv_skip_operands(statement);
        return true;
    }
    tv_mma m = tv_mma_of(*in);
    tv_mma_match match = {statement};
    bool matched = match_operands(&match, &m);
    *in = tv_mma_instruction(in->family, m);
    return tv_finish_mma_match(&match, matched);
}

const tv_op_reader tv_wgmma_reader = {
    TV_MMA_TRAIT,
    .asm_prefix = "wgmma.mma_async.",
    .match_asm = match_asm,
    .asm_without_effect =
        (const char *const[]){"wgmma.fence.sync.aligned;", "wgmma.commit_group.sync.aligned;",
                              "wgmma.wait_group.sync.aligned 0;", NULL},
};
