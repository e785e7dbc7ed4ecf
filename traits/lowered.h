/* A copy() that is more than one instruction, as PTX. The reader writes it from the op's body with
 * no compiler, and the emulator runs it. */
#ifndef TV_TRAITS_LOWERED_H
#define TV_TRAITS_LOWERED_H

#include "traits/instruction.h"

/* The registers that hold the generic addresses of a thread's source and destination. */
#define TV_LOWERED_SOURCE "%tv_src"
#define TV_LOWERED_DESTINATION "%tv_dst"

/* An instruction that addresses a block, at `offset` cells from the op's own address. */
typedef struct {
    tv_instruction instruction;
    int64_t offset;
} tv_block_access;

typedef struct tv_lowered tv_lowered;

struct tv_lowered {
    const char *ptx; /* statements, with their declarations */

    /* By tv_end. TV_REGISTERS if no instruction takes the operand's address, and TV_ANY_SPACE if
     * one takes its generic address. */
    tv_space spaces[2];
    int64_t bits[2]; /* of one thread's operands */
    bool reads_thread_index, has_shared_memory;
    bool only_moves; /* no instruction combines bits of the data, or looks at them */
    bool reduces;    /* it has a red or an atom */

    /* The emulator has no blocks. In the PTX, the registers of these instructions, one after
     * another, stand as the operand that the block is. Their models then say where those lie. */
    const tv_block_access *blocks;
    size_t block_count;

    const tv_lowered *next; /* for another path through the op's #ifs */
};

#endif
