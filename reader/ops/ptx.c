/* Writes a lowered copy() as PTX. Each step stands in braces of its own, in which its operands are
 * registers named %0, %1 and so on. So the emulator's messages quote an asm as the user wrote it.
 */
#include "reader/ops/op_readers.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    tv_body *body;
    tv_text out;
    TV_LIST(tv_block_access) blocks;
    int64_t block_bytes; /* of their registers, in one thread */
} writer;

static tv_end end_of(const tv_body *body, int64_t parameter)
{
    return parameter < body->op->src.count ? TV_SOURCE : TV_DESTINATION;
}

static const char *operand_base(tv_end end)
{
    return end == TV_SOURCE ? TV_LOWERED_SOURCE : TV_LOWERED_DESTINATION;
}

/* --- Operands --- */

/* Of a parameter's bytes, from the first of the op's sources or destinations. */
static int64_t offset_in_operand(const tv_body *body, tv_body_value value)
{
    tv_end end = end_of(body, value.number);
    int64_t index = value.number - (int64_t)body->first_parameter[end];
    return (int64_t)((uint64_t)(index * body->op->registers[end].bits / 8) +
                     (uint64_t)value.offset);
}

static const char *space_of(const tv_c_object *object)
{
    return object->shared_at ? "shared" : "local";
}

static void put_address(writer *w, size_t index, tv_body_value value)
{
    const tv_c_object *object = &w->body->objects.at[value.number];
    if (object->in_memory)
        tv_printf(&w->out,
                  "cvta.%s.u64 %%tv_a, variable_%" PRId64 "; add.u64 %%tv_a, %%tv_a, %" PRIu64 "; ",
                  space_of(object), value.number, (uint64_t)value.offset);
    else
        tv_printf(&w->out, "add.u64 %%tv_a, %s, %" PRIu64 "; ",
                  operand_base(end_of(w->body, value.number)),
                  (uint64_t)offset_in_operand(w->body, value));
    if (value.kind == TV_BODY_SHARED_ADDRESS)
        tv_put(&w->out, "cvta.to.shared.u64 %tv_a, %tv_a; ");
    tv_printf(&w->out, "mov.b64 %%%zu, %%tv_a; ", index);
}

/* CuTe passes `true` for a predicate. Any other parameter beyond the registers stays unset. */
static void put_input(writer *w, size_t index, tv_body_value value)
{
    const tv_body *body = w->body;
    bool of_parameter = value.kind == TV_BODY_PARAMETER || value.kind == TV_BODY_PART;
    if (of_parameter && (size_t)value.number >= body->register_count)
        value = body->objects.at[value.number].type->kind == TV_C_BOOL
                    ? tv_body_constant(1)
                    : (tv_body_value){TV_BODY_UNSET};
    else if (of_parameter && w->blocks.count &&
             tv_is_store(w->blocks.at->instruction) ==
                 (end_of(body, value.number) == TV_DESTINATION))
        value.kind = TV_BODY_UNSET; /* the block's address, whose place its registers take */
    switch (value.kind) {
    case TV_BODY_OTHER:
        tv_printf(&w->out, "mov.b%d %%%zu, %%tv_%d_%" PRId64 "; ", 8 * value.bytes, index,
                  value.bytes, value.number);
        break;
    case TV_BODY_PARAMETER:
    case TV_BODY_PART:
        tv_printf(&w->out, "ld.u%d %%%zu, [%s + %" PRId64 "]; ", 8 * value.bytes, index,
                  operand_base(end_of(body, value.number)), offset_in_operand(body, value));
        break;
    case TV_BODY_ADDRESS:
    case TV_BODY_SHARED_ADDRESS:
        put_address(w, index, value);
        break;
    case TV_BODY_UNSET:
        break;
    default:
        tv_printf(&w->out, "mov.b64 %%%zu, %" PRIu64 "; ", index, (uint64_t)value.number);
    }
}

/* --- Steps --- */

/* The step's text, with its immediates written in. */
static void put_text(writer *w, const tv_step *step, const char *text)
{
    int64_t depth = 0;
    for (const char *c = text; *c && depth >= 0; c++) {
        depth += (*c == '{') - (*c == '}');
        char *end = NULL;
        size_t k = *c == '%' && tv_is_digit(c[1]) ? strtoul(c + 1, &end, 10) : SIZE_MAX;
        if (k < step->operand_count && !step->operands[k].bits) {
            tv_printf(&w->out, "%" PRId64, step->operands[k].in.number);
            c = end - 1;
            continue;
        }
        c += *c == '%' && c[1] == '%';
        tv_put_bytes(&w->out, c, 1);
    }
    const char *last = text + strlen(text);
    while (last > text && strchr(" \t", last[-1]))
        last--;
    if (depth || (last > text && !strchr(";}:", last[-1])) || strstr(text, "/*"))
        tv_not_followed(w->body, "has an asm that is not whole statements");
}

static void put_step(writer *w, const tv_step *step, const char *text)
{
    bool guarded = !tv_body_is(step->guard, 1);
    tv_put(&w->out, "{ ");
    if (guarded)
        tv_printf(&w->out, "setp.eq.b32 %%tv_p, %%tv_4_%" PRId64 ", 0; @%%tv_p bra tv_skip; ",
                  step->guard.number);
    for (size_t i = 0; i < step->operand_count; i++) {
        const tv_step_operand *operand = &step->operands[i];
        if (operand->bits)
            tv_printf(&w->out, ".reg .b%d %%%zu; ", operand->bits, i);
        if (operand->bits && operand->reads)
            put_input(w, i, operand->in);
    }
    put_text(w, step, text);
    for (size_t i = 0; i < step->operand_count; i++) {
        tv_body_value out = step->operands[i].out;
        if (step->operands[i].writes)
            tv_printf(&w->out, " mov.b%d %%tv_%d_%" PRId64 ", %%%zu;", 8 * out.bytes, out.bytes,
                      out.number, i);
    }
    tv_put(&w->out, guarded ? " tv_skip: }\n" : " }\n");
}

