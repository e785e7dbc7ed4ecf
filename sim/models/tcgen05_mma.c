/* The PTX ISA's "Data Path Layout Organization" says in its text which of seven layouts a form has,
 * and how elements are packed. It gives the layouts only as figures, so those are from TVM. No
 * hardware has confirmed them.
 *
 *   layouts   rows of a CTA   lane of row r of D         its columns
 *   A, D      128             r                          all of N
 *   B, E      64              r, and r + 64              each has a half of N
 *   G         32              r, r + 32, and so on       each has a quarter of N
 *   C, F      64              32 (r / 16) + r % 16       all of N
 *
 * An element of D takes a cell. A is packed, and each lane of D has its row of A in full. For A in
 * the layouts C, F and G there is no source, nor for the metadata and the scale factors. */
#include "sim/models/tcgen05_mma.h"

#include "sim/models/fragments.h"

enum { LANES = 128 };

bool tv_place_in_tensor_memory(tv_instruction instruction, tv_mma_operand operand, int row,
                               int column, tv_tensor_memory_place *place)
{
    tv_operand o = tv_signature_of(instruction).operands[operand];
    if (instruction.family != &tv_tcgen05_mma_family || o.space != TV_TENSOR_MEMORY ||
        operand > TV_OPERAND_D)
        return false;
    tv_mma m = tv_mma_of(instruction);
    int rows = m.m / m.cta_group, lane = row % rows, parts = LANES / rows;
    bool uses_half = rows == 64 && !m.ws && (m.cta_group == 1 || m.sparse);
    if (operand == TV_OPERAND_A && (uses_half || rows == 32))
        return false;
    if (uses_half) {
        lane = 32 * (lane / 16) + lane % 16;
    } else if (operand != TV_OPERAND_A) {
        lane += column / (m.n / parts) * rows;
        column %= m.n / parts;
    }
    *place = (tv_tensor_memory_place){
        row / rows, (int64_t)lane * TV_TENSOR_LANE_BITS + (int64_t)column * o.element_bits,
        operand == TV_OPERAND_A ? parts : 1};
    return true;
}

/* No operand is in registers. */
static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    return tv_place_fragments(cx, instruction, NULL, false);
}

const tv_model tv_tcgen05_mma_model = {&tv_tcgen05_mma_family, placement};
