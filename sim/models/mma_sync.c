/* From "Matrix Fragments for mma" and its sequel on sparse matrices, in the PTX ISA.
 *
 * Apart from m8n8k4 of f16, the ISA's formulas for all shapes and types are one. A warp is 8 groups
 * of 4 lanes. Group g has row g, and row g + 8 if there are 16. A register of A or B holds adjacent
 * elements, and the registers of a group's lanes lie side by side. A lane's registers go through
 * its rows, and then on along K. C and D are alike, with two elements in place of a register.
 *
 * A sparse A is placed by what is stored of it, and then has the fragment of a dense one. Its
 * metadata, and B where it has four registers, are only figures in the ISA. An H200 confirmed both.
 * The rows of the scale factors are from Triton, and no hardware has confirmed them. */
#include "sim/models/fragments.h"

/* `width` adjacent elements go together, and `rows` is 8 or 16. */
static tv_entry in_groups(int lane, int value, int width, int rows)
{
    int run = value / width, row_count = rows / 8;
    return (tv_entry){lane / 4 + 8 * (run % row_count),
                      (run / row_count * 4 + lane % 4) * width + value % width};
}

/* The selector picks the 1, 2 or 4 lanes of a group that describe its two rows. With elements of 16
 * or 32 bits, each half of a register is of one row. With narrower ones, the whole register is. */
static tv_entry metadata(const tv_fragment *f, int lane, int value)
{
    int lanes = f->operand->columns / 4, rank = lane % 4 - f->mma->selector * lanes;
    if (rank < 0 || rank >= lanes)
        return TV_NO_ENTRY;
    int width = tv_element_bits(f->mma->a) >= 16 ? 4 : 8, run = (8 * rank + value) / width;
    return (tv_entry){lane / 4 + 8 * (run % 2), run / 2 * width + value % width};
}

/* One lane of a group has the scale factors of each of its rows, in adjacent bytes. */
static tv_entry scale_factor(int rows, int lane, int value, int thread_id, int byte_id)
{
    int lanes = rows / 8, rank = lane % 4 - thread_id * lanes;
    return rank < 0 || rank >= lanes ? TV_NO_ENTRY
                                     : (tv_entry){lane / 4 + 8 * rank, value - byte_id};
}

tv_entry tv_warp_entry(const tv_fragment *f, int lane, int value)
{
    const tv_mma *m = f->mma;
    int bits = f->operand->element_bits, width = bits < 32 ? 32 / bits : 1;
    int rows = m->m == 8 ? 8 : 16;
    switch (f->which) {
    case TV_OPERAND_A:
        return in_groups(lane, value, width, rows);
    case TV_OPERAND_B:
        return in_groups(lane, value, width, 8);
    case TV_OPERAND_E:
        return metadata(f, lane, value);
    case TV_OPERAND_SFA:
        return scale_factor(rows, lane, value, m->thread_id_a, m->byte_id_a);
    case TV_OPERAND_SFB:
        return scale_factor(8, lane, value, m->thread_id_b, m->byte_id_b);
    default:
        return in_groups(lane, value, 2, rows);
    }
}

/* Lanes 4q to 4q + 3 and those 16 further on compute product q. The low group has rows 0 to 3. */
static tv_entry quad_pair_entry(const tv_fragment *f, int lane, int value)
{
    int first_row = lane < 16 ? 0 : 4;
    bool is_along_k = f->which == TV_OPERAND_A   ? f->mma->a_layout == TV_MMA_ROW
                      : f->which == TV_OPERAND_B ? f->mma->b_layout == TV_MMA_COL
                                                 : true;
    if (f->operand->type == TV_F32)
        return (tv_entry){first_row + (lane & 1) + (value & 2),
                          (value & 4) + (lane & 2) + (value & 1)};
    return is_along_k ? (tv_entry){first_row + lane % 4, value}
                      : (tv_entry){first_row + value, lane % 4};
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    bool by_quad_pairs = tv_signature_of(instruction).products.count > 1;
    return tv_place_fragments(cx, instruction, by_quad_pairs ? quad_pair_entry : tv_warp_entry,
                              false);
}

const tv_model tv_mma_sync_model = {&tv_mma_sync_family, placement};
