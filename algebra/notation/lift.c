/* The one place where a function of layouts is called with a tensor. */
#include "algebra/notation/evaluator.h"
#include "algebra/tensors/operations.h"

typedef struct {
    const tv_call *call;
    size_t slot; /* the tensor's */
} lifted_call;

static tv_call copy_of(tv_ctx *cx, const tv_call *call)
{
    tv_call copy = *call;
    copy.values = tv_duplicate(cx, call->values, call->count * sizeof *call->values);
    return copy;
}

/* The call, with its layout in place of each tensor. */
static const tv_value *query(tv_ctx *cx, const tv_call *call)
{
    tv_call on_layouts = copy_of(cx, call);
    for (size_t i = 0; on_layouts.values && i < call->count; i++) {
        const tv_tensor *t = tv_tensor_if(call->values[i]);
        if (t)
            on_layouts.values[i] = tv_value_layout(
                cx, call->function->lift == TV_LIFT_QUERY ? t->layout : tv_tensor_function(cx, t));
    }
    return tv_failed(cx) ? NULL : call->function->call(cx, &on_layouts);
}

/* The call, with this layout in place of the tensor. */
static const tv_layout *operation(tv_ctx *cx, const tv_layout *a, const void *data)
{
    const lifted_call *lifted = data;
    tv_call call = copy_of(cx, lifted->call);
    const tv_value *layout = tv_value_layout(cx, a);
    if (!layout || !call.values)
        return NULL;
    call.values[lifted->slot] = layout;
    return tv_as_layout(cx, call.function->call(cx, &call));
}

static const tv_tensor *lifted_result(tv_ctx *cx, const tv_tensor *t, const lifted_call *lifted)
{
    const tv_call *call = lifted->call;
    switch (call->function->lift) {
    case TV_LIFT_EXTEND:
        return tv_tensor_with_layout(cx, t, operation(cx, t->layout, lifted));
    case TV_LIFT_SLICE:
        return tv_tensor_slice(cx, t, tv_arg_tuple(cx, call, 0));
    case TV_LIFT_UPCAST:
        return tv_tensor_scale(cx, t, 1, tv_arg_tensor_element(cx, call, 0).bits, NULL);
    case TV_LIFT_DOWNCAST:
        return tv_tensor_scale(cx, t, tv_arg_tensor_element(cx, call, 0).bits, 1, NULL);
    case TV_LIFT_RECAST: {
        int64_t from = tv_arg_tensor_element(cx, call, 0).bits;
        tv_tensor_element to = tv_arg_tensor_element(cx, call, 1);
        return tv_tensor_scale(cx, t, from, to.bits, from == t->element.bits ? to.name : NULL);
    }
    default:
        return tv_tensor_view(cx, t, operation, lifted);
    }
}

/* Indices, coordinates and types come before the operand, as in take<0,2>(a). A later tensor is a
 * tiler or the like, and stands for its addresses. */
static size_t operand_slot(const tv_call *call)
{
    size_t slot = 0;
    while (slot < call->count &&
           (!call->values[slot] || (call->values[slot]->kind != TV_VALUE_TENSOR &&
                                    call->values[slot]->kind != TV_VALUE_LAYOUT)))
        slot++;
    return slot;
}

const tv_value *tv_call_lifted(tv_ctx *cx, const tv_call *call)
{
    if (call->function->lift == TV_LIFT_QUERY || call->function->lift == TV_LIFT_FUNCTION)
        return query(cx, call);
    lifted_call lifted = {call, operand_slot(call)};
    const tv_tensor *t = lifted.slot < call->count ? tv_tensor_if(call->values[lifted.slot]) : NULL;
    return t ? tv_value_tensor(cx, lifted_result(cx, t, &lifted)) : call->function->call(cx, call);
}
