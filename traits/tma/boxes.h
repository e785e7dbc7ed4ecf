/* The TMA instructions of one copy. They share a descriptor, and each has its own coordinates and
 * its own address in shared memory. */
#ifndef TV_TRAITS_TMA_BOXES_H
#define TV_TRAITS_TMA_BOXES_H

#include "traits/tma/tma.h"

typedef struct {
    int64_t at[TV_TMA_MAX_PARSED_RANK];
    int64_t start; /* in bytes from the base of the buffer */
} tv_tma_box;

typedef struct {
    const char *name; /* as PTX spells it: "add" */
    unsigned types;   /* a bit for each tv_tma_type that it takes */
    bool bitwise;     /* its result does not depend on the type */
} tv_tma_reduction;

/* In the order of the PTX ISA. It ends with an empty row. */
extern const tv_tma_reduction tv_tma_reductions[];

/* NULL if `name` is. */
const tv_tma_reduction *tv_tma_reduction_named(const char *name);

/* Adds an error if the reduction does not take the descriptor's type. */
void tv_tma_check_reduction(tv_ctx *cx, const tv_tma *t, const tv_tma_reduction *reduction,
                            tv_plan *plan);

/* As a call of tma_load spells it. */
const char *tv_tma_type_text(tv_tma_type type);

typedef struct tv_tma_boxes {
    tv_tma descriptor;                 /* its `smem_offset` is that of the buffer's base */
    const tv_tma_reduction *reduction; /* of a store, or NULL */
    bool multicast;                    /* each box is written to the buffer of each CTA */
    bool paired;                       /* it is a 2SM load, so that two CTAs count on one barrier */
    int64_t ctas, count;               /* each CTA issues `count` boxes */
    const tv_tma_box *at;              /* by CTA, then in the order of issue */
} tv_tma_boxes;

/* It is in traits/families/tma.c. */
tv_instruction tv_tma_instruction(const tv_tma_boxes *boxes);

/* One of the instructions, as a copy of its own. */
static inline tv_tma tv_tma_box_copy(const tv_tma_boxes *boxes, int64_t index)
{
    tv_tma t = boxes->descriptor;
    for (int d = 0; d < t.rank; d++)
        t.dimensions[d].at = boxes->at[index].at[d];
    t.smem_offset += boxes->at[index].start;
    return t;
}

/* The bytes that one instruction moves, its elements outside the tensor included. */
static inline int64_t tv_tma_box_bytes(const tv_tma *t)
{
    return t->dimensions[0].box * tv_tma_rows(t) * tv_tma_bits(t->type) / 8;
}

#endif
