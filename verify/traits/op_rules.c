/* Rules on a trait's op: whether its instruction exists, and whether an MMA trait describes it. */
#include "verify/traits/mma.h"

/* The limits of an assignment and of another vendor's copies are partly those of their models. */
const char *tv_why_nonexistent(tv_ctx *cx, const tv_op *op)
{
    const tv_family *family = op->basis ? op->instruction.family : NULL;
    bool is_listed = family && (tv_is_mma(op->instruction) ||
                                (family->target->runs_ptx && !family->is_assignment));
    return is_listed ? tv_instruction_error(cx, op->instruction) : NULL;
}

static void check_invalid_op(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_op *op = &check->trait->op;
    const char *why = tv_why_nonexistent(cx, op);
    if (!why && !(op->basis && op->invalid)) {
        tv_check_fault(check);
        return;
    }
    const char *text = tv_op_text(cx, check->trait);
    tv_finding *finding =
        tv_refute(check, op->body.source ? op->body : op->at, "%s %s: %s", text,
                  why ? "does not exist" : "does not assemble", why ? why : op->invalid);
    tv_add_text(cx, &finding->witness, "instruction", text);
    check->result->evidence[TV_BY_MODEL] = true;
}

#define M16N8K8(a, a_type)                                                       \
    "Mma = mma_trait((16,8,8), instruction = \"mma.m16n8k8.f32.f16.f16.f32\",\n" \
    "    a_type = " a_type ", c_type = float,\n"                                 \
    "    a = ((4,8),(2,2)):((32,1)," a "),\n"                                    \
    "    b = ((4,8),2):((16,1),8),\n"                                            \
    "    c = ((4,8),(2,2)):((32,1),(16,8)))"

#define DOT(opcode)                                            \
    "Dot = mma_trait((1,1,4), instruction = \"" opcode "\",\n" \
    "    a = (1,4):(0,1), b = (1,4):(0,1), c = (1,1):(0,0))"

const tv_rule tv_op_rules[] = {
    {
        .id = TV_RULE_INVALID_OP,
        .name = "invalid-op",
        .checks_only_op = true,
        .fault = TV_FAULT_ASSEMBLER,
        .summary = "the op's instruction does not exist, or does not assemble",
        .why = "A compiler looks at inline PTX only when a kernel uses the op, so a header can "
               "ship an op that no kernel can use. This rule holds the opcode and its operands to "
               "the forms that the specification lists. An opcode with a qualifier that is not "
               "known here may be newer than tvcheck, so it only has no model.",
        .wrong = DOT("dp4a.lo.s32.s32"),
        .right = DOT("dp4a.s32.s32"),
        .check = {[TV_KIND_COPY] = check_invalid_op, [TV_KIND_MMA] = check_invalid_op},
    },
    {
        .id = TV_RULE_WRONG_TYPE,
        .name = "wrong-type",
        .compares_with_op = true,
        .summary = "an MMA's value types or Shape_MNK are not its instruction's",
        .why = "CuTe recasts values to the op's registers without converting them, so a type of "
               "the right width compiles, and its bits are read as another format. Three "
               "conventions pass: float for tf32; either 32-bit integer for a sum of unsigned "
               "products; and, on Blackwell, an unsigned container for a narrow float.",
        .wrong = M16N8K8("(16,8)", "bfloat16_t"),
        .right = M16N8K8("(16,8)", "half_t"),
        .check = {[TV_KIND_MMA] = tv_check_mma_types},
    },
    {
        .id = TV_RULE_WRONG_FRAGMENT,
        .name = "wrong-fragment",
        .compares_with_op = true,
        .summary = "an MMA's layouts do not give the product that its instruction computes",
        .why = "Each layout can cover its tile and still be the wrong one. This rule compares "
               "every value of every thread with where the instruction has it. A trait may "
               "renumber K in both A and B, M in both A and C, and N in both B and C, since the "
               "product stays the same. An operand in memory fixes the numbers of its two axes.",
        .wrong = M16N8K8("(8,16)", "half_t"),
        .right = M16N8K8("(16,8)", "half_t"),
        .check = {[TV_KIND_MMA] = tv_check_fragments},
    },
    {0},
};
