/* How the probe kernel of an MMA and its host share memory.
 *
 * As for a copy, the kernel is `probe(unsigned char *in, unsigned char *out)`, and each block runs
 * the op once, on its own share of both buffers. That share is a frame:
 *
 *     in    the registers of A, of B and of E, each thread after thread; then a tile
 *     out   the registers of C, and those of D
 *
 * The kernel copies the tile to shared memory. The register of an operand that lies there holds a
 * descriptor, whose address counts from the start of the tile. */
#ifndef TV_KERNELS_MMA_PROBE_H
#define TV_KERNELS_MMA_PROBE_H

#include "kernels/probe.h"
#include "traits/families/mma.h"

enum { TV_PROBED_OPERANDS = TV_OPERAND_E + 1 };

#define TV_TILE_ALIGN 1024 /* bytes, after which every swizzle repeats */
#define TV_SCALED_MMA_UNPROBED "an MMA with scale factors is not probed"

typedef struct {
    int32_t bytes;      /* of one thread's registers; 0 if the op has no such operand */
    int32_t offset;     /* of the first thread's, in `in` or in `out` */
    int32_t tile_bytes; /* that it takes of the tile, if a descriptor names it; else 0 */
} tv_mma_cell;

typedef struct tv_mma_frame {
    tv_mma_cell cells[TV_PROBED_OPERANDS];
    int32_t tile_offset, tile_bytes;
    int32_t in_bytes, out_bytes;
} tv_mma_frame;

/* Works out the offsets from the sizes in `cells`. If D has no bytes, it becomes C's cell. */
const tv_mma_frame *tv_mma_frame_new(tv_ctx *cx, int32_t threads,
                                     const tv_mma_cell cells[TV_PROBED_OPERANDS]);

static inline bool tv_is_accumulator(tv_mma_operand operand)
{
    return operand == TV_OPERAND_C || operand == TV_OPERAND_D;
}

static inline bool tv_accumulates_in_place(const tv_mma_frame *frame)
{
    return frame->cells[TV_OPERAND_D].offset == frame->cells[TV_OPERAND_C].offset;
}

/* The bytes that hold `rows` rows of A or B, for one instruction with no swizzle. */
static inline int32_t tv_tile_bytes(tv_mma_operand operand, int32_t rows, bool sparse)
{
    return rows * (sparse && operand == TV_OPERAND_B ? 64 : 32);
}

/* Why no kernel can probe an MMA with these operands, or NULL. */
const char *tv_why_mma_unprobed(const tv_signature *signature);

/* Fills in a probe, in PTX, that issues one MMA instruction, or says why there is none. An operand
 * in shared memory takes `tile_bytes`, if that is more than it needs. */
const char *tv_mma_instruction_probe(tv_ctx *cx, tv_instruction instruction, int arch,
                                     int32_t tile_bytes, tv_probe *probe);

#endif
