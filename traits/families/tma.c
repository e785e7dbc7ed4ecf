/* cp.async.bulk.tensor, by which one thread copies a box of a tensor. Only plans have one, so it
 * has no opcode to parse, and its limits are those of its descriptor. */
#include "traits/tma/boxes.h"

typedef struct {
    int store, rank, element_bits, multicast, paired;
    int reduction; /* one more than its index in tv_tma_reductions, or 0 */
} bulk_tensor;

tv_instruction tv_tma_instruction(const tv_tma_boxes *boxes)
{
    const tv_tma *t = &boxes->descriptor;
    int reduction = boxes->reduction ? (int)(boxes->reduction - tv_tma_reductions) + 1 : 0;
    return TV_INSTRUCTION(&tv_tma_family, bulk_tensor, t->store, t->rank, tv_tma_bits(t->type),
                          boxes->multicast, boxes->paired, reduction);
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    bulk_tensor b = TV_FIELDS(bulk_tensor, instruction);
    if (b.reduction)
        return tv_format(cx, "cp.reduce.async.bulk.tensor.%dd.global.shared.%s", b.rank,
                         tv_tma_reductions[b.reduction - 1].name);
    return tv_format(cx, "cp.async.bulk.tensor.%dd.%s%s%s", b.rank,
                     b.store ? "global.shared" : "shared.global", b.multicast ? ".multicast" : "",
                     b.paired ? ".cta_group::2" : "");
}

static tv_signature signature(tv_instruction instruction)
{
    bulk_tensor b = TV_FIELDS(bulk_tensor, instruction);
    tv_operand global = {TV_GLOBAL, TV_DESCRIPTOR}, shared = {TV_SHARED, TV_DESCRIPTOR};
    return (tv_signature){.lanes = 1,
                          .arch = b.paired ? 100 : 90,
                          .element_bits = b.element_bits,
                          .operand_count = 2,
                          .operands = {b.store ? shared : global, b.store ? global : shared},
                          .zero_fill = !b.store};
}

const tv_family tv_tma_family = {.target = &tv_nvidia, .print = print, .signature = signature};
