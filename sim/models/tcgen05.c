/* Addresses, register counts, packing and the split are from the PTX ISA's text. It gives the
 * fragments only as figures, so those are from Triton's lowering. No hardware has confirmed them.
 *
 *   shape      lane of thread t, register r      column, in the first repeat
 *   32x32b     t                                 0
 *   16x32bx2   t % 16                            0; threads 16 to 31 add the split to the address
 *   16x64b     t / 4 + 8 (t % 2)                 t / 2 % 2
 *   16x128b    t / 4 + 8 r                       t % 4
 *   16x256b    t / 4 + 8 (r / 2)                 2 (t % 4) + r % 2
 *
 * Each further repeat takes the next registers and the next columns. With packing, each of those
 * columns becomes two, and their low halves make up the register. */
#include "sim/models/tcgen05.h"

typedef struct {
    int lane, column;
} cell;

static cell cell_of(tv_instruction i, int t, int r)
{
    switch (i.columns) {
    case 1:
        return (cell){t % i.rows, r};
    case 2:
        return (cell){t / 4 + 8 * (t % 2), 2 * r + t / 2 % 2};
    case 4:
        return (cell){t / 4 + 8 * (r % 2), 4 * (r / 2) + t % 4};
    default:
        return (cell){t / 4 + 8 * (r / 2 % 2), 8 * (r / 4) + 2 * (t % 4) + r % 2};
    }
}

int64_t tv_tcgen05_place(tv_instruction instruction, int thread, int bit)
{
    cell c = cell_of(instruction, thread, bit / TV_CELL_BITS);
    if (instruction.element_bits == 16)
        c.column = 2 * c.column + bit / 16 % 2;
    if (thread >= 16)
        c.column += instruction.split;
    return (int64_t)c.lane * TV_TENSOR_LANE_BITS + (int64_t)c.column * TV_CELL_BITS +
           bit % instruction.element_bits;
}
