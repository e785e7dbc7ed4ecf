/* An instruction as plain data. Ops and plan steps hold one; sim/ and kernels/ dispatch on it. */
#ifndef TV_TRAITS_INSTRUCTION_H
#define TV_TRAITS_INSTRUCTION_H

#include "base/context.h"

#define TV_WARP 32 /* lanes, on NVIDIA's GPUs */

typedef enum {
    TV_ANY_SPACE, /* not known, or any will do */
    TV_REGISTERS,
    TV_SHARED,
    TV_GLOBAL,
    TV_TENSOR_MEMORY
} tv_space;

typedef enum {
    TV_NO_INSTRUCTION,
    TV_PLAIN_COPY, /* an assignment, a load or a store */
    TV_CP_ASYNC,
    TV_LDMATRIX,
    TV_STMATRIX,
    TV_MOVMATRIX,
    TV_TCGEN05, /* a load or store of tensor memory: see traits/tcgen05.h */
    TV_TMA,     /* a box of `count` dimensions; only plans have one: see traits/tma/tma.h */
    TV_XE_BLOCK /* a 2D block load, store or prefetch: see traits/xe/block.h */
} tv_instruction_kind;

/* It moves `count` blocks of `rows` x `columns` elements, as they lie in memory. A copy by one
 * thread is one element. */
typedef struct {
    tv_instruction_kind kind;
    tv_space from, to;
    int lanes; /* that issue it together */
    int element_bits, rows, columns, count;
    bool transposed;
    bool transformed; /* Xe packs successive rows into 32 bits */
    bool bypass_l1;   /* cp.async.cg */
    bool zero_fill;   /* when guarded off it writes zeros, where others write nothing */
    int dealt_bits;   /* if not 0, Xe's registers are read as a vector of pieces this wide */
    int packed_bits;  /* if not 0, ldmatrix widens elements of 4 or 6 bits to bytes */
    int split;        /* immHalfSplitoff of tcgen05 */
} tv_instruction;

/* "shared memory" */
const char *tv_space_name(tv_space space);

/* From a PTX opcode, with its qualifiers in any order: "ldmatrix.sync.aligned.x4.m8n8.shared.b16",
 * "ld.shared.b128". Two spellings are our own: "copy.b128" is an assignment, and cp.async takes its
 * size from a suffix, "cp.async.cg.shared.global.b128", and may end in ".zfill".
 * Intel's are spelt "xe.load.b16.8r16x2c".
 * One that is not known has the kind TV_NO_INSTRUCTION; that is no error. */
tv_instruction tv_instruction_parse(const char *opcode);

/* Whether a qualifier of ld or st says only how the access is ordered or cached. */
bool tv_is_memory_hint(const char *qualifier, size_t length);

/* A short spelling that parses back to the same instruction: "ldmatrix.x4.trans". */
const char *tv_instruction_text(tv_ctx *cx, tv_instruction instruction);

static inline bool tv_is_store(tv_instruction instruction)
{
    return instruction.from == TV_REGISTERS && instruction.to != TV_REGISTERS;
}

bool tv_instruction_equal(tv_instruction a, tv_instruction b);

/* Why no such instruction exists ("cp.async.cg copies 16 bytes only"), or NULL if it does. */
const char *tv_instruction_flaw(tv_ctx *cx, tv_instruction instruction);

/* The bits of one lane's operand; in memory, those at the address that the lane supplies. In tensor
 * memory that is the whole block. */
int tv_instruction_src_bits(tv_instruction instruction);
int tv_instruction_dst_bits(tv_instruction instruction);

/* The first NVIDIA architecture that has it, such as 75. */
int tv_instruction_arch(tv_instruction instruction);

/* Blackwell's instructions have models, but no kernel of ours issues them. */
static inline bool tv_is_blackwell(tv_instruction instruction)
{
    return tv_instruction_arch(instruction) >= 100;
}

#endif
