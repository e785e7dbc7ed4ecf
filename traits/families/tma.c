/* cp.async.bulk.tensor, by which one thread copies a box of a tensor. Only plans have one, so it
 * has no opcode to parse, and its limits are those of its descriptor. */
#include "traits/tma/tma.h"

typedef struct {
    int store, rank, element_bits;
} bulk_tensor;

tv_instruction tv_tma_instruction(const tv_tma *t)
{
    return TV_INSTRUCTION(&tv_tma_family, bulk_tensor, t->store, t->rank, tv_tma_bits(t->type));
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    bulk_tensor b = TV_FIELDS(bulk_tensor, instruction);
    return tv_format(cx, "cp.async.bulk.tensor.%dd.%s", b.rank,
                     b.store ? "global.shared" : "shared.global");
}

static tv_signature signature(tv_instruction instruction)
{
    bulk_tensor b = TV_FIELDS(bulk_tensor, instruction);
    tv_operand global = {TV_GLOBAL, TV_DESCRIPTOR}, shared = {TV_SHARED, TV_DESCRIPTOR};
    return (tv_signature){.lanes = 1,
                          .arch = 90,
                          .element_bits = b.element_bits,
                          .operand_count = 2,
                          .operands = {b.store ? shared : global, b.store ? global : shared},
                          .zero_fill = !b.store};
}

const tv_family tv_tma_family = {.target = &tv_nvidia, .print = print, .signature = signature};