/* --- Blocks --- */

/* Loads or stores of the instruction's registers, at the end of those of the blocks so far. */
static const char *block_text(writer *w, const tv_step *step, tv_asm_block block)
{
    tv_body *body = w->body;
    bool stores = tv_is_store(block.access.instruction);
    tv_end end = stores ? TV_DESTINATION : TV_SOURCE;
    int64_t count = tv_signature_of(block.access.instruction).operands[!end].bits / 32;
    bool known = tv_body_is(step->guard, 1) &&
                 tv_is_block_address(body, block.address.value, end, &block.access.offset) &&
                 (!w->blocks.count || tv_is_store(w->blocks.at->instruction) == stores) &&
                 tv_asm_accept(&block.registers, '{');
    tv_text text = {.cx = body->scratch};
    for (int64_t i = 0; known && i < count; i++, w->block_bytes += 4) {
        tv_asm_operand r = tv_asm_next_operand(&block.registers);
        known =
            r.bound && r.bits == 32 && tv_asm_accept(&block.registers, i + 1 < count ? ',' : '}');
        const char *cell =
            tv_format(body->scratch, "[%s + %" PRId64 "]", operand_base(end), w->block_bytes);
        const char *name = tv_format(body->scratch, "%%%td", known ? r.bound - step->operands : 0);
        tv_printf(&text, "%s.b32 %s, %s; ", stores ? "st" : "ld", stores ? cell : name,
                  stores ? name : cell);
    }
    if (!known)
        tv_not_followed(body, "gives %s operands that are not followed",
                        tv_instruction_text(body->scratch, block.access.instruction));
    TV_PUSH(body->cx, &w->blocks, block.access);
    return tv_string(&text);
}

static const char *text_to_run(writer *w, const tv_step *step)
{
    if (step->kind == TV_STEP_RECOGNISED)
        tv_not_followed(w->body, "does more than its instruction");
    if (step->kind != TV_STEP_ASM)
        return step->text;
    tv_asm s = tv_asm_of(w->body, step);
    tv_asm_block block;
    w->body->computes |= !s.opcode || !tv_instruction_parse(s.opcode).family;
    TV_EACH_OP_READER (row)
        if (s.opcode && row->match_block && tv_starts_with(s.opcode, row->asm_prefix) &&
            row->match_block(&s, &block))
            return block_text(w, step, block);
    return step->text;
}

/* --- The whole --- */

static void find_spaces(const tv_body *body, tv_lowered *lowered)
{
    for (size_t i = 0; i < body->objects.count; i++) {
        const tv_c_object *object = &body->objects.at[i];
        tv_space *space = &lowered->spaces[end_of(body, (int64_t)i)];
        if (i < body->register_count && object->addressed && *space != TV_SHARED)
            *space = object->in_shared ? TV_SHARED : TV_ANY_SPACE;
        lowered->has_shared_memory |= object->shared_at != NULL;
    }
}

static bool has_reduction(const char *ptx)
{
    for (const char *at = ptx; *at; at++)
        if ((at == ptx || !tv_is_name_char(at[-1])) &&
            (tv_starts_with(at, "red.") || tv_starts_with(at, "atom.")))
            return true;
    return false;
}

static void put_variables(writer *w)
{
    const tv_body *body = w->body;
    tv_printf(&w->out,
              ".reg .b32 %%tv_4_<%" PRId64 ">; .reg .b64 %%tv_8_<%" PRId64
              ">, %%tv_a; .reg .pred %%tv_p;\n",
              body->registers + 1, body->registers + 1);
    for (size_t i = 0; i < body->objects.count; i++)
        if (body->objects.at[i].in_memory)
            tv_printf(&w->out, ".%s .align 16 .b8 variable_%zu[%" PRId64 "];\n",
                      space_of(&body->objects.at[i]), i, body->objects.at[i].type->bytes);
}

tv_lowered *tv_ptx_of(tv_body *body)
{
    writer w = {body, {.cx = body->scratch}};
    tv_lowered lowered = {.spaces = {TV_REGISTERS, TV_REGISTERS}};
    for (size_t end = 0; end < TV_COUNT(lowered.bits); end++)
        lowered.bits[end] = body->op->registers[end].count * body->op->registers[end].bits;
    find_spaces(body, &lowered);
    tv_store_destinations(body);
    put_variables(&w);
    const char **texts = TV_ARRAY(body->scratch, const char *, body->steps.count + 1);
    for (size_t i = 0; i < body->steps.count && tv_follows(body); i++)
        texts[i] = text_to_run(&w, &body->steps.at[i]);
    for (size_t i = 0; i < body->steps.count && tv_follows(body); i++)
        put_step(&w, &body->steps.at[i], texts[i]);
    if (!tv_follows(body))
        return NULL;
    lowered.ptx = tv_copy_string(body->cx, tv_string(&w.out));
    lowered.reads_thread_index = strstr(lowered.ptx, "%tid");
    lowered.reduces = has_reduction(lowered.ptx);
    lowered.only_moves = !body->computes;
    lowered.blocks = w.blocks.at;
    lowered.block_count = w.blocks.count;
    return tv_duplicate(body->cx, &lowered, sizeof lowered);
}
