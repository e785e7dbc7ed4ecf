/* From "Mapping Block Data to Invocations" in SPV_INTEL_2d_block_io, revision 1.
 *
 * Each block is padded, then transformed or transposed, which gives a grid of units. The grid is
 * distributed to the work-items from the top. The specification's three cases (a row as wide as the
 * subgroup, narrower, wider) are one: read the grid row by row, cut it into pieces of one unit or
 * of one work-item's share of a row, whichever is more, and give the pieces out in turn.
 * A work-item's values of one block all precede those of the next.
 *
 * A store is the same table read backwards, and a prefetch is given as a plain load. */
#include "traits/families/xe.h"

#include "base/arithmetic.h"
#include "sim/models/model.h"

typedef struct {
    int width, height; /* in units, with the padding */
    int stack;         /* the elements in a unit: a transform stacks the rows that fill 32 bits */
} grid;

static int power_of_two_from(int n)
{
    int power = 1;
    while (power < n)
        power *= 2;
    return power;
}

static grid grid_of(tv_xe block)
{
    if (block.kind == TV_XE_TRANSPOSE)
        return (grid){power_of_two_from(block.rows), block.columns, 1};
    int stack = block.kind == TV_XE_TRANSFORM ? 32 / block.element_bits : 1;
    return (grid){power_of_two_from(block.columns), (int)tv_ceil_div(block.rows, stack), stack};
}

/* What the grid of the `which`-th block holds at its `bit`-th bit. */
static int32_t grid_bit(tv_xe block, grid g, int which, int bit)
{
    int element = bit / block.element_bits, unit = element / g.stack;
    int down = unit / g.width, across = unit % g.width;
    if (down >= g.height)
        return TV_UNDEFINED;
    int row = block.kind == TV_XE_TRANSPOSE ? across : down * g.stack + element % g.stack;
    int column = block.kind == TV_XE_TRANSPOSE ? down : across;
    if (row >= block.rows || column >= block.columns)
        return TV_PADDING;
    return ((row * block.count + which) * block.columns + column) * block.element_bits +
           bit % block.element_bits;
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    tv_xe block = TV_FIELDS(tv_xe, instruction);
    grid g = grid_of(block);
    int unit = g.stack * block.element_bits;
    int piece = block.view_bits ? block.view_bits : (int)tv_ceil_div(g.width, block.lanes) * unit;
    int bits = g.width * g.height * unit, each_turn = block.lanes * piece;
    int share = (int)tv_ceil_div(bits, each_turn) * piece; /* of one block */

    tv_signature signature = tv_signature_of(instruction);
    tv_end end = block.kind == TV_XE_STORE ? TV_SOURCE : TV_DESTINATION;
    signature.operand_count = 2;
    signature.operands[end].bits = share * block.count;
    tv_placement *p = tv_placement_new(cx, &signature, 1);
    if (!p)
        return NULL;
    const tv_placed_operand *registers = &p->operands[end];
    for (int32_t slot = 0; slot < tv_slot_count(p, registers); slot++) {
        int lane = slot / registers->bits, which = slot % registers->bits / share,
            bit = slot % share;
        int turn = bit / piece * block.lanes + lane;
        registers->locations[slot] = grid_bit(block, g, which, turn * piece + bit % piece);
    }
    return p;
}

const tv_model tv_xe_model = {&tv_xe_family, placement};
