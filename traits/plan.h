/* A plan is a whole copy, enumerated: for each side, the elements wanted and each thread's ordered
 * accesses. Every scheme lowers to a plan, so checking, drawing and running are written once. */
#ifndef TV_TRAITS_PLAN_H
#define TV_TRAITS_PLAN_H

#include "algebra/notation/value.h"
#include "traits/instruction.h"

#define TV_MAX_PLAN_SLOTS ((int64_t)1 << 25) /* elements that one side's accesses may name */

/* Values that a slot has in place of an offset. */
#define TV_GUARDED_OFF INT64_MIN     /* the access is made, with its predicate false */
#define TV_NO_ACCESS (INT64_MIN + 1) /* this thread makes fewer accesses than others */

static inline bool tv_is_offset(int64_t offset)
{
    return offset > TV_NO_ACCESS;
}

/* The source or the destination of a plan. Offsets count elements from the side's base. A side in
 * registers has no offsets, only `coordinates`, unless it models storage that can be overrun. */
typedef struct tv_side {
    bool present; /* a plan may only read, or only write */
    tv_space space;
    int element_bits;
    bool in_bytes; /* messages call its elements bytes */
    int64_t align; /* of the base, in bytes */

    /* The tensor, as a matrix: `wanted[row + rows * column]` is that element's offset, or
     * TV_GUARDED_OFF if it is not to be copied. Further modes fold into the columns. With no rows
     * there is no tensor, and the accesses are only costed. */
    int64_t rows, columns;
    const int64_t *wanted;
    const tv_layout *layout; /* the tensor's layout as the user wrote it, or NULL */
    int64_t padded_size;     /* unwanted offsets from 0 up to this are padding, free to touch */

    /* Each thread issues `instruction` `steps` times, with an operand of `width` elements. Both
     * arrays are indexed by slot: (thread * steps + step) * width + element. */
    tv_instruction instruction;
    const bool *ignored; /* by thread, whether its address is ignored; NULL if none is */
    int64_t steps, width;
    int64_t static_width; /* the width that CuTe would vectorize to if strides of 1 were static */
    int64_t box_values;   /* of one box, if the threads are CTAs that issue TMA boxes; else 0 */
    const int64_t *offsets;
    const int32_t *coordinates; /* the index in `wanted` of the slot's element, or -1 */

    /* If different elements may have one address, as those of two K tiles have in a stage of a
     * buffer: the same side, with an address of its own for each of them. Otherwise NULL. */
    const struct tv_side *distinct;
} tv_side;

typedef enum {
    TV_PLAN_UNDECIDED, /* it only leaves the plan undecided */
    TV_PLAN_ATOM_FIT,
    TV_PLAN_DESCRIPTOR_LIMIT,
    TV_PLAN_OUT_OF_BOUNDS
} tv_plan_error_code;

/* An error that lowering found, and that the accesses cannot show. Its message becomes that of a
 * finding. Baselines store a hash of it, so its wording must not change. */
typedef struct {
    tv_plan_error_code code;
    const char *message;
    const char *field;      /* of a descriptor, or NULL */
    const char *legal_word; /* that field's next legal value; `legal` if this is NULL */
    int64_t legal;
} tv_plan_error;

typedef struct {
    const struct tv_plan_spec *spec;
    int64_t threads;
    int64_t rounds; /* how often it fills the stages of dst; 0 if it has none */
    const tv_target *target;
    bool paired; /* step k of src and step k of dst are one instruction, or a load and its store */
    bool by_index; /* the elements of src and dst correspond by index, and not by coordinate */
    union {        /* neither side is present if the copy would not compile */
        struct {
            tv_side src, dst;
        };
        tv_side sides[2]; /* by tv_end */
    };
    const struct tv_tma_boxes *boxes; /* the instructions of a TMA copy, or NULL */
    int64_t barrier_bytes;            /* the transaction count that completes a TMA load, or 0 */
    const char *compile_error; /* the name of the condition that a scheme breaks: "block_k" */
    TV_LIST(tv_plan_error) errors;
    const char *unchecked;                 /* what a pass does not show, or NULL */
    const char *why_missed, *why_overrun;  /* notes on where its predicate is wrong, or NULL */
    const struct tv_plan_spec *other_case; /* of its unknowns or stages, which must pass too */
    tv_strings remarks;                    /* for the report: "8 items on 1 of 3 waves" */
} tv_plan;

/* The parameters of a plan, before it is lowered. Expressions evaluate to specs, so that a sweep
 * over thousands of configurations holds only one plan at a time. */
typedef struct tv_plan_spec {
    tv_plan *(*lower)(tv_ctx *cx, const void *parameters);
    const void *parameters;
    const char *text; /* a call that evaluates to this spec */
    const char *name; /* of the statement that defines it, or NULL */
    tv_span at;
    const char *value_text; /* what the calculator prints in place of `text`, or NULL */
} tv_plan_spec;

extern const tv_class tv_plan_spec_class;

/* NULL on failure: bad parameters, or a plan past the limit. */
const tv_plan *tv_lower(tv_ctx *cx, const tv_plan_spec *spec);

TV_PRINTF(3, 4) void tv_remark(tv_ctx *cx, tv_plan *plan, const char *format, ...);

TV_PRINTF(4, 5)
void tv_add_plan_error(tv_ctx *cx, tv_plan *plan, tv_plan_error_code code, const char *format, ...);

/* The `ignored` array for the instruction's operand at `end`. The x1 and x2 forms of ldmatrix, for
 * example, ignore the addresses of all but 8 or 16 lanes. */
const bool *tv_ignored_threads(tv_ctx *cx, tv_instruction instruction, tv_end end, int64_t threads);

/* Whether one side may name this many elements. If not, the context fails. */
bool tv_plan_fits(tv_ctx *cx, tv_int count);

/* An uninitialised array of a * b * c offsets. It fails if that is more than TV_MAX_PLAN_SLOTS. */
int64_t *tv_plan_offsets(tv_ctx *cx, int64_t a, int64_t b, int64_t c);

static inline const char *tv_end_name(tv_end end)
{
    return end == TV_SOURCE ? "src" : "dst";
}

/* The first slot of a thread's operand in one step. */
static inline int64_t tv_slot(const tv_side *side, int64_t thread, int64_t step)
{
    return (thread * side->steps + step) * side->width;
}

#endif
