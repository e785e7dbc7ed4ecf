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
#include "traits/families/tcgen05.h"

#include "sim/models/model.h"

enum { HALF = 16 }; /* the bits of half a register always stay together */

typedef struct {
    int lane, column;
} cell;

static cell cell_of(tv_tcgen05 shape, int t, int r)
{
    switch (shape.columns) {
    case 1:
        return (cell){t % shape.lanes, r};
    case 2:
        return (cell){t / 4 + 8 * (t % 2), 2 * r + t / 2 % 2};
    case 4:
        return (cell){t / 4 + 8 * (r % 2), 4 * (r / 2) + t % 4};
    default:
        return (cell){t / 4 + 8 * (r / 2 % 2), 8 * (r / 4) + 2 * (t % 4) + r % 2};
    }
}

/* In bits from the instruction's address. */
static int64_t address_of(tv_tcgen05 shape, int thread, int half)
{
    cell c = cell_of(shape, thread, half / 2);
    if (shape.packed)
        c.column = 2 * c.column + half % 2;
    if (thread >= 16)
        c.column += shape.split;
    return (int64_t)c.lane * TV_TENSOR_LANE_BITS + (int64_t)c.column * TV_CELL_BITS +
           (shape.packed ? 0 : half % 2 * HALF);
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    tv_tcgen05 shape = TV_FIELDS(tv_tcgen05, instruction);
    tv_signature signature = tv_signature_of(instruction);
    tv_placement *p = tv_placement_new(cx, &signature, HALF);
    if (!p)
        return NULL;
    const tv_placed_operand *registers = shape.store ? &p->src : &p->dst;
    int64_t *next = registers->locations;
    for (int thread = 0; thread < TV_WARP; thread++)
        for (int half = 0; half < registers->bits / HALF; half++)
            *next++ = address_of(shape, thread, half);
    return p;
}

const tv_model tv_tcgen05_model = {&tv_tcgen05_family, placement};
