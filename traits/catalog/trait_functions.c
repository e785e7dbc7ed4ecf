/* copy_trait and mma_trait: traits written as expressions, for the catalog and for .tv files. */
#include "traits/catalog/catalog.h"

#include "traits/claim.h"

#include <inttypes.h>

enum {
    SRC,
    DST,
    REF,
    THR_ID,
    VAL_ID,
    INSTRUCTION,
    SRC_REGISTERS,
    DST_REGISTERS,
    PREFETCH,
    BLOCK_SHAPE
};
enum {
    SHAPE_MNK,
    A,
    B,
    C,
    MMA_THR_ID,
    A_TYPE,
    B_TYPE,
    C_TYPE,
    D_TYPE,
    MMA_INSTRUCTION,
    E,
    SFA,
    SFB,
    E_TYPE,
    SF_TYPE,
    SF_VEC_SIZE
};

static tv_member member_of(tv_ctx *cx, const tv_call *call, size_t i)
{
    return tv_has_arg(call, i) ? (tv_member){tv_arg_layout(cx, call, i), call->spans[i]}
                               : (tv_member){0};
}

/* ThrID defaults to the threads of `side`, in order. */
static tv_member thr_id_of(tv_ctx *cx, const tv_call *call, size_t i, const tv_layout *side)
{
    if (tv_has_arg(call, i))
        return member_of(cx, call, i);
    return (tv_member){tv_compact(cx, tv_tuple_of(cx, tv_thread_count(cx, side)))};
}

static tv_registers registers_of(tv_ctx *cx, const tv_call *call, size_t i)
{
    if (!tv_has_arg(call, i))
        return (tv_registers){0};
    const tv_value *value = call->values[i];
    return (tv_registers){.known = true,
                          .count = 1,
                          .bits = tv_arg_bits(cx, call, i, 0),
                          .type = value->kind == TV_VALUE_TYPE ? value->type.name : NULL,
                          .at = call->spans[i]};
}

static bool converts(const tv_op *op)
{
    return op->src.known && op->dst.known &&
           (op->src.bits != op->dst.bits ||
            (op->src.type && op->dst.type && !tv_equal(op->src.type, op->dst.type)));
}

/* `{}` in an opcode stands for the bits of the source registers. */
static const char *opcode_of(tv_ctx *cx, const tv_call *call, const tv_op *op)
{
    const char *opcode = tv_arg_string(cx, call, INSTRUCTION);
    const char *placeholder = opcode ? strstr(opcode, "{}") : NULL;
    if (!placeholder)
        return opcode;
    if (!op->src.known)
        return tv_fail_at(cx, call->spans[INSTRUCTION], "{} needs src_registers, for its bits");
    return tv_format(cx, "%.*s%" PRId64 "%s", (int)(placeholder - opcode), opcode, op->src.bits,
                     placeholder + 2);
}

static tv_op op_of(tv_ctx *cx, const tv_call *call)
{
    tv_op op = {.at = call->at, .why = "it names no instruction"};
    op.src = registers_of(cx, call, SRC_REGISTERS);
    op.dst = registers_of(cx, call, DST_REGISTERS);
    const char *opcode = opcode_of(cx, call, &op);
    if (!opcode)
        return op;
    tv_instruction instruction = tv_instruction_parse(opcode);
    if (!instruction.family) {
        tv_fail_at(cx, call->spans[INSTRUCTION],
                   "there is no model of '%s'; `tvcheck list` shows instructions that have one",
                   opcode);
    } else if (tv_is_mma(instruction)) {
        tv_fail_at(cx, call->spans[INSTRUCTION], "'%s' is an MMA, and no copy", opcode);
    } else if (tv_is_assignment(instruction) && converts(&op)) {
        op.why = "it converts its value";
    } else {
        op.instruction = instruction;
        op.basis = TV_BASIS_DECLARED;
        op.why = NULL;
    }
    return op;
}

static const tv_block_members *block_members_of(tv_ctx *cx, const tv_call *call,
                                                tv_instruction instruction)
{
    if (!tv_has_arg(call, PREFETCH) && !tv_has_arg(call, BLOCK_SHAPE))
        return NULL;
    if (tv_addressing_in(instruction) != TV_BLOCK_ORIGIN)
        return tv_fail_at(cx, call->spans[tv_has_arg(call, PREFETCH) ? PREFETCH : BLOCK_SHAPE],
                          "only a 2D block instruction has this");
    tv_block_members block = {.shape = tv_arg_tuple(cx, call, BLOCK_SHAPE)};
    const char *opcode = tv_arg_string(cx, call, PREFETCH);
    if (opcode) {
        block.load = instruction;
        block.prefetch = tv_instruction_parse(opcode);
        block.prefetch_at = call->spans[PREFETCH];
        if (!tv_is_prefetch(block.prefetch) || tv_instruction_error(cx, block.prefetch))
            tv_fail_at(cx, block.prefetch_at, "expected a prefetch, such as %s",
                       tv_instruction_text(cx, instruction.family->prefetch_of(instruction)));
    }
    return tv_duplicate(cx, &block, sizeof block);
}

