/* The atom that CuTe's make_tma_copy and make_tma_atom build: a descriptor, and the coordinates by
 * which a kernel addresses it. It is a claim. Where the hardware then puts the elements is for the
 * TMA model to say. */
#ifndef TV_TRAITS_TMA_ATOM_H
#define TV_TRAITS_TMA_ATOM_H

#include "algebra/tensor.h"
#include "traits/tiled/tiled.h"
#include "traits/tma/tma.h"

typedef enum {
    TV_TMA_OP_LOAD,
    TV_TMA_OP_STORE,
    TV_TMA_OP_REDUCE,
    TV_TMA_OP_PREFETCH
} tv_tma_operation;

typedef struct {
    const char *name; /* as C++: "SM90_TMA_LOAD" */
    tv_tma_operation operation;
    const char *reduction; /* of TV_TMA_OP_REDUCE, as PTX spells it: "add" */
    bool multicast;        /* its instruction takes a mask of CTAs */
    int pair;              /* the size of its ThrID: 2 for a 2SM op, and otherwise 1 */
} tv_tma_op;

struct tv_tma_atom {
    const tv_tma_op *op;

    /* The number of CTAs among which the builder divided the box. CuTe divides it for any op, also
     * for one that does not multicast. */
    int64_t multicast;

    /* The box is one CTA's share. `at` is 0, and `smem` is NULL. It counts elements of the internal
     * type, which may be wider than the tensor's. The driver's checks have not been applied. */
    const tv_tma *descriptor;

    const tv_tensor *global;   /* the tensor that the descriptor describes */
    const tv_tuple *basis;     /* the strides of get_tma_tensor, congruent with its shape */
    const tv_tensor *shared;   /* the layout that it was built for, with the pointer's swizzle */
    const tv_layout *cta_tile; /* a CTA's index in its tile -> a coordinate of `global` */
    const tv_tuple *tiler;     /* the size of each mode of cta_tile */
    int64_t instruction_bits;  /* NumBitsPerTMA: of the whole box, before it is divided */
    const char *text;          /* the builder's call, on one line */
};

/* CuTe's get_tma_tensor: a coordinate of the global tensor -> the coordinates of the descriptor. */
const tv_tensor *tv_tma_tensor(tv_ctx *cx, const tv_tma_atom *tma, const tv_tuple *shape);

/* Either tensor of CuTe's tma_partition, as ((value of the atom, atom), rest...). Mode 0 of both
 * `tensor` and `shared` is the tile. `cta` is the CTA's index among `ctas` in the multicast. */
const tv_tensor *tv_tma_partition(tv_ctx *cx, const tv_copy_atom *atom, tv_int cta, int64_t ctas,
                                  const tv_tensor *shared, const tv_tensor *tensor);

#endif
