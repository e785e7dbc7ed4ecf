/* The descriptor that CuTe prints when the driver rejects it, as the plan of its first box. Unlike
 * the driver's, its strides include that of dimension 0, and its tuples always have five numbers.
 */
#include "sim/plans/tma_copy.h"
#include "traits/descriptor_limits.h"

#include <inttypes.h>

enum { FORMAT, DIM, ADDRESS, SIZES, STRIDES, BOX, STEPS, INTERLEAVE, SWIZZLE, L2, FILL, ERROR };
enum { INVALID_VALUE = 1, INVALID_CONTEXT = 201, NOT_INITIALIZED = 3 }; /* of CUresult */

typedef struct {
    tv_tma copy;
    int64_t error;
} dump;

/* The dump's name for each tuple, and the index there of its first number. */
static const struct {
    const char *own, *printed;
    int first;
} tuples[] = {{"sizes", "globalDim"},
              {"strides", "globalStrides", 1},
              {"box", "boxDim"},
              {"element_strides", "elementStrides"}};

static const char *printed_name(tv_ctx *cx, const char *field)
{
    for (size_t i = 0; i < TV_COUNT(tuples); i++)
        for (int d = 0; d < TV_TMA_MAX_RANK; d++)
            if (tv_equal(field, tv_format(cx, "%s[%d]", tuples[i].own, d)))
                return tv_format(cx, "%s[%d]", tuples[i].printed, d + tuples[i].first);
    return tv_equal(field, "align") ? "the alignment of gmem_address" : NULL;
}

/* The driver takes no stride for dimension 0, so one that is not an element's is silently lost. */
static void check_first_stride(tv_ctx *cx, const tv_tma *t, tv_plan *plan)
{
    int64_t bytes = tv_tma_bits(t->type) / 8;
    tv_descriptor_field stride = {"globalStrides", t->dimensions[0].stride, bytes, bytes, 1};
    tv_check_field(cx, plan, tv_is_within(stride), stride, 0,
                   "one element, so the mode that is contiguous in shared memory must be so in "
                   "global memory too");
}

static tv_plan *lower(tv_ctx *cx, const void *parameters)
{
    const dump *d = parameters;
    tv_plan *plan = tv_lower_tma_box(cx, &d->copy);
    if (!plan)
        return NULL;
    for (size_t i = 0; i < plan->errors.count; i++) {
        tv_plan_error *error = &plan->errors.at[i];
        const char *name = error->field ? printed_name(cx, error->field) : NULL;
        if (name)
            error->message = tv_format(cx, "%s (in the dump, %s)", error->message, name);
    }
    check_first_stride(cx, &d->copy, plan);
    if (d->error == INVALID_CONTEXT || d->error == NOT_INITIALIZED)
        tv_remark(cx, plan, "error %" PRId64 " means that no CUDA context was current", d->error);
    else if (d->error > INVALID_VALUE)
        tv_remark(cx, plan, "error %" PRId64 " is not the driver's verdict on these arguments",
                  d->error);
    if (!plan->errors.count)
        plan->unchecked = "no field breaks a limit, but the dump does not show whether "
                          "gmem_address is device memory, or whether the card has TMA";
    return plan;
}

static int64_t arg_at(tv_ctx *cx, const tv_call *call, size_t i, int d)
{
    const tv_tuple *numbers = tv_arg_tuple(cx, call, i);
    const tv_tuple *item =
        (size_t)d < tv_tuple_rank(numbers) ? tv_tuple_at(cx, numbers, (size_t)d) : NULL;
    if (!item || item->kind != TV_TUPLE_INT || tv_int_sign(item->value) < 0) {
        tv_fail_at(cx, call->spans[i], "expected a number for dimension %d", d);
        return 0;
    }
    /* A negative stride is printed as an unsigned one. Any number this large breaks its limit. */
    return tv_int_min(item->value, tv_int_of((int64_t)1 << 60)).word;
}

const tv_value *tv_printed_tensor_map(tv_ctx *cx, const tv_call *call)
{
    for (size_t i = FORMAT; i <= FILL; i++)
        if (!tv_has_arg(call, i))
            return tv_fail_at(cx, call->at,
                              "this dump lacks some of its lines, from format to oobFill");
    int64_t address = tv_arg_int64(cx, call, ADDRESS, 0, INT64_MAX, 0) | TV_DEFAULT_ALIGN;
    dump d = {{.align = address & -address}, tv_arg_int64(cx, call, ERROR, 0, INT32_MAX, 0)};
    tv_tma *t = &d.copy;
    t->type = (tv_tma_type)tv_arg_int64(cx, call, FORMAT, 0, TV_TMA_TYPES - 1, 0);
    t->rank = (int)tv_arg_int64(cx, call, DIM, 1, TV_TMA_MAX_RANK, 0);
    t->interleave =
        (tv_tma_interleave)tv_arg_int64(cx, call, INTERLEAVE, 0, TV_TMA_INTERLEAVE_32B, 0);
    t->swizzle = (tv_tma_swizzle)tv_arg_int64(cx, call, SWIZZLE, 0, TV_TMA_ATOM_64B, 0);
    t->nan_fill = tv_arg_int64(cx, call, FILL, 0, 1, 0);
    tv_arg_int64(cx, call, L2, 0, 3, 0);
    for (int i = 0; i < t->rank && !tv_failed(cx); i++) {
        t->dimensions[i].size = arg_at(cx, call, SIZES, i);
        t->dimensions[i].stride = arg_at(cx, call, STRIDES, i);
        t->dimensions[i].box = arg_at(cx, call, BOX, i);
        t->dimensions[i].step = arg_at(cx, call, STEPS, i);
    }
    if (tv_failed(cx))
        return NULL;
    return tv_value_object(cx, &tv_plan_spec_class,
                           TV_MAKE(cx, tv_plan_spec, lower, tv_duplicate(cx, &d, sizeof d),
                                   tv_call_text(cx, call), .at = call->at));
}

const tv_tma *tv_dumped_tma_of(const tv_plan_spec *spec)
{
    return spec->lower == lower ? &((const dump *)spec->parameters)->copy : NULL;
}
