/* From "Mapping Block Data to Invocations" in SPV_INTEL_2d_block_io, revision 1.
 *
 * Each block is padded, then transformed or transposed, which gives a grid of units. The grid is
 * dealt out to the work-items from the top. The specification's three cases (a row as wide as the
 * subgroup, narrower, wider) are one: read the grid row by row, cut it into pieces of one unit or
 * of one work-item's share of a row, whichever is more, and give the pieces out in turn.
 * A work-item's values of one block all precede those of the next. */
#include "sim/models/xe.h"

#include "base/arithmetic.h"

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

static grid grid_of(tv_instruction block)
{
    if (block.transposed)
        return (grid){power_of_two_from(block.rows), block.columns, 1};
    int stack = block.transformed ? 32 / block.element_bits : 1;
    return (grid){power_of_two_from(block.columns), (int)tv_ceil_div(block.rows, stack), stack};
}

/* What the grid of the `which`-th block holds at its `bit`-th bit. */
static int32_t grid_bit(tv_instruction block, grid g, int which, int bit)
{
    int element = bit / block.element_bits, unit = element / g.stack;
    int down = unit / g.width, across = unit % g.width;
    if (down >= g.height)
        return TV_UNDEFINED;
    int row = block.transposed ? across : down * g.stack + element % g.stack;
    int column = block.transposed ? down : across;
    if (row >= block.rows || column >= block.columns)
        return TV_ZERO;
    return ((row * block.count + which) * block.columns + column) * block.element_bits +
           bit % block.element_bits;
}

const tv_transfer *tv_xe_model(tv_ctx *cx, tv_instruction block)
{
    if (tv_xe_flaw(cx, block))
        return NULL;
    grid g = grid_of(block);
    int unit = g.stack * block.element_bits;
    int piece = block.dealt_bits ? block.dealt_bits : (int)tv_ceil_div(g.width, block.lanes) * unit;
    int bits = g.width * g.height * unit, deal = block.lanes * piece;
    int share = (int)tv_ceil_div(bits, deal) * piece; /* of one block */
    tv_transfer *t =
        tv_transfer_new(cx, block.lanes, (int)tv_ceil_div(tv_xe_block_bits(block), block.lanes),
                        (int64_t)share * block.count);
    for (int32_t slot = 0; t && slot < tv_dst_slots(t); slot++) {
        int lane = slot / t->dst_bits, which = slot % t->dst_bits / share, bit = slot % share;
        int turn = bit / piece * block.lanes + lane;
        t->source[slot] = grid_bit(block, g, which, turn * piece + bit % piece);
    }
    return t;
}
