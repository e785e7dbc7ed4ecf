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

#define TV_DEFAULT_ALIGN 256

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

typedef struct tv_tensor tv_tensor;

struct tv_tensor {
    const tv_layout *layout; /* NULL in a pointer */
    tv_space space;
    int64_t align;          /* of the base, in bytes */
    const tv_tuple *extent; /* each mode's size before the guarded-off part; or NULL */
    tv_tensor_element element;
    tv_int offset;      /* from the base, in elements; or the origin */
    tv_swizzle swizzle; /* the pointer's, in bytes */

    /* The tensor in memory that this one was cut from, or NULL if it was not cut. `coordinates` is
     * a coordinate tensor of this one's size: for each element, its index in each mode of `whole`.
     * An index past that mode's size is out of bounds, and one past whole->extent is guarded off.
     * It is NULL if an operation lost track of them. */
    const tv_tensor *whole, *coordinates;

    /* Of one thread's partition: thread -> what it adds to the offset, and this one's thread. */
    const tv_layout *threads;
    int64_t thread;

    bool prints_as_layout; /* it was pasted as `pointer o layout` */
};

/* The tensor `pointer o layout`. A layout that stands for an unset pointer (see tv_outer) gives the
 * pointer its swizzle, and an offset in front of a plain layout advances the pointer. */
const tv_tensor *tv_make_tensor(tv_ctx *cx, const tv_tensor *pointer, const tv_layout *layout);

/* The tensor over a pointer of which only the space is known. */
const tv_tensor *tv_tensor_in(tv_ctx *cx, tv_space space, const tv_layout *layout);

/* The width of an element. One that was not given is a float's. */
int64_t tv_tensor_bits(const tv_tensor *t);

/* Beside a pointer a swizzle acts on bytes. The same one, on elements of this many bits. */
tv_swizzle tv_swizzle_in_elements(tv_ctx *cx, tv_swizzle swizzle, int64_t bits);

/* One layout from an index to the element's distance from the base, with the pointer's offset and
 * swizzle in front. It fails if that takes two swizzles. */
const tv_layout *tv_tensor_addresses(tv_ctx *cx, const tv_tensor *t);

/* That distance for the element at an index or a coordinate; or a coordinate tensor's value. */
const tv_tuple *tv_tensor_at(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate);

/* The same pointer under `operation(layout, data)`. Every layout operation lifts through this. */
typedef const tv_layout *tv_layout_op(tv_ctx *cx, const tv_layout *a, const void *data);
const tv_tensor *tv_tensor_view(tv_ctx *cx, const tv_tensor *t, tv_layout_op *operation,
                                const void *data);

/* The modes under each `_` of the coordinate, over the pointer that the other modes advance. */
const tv_tensor *tv_tensor_slice(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate);

/* Whether they are written alike. */
bool tv_tensor_equal(const tv_tensor *a, const tv_tensor *b);

void tv_put_tensor(tv_text *out, const tv_tensor *t);

#endif
