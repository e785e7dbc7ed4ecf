/* A plain assignment. It, and loads and stores in inline PTX, have the usual operands. */
#include "reader/ops/op_readers.h"

static const tv_named_op names[] = {{"UniversalCopy", "copy"}, {0}};

/* Reductions list their registers and their cache policy as stores do. */
static const char *missing_in_asm(const tv_asm *s)
{
    static const char *const vectors[] = {[2] = ".v2", [4] = ".v4", [8] = ".v8"};
    if (!tv_is_among(s->opcode, strcspn(s->opcode, "."), "ld st red") ||
        !tv_instruction_parse(s->opcode).family)
        return NULL;
    size_t listed = 1;
    for (const char *at = strchr(s->at, '{'); at && *at && *at != '}'; at++)
        listed += *at == ',';
    if (listed < TV_COUNT(vectors) && vectors[listed] && !strstr(s->opcode, vectors[listed]))
        return vectors[listed];
    return strstr(s->opcode, "cache_hint") && tv_asm_operand_count(s) < 3 ? "its cache policy"
                                                                          : NULL;
}

const tv_op_reader tv_access_reader = {.names = names, .missing_in_asm = missing_in_asm};
