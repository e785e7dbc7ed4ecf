/* From "Mapping Matrix Data to Invocations" in SPV_INTEL_subgroup_matrix_multiply_accumulate.
 *
 * Work-item n has column n of C and D, and row n of B. The three cases of A (K equal to the size of
 * the subgroup, larger, smaller) are one: read A row by row, cut it into components of one element
 * or of one work-item's share of a row, whichever is more, and give the components out in turn.
 *
 * Inline vISA sees the register file, in which the work-items' first components lie side by side,
 * then their second ones, and so on. There A lies row by row, and B in rows of one 32-bit channel
 * for each n. So a vector of components of another width holds other elements. */
#include "sim/models/fragments.h"

#include "base/arithmetic.h"

enum { CHANNEL_BITS = 32 };

/* The place of a value among all those of the subgroup, if a component holds `width` of them. */
static int in_register_file(int lanes, int lane, int value, int width)
{
    return (value / width * lanes + lane) * width + value % width;
}

static tv_entry entry(const tv_fragment *f, int lane, int value)
{
    const tv_mma *m = f->mma;
    int bits = f->operand->element_bits;
    if (f->which == TV_OPERAND_A) {
        int width = m->a_view_bits ? m->a_view_bits / bits : (int)tv_ceil_div(m->k, m->n);
        int at = in_register_file(m->n, lane, value, width);
        return (tv_entry){at / m->k, at % m->k};
    }
    if (f->which == TV_OPERAND_B) {
        int depth = CHANNEL_BITS / bits, width = m->b_view_bits ? m->b_view_bits / bits : depth;
        int at = in_register_file(m->n, lane, value, width), channel = at / depth;
        return (tv_entry){channel % m->n, channel / m->n * depth + at % depth};
    }
    return (tv_entry){value, lane};
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    return tv_place_fragments(cx, instruction, entry, false);
}

const tv_model tv_dpas_model = {&tv_dpas_family, placement};
