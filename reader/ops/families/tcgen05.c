/* tcgen05.ld, tcgen05.st and tcgen05.cp. */
#include "traits/families/tcgen05.h"

#include "reader/ops/op_readers.h"
#include "traits/families/tcgen05_cp.h"

/* SM100_TMEM_LOAD_16dp256b2x_16b is tcgen05.ld.16x256b.x2.pack::16b. */
static tv_instruction parse_name(tv_ctx *cx, const char *name)
{
    static const char *const shapes[][2] = {{"32dp32b", "32x32b"},
                                            {"16dp32b", "16x32bx2"},
                                            {"16dp64b", "16x64b"},
                                            {"16dp128b", "16x128b"},
                                            {"16dp256b", "16x256b"}};
    bool store = tv_starts_with(name, "SM100_TMEM_STORE_");
    for (size_t i = 0; tv_starts_with(name, "SM100_TMEM_") && i < TV_COUNT(shapes); i++) {
        const char *head =
            tv_format(cx, "SM100_TMEM_%s_%s", store ? "STORE" : "LOAD", shapes[i][0]);
        if (!tv_starts_with(name, head))
            continue;
        const char *count = name + strlen(head), *tail = count + strspn(count, "0123456789");
        const char *packing = tv_equal(tail, "x") ? "" : store ? ".unpack::16b" : ".pack::16b";
        if (!*packing || tv_equal(tail, "x_16b"))
            return tv_instruction_parse(tv_format(cx, "tcgen05.%s.%s.x%.*s%s", store ? "st" : "ld",
                                                  shapes[i][1], (int)(tail - count), count,
                                                  packing));
    }
    return (tv_instruction){0};
}

/* `[address + offset]`, and the split that follows it in an instruction of two halves. */
static bool take_address(tv_asm *s, tv_asm_block *block)
{
    if (!tv_asm_accept(s, '['))
        return false;
    block->address = tv_asm_next_operand(s);
    tv_body_value offset =
        tv_asm_accept(s, '+') ? tv_asm_next_operand(s).value : tv_body_constant(0);
    block->access.offset = (int32_t)offset.number;
    tv_tcgen05 fields = TV_FIELDS(tv_tcgen05, block->access.instruction);
    if (offset.kind != TV_BODY_CONSTANT || block->address.output || !tv_asm_accept(s, ']'))
        return false;
    if (!tv_tcgen05_has_halves(fields))
        return true;
    tv_body_value split = tv_asm_accept(s, ',') ? tv_asm_next_operand(s).value : (tv_body_value){0};
    if (split.kind != TV_BODY_CONSTANT || split.number < 0 || split.number > TV_FARTHEST_SPLIT)
        return false;
    fields.split = (int)split.number;
    block->access.instruction = tv_instruction_of(&tv_tcgen05_family, &fields, sizeof fields);
    return true;
}

static bool take_registers(tv_asm *s, tv_asm_block *block)
{
    block->registers = *s;
    s->at += strcspn(s->at, *s->at == '{' ? "}" : ",;");
    tv_asm_accept(s, '}');
    return !tv_signature_of(block->access.instruction).reduces ||
           (tv_asm_accept(s, ',') && tv_asm_next_operand(s).output);
}

static bool match_block(tv_asm *s, tv_asm_block *block)
{
    *block = (tv_asm_block){{tv_instruction_parse(s->opcode)}};
    bool stores = tv_is_store(block->access.instruction);
    return block->access.instruction.family == &tv_tcgen05_family &&
           (stores ? take_address : take_registers)(s, block) && tv_asm_accept(s, ',') &&
           (stores ? take_registers : take_address)(s, block) && *s->at == ';';
}

/* The op's source is the descriptor, and its destination the address. */
static bool match_copy(tv_asm *s)
{
    int64_t offset = 0;
    bool is_address =
        tv_asm_accept(s, '[') &&
        tv_is_block_address(s->body, tv_asm_next_operand(s).value, TV_DESTINATION, &offset);
    if (!is_address || offset || !tv_asm_accept(s, ']') || !tv_asm_accept(s, ','))
        return false;
    tv_body_value descriptor = tv_asm_next_operand(s).value;
    return s->body->op->src.count == 1 &&
           tv_body_same(descriptor, (tv_body_value){TV_BODY_PARAMETER, sizeof(uint64_t)});
}

/* The op's register for tensor memory is not the data, but its address. */
static bool match_asm(tv_asm *s, const char *opcode, tv_instruction *in)
{
    *in = tv_instruction_parse(opcode);
    if (in->family == &tv_tcgen05_cp_family)
        return match_copy(s);
    tv_asm_block block;
    bool matched = match_block(s, &block);
    *in = block.access.instruction.family == &tv_tcgen05_family ? block.access.instruction
                                                                : (tv_instruction){0};
    tv_end end = tv_is_store(*in) ? TV_DESTINATION : TV_SOURCE;
    return matched &&
           tv_is_block_address(s->body, block.address.value, end, &block.access.offset) &&
           !block.access.offset && tv_asm_match_registers(&block.registers, !end, *in);
}

static const char *missing_in_asm(const tv_asm *s)
{
    if (tv_instruction_parse(s->opcode).family != &tv_tcgen05_family)
        return NULL;
    return !strstr(s->opcode, ".sync")                                ? ".sync"
           : !strstr(s->opcode, ".aligned")                           ? ".aligned"
           : !strstr(s->opcode, ".b32") && !strstr(s->opcode, ".red") ? ".b32"
                                                                      : NULL;
}

const tv_op_reader tv_tcgen05_reader = {
    .parse_name = parse_name,
    .asm_prefix = "tcgen05.",
    .match_asm = match_asm,
    .match_block = match_block,
    .missing_in_asm = missing_in_asm,
    .asm_without_effect = (const char *const[]){"tcgen05.wait::ld.sync.aligned;",
                                                "tcgen05.wait::st.sync.aligned;", NULL},
    .unprobed_opcodes = (const char *const[]){"tcgen05.", NULL},
    .why_unprobed = "an operand of tcgen05 is tensor memory, which is not probed",
};
