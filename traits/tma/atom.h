/* The atom that CuTe's make_tma_copy and make_tma_atom build: a descriptor, and the coordinates by
 * which a kernel addresses it. It is a claim. Where the hardware then puts the elements is for the
 * TMA model to say. */
#ifndef TV_TRAITS_TMA_ATOM_H
#define TV_TRAITS_TMA_ATOM_H

#include "algebra/tensor.h"
#include "traits/tiled/tiled.h"
#include "traits/tma/tma.h"

enum { TV_TMA_MAX_CTAS = 16 }; /* of a cluster: the bits of a multicast mask */

typedef enum { TV_TMA_OP_LOAD, TV_TMA_OP_STORE, TV_TMA_OP_REDUCE } tv_tma_operation;

typedef struct {
    const char *name; /* as C++: "SM90_TMA_LOAD" */
    tv_tma_operation operation;
    const char *reduction; /* of TV_TMA_OP_REDUCE, as PTX spells it: "add" */
    bool multicast;        /* its instruction takes a mask of CTAs */
    int pair;              /* the size of its ThrID: 2 for a 2SM op, and otherwise 1 */
} tv_tma_op;

/* One of CuTe's builders. They differ in how they find the tile and the CTAs of the multicast. */
typedef struct {
    const char *name;
    bool is_tiled;    /* it gives a tiled copy, and not just the atom */
    bool for_operand; /* its tiler is (M,N,K), of which it takes the modes of `operand` */
    bool takes_mma;   /* the tile is one CTA's share of that operand */
    bool in_dsl;      /* it is the DSL's, and gives (atom, coordinate tensor) */
    tv_mma_operand operand;
} tv_tma_builder;

/* A builder and its arguments, so that it can be called again with one of them changed. */
typedef struct {
    const tv_tma_builder *builder;
    const tv_tma_op *op;
    const tv_tensor *global;
    const tv_tensor *shared; /* its layout is static and plain; the swizzle is its pointer's */
    const tv_tuple *tiler;
    const tv_tiled_mma *mma;
    const tv_tuple *cluster;    /* a size or a shape; NULL for one CTA */
    tv_tensor_element internal; /* zero for the tensor's own type */
} tv_tma_request;

/* If the atom has a compile error, only `op`, `request`, `global`, `shared` and `text` are sure to
 * be set; but one whose only fault is a field out of range has everything. An atom that was read
 * from its C++ type has no request, and so no tensors, tile or descriptor. */
struct tv_tma_atom {
    const tv_tma_op *op;
    const tv_tma_request *request;

    /* The number of CTAs among which the builder divided the box. CuTe divides it for any op, also
     * for one that does not multicast. */
    int64_t multicast;

    /* The box is one CTA's share. `at` is 0, and `smem` is NULL. It counts elements of the internal
     * type, which may be wider than the tensor's. The driver's checks have not been applied. It is
     * NULL if a size or a stride is unknown. */
    const tv_tma *descriptor;

    /* The same fields, in which a number may be unknown. Dimension 0 has no stride. */
    const tv_tuple *sizes, *strides, *box;
    tv_tma_type type;
    tv_tma_swizzle swizzle;

    const tv_tensor *global;   /* the tensor that the descriptor describes */
    const tv_tuple *basis;     /* the strides of get_tma_tensor, congruent with its shape */
    const tv_tensor *shared;   /* the layout that it was built for, with the pointer's swizzle */
    const tv_layout *cta_tile; /* a CTA's index in its tile -> a coordinate of `global` */
    const tv_tuple *tiler;     /* the size of each mode of cta_tile */
    int64_t instruction_bits;  /* NumBitsPerTMA: of the whole box, before it is divided */
    const char *text;          /* the builder's call, on one line */
    const tv_tuple *mask;      /* the known mask that with() gave it, or NULL */
};

/* --- builders.c --- */

/* What the request's builder gives. For one that is not tiled, only `atom` and `compile_error` are
 * set. What CuTe refuses, by a static_assert or an assert, is the compile error of both. */
const tv_tiled_copy *tv_tma_build(tv_ctx *cx, const tv_tma_request *request);

/* The layouts of a TMA atom, whose one instruction moves whole elements of this type. */
tv_copy_atom tv_tma_copy_atom(tv_ctx *cx, const tv_tma_atom *tma, tv_tensor_element element);

/* --- builder_fixes.c --- */

/* For an atom that was refused, the nearest arguments that the builder and the driver's limits
 * accept, in words; or NULL. `scope` must know the layout atoms. */
const char *tv_tma_fix(tv_ctx *cx, const tv_scope *scope, const tv_tma_atom *refused);

/* The first reason that the driver has to reject the descriptor, or NULL. */
const char *tv_tma_driver_error(tv_ctx *cx, const tv_tma_atom *tma);

/* --- tma_partition.c --- */

/* CuTe's get_tma_tensor: a coordinate of the global tensor -> the coordinates of the descriptor. */
const tv_tensor *tv_tma_tensor(tv_ctx *cx, const tv_tma_atom *tma, const tv_tuple *shape);

/* Either tensor of CuTe's tma_partition, as ((value of the atom, atom), rest...). Mode 0 of both
 * `tensor` and `shared` is the tile. `cta` is the CTA's index among `ctas` in the multicast. */
const tv_tensor *tv_tma_partition(tv_ctx *cx, const tv_copy_atom *atom, tv_int cta, int64_t ctas,
                                  const tv_tensor *shared, const tv_tensor *tensor);

/* Law: bit r is set exactly if r is a value of `ctas` in the slice at the coordinate. */
int64_t tv_tma_multicast_mask(tv_ctx *cx, const tv_layout *ctas, const tv_tuple *coordinate);

#endif
