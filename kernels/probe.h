/* Runs probe kernels, which are described in kernels/device/cells.h, on a GPU. */
#ifndef TV_KERNELS_PROBE_H
#define TV_KERNELS_PROBE_H

#include "kernels/gpu.h"
#include "traits/instruction.h"

#define TV_MAX_BLOCK 1024 /* threads */

typedef struct {
    tv_bytes image; /* a cubin, a fat binary or PTX */
    const char *kernel;
    int32_t threads;                /* of a block */
    int32_t src_bits, dst_bits;     /* of a thread's operands: whole bytes */
    tv_space from, to;              /* of the operands, if the probe was generated for an op */
    bool only_moves;                /* its op is known to combine no bits of its data */
    bool reduces;                   /* its op combines its data with what the destination holds */
    const struct tv_mma_frame *mma; /* of an MMA, which has none of the last six members */
} tv_probe;

/* The cells of `blocks` blocks. Running a probe overwrites the cells in `out`. */
typedef struct {
    int32_t blocks;
    unsigned char *in, *out;
    size_t in_bytes, out_bytes;
} tv_cells;

/* The texts of kernels/device/cells.h and of tma_probe.cuh, for generated probes. */
const char *tv_cells_header(void);
const char *tv_tma_probe_header(void);

/* Why a card of `arch` cannot run the instruction, or NULL. */
const char *tv_instruction_unsupported(tv_ctx *cx, tv_instruction instruction, int arch);

/* Fills in the built-in probe of an instruction, or says why there is none for `arch`. */
const char *tv_instruction_probe(tv_ctx *cx, tv_instruction instruction, int arch, tv_probe *probe);

/* Returns NULL on success, or else why the probe did not finish. */
const char *tv_gpu_run_probe(tv_ctx *cx, tv_gpu *gpu, const tv_probe *probe, const tv_cells *cells);

#endif
