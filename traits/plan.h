/* A plan is a whole copy, written out: for each side, the elements wanted and each thread's ordered
 * accesses. Every scheme lowers to one, so checking, drawing and running are each written once. */
#ifndef TV_TRAITS_PLAN_H
#define TV_TRAITS_PLAN_H

#include "algebra/notation/value.h"
#include "traits/instruction.h"

#define TV_MAX_PLAN_SLOTS ((int64_t)1 << 25) /* elements that one side's accesses may name */

/* What stands in place of an offset. */
#define TV_GUARDED_OFF INT64_MIN     /* the access is made, with its predicate false */
#define TV_NO_ACCESS (INT64_MIN + 1) /* this thread makes fewer accesses than others */

static inline bool tv_is_offset(int64_t offset)
{
    return offset > TV_NO_ACCESS;
}

/* Offsets count elements from the side's base. Registers have none, so a side in registers has only
 * `coordinates`, unless it models storage that can be overrun. */
typedef struct {
    bool present; /* a plan may only read, or only write */
    tv_space space;
    int element_bits;
    bool in_bytes; /* its elements are the bytes of something else, and are called so */
    int64_t align; /* of the base, in bytes */

    /* The tensor, as a matrix: `wanted[row + rows * column]` is that element's offset, or
     * TV_GUARDED_OFF if it is not to be copied. Further modes fold into the columns. With no rows
     * there is no tensor, and the accesses are only costed. */
    int64_t rows, columns;
    const int64_t *wanted;
    const tv_layout *layout; /* the same as the user wrote it, or NULL */
    int64_t padded_size;     /* unwanted offsets from 0 up to this are padding, free to touch */

    /* Each thread issues `instruction` `steps` times, with an operand of `width` elements. Both
     * arrays are indexed by slot: (thread * steps + step) * width + element. */
    tv_instruction instruction;
    const bool *ignored; /* by thread, whether its address is ignored; NULL if none is */
    int64_t steps, width;
    int64_t static_width; /* if CuTe chooses the width, its choice were each stride of 1 static */
    const int64_t *offsets;
    const int32_t *coordinates; /* the index in `wanted` that the slot stands for, or -1 */
} tv_side;

/* An error that lowering met, and that the accesses cannot show. */
typedef struct {
    enum {
        TV_PLAN_NO_MODEL, /* it only leaves the plan undecided */
        TV_PLAN_ATOM_FIT,
        TV_PLAN_DESCRIPTOR_LIMIT,
        TV_PLAN_OUT_OF_BOUNDS
    } code;
    const char *message;
    const char *field;      /* of a descriptor, or NULL */
    const char *legal_word; /* that field's next legal value; `legal` if this is NULL */
    int64_t legal;
} tv_plan_error;

typedef struct {
    const struct tv_plan_spec *spec;
    int64_t threads;
    const tv_target *target;
    bool paired; /* step k of src and step k of dst are one instruction, or a load and its store */
    tv_side src, dst;          /* neither is present if the copy would not compile */
    const char *compile_error; /* the condition that a scheme then breaks: "block_k" */
    TV_LIST(tv_plan_error) errors;
    const char *unchecked; /* what a pass does not show, or NULL */
    tv_strings remarks;    /* what the scheme worked out, for people: "8 items on 1 of 3 waves" */
} tv_plan;

/* A plan that is not yet written out. Expressions evaluate to these, so that a sweep over thousands
 * of plans holds one at a time. */
typedef struct tv_plan_spec {
    tv_plan *(*lower)(tv_ctx *cx, const void *parameters);
    const void *parameters;
    const char *text; /* a call that evaluates to this spec */
    const char *name; /* of the statement that defines it, or NULL */
    tv_span at;
    const char *figure; /* what the calculator prints in place of `text`, or NULL */
} tv_plan_spec;

extern const tv_class tv_plan_spec_class;

/* NULL on failure: bad parameters, or a plan past the limit. */
const tv_plan *tv_lower(tv_ctx *cx, const tv_plan_spec *spec);

TV_PRINTF(3, 4) void tv_remark(tv_ctx *cx, tv_plan *plan, const char *format, ...);

/* The `ignored` of a side that is this operand of the instruction. The x1 and x2 forms of ldmatrix,
 * for example, ignore the addresses of all but 8 or 16 lanes. */
const bool *tv_ignored_threads(tv_ctx *cx, tv_instruction instruction, tv_end end, int64_t threads);

/* Whether one side may name this many elements. If not, the context fails. */
bool tv_plan_fits(tv_ctx *cx, tv_int count);

/* Uninitialised room for a * b * c offsets. Past TV_MAX_PLAN_SLOTS it fails, at once. */
int64_t *tv_plan_offsets(tv_ctx *cx, int64_t a, int64_t b, int64_t c);

static inline int64_t tv_slot(const tv_side *side, int64_t thread, int64_t step)
{
    return (thread * side->steps + step) * side->width;
}

#endif
