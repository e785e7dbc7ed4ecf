/* tcgen05.ld and tcgen05.st, which copy between registers and Blackwell's tensor memory.
 *
 * Tensor memory is a grid of 32-bit cells, in *lanes* and *columns*. The whole warp gives one
 * address, `lane << 16 | column`. In the instruction, one repeat of the shape is `rows` lanes of
 * `columns` registers, and there are `count` repeats. Elements are 16 bits if they are packed, and
 * otherwise 32; either way, each has a cell of its own. */
#ifndef TV_TRAITS_TCGEN05_H
#define TV_TRAITS_TCGEN05_H

#include "traits/instruction.h"

/* An address in bits, as CuTe's ValID counts them, is 32 times the instruction's, plus the bit. */
enum { TV_CELL_BITS = 32, TV_TENSOR_LANE_BITS = TV_CELL_BITS << 16 };

enum { TV_FARTHEST_SPLIT = TV_WARP << 16 }; /* a warp reaches only 32 lanes */

static inline bool tv_is_tcgen05(tv_instruction instruction)
{
    return instruction.kind == TV_TCGEN05;
}

/* The shape 16x32bx2 is two accesses, the second `split` further on. */
static inline bool tv_tcgen05_has_halves(tv_instruction instruction)
{
    return tv_is_tcgen05(instruction) && instruction.rows == 16 && instruction.columns == 1;
}

/* One thread's registers, in bits. */
int tv_tcgen05_register_bits(tv_instruction instruction);

/* "tcgen05.ld.sync.aligned.16x256b.x2.pack::16b.b32". PTX gives the split as an operand; here it is
 * a suffix, ".split8", and without one the second half follows the first. */
tv_instruction tv_tcgen05_parse(const char *opcode);
const char *tv_tcgen05_text(tv_ctx *cx, tv_instruction instruction);
const char *tv_tcgen05_flaw(tv_ctx *cx, tv_instruction instruction);

#endif
