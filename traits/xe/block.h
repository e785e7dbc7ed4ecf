/* Intel Xe 2D block instructions, after SPV_INTEL_2d_block_io and cl_intel_subgroup_2d_block_io.
 *
 * A subgroup moves `count` blocks of `rows` x `columns` elements that lie side by side on a
 * surface. Rows and columns are those of memory, for a transpose too. The bits of the whole
 * footprint are numbered in memory order: row by row, across all the blocks. */
#ifndef TV_TRAITS_XE_BLOCK_H
#define TV_TRAITS_XE_BLOCK_H

#include "algebra/tuple.h"
#include "base/list.h"
#include "traits/instruction.h"

#define TV_XE_LANES 16
#define TV_XE_MAX_SIDE 64 /* of a block that is modelled, in elements */
#define TV_XE_MAX_COUNT 4

typedef enum {
    TV_XE_LOAD,
    TV_XE_TRANSFORM,
    TV_XE_TRANSPOSE,
    TV_XE_STORE,
    TV_XE_PREFETCH,
    TV_XE_KINDS
} tv_xe_kind;

/* "load", "load_transform" and so on, then NULL. */
extern const char *const tv_xe_kind_names[TV_XE_KINDS + 1];

/* The operands are in SPIR-V's order. All 0 stands for a shape that is not known. */
tv_instruction tv_xe_block(tv_xe_kind kind, int bits, int width, int height, int count);
tv_xe_kind tv_xe_kind_of(tv_instruction block);

static inline bool tv_is_xe(tv_instruction instruction)
{
    return instruction.kind == TV_XE_BLOCK;
}

/* The footprint: one row across all the blocks, and the whole. */
static inline int tv_xe_row_bits(tv_instruction block)
{
    return block.element_bits * block.columns * block.count;
}

static inline int tv_xe_block_bits(tv_instruction block)
{
    return tv_xe_row_bits(block) * block.rows;
}

/* "xe.load.b16.8r16x2c": the shape is spelt as in OpenCL's builtins. `dealt_bits` adds ".as16". */
tv_instruction tv_xe_parse(const char *opcode);
const char *tv_xe_text(tv_ctx *cx, tv_instruction block);

/* Which of SPIR-V's restrictions, or of the limits above, the shape breaks; NULL if none. */
const char *tv_xe_flaw(tv_ctx *cx, tv_instruction block);

/* Whether OpenCL lists the shape. For any other, the model is extrapolated. */
bool tv_xe_is_listed(tv_instruction block);

typedef TV_LIST(tv_instruction) tv_xe_blocks;

tv_xe_blocks tv_xe_listed(tv_ctx *cx, tv_xe_kind kind);

/* The BlockShape of an op with elements of `bits`: (rows, columns), swapped for a transpose. */
const tv_tuple *tv_xe_block_shape(tv_ctx *cx, tv_instruction block, int bits);

/* Reads `text` by a pattern in which each # is a number, and stores those in order. Returns what
 * follows the match, or NULL. A NULL `text` matches nothing. */
const char *tv_xe_match(const char *text, const char *pattern, int *numbers);

#endif
