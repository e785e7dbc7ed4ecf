/* Tensors: a pointer and a layout, with no data. Element i lies at
 *
 *     swizzle(offset + layout(i))
 *
 * elements from a base of known alignment. The swizzle there is the pointer's, and sees the whole
 * address. The layout may have a swizzle of its own, which does not see the pointer's offset. In a
 * coordinate tensor the offset is a coordinate, the origin, and the strides are basis elements. */
#ifndef TV_ALGEBRA_TENSOR_H
#define TV_ALGEBRA_TENSOR_H

#include "algebra/layout.h"
#include "tvcheck/tensor.h"

#define TV_DEFAULT_ALIGN 256
#define TV_MAX_ELEMENT_BITS 65536
#define TV_ANY_THREAD (-1) /* a thread whose index is unknown: `?` */

typedef enum {
    TV_ANY_SPACE, /* not known, or any will do */
    TV_REGISTERS,
    TV_SHARED,
    TV_GLOBAL,
    TV_TENSOR_MEMORY,
    TV_COORDINATES /* of a coordinate tensor, which has no memory */
} tv_space;

/* "shared memory" */
const char *tv_space_name(tv_space space);

/* A tensor's element type. Either field is zero where nobody has given it. */
typedef struct {
    const char *name; /* as C++: "half_t" */
    int64_t bits;
} tv_tensor_element;

struct tv_tensor {
    const tv_layout *layout; /* NULL in a pointer */
    tv_space space;
    int64_t align;          /* of the base, in bytes */
    const tv_tuple *extent; /* each mode's size before the guarded-off part; or NULL */
    tv_tensor_element element;
    tv_int offset;      /* from the base, in elements; or the origin */
    tv_swizzle swizzle; /* the pointer's, in bytes */

    /* The tensor that this one was cut from, or NULL if it was not cut. `coordinates` is
     * a coordinate tensor of this one's size: for each element, its index in each mode of `whole`.
     * An index past that mode's size is out of bounds, and one past whole->extent is guarded off.
     * It is NULL if an operation lost track of them. */
    const tv_tensor *whole, *coordinates;

    /* Of one thread's partition: thread -> what it adds to the offset, and this one's thread. */
    const tv_layout *threads;
    int64_t thread;

    /* Of one thread's share under a tiled copy: the tensor that was partitioned, tidfrg of its
     * layout, and the coordinate at which the share was then sliced, if it was. Any other cut
     * than a grouping of its first modes clears `partitioned`. */
    const tv_tensor *partitioned;
    const void *tiled_copy; /* a tv_tiled_copy */
    const tv_layout *shares;
    const tv_tuple *slice;

    bool prints_as_layout; /* as one does that was pasted as `pointer o layout` */
    bool hides_type;       /* its type is that of a C++ pointer, which the text does not show */
};

/* The tensor `pointer o layout`. A layout that stands for an unset pointer (see tv_outer) gives the
 * pointer its swizzle, and an offset in front of a plain layout advances the pointer. */
const tv_tensor *tv_make_tensor(tv_ctx *cx, const tv_tensor *pointer, const tv_layout *layout);

/* The tensor over a pointer of which only the space is known. In any space, a layout with basis
 * strides gives a coordinate tensor. */
const tv_tensor *tv_tensor_in(tv_ctx *cx, tv_space space, const tv_layout *layout);

/* CuTe's make_coord_tensor, whose origin is 0; and its make_tensor<T>(layout), in registers. */
const tv_tensor *tv_coord_tensor(tv_ctx *cx, const tv_layout *layout);
const tv_tensor *tv_register_tensor(tv_ctx *cx, tv_tensor_element element, const tv_layout *layout);

/* The width of an element. One that was not given is a float's. */
int64_t tv_tensor_bits(const tv_tensor *t);

/* Beside a pointer a swizzle acts on bytes. The same one, on elements of this many bits. */
tv_swizzle tv_swizzle_in_elements(tv_ctx *cx, tv_swizzle swizzle, int64_t bits);

/* One layout from an index to the element's distance from the base, with the pointer's offset and
 * swizzle in front. It fails unless tv_is_one_layout. */
const tv_layout *tv_tensor_addresses(tv_ctx *cx, const tv_tensor *t);
bool tv_is_one_layout(tv_ctx *cx, const tv_tensor *t);

/* Whether they agree in all that is given of both. */
bool tv_same_element(tv_tensor_element a, tv_tensor_element b);

/* Whether they are written alike. */
bool tv_tensor_equal(const tv_tensor *a, const tv_tensor *b);

/* Whether its text shows no pointer, as for registers. */
static inline bool tv_prints_as_layout(const tv_tensor *t)
{
    return t->space == TV_ANY_SPACE || t->space == TV_REGISTERS || t->prints_as_layout;
}

void tv_put_tensor(tv_text *out, const tv_tensor *t);

#endif
