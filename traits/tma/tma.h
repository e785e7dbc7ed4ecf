/* One tiled TMA copy: the arguments of cuTensorMapEncodeTiled, and of cp.async.bulk.tensor.
 * As in the driver, dimension 0 is the contiguous one. */
#ifndef TV_TRAITS_TMA_TMA_H
#define TV_TRAITS_TMA_TMA_H

#include "algebra/notation/function.h"
#include "traits/plan.h"

enum {
    TV_TMA_MAX_RANK = 5,
    TV_TMA_MAX_PARSED_RANK = 8, /* a rank above 5 is read, so that it can be reported */
    TV_TMA_CHUNK = 16,          /* bytes: the unit of alignment, of swizzling and of stores */
    TV_TMA_CHUNK_BITS = TV_TMA_CHUNK * 8,
    TV_TMA_LINE = 128,    /* bytes: the alignment of the buffer in shared memory */
    TV_TMA_PERIOD = 1024, /* bytes after which every swizzle repeats */
};

/* These three enums have the values of the driver's. */
typedef enum {
    TV_TMA_U8,
    TV_TMA_U16,
    TV_TMA_U32,
    TV_TMA_S32,
    TV_TMA_U64,
    TV_TMA_S64,
    TV_TMA_F16,
    TV_TMA_F32,
    TV_TMA_F64,
    TV_TMA_BF16,
    TV_TMA_F32_FTZ,
    TV_TMA_TF32,
    TV_TMA_TF32_FTZ,
    TV_TMA_U4,
    TV_TMA_U4_PADDED, /* in shared memory, 16 of them take 16 bytes */
    TV_TMA_U6_PADDED,
    TV_TMA_TYPES
} tv_tma_type;

typedef enum {
    TV_TMA_UNSWIZZLED,
    TV_TMA_32B,
    TV_TMA_64B,
    TV_TMA_128B,
    TV_TMA_ATOM_32B,
    TV_TMA_ATOM_32B_FLIP_8B,
    TV_TMA_ATOM_64B
} tv_tma_swizzle;

typedef enum { TV_TMA_PLAIN, TV_TMA_INTERLEAVE_16B, TV_TMA_INTERLEAVE_32B } tv_tma_interleave;

typedef struct {
    int64_t size, box, step, at; /* in elements; `step` is the driver's element stride */
    int64_t stride;              /* in bytes; dimension 0 has none */
} tv_tma_dimension;

typedef struct {
    bool store, nan_fill;
    tv_tma_type type;
    tv_tma_swizzle swizzle;
    tv_tma_interleave interleave;
    int rank;
    tv_tma_dimension dimensions[TV_TMA_MAX_PARSED_RANK];
    int64_t align;         /* of the tensor's base, in bytes */
    int64_t smem_offset;   /* of the buffer, in bytes past a multiple of TV_TMA_PERIOD */
    const tv_layout *smem; /* the layout by which the kernel indexes the buffer, or NULL */
} tv_tma;

static inline int tv_tma_bits(tv_tma_type type)
{
    static const int bits[TV_TMA_TYPES] = {8,  16, 32, 32, 64, 64, 16, 32,
                                           64, 16, 32, 32, 32, 4,  4,  6};
    return bits[type];
}

static inline bool tv_tma_is_float(tv_tma_type type)
{
    return type >= TV_TMA_F16 && type <= TV_TMA_TF32_FTZ;
}

/* Whether the copy changes values, and does not just move them. */
static inline bool tv_tma_rounds(const tv_tma *t)
{
    return !t->store && (t->type == TV_TMA_TF32 || t->type == TV_TMA_TF32_FTZ);
}

/* The bytes within which chunks are permuted, or 0. */
static inline int64_t tv_tma_swizzle_span(tv_tma_swizzle swizzle)
{
    return !swizzle ? 0 : swizzle < TV_TMA_128B ? TV_TMA_CHUNK << swizzle : TV_TMA_LINE;
}

/* The bytes from one row of the box to the next, in shared memory. */
static inline int64_t tv_tma_pitch(const tv_tma *t)
{
    return t->swizzle ? tv_tma_swizzle_span(t->swizzle)
                      : t->dimensions[0].box * tv_tma_bits(t->type) / 8;
}

/* The elements that are copied along a dimension. Dimension 0 ignores its step. */
static inline int64_t tv_tma_box_count(const tv_tma *t, int d)
{
    const tv_tma_dimension *m = &t->dimensions[d];
    return d ? (m->box + m->step - 1) / m->step : m->box;
}

/* The number of rows in the box. A row runs along dimension 0. */
static inline int64_t tv_tma_rows(const tv_tma *t)
{
    int64_t rows = 1;
    for (int d = 1; d < t->rank; d++)
        rows *= tv_tma_box_count(t, d);
    return rows;
}

/* How far into the swizzle's pattern the buffer starts, in bytes. */
static inline int64_t tv_tma_phase(const tv_tma *t)
{
    return t->swizzle ? t->smem_offset % (tv_tma_swizzle_span(t->swizzle) * 8) : 0;
}

/* --- traits/families/tma.c --- */

extern const tv_family tv_tma_family;

/* --- tma_arguments.c --- */

#define TV_TMA_PARAMETERS                                                                       \
    "type, sizes, box, strides?, at?, element_strides?, swizzle?, fill?, interleave?, align?, " \
    "smem_offset?, smem?"

/* The values of `swizzle` and `interleave` as a call spells them, in the enums' order. */
extern const char *const tv_tma_swizzle_words[], *const tv_tma_interleave_words[];

/* tv_tma_read reads a call that has those parameters, and tv_tma_text writes one. */
const tv_tma *tv_tma_read(tv_ctx *cx, const tv_call *call, bool store);
const char *tv_tma_text(tv_ctx *cx, const tv_tma *t);

/* --- tensor_map_limits.c --- */

/* Adds an error for each reason that cuTensorMapEncodeTiled has to reject the descriptor. */
void tv_tma_check_descriptor(tv_ctx *cx, const tv_tma *t, tv_plan *plan);

/* Adds an error for each broken limit that the driver does not check. Call it second. */
void tv_tma_check_instruction(tv_ctx *cx, const tv_tma *t, tv_plan *plan);

#endif