static const tv_value *copy_trait(tv_ctx *cx, const tv_call *call)
{
    tv_trait trait = {.kind = TV_COPY_TRAIT, .at = call->at};
    trait.copy.src = member_of(cx, call, SRC);
    trait.copy.dst = member_of(cx, call, DST);
    trait.copy.ref = member_of(cx, call, REF);
    trait.thr_id = thr_id_of(cx, call, THR_ID, trait.copy.src.layout);
    trait.copy.val_id = member_of(cx, call, VAL_ID);
    trait.op = op_of(cx, call);
    trait.op.block = block_members_of(cx, call, trait.op.instruction);
    if (!trait.copy.ref.layout)
        trait.copy.ref.layout = tv_get_layout(&trait, tv_register_side(&trait));
    return tv_value_object(cx, &tv_trait_class, tv_duplicate(cx, &trait, sizeof trait));
}

static tv_val_type type_of(tv_ctx *cx, const tv_call *call, size_t i, tv_val_type fallback)
{
    if (!tv_has_arg(call, i))
        return fallback;
    tv_val_type type = tv_val_type_of(cx, call->values[i], call->spans[i]);
    if (!type.bits)
        tv_arg_bits(cx, call, i, 0); /* for its error */
    return type;
}

static tv_op mma_op_of(tv_ctx *cx, const tv_call *call)
{
    const char *opcode = tv_arg_string(cx, call, MMA_INSTRUCTION);
    if (!opcode)
        return (tv_op){.kind = TV_MMA_TRAIT, .why = "it names no instruction"};
    tv_op op = {.at = call->spans[MMA_INSTRUCTION],
                .kind = TV_MMA_TRAIT,
                .instruction = tv_instruction_parse(opcode),
                .basis = TV_BASIS_DECLARED};
    if (!tv_is_mma(op.instruction))
        tv_fail_at(cx, op.at, "'%s' is no MMA that has a model; `tvcheck list` shows some that are",
                   opcode);
    return op;
}

static const tv_value *mma_trait(tv_ctx *cx, const tv_call *call)
{
    tv_trait trait = {.kind = TV_MMA_TRAIT, .at = call->at};
    trait.mma.shape_mnk = tv_arg_tuple(cx, call, SHAPE_MNK);
    if (tv_tuple_rank(trait.mma.shape_mnk) != 3)
        return tv_fail_at(cx, call->spans[SHAPE_MNK], "shape_mnk must be (M,N,K)");
    trait.mma.a = member_of(cx, call, A);
    trait.mma.b = member_of(cx, call, B);
    trait.mma.c = member_of(cx, call, C);
    trait.mma.e = member_of(cx, call, E);
    trait.mma.sfa = member_of(cx, call, SFA);
    trait.mma.sfb = member_of(cx, call, SFB);
    trait.thr_id = thr_id_of(cx, call, MMA_THR_ID, trait.mma.c.layout);
    trait.op = mma_op_of(cx, call);
    trait.mma.shape_at = call->spans[SHAPE_MNK];
    tv_val_type *types = trait.mma.types;
    types[TV_OPERAND_A] = type_of(cx, call, A_TYPE, (tv_val_type){0});
    tv_val_type dense = types[TV_OPERAND_A];
    dense.sparsity = (int16_t)(dense.sparsity != 0);
    types[TV_OPERAND_B] = type_of(cx, call, B_TYPE, dense);
    types[TV_OPERAND_C] = type_of(cx, call, C_TYPE, (tv_val_type){0});
    types[TV_OPERAND_D] = type_of(cx, call, D_TYPE, types[TV_OPERAND_C]);
    types[TV_OPERAND_E] = type_of(cx, call, E_TYPE, (tv_val_type){0});
    types[TV_OPERAND_SFA] = types[TV_OPERAND_SFB] = type_of(cx, call, SF_TYPE, (tv_val_type){0});
    trait.mma.sf_vec_size = tv_arg_int64(cx, call, SF_VEC_SIZE, 1, INT16_MAX, 0);
    return tv_value_object(cx, &tv_trait_class, tv_duplicate(cx, &trait, sizeof trait));
}

const tv_function tv_trait_functions[] = {
    {"copy_trait",
     "src, dst, ref?, thr_id?, val_id?, instruction?, src_registers?, dst_registers?, "
     "prefetch?, block_shape?",
     copy_trait,
     "A Copy_Traits, from its (thread, bit) layouts and the PTX instruction that it describes.",
     "copy_trait((1,32):(0,1), (1,32):(0,1), instruction=\"copy.b32\").RefLayout", "(1,32):(0,1)"},
    {"mma_trait",
     "shape_mnk, a, b, c, thr_id?, a_type?, b_type?, c_type?, d_type?, "
     "instruction?, e?, sfa?, sfb?, e_type?, sf_type?, sf_vec_size?",
     mma_trait,
     "An MMA_Traits, from its tile, its (thread, value) layouts and the instruction that it "
     "describes.",
     "mma_trait((2,1,1), (2,1):(1,0), (2,1):(0,0), (2,1):(1,0)).ThrID", "2:1"},
    {0},
};
