/* Intel Xe 2D block instructions, after SPV_INTEL_2d_block_io and cl_intel_subgroup_2d_block_io.
 * The opcode is our own, with the shape as OpenCL's builtins spell it: "xe.load.b16.8r16x2c". */
#ifndef TV_TRAITS_FAMILIES_XE_H
#define TV_TRAITS_FAMILIES_XE_H

#include "base/list.h"
#include "traits/instruction.h"

#define TV_XE_MAX_SIDE 64 /* of a block that is modelled, in elements */
#define TV_XE_MAX_COUNT 4

typedef enum {
    TV_XE_LOAD,
    TV_XE_TRANSFORM, /* a load that packs successive rows into 32 bits */
    TV_XE_TRANSPOSE,
    TV_XE_STORE,
    TV_XE_PREFETCH,
    TV_XE_KINDS
} tv_xe_kind;

/* "load", "load_transform" and so on, then NULL. */
extern const char *const tv_xe_kind_names[TV_XE_KINDS + 1];

/* A subgroup moves `count` blocks of `rows` x `columns` elements that lie side by side on a
 * surface. Rows and columns are those of memory, for a transpose too. The bits of the whole
 * footprint are numbered in memory order: row by row, across all the blocks. */
typedef struct {
    tv_xe_kind kind;
    int element_bits, columns, rows, count; /* all 0 if the shape is not known */
    int lanes;
    int view_bits; /* if not 0, the registers are read as a vector of values this wide: ".as16" */
} tv_xe;

extern const tv_family tv_xe_family;

/* The operands are in SPIR-V's order. */
tv_instruction tv_xe_block(tv_xe_kind kind, int bits, int width, int height, int count);

static inline bool tv_is_xe(tv_instruction instruction)
{
    return instruction.family == &tv_xe_family;
}

/* All 0 for an instruction of another family. */
static inline tv_xe tv_xe_of(tv_instruction instruction)
{
    return tv_is_xe(instruction) ? TV_FIELDS(tv_xe, instruction) : (tv_xe){0};
}

/* One row of the footprint, across all the blocks. */
static inline int tv_xe_row_bits(tv_xe block)
{
    return block.element_bits * block.columns * block.count;
}

typedef TV_LIST(tv_instruction) tv_xe_blocks;

/* The shapes that OpenCL lists. For any other, the model is extrapolated. */
tv_xe_blocks tv_xe_listed(tv_ctx *cx, tv_xe_kind kind);

/* Reads `text` by a pattern in which each # is a number, and stores those in order. Returns what
 * follows the match, or NULL. A NULL `text` matches nothing. */
const char *tv_xe_match(const char *text, const char *pattern, int *numbers);

#endif
