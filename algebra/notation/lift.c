/* The one place where a function of layouts is called with a tensor. */
#include "algebra/notation/evaluator.h"

typedef struct {
    const tv_call *call;
    size_t slot; /* the tensor's */
} lifted_call;

/* The call, with this layout in place of the tensor. */
static const tv_value *call_on(tv_ctx *cx, const tv_layout *a, const lifted_call *lifted)
{
    tv_call call = *lifted->call;
    call.values = tv_duplicate(cx, call.values, call.count * sizeof *call.values);
    const tv_value *layout = tv_value_layout(cx, a);
    if (!layout)
        return NULL;
    call.values[lifted->slot] = layout;
    return call.function->call(cx, &call);
}

static const tv_layout *operation(tv_ctx *cx, const tv_layout *a, const void *lifted)
{
    return tv_as_layout(cx, call_on(cx, a, lifted));
}

/* Indices come before the operand, as in take<0,2>(a), so it is the first argument that is a layout
 * or a tensor. A later tensor is a tiler or the like, and stands for its addresses. */
static size_t operand_slot(const tv_call *call)
{
    size_t slot = 0;
    while (slot < call->count && (!call->values[slot] || tv_is_number(call->values[slot]) ||
                                  (call->values[slot]->kind == TV_VALUE_TUPLE)))
        slot++;
    return slot;
}

const tv_value *tv_call_lifted(tv_ctx *cx, const tv_call *call)
{
    lifted_call lifted = {call, operand_slot(call)};
    const tv_tensor *t = lifted.slot < call->count ? tv_tensor_if(call->values[lifted.slot]) : NULL;
    if (!t)
        return call->function->call(cx, call);
    if (call->function->lift == TV_LIFT_QUERY)
        return call_on(cx, t->layout, &lifted);
    return tv_value_tensor(cx, tv_tensor_view(cx, t, operation, &lifted));
}
