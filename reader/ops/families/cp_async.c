/* cp.async, whose size is an operand. A second size that a predicate may make 0 is a zero fill. */
#include "reader/ops/op_readers.h"

#include <inttypes.h>

static bool match_asm(tv_asm *s, const char *opcode, tv_instruction *in)
{
    tv_ctx *cx = s->body->cx;
    *in = tv_instruction_parse(tv_format(cx, "%s.b128", opcode));
    if (!in->family || !tv_asm_match_address(s, TV_DESTINATION, TV_BODY_SHARED_ADDRESS) ||
        !tv_asm_accept(s, ',') || !tv_asm_match_address(s, TV_SOURCE, TV_BODY_ADDRESS) ||
        !tv_asm_accept(s, ','))
        return false;
    tv_body_value size = tv_asm_next_operand(s).value;
    tv_body_value read = tv_asm_accept(s, ',') ? tv_asm_next_operand(s).value : size;
    if (size.kind != TV_BODY_CONSTANT || size.number < 1 || size.number > 64 ||
        read.number != size.number ||
        (read.kind != TV_BODY_CONSTANT && read.kind != TV_BODY_GUARDED))
        return false;
    *in = tv_instruction_parse(tv_format(cx, "%s.b%" PRId64 "%s", opcode, 8 * size.number,
                                         read.kind == TV_BODY_GUARDED ? ".zfill" : ""));
    return true;
}

static const char *missing_in_asm(const tv_asm *statement)
{
    tv_asm s = *statement;
    if (!tv_starts_with(s.opcode, "cp.async.ca") && !tv_starts_with(s.opcode, "cp.async.cg"))
        return NULL;
    if (!strstr(s.opcode, ".shared") || !strstr(s.opcode, ".global"))
        return ".shared.global";
    if (strstr(s.opcode, "cache_hint") && tv_asm_operand_count(&s) < 4)
        return "its cache policy";
    const char *last_address = strrchr(s.at, ']');
    s.at = last_address ? last_address + 1 : "";
    return tv_asm_accept(&s, ',') && tv_asm_next_operand(&s).bits
               ? "an immediate size, which takes the constraint \"n\""
               : NULL;
}

static const tv_named_op names[] = {
    {"SM80_CP_ASYNC_CACHEALWAYS", "cp.async.ca.shared.global"},
    {"SM80_CP_ASYNC_CACHEGLOBAL", "cp.async.cg.shared.global"},
    {"SM80_CP_ASYNC_CACHEALWAYS_ZFILL", "cp.async.ca.shared.global.zfill"},
    {"SM80_CP_ASYNC_CACHEGLOBAL_ZFILL", "cp.async.cg.shared.global.zfill"},
    {0},
};

const tv_op_reader tv_cp_async_reader = {
    .names = names,
    .asm_prefix = "cp.async.c",
    .match_asm = match_asm,
    .missing_in_asm = missing_in_asm,
};
